"""The order of a tick, and the two functions that a crowd calls: `tick` and `finish`."""

from typing import Any

from ... import model
from ...model.blueprint import Blueprint
from ...model.calls import Call
from ..llvm.code import SHARED_PARAMETERS
from ..llvm.values import BOOL, BYTE, FLOAT, Value
from . import leaves, reactive, sequences
from .machine import Machine
from .node import Event, Node, Peek, Site
from .unit import MESSAGE, RUNNING, STATUS, Shared, Unit
from .utility import Utility

ABSENT, IDLE, LIVE = range(3)
"""A member is idle until its root starts, and again when that has ended."""

NODES: dict[type, type[Node]] = {
    Call: leaves.Action,
    model.Machine: Machine,
    model.Utility: Utility,
    model.Sequence: sequences.Sequence,
    model.Selector: sequences.Selector,
    model.ReactiveSequence: reactive.ReactiveSequence,
    model.ReactiveSelector: reactive.ReactiveSelector,
    model.Condition: leaves.Condition,
    model.Wait: leaves.Wait,
    model.Timeout: leaves.Timeout,
    model.Set: leaves.Set,
}


def build(definition: Any, site: Site) -> Node:
    return NODES[type(definition)](definition, site)


class Kernel:
    """The code for one archetype, and what it needs to know to read the columns."""

    def __init__(self, blueprint: Blueprint, lanes: int) -> None:
        self.unit = unit = Unit(blueprint, lanes)
        self.code = unit.code
        self.life = self.code.column("life", BYTE)
        self.root = build(blueprint.root, Site(unit, build, self.code.column("began", FLOAT)))

    def write(self) -> str:
        """Return the IR. Only afterward is it known which columns are needed."""
        code, unit = self.code, self.unit
        flags = (*unit.running.words, *unit.started.words, *unit.stopped.words)
        for column in (*unit.variables.values(), *flags):
            column.is_read = True
        begin, _ = code.define("begin", self.begin)
        deliver, _ = code.define("deliver", self.deliver, MESSAGE)
        update, _ = code.define("update", self.update)
        finish, _ = code.define("finish", self.finish, MESSAGE)
        return "\n".join([code.text(), self.entry_points(begin, deliver, update, finish)])

    def paths(self, peek: Peek) -> tuple[str, ...]:
        return tuple(self.root.paths(peek)) if peek(self.life) == LIVE else ()

    def begin(self) -> None:
        code, unit = self.code, self.unit
        life = self.life.get()
        for column in unit.cleared_each_tick:
            column.set(0)
        with code.when(life.equals(IDLE)):
            code.call("start", self.start)
        unit.now.derive(lambda: unit.now.get() + unit.shared(Shared.DT))

    def start(self) -> None:
        self.root.began_now(self.root.site.began)
        self.life.set(LIVE)
        self.note(self.root.start())

    def note(self, status: Value) -> None:
        with self.code.when(status.differs(RUNNING)):
            self.life.set(IDLE)

    def deliver(self, message: Value) -> None:
        for column in self.unit.cleared_each_message:
            column.set(0)
        self.on_event(Event(True, message))

    def update(self) -> None:
        with self.code.when(self.life.get().equals(LIVE)):
            self.note(self.root.update())

    def finish(self, status: Value) -> None:
        self.on_event(Event(False, status.to(STATUS)))

    def on_event(self, event: Event) -> None:
        if self.root.handles(event):
            with self.code.when(self.life.get().equals(LIVE)):
                self.note(self.root.on_event(event))

    def entry_points(self, begin: str, deliver: str, update: str, finish: str) -> str:
        code = self.code
        scratch_size = 8 * code.lanes * sum(column.is_scratch for column in code.columns.values())
        clearing = "\n".join(
            f"%s{column.number} = getelementptr i64, ptr %scratch, i64 {column.number * code.lanes}\n"
            f"store {code.constant(column.stored_type, 0)}, ptr %s{column.number}, {column.access}"
            for column in code.kept_columns()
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
{self.pass_event(deliver)}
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
{self.pass_event(finish)}
br label %test
done:
ret void
}}"""

    def pass_event(self, function: str) -> str:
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
call fastcc void {function}({SHARED_PARAMETERS}, {wide(BOOL)} %mask, {wide(MESSAGE)} %each)"""
