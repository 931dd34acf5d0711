"""A server for this computer alone. It holds no file between requests, and opens no path that one names."""

import logging
import mimetypes
import socket
from pathlib import Path

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from fontid.errors import FontidError, UsageError, cause
from fontid.web.questions import Questions

UPLOAD_LIMIT = 200_000_000
_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self'; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def open_server(model: str | Path | None, port: int) -> BaseWSGIServer:
    """Return a server that is listening already. Port 0 takes any free one."""
    questions = Questions(model)
    # Its log would hold the words that people type.
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise UsageError(
            f"--port {port} cannot be used: {cause(error).partition(' (')[0].lower()}"
        ) from error
    with listener:
        port = listener.getsockname()[1]
        return make_server(
            _LOOPBACK, port, _application(questions, port), threaded=True, fd=listener.fileno()
        )


def _application(questions: Questions, port: int) -> flask.Flask:
    # Windows takes file types from its registry, where other programs may have changed this one.
    mimetypes.add_type("text/javascript", ".js")
    app = flask.Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_LIMIT
    request = flask.request
    hosts = {name if port == 80 else f"{name}:{port}" for name in (_LOOPBACK, "localhost")}

    @app.before_request
    def refuse_strangers() -> None:
        """A web site can point its own name at this computer, or have the browser post here."""
        host = request.headers.get("Host")
        if host not in hosts or request.headers.get("Origin") not in (None, f"http://{host}"):
            flask.abort(403, "this page answers only to itself")

    @app.after_request
    def add_headers(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(FontidError)
    @app.errorhandler(HTTPException)
    def explain(error: FontidError | HTTPException) -> flask.Response:
        code, message = (
            (400, str(error)) if isinstance(error, FontidError) else (error.code, error.description)
        )
        return flask.Response(
            f"the file is over {UPLOAD_LIMIT // 10**6} MB" if code == 413 else message,
            code,
            mimetype="text/plain",
        )

    app.get("/")(questions.front_page)
    for answer in (
        questions.identify,
        questions.picture,
        questions.specimens,
        questions.overlay,
        questions.teach,
    ):
        app.post(f"/{answer.__name__}")(answer)
    return app
