"""A batch notices a change to any file that its matches read, and to no other."""

import os
import py_compile
import re
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest

from cunning.batches.files.history import CHANGING, FileHistory, FileUse
from cunning.batches.plan import MatchKey
from cunning.batches.playing import Result
from cunning.batches.store import Store


def script(game, body, top=""):
    head = "import os, sqlite3, subprocess, sys\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
    game.write("game.py", f"{head}{top}\ndef duel(match):\n    {body}\n")


def changes(game, *options):
    before = game.stored()
    output = game.run("--seeds=9", *options, code=2)
    assert game.stored() == before
    return set(re.search(r"before a change: (.*)\.\n", output)[1].split("; "))


def edited(*names):
    return {f"{name} was edited" for name in names}


def set_damage(path, damage):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(f"drop table if exists rules; create table rules as select {damage} as damage")


def test_modules_count_however_they_are_imported(game):
    (game.folder.parent / "lib").mkdir()
    names = "top.py", "lazy.py", "late.py", "../lib/outside.py"

    def write(damage):
        for name in names:
            game.write(name, f"DAMAGE = {damage}\n")
        with zipfile.ZipFile(game.folder / "mods.zip", "w") as archive:
            archive.writestr("zipped.py", f"DAMAGE = {damage}")

    write(1)
    top = "sys.path += [str(HERE.parent / 'lib'), str(HERE / 'mods.zip')]\nimport top, outside, zipped"
    script(game, "import lazy\n    if match.seed == 3: import late", top)
    py_compile.compile("lazy.py")
    game.run("--seeds=3")
    game.write("top.py", "DAMAGE = 1\r\n")
    assert "Resuming: 3 of 3" in game.run("--seeds=3")
    write(22)
    assert changes(game) == edited("top.py", "lazy.py", "late.py", "outside.py", "mods.zip")


def test_a_module_edited_within_a_second_of_its_compiling_is_played_as_edited(game):
    script(game, "import lazy; return lazy.DAMAGE")
    game.write("lazy.py", "DAMAGE = 1")
    os.utime("lazy.py", (1e9, 1e9))
    os.utime(py_compile.compile("lazy.py"), (1e9, 1e9 + 0.2))
    game.write("lazy.py", "DAMAGE = 2")
    os.utime("lazy.py", (1e9, 1e9 + 0.4))
    game.run("--seeds=1")
    assert game.rows()[0]["outcome"] == "2"


def test_data_counts_however_python_opens_it(game):
    names = "load.txt", "open.txt", "update.txt", "low.txt", "copied.txt", "../above.txt", "thread.txt"
    body = """open('open.txt').read(), open('update.txt', 'r+').read(), os.open(b'low.txt', os.O_RDONLY)
    (HERE / '../above.txt').read_bytes()
    import concurrent.futures, shutil
    shutil.copy('copied.txt', 'copy.txt')
    concurrent.futures.ThreadPoolExecutor().submit((HERE / 'thread.txt').read_text).result()
    sqlite3.connect('file:rules.db?mode=ro', uri=True).execute('select * from rules')"""
    script(game, body, "LOAD = (HERE / 'load.txt').read_text()")
    for name in names:
        game.write(name, "1")
    set_damage("rules.db", 1)
    game.run("--seeds=1")
    for name in names:
        game.write(name, "2")
    set_damage("rules.db", 2)
    assert changes(game) == edited(*names, "rules.db")


def test_data_counts_when_native_code_or_another_process_reads_it(game):
    import numpy
    import pygame

    def write(size):
        pygame.image.save(pygame.Surface((size, size)), "map.png")
        numpy.save("heights.npy", numpy.zeros(size))
        for name in ("child.txt", "default child.txt", "tool.py"):
            game.write(name, str(size))

    body = """import multiprocessing, numpy, pygame
    class Images: load = pygame.image.load
    pygame.image.save(Images().load('map.png').subsurface(0, 0, match.seed, 1), 'shot.png')
    pygame.image.load('shot.png'), numpy.load('heights.npy')
    for method, name in (('spawn', 'child.txt'), (None, 'default child.txt')):
        with multiprocessing.get_context(method).Pool(1) as pool:
            pool.apply((HERE / name).read_text)
    subprocess.run([sys.executable, 'tool.py'])"""
    script(game, body)
    write(2)
    game.run("--seeds=2")
    write(3)
    assert changes(game) == edited("map.png", "heights.npy", "child.txt", "default child.txt", "tool.py")


def test_a_file_counts_from_the_first_match_that_reads_it(game):
    script(game, "return Path('late.txt').read_text() if match.seed > 1 else 'early'")
    game.write("late.txt", "1")
    game.run("--seeds=1")
    game.write("late.txt", "2")
    game.run("--seeds=2")
    game.write("late.txt", "3")
    assert changes(game) == edited("late.txt")
    game.write("late.txt", "2")
    assert "Resuming: 2 of 3" in game.run("--seeds=3")
    assert [row["outcome"] for row in game.rows()] == ["early", "2", "2"]


def test_a_file_that_appears_or_goes_counts_if_a_match_looked_for_it(game):
    body = """Path('mod.txt').exists(), open('../gone.txt')
    [level.read_text() for level in HERE.glob('*.level')]
    try: open('cheats.txt')
    except OSError: pass"""
    script(game, body)
    game.write("../gone.txt", "")
    game.write("1.level", "")
    game.run("--seeds=1")
    for name in ("mod.txt", "cheats.txt", "2.level", "notes.md"):
        game.write(name, "")
    (game.folder / "../gone.txt").unlink()
    listed = "a file was added to or removed from *.level"
    assert changes(game) == {"mod.txt is new", "cheats.txt is new", "../gone.txt is missing", listed}


