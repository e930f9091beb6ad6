"""What a director keeps about each brain and each group, and how it finds those in range."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..brain.brain import Brain
from ..core.messages import Message
from ..core.ticking import Runner
from ..core.tokens import Tokens

if TYPE_CHECKING:
    from .director import Director
    from .nearby import Nearby

AT_ONCE = -1
"""The `due_in` of one whose partner is waiting for its tick."""


@dataclass(slots=True)
class Frame:
    """One of a director's frames, with its clock then."""

    number: int
    now: float
    dt: float = 0.0


@dataclass(slots=True, eq=False)
class Member:
    """A brain's place in a director, and all that the brain asks of the director."""

    director: Director
    brain: Brain
    number: int
    group: Hashable
    every: int
    ticked: Frame
    phase: int
    """Which of the frames of its rate it is ticked in."""
    due_in: float = 0
    """Infinite once it is being removed."""
    address: int = 0
    key: Hashable = None
    """The `id` and the key that its agent had when it joined."""
    skipped: Runner | None = None
    """Its brain's state, while that rests and `serve` moves its clock in place of ticking it."""
    skips_until: float = 0.0
    """On the brain's clock."""
    skips_until_frame: int = 0
    passes_ahead: int = 0
    """The skipped brain's `passes`, less the number of its latest frame."""
    tokens: Tokens = field(init=False)

    def __post_init__(self) -> None:
        self.tokens = self.director._tokens

    @property
    def is_leaving(self) -> bool:
        return self.due_in == math.inf

    def schedule(self, frame: int) -> None:
        """Make it due in its first frame after this one."""
        if not self.is_leaving:
            self.due_in = frame + self.every - (frame + self.phase) % self.every

    def begin_skipping(self) -> None:
        state, ticked = self.brain._state, self.ticked
        frame = ticked.number
        if self.every > 1 or frame != self.director._frame or self.due_in > frame + 1:
            return
        if state.dt != ticked.dt:
            self.ticked = Frame(frame, ticked.now, state.dt)
        self.passes_ahead = state.passes - frame
        self.skips_until_frame = state.rest.until_pass - self.passes_ahead
        self.skipped, state.__class__ = state, _Skipped
        self.skips_until = state.rest.until
        if state.inbox:
            # Another thread has just sent a message.
            self.skips_until = 0.0

    def end_skipping(self) -> None:
        if (state := self.skipped) is not None:
            state.__class__ = Runner
            state.passes, state.dt = self.ticked.number + self.passes_ahead, self.ticked.dt
            self.skipped = None

    def group_blackboard(self) -> dict[str, Any]:
        return self.director.blackboard(self.group)

    def broadcast(self, name: str, fields: dict[str, Any], group: Any, radius: float | None) -> None:
        self.director._broadcast(name, fields, group, self.brain.agent, radius, but=self)

    def nearby(self, radius: float) -> list[Any]:
        return self.director._agents_near(self.brain.agent, radius)

    def receivers(self, agent: object) -> list[Brain] | None:
        if (brain := self.director.brain_of(agent)) is not None:
            return [brain]
        return [] if type_name(agent) in self.director._agent_types else None

    def postdate(self, message: Message) -> None:
        """Time a message as if its receiver had ticked already, so that the order of ticking is no matter."""
        director = self.director
        message._sent_in += director._is_ticking and self.ticked.number < director._frame >= self.due_in
        if not self.brain.paused:
            message._due += director.now - self.ticked.now

    def frame_jobs(self) -> list[tuple[int, Callable[[], None]]] | None:
        return self.director._frame_jobs if self.director._is_ticking else None

    def lag(self) -> float:
        return self.director.now - self.ticked.now

    def tick_soon(self) -> None:
        director = self.director
        if self.is_leaving:
            return
        self.due_in = AT_ONCE
        if director.budget is not None and not director._is_ticking:
            director._members, director._queue = {self.brain: self, **director._members}, None


def _while_skipped(name: str, read: Callable[[Any], Any]) -> Any:
    def assign(state: Any, value: object) -> None:
        state.member.end_skipping()
        setattr(state, name, value)

    return property(read, assign)


class _Skipped(Runner):
    """The class of a brain's state while it is skipped. Counting its ticks would cost half as much again."""

    __slots__ = ()
    passes = _while_skipped("passes", lambda state: state.member.ticked.number + state.member.passes_ahead)
    dt = _while_skipped("dt", lambda state: state.member.ticked.dt)


def type_name(agent: object) -> str:
    return "int" if isinstance(agent, numbers.Integral) else type(agent).__name__


def serve(members: Sequence[Member], this_frame: Frame, nearby: Nearby, errors: list[Exception]) -> None:
    """Tick those that are due."""
    frame, dt, indexes = this_frame.number, this_frame.dt, nearby.indexes
    last_frame = frame - 1
    for member in members:
        if (state := member.skipped) is not None:
            if (now := state.now + dt) < member.skips_until and frame < member.skips_until_frame:
                if indexes:
                    nearby.refresh(member)
                member.ticked = this_frame
                state.now = now
                continue
            member.end_skipping()
        if member.due_in <= frame:
            if indexes:
                nearby.refresh(member)
            seconds = dt if member.ticked.number == last_frame else this_frame.now - member.ticked.now
            member.ticked = this_frame
            if member.every > 1:
                member.schedule(frame)
            try:
                member.brain.tick(seconds)
            except Exception as error:
                errors.append(error)
            if indexes:
                nearby.refresh(member)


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
