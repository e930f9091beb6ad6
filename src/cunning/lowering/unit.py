"""What all the nodes of one archetype share while its code is written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from ..model import Node as ModelNode
from ..model.blueprint import Blueprint
from ..model.declarations import Variable
from ..model.outline import kind_of
from ..rules.transitions import matches
from .form import BOOL, BYTE, Code, Column, Field, Flags, Numbering, Record, Type, Value

if TYPE_CHECKING:
    from .node import Node, Scope, Site
    from .terms import Facts, Terms

RUNNING, SUCCEEDED, FAILED, IDLE = range(4)
STATUS = Numbering(
    BYTE,
    "status",
    dict(enumerate(("running", "succeeded", "failed", "idle"))),
    "How an action or a brain is doing. Only a brain that is stopped is idle.",
)
FINISHED, TRANSITION, REPLANNING, PREEMPTED, STOP_AI, ERROR = range(6)
REASON = Numbering(
    BYTE,
    "stop reason",
    dict(enumerate(("finished", "transition", "replanning", "preempted", "stop ai", "error"))),
    "Why an action is being stopped.",
)


@dataclass(frozen=True)
class Report:
    """Something that would make a brain raise an error at the end of its tick, or warn."""

    owner: str
    sentence: str
    error: type[Exception] | None


class Mark(Protocol):
    """Tells whether something has happened in this tick, or during the delivery of this message."""

    def set(self) -> None: ...

    def clear(self) -> None: ...

    def holds(self) -> Value: ...


class KeptMessage:
    """Room for a message that expressions may read later. This one keeps nothing, since none does."""

    def keep(self, message: Value | None) -> None:
        pass

    def get(self) -> Value | None:
        return None


class Events(Protocol):
    """A machine's queue of raised events."""

    def clear(self) -> None: ...

    def has_any(self) -> Value: ...

    def take(self) -> Value: ...

    def announce(self, name: str) -> None: ...


class Unit(ABC):
    has_callbacks: ClassVar[bool]
    """Whether game code runs inside a tick. It may then look at its brain, or stop it, at any moment."""
    word_bits: ClassVar[int]
    """How many flags go in one column."""
    nodes: Mapping[type, Callable[[Any, Site], Node]]
    patterns: Sequence[str]
    """A message is known by the index of the narrowest of these that it matches."""
    now: Column

    def __init__(self, blueprint: Blueprint, code: Code, record: Record) -> None:
        self.blueprint, self.code, self.record = blueprint, code, record
        self.declared: dict[str, Variable] = {**blueprint.inputs, **blueprint.blackboard}
        self.cleared_each_tick: list[Column] = []
        self.memories: dict[Field, None] = {}

    def column(self, name: str, type: Type, *, is_scratch: bool = False, count: int = 0) -> Column:
        """Saves know a column by its name and type, so those can never change."""
        key = f"{name}: {type.name if isinstance(type, Record) else type}"
        key += " scratch" if is_scratch else ""
        field = Field(name, type, count, is_owned=isinstance(type, Record), is_scratch=is_scratch)
        return Column(self.code, self.record.fields.setdefault(key, field))

    def memory(self, name: str, type: Type, count: int = 0) -> Column:
        """Return a column for what outlasts a node's run, such as history, until the brain is stopped."""
        column = self.column(name, type, count=count)
        self.memories[column.field] = None
        return column

    def flags(self, name: str, count: int, *, is_scratch: bool = False) -> Flags:
        return Flags(lambda *each: self.column(*each, is_scratch=is_scratch), name, count, self.word_bits)

    def where(self, definition: Any) -> str:
        """Name a definition's place, in a way that is the same on every machine."""
        place = definition._place
        return f"{PurePath(place.file).name}:{place.line}" if place.line else self.blueprint.name

    def describe(self, definition: Any) -> str:
        kind = f" ({kind_of(definition)})" if isinstance(definition, ModelNode) else ""
        return f"{self.where(definition)}: {definition.id}{kind}"

    def is_among(self, message: Value, names: Sequence[str]) -> Value:
        found = self.code.constant(BOOL, False)
        for number, pattern in enumerate(self.patterns):
            if any(matches(name, pattern) for name in names):
                found |= self.is_numbered(message, number)
        return found

    def is_numbered(self, message: Value, number: int) -> Value:
        return message.equals(number)

    def is_held(self) -> Value:
        """Tell whether a control call is waiting, so that nothing new may start."""
        return self.code.constant(BOOL, False)

    def is_stopping(self) -> Value:
        """Tell whether that is a stop or a restart, so that nothing is updated either."""
        return self.code.constant(BOOL, False)

    def stop_quietly(self, definitions: Iterable[Any]) -> None:  # noqa: B027
        """Stop nodes that have nothing to do as they stop, whether or not they are running."""

    def note_places(self, column: Column, ranges: Mapping[str, tuple[int, int]]) -> None:  # noqa: B027
        """Note, for each id of a state or behavior, between which values of a column it is active."""

    def kept_message(self, node: Node, name: str, *, is_scratch: bool = False) -> KeptMessage:
        return KeptMessage()

    def tick_column(self, node: Node, name: str, type: Type) -> Column:
        """Return a column for what a node notes as it takes a message, and needs in its next update."""
        return node.slot(name, type)

    def events_of(self, machine: Node, is_unsettled: Column) -> Events | None:
        """Return a machine's queue, if anything in it raises events."""
        return None

    @abstractmethod
    def terms(self, scope: Scope, facts: Facts | None = None) -> Terms: ...

    @abstractmethod
    def report(self, report: Report, about: Any = None) -> None:
        """`about` is the definition whose line to name, if that is not the owner's."""

    @abstractmethod
    def tick_mark(self, node: Node, name: str, *, counts_ahead: bool = False) -> Mark:
        """With `counts_ahead`, what happens in a start between ticks counts as part of the next tick."""

    @abstractmethod
    def delivery_mark(self, node: Node, name: str) -> Mark: ...

    @abstractmethod
    def random(self) -> Value: ...

    @abstractmethod
    def randrange(self, count: Value) -> Value: ...
