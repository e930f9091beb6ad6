"""Random charts enter, leave and act in the order that the W3C recommendation's algorithm gives."""

import logging
import random
from dataclasses import dataclass, field

import pytest

from cunning import Brain, load

EVENTS = ["a", "b", "c", "a.x"]
MOST_RAISED = 25


@dataclass(eq=False)
class Place:
    kind: str
    name: str
    parent: "Place | None"
    states: list = field(default_factory=list)
    histories: list = field(default_factory=list)
    ways: list = field(default_factory=list)
    default: list = field(default_factory=list)

    def around(self):
        return [self.parent, *self.parent.around()] if self.parent else []

    def inside(self):
        return [place for child in self.histories + self.states for place in (child, *child.inside())]


@dataclass(eq=False)
class Way:
    source: Place
    name: str
    event: str
    targets: list
    internal: bool
    only_in: Place | None
    raises: str | None


def random_chart(rng):
    names = iter(range(1000))

    def grow(parent, depth):
        for index in range(rng.randint(2, 3)):
            kinds = ["state"] * 3 + ["parallel"] * (depth < 2) * 2
            kind = rng.choice(kinds + ["final"] * (parent.kind == "state" and index > 0) * 2)
            parent.states.append(child := Place(kind, f"s{next(names)}", parent))
            if kind == "parallel" or (kind == "state" and depth < 3 and rng.random() < 0.8 - depth * 0.2):
                grow(child, depth + 1)
                if rng.random() < 0.4:
                    child.histories.append(Place(rng.choice(["deep", "shallow"]), f"h{next(names)}", child))

    def targets_among(places):
        first, second = rng.choice(places), rng.choice(places)
        shared = next(place for place in first.around() if place in second.around())
        is_apart = first is not second and first not in second.around() and second not in first.around()
        is_history_of_it = first in shared.histories or second in shared.histories
        return [first, second] if shared.kind == "parallel" and is_apart and not is_history_of_it else [first]

    grow(root := Place("scxml", "", None), 0)
    places = root.inside()
    states = [place for place in places if place.name[0] == "s"]
    layers = [state.name for state in states if state.states]
    for place in places:
        if place.name[0] == "h":
            below = [state for state in place.parent.inside() if state in states]
            place.default = targets_among(below if place.kind == "deep" else place.parent.states[:1])
            continue
        if place.kind == "state" and place.states and rng.random() < 0.5:
            place.default = targets_among(place.inside())
        for number in range(rng.randint(0, 2) * (place.kind != "final")):
            # From inside a layer, the algorithm enters states on the way to its history a second time.
            allowed = [p for p in places if p in states or p.parent not in (place, *place.around())]
            event = rng.choice([*EVENTS * 3, "", "*", *(f"done.state.{name}" for name in layers[:3])])
            place.ways.append(
                Way(
                    place,
                    f"{place.name}t{number}",
                    event,
                    targets_among(allowed) if rng.random() < 0.85 else [],
                    rng.random() < 0.3,
                    rng.choice(states) if rng.random() < 0.2 or not event else None,
                    rng.choice(EVENTS) if rng.random() < 0.15 else None,
                )
            )
    return root


def as_xml(place):
    def aim(targets):
        return f'target="{" ".join(target.name for target in targets)}"'

    default = f'<transition {aim(place.default)}><log label="default {place.name}"/></transition>'
    if place.name[:1] == "h":
        return f'<history id="{place.name}" type="{place.kind}">{default}</history>'
    inside = "".join(map(as_xml, place.histories + place.states))
    if place.kind == "scxml":
        return f"<scxml>{inside}</scxml>"
    inside += f"<initial>{default}</initial>" * bool(place.default)
    inside += f'<onentry><log label="+{place.name}"/></onentry><onexit><log label="-{place.name}"/></onexit>'
    for way in place.ways:
        options = ' type="internal"' * way.internal + (
            f" cond=\"In('{way.only_in.name}')\"" if way.only_in else ""
        )
        steps = f'<log label="{way.name}"/>' + f'<raise event="{way.raises}"/>' * bool(way.raises)
        inside += f'<transition event="{way.event}" {aim(way.targets)}{options}>{steps}</transition>'
    return f'<{place.kind} id="{place.name}">{inside}</{place.kind}>'


