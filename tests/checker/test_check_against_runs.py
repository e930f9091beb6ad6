"""For small random machines, the checker's verdicts are those of trying everything on the real brain."""

import itertools
import json
import os
import re
from random import Random

import pytest

from cunning import Brain, loads
from cunning.analysis import check

INPUTS = {"a": "bool", "n": {"type": "int", "min": 0, "max": 2}}
WORLDS = [{"a": a, "n": n} for a in (False, True) for n in range(3)]
GUARDS = ["a", "not a", "n > 0", "n == 2", "n < 2", "n == 0", "a and n == 1", "not a or n > 1", "n > 2"]
MESSAGES = ["Hit", "Call"]
SEEDS = range(int(os.environ.get("CUNNING_RANDOM_MACHINES", "40")))


def random_asset(seed):
    """Layers, regions, history, priorities, locks and messages; no time, so that its runs can be listed."""
    random, names, states = Random(seed), (f"S{n}" for n in itertools.count()), {}

    def layer(path, depth):
        body = {"states": {}}
        for name in itertools.islice(names, random.randint(2, 3 if depth else 4)):
            inner = (*path, name)
            child = layer(inner, depth + 1) if len(states) < 6 and depth < 2 and random.random() < 0.3 else {}
            body["states"][name] = states["/".join(inner)] = child
        if depth and random.random() < 0.35:
            body["parallel"] = True
        elif random.random() < 0.3:
            chosen = random.choices(list(body["states"]), k=2)
            body["initial"] = [{"to": chosen[0], "when": random.choice(GUARDS)}, chosen[1]]
        if depth and random.random() < 0.2:
            body["history"] = random.choice(["shallow", "deep"])
        return body

    def transition(targets):
        made = {"to": random.choice(targets)}
        if random.random() < 0.5:
            made["on"] = random.choice(MESSAGES)
        if "on" not in made or random.random() < 0.4:
            made["when"] = random.choice(GUARDS)
        if random.random() < 0.2:
            made["priority"] = random.randint(1, 2)
        if random.random() < 0.15:
            made["force"] = True
        return made

    machine = layer((), 0)
    paths = list(states)
    for path, state in states.items():
        siblings = [other for other in paths if other.rpartition("/")[0] == path.rpartition("/")[0]]
        targets = [*paths, *siblings * 3, *["$previous"] * ("/" not in path)]
        state["transitions"] = [transition(targets) for _ in range(random.randint(0, 3))]
        if random.random() < 0.1:
            state["uninterruptible"] = random.choice(GUARDS)
    machine["order"] = random.choice(["outer_first", "inner_first"])
    machine["any"] = [transition(paths)] * (random.random() < 0.3)
    start, goal, one, other = (random.choice(paths) for _ in range(4))
    rules = [
        {"name": "reaches", "from": start, "on": "Hit", "when": random.choice(GUARDS), "reaches": goal},
        {"name": "never", "never": [one, other]},
    ]
    for path, state in states.items():
        state["enter"] = [{"note": {"what": path}}]
        for index, each in enumerate(state["transitions"]):
            each |= {"name": f"t{index}", "do": [{"note": {"what": f"{path} t{index}"}}]}
    return {"cunning": 1, "inputs": INPUTS, "root": {"machine": machine}, "rules": rules}, paths


class Runs:
    """Every tick that a brain can take, from every configuration that it can get into."""

    def __init__(self, asset):
        self.notes, self.seen, self.broken, self.restless = [], set(), set(), False
        self.archetype = loads(json.dumps(asset), actions={"note": lambda ctx, what: self.notes.append(what)})
        self.rules, pending, known = asset["rules"], [], set()
        for world in WORLDS:
            brain = Brain(self.archetype, dict(world), seed=0)
            brain.start()
            pending.append(brain)
        while pending:
            brain = pending.pop()
            if all(map(brain.is_in, self.rules[1]["never"])):
                self.broken.add("never")
            config = repr((brain.active, sorted((brain._state.memory or {}).items())))
            if config not in known:
                known.add(config)
                saved = brain.save()
                pending += [self.tick(saved, world, m) for world in WORLDS for m in (None, *MESSAGES)]
        self.seen.update(self.notes)

    def tick(self, saved, world, message):
        rule, brain, mark = self.rules[0], Brain.restore(self.archetype, dict(world), saved), len(self.notes)
        applies = message == rule["on"] and brain.is_in(rule["from"]) and eval(rule["when"], dict(world))
        if message:
            brain.send(message)
        brain.tick(0)
        if applies and not (brain.is_in(rule["reaches"]) or rule["reaches"] in self.notes[mark:]):
            self.broken.add("reaches")
        return brain


@pytest.mark.parametrize("seed", SEEDS)
def test_the_verdicts_are_those_of_exhaustive_runs(seed):
    asset, paths = random_asset(seed)
    runs = Runs(asset)
    report = check(runs.archetype)

    def found(*codes):
        return [finding for finding in report.findings if finding.code in codes]

    # The checker cannot know that `note` changes no input, nor that a tick has one message here.
    left_open = [each for each in report.unchecked if each.code in ("unreachable-state", "broken-rule")]
    assert [
        str(e) for e in left_open if not re.search("in the middle of a tick|in that tick", e.message)
    ] == []
    said = [finding.node for finding in (*found("unreachable-state"), *left_open)]
    unreachable = {path for path in paths if any(f"{path}/".startswith(f"{node}/") for node in said)}
    assert unreachable == set(paths) - runs.seen
    assert {finding.message.split('"')[1] for finding in found("broken-rule")} == runs.broken
    for finding in found("impossible-guard"):
        assert f"{finding.node} {finding.transition}" not in runs.seen
    if not found("flip-flop") and not any(each.code == "flip-flop" for each in report.unchecked):
        for finding in found("shadowed-transition"):
            assert f"{finding.node} {finding.transition}" not in runs.seen, finding
