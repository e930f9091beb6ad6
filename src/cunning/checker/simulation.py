"""A real brain on a harness, and the steps that it has been through, which can become a story."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..expressions import Read, Type
from ..model import Invite, Rate, Timeout, Wait, WaitFor
from ..model.definition import Checked, term_of
from ..runtime import Archetype
from ..runtime.tooling import runs_of, walk
from ..scenarios import Event, Finish, Harness, Send, Set, Step, Ticks
from ..scenarios.story import DEFAULT_DT
from .index import AssetIndex
from .unknowns import MESSAGE, Plain, Unknown, assembled, default_value

_MOST_FINISHES = 40
_A_LONG_TIME = 60.0
_MOST_TICKS_TO_A_POLL = 1000


class Checkpoint(NamedTuple):
    """What is needed to replay a simulation up to one moment."""

    given: dict[str, Any]
    steps: tuple[Step, ...]
    values: Plain


class Simulation:
    def __init__(self, archetype: Archetype, checkpoint: Checkpoint) -> None:
        self.harness = Harness(archetype, checkpoint.given)
        self.harness.start()
        self.given, self.values = checkpoint.given, dict(checkpoint.values)
        self.steps: list[Step] = []
        for step in checkpoint.steps:
            self.play(step)

    @classmethod
    def beginning_with(cls, archetype: Archetype, values: Plain) -> "Simulation":
        defaults = {name: entry.default for name, entry in archetype.blackboard.items()}
        return cls(archetype, Checkpoint(_invited(archetype) | _changes(values, defaults), (), values))

    @property
    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.given, tuple(self.steps), dict(self.values))

    def runs(self) -> dict[str, Any]:
        """Return what is running, by id, outermost first."""
        return {run.plan.id: run for run in runs_of(self.harness.brain)}

    def is_running(self, definition: Any) -> bool:
        return definition.id in self.runs()

    def current(self, unknown: Unknown) -> Any:
        if unknown.address == (unknown.key,) and unknown.key in self.harness.archetype.blackboard:
            return self.harness.brain.blackboard[unknown.key]
        return self.values.get(unknown, default_value(unknown))

    def play(self, step: Step) -> None:
        match step:
            case Set():
                self.harness.set(step.values)
            case Send():
                fields = {"sender": step.sender, "failed": step.failed, "flags": step.flags}
                self.harness.send(step.name, step.data, **fields)
            case Finish():
                self.harness.finish(step.action, failed=step.failed)
            case Ticks():
                for _ in range(step.count):
                    self.harness.tick(DEFAULT_DT if step.dt is None else step.dt)
        last = self.steps[-1] if self.steps else None
        if isinstance(step, Ticks) and isinstance(last, Ticks) and step.dt == last.dt:
            self.steps[-1] = Ticks(last.count + step.count, step.dt)
        else:
            self.steps.append(step)

    def tick(self, seconds: float = DEFAULT_DT) -> None:
        self.play(Ticks(1, None if abs(seconds - DEFAULT_DT) < 1e-9 else seconds))

    def set(self, values: Plain) -> None:
        current = {unknown: self.current(unknown) for unknown in self.values}
        self.values = current | dict(values)
        if changed := _changes(self.values, {**self.harness.brain.blackboard, **assembled(current)}):
            self.play(Set(changed))

    def send(self, name: str) -> None:
        fields = assembled(self.values).get(MESSAGE + name, {})
        carried = {key: fields[key] for key in ("data", "sender", "failed", "flags") if key in fields}
        self.play(Send(name, **carried))

    def since(self, mark: int, kind: str) -> list[Event]:
        return [event for event in self.harness.events[mark:] if event.kind == kind]

    def entered_since(self, mark: int) -> list[str]:
        return [event.node for event in self.since(mark, "enter")]

    def wait_for_polls(self, rates: Iterable[Any], is_over: Callable[[], bool] = lambda: False) -> None:
        """Let each rate fall due once."""
        for rate in dict.fromkeys(rate for rate in rates if isinstance(rate, Rate)):
            ticks = 1 if rate.ticks is None else _fixed(rate.ticks, _MOST_TICKS_TO_A_POLL)
            for _ in range(min(int(ticks), _MOST_TICKS_TO_A_POLL)):
                if not is_over():
                    self.tick(max(_fixed(rate.seconds or 0, _A_LONG_TIME), DEFAULT_DT))

    def finish_inside(self, inside: Any, is_over: Callable[[], bool], fails: Callable[[Any], bool]) -> bool:
        """End whatever runs inside a node, one after another. `fails` tells which should fail."""
        for _ in range(_MOST_FINISHES):
            runs = self.runs()
            if is_over() or inside.id not in runs:
                break
            nodes = [run.plan.definition for run in walk(runs[inside.id])]
            call = next((call for call in self.harness.calls if any(call is node for node in nodes)), None)
            listener = next((node for node in nodes if isinstance(node, WaitFor)), None)
            timers = [node for node in nodes if isinstance(node, Wait | Timeout)]
            waits = (run.waits_for() or {} for run in walk(runs[inside.id]))
            asked = next((wait["name"] for wait in waits if wait.get("phase") == "asked"), None)
            if asked is not None and not fails(next(node for node in nodes if isinstance(node, Invite))):
                self.play(Send(asked))
                self.tick()
            elif call is not None:
                is_unique = sum(each.word == call.word for each in self.harness.calls) == 1
                self.play(Finish(call.word if is_unique else call.id, fails(call)))
                self.tick()
            elif listener is not None and not (timers and fails(listener)):
                self.play(Send(listener.name, failed=fails(listener)))
                self.tick()
            else:
                seconds = min((_fixed(node.seconds, _A_LONG_TIME) for node in timers), default=1.0)
                self.tick(max(seconds, DEFAULT_DT))
        return is_over()


@functools.lru_cache(maxsize=8)
def _invited(archetype: Archetype) -> dict[str, Any]:
    """Put someone in each name that only `invite` reads, since inviting null fails at once."""
    blueprint = archetype._blueprint
    if not (asked := [term_of(node.to) for node in blueprint.by_id.values() if isinstance(node, Invite)]):
        return {}
    parts, declared = AssetIndex(blueprint).parts, {**blueprint.inputs, **blueprint.blackboard}
    names = (term.name for term in asked if isinstance(term, Read) and parts.count(term) == asked.count(term))
    return {n: {"name": n} for n in names if n in declared and declared[n]._known_type is Type.OBJECT}


def _changes(values: Plain, before: dict[str, Any]) -> dict[str, Any]:
    """Return what a harness must set to get from `before` to these values. In a list, NaN is itself."""
    after = {name: value for name, value in assembled(values).items() if not name.startswith(MESSAGE)}
    return {name: value for name, value in after.items() if name not in before or [before[name]] != [value]}


def _fixed(amount: Any, otherwise: float) -> float:
    return otherwise if isinstance(amount, Checked) else float(amount)
