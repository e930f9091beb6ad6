"""Finds a layer or a selector that keeps switching between two choices."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .... import model
from ..moment import Moment
from ..survey.census import Census, Edition
from ..survey.tally import Tally
from ..wording import name_of
from .cause import Cause, Detector, is_ignored

FEWEST_SWITCHES = 6
LONGEST_STAY = 0.55
"""In seconds. A stay of one or two steps is also short, however long a step is."""
_LONGEST_STAY_IN_STEPS = 2

_CURES = {
    model.Utility: "a margin or a cooldown would steady it",
    model.ReactiveSelector: "a cooldown, or a gap between its thresholds, would steady it",
}


@dataclass
class _Streak:
    pair: tuple[Any, Any]
    first: Moment
    last: Moment
    switches: int = 1


class FlipFlops(Detector):
    def __init__(self) -> None:
        self._all: list[tuple[Edition, Any, _Streak]] = []

    def begin(self, edition: Edition) -> None:
        super().begin(edition)
        self._running: dict[str, float] = {}
        self._held: dict[str, tuple[Any, float, int]] = {}
        """For each chooser: its choice, and the clock and step at which that began."""
        self._streaks: dict[str, _Streak] = {}

    def see(self, moment: Moment) -> None:
        if moment.running == self._running:
            return
        self._running, frame, outline = moment.running, moment.frame, moment.outline
        before, self._held = self._held, {}
        for id in moment.running:
            chooser = outline.parents.get(id)
            if not _chooses(chooser, choice := outline.nodes.get(id)):
                continue
            assert chooser is not None
            old, since, step = self._held[chooser.id] = before.get(
                chooser.id, (choice, frame.now, frame.brain_tick)
            )
            if old.id != id:
                self._held[chooser.id] = (choice, frame.now, frame.brain_tick)
                is_brief = (
                    frame.now - since <= LONGEST_STAY or frame.brain_tick - step <= _LONGEST_STAY_IN_STEPS
                )
                self._switch(moment, chooser, (old, choice), is_brief=is_brief)
        self._streaks = {id: streak for id, streak in self._streaks.items() if id in self._held}

    def _switch(self, moment: Moment, chooser: Any, pair: tuple[Any, Any], *, is_brief: bool) -> None:
        streak = self._streaks.pop(chooser.id, None)
        if _ran_its_course(moment, chooser, pair[0]):
            return
        if streak is None or not is_brief or {n.id for n in streak.pair} != {n.id for n in pair}:
            streak = _Streak(pair, moment, moment)
        else:
            streak.switches, streak.last = streak.switches + 1, moment
        self._streaks[chooser.id] = streak
        if streak.switches == FEWEST_SWITCHES:
            self._all.append((self.edition, chooser, streak))

    def causes(self, census: Census) -> Iterator[Cause]:
        for edition, chooser, streak in self._all:
            if is_ignored("flip-flop", chooser, *streak.pair):
                continue
            first, second = (node.path if node.id == node.path else name_of(node) for node in streak.pair)
            cure = _CURES.get(type(chooser), "a gap between the two guards, or `after`, would steady it")
            text = f"switched between {first} and {second} {streak.switches:,} times in a row; {cure}"
            when, pair = Tally.between(streak.first, streak.last, streak.switches), streak.pair
            detail = frozenset(node.id for node in pair)
            yield Cause("flip-flop", edition, chooser.id, text, when, part=pair[0], detail=detail)


def _chooses(parent: Any, child: Any) -> bool:
    if isinstance(child, model.State):
        return not parent.parallel
    return isinstance(parent, model.Utility | model.ReactiveSelector)


def _ran_its_course(moment: Moment, chooser: Any, old: Any) -> bool:
    """Taking turns by `done`, by a timer or by ending is what the designer asked for."""
    if isinstance(chooser, model.Utility):
        return all(event["running"] is None for event in moment.events("scored", node=chooser.id))
    if isinstance(chooser, model.ReactiveSelector):
        stops = (event for event in moment.events_inside(old) if event["kind"] == "stop")
        return any(event["status"] == "SUCCEEDED" for event in stops)
    fired = (
        moment.cause("exit", moment.outline.vertices[old.id]) if old.id in moment.outline.vertices else None
    )
    transition = moment.outline.transition(fired) if fired else None
    return transition is not None and bool(
        transition.definition.done or transition.definition.after is not None
    )
