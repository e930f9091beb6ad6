"""The base of the code for every node."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, ClassVar, TypeAlias, TypeVar, cast

from ..model.definition import term_of
from ..rules.locks import own_lock
from .form import BOOL, Column, Exit, Field, Numbering, Operand, Type, Value, type_with
from .terms import Terms
from .unit import FAILED, FINISHED, REASON, RUNNING, STATUS, Events, Report, Unit

Method = TypeVar("Method", bound=Callable[..., Any])
Peek: TypeAlias = Callable[[Column], int]
"""Reads one member's value of a column."""


def subroutine(method: Method) -> Method:
    """Write a method's code once, as a function, however many places need it."""

    @functools.wraps(method)
    def call(self: "Node", *arguments: Value) -> Value:
        return self.call(method.__name__.replace("_", " "), functools.partial(method, self), *arguments)

    return cast(Method, call)


def apart(call: Value) -> Value:
    """Keep the function of a call that is seldom made out of its callers."""
    call.detail.is_kept_apart = True
    return call


def own_lock_of(place: Any, is_unfinished: Value, terms: Terms) -> Value:
    return is_unfinished.alike(own_lock(place, lambda: is_unfinished, lambda lock: terms.guard(lock, place)))


@dataclass(frozen=True)
class Scope:
    """What expressions are about: the root, a machine, a state, a utility selector or a behavior."""

    owner: Any
    began: Column
    outer: "Scope | None" = None
    message: Callable[[], Value | None] = lambda: None
    target: Callable[[], Value] | None = None
    events: Events | None = None
    """Those of the nearest machine."""
    holds_a_lock: Callable[[], Value] | None = None
    was_refused: Column | None = None
    """For a behavior that backs off: whether the latest thing to fail in it was a claim."""

    def inner(self, owner: Any, began: Column, **changes: Any) -> "Scope":
        inner = Scope(owner, began, self, self.message, self.target, self.events)
        return dataclasses.replace(inner, **changes)

    def outward(self) -> "Iterator[Scope]":
        yield self
        if self.outer is not None:
            yield from self.outer.outward()

    def note_failure(self, *, is_refusal: bool) -> None:
        for scope in self.outward():
            if scope.was_refused is not None:
                scope.was_refused.set(is_refusal)


@dataclass(frozen=True)
class Site:
    """Where a node stands in its archetype."""

    unit: Unit
    scope: Scope
    position: str = "root"
    """In a crowd, nodes that never run together may have the same position, and then share their columns."""
    above: "tuple[tuple[Node, Any], ...]" = ()
    """The nodes around it, outermost first, each with the child that leads here."""
    is_step: bool = False
    is_in_list: bool = False
    is_always_updated: bool = False
    """Whether its parent starts it only by way of `run`."""

    def build(self, definition: Any) -> "Node":
        site = dataclasses.replace(self, position=definition.id) if self.unit.has_callbacks else self
        return self.unit.nodes[type(definition)](definition, site)


@dataclass(frozen=True)
class Event:
    """What can end a node between its updates: a message, or a call of `Crowd.finish`."""

    is_message: bool
    value: Value
    """The message, or the action's status."""


