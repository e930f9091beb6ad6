"""What a director keeps about each brain and each group, and how it finds those in range."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..brain.brain import Brain
from ..core.messages import Message
from ..core.ticking import Runner
from ..core.tokens import Tokens

if TYPE_CHECKING:
    from .director import Director
    from .nearby import Nearby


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
    resting: Runner | None = None
    """Its brain's state, while `serve` need only move the clock, in every frame."""
    rests_until: float = 0.0
    rests_until_pass: int = 0

    @property
    def is_leaving(self) -> bool:
        return self.due_in == math.inf

    def schedule(self, frame: int) -> None:
        """Make it due in its first frame after this one."""
        if not self.is_leaving:
            self.due_in = frame + self.every - (frame + self.phase) % self.every

    def let_rest(self) -> None:
        state, frame = self.brain._state, self.director._frame
        if self.every == 1 and self.ticked_in == frame and self.due_in <= frame + 1:
            self.rests_until, self.rests_until_pass = state.rest.until, state.rest.until_pass
            self.resting = state
            if state.inbox:
                # Another thread has just sent a message.
                self.resting = None

    @property
    def tokens(self) -> Tokens:
        return self.director._tokens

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
        message._sent_in += director._is_ticking and self.ticked_in < director._frame >= self.due_in
        if not self.brain.paused:
            message._due += director.now - self.ticked_at

    def frame_jobs(self) -> list[tuple[int, Callable[[], None]]] | None:
        return self.director._frame_jobs if self.director._is_ticking else None

    def lag(self) -> float:
        return self.director.now - self.ticked_at

    def tick_soon(self) -> None:
        director = self.director
        if self.is_leaving:
            return
        self.due_in = min(self.due_in, director._frame + 1)
        if director.budget is not None and not director._is_ticking:
            director._members, director._queue = {self.brain: self, **director._members}, None


def type_name(agent: object) -> str:
    return "int" if isinstance(agent, numbers.Integral) else type(agent).__name__


def serve(
    members: Sequence[Member], frame: int, now: float, dt: float, nearby: Nearby, errors: list[Exception]
) -> None:
    """Tick those that are due."""
    last_frame, indexes = frame - 1, nearby.indexes
    for member in members:
        state = member.resting
        if (
            state is not None
            and (then := state.now + dt) < member.rests_until
            and (passes := state.passes + 1) < member.rests_until_pass
        ):
            # As `Brain.tick` would. The call alone would double what a waiting NPC costs.
            if indexes:
                nearby.refresh(member)
            member.ticked_in = frame
            member.ticked_at = now
            state.now = then
            state.passes = passes
            state.dt = dt
        elif member.due_in <= frame:
            if indexes:
                nearby.refresh(member)
            seconds = dt if member.ticked_in == last_frame else now - member.ticked_at
            member.ticked_in = frame
            member.ticked_at = now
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
