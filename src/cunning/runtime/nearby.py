"""Narrows down who is in range, in a frame with many broadcasts."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from .members import Member

MOST_SCANS = 8
"""A frame's first broadcasts read every position, which costs less than building a grid."""

Cell = tuple[float, ...]


class Nearby:
    """Lasts for one frame. An agent's position is read again once its brain has ticked."""

    def __init__(self, queue: Sequence[Member], frame: int, position_of: Callable[[Any], Any]) -> None:
        self._queue = queue
        """The members, in the order that they are ticked."""
        self._frame = frame
        self._position_of = position_of
        self._ticking = 0
        """The index in the queue of the member that was ticking at the last broadcast."""
        self._scans = 0
        self._grids: dict[tuple[Hashable, float], _Grid] = {}

    def candidates(
        self, group: Hashable, members: Iterable[Member], center: Any, radius: float
    ) -> Iterable[Member]:
        """Return those of a group's `members` who may be in range."""
        self._scans += 1
        if self._scans <= MOST_SCANS or not 0 <= radius < 1e300:
            return members
        self._follow_the_queue()
        size = 2.0 ** math.frexp(radius)[1]
        if (group, size) not in self._grids:
            grid = _Grid(size, self._position_of)
            for member in members:
                grid.place(member)
            self._grids[group, size] = grid
        return self._grids[group, size].around(center)

    def place(self, member: Member) -> None:
        """Note that a member has moved, or has joined a group."""
        for (group, _), grid in self._grids.items():
            if group is None or group == member.group:
                grid.place(member)

    def _follow_the_queue(self) -> None:
        for index in range(self._ticking, len(self._queue)):
            member = self._queue[index]
            if member.ticked_in == self._frame:
                self._ticking = index
                self.place(member)
            elif member.due_in <= self._frame and not member.is_leaving:
                return


class _Grid:
    def __init__(self, size: float, position_of: Callable[[Any], Any]) -> None:
        self._size = size
        self._position_of = position_of
        self._cells: dict[Cell, dict[Member, None]] = {}
        self._cell_of: dict[Member, Cell] = {}

    def place(self, member: Member) -> None:
        if member in self._cell_of:
            del self._cells[self._cell_of.pop(member)][member]
        if member.brain.agent is not None and not member.is_leaving:
            cell = self._cell_of[member] = self._cell_at(self._position_of(member.brain.agent))
            self._cells.setdefault(cell, {})[member] = None

    def around(self, center: Any) -> list[Member]:
        cells = itertools.product(*({at - 1, at, at + 1} for at in self._cell_at(center)))
        return [member for cell in cells for member in self._cells.get(cell, ())]

    def _cell_at(self, position: Any) -> Cell:
        return tuple([float(value) // self._size for value in itertools.islice(position, 3)])
