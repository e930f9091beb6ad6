"""Answers compiled code's questions about the world as the brain's were answered."""

import collections
import contextlib
from collections.abc import Hashable, Sequence
from typing import Any

from ...expressions.access import member
from ...runtime.tooling import RootScope, state_of
from ...scenarios import Harness
from ...scenarios.stubs import call_key, stub_function
from ...scenarios.things import OpenGround, spelling_of
from .edition import STARTS_IN, Edition
from .values import Converter, UnplayableError

_MEASURES = ("distance_to", "distance_between")


class Answers:
    """What the brain was told since the last callback is told again, in the same order.

    So the game's functions run once, and with the brain's own `ctx`. Any other question is answered afresh.
    """

    def __init__(self, harness: Harness, edition: Edition, converter: Converter) -> None:
        self._harness, self._edition, self._converter = harness, edition, converter
        self._told: dict[Hashable, collections.deque[tuple[Any, int | None]]] = {}
        self.is_starting = False
        self._dimensions = 3
        """Open ground takes any point, but in compiled code those that meet have as many numbers."""

    def forget(self) -> None:
        self._told.clear()

    def note_call(self, name: str, arguments: Sequence[Any], result: Any, drew_to: int | None) -> None:
        """`drew_to` is the state of the brain's generator, if the call drew from it."""
        self._note(f"function {name}", arguments, result, drew_to)
        for each in arguments if name in _MEASURES else ():
            if isinstance(each, list | tuple):
                self._dimensions = len(each)
            elif each is not None:
                self._note("position_of", (each,), self._harness.brain.navigator.position_of(each), None)

    def note_read(self, name: str, owner: Any) -> None:
        if isinstance(owner, dict) and name in owner:
            self._note(f"read {name}", (owner,), owner[name], None)

    def _note(self, hook: str, arguments: Sequence[Any], result: Any, drew_to: int | None) -> None:
        # Compiled code cannot ask about what it cannot hold. If it needs to, that is found elsewhere.
        with contextlib.suppress(UnplayableError):
            key = (hook, *map(self._converter.compiled, arguments))
            self._told.setdefault(key, collections.deque()).append((result, drew_to))

    def to(self, hook: str, given: Sequence[Any]) -> tuple[Any, int | None]:
        """Return the answer, and the state that giving it leaves the brain's generator in, if it draws."""
        is_hashable = not any(isinstance(each, list) for each in given)
        if told := self._told.get((hook, *given)) if is_hashable else None:
            result, drew_to = told.popleft() if len(told) > 1 else told[0]
        else:
            result, drew_to = self._afresh(hook, *self._converter.original(list(given))), None
        if hook == "position_of" and isinstance(self._harness.brain.navigator, OpenGround):
            result = result[: self._dimensions]
        return result, drew_to

    def _afresh(self, hook: str, *given: Any) -> Any:
        harness, (kind, _, name) = self._harness, hook.partition(" ")
        navigator, results = harness.brain.navigator, harness.script.results
        if kind == "read":
            return member(given[0], name)
        if kind == "path_length":
            return navigator.path_length(harness.agent, *given)
        if kind != "function":
            return getattr(navigator, kind)(*given)
        if name == STARTS_IN:
            paths = harness._options.start_in if self.is_starting else ()
            return any(f"{path}/".startswith(f"{given[0]}/") for path in paths)
        name, only_asks = self._edition.overrides.get(name, (name, False))
        if only_asks:
            return name in results or spelling_of(call_key(name, given)) in results
        real = harness.archetype._blueprint.names.functions.get(name)
        return stub_function(name, real)(RootScope(state_of(harness.brain)).context, *given)
