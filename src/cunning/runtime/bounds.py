"""Refuses a value that an asset has built up out of itself, tick after tick, until it is huge."""

import collections
from collections.abc import Iterable
from typing import Any

from ..expressions.arithmetic import number

MOST_ITEMS_SET = 100_000
DEEPEST_SET = 100
_CONTAINERS = (tuple, list, dict)


def bounded(value: Any) -> Any:
    if type(value) not in _CONTAINERS:
        return number(value) if type(value) is int else value
    acyclic = _outside_cycles(value)
    level, count = [value], 0
    for _ in range(DEEPEST_SET):
        containers = [item for item in level if id(item) in acyclic]
        if not containers:
            return value
        count += sum(map(len, containers))
        if count > MOST_ITEMS_SET and containers[0] is not value:
            break
        level = [item for each in containers for item in _containers_in(each)]
    raise ValueError(
        f"this value is past the limit of {MOST_ITEMS_SET:,} nested items or {DEEPEST_SET} levels"
    )


def _outside_cycles(value: Any) -> set[int]:
    """Return the ids of the containers that no cycle leads to.

    An asset cannot build a cycle, so the others are the game's things, which may refer to each other.
    """
    holders, found = collections.Counter({id(value): 0}), [value]
    for container in found:
        for item in _containers_in(container):
            if id(item) not in holders:
                found.append(item)
            holders[id(item)] += 1
    free = [] if holders[id(value)] else [value]
    for container in free:
        for item in _containers_in(container):
            holders[id(item)] -= 1
            if not holders[id(item)]:
                free.append(item)
    return set(map(id, free))


def _containers_in(container: Any) -> Iterable[Any]:
    items = container.values() if type(container) is dict else container
    return [item for item in items if type(item) in _CONTAINERS]
