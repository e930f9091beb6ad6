"""Writes the typed form as LLVM IR, inside the two loops over a crowd's members."""

import collections
import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from ...lowering import form
from ...lowering.form import BOOL, BYTE, FLOAT, LONG, WORD
from ...lowering.form import statements as s
from ...lowering.form.pruning import pruned
from .code import SHARED_PARAMETERS, Code
from .exponential import exp
from .maths import from_c
from .storage import Column, Variable
from .values import Value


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


class EntryPoints(NamedTuple):
    begin: form.Function
    deliver: form.Function
    update: form.Function
    finish: form.Function


_INTRINSICS = ("fabs", "sqrt", "floor", "ceil", "trunc", "copysign")
_OPERATIONS: dict[str, Callable[..., Value]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negate": operator.neg,
    "<<": operator.lshift,
    ">>": operator.rshift,
    "^": operator.xor,
    "&": operator.and_,
    "|": operator.or_,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": Value.equals,
    "not": operator.invert,
    "select": Value.select,
    "exp": exp,
    "signed": lambda value: value.convert("sitofp", FLOAT),
    "saturate": lambda value: value.code.intrinsic(LONG, "fptosi.sat", value),
}


def llvm_text(entry_points: EntryPoints, fields: Sequence[form.Field], lanes: int) -> str:
    """The table has the addresses of the fields that are not scratch, in this order."""
    pruned(entry_points)
    return _Emitter(fields, lanes).text(entry_points)


