"""The game as a trace knows it: things by their names, and the answers that its hooks gave."""

from collections.abc import Callable, Sequence
from typing import Any

from ...navigation.navigator import QUERY_FINISHED
from ...runtime import Brain, Context
from .format import Line
from .reading import Entry


class Thing:
    """Its attributes are the members that the compiled code read. Two of one label are the same."""

    def __init__(self, label: str, game: "ReplayedGame") -> None:
        self._label, self._game = label, game

    def __getattr__(self, name: str) -> Any:
        try:
            return self._game.members[f"read {name}", self._label]
        except KeyError:
            if name == "name":
                return self._label
            raise AttributeError(f'the trace does not say what the "{name}" of {self._label} was') from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Thing) and self._label == other._label

    def __hash__(self) -> int:
        return hash(self._label)

    def __repr__(self) -> str:
        return f"<{self._label}>"


class ReplayedGame:
    """It is the brains' navigator too."""

    call: Callable[[Brain, str | None, str], Any]

    def __init__(self) -> None:
        self.up_axis = 2
        self.members: dict[tuple[str, str], Any] = {}
        self.things: dict[str, Thing] = {}
        self._answers: dict[Any, Any] = {}
        self._positions: dict[Thing, Any] = {}
        """The latest of each, which the world view asks for more often than the compiled code did."""
        self._queries: set[tuple[Brain, int]] = set()
        self._nameless = 0

    def name_of(self, thing: Thing) -> str:
        return thing._label

    def named(self, name: str) -> Thing:
        return self.things.setdefault(name, Thing(name, self))

    def agent(self, thing: Thing | None) -> Thing:
        """Return one that is the same thing, but has the brain's inputs for its attributes."""
        self._nameless += thing is None
        return Thing(f"no agent {self._nameless}" if thing is None else thing._label, self)

    def learn(self, brain: Brain, hook: str, *values: Any) -> None:
        *given, result = values
        if hook.startswith("read "):
            self.members[hook, given[0]._label] = result
        elif hook == "position_of":
            self._positions[given[0]] = result
        else:
            self._answers[hook, _key(given)] = result

    def forget_answers(self) -> None:
        self.members.clear()
        self._answers.clear()

    def note_positions(self, scope: Entry, brains: Sequence[Brain]) -> None:
        for entry in scope.inside:
            if entry.kind is Line.POSITION and entry.values[0] < len(brains):
                self._positions[brains[entry.values[0]].agent] = entry.values[1]

    def _answer(self, hook: str, *given: Any) -> Any:
        if (hook, _key(given)) not in self._answers:
            raise LookupError(f"the trace does not say what {hook.removeprefix('function ')} gave")
        return self._answers[hook, _key(given)]

    def function(self, name: str, ctx: Context[Any], *given: Any) -> Any:
        return self._answer(f"function {name}", *given)

    def position_of(self, thing: Any) -> Any:
        position = self._positions.get(thing) if isinstance(thing, Thing) else thing
        if not isinstance(position, tuple | list):
            raise LookupError(f"the trace does not say where {thing!r} was")
        return tuple(position)

    def line_of_sight(self, first: Any, second: Any) -> Any:
        return self._answer("line_of_sight", first, second)

    def path_length(self, agent: Any, thing: Any) -> Any:
        return self._answer("path_length", thing)

    def begin_move(self, brain: Brain, request: int, target: Any, radius: float) -> None:
        self.call(brain, None, "begin_move")

    def begin_query(self, brain: Brain, request: int, points: Sequence[Any]) -> None:
        self._queries.add((brain, request))
        brain.send(QUERY_FINISHED, [self._answer("reachable", each) for each in points], request=request)

    def cancel(self, brain: Brain, request: int) -> None:
        if (brain, request) in self._queries:
            self._queries.remove((brain, request))
        else:
            self.call(brain, None, "cancel_move")


def _key(value: Any) -> Any:
    """Numbers count to 10 digits, since the last bits of `sin` and the like differ between languages."""
    if isinstance(value, list | tuple):
        return tuple(map(_key, value))
    return f"{value + 0.0:.10g}" if isinstance(value, int | float) else value
