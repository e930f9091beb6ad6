"""Verdicts that a real brain would contradict, unless the checker allows for what is named here."""

import json
import logging
import math

import pytest

from cunning import Action, Archetype, Brain, Machine, Node, State, Transition, Wait, loads
from cunning.analysis import check
from cunning.model.fingerprint import fingerprint

SHARES = "inputs: {f: bool, g: bool, x: {min: 0, max: 1}, y: {min: 0, max: 1}, far: float, foe: object}"


class Guarded(Action):
    do: Node


def asset(states, head=SHARES, rules="", around="%s"):
    root = around % f"{{machine: {{states: {{{states}}}}}}}"
    return loads(f"{head}\nroot: {root}\nrules: [{rules}]", actions={"guarded": Guarded})


def said(archetype, code):
    """The findings of one kind, and then what is unchecked, with a question mark."""
    report = check(archetype)
    found = [each.message for each in report.findings if each.code == code]
    return found + [f"? {each.message}" for each in report.unchecked if each.code == code]


def played(archetype, *messages, **inputs):
    brain = Brain(archetype, inputs)
    brain.start()
    for name in messages:
        brain.send(name)
    brain.tick(1)
    return brain


SHADOWED = "A: {transitions: [{to: B, when: f}, {to: C, when: f}]}, C: {final: true}, B: {%s}"


@pytest.mark.parametrize("back", ["when: f", "on: Back", "after: 1"])
def test_a_transition_has_its_turn_once_the_one_before_has_used_up_refire(back):
    archetype = asset(SHADOWED % f"transitions: [{{to: A, {back}}}]")
    brain = Brain(archetype, {"f": True})
    brain.send("Back")
    brain.tick(1)
    assert brain.is_in("C")
    (shadow,) = said(archetype, "shadowed-transition")
    assert "can fire only after another has fired in that tick" in shadow
    assert all(each.startswith("?") for each in said(archetype, "unreachable-state"))


def test_with_no_way_back_a_shadowed_transition_never_fires():
    archetype = asset(SHADOWED % "final: true")
    assert "can never fire" in said(archetype, "shadowed-transition")[0]
    assert said(archetype, "unreachable-state")[0].startswith("C is never entered")


def test_a_rule_that_a_second_message_breaks_is_not_called_fine():
    states = """A: {transitions: [{to: Pick, on: Hit}]}, Pick: {transitions: [{to: B}]},
      B: {transitions: [{to: A, on: Calm}]}"""
    archetype = asset(states, rules="{from: A, on: Hit, reaches: B}")
    assert played(archetype, "Hit", "Calm", "Hit").is_in("Pick")
    assert "has already fired in that tick" in said(archetype, "broken-rule")[0]


COUNTER = "{default: 0, type: int, min: 0, max: 3}"


@pytest.mark.parametrize(
    ("entry", "write", "guard", "is_possible"),
    [
        (COUNTER, "do: [{set: {n: =n + 1}}]", "n > 3", True),
        (COUNTER, "do: [{set: {n: =n + 1}}]", "n < 0", False),
        (COUNTER, "when: n < 3, do: [{set: {n: =n + 1}}]", "n > 3", False),
        (COUNTER, "when: n < 3, do: [{set: {n: 3}}, {set: {n: =n + 1}}]", "n > 3", True),
        (COUNTER, "do: [{if: {when: n < 3, then: {set: {n: =n + 1}}}}]", "n > 3", False),
        (COUNTER, "do: [{set: {n: '=min(n + 1, 3)'}}]", "n > 3", False),
        (COUNTER, "do: [{set: {n: =message.data}}]", "n > 3", True),
        (COUNTER, "do: [{set: {m: =m - 1}}, {set: {n: =m}}]", "n < 0", True),
        ("{default: 1, values: [1, 2]}", "do: [{set: {n: =n * 2}}]", "n > 3", True),
        ("0.0", "do: [{set: {n: =x / y}}]", "n != n", True),
        ("0.0", "do: [{set: {n: =x * y}}]", "n != n", False),
        ("0.0", "do: [{set: {n: =distance_to(foe)}}]", "type_of(n) != 'number'", True),
    ],
)
def test_a_bound_is_relied_on_only_if_the_asset_keeps_it(entry, write, guard, is_possible):
    states = f'A: {{transitions: [{{to: B, when: "{guard}"}}, {{on: Hit, {write}}}]}}, B: {{final: true}}'
    archetype = asset(states, f"{SHARES}\nblackboard: {{n: {entry}, m: {COUNTER}}}")
    assert bool(said(archetype, "impossible-guard")) != is_possible


