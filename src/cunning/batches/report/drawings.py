"""The report's plots and tables, as HTML."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from ...recording.questions.wording import counted
from .markup import tag
from .plots import Plot, Row
from .profiles import Line, Profile

_LEAST_PERCENT_WITH_A_LABEL = 7


def chip(edition: str, is_shown: bool = True) -> Element | None:
    return tag(f"span.chip.{edition}", edition) if edition and is_shown else None


def intervals(plot: Plot) -> Element:
    rows = (_interval(plot, row, is_first=index == 0) for index, row in enumerate(plot.rows))
    ticks = (tag("span", text, style=f"left: {at}%") for at, text in plot.ticks)
    axis = tag("div.axis", ticks, aria_hidden="true")
    return tag("figure.card", tag("figcaption", plot.title), tag("div.plot", rows, axis))


def stacks(profile: Profile, is_paired: bool) -> Element:
    rows = (
        (
            tag("span.label", stack.setting),
            tag("span", chip(stack.edition, is_paired)),
            tag("span.stack", _parts(profile.legend, stack.parts)),
        )
        for stack in profile.stacks()
    )
    keys = (tag("li", tag(f"i.series-{index}"), path) for index, path in enumerate(profile.legend))
    return tag("div.stacks", rows, tag("ul.legend", keys, tag("li", tag("i"), "other")))


def times(profile: Profile, is_paired: bool) -> Element:
    head = tag(
        "tr",
        tag("th", "State or behavior"),
        tag("th", "Share of time", colspan=3),
        tag("th.number", "Visits a minute"),
        tag("th.number", "Seconds a visit"),
        [tag("th.number", "B \N{MINUS SIGN} A"), tag("th")] if is_paired else None,
    )
    bodies = (tag("tbody", _stays(line, is_paired)) for line in profile.lines())
    return tag("table.times", tag("thead", head), bodies)


def switches(profile: Profile, editions: Sequence[str]) -> Element:
    chips = (tag("th.number", chip(edition, len(editions) > 1)) for edition in editions)
    rows = [
        tag("tr", tag("td", old), tag("td", new), (tag("td.number", rate) for rate in rates))
        for old, new, rates in profile.commonest_switches()
    ]
    return tag(
        "table.switches",
        tag("tr", tag("th", "From"), tag("th", "To"), chips),
        rows or tag("tr", tag("td.dim", "It never switched.", colspan=2)),
    )


def _interval(plot: Plot, row: Row, *, is_first: bool) -> Element:
    marks = [tag("i.zero", style=f"left: {plot.zero}%")]
    if mark := row.mark:
        marks += [
            tag("i.whisker", style=f"left: {mark.start}%; right: calc(100% - {mark.end}%)"),
            tag("i.dot", style=f"left: {mark.at}%", title=counted(mark.seeds, "seed")),
        ]
    return tag(
        f"div.row.{row.style}.{'next' if row.setting and row.edition and not is_first else ''}",
        tag("span.label", row.setting),
        tag("span", chip(row.edition)),
        tag("span.track", marks, style=f"--steps: {len(plot.ticks) - 1}"),
        tag("b.number", mark.value if mark else None),
        tag("span.dim.small", mark.interval if mark else "no result"),
    )


def _parts(paths: Sequence[str], percents: Sequence[float]) -> Iterator[Element]:
    for index, (path, percent) in enumerate(zip(paths, percents, strict=True)):
        if percent:
            label = path.rpartition("/")[2] if percent >= _LEAST_PERCENT_WITH_A_LABEL else None
            yield tag(f"i.series-{index}", label, style=f"width: {percent}%", title=f"{path}: {percent:.1f}%")


def _stays(line: Line, is_paired: bool) -> Iterator[Element]:
    """A row for each edition. The first has the cells that span them all."""
    span, depth, name = len(line.stays), line.path.count("/"), line.path.rpartition("/")[2]
    indent = f"padding-left: {18 * depth}px"
    heading = tag("th.inner" if depth else "th", name, rowspan=span, title=line.path, style=indent)
    difference = []
    if line.difference:
        style, value, interval = line.difference
        difference = [
            tag(f"td.{style}", tag("b.number", value), rowspan=span),
            tag("td.dim.small", interval, rowspan=span),
        ]
    for index, stay in enumerate(line.stays):
        yield tag(
            f"tr.{stay.edition}",
            None if index else heading,
            tag("td.edition", chip(stay.edition, is_paired)),
            tag("td.bar", tag("i", style=f"width: {stay.percent}%")),
            tag("td.number.warning" if stay.share == "never" else "td.number", stay.share),
            tag("td.number.dim", stay.visits_a_minute),
            tag("td.number.dim", stay.seconds_a_visit),
            None if index else difference,
        )
