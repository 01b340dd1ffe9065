"""The server of our pages. Only a page that has this run's token, on this machine, can use it."""

import logging
import secrets
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import flask
import pydantic
import waitress

from .errors import ConfigError

LOOPBACK = "127.0.0.1"

Model = TypeVar("Model", bound=pydantic.BaseModel)


def page_nonce() -> str:
    """Return what a page's scripts and styles must carry, or the browser leaves them out."""
    return str(flask.current_app.config["NONCE"])


def request_as(model: type[Model]) -> Model:
    try:
        return model.model_validate_json(flask.request.get_data())
    except pydantic.ValidationError:
        flask.abort(400)


def _guarded(routes: flask.Blueprint, command: str, token: str, tickets: set[str]) -> flask.Flask:
    app, request = flask.Flask(__name__, static_folder=None), flask.request
    app.config["NONCE"] = nonce = secrets.token_urlsafe()
    refusal = (
        f"Open the address that `headsup {command}` printed, with its token. "
        "Each run has a new one."
    )

    @app.before_request
    def check_sender() -> Any:
        host, port = request.headers.get("Host"), request.environ["SERVER_PORT"]
        is_ours = host in (f"{LOOPBACK}:{port}", f"localhost:{port}")
        is_ours &= request.headers.get("Origin", f"http://{host}") == f"http://{host}"
        if is_ours and (ticket := request.args.get("ticket", "")) in tickets:
            tickets.remove(ticket)
            return flask.redirect(f"/?token={token}")
        given = request.args.get("token", "").encode(errors="replace")
        if not (is_ours and secrets.compare_digest(given, token.encode())):
            return flask.Response(refusal, 403, mimetype="text/plain")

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

    app.register_blueprint(routes)
    return app


@contextmanager
def serving_routes(
    routes: flask.Blueprint,
    *,
    command: str,
    port: int,
    max_request_bytes: int,
    opens_browser: bool = False,
) -> Iterator[str]:
    """Answer requests in other threads, and yield the page's address.

    A request that is too long is refused from its header, before its body is read.
    """
    token, tickets = secrets.token_urlsafe(), set[str]()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    try:
        server: Any = waitress.create_server(
            _guarded(routes, command, token, tickets),
            host=LOOPBACK,
            port=port,
            max_request_body_size=max_request_bytes + 1,  # It refuses this size itself.
        )
    except OSError as error:
        raise ConfigError(
            f"Port {port} cannot be used ({error.strerror}). Choose another."
        ) from error
    threading.Thread(target=server.run, daemon=True).start()
    home = f"http://{LOOPBACK}:{server.effective_port}/"
    if opens_browser:
        # Other users can read the browser's command line, so that has a ticket, good for one use.
        tickets.add(ticket := secrets.token_urlsafe())
        opening = f"{home}?ticket={ticket}"
        threading.Thread(target=webbrowser.open, args=[opening], daemon=True).start()
    try:
        yield f"{home}?token={token}"
    finally:
        server.task_dispatcher.shutdown()  # It lets a tree that is being saved be saved.
        server.trigger.pull_trigger(lambda: waitress.wasyncore.close_all(server._map))
