"""A utility selector's look at its behaviors, taken again."""

import bisect
import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ....expressions import Read
from ....model.definition import term_of
from ....rules.timers import TOLERANCE
from ...values import MOST_ITEMS
from ..guards import reads_of
from ..moment import Event, Outline
from ..picker import Scored, in_range
from ..replay import NotRecorded, Replay, ReplayScope, is_about_a_target, restored
from ..scoring_passes import Option, ScoringPass, behavior_replays, setting_replays
from ..wording import listed
from .editions import Difference, Editions, digest, same


class Past(NamedTuple):
    """What a selector had chosen before a look."""

    endings: Mapping[tuple[str, str], list[tuple[int, float]]]
    """By behavior and the `repr` of a target: how many looks had been taken, and the clock, at each end."""
    looks: int
    recent: tuple[tuple[str, Any], ...]
    known_since: float
    """The clock from which those are complete."""

    def ended(self, behavior: str, target: Any) -> float | None:
        endings = self.endings.get((behavior, repr(target)), [])
        earlier = bisect.bisect_right(endings, (self.looks, math.inf))
        return endings[earlier - 1][1] if earlier else None


@dataclasses.dataclass(frozen=True, slots=True)
class Choosing:
    node: str
    look: ScoringPass
    past: Past

    def judge(self, editions: Editions) -> Difference | None:
        selector = editions.once(_Selector, self.node)
        if selector.is_unchanged:
            return None
        look, recorded = self.look, _recorded_draw(self.look)
        draw = _Again(self, selector, editions).draw()
        winners = [] if not recorded else [_choice(look)]
        choices = [(each.behavior, each.target) for each in draw]
        is_certain = not (winners[0] in choices if winners else not choices)
        if not is_certain and _odds(draw, selector.edited) == _odds(recorded, look.utility):
            return None
        before = editions.recorded.nodes[winners[0][0]].name if winners else "nothing"
        names = dict.fromkeys(editions.edited.nodes[behavior].name for behavior, _ in choices)
        if list(names) == [before]:
            return Difference(before, f"{before} with another target", is_certain)
        return Difference(before, listed(names, "or"), is_certain)


def _choice(look: ScoringPass) -> tuple[str, Any]:
    if look.choice is not None:
        return look.choice["node"], look.choice["target"]
    return look.scored["running"], look.scored["running_target"]


def _recorded_draw(look: ScoringPass) -> list[Scored]:
    """A choice that stays is a draw of one."""
    if look.choice is not None:
        near = look.choice["candidates"]
        return [Scored(restored(total), behavior, target) for behavior, target, total in near]
    stays = look.scored["locked"] or (look.running is not None and look.running.total > 0)
    return [Scored(1.0, *_choice(look))] if stays else []


def _odds(draw: list[Scored], utility: Any) -> dict[str, float]:
    weights = [each.total if utility.pick == "weighted" else 1.0 for each in draw]
    return {repr(each[1:]): round(w / sum(weights), 9) for each, w in zip(draw, weights, strict=True)}


class _Selector:
    """Both editions of a selector, ready to be replayed."""

    def __init__(self, editions: Editions, id: str) -> None:
        recorded, self.edited = editions.recorded.nodes[id], editions.counterpart(id)
        old, new = _scoring(editions.recorded, recorded), _scoring(editions.edited, self.edited)
        self.unchanged = {behavior for behavior in new if new[behavior] == old.get(behavior)}
        self.is_unchanged = list(old.items()) == list(new.items()) and same(
            _rules(recorded), _rules(self.edited)
        )
        if self.is_unchanged:
            return
        self.recorded_replays = behavior_replays(editions.recorded, recorded)
        self.replays = behavior_replays(editions.edited, self.edited)
        self.settings = setting_replays(self.edited)
        self.targets = {b.id: Replay.of(term_of(b.for_each)) for b in self.edited.behaviors if b.for_each}
        self.same_targets = {
            b.id
            for b in recorded.behaviors
            if b.id in new and same(b.for_each, editions.counterpart(b.id).for_each)
        }
        self.own_reads = {
            name
            for replay in self.recorded_replays.values()
            for name, term in replay.reads.items()
            if is_about_a_target(term)
        }


def _rules(utility: Any) -> tuple[object, ...]:
    return utility.pick, utility.margin, tuple(behavior.force for behavior in utility.behaviors)


def _scoring(outline: Outline, utility: Any) -> dict[str, str]:
    def ranges(behavior: Any) -> Iterator[object]:
        for value in (term_of(consideration.value) for consideration in behavior.considerations):
            if isinstance(value, Read) and (declared := outline.blueprint.inputs.get(value.name)):
                yield declared.min, declared.max

    return {
        b.id: digest(
            (
                *(b.when, b.considerations, b.weight, b.for_each, b.cooldown, b.no_repeat),
                *(b.combine or utility.combine, *ranges(b)),
            )
        )
        for b in utility.behaviors
    }


