"""What a director keeps about each brain and each group, and the loop that ticks the brains."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from .brain import Brain
from .status import RUNNING
from .ticking import BUSY


@dataclass(slots=True, eq=False)
class Member:
    brain: Brain
    number: int
    group: Hashable
    every: int
    ticked_in: int
    ticked_at: float
    phase: int
    """Which of the frames of its rate it is ticked in."""
    due_in: int = 0
    is_leaving: bool = False

    def schedule(self, frame: int) -> None:
        """Make it due in its first frame after this one."""
        self.due_in = frame + self.every - (frame + self.phase) % self.every


class MemberIndex:
    """Members by one key each, in the order that they were put in."""

    def __init__(self) -> None:
        self._by_key: dict[Hashable, dict[Member, None]] = {}
        self._key_of: dict[Member, Hashable] = {}

    def __getitem__(self, key: Hashable) -> dict[Member, None]:
        return self._by_key.get(key, {})

    def put(self, member: Member, key: Hashable) -> None:
        hash(key)
        self.discard(member)
        self._key_of[member] = key
        self._by_key.setdefault(key, {})[member] = None

    def discard(self, member: Member) -> None:
        if member in self._key_of:
            key = self._key_of.pop(member)
            self[key].pop(member, None)
            if not self[key]:
                self._by_key.pop(key, None)


def serve(members: Sequence[Member], frame: int, now: float, dt: float, errors: list[Exception]) -> None:
    """Tick those that are due. The quiet case of `Brain.tick` is spelled out here, to save a call each."""
    last_frame = frame - 1
    for member in members:
        if member.due_in > frame or member.is_leaving:
            continue
        seconds = dt if member.ticked_in == last_frame else now - member.ticked_at
        member.ticked_in = frame
        member.ticked_at = now
        if member.every > 1:
            member.schedule(frame)
        brain = member.brain
        root = brain._root
        try:
            if brain._mode or root is None or brain._inbox or brain._delayed or brain._watchers:
                brain.tick(seconds)
                continue
            brain._mode = BUSY
            brain._dt = seconds
            brain.now += seconds
            brain._pass += 1
            try:
                status = root.update()
                if status is not RUNNING or brain._ledger is not None:
                    brain._note_status(status)
                    brain._wrap_up()
            except BaseException as error:
                brain._recover_from(error)
                raise
            finally:
                brain._mode -= BUSY
        except Exception as error:
            errors.append(error)


class GroupBlackboard(dict[str, Any]):
    """Nothing declares a group's entries, so one that nobody has set yet reads as `None`."""

    def __missing__(self, key: str) -> None:
        return None


def checked_rate(every: Any) -> int:
    if not isinstance(every, int) or every < 1:
        raise ValueError(f"every is a whole number of frames, 1 or more, not {every!r}")
    return every
