"""What runs in place of the game's actions and functions, and what a harness has told them to do."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, cast

from ..model.calls import Call
from ..rules.timers import TOLERANCE
from ..runtime import FAILED, SUCCEEDED, Action, Context, Director, Message, Status, StopReason
from ..runtime.tooling import director_of, run_of
from .things import label_of

Moment = Literal["update", "start"]


@dataclass(frozen=True)
class Cue:
    """How a stand-in ends: in an update, as it starts, or `on` a message."""

    action: str | None
    failed: bool = False
    at: Moment = "update"
    on: str | None = None
    command: Any = None


class Wings(Director):
    """A harness's director, where stand-ins find their cues and results."""

    def __init__(self) -> None:
        super().__init__(0)
        self.playing: list[StandIn] = []
        self.cues_ahead: list[Cue] = []
        """For actions that have yet to start."""
        self.durations: dict[str, float] = {}
        self.results: dict[str, Any] = {}
        self.is_starting = True


def wings_of(ctx: Context[Any]) -> Wings:
    return cast(Wings, director_of(ctx.brain))


def is_called(call: Call, name: str | None) -> bool:
    """An action goes by its word, its `name`, its id, or its word after a state or behavior around it."""
    if name is None or name in (call.word, call.name, call.id):
        return True
    place, _, word = name.rpartition("/")
    return word in (call.word, call.name) and f"/{place}/" in f"/{call.path}/"


class StandIn(Action):
    """An action that runs until it is told to end."""

    def __init__(self, /, **arguments: Any) -> None:
        self.arguments = arguments
        self.cue: Cue | None = None
        self.has_an_early_cue = False
        """Such a cue passes to the next to start, if this one is interrupted first."""

    @property
    def call(self) -> Call:
        return cast(Call, run_of(self.ctx).plan.definition)

    def take(self, cue: Cue) -> None:
        self.cue = cue
        if cue.on is not None:
            self.ctx.listen(cue.on)

    def start(self, ctx: Context[Any]) -> Status | None:
        self.ctx, wings = ctx, wings_of(ctx)
        wings.playing.append(self)
        if cue := next((cue for cue in wings.cues_ahead if is_called(self.call, cue.action)), None):
            wings.cues_ahead.remove(cue)
            self.take(cue)
            self.has_an_early_cue = True
        return self._end(cue) if cue and cue.at == "start" else None

    def update(self, ctx: Context[Any]) -> Status | None:
        if self.cue is not None:
            return None if self.cue.on else self._end(self.cue)
        for name, seconds in wings_of(ctx).durations.items():
            if is_called(self.call, name) and ctx.elapsed >= seconds - TOLERANCE:
                return self._end(Cue(name))
        return None

    def on_message(self, ctx: Context[Any], message: Message) -> Status | None:
        return self._end(self.cue) if self.cue and self.cue.on == message.name else None

    def stop(self, ctx: Context[Any], reason: StopReason) -> None:
        wings = wings_of(ctx)
        wings.playing.remove(self)
        if self.cue is not None and self.has_an_early_cue and reason is not StopReason.FINISHED:
            wings.cues_ahead.insert(0, self.cue)

    def _end(self, cue: Cue) -> Status:
        if cue.command is not None:
            self.ctx.command(cue.command)
        if cue.failed:
            return FAILED
        into = self.arguments.get("into") if self.call.word == "find_position" else None
        if isinstance(into, str) and self.ctx.blackboard.get(into, ()) is None:
            points = self.arguments.get("points")
            self.ctx.blackboard[into] = points[0] if isinstance(points, list) and points else (0.0, 0.0)
        return SUCCEEDED


def stand_in_function(name: str, real: Callable[..., object] | None) -> Callable[..., object]:
    """Return a function that gives what the harness was told, for these arguments or for any."""

    def function(ctx: Context[Any], *arguments: object) -> object:
        if results := wings_of(ctx).results:
            for key in (call_key(name, arguments), name):
                if key in results:
                    return results[key]
        if real is None:
            raise LookupError(f'nothing says what {call_key(name, arguments)} gives; set "{name}"')
        return real(ctx, *arguments)

    function.__name__ = name
    return function


def call_key(name: str, arguments: tuple[object, ...]) -> str:
    return f"{name}({', '.join(map(label_of, arguments))})"


def the_story_starts_here(ctx: Context[Any]) -> bool:
    return wings_of(ctx).is_starting
