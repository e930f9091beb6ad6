"""One scoring pass of a utility selector, and how it comes out with one value changed."""

import bisect
import copy
import dataclasses
import functools
import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from ...decisions.scoring import score_behaviors, score_target
from ...model.definition import term_of
from ..frames import Event
from ..outline import Outline
from .choice_history import ChoiceHistory, Past
from .guards import reads_of
from .moment import FARTHEST_SEARCH, Moment
from .picker import Scored, in_range
from .replay import NotRecorded, Override, Replay, ReplayScope, is_about_a_target, restored, same

_UNAVAILABLE = ("its cooldown", "no_repeat", "back_off")
_VERDICTS = ("veto", "invalid", "score")
_MOST_MIXES = 16
_LEAST_HISTORY = 1_000
"""In ticks."""


@dataclasses.dataclass(eq=False)
class Option:
    """A behavior and a target, as they were scored."""

    behavior: Any
    target: Any
    events: list[Event]

    @property
    def verdict(self) -> Event:
        return self.events[-1]

    @property
    def total(self) -> float:
        total = restored(self.verdict["total"]) if self.verdict["kind"] == "score" else 0
        return total if total > 0 else 0.0

    @property
    def considerations(self) -> list[Event]:
        return [event for event in self.events if event["kind"] == "consideration"]

    @property
    def is_unavailable(self) -> bool:
        return self.verdict["kind"] == "veto" and self.verdict["by"] in _UNAVAILABLE

    @property
    def failed_its_guard(self) -> bool:
        return self.verdict["kind"] == "veto" and not self.is_unavailable and not self.considerations


class SelectorReplays:
    """A selector in one edition, ready to be replayed."""

    def __init__(self, outline: Outline, id: str) -> None:
        self.utility = utility = outline.nodes[id]
        self.behaviors, self.settings = behavior_replays(outline, utility), setting_replays(utility)
        self.terms = {name: term for replay in self.behaviors.values() for name, term in replay.reads.items()}
        self.target_reads = {name for name, term in self.terms.items() if is_about_a_target(term)}


selector_replays = functools.lru_cache(maxsize=64)(SelectorReplays)


