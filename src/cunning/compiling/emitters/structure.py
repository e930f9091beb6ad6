"""Turns the form's blocks into the returns and `else`s that a person would have written."""

import collections
from collections.abc import Callable

from ...lowering.form import Function, Value
from ...lowering.form.pruning import prune
from ...lowering.form.statements import (
    Assign,
    Block,
    Body,
    Declare,
    Leave,
    Return,
    Statement,
    When,
    bodies_of,
    operands_of,
    walk,
)

_MOST_NESTED_ELSES = 4


def restructure(function: Function) -> None:
    """Afterward no block has a result."""
    _join_elses(function.body)
    uses = collections.Counter(each for statement in walk(function.body) for each in operands_of(statement))
    function.body[:] = _Simplifier(uses).body(function.body, Return() if function.gives is None else None)
    prune(function.body)


def _join_elses(body: Body) -> None:
    earlier: When | None = None
    for statement in list(body):
        for inside in bodies_of(statement):
            _join_elses(inside)
        if isinstance(statement, When) and earlier and _are_opposite(earlier.condition, statement.condition):
            earlier.otherwise, earlier = statement.body, None
            body.remove(statement)
        elif not (isinstance(statement, Value) and statement.operation == "not"):
            earlier = statement if isinstance(statement, When) else None


def _are_opposite(one: Value, other: Value) -> bool:
    return any(a.operation == "not" and a.operands[0] is b for a, b in ((one, other), (other, one)))


def leaves_of(block: Block, body: Body) -> list[Leave]:
    return [each for each in walk(body) if isinstance(each, Leave) and each.block is block]


def _jump_like(jump: Leave | Return, value: Value | None) -> Leave | Return:
    return Return(value) if isinstance(jump, Return) else Leave(jump.block, value)


class _Simplifier:
    def __init__(self, uses: collections.Counter[Value]) -> None:
        self.uses = uses

    def body(self, given: Body, after: Leave | Return | None) -> Body:
        """`after` is the jump that reaching its end amounts to."""
        done, pending = Body(), given[::-1]
        while pending:
            statement = pending.pop()
            following = pending[-1] if pending else after
            ending = following if isinstance(following, Leave | Return) and following.value is None else None
            if isinstance(statement, Block) and not statement.is_loop:
                if (opened := self.opened(statement, pending, after)) is not None:
                    pending += opened[::-1]
                    continue
                ending = Leave(statement)
            for inside in bodies_of(statement):
                inside[:] = self.body(inside, None if getattr(statement, "is_loop", False) else ending)
            done += self.without_result(statement) if isinstance(statement, Block) else [statement]
            if isinstance(statement, Leave | Return):
                break
        last = done[-1] if done else None
        goes_there = type(last) is type(after) and getattr(last, "block", None) is getattr(
            after, "block", None
        )
        if isinstance(last, Leave | Return) and last.value is None and goes_there:
            done.pop()
        return done

    def opened(self, block: Block, pending: Body, after: Leave | Return | None) -> Body | None:
        """Return a block's statements, if it need not be one. `pending` has what follows, reversed."""
        load = pending[-1] if pending and getattr(pending[-1], "detail", block) is block.variable else None
        assert load is None or isinstance(load, Value)
        rest = pending[:-1] if load is not None else pending
        jump, leaves = rest[-1] if rest else after, leaves_of(block, block.body)
        if (
            isinstance(jump, Leave | Return)
            and (load is None or (jump.value is load and self.uses[load] == 1))
            and (load is not None or block.variable is None)
        ):

            def instead(leave: Leave) -> Body:
                result = block.default if leave.value is None else leave.value
                return [_jump_like(jump, jump.value if load is None else result)]

            _replace_leaves(block.body, block, instead)
            del pending[-2 if load is not None else len(pending) :]
            return [*block.body, *(instead(Leave(block)) if load is not None else ())]
        if load is not None and leaves in ([], block.body[-1:]):
            result = leaves[0].value if leaves else None
            load.operation, load.operands = "alias", (block.default if result is None else result,)  # type: ignore[assignment]
            return block.body[: len(block.body) - len(leaves)]
        if block.variable is None and not leaves:
            return block.body
        return None

    def without_result(self, block: Block) -> Body:
        variable, opening = block.variable, Body()
        if variable is not None and block.default is not None:
            place = Value(variable.code, variable.type, "variable", detail=variable)
            opening.append(Declare(variable, block.default))
            _replace_leaves(
                block.body,
                block,
                lambda leave: [*([] if leave.value is None else [Assign(place, leave.value)]), Leave(block)],
            )
            block.variable = block.default = None
            if not block.is_loop and block.body[-1:] == leaves_of(block, block.body)[-1:]:
                del block.body[-1:]
        if (
            block.is_loop
            or len(leaves_of(block, block.body)) > _MOST_NESTED_ELSES
            or not _can_branch(block.body, block)
        ):
            return [*opening, block]
        return [*opening, *_as_branches(block.body, block)]


def _replace_leaves(body: Body, block: Block, instead: Callable[[Leave], Body]) -> None:
    replaced = Body()
    for statement in body:
        for inside in bodies_of(statement):
            _replace_leaves(inside, block, instead)
        replaced += (
            instead(statement) if isinstance(statement, Leave) and statement.block is block else [statement]
        )
    body[:] = replaced


def _first_leaving(body: Body, block: Block) -> tuple[Body, Statement | None, Body]:
    at = next((at for at, each in enumerate(body) if leaves_of(block, [each])), None)
    return (body, None, []) if at is None else (body[:at], body[at], body[at + 1 :])


def _can_branch(body: Body, block: Block) -> bool:
    _, statement, rest = _first_leaving(body, block)
    if statement is None or isinstance(statement, Leave):
        return True
    if isinstance(statement, Block) or not all(_can_branch(inside, block) for inside in bodies_of(statement)):
        return False
    always_jumps = (
        isinstance(statement, When)
        and not statement.otherwise
        and isinstance(statement.body[-1], Leave | Return)
    )
    return not rest or (always_jumps and _can_branch(rest, block))


def _as_branches(body: Body, block: Block) -> Body:
    before, statement, rest = _first_leaving(body, block)
    if statement is None or isinstance(statement, Leave):
        return before
    if isinstance(statement, When):
        statement.otherwise += rest
    for inside in bodies_of(statement):
        inside[:] = _as_branches(inside, block)
    return [*before, statement]
