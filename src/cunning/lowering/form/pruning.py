"""Takes out of the form whatever has no bearing on what the code does."""

from collections.abc import Iterable, Sequence

from .statements import (
    Assign,
    Block,
    Body,
    Comment,
    Declare,
    Function,
    Leave,
    Return,
    Statement,
    bodies_of,
    operands_of,
    walk,
)
from .values import Value


def reached_from(roots: Iterable[Function]) -> list[Function]:
    """Return these functions and all that they call, each before those that it calls."""
    found = dict.fromkeys(roots)
    pending = list(found)
    for function in pending:
        for each in walk(function.body):
            if isinstance(each, Value) and each.operation == "call" and each.detail not in found:
                found[each.detail] = None
                pending.append(each.detail)
    return pending


def pruned(roots: Sequence[Function]) -> list[Function]:
    """Prune these functions and all that they call, and return those that are still called."""
    for function in reversed(reached_from(roots)):
        prune(function.body)
    return reached_from(roots)


def prune(body: Body) -> None:
    _cut_after_jumps(body)
    needed: set[object] = set()
    count = -1
    # A loop may read a variable above the line that sets it.
    while count < len(needed):
        count = len(needed)
        _mark(body, needed)
    _sweep(body, needed)


def _cut_after_jumps(body: Body) -> None:
    for index, statement in enumerate(body):
        for inside in bodies_of(statement):
            _cut_after_jumps(inside)
        if isinstance(statement, Leave | Return):
            del body[index + 1 :]


def _mark(body: Body, needed: set[object]) -> bool:
    """Add the statements and variables that are needed, and tell whether any of these statements is."""
    has_any = False
    for statement in reversed(body):
        holds_any = [_mark(inside, needed) for inside in bodies_of(statement)]
        if any(holds_any) or _is_needed(statement, needed):
            has_any = True
            needed.add(statement)
            if isinstance(statement, Value) and statement.operation == "variable":
                needed.add(statement.detail)
            if not (isinstance(statement, Leave) and statement.block.variable not in needed):
                needed.update(operands_of(statement))
    return has_any


def _is_needed(statement: Statement, needed: set[object]) -> bool:
    match statement:
        case Value(operation="call", detail=Function(body=[Return(None)])):
            return False
        case Value():
            return statement.has_effect or statement in needed
        case Assign(place):
            return bool(place.detail.is_read if place.operation == "field" else place.detail in needed)
        case Declare(variable) | Block(variable):
            return variable in needed
    return isinstance(statement, Leave | Return)


def _sweep(body: Body, needed: set[object]) -> None:
    body[:] = [each for each in body if each in needed or isinstance(each, Comment)]
    for statement in body:
        if isinstance(statement, Leave) and statement.block.variable not in needed:
            statement.value = None
        elif isinstance(statement, Block) and statement.variable not in needed:
            statement.variable = statement.default = None
        for inside in bodies_of(statement):
            _sweep(inside, needed)
    while body and isinstance(body[-1], Comment):
        body.pop()
