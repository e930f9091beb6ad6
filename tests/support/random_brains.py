"""Random definitions, and random things to happen to them, for property tests. A seed fixes each.

    brain = Brain(random_archetype(seed, savable=True), Npc(), seed=seed)
    for frame in random_frames(seed):
        frame.play(brain)
    brain.agent.journal

To continue a restored brain, give it a new `Npc()`: every frame sets all the inputs.
"""

import json
import random
from dataclasses import dataclass

import cunning
from cunning import Archetype, Behavior, Expr, History, State, Transition
from support.random_actions import ACTIONS, EVENTS, FUNCTIONS, MESSAGES, InjectedError, Npc

__all__ = [
    "Frame",
    "InjectedError",
    "Npc",
    "from_python",
    "from_yaml",
    "random_archetype",
    "random_asset",
    "random_frames",
]

INPUTS = {"near": "float", "hurt": "float", "alert": "bool", "things": "list"}
GUARDS = ("alert", "not alert", "near > 0.5", "near < 0.3", "hurt > 0.7", "count % 2 == 0", "elapsed > 0.25")
SECONDS = (0, 0.1, 0.25, 0.5, 1)
RATES = ({"ticks": 2}, {"ticks": 5}, {"seconds": 0.3})
LISTS = ("sequence", "selector", "reactive_sequence", "reactive_selector", "parallel", "race", "random")
DECORATORS = ("invert", "repeat", "retry", "timeout", "cooldown", "claim")


def random_archetype(seed, **options):
    """The archetype of `random_asset(seed, **options)`."""
    return from_python(random_asset(seed, **options))


def random_asset(seed, *, savable=False, faults=0.0, controls=0.0, depth=3, plain=False):
    """An asset as plain data.

    `savable` leaves out generators and `ctx.defer`. `faults` and `controls` are the chances that a callback
    of an action raises `InjectedError`, or stops, restarts or replans its brain. `plain` makes the rare
    features rarer, so that the runtime's shortcuts apply more often.
    """
    author = (_PlainAuthor if plain else Author)(
        random.Random(seed), savable, {"faults": faults, "controls": controls}
    )
    kind = author.random.choice((author.machine, author.machine, author.utility, author.composite))
    return {"name": "Random", "inputs": INPUTS, "blackboard": {"count": 0}, "root": kind("r", depth)}


@dataclass(frozen=True)
class Frame:
    """What the game does in one frame."""

    dt: float
    inputs: dict
    messages: tuple
    control: str | None

    def play(self, brain):
        """Set the inputs, send the messages, make the control call and tick. Return the status."""
        vars(brain.agent).update(self.inputs)
        brain.agent.journal.append(("frame", "", self.control))
        for name, data, delay in self.messages:
            brain.send(name, data=data, delay=delay)
        if self.control:
            getattr(brain, self.control)()
        brain.agent.journal.append(("tick", "", self.dt))
        return brain.tick(self.dt)


def random_frames(seed, count=40, *, controls=False, jinxes=False):
    """A list of frames. With `controls` the game makes control calls, and with `jinxes` some guards raise."""
    chance = random.Random(f"frames {seed}")
    calls = ("start", "start", "start", "resume", "resume", "replan", "replan", "restart", "stop", "pause")
    inputs, frames = {}, []
    for _ in range(count):
        drawn = {
            "near": chance.random(),
            "hurt": chance.random(),
            "alert": chance.random() < 0.5,
            "things": chance.sample((1, 2, 3), chance.randrange(4)),
            "jinxed": jinxes and chance.random() < 0.15,
        }
        inputs = {key: inputs.get(key, new) if chance.random() < 0.7 else new for key, new in drawn.items()}
        messages = tuple(
            (chance.choice(MESSAGES), chance.randrange(100), chance.choice((0.0, 0.0, 0.0, 0.3)))
            for _ in range(chance.choice((0, 0, 0, 1, 1, 3)))
        )
        control = chance.choice(calls) if controls and chance.random() < 0.25 else None
        frames.append(Frame(chance.choice((0.1, 0.1, 0.1, 1 / 60, 0.0, 0.7)), inputs, messages, control))
    return frames


