"""The village example."""

import json

import pygame
import pytest
from click.testing import CliRunner

from benchmarks import village as benchmark
from cunning.analysis import run_scenarios
from cunning.cli import main as cli
from examples.village.__main__ import SAVE, Session, main
from examples.village.drawing import CLOTHES, TILE, View, activity
from examples.village.game import ASSETS, STEPS_AN_HOUR, Game
from examples.village.things import Place


def state(game):
    """All but the library's own saves, with what each brain is doing."""
    saved = game.save()
    return [saved[key] for key in ("counts", "stock", "loose", "people")], [
        b.active for b in game.director.brains
    ]


def play(game, seconds):
    for _ in range(seconds * 60):
        game.step()


@pytest.fixture(scope="module")
def morning():
    """A small village through a raid: a save and the state after each second, and all that was active."""
    game, saves, states, active = Game(seed=1, villagers=24), [], [], set()
    for second in range(45):
        if second == 18:
            game.start_raid()
        play(game, 1)
        saves.append(json.dumps(game.save()))
        states.append(state(game))
        active.update(map(activity, game.director.brains))
    return saves, states, active


def test_villagers_work_and_chat_and_guards_fight_off_raiders(morning):
    villagers = {"Use", "Gather", "Craft", "Haul", "Ask", "Answer", "Flee"}
    assert morning[2] >= villagers | {"Patrol", "Flank", "Charge", "Search", "Strike"}


@pytest.mark.parametrize("second", [3, 25, 36])
def test_a_loaded_game_continues_exactly(morning, second):
    saves, states, _ = morning
    game = Game.restore(json.loads(saves[second]))
    for expected in states[second + 1 : second + 4]:
        play(game, 1)
        assert state(game) == expected


def test_villagers_sleep_at_night_and_the_village_is_dark():
    pygame.font.init()
    game = Game(villagers=5)
    view = View(game)
    day, night = pygame.Surface(view.size), pygame.Surface(view.size)
    view.draw(day, game)
    game.steps = 15 * STEPS_AN_HOUR
    play(game, 2)
    view.draw(night, game, followed=game.people[0])
    assert [person.doing for person in game.people[:5]] == ["sleep"] * 5
    assert pygame.transform.average_color(night)[1] < 0.7 * pygame.transform.average_color(day)[1]


def test_a_table_beside_a_house_loses_the_seats_in_the_wall():
    table = Place("table", "table", (15.5, 4.5), seats=4)
    table.arrange_seats(Game(villagers=0).grid)
    assert table.seats == len(table.spots) == 3
    assert all(y > 4 for _, y in table.spots)


def test_the_assets_pass_the_checker():
    result = CliRunner().invoke(cli, ["check", str(ASSETS)])
    assert result.output.count(": unchecked") == result.output.count("depends on the game's function")
    assert result.exit_code == 0, result.output


def test_the_stories_pass_and_reach_everything():
    report = run_scenarios(ASSETS.parent / "stories")
    assert report.passed, str(report)
    assert not report.unreached


def test_keys_save_and_load_and_a_bad_save_leaves_the_game_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = Session()
    session.press(pygame.K_F9)
    assert session.note.startswith("Cannot load")
    session.press(pygame.K_F5)
    session.game.step()
    session.press(pygame.K_F9)
    game = session.game
    assert game.steps == 0
    SAVE.write_bytes(SAVE.read_bytes()[:500])
    session.press(pygame.K_F9)
    assert session.note.startswith("Cannot load")
    assert session.game is game


@pytest.mark.filterwarnings("ignore:no fast renderer")
def test_the_window_shows_the_guards_until_it_is_closed(monkeypatch):
    counts = []

    def look_and_close():
        barracks = pygame.display.get_surface().subsurface(37 * TILE, 8 * TILE, 3 * TILE, 3 * TILE)
        counts.append(pygame.mask.from_threshold(barracks, CLOTHES["guard"], (9, 9, 9)).count())
        pygame.event.post(pygame.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", look_and_close)
    main()
    assert len(counts) == 1
    assert counts[0] > 20


def test_the_benchmark_prints_its_table():
    result = CliRunner().invoke(benchmark.main, ["--villagers", "5", "--frames", "5"])
    assert "| 19 NPCs |" in result.output
    assert "A save has" in result.output
