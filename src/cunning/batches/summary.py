"""The few lines that a batch ends with in the terminal."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from ..recording.questions.wording import counted
from .measures import Measure, Sample, described, outcomes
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
        yield from filter(None, [label])
        yield from aligned(rows)
    if more := sample.settings[MOST_SETTINGS_SHOWN:]:
        yield f"The report has {counted(len(more), 'more setting')}."
    if sample.contrasts:
        yield "What each setting changes, on the same seeds:"
    for contrast in sample.contrasts[:MOST_SETTINGS_SHOWN]:
        rows = [["", *sample.editions]] if sample.has_two_editions else []
        for measure in measures:
            effects = (sample.effect(measure, contrast, edition) for edition in sample.editions)
            rows.append([measure.title, *(described(measure, each, is_signed=True) for each in effects)])
        yield contrast.label
        yield from aligned(rows)
    if others := sample.contrasts[MOST_SETTINGS_SHOWN:]:
        yield f"The report has {counted(len(others), 'more comparison')}."


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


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
        yield described(measure, sample.estimate(measure, setting, edition))
    if sample.has_two_editions:
        yield described(measure, sample.difference(measure, setting), is_signed=True)
