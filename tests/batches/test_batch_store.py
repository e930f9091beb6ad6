"""A batch resumes, and never mixes with another."""

import json

import pytest

pytestmark = pytest.mark.usefixtures("without_processes")


def test_more_seeds_play_only_what_is_missing_and_fewer_play_nothing(game):
    game.run("--seeds=2")
    assert "Resuming: 2 of 5" in game.run("--seeds=5")
    game.run("--seeds=5", "--out=whole")
    assert game.rows() == game.rows("whole")
    game.run("--seeds=3")
    assert (len(game.rows()), len(game.stored())) == (3, 5)


def test_a_line_cut_short_is_played_again(game):
    game.run("--seeds=3")
    whole = game.rows()
    game.write("batch/results.jsonl", game.read("batch/results.jsonl")[:-40])
    assert "Resuming: 2 of 3" in game.run("--seeds=3")
    assert "Resuming: 3 of 3" in game.run("--seeds=3")
    assert game.rows() == whole


def test_a_match_that_crashed_is_tried_again_and_counted_once(game):
    game.play("return len(pathlib.Path('level.txt').read_text())")
    game.run("--seeds=1", code=1)
    game.write("level.txt", "###")
    game.run("--seeds=1")
    assert [(row["crash"], row["outcome"]) for row in game.rows()] == [("", "3")]


def test_other_line_ends_are_no_change(game):
    game.run("--seeds=1")
    for name in ("guard.yaml", "game.py", "batch/results.jsonl"):
        (game.folder / name).write_bytes(game.read(name).replace("\n", "\r\n").encode())
    assert "Resuming: 1 of 1" in game.run("--seeds=1")


@pytest.mark.parametrize(
    ("edit", "options", "words"),
    [
        (("guard.yaml", "after: 1", "after: 2"), [], "the asset Guard is different"),
        (("game.py", "range(10)", "range(11)"), [], "game.py was edited"),
        (("game.py", "def duel", "def brawl"), [], "the match was duel"),
        (("batch/results.jsonl", '"cunning":"', '"cunning":"0.0.'), [], "played with cunning 0.0."),
        (None, ["--set=start=3"], "played with no --set"),
        (None, ["--against=guard.yaml"], "without --against"),
    ],
)
def test_another_batch_is_refused_until_the_old_one_is_discarded(game, edit, options, words):
    game.run("--seeds=3")
    if edit:
        game.write(edit[0], game.read(edit[0]).replace(*edit[1:]))
    before = game.stored()
    assert words in game.run("--seeds=1", *options, code=2)
    assert game.stored() == before
    game.run("--seeds=1", "--fresh", *options)
    assert len(game.stored()) == len(game.rows())


def stored_by_the_first_release(game):
    game.play("return pathlib.Path('level.txt').read_text()")
    game.write("level.txt", "cave")
    game.run("--seeds=2")
    game.write("batch/results.jsonl", game.read("batch/results.jsonl").replace(',"read":{},"wrote":{}', ""))


def test_results_that_name_no_files_make_a_report_and_are_confirmed_once_before_more_join_them(game):
    stored_by_the_first_release(game)
    assert "an edit since may go unnoticed" in game.run("--seeds=2")
    assert len(game.stored()) == 2
    assert "played once more and compared" in game.run("--seeds=3")
    assert "earlier release" not in game.run("--seeds=4")
    assert [json.loads(line)["seed"] for line in game.stored()] == [1, 2, 1, 2, 3, 4]
    assert [row["outcome"] for row in game.rows()] == ["cave"] * 4


def test_results_that_name_no_files_are_not_joined_by_those_of_an_edited_game(game):
    stored_by_the_first_release(game)
    before = game.stored()
    game.write("level.txt", "moat")
    assert "seed 1 now has another result" in game.run("--seeds=3", code=2)
    assert game.stored() == before


@pytest.mark.parametrize(
    ("text", "words"), [("my notes\n", "does not hold"), ('{"cunning_batch": 2}\n', "newer than this")]
)
def test_a_file_that_is_not_understood_is_left_alone_even_by_fresh(game, text, words):
    game.write("results.jsonl", text)
    assert words in game.run("--out=.", "--fresh", code=2)
    assert game.read("results.jsonl") == text
