"""Takes a story's steps, one by one, on a harness for each member of its cast."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..runtime import Archetype
from ..runtime.tooling import state_of
from .expecting import Miss, first_miss, is_like, miss_in_holders
from .harness import Harness
from .story import (
    MOST_TICKS,
    SOLO,
    Broadcast,
    ByMember,
    Cast,
    Expect,
    Finish,
    Remove,
    Reseed,
    Send,
    Set,
    Step,
    Story,
    Ticks,
    Turns,
    Wait,
    cast_of,
    ticks_in,
)
from .stubs import StubDirector

MOST_EVENTS = 200_000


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

    def __init__(self, tested: Archetype | Cast, story: Story) -> None:
        self.story, self.cast = story, cast_of(tested)
        self.parts = story.members or {SOLO: story}
        """The settings and steps of each member."""
        self.director = StubDirector(story.tokens)
        self.director.capacities.closes_only_text = story.is_early_export
        made = dict(_set_up(next(iter(self.cast.values())).archetype, story.setup)) if story.setup else {}
        agents = made.pop("agent", {}) if story.members else {SOLO: made.pop("agent", None)}
        if not isinstance(agents, Mapping) or not agents.keys() <= self.cast.keys():
            raise MissedError(
                Miss(f'the "agent" of the setup {story.setup} must be a dict by the cast\'s names')
            )
        self.harnesses = {name: self._harness(name, agent=agents.get(name), **made) for name in self.cast}
        self.harness = next(iter(self.harnesses.values()))
        self._takes_turns = story.takes_turns
        self._ticks = 0
        self._ticks_due = 0
        """How many ticks the brains need to react to the steps since the last tick."""
        self._events_checked = dict.fromkeys(self.cast, 0)
        self._early = 0
        """How many of the first endings were told before the start."""

    def _harness(self, name: str, **made: Any) -> Harness:
        part, (archetype, group) = self.parts[name], self.cast[name]
        harness = Harness(
            archetype,
            seed=self.story.seed + list(self.cast).index(name),
            offset=part.offset,
            start_in=part.start_in,
            real_actions=part.real_actions,
            stand_ins=part.stand_ins,
            director=self.director,
            name=name,
            group=group,
            **made,
        )
        harness.set_clock(part.now, part.tick)
        harness.durations.update(part.durations)
        return harness

    @property
    def tick_number(self) -> int:
        return max(state_of(harness.brain).tick_number for harness in self.harnesses.values())

    def begin(self) -> None:
        for member, harness in self.harnesses.items():
            for name, value in self.parts[member].agent.items():
                try:
                    harness._set_input(name, harness.as_things(value))
                except AttributeError as error:
                    raise MissedError(Miss(f"cannot give the agent {name}: {error}", member=member)) from None
            self._set(harness, self.parts[member].given)
        # A stub that ends as the brain starts must be told before the start.
        for member, step in (each for whole in self.story.steps for each in _by_member(whole)):
            if not (isinstance(step, Finish) and step.ahead):
                break
            self._finish(self.harnesses[member], step)
            self._early += 1
        for harness in self.harnesses.values():
            self._start(harness)
        self._check_errors()
        for member, harness in self.harnesses.items():
            entered = {event.node for event in harness.events if event.kind == "enter"}
            for name in self.parts[member].start_in:
                if harness.archetype.find(name).id not in entered:
                    where = " and ".join(harness.active) or "no state"
                    sentence = f"cannot start in {name}, because the start leads to {where}"
                    raise MissedError(Miss(sentence, member=member))

    def play(self, whole: Step) -> None:
        for member, step in _by_member(whole):
            self._take(self.harnesses.get(member, self.harness), step)

    def _take(self, harness: Harness, step: Step) -> None:
        match step:
            case Set():
                self._set(harness, step.values)
            case Send():
                self._send(harness, step)
            case Remove():
                for member in step.members:
                    self._remove(self.harnesses[member])
                self._check_errors()
            case Finish() if self._early:
                self._early -= 1
            case Finish():
                self._finish(harness, step)
                self._ticks_due = max(self._ticks_due, 1 if self._takes_turns or step.ahead or step.on else 2)
            case Ticks():
                self._advance(step.count, self.story.dt if step.dt is None else step.dt)
            case Wait():
                self._advance(self._count(step.seconds), self._usual_dt)
            case Turns():
                self._advance(step.count, None)
            case Reseed():
                self._reseed(step.seed)
            case Expect():
                self._expect(step)
        if isinstance(step, Set | Send | Remove):
            self._ticks_due = max(self._ticks_due, 1)

    def check_endings(self) -> None:
        """An ending that was told `ahead`, and that no stub took, was of no effect."""
        for member, harness in self.harnesses.items():
            for ending in harness.script.endings_ahead:
                if not any(
                    e.kind == "start" and is_like(e, f"start {ending.action or e.name}", harness)
                    for e in harness.events
                ):
                    sentence = (
                        f'nothing read the ending told "ahead": {ending.action or "an action"} never started'
                    )
                    raise MissedError(Miss(sentence, ending.action, member=member))

    def end(self) -> None:
        """Give the game's actions their stop, and their clean-up."""
        for harness in self.harnesses.values():
            self._stop(harness)
        self._check_errors()

    @property
    def _usual_dt(self) -> float | None:
        return None if self._takes_turns else self.story.dt

    def _count(self, seconds: float) -> int:
        return ticks_in(seconds, self._usual_dt or 1.0)

    def _start(self, harness: Harness) -> None:
        harness.start()

    def _stop(self, harness: Harness) -> None:
        harness.brain.stop()

    def _reseed(self, seed: int) -> None:
        for index, harness in enumerate(self.harnesses.values()):
            harness.reseed(seed + index)

    def _set(self, harness: Harness, values: Mapping[str, Any]) -> None:
        try:
            harness.set(values)
        except (ValueError, AttributeError) as error:
            raise MissedError(Miss(str(error), member=harness.name)) from None

    def _send(self, harness: Harness, step: Send) -> None:
        fields = {key: value for key, value in vars(step).items() if key != "place"}
        if isinstance(step, Broadcast):
            self.director.broadcast(**{key: harness.as_things(value) for key, value in fields.items()})
        else:
            harness.send(**fields)

    def _remove(self, harness: Harness) -> None:
        self.director.remove(harness.brain)

    def _finish(self, harness: Harness, step: Finish) -> None:
        try:
            harness.finish(
                step.action, failed=step.failed, on=step.on, ahead=step.ahead, command=step.command
            )
        except LookupError as error:
            if not self._ticks_due:
                verb = "fail" if step.failed else "finish"
                raise MissedError(Miss(f"cannot {verb}: {error}", step.action, member=harness.name)) from None
            self._advance(self._ticks_due, self._usual_dt)
            self._finish(harness, step)

    def _advance(self, count: int, dt: float | None) -> None:
        """Take ticks or, with no `dt`, turns."""
        self._ticks += count
        if self._ticks > MOST_TICKS:
            raise MissedError(Miss(f"this story is longer than the limit of {MOST_TICKS:,} ticks"))
        self._ticks_due = 0
        for _ in range(count):
            self._tick(dt)
            self._check_errors()

    def _tick(self, dt: float | None) -> None:
        if dt is None:
            for harness in self.harnesses.values():
                harness.turn()
        elif self.story.members:
            self.director.tick(dt)
        else:
            self.harness.tick(dt)

    def _check_errors(self) -> None:
        for member, harness in self.harnesses.items():
            if harness.errors:
                error = next(event.name for event in harness.events if event.kind == "error")
                raise MissedError(Miss(error, member=member))
        if self._event_count > MOST_EVENTS:
            raise MissedError(Miss(f"this story has more than the limit of {MOST_EVENTS:,} events"))

    @property
    def _event_count(self) -> int:
        return sum(len(harness.events) for harness in self.harnesses.values())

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
        for member, own in self._parts_of(expect).items():
            if own.asks_for_events:
                self._events_checked[member] = len(self.harnesses[member].events)

    def _parts_of(self, expect: Expect) -> Mapping[str, Expect]:
        return expect.members if self.story.members else {SOLO: expect}

    def _miss(self, expect: Expect) -> Miss | None:
        for member, own in self._parts_of(expect).items():
            harness = self.harnesses[member]
            events = harness.events[self._events_checked[member] :] if own.asks_for_events else ()
            if miss := first_miss(own, harness, events):
                return miss._replace(member=member)
        return miss_in_holders(expect, self.harnesses)

    def _miss_a_tick_later(self, expect: Expect, last: Miss | None) -> Miss | None:
        count = self._event_count
        self._advance(1, self._usual_dt)
        parts = self._parts_of(expect).values()
        asks_for_values = any(e.blackboard or e.command is not None or e.target is not None for e in parts)
        is_unchanged = count == self._event_count and not asks_for_values and not expect.holders
        return last if is_unchanged else self._miss(expect)


def _by_member(step: Step) -> Sequence[tuple[str, Step]]:
    return step.steps if isinstance(step, ByMember) else [(SOLO, step)]
