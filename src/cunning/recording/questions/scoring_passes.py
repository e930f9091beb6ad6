"""One look of a utility selector at its behaviors, and how it comes out with one value changed."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...decisions.scoring import score_behaviors, score_target
from ...expressions import Term
from ...model.definition import term_of
from .guards import reads_of
from .moment import Event, Moment, Outline
from .picker import Scored, in_range
from .replay import NotRecorded, Replay, ReplayScope, Supposing, is_about_a_target, restored

_RESTING = ("its cooldown", "no_repeat", "back_off")
_VERDICTS = ("veto", "invalid", "score")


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
    def is_resting(self) -> bool:
        return self.verdict["kind"] == "veto" and self.verdict["by"] in _RESTING

    @property
    def failed_its_guard(self) -> bool:
        return self.verdict["kind"] == "veto" and not self.is_resting and not self.considerations


class ScoringPass:
    """The last look of a tick or, with `choosing`, the last that chose that behavior."""

    def __init__(self, moment: Moment, utility: Any, choosing: str | None = None) -> None:
        self.moment = moment
        self.utility = utility
        behaviors = {behavior.id: behavior for behavior in utility.behaviors}
        events = [e for e in moment.frame.events if e["node"] in behaviors or e["node"] == utility.id]
        if choosing is not None:
            chosen = max(i for i, e in enumerate(events) if e["kind"] == "choice" and e["node"] == choosing)
            events = events[: chosen + 1]
        *earlier, end = [index for index, event in enumerate(events) if event["kind"] == "scored"]
        during = events[earlier[-1] + 1 if earlier else 0 : end]
        self.scored = events[end]
        self.choice = next((event for event in events[end:] if event["kind"] == "choice"), None)
        self.lock = next((e for e in reversed(during) if e["kind"] == "held" and self.scored["locked"]), None)
        self.margin = next((event for event in events[end:] if event["kind"] == "margin"), {})
        self.backing_off = self.scored.get("backing_off", ())
        """The behaviors that had a target which kept failing."""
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

    @property
    def running(self) -> Option | None:
        return self.option(self.scored["running"], self.scored["running_target"])

    @property
    def winner(self) -> Option | None:
        """What runs after this look."""
        if self.choice is not None:
            return self.option(self.choice["node"], self.choice["target"])
        return self.running

    @cached_property
    def replays(self) -> dict[str, Replay]:
        return behavior_replays(self.moment.outline, self.utility)

    @cached_property
    def terms(self) -> dict[str, Term]:
        return {name: term for replay in self.replays.values() for name, term in replay.reads.items()}

    @cached_property
    def _common_reads(self) -> dict[str, Any]:
        reads = reads_of([*(event for option in self.options for event in option.events), self.scored])
        common = {name for name in reads if name in self.terms and not is_about_a_target(self.terms[name])}
        return {**self.moment.steady_values, **{name: reads[name] for name in common}}

    @cached_property
    def _reads(self) -> dict[Option, dict[str, Any]]:
        return {option: {**self._common_reads, **reads_of(option.events)} for option in self.options}

    def total_of(self, option: Option, change: Supposing) -> float:
        replay = self.replays[option.behavior.id]
        if change.name not in replay.reads or change.target not in (None, option.target):
            return option.total
        if option not in self._reproduced:
            raise NotRecorded(f"the score of {option.behavior.name}")
        return self._replayed(option, change)

    def _at_most(self, option: Option, change: Supposing, wanted: Any) -> float:
        """A rival whose score is unknown is taken at its best, which is its weight."""
        try:
            return self.total_of(option, change)
        except NotRecorded:
            weight = option.behavior.weight
            if option is self.running or option.behavior is wanted or not isinstance(weight, int | float):
                raise
            return weight

    def last_filter(self, option: Option) -> Callable[[Supposing], bool]:
        """Return whether the filter that vetoed an option passes with a change."""
        count = len(option.considerations)
        alone = option.behavior.considerations[count - 1 : count]
        replay = Replay(score_target("", alone, "product", self.moment.outline.blueprint.inputs))

        def passes(change: Supposing) -> bool:
            scope = _Scoring(self, option, self._reads[option], change)
            scope.considerations = option.considerations[-1:]
            return bool(replay.run(scope))

        return passes

    @cached_property
    def _reproduced(self) -> set[Option]:
        """A function that gave two answers in one score, for instance, cannot be replayed."""

        def is_reproduced(option: Option) -> bool:
            try:
                return self._replayed(option, None) == option.total
            except NotRecorded:
                return False

        return set(filter(is_reproduced, self.options))

    def _replayed(self, option: Option, change: Supposing | None) -> float:
        offers = self.replays[option.behavior.id].run(_Scoring(self, option, self._reads[option], change))
        return float(offers[0][0]) if offers else 0.0

    def was_rested(self, option: Option) -> bool:
        """Tell whether `cooldown`, `no_repeat` and `back_off` allowed an option."""
        if not option.failed_its_guard or option is self.running:
            return not option.is_resting
        if option.behavior.id in self.backing_off:
            raise NotRecorded(f"the back-off of {option.behavior.name}")
        if option.behavior.id not in self._perhaps_resting:
            return True
        raise NotRecorded(f"the cooldown of {option.behavior.name}")

    @cached_property
    def _perhaps_resting(self) -> set[str]:
        moment, resting = self.moment, set()
        for behavior in self.utility.behaviors:
            seconds = behavior.cooldown
            if (
                behavior.no_repeat
                or not isinstance(seconds, int | float)
                or moment.ran_within(behavior, seconds)
            ):
                resting.add(behavior.id)
        return resting

    @cached_property
    def _settings(self) -> dict[str, Replay]:
        return setting_replays(self.utility)

    def setting(self, name: str, change: Supposing | None = None) -> float:
        reads = {**self._common_reads, **reads_of([self.margin])}
        return float(self._settings[name].run(ReplayScope(reads, change)) or 0)

    def in_range(self, change: Supposing, wanted: Any) -> Sequence[str]:
        """Return the behaviors among which a new choice would have been drawn."""
        drawn = in_range(
            self.utility,
            [Scored(self._at_most(o, change, wanted), o.behavior.id, o.target) for o in self.options],
            lambda name: self.setting(name, change),
            (self.scored["running"], self.scored["running_target"]),
            is_locked=self.lock is not None,
        )
        return [each.behavior for each in drawn or ()]


def behavior_replays(outline: Outline, utility: Any) -> dict[str, Replay]:
    whole = score_behaviors(utility, outline.blueprint.inputs, utility.behaviors)
    return {
        behavior.id: Replay(dataclasses.replace(whole, body=(statement,)))
        for behavior, statement in zip(utility.behaviors, whole.body, strict=True)
    }


def setting_replays(utility: Any) -> dict[str, Replay]:
    within = getattr(utility.pick, "within", 0)
    return {"margin": Replay.of(term_of(utility.margin)), "within": Replay.of(term_of(within))}


class _Scoring(ReplayScope):
    def __init__(
        self, look: ScoringPass, option: Option, reads: dict[str, Any], change: Supposing | None
    ) -> None:
        super().__init__(reads, change)
        self.look = look
        self.option = option
        self.target = option.target
        self.considerations = option.considerations

    def may_choose(self, *_: object) -> bool:
        return self.look.was_rested(self.option)
