"""A brain that repeats one member's ticks, so that they can be traced. It only reads the crowd."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, cast

from ....crowd import Crowd
from ....crowd.member_save import MemberColumns
from ....crowd.program import Array
from ....crowd.variables import Variables
from ....lowering import unit
from ....lowering.terms import draws
from ....model.calls import Call
from ....runtime import FAILED, RUNNING, SUCCEEDED, Archetype, Brain, Status
from ....runtime.tooling import ActionPlan, ActionRun, Plan, Program, load_into, runs_of, state_of

OUT_OF_SYNC = "this tick could not be traced exactly, so its guards and scores may not be the member's own"


class GameValues(NamedTuple):
    """What the game had written by some moment."""

    inputs: dict[str, Any]
    written: dict[str, Any]
    """The blackboard entries that it has changed since the crowd last ran."""


class Ending(NamedTuple):
    action: str
    status: Status
    values: GameValues


@dataclass
class Tick:
    number: int
    values: GameValues
    messages: list[str]
    endings: list[Ending] = field(default_factory=list)


class Shadow(Brain):
    """A brain's action ends within its tick, and a member's after it. So a tick is repeated only once its
    frame is over, and is then checked against the member, whose state wins if they differ.
    """

    def __init__(self, archetype: Archetype, crowd: Crowd, index: int, name: str) -> None:
        super().__init__(archetype, {}, name)
        self.crowd, self.index = crowd, index
        self._pending: Tick | None = None
        self._endings: list[Ending] = []
        self._written: dict[str, Any] = {}
        self._copy_member()

    def tick_begins(self) -> None:
        self.catch_up()
        population = self.crowd._population
        messages = [name for name, members in population.inbox if _is_among(self.index, members)]
        self._pending = Tick(population.ticks + 1, self._values(), messages)

    def finish_begins(self, actions: Sequence[int], endings: Sequence[tuple[int, Array]]) -> None:
        self._note_what_was_written()
        for code, members in endings:
            if self._pending is not None and _is_among(self.index, members):
                status, running = SUCCEEDED if code == unit.SUCCEEDED else FAILED, self._running_actions()
                ids = (self.crowd._unit.calls[number].id for number in actions)
                self._pending.endings += [Ending(id, status, self._values()) for id in ids if id in running]

    def has_run(self) -> None:
        self._last_blackboard = self._values_in(self.crowd.blackboard)

    def catch_up(self) -> None:
        """Repeat the tick that the member has had since this was last called, if it has had one."""
        tick, self._pending = self._pending, None
        if self._identity() != self._copied:
            self._copy_member("a new member took this place" if self._identity() else "it was removed")
        elif self._copied is None:
            return
        elif tick is not None and tick.number == self.crowd._population.ticks:
            self._repeat(tick)
            if self._endings or not self._agrees():
                state_of(self).note(
                    "log", self.archetype.root.id, level="warning", category=None, text=OUT_OF_SYNC
                )
                self._copy_member()
        elif not self._agrees():
            self._copy_member("the game finished an action between frames")

    def outcome_of(self, action: str) -> Status:
        ending = next((each for each in self._endings if each.action == action), None)
        if ending is None or state_of(self).hearing is not None:
            return RUNNING
        self._endings.remove(ending)
        self._take(ending.values)
        return ending.status

    def _repeat(self, tick: Tick) -> None:
        self._take(tick.values)
        self._endings = tick.endings
        for name in tick.messages:
            self.send(name)
        # Errors are in the trace by now, and the crowd has reported its own.
        with contextlib.suppress(Exception):
            self.tick(self.crowd._population.dt)

    def _agrees(self) -> bool:
        self.blackboard.update(self._written)
        running = {run.plan.id for run in runs_of(self) if isinstance(run, _StubRun)}
        return (
            self.active == self.crowd.active(self.index)
            and running == self._running_actions()
            and self._member().rng_state() in (None, state_of(self).random()._state)
            and not _changes(self.blackboard, self._last_blackboard)
        )

    def _copy_member(self, why: str = "") -> None:
        self._copied, self._endings = self._identity(), []
        self._take(GameValues(self._values_in(self.crowd.inputs), self._values_in(self.crowd.blackboard)))

        def before_resuming() -> None:
            self._written = {}
            self.has_run()
            if why:
                state_of(self).note("control", self.archetype.root.id, text=why)

        load_into(self, self._member().as_save_of(self), before_resuming)

    def _take(self, values: GameValues) -> None:
        self.agent.update(values.inputs)
        self.blackboard.update(values.written)

    def _values(self) -> GameValues:
        self._note_what_was_written()
        written, self._written = self._written, {}
        return GameValues(self._values_in(self.crowd.inputs), written)

    def _note_what_was_written(self) -> None:
        self._written |= _changes(self._last_blackboard, self._values_in(self.crowd.blackboard))
        self.has_run()

    def _member(self) -> MemberColumns:
        return MemberColumns(self.crowd._population, self.index)

    def _identity(self) -> tuple[int] | None:
        """Tell the members that have had this index apart, by their seeds."""
        is_alive = self._member().peek(self.crowd._program.kernel.life)
        return (self.crowd.seed_of(self.index),) if is_alive else None

    def _running_actions(self) -> set[str]:
        member, flags = self._member(), self.crowd._unit.running
        return {call.id for number, call in enumerate(self.crowd._unit.calls) if member.has(flags, number)}

    def _values_in(self, variables: Variables) -> dict[str, Any]:
        values = {name: array[self.index].item() for name, array in variables.items()}
        # A code that stands for no text stays a number, for the crowd's tick to refuse.
        return {name: dict(enumerate(variables._options(name))).get(v, v) for name, v in values.items()}


class _StubRun(ActionRun):
    """An action that ends as the game has said that the member's did."""

    __slots__ = ()

    def update(self) -> Status:
        if self.plan.is_step:
            return self.conclude(SUCCEEDED, RUNNING)
        return self.conclude(cast(Shadow, self.brain.owner).outcome_of(self.plan.id), RUNNING)


class _StubProgram(Program):
    def plan(self, node: Any, *, is_step: bool = False) -> Plan:
        if not isinstance(node, Call):
            return super().plan(node, is_step=is_step)
        plan = ActionPlan(node, self, _StubRun, is_step=is_step)
        # Like a crowd, it works out only the arguments that draw random numbers. Others may need objects.
        plan.expressions = {name: term for name, term in plan.expressions.items() if draws(term)}
        plan.plain_function = None
        return plan


class StubArchetype(Archetype):
    """A crowd's archetype as a shadow runs it: with none of the game's code, on a dict of inputs."""

    __slots__ = ()

    @classmethod
    def like(cls, original: Archetype) -> Archetype:
        blueprint = original._blueprint
        names = replace(blueprint.names, functions={})
        # With no origin, the page does not offer to edit it: a crowd cannot be reloaded.
        archetype = cls._of(replace(blueprint, names=names, origin=None))
        # Inputs that are objects are missing on purpose.
        archetype._checked_agents.add(dict)
        return archetype

    def _program(self, agent: object, *, is_probed: bool = False) -> Program:
        if (True, is_probed) not in self._programs:
            self._programs[True, is_probed] = _StubProgram(self._blueprint, by_key=True, is_probed=is_probed)
        return self._programs[True, is_probed]


def _is_among(index: int, members: Array) -> bool:
    at = members.searchsorted(index)
    return bool(at < len(members) and members[at] == index)


def _changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """NaN counts as equal to itself."""
    return {name: v for name, v in new.items() if old[name] != v and (v == v or old[name] == old[name])}
