"""What a layer remembers: the states that it was left in, and the child that came before."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar

from ..model.chart import Vertex

_Child = TypeVar("_Child")


class Memory(Protocol):
    def left_in(self, layer: Vertex) -> Sequence[Vertex]:
        """Return the innermost states that were active when a layer was last left."""

    def previous(self, layer: Vertex) -> Vertex | None:
        """Return the child that was active before the latest one."""


class Remembered(NamedTuple):
    """A `Memory` that is plain data. By default nothing is remembered."""

    leaves: frozenset[tuple[Vertex, tuple[Vertex, ...]]] = frozenset()
    """Each layer with the leaves that it was left in."""
    children: frozenset[tuple[Vertex, tuple[Vertex | None, Vertex | None]]] = frozenset()
    """Each layer with its previous child and its latest."""

    def left_in(self, layer: Vertex) -> Sequence[Vertex]:
        return dict(self.leaves).get(layer, ())

    def previous(self, layer: Vertex) -> Vertex | None:
        return dict(self.children).get(layer, (None,))[0]


def has_history(layer: Vertex) -> bool:
    return bool(layer.definition.history or layer.definition.histories)


def tracks_previous(layer: Vertex) -> bool:
    """Tell whether any child of a layer has a transition to `$previous`."""
    return layer.has_returns


def previous_after_entering(child: _Child, previous: _Child, latest: _Child) -> _Child:
    """Entering the same child again keeps the sibling that came before it."""
    return previous if child == latest else latest


def remembered_states(layer: Vertex, kind: str, memory: Memory) -> tuple[Vertex, ...]:
    """`shallow` history resumes the layer's child, and `deep` the states at every depth."""
    states = memory.left_in(layer)
    return tuple(dict.fromkeys(state if kind == "deep" else child_toward(layer, state) for state in states))


def resolve_histories(
    targets: Iterable[Vertex], memory: Memory
) -> tuple[tuple[Vertex, ...], tuple[Vertex, ...]]:
    """Return the targets with named histories replaced by states, and the histories that had no memory.

    One with neither memory nor default stays, and means its layer's initial state.
    """
    resolved: list[Vertex] = []
    defaulted: list[Vertex] = []
    for target in targets:
        if not target.is_history or target.parent is None:
            resolved.append(target)
        elif states := remembered_states(target.parent, target.definition.type, memory):
            resolved += states
        else:
            defaults, inner = resolve_histories(target.default, memory)
            resolved += defaults or [target]
            defaulted += [target, *inner]
    return tuple(resolved), tuple(defaulted)


def child_toward(layer: Vertex, inside: Vertex) -> Vertex:
    while inside.parent is not layer and inside.parent is not None:
        inside = inside.parent
    return inside
