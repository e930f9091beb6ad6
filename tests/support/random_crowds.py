"""Random definitions that crowds cover, and a crowd played side by side with the brains it stands for."""

import json
import math
import random

import numpy as np

import cunning
from cunning import FAILED, SUCCEEDED, Action, Brain
from cunning.crowd import Crowd
from cunning.runtime.tooling import state_of

INPUTS = {
    "near": "float",
    "hurt": {"type": "float", "min": -0.5, "max": 2},
    "ammo": "int",
    "alert": "bool",
    "mood": {"type": "str", "values": ["calm", "angry", "afraid"]},
}
BLACKBOARD = {
    "count": {"type": "int", "default": 0},
    "level": 0.5,
    "wary": False,
    "style": {"default": "afraid", "values": ["afraid", "bold", "angry", "calm"]},
}
GUARDS = (
    *(
        "alert",
        "not alert",
        "wary",
        "near > 0.5",
        "near < 0.3",
        "hurt > 0.7",
        "count % 2 == 0",
        "elapsed > 0.25",
    ),
    *(
        "ammo // 2 == 1",
        "mood == 'angry'",
        "mood != style",
        "style in ('bold', 'calm')",
        "0.2 < near <= level",
    ),
    *("alert and near / hurt > 1", "not near >= 0.4 or wary", "now % 0.5 < 0.25", "true", "dt > 0.05"),
)
PATTERNS = ("Hit", "Hit", "Noise", "door.open", "door.*")
MESSAGES = ("Hit", "Hit", "Noise", "door.open", "door.shut", "Unheard")
SECONDS = (0, 0.1, 0.25, 0.5, 1, "=random(0.1, 0.6)", "=level")
RATES = ({"ticks": 2}, {"ticks": 5}, {"seconds": 0.3}, {"ticks": "=1 + count % 3"})
CURVES = (
    *("linear", "logistic", "logit", "normal", "sine"),
    {"linear": {"slope": -1.5, "y_shift": 1}},
    {"polynomial": {"exponent": 3}},
    {"polynomial": {"exponent": 0.5, "x_shift": 0.2}},
    {"logistic": {"exponent": "=level * 200"}},
    {"value_keys": [[-1, 0.3], {"x": 0.5, "y": 1, "mode": "cubic"}, [2, 0.6], [2, 0.1], [7, 0.8]]},
    {
        "keys": [
            [0.1, 0.9],
            {"x": 0.4, "y": 0.2, "mode": "cubic"},
            {"x": 0.7, "y": 1, "mode": "constant"},
            [0.9, 0],
        ]
    },
)
ASSIGNMENTS = (
    {"count": "=count + 1"},
    {"count": "=(count * 3 + 1) % 7", "level": "=count / 7"},
    {"level": "=random(0, 1) if alert else level"},
    {"level": "=near + elapsed"},
    {"count": "=ammo / 2 + 0 * (random(0, 1) > 2)", "wary": "=not wary"},
    {"style": "=mood if alert else 'bold'"},
)


def random_asset(seed, depth=3):
    author = Author(random.Random(seed))
    kind = author.random.choice((author.machine, author.machine, author.utility, author.composite))
    return {"name": "Random", "inputs": INPUTS, "blackboard": BLACKBOARD, "root": kind("r", depth)}


