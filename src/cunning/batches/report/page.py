"""The report's sections, and the page that holds them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from ...recording.questions.wording import counted
from ..measures import Sample, outcomes, switch_rate, text_of
from ..plan import MatchKey
from ..playing import Result, crashes_in
from .markup import Content, tag
from .plots import chip, differences, effects, levels
from .profiles import Profile, Unused
from .tables import stacks, switches, times

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_MOST_SETTINGS_NAMED = 4
_MOST_TABLES_OPEN = 3

Section = tuple[str, str, str, list[Element]]
"""Its link's selector, its id, its link's text, and its content. An empty one is left out."""


def write_report(
    path: Path,
    description: Mapping[str, Any],
    results: Mapping[MatchKey, Result],
    planned: int,
    command_for: Callable[[MatchKey], str],
) -> None:
    """`planned` is how many matches the whole batch has, and `command_for` says how to repeat one."""
    sample = Sample(description, results)
    measures = outcomes(sample.results)
    names = dict.fromkeys(name for result in sample.results for name in result.usage)
    profiles = [Profile(sample, name) for name in names]
    seen = [each for each in profiles if each.brains and each.paths]
    compared = [*measures, *(switch_rate(each.name) for each in seen)]
    editions = [differences(sample, each) for each in compared if sample.has_two_editions]
    settings = [effects(sample, each) for each in compared if sample.contrasts]
    sections = [
        ("a.danger", "crashes", "Crashes", crash_cards(results, command_for)),
        ("a", "editions", "B against A", _paired("B against A", "B \N{MINUS SIGN} A", editions)),
        (
            "a",
            "settings",
            "Settings",
            _paired("What each setting changes", "Each value against the first", settings),
        ),
        ("a", "outcomes", "Outcomes", _outcomes([levels(sample, each) for each in measures])),
        ("a", "time", "Time", _time(sample, seen)),
        ("a", "switches", "Switches", _switches(sample, seen)),
        ("a", "never", "What never ran", _never(profiles)),
    ]
    unfinished = tag(
        "p.card.warning",
        f"This batch is unfinished: {len(results)} of {_matches(planned)}. ",
        "Run the same command again to resume it.",
    )
    notice = unfinished if len(results) < planned else None
    title = f"{description['match']}: {_matches(len(results))}"
    write_page(path, title, _header(description, results), sections, notice)


def write_page(
    path: Path, title: str, header: Element, sections: Sequence[Section], notice: Content = None
) -> None:
    shown = [each for each in sections if each[3]]
    body = tag(
        "body",
        header,
        tag("nav", (tag(link, text, href=f"#{name}") for link, name, text, _ in shown)),
        tag("main", notice, (tag("section", content, id=name) for _, name, _, content in shown)),
    )
    page = tag("html", _head(title), body, lang="en")
    text = f"<!doctype html>\n{tostring(page, encoding='unicode', method='html')}\n"
    path.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")


def _matches(count: int) -> str:
    return counted(count, "match", "matches")


def _head(title: str) -> Element:
    return tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        tag("title", title),
        tag("style", files(__package__).joinpath("report.css").read_text(encoding="utf-8")),
    )


def _header(description: Mapping[str, Any], results: Mapping[MatchKey, Result]) -> Element:
    facts: list[tuple[str, Content]] = [
        (name, ", ".join(map(text_of, values))) for name, values in description["grid"].items()
    ]
    for name, asset in description["editions"]["A"].items():
        other = description["editions"].get("B", {}).get(name, asset)
        both = [chip("A"), f" {asset['file']} ", chip("B"), f" {other['file']}"]
        facts.append((name, asset["file"] if other == asset else both))
    seeds = counted(len({key.seed for key in results}), "seed")
    return tag(
        "header",
        tag("h1", description["match"]),
        tag("p.dim", f"{_matches(len(results))} over {seeds}, played with cunning {description['cunning']}"),
        tag("dl", (tag("div", tag("dt", name), tag("dd", value)) for name, value in facts)),
    )


def crash_cards(results: Mapping[MatchKey, Result], command_for: Callable[[MatchKey], str]) -> list[Element]:
    cards = []
    for crash, keys in crashes_in(results).items():
        seeds = ", ".join(dict.fromkeys(str(key.seed) for key in keys))
        traceback = results[keys[0]].traceback
        card = tag(
            "div.card.crash",
            tag("h3", crash),
            tag("p", f"{_matches(len(keys))}, with seed {seeds}. To repeat the first:"),
            tag("pre.command", command_for(keys[0])),
            tag("details", tag("summary", "Traceback"), tag("pre", traceback)) if traceback else None,
        )
        cards.append(card)
    note = tag("p.dim", "A crashed match is in none of the figures below.")
    return [tag("h2", "Crashes"), note, *cards] if cards else []


def _paired(title: str, what: str, plots: Sequence[Element]) -> list[Element]:
    note = tag(
        "p.dim",
        f"{what} on the same seeds, with 95% confidence intervals; ",
        "shares differ by percentage points. ",
        tag("span.clear", tag("b.number", "Color")),
        " marks an interval that leaves out zero. ",
        "Where nothing really differs, about one in twenty still does.",
    )
    return [tag("h2", title), note, tag("div.cards", plots)] if plots else []


def _outcomes(plots: Sequence[Element]) -> list[Element]:
    title = tag("h2", "Outcomes")
    if not plots:
        example = tag("code", '{"won": True, "seconds": 41.5}')
        return [title, tag("p.dim", "No match returned any. Return a dict, such as ", example, ".")]
    note = tag("p.dim", "The mean over the seeds, or the share of them, with its 95% confidence interval.")
    return [title, note, tag("div.cards", plots)]


def _time(sample: Sample, profiles: Sequence[Profile]) -> list[Element]:
    note = tag(
        "p.dim",
        "Shares of a brain's life, in which each match weighs the same; ",
        "visits are counted over all the time played. A layer includes its children.",
        " Differences are paired by seed." if sample.contrasts else None,
    )
    cards = [
        tag(
            "div.card",
            tag("h3", f"{profile.name} ", tag("span.dim", counted(profile.brains, "brain"))),
            stacks(profile),
            _tables(profile),
        )
        for profile in profiles
    ]
    return [tag("h2", "Time in each state and behavior"), note, *cards] if cards else []


def _tables(profile: Profile) -> Content:
    labels = profile.sample.settings
    if not labels[1:]:
        return times(profile, 0)
    is_open = "open" if len(labels) <= _MOST_TABLES_OPEN else ""
    return (
        tag("details.setting", tag("summary", label), times(profile, setting), open=is_open)
        for setting, label in enumerate(labels)
    )


def _switches(sample: Sample, profiles: Sequence[Profile]) -> list[Element]:
    note = tag(
        "p.dim",
        "How often one brain changes state or behavior. A pair that is high both ways may be flip-flopping.",
    )
    cards = []
    for profile in profiles:
        title = tag("h3", f"{profile.name}: the commonest, a minute")
        commonest = tag("div.card", title, switches(profile))
        cards.append(tag("div.cards", levels(sample, switch_rate(profile.name)), commonest))
    return [tag("h2", "Switches"), note, *cards] if cards else []


def _never(profiles: Sequence[Profile]) -> list[Element]:
    title = tag("h2", "What never ran")
    if not any(profile.brains for profile in profiles):
        advice = "No brain was measured. Give each brain, or their director, to "
        return [title, tag("p.dim", advice, tag("code", "match.attach"), ".")]
    note = tag(
        "p.dim",
        "States and behaviors that no brain was in at the end of any tick. A layer stands for its children.",
    )
    cards = (tag("div.card", tag("h3", each.name), tag("ul.unused", _unused(each))) for each in profiles)
    return [title, note, tag("div.cards", cards)]


def _unused(profile: Profile) -> Content:
    if not profile.brains:
        return tag("li.warning", "No match had a brain of this kind.")
    if not profile.paths:
        return tag("li.dim", "It has no states or behaviors.")
    items = [
        tag(
            "li",
            tag("b" if each.editions or each.settings else "b.warning", each.path),
            " ",
            tag("span.dim", "never ran", _where(each)),
        )
        for each in profile.unused()
    ]
    return items or tag("li.dim", "Everything ran.")


def _where(unused: Unused) -> Iterator[Content]:
    for edition in unused.editions:
        yield " in ", chip(edition), ", nor" if unused.settings else None
    if unused.settings:
        yield f" with {'; '.join(unused.settings[:_MOST_SETTINGS_NAMED])}"
    if more := unused.settings[_MOST_SETTINGS_NAMED:]:
        yield f" and {len(more)} more"
