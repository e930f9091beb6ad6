"""The routes that only a live game has: commands, the socket that a page follows it by, and its editor."""

import asyncio
import contextlib
import json

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from ...editing import AssetFile
from ...formats.watching import watch
from ...runtime.tooling import logger
from ..editor.answers import Editor, Files
from ..editor.routes import editor_routes
from ..routes import as_json, json_in, question_routes
from ..server import LARGEST_MESSAGE
from ..source import DoubtError, RefusalError
from .commands import Commands
from .game import Game
from .source import LiveSource

SECONDS_BETWEEN_REPORTS = 0.1
SECONDS_TO_OBEY = 5.0
MOST_WATCHED = 100


def live_routes(game: Game, title: str) -> list[BaseRoute]:
    source, commands = LiveSource(game, title), Commands(game)

    async def command(request: Request) -> Response:
        game.note_page_activity()
        try:
            job = commands.job_for(await json_in(request, "command", LARGEST_MESSAGE))
            done = asyncio.wrap_future(game.submit(job))
            await asyncio.wait_for(asyncio.shield(done), SECONDS_TO_OBEY)
        except (RefusalError, ClientDisconnect) as error:
            return PlainTextResponse(str(error), 409 if isinstance(error, DoubtError) else 400)
        except TimeoutError:
            return PlainTextResponse("The game is not ticking. This will be done when it does.", 504)
        return as_json(await run_in_threadpool(source.session))

    async def report_to(socket: WebSocket) -> None:
        """Only the latest state is ever sent, so nothing piles up for a slow page."""
        told = None
        while True:
            if (report := game.report) != told:
                told = report
                await socket.send_text(json.dumps(await run_in_threadpool(source.session)))
            await asyncio.sleep(SECONDS_BETWEEN_REPORTS)

    async def live(socket: WebSocket) -> None:
        await socket.accept()
        reporting = asyncio.create_task(report_to(socket))
        watched: frozenset[int] = frozenset()
        try:
            while True:
                # Replaced and never changed, since the game's thread reads it.
                game.pages = {**game.pages, socket: watched}
                watched = frozenset(map(int, (await socket.receive_json())["watch"][:MOST_WATCHED]))
        except WebSocketDisconnect:
            pass
        except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
            await socket.close(1003, 'Send {"watch": [ids]}.')
        finally:
            game.note_page_activity()
            game.pages = {page: agents for page, agents in game.pages.items() if page is not socket}
            reporting.cancel()
            await asyncio.gather(reporting, return_exceptions=True)

    own = [Route("/command", command, methods=["POST"]), WebSocketRoute("/live", live)]
    return [*question_routes(source), *own, *editor_routes(_editor(game, source))]


def _editor(game: Game, source: LiveSource) -> Editor:
    """Open the game's assets in the editor, and reload each save into the game."""

    def files() -> Files:
        for name, origin in game.roster.origins.copy().values():
            own, *others = AssetFile.all_of(origin)
            yield own, name
            yield from ((other, None) for other in others)

    def reload() -> None:
        """This is done even if the game watches no files, since its user asked for it by saving."""
        try:
            with contextlib.closing(watch(*game.reloadable_hosts())) as watcher:
                watcher.check()
        except Exception:
            logger.exception("the game's code failed while a save from the editor was reloaded")

    def ask_for_a_reload() -> None:
        # A game that has stopped ticking refuses, but the save has been made.
        with contextlib.suppress(RefusalError):
            game.submit(reload)

    return Editor(files, source, ask_for_a_reload)
