"""Calls the C library, so that a crowd's functions of numbers give what Python's give."""

from ...lowering.form import FLOAT
from .values import Value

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
