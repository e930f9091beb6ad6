"""A guard, and ways to play stories about it."""

import textwrap

import pytest
from click.testing import CliRunner

from cunning.analysis import run_scenarios
from cunning.cli import main

GUARD = """\
cunning: 1
name: Guard
inputs:
  distance: {type: float, min: 0, max: 2000}
  armed: bool
blackboard: {hits: 0}
root:
  machine:
    any: [{to: Down, on: Shot}]
    states:
      Idle:
        do: patrol
        transitions: [{to: Fight, when: distance < 5}]
      Fight:
        do:
          utility:
            behaviors:
              Punch: {weight: 0.5, do: [wind_up, punch]}
              Fire: {when: armed, do: fire}
        transitions:
          - {to: Idle, when: distance > 8}
          - {to: Stagger, on: Hit, do: [{set: {hits: =hits + message.data.damage}}]}
      Stagger:
        do: reel
        transitions: [{to: Fight, done: succeeded}, {to: Down, done: failed}, {to: Idle, after: 2}]
      Down: {final: true}
"""
HEAD = "cunning_scenario: 1\nasset: guard.yaml\ngiven: {distance: 20}\n"


class Folder:
    """Holds `guard.yaml`. A story that `write` makes has its first step on line 6."""

    def __init__(self, path):
        self.path = path
        self.file = path / "guard.scenario.yaml"
        self.asset(GUARD)

    def asset(self, text):
        (self.path / "guard.yaml").write_text(textwrap.dedent(text), encoding="utf-8")

    def write(self, story, head=HEAD):
        body = textwrap.indent(textwrap.dedent(story).strip("\n"), "    ")
        self.file.write_text(f"{head}stories:\n  a story:\n{body}\n", encoding="utf-8")

    def play(self, story, head=HEAD, **options):
        self.write(story, head)
        return run_scenarios(self.file, **options)

    def passes(self, story, head=HEAD, **options):
        report = self.play(story, head, **options)
        assert report.passed, str(report)

    def failure(self, story, head=HEAD, **options):
        report = self.play(story, head, **options)
        assert report.faults == []
        return report.as_data()["stories"][0]["failure"]

    def run(self, *arguments):
        return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    path = tmp_path / "my game ゲーム"
    path.mkdir()
    monkeypatch.chdir(path)
    monkeypatch.syspath_prepend(path)
    return Folder(path)
