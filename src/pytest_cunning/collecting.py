"""A scenario file as a collector, and each of its stories as a test."""

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from cunning import Archetype, DefinitionError
from cunning.cli.shared.game_code import game_code
from cunning.cli.shared.terminal import RefusalError
from cunning.model.faults import printable
from cunning.scenarios import Event, Story, run_story
from cunning.scenarios.coverage import Coverage, Part, coverage_lines
from cunning.scenarios.reader import read_scenario
from cunning.scenarios.report import failure_lines
from cunning.scenarios.story import Cast
from cunning.scenarios.suite import Assets

_PLUGIN = "cunning-scenarios"


class _Session:
    """Registered as a plugin when the first scenario is found."""

    def __init__(self, config: pytest.Config) -> None:
        folder = config.inipath.parent if config.inipath else config.rootpath
        modules = [str(folder / m) if m.endswith(".py") else m for m in config.getini("cunning_actions")]
        root = config.getini("cunning_root")
        self.assets = Assets(*game_code(modules), folder / root if root else None)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if isinstance(item, StoryTest) and report.when == "call" and item.reached:
            report.cunning_reached = item.reached


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        plugins = self.config.pluginmanager
        try:
            if not plugins.has_plugin(_PLUGIN):
                plugins.register(_Session(self.config), _PLUGIN)
            session: Any = plugins.get_plugin(_PLUGIN)
            tested, stories = read_scenario(self._short_path(), session.assets.load)
        except RefusalError as error:
            raise self.CollectError(error.message.replace("--actions", "cunning_actions", 1)) from None
        except DefinitionError as error:
            raise self.CollectError("\n".join(printable(str(fault)) for fault in error.faults)) from None
        for story in stories:
            yield StoryTest.from_parent(self, name=printable(story.name), tested=tested, story=story)

    def _short_path(self) -> Path:
        return self.path.relative_to(Path.cwd()) if self.path.is_relative_to(Path.cwd()) else self.path


class StoryTest(pytest.Item):
    def __init__(self, *, tested: Archetype | Cast, story: Story, **options: Any) -> None:
        super().__init__(**options)
        self.tested, self.story = tested, story
        self.reached: list[dict[str, Any]] = []

    def runtest(self) -> None:
        outcome = run_story(self.tested, self.story)
        self.reached = [_reached(archetype, events) for archetype, events in outcome.events]
        if not outcome.passed:
            pytest.fail("\n".join(map(printable, failure_lines(outcome))), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        place = self.story.place
        return self.path, ((place and place.line) or 1) - 1, self.name


def _reached(archetype: Archetype, events: list[Event]) -> dict[str, Any]:
    coverage, origin = Coverage(archetype), archetype._blueprint.origin
    coverage.add(events)
    return {
        "asset": str(origin and origin.files[0].resolve()),
        "name": coverage.name,
        "parts": [list(part) for part in coverage.parts],
        "unreached": [list(part) for part in coverage.unreached],
    }


def summary(reached: list[dict[str, Any]]) -> Iterator[str]:
    """Yield, for each asset, what every one of its stories left unreached."""
    by_asset: dict[str, list[dict[str, Any]]] = {}
    for each in reached:
        by_asset.setdefault(each["asset"], []).append(each)
    for _, (first, *others) in sorted(by_asset.items()):
        missed = [part for part in first["unreached"] if all(part in each["unreached"] for each in others)]
        parts, unreached = ([Part(*part) for part in listed] for listed in (first["parts"], missed))
        yield from map(printable, coverage_lines(first["name"], parts, unreached))
