"""Saving a crowd, and keeping its compiled code."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

import cunning
from cunning import Archetype, SaveError, Wait
from cunning.crowd import Crowd, bulk_actions, program
from cunning.crowd.llvm import native

FIXTURES = Path(__file__).parents[1] / "fixtures"
ASSET = (FIXTURES / "swarmer.yaml").read_text(encoding="utf-8")


def swarmer(text=ASSET):
    return cunning.loads(text, actions=bulk_actions("sniff", "drift", "bite"))


def play(crowd, ticks):
    """Return what is active after each tick. Messages are waiting at the end."""
    story, index = [], np.arange(len(crowd))
    for tick in ticks:
        crowd.inputs["distance"] = (index * 7 + tick // 6 * 11) % 30
        crowd.tick(0.1)
        for action in ("sniff", "bite"):
            crowd.finish(action, (index + tick) % 3 == 0)
        crowd.send("Hit", (index * 5 + tick) % 13 == 0)
        story.append([(crowd.active(member), crowd.blackboard["bites"][member]) for member in index])
    return story


def crowd_of_the_fixture():
    crowd = Crowd(swarmer(), 20, seed=5)
    play(crowd, range(10))
    crowd.remove([3, 8])
    crowd.add(1)
    play(crowd, range(10, 20))
    return crowd


@pytest.fixture(scope="module")
def saved():
    return (FIXTURES / "crowd_1.zip").read_bytes()


@pytest.mark.parametrize("lanes", [1, 16])
def test_a_save_of_version_1_continues_as_its_crowd_would_on_any_cpu(saved, lanes, monkeypatch):
    expected = play(crowd_of_the_fixture(), range(20, 50))
    monkeypatch.setattr(program, "lanes_for", lambda _: lanes)
    restored = Crowd.restore(swarmer(), saved)
    assert play(restored, range(20, 50)) == expected
    assert (restored.seed, restored.add(1).tolist()) == (5, [8])


def test_a_save_opens_without_the_columns_that_last_only_from_a_tick_to_its_finishes():
    text = "root: {reactive_sequence: [aim, {utility: {reconsider_on: Hit, behaviors: {Bite: {do: bite}}}}]}"
    archetype = cunning.loads(text, actions=bulk_actions("aim", "bite"))
    crowd = Crowd.restore(archetype, (FIXTURES / "crowd_1_reactive.zip").read_bytes())
    assert (crowd.active(0), crowd.active(1)) == ((), ("Bite",))
    crowd.tick(0.1)
    crowd.finish("aim")
    assert (crowd.running("bite").tolist(), crowd.started("bite").tolist()) == ([True, True], [True, False])


def test_a_save_opens_after_numbers_were_tuned_but_not_after_nodes_changed(saved):
    assert len(Crowd.restore(swarmer(ASSET.replace("distance > 15", "distance > 18")), saved)) == 20
    for edited in (ASSET.replace("Stunned", "Dazed"), ASSET.replace("calm, angry", "angry, calm")):
        with pytest.raises(SaveError, match="not saved with the nodes"):
            Crowd.restore(swarmer(edited), saved)


def edited(saved, change):
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(parts["crowd.json"])
    change(header, parts)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in (parts | {"crowd.json": json.dumps(header)}).items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    "change",
    [
        lambda header, _: header.update(size=10**12),
        lambda header, _: header.update(ticks="many"),
        lambda header, _: header.update(dt=-1),
        lambda header, _: header.update(columns=None),
        lambda header, _: header.pop("seed"),
        lambda _, parts: parts.pop("columns/2"),
        lambda _, parts: parts.update({"columns/0": parts["columns/0"][:8]}),
        lambda _, parts: parts.update({"messages/0": b"\xff" * 8}),
        lambda header, parts: parts.update(
            {f"columns/{header['columns'].index('root leaf: i8')}": b"\x63" * 20}
        ),
    ],
)
def test_a_save_whose_parts_do_not_fit_is_refused(saved, change):
    with pytest.raises(SaveError, match="damaged"):
        Crowd.restore(swarmer(), edited(saved, change))


def test_a_code_that_stands_for_no_text_is_neither_restored_nor_saved(saved):
    def spoil(header, parts):
        (index,) = (at for at, name in enumerate(header["columns"]) if "mood" in name)
        parts[f"columns/{index}"] = b"\x07" * len(parts[f"columns/{index}"])

    with pytest.raises(SaveError, match=r"damaged.*mood"):
        Crowd.restore(swarmer(), edited(saved, spoil))
    crowd = Crowd.restore(swarmer(), saved)
    crowd.inputs["mood"][3] = 7
    with pytest.raises(SaveError, match=r"cannot save.*mood"):
        crowd.save()


def test_a_cut_or_altered_or_later_save_is_refused(saved):
    flipped = bytearray(saved)
    flipped[saved.index(b"columns/0") + 20] ^= 1
    for damaged in (b"", saved[: len(saved) // 2], flipped):
        with pytest.raises(SaveError, match="damaged"):
            Crowd.restore(swarmer(), damaged)
    with pytest.raises(SaveError, match="version 2"):
        Crowd.restore(swarmer(), edited(saved, lambda header, _: header.update(cunning_crowd=2)))


def test_a_crowd_is_not_pickled():
    with pytest.raises(TypeError, match=r"use crowd\.save"):
        pickle.dumps(Crowd(Archetype("Idler", Wait(1))))


def waits(seconds, cache):
    """Tell for how many ticks of a second a crowd that waits so long has not yet started its action."""
    crowd = Crowd(Archetype("Idler", [Wait(seconds), bulk_actions("rise")["rise"]]), 1, cache=cache)
    return next(ticks for ticks in range(9) if crowd.tick(1) or crowd.running("rise")[0])


def test_code_is_compiled_once_for_each_definition_version_and_cpu(tmp_path, monkeypatch):
    cache = tmp_path / "кэш folder"

    def files():
        """A file that is written again is a new file."""
        return {(file.name, file.stat().st_ino) for file in cache.iterdir()}

    assert waits(2, cache) == 1
    first = files()
    assert (waits(2, cache), files()) == (1, first)
    assert (waits(3, cache), len(files())) == (2, 2)
    monkeypatch.setattr(native, "VERSION", "99")
    assert (waits(2, cache), len(files())) == (1, 3)
    features = native.host()[1]
    monkeypatch.setattr(native, "host", lambda: ("generic", features))
    assert (waits(2, cache), len(files())) == (1, 4)


def test_a_damaged_or_swapped_cache_file_is_compiled_again(tmp_path):
    waits(3, tmp_path / "other")
    waits(2, tmp_path / "own")
    (file,), (other,) = (tmp_path / "own").iterdir(), (tmp_path / "other").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:-9], whole[:200] + bytes(64) + whole[264:], other.read_bytes()):
        file.write_bytes(damaged)
        assert waits(2, tmp_path / "own") == 1
        assert file.read_bytes() == whole


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "taken").write_text("a file, not a folder")
    assert waits(2, tmp_path / "taken") == waits(2, False) == 1


def test_the_cache_drops_its_oldest_files_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(native, "MOST_CACHED", 2)
    (tmp_path / "mine.crowd").write_text("the game's own")
    for seconds in (1, 2, 3):
        waits(seconds, tmp_path)
    assert len(list(tmp_path.iterdir())) == 3
    assert (tmp_path / "mine.crowd").exists()


MANY_KINDS_OF_COLUMN = """
inputs: {near: bool}
root:
  machine:
    history: deep
    every: {ticks: 2}
    states:
      Guard:
        uninterruptible: near
        do: {reactive_sequence: [look, [{wait: '=random(1, 2)'}, look]]}
        transitions: [{to: Fight, on: Hit, latch: true}, {to: Fight, when: near}]
      Fight:
        transitions: [{to: $previous, after: '=random(1, 2)'}]
        do:
          utility:
            every: {ticks: 3}
            behaviors: {Bite: {do: bite, cooldown: 1, no_repeat: 1, uninterruptible: true}}
"""
STORED_COLUMNS = """
    #root history: i8, #root latest: i8, #root previous: i8, Fight#do recent 0: i8,
    Fight/Bite ready at: double, chance: i64, delay of root drawn -1 0: i1: double, life: i8,
    now: double, parked 0: i8, phase: double, root began -1: double, root drawn -1 0: i1,
    root held 0: i8, root latched -1 0: i1, root leaf: i8, root progress -1: i8, root.-1 child: i8,
    root.-1 choice: i8, root.-1 owes a look: i1, root.-1 parked: i8, root.-1 running choice: i8,
    root.-1.2 index: i8, root.-1.2.0 began: double, root.-1.2.0 seconds: double, running 0: i8,
    started 0: i8, stopped 0: i8, variable near: i1,
"""


def test_columns_keep_the_names_and_types_that_saves_of_version_1_have():
    crowd = Crowd(cunning.loads(MANY_KINDS_OF_COLUMN, actions=bulk_actions("look", "bite")))
    header = json.loads(zipfile.ZipFile(io.BytesIO(crowd.save())).read("crowd.json"))
    assert sorted(header["columns"]) == [name.strip() for name in STORED_COLUMNS.split(",")[:-1]]
