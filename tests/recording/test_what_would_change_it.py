"""Every value that an answer names is checked by running the real brain with it."""

import json
import random

import pytest

from cunning import Brain, Recorder
from cunning.recording import findings, why, why_not
from cunning.recording.recording import Recording
from support.random_brains import Npc, random_archetype, random_frames

INPUTS = {"far": {"type": "float", "min": 0, "max": 20}, "hurt": "float", "ammo": "int", "sees": "bool"}
GUARDS = ("sees", "not sees", "far < 4", "far * 3 > 40", "ammo >= 5", "hurt > 0.8", "2 < far - ammo <= 5")
VALUES = (
    {"value": "far"},
    {"value": "20 - far", "max": 20},
    {"value": "hurt"},
    {"value": "ammo", "max": 6},
    {"value": "far", "max": "=ammo + 10"},
    {"value": "sees", "role": "filter"},
)
CURVES = (
    "linear",
    "logistic",
    "normal",
    "sine",
    {"polynomial": {"exponent": 2}},
    {"keys": [[0, 1], [1, 0.2]]},
)
NAMES = "ABCD"


def some(chance, **options):
    return {key: chance.choice(values) for key, values in options.items() if chance.random() < 0.35}


def guard(chance):
    return chance.choice((" and ", " or ")).join(chance.sample(GUARDS, chance.randint(1, 2)))


def utility(chance):
    behaviors = {
        name: {
            "do": "rest",
            "considerations": [
                {**value, **some(chance, curve=CURVES)}
                for value in chance.sample(VALUES, chance.randint(1, 3))
            ],
            **some(chance, weight=(0.5, 2, "=1 + hurt * hurt"), when=GUARDS, cooldown=(0.15,), force=(True,)),
            **some(chance, uninterruptible=(False, False, True)),
        }
        for name in NAMES
    }
    settings = some(
        chance,
        combine=("product", "mean", "min"),
        margin=(0.1, "=far / 100"),
        pick=({"within": 0.1}, "weighted"),
        every=({"ticks": 2},),
    )
    return {"utility": {"behaviors": behaviors, **settings}}


def machine(chance):
    transitions = [{"to": name, "when": guard(chance), **some(chance, priority=(1, 2))} for name in NAMES]
    states = {"Start": {"transitions": transitions}}
    states |= {name: {"transitions": [{"to": "Start", "on": "Again"}]} for name in NAMES}
    return {"machine": {"states": states, **some(chance, every=({"ticks": 2},))}}


def tree(chance):
    def branch(name):
        place = {"machine": {"states": {name: {}}}}
        return {"reactive_sequence": [*({"condition": guard(chance)} for _ in range(2)), place]}

    return {"reactive_selector": [branch("A"), "patrol"]}


def draw_inputs(chance):
    return {
        "far": chance.uniform(0, 20),
        "hurt": chance.random(),
        "ammo": chance.randrange(7),
        "sees": chance.random() < 0.5,
    }


def values_named(change, chance):
    """The change's own example, and others that its words allow."""
    others = [draw_inputs(chance)[change.name] for _ in range(12)]
    condition = change.text.replace(" = ", " == ")
    names = {"true": True, "false": False}
    assert eval(condition, {**names, change.name: change.value}), change
    return [change.value, *[value for value in others if eval(condition, {**names, change.name: value})][:3]]


@pytest.mark.parametrize(("author", "seeds"), [(utility, 16), (machine, 20), (tree, 20)])
def test_the_real_brain_does_what_an_answer_promises(story, author, seeds):
    checked = 0
    for seed in range(seeds):
        chance = random.Random(seed)
        asset = json.dumps({"inputs": INPUTS, "root": author(chance)})
        npc = story(asset, *({**draw_inputs(chance), "send": "Again"} for _ in range(4)))
        for name in NAMES if author is not tree else "A":
            answer = npc.why_not(name)
            promised = "wins" if author is utility else "holds"
            for change in (change for change in answer.changes if change.effect == promised):
                for value in values_named(change, chance):
                    brain = npc.replayed(change.tick, **{change.name: value})
                    assert brain.active == (name,), f"seed {seed}: {answer} fails with {value}"
                    checked += 1
    assert checked > seeds


GRID = {"far": range(0, 21, 2), "hurt": (0, 0.2, 0.5, 0.9, 1), "ammo": range(7), "sees": (True, False)}


def test_no_change_that_makes_a_behavior_win_is_missed(story):
    found, seeds = 0, range(8)
    for seed in seeds:
        chance = random.Random(f"missed {seed}")
        npc = story(
            json.dumps({"inputs": INPUTS, "root": utility(chance)}), *(draw_inputs(chance) for _ in range(4))
        )
        winners = {(name, npc.replayed(4, **{name: value}).active) for name in GRID for value in GRID[name]}
        for behavior in set(NAMES) - set(npc.brain.active):
            answer, working = (
                npc.why_not(behavior),
                {name for name, active in winners if active == (behavior,)},
            )
            if "unknown" not in str(answer) and "chance picked" not in str(answer):
                assert working <= {change.name for change in answer.changes}, f"seed {seed}: {answer}"
                found += len(working)
    assert found > len(seeds)


@pytest.mark.parametrize("seed", range(12))
def test_every_question_about_any_random_brain_has_an_answer(tmp_path, seed):
    archetype = random_archetype(seed, faults=0.03, controls=0.02, depth=2 + seed % 2)
    brain = Brain(archetype, Npc(), name="npc", seed=seed, on_error=lambda brain, error: None)
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        for frame in random_frames(seed, 20, controls=True, jinxes=True):
            frame.play(brain)
    brain.stop()
    chance = random.Random(seed)
    with Recording.open(tmp_path / "run.db") as recording:
        ids = [id for id in archetype._blueprint.by_id if not id.endswith(".h")]
        for tick in range(recording.first_tick, recording.last_tick + 1, 3):
            assert why(recording, "npc", tick).lines
            assert all(why_not(recording, "npc", tick, id).lines for id in chance.choices(ids, k=4))
        assert all(finding.first_tick <= finding.last_tick for finding in findings(recording))
