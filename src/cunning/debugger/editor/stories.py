"""Plays the stories about a file, and adds a story to them."""

import contextlib
import itertools
from pathlib import Path

from ...editing import Address, EditError
from ...editing.asset_file import real_path
from ...editing.document import Document
from ...editing.projects import Project
from ...editing.projects.creating import named_from
from ...editing.projects.stories import Played, play
from ...model.faults import DefinitionError, Place
from ...scenarios import Scenario, Story, write_scenario
from ...scenarios.coverage import KINDS, Coverage, Part
from ...scenarios.runner import Outcome
from ...scenarios.story import SOLO
from . import api
from .ids import id_of
from .view import View


def story_report(project: Project, path: Path, *, with_code: bool) -> api.StoryReport:
    """The stories of variants are played too, since an edit here can fail them."""
    view = View(project.file(path), project.text(path), project)
    users = project.assets_using(path)
    played = play(project, project.scenarios(path, *users), with_code=with_code)
    report = played.report
    parts = _parts(project, path, view, played) if report._outcomes else []
    counts = {kind: [is_reached for part, _, is_reached in parts if part.kind == kind] for kind in KINDS}
    return {
        "stories": [_result(project, path, view, outcome) for outcome in report._outcomes],
        "faults": [f"{Place(project.name(each.file), each.line)}: {each.message}" for each in report.faults],
        "reached": ", ".join(f"{sum(each)} of {len(each)} {kind}s" for kind, each in counts.items() if each),
        "unreached": [
            {"address": address, "message": f"{part.kind} {part.name}"}
            for part, address, is_reached in parts
            if not is_reached
        ],
    }


def _parts(project: Project, path: Path, view: View, played: Played) -> list[tuple[Part, Address, bool]]:
    """An asset counts its own stories, as `cunning test` does. A shared file counts its users'."""
    is_asset = project.has_root(path)
    parts: dict[object, tuple[Part, Address, bool]] = {}
    for asset in [path] if is_asset else project.assets_using(path):
        with contextlib.suppress(DefinitionError):
            archetype = played.load(asset)
            coverage = played.report._coverage.get(archetype) or Coverage(archetype)
            for index, (part, place, is_reached) in enumerate(coverage.places()):
                address = view.address_at(*place)
                key = index if is_asset else address
                if (is_asset or address) and (is_reached or key not in parts):
                    parts[key] = part, address, is_reached
    return list(parts.values())


def _result(project: Project, shown: Path, view: View, outcome: Outcome) -> api.StoryResult:
    place, failure = outcome.story.place, outcome.failure
    assert place is not None
    first, path = place.line or 1, real_path(place.file)
    asset = project.head(path).cast.get(failure.member if failure else SOLO, path)
    heading, *rest = project.any_text(path).splitlines()[first - 1 :]
    margin = len(heading) - len(heading.lstrip()) + 1
    lines = list(
        itertools.takewhile(lambda line: not line[:margin].strip() or line[margin - 1 :][:2] == "- ", rest)
    )
    failed = (failure.place.line or 0) - first - 1 if failure and failure.place else -1
    return {
        "name": outcome.story.name,
        "file": id_of(project, path),
        "lines": [line[margin - 1 :] for line in lines] or [heading.strip()],
        "failure": failure.heading if failure else None,
        "failed_line": failed if 0 <= failed < len(lines) else None,
        "explanation": failure.explanation if failure else [],
        "active": view.addresses_of(outcome.active) if failure and shown in project.reads(asset) else [],
    }


def with_story(project: Project, asset: Path, story: Story) -> tuple[Path, str]:
    """Return a scenario about an asset, and its text with one more story, which passes.

    It is a new one if the settings at the top of those that exist would make the story go otherwise.
    """
    scenarios = [each for each in project.scenarios(asset) if SOLO in project.head(each).cast]
    if any(story.name in (project.own(each).get("stories") or ()) for each in scenarios):
        raise EditError(f'There is already a story "{story.name}".')
    names = (f"{asset.stem}{f'-{n}' if n > 1 else ''}.scenario.yaml" for n in itertools.count(1))
    folder = (scenarios[0] if scenarios else asset).parent
    new = next(folder / name for name in names if not project.exists(folder / name))
    alone = write_scenario(Scenario(named_from(new, asset), [story]))
    if why := _why_it_fails(project, new, alone, story):
        raise EditError(f"Played from its start, this run goes otherwise ({why}). Restart, and run it again.")
    at = ("stories", story.name)
    for path in scenarios:
        try:
            document = Document(project.text(path), str(path))
            document.insert(at, Document(alone, str(new)).copy(at))
            document.confirm()
        except (DefinitionError, EditError):
            continue
        if not _why_it_fails(project, path, document.text, story):
            return path, document.text
    return new, alone


def _why_it_fails(project: Project, path: Path, text: str, story: Story) -> str | None:
    report = play(project.with_texts({path: text}), [path], with_code=False, only=story.name).report
    failures = [each.failure for each in report._outcomes if each.story.name == story.name and each.failure]
    return next(iter([fault.message for fault in report.faults] + [each.message for each in failures]), None)
