"""`parallel` and `race`, which run all their children at once."""

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from ..model.definition import Checked
from .form import FLOAT, Column, Exit, Value
from .node import Event, Node, Site, subroutine
from .unit import FAILED, IDLE, PREEMPTED, RUNNING, STATUS, SUCCEEDED


class Parallel(Node):
    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.children = [self.child(each, number) for number, each in enumerate(definition.do)]
        self.lanes = {child: self.slot(f"lane {n}", STATUS) for n, child in enumerate(self.children)}
        self.count = getattr(definition, "count", None)

    def write_start(self) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            for lane in self.lanes.values():
                lane.set(IDLE)
            if isinstance(self.count, Checked):
                with self.attempt(block):
                    self.slot("needed", FLOAT).set(self.terms.number(self.count.term))
            for child in self.children:
                self.start_lane(child, block)
        return block.result

    def write_update(self) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            for child, lane in self.lanes.items():
                with self.code.when(lane.get().equals(IDLE)):
                    self.start_lane(child, block)
                block.leave_if(self.is_stopping())
                with self.code.when(lane.get().equals(RUNNING)):
                    self.record(lane, child.update(), block)
        return block.result

    def write_event(self, event: Event) -> Value:
        with self.code.block(STATUS, RUNNING) as block:
            for child in self.running_child(lambda child: child.handles(event)):
                block.leave_if(self.is_stopping())
                self.record(self.lanes[child], child.on_event(event), block)
        return block.result

    def start_lane(self, child: Node, block: Exit) -> None:
        with self.code.when(~self.is_held()):
            self.lanes[child].set(RUNNING)
            self.record(self.lanes[child], child.start(), block)

    def record(self, lane: Column, status: Value, block: Exit) -> None:
        with self.code.when(status.differs(RUNNING)):
            lane.set(status)
            verdict = self.verdict(status)
            with self.code.when(verdict.differs(RUNNING)):
                self.stop(PREEMPTED)
                block.leave(verdict)

    @subroutine
    def verdict(self, latest: Value) -> Value:
        def count(status: int) -> Value:
            lanes = (lane.get().equals(status).to(FLOAT) for lane in self.lanes.values())
            return functools.reduce(operator.add, lanes)

        total = self.code.constant(FLOAT, len(self.lanes))
        is_kept = isinstance(self.count, Checked)
        needed = self.slot("needed", FLOAT).get() if is_kept else total.alike(self.count or len(self.lanes))
        is_possible = total - count(FAILED) >= needed
        return (count(SUCCEEDED) >= needed).select(SUCCEEDED, is_possible.select(RUNNING, FAILED, STATUS))

    def write_stop(self, reason: Value) -> None:
        for child, lane in reversed(self.lanes.items()):
            with self.code.when(lane.get().equals(RUNNING)):
                child.stop(reason)
                lane.set(FAILED)

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        for child in filter(is_wanted, self.children):
            with self.code.when(self.lanes[child].get().equals(RUNNING)):
                yield child


class Race(Parallel):
    def verdict(self, latest: Value) -> Value:
        return latest
