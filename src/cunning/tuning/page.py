"""A tuning run as one HTML page, made of the parts of a batch's report."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from ..batches.measures import Sample, outcomes, text_of
from ..batches.plan import EDITIONS, MatchKey
from ..batches.playing import Result
from ..batches.report.markup import tag
from ..batches.report.page import crash_cards, write_page
from ..batches.report.plots import Axis, Row, ends_of, levels, plot, stretch
from ..batches.report.profiles import Profile
from ..batches.report.tables import stacks
from .results import (
    CONFIRM,
    TODAY,
    Data,
    Round,
    TuningReport,
    course_of,
    estimate_in,
    measure_of,
    notes,
    wanted,
)
from .targets import REACHED

_STYLES = {TODAY: "A", CONFIRM: "B"}


def write_tuning_page(
    path: Path,
    report: TuningReport,
    rounds: Sequence[Round],
    results: Mapping[MatchKey, Result],
    command_for: Callable[[MatchKey], str],
) -> None:
    data = report.as_data()
    facts = {name: text_of(value) for name, value in data["set"].items()} | data["variants"]
    header = tag(
        "header",
        tag("h1", f"Tuning {data['match']}"),
        tag(
            "p.dim",
            f"{len(results):,} matches with seed {data['seed']}, played with cunning {data['cunning']}",
        ),
        tag("dl", (tag("div", tag("dt", name), tag("dd", value)) for name, value in facts.items())),
    )
    sections = [
        ("a", "result", "Result", _result(data)),
        ("a.danger", "crashes", "Crashes", crash_cards(results, command_for)),
        ("a", "values", "Values", _values(data)),
        ("a", "rest", "The rest of the game", _rest(rounds[0], rounds[-1])),
        ("a", "progress", "Progress", _progress(data)),
    ]
    write_page(path, f"Tuning {data['match']}", header, sections)


def _result(data: Data) -> list[Element]:
    note = tag(
        "p.dim",
        f"Confirmed on {data['rounds'][-1]['matches']:,} seeds that the search never saw. ",
        "Intervals are 95%, and green marks the target.",
    )
    cards = []
    for each in data["targets"]:
        rows = [
            Row("today", "", "A", estimate_in(each["before"])),
            Row("tuned", "", "B", estimate_in(each["after"])),
        ]
        cards.append(card := _plot(each, rows))
        verdict = tag("span.good" if each["verdict"] == REACHED else "span.danger", each["verdict"])
        card[0].append(tag("span", f", target {wanted(each)}: ", verdict))
    warnings = [tag("p.card.warning", each) for each in notes(data)]
    return [tag("h2", "Result"), note, tag("div.cards", cards), *warnings]


def _values(data: Data) -> list[Element]:
    note = tag(
        "p.dim",
        "Each curve estimates a target across the value's range, with the others as tuned. ",
        "It is smoothed, so it shows how much a value matters and not every kink.",
    )
    targets = data["targets"]
    head = tag(
        "tr",
        tag("th", "Value"),
        tag("th.number", "Today"),
        tag("th.number", "Tuned"),
        tag("th", "In its range", colspan=3),
        (tag("th", f"Effect on {each['name']}", colspan=2) for each in targets),
    )
    rows = []
    for value in data["values"]:
        axis, is_changed = Axis([value["low"], value["high"]]), value["tuned"] != value["today"]
        today, tuned = axis.place(value["today"]), axis.place(value["tuned"])
        marks = [
            stretch("i.whisker.unclear", *sorted((today, tuned))),
            tag("i.dot.A", style=f"left: {today}%"),
        ]
        row = tag(
            "tr",
            tag("th" if is_changed else "td.dim", value["name"]),
            tag("td.number", str(value["today"])),
            tag("td.number", tag("b", str(value["tuned"]))) if is_changed else tag("td.number.dim", "same"),
            tag("td.number.dim", str(value["low"])),
            tag(
                "td",
                tag("span.track", marks, tag("i.dot.B", style=f"left: {tuned}%") if is_changed else None),
            ),
            tag("td.dim", str(value["high"])),
            (_effect(each, value["name"]) for each in targets),
        )
        rows.append(row)
    table = tag("table.values", tag("thead", head), tag("tbody", rows))
    return [tag("h2", "What changed, and what mattered"), note, tag("div.card", table)]


def _effect(target: Data, name: str) -> list[Element]:
    if not (curve := target["effects"].get(name)):
        return [tag("td.dim.small", "none measurable", colspan=2)]
    # One scale for a target's curves, so that their heights compare.
    every = [point for each in target["effects"].values() for point in each]
    axis = Axis([min(every), max(every)]) if min(every) < max(every) else Axis.over(every)
    points = " ".join(f"{index},{100 - axis.place(each):g}" for index, each in enumerate(curve))
    box = f"0 0 {len(curve) - 1} 100"
    drawing = tag("svg.curve", tag("polyline", points=points), viewBox=box, preserveAspectRatio="none")
    return [tag("td", drawing), tag("td.small", course_of(target, curve))]


def _rest(before: Round, after: Round) -> list[Element]:
    arms = enumerate((before.results, after.results))
    results = {
        MatchKey(seed, arm, EDITIONS[0]): each for arm, played in arms for seed, each in enumerate(played)
    }
    sample = Sample({"editions": EDITIONS[:1], "grid": {"": [0, 1]}}, results)
    sample.settings = ["today", "tuned"]
    profiles = [
        Profile(sample, name)
        for name in dict.fromkeys(name for each in sample.results for name in each.usage)
    ]
    return [
        tag("h2", "The rest of the game"),
        tag("p.dim", "Every outcome, and where the brains spend their time, before and after."),
        tag("div.cards", (levels(sample, each) for each in outcomes(sample.results))),
        *(
            tag("div.card", tag("h3", each.name), stacks(each))
            for each in profiles
            if each.brains and each.paths
        ),
    ]


def _progress(data: Data) -> list[Element]:
    note = tag(
        "p.dim",
        "What each round's matches gave. Exploring samples the whole ranges; refining closes in.",
    )
    rounds = data["rounds"]
    labels = [
        each["stage"] if each["stage"] in _STYLES else f"{index}. {each['stage']}"
        for index, each in enumerate(rounds)
    ]
    cards = []
    for index, target in enumerate(data["targets"]):
        rows = [
            Row(label, "", _STYLES.get(each["stage"], "unclear"), estimate_in(each["targets"][index]))
            for label, each in zip(labels, rounds, strict=True)
        ]
        cards.append(_plot(target, rows))
    moved = [each for each in data["values"] if any(each["name"] in round["changes"] for round in rounds)]
    head = tag("tr", tag("th", "After"), (tag("th.number", each["name"]) for each in moved))
    lines = (
        tag(
            "tr",
            tag("td", label),
            (tag("td.number", str(round["changes"].get(each["name"], each["today"]))) for each in moved),
        )
        for label, round in zip(labels[:-1], rounds, strict=False)
    )
    if moved:
        cards.append(tag("div.card", tag("h3", "The answer so far"), tag("table.switches", head, lines)))
    return [tag("h2", "The search's progress"), note, tag("div.cards", cards)]


def _plot(target: Data, rows: list[Row]) -> Element:
    ends = [end for end in (target["low"], target["high"]) if end is not None]
    axis = Axis.over([min(1.0, end) if target["share"] else end for end in (*ends_of(rows), *ends)])
    low = axis.ticks[0] if target["low"] is None else target["low"]
    high = axis.ticks[-1] if target["high"] is None else target["high"]
    return plot(axis, measure_of(target), rows, target=(low, high))
