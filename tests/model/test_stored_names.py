"""Assets, saves and recordings outlive the code's names. A new kind of node needs no line here."""

import dataclasses
import hashlib
import json
from dataclasses import dataclass, field

import pytest

from cunning import DefinitionError, FindPosition, MoveTo, loads
from cunning.formats.loading import BUILT_IN_NODES
from cunning.model.definition import Amount, BuiltIn
from cunning.model.fingerprint import fingerprint
from cunning.model.outline import kind_of
from cunning.model.writer import describe

ADVICE = (
    "Users' files hold the old name. Give a renamed class `_stored_name = 'OldName'`, and a renamed field "
    "`field(metadata={'stored_name': 'old_name'})`. Do not rename an operation or change this test."
)
HEAD = "inputs: {x: float, foe: object, foes: list}\nblackboard: {n: 0, spot: null}\nroot: "
# Between them, these give a value to each field that the first release had, under the digests that it gave.
GIVEN = {
    "ece6eb45df79 315b86ebf75f": ("sequence: {do: [{wait: 1}], name: a}"),
    "5ac2bb8e8212 6fafa7c0a76c": (
        "selector: [{condition: x > 1}, {wait_for: {name: Hit, request: 1, into: spot}}]"
    ),
    "320d11a16f9c 366abd445a3d": ("reactive_sequence: [{set: {n: =n + 1, spot: [1, {a: =x}]}}]"),
    "fc3df25853e1 78b9ae28c225": ("reactive_selector: [{log: {text: hi, level: debug, category: ai}}]"),
    "151b0e0fd011 2654d11d8c14": (
        "parallel: {count: 1, do: [{send: {name: A, data: 1, request: 2, failed: true, flags: 3, delay: 4, "
        "to: =foe}}]}"
    ),
    "280736c897b2 a2697e043bc0": (
        "race: [{broadcast: {name: A, group: pack, radius: 2}}, {cancel: {name: A, request: 1}}]"
    ),
    "0a8581e544c4 46ce614a366f": (
        "random: {weights: [1, 2], no_repeat: 1, do: [{invert: {wait: 1}}, {wait: 2}]}"
    ),
    "5b0a0ae0b284 eb546ff0c342": (
        "repeat: {times: 2, do: {retry: {times: 3, do: {timeout: {seconds: 4, do: {wait: 5}}}}}}"
    ),
    "f22ae10e772f 63edd6c65c37": (
        "cooldown: {seconds: 1, do: {claim: {token: t, priority: 1, wait: true, per_agent: true, do: {wait: "
        "1}}}}"
    ),
    "510a50789676 e392295252eb": ("if: {when: x > 1, then: {log: a}, else: {log: b}}"),
    "1a74cdb66f1a cee459704753": (
        "condition: 'not -x + foe.hp * foes[0] in (1, [2]) and 0 < abs(x) <= now or (dt if n else none)'"
    ),
    "24f12b5ad8d3 fd9a19a61b5b": ("move_to: {target: =foe, radius: 1}"),
    "0d977a46a904 067df7488b49": (
        "find_position: {into: spot, shape: ring, radius: 2, min_radius: 1, around: =foe, count: 3, spacing: "
        "1, points: =foes, considerations: [x], combine: min, pick: weighted, per_tick: 4}"
    ),
    "6db40c029842 e0f18fec1cb4": (
        "machine: {order: inner_first, refire: 2, every: {ticks: 2}, initial: A, any: [{to: B, reenter: "
        "true}], states: { A: {do: {wait: 1}, enter: [{raise: {name: E, data: 1}}], exit: [{log: a}], "
        "uninterruptible: true, history: deep, histories: {H: {type: deep, to: C, do: [{log: b}]}}, states: "
        "{C: {final: true}}, transitions: [{to: B, when: x > 1, on: E, latch: true, after: 1, done: failed, "
        "priority: 2, do: [{log: c}], force: true, internal: true, name: t}]}, B: {parallel: true, states: "
        "{D: {}}}}}"
    ),
    "1dc640d00b46 a6b77362ad92": (
        "utility: {combine: mean, pick: {within: 0.1}, every: {seconds: 2}, margin: 0.2, reconsider_on: [E], "
        "once: true, behaviors: {A: {do: {wait: 1}, weight: 2, when: x > 1, for_each: foes, combine: min, "
        "cooldown: 1, no_repeat: 1, uninterruptible: true, force: true, considerations: [ {value: x, min: 1, "
        "max: 2, role: both, name: c, normalize: own, curve: linear}, {value: own(x), curve: {polynomial: "
        "{slope: 2, exponent: 3, x_shift: 0.1, y_shift: 0.2}}}, {value: x, curve: logistic}, {value: x, "
        "curve: logit}, {value: x, curve: normal}, {value: x, curve: sine}, {value: x, curve: {keys: [{x: 0, "
        "y: 1, mode: cubic, arrive: 1, leave: 2}]}}]}}}"
    ),
}


def own(ctx, *values):
    return 1


def archetype_of(root):
    return loads(f"{HEAD}{{{root}}}", functions=[own])


def digests_of(root):
    """Of the definition as a save knows it, and of the description and the ids that a recording holds."""
    blueprint = archetype_of(root)._blueprint
    description = describe(blueprint, BUILT_IN_NODES)
    del description["places"]  # The first release kept none.
    recorded = json.dumps([description, sorted(blueprint.by_id)], sort_keys=True)
    return f"{fingerprint(blueprint.root)} {hashlib.sha256(recorded.encode()).hexdigest()[:12]}"


@pytest.mark.parametrize("stored", GIVEN, ids=lambda stored: GIVEN[stored].partition(":")[0])
def test_a_definition_is_stored_as_in_the_first_release(stored):
    try:
        digests = digests_of(GIVEN[stored])
    except DefinitionError as error:
        pytest.fail(f"{error}\n{ADVICE}")
    assert digests == stored, ADVICE


def test_the_run_state_of_the_librarys_actions_keeps_its_keys():
    for kind, keys in (
        (MoveTo, {"request", "asked_at"}),
        (FindPosition, {"request", "untried", "eligible", "scores"}),
    ):
        kind._described()
        assert keys <= {each.name for each in dataclasses.fields(kind)}, "Saves hold these; keep the names."


def test_a_renamed_class_and_field_are_stored_as_before(monkeypatch):
    @dataclass(frozen=True)
    class Pause(BuiltIn):
        _stored_name = "Wait"
        duration: Amount = field(metadata={"stored_name": "seconds"})

    before = digests_of("sequence: [{wait: {seconds: 2}}]")
    monkeypatch.setitem(BUILT_IN_NODES, "wait", Pause)
    (node,) = archetype_of("sequence: [{wait: {seconds: 2}}]").root.do
    assert (type(node), kind_of(node), node.duration) == (Pause, "wait", 2)
    assert digests_of("sequence: [{wait: {seconds: 2}}]") == before
