"""What a tuning run found: as data, in a file, and in words."""

import copy
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..batches.errors import BatchError
from ..batches.intervals import Estimate
from ..batches.measures import Measure, amount, described, estimate_of
from ..batches.planning import job_with
from ..batches.playing import Result
from ..batches.summary import aligned
from ..formats.atomic import write_atomically
from ..version import VERSION
from .planning import TuningPlan
from .ranges import Values
from .search import Search
from .targets import MISSED, OUT_OF_REACH, REACHED, verdict
from .variants import variant_names

TUNING_FORMAT = 1
TODAY, EXPLORE, REFINE, CONFIRM = "today", "explore", "refine", "confirm"
_VERSION_KEY = "cunning_tuning"
_CURVE_POINTS = 21
_WIDE_SHARE = 0.1
"""An interval of a share that is wider than this is worth a warning."""

Data = Mapping[str, Any]


class Round(NamedTuple):
    stage: str
    results: list[Result]
    answer: Values
    """The best change known after it."""


class TuningReport:
    """What `tune` found. `str` gives the text that the command prints."""

    def __init__(self, data: Data, folder: Path) -> None:
        self._data, self._folder = data, folder

    @property
    def changes(self) -> dict[str, float]:
        """The new values, by the names in `vary`. One that is left alone is not here."""
        return {
            each["name"]: each["tuned"] for each in self._data["values"] if each["tuned"] != each["today"]
        }

    @property
    def reached(self) -> bool:
        """Whether every target was confirmed on fresh seeds."""
        return all(each["verdict"] == REACHED for each in self._data["targets"])

    @property
    def crashed(self) -> int:
        """How many matches crashed. They are in none of the figures."""
        return sum(each["crashed"] for each in self._data["rounds"])

    def as_data(self) -> dict[str, Any]:
        """Return all of it as plain data, as in `tuning.json`."""
        return copy.deepcopy(dict(self._data))

    def __str__(self) -> str:
        data = self._data
        targets = [["", "target", "today", "tuned", ""]]
        for each in data["targets"]:
            figures = (described(measure_of(each), estimate_in(each[when])) for when in ("before", "after"))
            targets.append([each["name"], wanted(each), *figures, each["verdict"]])
        values = [[each["name"], change_of(each), effect_of(each, data)] for each in data["values"]]
        files = [*data["variants"].values(), "report.html"]
        lines = [
            f"Confirmed on {data['rounds'][-1]['matches']:,} fresh seeds, with 95% confidence intervals:",
            *aligned(targets),
            "Values, and what each does from one end of its range to the other:",
            *aligned(values),
            *notes(data),
            *data["crashes"],
            f"Wrote {', '.join(str(self._folder / each) for each in files)}.",
        ]
        return "\n".join(lines)

    @classmethod
    def _read(cls, path: Path) -> "TuningReport":
        try:
            data = json.loads(path.read_bytes())
            version, files = data[_VERSION_KEY], data.get("files")
        except (ValueError, KeyError, TypeError):
            version = files = None
        if type(version) is int and version > TUNING_FORMAT:
            newer = f"newer than this cunning reads ({TUNING_FORMAT})"
            raise BatchError(f"{path} has format {version}, {newer}; upgrade it")
        if version != TUNING_FORMAT or not isinstance(files, dict):
            raise BatchError(
                f"{path} does not hold the result of cunning tune; move it, or give another --out"
            )
        return cls(data, path.parent)

    def _write(self, path: Path) -> None:
        write_atomically(path, json.dumps(self._data, indent=1, allow_nan=False).encode() + b"\n")


def describe(
    plan: TuningPlan, search: Search, measures: Sequence[Measure], rounds: Sequence[Round]
) -> dict[str, Any]:
    answer = search.answer
    replaced = {name for each in rounds[-1].results for name in each.replaced}
    values = []
    for each in plan.ranges:
        tuned = answer.get(each.name, each.today)
        values.append({"name": each.name, "low": each.low, "high": each.high, "whole": each.is_whole})
        values[-1] |= {"today": each.today, "tuned": tuned}
    targets = []
    for index, (target, measure) in enumerate(zip(search.targets, measures, strict=True)):
        before, after = _estimate(measure, rounds[0]), _estimate(measure, rounds[-1])
        curves = {
            each.name: np.round(search.curve(index, column, _CURVE_POINTS), 12).tolist()
            for column, each in enumerate(plan.ranges)
            if search.matters[index, column]
        }
        targets.append(
            {
                "name": target.name,
                "low": _finite(target.low),
                "high": _finite(target.high),
                "share": target.is_fraction,
                "verdict": verdict(target, after, seemed_in_reach=bool(search.reaches[index])),
                "before": _as_data(before),
                "after": _as_data(after),
                "effects": curves,
            }
        )
    job, names = job_with(plan.today, answer), variant_names(plan.today)
    return {
        _VERSION_KEY: TUNING_FORMAT,
        "cunning": VERSION,
        "match": plan.batch.code.name,
        "seed": plan.seed,
        "set": {name: value for name, (value,) in plan.request.grid.items()},
        "values": values,
        "targets": targets,
        "parameters": {name: value for name, value in job.parameters.items() if name in answer},
        "variants": {name: str(names[name]) for name in job.overrides},
        "set_by_the_game": sorted(replaced),
        "rounds": [
            {
                "stage": each.stage,
                "matches": len(each.results),
                "crashed": sum(result.crash is not None for result in each.results),
                "targets": [_as_data(_estimate(measure, each)) for measure in measures],
                "changes": each.answer,
            }
            for each in rounds
        ],
    }


