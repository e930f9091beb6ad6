"""When a state is done, with which status, and the events that tell of it."""

from collections.abc import Callable, Container, Iterator
from typing import Any, NamedTuple

from ..model.chart import Vertex
from .picking import Choose

DONE_PREFIX = "done.state."


class Outcome(NamedTuple):
    """Two truth values, of any back end's kind. The second counts only if the first holds."""

    is_done: Any
    has_succeeded: Any


def is_done_at_once(state: Vertex) -> bool:
    """A leaf with no `do` succeeds as it is entered."""
    return not state.children and state.definition.do is None


def outcome_of(state: Vertex, own: Callable[[Vertex], Outcome], choose: Choose) -> Outcome:
    """A state's own `do` decides before its children. `own` tells how that has ended, if it is active."""
    return _first_done(own(state), outcome_of_children(state, own, choose), choose)


def outcome_of_children(layer: Vertex, own: Callable[[Vertex], Outcome], choose: Choose) -> Outcome:
    """A layer ends as its final child does. A parallel one succeeds if all its regions do."""
    is_parallel = layer.definition.parallel
    result = Outcome(is_parallel, is_parallel)
    for child in finishers(layer):
        if is_parallel:
            region = outcome_of(child, own, choose)
            result = Outcome(*(choose(one, rest, False) for one, rest in zip(region, result, strict=True)))
        else:
            result = _first_done(own(child), result, choose)
    return result


def _first_done(first: Outcome, second: Outcome, choose: Choose) -> Outcome:
    if second.is_done is False:
        return first
    return Outcome(*(choose(first.is_done, one, other) for one, other in zip(first, second, strict=True)))


def finishers(layer: Vertex) -> list[Vertex]:
    """Return the children that a layer is done with: all its regions, or any one final state."""
    return [child for child in layer.children if layer.definition.parallel or child.definition.final]


def is_in_final_state(layer: Vertex, ended: Container[Vertex]) -> bool:
    """As SCXML means it, where only final states count. `ended` has those that are active and done."""
    if layer.definition.parallel:
        return all(is_in_final_state(region, ended) for region in layer.children)
    return any(final in ended for final in finishers(layer))


def done_events(final: Vertex, ended: Container[Vertex]) -> Iterator[str]:
    """Name what a final state raises as it is done: for its layer, and each parallel one that this ends."""
    for layer in final.ancestors():
        is_done = layer is final.parent or (layer.definition.parallel and is_in_final_state(layer, ended))
        if layer.parent is None or not is_done:
            return
        yield DONE_PREFIX + layer.definition.name