class Author:
    """Writes the nodes of one asset. Every state and behavior is named after its label."""

    has_regions = True
    """Whether to write parallel states and named histories."""

    def __init__(self, chance, savable, mischief):
        self.random = chance
        self.savable = savable
        self.mischief = mischief
        self.machines_around = 0

    def maybe(self, chance):
        return self.random.random() < chance

    def some(self, **options):
        """Keep each `key=(chance, value, ...)` with that chance, and draw one of its values."""
        return {key: self.random.choice(rest) for key, (odds, *rest) in options.items() if self.maybe(odds)}

    def guard(self):
        return "unless_jinxed()" if self.maybe(0.1) else self.random.choice(GUARDS)

    def node(self, label, depth):
        kinds = (self.leaf, self.leaf, self.composite, self.composite, self.decorator)
        kind = self.random.choice((*kinds, self.machine, self.utility)) if depth > 0 else self.leaf
        return kind(label, depth)

    def game_action(self, label):
        kind = self.random.choice(("work", "work", "poll", *(() if self.savable else ("tidy", "routine"))))
        talk = self.some(hears=(0.5, *MESSAGES), sends=(0.2, *MESSAGES)) if kind == "work" else {}
        ending = self.random.choice((0.0, 0.2, 0.5, 1.0))
        return {kind: {"label": label, "ending": ending, **talk, **self.mischief}}

    def instant(self):
        name = self.random.choice(MESSAGES)
        count = {"set": {"count": "=count + 1"}}
        choices = [
            count,
            {"send": {"name": name, "delay": self.random.choice(SECONDS)}},
            {"cancel": {"name": name}},
            {"log": {"text": "=count"}},
            {"if": {"when": self.guard(), "then": count, "else": {"send": {"name": name}}}},
            {"condition": {"when": self.guard()}},
        ]
        if self.machines_around:
            # A raise that always happens could make a machine go round until the step limit.
            event = {"raise": {"name": self.random.choice(EVENTS)}}
            choices += [{"if": {"when": "count % 3 == 0", "then": [count, event]}}] * 2
        return self.random.choice(choices)

    def leaf(self, label, depth=0):
        if self.maybe(0.65):
            return self.game_action(label)
        waits = (
            {"wait": {"seconds": self.random.choice((*SECONDS, "=random(0.1, 0.6)"))}},
            {"wait_for": {"name": self.random.choice(MESSAGES)}},
            {"condition": {"when": self.guard()}},
        )
        return self.random.choice((*waits, self.instant()))

    def steps(self, label):
        count = self.random.choice((0, 0, 0, 1, 2))
        return [self.game_action(f"{label}{i}") if self.maybe(0.3) else self.instant() for i in range(count)]

    def composite(self, label, depth):
        kind = self.random.choice((*LISTS, "juggle"))
        children = [self.node(f"{label}.{i}", depth - 1) for i in range(self.random.randint(2, 3))]
        if kind.startswith("reactive") and self.maybe(0.6):
            watch = {"condition": {"when": self.guard()}}
            children[:1] = (
                [[watch, children[0]]] if kind == "reactive_selector" else self.led_by(watch, children[0])
            )
        more = {
            "parallel": self.some(count=(0.4, 1, 2)),
            "random": self.some(no_repeat=(0.4, 1), weights=(0.4, [3, 1, 2][: len(children)])),
            "juggle": {"label": label, **self.mischief},
        }
        return {kind: {"do": children, **more.get(kind, {})}}

    def led_by(self, condition, first):
        """What a reactive sequence has in place of its first child."""
        return [condition]

    def decorator(self, label, depth):
        kind = self.random.choice(DECORATORS)
        seconds, times = {"seconds": self.random.choice(SECONDS)}, self.some(times=(0.7, 1, 2, 3))
        claim = {"token": "hands", **self.some(priority=(0.5, 1, 2), wait=(0.4, True))}
        more = {"repeat": times, "retry": times, "timeout": seconds, "cooldown": seconds, "claim": claim}
        return {kind: {"do": self.node(f"{label}.0", depth - 1), **more.get(kind, {})}}

    def utility(self, label, depth):
        behaviors = {}
        for index in range(self.random.randint(1, 3)):
            considerations = [
                {"value": value, **self.some(curve=(0.3, "logistic", "sine"), role=(0.2, "filter", "both"))}
                for value in self.random.sample(("near", "hurt", "1 - near"), self.random.randrange(3))
            ]
            behaviors[f"{label}.{index}"] = {
                "do": self.node(f"{label}.{index}.0", depth - 1),
                "considerations": considerations,
                **self.some(when=(0.3, self.guard()), weight=(0.4, 0.3, 2), for_each=(0.25, "things")),
                **self.some(cooldown=(0.2, *SECONDS), no_repeat=(0.1, 1), force=(0.1, True)),
                **self.some(uninterruptible=(0.2, True, self.guard())),
            }
        options = self.some(
            combine=(0.4, "product", "mean", "min"),
            pick=(0.4, "weighted", {"within": 0.2}),
            every=(0.4, "never", *RATES),
            margin=(0.3, 0.1),
            reconsider_on=(0.3, *MESSAGES),
            once=(0.2, True),
        )
        return {"utility": {"behaviors": behaviors, **options}}

    def machine(self, label, depth):
        self.machines_around += 1
        machine = self.some(order=(0.3, "inner_first"), refire=(0.1, 2))
        layers = []
        self.fill_layer(machine, label, "", depth, layers)
        paths = [path + name for layer, _, path in layers for name in layer["states"]]
        paths += [path + name for layer, _, path in layers for name in layer.get("histories", ())]
        for layer, _, path in layers:
            if layer.get("parallel") and path:
                paths.append([self.inside(layer["states"][name], path + name) for name in layer["states"]])
        for layer, own_label, _ in layers:
            near = [] if layer.get("parallel") else [*layer["states"], *layer["states"], "$previous"]
            if self.maybe(0.35):
                reenter = self.some(reenter=(0.3, True))
                layer["any"] = [self.transition(f"{own_label}.any", near, paths) | reenter]
            for name, state in layer["states"].items():
                count = 0 if state.get("final") else self.random.choice((0, 1) if not near else (1, 1, 2, 3))
                state["transitions"] = [self.transition(f"{name}.t{i}", near, paths) for i in range(count)]
        self.machines_around -= 1
        return {"machine": machine}

    def inside(self, state, path):
        return f"{path}/{self.random.choice(list(state['states']))}" if "states" in state else path

    def fill_layer(self, layer, label, path, depth, layers):
        layers.append((layer, label, path))
        is_parallel = self.maybe(0.25 if path else 0.1) and self.has_regions
        names = [f"{label}.{index}" for index in range(self.random.randint(2, 3))]
        layer["states"] = {name: {} for name in names}
        layer |= self.some(every=(0.25, *RATES), history=(0.25, "shallow", "deep"))
        if is_parallel:
            layer["parallel"] = True
        elif self.maybe(0.3):
            layer["initial"] = [{"to": names[1], "when": self.guard()}, {"to": names[0]}]
        if self.maybe(0.15) and self.has_regions:
            default = self.some(type=(0.5, "deep"), to=(0.5, *names))
            layer["histories"] = {f"{label}.h": {**default, "do": self.steps(f"{label}.h")}}
        for name, state in layer["states"].items():
            if depth > 1 and self.maybe(0.7 if is_parallel else 0.3):
                self.fill_layer(state, name, f"{path}{name}/", depth - 1, layers)
            elif not is_parallel and name == names[-1] and self.maybe(0.25 if path else 0.1):
                state["final"] = True
            if self.maybe(0.2 if "states" in state else 0.8):
                state["do"] = self.node(f"{name}.do", depth - 2)
            state.update(self.some(uninterruptible=(0.15, self.guard(), "do" in state)))
            if self.maybe(0.7):
                for word in ("enter", "exit"):
                    mark = {"mark": {"event": word, "label": name, **self.mischief}}
                    state[word] = [mark, *self.steps(f"{name}.{word}")]

    def transition(self, label, near, paths):
        triggers = self.random.choice(
            (
                {"when": self.guard()},
                {"when": self.guard()},
                {"on": self.random.choice(MESSAGES), **self.some(latch=(0.3, True))},
                {"on": self.random.choice((*MESSAGES, *EVENTS))},
                {"after": self.random.choice((*SECONDS[1:], "=random(0.1, 0.6)"))},
                {"done": self.random.choice((True, True, "succeeded", "failed"))},
            )
        )
        to = self.some(to=(0.92, *(near if near and self.maybe(0.65) else paths)))
        options = self.some(priority=(0.2, -1, 1, 5), force=(0.1, True), internal=(0.1, True))
        return {
            **to,
            **self.some(when=(0.2, self.guard())),
            **triggers,
            **options,
            "do": self.steps(f"{label}_"),
        }