class Author:
    def __init__(self, chance):
        self.random = chance
        self.is_plain = False
        """Whether to leave out what a crowd refuses in a layer's activity, or after an action in a watch."""

    def maybe(self, chance):
        return self.random.random() < chance

    def some(self, **options):
        return {key: self.random.choice(rest) for key, (odds, *rest) in options.items() if self.maybe(odds)}

    def guard(self):
        return self.random.choice(GUARDS[:2] if self.is_plain else GUARDS)

    def node(self, label, depth):
        kinds = (self.leaf, self.leaf, self.composite, self.composite, self.composite, self.timeout)
        kinds += (self.decorator, self.decorator, self.draw)
        kinds += () if self.is_plain else (self.machine, self.machine, self.utility, self.utility)
        return self.random.choice(kinds)(label, depth) if depth > 0 else self.leaf(label)

    def plain_node(self, label, depth):
        was_plain, self.is_plain = self.is_plain, True
        node, self.is_plain = self.node(label, depth), was_plain
        return node

    def action(self, label):
        drawn = {} if self.is_plain else self.some(effort=(0.1, "=random(0, 1)"))
        return {"work": {"name": f"<{label}>", "label": f"<{label}>", **drawn}}

    def seconds(self):
        return self.random.choice(SECONDS[:5] if self.is_plain else SECONDS)

    def leaf(self, label, depth=0):
        if self.maybe(0.55):
            return self.action(label)
        others = [{"wait": self.seconds()}, {"condition": self.guard()}]
        others += [{"wait_for": self.random.choice(PATTERNS)}, self.branch(label)]
        return self.random.choice(others if self.is_plain else [*others, self.assignment()])

    def assignment(self):
        return {"set": self.random.choice(ASSIGNMENTS)}

    def steps(self, label):
        count = self.random.choice((0, 0, 0, 0, 1, 2))
        return [self.step(f"{label}{i}") for i in range(count)]

    def step(self, label):
        if self.maybe(0.15):
            return self.branch(label)
        return self.action(label) if self.is_plain or self.maybe(0.3) else self.assignment()

    def branch(self, label):
        then = [self.step(f"{label}_then{i}") for i in range(self.random.randint(1, 2))]
        otherwise = {"else": self.step(f"{label}_else")} if self.maybe(0.5) else {}
        return {"if": {"when": self.guard(), "then": then, **otherwise}}

    def decorator(self, label, depth):
        times = self.some(times=(0.7, 1, 2, 3, *(() if self.is_plain else ("=ammo", "=near * 4"))))
        settings = {"invert": {}, "repeat": times, "retry": times, "cooldown": {"seconds": self.seconds()}}
        kind = self.random.choice(list(settings))
        return {kind: {**settings[kind], "do": self.node(f"{label}.0", depth - 1)}}

    def draw(self, label, depth):
        if self.is_plain:
            return self.decorator(label, depth)
        children = [self.node(f"{label}.{index}", depth - 1) for index in range(self.random.randint(1, 3))]
        weights = [self.random.choice((1, 0.3, "=near", "=ammo", "=random(0, 1)")) for _ in children]
        options = self.some(weights=(0.6, weights), no_repeat=(0.5, *range(len(children))))
        return {"random": {"do": children, **options}}

    def timeout(self, label, depth):
        return {"timeout": {"seconds": self.seconds(), "do": self.node(f"{label}.0", depth - 1)}}

    def composite(self, label, depth):
        kind = self.random.choice(("sequence", "selector", "reactive_sequence", "reactive_selector"))
        children = []
        for index in range(self.random.randint(1, 3)):
            follows_action = kind == "reactive_sequence" and "work" in json.dumps(children)
            child = (self.plain_node if follows_action else self.node)(f"{label}.{index}", depth - 1)
            if kind.endswith("selector") and self.maybe(0.6):
                child = {
                    self.random.choice(("sequence", "reactive_sequence")): [
                        {"condition": self.guard()},
                        child,
                    ]
                }
            children.append(child)
        watch = [{"condition": self.guard()}] if kind == "reactive_sequence" and self.maybe(0.5) else []
        return {kind: watch + children}

    def consideration(self):
        value = self.random.choice(("near", "hurt", "1 - near", "ammo", "alert", "level", "elapsed"))
        bounds = self.some(min=(0.15, -1, "=level"), max=(0.25, 3, "=level + near"))
        rest = self.some(curve=(0.6, *CURVES), role=(0.2, "filter", "both"))
        if "value_keys" in rest.get("curve", ""):
            bounds = {end: bound for end, bound in bounds.items() if not isinstance(bound, str)}
        return {"value": value, **bounds, **rest}

    def utility(self, label, depth):
        behaviors = {
            f"{label}.{index}": {
                "do": self.node(f"{label}.{index}.0", depth - 1),
                "considerations": [self.consideration() for _ in range(self.random.randrange(4))],
                **self.some(when=(0.3, self.guard()), weight=(0.4, 0.3, 2, "=hurt", "=random(0.5, 1)")),
                **self.some(cooldown=(0.2, *SECONDS), no_repeat=(0.15, 1, 2), force=(0.15, True)),
                **self.some(uninterruptible=(0.2, True, self.guard()), combine=(0.1, "min", "mean")),
            }
            for index in range(self.random.randint(1, 4))
        }
        options = self.some(
            combine=(0.5, "product", "mean", "min"),
            pick=(0.5, "weighted", {"within": 0.2}, {"within": "=level"}),
            every=(0.4, "never", *RATES),
            margin=(0.3, 0.1, "=level"),
            reconsider_on=(0.4, *PATTERNS),
            once=(0.25, True),
        )
        return {"utility": {"behaviors": behaviors, **options}}

    def machine(self, label, depth):
        machine, layers = self.some(order=(0.3, "inner_first"), refire=(0.15, 2, 5)), []
        self.fill_layer(machine, label, "", depth, layers)
        paths = [path + name for layer, _, path in layers for name in layer["states"]]
        for layer, own_label, path in layers:
            near = [*layer["states"], *layer["states"], "$previous"]
            if self.maybe(0.3):
                inside = self.random.choice([each for each in paths if each.startswith(path)])[len(path) :]
                first = {"to": inside, "when": self.guard(), "do": self.steps(f"{own_label}.initial")}
                layer["initial"] = [first, {"to": self.random.choice(near[:-1])}][
                    self.random.randrange(3) // 2 :
                ]
            if self.maybe(0.35):
                layer["any"] = [
                    self.transition(f"{own_label}.any", near, paths) | self.some(reenter=(0.3, True))
                ]
            for name, state in layer["states"].items():
                count = 0 if state.get("final") else self.random.choice((1, 1, 2, 3))
                state["transitions"] = [self.transition(f"{name}.t{i}", near, paths) for i in range(count)]
        return {"machine": machine}

    def fill_layer(self, layer, label, path, depth, layers):
        layers.append((layer, label, path))
        names = [f"{label}.{index}" for index in range(self.random.randint(2, 3))]
        layer["states"] = {name: {} for name in names}
        layer |= self.some(every=(0.3, *RATES), history=(0.25, "shallow", "deep"))
        for name, state in layer["states"].items():
            if depth > 1 and self.maybe(0.35):
                self.fill_layer(state, name, f"{path}{name}/", depth - 1, layers)
            elif name == names[-1] and self.maybe(0.1 if label == "r" else 0.4):
                state["final"] = True
            if "states" in state and self.maybe(0.25):
                state["do"] = self.plain_node(f"{name}.do", 1)
            elif "states" not in state and self.maybe(0.8):
                state["do"] = self.node(f"{name}.do", depth - self.random.choice((1, 2, 2)))
            state.update(self.some(uninterruptible=(0.2, self.guard(), "do" in state)))
            state.update(enter=self.steps(f"{name}.enter"), exit=self.steps(f"{name}.exit"))

    def transition(self, label, near, paths):
        triggers = self.random.choice(
            (
                {"when": self.guard()},
                {"when": self.guard()},
                {"on": self.random.choice(PATTERNS), **self.some(latch=(0.3, True), after=(0.1, *SECONDS))},
                {"on": self.random.choice(PATTERNS)},
                {"after": self.seconds()},
                {"done": self.random.choice((True, True, "succeeded", "failed"))},
            )
        )
        return {
            **self.some(to=(0.92, *(near if self.maybe(0.65) else paths)), when=(0.25, self.guard())),
            **self.some(priority=(0.2, -1, 1, 5), force=(0.1, True), internal=(0.15, True)),
            **triggers,
            "do": self.steps(f"{label}_"),
        }


