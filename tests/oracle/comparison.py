"""Plays an asset on a `Brain` and on the interpreter, tick by tick."""

import json
from types import SimpleNamespace

from cunning import Action, Brain, action, loads
from oracle.brain import EndlessError, Interpreter


@action
def note(ctx, text: str):
    ctx.agent.log.append(f"{text} {ctx.target}")


class Act(Action):
    """Ends after some updates, or at a message."""

    id: str
    updates: int
    succeeds: bool
    until: str = ""

    def start(self, ctx):
        if self.until:
            ctx.listen(self.until)
        return self.write(ctx, "start", ends=self.updates == 0)

    def update(self, ctx):
        self.updates -= 1
        return self.write(ctx, "update", ends=self.updates == 0)

    def on_message(self, ctx, message):
        return self.write(ctx, "hear", ends=True)

    def stop(self, ctx, reason):
        self.write(ctx, f"stop {reason.name}")

    def write(self, ctx, what, ends=False):
        ctx.agent.log.append(f"{what} {self.id} {ctx.target}")
        return self.succeeds if ends else None


class MismatchError(AssertionError):
    """The brain did not do what the interpreter did."""


def compare(asset, offset, ticks, draws=None):
    """Return how many ticks were compared, which is all of them unless one goes round in circles.

    The interpreter cannot foresee a random pick, so it follows the brain's if that is an allowed one. Each
    is added to `draws` as the chances of the allowed ones, and the one taken.
    """

    def draw(chances):
        starts = (line.split()[1:] for line in agent.log[len(oracle.log) :] if line.startswith("start"))
        fitting = (
            c for name, target in starts for c in chances if c[0] == name and str(c[1]) in (target, "None")
        )
        taken = next(fitting, None)
        if taken and draws is not None:
            draws.append((chances, taken))
        return taken or next(iter(chances))

    def check(when, got, expected):
        if got != expected:
            raise MismatchError(f"{when}\nbrain:       {got}\ninterpreter: {expected}")
        agent.log, oracle.log = [], []

    agent, errors = SimpleNamespace(log=[]), []
    archetype = loads(json.dumps(asset), actions=[note, Act])
    brain = Brain(archetype, agent, seed=0, offset=offset, on_error=lambda _, error: errors.append(error))
    oracle = Interpreter(asset, {}, offset, draw)
    for number, (inputs, messages, dt) in enumerate(ticks):
        vars(agent).update(inputs)
        oracle.inputs = inputs
        for message in messages:
            brain.send(message)
            oracle.send(message)
        status = brain.tick(dt).name
        try:
            expected = oracle.tick(dt)
        except EndlessError:
            return number
        check(
            f"tick {number + 1}",
            (agent.log, brain.active, status, brain.blackboard, errors),
            (oracle.log, oracle.active, expected, oracle.blackboard, []),
        )
    brain.stop()
    oracle.stop()
    check("stop", agent.log, oracle.log)
    return len(ticks)
