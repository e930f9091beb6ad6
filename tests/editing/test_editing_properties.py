"""Random edits, saved and loaded again, give the edited model and keep the comments."""

import json
import random
from pathlib import Path

import pytest

import cunning
from cunning.editing import EditError, apply_edits, storing
from support.random_brains import random_asset
from support.random_edits import EDITS, Edition, in_some_style, with_comments

SHIPPED = sorted((Path(cunning.__file__).parent / "arena" / "assets").glob("*.yaml"))


def edit_at_random(file, text, rng, makers):
    """Return how many edits were made. One that leaves faults is checked, and then undone."""
    file.path.write_bytes(text.encode())
    before, count = Edition(file, text), 0
    assert before.faults == []
    for make in makers:
        if (made := make(before, rng)) is None:
            continue
        edit, doomed, check = made
        try:
            edited = apply_edits(file, before.text, [json.loads(json.dumps(edit))])
        except EditError as refusal:
            if "already a state" in str(refusal) or "would hide" in str(refusal):
                continue
            raise
        assert storing.save([storing.Change(file, edited.text, storing.read(file).revision)])
        after = Edition(file, file.path.read_bytes().decode())
        check(after)
        lost = set(before.comments - after.comments)
        assert lost <= {comment for address in doomed if lost for comment in before.comments_of(address)}, (
            edit
        )
        assert after.text.startswith("\ufeff") == text.startswith("\ufeff")
        assert after.text.count("\r\n") == (after.text.count("\n") if "\r" in text else 0)
        before, count = before if after.faults else after, count + 1
    return count


@pytest.mark.parametrize("seed", range(10))
def test_on_random_assets_in_any_style(file, seed):
    rng = random.Random(seed)
    assets = ({"cunning": 1, **random_asset(rng.randrange(10**6), depth=2)} for _ in range(1_000))
    asset = next(each for each in assets if "transitions" in str(each) and len(str(each)) < 1_200)
    text = with_comments(in_some_style(asset, rng), rng)
    assert edit_at_random(file, text, rng, rng.sample(EDITS, 10)) >= 5


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.name)
def test_on_the_shipped_assets(file, path):
    rng = random.Random(path.name)
    text = with_comments(path.read_text(encoding="utf-8"), rng)
    assert edit_at_random(file, text, rng, rng.sample(EDITS, 9)) >= 4


@pytest.mark.parametrize("name", ["imp.yaml", "soldier.yaml"])
def test_on_the_examples(file, shared, name):
    rng = random.Random(f"examples/{name}")
    text = with_comments((shared / "examples" / name).read_text(encoding="utf-8"), rng)
    assert edit_at_random(file, text, rng, rng.sample(EDITS, 9)) >= 4
