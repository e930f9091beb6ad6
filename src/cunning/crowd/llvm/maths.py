"""Python's arithmetic on floats, bit for bit, as `expressions/arithmetic.py` and `functions.py` have it."""

from .storage import Variable
from .values import FLOAT, Value

_PURE = "nobuiltin nounwind willreturn memory(none)"


def from_c(name: str, *operands: Value) -> Value:
    """Call the C library that Python's `math` calls, for the lanes that take part.

    `nobuiltin` keeps LLVM from putting something of its own in the function's place.
    """
    code = operands[0].code
    code.preamble[f"declare double @{name}({', '.join([FLOAT] * len(operands))}) {_PURE}"] = None
    arguments, wide = ", ".join(map(str, operands)), code.wide(FLOAT)
    if code.lanes == 1:
        return code.compute(FLOAT, f"call double @{name}({arguments})")
    code.preamble[_lane_by_lane(name, len(operands), wide)] = None
    code.insist_on_a_jump()
    return code.compute(FLOAT, f"call {wide} @each_{name}(i64 {code.lane_bits()}, {arguments})")


def _lane_by_lane(name: str, count: int, wide: str) -> str:
    def each(pattern: str, between: str = "\n") -> str:
        return between.join(pattern.replace("#", str(index)) for index in range(count))

    parameters = each(f"{wide} %x#", ", ")
    return f"""define internal {wide} @each_{name}(i64 %lanes, {parameters}) noinline {_PURE} {{
entry:
{each(f"%all# = alloca {wide}")}
{each(f"store {wide} %x#, ptr %all#")}
br label %test
test:
%left = phi i64 [%lanes, %entry], [%rest, %next]
%more = icmp ne i64 %left, 0
br i1 %more, label %next, label %done
next:
%lane = call i64 @llvm.cttz.i64(i64 %left, i1 true)
{each("%at# = getelementptr double, ptr %all#, i64 %lane")}
{each("%one# = load double, ptr %at#")}
%y = call double @{name}({each("double %one#", ", ")})
store double %y, ptr %at0
%less = sub i64 %left, 1
%rest = and i64 %left, %less
br label %test
done:
%result = load {wide}, ptr %all0
ret {wide} %result
}}"""


def least(first: Value, second: Value) -> Value:
    return (second < first).select(second, first)


def most(first: Value, second: Value) -> Value:
    return (second > first).select(second, first)


def clamp(value: Value, low: Value, high: Value) -> Value:
    return (value < low).select(low, least(value, high))


def nearest(value: Value) -> Value:
    below = value.apply("floor")
    return (value - below >= 0.5).select(below + 1.0, below)


def modulo(left: Value, right: Value, *, are_whole: bool) -> Value:
    if right.constant == 1 or (are_whole and (right.constant or 0) > 0):
        # Here the quotient cannot round up to a whole number, so this is exact, and it vectorizes.
        return left - (left / right).apply("floor") * right
    rest = from_c("fmod", left, right)
    signed = _has_other_sign(rest, right).select(rest + right, rest)
    return rest.equals(0.0).select(left.alike(0.0).apply("copysign", right), signed)


def floor_divide(left: Value, right: Value, *, are_whole: bool) -> Value:
    if right.constant == 1 or (are_whole and (right.constant or 0) > 0):
        # Taking away 0 changes nothing, but makes NaN of infinity, as Python does.
        return (left / right).apply("floor") - (left - left)
    result = Variable(left.code, FLOAT, left / right)
    with left.code.when(right.differs(0.0)):
        rest = from_c("fmod", left, right)
        exact = (left - rest) / right
        quotient = (rest.differs(0.0) & _has_other_sign(rest, right)).select(exact - 1.0, exact)
        below = quotient.apply("floor")
        rounded = (quotient - below > 0.5).select(below + 1.0, below)
        result.set(quotient.equals(0.0).select(left.alike(0.0).apply("copysign", result.get()), rounded))
    return result.get()


def _has_other_sign(rest: Value, right: Value) -> Value:
    return (rest < 0.0) ^ (right < 0.0)
