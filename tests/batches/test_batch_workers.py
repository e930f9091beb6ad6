"""The real command, on local processes and on a Dask cluster on loopback."""

import contextlib
import functools
import json
import os
import random
import signal
import socket
import sys

import psutil
import pytest
from click.testing import CliRunner

from benchmarks import batches
from cunning.batches import processes
from cunning.cli import main

BATCH = ("--seeds=6", "--set=Guard.sight=2,5", "--set=raises_on=2")


def assert_same_as_an_undisturbed_batch(game):
    game.run(*BATCH, "--out=calm", code=1)
    for name in ("results.csv", "report.html"):
        assert game.read(f"batch/{name}") == game.read(f"calm/{name}")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_local_worker_killed_from_outside_loses_no_match(game):
    game.write("hold-3", "")
    batch = game.launch(*BATCH, "--workers=2")
    holder = psutil.Process(game.holder())
    assert holder in psutil.Process(batch.pid).children(recursive=True)
    holder.kill()
    game.finish(batch, code=1)
    assert len(game.stored()) == 12
    assert_same_as_an_undisturbed_batch(game)


def test_a_match_that_kills_its_worker_is_the_only_one_blamed(game):
    output = game.finish(game.launch("--seeds=4", "--set=dies_on=2", "--workers=2"), code=1)
    assert "1 match crashed, with seed 2: the worker process died" in output
    assert "To repeat it: cunning simulate game.py --repeat 2 --set dies_on=2" in output
    assert [bool(row["crash"]) for row in game.rows()] == [False, True, False, False]


@pytest.mark.parametrize("match", ["duel.v2.py", "pack.matches:duel"])
def test_a_worker_finds_a_match_in_a_package_or_behind_another_file(game, match):
    (game.folder / "pack").mkdir()
    game.write("pack/__init__.py", "START = 10")
    game.write("pack/matches.py", "from . import START\n" + game.read("game.py").replace("=10", "=START"))
    (game.folder / "guard.yaml").rename(game.folder / "pack/guard.yaml")
    game.write("duel.v2.py", "from pack.matches import duel")
    game.finish(game.start("-m", "cunning", "simulate", match, "--seeds=1"))
    assert game.rows()[0]["fought"] == "1"


@pytest.mark.skipif(os.name == "nt", reason="Windows sends Ctrl-C only to a whole console")
def test_ctrl_c_reports_what_there_is_and_the_same_command_finishes_the_batch(game):
    game.write("hold-4", "")
    # Tests that a shell runs in the background inherit a deaf ear to Ctrl-C.
    listen = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    batch = game.launch(*BATCH, "--workers=1", start_new_session=True, preexec_fn=listen)
    game.holder()
    assert len(game.stored()) == 6
    os.killpg(batch.pid, signal.SIGINT)
    output = game.finish(batch, code=130)
    assert "Stopped after 6 of 12 matches" in output
    assert "Traceback" not in output
    assert "unfinished: 6 of 12" in game.read("batch/report.html")
    assert "Resuming" in game.run(*BATCH, code=1)
    assert_same_as_an_undisturbed_batch(game)


def test_a_batch_that_is_killed_leaves_its_results_and_no_worker(game):
    game.write("hold-3", "")
    batch = game.launch("--seeds=4", "--workers=1")
    holder = psutil.Process(game.holder())
    batch.kill()
    game.wait_for(lambda: has_ended(holder))
    assert "Resuming: 2 of 4" in game.run("--seeds=4")


def test_tuning_on_a_cluster_gives_the_answer_of_local_workers(game):
    where, *_ = game.cluster("--no-nanny", "--nthreads=2")
    game.play("return {'score': start + random.gauss(0, 1)}")
    options = "--vary=start=0..20", "--target=score=13.5..14.5", "--matches=100"
    assert "10 -> 14" in game.run(*options, f"--scheduler={where}", "--out=remote", command="tune")
    game.run(*options, command="tune")
    assert game.read("remote/tuning.json") == game.read("tuned/tuning.json")


def test_a_dask_worker_killed_midway_loses_no_match_and_counts_none_twice(game):
    where, scheduler, started = game.cluster("--no-nanny", "--nthreads=1", workers=2)
    workers = {worker.pid: worker for worker in started}

    game.write("hold-3", "")
    batch = game.launch(*BATCH, f"--scheduler={where}")
    holder = psutil.Process(game.holder())
    victim = next(workers[each.pid] for each in holder.parents() if each.pid in workers)
    game.wait_for(game.stored)
    for process in (scheduler, batch, *workers.values()):
        assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}
    assert len(game.stored()) < 12
    victim.kill()
    game.finish(batch, code=1)
    game.wait_for(lambda: has_ended(holder))

    played = [(line["seed"], line["setting"]) for line in map(json.loads, game.stored())]
    assert sorted(played) == [(seed, setting) for seed in range(1, 7) for setting in (0, 1)]
    assert_same_as_an_undisturbed_batch(game)

    # The other worker lives on, and must not play the next batch with the code of the last.
    game.play("time.sleep(0.1); return 'edited'")
    batch = game.launch("--seeds=10000", "--fresh", f"--scheduler={where}")
    game.wait_for(lambda: "edited" in game.read("batch/results.jsonl"))

    scheduler.kill()
    output = game.finish(batch, code=2)
    assert "the same command resumes it" in output
    assert "Traceback" not in output


