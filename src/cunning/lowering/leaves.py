"""The nodes without children that need nothing of the game: conditions, `set`, `if` and waits."""

from typing import Any

from ..model.definition import Checked
from ..rules.timers import TOLERANCE
from .form import FLOAT, Value, Variable
from .node import Event, Node, Site
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED


class Condition(Node):
    is_instant = True

    def write_update(self) -> Value:
        return self.terms.guard(self.definition.when, self.definition).select(SUCCEEDED, FAILED, STATUS)


class Instant(Node):
    """A node that does all its work as it starts."""

    is_instant = True

    def write_start(self) -> Value:
        with self.code.block(STATUS, SUCCEEDED) as block, self.attempt(block):
            self.perform()
        return block.result

    def perform(self) -> None:
        raise NotImplementedError

    def step(self) -> Value:
        return self.start()


class Set(Instant):
    def perform(self) -> None:
        for key, written in self.definition.values.items():
            self.terms.store(key, written)


class If(Node):
    is_instant = True

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        written = (definition.then, definition.else_)
        self.branches = [None if each is None else self.child(each, "step", is_step=True) for each in written]
        self.has_actions = any(each is not None and each.has_actions for each in self.branches)

    def write_start(self) -> Value:
        status = Variable(self.code, STATUS, SUCCEEDED)
        holds = self.terms.guard(self.definition.when, self.definition)
        for is_taken, branch in zip((holds, ~holds), self.branches, strict=True):
            if branch is not None:
                with self.code.when(is_taken):
                    status.set(branch.step().equals(FAILED).select(FAILED, SUCCEEDED, STATUS))
        return status.get()

    def handles(self, event: Event) -> bool:
        return False


class Timer(Node):
    """A node with a field `seconds`, which is evaluated as it starts."""

    def start_timer(self) -> Value:
        """Tell whether it could be started."""
        seconds, is_number = self.seconds(self.definition, "seconds", self.terms)
        self.began_now(self.slot("began", FLOAT))
        if isinstance(self.definition.seconds, Checked):
            self.slot("seconds", FLOAT).set(seconds)
        return is_number

    def duration(self) -> Value:
        written = self.definition.seconds
        is_kept = isinstance(written, Checked)
        return self.slot("seconds", FLOAT).get() if is_kept else self.code.constant(FLOAT, written)

    def is_due(self) -> Value:
        return self.unit.now.get() - self.slot("began", FLOAT).get() >= self.duration() - TOLERANCE


class Wait(Timer):
    def write_start(self) -> Value:
        with self.code.block(STATUS) as block, self.attempt(block):
            block.leave(self.start_timer().select(RUNNING, FAILED, STATUS))
        return block.result

    def write_update(self) -> Value:
        return self.is_due().select(SUCCEEDED, RUNNING, STATUS)


class WaitFor(Node):
    """By itself it knows a message only by its name."""

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.is_new = self.unit.delivery_mark(self, "new")
        self.listens = True

    def write_start(self) -> Value:
        self.is_new.set()
        return self.status(RUNNING)

    def hears(self, message: Value) -> Value:
        return ~self.is_new.holds() & self.unit.is_among(message, [self.definition.name])

    def write_event(self, event: Event) -> Value:
        return self.hears(event.value).select(SUCCEEDED, RUNNING, STATUS)
