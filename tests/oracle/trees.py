"""Leaves, sequences, selectors and reactive nodes, as in docs/trees.md."""

from itertools import takewhile

from oracle.core import FAILED, RUNNING, SUCCEEDED, Run, matches


class Instant(Run):
    """A leaf that ends as it starts."""

    def start(self):
        brain, data, self.status = self.brain, self.data, SUCCEEDED
        if self.kind == "set":
            for key, value in data.items():
                brain.blackboard[key] = self.scope.evaluate(value)
        elif self.kind == "send":
            brain.send(**data)
        elif self.kind == "raise":
            self.scope.machine.raised.append(data)


class Condition(Run):
    def on_update(self):
        self.status = SUCCEEDED if self.scope.evaluate(self.data) else FAILED


class Wait(Run):
    def on_update(self):
        if self.brain.now - self.started_at >= self.data:
            self.status = SUCCEEDED


class WaitFor(Run):
    def on_message(self, message):
        if matches(self.data, message):
            self.status = SUCCEEDED


class GameAction(Run):
    """A reactive selector stops its running branch before one of these starts in a higher branch."""

    def start(self):
        for selector in self.scope.selectors:
            selector.stop_lower_branch()


class Note(GameAction):
    """The game's function `note`."""

    def on_update(self):
        self.brain.log.append(f"{self.data} {self.scope.target}")
        self.status = SUCCEEDED


class Act(GameAction):
    """The game's class `Act`, which ends after some updates or at a message."""

    def start(self):
        super().start()
        self.left, self.updated_in = self.data["updates"], None
        self.write("start", ends=self.left == 0)

    def on_update(self):
        if self.updated_in != self.brain.ticks:
            self.left, self.updated_in = self.left - 1, self.brain.ticks
            self.write("update", ends=self.left == 0)

    def on_message(self, message):
        if matches(self.data.get("until", []), message):
            self.write("hear", ends=True)

    def on_stop(self, reason):
        self.write(f"stop {reason}")

    def write(self, what, ends=False):
        self.brain.log.append(f"{what} {self.data['id']} {self.scope.target}")
        if ends:
            self.status = SUCCEEDED if self.scope.evaluate(self.data["succeeds"]) else FAILED
            self.on_stop("FINISHED")


class Composite(Run):
    """A sequence or a selector."""

    child = None

    @property
    def go_on(self):
        """The status of a child after which the next one runs."""
        return SUCCEEDED if self.kind.endswith("sequence") else FAILED

    def start(self):
        self.start_child(0)
        self.advance(update=False)

    def start_child(self, index):
        self.index, self.child = index, self.scope.new_run(self.data[index])
        self.child.start()

    def advance(self, update=True):
        while self.child.status == self.go_on and self.index + 1 < len(self.data):
            self.start_child(self.index + 1)
            if update:
                self.child.update()
        self.status = self.child.status

    def on_update(self):
        self.child.update()
        self.advance()

    def on_message(self, message):
        self.child.deliver(message)
        self.advance()

    def children(self):
        return [self.child] if self.child else []


def is_test(node):
    ((kind, data),) = node.items()
    return kind == "condition" or (isinstance(data, list) and all(map(is_test, data)))


class Reactive(Composite):
    passed = (None, 0)  # a tick, and how many children its first message took a sequence past
    trial = None  # an earlier child, while it is run again

    def start(self):
        pass  # Its first child starts in its first update.

    def on_message(self, message):
        if self.child:
            index = self.index
            super().on_message(message)
            if self.index != index and self.go_on == SUCCEEDED and self.passed[0] != self.brain.ticks:
                self.passed = self.brain.ticks, self.index

    def earlier_children(self):
        """Those to run again: all, but of those that a message has just passed, only the leading tests."""
        if self.child.is_locked():
            return []
        passed = self.passed[1] if self.passed[0] == self.brain.ticks else 0
        tests = takewhile(lambda index: is_test(self.data[index]), range(passed))
        return [*tests, *range(passed, self.index)]

    def on_update(self):
        if self.child is None:
            self.start_child(0)
        for index in self.earlier_children():
            selectors = self.scope.selectors + (self,) * (self.go_on == FAILED)
            self.trial = self.scope.inside(selectors=selectors).new_run(self.data[index])
            self.trial.start()
            if self.trial.update() != self.go_on or self.child.status != RUNNING:
                self.child.stop("PREEMPTED")
                self.index, self.child, self.trial = index, self.trial, None
                self.advance()
                return
            self.trial = None
        super().on_update()

    def stop_lower_branch(self):
        if self.trial:
            self.child.stop("PREEMPTED")

    def children(self):
        return [run for run in (self.trial, self.child) if run]


KINDS = {"condition": Condition, "wait": Wait, "wait_for": WaitFor, "note": Note, "act": Act}
KINDS |= dict.fromkeys(["set", "send", "raise"], Instant)
KINDS |= dict.fromkeys(["sequence", "selector"], Composite)
KINDS |= dict.fromkeys(["reactive_sequence", "reactive_selector"], Reactive)
