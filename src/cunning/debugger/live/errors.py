"""Keeps what the page does to a game from ending it."""

import functools
import weakref
from collections.abc import Callable, Iterable
from typing import NamedTuple, cast

from ...runtime import Brain
from ...runtime.tooling import logger, state_of
from ..api import CaughtError
from .recorder import LiveRecorder

MOST_ERRORS = 50
LONGEST_TEXT = 500

OnError = Callable[..., object] | None


class ErrorSource(NamedTuple):
    archetype: str
    agent: int
    name: str
    place: str


class ErrorCatcher:
    """Once the page has sent or set anything, any brain's or crowd's error may be its doing.

    A value is kept for later ticks and passed on to other brains, so no narrower rule would be safe.
    """

    def __init__(self, recorder: LiveRecorder) -> None:
        self._recorder = recorder
        self.is_on = False
        self._covered: weakref.WeakSet[Brain] = weakref.WeakSet()
        self.caught: dict[tuple[str, ...], CaughtError] = {}
        """The first of each kind."""

    def turn_on(self, brains: Iterable[Brain]) -> None:
        self.is_on = True
        for brain in brains:
            self.cover(brain)

    def cover(self, brain: Brain) -> None:
        if self.is_on and brain not in self._covered:
            state = state_of(brain)
            self._covered.add(brain)
            state.on_error = functools.partial(self._catch, state.on_error)

    def release(self, brain: Brain) -> None:
        if brain in self._covered:
            self._covered.remove(brain)
            state = state_of(brain)
            state.on_error = cast("functools.partial[None]", state.on_error).args[0]

    def _catch(self, own_handler: OnError, brain: Brain, error: Exception) -> None:
        is_handled = False
        try:
            if own_handler is not None:
                own_handler(brain, error)
                is_handled = True
        except Exception as raised:
            error = raised
        place = str(getattr(error, "__notes__", [""])[-1]).removeprefix(f"in {brain.name} ")
        source = ErrorSource(brain.archetype.name, self._recorder.id_of(brain), brain.name, place)
        self.note(error, source, is_handled=is_handled)

    def note(self, error: Exception, source: ErrorSource, *, is_handled: bool = False) -> None:
        kind = type(error).__name__
        key = (source.archetype, kind, source.place)
        if known := self.caught.get(key):
            self.caught[key] = {**known, "count": known["count"] + 1}
            return
        if len(self.caught) >= MOST_ERRORS:
            del self.caught[next(iter(self.caught))]
        said = self._recorder._copier.name(error)[:LONGEST_TEXT]
        text = f"{source.name} raised {kind} {source.place}".rstrip() + f": {said}"
        self.caught[key] = CaughtError(agent=source.agent, tick=self._recorder.tick, text=text, count=1)
        if not is_handled:
            logger.error("the game goes on, since the debugger's page may have caused this", exc_info=error)
