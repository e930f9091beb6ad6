"""Finds a margin that keeps a clearly better behavior from taking over."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import itemgetter

from ..moment import Moment
from ..scoring_passes import Option
from ..survey.census import Census, Edition, Standings
from ..survey.tally import Tally
from ..wording import counted, scores, seconds_text, shown
from .cause import Cause, Detector

CLEAR_LEADS = ((0.21, 1.3), (0.12, 2.0))
"""A clear leader is ahead by the first of a pair, and has the second times the score."""
FEWEST_PASSES = 5
SHORTEST_TOTAL = 2.0
LONGEST_BLIP = 2.0
LONGEST_DELAY = 10.0
"""In seconds. A margin is meant to ignore a lead that soon fades, and to delay one that goes on growing."""


@dataclass
class _Block:
    """Scoring passes in a row in which a clear leader did not take over."""

    first: Moment
    last: Moment
    widest: tuple[Option, Option, float, int]
    """The leader, the one that stayed, the margin and the tick."""
    passes: int = 0

    @property
    def seconds(self) -> float:
        return self.last.frame.now - self.first.frame.now

    @property
    def lead(self) -> float:
        return self.widest[0].total - self.widest[1].total


class Margins(Detector):
    def __init__(self) -> None:
        self._open: dict[str, _Block] = {}
        self._blocks: dict[tuple[Edition, str], list[_Block]] = defaultdict(list)

    def see_scores(self, scoring: Standings) -> None:
        id, moment = scoring.utility.id, scoring.moment
        if not scoring.utility.margin or not (scoring.margin or id in self._open):
            return
        running, (_, leader) = (
            scoring.running,
            max(scoring.best.values(), key=itemgetter(0), default=(0, None)),
        )
        stays = scoring.margin and scoring.choice is None and not scoring.scored["locked"]
        if stays and running and leader and leader is not running and _is_clear(leader, running):
            widest = leader, running, float(scoring.margin["margin"]), moment.tick
            block = self._open.setdefault(id, _Block(moment, moment, widest))
            block.last, block.passes = moment, block.passes + 1
            if leader.total - running.total > block.lead:
                block.widest = widest
        elif id in self._open:
            winner, blocked = scoring.winner, self._open[id].widest[0].behavior
            got_past = scoring.margin and scoring.choice and winner and winner.behavior is blocked
            self._close(id, LONGEST_DELAY if got_past else LONGEST_BLIP if stays else 0)

    def see(self, moment: Moment) -> None:
        for id in [id for id in self._open if id not in moment.running]:
            self._close(id)

    def end(self, last: Moment) -> None:
        for id in list(self._open):
            self._close(id)

    def _close(self, id: str, shortest: float = 0) -> None:
        if (block := self._open.pop(id)).seconds >= shortest:
            self._blocks[self.edition, id].append(block)

    def causes(self, census: Census) -> Iterator[Cause]:
        for (edition, id), blocks in self._blocks.items():
            seconds = sum(block.seconds for block in blocks)
            count = sum(block.passes for block in blocks)
            if seconds < SHORTEST_TOTAL or count < FEWEST_PASSES:
                continue
            worst = max(blocks, key=lambda block: block.lead)
            leader, stayed, margin, tick = worst.widest
            passes = counted(count, "scoring pass", "scoring passes")
            text = (
                f"the margin of {shown(margin)} kept a clear leader from taking over in {passes}, over "
                f"{seconds_text(seconds)}; at tick {tick}, {leader.behavior.name} led {stayed.behavior.name} "
                f"{' to '.join(scores(leader.total, stayed.total))}"
            )
            when = sum((Tally.between(block.first, block.last, block.lead) for block in blocks), Tally())
            explains = [(edition, "score", each.behavior.id) for b in blocks for each in b.widest[:2]]
            yield Cause("margin", edition, id, text, when, field="margin", explains=explains)


def _is_clear(leader: Option, running: Option) -> bool:
    return any(
        leader.total >= max(running.total + lead, running.total * ratio) for lead, ratio in CLEAR_LEADS
    )
