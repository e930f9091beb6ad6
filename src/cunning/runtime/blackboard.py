"""A brain's blackboard: how it begins, and what a new edition of the archetype may change in it."""

from collections.abc import Collection, Mapping
from typing import Any

from ..expressions.arithmetic import number
from ..expressions.suggestions import closest
from ..model.blueprint import Blueprint
from ..model.copies import is_copy
from ..model.declarations import Entry, own_copy
from ..model.faults import Faults, Place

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