class ScoringPass:
    def __init__(self, moment: Moment, utility: Any, until: int | None = None) -> None:
        """Take the selector's last pass of a tick, up to and including the event whose index is `until`."""
        self.moment = moment
        self.utility = utility
        behaviors, events = {behavior.id: behavior for behavior in utility.behaviors}, moment.frame.events
        own = [(at, e) for at, e in enumerate(events) if e["node"] in behaviors or e["node"] == utility.id]
        ends = [-1, *(at for at, event in own if event["kind"] == "scored"), len(events)]
        number = bisect.bisect_right(ends, len(events) - 1 if until is None else until) - 1
        during = [event for at, event in own if ends[number - 1] < at < ends[number]]
        after = [event for at, event in own if ends[number] < at < ends[number + 1]]
        self.index, self.scored = ends[number], events[ends[number]]
        self.held = (self.scored["running"], self.scored["running_target"])
        """The behavior and target that were running."""
        self.choice = next((event for event in after if event["kind"] == "choice"), None)
        self.lock = next((e for e in reversed(during) if e["kind"] == "held" and self.scored["locked"]), None)
        self.margin = next((event for event in after if event["kind"] == "margin"), {})
        self._kept = [event for event in during if event["kind"] == "kept"]
        self.options: list[Option] = []
        for event in during:
            if event["kind"] in ("consideration", *_VERDICTS) and event["node"] in behaviors:
                last = self.options[-1] if self.options else None
                is_same = last and (last.behavior.id, last.target) == (event["node"], event["target"])
                if last is not None and is_same and last.verdict["kind"] not in _VERDICTS:
                    last.events.append(event)
                else:
                    self.options.append(Option(behaviors[event["node"]], event["target"], [event]))

    def option(self, behavior: str | None, target: Any) -> Option | None:
        return next((o for o in self.options if (o.behavior.id, o.target) == (behavior, target)), None)

    def kept(self, behavior: str) -> list[Any]:
        """Return the targets that were candidates only through `keep_target`."""
        return [event["target"] for event in self._kept if event["node"] == behavior]

    @property
    def running(self) -> Option | None:
        return self.option(*self.held)

    @property
    def winner(self) -> Option | None:
        """What runs after this pass."""
        if self.choice is not None:
            return self.option(self.choice["node"], self.choice["target"])
        running = self.running
        return running if running and (running.total or self.scored["locked"]) else None

    @cached_property
    def replays(self) -> SelectorReplays:
        return selector_replays(self.moment.outline, self.utility.id)

    @cached_property
    def past(self) -> Past:
        """Look far enough back for the longest cooldown."""
        moment, history = self.moment, ChoiceHistory()
        seconds = max(
            b.cooldown if isinstance(b.cooldown, int | float) else 0 for b in self.utility.behaviors
        )
        ticks = int(min(FARTHEST_SEARCH, _LEAST_HISTORY + 2 * seconds / (moment.frame.dt or 1e-9)))
        for frame in moment.recording.frames(moment.agent.id, moment.tick - ticks, moment.tick):
            pasts = dict(history.see(moment.at(frame)))
        return pasts[self.index]

    @cached_property
    def common_reads(self) -> dict[str, Any]:
        reads = reads_of([*(event for option in self.options for event in option.events), self.scored])
        shared = {name: value for name, value in reads.items() if name not in self.replays.target_reads}
        return self.moment.steady_values | shared

    @cached_property
    def _scopes(self) -> dict[Option, "ScoringScope"]:
        scopes = {option: ScoringScope(self, option.behavior, option.target) for option in self.options}
        return {option: scope for option, scope in scopes.items() if scope.is_reproduced()}

    def total_of(self, option: Option, change: Override) -> float:
        replay = self.replays.behaviors[option.behavior.id]
        if change.name not in replay.reads or change.target not in (None, option.target):
            return option.total
        if option not in self._scopes:
            raise NotRecorded(f"the score of {option.behavior.name}")
        return self._scopes[option].total(replay, change)

    def last_filter(self, option: Option) -> Callable[[Override], bool]:
        """Return whether the filter that vetoed an option passes with a change."""
        count = len(option.considerations)
        alone = option.behavior.considerations[count - 1 : count]
        replay = Replay(score_target("", alone, "product", self.moment.outline.blueprint.inputs))
        scope = ScoringScope(self, option.behavior, option.target)
        scope.considerations = option.considerations[-1:]
        return lambda change: bool(scope.offers(replay, change))

    def in_range(
        self,
        selector: SelectorReplays,
        scores: Iterable[Scored],
        known: dict[str, Any],
        change: Override | None = None,
    ) -> list[Scored] | None:
        """Return those among which a new choice would have been drawn, or `None` if the running one stays."""

        def setting(name: str) -> float:
            reads = known | self.common_reads | reads_of([self.margin, self.choice or {}])
            return float(selector.settings[name].run(ReplayScope(reads, change)) or 0)

        is_locked = self.scored["locked"] and self.held[0] in selector.behaviors
        return in_range(selector.utility, scores, setting, self.held, is_locked=is_locked)

    def draw_with(self, change: Override, goal: Callable[[list[Scored]], bool]) -> bool:
        """Tell whether the draw meets a goal. A choice that stays is a draw of one.

        A score that is unknown does not matter if the answer is the same at its least and at its most.
        """
        least, most, missing = [], [], None
        for option in self.options:
            try:
                low = high = self.total_of(option, change)
            except NotRecorded as error:
                weight = option.behavior.weight
                missing, low, high = error, 0.0, weight if isinstance(weight, int | float) else math.inf
            least.append(Scored(low, option.behavior.id, option.target))
            most.append(Scored(high, option.behavior.id, option.target))
        unknown = [at for at, pair in enumerate(zip(least, most, strict=True)) if pair[0] != pair[1]]
        # One at its most and the rest at their least, and the other way around, are the extremes for it.
        mixes = [
            [*rest[:at], one[at], *rest[at + 1 :]]
            for at in unknown[:_MOST_MIXES]
            for one, rest in ((most, least), (least, most))
        ]
        answers = {
            goal(self._draw(scores, change)) for scores in ([least, most, *mixes] if missing else [least])
        }
        if missing is not None and (len(answers) > 1 or unknown[_MOST_MIXES:]):
            raise missing
        return answers.pop()

    def under_a_lock(self) -> "ScoringPass":
        """Return the pass as it would have been had the running behavior been uninterruptible."""
        locked = copy.copy(self)
        locked.scored = {**self.scored, "locked": True}
        return locked

    def _draw(self, scores: list[Scored], change: Override | None) -> list[Scored]:
        draw = self.in_range(self.replays, scores, {}, change)
        if draw is None:
            return [Scored(1.0, *self.held)]
        return draw if self.utility.pick == "weighted" and draw[1:] else [s._replace(total=1.0) for s in draw]

    @cached_property
    def draw(self) -> list[Scored]:
        """Those among which it drew, each with its weight in the draw."""
        return self._draw([Scored(o.total, o.behavior.id, o.target) for o in self.options], None)

    def differs(self, change: Override) -> bool:
        """Tell whether a change alters the draw, or may."""
        try:
            return self.draw_with(change, lambda draw: draw != self.draw)
        except NotRecorded:
            return True

    @cached_property
    def all_reads(self) -> dict[str, Any]:
        events = (event for option in self.options for event in option.events)
        return reads_of([*events, self.scored, self.margin, self.choice or {}])


