"""Random renames, folds and moves across a project change no decision, fail no story and lose no comment."""

import random
import re
from collections import Counter

import pytest

from cunning import load
from cunning.analysis import run_scenarios
from cunning.editing import AssetFile, EditError
from cunning.editing.projects import Project, edit_project
from cunning.scenarios import Harness
from support import castle

MESSAGES = ("Hit", "Dusk", "Dawn", "Taunt", "Opening")


def decisions(folder):
    """What each asset's actions do in one long game. Inputs go by position, since they get renamed."""
    found = {}
    for name in castle.ASSETS:
        harness, rng = Harness(load(folder / name, root=folder, actions=ACTIONS)), random.Random(name)
        inputs = sorted(harness.archetype.inputs.items(), key=lambda pair: pair[1].max is None)
        (health, _), (distance, _) = inputs
        harness.set({health: 100, distance: 30})
        for tick in range(300):
            if rng.random() < 0.15:
                harness.set(
                    {health: rng.choice((100, 100, 25, 10)), distance: rng.choice((1, 5, 12, 22, 30))}
                )
            if rng.random() < 0.12:
                harness.send(rng.choice(MESSAGES))
            if tick == 280:
                harness.set({health: 0})
            harness.tick(0.2)
        assert not harness.errors
        found[name] = [
            (each.tick, each.kind, each.name) for each in harness.events if each.kind in ("start", "stop")
        ]
    return found


ACTIONS = dict.fromkeys(
    ("sit", "sleep", "patrol", "run", "swing", "fall", "roar", "bellow", "shoot", "flee"), lambda ctx: None
)


def random_edit(project, rng, name):
    path = rng.choice([each for each in project.paths() if project.kind(each) != "scenario"])
    parts = list(project.outline(path).parts.values())
    states = [part for part in parts if part.slot == "states"]
    if rng.random() < 0.4:
        first = rng.choice(states)
        siblings = [part for part in states if part.parent == first.parent and part is not first]
        chosen = [first, *rng.sample(siblings, rng.randint(0, min(2, len(siblings))))]
        return path, {"do": "fold", "at": [list(part.address) for part in chosen], "name": name}
    named = [part for part in parts if part.name and part.kind == "transition"]
    if named and rng.random() < 0.15 and not project.head(path).base:
        return path, {"do": "set", "at": [*rng.choice(named).address, "name"], "value": name}
    keyed = [part for part in parts if part.slot in ("states", "behaviors", "define", "inputs", "blackboard")]
    return path, {"do": "rename", "at": list(rng.choice(keyed).address), "name": name}


def comments(folder):
    return {name: Counter(re.findall(r"# note \d+", text)) for name, text in castle.on_disk(folder).items()}


def edit_at_random(folder, seed, count):
    """Return how many edits were made."""
    rng, made = random.Random(seed), 0
    before = decisions(folder), comments(folder)
    for number in range(count):
        project = Project([AssetFile(folder, folder)])
        path, edit = random_edit(project, rng, f"name_{number}")
        try:
            texts = edit_project(project, path, [edit], rng.choice(("everyone", "alone"))).texts
        except EditError as refusal:
            # A variant cannot rearrange what it inherits, nor a shared definition name one asset's new layer.
            is_inherited = project.head(path).base and "make this change there" in str(refusal)
            if is_inherited or (edit["do"] == "fold" and "would no longer load" in str(refusal)):
                continue
            raise AssertionError((path, edit)) from refusal
        for each, text in texts.items():
            each.write_bytes(text.encode())
        made += bool(texts)
        assert (decisions(folder), comments(folder)) == before, (path, edit)
        report = run_scenarios(folder, root=folder)
        assert report.passed, (path, edit, str(report))
        assert len(report.as_data()["stories"]) == 5
    return made


@pytest.mark.parametrize("seed", range(2))
def test_across_includes_variants_and_stories(tmp_path, seed):
    assert edit_at_random(castle.write(tmp_path), seed, 6) >= 4
