"""Plays a project's stories, and makes them follow a rename or a move in their assets."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...model.calls import Call
from ...model.faults import DefinitionError
from ...runtime import Archetype
from ...scenarios import ScenarioReport
from ...scenarios.suite import play_files
from ..asset_file import real_path
from ..data import Address, EditError, value_at
from ..document import Document
from ..pieces import Piece
from .overrides import Refactoring
from .project import Project
from .story_names import Name, Renaming, names_in


class Played(NamedTuple):
    report: ScenarioReport
    load: Callable[[Path], Archetype]
    """It gives the very archetypes that the report is about."""


def play(project: Project, scenarios: list[Path], *, with_code: bool, only: str = "") -> Played:
    """Play stories as they would go if everything were saved."""
    report, load = ScenarioReport(), functools.cache(functools.partial(project.load, with_code=with_code))
    texts = {path: project.any_text(path) for path in scenarios}
    play_files(report, texts, lambda path: load(real_path(path)), only)
    return Played(report, load)


def follow_in_scenario(
    before: Project, after: Project, path: Path, changes: Mapping[Path, Refactoring]
) -> tuple[str, list[str]]:
    """Return the scenario's new text, and notes."""
    cast = before.head(path).cast
    renamings = {
        asset: Renaming(
            changes[asset],
            after.whole(asset),
            after.file(asset).kinds,
            _renamed_actions(before, after, asset) if changes[asset].edit["do"] == "set" else {},
        )
        for asset in set(cast.values()) & changes.keys()
    }

    def new_names(name: Name) -> list[str]:
        renaming = renamings.get(cast[name.member])
        return renaming.of(name.meaning, name.text) if renaming else [name.text]

    if all(new_names(name) == [name.text] for name in names_in(before.own(path), list(cast))):
        return after.any_text(path), []
    document = Document(after.text(path), str(path))
    while True:
        written = _as_written(document, list(cast))
        disputed = (
            names for names in written.values() if len({tuple(new_names(name)) for name in names}) > 1
        )
        if (names := next(disputed, None)) is None:
            break
        _write_for_each(document, names, list(cast))
    text = document.text
    changed = {at: names[0] for at, names in written.items() if new_names(names[0]) != [names[0].text]}
    chosen = {at: new_names(name)[: None if name.is_about_all else 1] for at, name in changed.items()}
    keys = {at for at, name in changed.items() if name.is_key}

    def progress(at: Address, name: str) -> tuple[int, ...]:
        tried = after.with_texts({path: _rewritten(text, path, chosen | {at: [name]}, keys)})
        stories = play(tried, [path], with_code=False).report.as_data()["stories"]
        failures = [story["failure"] for story in stories if story["failure"]]
        return (
            len(stories),
            -len(failures),
            *(sum(each[key] or 0 for each in failures) for key in ("tick", "line")),
        )

    notes = []
    # Where a name meant several parts, the story shows which of them: the one with which it gets furthest.
    for at, name in changed.items():
        if new_names(name)[1:] and not name.is_about_all:
            chosen[at] = [max(new_names(name), key=functools.partial(progress, at))]
            notes.append(f'In {before.name(path)}, "{name.text}" meant several parts; check its stories.')
    return _rewritten(text, path, chosen, keys), notes


def _renamed_actions(before: Project, after: Project, asset: Path) -> dict[str, str]:
    """Only loading tells whether `name` names an action or is one of its arguments."""
    try:
        old, new = (
            {
                each.name
                for each in project.load(asset)._blueprint.by_id.values()
                if isinstance(each, Call) and each.name
            }
            for project in (before, after)
        )
    except DefinitionError:
        return {}
    return dict(zip(old - new, new - old, strict=False))


def _as_written(document: Document, cast: list[str]) -> dict[Address, list[Name]]:
    """Group the names by where they are written. For an alias that is at its anchor, which comes first."""
    places = document.places
    first = {place: at for at, place in reversed(places.items())}
    found: dict[Address, list[Name]] = {}
    for name in names_in(document.data, cast):
        found.setdefault(first[places[name.at]], []).append(name)
    return found


def _write_for_each(document: Document, names: list[Name], cast: list[str]) -> None:
    """Spell out the `all` of a cast whose assets no longer agree on a name."""
    at = next(filter(None, (name.everyone for name in names)), None)
    if at is None or not value_at(document.data, at[:-1]).keys().isdisjoint(cast):
        raise EditError(f'It writes "{names[0].text}" once for different assets; write it for each member.')
    index, data = list(value_at(document.data, at[:-1])).index(at[-1]), value_at(document.data, at)
    for offset, member in enumerate(cast[1:], 1):
        document.insert((*at[:-1], member), Piece(data), index + offset)
    document.rename_key(at, cast[0])


def _rewritten(text: str, path: Path, names: Mapping[Address, list[str]], keys: set[Address]) -> str:
    document = Document(text, str(path))
    document.rewrite({at: new[0] for at, new in names.items() if at not in keys})
    # From the end and the inside, so that the addresses of those still to change stay right.
    for at in sorted(names, key=lambda at: [(isinstance(step, str), step) for step in at], reverse=True):
        first, *others = names[at]
        if at in keys:
            document.rename_key(at, first)
        elif others and isinstance(at[-1], str):
            document.replace(at, Piece(names[at]))
        else:
            if value_at(document.data, at) != first:
                document.replace(at, Piece(first))
            for offset, other in enumerate(others, 1):
                document.insert((*at[:-1], int(at[-1]) + offset), Piece(other))
    document.confirm()
    return document.text
