"""What one agent, or one team, remembers of the things that it has sensed."""

from collections.abc import Hashable, Iterable
from typing import Any
from weakref import WeakValueDictionary

from cunning.expressions.contacts import Clock, Sighting
from cunning.navigation.navigator import Point
from cunning.rules.timers import TOLERANCE


class Sightings:
    """The latest noise from no known thing is under the key `None`."""

    __slots__ = ("_forgotten", "_freshest_first", "clock", "remembered", "restored_at")

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.remembered: dict[Hashable, Sighting] = {}
        self.restored_at: float | None = None
        """The time of the save that it was last restored from."""
        self._forgotten: WeakValueDictionary[Hashable, Sighting] | None = None
        """Those whose contacts a brain still holds, and which must be current if the thing comes back."""
        self._freshest_first: list[Sighting] | None = None

    def note(self, thing: Any, key: Hashable, position: Point, witness: int, *, is_heard: bool) -> Sighting:
        sighting = self.remembered.get(key) or self.remember(thing, key)
        sighting.thing, sighting.position = thing, position
        sighting.time, sighting.is_heard = self.clock.now, is_heard
        sighting.witnesses.add(witness)
        self._freshest_first = None
        return sighting

    def remember(self, thing: Any, key: Hashable) -> Sighting:
        sighting = self._forgotten.pop(key, None) if self._forgotten else None
        sighting = self.remembered[key] = sighting or Sighting(thing, key, (), self.clock.now, self.clock)
        sighting.is_forgotten = False
        return sighting

    def fade(self, memory: float) -> None:
        """Forget what was last sensed `memory` seconds ago or more."""
        self._freshest_first = None
        now = self.clock.now
        oldest = now - memory + TOLERANCE
        for sighting in self.remembered.values():
            if sighting.time <= oldest:
                self.forget([key for key, s in self.remembered.items() if s.time <= oldest and s.time < now])
                break

    def forget(self, keys: Iterable[Hashable]) -> None:
        self._freshest_first = None
        for key in keys:
            if (sighting := self.remembered.pop(key, None)) is not None:
                self._keep_for_contacts(sighting)

    def adopt(self, copy: Sighting) -> Sighting:
        """Return the sighting that a brain's save has a copy of."""
        known = self.remembered.get(copy.key) or (self._forgotten.get(copy.key) if self._forgotten else None)
        is_same_save = self.restored_at == copy.clock.now
        if known is None:
            time = copy.time if is_same_save else copy.time + (self.clock.now - copy.clock.now)
            known = Sighting(copy.thing, copy.key, copy.position, time, self.clock, has_contacts=True)
            self._keep_for_contacts(known)
        elif known.is_forgotten and is_same_save:
            # It is left from the game that was played on after the save.
            known.thing, known.position, known.time = copy.thing, copy.position, copy.time
        return known

    def clear(self, now: float) -> None:
        """Forget all, before the clock is set to `now`. Contacts that are still held keep their ages."""
        self.forget(list(self.remembered))
        for sighting in (self._forgotten or {}).values():
            sighting.time += now - self.clock.now

    def freshest_first(self) -> list[Sighting]:
        if self._freshest_first is None:
            self._freshest_first = sorted(self.remembered.values(), key=lambda s: (-s.time, s.is_heard))
        return self._freshest_first

    def _keep_for_contacts(self, sighting: Sighting) -> None:
        sighting.is_forgotten = True
        sighting.witnesses.clear()
        if sighting.has_contacts:
            if self._forgotten is None:
                self._forgotten = WeakValueDictionary()
            self._forgotten[sighting.key] = sighting
