"""No run, second game, dump or reader costs another recording its file."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cunning import RUNNING, Archetype, Brain, Recorder, Wait
from cunning.recording import RecordingError, files
from cunning.recording import recorder as recorder_module
from cunning.recording.recording import Recording

IDLER = Archetype("Idler", Wait(1e9))
GAME = """
import sys
from cunning import Archetype, Brain, Recorder, Wait

brain = Brain(Archetype("Idler", Wait(1e9)), name=sys.argv[2])
recorder = Recorder(sys.argv[1]).attach(brain)
brain.tick(0.1)
recorder.flush()
print(recorder.path.name, flush=True)
sys.stdin.read()
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.db"


@contextlib.contextmanager
def playing(path, name):
    brain = Brain(IDLER, name=name)
    with Recorder(path).attach(brain) as recorder:
        brain.tick(0.1)
        recorder.flush()
        yield recorder
        brain.tick(0.1)


def play(path, *names):
    for name in names:
        with playing(path, name):
            pass


def other_game(path, name):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", GAME, path, name], text=True, **pipes)


def who(path):
    with Recording.open(path) as recording:
        return recording.agents()[0].name


def folder_of(path):
    return {file.name: who(file) for file in path.parent.iterdir()}


def test_a_new_run_keeps_the_three_before_it(path):
    play(path, *"ABCDE")
    assert folder_of(path) == {"run.db": "E", "run.1.db": "D", "run.2.db": "C", "run.3.db": "B"}


def test_a_dump_keeps_the_three_before_it(path):
    for name in "ABCDE":
        brain = Brain(IDLER, name=name)
        with Recorder(keep=1).attach(brain) as recorder:
            assert recorder.dump(path) == path
    assert folder_of(path) == {"run.db": "E", "run.1.db": "D", "run.2.db": "C", "run.3.db": "B"}


def test_an_earlier_run_is_removed_only_when_there_is_no_gap_to_fill(path):
    play(path, *"ABCD")
    path.with_name("run.1.db").unlink()
    play(path, "E")
    assert folder_of(path) == {"run.db": "E", "run.1.db": "D", "run.2.db": "B", "run.3.db": "A"}


def test_a_numbered_name_is_passed_over_if_it_is_no_recording_or_is_being_written(path):
    notes = path.with_name("run.1.db")
    notes.write_text("my notes")
    with playing(path.with_name("run.2.db"), "own"):
        play(path, *"ABCDE")
    assert notes.read_text() == "my notes"
    notes.unlink()
    assert folder_of(path) == {
        "run.db": "E",
        "run.2.db": "own",
        "run.3.db": "D",
        "run.4.db": "C",
        "run.5.db": "B",
    }


def test_a_second_recorder_takes_another_name_and_says_so(path, caplog):
    with playing(path, "A") as first, playing(path, "B") as second:
        dumped = second.dump(path)
    assert (first.path.name, second.path.name, dumped.name) == ("run.db", "run-2.db", "run-3.db")
    assert folder_of(path) == {"run.db": "A", "run-2.db": "B", "run-3.db": "B"}
    assert caplog.messages[0] == (
        f"{path} is in use (another recorder is writing it), so this recording is {second.path}"
    )


def test_games_that_start_together_each_get_a_file(path):
    play(path, "earlier")
    with contextlib.ExitStack() as stack:
        games = {name: stack.enter_context(other_game(path, name)) for name in "ABC"}
        taken = {game.stdout.readline().strip(): name for name, game in games.items()}
        said = "".join(game.communicate()[1] for game in games.values())
    assert sorted(taken) == ["run-2.db", "run-3.db", "run.db"]
    assert folder_of(path) == {**taken, "run.1.db": "earlier"}
    assert said.count("so this recording is") == 2


def test_a_killed_game_frees_its_name_and_its_run_is_kept_as_one_file(path):
    with other_game(path, "killed") as game:
        game.stdout.readline()
        game.kill()
    play(path, "next")
    assert folder_of(path) == {"run.db": "next", "run.1.db": "killed"}


def test_what_a_killed_game_left_only_in_the_wal_file_is_kept(path, tmp_path_factory):
    original = tmp_path_factory.mktemp("game") / "run.db"
    play(original, "before")
    with contextlib.closing(sqlite3.connect(original)) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; UPDATE agents SET name = 'after';")
        for suffix in ("", "-wal"):
            shutil.copyfile(f"{original}{suffix}", f"{path}{suffix}")
    play(path, "next")
    assert folder_of(path) == {"run.db": "next", "run.1.db": "after"}


def test_a_damaged_recording_is_kept_as_it_is(path):
    play(path, "A")
    damaged = path.read_bytes()[:5000]
    path.write_bytes(damaged)
    play(path, "B")
    assert (who(path), path.with_name("run.1.db").read_bytes()) == ("B", damaged)


def test_a_file_that_the_system_will_not_rename_stays_and_the_run_takes_another_name(
    path, monkeypatch, caplog
):
    def refuse(old, new):
        raise PermissionError(13, "used by another process")

    play(path, "A")
    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(files, "_PAUSES", ())
    play(path, "B")
    assert folder_of(path) == {"run.db": "A", "run-2.db": "B"}
    assert "used by another process" in caplog.text


