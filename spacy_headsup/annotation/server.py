"""The editor's server. Only a page that has this run's token, on this machine, can use it."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import flask
import pydantic
import waitress

from ..errors import ConfigError, HeadsupError
from ..render.editor import corrections_plot, editor_page, sentence_view
from ..trees.tree import PHRASE_LABEL, WORD_TAG
from .session import Session

LOOPBACK, MAX_REQUEST_BYTES = "127.0.0.1", 4096
_STALE = "The work went on in another tab, so nothing was changed. This is where it stands."
_REFUSED = (
    "Open the address that `headsup annotate` printed, with its token. Each run has a new one."
)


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


def make_app(session: Session, token: str, language: str) -> flask.Flask:
    app, request = flask.Flask(__name__, static_folder=None), flask.request
    app.config["MAX_CONTENT_LENGTH"], nonce = MAX_REQUEST_BYTES, secrets.token_urlsafe()

    @app.before_request
    def check_sender() -> Any:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        is_ours = host in (f"{LOOPBACK}:{port}", f"localhost:{port}")
        is_ours &= request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        given = request.args.get("token", "").encode(errors="replace")
        if not (is_ours and secrets.compare_digest(given, token.encode())):
            return flask.Response(_REFUSED, 403, mimetype="text/plain")

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers["Content-Security-Policy"] = (
            f"default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
            "connect-src 'self'; img-src data:; form-action 'none'; frame-ancestors 'none'"
        )
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.cache_control.no_store = True
        return response

    @app.get("/")
    def page() -> str:
        return editor_page(session.accepted.path.name, language, nonce)

    @app.get("/state")
    def state() -> dict[str, Any]:
        with session.lock:
            return state_of(session)

    @app.post("/state")
    def act() -> tuple[dict[str, Any], int]:
        try:
            action = Action.model_validate_json(request.get_data())
        except pydantic.ValidationError:
            flask.abort(400)
        with session.lock:
            if action.revision != session.revision:
                return state_of(session, _STALE), 409
            try:
                action.apply(session)
            except (HeadsupError, OSError) as error:
                lead = "The tree is not saved yet. " * (action.name == "accept")
                return state_of(session, f"{lead}{error}"), 422
            return state_of(session), 200

    return app


@contextmanager
def serving(session: Session, port: int = 0, language: str = "") -> Iterator[str]:
    """Answer requests in other threads, and yield the page's address."""
    token = secrets.token_urlsafe()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = waitress.create_server(
            make_app(session, token, language),
            host=LOOPBACK,
            port=port,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
    except OSError as error:
        raise ConfigError(
            f"Port {port} cannot be used ({error.strerror}). Choose another."
        ) from error
    threading.Thread(target=server.run, daemon=True).start()
    try:
        yield f"http://{LOOPBACK}:{server.effective_port}/?token={token}"
    finally:
        server.task_dispatcher.shutdown()  # It lets a tree that is being saved be saved.
        server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(server._map))
