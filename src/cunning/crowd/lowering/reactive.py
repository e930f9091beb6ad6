"""Reactive sequences and selectors, which begin at their first child on every tick."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from ...decisions.branches import leading_condition_count
from ..llvm.storage import Column, Variable
from ..llvm.values import BOOL, Value
from .node import Event, Node, Peek, Site, subroutine
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED


class Reactive(Node):
    """Children are numbered from 1 here, so that 0 can mean that none is running."""

    goes_on: ClassVar[int]

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        # An earlier child is tried while a later one is running, so each has a position of its own.
        self.children = [
            site.child(child, n, is_in_list=True, is_always_updated=True, before_action=self.before_action(n))
            for n, child in enumerate(definition.do, 1)
        ]
        self.numbered = dict(enumerate(self.children, 1))
        self.lasting = [number for number, child in self.numbered.items() if child.lasts]
        self.lasts = bool(self.lasting)
        self.child = self.index_slot("child", len(self.children))
        self.type = self.child.type
        self.is_child_fixed = site.is_always_updated and len(self.lasting) < 2
        """Whether only one child can be running whenever it is, which then needs no column."""

    def before_action(self, number: int) -> tuple[Callable[[], None], ...]:
        return self.site.before_action

    def current(self) -> Value:
        return self.code.constant(self.type, sum(self.lasting)) if self.is_child_fixed else self.child.get()

    def start(self) -> Value:
        self.child.set(0)
        return self.status(RUNNING)

    def update(self) -> Value:
        return self.run(self.flag(False))

    def run(self, is_new: Value) -> Value:
        running = is_new.select(0, self.current())
        return self.walk(self.first_to_try(running), running, is_update=True)

    def first_to_try(self, running: Value) -> Value:
        return self.code.constant(self.type, 1)

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        raise NotImplementedError

    def walk(self, first: Value, running: Value, *, is_update: bool) -> Value:
        """Run the children from `first` on. One that does not let it go on takes over from `running`."""
        code = self.code
        child: Variable | Column = Variable(code, self.type) if self.is_child_fixed else self.child
        child.set(running)
        with code.block(STATUS, self.goes_on) as block:
            for number, node in self.numbered.items():
                is_reached = self.flag(first.constant <= number) if first.constant else first <= number
                with code.when(is_reached & self.is_tried(number, child.get(), is_update=is_update)):
                    is_new = child.get().differs(number) if node.lasts else self.flag(True)
                    status = self.run_child(node, is_new)
                    with code.when(status.differs(self.goes_on)):
                        self.take_over(number, child.get(), status)
                        child.set(status.equals(RUNNING).select(number, 0, self.type))
                        block.leave(status)
                    with code.when(~is_new):
                        child.set(0)
        return block.result

    def run_child(self, node: Node, is_new: Value) -> Value:
        if not any(child.children for child in node.children):
            return node.run(is_new)
        # Both an update and an event walk the children, which would double the code at every level.
        return self.code.call(("run", node), node.run, is_new)

    def take_over(self, number: int, running: Value, status: Value) -> None:
        self.stop_later(number, running)

    def stop_later(self, number: int, running: Value) -> None:
        """Stop the running child, if it comes after the one of this number."""
        later = [child for child in self.children[number:] if child.lasts]
        if all(child.stops_quietly for child in later):
            self.unit.running.move(self.actions_after(number), self.unit.stopped)
        else:
            with self.code.when(running > number):
                self.stop_child(running)

    def actions_after(self, number: int) -> list[int]:
        return [action for child in self.children[number:] for action in child.actions]

    @subroutine
    def stop_child(self, running: Value) -> None:
        for child in self.code.numbered(running, [(n, self.numbered[n]) for n in self.lasting]):
            child.stop()

    def on_event(self, event: Event) -> Value:
        status = Variable(self.code, STATUS, RUNNING)
        for child in self.running_child(lambda child: child.handles(event)):
            status.set(child.on_event(event))
        with self.code.when(status.get().equals(self.goes_on)):
            status.set(self.go_on(event))
        return status.get()

    def go_on(self, event: Event) -> Value:
        return self.walk_on(self.current() + 1, self.code.constant(self.type, 0))

    @subroutine
    def walk_on(self, first: Value, running: Value) -> Value:
        return self.walk(first, running, is_update=False)

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        wanted = [(n, self.numbered[n]) for n in self.lasting if is_wanted(self.numbered[n])]
        return self.code.numbered(self.current(), wanted)

    def paths(self, peek: Peek) -> list[str]:
        number = sum(self.lasting) if self.is_child_fixed else peek(self.child)
        return self.numbered[number].paths(peek) if number else []

    def later_is_locked(self, number: int, running: Value) -> Value:
        if not any(child.can_lock for child in self.children[number:]):
            return self.flag(False)
        is_locked = Variable(self.code, BOOL)
        with self.code.when(running > number):
            is_locked.set(self.is_locked())
        return is_locked.get()


class ReactiveSelector(Reactive):
    goes_on = FAILED

    def before_action(self, number: int) -> tuple[Callable[[], None], ...]:
        return (*self.site.before_action, functools.partial(self.make_way, number))

    def make_way(self, number: int) -> None:
        if self.is_child_fixed:
            # The action is in the one child that lasts, so no other can be running.
            return
        running = self.child.get()
        with self.code.when(running > number):
            self.child.set(0)
            self.stop_later(number, running)

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        return ~self.later_is_locked(number, running)


class ReactiveSequence(Reactive):
    """A brain keeps the running child if an earlier action succeeds at once, which a crowd learns only later.

    So the child that such an action takes over from is *parked*: it counts as stopped, but comes back as it
    was if the game finishes the action before the next tick.
    """

    goes_on = SUCCEEDED

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.condition_count = leading_condition_count(definition)
        self.resume_at = self.scratch("carries on", self.type)
        """Where a message left off: the next update does not repeat the actions before it."""
        self.parked = self.slot("parked", self.type)
        self.parks = [number for number in self.lasting[:-1] if self.numbered[number].actions]

    def start(self) -> Value:
        self.resume_at.set(0)
        return super().start()

    def run(self, is_new: Value) -> Value:
        self.parked.set(0)
        with self.code.when(is_new):
            self.resume_at.set(0)
        status = super().run(is_new)
        self.resume_at.set(0)
        return status

    def first_to_try(self, running: Value) -> Value:
        return self.later_is_locked(1, running).select(running, 1)

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        if is_update and self.listens and number > self.condition_count:
            return self.resume_at.get() <= number
        return self.flag(True)

    def take_over(self, number: int, running: Value, status: Value) -> None:
        if number in self.parks:
            with self.code.when(status.equals(RUNNING) & (running > number)):
                self.parked.set(running)
                self.unit.running.move(self.actions_after(number), self.unit.parked)
        self.stop_later(number, running)

    def go_on(self, event: Event) -> Value:
        running = self.code.constant(self.type, 0)
        if self.parks and not event.is_message:
            running = self.parked.get()
            self.parked.set(0)
            for child in self.code.numbered(running, [(n, self.numbered[n]) for n in self.lasting[1:]]):
                self.unit.parked.move(child.actions, self.unit.running)
        status = self.walk_on(self.current() + 1, running)
        if event.is_message:
            with self.code.when(self.resume_at.get().equals(0)):
                self.resume_at.set(self.current())
        return status
