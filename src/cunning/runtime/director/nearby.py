"""Finds a director's members near a point, without reading every position for every question."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.spatial import MOST_SCANS, SpatialIndex, cell_size_for, coordinates

if TYPE_CHECKING:
    from .members import Member

FEW_MEMBERS = 16
"""Reading this many positions costs no more than asking an index."""


class _Broadcast(NamedTuple):
    offer: Callable[[Member], object]
    reached: Collection[Member]


class Nearby:
    """Lasts for one frame, in which a member's position is read again before and after its tick.

    A member that something else has moved is offered the broadcasts made since it was last read.
    """

    def __init__(
        self, members: Iterable[Member], position_of: Callable[[Any], Any], errors: list[Exception]
    ) -> None:
        self.indexes: dict[float, SpatialIndex[Member]] = {}
        """By cell size."""
        self._members = members
        self._position_of = position_of
        self._errors = errors
        self._scans = 0
        self._points: dict[Member, tuple[float, ...]] = {}
        self._unplaced: dict[Member, None] = {}
        """Those whose position cannot be read. They stay candidates, so that the asker gets the error."""
        self._broadcasts: list[_Broadcast] = []
        self._centers: dict[float, SpatialIndex[int]] = {}
        """The broadcasts' numbers, by a cell size that is over half their radius."""
        self._read_after: dict[Member, int] = {}
        """How many broadcasts there had been when each was last read."""

    def candidates(self, among: Collection[Member], center: Any, radius: float) -> list[Member] | None:
        """Return the members who may be in range, or `None` if it is as quick to try all of `among`."""
        if len(among) <= FEW_MEMBERS or not 0 <= radius < math.inf:
            return None
        self._scans += 1
        if self._scans <= MOST_SCANS:
            return None
        size = cell_size_for(radius)
        if size not in self.indexes:
            if not self.indexes:
                for member in self._members:
                    self.refresh(member)
            index = self.indexes[size] = SpatialIndex(size)
            for member, point in self._points.items():
                index.place(member, *point)
        return [*self.indexes[size].near(radius, *coordinates(center)), *self._unplaced]

    def note_broadcast(
        self, center: Any, radius: float, reached: Iterable[Member], offer: Callable[[Member], object]
    ) -> None:
        size = cell_size_for(radius)
        if size not in self._centers:
            self._centers[size] = SpatialIndex(size)
        self._centers[size].place(len(self._broadcasts), *coordinates(center))
        self._broadcasts.append(_Broadcast(offer, set(reached)))

    def refresh(self, member: Member) -> None:
        if (agent := member.brain.agent) is None:
            return
        try:
            point = coordinates(self._position_of(agent))
        except Exception:
            self._unplaced[member] = None
            for index in self.indexes.values():
                index.remove(member)
            self._points.pop(member, None)
            return
        count = len(self._broadcasts)
        since, self._read_after[member] = self._read_after.get(member, count), count
        if point == self._points.get(member):
            return
        self._points[member] = point
        self._unplaced.pop(member, None)
        for index in self.indexes.values():
            index.place(member, *point)
        if since < count:
            near = (n for size, centers in self._centers.items() for n in centers.near(2 * size, *point))
            for number in sorted(n for n in near if n >= since):
                offer, reached = self._broadcasts[number]
                try:
                    if member not in reached:
                        offer(member)
                except Exception as error:
                    self._errors.append(error)

    def finish(self) -> None:
        if self._broadcasts:
            for member in list(self._members):
                self.refresh(member)
