"""Which messages an asset listens for. The game's actions may listen for more."""

from collections.abc import Iterable, Sequence
from typing import Any

from .invitations import Accept, reconsiders_on
from .leaves import WaitFor
from .machine import Transition
from .utility import Utility


def patterns_of(definition: Any) -> Sequence[str]:
    """Return what a node or a transition itself listens for."""
    if isinstance(definition, WaitFor | Accept):
        return [definition.name]
    if isinstance(definition, Utility):
        return reconsiders_on(definition)
    return definition.on if isinstance(definition, Transition) else ()


def patterns_in(definitions: Iterable[Any]) -> list[str]:
    """Return what some nodes and states listen for, with their transitions, in alphabetical order."""
    found: set[str] = set()
    for each in definitions:
        for part in (each, *getattr(each, "transitions", ()), *getattr(each, "any", ())):
            found.update(patterns_of(part))
    return sorted(found)
