"""Finds an agent's senses, so that a contact in a brain's save becomes the live record again."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

from ...expressions.contacts import Contact
from ...expressions.identity import is_same
from ..core.archetype import Archetype
from ..core.trace import logger

SensesOf: TypeAlias = Callable[[Any], Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def with_senses_of(reader: Function, senses_of: SensesOf) -> Function:
    """Mark an input's function with the way that it finds an agent's senses."""
    vars(reader)["_senses_of"] = senses_of
    return reader


def ways_to_senses(archetypes: Iterable[Archetype]) -> list[SensesOf]:
    functions = (each for archetype in archetypes for each in archetype._blueprint.names.functions.values())
    ways = (vars(each).get("_senses_of") for each in functions if type(each) is type(_own_senses))
    return [*dict.fromkeys(filter(None, ways)), _own_senses]


def _own_senses(agent: Any) -> Any:
    return agent.get("senses") if isinstance(agent, dict) else getattr(agent, "senses", None)


def find_senses(agent: Any, ways: Iterable[SensesOf]) -> Any:
    """Return an agent's `Senses`, or `None`."""
    for way in ways:
        try:
            senses = way(agent)
        except Exception:
            # It may be meant for another kind of agent.
            continue
        if senses is not None and hasattr(type(senses), "_adopt"):
            return senses
    return None


def live_contact(copy: Contact, ways: Iterable[SensesOf], inputs: Callable[[], Iterable[Any]]) -> Contact:
    observer = copy._observer
    if observer is None or copy.thing is None:
        return copy
    if (senses := find_senses(observer, ways)) is not None:
        return senses._adopt(copy)  # type: ignore[no-any-return]
    for value in inputs():
        for each in value if isinstance(value, list | tuple) else [value]:
            if type(each) is Contact and each == copy and is_same(each._observer, observer):
                return each
    logger.warning(
        "a restored contact will never change, since the senses of its %s were not found; restore the "
        "Perception before the brains, and give Senses.inputs the function that finds an agent's senses",
        type(observer).__name__,
    )
    return copy