def behavior_replays(outline: Outline, utility: Any) -> dict[str, Replay]:
    whole = score_behaviors(utility, outline.blueprint.inputs, utility.behaviors)
    return {
        behavior.id: Replay(dataclasses.replace(whole, body=(statement,)))
        for behavior, statement in zip(utility.behaviors, whole.body, strict=True)
    }


def setting_replays(utility: Any) -> dict[str, Replay]:
    within = getattr(utility.pick, "within", 0)
    return {"margin": Replay.of(term_of(utility.margin)), "within": Replay.of(term_of(within))}


class ScoringScope(ReplayScope):
    """Scores a behavior again for one target. The behavior may be of another edition than the pass."""

    def __init__(self, scoring: ScoringPass, behavior: Any, target: Any) -> None:
        self.scoring, self.behavior = scoring, behavior
        self.option = option = scoring.option(behavior.id, target)
        alike = [other for other in scoring.options if other.target == target] + ([option] if option else [])
        super().__init__(scoring.common_reads | reads_of(event for each in alike for event in each.events))
        self.target = target
        self.considerations = [_recorded_like(each, option) for each in behavior.considerations]

    def offers(self, replay: Replay, change: Override | None) -> Any:
        self.override = change
        return replay.run(self)

    def total(self, replay: Replay, change: Override | None = None) -> float:
        return float(offers[0][0]) if (offers := self.offers(replay, change)) else 0.0

    def is_reproduced(self) -> bool:
        """A function that gave two answers in one score, for instance, cannot be replayed."""
        try:
            total = self.total(self.scoring.replays.behaviors[self.behavior.id])
        except NotRecorded:
            return False
        return self.option is not None and total == self.option.total

    def may_choose(self, *_: object) -> bool:
        scoring, behavior, option = self.scoring, self.behavior, self.option
        if (behavior.id, self.target) == scoring.held:
            return True
        if option and not option.failed_its_guard:
            limits = [(each.cooldown, each.no_repeat) for each in (option.behavior, behavior)]
            if option.behavior is behavior or same(*limits):
                return not option.is_unavailable
        if behavior.id in scoring.scored.get("backing_off", ()):
            raise NotRecorded(f"the back-off of {behavior.name}")
        is_limited = behavior.cooldown or behavior.no_repeat
        return not is_limited or scoring.past.allows(behavior, self.target, scoring.moment.frame.now)


def _recorded_like(consideration: Any, option: Option | None) -> Event:
    """Return what is known of a consideration's Python functions: where they were called, what they gave."""
    if option is not None and (callable(consideration.curve) or consideration.normalize):
        for recorded, event in zip(option.behavior.considerations, option.considerations, strict=False):
            has_its_curve = not callable(consideration.curve) or same(recorded.curve, consideration.curve)
            sources = [(c.value, c.min, c.max, c.normalize) for c in (recorded, consideration)]
            if has_its_curve and same(*sources):
                return event
    return {}
