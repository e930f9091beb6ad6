"""The public names of the checker, scenario tests, match batches and tuning."""

import importlib
from typing import TYPE_CHECKING

__all__ = [
    "CheckReport",
    "Finding",
    "Match",
    "ScenarioReport",
    "TuningReport",
    "check",
    "export_scenario",
    "run_scenarios",
    "tune",
    "with_assets",
]

if TYPE_CHECKING:
    from .batches import Match, with_assets
    from .checker import CheckReport, Finding, check
    from .scenarios import ScenarioReport, export_scenario, run_scenarios
    from .tuning import TuningReport, tune
else:
    _HOMES = {
        "batches": ("Match", "with_assets"),
        "checker": ("CheckReport", "Finding", "check"),
        "scenarios": ("ScenarioReport", "export_scenario", "run_scenarios"),
        "tuning": ("TuningReport", "tune"),
    }

    def __getattr__(name: str) -> object:
        """Load each part when it is first asked for, so that none needs another's extra."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"cunning.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
