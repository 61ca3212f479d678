"""The page's server, for this machine and the holder of its token alone."""

import html
import json
import secrets
import socket
import tempfile
import threading
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING, Any

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from textattack_relitc.core.errors import InputError
from textattack_relitc.whatif import page

if TYPE_CHECKING:
    from textattack_relitc.whatif.answers import WhatIf

MOST_BYTES = 1_000_000
_HOSTS = ("127.0.0.1", "localhost")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def _refusal(request: Request, token: str) -> Response | None:
    """Another site can reach this machine through a browser, by its own name or from its page."""
    host = request.headers.get("host", "")
    name, colon, port = host.partition(":")
    if name not in _HOSTS or (colon and not port.isdigit()):
        return PlainTextResponse("This server answers only to 127.0.0.1 and localhost.", 403)
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("This server answers only to its own page.", 403)
    given = request.query_params.get("token") or request.headers.get("authorization", "")
    if not secrets.compare_digest(given.removeprefix("token ").encode(), token.encode()):
        return PlainTextResponse("Open the address that `serve` printed, with its token.", 403)
    return None


def application(what_if: "WhatIf", token: str) -> Starlette:
    document = page.document()

    async def front(request: Request) -> Response:
        return _refusal(request, token) or HTMLResponse(document, headers=_HEADERS)

    async def api(request: Request) -> Response:
        if refusal := _refusal(request, token):
            return refusal
        if not (length := request.headers.get("content-length", "")).isdigit():
            return PlainTextResponse("A request must state its length.", 411)
        if int(length) > MOST_BYTES:
            return PlainTextResponse(f"A request may have {MOST_BYTES:,} bytes at most.", 413)
        try:
            body = json.loads(await request.body())
        except (ValueError, RecursionError):
            return PlainTextResponse("A request must be JSON.", 400)
        answer = await run_in_threadpool(what_if.handle, request.path_params["action"], body)
        return Response(json.dumps(answer), headers=_HEADERS, media_type="application/json")

    return Starlette(routes=[Route("/", front), Route("/api/{action}", api, methods=["POST"])])


def listening(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOSTS[0], port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on port {port}: {error}. With --port 0 a free one is taken."
        ) from error


class Server(uvicorn.Server):
    def __init__(self, what_if: "WhatIf", listener: socket.socket) -> None:
        token = secrets.token_urlsafe(24)
        self.listener = listener
        self.address = f"http://{_HOSTS[0]}:{listener.getsockname()[1]}/?token={token}"
        # No log of requests, which would show the token.
        options: dict[str, Any] = {"access_log": False, "log_level": "warning", "lifespan": "off"}
        super().__init__(
            uvicorn.Config(application(what_if, token), timeout_graceful_shutdown=1, **options)
        )

    def serve_until_stopped(self, opens_browser: bool) -> None:
        with tempfile.TemporaryDirectory(prefix="textattack-relitc-") as folder:
            if opens_browser:  # by way of a private file, since others can read a command line
                opener = Path(folder, "open.html")
                opener.write_text(
                    f'<meta http-equiv="refresh" content="0;url={html.escape(self.address)}">'
                )
                threading.Thread(
                    target=webbrowser.open, args=[opener.as_uri()], daemon=True
                ).start()
            self.run([self.listener])
