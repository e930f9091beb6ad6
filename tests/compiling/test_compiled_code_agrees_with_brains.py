"""Compiled code makes the very calls that brains make, on random casts.

Set COMPILED_SEEDS to try more of them on each target.
"""

import os
import subprocess

import pytest

from cunning import DefinitionError, StepLimitError
from cunning.compiling import saving
from cunning.compiling.emitters import EMITTERS
from cunning.compiling.lowering import lower
from cunning.compiling.remote import build, running
from cunning.compiling.settings import Capacities, Settings
from cunning.compiling.tracing.replay import replay
from cunning.recording import why
from support.plain_game import CONTINUED, FLAGS, STRICT
from support.random_casts import random_cast
from support.random_workshops import random_workshop
from support.two_games import CAST_SIZE, BrainsGame, CompiledGame, load_cast

COUNT = int(os.environ.get("COMPILED_SEEDS", "6"))
FRAMES = 25
ROOMY = Capacities(queue=512)


class Case:
    """One cast, and the journal of its game with brains."""

    def __init__(self, seed, folder):
        self.seed, self.folder = seed, folder
        assets = random_cast(seed)
        archetypes = load_cast(assets, folder)
        game = BrainsGame(seed, archetypes)
        self.journal, self.errors = game.play(FRAMES), game.errors
        if any(isinstance(each, StepLimitError) for each in game.errors) or len(self.journal) > 10_000:
            pytest.skip("this cast goes round in circles")
        self.blueprints = [each._blueprint for each in archetypes]
        without_code = [each._blueprint for each in load_cast(assets, folder, has_code=False)]
        try:
            self.blueprints = (
                without_code if seed % 2 and lower(without_code, Settings()) else self.blueprints
            )
        except DefinitionError as error:
            assert "give it one type" in str(error)  # noqa: PT017 - only signatures can settle that
        self.game = CompiledGame(seed, len(archetypes))

    def running(self, target, *, traces=False):
        (folder := self.folder / target).mkdir()
        settings = Settings(traces=traces, capacities=ROOMY)
        return running(build(self.blueprints, target, folder, settings, *FLAGS.get(target, ())), self.game)


@pytest.mark.parametrize("number", range(COUNT))
def test_every_callback_is_the_same(target, number, tmp_path):
    case = Case(list(EMITTERS).index(target) * 1000 + number, tmp_path)
    with case.running(target) as remote:
        assert case.game.connect(remote).play(FRAMES) == case.journal
    assert bool(case.errors) == any(not each.startswith("warning") for each in case.game.errors)


@pytest.mark.parametrize("number", range(COUNT // 3))
def test_a_save_continues_exactly_in_another_language(target, number, needs, tmp_path):
    other = "c" if target == "js" else "js"
    needs(other)
    case = Case(list(EMITTERS).index(target) * 1000 + 500 + number, tmp_path)
    first, second = (target, other)[:: 1 if number % 2 else -1]

    def between():
        if case.game.time == FRAMES // 2:
            assert case.game.move_to(later) == [CONTINUED] * CAST_SIZE

    with case.running(first) as earlier, case.running(second) as later:
        assert case.game.connect(earlier).play(FRAMES, between=between) == case.journal


@pytest.mark.parametrize("number", range(COUNT // 3))
def test_a_save_does_not_depend_on_how_the_code_was_written(number, needs, tmp_path, monkeypatch):
    def saves(folder, **how):
        folder.mkdir()
        case = Case(9500 + number, folder)
        with case.running("js", **how) as remote:
            case.game.connect(remote).play(FRAMES // 2)
            return [remote.command(brain, "save") for brain in range(CAST_SIZE)]

    def reverse(fields):
        items = list(fields.items())
        fields.clear()
        fields.update(reversed(items))

    def reverse_slots(node):
        reverse(node.slots)
        for child in node.children:
            reverse_slots(child)

    def save_as_if_written_backward(unit) -> None:
        """An optimization may also read a field that nothing did, or add one of its own."""
        unit.column("shortcut", "i8")
        for field in unit.record.fields.values():
            field.keep()
        reverse(unit.memories)
        reverse_slots(unit.root)
        save(unit)

    needs("js")
    usual, save = saves(tmp_path / "usual"), saving._save
    assert all("\nrun " in each for each in usual)
    monkeypatch.setattr(saving, "_save", save_as_if_written_backward)
    assert saves(tmp_path / "other", traces=True) == usual


@pytest.mark.parametrize("number", range(COUNT // 3))
def test_a_trace_replays_with_no_disagreement(target, number, tmp_path):
    case = Case(list(EMITTERS).index(target) * 1000 + 700 + number, tmp_path)
    with case.running(target, traces=True) as remote:
        assert case.game.connect(remote).play(FRAMES) == case.journal
    (trace := tmp_path / "run.trace").write_text("".join(case.game.trace), encoding="utf-8")
    outcome = replay(trace, tmp_path / "run.db")
    assert (outcome.disagreements, list(outcome.warnings())) == ([], [])
    assert why(tmp_path / "run.db", "npc0", 1).lines


@pytest.mark.parametrize("number", range(COUNT // 3))
def test_the_c_builds_as_optimized_cpp_without_a_warning(number, needs, tmp_path):
    (compiler,), case = needs("c"), Case(9000 + number, tmp_path)
    emitter = EMITTERS["c"](lower(case.blueprints, Settings(traces=bool(number % 2))))
    for name, text in (emitter.files() | emitter.stubs()).items():
        (tmp_path / name).write_text(text)
    command = [compiler, "-x", "c++", "-std=c++11", "-O2", *STRICT, "-c", "ai.c", "ai_game.c"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr) == (0, "")
    symbols = subprocess.check_output(["nm", "--undefined-only", "ai.o"], cwd=tmp_path, text=True)
    assert not any(word in symbols for word in ("alloc", "_Zn"))


def test_under_a_lock_a_forced_behavior_competes_only_when_due(target, tmp_path):
    behaviors = {
        "Eat": {"weight": 0.5, "uninterruptible": "near < 0.9", "do": {"repeat": {"work": {"label": "eat"}}}},
        "Flee": {"weight": "=hurt", "force": True, "do": {"work": {"label": "flee"}}},
    }
    root = {"utility": {"every": {"ticks": 4}, "behaviors": behaviors}}
    cast = load_cast([random_workshop(0)[0] | {"root": root}], tmp_path)
    journal, game = BrainsGame(1, cast).play(40), CompiledGame(1, 1)
    assert all(label in str(journal) for label in ("eat", "flee"))
    with running(build([cast[0]._blueprint], target, tmp_path, Settings()), game) as remote:
        assert game.connect(remote).play(40) == journal
