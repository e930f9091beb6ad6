"""Finds an agent's senses, so that a contact in a brain's save becomes the live record again."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from ...expressions.contacts import Contact
from ...expressions.identity import is_same
from ..core.archetype import Archetype
from ..core.ticking import HOOKED, Runner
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


class RestoredContacts:
    """Joins a save's contacts to their observers' senses, which the game may restore before or after it."""

    def __init__(self) -> None:
        self._joined: list[tuple[Contact, Contact, Any, Sequence[SensesOf]]] = []
        """Each contact, the save's copy of it, the senses that it is settled with, and how to find those."""

    def live(self, copy: Contact, ways: Sequence[SensesOf], inputs: Callable[[], Iterable[Any]]) -> Contact:
        observer = copy._observer
        if observer is None or copy.thing is None:
            return copy
        contact: Contact = copy
        if (senses := find_senses(observer, ways)) is not None:
            contact = senses._adopt(copy)
        else:
            for value in inputs():
                for each in value if isinstance(value, list | tuple) else [value]:
                    if type(each) is Contact and each == copy and is_same(each._observer, observer):
                        return each
        is_settled = contact._sighting.clock.now == copy._sighting.clock.now
        self._joined.append((contact, copy, senses if is_settled else None, ways))
        return contact

    def settle_before_a_tick(self, brains: Sequence[Runner]) -> None:
        """By the first tick of any of these brains, the game has restored all that it will."""

        def settle() -> None:
            for brain in brains:
                brain.hooks = tuple(each for each in brain.hooks if each is not settle)
                brain.set_mode(HOOKED, is_on=bool(brain.hooks))
            self._join_again()

        for brain in brains if self._joined else ():
            brain.hooks += (settle,)
            brain.set_mode(HOOKED, is_on=True)

    def _join_again(self) -> None:
        for contact, copy, settled_with, ways in self._joined:
            if (senses := find_senses(copy._observer, ways)) is None:
                logger.warning(
                    "a restored contact will never change, since the senses of its %s were not found; "
                    "give Senses.inputs the function that finds an agent's senses",
                    type(copy._observer).__name__,
                )
            elif senses is not settled_with:
                live = senses._adopt(copy)
                contact._sighting, contact._seen = live._sighting, live._seen
