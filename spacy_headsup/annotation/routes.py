"""What the editor's page asks of the server."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Literal

import flask
import pydantic

from ..errors import HeadsupError
from ..render.editor import corrections_plot, editor_page, sentence_view
from ..server import page_nonce, request_as, serving_routes
from ..trees.dialects import category, functions_of
from ..trees.tree import PHRASE_LABEL, WORD_TAG
from .draft import Draft
from .listing import key_named, listed
from .session import Session

MAX_REQUEST_BYTES = 4096
_SAMPLED = 200
# For a parser that has none.
_USUAL = {
    "label": "S NP VP PP ADJP ADVP",
    "tag": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB",
    "role": "SBJ OBJ",
}
_STALE = "The work went on in another tab, so nothing was changed. This is where it stands."


class Action(pydantic.BaseModel, strict=True, extra="forbid"):
    name: Literal[
        "make", "label", "above", "remove", "role", "tag", "words", "join-words", "split",
        "join-before", "join-after", "undo", "accept", "skip", "back", "work", "open", "find",
        "learn",
    ]  # fmt: skip
    revision: int
    start: int = 0
    end: int = 0
    # Which of the nodes over those words is meant, from the outermost.
    level: pydantic.NonNegativeInt = 0
    text: str = ""
    # The sentence to open, as the list has named it.
    item: str = ""

    def apply(self, session: Session) -> None:
        span, level, names = (self.start, self.end), self.level, tuple(self.text.split())
        corrections: dict[str, Callable[[Draft], Draft | None]] = {
            "make": lambda draft: draft.with_phrase(span),
            "label": lambda draft: draft.with_node(span, level, names),
            "above": lambda draft: draft.with_node_above(span, level, names),
            "remove": lambda draft: draft.with_node(span, level, ()),
            "role": lambda draft: draft.with_roles(span, level, names),
            "tag": lambda draft: draft.with_tag(self.start, self.text.strip()),
            "words": lambda draft: draft.with_words(span, names),
            "join-words": lambda draft: draft.with_words_joined(span),
            "split": lambda draft: draft.split_before(self.start),
            "undo": lambda draft: draft.earlier,
        }
        if self.name in corrections:
            return session.correct(corrections[self.name])
        {
            "join-before": lambda: session.join(is_before=True),
            "join-after": lambda: session.join(is_before=False),
            "accept": session.accept,
            "skip": session.skip,
            "back": session.go_back,
            "work": session.go_to_work,
            "open": lambda: session.go_to(key_named(session, self.item)),
            "learn": session.ask_to_learn,
        }[self.name]()


def state_of(session: Session, problem: str = "") -> dict[str, Any]:
    shown, journal = session.shown, session.accepted.journal
    state = {
        "revision": session.revision,
        "problem": problem,
        "note": "Every sentence has a tree. Ctrl+C stops the program.",
        "sentence": None,
        "progress": f"{len(session.trees):,} accepted, {session.left:,} to go",
        "is_changed": (is_changed := bool(shown and shown.is_changed)),
        "unsaved": len(session.unsaved),
        "can": {
            "undo": bool(shown and shown.draft.earlier),
            "back": session.can_go_back,
            "work": session.is_looking_back,
            "list": bool(session.trees or session.unsaved),
            "learn": not session.is_learning,
        },
        "learning": session.learning_note,
        "plot": corrections_plot(list(journal.corrections.values()), journal.lessons),
    }
    if shown is None:
        return state
    draft = shown.draft
    before, after = (
        key and session.text.sentence(key) for key in session.text.beside(draft.covers)
    )
    return state | {
        "note": "Changed, not saved. Accept it to save it." if is_changed else shown.note,
        "sentence": sentence_view(draft.sentence, draft.tree, draft.chosen)
        | {
            "before": before and before.text,
            "after": draft.rest[0].sentence.text if draft.rest else after and after.text,
            "has_rest": bool(draft.rest),
        },
        "names": _names(session, draft),
    }


def _names(session: Session, draft: Draft) -> dict[str, list[str]]:
    """Return the labels, tags and roles to choose from: the treebank's and the parser's."""
    trees = [*list(session.trees.values())[-_SAMPLED:], draft.tree]
    labels = {node.label for tree in trees for node in tree.nodes}
    used = {
        "label": set(map(category, labels)),
        "tag": {tag for tree in trees for tag in tree.tags},
        "role": {role for label in labels for role in functions_of(label)},
    }
    return {
        kind: sorted((used[kind] | (known or set(_USUAL[kind].split()))) - {PHRASE_LABEL, WORD_TAG})
        for kind, known in session.guesser.names().items()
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
            if action.name == "find":
                return listed(session, action.text), 200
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
