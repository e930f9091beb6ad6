"""The agent and the actions of random brains. What an action does depends on its fields and `ctx.random`.

Each writes `(event, label, detail)` to its agent's journal. A label is a position such as `r.2.0`, so what
lies inside a node has that node's label as a prefix.
"""

from dataclasses import dataclass, field

from cunning import FAILED, RUNNING, SUCCEEDED, Action, Node, StopReason, action

MESSAGES = ("Hit", "Noise", "Ping")
EVENTS = ("Up", "Down")
CONTROLS = ("replan", "replan", "restart", "stop")


class InjectedError(Exception):
    """The only exception that the game's code raises."""


@dataclass
class Npc:
    near: float = 0.0
    hurt: float = 0.0
    alert: bool = False
    jinxed: bool = False
    things: list = field(default_factory=list)
    journal: list = field(default_factory=list)
    busy: set = field(default_factory=set)
    meddle: object = None
    """Called with the brain in every callback and guard, for mischief of a test's own."""


def note(ctx, event, label, detail=None):
    ctx.agent.journal.append((event, label, detail))


def misbehave(ctx, label, faults, controls):
    """Make a control call and raise an exception, each with that chance."""
    if ctx.agent.meddle:
        ctx.agent.meddle(ctx.brain)
    if controls and ctx.random.random() < controls:
        control = ctx.random.choice(CONTROLS)
        note(ctx, "control", label, control)
        getattr(ctx.brain, control)()
    if faults and ctx.random.random() < faults:
        note(ctx, "raise", label)
        raise InjectedError(label)


def outcome(ctx, ending):
    """End with the chance `ending`, more often well than badly."""
    if ctx.random.random() >= ending:
        return RUNNING
    return SUCCEEDED if ctx.random.random() < 0.7 else FAILED


def unless_jinxed(ctx):
    """A function for guards, which raises while the agent is jinxed."""
    if ctx.agent.meddle:
        ctx.agent.meddle(ctx.brain, in_guard=True)
    if ctx.agent.jinxed:
        raise InjectedError("jinxed")
    return ctx.agent.alert


class Work(Action):
    """May end in any callback, listen for one message and send another."""

    label: str
    ending: float = 0.3
    faults: float = 0.0
    controls: float = 0.0
    hears: str = ""
    sends: str = ""
    updates: int = field(default=0, init=False)

    def start(self, ctx):
        note(ctx, "start", self.label, ctx.target)
        if self.hears:
            ctx.listen(self.hears)
        misbehave(ctx, self.label, self.faults, self.controls)
        return outcome(ctx, self.ending / 4)

    def update(self, ctx):
        self.updates += 1
        note(ctx, "update", self.label, (self.updates, round(ctx.elapsed, 6)))
        if self.sends and ctx.random.random() < 0.3:
            ctx.brain.send(self.sends, data=self.updates, delay=ctx.random.choice((0.0, 0.0, 0.25)))
        misbehave(ctx, self.label, self.faults, self.controls)
        return outcome(ctx, self.ending)

    def on_message(self, ctx, message):
        note(ctx, "hear", self.label, (message.name, message.data))
        misbehave(ctx, self.label, self.faults, self.controls)
        return outcome(ctx, 0.5)

    def stop(self, ctx, reason):
        note(ctx, "stop", self.label, reason.name)
        if reason is StopReason.TRANSITION and not ctx.transition.force:
            note(ctx, "unforced", self.label, ctx.transition.source.rpartition("/")[2])
        misbehave(ctx, self.label, self.faults, self.controls)


class Juggle(Action):
    """A user's composite: it runs one child, and now and then cuts it off for another."""

    label: str
    do: list[Node]
    faults: float = 0.0
    controls: float = 0.0
    current: int = field(default=0, init=False)

    def start(self, ctx):
        note(ctx, "start", self.label)

    def update(self, ctx):
        note(ctx, "update", self.label, self.current)
        if ctx.random.random() < 0.2:
            ctx.halt(self.do[self.current])
            self.current = ctx.random.randrange(len(self.do))
        status = ctx.run(self.do[self.current])
        misbehave(ctx, self.label, self.faults, self.controls)
        return status

    def stop(self, ctx, reason):
        note(ctx, "stop", self.label, reason.name)


@action
def mark(ctx, event: str, label: str, faults: float = 0.0, controls: float = 0.0):
    """The first step of a state's `enter` or `exit`."""
    assert ctx.brain.is_in(label)
    note(ctx, event, label, ctx.message and ctx.message.name)
    misbehave(ctx, label, faults, controls)


@action
def poll(ctx, label: str, ending: float = 0.3, faults: float = 0.0, controls: float = 0.0):
    note(ctx, "call", label, round(ctx.elapsed, 6))
    misbehave(ctx, label, faults, controls)
    return outcome(ctx, ending)


@action
def tidy(ctx, label: str, ending: float = 0.3, faults: float = 0.0, controls: float = 0.0):
    """A function that learns of its stop through `ctx.defer`."""

    def clean_up():
        ctx.agent.busy.remove(label)
        note(ctx, "stop", label)
        misbehave(ctx, label, faults, controls)

    if label not in ctx.agent.busy:
        ctx.agent.busy.add(label)
        note(ctx, "start", label)
        ctx.defer(clean_up)
    note(ctx, "update", label)
    misbehave(ctx, label, faults, controls)
    return outcome(ctx, ending)


@action
def routine(ctx, label: str, ending: float = 0.3, faults: float = 0.0, controls: float = 0.0):
    """A generator that waits ticks and yields other actions."""
    note(ctx, "start", label)
    try:
        for _ in range(6):
            if ctx.random.random() < 0.5:
                note(ctx, "update", label)
                misbehave(ctx, label, faults, controls)
                yield
            else:
                misbehave(ctx, label, faults, controls)
                hears = ctx.random.choice(MESSAGES)
                status = yield Work(f"{label}.0", 0.5, faults, controls, hears)
                note(ctx, "reply", label, status.name)
            if (status := outcome(ctx, ending)) is not RUNNING:
                return status
    finally:
        note(ctx, "stop", label)
        misbehave(ctx, label, faults, controls)


ACTIONS = {"work": Work, "juggle": Juggle, "mark": mark, "poll": poll, "tidy": tidy, "routine": routine}
FUNCTIONS = {"unless_jinxed": unless_jinxed}
