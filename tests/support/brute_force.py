"""Holds "why" and "why not" to real brains, which are run again with each input changed.

For many seeds, run `python -m support.brute_force KIND FIRST LAST` in `tests/`.
"""

import collections
import contextlib
import itertools
import json
import logging
import re
import sys
from types import SimpleNamespace

from cunning import Behavior, Brain, Cooldown, History, Machine, Node, Recorder, State, Utility, loads
from cunning.recording import why, why_not
from cunning.recording.outline import Outline
from cunning.recording.questions.reruns.trees import is_branching
from cunning.runtime.tooling import runs_of, state_of
from oracle.comparison import Act, note
from oracle.random_assets import FLAGS, NUMBERS, Generator, random_case
from support.claims import check_claims

TICKS = 6
MOST_NOTES = 400
"""A brain with more in one tick is going round in circles, and is stopped."""
GRID = [step / 8 for step in range(9)]
KINDS = ("machines", "utility", "trees", "decorated", "mixed")


class Decorating(Generator):
    """Pure trees with every kind of node."""

    def tree(self, depth, in_machine):
        tree = super().tree(depth, in_machine)
        if not self.maybe(0.5):
            return tree
        (children,) = tree.values()
        settings = {
            "invert": {},
            "repeat": self.options(times=(0.5, lambda: 2)),
            "retry": self.options(times=(0.5, lambda: 2)),
            "timeout": {"seconds": 1},
            "cooldown": {"seconds": 1},
            "claim": {"token": "hands", "wait": self.maybe(0.5)},
        }
        kind = self.pick([*settings, "parallel", "parallel", "race", "random"])
        return {kind: {"do": tree, **settings[kind]} if kind in settings else {"do": children}}


def case(seed, kind):
    if kind != "decorated":
        asset, _, ticks = random_case(seed, kind)
        return asset, ticks[:TICKS]
    generator = Decorating(seed, "trees")
    return random_case(seed, "trees")[0] | {"root": generator.node(0, False)}, generator.ticks(TICKS)


class Notes(list):
    """Observes a real brain, past the recorder and its file."""

    def note(self, kind, owner, values):
        self.append((kind, owner, dict(values)))
        if kind == "transition" and len(self) > MOST_NOTES:
            self.brain.stop()

    def saw(self, about, holds):
        self.append(("guard", about["node"], {**about, "value": holds}))

    def read(self, *_):
        pass

    step_ended = read


class World:
    def __init__(self, seed, kind):
        asset, self.script = case(seed, kind)
        self.archetype = loads(json.dumps(asset), actions=[note, Act])
        self.outline = Outline(self.archetype)
        recorder = Recorder(keep=1e6)
        self.ticks = self.play(len(self.script), recorder=recorder)
        self.recording = recorder._recording()

    def play(self, last, recorder=None, **change):
        """Return what a real brain did on each tick. The change is for the last one."""
        agent, notes, ticks, errors = SimpleNamespace(log=[]), Notes(), {}, []
        brain = Brain(self.archetype, agent, "npc", seed=0, on_error=lambda _, error: errors.append(error))
        notes.brain = brain
        state_of(brain).observe(notes, is_added=True)
        if recorder:
            recorder.attach(brain)
        for tick, (inputs, messages, dt) in enumerate(self.script[:last], 1):
            vars(agent).update(inputs, **(change if tick == last else {}))
            for message in messages:
                brain.send(message)
            brain.tick(min(dt, 2))
            runs = {
                run.plan.id: SimpleNamespace(began=run.began, outcome=getattr(run, "outcome", None))
                for run in runs_of(brain)
            }
            ticks[tick] = SimpleNamespace(
                notes=list(notes), runs=runs, now=state_of(brain).now, inputs=inputs
            )
            notes.clear()
        return ticks

    def places_around(self, node):
        return [each for each in self.outline.lineage(node.id)[:-1] if not isinstance(each, Node)]

    def top_of(self, node):
        """The machine, utility selector or tree that decides about something."""
        line = self.outline.lineage(node.id)
        if isinstance(node, Node):
            return [node, *itertools.takewhile(is_branching, reversed(line[:-1]))][-1]
        return next(each for each in reversed(line) if isinstance(each, Machine | Utility))

    def is_decided_by_its_top(self, node, real, other):
        """Whether nothing further out is in its way, or goes otherwise with the change."""
        top = self.top_of(node)
        places = self.places_around(node)

        def outside(tick):
            kept = (n for n in tick.notes if n[0] in ("enter", "exit", "began", "start", "end", "stop"))
            return [n[:2] for n in kept if not self.outline.is_inside(n[1], top)]

        is_open = all(place.id in real.runs for place in places) and (top.id in real.runs or not places)
        return is_open and top is not node and outside(real) == outside(other)


def has(tick, node, *kinds, **values):
    return any(k in kinds and id == node.id and values.items() <= v.items() for k, id, v in tick.notes)


