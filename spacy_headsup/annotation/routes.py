"""What the editor's page asks of the server."""

from contextlib import AbstractContextManager
from typing import Any, Literal

import flask
import pydantic

from ..errors import HeadsupError
from ..render.editor import corrections_plot, editor_page, sentence_view
from ..server import page_nonce, request_as, serving_routes
from ..trees.tree import PHRASE_LABEL, WORD_TAG
from .session import Session

MAX_REQUEST_BYTES = 4096
_STALE = "The work went on in another tab, so nothing was changed. This is where it stands."


class Action(pydantic.BaseModel, strict=True, extra="forbid"):
    name: Literal["make", "label", "remove", "tag", "undo", "accept", "skip", "back", "learn"]
    revision: int
    start: int = 0
    end: int = 0
    text: str = ""

    def apply(self, session: Session) -> None:
        span, labels = (self.start, self.end), tuple(self.text.split())
        {
            "make": lambda: session.correct(lambda draft: draft.with_phrase(span)),
            "label": lambda: session.correct(lambda draft: draft.with_phrase(span, labels)),
            "remove": lambda: session.correct(lambda draft: draft.with_phrase(span, ())),
            "tag": lambda: session.correct(
                lambda draft: draft.with_tag(self.start, self.text.strip())
            ),
            "undo": lambda: session.correct(lambda draft: draft.earlier),
            "accept": session.accept,
            "skip": session.skip,
            "back": session.go_back,
            "learn": session.ask_to_learn,
        }[self.name]()


def state_of(session: Session, problem: str = "") -> dict[str, Any]:
    shown, journal = session.shown, session.accepted.journal
    trees = [*list(session.trees.values())[-200:], *([shown.draft.tree] if shown else [])]
    return {
        "revision": session.revision,
        "problem": problem,
        "note": shown.note if shown else "Every sentence has a tree. Ctrl+C stops the program.",
        "sentence": shown
        and sentence_view(shown.draft.sentence, shown.draft.tree, shown.draft.chosen),
        "progress": f"{len(session.trees):,} accepted, {session.left:,} to go",
        "can": {
            "undo": bool(shown and shown.draft.earlier),
            "back": session.can_go_back,
            "learn": not session.is_learning,
        },
        "learning": session.learning_note,
        "label": sorted({node.label for tree in trees for node in tree.nodes} - {PHRASE_LABEL}),
        "tag": sorted({tag for tree in trees for tag in tree.tags} - {WORD_TAG}),
        "plot": corrections_plot(list(journal.corrections.values()), journal.lessons),
    }


def editor_routes(session: Session, language: str) -> flask.Blueprint:
    routes = flask.Blueprint("editor", __name__)

    @routes.get("/")
    def page() -> str:
        return editor_page(session.accepted.path.name, language, page_nonce())

    @routes.get("/state")
    def state() -> dict[str, Any]:
        with session.lock:
            return state_of(session)

    @routes.post("/state")
    def act() -> tuple[dict[str, Any], int]:
        action = request_as(Action)
        with session.lock:
            if action.revision != session.revision:
                return state_of(session, _STALE), 409
            try:
                action.apply(session)
            except (HeadsupError, OSError) as error:
                lead = "The tree is not saved yet. " * (action.name == "accept")
                return state_of(session, f"{lead}{error}"), 422
            return state_of(session), 200

    return routes


def serving(session: Session, port: int = 0, language: str = "") -> AbstractContextManager[str]:
    routes = editor_routes(session, language)
    return serving_routes(
        routes, command="annotate", port=port, max_request_bytes=MAX_REQUEST_BYTES
    )
