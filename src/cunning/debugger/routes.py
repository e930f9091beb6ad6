"""The HTTP side of a source: one route for each of its questions."""

import asyncio
import inspect
import json
import time
from collections.abc import Callable, Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from ..recording import RecordingError
from .source import RefusalError, Source

SHARE_FOR_FRAMES = 0.08
SHARE_FOR_OTHERS = 0.03
"""Of the process's time. Python runs one thread at a time, so the game cannot use it meanwhile."""
LONGEST_WAIT = 1.0
_LARGEST_NUMBER = 2**53


def question_routes(source: Source) -> list[BaseRoute]:
    questions = [_route(source, name, "GET") for name in source.QUESTIONS]
    return [*questions, _route(source, "open_new_run", "POST")]


def as_json(value: object) -> Response:
    return Response(json.dumps(value, separators=(",", ":")), media_type="application/json")


async def json_in(request: Request, noun: str, largest: int) -> object:
    """`noun` is what a refusal calls the request."""
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > largest:
            raise RefusalError(f"A {noun} holds at most {largest:,} bytes.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        raise RefusalError(f"A {noun} is JSON.") from None


def _route(source: Source, name: str, method: str) -> Route:
    """Answer one request at a time. While a game runs, wait after each in proportion to its work."""
    answer, share = getattr(source, name), SHARE_FOR_FRAMES if name == "frame" else SHARE_FOR_OTHERS
    one_at_a_time, waits_until = asyncio.Lock(), 0.0

    def work(arguments: dict[str, Any]) -> Response:
        nonlocal waits_until
        began = time.thread_time()
        response = as_json(answer(**arguments))
        waits_until = time.monotonic() + min((time.thread_time() - began) / share, LONGEST_WAIT)
        return response

    async def endpoint(request: Request) -> Response:
        async with one_at_a_time:
            while source.is_game_running() and time.monotonic() < waits_until:
                await asyncio.sleep(0.02)
            # Scrubbing asks faster than answers come; what the page has given up on meanwhile is skipped.
            if await request.is_disconnected():
                return Response(status_code=204)
            try:
                return await run_in_threadpool(work, _arguments(answer, request.query_params))
            except (KeyError, IndexError):
                # Unlike a name or a tick that is not there, these are faults of the debugger's own.
                raise
            except (RefusalError, RecordingError, LookupError) as error:
                return PlainTextResponse(str(error), 400)

    return Route(f"/{name}", endpoint, methods=[method])


def _arguments(answer: Callable[..., object], query: Mapping[str, str]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name, parameter in inspect.signature(answer).parameters.items():
        if name in query:
            arguments[name] = _whole(name, query[name]) if parameter.annotation is int else query[name]
        elif parameter.default is parameter.empty:
            raise RefusalError(f'This needs "{name}".')
    return arguments


def _whole(name: str, text: str) -> int:
    try:
        return max(-_LARGEST_NUMBER, min(round(float(text)), _LARGEST_NUMBER))
    except (ValueError, OverflowError):
        raise RefusalError(f'"{name}" must be a number, not "{text}".') from None
