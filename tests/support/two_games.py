"""One seeded game, played by brains and by compiled code. Each keeps a journal of all that it sees."""

import json
import random
import zlib
from dataclasses import dataclass
from typing import Any

import cunning
from cunning import Director, Status, StopReason
from cunning.compiling.notation import CompiledMessage
from cunning.formats.loading import load_for_a_tool
from support.random_actions import MESSAGES

STATUSES = (Status.RUNNING, Status.SUCCEEDED, Status.FAILED, Status.INTERRUPTED)
REASONS = list(StopReason)
CAST_SIZE = 3


@dataclass(frozen=True)
class Agent:
    name: str
    game: Any

    @property
    def health(self):
        return self.game.noise("health", self)

    @property
    def position(self):
        return self.game.noise("x", self) * 8, self.game.noise("y", self) * 8

    def __getattr__(self, name):
        try:
            return self.game.inputs[self.name][name]
        except KeyError:
            raise AttributeError(name) from None

    def __repr__(self):
        return self.name


def plain(value):
    """Numbers to 12 digits, since `sin` and `exp` may differ in the last bit."""
    if isinstance(value, list | tuple):
        return tuple(map(plain, value))
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    return float(f"{value:.12g}") if isinstance(value, int | float) else value and str(value)


class Game:
    """A subclass supplies `spawn`, `do`, `set`, `send`, `frame` and `show`. Brains go by their numbers."""

    def __init__(self, seed, kinds):
        self.chance, self.journal, self.time = random.Random(seed), [], 0
        self.mischief = self.chance.choice((0, 0, 0.02, 0.08))
        self.agents = [Agent(f"npc{number}", self) for number in range(CAST_SIZE)]
        self.inputs = {agent.name: {} for agent in self.agents}
        self.moves, self.errors, self.removed = {}, [], set()
        self.seeds = [(number % kinds, self.chance.getrandbits(64)) for number in range(CAST_SIZE)]

    def note(self, *entry):
        self.journal.append(plain(entry))

    def noise(self, *key):
        """An answer that does not depend on how often, or in what order, it is asked for."""
        return zlib.crc32(repr((plain(key), self.time)).encode()) % 1024 / 1024

    def callback(self, kind, brain, action, *details):
        chance = self.chance
        self.note(kind, brain, action, *details, sorted(self.show(brain)[1]))
        if chance.random() < self.mischief:
            whom = brain if chance.random() < 0.7 else chance.randrange(CAST_SIZE)
            self.control(whom, chance.choice(("stop", "restart", "restart", "replan", "replan", "replan")))
        if chance.random() < 0.05:
            self.send(chance.randrange(CAST_SIZE), chance.choice(MESSAGES), chance.randrange(9))
        if chance.random() < 0.05:
            self.note("drew", self.do(brain, "random"))
        if chance.random() < 0.05:
            self.set(brain, {"count": chance.randrange(6)})
        endings = {"start": 0.1, "update": 0.3, "message": 0.15}
        return chance.choice((1, 1, 2)) if chance.random() < endings.get(kind, 0) else 0

    def control(self, brain, name):
        if brain not in self.removed:
            self.note("control", brain, name)
            self.removed.update([brain] * (name == "remove"))
            self.do(brain, name)

    def begin_move(self, brain, request, target, radius):
        self.note("begin_move", brain, request, target, radius)
        self.moves[brain, request] = None

    def cancel_move(self, brain, request):
        self.note("cancel_move", brain, request)
        self.moves.pop((brain, request), None)

    def probe(self, brain, number):
        self.note("probe", brain, number)
        return self.noise("probe", brain, number) < 0.6

    def reachable(self, point):
        return point if self.noise("reachable", point) < 0.7 else None

    def line_of_sight(self, first, second):
        return self.noise("sight", first, second) < 0.6

    def path_length(self, agent, target):
        return self.noise("path", target) * 5

    def play(self, frames, *, between=lambda: None):
        chance = self.chance
        for number, (kind, seed) in enumerate(self.seeds):
            self.spawn(kind, self.agents[number], seed, number, "a" if number else None)
        for self.time in range(frames):
            for meddle in (self.set_inputs, self.meddle):
                for brain in range(CAST_SIZE):
                    meddle(brain)
            for brain, request in [each for each in self.moves if chance.random() < 0.3]:
                self.send(brain, "MoveFinished", request=request, failed=chance.random() < 0.3)
            self.frame(chance.choice((0.1, 0.1, 0.1, 1 / 60, 0.0, 0.7)))
            for brain in range(CAST_SIZE):
                blackboard, active = self.show(brain)
                self.note("after", self.time, brain, blackboard, sorted(active))
            between()
        return self.journal

    def set_inputs(self, brain):
        chance, agents = self.chance, self.agents
        drawn = {
            **{name: chance.random() for name in ("near", "hurt", "costly")},
            "alert": chance.random() < 0.5,
            "things": chance.sample((1, 2, 3), chance.randrange(4)),
            "foe": chance.choice((*agents, *agents, None)),
            "foes": chance.sample(agents, chance.randrange(4)),
        }
        self.set(
            brain, {name: each for name, each in drawn.items() if not self.time or chance.random() < 0.3}
        )

    def meddle(self, brain):
        chance = self.chance
        for _ in range(chance.choice((0, 0, 0, 1, 1, 3))):
            fields = {
                "delay": chance.choice((0.0, 0.0, 0.0, 0.3)),
                "request": chance.choice((None, None, 1, 2)),
            }
            self.send(brain, chance.choice(MESSAGES), chance.randrange(100), **fields)
        if chance.random() < 0.1:
            self.send(brain, "Hurt", {"damage": chance.randrange(5)})
        if chance.random() < self.mischief * 3 + 0.02:
            calls = ("start", "start", "start", "replan", "replan", "restart", "stop")
            self.control(brain, "remove" if chance.random() < 0.03 else chance.choice(calls))