@pytest.mark.parametrize(
    "transition",
    [
        "on: 'door.*', when: message.name == 'door.open'",
        "when: foe is not none and path_length(foe) is none",
        "when: far - far != 0",
        "when: x / -y < 0 and y == 0",
    ],
)
def test_a_guard_that_holds_in_a_corner_is_possible(transition):
    archetype = asset(f"A: {{transitions: [{{to: B, {transition}}}]}}, B: {{final: true}}")
    assert [each.code for each in check(archetype).findings if each.code != "unused-name"] == []


@pytest.mark.parametrize(
    ("activity", "guard"),
    [
        ("{claim: {token: spade, per_agent: true, do: {wait: 5}}}", "is_free('spade')"),
        ("{machine: {states: {Dig: {exit: [{set: {rests: true}}]}}}}", "rests"),
    ],
)
def test_stopping_an_activity_may_change_what_the_next_guard_sees(activity, guard):
    states = f"""A: {{parallel: true, states: {{L: {{do: {activity}}},
        R: {{transitions: [{{to: Pick, when: not {guard}, after: 1}}]}}}}}},
      Pick: {{transitions: [{{to: B, when: {guard}}}, {{to: C}}]}}, B: {{final: true}}, C: {{final: true}}"""
    archetype = asset(states, "blackboard: {rests: false}")
    assert played(archetype).is_in("B")
    assert not [each for each in said(archetype, "unreachable-state") if each.startswith("B")]


def test_a_lock_in_another_region_may_keep_a_transition_from_shadowing_the_next():
    archetype = loads("""
    inputs: {f: bool}
    root: {machine: {parallel: true, states: {Arms: {do: {wait: 5}, uninterruptible: true}, Legs: {states: {
      A: {transitions: [{to: [Arms, B], when: f, after: 1}, {to: C, when: f, after: 1}]}, B: {}, C: {}}}}}}
    """)
    assert played(archetype, f=True).is_in("C")
    assert said(archetype, "shadowed-transition") == said(archetype, "unreachable-state") == []


def test_a_finding_with_infinity_is_json():
    states = "A: {transitions: [{to: B, when: far * 0 == 0}]}, B: {final: true}"
    report = check(asset(states, "inputs: {far: float}", "{when: far > 0, reaches: B}"))
    assert report.findings[0].inputs == {"far": math.inf}
    assert '"far": ".inf"' in json.dumps(report.as_data(), allow_nan=False)


def test_a_flip_flop_with_no_previous_state_is_found():
    states = "A: {transitions: [{to: $previous, when: f}, {to: B, on: Go}]}, B: {final: true}"
    assert said(asset(states), "flip-flop")[0].startswith("A -> A")


def test_a_flip_flop_by_way_of_a_history_is_found():
    states = """Work: {history: shallow, states: {Plan: {transitions: [{to: Dig, on: Go}]},
      Dig: {transitions: [{to: Rest, when: f}]}}}, Rest: {transitions: [{to: Work, when: f}]}"""
    assert said(asset(states), "flip-flop")[0].startswith("Work/Dig -> Rest -> Work/Dig")


@pytest.mark.parametrize(
    ("around", "is_stuck"),
    [
        ("{invert: {do: %s}}", True),
        ("{claim: {token: spade, do: %s}}", False),
        ("{guarded: {do: %s}}", False),
        ("{machine: {parallel: true, states: {L: {do: %s}, R: {transitions: [{to: R, on: Go}]}}}}", False),
    ],
)
def test_a_state_that_something_around_it_may_cut_off_is_no_dead_end(around, is_stuck):
    archetype = asset("Dig: {transitions: [{to: Stuck, on: Go}]}, Stuck: {}", around=around)
    assert bool(said(archetype, "dead-end")) == is_stuck


LOCK = "do: {wait: 5}, uninterruptible: true"
SWING = "Swing: {%s, transitions: [%s]}, Dead: {final: true}"


