"""Scenario tests: small stories about one brain or a cast, played on a harness with no game."""

from .events import Event
from .exporting import export_scenario
from .harness import Harness
from .report import ScenarioReport
from .runner import run_story
from .story import Expect, Finish, Scenario, Send, Set, Step, Story, Ticks
from .suite import run_scenarios
from .writer import write_scenario

__all__ = [
    "Event",
    "Expect",
    "Finish",
    "Harness",
    "Scenario",
    "ScenarioReport",
    "Send",
    "Set",
    "Step",
    "Story",
    "Ticks",
    "export_scenario",
    "run_scenarios",
    "run_story",
    "write_scenario",
]
