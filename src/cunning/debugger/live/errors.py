"""Keeps what the page does to a game from ending it."""

import functools
import weakref
from collections.abc import Callable, Iterable
from typing import cast

from ...runtime import Brain
from ...runtime.tooling import logger, state_of
from ..api import CaughtError
from .recorder import LiveRecorder

MOST_ERRORS = 50
LONGEST_TEXT = 500

OnError = Callable[..., object] | None


class ErrorCatcher:
    """Once the page has sent or set anything, any brain's error may be its doing.

    A value is kept for later ticks and passed on to other brains, so no narrower rule would be safe.
    """

    def __init__(self, recorder: LiveRecorder) -> None:
        self._recorder = recorder
        self._is_on = False
        self._covered: weakref.WeakSet[Brain] = weakref.WeakSet()
        self.caught: dict[tuple[str, ...], CaughtError] = {}
        """The first of each kind."""

    def turn_on(self, brains: Iterable[Brain]) -> None:
        self._is_on = True
        for brain in brains:
            self.cover(brain)

    def cover(self, brain: Brain) -> None:
        if self._is_on and brain not in self._covered:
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
        kind, notes = type(error).__name__, getattr(error, "__notes__", [""])
        place = str(notes[-1]).removeprefix(f"in {brain.name} ")
        key = (brain.archetype.name, kind, place)
        if known := self.caught.get(key):
            self.caught[key] = {**known, "count": known["count"] + 1}
            return
        if len(self.caught) >= MOST_ERRORS:
            del self.caught[next(iter(self.caught))]
        said = self._recorder._copier.name(error)[:LONGEST_TEXT]
        text = f"{brain.name} raised {kind} {place}".rstrip() + f": {said}"
        agent, tick = self._recorder.id_of(brain), self._recorder.tick
        self.caught[key] = CaughtError(agent=agent, tick=tick, text=text, count=1)
        if not is_handled:
            logger.error("the game goes on, since the debugger's page may have caused this", exc_info=error)
