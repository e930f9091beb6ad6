"""Finds scenario files, and plays their stories."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from ..formats.loading import FilePath, load_for_a_tool
from ..model.faults import DefinitionError, Fault
from ..runtime import Archetype
from ..runtime.tooling import Table, action_table, function_table
from .coverage import Coverage
from .reader import read_scenario
from .report import ScenarioReport
from .runner import Outcome, run_story
from .story import Cast, Story, cast_of

SUFFIXES = (".scenario.yaml", ".scenario.yml")


def run_scenarios(
    *paths: FilePath,
    actions: Table = None,
    functions: Table = None,
    root: FilePath | None = None,
    archetype: Archetype | None = None,
    only: str = "",
) -> ScenarioReport:
    """Play the stories in some files, and in the `*.scenario.yaml` files under some folders.

    `actions`, `functions` and `root` are those of `load`. An `archetype` takes the place of each file's
    `asset`, or plays all its `cast`. With `only`, just the stories whose names hold that text are played.
    """
    return play_paths(paths, archetype or Assets(actions, functions, root).load, only)


class Stage(Protocol):
    """Plays stories on something other than a brain alone."""

    target: str

    def play(
        self, archetypes: Sequence[Archetype], stories: Sequence[tuple[Archetype | Cast, Story]]
    ) -> Iterable[Outcome]:
        """It gets all the stories about these archetypes at once. It may raise a `DefinitionError`."""


def play_paths(
    paths: Sequence[FilePath],
    source: Archetype | Callable[[Path], Archetype],
    only: str,
    stage: Stage | None = None,
) -> ScenarioReport:
    report, places = (
        ScenarioReport(_target=stage.target if stage else None),
        [Path(path) for path in paths or ["."]],
    )
    files = {file.resolve(): file for place in places for file in _files_at(place, report.faults)}
    play_files(report, dict.fromkeys(files.values()), source, only, stage)
    if not report._outcomes and not report.faults:
        report.faults.append(Fault(str(places[0]), None, None, f'no story has "{only}" in its name'))
    return report


def play_files(
    report: ScenarioReport,
    files: Mapping[Path, str | None],
    source: Archetype | Callable[[Path], Archetype],
    only: str = "",
    stage: Stage | None = None,
) -> None:
    """Add to a report. The editor gives each file's text, which may not be saved yet."""
    staged: dict[tuple[Archetype, ...], list[tuple[Archetype | Cast, Story]]] = {}
    for file, text in files.items():
        with _noting_faults(report):
            tested, stories = read_scenario(file, source, text)
            archetypes = tuple(dict.fromkeys(role.archetype for role in cast_of(tested).values()))
            for story in (story for story in stories if only.casefold() in story.name.casefold()):
                if stage is None:
                    _add(report, archetypes, run_story(tested, story))
                else:
                    staged.setdefault(archetypes, []).append((tested, story))
    for archetypes, together in staged.items():
        with _noting_faults(report):
            for outcome in stage.play(archetypes, together) if stage else ():
                _add(report, archetypes, outcome)


@contextlib.contextmanager
def _noting_faults(report: ScenarioReport) -> Iterator[None]:
    try:
        yield
    except DefinitionError as error:
        report.faults += [fault for fault in error.faults if fault not in report.faults]


def _add(report: ScenarioReport, archetypes: Iterable[Archetype], outcome: Outcome) -> None:
    report._outcomes.append(outcome)
    report._coverage |= {each: Coverage(each) for each in archetypes if each not in report._coverage}
    for archetype, events in outcome.events:
        report._coverage[archetype].add(events)
    outcome.events.clear()


class Assets:
    """Loads each asset once, so that all the stories about it add up to one coverage."""

    def __init__(self, actions: Table, functions: Table, root: FilePath | None) -> None:
        self._code = action_table(actions), function_table(functions)
        self._root = None if root is None else Path(root)
        self._loaded: dict[Path, Archetype] = {}

    def load(self, path: Path) -> Archetype:
        real, shorter = path.resolve(), Path(os.path.normpath(path))
        if real not in self._loaded:
            shown = shorter if shorter.resolve() == real else path
            self._loaded[real] = load_for_a_tool(shown, *self._code, self._root)
        return self._loaded[real]


def _files_at(place: Path, faults: list[Fault]) -> list[Path]:
    files = list(files_under(place, SUFFIXES)) if place.is_dir() else [place]
    if not files:
        faults.append(Fault(str(place), None, None, f"this folder has no file named *{SUFFIXES[0]}"))
    return files


def files_under(top: Path, suffixes: tuple[str, ...]) -> Iterator[Path]:
    """Search a folder, skipping hidden files."""
    for folder, inside, names in os.walk(top):
        inside[:] = sorted(name for name in inside if is_searched(Path(folder, name)))
        for name in sorted(names):
            if name.lower().endswith(suffixes) and not name.startswith("."):
                yield Path(folder, name)


def is_searched(folder: Path) -> bool:
    """Hidden folders, virtual environments and `node_modules` are not."""
    is_environment = os.access(folder / "pyvenv.cfg", os.F_OK)
    return not (is_environment or folder.name == "node_modules" or folder.name.startswith("."))