ISOLATED = """\
import multiprocessing, os, pathlib, random, rules
AT_IMPORT = random.random()

def duel(match):
    import numpy
    if match.seed == 2:
        os._exit(3)
    with multiprocessing.Pool(1) as pool:
        child = pool.apply(abs, [-rules.DAMAGE])
    level = pathlib.Path(__file__).with_name("level.txt").read_text()
    draws = {"import": AT_IMPORT, "random": random.random(), "numpy": numpy.random.random()}
    return {"child": child, "level": level, "hash": hash("orc") % 1000, **draws}
"""
MEDDLER = """\
import random, threading, time

def draw():
    while True:
        random.random()
        time.sleep(0.001)

threading.Thread(target=draw, daemon=True).start()
"""


def test_matches_on_dask_are_as_isolated_as_local_ones_and_their_files_are_watched(game):
    for name, text in {"game.py": ISOLATED, "rules.py": "DAMAGE = 1", "level.txt": "cave"}.items():
        game.write(name, text)
    game.write("meddler.py", MEDDLER)
    where, _, (nanny,) = game.cluster("--nthreads=2", f"--preload={game.folder / 'meddler.py'}")
    family = psutil.Process(nanny.pid).children(recursive=True)

    def on_dask(*options, code):
        return game.finish(game.launch(f"--scheduler={where}", *options), code)

    assert "with seed 2: the worker process died" in on_dask("--seeds=4", code=1)
    game.finish(game.launch("--seeds=4", "--workers=1", "--out=local"), code=1)
    assert game.rows() == game.rows("local")
    assert float(game.rows()[3]["random"]) == random.Random(4).random()
    # The crash took down no worker, and the batch left no process behind.
    game.wait_for(lambda: set(psutil.Process(nanny.pid).children(recursive=True)) == set(family))

    game.write("rules.py", "DAMAGE = 20")
    game.write("level.txt", "moat")
    assert "level.txt was edited; rules.py was edited." in on_dask("--seeds=5", "--out=local", code=2)
    on_dask("--seeds=1", "--fresh", code=0)
    assert (game.rows()[0]["child"], game.rows()[0]["level"]) == ("20", "moat")


def test_numpy_is_seeded_with_the_match_whenever_it_is_imported(game):
    import numpy

    game.play("import numpy; return numpy.random.random()")
    seeds = 2**32 - 2, 2**32 - 1, (1, 0)
    game.run("--seeds=3", f"--first-seed={seeds[0]}")
    expected = [numpy.random.RandomState(seed).random() for seed in seeds]
    assert [float(row["outcome"]) for row in game.rows()] == expected
    assert f"outcome: {expected[0]}" in game.run(f"--repeat={seeds[0]}")


def test_a_match_stuck_in_native_code_is_killed(game, monkeypatch):
    monkeypatch.setattr(processes, "SECONDS_TO_END", 0.1)
    game.play("time.sleep(300)")
    assert "with seed 1, 2: OutOfTime" in game.run("--seeds=2", "--timeout=0.1", code=1)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no fork")
def test_a_child_that_outlives_its_match_neither_hides_the_death_nor_stays(game):
    game.play("""if not (child := os.fork()):
        time.sleep(300)
    pathlib.Path("child").write_text(str(child))
    os._exit(3)""")
    assert "the worker process died" in game.run("--seeds=1", code=1)
    with contextlib.suppress(psutil.NoSuchProcess):
        child = psutil.Process(int(game.read("child")))
        game.wait_for(lambda: has_ended(child))


def test_a_match_may_print_and_finds_no_input(game, capfd):
    game.play("print('a blow lands'); os.write(1, b'another'); return len(os.read(0, 9))")
    game.run("--seeds=2")
    assert [row["outcome"] for row in game.rows()] == ["0", "0"]
    assert capfd.readouterr().err.count("a blow lands") == 2


def test_a_scheduler_that_does_not_answer_costs_no_results(game):
    import dask

    game.run("--seeds=1")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        output = game.run("--fresh", f"--scheduler=tcp://127.0.0.1:{deaf.getsockname()[1]}", code=2)
    assert "no Dask scheduler answers there" in output
    assert len(game.stored()) == 1


def test_without_dask_one_line_names_the_extra(game, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "needs the cluster extra" in game.run("--scheduler=tcp://127.0.0.1:1", code=2)


def test_the_arena_is_the_default_and_plays_the_game_of_the_demo(game):
    demo = json.loads(CliRunner().invoke(main, "demo --json --seed=2 --seconds=10").stdout)
    game.run("--seeds=1", "--first-seed=2", "--set=seconds=10", match=None)
    (row,) = game.rows()
    assert int(row["kills"]) == demo["kills"] > 0
    assert float(row["Imp seconds in Combat/Ranged/Fireball"]) > 0


def test_the_benchmark_compares_one_worker_with_two():
    result = CliRunner().invoke(batches.main, "--seeds 2 --seconds 0.5 --rounds 1", catch_exceptions=False)
    assert [line.split()[1] for line in result.output.splitlines() if line[:2] == "| "] == [
        "Workers",
        "1",
        "2",
    ]
