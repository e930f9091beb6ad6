"""Each mistake that is planted in the arena's assets is named, and the arena as it ships has none."""

import shutil

import pytest

from cunning import Recorder
from cunning.arena.cast import SHIPPED
from cunning.arena.session import Session
from cunning.recording import findings

FIREBALL = '{to: Fireball, done: true, when: sees_player and is_free("attack")}'
THROW = "{throw_fireball: {windup: 0.6}}"

# The asset, its text before and after, seconds to play, and the finding's code and words.
MISTAKES = {
    "outranked": (
        "imp",
        FIREBALL,
        FIREBALL[:-1] + ", priority: -1}",
        22,
        "outranked",
        "Fireball never fired",
    ),
    "clamped": ("soldier", "max: 20", "max: 2", 14, "clamped", '"good range" of Shoot'),
    "no range": ("soldier", "            max: 30\n", "", 12, "clamped", '"near" of Heal'),
    "wait": ("soldier", "[aim, shoot,", "[aim, {wait_for: Aimed}, shoot,", 20, "endless-wait", "Aimed"),
    "token": ("imp", THROW, f"[{THROW}, {{wait_for: Landed}}]", 25, "held-token", "token `attack`"),
    "margin": ("soldier", "margin: 0.1", "margin: 0.9", 40, "margin", "margin of 0.9"),
    "failure": (
        "soldier",
        "radius: 0.5}}, pick_up",
        "radius: 3}}, pick_up",
        25,
        "always-fails",
        "Heal failed",
    ),
    "listener": ("imp", "on: CriticalHit, pri", "on: CritcalHit, pri", 22, "unheard", "CritcalHit"),
    "sender": ("imp", "name: Alarm,", "name: Alram,", 22, "unheard", "Alram"),
}


def play(folder, seed, seconds, spared=None):
    """Enemies of the `spared` kind live on, so that they show their mistake however the fight goes."""
    session = Session(seed, folder)
    with Recorder(folder / "run.db") as recorder:
        recorder.attach(session.game.director)
        while not session.is_over(seconds):
            session.step()
            for npc in session.game.world.npcs:
                if npc.kind == spared:
                    npc.health = max(npc.health, 30)
    return findings(folder / "run.db")


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_planted_mistake_is_named_first_with_its_file_and_line(tmp_path, mistake):
    asset, good, bad, seconds, code, words = MISTAKES[mistake]
    shutil.copytree(SHIPPED, tmp_path, dirs_exist_ok=True)
    file = tmp_path / f"{asset}.yaml"
    before, after = file.read_text().split(good)
    file.write_text(before + bad + after)
    found = play(
        tmp_path,
        3 if mistake == "clamped" else 1,
        seconds,
        spared="Soldier" if mistake in ("wait", "failure") else None,
    )
    assert 1 <= len(found) <= 6
    assert (found[0].code, found[0].file) == (code, str(file))
    assert words in found[0].message
    # A behavior or a consideration is found at its first line.
    assert 0 <= before.count("\n") + 1 - found[0].line <= (15 if code == "always-fails" else 2)


@pytest.mark.parametrize(("seed", "seconds"), [(1, 25), (2, 65), (3, 25)])
def test_a_good_fight_has_no_findings(tmp_path, seed, seconds):
    assert play(tmp_path, seed, seconds) == []
