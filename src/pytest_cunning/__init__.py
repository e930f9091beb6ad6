"""Lets pytest collect cunning's scenario files.

pytest imports this in every project. So it stands outside the package `cunning`, which is imported only
once a scenario has been found.
"""

from __future__ import annotations

import re
from pathlib import Path

import pytest

_SUFFIXES = (".scenario.yaml", ".scenario.yml")
_MARK = re.compile(rb"(?im)^\W*(cunning_scenario|stories)\b")
"""Other tools may use the same suffix. Either key will do, so that a typo in one hides no test."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("cunning_actions", "modules or .py files with the game's code, for scenarios", type="args")
    parser.addini("cunning_root", "the folder that the assets of scenarios may include files from")


# Before version 7 this hook had other arguments, and pytest would refuse to start.
if hasattr(pytest, "version_tuple"):

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if not file_path.name.lower().endswith(_SUFFIXES) or file_path.name.startswith("."):
            return None
        # UTF-16, which YAML allows, has a zero beside each letter.
        if not _MARK.search(file_path.read_bytes().replace(b"\0", b"")):
            return None
        from .collecting import ScenarioFile

        return ScenarioFile.from_parent(parent, path=file_path)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    # What a story reached travels in its report, which may come from a worker of xdist.
    reports = (report for key in ("passed", "failed") for report in terminalreporter.stats.get(key, ()))
    if reached := [each for report in reports for each in getattr(report, "cunning_reached", ())]:
        from .collecting import summary

        terminalreporter.section("scenario coverage")
        for line in summary(reached):
            terminalreporter.write_line(line)
