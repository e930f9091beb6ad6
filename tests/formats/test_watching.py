"""A designer edits an asset while the game runs."""

import os
import threading

import pytest

from cunning import Archetype, Brain, DefinitionError, Director, load, watch
from fixtures.cast import Npc, Work, order, run


class Studio:
    """A folder of assets, and what the watcher said about it."""

    def __init__(self, folder):
        self.folder, self.reloads, self.errors, self.saves = folder, [], [], 0

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text, encoding="utf-8")
        # A file system's clock may be too coarse to tell two quick saves apart.
        self.saves += 1
        os.utime(path, (self.saves * 10 + 10**9,) * 2)
        return path

    def load(self, name, text):
        return load(self.write(name, text), actions=[Work, order])

    def watch(self, *targets):
        return watch(
            *targets,
            interval=0,
            on_reload=self.reloads.append,
            on_error=lambda *said: self.errors.append(said[-1]),
        )


def doing(job):
    return f"root: {{work: {{job: {job}}}}}"


@pytest.fixture
def studio(tmp_path):
    return Studio(tmp_path)


@pytest.fixture
def imp(studio):
    brain = Brain(studio.load("imp.yaml", doing("swipe")), Npc())
    run(brain)
    brain.agent.diary.clear()
    return brain


BITES = ["stop swipe REPLANNING", "start bite"]


def test_an_edit_applies_between_ticks_and_on_the_games_thread(studio, imp):
    threads = []
    watch(imp, interval=0, on_reload=lambda archetype: threads.append(threading.current_thread()))
    studio.write("imp.yaml", doing("bite"))
    assert imp.agent.diary == []
    run(imp, 3)
    assert (imp.agent.diary, threads) == (BITES, [threading.current_thread()])


def test_nothing_is_reloaded_while_nothing_is_edited(studio, imp):
    studio.watch(imp)
    studio.write("notes.txt", "not an asset")
    run(imp, 3)
    assert studio.reloads == studio.errors == []


def test_an_edit_made_between_loading_and_watching_is_not_missed(studio, imp):
    studio.write("imp.yaml", doing("bite"))
    studio.watch(imp)
    run(imp, 3)
    assert imp.agent.diary == BITES


@pytest.mark.parametrize("broken", ["root: {wrok: {}}", "root: [", "", "\0"])
def test_a_broken_edit_is_reported_once_and_the_old_brain_runs_on_until_it_is_fixed(studio, imp, broken):
    studio.watch(imp)
    studio.write("imp.yaml", broken)
    run(imp, 4)
    assert [type(error) for error in studio.errors] == [DefinitionError]
    assert "imp.yaml" in str(studio.errors[0])
    assert (imp.agent.diary, imp.now) == ([], 5)
    studio.write("imp.yaml", doing("bite"))
    run(imp, 3)
    assert imp.agent.diary == BITES


def test_without_on_error_a_broken_edit_goes_to_the_log(studio, imp, caplog):
    watch(imp, interval=0)
    studio.write("imp.yaml", "root: wrok")
    run(imp, 3)
    assert caplog.text.count('"wrok"') == 1


def test_an_editor_that_deletes_the_file_before_writing_it_does_no_harm(studio, imp):
    studio.watch(imp)
    (studio.folder / "imp.yaml").unlink()
    run(imp, 3)
    studio.write("imp.tmp", doing("bite")).replace(studio.folder / "imp.yaml")
    run(imp, 3)
    assert imp.agent.diary == BITES


def test_the_game_may_change_its_working_folder(studio, monkeypatch):
    monkeypatch.chdir(studio.folder)
    studio.write("imp.yaml", doing("swipe"))
    brain = Brain(load("imp.yaml", actions=[Work]), Npc())
    studio.watch(brain)
    monkeypatch.chdir(studio.folder.parent)
    studio.write("imp.yaml", doing("bite"))
    run(brain, 3)
    assert brain.agent.diary[-1] == "start bite"


