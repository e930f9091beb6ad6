"""Takes a story's steps on a harness, one by one."""

from collections.abc import Mapping
from typing import Any

from ..runtime import Archetype
from .expecting import Miss, first_miss
from .harness import Harness
from .story import MOST_TICKS, Expect, Finish, Reseed, Send, Set, Step, Story, Ticks, Turns, Wait, ticks_in
from .things import as_things

MOST_EVENTS = 200_000


def first_error(harness: Harness) -> str:
    return next(event.name for event in harness.events if event.kind == "error")


def _set_up(archetype: Archetype, name: str) -> Mapping[str, Any]:
    try:
        made = archetype._blueprint.names.functions[name]()
    except Exception as error:
        raise MissedError(Miss(f"the setup {name} raised {type(error).__name__}: {error}")) from None
    if not isinstance(made, Mapping) or not made.keys() <= {"agent", "world", "navigator"}:
        raise MissedError(Miss(f'the setup {name} must return a dict of "agent", "world" or "navigator"'))
    return made


class MissedError(Exception):
    def __init__(self, miss: Miss) -> None:
        self.miss = miss


class Player:
    """Takes a story's steps one by one, and raises `MissedError` at one that goes wrong."""

    def __init__(self, archetype: Archetype, story: Story) -> None:
        self.story = story
        self.harness = Harness(
            archetype,
            seed=story.seed,
            offset=story.offset,
            start_in=story.start_in,
            real_actions=story.real_actions,
            stand_ins=story.stand_ins,
            **(_set_up(archetype, story.setup) if story.setup else {}),
        )
        self.harness.set_clock(story.now, story.tick)
        self.harness.durations.update(story.durations)
        self._takes_turns = story.takes_turns
        self._ticks = 0
        self._ticks_due = 0
        """How many ticks the brain needs to react to the steps since the last tick."""
        self._events_checked = 0
        self._command: Any = None
        self._early = 0
        """How many of the first steps were taken before the start."""

    def begin(self) -> None:
        for name, value in self.story.agent.items():
            try:
                self.harness._set_input(name, as_things(value))
            except AttributeError as error:
                raise MissedError(Miss(f"cannot give the agent {name}: {error}")) from None
        self._set(self.story.given)
        # A stub that ends as the brain starts must be told before the start.
        for step in self.story.steps:
            if not (isinstance(step, Finish) and step.ahead):
                break
            self._finish(step)
        self._early = len(self.harness._director.endings_ahead)
        self.harness.start()
        self._check_errors()
        entered = {event.node for event in self.harness.events if event.kind == "enter"}
        for name in self.story.start_in:
            if self.harness.archetype.find(name).id not in entered:
                where = " and ".join(self.harness.active) or "no state"
                raise MissedError(Miss(f"cannot start in {name}, because the start leads to {where}"))

    def play(self, step: Step) -> None:
        match step:
            case Set():
                self._set(step.values)
                self._ticks_due = max(self._ticks_due, 1)
            case Send():
                fields = {"sender": step.sender, "failed": step.failed, "flags": step.flags}
                self.harness.send(step.name, step.data, delay=step.delay, **fields)
                self._ticks_due = max(self._ticks_due, 1)
            case Finish() if self._early:
                self._early -= 1
            case Finish():
                self._finish(step)
                self._ticks_due = max(self._ticks_due, 1 if self._takes_turns or step.ahead or step.on else 2)
            case Ticks():
                self._advance(step.count, self.story.dt if step.dt is None else step.dt)
            case Wait():
                self._advance(self._count(step.seconds), self._usual_dt)
            case Turns():
                self._advance(step.count, None)
            case Reseed():
                self.harness.reseed(step.seed)
            case Expect():
                self._expect(step)

    @property
    def _usual_dt(self) -> float | None:
        return None if self._takes_turns else self.story.dt

    def _count(self, seconds: float) -> int:
        return ticks_in(seconds, self._usual_dt or 1.0)

    def _set(self, values: Mapping[str, Any]) -> None:
        try:
            self.harness.set(values)
        except (ValueError, AttributeError) as error:
            raise MissedError(Miss(str(error))) from None

    def _finish(self, step: Finish) -> None:
        try:
            self.harness.finish(
                step.action, failed=step.failed, on=step.on, ahead=step.ahead, command=step.command
            )
        except LookupError as error:
            if not self._ticks_due:
                verb = "fail" if step.failed else "finish"
                raise MissedError(Miss(f"cannot {verb}: {error}", step.action)) from None
            self._advance(self._ticks_due, self._usual_dt)
            self._finish(step)

    def _advance(self, count: int, dt: float | None) -> None:
        """Take ticks or, with no `dt`, turns."""
        self._ticks += count
        if self._ticks > MOST_TICKS:
            raise MissedError(Miss(f"this story is longer than the limit of {MOST_TICKS:,} ticks"))
        self._ticks_due = 0
        for _ in range(count):
            if dt is None:
                self._command = self.harness.turn()
            else:
                self.harness.tick(dt)
            self._check_errors()

    def _check_errors(self) -> None:
        if self.harness.errors:
            raise MissedError(Miss(first_error(self.harness)))
        if len(self.harness.events) > MOST_EVENTS:
            raise MissedError(Miss(f"this story has more than the limit of {MOST_EVENTS:,} events"))

    def _expect(self, expect: Expect) -> None:
        self._advance(self._ticks_due, self._usual_dt)
        miss = self._miss(expect)
        for _ in range(self._count(expect.within or 0)):
            if miss is None:
                break
            miss = self._miss_a_tick_later(expect, miss)
        if miss is not None and expect.within:
            miss = miss._replace(sentence=f"within {expect.within:g} s, {miss.sentence}")
        for _ in range(self._count(expect.for_ or 0)):
            if miss is not None:
                break
            miss = self._miss_a_tick_later(expect, miss)
        if miss is not None:
            raise MissedError(miss)
        if expect.events or expect.no_events:
            self._events_checked = len(self.harness.events)

    def _miss(self, expect: Expect) -> Miss | None:
        events = self.harness.events[self._events_checked :] if expect.events or expect.no_events else ()
        return first_miss(expect, self.harness, events, self._command)

    def _miss_a_tick_later(self, expect: Expect, last: Miss | None) -> Miss | None:
        count = len(self.harness.events)
        self._advance(1, self._usual_dt)
        asks_for_values = expect.blackboard or expect.command is not None or expect.target is not None
        is_unchanged = count == len(self.harness.events) and not asks_for_values
        return last if is_unchanged else self._miss(expect)