def _action(word):
    class Scripted(cunning.Action):
        label: str
        amount: float = 1.5
        about: object = None
        updates: int = cunning.field(default=0, init=False)

        def call(self, kind, ctx, *details):
            game = ctx.agent.game
            action = word, self.label, self.amount, self.about, ctx.elapsed, ctx.target
            return STATUSES[game.callback(kind, game.agents.index(ctx.agent), action, *details)]

        def start(self, ctx):
            ctx.listen("*")
            return self.call("start", ctx)

        def update(self, ctx):
            return self.call("update", ctx)

        def on_message(self, ctx, message):
            data = None if message.name in ("QueryFinished", "Hurt") else message.data
            return self.call(
                "message", ctx, message.name, data, message.sender, message.request, message.failed
            )

        def stop(self, ctx, reason):
            self.call("stop", ctx, REASONS.index(reason))

    return Scripted


def _sees(ctx, thing, near):
    return ctx.agent.game.noise("sees", thing, near) < 0.5


def _probe(ctx, number):
    game = ctx.agent.game
    return game.probe(game.agents.index(ctx.agent), number)


def load_cast(assets, folder, *, has_code=True):
    paths = [folder / f"{asset['name']}.json" for asset in assets]
    for asset, path in zip(assets, paths, strict=True):
        path.write_text(json.dumps(asset, indent=1))
    code = (
        ({word: _action(word) for word in ("work", "play")}, {"sees": _sees, "probe": _probe})
        if has_code
        else ({}, {})
    )
    return [load_for_a_tool(path, *code, None) for path in paths]


class BrainsGame(Game):
    def __init__(self, seed, archetypes):
        super().__init__(seed, len(archetypes))
        self.archetypes, self.brains, self.queries = archetypes, [], set()
        self.director = Director(tokens={"attack": 2}, navigator=_Navigator(self), on_error=self.on_error)

    def on_error(self, brain, error):
        self.errors.append(error)

    def spawn(self, kind, agent, seed, offset, group):
        self.brains.append(
            self.director.spawn(self.archetypes[kind], agent, seed=seed, offset=offset, group=group)
        )

    def do(self, brain, name):
        if name == "random":
            return self.brains[brain]._state.random().random()
        return (
            self.director.remove(self.brains[brain])
            if name == "remove"
            else getattr(self.brains[brain], name)()
        )

    def set(self, brain, values):
        (self.brains[brain].blackboard if "count" in values else self.inputs[f"npc{brain}"]).update(values)

    def send(self, brain, name, data=None, **fields):
        self.brains[brain].send(name, data, **fields)

    def frame(self, dt):
        self.director.tick(dt)

    def show(self, brain):
        return self.brains[brain].blackboard, self.brains[brain].active


