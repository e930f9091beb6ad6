"""The definition of a state machine."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self, TypeAlias, cast

from ..expressions import Type
from .definition import (
    Amount,
    BuiltIn,
    Definition,
    Every,
    Flag,
    Guard,
    Identified,
    Lock,
    OneNode,
    Problems,
    Steps,
    Word,
    Words,
    assign,
)
from .ignoring import Ignore
from .shapes import FIXED, Many, Named, Part, Value

PREVIOUS = "$previous"

HistoryKind: TypeAlias = Annotated[Literal["shallow", "deep"], FIXED]


class _KnowsItsKeywords(Definition):
    """Tells `latch=False` from no `latch` in Python, as the reader does in an asset."""

    def __new__(cls, *_: Any, **keywords: Any) -> Self:
        definition = super().__new__(cls)
        assign(definition, _field_places=dict.fromkeys(keywords, cls._place))
        return definition


@dataclass(frozen=True)
class Transition(_KnowsItsKeywords):
    """A change of state. All the triggers that it names must hold: `when`, `on`, `after` and `done`."""

    to: Words | None = None
    """A state's name or path, several in parallel regions, or `$previous`. Without it, nothing exits."""
    _: KW_ONLY
    when: Guard = None
    """A guard. With no `on`, it is polled."""
    on: Words = ()
    """The message that triggers it, or several. `door.*` matches by prefix."""
    latch: Flag = False
    """Remember the message until it can fire or the state is left. `false` lets a lock drop it."""
    after: Amount | None = None
    """Seconds that must have passed in the state."""
    done: Annotated[Literal[True, "succeeded", "failed", None], FIXED] = None
    """The state must have ended: `true` either way, `succeeded` or `failed`."""
    priority: Annotated[float | None, Value(Type.FLOAT, dynamic=False)] = None
    """The highest among one state's transitions is tried first; by default 0."""
    do: Steps = ()
    """Steps that run between the exits and the entries."""
    force: Flag = False
    """Ignore locks."""
    internal: Flag = False
    """Do not leave the source, if it is a layer that contains every target."""
    reenter: Flag = False
    """In `any`: give it also to the child that contains the target."""
    name: Word | None = None
    """A name for the game's code, and for variants of the asset."""
    ignore: Ignore = None

    # Set on the transitions that an archetype or `ctx.transition` hands out: the paths of both ends.
    source = ""
    targets = cast(tuple[str, ...], ())
    _address = ("", "")

    @property
    def _overlooks_locks(self) -> bool:
        """Whether its author has not said what a lock does to its message. A written `false` says it."""
        written = {*self._field_places, *(self.ignore or ())}
        return bool(self.on) and written.isdisjoint(("latch", "force", "dropped-message"))

    def _problems(self) -> Problems:
        if self.latch and not self.on:
            yield "latch", 'latch remembers a message, so it needs "on"'
        if self.to and PREVIOUS in self.to and len(self.to) > 1:
            yield "to", f"{PREVIOUS} cannot be combined with other targets"


Transitions: TypeAlias = Annotated[Sequence[Transition | Mapping[str, Any]], Many(Part(Transition))]


@dataclass(frozen=True)
class History(Identified):
    """A named target that resumes its layer, or goes `to` a default after the steps `do` the first time."""

    name: Word
    type: HistoryKind = "shallow"
    """Resume only the child that was left, or the states at every depth."""
    _: KW_ONLY
    to: Words = ()
    """Where to go when there is nothing to resume."""
    do: Steps = ()
    """Steps that run when there is nothing to resume."""


@dataclass(frozen=True, kw_only=True)
class Layer(Identified):
    """What a machine and a state with children have in common."""

    initial: Annotated[
        str | Transition | Sequence[str | Transition | Mapping[str, Any]], Many(Part(Transition))
    ] = ()
    """The child to begin in, by default the first. Of several choices, the first that holds."""
    any: Transitions = ()
    """Transitions given to every child, except final ones and the one that contains the target."""
    every: Every = None
    """How often the children's guards are polled; by default each tick."""
    parallel: Flag = False
    """Make all the children active at once."""
    history: HistoryKind | None = None
    """On entry, resume the child that was left (`shallow`), or the states at every depth (`deep`)."""
    histories: Annotated[Sequence[History], Named(lambda: History)] = ()
    """Named targets that resume this layer."""

    def _layer_problems(self, has_states: bool) -> Problems:
        for word in ("initial", "any", "every", "parallel", "history", "histories"):
            if getattr(self, word) and not has_states:
                yield word, f'"{word}" is for a state with children; give it "states"'
        if self.parallel and self.initial:
            yield "initial", "a parallel layer enters all its children, so it has no initial state"


@dataclass(frozen=True)
class State(Layer):
    """One state of a machine. With `states` of its own it is a layer."""

    name: Word
    states: Annotated[Sequence["State"], Named(lambda: State)] = ()
    """Its children, by name."""
    _: KW_ONLY
    do: OneNode | None = None
    """Its activity: a node that runs until it ends or the state is left."""
    enter: Steps = ()
    """Steps that run, at once, when it is entered."""
    exit: Steps = ()
    """Steps that run, at once, when it is left."""
    transitions: Transitions = ()
    """Its outgoing transitions."""
    final: Flag = False
    """It has no transitions, and completes its layer."""
    uninterruptible: Lock = False
    """A lock against unforced transitions: `true` until its activity ends, or an expression."""
    ignore: Ignore = None

    def _problems(self) -> Problems:
        yield from self._layer_problems(bool(self.states))
        if self.final and self.transitions:
            advice = 'remove "final" or its transitions'
            yield "transitions", f'"{self.name}" is final, so it has no way out; {advice}'
        if self.final and self.states:
            yield "states", f'"{self.name}" is final, so it cannot have states'
        if self.uninterruptible is True and self.do is None:
            advice = 'add "do", or lock by an expression'
            yield "uninterruptible", f"this lock lasts until the activity ends; {advice}"


@dataclass(frozen=True)
class Machine(Layer, BuiltIn):
    """A hierarchical state machine."""

    _waits = True
    states: Annotated[Sequence[State], Named(lambda: State)]
    """Its states, by name."""
    _: KW_ONLY
    order: Annotated[Literal["outer_first", "inner_first"], FIXED] = "outer_first"
    """Which layer's transitions are tried first."""
    refire: Annotated[int, Value(Type.INT, dynamic=False, least=1)] = 1
    """How often one polled transition may fire in a tick."""
    ignore: Ignore = None

    def _problems(self) -> Problems:
        yield from self._layer_problems(has_states=True)
        if not self.states:
            yield "states", "a machine needs at least one state"
