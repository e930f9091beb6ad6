"""Python's arithmetic on floats, bit for bit, as `expressions/arithmetic.py` and `functions.py` have it."""

from .form import FLOAT, Value, Variable


def least(first: Value, second: Value) -> Value:
    return (second < first).select(second, first)


def most(first: Value, second: Value) -> Value:
    return (second > first).select(second, first)


def clamp(value: Value, low: Value, high: Value) -> Value:
    return (value < low).select(low, least(value, high))


def nearest(value: Value) -> Value:
    below = value.apply("floor").named("below")
    return (value - below >= 0.5).select(below + 1.0, below)


def modulo(left: Value, right: Value, *, are_whole: bool) -> Value:
    if right.constant == 1 or (are_whole and (right.constant or 0) > 0):
        # Here the quotient cannot round up to a whole number, so this is exact, and it vectorizes.
        return left - (left / right).apply("floor") * right
    rest = left.apply("fmod", right).named("rest")
    signed = _has_other_sign(rest, right).select(rest + right, rest)
    return rest.equals(0.0).select(left.alike(0.0).apply("copysign", right), signed)


def floor_divide(left: Value, right: Value, *, are_whole: bool) -> Value:
    if right.constant == 1 or (are_whole and (right.constant or 0) > 0):
        # Taking away 0 changes nothing, but makes NaN of infinity, as Python does.
        return (left if right.constant == 1 else left / right).apply("floor") - (left - left)
    result = Variable(left.code, FLOAT, left / right, "quotient")
    with left.code.when(right.differs(0.0)):
        rest = left.apply("fmod", right).named("rest")
        exact = (left - rest) / right
        quotient = (rest.differs(0.0) & _has_other_sign(rest, right)).select(exact - 1.0, exact)
        below = quotient.apply("floor")
        rounded = (quotient - below > 0.5).select(below + 1.0, below)
        result.set(quotient.equals(0.0).select(left.alike(0.0).apply("copysign", result.get()), rounded))
    return result.get()


def _has_other_sign(rest: Value, right: Value) -> Value:
    return (rest < 0.0) ^ (right < 0.0)
