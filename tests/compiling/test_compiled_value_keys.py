"""Compiled code reads a curve whose keys are in the value's own units as brains do."""

from cunning.compiling.remote import build, running
from cunning.compiling.settings import Settings
from support.random_workshops import random_workshop
from support.two_games import BrainsGame, CompiledGame, load_cast

SCHEDULES = {
    "Sleep": ("near * 24", [[7, 1], [8, 0], [21, 0], [21, 1]]),
    "Work": ("near * 24", [{"x": 6, "y": 0, "mode": "cubic"}, [12, 0.9], [18, 0.1]]),
    "Huddle": ("hurt * 40 - 20", [[-15, 0.95], [5, 0]]),
    "Stroll": ("len(things)", [[1, 0.2], [3, 0.7]]),
}


def test_a_schedule_chooses_the_same(target, tmp_path):
    behaviors = {
        name: {
            "considerations": [{"value": value, "curve": {"value_keys": keys}}],
            "do": {"work": {"label": name}},
        }
        for name, (value, keys) in SCHEDULES.items()
    }
    (asset,) = random_workshop(0)
    cast = load_cast([asset | {"root": {"utility": {"behaviors": behaviors}}}], tmp_path)
    journal, game = BrainsGame(1, cast).play(40), CompiledGame(1, 1)
    assert all(name in str(journal) for name in SCHEDULES)
    with running(build([cast[0]._blueprint], target, tmp_path, Settings()), game) as remote:
        assert game.connect(remote).play(40) == journal
