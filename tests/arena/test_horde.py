"""`cunning demo --horde`."""

import json

import numpy as np
import platformdirs
import pygame
import pytest
from click.testing import CliRunner

from cunning.arena.cast import load_cast
from cunning.arena.horde.field import COLORS, TILE
from cunning.arena.horde.game import LEAVES
from cunning.arena.horde.screen import HordeScreen
from cunning.arena.horde.session import HordeSession
from cunning.arena.horde.window import HordeWindow
from cunning.arena.horde.world import HEIGHT, MIDDLE, WIDTH
from cunning.arena.things import Controls
from cunning.arena.view.paint import FIELD
from cunning.cli import main

LEAVES = list(LEAVES)


@pytest.fixture(autouse=True)
def _own_cache_and_no_display(monkeypatch, tmp_path_factory):
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path_factory.getbasetemp())
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


def invoke(*arguments):
    return CliRunner().invoke(main, ["demo", *map(str, arguments)], catch_exceptions=False)


def leaves_of(layer):
    return [path for state in layer.states for path in leaves_of(state) or [state.path]]


def test_the_horde_has_every_state_of_the_arenas_imp_and_a_color_for_each():
    horde = HordeSession(1, seed=1).game.crowd.archetype
    assert sorted(leaves_of(horde.root)) == sorted(leaves_of(load_cast()["Imp"].root)) == sorted(LEAVES)
    assert len({COLORS[leaf] for leaf in LEAVES}) == len(LEAVES)


def test_imps_are_counted_as_what_they_are_and_the_dead_are_replaced():
    session, seen = HordeSession(3000, seed=1), set()
    game, crowd = session.game, session.game.crowd
    first_seeds = {crowd.seed_of(imp) for imp in range(3000)}
    for step in range(600):
        session.step(None if step < 300 else Controls())
        for number in np.unique(game.leaf_index).tolist():
            # One that has just been replaced has no state yet.
            assert crowd.active(int(np.argmax(game.leaf_index == number))) in ((LEAVES[number],), ())
            seen.add(LEAVES[number])
    assert seen == set(LEAVES)
    assert sum(session.census.values()) == np.count_nonzero(crowd.alive) == len(crowd) == 3000
    replaced = sum(crowd.seed_of(imp) not in first_seeds for imp in range(3000))
    assert 0 < replaced <= game.world.kills
    places = game.world.places
    assert ((places.real > 0) & (places.real < WIDTH) & (places.imag > 0) & (places.imag < HEIGHT)).all()


def test_a_player_who_stands_among_imps_dies_and_comes_back():
    session = HordeSession(500, seed=1)
    world = session.game.world
    world.places[:] = MIDDLE + world.scatter(500) * 5
    for is_alive in (False, True):
        for _ in range(600):
            session.step(Controls())
            if (world.player.health > 0) == is_alive:
                break
        assert ((world.player.health > 0), world.deaths) == (is_alive, 1)


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_a_person_moves_shoots_and_pauses_and_sees_each_imp_in_its_color():
    window = HordeWindow(HordeScreen(session := HordeSession(1, seed=1)))
    world = session.game.world

    def play(frames, kind=None, **event):
        if kind is not None:
            pygame.event.post(pygame.event.Event(kind, **event))
        for _ in range(frames):
            window.frame(1 / 60)

    try:
        play(1)
        imp = world.places[0] * TILE
        assert (
            window.display.get_at((int(imp.real), int(imp.imag) + FIELD.top))[:3]
            == COLORS[LEAVES[session.game.leaf_index[0]]]
        )
        play(6, pygame.KEYDOWN, key=pygame.K_d, scancode=pygame.KSCAN_D)
        assert world.player_place == pytest.approx(MIDDLE + 0.9)
        play(1, pygame.KEYUP, key=pygame.K_d, scancode=pygame.KSCAN_D)
        target = world.player_place - 3j
        world.homes[:] = target
        world.respawn(np.array([0]))
        aim = (round(target.real * TILE), round(target.imag * TILE) + FIELD.top)
        play(30, pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT, pos=aim)
        assert (world.kills, session.game.crowd.active(0)) == (1, ("Death",))
        frame = world.frame
        play(3, pygame.KEYDOWN, key=pygame.K_p, scancode=pygame.KSCAN_P)
        assert world.frame == frame
    finally:
        pygame.display.quit()


def test_a_seed_gives_the_same_report_whether_drawn_or_debugged_or_neither(tmp_path):
    def report(*options):
        found = json.loads(invoke("--horde=2000", "--json", "--seconds=1.5", *options).stdout)
        assert found.pop("ai_milliseconds") > 0
        return found

    plain = report("--seed=-7")
    assert (plain["horde"], plain["seconds"]) == (2000, 1.5)
    assert sum(plain["visited"]["Imp"].get(leaf, 0) for leaf in LEAVES) == pytest.approx(3000, abs=0.1)
    assert report("--seed=-7", "--debug", "--no-browser", "--screenshot", tmp_path / "horde.png") == plain
    assert pygame.image.load(tmp_path / "horde.png").size == (1280, 720)
    assert report("--seed=8")["visited"] != plain["visited"]


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_with_a_display_the_command_opens_the_hordes_window(monkeypatch):
    monkeypatch.setattr("cunning.arena.view.window.has_display", lambda: True)
    assert invoke("--horde=10", "--seconds=0.05").output == ""
    assert pygame.display.get_caption()[0] == "cunning horde"
    pygame.display.quit()


def test_the_summary_tells_the_size_and_the_time_even_of_no_play(tmp_path):
    output = invoke("--horde=1200", "--headless", "--seconds=0", "--screenshot", tmp_path / "a.png").output
    assert "1,200 Imps, kills 0, deaths 0.\nThe AI took 0.00 ms a frame." in output


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--horde=0"], "1<=x<=1000000"),
        (["--horde=1000001"], "1<=x<=1000000"),
        (["--horde=50,000"], "use digits only"),
        (["--horde=9", "--assets=brains"], "--assets does not go with --horde"),
        (["--horde=9", "--record=run.db"], "--record does not go with --horde"),
        (["--horde=9", "--save-file=a.json"], "--save-file does not go with --horde"),
    ],
)
def test_what_a_horde_cannot_do_is_refused_before_anything_is_written(options, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke("--headless", *options)
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert words in result.stderr
