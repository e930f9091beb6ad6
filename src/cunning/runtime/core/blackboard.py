"""A brain's blackboard: how it begins, and what a new edition of the archetype may change in it."""

from __future__ import annotations

import collections
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ...expressions import Type
from ...expressions.arithmetic import number
from ...expressions.suggestions import closest
from ...model.blueprint import Blueprint
from ...model.copies import is_copy
from ...model.declarations import Entry, own_copy
from ...model.faults import Faults, Place
from ...model.leaves import GROUP_PREFIX

if TYPE_CHECKING:
    from .run import Scope


_SURELY_A_TYPO = 0.85


def new_blackboard(blueprint: Blueprint, settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return the defaults with one brain's settings over them. Other keys are the game's own business."""
    blackboard = {key: own_copy(entry.default) for key, entry in blueprint.blackboard.items()}
    if settings:
        faults, place = Faults(), Place(blueprint.name)
        for key, value in settings.items():
            if entry := blueprint.blackboard.get(key):
                if why := entry._objection(value):
                    faults.add(place, f'the blackboard entry "{key}" {why}')
            elif key in blueprint.inputs:
                faults.add(
                    place, f'"{key}" is an input, which is read from the agent, not a blackboard entry'
                )
            elif meant := closest(key, blackboard.keys() - settings.keys(), _SURELY_A_TYPO):
                faults.add(place, f'no blackboard entry "{key}"; did you mean "{meant}"?')
        faults.raise_any()
        blackboard.update(settings)
    return blackboard


def settings_at_default(blueprint: Blueprint, settings: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the settings that could be mistaken for defaults."""
    return tuple(at_default(settings, blueprint, ()))


def at_default(blackboard: Mapping[str, Any], blueprint: Blueprint, settings: Collection[str]) -> list[str]:
    """Return the entries that follow their defaults, so that tuning a default shows at once."""
    entries = ((key, entry) for key, entry in blueprint.blackboard.items() if key not in settings)
    return [key for key, entry in entries if key in blackboard and is_copy(blackboard[key], entry.default)]


def is_no_number(value: object, entry: Entry) -> bool:
    """Tell whether an entry that is declared as a number holds something else."""
    try:
        return entry._known_type.is_number and value is not None and number(value) is None
    except TypeError:
        return True


def complete(blackboard: dict[str, Any], blueprint: Blueprint, were_numbers: Collection[str]) -> None:
    """Give new entries their defaults, and likewise one that has become a number but does not hold one."""
    for key, entry in blueprint.blackboard.items():
        if key not in blackboard or (key not in were_numbers and is_no_number(blackboard[key], entry)):
            blackboard[key] = own_copy(entry.default)


def follow_new_edition(
    blackboard: dict[str, Any], old: Blueprint, new: Blueprint, settings: Collection[str]
) -> None:
    for key in at_default(blackboard, old, settings):
        if key in new.blackboard and not is_copy(blackboard[key], new.blackboard[key].default):
            blackboard[key] = own_copy(new.blackboard[key].default)
    complete(blackboard, new, [key for key, entry in old.blackboard.items() if entry._known_type.is_number])


def store(scope: Scope[Any], key: str, value: Any) -> None:
    """Write a blackboard entry. Expressions trust one declared as a number to hold a number."""
    entry = scope.brain.program.blueprint.blackboard.get(key)
    if entry is None:
        scope.context.group[key.removeprefix(GROUP_PREFIX)] = value
        return
    kind = entry._known_type
    if kind is Type.BOOL and value is not None:
        value = bool(value)
    elif kind.is_number and value is not None:
        try:
            value = number(value)
        except TypeError:
            raise TypeError(f'"{key}" is {kind.noun}, and cannot be set to {type(value).__name__}') from None
        if kind is Type.INT and type(value) is not int:
            if value % 1:
                raise TypeError(f'"{key}" is a whole number, and cannot be set to {value}')
            value = number(int(value))
    scope.brain.blackboard[key] = value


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
