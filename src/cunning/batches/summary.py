"""The few lines that a batch ends with in the terminal."""

from collections.abc import Callable, Iterator, Mapping

from ..recording.questions.wording import counted
from .intervals import Estimate
from .measures import Measure, Sample, amount, interval, outcomes
from .plan import MatchKey
from .playing import Result, crashes_in

MOST_SETTINGS_SHOWN = 8
MOST_CRASHES_SHOWN = 5
MOST_SEEDS_SHOWN = 10


def outcome_lines(sample: Sample) -> Iterator[str]:
    measures = outcomes(sample.results)
    if not measures:
        return
    yield "Outcomes, with 95% confidence intervals:"
    for setting, label in enumerate(sample.settings[:MOST_SETTINGS_SHOWN]):
        rows = [[measure.title, *_cells(sample, measure, setting)] for measure in measures]
        if sample.has_two_editions:
            rows.insert(0, ["", *sample.editions, "B - A"])
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        yield from filter(None, [label])
        yield from ("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
    if more := sample.settings[MOST_SETTINGS_SHOWN:]:
        yield f"The report has {counted(len(more), 'more setting')}."


def crash_lines(results: Mapping[MatchKey, Result], command_for: Callable[[MatchKey], str]) -> Iterator[str]:
    crashes = list(crashes_in(results).items())
    for crash, keys in crashes[:MOST_CRASHES_SHOWN]:
        seeds = list(dict.fromkeys(str(key.seed) for key in keys))
        shown = ", ".join(seeds[:MOST_SEEDS_SHOWN]) + (", ..." if seeds[MOST_SEEDS_SHOWN:] else "")
        yield f"{counted(len(keys), 'match', 'matches')} crashed, with seed {shown}: {crash}"
        yield f"  To repeat it: {command_for(keys[0])}"
    if more := crashes[MOST_CRASHES_SHOWN:]:
        yield f"The report has {counted(len(more), 'other crash', 'other crashes')}."


def _cells(sample: Sample, measure: Measure, setting: int) -> Iterator[str]:
    for edition in sample.editions:
        yield _cell(measure, sample.estimate(measure, setting, edition), is_signed=False)
    if sample.has_two_editions:
        yield _cell(measure, sample.difference(measure, setting), is_signed=True)


def _cell(measure: Measure, estimate: Estimate | None, *, is_signed: bool) -> str:
    if estimate is None:
        return "no result"
    value = amount(measure, estimate.value, is_signed=is_signed)
    return f"{value} ({interval(measure, estimate, is_signed=is_signed)})"