def test_what_the_matches_write_does_not_count(game):
    body = """import tempfile
    print(match.seed, file=open('log.txt', 'a')), Path('log.txt').read_text()
    Path('count.txt').write_text(Path('count.txt').read_text() + '|')
    Path('draft').write_text(str(match.seed)), os.replace('draft', 'save.txt'), Path('save.txt').read_text()
    if not (replay := Path(f'{match.seed}.replay')).exists(): replay.write_text('')
    [each.read_text() for each in Path().glob('*.replay')]
    with tempfile.TemporaryDirectory() as folder:
        sqlite3.connect(Path(folder, 'scratch.db')).executescript('create table t(x)').connection.close()
    with sqlite3.connect('scores.db') as scores: scores.execute('insert into rules values (1)')
    subprocess.run([sys.executable, '-c', f"open('made' + '.txt', 'w').write('{match.seed}')"])
    subprocess.run([sys.executable, '-c', f"open('named.txt', 'w').write('{match.seed}')"])
    Path('made.txt').read_text()"""
    script(game, body)
    for name in ("count.txt", "named.txt", "unread.txt"):
        game.write(name, "")
    set_damage("scores.db", 1)
    game.run("--seeds=3")
    for name in ("log.txt", "count.txt", "save.txt", "made.txt", "unread.txt"):
        game.write(name, "edited")
    (game.folder / "1.replay").unlink()
    assert "Resuming: 3 of 5" in game.run("--seeds=5")


def test_settings_that_a_match_made_or_saved_unchanged_still_count_when_the_user_edits_them(game):
    body = """if not (made := Path('made.txt')).exists(): made.write_text('default')
    made.read_text(), Path('saved.txt').write_text(Path('saved.txt').read_text())"""
    script(game, body)
    game.write("saved.txt", "1")
    game.run("--seeds=2")
    game.write("made.txt", "2")
    game.write("saved.txt", "2")
    assert changes(game) == edited("made.txt", "saved.txt")


def test_fixing_the_file_that_crashed_a_match_keeps_the_other_results(game):
    script(game, "return int(Path(f'{match.seed}.txt').read_text())")
    for seed, text in ((1, "1"), (2, "typo"), (4, "4")):
        game.write(f"{seed}.txt", text)
    game.run("--seeds=4", code=1)
    game.write("2.txt", "2")
    game.write("3.txt", "3")
    assert "Resuming: 2 of 4" in game.run("--seeds=4")
    assert [row["outcome"] for row in game.rows()] == ["1", "2", "3", "4"]


def test_an_edit_during_the_batch_stops_it_before_a_result_is_mixed_in(game):
    body = """import time
    while match.seed == 2 and not os.access('go', os.F_OK): time.sleep(0.01)
    return int(Path('damage.txt').read_text()) + RULES.execute('select * from rules').fetchall()[0][0]"""
    script(game, body, "RULES = sqlite3.connect(HERE / 'rules.db')")
    game.write("damage.txt", "1")
    set_damage("rules.db", 1)
    batch = game.launch("--seeds=50", "--workers=1")
    game.wait_for(lambda: (game.folder / "batch/results.jsonl").exists() and game.stored())
    game.write("damage.txt", "2")
    set_damage("rules.db", 2)
    game.write("go", "")
    assert "damage.txt was edited; rules.db was edited." in game.finish(batch, code=2)
    assert len(game.stored()) == 1


def test_watching_a_database_leaves_its_locks_alone(game):
    rival = "import sqlite3; sqlite3.connect('rules.db', timeout=0).execute('begin exclusive')"
    body = f"""if match.seed == 1:
        RULES.append(sqlite3.connect('rules.db'))
        RULES[0].executescript('insert into rules values (1); begin exclusive')
    return b'locked' in subprocess.run([sys.executable, '-c', {rival!r}], stderr=-1).stderr"""
    script(game, body, "RULES = []")
    set_damage("rules.db", 1)
    game.run("--seeds=2")
    assert [row["outcome"] for row in game.rows()] == ["1", "1"]


def test_a_moved_game_resumes_and_is_held_to_its_new_files(game, monkeypatch):
    script(game, "return (HERE / 'level.txt').read_text()")
    game.write("level.txt", "cave")
    game.run("--seeds=1")
    game.folder = shutil.copytree(game.folder, game.folder.with_name("copy"))
    monkeypatch.chdir(game.folder)
    assert "Resuming: 1 of 2" in game.run("--seeds=2")
    game.write("level.txt", "moat")
    assert changes(game) == edited("level.txt")


def test_a_result_waits_for_the_match_that_turns_out_to_have_written_its_file(tmp_path):
    store = Store(tmp_path / "results.jsonl", {})
    store.add(MatchKey(1, 0, "A"), Result(), FileUse(frozenset({("best.txt", "old")})))
    store.add(MatchKey(3, 0, "A"), Result(), FileUse(frozenset({("best.txt", "new")})))
    assert len(store.results) == len(store.held) == 1
    store.add(MatchKey(2, 0, "A"), Result(), FileUse(wrote={"best.txt": CHANGING}))
    assert (len(store.results), store.held) == (3, [])


@pytest.mark.parametrize(("found", "described"), [("ab", ["x was edited"]), ("aa", [])])
def test_one_match_that_saw_two_versions_of_a_file_is_a_change(found, described):
    assert FileHistory().changes([("x", digest) for digest in found]) == described
