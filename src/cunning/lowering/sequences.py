"""Sequences and selectors, which resume at their running child."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from .form import BOOL, Value, Variable
from .node import Event, Node, Peek, Site, subroutine
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED


class Sequence(Node):
    goes_on: ClassVar[int] = SUCCEEDED

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.children = [self.child(child, 0, is_in_list=True) for child in definition.do]
        self.lasts = self.unit.has_callbacks or any(child.lasts for child in self.children)
        self.index = self.index_slot("index", {len(self.children): ""})
        self.is_held_up = self.slot("is held up", BOOL) if self.unit.has_callbacks else None
        """Whether a control call has kept the child at `index` from starting."""

    def write_start(self) -> Value:
        self.index.set(0)
        return self.proceed(self.flag(True), self.flag(False))

    def write_update(self) -> Value:
        return self.proceed(
            self.flag(False) if self.is_held_up is None else self.is_held_up.get(), self.flag(True)
        )

    @subroutine
    def proceed(self, starts: Value, updates: Value) -> Value:
        """Go on from the child at `index`. `starts` tells whether that one has yet to start."""
        code, first = self.code, self.index.get().named("first")
        with code.block(STATUS, self.goes_on) as block:
            for index, child in enumerate(self.children):
                with code.when(first <= index):
                    status = Variable(code, STATUS, RUNNING)
                    with code.when(starts | first.differs(index)):
                        if self.is_held_up is not None:
                            self.index.set(index)
                            self.is_held_up.set(is_held := self.is_held())
                            block.leave_if(is_held, RUNNING)
                        status.set(child.start())
                    with code.when(updates & status.get().equals(RUNNING) & ~self.is_stopping()):
                        status.set(child.update())
                    with code.when(status.get().differs(self.goes_on)):
                        if self.is_held_up is None:
                            self.index.set(index)
                        block.leave(status.get())
        return block.result

    def write_event(self, event: Event) -> Value:
        status = Variable(self.code, STATUS, RUNNING)
        for child in self.running_child(lambda child: child.handles(event)):
            status.set(child.on_event(event))
        with self.code.when(status.get().equals(self.goes_on)):
            self.index.set(self.index.get() + 1)
            status.set(self.proceed(self.flag(True), self.flag(True)))
        return status.get()

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        wanted = [(index, child) for index, child in enumerate(self.children) if is_wanted(child)]
        if self.is_held_up is None:
            yield from self.code.numbered(self.index.get(), wanted)
        else:
            with self.code.when(~self.is_held_up.get()):
                yield from self.code.numbered(self.index.get(), wanted)

    def paths(self, peek: Peek) -> list[str]:
        return self.children[peek(self.index)].paths(peek)


class Selector(Sequence):
    goes_on = FAILED