def test_a_base_and_an_included_file_are_watched_too(studio):
    studio.write("moves.yaml", "define: {Move: {work: {job: walk}}}")
    studio.write("imp.yaml", "{include: [moves.yaml], root: {use: Move}}")
    brain = Brain(studio.load("elite.yaml", "extends: imp.yaml"), Npc())
    studio.watch(brain)
    studio.write("moves.yaml", "define: {Move: {work: {job: fly}}}")
    run(brain, 3)
    assert brain.agent.diary[-1] == "start fly"
    studio.write("imp.yaml", doing("bite"))
    run(brain, 3)
    assert brain.agent.diary[-1] == "start bite"


@pytest.mark.parametrize("at_first", [None, "define: ["], ids=["missing", "broken"])
def test_fixing_a_newly_included_file_is_noticed(studio, imp, at_first):
    studio.watch(imp)
    if at_first:
        studio.write("moves.yaml", at_first)
    studio.write("imp.yaml", "{include: [moves.yaml], root: {use: Move}}")
    run(imp, 3)
    studio.write("moves.yaml", "define: {Move: {work: {job: bite}}}")
    run(imp, 3)
    assert imp.agent.diary == BITES


def test_a_closed_watcher_reloads_nothing(studio, imp):
    watcher = studio.watch(imp)
    watcher.close()
    watcher.close()
    studio.write("imp.yaml", doing("bite"))
    run(imp, 3)
    assert imp.agent.diary == []


def test_a_game_that_is_not_ticking_can_ask_for_a_check(studio, imp):
    watcher = watch(imp, interval=3600)
    studio.write("imp.yaml", doing("bite"))
    watcher.check()
    run(imp)
    assert imp.agent.diary == BITES


def test_a_turn_looks_for_edits_as_a_tick_does(studio):
    brain = Brain(studio.load("orc.yaml", "root: {order: {what: grunt}}"))
    studio.watch(brain)
    studio.write("orc.yaml", "root: {order: {what: roar}}")
    assert [brain.turn() for _ in range(3)][-1] == "roar"


def test_a_director_reloads_each_edited_file_once_for_all_its_brains_even_later_ones(studio):
    director = Director()
    studio.watch(director)
    imp, rat = studio.load("imp.yaml", doing("swipe")), studio.load("rat.yaml", doing("gnaw"))
    for archetype in (imp, imp, rat):
        director.spawn(archetype, Npc())
    for job in ("kick", "bite"):
        studio.write("imp.yaml", doing(job))
        run(director, 3)
    director.spawn(imp, Npc())
    run(director)
    assert len(studio.reloads) == 2
    assert [b.agent.diary[-1] for b in director.brains] == ["start bite"] * 2 + ["start gnaw", "start bite"]


def test_a_boss_edited_before_it_appears_is_spawned_as_edited(studio):
    director, boss = Director(), studio.load("boss.yaml", doing("stomp"))
    studio.watch(director, boss)
    studio.write("boss.yaml", doing("roar"))
    run(director, 3)
    brain = director.spawn(boss, Npc())
    run(director)
    assert brain.agent.diary == ["start roar"]


def test_a_renamed_archetype_is_still_followed(studio):
    director = Director()
    brain = director.spawn(studio.load("imp.yaml", "name: Imp\n" + doing("swipe")), Npc())
    studio.watch(director)
    for name, job in [("Fiend", "kick"), ("Devil", "bite")]:
        studio.write("imp.yaml", f"name: {name}\n" + doing(job))
        run(director, 3)
    assert (brain.archetype.name, brain.agent.diary[-1]) == ("Devil", "start bite")


def test_an_archetype_written_in_python_is_left_alone_in_a_watched_director(studio):
    director = Director()
    brain = director.spawn(Archetype("Rat", root=Work()), Npc())
    studio.watch(director)
    run(director, 2)
    assert (brain.agent.diary, studio.errors) == (["start work"], [])


def test_watching_a_file_name_says_what_to_pass():
    with pytest.raises(TypeError, match=r"(?i)brain"):
        watch("imp.yaml")
