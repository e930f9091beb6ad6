"""Scenario files as people save them, and the faults in them."""

import dataclasses
from pathlib import Path

import pytest

from cunning.analysis import run_scenarios
from cunning.scenarios import Scenario, write_scenario
from cunning.scenarios.reader import read_scenario
from cunning.scenarios.suite import Assets

FIXTURE = Path(__file__).parents[1] / "fixtures" / "scenario_1.yaml"
BARE = "cunning_scenario: 1\nasset: guard.yaml\n"


def test_what_is_written_reads_back_the_same(tmp_path):
    archetype, stories = read_scenario(FIXTURE, Assets(None, None, None).load)
    names = ["007", "a: b # c", "{x}", "страж\n番兵"]
    stories = [dataclasses.replace(story, name=name) for story, name in zip(stories, names, strict=True)]
    file = tmp_path / "again.yaml"
    file.write_text(write_scenario(Scenario(None, stories), ["a note\nstories: 3"]), encoding="utf-8")
    assert read_scenario(file, archetype)[1] == stories


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_names_and_numbers_as_people_write_them(folder, encoding, newline):
    folder.asset("""
        inputs: {距離: float, mode: str}
        root:
          machine:
            states:
              Покой: {transitions: [{to: 007, when: 距離 >= 1000 and mode == "1.50"}]}
              007: {do: 待つ, transitions: [{to: 1.10, on: Удар}]}
              1.10: {transitions: [{to: 2, on: 404}]}
              2: {transitions: [{to: no, after: 1}]}
              no: {}
    """)
    text = f"""{BARE}define:
  far: &far {{距離: 1e3}}
  hit: &hit [{{send: Удар}}, {{expect: 1.10}}]
stories:
  история:
    - expect: Покой
    - set: {{<<: *far, mode: 1.50}}
    - expect: {{in: 007, running: 待つ, events: enter 007}}
    - *hit
    - send: 404
    - expect: 2
    - ticks: 1e2
    - expect: no
"""
    folder.file.write_bytes(text.replace("\n", newline).encode(encoding))
    report = run_scenarios(folder.path)
    assert report.passed, str(report)
    assert report.unreached == []


