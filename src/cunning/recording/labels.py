"""Names the game's objects in a recording, without keeping them alive."""

import collections
import sys
import weakref
from collections.abc import Mapping
from dataclasses import dataclass

from ..runtime import Brain

LONGEST_NAME = 60
TICKS_HELD = 3_600
"""How long an object that must be held keeps its number without being seen."""


@dataclass(slots=True)
class _Held:
    thing: object
    label: str
    seen_at: int
    ticks: int


def _references_to(held: _Held) -> int:
    """PyPy counts none, and there an object is let go only once it is no longer seen."""
    return sys.getrefcount(held.thing) if hasattr(sys, "getrefcount") else -1


_ONLY_OURS = max(0, _references_to(_Held(object(), "", 0, 0)))


class Labels:
    """An object goes by its brain's name, its `name`, its `id`, or a number that no other ever gets."""

    def __init__(self) -> None:
        self._counts: collections.Counter[str] = collections.Counter()
        self._weak: dict[int, tuple[weakref.ref[object], str]] = {}
        self._held: dict[int, _Held] = {}
        """Objects that allow no weak reference. Only holding one keeps its address from being reused."""
        self._tick = 0
        self._agents: dict[int, tuple[weakref.ref[Brain], str]] = {}
        """By the address of the agent, which its brain keeps alive."""
        self._namesakes: weakref.WeakValueDictionary[str, Brain] = weakref.WeakValueDictionary()

    @property
    def is_holding(self) -> bool:
        return bool(self._held)

    def add_agent(self, brain: Brain, name: str, agent_id: int | None) -> None:
        """Where several share a name, all but the first need their id too."""
        agent, agents, address = brain.agent, self._agents, id(brain.agent)
        if self.of_agent(agent):
            return
        label = f"{'agent' if isinstance(agent, Mapping) else type(agent).__name__} {name[:LONGEST_NAME]}"
        if self._namesakes.setdefault(label, brain) is not brain:
            if agent_id is None:
                return
            label += f" #{agent_id}"
        agents[address] = weakref.ref(brain, lambda _: agents.pop(address, None)), f"<{label}>"

    def of_agent(self, thing: object) -> str | None:
        known = self._agents.get(id(thing))
        return known[1] if known and (brain := known[0]()) and brain.agent is thing else None

    def of(self, thing: object) -> str:
        kind = type(thing).__name__
        if isinstance(name := _attribute(thing, "name"), str):
            return f"<{kind} {str.__getitem__(name, slice(LONGEST_NAME))}>"
        if isinstance(own_id := _attribute(thing, "id"), int | str):
            return f"<{kind} #{str(own_id)[:LONGEST_NAME]}>"
        address = id(thing)
        if (known := self._weak.get(address)) and known[0]() is thing:
            return known[1]
        if held := self._held.get(address):
            held.seen_at = self._tick
            return held.label
        self._counts[kind] += 1
        label, weak = f"<{kind} {self._counts[kind]}>", self._weak
        try:
            weak[address] = weakref.ref(thing, lambda _: weak.pop(address, None)), label
        except TypeError:
            self._held[address] = _Held(thing, label, self._tick, TICKS_HELD)
        return label

    def next_tick(self) -> None:
        self._tick += 1
        for address in list(self._held):
            self._release_if_unused(address)

    def release_soon(self, thing: object) -> None:
        """Let go of a stopped agent as soon as a tick passes in which no brain sees it."""
        if held := self._held.get(id(thing)):
            held.ticks = 1
            self._release_if_unused(id(thing))

    def release_all(self) -> None:
        self._held.clear()

    def _release_if_unused(self, address: int) -> None:
        held = self._held[address]
        if self._tick > held.seen_at + held.ticks or _references_to(held) == _ONLY_OURS:
            del self._held[address]


def _attribute(thing: object, name: str) -> object:
    try:
        return getattr(thing, name, None)
    except Exception:
        return None
