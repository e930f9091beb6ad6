"""Which transition fires: how transitions are ranked, polled, offered a message, and kept from clashing."""

import functools
import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from ..model.chart import ResolvedTransition, Vertex
from ..model.definition import Rate
from .history import Memory, resolve_histories

_Ready = TypeVar("_Ready")


def transitions_of(state: Vertex) -> list[ResolvedTransition]:
    """Return a state's transitions: the highest `priority` first, then those of `any`, then as written.

    `any` leaves out final states and, unless it says `reenter`, the child that contains the target.
    """
    if state.ranked is None:
        found = []
        if state.parent is not None and not state.is_history and not state.definition.final:
            found = [
                replace(shared, source=state, shared=shared)
                for shared in state.parent.given
                if shared.definition.reenter or not any(map(state.contains, shared.targets))
            ] + state.own
        state.ranked = sorted(found, key=lambda transition: -(transition.definition.priority or 0))
    return state.ranked


def ranked(leaf: Vertex) -> list[ResolvedTransition]:
    """Return every transition that can fire while `leaf` is active, in the order they are tried.

    Outer layers come before inner ones, unless the machine's `order` is `inner_first`.
    """
    states = sorted([leaf, *leaf.ancestors()], key=rank_of_state)
    return [transition for state in states for transition in transitions_of(state)]


def rank_of_state(state: Vertex) -> int:
    """Of two active states, one inside the other, the transitions of the lower rank are tried first."""
    return -state.depth if state.machine.order == "inner_first" else state.depth


def rank_of(transition: ResolvedTransition) -> tuple[int, int]:
    return rank_of_state(transition.source), transitions_of(transition.source).index(transition)


def is_polled(transition: ResolvedTransition) -> bool:
    """A transition with no `on` is polled."""
    return not transition.definition.on


def is_tried_in_polls(transition: ResolvedTransition) -> bool:
    """A poll also tries a transition again with the message that it has latched."""
    return is_polled(transition) or transition.definition.latch


def rate_of(transition: ResolvedTransition) -> Rate | None:
    """Return how often it is polled; `None` is every tick. `every` delays nothing but a plain guard."""
    written, layer = transition.definition, transition.source.parent
    if written.on or written.after is not None or written.done or written.force or layer is None:
        return None
    return cast(Rate | None, layer.definition.every)


def most_firings(transition: ResolvedTransition) -> int | None:
    """Return how often it may fire in a tick, counting all the states that `any` gives it to.

    `refire` limits polled transitions. `None` is once for each message.
    """
    return transition.source.machine.refire if is_polled(transition) else None


def matches(pattern: str, name: str) -> bool:
    """`*` matches every name, and `door.*` matches `door` and all that begin with `door.`."""
    if pattern == name or pattern == "*":
        return True
    return pattern.endswith(".*") and f"{name}.".startswith(pattern[:-1])


def listens_for(transition: ResolvedTransition, name: str) -> bool:
    return any(matches(pattern, name) for pattern in transition.definition.on)


class Listener(NamedTuple):
    transition: ResolvedTransition
    rivals: tuple[ResolvedTransition, ...]
    """The transitions that a poll tries before it. It yields to the first of them that holds now."""


def listeners(leaf: Vertex, name: str) -> list[Listener]:
    """Return the transitions that a message is offered to while `leaf` is active, in order."""
    found, rivals = [], list[ResolvedTransition]()
    for transition in ranked(leaf):
        if listens_for(transition, name):
            found.append(Listener(transition, tuple(rivals)))
        if is_tried_in_polls(transition):
            rivals.append(transition)
    return found


def offer(
    candidates: Iterable[Listener],
    try_message: Callable[[ResolvedTransition], _Ready | None],
    first_rival: Callable[[tuple[ResolvedTransition, ...]], _Ready | None] | None,
) -> tuple[_Ready | None, _Ready | None, list[ResolvedTransition]]:
    """Offer a message to a leaf's listeners. Return the one that takes it, its rival, and those that latch.

    If there is a rival, that fires instead, nothing latches, and the message is then offered to the new
    state. A raised event yields to nothing, so it has no `first_rival`.
    """
    latching: list[ResolvedTransition] = []
    for transition, rivals in candidates:
        if (taker := try_message(transition)) is not None:
            return taker, first_rival(rivals) if first_rival and rivals else None, latching
        if transition.definition.latch:
            latching.append(transition)
    return None, None, latching


def looks_back(transition: ResolvedTransition) -> bool:
    """Tell whether its targets, and so its domain, depend on a history."""
    return any(target.is_history for target in transition.targets)


def domain_of(transition: ResolvedTransition, memory: Memory | None = None) -> Vertex | None:
    """Return the innermost layer that it stays inside, whose active children exit. With no `to`, `None`.

    Without `memory`, a named history counts as a state of its layer.
    """
    source, targets = transition.source, transition.targets
    if transition.returns or not targets:
        return source.parent if transition.returns else None
    if memory is not None:
        targets, _ = resolve_histories(targets, memory)

    def holds_targets(layer: Vertex) -> bool:
        return not layer.definition.parallel and all(t is not layer and layer.contains(t) for t in targets)

    if transition.definition.internal and holds_targets(source):
        return source
    return next(layer for layer in source.ancestors() if layer.parent is None or holds_targets(layer))


class Enabled(NamedTuple):
    """A transition that can fire now, and its domain."""

    transition: ResolvedTransition
    domain: Vertex | None


def without_conflicts(enabled: Iterable[Enabled]) -> list[Enabled]:
    """Of two transitions that would exit the same state, keep the inner one, or else the earlier.

    `enabled` has one for each active leaf, in written order. What several regions found fires once.
    """
    kept: dict[ResolvedTransition, Enabled] = {}
    # In that order, only the latest of those that exit a state can clash.
    leaving: list[Enabled] = []
    for each in enabled:
        source = each.transition.source
        if each.transition.original in kept:
            continue
        clashes = list(itertools.takewhile(functools.partial(_exit_the_same, each), reversed(leaving)))
        if all(c.transition.source is not source and c.transition.source.contains(source) for c in clashes):
            for _ in clashes:
                del kept[leaving.pop().transition.original]
            kept[each.transition.original] = each
            if each.domain is not None:
                leaving.append(each)
    return list(kept.values())


def _exit_the_same(first: Enabled, second: Enabled) -> bool:
    one, other = first.domain, second.domain
    return one is not None and other is not None and (one.contains(other) or other.contains(one))
