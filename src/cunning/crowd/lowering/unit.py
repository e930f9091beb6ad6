"""What all the nodes of one archetype share while its code is written."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from ...expressions import Type
from ...model.blueprint import Blueprint
from ...model.calls import Call
from ...model.declarations import Variable
from ...model.outline import descendants
from ...runtime.tooling import GOLDEN_GAMMA
from ..llvm.code import Code
from ..llvm.storage import Column, Flags
from ..llvm.values import BOOL, BYTE, FLOAT, LONG, WORD, Value, type_with

RUNNING, SUCCEEDED, FAILED = range(3)
STATUS = BYTE
MESSAGE = WORD


class Shared(IntEnum):
    """The first entries of the table that the machine code is given. The columns' addresses follow."""

    DT = 0
    TICK = 1
    SIZE = 2
    EVENTS = 3
    """The address of triples (first member, lanes, message or status), ended by a first member of -1."""
    FINISHING = 4
    """The address of a byte for each action: whether it is being finished."""
    REPORTS = 5
    """The address of a number for each `Report`: 1 more than a member that it happened to, or 0."""


@dataclass(frozen=True)
class Report:
    """Something that would make a brain raise an error at the end of its tick, or warn."""

    owner: str
    sentence: str
    error: type[Exception] | None


def type_of(variable: Variable) -> str | None:
    """Return the type of the array for an input or a blackboard entry, if a crowd can have one."""
    if getattr(variable, "default", True) is None or None in variable.values:
        return None
    if variable._known_type is Type.STR:
        return type_with(len(variable.values).bit_length()) if variable.values else None
    return {Type.FLOAT: FLOAT, Type.INT: LONG, Type.BOOL: BOOL}.get(variable._known_type)


class Unit:
    def __init__(self, blueprint: Blueprint, lanes: int) -> None:
        self.blueprint = blueprint
        self.code = code = Code(lanes)
        code.preamble["declare i64 @llvm.cttz.i64(i64, i1)"] = None
        self.declared: dict[str, Variable] = {**blueprint.inputs, **blueprint.blackboard}
        self.variables = {
            name: code.column(f"variable {name}", type)
            for name, variable in self.declared.items()
            if (type := type_of(variable))
        }
        self.now = code.column("now", FLOAT)
        self.phase = code.column("phase", FLOAT)
        """Added to the crowd's tick number, this gives the member's own plus its offset."""
        self.rng = code.column("chance", LONG)
        """The state of each member's generator. Saves know its column by that other name."""
        definitions: list[Any] = list(blueprint.by_id.values())
        self.calls = [each for each in definitions if isinstance(each, Call)]
        self.action_numbers = {call.id: number for number, call in enumerate(self.calls)}
        self.running, self.started, self.stopped, self.parked = (
            Flags(code, name, len(self.calls)) for name in ("running", "started", "stopped", "parked")
        )
        self.patterns = sorted({name for each in definitions for name in _patterns_in(each)})
        """A message is known by the index of the narrowest of these that it matches."""
        self.reports: dict[Report, int] = {}
        self.cleared_each_tick: list[Column] = [*self.started.words, *self.stopped.words, *self.parked.words]
        self.cleared_each_message: list[Column] = []

    def actions_in(self, definition: Any) -> list[int]:
        return [self.action_numbers[each.id] for each in descendants(definition) if isinstance(each, Call)]

    def shared(self, which: Shared) -> Value:
        return self.code.spread(FLOAT, self.code.from_table(FLOAT, which))

    def index(self) -> Value:
        code = self.code
        first = code.spread(LONG, "%first")
        lanes = f"<{', '.join(f'i64 {lane}' for lane in range(code.lanes))}>"
        return first + (Value(code, LONG, lanes) if code.lanes > 1 else 0)

    def is_finishing(self, action: int) -> Value:
        code = self.code
        finishing = code.from_table("ptr", Shared.FINISHING)
        address = code.assign(f"getelementptr i8, ptr {finishing}, i64 {action}")
        return code.spread(BYTE, code.assign(f"load i8, ptr {address}")).differs(0)

    def report(self, report: Report) -> None:
        code, number = self.code, self.reports.setdefault(report, len(self.reports))

        lanes, reports = code.lane_bits(), code.from_table("ptr", Shared.REPORTS)
        address = code.assign(f"getelementptr i64, ptr {reports}, i64 {number}")
        lane = code.assign(f"call i64 @llvm.cttz.i64(i64 {lanes}, i1 false)")
        member = code.assign(f"add i64 {code.assign('add i64 %first, 1')}, {lane}")
        before = code.assign(f"load i64, ptr {address}", is_pure=False)
        happens = code.assign(f"icmp ne i64 {lanes}, 0")
        after = code.assign(f"select i1 {happens}, i64 {member}, i64 {before}")
        code.write(f"store i64 {after}, ptr {address}")

    def _draw(self) -> Value:
        """SplitMix64, as in `runtime/rng.py`."""
        state = self.rng.get() + GOLDEN_GAMMA
        self.rng.set(state)
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9
        state = (state ^ state >> 27) * 0x94D049BB133111EB
        return state ^ state >> 31

    def random(self) -> Value:
        return (self._draw() >> 11).to(FLOAT) * 2.0**-53

    def randrange(self, count: Value) -> Value:
        """The top 64 bits of a 128-bit product, worked out in halves, since vectors have no such product."""
        drawn, wide = self._draw(), count.to(LONG)
        return ((drawn >> 32) * wide + ((drawn & 0xFFFFFFFF) * wide >> 32) >> 32).to(count.type)


def _patterns_in(definition: Any) -> list[str]:
    transitions = [*getattr(definition, "transitions", ()), *getattr(definition, "any", ())]
    return [*getattr(definition, "reconsider_on", ()), *(name for each in transitions for name in each.on)]
