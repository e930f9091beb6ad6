"""Scores a selector's behaviors, with the code that a brain runs, as one value sweeps its range."""

import itertools
import math
import re
from collections.abc import Mapping
from typing import Any

from ....expressions import text_of
from ....model import Utility
from ....model.definition import term_of
from ....recording.outline import Outline
from ....recording.questions.picker import Scored, in_range
from ....recording.questions.replay import NotRecorded, ReplayScope
from ....recording.questions.scoring_passes import behavior_replays, setting_replays
from ....runtime import Archetype
from ...source import RefusalError
from .api import Sample, SweepResult, ValueControl
from .controls import Controls
from .requests import Body, field, is_finite, number

SAMPLES = 200
_HALVINGS = 20
_MOST_REFINED = 40


def sweep(archetype: Archetype, body: Body) -> SweepResult | None:
    """Sweep what the selected consideration reads, else `input`, else what the selected behavior reads."""
    outline = Outline(archetype)
    selectors = {id: node for id, node in outline.nodes.items() if isinstance(node, Utility)}
    if not selectors:
        return None
    near = [node for id in field(body, "near", list[Any]()) for node in reversed(outline.lineage(str(id)))]
    utility = next((node for node in near if node.id in selectors), next(iter(selectors.values())))
    controls = _controls(outline, utility, field(body, "values", dict[str, Any]()))
    numbers = [control for control in controls if control["type"] in ("float", "int")]
    wanted = field(body, "input", "")
    behavior = next((node for node in near if any(node is each for each in utility.behaviors)), None)
    preferred = [
        *_read_in(field(body, "about", ""), numbers),
        *(control for control in numbers if control["name"] == wanted),
        *_read_by(behavior, numbers),
        *numbers,
    ]
    swept = next(iter(preferred), None)
    scorer = _Scorer(outline, utility, controls, swept["name"] if swept else "")
    xs = [0.0] if swept is None else _positions(swept, body if swept["name"] == wanted else {})
    samples = [scorer.at(x) for x in xs]
    if swept is not None and not swept["values"]:
        crossings = scorer.crossings(samples, is_whole=swept["type"] == "int")
        samples = [each for _, each in sorted({each["x"]: each for each in (*samples, *crossings)}.items())]
    return {
        "selectors": [{"id": id, "path": node.path} for id, node in selectors.items()],
        "selector": utility.id,
        "controls": controls,
        "input": scorer.swept,
        "behaviors": [
            {
                "id": b.id,
                "name": b.name,
                "has_targets": bool(b.for_each),
                "problem": scorer.problems.get(b.id),
            }
            for b in utility.behaviors
        ],
        "samples": samples,
        "now": scorer.at(swept["value"] if swept else 0.0),
    }


def _read_in(expression: str, controls: list[ValueControl]) -> list[ValueControl]:
    """Return those that an expression reads, from left to right."""
    text = _compact(expression)
    found = (
        (match.start(), -len(match[0]), index)
        for index, name in enumerate(_compact(control["name"]) for control in controls)
        if (match := re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", text))
    )
    return [controls[index] for *_, index in sorted(found)]


def _compact(expression: str) -> str:
    """Even out quotes, and the spaces around signs."""
    return re.sub(r"\s*([^\w\s])\s*", r"\1", expression.replace('"', "'"))


def _read_by(behavior: Any, controls: list[ValueControl]) -> list[ValueControl]:
    values = (text_of(term_of(each.value)) for each in (behavior.considerations if behavior else ()))
    return [control for value in values for control in _read_in(value, controls)]


def _controls(outline: Outline, utility: Any, values: Mapping[str, Any]) -> list[ValueControl]:
    found = Controls()
    for words in (["considerations"], ["when", "weight"]):
        for behavior in utility.behaviors:
            found.add_fields(behavior, words)
    found.add_fields(utility, ["pick"])
    # The first is swept until the user chooses, so it is the one that most scores depend on.
    controls = [
        each.as_json(outline.blueprint) for each in sorted(found.values(), key=lambda d: -len(d.bounds))
    ]
    for control in controls:
        is_number = control["type"] in ("float", "int")
        if is_number and not is_finite(control["value"]):
            control["value"] = control["min"]
        if control["name"] in values and (is_finite(values[control["name"]]) or not is_number):
            control["value"] = values[control["name"]]
        if control["type"] == "int":
            control["value"] = round(control["value"])
    return controls


def _positions(control: ValueControl, body: Body) -> list[float]:
    low, high = number(body, "from", control["min"]), number(body, "to", control["max"])
    if not 0 <= high - low < math.inf:
        raise RefusalError(f"A sweep goes upward, not from {low:g} to {high:g}.")
    if listed := [each for each in control["values"] if is_finite(each) and low <= each <= high]:
        return sorted(listed)
    positions = [low + (high - low) * (step / SAMPLES) for step in range(SAMPLES + 1)]
    return sorted(set(map(round, positions) if control["type"] == "int" else positions))


class _Scoring(ReplayScope):
    def __init__(self, reads: Mapping[str, Any], problems: dict[str, str]) -> None:
        super().__init__(reads)
        self.target = reads.get("target")
        self.problems = problems

    def may_choose(self, *_: object) -> bool:
        return True

    def report(self, *details: Any) -> None:
        error, owner = details
        self.problems[owner] = f"{type(error).__name__}: {error}"


class _Scorer:
    def __init__(self, outline: Outline, utility: Any, controls: list[ValueControl], swept: str) -> None:
        self.values = {control["name"]: control["value"] for control in controls}
        self.swept = swept
        self.replays = behavior_replays(outline, utility)
        self.settings = setting_replays(utility)
        self.utility = utility
        self.problems: dict[str, str] = {}

    def at(self, x: float) -> Sample:
        scope = _Scoring({**self.values, self.swept: x}, self.problems)
        scores = [self.score(id, scope) for id in self.replays]
        scored = [Scored(scores[index] or 0.0, id, index) for index, id in enumerate(self.replays)]
        drawn = in_range(self.utility, scored, lambda name: self.settings[name].run(scope) or 0.0) or []
        best = max(drawn, key=lambda each: each.total).target if drawn else None
        return Sample(x=x, scores=scores, best=best, drawn=[each.target for each in drawn])

    def score(self, id: str, scope: _Scoring) -> float | None:
        try:
            offers = self.replays[id].run(scope)
        except NotRecorded as error:
            self.problems[id] = f"It needs {error}, which only the game can give."
            return None
        return min(float(offers[0][0]), 1e300) if offers else 0.0

    def crossings(self, samples: list[Sample], *, is_whole: bool) -> list[Sample]:
        """Return a sample close on either side of each change of winner."""
        found: list[Sample] = []
        pending = [pair for pair in itertools.pairwise(samples) if pair[0]["best"] != pair[1]["best"]]
        while pending and len(found) < 2 * _MOST_REFINED:
            left, end = pending.pop()
            right = end
            for _ in range(_HALVINGS):
                x = left["x"] / 2 + right["x"] / 2
                middle = self.at(math.floor(x) if is_whole else x)
                left, right = (middle, right) if middle["best"] == left["best"] else (left, middle)
            found += (left, right)
            if right["best"] != end["best"]:
                pending.append((right, end))
        return found
