"""A brain's tick and messages, as in docs/actions.md."""

import math
from collections import Counter

from oracle import trees
from oracle.core import RUNNING, Scope
from oracle.machines import Machine
from oracle.utility import Utility

MAX_STEPS = 500


class EndlessError(Exception):
    """The tick goes round in circles, so it has no expected result."""


class Interpreter:
    kinds = trees.KINDS | {"machine": Machine, "utility": Utility}

    def __init__(self, asset, inputs, offset, draw):
        """`draw(chances)` stands for the random generator: it gives one of the keys of `chances`."""
        self.asset, self.inputs, self.offset, self.draw = asset, inputs, offset, draw
        self.blackboard = dict(asset["blackboard"])
        self.now = self.before = 0.0
        self.ticks = self.delivered = self.steps = 0
        self.root, self.queue, self.log = None, [], []
        self.memory = {}  # what outlasts a run: history, cooldowns, recent choices, failures

    def send(self, name, delay=0):
        self.queue.append((self.now + delay, name))

    def tick(self, dt):
        self.ticks, self.steps, self.fired = self.ticks + 1, 0, Counter()
        queued, self.queue = self.queue, []
        if self.root is None or self.root.status != RUNNING:
            self.root = Scope(self, since=self.now).new_run(self.asset["root"])
            self.root.start()
        self.before, self.now = self.now, self.now + dt
        self.queue[:0] = [(due, name) for due, name in queued if due > self.now]
        for due, name in sorted(queued, key=lambda message: message[0]):
            if due <= self.now:
                self.delivered += 1
                self.root.deliver(name)
        status = self.root.update()
        if self.root.kind == "machine":  # A root machine stays in its final state.
            return self.root.result() or RUNNING
        return status

    def count_step(self):
        self.steps += 1
        if self.steps > MAX_STEPS:
            raise EndlessError

    def stop(self):
        self.root.stop("STOP_AI")

    def is_due(self, every):
        if every in (None, "never"):
            return every is None
        if "ticks" in every:
            return (self.ticks + self.offset) % every["ticks"] == 0
        # The docs leave open how an offset shifts a period in seconds, so those run with no offset.
        return math.floor(self.now / every["seconds"]) > math.floor(self.before / every["seconds"])

    def paths(self):
        return self.root.paths() if self.root.status == RUNNING else []

    def is_in(self, name):
        return any(name in path.split("/") for path in self.paths())

    @property
    def active(self):
        paths = self.paths()
        return tuple(path[:-1] for path in paths if not any(p != path and p.startswith(path) for p in paths))