class _Emitter:
    def __init__(self, fields: Sequence[form.Field], lanes: int) -> None:
        self.code = Code(lanes)
        self.code.preamble["declare i64 @llvm.cttz.i64(i64, i1)"] = None
        self.columns: dict[form.Field, Column] = {}
        counts = collections.Counter[bool]()
        for each in fields:
            self.columns[each] = self.code.column(str(each.type), counts[each.is_scratch], each.is_scratch)
            counts[each.is_scratch] += 1
        self.written: dict[object, Any] = {}
        """What each value, variable and block of the form has become."""

    def text(self, entry_points: EntryPoints) -> str:
        names = [
            self.code.define(each, self._body_of(each), *(str(p.type) for p in each.parameters))[0]
            for each in entry_points
        ]
        return "\n".join([self.code.text(), self._entry_points(*names)])

    def _body_of(self, function: form.Function) -> Callable[..., Value | None]:
        def write(*parameters: Value) -> Value | None:
            self.written.update(zip(function.parameters, parameters, strict=True))
            *body, last = function.body
            assert isinstance(last, s.Return)
            self._statements(body, [])
            return None if last.value is None else self._of(last.value)

        return write

    def _of(self, value: form.Value) -> Any:
        return (
            self.written[value]
            if value.constant is None
            else self.code.constant(str(value.type), value.constant)
        )

    def _statements(self, body: s.Body, variables: list[Variable]) -> None:
        code, written = self.code, self.written
        for statement in body:
            match statement:
                case form.Value():
                    written[statement] = self._value(statement)
                case s.Declare(variable, value):
                    written[variable] = Variable(code, str(variable.type), self._of(value))
                    variables = [*variables, written[variable]]
                case s.Assign(place, value):
                    (self.columns if place.operation == "field" else written)[place.detail].set(
                        self._of(value)
                    )
                case s.When(condition, inside):
                    with code.when(self._of(condition)):
                        self._statements(inside, variables)
                case s.Cases(value, cases):
                    for inside in code.cases(
                        self._of(value), ((each, low, high) for low, high, each in cases)
                    ):
                        self._statements(inside, variables)
                case s.Block():
                    self._block(statement, variables)
                case s.Leave(block, value):
                    written[block].leave(None if value is None else self._of(value))

    def _block(self, block: s.Block, variables: list[Variable]) -> None:
        if block.is_loop:
            for variable in variables:
                variable.vary()
            opened = self.code.loop()
        elif block.default is None:
            opened = self.code.block()
        else:
            opened = self.code.block(str(block.default.type), self._of(block.default))
        with opened as self.written[block]:
            self._statements(block.body, variables)
        self.written[block.variable] = self.written[block].result

    def _value(self, value: form.Value) -> Value | None:
        code, name = self.code, value.operation
        operands = [self._of(each) for each in value.operands if each.operation != "this"]
        match name:
            case "field" | "variable":
                return (self.columns if name == "field" else self.written)[value.detail].get()
            case "convert":
                return operands[0].to(str(value.type))  # type: ignore[no-any-return]
            case "call":
                result = code.call(value.detail, self._body_of(value.detail), *operands)
                if value.detail.is_kept_apart:
                    code.keep_apart(value.detail)
                return result
            case "dt" | "tick":
                return code.spread(FLOAT, code.from_table(FLOAT, Shared[name.upper()]))
            case "index":
                lanes = f"<{', '.join(f'i64 {lane}' for lane in range(code.lanes))}>"
                return code.spread(LONG, "%first") + (Value(code, LONG, lanes) if code.lanes > 1 else 0)
            case "is finishing":
                finishing = code.from_table("ptr", Shared.FINISHING)
                address = code.assign(f"getelementptr i8, ptr {finishing}, i64 {value.detail}")
                return code.spread(BYTE, code.assign(f"load i8, ptr {address}")).differs(0)
            case "report":
                self._report(value.detail)
                return None
        if name in _OPERATIONS:
            return _OPERATIONS[name](*operands)
        return (
            Value.apply(operands[0], name, *operands[1:]) if name in _INTRINSICS else from_c(name, *operands)
        )

    def _report(self, number: int) -> None:
        code = self.code
        lanes, reports = code.lane_bits(), code.from_table("ptr", Shared.REPORTS)
        address = code.assign(f"getelementptr i64, ptr {reports}, i64 {number}")
        lane = code.assign(f"call i64 @llvm.cttz.i64(i64 {lanes}, i1 false)")
        member = code.assign(f"add i64 {code.assign('add i64 %first, 1')}, {lane}")
        before = code.assign(f"load i64, ptr {address}", is_pure=False)
        happens = code.assign(f"icmp ne i64 {lanes}, 0")
        after = code.assign(f"select i1 {happens}, i64 {member}, i64 {before}")
        code.write(f"store i64 {after}, ptr {address}")

    def _entry_points(self, begin: str, deliver: str, update: str, finish: str) -> str:
        code = self.code
        scratch_size = 8 * code.lanes * sum(column.is_scratch for column in self.columns.values())
        clearing = "\n".join(
            f"%s{column.number} = getelementptr i64, ptr %scratch, i64 {column.number * code.lanes}\n"
            f"store {code.constant(column.stored_type, 0)}, ptr %s{column.number}, {column.access}"
            for column in self.columns.values()
            if column.is_scratch
        )
        all_lanes = code.constant(BOOL, True)
        opening = f"""entry:
%scratch = alloca [{scratch_size} x i8], align 64
%size.at = getelementptr i64, ptr %table, i64 {Shared.SIZE:d}
%size = load i64, ptr %size.at
%events.at = getelementptr i64, ptr %table, i64 {Shared.EVENTS:d}
%events = load ptr, ptr %events.at"""
        return f"""define void @tick(ptr noalias %table) nounwind {{
{opening}
br label %test
test:
%first = phi i64 [0, %entry], [%next, %update]
%waiting = phi ptr [%events, %entry], [%event, %update]
%more = icmp slt i64 %first, %size
br i1 %more, label %begin, label %done
begin:
{clearing}
call fastcc void {begin}({SHARED_PARAMETERS}, {all_lanes})
br label %listen
listen:
%event = phi ptr [%waiting, %begin], [%later, %deliver]
%whose = load i64, ptr %event
%is_ours = icmp eq i64 %whose, %first
br i1 %is_ours, label %deliver, label %update
deliver:
{self._pass_event(deliver)}
br label %listen
update:
call fastcc void {update}({SHARED_PARAMETERS}, {all_lanes})
%next = add i64 %first, {code.lanes}
br label %test
done:
ret void
}}
define void @finish(ptr noalias %table) nounwind {{
{opening}
br label %test
test:
%event = phi ptr [%events, %entry], [%later, %finish]
%first = load i64, ptr %event
%more = icmp ult i64 %first, %size
br i1 %more, label %finish, label %done
finish:
{clearing}
{self._pass_event(finish)}
br label %test
done:
ret void
}}"""

    def _pass_event(self, function: str) -> str:
        lanes, wide = self.code.lanes, self.code.wide
        spread = "bitcast i32 %value to i32"
        if lanes > 1:
            spread = f"shufflevector <1 x i32> %one, <1 x i32> poison, {wide('i32')} zeroinitializer"
        return f"""%later = getelementptr i64, ptr %event, i64 3
%lanes.at = getelementptr i64, ptr %event, i64 1
%lanes = load i64, ptr %lanes.at
%bits = {"bitcast" if lanes == 64 else "trunc"} i64 %lanes to i{lanes}
%mask = bitcast i{lanes} %bits to {wide(BOOL)}
%value.at = getelementptr i64, ptr %event, i64 2
%long = load i64, ptr %value.at
%value = trunc i64 %long to i32
%one = bitcast i32 %value to <1 x i32>
%each = {spread}
call fastcc void {function}({SHARED_PARAMETERS}, {wide(BOOL)} %mask, {wide(WORD)} %each)"""
