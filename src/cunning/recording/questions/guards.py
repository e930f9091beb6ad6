"""Words a guard's value, and a rate that was not due."""

import functools
from collections.abc import Iterable, Mapping
from typing import Any

from ...decisions.timing import is_due, share_of
from ...expressions import Term, text_of
from ...model.definition import Rate
from ..frames import Event
from .moment import FARTHEST_SEARCH, Moment
from .replay import NotRecorded, Replay, ReplayScope
from .wording import with_values

Reads = Mapping[str, Any]


def reads_of(events: Iterable[Event]) -> dict[str, Any]:
    return {text: value for event in events for text, value in event.get("reads", {}).items()}


def value_of(term: Term, reads: Reads) -> bool | None:
    """Return a guard's value over recorded reads, or `None` if they do not settle it."""
    try:
        return bool(Replay.of(term).run(ReplayScope(reads)))
    except NotRecorded:
        return None


def result_of(term: Term, reads: Reads) -> Any:
    try:
        return Replay.of(term).run(ReplayScope(reads))
    except NotRecorded:
        return None


def guard_text(term: Term, reads: Reads, *, value: bool) -> str:
    return f"`{text_of(term)}` was {str(value).lower()}{values_read(term, reads)}"


def values_read(term: Term, reads: Reads) -> str:
    """Say ` (distance = 2)`."""
    return with_values({name: reads[name] for name in Replay.of(term).reads if name in reads}, text_of(term))


def clock(offset: int, brain_tick: int, now: float, dt: float) -> dict[str, Any]:
    return {"fact:tick": brain_tick + offset, "fact:share": share_of(offset), "now": now, "dt": dt}


@functools.lru_cache(maxsize=256)
def _due_replay(rate: Rate) -> Replay:
    return Replay.of(is_due(rate))


def is_due_on(moment: Moment, rate: Rate) -> bool:
    frame = moment.frame
    reads = moment.steady_values | clock(frame.offset, frame.brain_tick, frame.now, frame.dt)
    return bool(_due_replay(rate).run(ReplayScope(reads)))


def next_due(moment: Moment, rate: Rate) -> str:
    """Say `next at 130`. Past the end of the recording, the agent is taken to go on at its last pace."""
    replay = _due_replay(rate)

    def is_due_at(brain_tick: int, now: float, dt: float) -> bool:
        reads = moment.steady_values | clock(moment.frame.offset, brain_tick, now, dt)
        return bool(replay.run(ReplayScope(reads)))

    before, last = moment.previous, moment.frame
    try:
        for frame in moment.later():
            if frame.brain_tick != last.brain_tick and is_due_at(frame.brain_tick, frame.now, frame.dt):
                return f"next at {frame.tick}"
            before, last = last, frame
        pace = last.tick - before.tick if before else 1
        for steps in range(1, FARTHEST_SEARCH):
            if is_due_at(last.brain_tick + steps, last.now + steps * last.dt, last.dt):
                return f"next at {last.tick + steps * pace}"
    except NotRecorded:
        pass
    return "when it next is, is unknown"
