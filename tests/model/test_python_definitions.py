"""Definitions written in Python are checked like assets, and stay as they were written."""

import dataclasses
import pickle

import pytest

from cunning import (
    Archetype,
    Behavior,
    Brain,
    Condition,
    Consideration,
    DefinitionError,
    Entry,
    Expr,
    Input,
    Keys,
    Machine,
    Parallel,
    Random,
    Repeat,
    Sequence,
    Set,
    State,
    Transition,
    Utility,
    Wait,
    loads,
)
from decisions.stage import Act, Npc


def faults_of(root, **declarations):
    with pytest.raises(DefinitionError) as caught:
        Archetype("Guard", root, **{"inputs": {"health": float}, **declarations})
    return caught.value.faults


def fleeing(**options):
    return Utility([Behavior("Flee", Act("flee"), **options)])


@pytest.mark.parametrize(
    ("root", "advice"),
    [
        (None, '"root"'),
        (Condition("helth > 1"), 'did you mean "health"'),
        (Wait("health"), "Expr('health')"),
        (Wait("=health"), "Expr('health')"),
        (Wait(-1), "at least 0"),
        (Act("a", ticks="two"), "whole number"),
        (Sequence([]), "nothing to do"),
        (Sequence([Wait(1), 3]), "3"),
        (Repeat(Wait(1), times=1.5), "whole number"),
        (Parallel([Wait(1)], count=2), "count"),
        (Random([Wait(1), Wait(2)], weights=[1]), "weight"),
        (Set(health=1), "input"),
        (Utility([]), "at least one behavior"),
        (Utility([Behavior("Flee")]), "nothing to do"),
        (Utility([Behavior("Flee", Wait(1)), Behavior("Flee", Wait(2))]), "Flee"),
        (Utility([Behavior("Flee", Wait(1))], combine="average"), "mean"),
        (Utility([State("Flee")]), "Behavior"),
        (fleeing(considerations=[Consideration("health", curve="logistik")]), 'did you mean "logistic"'),
        (fleeing(considerations=[Consideration("health", curve=Keys([(2, 1)]))]), "between 0 and 1"),
        (fleeing(when=lambda: True), "ctx"),
        (Machine([State("Idle", transitions=[Transition("Idel", after=1)])]), 'did you mean "Idle"'),
    ],
)
def test_a_typo_in_python_is_one_fault_that_names_the_archetype_and_the_fix(root, advice):
    (fault,) = faults_of(root)
    assert advice.casefold() in fault.message.casefold()
    assert str(fault).startswith("Guard")
    assert (fault.line, fault.column) == (None, None)


def test_all_faults_come_at_once_each_with_the_way_to_it():
    behaviors = [Behavior("Flee", Wait(-1)), Behavior("Hide", Wait(1), when="scared")]
    first, second = faults_of(Utility(behaviors))
    assert ("Flee" in first.file, "Hide" in second.file) == (True, True)


def test_a_definition_error_survives_the_trip_from_another_process():
    error = DefinitionError(faults_of(Wait(-1)))
    assert pickle.loads(pickle.dumps(error)).faults == error.faults


def test_a_string_in_python_is_literal_even_with_an_equals_sign():
    assert Npc(Archetype("Npc", Act("=1 + 1"))).tick() == "+=1 + 1 =1 + 1"


@pytest.mark.parametrize("seconds", [Expr("health / 2"), Expr(lambda ctx: 0.5), lambda ctx: 0.5])
def test_a_number_may_be_an_expr_or_a_function_of_ctx(seconds):
    npc = Npc(Archetype("Npc", [Wait(seconds), Act("go")], inputs={"health": float}), health=1)
    assert [npc.tick(), npc.tick()] == ["", "+go go"]


def test_an_archetype_is_immutable_and_later_changes_to_its_parts_do_not_reach_it():
    steps, blackboard = [Act("a", ticks=1)], {"route": [1]}
    archetype = Archetype("Npc", Sequence(steps), blackboard=blackboard)
    steps.append(Act("b"))
    blackboard["route"].append(2)
    npc = Npc(archetype)
    assert (npc.tick(), npc.brain.blackboard) == ("+a a -a(finished)", {"route": [1]})
    with pytest.raises(dataclasses.FrozenInstanceError):
        archetype.root.do = ()
    with pytest.raises(AttributeError):
        archetype.name = "Other"


def test_one_node_used_in_two_places_runs_apart_in_each():
    step = Act("a", ticks=2)
    npc = Npc(Archetype("Npc", Parallel([step, step])))
    assert [npc.tick(), npc.tick()] == ["+a +a a a", "a -a(finished) a -a(finished)"]


def test_python_and_yaml_give_the_same_declarations_and_ids():
    python = Archetype(
        "Npc",
        Utility([Behavior("Rest", [Wait(1), Wait(2, name="nap")])]),
        inputs={"health": Input(float, min=0, max=9)},
        blackboard={"speed": Entry(3, max=6)},
    )
    yaml = loads("""
        inputs: {health: {type: float, min: 0, max: 9}}
        blackboard: {speed: {default: 3, max: 6}}
        root: {utility: {behaviors: {Rest: {do: [wait: 1, wait: {seconds: 2, name: nap}]}}}}
        """)
    for archetype in (python, yaml):
        assert [node.id for node in archetype.find("Rest").do.do] == ["Rest#do.0", "Rest#nap"]
        assert (archetype.inputs["health"].max, archetype.blackboard["speed"].max) == (9, 6)
        assert Brain(archetype, {"health": 1}).blackboard == {"speed": 3}


def test_an_input_may_be_declared_by_a_generic_or_optional_annotation():
    inputs = {"foes": list[str], "range": float | None}
    archetype = Archetype("Scout", Condition("len(foes) > 0 and range > 1"), inputs=inputs)
    assert Brain(archetype, {"foes": ["rat"], "range": 2.0}).tick(0.1)
    with pytest.raises(DefinitionError, match='"foes" is a list'):
        Archetype("Scout", Condition("foes > range"), inputs=inputs)


def test_no_repeat_true_means_not_twice_running():
    heard = []
    calls = [lambda ctx, sound=sound: heard.append(sound) for sound in "ab"]
    brain = Brain(Archetype("Crow", Random(calls, no_repeat=True)), seed=3)
    for _ in range(6):
        brain.tick(0.1)
    assert "".join(heard) in ("ababab", "bababa")
