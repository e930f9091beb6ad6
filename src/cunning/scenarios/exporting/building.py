"""Writes a story while playing it, and corrects it wherever the brain departs from the recording.

A recording holds neither the seed nor the inside of the game's actions, so some steps are found by trial.
"""

import collections
import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...model import State
from ...model.calls import Call
from ...runtime.tooling import runs_of
from ..harness import objection
from ..player import MissedError, Player
from ..story import Expect, Finish, Reseed, Set, Step, Story, Ticks
from ..things import label_of
from .facts import Facts

MOST_TICKS_TRIED = 1_000_000
_SEEDS_TRIED = 48
_ENDINGS_TRIED = 16
_DECIMALS = 3


class Guess(NamedTuple):
    """How one tick is written."""

    is_exact: bool = False
    """Whether numbers keep all their digits."""
    writes_early: bool = False
    """Whether what actions wrote to the blackboard in this tick is set before it."""
    unusual: tuple[str, ...] = ()
    """The actions that end at the less likely of two moments."""
    seed: int | None = None


class MismatchError(Exception):
    """The harness's brain did not do what the recorded one did in the frame `index`."""

    def __init__(self, index: int, sentence: str) -> None:
        super().__init__(sentence)
        self.index = index


class StoryBuilder:
    """Writes the frames from `first` on, with expectations. Earlier ones only lead up to them."""

    def __init__(self, facts: Facts, name: str, first: int) -> None:
        self.facts, self.name, self.first = facts, name, first
        self.dt = collections.Counter(frame.dt for frame in facts.frames).most_common(1)[0][0] or 1.0
        self.ticks_tried = 0

    def story(self, start: int, *, is_dense: bool = False) -> Story:
        """Begin where the frame `start` ended or, for -1, at the first tick; or raise a `MismatchError`."""
        frames = range(len(self.facts.frames)) if is_dense else ()
        guesses = dict.fromkeys(frames, Guess(is_exact=True))
        untried: dict[int, Iterator[Guess]] = {}
        while True:
            try:
                return _Attempt(self, guesses).story(start)
            except MismatchError as mismatch:
                guess = next(untried.setdefault(mismatch.index, self._guesses(mismatch.index, start)), None)
                if self.ticks_tried > MOST_TICKS_TRIED:
                    raise MismatchError(
                        mismatch.index, f"the limit of {MOST_TICKS_TRIED:,} trial ticks"
                    ) from None
                if guess is None:
                    raise
                guesses[mismatch.index] = guess

    def _guesses(self, index: int, start: int) -> Iterator[Guess]:
        seeds = range(1, _SEEDS_TRIED) if self.facts.may_draw(index) or index == start else ()
        yield Guess()
        yield from (Guess(seed=seed) for seed in seeds)
        ambiguous = self.facts.ambiguous_ends(index)
        some = (ids for count in range(len(ambiguous)) for ids in itertools.combinations(ambiguous, count))
        endings = [*itertools.islice(some, _ENDINGS_TRIED), tuple(ambiguous)]
        for seed, writes_early, unusual in itertools.product((None, *seeds[:6]), (False, True), endings):
            yield Guess(True, writes_early, unusual, seed)


