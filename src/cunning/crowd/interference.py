"""Whether the `do` of a layer and those of the states inside it can run in either order.

A brain goes on from a layer's action before it updates the states inside. A crowd learns that the action has
ended only after the tick, so it gives the same result only if neither side disturbs the other.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import model
from ..expressions import Read, walk
from ..model.calls import Call
from ..model.definition import Checked
from ..model.outline import descendants
from .lowering.terms import draws
from .parts import field_values, parts_of

_RANDOM = "random numbers"


def shared_by(layer: Any) -> list[str]:
    """Name what the layer's `do` uses after an action and an inner one uses too, if either changes it."""
    if not _has_action(layer.do):
        return []
    used, changed = _effects(_after_start(layer.do, lambda node: not _has_action(node)))
    inner_used, inner_changed = _effects(
        each
        for activity in _activities_inside(layer)
        for each in _after_start(activity, lambda node: isinstance(node, model.Set))
    )
    return sorted(changed & (inner_used | inner_changed) | used & inner_changed)


def _has_action(node: Any) -> bool:
    return any(isinstance(each, Call) for each in descendants(node))


def _activities_inside(layer: Any) -> Iterator[Any]:
    for state in layer.states:
        if state.do is not None:
            yield state.do
        yield from _activities_inside(state)


def _after_start(node: Any, is_passed: Callable[[Any], bool]) -> Iterator[Any]:
    """Yield what may still take effect once a node has started and gone past the children that are passed."""
    if isinstance(node, model.Timeout):
        yield from _after_start(node.do, is_passed)
    elif type(node) in (model.Sequence, model.Selector):
        first = next((at for at, child in enumerate(node.do) if not is_passed(child)), len(node.do))
        for at, child in enumerate(node.do[first:]):
            yield from descendants(child) if at else _after_start(child, is_passed)
    elif not isinstance(node, Call | model.Wait | model.Set):
        yield from descendants(node)


def _effects(definitions: Iterable[Any]) -> tuple[set[str], set[str]]:
    """Return what they read and what they change: names in quotes, and random numbers."""
    used, changed = set[str](), set[str]()
    for definition in definitions:
        values = [value for part in parts_of(definition) for _, value in field_values(part)]
        terms = [value.term for value in values if isinstance(value, Checked)]
        used.update(f'"{each.name}"' for term in terms for each in walk(term) if isinstance(each, Read))
        if isinstance(definition, model.Set):
            changed.update(f'"{key}"' for key in definition.values)
        if any(map(draws, terms)) or getattr(definition, "pick", "best") != "best":
            changed.add(_RANDOM)
    return used, changed
