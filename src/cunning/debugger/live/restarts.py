"""Notices that a game has begun anew within one process, as when it loads a save."""

import weakref
from collections.abc import Collection

from ..api import Departure
from .crowds.registry import IDS_FOR_A_CROWD


class Restarts:
    """A restart replaces every director and crowd. Lone brains come and go in any game, and do not count."""

    def __init__(self) -> None:
        self._hosts: weakref.WeakSet[object] | None = None
        self._tick: int | None = None
        self._survivors: frozenset[int] = frozenset()
        self._last_id = 0

    def look(self, hosts: Collection[object], agents: Collection[int], tick: int, last_id: int) -> None:
        """Take the directors and crowds that there are now, the agents, and the last id given to a brain."""
        if not hosts:
            return
        if self._hosts is not None and self._hosts.isdisjoint(hosts):
            self._tick, self._survivors, self._last_id = tick, frozenset(agents), last_id
        self._hosts = weakref.WeakSet(hosts)

    def departure_of(self, agent: int) -> Departure:
        is_later = agent in self._survivors or self._last_id < agent < IDS_FOR_A_CROWD
        return {"agent": agent, "restarted_at": None if is_later else self._tick}