class _Attempt:
    def __init__(self, builder: StoryBuilder, guesses: dict[int, Guess]) -> None:
        self.builder, self.facts, self.guesses = builder, builder.facts, guesses
        self.steps: list[Step] = []
        self.given: dict[str, Any] = {}

    def story(self, start: int) -> Story:
        index = max(start, 0)
        try:
            story = self._begin(start)
            for index in range(max(start, 0) + 1, len(self.facts.frames)):
                if index in self.guesses or self.facts.is_eventful(index):
                    self._set_up_tick(index, self.guesses.get(index, Guess()))
                self._tick(index)
        except MissedError as missed:
            raise MismatchError(index, missed.miss.sentence) from None
        return dataclasses.replace(story, steps=self.steps)

    def _begin(self, start: int) -> Story:
        facts, index = self.facts, max(start, 0)
        frame, guess = facts.frames[index], self.guesses.get(index, Guess())
        defaults = {key: entry.default for key, entry in facts.archetype.blackboard.items()}
        given = self._new_values(facts.values(index), guess) | self._entries(start, index, defaults, guess)
        story = Story(
            self.builder.name, (), given, seed=guess.seed or 0, dt=self.builder.dt, offset=frame.offset
        )
        if start < 0:
            # The actions that end as the brain starts must come first.
            steps = sorted(
                facts.ends_and_messages(0, guess.unusual), key=lambda step: not isinstance(step, Finish)
            )
            story = dataclasses.replace(story, steps=steps)
        else:
            states = [id for id in frame.running if isinstance(facts.nodes.get(id), State)]
            innermost = [id for id in states if not any(other.startswith(f"{id}/") for other in states)]
            story = dataclasses.replace(story, start_in=innermost, now=frame.now, tick=frame.brain_tick)
        self.player = Player(facts.archetype, story)
        self.player.begin()
        for step in story.steps:
            self._play(step)
        if start < 0:
            self._tick(0)
        else:
            self._compare(start)
        return story

    def _set_up_tick(self, index: int, guess: Guess) -> None:
        held = self.player.harness.brain.blackboard
        entries = self._entries(index if guess.writes_early else index - 1, index, held, guess)
        if values := self._new_values(self.facts.values(index), guess) | entries:
            self._play(Set(values))
        if guess.seed is not None:
            self._play(Reseed(guess.seed))
        for step in self.facts.ends_and_messages(index, guess.unusual):
            self._play(step)

    def _new_values(self, values: dict[str, Any], guess: Guess) -> dict[str, Any]:
        allowed = self._allowed(values, guess)
        new = {name: value for name, value in allowed.items() if not _is_in(self.given, name, value)}
        self.given |= new
        return new

    def _entries(self, index: int, read_in: int, held: dict[str, Any], guess: Guess) -> dict[str, Any]:
        """Return the entries that the game has changed, which stubs do not."""
        recorded = self.facts.blackboard(index, read_in)
        differing = {key: value for key, value in recorded.items() if not _is_in(held, key, _plain(value))}
        return {k: v for k, v in self._allowed(differing, guess).items() if not _is_in(held, k, v)}

    def _allowed(self, values: dict[str, Any], guess: Guess) -> dict[str, Any]:
        """A game may leave a declared range, but a story may not."""
        archetype, allowed = self.facts.archetype, {}
        for name, recorded in values.items():
            value = _plain(recorded, None if guess.is_exact else _DECIMALS)
            declared = archetype.inputs.get(name) or archetype.blackboard.get(name)
            if declared is not None and type(value) in (int, float):
                value = value if declared.min is None else max(value, declared.min)
                value = value if declared.max is None else min(value, declared.max)
            if objection(archetype, name, value) is None:
                allowed[name] = value
        return allowed

    def _play(self, step: Step) -> None:
        self.player.play(step)
        last = self.steps[-1] if self.steps else None
        if isinstance(step, Ticks) and isinstance(last, Ticks) and step.dt == last.dt:
            self.steps[-1] = Ticks(last.count + step.count, step.dt)
        else:
            self.steps.append(step)

    def _tick(self, index: int) -> None:
        facts, builder, frame = self.facts, self.builder, self.facts.frames[index]
        builder.ticks_tried += 1
        self._play(Ticks(1, None if frame.dt == builder.dt else frame.dt))
        self._compare(index)
        if index < builder.first:
            return
        is_an_end = index in (builder.first, len(facts.frames) - 1)
        has_moved = is_an_end or frame.active != facts.frames[index - 1].active
        if has_moved or facts.events(index, "start"):
            calls = (facts.nodes.get(id) for id in frame.running)
            words = list(dict.fromkeys(call.word for call in calls if isinstance(call, Call)))
            if frame.active or words:
                self._play(Expect(in_=frame.active, running=words))

    def _compare(self, index: int) -> None:
        harness, wanted = self.player.harness, self.facts.running(index)
        found = {run.plan.id for run in runs_of(harness.brain)}
        if found != wanted:
            missing = sorted(wanted - found, key=len)
            sentence = f"{missing[0]} does not run" if missing else f"{min(found - wanted, key=len)} runs"
            raise MismatchError(index, f"with stubs, {sentence}")
        for id, target in self.facts.targets(index).items():
            if label_of(_rounded(harness._log.chosen_targets.get(id))) != label_of(_rounded(target)):
                raise MismatchError(index, f"with stubs, {id} has another target than {label_of(target)}")
        if ahead := harness.script.endings_ahead:
            raise MismatchError(index, f"with stubs, {ahead[0].action} does not start")


def _is_in(values: dict[str, Any], name: str, value: Any) -> bool:
    return name in values and _plain(values[name]) == value


def _rounded(value: Any) -> Any:
    return _plain(value, _DECIMALS)


def _plain(value: Any, decimals: int | None = None) -> Any:
    """Return bare lists and dicts, which compare by all that they hold."""
    if isinstance(value, list | tuple):
        return [_plain(item, decimals) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item, decimals) for key, item in value.items()}
    return round(value, decimals) if isinstance(value, float) and decimals is not None else value
