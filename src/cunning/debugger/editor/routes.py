"""The HTTP side of the editor: everything under `/api/editor/`."""

import asyncio
from collections.abc import Callable

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from ...editing import EditError
from ...formats.documents import LARGEST_FILE
from ...model import DefinitionError
from ..routes import as_json, json_in
from ..source import RefusalError
from .answers import Editor
from .tuning.curves import plot_curves
from .tuning.requests import ArchetypeCache, Body
from .tuning.sandbox import Sandboxes
from .tuning.sweep import sweep
from .tuning.what_if import WhatIf

LARGEST_REQUEST = 8 * LARGEST_FILE
"""Room for the largest text and what it was before, with their escapes."""


def editor_routes(editor: Editor) -> list[BaseRoute]:
    archetypes = ArchetypeCache(editor.load, editor.stamp)
    sandboxes = Sandboxes(archetypes)
    answers: dict[str, Callable[[Body], object]] = {
        **{name: getattr(editor, name) for name in editor.REQUESTS},
        "curves": plot_curves,
        "sweep": lambda body: sweep(archetypes.of(body), body),
        "sandbox": sandboxes.answer,
        "keep_story": lambda body: editor.keep_story(body, sandboxes.story(body)),
        "what_if": WhatIf(archetypes, editor.source).answer,
    }
    routes = [_route(name, answer) for name, answer in answers.items()]
    refusals = dict.fromkeys((RefusalError, EditError, DefinitionError, ClientDisconnect), _refuse)
    return [Mount("/editor", Starlette(routes=routes, exception_handlers=refusals))]


async def _refuse(_: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error).encode(errors="replace"), 400)


def _route(name: str, answer: Callable[[Body], object]) -> Route:
    one_at_a_time = asyncio.Lock()

    async def endpoint(request: Request) -> Response:
        body = await json_in(request, "request", LARGEST_REQUEST)
        if not isinstance(body, dict):
            raise RefusalError("A request is a JSON object.")
        async with one_at_a_time:
            # Typing asks faster than answers come; what the page gave up on is skipped, unless it writes.
            if name not in ("save", "keep_unsaved") and await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(lambda: as_json(answer(body)))

    return Route(f"/{name}", endpoint, methods=["POST"])
