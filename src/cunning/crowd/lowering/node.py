"""The base of the code for every node."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, TypeVar, cast

from ...model.definition import term_of
from ...rules.locks import own_lock
from ...rules.transitions import matches
from ..llvm.storage import Column
from ..llvm.values import BOOL, Value, type_with
from .terms import Terms
from .unit import RUNNING, STATUS, Report, Unit

Method = TypeVar("Method", bound=Callable[..., Any])
Peek: TypeAlias = Callable[[Column], int]
"""Reads one member's value of a column."""


def subroutine(method: Method) -> Method:
    """Write a method's code once, as a function, however many places need it."""

    @functools.wraps(method)
    def call(self: Any, *arguments: Value) -> Value:
        return cast(Value, self.code.call((method, self), functools.partial(method, self), *arguments))

    return cast(Method, call)


def own_lock_of(place: Any, is_unfinished: Value, terms: Terms) -> Value | bool:
    return own_lock(place, lambda: is_unfinished, lambda lock: terms.truth(term_of(lock)))


@dataclass(frozen=True)
class Site:
    """Where a node stands in its archetype."""

    unit: Unit
    build: "Callable[[Any, Site], Node]"
    began: Column
    """When the scope of its expressions began."""
    position: str = "root"
    """Nodes that never run together may have the same position, and then share their columns."""
    before_action: tuple[Callable[[], None], ...] = ()
    """Stops the branches that reactive selectors around it give up when an action starts here."""
    is_in_list: bool = False
    is_always_updated: bool = False
    """Whether its parent starts it only by way of `run`."""

    def child(self, definition: Any, step: object, **changes: Any) -> "Node":
        changes = {"position": f"{self.position}.{step}", "is_always_updated": False, **changes}
        return self.build(definition, dataclasses.replace(self, **changes))


@dataclass(frozen=True)
class Event:
    """What can end a node between its updates: a message, or a call of `Crowd.finish`."""

    is_message: bool
    value: Value
    """The message's number, or the action's status."""


class Node:
    """Writes what the runs of `runtime/` do. A node that gives anything but `RUNNING` has cleaned up."""

    is_instant: ClassVar[bool] = False
    children: "Sequence[Node]" = ()

    def __init__(self, definition: Any, site: Site) -> None:
        self.definition = definition
        self.site = site
        self.unit = site.unit
        self.code = site.unit.code
        self.terms = Terms(site.unit, site.began)

    @functools.cached_property
    def actions(self) -> list[int]:
        return self.unit.actions_in(self.definition)

    @functools.cached_property
    def lasts(self) -> bool:
        """Whether it can still be running after an update."""
        return not self.is_instant

    @functools.cached_property
    def stops_quietly(self) -> bool:
        """Whether stopping it does nothing but stop its actions."""
        return all(child.stops_quietly for child in self.children)

    @functools.cached_property
    def can_resume(self) -> bool:
        """Whether it can go on after a stop as if there had been none.

        A stop leaves run state alone, and the next one writes over the history and cooldowns that it left.
        """
        return all(child.can_resume for child in self.children)

    @functools.cached_property
    def listens(self) -> bool:
        return any(child.listens for child in self.children)

    @functools.cached_property
    def can_lock(self) -> bool:
        return any(child.can_lock for child in self.children)

    def start(self) -> Value:
        return self.status(RUNNING)

    def update(self) -> Value:
        return self.status(RUNNING)

    def run(self, is_new: Value) -> Value:
        """Update it, after starting it if it is new."""
        with self.code.block(STATUS) as block:
            with self.code.when(is_new):
                status = self.start()
                with self.code.when(status.differs(RUNNING)):
                    block.leave(status)
            block.leave(self.update())
        return block.result

    def handles(self, event: Event) -> bool:
        return self.listens if event.is_message else bool(self.actions)

    def on_event(self, event: Event) -> Value:
        """Called only for an event that it `handles`."""
        raise NotImplementedError

    def stop(self) -> None:
        if self.stops_quietly:
            self.unit.running.move(self.actions, self.unit.stopped)
        else:
            self.code.call(("stop", self), self.stop_in_full)

    def stop_in_full(self) -> None:
        for child in self.running_child(lambda _: True):
            child.stop()

    def is_locked(self) -> Value:
        return self.code.call(("lock", self), self.holds_a_lock) if self.can_lock else self.flag(False)

    def holds_a_lock(self) -> Value:
        with self.code.block(BOOL) as block:
            for child in self.running_child(lambda child: child.can_lock):
                block.leave(child.is_locked())
        return block.result

    def running_child(self, is_wanted: "Callable[[Node], bool]") -> "Iterator[Node]":
        """Yield each wanted child while writing what happens if it is the one that is running."""
        return filter(is_wanted, self.children)

    def paths(self, peek: Peek) -> list[str]:
        """Return the innermost active states and behaviors inside it, for one member."""
        return []

    def status(self, status: int) -> Value:
        return self.code.constant(STATUS, status)

    def flag(self, value: bool) -> Value:
        return self.code.constant(BOOL, value)

    def slot(self, name: str, type: str) -> Column:
        """Return a column for run state, which `start` must set, since other nodes may have used it."""
        return self.code.column(f"{self.site.position} {name}", type)

    def index_slot(self, name: str, most: int) -> Column:
        """Return a column that says which child is running."""
        column = self.slot(name, type_with((most + 1).bit_length()))
        column.most = max(most, column.most or 0)
        return column

    def scratch(self, name: str, type: str = BOOL) -> Column:
        return self.code.column(f"{self.definition.id} {name}", type, is_scratch=True)

    def began_now(self, began: Column) -> None:
        began.derive(self.unit.now.get)

    def is_among(self, message: Value, names: Sequence[str]) -> Value:
        found = self.flag(False)
        for number, pattern in enumerate(self.unit.patterns):
            if any(matches(name, pattern) for name in names):
                found |= message.equals(number)
        return found

    def seconds(self, owner: Any, field: str, terms: Terms) -> tuple[Value, Value]:
        """Return a duration, and whether it is a number. One that is not is reported."""
        seconds = terms.number(term_of(getattr(owner, field)))
        is_number = seconds.equals(seconds)
        with self.code.when(~is_number):
            self.unit.report(Report(owner.id, f'"{field}" is not a number (NaN)', ValueError))
        return seconds, is_number
