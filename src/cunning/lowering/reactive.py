"""Reactive sequences and selectors, which begin at their first child on every tick."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeGuard

from ..decisions.branches import as_test, gate, leading_condition_count
from ..expressions import Term
from .form import BOOL, Column, Exit, Value, Variable
from .node import Event, Node, Peek, Site, apart, subroutine
from .unit import FAILED, PREEMPTED, RUNNING, STATUS, SUCCEEDED


class Reactive(Node):
    """Children are numbered from 1 here, so that 0 can mean that none is running."""

    goes_on: ClassVar[int]

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        # An earlier child is tried while a later one is running, so each has a position of its own.
        self.children = [
            self.child(child, n, is_in_list=True, is_always_updated=True)
            for n, child in enumerate(definition.do, 1)
        ]
        self.numbered = dict(enumerate(self.children, 1))
        self.lasting = [number for number, child in self.numbered.items() if child.lasts]
        self.lasts = self.unit.has_callbacks or bool(self.lasting)
        self.running = self.index_slot("child", {len(self.children): ""})
        self.type = self.running.type
        # An action in an `if` does not last, but a running child makes way for it.
        rivals = sum(child.lasts or child.has_actions for child in self.children)
        self.is_child_fixed = site.is_always_updated and rivals < 2 and not self.unit.has_callbacks
        """Whether only one child can be running whenever it is, which then needs no column."""

    def current(self) -> Value:
        return self.code.constant(self.type, sum(self.lasting)) if self.is_child_fixed else self.running.get()

    def write_start(self) -> Value:
        self.running.set(0)
        return self.status(RUNNING)

    def write_update(self) -> Value:
        return self.write_run(self.flag(False))

    @property
    def has_fast_path(self) -> bool:
        """Whether an update first tests for the usual case, in which the running child just goes on.

        The walk over all the children is then a function apart. A lock's own guard may call the game.
        """
        return self.may_be_held and not self.can_lock

    def is_plain(self, term: Term | None) -> TypeGuard[Term]:
        """Tell whether there is a term, and it may be worked out any number of times."""
        return term is not None and not self.terms.has_effect(term)

    def run(self, is_new: Value) -> Value:
        return super().run(is_new) if self.unit.has_callbacks else self.write_run(is_new)

    def write_run(self, is_new: Value) -> Value:
        running = is_new.select(0, self.current())
        return self.walk(self.first_to_try(running), running, is_update=True)

    def first_to_try(self, running: Value) -> Value:
        return self.code.constant(self.type, 1)

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        raise NotImplementedError

    def hold_up(self, number: int, first: Value, block: Exit) -> Value:
        """Leave if a control call keeps a child from being run. Otherwise tell whether it is run."""
        raise NotImplementedError

    def walk(self, first: Value, running: Value, *, is_update: bool) -> Value:
        """Run the children from `first` on. One that does not let it go on takes over from `running`."""
        code = self.code
        child: Variable | Column = Variable(code, self.type) if self.is_child_fixed else self.running
        if not (is_update and self.unit.has_callbacks):
            child.set(running)
        with code.block(STATUS, self.goes_on) as block:
            for number, node in self.numbered.items():
                with (
                    code.when((first <= number) & self.is_tried(number, child.get(), is_update=is_update)),
                    code.when(self.hold_up(number, first, block) if self.may_be_held else self.flag(True)),
                ):
                    is_new = child.get().differs(number).named("is new") if node.lasts else self.flag(True)
                    status = self.run_child(node, is_new)
                    with code.when(status.differs(self.goes_on)):
                        self.take_over(number, child.get(), status)
                        child.set(status.equals(RUNNING).select(number, 0, self.type))
                        block.leave(status)
                    with code.when(~is_new):
                        child.set(0)
        return block.result

    @property
    def may_be_held(self) -> bool:
        return self.unit.has_callbacks and not self.site.is_step

    def run_child(self, node: Node, is_new: Value) -> Value:
        if self.unit.has_callbacks or not any(child.children for child in node.children):
            return node.run(is_new)
        # Both an update and an event walk the children, which would double the code at every level.
        return node.call("run", node.run, is_new)

    def take_over(self, number: int, running: Value, status: Value) -> None:
        self.stop_later(number, running)

    def stop_later(self, number: int, running: Value) -> None:
        """Stop the running child, if it comes after the one of this number."""
        if all(child.stops_quietly for child in self.children[number:] if child.lasts):
            self.unit.stop_quietly(self.definition.do[number:])
        else:
            with self.code.when(running > number):
                self.stop_child(running)

    @subroutine
    def stop_child(self, running: Value) -> None:
        for child in self.code.numbered(running, [(n, self.numbered[n]) for n in self.lasting]):
            child.stop(PREEMPTED)

    def write_event(self, event: Event) -> Value:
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
        number = sum(self.lasting) if self.is_child_fixed else peek(self.running)
        return self.numbered[number].paths(peek) if number else []

    def later_is_locked(self, number: int, running: Value) -> Value:
        if not any(child.can_lock for child in self.children[number:]):
            return self.flag(False)
        is_locked = Variable(self.code, BOOL, name="is locked")
        with self.code.when(running > number):
            is_locked.set(self.is_locked())
        return is_locked.get()


class ReactiveSelector(Reactive):
    goes_on = FAILED

    def write_update(self) -> Value:
        gates = [gate(child.definition) for child in self.children]
        if not (self.has_fast_path and self.is_plain(gates[0])):
            return super().write_update()
        code, running = self.code, self.running.get().named("running")
        first = Variable(code, self.type, 1, "first")
        with code.block(STATUS) as block:
            with code.when(~self.is_held(), usually=True), code.block(name="usual case") as usual:
                for (number, child), term in zip(self.numbered.items(), gates, strict=True):
                    with code.when(self.terms.truth(term) if self.is_plain(term) else self.flag(True)):
                        usual.leave_if(running.differs(number) | (not child.lasts), usually=False)
                        if child.lasts:
                            status = child.update()
                            block.leave_if(status.equals(RUNNING), RUNNING, usually=True)
                            self.running.set(0)
                            block.leave_if(status.differs(FAILED), status)
                            first.set(number + 1)
                        usual.leave()
                    if not self.is_plain(term):
                        break
            block.leave(apart(self.walk_on(first.get(), self.running.get())))
        return block.result

    def make_way(self, for_child: Any) -> None:
        if self.is_child_fixed:
            # The action is in the one child that lasts, so no other can be running.
            return
        number = next(n for n, child in self.numbered.items() if child.definition is for_child)
        running = self.running.get().named("running")
        with self.code.when(running > number):
            self.running.set(0)
            self.stop_later(number, running)

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        return ~self.later_is_locked(number, running) & self.may_run(number, running)

    def may_run(self, number: int, running: Value) -> Value:
        """Spare source code the calls that start a branch whose conditions fail."""
        child = self.numbered[number]
        term = gate(child.definition) if self.unit.has_callbacks and not child.is_instant else None
        return self.terms.truth(term) | running.equals(number) if self.is_plain(term) else self.flag(True)

    def hold_up(self, number: int, first: Value, block: Exit) -> Value:
        """Under a hold it still passes over the branches whose conditions fail."""
        is_run = Variable(self.code, BOOL, True, "is run")
        with self.code.when(self.is_held()):
            running = self.running.get()
            with self.code.when(running.equals(0)):
                block.leave_if(
                    self.terms.guard(gate(self.numbered[number].definition) or True, None), RUNNING
                )
            block.leave_if(running.equals(number) & self.is_stopping(), RUNNING)
            is_run.set(running.equals(number))
        return is_run.get()


class ReactiveSequence(Reactive):
    goes_on = SUCCEEDED

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.condition_count = leading_condition_count(definition)
        self.resume_at = self.unit.tick_column(self, "carries on", self.type)
        """Where a message or a hold left off: the next update does not repeat the actions before it."""
        self.skips = self.listens or self.may_be_held

    def write_start(self) -> Value:
        self.resume_at.set(0)
        return super().write_start()

    def write_update(self) -> Value:
        *conditions, last = self.children
        tests = [test for each in conditions if self.is_plain(test := as_test(each.definition))]
        if not (self.has_fast_path and last.lasts and len(tests) == len(conditions)):
            return super().write_update()
        # Only conditions come before the last child, so `resume_at` has nothing to skip.
        code, running = self.code, self.running.get().named("running")
        with code.block(STATUS) as block:
            is_usual = ~self.is_held() & running.equals(len(self.children))
            for test in tests:
                is_usual &= self.terms.truth(test)
            with code.when(is_usual, usually=True):
                status = last.update()
                with code.when(status.differs(RUNNING), usually=False):
                    self.running.set(0)
                block.leave(status)
            block.leave(apart(self.call("update in full", super().write_update)))
        return block.result

    def write_run(self, is_new: Value) -> Value:
        self.skipped = is_new.select(0, self.resume_at.get()).named("resume at") if self.skips else is_new
        self.resume_at.set(0)
        return super().write_run(is_new)

    def first_to_try(self, running: Value) -> Value:
        is_kept = (self.is_held() & running.differs(0)) | self.later_is_locked(1, running)
        return is_kept.select(running, 1).named("first")

    def is_tried(self, number: int, running: Value, *, is_update: bool) -> Value:
        if is_update and self.skips and number > self.condition_count:
            return self.skipped <= number
        return self.flag(True)

    def hold_up(self, number: int, first: Value, block: Exit) -> Value:
        is_run = Variable(self.code, BOOL, True, "is run")
        with self.code.when(self.is_held() & (first.differs(number) | self.running.get().differs(number))):
            if number <= self.condition_count:
                block.leave_if(~self.terms.guard(as_test(self.numbered[number].definition), None), RUNNING)
                is_run.set(False)
            else:
                self.resume_at.set(number if number > 1 else 0)
                block.leave(RUNNING)
        return is_run.get()

    def go_on(self, event: Event) -> Value:
        status = self.walk_on(self.current() + 1, self.taken_up_again(event))
        if event.is_message:
            with self.code.when(self.resume_at.get().equals(0)):
                self.resume_at.set(self.current())
        return status

    def taken_up_again(self, event: Event) -> Value:
        """Return the later child that is still running once an event has ended an earlier one."""
        return self.code.constant(self.type, 0)