@pytest.mark.parametrize(
    ("story", "words"),
    [
        ("- expect: Idel", 'Guard has no state or behavior "Idel"; did you mean "Idle"?'),
        ("- expect: {not_in: idle}", 'did you mean "Idle"?'),
        ("- expect: {no_events: enter Figth}", 'did you mean "Fight"?'),
        ("- expect: {not_running: patorl}", 'did you mean "patrol"?'),
        ("- expect: {events: [entered Idle]}", 'did you mean "enter"?'),
        ("- expect: {events: [Idle]}", "a kind and a name"),
        ("- expect: {blackboard: {hit: 1}}", 'did you mean "hits"?'),
        ("- expect: {In: Idle}", 'did you mean "in"?'),
        ("- send: \u201cHit\u201d", 'did you mean "Hit"?'),
        ("- expect: {within: 1}", "this expects nothing"),
        ("- expect:", '"expect" needs a value'),
        ("- Expect: Idle", 'did you mean "expect"?'),
        ("- expcet: Idle", 'did you mean "expect"?'),
        ("- expect Idle", 'write "expect: Idle"'),
        ("- expect:Idle", 'needs a space after ":"'),
        ("- send: hit", 'did you mean "Hit"?'),
        ("- send: {data: 1}", 'send needs "name"'),
        ("- {send: Hit, data: 1}", "write send: {name: ..., data: ...}"),
        ("- {send: Hit, wait: 1}", 'begin each step with "- "'),
        ("- finish: Stagger", 'did you mean "Stagger/reel"?'),
        ("- set: {Distance: 3}", 'did you mean "distance"?'),
        ("- set: {distance: -3}", "must be at least 0"),
        ("- set: {distance: far}", "must be a number"),
        ("- set: {distance: 1,5}", "decimal comma"),
        ("- set: {distance: '1,5'}", "decimal comma"),
        ("- set: {distance:3}", 'needs a space after ":"'),
        ("- set: {armed: yes}", "write true or false"),
        ("- set: [distance]", "takes names and values"),
        ("- wait: 1,5", "decimal comma, so write 1.5"),
        ("- wait: 2s", "no quotes or unit"),
        ("- wait: -1", "at least 0"),
        ("- wait: .nan", "must be a number"),
        ("- wait: .inf", "finite"),
        ("- wait: 1e300", "the limit of 100,000 ticks"),
        ("- expect: {in: Idle, for: 1e9}", "the limit of 100,000 ticks"),
        ("- ticks: 1e18", "the limit of 100,000 ticks"),
        ("- ticks: 1.5", "whole number"),
        ("-\texpect: Idle", "does not allow tabs"),
        ("- 3", "a step is such as"),
        ("dt: 0\nsteps: [ticks]", '"dt" must be above 0'),
        ("start_in: Punch\nsteps: [ticks]", "a behavior is chosen by its score"),
        ("setup: nothing\nsteps: [ticks]", 'the game has no function "nothing"'),
        ("Steps: [ticks]", 'did you mean "steps"?'),
    ],
)
def test_a_typo_is_one_fault_on_its_line(folder, story, words):
    (fault,) = folder.play(story).faults
    assert (fault.file, fault.line) == (str(folder.file), 6)
    assert words in fault.message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "a scenario is a mapping"),
        ("cunning: 1\nroot: rest", "this is an asset"),
        ("cunning_scenario: 2\nacts: 1", "newer than this cunning reads"),
        ("asset: guard.yaml\nstories: {a: [ticks]}", '"cunning_scenario: 1"'),
        ("cunning_scenario: 1\nAsset: guard.yaml", 'did you mean "asset"?'),
        ("cunning_scenario: 1\nasset: gaurd.yaml", 'did you mean "guard.yaml"?'),
        ("cunning_scenario: 1\nasset: " + "x" * 5000, "no file"),
        ("cunning_scenario: 1\nstories: {a: [ticks]}", "names the file that it tests"),
        (f"{BARE}storys: {{a: [ticks]}}", 'did you mean "stories"?'),
        (f"{BARE}stories: [ticks]", "maps a name to its list of steps"),
        (f"{BARE}stories: {{a: []}}", "not an empty list"),
        (f"{BARE}stories: {{a: {{seed: 1}}}}", 'a story needs "steps"'),
        (f"{BARE}stories: {{a: {{expect: Idle}}}}", 'begin each with "- "'),
        (f"{BARE}stories: {{a: [ticks], a: [ticks]}}", "duplicate key"),
        (f"{BARE}stories:\n" + "".join(f"  {n}: [{{ticks: 1e5}}]\n" for n in range(11)), "1,000,000 ticks"),
        (f"{BARE}#" + "x" * 2_000_000, "the limit of 2,000,000 bytes"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_faulty_file_is_refused_with_its_cause(folder, text, words):
    folder.file.write_text(text, encoding="utf-8")
    (fault,) = run_scenarios(folder.file).faults
    assert words in fault.message


def test_every_fault_is_listed_and_no_story_of_that_file_is_played(folder):
    report = folder.play("- expect: Idel\n- ticks\n- wait: soon")
    assert [fault.line for fault in report.faults] == [6, 8]
    assert report.as_data()["stories"] == []


@pytest.mark.parametrize("story", ["- *a30", "- send: {name: Hit, data: *a30}"])
def test_an_alias_bomb_is_refused(folder, story):
    levels = "".join(f"  - &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))
    (fault,) = folder.play(story, f"{BARE}define:\n  - &a0 [ticks]\n{levels}").faults
    assert "larger than the limit" in fault.message
