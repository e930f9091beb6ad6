"""Saving and loading a fight."""

import json
import random

import pytest

from cunning.arena.saving import SaveFileError, snapshot
from cunning.arena.session import Session


def play(session, seconds):
    for _ in range(round(seconds * 60)):
        session.step()


def minds(game):
    return {
        npc.name: (brain.active, npc.position, npc.health, npc.pose) for npc, brain in game.brains.items()
    }


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    session, path = Session(seed=1), tmp_path_factory.mktemp("saves") / "arena.json"
    play(session, 8)
    session.save(path)
    return path.read_text(encoding="utf-8")


def test_a_game_saved_and_loaded_every_second_plays_on_to_the_warden(tmp_path):
    session, path = Session(seed=1), tmp_path / "new folder" / "arena.json"
    while "Furious" not in session.visits["Warden"]:
        assert not session.is_over(180)
        play(session, 1)
        before = session.game
        session.save(path)
        session.load(path)
        assert session.game is not before
        assert minds(session.game) == minds(before)
        assert before.faults == {}


@pytest.mark.parametrize("seed", range(3))
def test_a_fight_saved_at_any_moment_continues_exactly(tmp_path, seed):
    original, loaded, chance = Session(seed=seed), Session(seed=9), random.Random(seed)
    original.game.world.wave = seed + 1
    for _ in range(4):
        play(original, chance.uniform(1, 2))
        original.save(tmp_path / "arena.json")
        loaded.load(tmp_path / "arena.json")
        play(original, 2)
        play(loaded, 2)
        assert minds(loaded.game) == minds(original.game)
        assert vars(loaded.game.world.player) == vars(original.game.world.player)


def test_a_throw_saved_in_its_windup_lands_as_it_would_have(stage, tmp_path):
    imp, _ = stage.add("Imp", (12.5, 8.5))
    assert stage.soon(lambda: imp.pose == "cast" and imp.progress > 0.5)
    original, loaded = Session(seed=1), Session(seed=2)
    original.game = stage.game
    original.save(tmp_path / "arena.json")
    loaded.load(tmp_path / "arena.json")
    assert [brain.name for brain in loaded.game.director.holders("attack")] == ["Imp 1"]
    play(original, 0.4)
    play(loaded, 0.4)
    assert "fireball" in [shot.kind for shot in loaded.game.world.shots]
    assert snapshot(loaded.game) == snapshot(original.game)


def test_a_save_that_an_editor_has_indented_and_marked_still_loads(saved, tmp_path):
    (tmp_path / "arena.json").write_text(json.dumps(json.loads(saved), indent=2), encoding="utf-8-sig")
    session = Session(seed=2)
    session.load(tmp_path / "arena.json")
    assert session.game.world.frame == 480


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: text[: len(text) // 2], "not JSON"),
        (lambda text: "", "not JSON"),
        (lambda text: "[1, 2]", "not a save"),
        (lambda text: text.replace('"version": 2', '"version": 3', 1), "has version 3"),
        (lambda text: text.replace('"wave": 1', '"wave": "one"'), "checksum"),
    ],
)
def test_a_damaged_save_is_named_and_changes_nothing(saved, tmp_path, damage, cause):
    (tmp_path / "arena.json").write_text(damage(saved), encoding="utf-8")
    session = Session(seed=2)
    play(session, 2)
    before = snapshot(session.game)
    with pytest.raises(SaveFileError, match=cause):
        session.load(tmp_path / "arena.json")
    assert snapshot(session.game) == before


def test_a_save_that_cannot_be_written_says_so(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SaveFileError, match="cannot write"):
        Session(seed=1).save(tmp_path / "file" / "arena.json")