class _Navigator:
    def __init__(self, game):
        self.game, self.line_of_sight, self.path_length = game, game.line_of_sight, game.path_length

    def position_of(self, thing):
        return thing.position if isinstance(thing, Agent) else tuple(thing)

    def begin_move(self, brain, *move):
        self.game.begin_move(self.game.brains.index(brain), *move)

    def begin_query(self, brain, request, points):
        self.game.queries.add((brain, request))
        brain.send("QueryFinished", [self.game.reachable(each) for each in points], request=request)

    def cancel(self, brain, request):
        if (brain, request) not in self.game.queries:
            self.game.cancel_move(self.game.brains.index(brain), request)


class CompiledGame(Game):
    def __init__(self, seed, kinds):
        super().__init__(seed, kinds)
        self.remote, self.is_restoring, self.trace = None, False, []

    def name_of(self, agent):
        return agent.name

    def named(self, name):
        return next(agent for agent in self.agents if agent.name == name)

    def connect(self, remote):
        self.remote, remote.answer = remote, self.answer
        return self

    def answer(self, hook, brain, *given):
        word, _, kind = hook.partition(" ")
        if self.is_restoring:
            return None
        if word in ("work", "play"):
            action, *details = given
            args = {name: each for name, each in action["args"].items() if action.get(f"has {name}", True)}
            amount = args.get("amount", 1.5)
            if kind == "message":
                (m,) = details
                details = m.name, m.data, m.sender, m.request, m.failed
            about = word, args["label"], amount, args.get("about"), action["elapsed"], action["target"]
            return self.callback(kind, brain, about, *details)
        answers = {
            "report_error": self.errors.append,
            "write_trace": self.trace.append,
            "traced_position": lambda: self.agents[brain].position,
            "position_of": lambda thing: thing.position,
            "read health": lambda thing: thing.health,
            "begin_move": lambda *move: self.begin_move(brain, *move),
            "cancel_move": lambda request: self.cancel_move(brain, request),
            "reachable": self.reachable,
            "line_of_sight": self.line_of_sight,
            "path_length": lambda target: self.path_length(None, target),
            "function probe": lambda number: self.probe(brain, number),
            "function sees": lambda *asked: self.noise("sees", *asked) < 0.5,
        }
        return answers.get(hook, lambda *_: None)(*given)

    def spawn(self, kind, agent, seed, offset, group):
        brain = self.remote.spawn(kind, agent, seed, offset)
        self.remote.command(brain, "group", group)
        self.remote.command(brain, "capacity", "attack", 2)

    def move_to(self, other):
        """Go on in another process, from saves."""
        saves = [self.do(brain, "save") for brain in range(CAST_SIZE)]
        self.connect(other).is_restoring = True
        for brain, (kind, _) in enumerate(self.seeds):
            self.spawn(kind, self.agents[brain], 0, 0, None)
            self.set(
                brain, {name: each for name, each in self.inputs[f"npc{brain}"].items() if name != "count"}
            )
        results = [other.command(brain, "restore", saved) for brain, saved in enumerate(saves)]
        for brain in self.removed:
            self.do(brain, "remove")
        self.is_restoring = False
        return results

    def do(self, brain, name):
        return self.remote.command(brain, name)

    def set(self, brain, values):
        self.inputs[f"npc{brain}"].update(values)
        self.remote.command(brain, "set", *(each for pair in values.items() for each in pair))

    def send(self, brain, name, data=None, **fields):
        keys = {"keys": data, "is_mapping": True} if isinstance(data, dict) else {"data": data}
        self.remote.command(brain, "send", CompiledMessage(name, **keys, **fields))

    def frame(self, dt):
        self.remote.command(0, "frame", dt)

    def show(self, brain):
        return self.remote.show(brain)
