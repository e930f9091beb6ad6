"""The shipped assets are clean, and each kind of fault planted in them is found, on its line."""

from pathlib import Path

import pytest

import cunning.arena
from cunning.analysis import check
from cunning.formats.loading import load_file
from cunning.model.ignoring import CODES
from cunning.scenarios import run_story

ASSETS = Path(cunning.arena.__file__).parent / "assets"
HIT = "      - {to: HitReaction, on: CriticalHit, priority: 50, force: true}\n"
OWN_HIT = "{to: HitReaction, on: CriticalHit, priority: 50, force: true}"
RULE = "name: a critical hit"
NO_TRANSITION_FROM_IDLE = [
    (HIT, ""),
    (
        "          - {to: Idle, done: true}\n",
        f"          - {{to: Idle, done: true}}\n          - {OWN_HIT}\n",
    ),
    (
        "          - {to: Search, when: not sees",
        f"          - {OWN_HIT}\n          - {{to: Search, when: not sees",
    ),
]
FIREBALL = '                  - {to: Fireball, done: true, when: sees_player and is_free("attack")}\n'
AGAIN = "                  - {to: Reposition, done: true}\n"

# The asset, its edits, and the findings: each one's code, and some text of the line that it must name.
MUTATIONS = {
    "a state that nothing leads to": (
        "imp",
        [("      Death:\n", "      Taunt:\n        transitions: [{to: Idle, after: 1}]\n      Death:\n")],
        [("unreachable-state", "Taunt:")],
    ),
    "an initial choice that is gone": (
        "imp",
        [('          - {to: Feed, when: idle_style == "feed"}\n', "")],
        [("unreachable-state", "Feed:")],
    ),
    "a boss that cannot die": (
        "warden",
        [("    any: [{to: Death, when: health <= 0, priority: 100, force: true}]\n", "")],
        [("dead-end", "Furious:"), ("unreachable-state", "Death:")],
    ),
    "a guard outside its input's range": (
        "imp",
        [("distance > melee_range * 2", "distance > melee_range * 30")],
        [("impossible-guard", "melee_range * 30")],
    ),
    "a condition outside its input's range": (
        "warden",
        [("distance < 3.5", "distance < 0")],
        [("impossible-guard", "distance < 0")],
    ),
    "waiting for a selector to end": (
        "warden",
        [("{to: Enrage, when:", "{to: Enrage, done: true, when:")],
        [
            ("impossible-guard", "{to: Enrage"),
            ("unreachable-state", "Enrage:"),
            ("unreachable-state", "Furious:"),
        ],
    ),
    "two transitions in the wrong order": (
        "imp",
        [(FIREBALL + AGAIN, AGAIN + FIREBALL)],
        [("shadowed-transition", "{to: Fireball"), ("unreachable-state", "Fireball:")],
    ),
    "a transition behind one of any": (
        "imp",
        [
            (
                "          - {to: Idle, done: true}\n",
                "          - {to: Idle, done: true}\n          - {to: Idle, when: health < -5}\n",
            )
        ],
        [("shadowed-transition", "health < -5")],
    ),
    "a tie between death and a stagger": (
        "imp",
        [("priority: 50", "priority: 100")],
        [("ambiguous-priority", "on: CriticalHit, priority")],
    ),
    "two ranges that overlap": (
        "imp",
        [("distance > melee_range * 2", "distance > melee_range / 2"), (", after: 2}", "}")],
        [("flip-flop", "{to: Melee, when: sees_player")],
    ),
    "giving up in plain sight": (
        "imp",
        [("not sees_player and awareness < 0.7", "awareness < 0.7")],
        [("flip-flop", "awareness < 0.7")],
    ),
    "a weight below the fallback's": (
        "soldier",
        [("weight: 1.4", "weight: 0.04")],
        [("never-wins", "Strike:")],
    ),
    "a filter that never holds": (
        "soldier",
        [("ammo > 0", "ammo > 6")],
        [("never-wins", "Shoot:")],
    ),
    "a curve that keeps a score below the fallback's": (
        "warden",
        [("{slope: -0.6, y_shift: 1}", "{slope: -0.02, y_shift: 0.04}")],
        [("never-wins", "Meteors:")],
    ),
    "a curve that is shifted out of range": (
        "soldier",
        [
            (
                "max: 4\n            curve: {linear: {slope: -1, y_shift: 1}}",
                "max: 4\n            curve: {linear: {slope: -1, y_shift: 2}}",
            )
        ],
        [("saturated-consideration", "- name: close")],
    ),
    "a range below the input's": (
        "soldier",
        [("value: awareness}", "value: awareness, min: -2, max: -1}")],
        [("saturated-consideration", "fresh trail")],
    ),
    "names that nothing uses": (
        "imp",
        [
            ("  player: object\n", "  player: object\n  stamina: float\n"),
            ("  spot: null\n", "  spot: null\n  grudge: 0\n"),
            ("define:\n", "define:\n  Yawn: {wait: 1}\n"),
        ],
        [("unused-name", "stamina"), ("unused-name", "grudge"), ("unused-name", "Yawn")],
    ),
    "no transition from Idle to HitReaction": (
        "imp",
        NO_TRANSITION_FROM_IDLE,
        [("message-gap", "      Idle:"), ("broken-rule", RULE)],
    ),
    "a stagger that a swipe holds back": (
        "imp",
        [("priority: 50, force: true", "priority: 50")],
        [("dropped-message", "{to: HitReaction"), ("broken-rule", RULE)],
    ),
    "a misspelled message": ("imp", [("on: Alarm", "on: Alram")], [("misspelled-message", "on: Alram")]),
    "a distance with no range": (
        "imp",
        [("            max: 14\n", "")],
        [("clamped-consideration", "name: throwing range")],
    ),
    "a stagger that is left at once": (
        "imp",
        [
            ("[{to: Combat, done: true}]", "[{to: Combat, when: sees_player}]"),
            ("[Idle, Search, Combat]", "Combat"),
        ],
        [("broken-rule", RULE)],
    ),
    "a rule about a behavior": (
        "soldier",
        [
            ("\nroot:", "\nrules: [{name: the dead stay down, when: health <= 0, reaches: Death}]\nroot:"),
            ("        force: true\n", ""),
        ],
        [("broken-rule", "the dead stay down")],
    ),
}