class _Again:
    def __init__(self, choosing: Choosing, selector: _Selector, editions: Editions) -> None:
        self.look = look = choosing.look
        self.past = choosing.past
        self.selector = selector
        self.running = (look.scored["running"], look.scored["running_target"])
        reads = reads_of([*(event for option in look.options for event in option.events), look.scored])
        frame = look.moment.frame
        self.common = {
            **editions.new_entries,
            **look.moment.steady_values,
            "now": frame.now,
            "dt": frame.dt,
            **{name: value for name, value in reads.items() if name not in selector.own_reads},
        }

    def draw(self) -> list[Scored]:
        """A score that is unknown does not matter if the draw is the same at its least and at its most."""
        least, most, missing = [], [], None
        for behavior in self.selector.edited.behaviors:
            for target in self.targets(behavior):
                try:
                    low = high = self.total(behavior, target)
                except NotRecorded as error:
                    if (behavior.id, target) == self.running:
                        raise
                    missing, low = error, 0.0
                    high = behavior.weight if isinstance(behavior.weight, int | float) else math.inf
                least.append(Scored(low, behavior.id, target))
                most.append(Scored(high, behavior.id, target))
        draw = self.pick(least)
        if missing is not None and draw != self.pick(most):
            raise missing
        return draw

    def pick(self, scores: list[Scored]) -> list[Scored]:
        def setting(name: str) -> float:
            reads = {**self.common, **reads_of([self.look.margin, self.look.choice or {}])}
            return float(self.selector.settings[name].run(ReplayScope(reads)) or 0)

        is_locked = self.look.scored["locked"] and self.running[0] in self.selector.replays
        drawn = in_range(self.selector.edited, scores, setting, self.running, is_locked=is_locked)
        return [Scored(1.0, *self.running)] if drawn is None else drawn

    def targets(self, behavior: Any) -> list[Any]:
        if behavior.for_each is None:
            return [None]
        if behavior.id in self.selector.same_targets:
            return [option.target for option in self.look.options if option.behavior.id == behavior.id]
        targets = self.selector.targets[behavior.id].run(ReplayScope(self.common)) or []
        if not isinstance(targets, list | tuple) or len(targets) >= MOST_ITEMS:
            raise NotRecorded(f"the whole of {behavior.for_each.source}")
        return list(targets)

    def total(self, behavior: Any, target: Any) -> float:
        option = self.look.option(behavior.id, target)
        if option is not None and behavior.id in self.selector.unchanged:
            return option.total
        # A function that gave two answers in one score, for instance, cannot be replayed.
        if option and self.replayed(self.selector.recorded_replays, option.behavior, target) != option.total:
            raise NotRecorded(f"the score of {behavior.name}")
        return self.replayed(self.selector.replays, behavior, target)

    def replayed(self, replays: Mapping[str, Replay], behavior: Any, target: Any) -> float:
        offers = replays[behavior.id].run(_Scoring(self, behavior, target))
        return float(offers[0][0]) if offers else 0.0

    def may_choose(self, behavior: Any, target: Any) -> bool:
        if (behavior.id, target) == self.running:
            return True
        option, past, now = self.look.option(behavior.id, target), self.past, self.look.moment.frame.now
        if (
            option is not None
            and not option.failed_its_guard
            and same(_rest(option.behavior), _rest(behavior))
        ):
            return not option.is_resting
        if behavior.id in self.look.backing_off:
            raise NotRecorded(f"the back-off of {behavior.name}")
        ended, seconds = past.ended(behavior.id, target), behavior.cooldown
        if ended is None and past.known_since == -math.inf:
            return True
        if not isinstance(seconds, int | float) or (ended is None and now - past.known_since < seconds):
            raise NotRecorded(f"the cooldown of {behavior.name}")
        if ended is not None and now < ended + seconds - TOLERANCE:
            return False
        if behavior.no_repeat and (behavior.id, target) in past.recent[-behavior.no_repeat :]:
            return False
        if len(past.recent) < behavior.no_repeat and past.known_since > -math.inf:
            raise NotRecorded(f"what came before {behavior.name}")
        return True


def _rest(behavior: Any) -> tuple[object, object]:
    return behavior.cooldown, behavior.no_repeat


class _Scoring(ReplayScope):
    def __init__(self, again: _Again, behavior: Any, target: Any) -> None:
        option = again.look.option(behavior.id, target)
        alike = [other for other in again.look.options if other.target == target] + [option] * bool(option)
        super().__init__(again.common | reads_of(event for o in alike if o for event in o.events))
        self.again = again
        self.behavior = behavior
        self.target = target
        self.considerations = [_recorded_like(each, option) for each in behavior.considerations]

    def may_choose(self, *_: object) -> bool:
        return self.again.may_choose(self.behavior, self.target)


def _recorded_like(consideration: Any, option: Option | None) -> Event:
    """Return what is known of a consideration's Python functions: where they were called, what they gave."""
    if option is not None and (callable(consideration.curve) or consideration.normalize):
        for recorded, event in zip(option.behavior.considerations, option.considerations, strict=False):
            has_its_curve = not callable(consideration.curve) or same(recorded.curve, consideration.curve)
            sources = [(c.value, c.min, c.max, c.normalize) for c in (recorded, consideration)]
            if has_its_curve and same(*sources):
                return event
    return {}
