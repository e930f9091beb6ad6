"""Draws the report's bars and tables of time and switches."""

from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from ..intervals import Estimate
from ..measures import Contrast, Measure, amount, figure, time_in, value_and_interval
from .markup import tag
from .plots import chip, style_of
from .profiles import Profile

MOST_SWITCHES = 10
_LEAST_PERCENT_WITH_A_LABEL = 7


def stacks(profile: Profile) -> Element:
    """A stacked bar for each setting and edition."""
    sample = profile.sample
    rows = (
        (
            tag("span.label", label if edition == sample.editions[0] else ""),
            tag("span", chip(edition, sample.has_two_editions)),
            tag("span.stack", _parts(profile.percents(setting, edition))),
        )
        for setting, label in enumerate(sample.settings)
        for edition in sample.editions
    )
    keys = (tag("li", tag(f"i.series-{index}"), path) for index, path in enumerate(profile.legend))
    return tag("div.stacks", rows, tag("ul.legend", keys, tag("li", tag("i"), "other")))


def times(profile: Profile, setting: int) -> Element:
    contrasts = [each for each in profile.sample.contrasts if each.setting == setting]
    head = tag(
        "tr",
        tag("th", "State or behavior"),
        tag("th", "Share of time", colspan=3),
        tag("th.number", "Visits a minute"),
        tag("th.number", "Seconds a visit"),
        (tag("th.against", f"Against {each.name} = {each.old}", colspan=2) for each in contrasts),
        [tag("th.number", "B \N{MINUS SIGN} A"), tag("th")] if profile.sample.has_two_editions else None,
    )
    bodies = (tag("tbody", _rows(profile, path, setting, contrasts)) for path in profile.paths)
    return tag("table.times", tag("thead", head), bodies)


def switches(profile: Profile) -> Element:
    """The commonest: from where, to where, and how many a minute in each edition."""
    totals = profile.totals
    counts = {edition: Counter[tuple[str, str]]() for edition in totals}
    for edition, total in totals.items():
        for old, new, count in total.switches:
            counts[edition][old, new] += count
    rows = []
    for (old, new), _ in sum(counts.values(), Counter()).most_common(MOST_SWITCHES):
        rates = (_ratio(60 * counts[edition][old, new], total.lived) for edition, total in totals.items())
        rows.append(tag("tr", tag("td", old), tag("td", new), (tag("td.number", rate) for rate in rates)))
    chips = (tag("th.number", chip(edition, len(totals) > 1)) for edition in totals)
    head = tag("tr", tag("th", "From"), tag("th", "To"), chips)
    return tag("table.switches", head, rows or tag("tr", tag("td.dim", "It never switched.", colspan=2)))


def _parts(percents: dict[str, float]) -> Iterator[Element]:
    for index, (path, percent) in enumerate(percents.items()):
        if percent:
            label = path.rpartition("/")[2] if percent >= _LEAST_PERCENT_WITH_A_LABEL else None
            yield tag(f"i.series-{index}", label, style=f"width: {percent}%", title=f"{path}: {percent:.1f}%")


def _rows(profile: Profile, path: str, setting: int, contrasts: list[Contrast]) -> Iterator[Element]:
    """A row for each edition that has this state or behavior. The first has the cells that span them all."""
    sample, measure = profile.sample, time_in(profile.name, path)
    editions = [edition for edition in sample.editions if path in profile.arms[setting, edition].seconds]
    shares = {each: found.value for each in editions if (found := sample.estimate(measure, setting, each))}
    span, depth, name = len(shares), path.count("/"), path.rpartition("/")[2]
    indent = f"padding-left: {18 * depth}px"
    heading = tag("th.inner" if depth else "th", name, rowspan=span, title=path, style=indent)
    difference = (
        _difference(measure, sample.difference(measure, setting), span) if sample.has_two_editions else None
    )
    for index, (edition, share) in enumerate(shares.items()):
        total = profile.arms[setting, edition]
        visits = total.visits[path]
        yield tag(
            f"tr.{edition}",
            None if index else heading,
            tag("td.edition", chip(edition, sample.has_two_editions)),
            tag("td.bar", tag("i", style=f"width: {round(100 * share, 2)}%")),
            tag("td.number", amount(measure, share)) if visits else tag("td.number.warning", "never"),
            tag("td.number.dim", _ratio(60 * visits, total.lived)),
            tag("td.number.dim", _ratio(total.seconds[path], visits)),
            (_difference(measure, sample.effect(measure, each, edition)) for each in contrasts),
            None if index else difference,
        )


def _difference(measure: Measure, estimate: Estimate | None, rows: int = 1) -> list[Element]:
    value, spread = value_and_interval(measure, estimate, is_signed=True) if estimate else ("", "")
    number = tag(f"td.{style_of(estimate)}", tag("b.number", value), rowspan=rows)
    return [number, tag("td.dim.small", spread, rowspan=rows)]


def _ratio(total: float, over: float) -> str:
    return figure(round(total / over, 3)) if over else ""
