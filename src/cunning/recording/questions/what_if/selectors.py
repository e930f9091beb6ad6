"""A utility selector's scoring pass, made again."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

from ....expressions import Read
from ....model.definition import term_of
from ...outline import Outline
from ...values import MOST_ITEMS
from ..picker import Scored
from ..replay import NotRecorded, Replay, ReplayScope, digest, restored, same
from ..scoring_passes import ScoringPass, ScoringScope, selector_replays
from ..wording import listed
from .editions import Difference, Editions, Unknown


@dataclasses.dataclass(frozen=True, slots=True)
class BehaviorChoice:
    node: str
    scoring: ScoringPass

    def judge(self, editions: Editions) -> Difference | None:
        selector = editions.once(_Selector, self.node)
        if selector.is_unchanged:
            return None
        scoring, recorded = self.scoring, _recorded_draw(self.scoring)
        draw = selector.draw(scoring, editions.known_at(scoring.moment))
        winners = [] if not recorded else [_choice(scoring)]
        choices = [(each.behavior, each.target) for each in draw]
        is_certain = not (winners[0] in choices if winners else not choices)
        if not is_certain and _odds(draw, selector.edited) == _odds(recorded, scoring.utility):
            return None
        before = editions.recorded.nodes[winners[0][0]].name if winners else "nothing"
        names = dict.fromkeys(editions.edited.nodes[behavior].name for behavior, _ in choices)
        if list(names) == [before] and choices == winners:
            # The same choice, which was only one of a draw, is now certain.
            return None
        if list(names) == [before]:
            target = "no" if choices[0][1] is None else "a" if winners[0][1] is None else "another"
            return Difference(before, f"{before} with {target} target", is_certain)
        return Difference(before, listed(names, "or"), is_certain)


def _choice(scoring: ScoringPass) -> tuple[str, Any]:
    if scoring.choice is not None:
        return scoring.choice["node"], scoring.choice["target"]
    return scoring.held


def _recorded_draw(scoring: ScoringPass) -> list[Scored]:
    """A choice that stays is a draw of one."""
    if scoring.choice is not None:
        near = scoring.choice["candidates"]
        return [Scored(restored(total), behavior, target) for behavior, target, total in near]
    stays = scoring.scored["locked"] or (scoring.running is not None and scoring.running.total > 0)
    return [Scored(1.0, *_choice(scoring))] if stays else []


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
        self.replays = selector_replays(editions.edited, id)
        self.targets = {b.id: Replay.of(term_of(b.for_each)) for b in self.edited.behaviors if b.for_each}
        self.same_targets = {
            b.id
            for b in recorded.behaviors
            if b.id in new and same(b.for_each, editions.counterpart(b.id).for_each)
        }

    def draw(self, scoring: ScoringPass, known: dict[str, Any]) -> list[Scored]:
        """A score that is unknown does not matter if the draw is the same at its least and at its most."""
        least, most, missing = [], [], None
        for behavior in self.edited.behaviors:
            for target in self._targets(scoring, behavior, known):
                try:
                    low = high = self._total(scoring, behavior, target, known)
                except NotRecorded as error:
                    if (behavior.id, target) == scoring.held:
                        raise
                    missing, low = error, 0.0
                    high = behavior.weight if isinstance(behavior.weight, int | float) else math.inf
                least.append(Scored(low, behavior.id, target))
                most.append(Scored(high, behavior.id, target))
        draw = scoring.in_range(self.replays, least, known)
        if missing is not None and draw != scoring.in_range(self.replays, most, known):
            raise missing
        return [Scored(1.0, *scoring.held)] if draw is None else draw

    def _targets(self, scoring: ScoringPass, behavior: Any, known: dict[str, Any]) -> list[Any]:
        if behavior.for_each is None:
            return [None]
        if behavior.id in self.same_targets:
            targets = [option.target for option in scoring.options if option.behavior.id == behavior.id]
            if not behavior.keep_target:
                kept = scoring.kept(behavior.id)
                return [target for target in targets if target not in kept]
            if scoring.held[0] == behavior.id and scoring.running is None:
                raise Unknown(f"{behavior.name} would keep a target that was not scored")
            return targets
        if behavior.keep_target:
            raise NotRecorded(f"the targets that {behavior.name} keeps")
        whole = self.targets[behavior.id].run(ReplayScope(known | scoring.common_reads)) or []
        if not isinstance(whole, list | tuple) or len(whole) >= MOST_ITEMS:
            raise NotRecorded(f"the whole of {behavior.for_each.source}")
        return list(whole)

    def _total(self, scoring: ScoringPass, behavior: Any, target: Any, known: dict[str, Any]) -> float:
        option = scoring.option(behavior.id, target)
        if option is not None and behavior.id in self.unchanged:
            return option.total
        if option and not ScoringScope(scoring, option.behavior, target).is_reproduced():
            raise NotRecorded(f"the score of {behavior.name}")
        scope = ScoringScope(scoring, behavior, target)
        scope.reads = {**known, **scope.reads}
        return scope.total(self.replays.behaviors[behavior.id])


def _rules(utility: Any) -> tuple[object, ...]:
    return utility.pick, utility.margin, tuple((each.force, each.keep_target) for each in utility.behaviors)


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