class _PlainAuthor(Author):
    def maybe(self, chance):
        return super().maybe(chance / 5 if chance < 0.45 and chance != 0.3 else chance)

    def some(self, **options):
        return {
            key: value for key, value in super().some(**options).items() if key == "to" or self.maybe(0.3)
        }

    def steps(self, label):
        return super().steps(label) if self.maybe(0.3) else []

    def game_action(self, label):
        if self.maybe(0.3):
            return super().game_action(label)
        return {"poll": {"label": label, "ending": self.random.choice((0.0, 0.0, 0.3)), **self.mischief}}

    def fill_layer(self, layer, label, path, depth, layers):
        super().fill_layer(layer, label, path, depth, layers)
        for state in layer["states"].values():
            if self.maybe(0.45) and not state.get("uninterruptible"):
                state.pop("do", None)

    def transition(self, label, near, paths):
        transition = super().transition(label, near, paths)
        if "to" in transition and self.maybe(0.6):
            return {"to": transition["to"], "on": self.random.choice(MESSAGES)}
        return transition


def from_yaml(asset):
    """Read an asset from its text."""
    return cunning.loads(json.dumps(asset, indent=1), actions=ACTIONS, functions=FUNCTIONS)


def from_python(asset):
    """Build an asset from the classes that a Python author would use."""
    inputs = {"near": float, "hurt": float, "alert": bool, "things": list}
    root = _node(asset["root"])
    return Archetype(asset["name"], root, inputs=inputs, blackboard=asset["blackboard"], functions=FUNCTIONS)


def _node(written):
    if isinstance(written, list):
        return [_node(child) for child in written]
    ((word, arguments),) = written.items()
    kind = ACTIONS.get(word) or getattr(cunning, word.title().replace("_", ""))
    return kind(**_arguments(arguments))


def _arguments(written):
    named = {"states": State, "behaviors": Behavior, "histories": History}
    arguments = {}
    for key, value in written.items():
        if key in named:
            arguments[key] = [named[key](name, **_arguments(part)) for name, part in value.items()]
        elif key in ("transitions", "any", "initial"):
            arguments[key] = [Transition(**_arguments(part)) for part in value]
        elif key in ("do", "enter", "exit", "then", "else"):
            arguments["else_" if key == "else" else key] = _node(value)
        else:
            arguments[key] = Expr(value[1:]) if isinstance(value, str) and value.startswith("=") else value
    return arguments