class Node:
    """Writes what the runs of `runtime/` do. A node that gives anything but `RUNNING` has cleaned up.

    A parent calls `start`, `update`, `run`, `on_event` and `stop`. A subclass writes the `write_` methods.
    """

    is_instant: ClassVar[bool] = False
    children: "Sequence[Node]" = ()

    def __init__(self, definition: Any, site: Site) -> None:
        self.definition = definition
        self.site = site
        self.unit = site.unit
        self.code = site.unit.code
        self.terms = site.unit.terms(site.scope)
        self.slots: dict[Field, Column | None] = {}
        """Its run state, each array with the column that counts its items."""

    def child(self, definition: Any, position: object, **changes: Any) -> "Node":
        own = {
            "position": f"{self.site.position}.{position}",
            "above": (*self.site.above, (self, definition)),
        }
        return dataclasses.replace(self.site, **{**own, "is_always_updated": False, **changes}).build(
            definition
        )

    @functools.cached_property
    def has_actions(self) -> bool:
        return any(child.has_actions for child in self.children)

    @functools.cached_property
    def lasts(self) -> bool:
        """Whether it can still be running after an update."""
        return not self.is_instant

    @functools.cached_property
    def stops_quietly(self) -> bool:
        """Whether stopping it does nothing but stop a crowd's actions."""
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

    @functools.cached_property
    def chooses(self) -> bool:
        """Whether it is a utility selector or holds one."""
        return any(child.chooses for child in self.children)

    def call(self, name: str, body: Callable[..., Value | None], *arguments: Value) -> Value:
        """Do what `body` writes by way of a function of this node's."""
        code, key = self.code, (self, name)
        result = code.call(key, f"{self.definition.id} {name}", body, code.this, *arguments)
        code.functions[key].doc = self.unit.describe(self.definition)
        return result

    def _written(self, name: str, body: Callable[..., Value], *arguments: Value) -> Value:
        """Source code has functions for each node, to step through. A crowd's code is faster without."""
        if self.unit.has_callbacks and not self.is_instant:
            return self.call(name, body, *arguments)
        self.code.comment(self.unit.describe(self.definition))
        return body(*arguments)

    def start(self) -> Value:
        is_trivial = type(self).write_start is Node.write_start
        return self.status(RUNNING) if is_trivial else self._written("start", self.write_start)

    def update(self) -> Value:
        is_trivial = type(self).write_update is Node.write_update
        return self.status(RUNNING) if is_trivial else self._written("update", self.write_update)

    def on_event(self, event: Event) -> Value:
        """Called only for an event that it `handles`."""

        def write(message: Value) -> Value:
            return self.write_event(Event(event.is_message, message))

        return self._written("on message", write, event.value)

    def write_start(self) -> Value:
        return self.status(RUNNING)

    def write_update(self) -> Value:
        return self.status(RUNNING)

    def write_event(self, event: Event) -> Value:
        raise NotImplementedError

    def write_stop(self, reason: Value) -> None:
        for child in self.running_child(lambda _: True):
            child.stop(reason)

    def run(self, is_new: Value) -> Value:
        """Update it, after starting it if it is new."""
        with self.code.block(STATUS, RUNNING) as block:
            with self.code.when(is_new):
                status = self.start()
                block.leave_if(status.differs(RUNNING) | (self.is_stopping() & self.has_actions), status)
            block.leave(self.update())
        return block.result

    def step(self) -> Value:
        """Start it, update it once and stop it."""
        status = self.run(self.flag(True))
        with self.code.when(status.equals(RUNNING)):
            self.stop(FINISHED)
        return status

    def handles(self, event: Event) -> bool:
        return self.listens if event.is_message else self.has_actions

    def stop(self, reason: Value | int) -> None:
        if self.stops_quietly:
            self.unit.stop_quietly([self.definition])
        else:
            self.call("stop", self.write_stop, self.code.constant(REASON, 0).alike(reason))

    def is_locked(self) -> Value:
        return self.call("is locked", self.holds_a_lock) if self.can_lock else self.flag(False)

    def holds_a_lock(self) -> Value:
        with self.code.block(BOOL) as block:
            for child in self.running_child(lambda child: child.can_lock):
                block.leave_if(child.is_locked(), True)
        return block.result

    def replan(self) -> None:
        for child in self.running_child(lambda child: child.chooses):
            child.replan()

    def running_child(self, is_wanted: "Callable[[Node], bool]") -> "Iterator[Node]":
        """Yield each wanted child while writing what happens if it is running."""
        return filter(is_wanted, self.children)

    def make_way(self, for_child: Any) -> None:
        """Stop what it gives up when an action starts inside one of its children."""

    def paths(self, peek: Peek) -> list[str]:
        """Return the innermost active states and behaviors inside it, for one member of a crowd."""
        return []

    def status(self, status: int) -> Value:
        return self.code.constant(STATUS, status)

    def flag(self, value: bool) -> Value:
        return self.code.constant(BOOL, value)

    def is_held(self) -> Value:
        """A step is part of something that must be finished, so no control call holds it up."""
        return self.flag(False) if self.site.is_step else self.unit.is_held()

    def is_stopping(self) -> Value:
        return self.flag(False) if self.site.is_step else self.unit.is_stopping()

    def slot(self, name: str, type: Type) -> Column:
        """Return a column for run state, which `start` must set, since other nodes may have used it."""
        column = self.unit.column(f"{self.site.position} {name}", type)
        self.slots.setdefault(column.field)
        return column

    def index_slot(self, name: str, names: dict[int, str]) -> Column:
        """Return a column that says which child is running. `names` must have the highest number."""
        symbols = {number: each for number, each in names.items() if each}
        type = Numbering(type_with((max(names) + 1).bit_length()), self.unit.blueprint.name, symbols)
        column = self.slot(name, type)
        column.field.most = max(*names, column.field.most or 0)
        return column

    def scratch(self, name: str, type: Type = BOOL) -> Column:
        return self.unit.column(f"{self.definition.id} {name}", type, is_scratch=True)

    def began_now(self, began: Column) -> None:
        began.derive(self.unit.now.get)

    def attempt(
        self, block: Exit, result: Operand = FAILED, owner: Any = None
    ) -> AbstractContextManager[None]:
        """An expression inside that fails is reported, and leaves the block with this result."""
        return self.terms.attempt(owner or self.definition, lambda: block.leave(result))

    def seconds(self, owner: Any, field: str, terms: Terms) -> tuple[Value, Value]:
        """Return a duration, and whether it is a number. One that is not is reported."""
        seconds = terms.number(term_of(getattr(owner, field))).named(field)
        is_number = seconds.equals(seconds)
        with self.code.when(~is_number):
            self.unit.report(Report(owner.id, f'"{field}" is not a number (NaN)', ValueError))
        return seconds, is_number