def loaded(file):
    return load_file(file, {}, {}, None, stand_ins=True)


@pytest.mark.parametrize("name", ["imp", "soldier", "warden"])
def test_an_asset_of_the_arena_is_clean(name):
    assert check(loaded(ASSETS / f"{name}.yaml")).as_data() == {"findings": [], "unchecked": []}


def test_the_hordes_imp_is_clean():
    imp = load_file(ASSETS.parent / "horde" / "imp.yaml", {}, {}, ASSETS.parent, stand_ins=True)
    assert check(imp).as_data() == {"findings": [], "unchecked": []}


def test_every_code_is_planted():
    assert {code for _, _, findings in MUTATIONS.values() for code, _ in findings} == set(CODES)


@pytest.mark.parametrize("mutation", MUTATIONS)
def test_a_planted_fault_is_found_on_its_line_and_nothing_else_is(mutation, tmp_path):
    name, edits, expected = MUTATIONS[mutation]
    text = (ASSETS / f"{name}.yaml").read_text(encoding="utf-8")
    for old, new in edits:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    (file := tmp_path / "asset.yaml").write_text(text, encoding="utf-8")
    archetype, lines = loaded(file), text.splitlines()

    report = check(archetype)

    def line_with(words):
        return next(number for number, line in enumerate(lines, 1) if words in line)

    assert [(f.code, f.line) for f in report.findings] == [(code, line_with(at)) for code, at in expected]
    assert [str(question) for question in report.unchecked] == []
    for finding in report.findings:
        if finding.code in ("ambiguous-priority", "flip-flop", "message-gap", "broken-rule"):
            assert finding.steps
            # A tie's story pins today's winner. The others expect what should have happened.
            assert run_story(archetype, finding._story).passed == (finding.code == "ambiguous-priority")