class Reference:
    """Works on sets of states, as the recommendation does, where the runtime works on a tree of runs."""

    def __init__(self, root):
        self.order = root.inside()
        self.active, self.memory, self.queue, self.said = set(), {}, [], []
        self.enter([Way(root, "", "", root.states[:1], True, None, None)])

    def ordered(self, places):
        return [place for place in self.order if place in places]

    def meant(self, targets):
        return [
            state
            for target in targets
            for state in (
                self.meant(self.memory.get(target, target.default)) if target.name[0] == "h" else [target]
            )
        ]

    def domain(self, way):
        targets = self.meant(way.targets)
        layers = [way.source] * way.internal + way.source.around()
        return next(p for p in layers if p.kind != "parallel" and all(p in t.around() for t in targets))

    def leaving(self, way):
        return {state for state in self.active if way.targets and self.domain(way) in state.around()}

    def select(self, event):
        def is_enabled(way):
            hears = way.event == "*" or f"{event}.".startswith(f"{way.event}.")
            return (hears if event else not way.event) and way.only_in in (None, *self.active)

        leaves = [state for state in self.ordered(self.active) if not state.states]
        firsts = [[w for p in (leaf, *leaf.around()) for w in p.ways if is_enabled(w)][:1] for leaf in leaves]
        kept = []
        for way in dict.fromkeys(way for first in firsts for way in first):
            rivals = [other for other in kept if self.leaving(other) & self.leaving(way)]
            if all(other.source in way.source.around() for other in rivals):
                kept = [*(other for other in kept if other not in rivals), way]
        return kept

    def step(self, ways):
        leaving = self.ordered({state for way in ways for state in self.leaving(way)})
        for history in (history for state in leaving for history in state.histories):
            below = [state for state in self.ordered(self.active) if history.parent in state.around()]
            is_deep = history.kind == "deep"
            self.memory[history] = [
                s for s in below if (not s.states if is_deep else s.parent is history.parent)
            ]
        self.said += [f"-{state.name}" for state in reversed(leaving)] + [way.name for way in ways]
        self.queue += [way.raises for way in ways if way.raises]
        self.active -= set(leaving)
        self.enter([way for way in ways if way.targets])

    def enter(self, ways):
        entering, defaults = set(), set()

        def toward(targets, top):
            for target in targets:
                descend(target)
            for layer in (layer for target in self.meant(targets) for layer in target.around()):
                if top in layer.around():
                    entering.add(layer)
                    fill(layer)

        def fill(layer):
            for region in layer.states if layer.kind == "parallel" else ():
                if not any(region in (state, *state.around()) for state in entering):
                    descend(region)

        def descend(place):
            if place.name[0] == "h":
                defaults.update({place} - set(self.memory))
                toward(self.memory.get(place, place.default), place.parent)
                return
            entering.add(place)
            fill(place)
            if place.kind == "state" and place.states:
                defaults.update([place] * bool(place.default))
                toward(place.default or place.states[:1], place)

        for way in ways:
            toward(way.targets, self.domain(way))
        for state in self.ordered(entering):
            self.active.add(state)
            self.said += [f"+{state.name}"]
            self.said += [f"default {place.name}" for place in (state, *state.histories) if place in defaults]
            if state.kind == "final":
                self.queue.append(f"done.state.{state.parent.name}")
                if (outer := state.parent.parent).kind == "parallel" and self.is_done(outer):
                    self.queue.append(f"done.state.{outer.name}")

    def is_done(self, layer):
        if layer.kind == "parallel":
            return all(map(self.is_done, layer.states))
        return any(state.kind == "final" and state in self.active for state in layer.states)

    def comes_to_rest(self):
        for _ in range(MOST_RAISED):
            if not (ways := self.select("")) and not self.queue:
                return True
            self.step(ways or self.select(self.queue.pop(0)))
        return False


def compare_with_the_reference(seed, folder, caplog):
    """Return how many events were compared; a chart that never comes to rest has no expected result."""
    rng = random.Random(seed)
    chart = random_chart(rng)
    (file := folder / "chart.scxml").write_text(as_xml(chart))
    reference, brain = Reference(chart), Brain(load(file))
    for count in range(12):
        caplog.clear()
        if count:
            brain.send(event := rng.choice(EVENTS))
            reference.said = []
            reference.step(reference.select(event))
        if not reference.comes_to_rest():
            return count
        brain.tick(0)
        assert [line.rpartition(": ")[2] for line in caplog.messages] == reference.said, f"seed {seed}"
    return 12


@pytest.mark.parametrize("first_seed", range(0, 120, 30))
def test_random_charts_do_what_the_recommendation_says(first_seed, tmp_path, caplog):
    caplog.set_level(logging.INFO, "cunning")
    seeds = range(first_seed, first_seed + 30)
    assert sum(compare_with_the_reference(seed, tmp_path, caplog) for seed in seeds) > 100