def test_a_file_that_another_program_has_open_is_not_renamed_under_it(path, monkeypatch):
    monkeypatch.setattr(files, "_PAUSES", ())
    with playing(path, "A"):
        browser = sqlite3.connect(path)
        browser.execute("SELECT * FROM agents").fetchall()
    with contextlib.closing(browser):
        play(path, "B")
        assert browser.execute("SELECT name, last_tick FROM agents").fetchall() == [("A", 2)]
    assert folder_of(path) == {"run.db": "A", "run-2.db": "B"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
def test_a_forked_child_that_exits_leaves_its_parents_recording_alone(path):
    game = GAME.replace("sys.stdin.read()", "import os\nos.fork() or sys.exit()\nos.wait()")
    game += "print(Recorder(sys.argv[1]).path.name)"
    played = subprocess.run(
        [sys.executable, "-c", game, path, "A"], capture_output=True, text=True, check=True
    )
    assert played.stdout.split() == ["run.db", "run-2.db"]


@pytest.mark.parametrize("file", ["run.db", "patch 1.2.db", "run"])
def test_a_reader_stays_with_its_run_until_that_is_removed(tmp_path, file):
    path = tmp_path / file
    with playing(path, "A"):
        recording = Recording.open(path)
        assert recording.file.newer() is None
    for name in "BCD":
        with playing(path, name):
            assert [(agent.name, agent.last_tick) for agent in recording.agents()] == [("A", 2)]
            assert who(recording.file.newer()) == name
    play(path, "E", "F")
    with pytest.raises(RecordingError, match="has been removed or replaced"):
        recording.agents()


def test_a_reader_stays_with_a_run_of_the_first_release_too(path):
    shutil.copyfile(next((Path(__file__).parents[1] / "fixtures").rglob("*.db")), path)
    with Recording.open(path) as recording:
        agents = recording.agents()
        play(path, "new")
        assert (recording.agents(), recording.file.newer()) == (agents, path)


def test_an_earlier_run_that_was_opened_on_purpose_is_offered_only_runs_to_come(path):
    play(path, "A", "B")
    with Recording.open(path.with_name("run.1.db")) as recording:
        assert recording.file.newer() is None
        with playing(path, "C"), playing(path, "D"):
            assert (recording.agents()[0].name, recording.file.newer().name) == ("A", "run-2.db")


def test_a_reader_that_never_rests_sees_only_its_own_run_while_others_begin(path):
    play(path, "A")
    with Recording.open(path) as recording, ThreadPoolExecutor() as pool:
        games = pool.submit(play, path, *"BCD")
        seen = {recording.agents()[0].name}
        while not games.done():
            seen.add(recording.agents()[0].name)
        games.result()
    assert seen == {"A"}


READER = """
import os, sys
from cunning.recording.recording import Recording

if os.geteuid() == 0:
    os.setuid(65534)
with Recording.open(sys.argv[1]) as recording:
    print(recording.last_tick)
"""


@pytest.mark.skipif(os.name == "nt", reason="a folder cannot be made read-only by its mode")
@pytest.mark.parametrize(
    ("reader", "side_files"),
    [("ours", []), ("idle", []), ("reading", ["-wal"]), ("reading", ["-wal", "-shm"])],
)
def test_a_file_closed_while_being_read_opens_from_a_read_only_folder(path, monkeypatch, reader, side_files):
    monkeypatch.setattr(files, "_PAUSES", ())
    with contextlib.ExitStack() as stack:
        with playing(path, "A"):
            stack.enter_context(Recording.open(path)).agents()
            if reader != "ours":
                browser = stack.enter_context(contextlib.closing(sqlite3.connect(path)))
                browser.executescript(f"{'BEGIN;' * (reader == 'reading')} SELECT * FROM agents;")
        # Another user cannot enter pytest's own folders.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for suffix in ("", *side_files):
            shutil.copyfile(f"{path}{suffix}", folder / f"run.db{suffix}").chmod(0o444)
        folder.chmod(0o555)
        read = subprocess.run(
            [sys.executable, "-c", READER, folder / "run.db"], capture_output=True, text=True, check=False
        )
    assert (read.stdout, read.stderr) == ("2\n", "")


def fail_as_told(ctx):
    if error := ctx.agent["error"]:
        raise error
    return RUNNING


def dumped_errors(path, script):
    """Tick once for each error or `None`, and return the last error of each dump, the newest first."""
    brain = Brain(Archetype("Clumsy", fail_as_told), {}, on_error=lambda brain, error: None)
    with Recorder(path, keep=1).attach(brain):
        for brain.agent["error"] in script:
            brain.tick(0.125)
    names = [path, *(path.with_name(f"run.{n}.db") for n in range(1, len(list(path.parent.iterdir()))))]
    return [
        [value["text"] for _, kind, value in Recording.open(name).marks(1) if kind == "error"][-1]
        for name in names
    ]


QUIET = [None] * 20


def test_one_errors_dump_replaces_no_others_in_this_run_or_the_next(path):
    dumped_errors(path, [each for n in range(5) for each in (ValueError(f"jam {n}"), *QUIET)])
    assert dumped_errors(path, [ValueError("jam 5")]) == [f"jam {n}" for n in (5, 4, 3, 2, 1, 0)]


def test_an_error_that_keeps_repeating_is_written_once_and_hides_no_other(path):
    jams = [ValueError(f"jam at {n / 7}") for n in range(30)]
    script = [*jams, TypeError("jam"), *jams, ValueError("no ammo"), *jams]
    assert dumped_errors(path, script) == ["no ammo", "jam", "jam at 0.0"]


def test_errors_whose_texts_always_differ_do_not_stall_the_game(path):
    assert dumped_errors(path, map(ValueError, "abcdefghijklmnop")) == list("edcba")


def test_past_the_limit_errors_are_not_dumped_and_that_is_said_once(path, monkeypatch, caplog):
    monkeypatch.setattr(recorder_module, "MOST_ERROR_DUMPS", 2)
    assert dumped_errors(path, [ValueError("jam"), *QUIET] * 5) == ["jam", "jam"]
    assert caplog.text.count("no more will be") == 1
