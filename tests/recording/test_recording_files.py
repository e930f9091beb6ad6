"""A recording survives a killed game, a full disk and a slow writer, and a bad file gets a message."""

import contextlib
import logging
import sqlite3
import subprocess
import sys
import threading
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from cunning import RUNNING, Archetype, Brain, Recorder, loads
from cunning.recording import RecordingError, store, why
from cunning.recording.recording import Recording
from cunning.recording.run_file import read_only_uri
from support.patience import PATIENCE

GAME = """
import sys, time
from cunning import Archetype, Brain, Recorder, Wait

brain = Brain(Archetype("Idler", Wait(1e9), inputs={"frame": int}), {}, name="npc")
recorder = Recorder(sys.argv[1])
recorder.attach(brain)
for frame in range(1, int(sys.argv[2]) + 1):
    brain.agent["frame"] = frame
    brain.tick(0.01)
    print(frame, flush=True)
    time.sleep(0.005)
"""


def count(ctx):
    ctx.blackboard["count"] += 1
    if ctx.agent.get("jammed"):
        raise ValueError("jammed")
    return RUNNING


COUNTER = Archetype("Counter", count, blackboard={"count": 0})


def counter(recorder):
    brain = Brain(COUNTER, {}, name="npc", on_error=lambda brain, error: None)
    recorder.attach(brain)
    return brain


def run(brain, frames, dt=0.1):
    for _ in range(frames):
        brain.tick(dt)


def counts(path):
    with Recording.open(path) as recording:
        return {frame.tick: frame.blackboard["count"] for frame in recording.frames(1, 1)}


def test_a_killed_game_keeps_what_its_recorder_had_written_unasked(tmp_path):
    with subprocess.Popen(
        [sys.executable, "-c", GAME, tmp_path / "run.db", "9999"], stdout=subprocess.PIPE
    ) as game:
        for _ in range(100):
            played = int(game.stdout.readline())
        with Recording.open(tmp_path / "run.db") as recording:
            while recording.last_tick < played:
                assert game.stdout.readline()
        game.kill()
    with Recording.open(tmp_path / "run.db") as recording:
        frames = list(recording.frames(1, 1))
        assert len(frames) >= played
        assert [frame.inputs["frame"] for frame in frames] == list(range(1, len(frames) + 1))
        assert "Waiting" in str(why(recording, "npc", played))


def test_a_game_that_never_closes_its_recorder_leaves_one_whole_file(tmp_path):
    subprocess.run([sys.executable, "-c", GAME, tmp_path / "run.db", "5"], check=True, capture_output=True)
    assert [path.name for path in tmp_path.iterdir()] == ["run.db"]
    with Recording.open(tmp_path / "run.db") as recording:
        assert recording.last_tick == 5


def test_the_file_is_written_off_the_games_thread(tmp_path):
    threads, has_written = set(), threading.Event()

    def note(statement):
        threads.add(threading.current_thread())
        has_written.set()

    with Recorder(tmp_path / "run.db") as recorder:
        recorder._store.connection.set_trace_callback(note)
        run(counter(recorder), 10)
        assert has_written.wait(PATIENCE)
        assert threading.current_thread() not in threads


def test_a_full_disk_stops_the_recording_with_one_warning_and_never_the_game(tmp_path, caplog):
    with Recorder(tmp_path / "run.db") as recorder:
        brain = counter(recorder)
        run(brain, 10)
        recorder.flush()
        # SQLite answers a write past this limit just as it does a full disk.
        with recorder._store.lock:
            recorder._store.connection.execute("PRAGMA max_page_count = 1")
        for _ in range(20):
            run(brain, 200)
            recorder.flush()
    assert brain.blackboard["count"] == 4010
    (warning,) = [record for record in caplog.records if record.levelno >= logging.WARNING]
    assert "disk is full" in warning.getMessage()
    assert 10 <= len(counts(tmp_path / "run.db")) < 4010


