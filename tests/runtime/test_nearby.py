"""Who is in range: `nearby`, and broadcasts within a radius."""

import math
import random
from dataclasses import dataclass

import jsonschema
import pytest
import yaml

from cunning import RUNNING, Brain, DefinitionError, Director, Recorder, loads
from cunning.analysis import check, run_scenarios
from cunning.crowd import Crowd
from cunning.debugger.editor.tuning.inputs import inputs_of
from cunning.formats.schema import asset_schema
from cunning.recording import why_not

COUNTER = "{blackboard: {near: [], r: 3.0}, root: {repeat: [{set: {near: =nearby(r)}}, walk]}}"
SHOUTER = loads("root: [{broadcast: {name: Hey, radius: 2}}, {wait: 9}]")
LISTENER = loads("root: {machine: {states: {Calm: {transitions: [{to: Alert, on: Hey}]}, Alert: {}}}}")
SHY = """
name: Shy
root:
  machine:
    states:
      Alone: {transitions: [{to: Crowded, when: len(nearby(3)) > 1}]}
      Crowded: {transitions: [{to: Alone, when: not nearby(3)}]}
"""


@dataclass(eq=False)
class Npc:
    position: tuple


@pytest.mark.parametrize("axes", [2, 3])
def test_nearby_lists_the_others_in_range_nearest_first_while_each_moves_itself(axes):
    rng, director = random.Random(axes), Director()

    def point():
        return tuple(rng.randrange(-8, 8) for _ in range(axes))

    def walk(ctx):
        gaps = {npc: math.dist(npc.position, ctx.agent.position) for npc in npcs if npc is not ctx.agent}
        expected = sorted((npc for npc in gaps if gaps[npc] <= ctx.blackboard["r"]), key=gaps.get)
        assert ctx.blackboard["near"] == expected
        found.extend(expected)
        ctx.agent.position = point()

    npcs, found, archetype = [Npc(point()) for _ in range(80)], [], loads(COUNTER, actions=[walk])
    director.spawn(LISTENER, name="a commander with no body")
    for npc in npcs:
        director.spawn(archetype, npc, blackboard={"r": rng.choice([0, 1, 3, 5, math.inf])})
    director.spawn(LISTENER, npcs[0], name="a second brain")
    for _ in range(3):
        director.tick(0.1)
    assert len(found) > 1000


@pytest.mark.parametrize("text", ["{blackboard: {n: 0}, root: {set: {n: =len(nearby(2))}}}", None])
def test_ten_times_the_npcs_read_ten_times_the_positions(text):
    class Counting:
        reads = 0

        def position_of(self, npc):
            self.reads += 1
            return npc.position

    def reads(rows):
        director, archetype = Director(navigator=Counting()), loads(text) if text else SHOUTER
        for number in range(rows * 10):
            director.spawn(archetype, Npc(divmod(number, 10)))
        director.tick(0.1)
        return director.navigator.reads

    assert reads(100) < 12 * reads(10)


@pytest.mark.parametrize("victim_ticks", ["first", "last", "seldom"])
def test_a_broadcast_reaches_once_one_that_another_brain_has_just_moved_into_range(victim_ticks):
    director, victim, escaper = Director(), Npc((500, 500)), Npc((-100, 1))
    counter = loads("{blackboard: {n: 0}, root: {repeat: [{wait_for: Hey}, {set: {n: =n + 1}}]}}")

    def shove(ctx):
        victim.position, escaper.position = escaper.position, victim.position
        return RUNNING

    if victim_ticks != "last":
        brain = director.spawn(counter, victim, every=1 if victim_ticks == "first" else 5)
    gone = director.spawn(LISTENER, escaper)
    for number in range(20):
        director.spawn(SHOUTER, Npc((number * 10, 0)))
    pusher = director.spawn(loads("root: shove", actions=[shove]))
    director.spawn(SHOUTER, Npc((-100, 0)))
    if victim_ticks == "last":
        brain = director.spawn(counter, victim)
    director.tick(0.1)
    director.remove(pusher)
    assert brain.blackboard["n"] == 0
    for _ in range(10):
        director.tick(0.1)
    assert (brain.blackboard["n"], gone.active) == (1, ("Calm",))


def test_nearby_leaves_out_the_removed_and_needs_a_director():
    director, archetype = Director(), loads(SHY)
    brains = [director.spawn(archetype, Npc((x, 0))) for x in range(3)]
    director.remove(brains[2])
    director.tick(0.1)
    assert brains[0].is_in("Alone")
    with pytest.raises(RuntimeError, match="nearby needs a director"):
        Brain(archetype, Npc((0, 0))).tick(0.1)


def test_why_not_shows_who_was_near(tmp_path):
    director = Director()
    for x, name in enumerate(["Ann", "Bob"]):
        director.spawn(loads(SHY), Npc((x, 0)), name)
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(director)
        director.tick(0.1)
    answer = str(why_not(tmp_path / "run.db", "Ann", 1, "Crowded"))
    assert "len(nearby(3)) > 1" in answer


def test_the_checker_knows_it_for_a_list():
    report = check(loads(SHY))
    assert (list(report.findings), list(report.unchecked)) == ([], [])
    never = check(loads(SHY.replace("> 1", "> 1 and not nearby(3)")))
    assert any("Crowded" in finding.message for finding in never.findings)
    with pytest.raises(DefinitionError, match="nearby"):
        loads(SHY.replace("len(nearby(3))", "len(nearby('far'))"))


@pytest.mark.parametrize(("leaves_at", "codes"), [(5, []), (2, ["flip-flop"])])
def test_the_checker_knows_that_a_wider_radius_lists_no_fewer(leaves_at, codes):
    report = check(loads(SHY.replace("not nearby(3)", f"not nearby({leaves_at})")))
    assert ([finding.code for finding in report.findings], list(report.unchecked)) == (codes, [])


def test_the_checker_finds_a_way_past_a_guard_about_the_nearest():
    report = check(loads(SHY.replace("len(nearby(3)) > 1", '"nearby(3) and nearby(3)[0].health < 3"')))
    assert (list(report.findings), list(report.unchecked)) == ([], [])


def test_the_schema_and_the_editor_know_it():
    jsonschema.validate(yaml.safe_load(SHY), asset_schema({}, {}))
    hurt = "{name: hurt, value: target.health, max: 9}"
    helper = f"{{Help: {{for_each: nearby(6), considerations: [{hurt}], do: {{wait: 1}}}}}}"
    (control,) = inputs_of(loads(f"root: {{utility: {{behaviors: {helper}}}}}"), {"nearby"})
    assert (control["name"], list(control["value"][0])) == ("nearby", ["name", "health"])


def test_a_story_says_who_is_near(tmp_path):
    (tmp_path / "shy.yaml").write_text(SHY)
    (tmp_path / "shy.scenario.yaml").write_text("""
cunning_scenario: 1
asset: shy.yaml
stories:
  company:
    - expect: {in: Alone, for: 0.1}
    - set: {nearby(3): [{name: ann}, {name: bob}]}
    - expect: {in: Crowded, within: 0.1}
    - set: {nearby(3): []}
    - expect: {in: Alone, within: 0.1}
""")
    report = run_scenarios(tmp_path / "shy.scenario.yaml")
    assert report.passed, str(report)


def test_a_crowd_refuses_it_by_name():
    with pytest.raises(DefinitionError, match="nearby"):
        Crowd(loads(SHY), 4)
