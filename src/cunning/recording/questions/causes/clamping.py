"""Finds a consideration whose value is nearly always outside its range, so that it tells nothing."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .... import model
from ....expressions import text_of
from ....model.definition import term_of
from ....model.outline import arguments_of
from ...frames import Event
from ..moment import Moment
from ..survey.census import Census, Edition, Standings
from ..survey.tally import Tally, share
from ..wording import is_clamped, name_of, scores, shown
from .cause import Cause, Detector, is_ignored, path_of

FEWEST_SCORES = 10
LEAST_SHARE = 0.9
LEAST_SHARE_IF_FAR = 0.8
"""It is enough if a third of those values are far outside."""
FAR = 2.0
"""A value is far outside a range when it is this many widths of the range beyond it."""


@dataclass
class _Values:
    """Those on one side of a consideration's range."""

    example: Event
    clamped: Tally = field(default_factory=Tally)
    far: int = 0
    least: float = math.inf
    most: float = -math.inf


class Clamping(Detector):
    kinds = frozenset({"consideration"})

    def __init__(self) -> None:
        self._counts: dict[tuple[Edition, str, str], int] = defaultdict(int)
        self._outside: dict[tuple[Edition, str, str, float], _Values] = {}
        self._useful: set[tuple[Edition, str, str]] = set()
        """Those whose behavior was chosen while they were inside their range."""

    def see(self, moment: Moment) -> None:
        for event in moment.events("consideration"):
            key = self.edition, event["node"], event["name"]
            self._counts[key] += 1
            if is_clamped(event):
                raw, low, high = float(event["raw"]), *sorted((float(event["min"]), float(event["max"])))
                if (values := self._outside.get((*key, event["normalized"]))) is None:
                    values = self._outside[*key, event["normalized"]] = _Values(event)
                values.clamped.add(moment)
                values.far += max(raw - high, low - raw) >= FAR * (high - low)
                values.least, values.most = min(values.least, raw), max(values.most, raw)

    def see_scores(self, scoring: Standings) -> None:
        if scoring.choice and (winner := scoring.winner):
            inside = (event for event in winner.considerations if not is_clamped(event))
            self._useful.update((self.edition, event["node"], event["name"]) for event in inside)

    def causes(self, census: Census) -> Iterator[Cause]:
        for (edition, id, name, _), values in self._outside.items():
            count, owner = self._counts[edition, id, name], edition.outline.nodes.get(id)
            written, clamped = _definition(owner, name), values.clamped.count
            least = LEAST_SHARE_IF_FAR if values.far * 3 >= clamped else LEAST_SHARE
            if count < FEWEST_SCORES or clamped < least * count or written is None:
                continue
            if written.role == "filter" or is_ignored("saturated-consideration", written, owner):
                continue
            is_useful = (
                (edition, id, name) in self._useful if isinstance(owner, model.Behavior) else clamped < count
            )
            if _is_a_mistake(written, values, is_useful=is_useful):
                text = _text(edition, owner, written, values, count)
                explains = [(edition, "score", id)]
                yield Cause(
                    "clamped", edition, id, text, values.clamped, part=written, detail=name, explains=explains
                )


def _is_a_mistake(written: Any, values: _Values, *, is_useful: bool) -> bool:
    """A score of 0 beyond a range is the usual way to say "only when near", or "only when hurt"."""
    is_far = values.far * 2 > values.clamped.count
    varies = values.least < values.most
    if values.example["score"]:
        return is_far or varies
    has_no_range = written.max is None and values.example["max"] == 1
    return (has_no_range or not is_useful) and is_far and (varies or has_no_range)


def _text(edition: Edition, owner: Any, written: Any, values: _Values, count: int) -> str:
    event, value = values.example, text_of(term_of(written.value))
    place = (
        owner.path
        if isinstance(owner, model.Behavior)
        else f"{name_of(owner)} in {path_of(edition, owner.id)}"
    )
    seen = " to ".join(dict.fromkeys(map(shown, (values.least, values.most))))
    bounds = (getattr(getattr(written, end), "source", None) or shown(event[end]) for end in ("min", "max"))
    how_often = share(values.clamped.count, count, "score")
    return (
        f'the consideration "{event["name"]}" of {place} was clamped in {how_often}: `{value}` was {seen} '
        f"then, outside its range of {' to '.join(bounds)}, so it scored {scores(event['score'])[0]}"
    )


def _definition(owner: Any, name: str) -> Any:
    """Return a consideration of a behavior or an action, by the name that its events have."""
    lists = (
        (value if isinstance(value, tuple) else (value,) for value in arguments_of(owner).values())
        if owner
        else ()
    )
    found = (item for items in lists for item in items if isinstance(item, model.Consideration))
    return next((each for each in found if (each.name or text_of(term_of(each.value))) == name), None)
