"""Compiled code shares seats and tools, and resumes jobs, as brains do."""

from cunning.compiling.emitters import EMITTERS
from cunning.compiling.remote import build, running
from cunning.compiling.settings import Capacities, Settings
from support.random_workshops import random_workshop
from support.two_games import CAST_SIZE, BrainsGame, CompiledGame, load_cast

FRAMES = 80
CONTINUED = 2


def compiled(assets, target, folder, **capacities):
    blueprints = [each._blueprint for each in load_cast(assets, folder)]
    return build(blueprints, target, folder, Settings(capacities=Capacities(**capacities)))


def test_a_busy_workshop_goes_the_same_way_across_a_save(target, tmp_path):
    seed = 100 + list(EMITTERS).index(target)
    assets, game = random_workshop(seed), CompiledGame(seed, 1)
    journal = BrainsGame(seed, load_cast(assets, tmp_path)).play(FRAMES)
    command = compiled(assets, target, tmp_path)

    def between():
        if game.time == FRAMES // 2:
            assert game.move_to(later) == [CONTINUED] * CAST_SIZE

    with running(command, game) as earlier, running(command, game) as later:
        assert game.connect(earlier).play(FRAMES, between=between) == journal


def test_passing_a_capacity_is_reported_with_its_setting(needs, tmp_path):
    needs("js")
    job = {"sequence": {"resume": True, "do": [{"wait": 100}]}}
    behaviors = {
        "Work": {"for_each": "things", "do": {"race": [job, {"wait": 0.1}]}, "no_repeat": 1},
        "Gather": {"weight": 0.5, "do": {"claim": {"tokens": "=foes", "do": {"wait": 0.1}}}},
    }
    (asset,) = random_workshop(0)
    game = CompiledGame(0, 1)
    assets = [asset | {"root": {"utility": {"behaviors": behaviors}}}]
    with running(compiled(assets, "js", tmp_path, jobs=1, claimed=1), game) as remote:
        game.connect(remote).play(30)
    assert {each.rpartition("--capacity ")[2] for each in game.errors} == {"jobs=1", "claimed=1"}
