"""The HTTP side of the tools for tuning."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from ....formats.documents import LARGEST_FILE
from ...routes import as_json, json_in
from ...source import Json, RefusalError, Source
from .curves import plot_curves
from .requests import ArchetypeCache, Body, Load
from .sandbox import Sandboxes
from .sweep import sweep
from .what_if import WhatIf


def routes(load: Load, source: Source | None = None) -> list[BaseRoute]:
    """`load` gives the archetype of a request's text. `source` has the recording, if one is open."""
    archetypes = ArchetypeCache(load)
    answers: dict[str, Callable[[Body], Json]] = {
        "curves": plot_curves,
        "sweep": lambda body: sweep(archetypes.of(body), body),
        "sandbox": Sandboxes(archetypes).answer,
        "what_if": WhatIf(archetypes, source).answer,
    }
    return [Route(f"/{name}", _endpoint(answer), methods=["POST"]) for name, answer in answers.items()]


def _endpoint(answer: Callable[[Body], Json]) -> Callable[[Request], Awaitable[Response]]:
    one_at_a_time = asyncio.Lock()

    async def endpoint(request: Request) -> Response:
        body = await json_in(request, "request", 4 * LARGEST_FILE)
        if not isinstance(body, dict):
            raise RefusalError("A request is a JSON object.")
        async with one_at_a_time:
            if await request.is_disconnected():
                return Response(status_code=204)
            return await run_in_threadpool(lambda: as_json(answer(body)))

    return endpoint
