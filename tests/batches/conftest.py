"""A small game in a folder of its own, and ways to run `cunning simulate` on it."""

import contextlib
import csv
import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from cunning.batches import playing, running
from cunning.batches.files.history import FileUse
from cunning.cli import main

GUARD = """\
name: Guard
inputs: {distance: float}
blackboard:
  sight: {default: 4, min: 0, max: 20}
root:
  machine:
    states:
      Idle:
        transitions: [{name: spot, to: Fight, when: distance < sight}]
      Fight:
        states:
          Draw:
            transitions: [{to: Swing, after: 1}]
          Swing: {}
      Flee:
        states: {Run: {}, Hide: {}}
"""
GAME = """\
import os, pathlib, random, time
from cunning import Brain, Director
from cunning.analysis import with_assets

def hold(seed):
    '''The test may ask for one match to wait, the first time, until it is ended from outside.'''
    asked = pathlib.Path(__file__).with_name(f"hold-{seed}")
    if asked.exists():
        asked.rename(asked.with_name(f"held-by-{os.getpid()}"))
        time.sleep(300)

@with_assets("guard.yaml")
def duel(match, start=10, raises_on=0, dies_on=0, hangs_on=0):
    hold(match.seed)
    if match.seed == raises_on:
        raise ValueError("the sword is <missing>")
    if match.seed == dies_on:
        os._exit(3)
    while match.seed == hangs_on:
        time.sleep(0.001)
    npc = {"distance": float(start)}
    brain = match.attach(Brain(match.archetypes["Guard"], npc, seed=match.seed, blackboard={"sight": 4}))
    for _ in range(10):
        npc["distance"] -= 1
        brain.tick(1.0)
    return {"fought": brain.is_in("Fight"), "luck": random.random(), "sight": brain.blackboard["sight"]}
"""
LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")


class Game:
    def __init__(self, folder):
        self.folder = folder
        self.processes = []
        self.write("guard.yaml", GUARD)
        self.write("game.py", GAME)

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8-sig")

    def play(self, body):
        """Give the match function another body."""
        self.write("game.py", GAME.partition("    hold(match.seed)")[0] + f"    {body}\n")

    def run(self, *options, match="game.py", code=0, command="simulate"):
        """Run the command in this process, by default with one worker."""
        arguments = [command, *filter(None, [match]), *options]
        if not any(option.startswith(("--workers", "--scheduler")) for option in options):
            arguments.append("--workers=1")
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    def start(self, *arguments, **options):
        """Start Python in a process that ends with the test."""
        options = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
        self.processes.append(subprocess.Popen([sys.executable, *arguments], encoding="utf-8", **options))
        return self.processes[-1]

    def launch(self, *options, **how):
        """Start the real command."""
        return self.start("-m", "cunning", "simulate", "game.py", *options, **how)

    def finish(self, process, code=0):
        output, _ = process.communicate(timeout=180)
        assert process.returncode == code, output
        return output

    def rows(self, out="batch"):
        with (self.folder / out / "results.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def stored(self, out="batch"):
        """The lines of the results file, without the one that describes the batch."""
        return self.read(f"{out}/results.jsonl").splitlines()[1:]

    def wait_for(self, condition):
        deadline = time.monotonic() + 180
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return found

    def cluster(self, *options, workers=1):
        """Start Dask on loopback, in another folder. Return its address, its scheduler and its workers."""
        folder = self.folder.parent

        def start(program, *options):
            module = f"distributed.cli.dask_{program}"
            with (folder / f"{program}.log").open("a") as log:
                return self.start("-m", module, *LOOPBACK, *options, cwd=folder, stdout=log)

        def address():
            with contextlib.suppress(OSError, ValueError):
                return json.loads((folder / "scheduler.json").read_bytes())["address"]

        scheduler = start("scheduler", "--port=0", "--scheduler-file=scheduler.json")
        where = self.wait_for(address)
        started = [start("worker", where, "--local-directory=.", *options) for _ in range(workers)]
        self.wait_for(lambda: (folder / "worker.log").read_text().count("Registered to") >= workers)
        return where, scheduler, started

    def holder(self):
        """Wait for the match that was asked to hold, and return its process's id."""
        batch = self.processes[-1]
        self.wait_for(lambda: any(self.folder.glob("held-by-*")) or batch.poll() is not None)
        assert batch.poll() is None, batch.stdout.read()
        return int(next(self.folder.glob("held-by-*")).name.rpartition("-")[2])


@pytest.fixture
def game(tmp_path, monkeypatch):
    folder = tmp_path / "my игра"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setitem(os.environ, "PYTHONIOENCODING", "utf-8")
    game = Game(folder)
    yield game
    for process in game.processes:
        process.kill()
        process.communicate()


@pytest.fixture
def without_processes(monkeypatch):
    """Play in the worker's own thread, which saves starting Python for each batch."""

    def ask(batch, order, seed):
        return playing.play(order, playing.prepare(order, seed), contextlib.nullcontext), FileUse()

    monkeypatch.setattr(running, "ask", ask)