class Npc:
    """A brain's agent. It notes what its actions do, and ends some of them at random."""

    def __init__(self, seed):
        self.dice = random.Random(seed)
        self.running, self.started, self.stopped, self.ended, self.errors = [], set(), set(), [], []


class Work(Action):
    label: str
    effort: float = 0.0

    def start(self, ctx):
        ctx.agent.running.append(self.label)
        ctx.agent.started.add(self.label)

    def update(self, ctx):
        if self.label in ctx.agent.steps:
            return SUCCEEDED
        # A game can finish a crowd's action only after the tick's messages.
        if not state_of(ctx.brain).hearing and ctx.agent.dice.random() < 0.3:
            failed = ctx.agent.dice.random() < 0.35
            ctx.agent.ended.append((self.label, failed))
            return FAILED if failed else SUCCEEDED
        return None

    def stop(self, ctx, reason):
        ctx.agent.running.remove(self.label)
        ctx.agent.stopped.add(self.label)


def archetype_of(asset):
    return cunning.loads(json.dumps(asset, indent=1), actions=[Work])


class SideBySide:
    """Does the same to a crowd and to a brain for each member, and insists that they agree."""

    def __init__(self, archetype, seed, size=19):
        self.archetype = archetype
        self.dice = random.Random(f"game {seed}")
        nodes = archetype._blueprint.by_id.items()
        self.ids = {node.arguments["label"]: id for id, node in nodes if hasattr(node, "arguments")}
        self.steps = {
            label for label in self.ids if any(w in label for w in ("enter", "exit", "initial", "_"))
        }
        self.crowd = Crowd(archetype, 0, seed=seed)
        self.brains = {}
        self.add(size)

    def add(self, count):
        for member in self.crowd.add(count).tolist():
            npc = Npc(self.dice.random())
            vars(npc).update(self.random_inputs(), steps=self.steps)
            self.brains[member] = Brain(
                self.archetype,
                npc,
                seed=self.crowd.seed_of(member),
                offset=member,
                on_error=lambda brain, error: brain.agent.errors.append(error),
            )

    def random_inputs(self):
        dice = self.dice

        def number():
            return (
                dice.choice((math.nan, math.inf, -math.inf, 0.0, -1.0, 1.0))
                if dice.random() < 0.12
                else dice.random()
            )

        drawn = (
            number(),
            number(),
            dice.randint(-2, 5),
            dice.random() < 0.5,
            dice.choice(INPUTS["mood"]["values"]),
        )
        return dict(zip(INPUTS, drawn, strict=True))

    def play(self, ticks):
        for tick in range(ticks):
            if self.dice.random() < 0.1:
                gone = self.dice.sample(sorted(self.brains), 2)
                self.crowd.remove(gone)
                self.brains = {member: brain for member, brain in self.brains.items() if member not in gone}
            if self.dice.random() < 0.1:
                self.add(self.dice.randint(2, 4))
            self.prepare()
            if tick == ticks // 2:
                self.crowd = Crowd.restore(self.archetype, self.crowd.save())
            self.tick(self.dice.choice((0.1, 0.1, 0.1, 1 / 60, 0.0, 0.7)))
            self.compare(tick)

    def prepare(self):
        crowd, dice = self.crowd, self.dice
        for member, brain in self.brains.items():
            npc = brain.agent
            npc.started, npc.stopped, npc.ended, npc.errors = set(), set(), [], []
            vars(npc).update(
                {name: value for name, value in self.random_inputs().items() if dice.random() < 0.3}
            )
            for name in INPUTS:
                value = getattr(npc, name)
                crowd.inputs[name][member] = crowd.inputs.code(name, value) if name == "mood" else value
        for _ in range(dice.choice((0, 1, 2, 4))):
            name, members = dice.choice(MESSAGES), [member for member in self.brains if dice.random() < 0.4]
            crowd.send(name, members)
            for member in members:
                self.brains[member].send(name)

    def tick(self, dt):
        errors = []
        for brain in self.brains.values():
            brain.tick(dt)
        _keeping(errors, self.crowd.tick, dt)
        for turn in range(max(len(brain.agent.ended) for brain in self.brains.values())):
            endings = {m: b.agent.ended[turn] for m, b in self.brains.items() if len(b.agent.ended) > turn}
            failed = np.array([endings.get(member, ("", False))[1] for member in range(len(self.crowd))])
            for label in sorted({label for label, _ in endings.values()}):
                members = [member for member, ending in endings.items() if ending[0] == label]
                _keeping(errors, self.crowd.finish, self.ids[label], members, failed)
        expected = {type(error) for brain in self.brains.values() for error in brain.agent.errors}
        assert set(map(type, errors)) == expected

    def compare(self, tick):
        crowd = self.crowd
        assert np.flatnonzero(crowd.alive).tolist() == sorted(self.brains)
        masks = {
            what: {label: getattr(crowd, what)(id).tolist() for label, id in self.ids.items()}
            for what in ("running", "started", "stopped")
        }
        for member, brain in self.brains.items():
            where = f"member {member} in tick {tick}"
            assert crowd.active(member) == brain.active, where
            for what, by_label in masks.items():
                found = {label for label, mask in by_label.items() if mask[member]}
                assert found == set(getattr(brain.agent, what)), f"{what}, {where}: {found}"
            for name, value in brain.blackboard.items():
                ours = crowd.blackboard[name][member]
                expected = crowd.blackboard.code(name, value) if isinstance(value, str) else value
                assert ours == expected or (ours != ours and expected != expected), f"{name}, {where}"


def _keeping(errors, call, *arguments):
    try:
        call(*arguments)
    except* (TypeError, ValueError) as group:
        errors += group.exceptions