def notes(data: Data) -> Iterator[str]:
    """What a reader must know before acting on the answer."""
    yield from filter(None, (_doubt(each, is_alone=not data["targets"][1:]) for each in data["targets"]))
    if data["parameters"]:
        listed = ", ".join(f"{name} = {value}" for name, value in data["parameters"].items())
        yield f"No asset holds a parameter of the match, so set this in your game: {listed}."
    for name in data["set_by_the_game"]:
        yield (
            f"The game gives some NPCs their own {name}, which would hide the variant's. "
            "These figures hold only if it stops doing so."
        )
    last = data["rounds"][-1]
    if last["crashed"]:
        yield f"The tuned game crashed in {last['crashed']:,} of its {last['matches']:,} matches."


def _doubt(target: Data, *, is_alone: bool) -> str | None:
    name, goal, after = target["name"], wanted(target), estimate_in(target["after"])
    found = described(measure_of(target), after)
    if target["verdict"] == OUT_OF_REACH and not target["effects"]:
        return f"{name} cannot reach {goal}: no value has a measurable effect on it. It stays at {found}."
    if target["verdict"] == OUT_OF_REACH:
        others = "" if is_alone else " together with the other targets"
        return f"{name} cannot reach {goal} within these ranges{others}. The nearest found is {found}."
    if target["verdict"] == MISSED:
        return f"{name} seemed to reach {goal}, but fresh seeds give {found}. Try more --matches."
    if target["verdict"] != REACHED or after is None:
        return f"{name} is not confirmed: too few of the last matches gave a value for it."
    low, high = target["low"], target["high"]
    if low != high and ((low is not None and after.value < low) or (high is not None and after.value > high)):
        return f"{name} may be just outside its target: it is {found}. Try more --matches."
    if low == high and not after.low - 1e-12 <= low <= after.high + 1e-12:
        return f"{name} is close to {goal}, but not exactly on it: it is {found}."
    if target["share"] and after.high - after.low > _WIDE_SHARE:
        return f"{name} is known only roughly, as {found}. Four times the --matches halves that interval."
    return None


def measure_of(target: Data) -> Measure:
    """Enough of one to show its figures."""
    return Measure(target["name"], lambda _: None, is_fraction=target["share"])


def estimate_in(data: Data | None) -> Estimate | None:
    if data is None:
        return None
    low, high = (-math.inf, math.inf) if data["low"] is None else (data["low"], data["high"])
    return Estimate(data["value"], low, high, data["size"])


def wanted(target: Data) -> str:
    scale, unit = (100, "%") if target["share"] else (1, "")
    low, high = (end is not None and f"{scale * end:.12g}{unit}" for end in (target["low"], target["high"]))
    if not (low and high):
        return f"at least {low}" if low else f"at most {high}"
    return low if low == high else f"{low} to {high}"


def change_of(value: Data) -> str:
    return (
        f"stays {value['today']}"
        if value["tuned"] == value["today"]
        else f"{value['today']} -> {value['tuned']}"
    )


def course_of(target: Data, curve: Sequence[float]) -> str:
    """A curve's ends, and its peak or its trough if that lies between them."""
    ends = curve[0], curve[-1]
    margin = (max(curve) - min(curve)) / 10
    turns = [
        each for each in (min(curve), max(curve)) if not min(ends) - margin <= each <= max(ends) + margin
    ]
    step = 10.0 ** math.floor(math.log10(margin)) if margin else math.inf
    return " to ".join(amount(measure_of(target), each, step=step) for each in (ends[0], *turns, ends[1]))


def effect_of(value: Data, data: Data) -> str:
    curves = [(each, each["effects"].get(value["name"])) for each in data["targets"]]
    effects = [f"{target['name']} {course_of(target, curve)}" for target, curve in curves if curve]
    return "; ".join(effects) or "no measurable effect"


def _estimate(measure: Measure, round: Round) -> Estimate | None:
    values = (measure.of(each) for each in round.results if each.crash is None)
    return estimate_of(measure, [each for each in values if each is not None])


def _as_data(estimate: Estimate | None) -> dict[str, Any] | None:
    return estimate and {key: _finite(value) for key, value in estimate._asdict().items()}


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
