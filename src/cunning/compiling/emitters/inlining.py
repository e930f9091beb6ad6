"""Decides which values need a variable in source code, and which functions a C compiler is to inline."""

import bisect
import collections
import functools

from ...lowering.form import Function, Value
from ...lowering.form.statements import (
    Assign,
    Block,
    Body,
    Cases,
    Comment,
    Declare,
    Statement,
    bodies_of,
    operands_of,
    walk,
)

_ANYTHING = "any field"
_IN_EVERY_TICK = (" update", " settle", " poll")
"""How the names of an archetype's busiest methods end. They call one another only down the tree."""
_MOST_STATEMENTS_COPIED = 200


def inlined_functions(functions: list[Function]) -> set[Function]:
    """Return those that every tick runs, unless they are large and have several callers."""

    def callees(function: Function) -> list[Function]:
        calls = (each for each in walk(function.body) if isinstance(each, Value) and each.operation == "call")
        return [each.detail for each in calls]

    @functools.cache
    def size(function: Function) -> int:
        own = sum(not isinstance(each, Value | Comment) for each in walk(function.body))
        return own + sum(map(size, filter(is_inlined, callees(function))))

    def is_inlined(function: Function) -> bool:
        is_busy = function.record and function.record.base and function.name.endswith(_IN_EVERY_TICK)
        return bool(is_busy) and (callers[function] == 1 or size(function) <= _MOST_STATEMENTS_COPIED)

    callers = collections.Counter(each for function in functions for each in callees(function))
    return set(filter(is_inlined, functions))


def kept_values(body: Body) -> tuple[set[Value], set[Value], set[Value]]:
    """Return the values that get a variable, that stand alone, and that go by a variable they are put in."""
    return _Inliner(body).decide()


class _Inliner:
    def __init__(self, body: Body) -> None:
        self.statements: list[Statement] = []
        self.loops: list[tuple[int, int]] = []
        self.writes: dict[object, list[int]] = collections.defaultdict(list)
        """Where each variable and field is written, in order."""
        self.users: dict[Value, list[int]] = collections.defaultdict(list)
        self.starts: set[int] = set()
        """Where one body begins or ends."""
        self._number(body)

    def _number(self, body: Body) -> None:
        for statement in (each for each in body if not isinstance(each, Comment)):
            at = len(self.statements)
            self.statements.append(statement)
            for operand in operands_of(statement):
                # Cases may be written as several tests of their value.
                self.users[operand] += [at] * (1 + isinstance(statement, Cases))
            if isinstance(statement, Assign):
                self.writes[statement.place.detail].append(at)
            elif isinstance(statement, Value) and statement.has_effect:
                self.writes[_ANYTHING].append(at)
            for inside in bodies_of(statement):
                self.starts.add(len(self.statements))
                self._number(inside)
                self.starts.add(len(self.statements))
            if isinstance(statement, Block) and statement.is_loop:
                self.loops.append((at, len(self.statements)))

    def decide(self) -> tuple[set[Value], set[Value], set[Value]]:
        kept, alone, stored = set[Value](), set[Value](), set[Value]()
        worked_out: dict[int, list[int]] = {}
        """For a value that is inlined: where it is worked out."""
        for at, value in reversed(list(enumerate(self.statements))):
            if not isinstance(value, Value):
                continue
            places = [place for user in self.users[value] for place in worked_out.get(user, [user])]
            if not places:
                alone.add(value)
            elif self._can_move(value, at, places):
                worked_out[at] = places
            elif self._stays_in_a_variable(value, at + 1, places):
                stored.add(value)
                worked_out[at] = [at + 1]
            else:
                kept.add(value)
        return kept, alone, stored

    def _stays_in_a_variable(self, value: Value, at: int, places: list[int]) -> bool:
        match self.statements[at]:
            case Declare(variable, given) | Assign(Value(operation="variable", detail=variable), given):
                return given is value and at not in self.starts and not self._is_written(variable, at, places)
        return False

    def _is_written(self, what: object, at: int, places: list[int]) -> bool:
        # A use in a loop comes after all that the loop writes.
        ends = (end for start, end in self.loops if any(at < start < each < end for each in places))
        return bisect.bisect(self.writes[what], at) < bisect.bisect_left(
            self.writes[what], max([*places, *ends])
        )

    def _can_move(self, value: Value, at: int, places: list[int]) -> bool:
        if value.has_effect:
            return len(places) == 1 and self._is_all_of(value, at, places[0])
        if value.operation not in ("field", "variable"):
            return len(places) == 1 or (
                value.operation in ("alias", "convert", "kind") and value.type != "double"
            )
        if value.operation == "field" and value.operands[1:] and len(places) > 1:
            return False
        if value.operation == "field" and value.detail.is_owned:
            return True
        written = [value.detail] if value.operation == "variable" else [value.detail, _ANYTHING]
        return not any(self._is_written(each, at, places) for each in written)

    def _is_all_of(self, value: Value, at: int, place: int) -> bool:
        """Tell whether a call is the next statement's only work, but for a comparison with a constant."""
        statement = self.statements[place]
        if any(each in self.starts for each in range(at + 1, place + 1)) or isinstance(statement, Value):
            return False
        for between in self.statements[at + 1 : place]:
            if not isinstance(between, Value) or between.operation not in ("not", "==", "convert", "alias"):
                return False
            if [each for each in between.operands if each.constant is None] != [value]:
                return False
            value = between
        return [each for each in operands_of(statement) if each.operation != "this"] == [value]
