"""A server for one person at this machine."""

import io
import logging
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Any

from flask import Flask, Response, abort, current_app, g, request
from werkzeug.exceptions import HTTPException
from werkzeug.serving import make_server

from openbench.data.images import decode
from openbench.discover.project import ConflictError, Project
from openbench.errors import UsageError
from openbench.progress import notify

HOST = "127.0.0.1"
ID = "int(max=2147483647)"  # in a route
SIDES = {"small": 192, "large": 1400}
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; form-action 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def guarded_app(folder: Path, page: str) -> Flask:
    """An app that shows a page of a project, and answers to that page alone."""
    app = Flask(__name__)
    # Checking the host stops a site that points its own name at this machine.
    app.config.update(TRUSTED_HOSTS=[HOST, "localhost"], MAX_CONTENT_LENGTH=100_000, FOLDER=folder)
    app.add_url_rule("/", "page", lambda: app.send_static_file(page))

    @app.before_request
    def refuse_other_origins() -> None:
        own = request.host_url.rstrip("/")
        site = request.headers.get("Sec-Fetch-Site", "none")
        if request.headers.get("Origin", own) != own or site not in ("none", "same-origin"):
            abort(403, "Only this server's own page may ask. Paste its address into the browser.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(UsageError)
    def mistake(error: UsageError) -> tuple[dict[str, str], int]:
        return {"error": str(error)}, 409 if isinstance(error, ConflictError) else 400

    @app.errorhandler(HTTPException)
    def refusal(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    @app.teardown_appcontext
    def close(_: BaseException | None) -> None:
        if "project" in g:
            g.project.db.close()

    return app


def opened() -> Project:
    """The request's own connection."""
    if "project" not in g:
        g.project = Project(current_app.config["FOLDER"])
    return g.project


def sent(name: str, kind: type | UnionType) -> Any:
    """A field of the request's JSON."""
    value = body.get(name) if isinstance(body := request.get_json(), dict) else ...
    if not isinstance(value, kind) or (isinstance(value, int) and not 0 <= value < 2**63):
        abort(400, f"The request has no valid '{name}'.")
    return value


def picture(path: Path, size: str) -> Response:
    """Any format as an upright JPEG. Its address names its content, so a browser may keep it."""
    side = SIDES[size]
    image, data = decode(path, side // 2), io.BytesIO()
    image.thumbnail((side, side))
    image.save(data, "JPEG", quality=90)
    headers = {"Cache-Control": "private, max-age=86400"}
    return Response(data.getvalue(), mimetype="image/jpeg", headers=headers)


@contextmanager
def serving(app: Flask, port: int, browser: bool) -> Iterator[str]:
    """Serve from a thread, and yield the page's address. Port 0 is any free one."""
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise UsageError(f"Cannot use port {port} ({error.strerror}). Leave out --port.") from error
    with listener:
        server = make_server(HOST, port, app, threaded=True, fd=listener.fileno())
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    notify(f"The page is at {address} and saves each answer at once. Ctrl+C stops it.")
    if browser:  # a text browser would not return
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    try:
        yield address
    finally:
        server.shutdown()
