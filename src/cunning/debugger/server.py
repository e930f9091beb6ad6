"""Serves the page and its API on loopback, from a thread, to whoever has the token."""

import logging
import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..extras import missing_extra

try:
    import uvicorn
    import websockets  # noqa: F401 - uvicorn would miss it only when a page connects
    from starlette.applications import Starlette
    from starlette.datastructures import MutableHeaders
    from starlette.requests import HTTPConnection
    from starlette.responses import PlainTextResponse, Response
    from starlette.routing import BaseRoute, Mount
    from starlette.staticfiles import StaticFiles
    from starlette.types import ASGIApp, Message, Receive, Scope, Send
    from starlette.websockets import WebSocketClose
except ModuleNotFoundError as error:
    raise missing_extra(error, "the debugger", "debugger") from None

PAGE = Path(__file__).with_name("static")
LOOPBACK = "127.0.0.1"
LARGEST_MESSAGE = 100_000
_OWN_NAMES = (LOOPBACK, "localhost")
_UVICORN_LOGGERS = ("uvicorn.access", "uvicorn.asgi", "uvicorn.error")
# Python takes these from Windows' registry, where a script is often plain text, which browsers will not run.
_TYPES = {".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "worker-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Server:
    """Listens from the moment it is made. `routes` lie under `/api`; the rest is the page's own files."""

    def __init__(
        self, routes: Sequence[BaseRoute], port: int = 0, page: Literal["debugger", "editor"] = "debugger"
    ) -> None:
        if not (PAGE / "index.html").is_file():
            raise FileNotFoundError(
                "the debugger's page is missing; install cunning again or, for a frozen game, "
                "give PyInstaller --collect-data cunning.debugger"
            )
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            reason = str(error.strerror).partition(" (while")[0]
            raise OSError(f"cannot listen on port {port} ({reason}); choose another, or none") from None
        token = secrets.token_urlsafe(24)
        self._page = page
        query = f"token={token}&edit" if page == "editor" else f"token={token}"
        self.url = f"http://{LOOPBACK}:{self._socket.getsockname()[1]}/?{query}"
        api = Mount("/api", _AccessCheck(Starlette(routes=routes), token))
        app = Starlette(routes=[api, Mount("/", _AccessCheck(_PageFiles(directory=PAGE, html=True), None))])
        # The game owns the process: its logging and its event loop policy are left as they are.
        self._server = uvicorn.Server(
            uvicorn.Config(
                app,
                loop="asyncio",
                lifespan="off",
                log_config=None,
                proxy_headers=False,
                ws_max_size=LARGEST_MESSAGE,
                ws_ping_interval=5,
                ws_ping_timeout=10,
                timeout_graceful_shutdown=1,
            )
        )
        self._thread = threading.Thread(
            target=self._server.run, args=([self._socket],), name="cunning debugger", daemon=True
        )
        for name in _UVICORN_LOGGERS:
            logging.getLogger(name).addFilter(self._belongs_in_the_log)
        self._thread.start()

    def _belongs_in_the_log(self, record: logging.LogRecord) -> bool:
        """A game's own uvicorn shares these loggers. Ours adds only errors: its requests hold the token."""
        return record.levelno >= logging.ERROR or threading.current_thread() is not self._thread

    def announce(self, *, open_browser: bool) -> None:
        print(f"The {self._page} is at {self.url}", flush=True)
        if open_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=(self.url,), daemon=True).start()

    def wait(self) -> None:
        """Return when the server has stopped. The short waits let Ctrl-C through on Windows."""
        while self._thread.is_alive():
            self._thread.join(0.25)

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join()
        self._socket.close()
        for name in _UVICORN_LOGGERS:
            logging.getLogger(name).removeFilter(self._belongs_in_the_log)


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        if kind := _TYPES.get(Path(path).suffix):
            response.headers["content-type"] = kind
        return response


class _AccessCheck:
    """Keeps out other sites in the user's browser and, with a `token`, other users of the machine."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if objection := self._objection(HTTPConnection(scope)):
            app = PlainTextResponse(objection, 403) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send_with_headers)

    def _objection(self, request: HTTPConnection) -> str | None:
        # Any port will do, so that a tunnel to another machine's debugger works.
        host = request.headers.get("host", "")
        if host.partition(":")[0] not in _OWN_NAMES:
            return f"The debugger answers only as {' or '.join(_OWN_NAMES)}."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The debugger answers only its own page."
        if self._token is None:
            return None if request.scope["type"] == "http" else "This is a page."
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        given = given or request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(), self._token.encode()):
            return "The token is missing or wrong. Open the whole address that the debugger printed."
        return None
