"""Builds formulas for the solver. Whatever is already known stays a plain Python value."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import z3  # type: ignore[import-untyped]

Truth: TypeAlias = Any
"""A Python bool, or a formula."""
Real: TypeAlias = Any
"""A Python number, or a formula."""
INFINITY = 10**320
"""Stands for infinity in a formula. It is past every float, so comparisons need no special case."""


def is_known(value: Any) -> bool:
    return not isinstance(value, z3.ExprRef)


def both(*parts: Truth) -> Truth:
    return _joined(parts, True, z3.Z3_mk_and)


def either(*parts: Truth) -> Truth:
    return _joined(parts, False, z3.Z3_mk_or)


def _joined(parts: Sequence[Truth], neutral: bool, make: Any) -> Truth:
    open_parts = []
    for part in parts:
        if not is_known(part):
            open_parts.append(part)
        elif part != neutral:
            return not neutral
    if len(open_parts) < 2:
        return open_parts[0] if open_parts else neutral
    # z3.And and z3.Or spend ten times as long on checking their operands.
    context, operands = open_parts[0].ctx, (z3.Ast * len(open_parts))(*(part.ast for part in open_parts))
    return z3.BoolRef(make(context.ref(), len(open_parts), operands), context)


def negated(truth: Truth) -> Truth:
    return not truth if is_known(truth) else z3.BoolRef(z3.Z3_mk_not(truth.ctx_ref(), truth.ast), truth.ctx)


def implies(condition: Truth, consequence: Truth) -> Truth:
    return either(negated(condition), consequence)


def truth_if(condition: Truth, then: Truth, otherwise: Truth) -> Truth:
    if then is otherwise:
        return then
    return either(both(condition, then), both(negated(condition), otherwise))


def real_if(condition: Truth, then: Real, otherwise: Real) -> Real:
    if is_known(condition):
        return then if condition else otherwise
    if then is otherwise or (is_known(then) and is_known(otherwise) and then == otherwise):
        return then
    context = condition.ctx
    first, second = lifted(then, context), lifted(otherwise, context)
    return z3.ArithRef(z3.Z3_mk_ite(context.ref(), condition.ast, first.ast, second.ast), context)


def lifted(number: Real, context: Any) -> Any:
    """Return a number as a formula. A float means the decimal that its author wrote: 0.1 is a tenth."""
    if not is_known(number):
        return number
    if not math.isfinite(number):
        return z3.RealVal(INFINITY if number > 0 else -INFINITY, context)
    return z3.RealVal(str(Fraction(repr(number + 0))), context)


def alike(left: Real, right: Real) -> tuple[Real, Real]:
    """Return two numbers ready for an operator: both plain, or both formulas."""
    if is_known(left) and is_known(right):
        return left, right
    context = (right if is_known(left) else left).ctx
    return lifted(left, context), lifted(right, context)


def same(left: Real, right: Real) -> Truth:
    left, right = alike(left, right)
    return left == right


def at_most(left: Real, right: Real) -> Truth:
    left, right = alike(left, right)
    return left <= right


def floor(number: Real) -> Real:
    return math.floor(number) if is_known(number) else z3.ToReal(z3.ToInt(number))


def replaced(formula: Truth, variable: Real, by: Real) -> Truth:
    return formula if is_known(formula) else z3.substitute(formula, (variable, by))
