"""What runs in place of the game's actions and functions, and what a harness has told them to do."""

import functools
from collections.abc import Callable, Hashable, Mapping
from typing import Any, cast

from ..expressions.identity import key_of, thing_of
from ..model import Wait
from ..model.calls import Call
from ..model.outline import is_on_path
from ..rules.timers import TOLERANCE
from ..runtime import (
    FAILED,
    SUCCEEDED,
    Action,
    Archetype,
    Brain,
    Context,
    Director,
    Message,
    Status,
    StopReason,
)
from ..runtime.tooling import director_of, run_of, state_of
from .story import Finish
from .things import label_of, spelling_of


class Script:
    """What a harness has told one brain's stubs to do."""

    def __init__(self) -> None:
        self.stubs: list[Stub] = []
        self.endings_ahead: list[Finish] = []
        """For actions that have yet to start."""
        self.durations: dict[str, float] = {}
        self.results: dict[str, Any] = {}
        """By the `spelling_of` a function's name or call."""
        self.is_starting = True
        self.spy: object = None
        """For the wrappers that a subclass of `Stubbed` puts around the game's code."""


class Capacities(dict[Any, int]):
    """The capacities of tokens, which a story knows only by their labels."""

    def __init__(self, by_label: Mapping[str, int]) -> None:
        self.by_spelling = {spelling_of(label): capacity for label, capacity in by_label.items()}
        self.closed: set[str] = set()
        """Those that others are said to hold."""
        self.closes_only_text = False
        self.asked_about: dict[Any, None] = {}

    def __missing__(self, key: Any) -> int:
        self.asked_about[key] = None
        spelling = spelling_of(label_of(thing_of(key)))
        is_closed = spelling in self.closed and (isinstance(key, str) or not self.closes_only_text)
        return 0 if is_closed else self.by_spelling[spelling]

    def __contains__(self, key: object) -> bool:
        try:
            self[key]
        except KeyError:
            return False
        return True


class StubDirector(Director):
    """The director of a harness, or of a cast of them. Stubs find their scripts here."""

    def __init__(self, tokens: Mapping[str, int] | None = None) -> None:
        super().__init__(0)
        self.scripts: dict[Brain, Script] = {}
        self.agents: dict[str, Any] = {}
        """Those of a cast, by name."""
        self._stand_ins: dict[Hashable, Brain] = {}
        self.capacities = self._tokens.capacities = Capacities(tokens or {})

    def brain_of(self, agent: object) -> Brain | None:
        """Whatever is outside the cast has a brain that never answers."""
        agent = self.agents.get(agent, agent) if isinstance(agent, str) else agent
        if agent is None or any(agent is each for each in self.agents.values()):
            return super().brain_of(agent)
        return super().brain_of(agent) or self._stand_in(agent)

    def _stand_in(self, agent: object) -> Brain:
        if (brain := self._stand_ins.get(key_of(agent))) is None:
            brain = Brain(stand_in_archetype(), None, label_of(agent), seed=0)
            self._stand_ins[key_of(agent)] = brain
        # A story writes its things out anew each time. Nobody reads what was sent to one.
        brain.agent = agent
        state_of(brain).inbox.clear()
        return brain


@functools.cache
def stand_in_archetype() -> Archetype:
    return Archetype("Stand-in", Wait(0))


def script_of(ctx: Context[Any]) -> Script:
    return cast(StubDirector, director_of(ctx.brain)).scripts[ctx.brain]


def is_called(call: Call, name: str | None) -> bool:
    """Tell whether a name means this action: its word, its `name`, its id, or `State/word`."""
    if name is None or name in (call.word, call.name, call.id):
        return True
    place, _, word = name.rpartition("/")
    return word in (call.word, call.name) and is_on_path(place, call.path)


class Stub(Action):
    """An action that runs until it is told to end."""

    def __init__(self, /, **arguments: Any) -> None:
        self.arguments = arguments
        self.ending: Finish | None = None
        self.was_told_ahead = False
        """If so, and it is interrupted first, its ending goes to the next stub that starts."""

    @property
    def call(self) -> Call:
        return cast(Call, run_of(self.ctx).plan.definition)

    def end_with(self, ending: Finish) -> None:
        self.ending = ending
        if ending.on is not None:
            self.ctx.listen(ending.on)

    def start(self, ctx: Context[Any]) -> Status | None:
        self.ctx, script = ctx, script_of(ctx)
        script.stubs.append(self)
        if ending := next((e for e in script.endings_ahead if is_called(self.call, e.action)), None):
            script.endings_ahead.remove(ending)
            self.end_with(ending)
            self.was_told_ahead = True
        return self._end(ending) if ending and ending.ahead == "start" else None

    def update(self, ctx: Context[Any]) -> Status | None:
        if self.ending is not None:
            return None if self.ending.on else self._end(self.ending)
        for name, seconds in script_of(ctx).durations.items():
            if is_called(self.call, name) and ctx.elapsed >= seconds - TOLERANCE:
                return self._end(Finish(name))
        return None

    def on_message(self, ctx: Context[Any], message: Message) -> Status | None:
        return self._end(self.ending) if self.ending and self.ending.on == message.name else None

    def stop(self, ctx: Context[Any], reason: StopReason) -> None:
        script = script_of(ctx)
        script.stubs.remove(self)
        if self.ending is not None and self.was_told_ahead and reason is not StopReason.FINISHED:
            script.endings_ahead.insert(0, self.ending)

    def _end(self, ending: Finish) -> Status:
        if ending.command is not None:
            self.ctx.command(ending.command)
        if ending.failed:
            return FAILED
        into = self.arguments.get("into") if self.call.word == "find_position" else None
        if isinstance(into, str) and self.ctx.blackboard.get(into, ()) is None:
            points = self.arguments.get("points")
            self.ctx.blackboard[into] = points[0] if isinstance(points, list) and points else (0.0, 0.0)
        return SUCCEEDED


def stub_function(name: str, real: Callable[..., object] | None) -> Callable[..., object]:
    """Return a function that gives what the harness was told, for these arguments or for any."""

    def function(ctx: Context[Any], *arguments: object) -> object:
        if results := script_of(ctx).results:
            for key in (spelling_of(call_key(name, arguments)), name):
                if key in results:
                    return results[key]
        if real is None:
            raise LookupError(f'nothing says what {call_key(name, arguments)} gives; set "{name}"')
        return real(ctx, *arguments)

    function.__name__ = name
    return function


def call_key(name: str, arguments: tuple[object, ...]) -> str:
    return f"{name}({', '.join(map(label_of, arguments))})"


def is_starting(ctx: Context[Any]) -> bool:
    return script_of(ctx).is_starting
