"""What a director keeps about each brain and each group, and how it finds those in range."""

from __future__ import annotations

import itertools
import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..brain.brain import Brain
from ..core.messages import Message
from ..core.tokens import Tokens

if TYPE_CHECKING:
    from .director import Director


@dataclass(slots=True, eq=False)
class Member:
    """A brain's place in a director, and all that the brain asks of the director."""

    director: Director
    brain: Brain
    number: int
    group: Hashable
    every: int
    ticked_in: int
    ticked_at: float
    phase: int
    """Which of the frames of its rate it is ticked in."""
    due_in: float = 0
    """Infinite once it is being removed."""
    address: int = 0
    key: Hashable = None
    """The `id` and the key that its agent had when it joined."""

    @property
    def is_leaving(self) -> bool:
        return self.due_in == math.inf

    def schedule(self, frame: int) -> None:
        """Make it due in its first frame after this one."""
        if not self.is_leaving:
            self.due_in = frame + self.every - (frame + self.phase) % self.every

    @property
    def tokens(self) -> Tokens:
        return self.director._tokens

    def group_blackboard(self) -> dict[str, Any]:
        return self.director.blackboard(self.group)

    def audience(self, group: Any, radius: float | None) -> list[Brain]:
        return [b for b in self.director._audience(group, self.brain.agent, radius) if b is not self.brain]

    def receivers(self, agent: object) -> list[Brain] | None:
        if (brain := self.director.brain_of(agent)) is not None:
            return [brain]
        return [] if type_name(agent) in self.director._agent_types else None

    def postdate(self, message: Message) -> None:
        """Time a message as if its receiver had ticked already, so that the order of ticking is no matter."""
        director = self.director
        message._sent_in += director._is_ticking and self.ticked_in < director._frame >= self.due_in
        if not self.brain.paused:
            message._due += director.now - self.ticked_at


def type_name(agent: object) -> str:
    return "int" if isinstance(agent, numbers.Integral) else type(agent).__name__


def serve(members: Sequence[Member], frame: int, now: float, dt: float, errors: list[Exception]) -> None:
    """Tick those that are due."""
    last_frame = frame - 1
    for member in members:
        if member.due_in <= frame:
            seconds = dt if member.ticked_in == last_frame else now - member.ticked_at
            member.ticked_in = frame
            member.ticked_at = now
            if member.every > 1:
                member.schedule(frame)
            try:
                member.brain.tick(seconds)
            except Exception as error:
                errors.append(error)


class MemberIndex:
    """Members by one key each, in the order that they were put in."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, Member | dict[Member, None]] = {}
        """Most keys have one member, which then needs no dict of its own."""

    def __getitem__(self, key: Hashable) -> dict[Member, None]:
        found = self._by_key.get(key, {})
        return found if isinstance(found, dict) else {found: None}

    def add(self, key: Hashable, member: Member) -> None:
        if self._by_key.setdefault(key, member) is not member:
            self._by_key[key] = members = self[key]
            members[member] = None

    def discard(self, key: Hashable, member: Member) -> None:
        members = self[key]
        members.pop(member, None)
        if not members:
            self._by_key.pop(key, None)


class GroupBlackboard(dict[str, Any]):
    """Nothing declares a group's entries, so one that nobody has set yet reads as `None`."""

    def __missing__(self, key: str) -> None:
        return None


def checked_rate(every: Any) -> int:
    if not isinstance(every, int) or every < 1:
        raise ValueError(f"every is a whole number of frames, 1 or more, not {every!r}")
    return every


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
            elif member.due_in <= self._frame:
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