@pytest.mark.parametrize(
    ("lock", "transitions", "is_dropped"),
    [
        (LOCK, "{to: Dead, on: Die}", True),
        ("uninterruptible: f", "{to: Dead, on: Die}", True),
        (f"do: {{utility: {{behaviors: {{Chop: {{{LOCK}}}}}}}}}", "{to: Dead, on: Die}", True),
        (LOCK, "{to: Dead, on: Die, latch: false}", False),
        (LOCK, "{to: Dead, on: Die, force: false}", False),
        (LOCK, "{to: Dead, on: Die, ignore: {dropped-message: he is too busy}}", False),
        (LOCK, "{to: Dead, on: Die, latch: true}", False),
        (LOCK, "{to: Dead, on: Die, force: true}", False),
        (LOCK, "{to: Dead, on: Die, done: true}", False),
        (LOCK, "{to: Dead, on: Die}, {on: Die, do: [{log: parried}]}", False),
        ("uninterruptible: f", "{to: Dead, on: Die, when: not f}", False),
    ],
)
def test_the_checker_and_a_brain_tell_of_a_message_that_a_lock_drops(lock, transitions, is_dropped, caplog):
    archetype = asset(SWING % (lock, transitions))
    with caplog.at_level(logging.WARNING, "cunning"):
        assert len(said(archetype, "dropped-message")) == is_dropped
        assert caplog.messages == []
        for _ in range(2):
            played(archetype, "Die", "Die", f=True, g=True, x=0, y=0, far=0, foe=None)
    assert ["the message Die was dropped" in each for each in caplog.messages] == [True] * is_dropped


@pytest.mark.parametrize(("keywords", "warnings"), [({}, 1), ({"latch": False}, 0), ({"force": False}, 0)])
def test_a_written_false_counts_in_python_too_and_changes_no_save(keywords, warnings, caplog):
    def swordsman(**keywords):
        die = Transition("Dead", on="Die", **keywords)
        swing = State("Swing", do=Wait(5), uninterruptible=True, transitions=[die])
        return Archetype("Swordsman", Machine([swing, State("Dead", final=True)]))

    archetype = swordsman(**keywords)
    played(archetype, "Die")
    assert len(caplog.messages) == len(said(archetype, "dropped-message")) == warnings
    assert fingerprint(archetype._blueprint.root) == fingerprint(swordsman()._blueprint.root)


@pytest.mark.parametrize(
    ("listener", "meant"),
    [
        ("do: {wait_for: Lnaded}", "Landed"),
        ("transitions: [{on: landed}]", "Landed"),
        ("transitions: [{on: 'dor.*'}]", "door.*"),
        ("transitions: [{on: done.state.Flihgt}]", "done.state.Flight"),
        ("do: {utility: {reconsider_on: Landd, behaviors: {Nap: {do: {wait: 1}}}}}", "Landed"),
        ("transitions: [{on: Landed}, {on: 'door.*'}, {on: '*'}]", None),
        ("transitions: [{on: Hit}]", None),
        ("transitions: [{on: [Landed, Lander]}]", None),
        ("do: {wait_for: {name: Lander, ignore: {misspelled-message: the game sends it}}}", None),
    ],
)
def test_a_name_that_is_nearly_one_that_is_sent_is_found(listener, meant):
    sender = "Flight: {enter: [{send: Landed}, {broadcast: door.open}], states: {Down: {final: true}}}"
    found = said(asset(f"{sender}, Ground: {{{listener}}}"), "misspelled-message")
    assert [each.split('"')[3] for each in found] == [meant] * bool(meant)


@pytest.mark.parametrize(
    ("consideration", "is_clamped"),
    [
        ("value: distance_to(foe)", True),
        ("value: 100 - health", True),
        ("value: 1 - health", True),
        ("value: ammo", True),
        ("value: health, max: 1", True),
        ("value: health", False),
        ("value: health, max: 20", False),
        ("value: 1 - health / 100", False),
        ("value: health / ammo", False),
        ("value: distance_to(foe), max: 12", False),
        ("value: distance_to(foe) / 12", False),
        ("value: ammo, max: 1", False),
        ("value: ammo, role: filter", False),
        ("value: far * 2", False),
    ],
)
def test_a_value_that_is_plainly_no_share_is_found(consideration, is_clamped):
    archetype = loads(f"""
    inputs: {{health: {{min: 0, max: 100}}, foe: object, far: float}}
    blackboard: {{ammo: 6}}
    root: {{utility: {{behaviors: {{Nap: {{do: {{wait: 1}}, considerations: [{{{consideration}}}]}}}}}}}}
    """)
    assert len(said(archetype, "clamped-consideration")) == is_clamped