def test_a_writer_that_falls_behind_drops_ticks_and_marks_the_gap(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_WAITING", 20)
    with Recorder(tmp_path / "run.db") as recorder:
        brain = counter(recorder)
        recorder.flush()
        with recorder._store.lock:
            run(brain, 50)
        recorder.flush()
        run(brain, 5)
    assert counts(tmp_path / "run.db") == {tick: tick for tick in [*range(1, 21), *range(51, 56)]}
    with Recording.open(tmp_path / "run.db") as recording:
        assert recording.gaps() == [(21, 50)]
        assert why(recording, "npc", 30).lines[0].startswith("Tick 30 is unknown: the recorder fell behind")


def test_in_memory_only_the_last_seconds_are_kept_and_dumped(tmp_path):
    with Recorder(keep=2) as recorder:
        brain = counter(recorder)
        for _ in range(100):
            run(brain, 10)
            recorder.flush()
        recorder.dump(tmp_path / "last.db")
    kept = counts(tmp_path / "last.db")
    assert kept.items() >= {tick: tick for tick in range(981, 1001)}.items()
    assert len(kept) <= 40


def test_the_last_seconds_are_dumped_on_an_error_and_not_before(tmp_path):
    with Recorder(tmp_path / "crash.db", keep=2) as recorder:
        brain = counter(recorder)
        run(brain, 100)
        assert not (tmp_path / "crash.db").exists()
        brain.agent["jammed"] = True
        run(brain, 100)
    assert max(counts(tmp_path / "crash.db")) == 101
    assert "raised ValueError: jammed" in str(why(tmp_path / "crash.db", "npc", 101))


def test_an_error_that_ends_the_game_is_dumped_before_it_is_raised(tmp_path):
    brain = Brain(COUNTER, {"jammed": True})
    with Recorder(tmp_path / "crash.db", keep=2) as recorder:
        recorder.attach(brain)
        with pytest.raises(ValueError, match="jammed"):
            brain.tick(0.1)
        assert counts(tmp_path / "crash.db") == {1: 1}


def test_an_error_that_on_error_raises_again_is_dumped(tmp_path):
    def give_up(brain, error):
        raise error

    brain = Brain(COUNTER, {"jammed": True}, on_error=give_up)
    with pytest.raises(ValueError, match="jammed"), Recorder(tmp_path / "crash.db", keep=2).attach(brain):
        brain.tick(0.1)
    assert counts(tmp_path / "crash.db") == {1: 1}


def test_a_recording_can_be_read_while_it_is_written_and_gives_its_name_to_the_next(tmp_path):
    for frames in (5, 2):
        with Recorder(tmp_path / "run #1é.db") as recorder:
            run(counter(recorder), frames)
            recorder.flush()
            assert len(counts(tmp_path / "run #1é.db")) == frames


def test_in_memory_no_thread_is_needed_nor_sqlite_until_a_dump(tmp_path):
    game = """
import sys, threading
threading.Thread.start = None
from cunning import Archetype, Brain, Recorder, Wait

brain = Brain(Archetype("Idler", Wait(1e9)))
with Recorder(keep=1).attach(brain) as recorder:
    for _ in range(500):
        brain.tick(0.125)
    recorder.flush()
    assert "sqlite3" not in sys.modules
    recorder.dump(sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", game, tmp_path / "last.db"], check=True)
    with Recording.open(tmp_path / "last.db") as recording:
        assert (recording.first_tick, recording.last_tick) == (492, 500)


def test_in_memory_what_is_never_read_is_forgotten_too_except_when_a_state_began(tmp_path):
    brain = Brain(loads("root: {machine: {states: {Idle: {}}}}"))
    with Recorder(keep=1).attach(brain) as recorder:
        run(brain, 1000)
        assert len(recorder._store._unwritten) <= 2
        recorder.dump(tmp_path / "last.db")
    with Recording.open(tmp_path / "last.db") as recording:
        assert recording.marks(1) == [(1, "active", ["Idle"])]


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/runs/100% #1?.db"), "file:///runs/100%25%20%231%3F.db"),
        (PureWindowsPath(r"C:\runs\é.db"), "file:///C%3A/runs/%C3%A9.db"),
        (PureWindowsPath(r"\\studio\share\run.db"), "file:////studio/share/run.db"),
    ],
)
def test_a_path_of_any_system_becomes_a_uri_with_no_host(path, uri):
    assert read_only_uri(path) == f"{uri}?mode=ro"


def test_a_recorder_never_overwrites_another_kind_of_file(tmp_path):
    (tmp_path / "notes.db").write_text("my notes")
    with pytest.raises(RecordingError, match="not a recording"):
        Recorder(tmp_path / "notes.db")
    assert (tmp_path / "notes.db").read_text() == "my notes"


@pytest.mark.parametrize("name", ["missing/run.db", "."])
def test_a_place_that_cannot_be_written_is_refused_by_name(tmp_path, name):
    with pytest.raises(RecordingError, match=tmp_path.name):
        Recorder(tmp_path / name)


def execute(path, statement):
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(b""), "not a cunning recording"),
        (lambda path: path.write_text("root: {wait: 1}\n" * 50), "not a cunning recording"),
        (lambda path: execute(path, "PRAGMA application_id = 0"), "not a cunning recording"),
        (lambda path: execute(path, "PRAGMA user_version = 99"), "format 99, newer"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "damaged"),
        (lambda path: execute(path, "UPDATE chunks SET steps = substr(steps, 1, 30)"), "damaged"),
        (lambda path: execute(path, "UPDATE definitions SET description = '{}'"), "damaged"),
        (lambda path: path.unlink(), "no file"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, spoil, message):
    with Recorder(tmp_path / "run.db") as recorder:
        run(counter(recorder), 5)
    spoil(tmp_path / "run.db")
    with pytest.raises(RecordingError, match=message):
        why(tmp_path / "run.db", "npc", 3)
