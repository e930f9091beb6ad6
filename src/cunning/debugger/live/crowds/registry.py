"""The crowds of a live game. This imports NumPy only once there is one."""

import itertools
import sys
import weakref
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, TypeGuard

from ..errors import ErrorCatcher
from ..recorder import LiveRecorder
from ..roster import Roster

if TYPE_CHECKING:
    from ....crowd import Crowd
    from .attached import AttachedCrowd
    from .listing import Listing

IDS_FOR_A_CROWD = 10**9


def is_crowd(thing: object) -> "TypeGuard[Crowd]":
    module = sys.modules.get("cunning.crowd")
    return module is not None and isinstance(thing, module.Crowd)


class CrowdRegistry:
    """A member is in the roster, as its shadow, only while watched. Any thread may ask for `listings`."""

    def __init__(self, roster: Roster, recorder: LiveRecorder) -> None:
        self._roster, self._recorder = roster, recorder
        self._first_ids = itertools.count(IDS_FOR_A_CROWD, IDS_FOR_A_CROWD)
        self._references: tuple[weakref.ref[AttachedCrowd], ...] = ()

    def attach(self, crowd: "Crowd", may_tick: Callable[[], bool], errors: ErrorCatcher) -> None:
        from .attached import AttachedCrowd

        attached = AttachedCrowd(crowd, next(self._first_ids), may_tick, errors)
        crowd._observers += (attached,)
        self._references = tuple(map(weakref.ref, (*self._attached(), attached)))

    def detach(self, crowd: "Crowd") -> None:
        attached = next(each for each in self._attached() if each.crowd is crowd)
        crowd._observers = tuple(each for each in crowd._observers if each is not attached)
        self._references = tuple(each for each in self._references if each() is not attached)
        for index in attached.shadows:
            self._roster.remove(attached.first_id + index)

    def follow(self, agents: Collection[int | None]) -> None:
        """Have a shadow for each member among these agents, and for no other."""
        for attached in self._attached():
            indices = {agent - attached.first_id for agent in agents if agent is not None}
            for index in attached.shadows.keys() - indices:
                del attached.shadows[index]
                self._roster.remove(attached.first_id + index)
            for index in indices - attached.shadows.keys():
                if 0 <= index < len(attached.crowd):
                    shadow = attached.watch(index)
                    self._recorder._ids[shadow] = attached.first_id + index
                    self._roster.add(attached.first_id + index, shadow)

    def catch_up(self) -> None:
        for attached in self._attached():
            for shadow in attached.shadows.values():
                shadow.catch_up()

    def place_of(self, agent: int) -> "tuple[AttachedCrowd, int] | None":
        """Return a watched member's crowd and index."""
        places = ((each, agent - each.first_id) for each in self._attached())
        return next(((attached, index) for attached, index in places if index in attached.shadows), None)

    def listings(self, words: Sequence[str]) -> "list[Listing]":
        if not self._references:
            return []
        from .listing import Listing

        return [Listing(attached, words) for attached in self._attached()]

    def _attached(self) -> "list[AttachedCrowd]":
        return [attached for reference in self._references if (attached := reference()) is not None]
