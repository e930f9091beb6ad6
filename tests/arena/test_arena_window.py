"""The real loop, driven by posted events."""

import pygame
import pytest

from cunning.arena.level import START
from cunning.arena.session import Session
from cunning.arena.view.paint import FIELD, HAND_HEIGHT, label, pixels
from cunning.arena.view.screen import Screen
from cunning.arena.view.window import Window

pytestmark = pytest.mark.filterwarnings("ignore:no fast renderer")  # the dummy driver has none


@pytest.fixture
def window(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield Window(Screen(Session(seed=1, assets=tmp_path)), tmp_path / "arena.json")
    pygame.display.quit()


def post(kind, **details):
    pygame.event.post(pygame.event.Event(kind, details))


def tap(key):
    post(pygame.KEYDOWN, key=key, scancode=0)
    post(pygame.KEYUP, key=key, scancode=0)


def click(point, button):
    x, y = pixels(point, HAND_HEIGHT)
    for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
        post(kind, pos=(round(x), round(y) + FIELD.top), button=button)


def shown(window):
    return "\n".join(words for words, _ in window.screen.notices())


def edit(window, file, old, new, expected):
    """Change an asset as an editor would, and see what the screen says."""
    file.write_text(file.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    window.frame(1.5)
    assert expected in shown(window)


def test_the_player_runs_while_a_key_is_held_and_escape_ends_the_loop(window):
    player = window.session.game.world.player
    post(pygame.KEYDOWN, key=pygame.K_w, scancode=pygame.KSCAN_W)
    window.run(seconds=0.5)
    assert player.position[1] < START[1] - 2
    post(pygame.KEYUP, key=pygame.K_w, scancode=pygame.KSCAN_W)
    window.frame(0.5)
    assert player.velocity == pytest.approx((0, 0), abs=0.01)
    tap(pygame.K_ESCAPE)
    window.run(seconds=5)
    assert not window.session.is_over(2)


def test_a_click_between_two_steps_fires_one_bolt_at_the_pointer(window):
    click((START[0], 3), pygame.BUTTON_LEFT)
    window.frame(0)
    window.frame(0.4)
    (bolt,) = window.session.game.world.shots
    assert bolt.position == pytest.approx((START[0], 10.4), abs=0.4)


def test_a_paused_game_stands_still_while_the_player_inspects_its_enemies(window):
    window.frame(1.5)
    tap(pygame.K_p)
    world, panel = window.session.game.world, window.screen.panel
    frame, (first, second, *_) = world.frame, world.npcs
    click(first.position, pygame.BUTTON_RIGHT)
    window.frame(1)
    assert panel.selected is first
    tap(pygame.K_TAB)
    window.frame(1)
    assert (panel.selected, world.frame) == (second, frame)


def test_f9_takes_the_game_back_to_f5(window):
    tap(pygame.K_F9)
    tap(pygame.K_p)
    window.frame(0)
    assert "Not loaded: there is no save" in shown(window)
    tap(pygame.K_p)
    window.frame(2)
    tap(pygame.K_F5)
    tap(pygame.K_b)
    window.frame(3)
    assert window.session.game.world.player.position != START
    tap(pygame.K_F9)
    window.frame(0)
    world = window.session.game.world
    assert (world.frame, world.player.position, shown(window)) == (120, START, "Loaded")


def test_every_second_of_a_boss_fight_can_be_drawn(window):
    world = window.session.game.world
    world.wave = 2
    tap(pygame.K_b)
    while "Death" not in window.session.visits["Warden"]:
        assert not window.session.is_over(150)
        window.frame(0.5)
    assert shown(window) == ""


def test_a_broken_edit_is_shown_while_the_old_brains_run_on_and_a_fixed_one_takes_over(window, tmp_path):
    imp = tmp_path / "imp.yaml"
    window.frame(1.5)
    edit(window, imp, "to: Search", "to: Serach", 'did you mean "Search"')
    idled = window.session.visits["Imp"]["Idle"]
    window.frame(0.5)
    assert window.session.visits["Imp"]["Idle"] > idled
    edit(window, imp, "Serach", "Search", "Reloaded")
    assert "Serach" not in shown(window)


def test_an_edit_reaches_an_enemy_that_has_yet_to_appear_even_after_a_load(window, tmp_path):
    tap(pygame.K_F5)
    tap(pygame.K_F9)
    window.frame(0)
    edit(window, tmp_path / "warden.yaml", "Awaken", "Yawn", "Reloaded")
    game = window.session.game
    warden = game.world.add_npc("Warden", (16.5, 9.5))
    window.frame(0.1)
    assert game.brains[warden].active == ("Yawn",)


def test_an_error_in_an_action_is_shown_and_the_game_goes_on(window, tmp_path):
    edit(window, tmp_path / "imp.yaml", "animation: feed", "animation: dance", 'no animation "dance"')
    window.frame(1)
    assert len(window.session.game.world.enemies()) == 5


@pytest.mark.parametrize("windup", ["-1", "=0 / 0", "=1 / 0"])
def test_a_windup_that_is_no_length_of_time_is_named(window, tmp_path, windup):
    edit(
        window, tmp_path / "imp.yaml", "play: {animation: feed}", f"slam: {{windup: {windup}}}", "windup is a"
    )


def test_an_imp_whose_asset_refuses_the_levels_settings_appears_without_them(window, tmp_path):
    edit(window, tmp_path / "imp.yaml", "min: 2, max: 6", "min: 2, max: 4", "has the default settings")
    assert len(window.session.game.brains) == 5


def test_a_second_screen_draws_after_pygame_has_been_shut_down():
    Screen(Session(seed=1)).draw(False)
    pygame.quit()
    label.cache_clear()
    assert Screen(Session(seed=1)).draw(True).get_width() > 0
