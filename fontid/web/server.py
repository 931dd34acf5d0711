"""A server for this computer alone. It holds no file between requests, and opens no path that one names."""

import logging
import socket
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import flask
from werkzeug.exceptions import HTTPException
from werkzeug.serving import BaseWSGIServer, make_server

from fontid.decoding.inputs import page_sources
from fontid.errors import FontidError, UsageError, cause
from fontid.identifier import Identifier
from fontid.options import checked_options
from fontid.output import html, pictures
from fontid.results import Match

UPLOAD_LIMIT = 200_000_000
_LOOPBACK = "127.0.0.1"
# The page's longer side, its quality, and a crop's rows.
_SIZES = (2000, 85, 112)
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; "
    "script-src 'self'; connect-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def open_server(identifier: Identifier, port: int) -> BaseWSGIServer:
    """Return a server that is listening already. Port 0 takes any free one."""
    identifier.engine.pipeline().reader.open()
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
            _LOOPBACK, port, _application(identifier, port), threaded=True, fd=listener.fileno()
        )


def _application(identifier: Identifier, port: int) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = UPLOAD_LIMIT
    request, templates = flask.request, html.environment()
    templates.globals |= {"specimen": _specimen_address, "sizes": _SIZES}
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

    @app.get("/")
    def front_page() -> str:
        return templates.get_template("serve.html").render(limit=UPLOAD_LIMIT)

    @app.get("/serve.js")
    def script() -> flask.Response:
        return flask.Response(Path(__file__).with_name("serve.js").read_bytes(), mimetype="text/javascript")

    @app.post("/identify")
    def identify() -> str:
        box, number = request.args.get("box"), request.args.get("page", 1, type=int)
        options = replace(checked_options(box=box and box.split(",")), pictures=True)
        sources = list(page_sources([request.get_data(cache=False)]))
        if not 1 <= number <= len(sources):
            raise UsageError(f"there is no page {number}")
        [(page, picture)] = identifier.answers([sources[number - 1]], options)
        if page.error:
            flask.abort(422, page.error)
        return templates.get_template("serve_answer.html").render(
            page=page, picture=picture, pages=len(sources), boxed=bool(box)
        )

    @app.get("/specimen")
    def specimen() -> flask.Response:
        asked = request.args
        match = Match(
            asked.get("family", ""), asked.get("weight", 400, type=int), asked.get("italic") == "1", 0
        )
        drawn = identifier.specimen(match, asked.get("text"), asked.get("script"))
        return (
            flask.Response(pictures.specimen_picture(drawn), mimetype="image/webp")
            if drawn
            else flask.Response(status=204)
        )

    return app


def _specimen_address(match: Match, text: str | None, script: str | None) -> str:
    style = {"weight": match.weight or 400, "italic": int(bool(match.italic))}
    return "/specimen?" + urlencode(
        {"family": match.family, "script": script or "", "text": text or ""} | style, errors="replace"
    )
