"""What-if against real brains: the arena's, and random ones that play a script with and without an edit."""

import json
import random
import re

import pytest

import cunning
from cunning import RUNNING, Brain, Recorder
from cunning.arena.cast import SHIPPED
from cunning.arena.session import Session
from cunning.formats.loading import load_file
from cunning.recording.questions.what_if import agents_of, decisions_of, judge, without_the_game
from cunning.recording.recording import Recording

TICKS = 25


def work(ctx):
    return RUNNING


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    """Each enemy's decisions. The recorder comes in late, and misses a stretch."""
    path, session = tmp_path_factory.mktemp("arena") / "arena.db", Session(seed=1)
    with Recorder(path) as recorder:
        for seconds, change in ((5, recorder.attach), (15, recorder.detach), (33, recorder.attach)):
            while not session.is_over(seconds):
                session.step()
            change(session.game.director)
        while session.visits["Warden"].total() < 400 and not session.is_over(180):
            session.step()
    with Recording.open(path) as recording:
        with pytest.raises(LookupError, match='no agent of the archetype "Solider"'):
            agents_of(recording, "Solider")
        yield {
            kind: list(decisions_of(recording, agents_of(recording, kind), 0, recording.last_tick))
            for kind in ("Imp", "Soldier", "Warden")
        }


def judged(arena, kind, tmp_path, edit=str):
    path = tmp_path / "edited.yaml"
    path.write_text(edit((SHIPPED / f"{kind.lower()}.yaml").read_text(encoding="utf-8")), encoding="utf-8")
    return judge(arena[kind], without_the_game(load_file(path, {}, {}, None, stand_ins=True)))


@pytest.mark.parametrize("kind", ["Imp", "Soldier", "Warden"])
def test_no_edit_makes_no_difference_in_the_arena(arena, kind, tmp_path):
    report = judged(arena, kind, tmp_path)
    assert (report.groups, report.not_judged) == ([], [])
    assert report.decisions > 50


@pytest.mark.parametrize("kind", ["Imp", "Soldier", "Warden"])
def test_nor_does_rewording_every_guard_and_score_which_replays_them_all(arena, kind, tmp_path):
    def reword(text):
        text = re.sub(r"when: ([^,}\n]+)", r"when: (\1) and 1 < 2", text)
        return re.sub(r"value: (distance|awareness|6 - ammo)\b(?![_(])", r"value: 1 * (\1)", text)

    report = judged(arena, kind, tmp_path, reword)
    assert report.groups == []


def test_the_arena_recording_has_random_picks(arena):
    passes = [getattr(each.decision, "scoring", None) for each in arena["Soldier"] + arena["Warden"]]
    assert any(each and each.choice and each.choice["in_range"] > 1 for each in passes)


def guard(dice):
    return f"{dice.choice('ab')} {dice.choice('<>')} {dice.randrange(1, 9)}"


def random_machine(dice):
    def transitions():
        triggers = [
            lambda: {"when": guard(dice)},
            lambda: {"when": guard(dice), "after": 0.2},
            lambda: {"on": "Hit", "when": guard(dice), "latch": dice.random() < 0.3},
            lambda: {"done": True, "when": guard(dice)},
        ]
        return [
            {
                "to": dice.choice(["A", "B", "C", "A/A1", "A/A2", "B/B2"]),
                "priority": dice.randrange(3),
                **dice.choice(triggers)(),
            }
            for _ in range(dice.randrange(1, 3))
        ]

    def leaf():
        activity = dice.choice(
            [{"do": "work"}, {"do": {"wait": 0.2}, "uninterruptible": dice.random() < 0.5}, {}]
        )
        return {**activity, "transitions": transitions()}

    def layer(name):
        return {"states": {f"{name}{index}": leaf() for index in (1, 2)}, "transitions": transitions()}

    inner = {name: {"transitions": [{"to": to, "when": guard(dice)}]} for name, to in ("XY", "YX")}
    last = dice.choice([leaf(), {"do": {"machine": {"states": inner}}, "transitions": transitions()}])
    states = {
        "A": {**layer("A"), "parallel": dice.random() < 0.3},
        "B": {**layer("B"), "every": {"ticks": 2}},
        "C": last,
    }
    return {"machine": {"states": states, "order": dice.choice(["outer_first", "inner_first"])}}


def random_selector(dice):
    def behavior():
        curve = dice.choice(
            ["linear", "logistic", "normal", {"keys": [[0, 1], [0.5, dice.random()], [1, 0]]}]
        )
        scores = {"considerations": [{"value": dice.choice("ab"), "max": 9, "curve": curve}]}
        rests = dice.choice([{}, {"cooldown": 0.3}, {"no_repeat": 1}])
        do = dice.choice(["work", {"wait": 0.2}])
        return {"weight": dice.random(), "when": guard(dice), **scores, **rests, "do": do}

    return {"utility": {"margin": dice.choice([0, 0.1]), "behaviors": {name: behavior() for name in "PQRS"}}}


def play(archetype, script, recorder, name):
    brain = Brain(archetype, {"a": 0.0, "b": 0.0}, name=name, seed=1)
    recorder.attach(brain)
    for step in script:
        brain.agent.update(step)
        if step["is_hit"]:
            brain.send("Hit")
        brain.tick(0.1)


def decided(frame):
    changes = [e.get("targets") or e["node"] for e in frame.events if e["kind"] in ("transition", "choice")]
    return changes, frame.active


@pytest.mark.parametrize("make", [random_machine, random_selector])
@pytest.mark.parametrize("seed", range(5, 12))
def test_the_first_difference_is_where_a_brain_with_the_edit_first_decides_otherwise(make, seed, tmp_path):
    dice = random.Random(seed)
    text = json.dumps({"cunning": 1, "inputs": {"a": "float", "b": "float"}, "root": make(dice)})
    script = [
        {"a": dice.uniform(0, 9), "b": dice.uniform(0, 9), "is_hit": dice.random() < 0.3}
        for _ in range(TICKS)
    ]

    def record(text, name):
        archetype = cunning.loads(text, actions=[work])
        with Recorder(tmp_path / name) as recorder:
            play(archetype, script, recorder, name)
        with Recording.open(tmp_path / name) as recording:
            story = {frame.tick: decided(frame) for frame in recording.frames(1)}
            return archetype, story, list(decisions_of(recording, recording.agents(), 0, TICKS))

    _, real, decisions = record(text, "real.db")
    for attempt in range(3):
        edited_text = re.sub(
            r'(?<=[<>] )\d|(?<="priority": )\d|(?<="weight": 0\.)\d|(?<="cooldown": 0\.)\d',
            lambda found: str(dice.randrange(1, 9)) if dice.random() < 0.2 else found[0],
            text,
        )
        edited, other, _ = record(edited_text, f"{attempt}.db")
        report = judge(decisions, without_the_game(edited))
        parted = next((tick for tick in real if real[tick] != other[tick]), None)
        ticks = {
            kind: [s[1] for g in report.groups if g.kind == kind for s in g.spans]
            for kind in ("different", "unknown")
        }
        first = min(ticks["different"], default=None)
        assert first == parted or min(ticks["unknown"], default=TICKS + 1) <= (parted or 0), report