def came_about(node, tick):
    """It is running after the tick, or has succeeded in it."""
    return node.id in tick.runs or has(tick, node, "end", "stop", status="SUCCEEDED")


def was_begun(world, node, tick):
    """What a change promises. How the game's actions then end is not in a recording."""
    if (
        came_about(node, tick)
        or has(tick, node, "enter")
        or has(tick, node, "guard", part="condition", value=True)
    ):
        return True
    if not isinstance(node, Node):
        return has(tick, world.outline.parents[node.id], "scored", running=node.id)
    inside = [note for note in tick.notes if world.outline.is_inside(note[1], node)]
    begun = (world.outline.nodes[id] for kind, id, _ in inside if kind == "began")
    has_acted = any(kind in ("start", "refused") or v.get("reason") == "FINISHED" for kind, _, v in inside)
    return has_acted or any(not is_branching(each) or isinstance(each, Cooldown) for each in begun)


def values_named(change):
    condition, names = change.text.replace(" = ", " == "), {"true": True, "false": False}
    assert eval(condition, {**names, change.name: change.value}), change
    others = [v for v in GRID if change.name in NUMBERS and eval(condition, {change.name: v})]
    return [change.value, *others]


def check(seed, kind, counts):
    """Ask about everything on every tick of one random brain. Yield what was wrong."""
    world = World(seed, kind)
    played = {}

    def play(tick, name, value):
        if (tick, name, value) not in played:
            played[tick, name, value] = world.play(tick, **{name: value})[tick]
        return played[tick, name, value]

    steps = ("#enter", "#exit", "#transitions", "#any", "#initial")
    nodes = [
        n
        for n in world.outline.nodes.values()
        if not isinstance(n, History) and not any(s in n.id for s in steps)
    ]
    for tick, real in world.ticks.items():
        if len(real.notes) > MOST_NOTES:
            return
        answer = why(world.recording, "npc", tick)
        counts["why"] += 1
        yield from (
            f"{kind} {seed}, tick {tick}, why: {f}\n{answer}"
            for f in check_claims(world, tick, answer, counts)
        )
        tries = [(flag, not real.inputs[flag]) for flag in FLAGS] + list(itertools.product(NUMBERS, GRID))
        for number, node in enumerate(nodes):
            # The answer for all that is inside an inactive place is the same, so a few of those will do.
            if (number + tick) % 16 and not all(place.id in real.runs for place in world.places_around(node)):
                continue
            answer = why_not(world.recording, "npc", tick, node.id)
            counts["why not"] += 1
            faults = list(check_claims(world, tick, answer, counts))
            for change in (each for each in answer.changes if each.name in (*FLAGS, *NUMBERS)):
                counts[f"changes: {change.effect}"] += 1
                wrong = [
                    v
                    for v in values_named(change)
                    if not keeps_its_promise(world, change, play(change.tick, change.name, v))
                ]
                faults += [f"false change {change} at {wrong}"] if wrong else []
            if (
                not came_about(node, real)
                and not has(real, node, "choice")
                and not has(real, node, "guard", part="condition", value=True)
            ):
                working = {
                    name
                    for name, value in tries
                    if came_about(node, other := play(tick, name, value))
                    and world.is_decided_by_its_top(node, real, other)
                }
                missed = working - {change.name for change in answer.changes if change.tick == tick}
                is_open = re.search("unknown|chance picked", str(answer))
                counts["working changes"] += len(working)
                counts["working changes said to be unknown"] += len(missed) if is_open else 0
                faults += [f"missed {sorted(missed)}"] if missed and not is_open else []
            yield from (
                f"{kind} {seed}, tick {tick}, why not {node.id}: {fault}\n{answer}" for fault in faults
            )


def keeps_its_promise(world, change, tick):
    node = world.outline.nodes[change.node]
    if change.effect == "passes":
        return not has(tick, world.outline.parents[node.id], "scored") or any(
            id == node.id and (kind != "veto" or "filter" not in values["by"])
            for kind, id, values in tick.notes
        )
    if change.effect == "is in the draw":
        draws = (values["candidates"] for kind, _, values in tick.notes if kind == "choice")
        return (
            node.id in tick.runs
            or any(each[0] == node.id for draw in draws for each in draw)
            or was_begun(world, node, tick)
        )
    if isinstance(node, Behavior) and not has(tick, node, "choice"):
        rivals = world.outline.parents[node.id].behaviors
        return was_begun(world, node, tick) and (
            node.id in tick.runs or not all(has(tick, b, "choice") for b in rivals)
        )
    return was_begun(world, node, tick) or (isinstance(node, State) and has(tick, node, "enter"))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    tally = collections.Counter()
    with contextlib.suppress(KeyboardInterrupt):
        for number in range(int(sys.argv[2]), int(sys.argv[3])):
            for found in itertools.islice(check(number, sys.argv[1], tally), 1):
                tally["brains with a fault"] += 1
                print(found, flush=True)
            tally["brains"] += 1
    print(dict(sorted(tally.items())))
