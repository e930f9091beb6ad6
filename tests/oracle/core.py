"""What all nodes of the interpreter share."""

from dataclasses import dataclass, replace

RUNNING, SUCCEEDED, FAILED = "RUNNING", "SUCCEEDED", "FAILED"


@dataclass(frozen=True)
class Scope:
    """Where a node runs."""

    brain: object
    path: str = ""  # of the nearest state or behavior, with a closing slash
    since: float = 0.0  # when that began
    target: object = None
    machine: object = None
    selectors: tuple = ()  # the reactive selectors that are trying the branch that this is in

    def inside(self, **changes):
        return replace(self, **changes)

    def evaluate(self, expression):
        if not isinstance(expression, str):
            return expression
        brain = self.brain
        names = {"elapsed": brain.now - self.since, "target": self.target, "is_in": brain.is_in}
        return eval(expression.removeprefix("="), names | brain.inputs | brain.blackboard)

    def new_run(self, node):
        self.brain.count_step()
        ((kind, data),) = node.items()
        return self.brain.kinds[kind](self, kind, data)

    def run_steps(self, steps):
        for step in steps:
            run = self.new_run(step)
            run.start()
            run.update()


def matches(patterns, name):
    return any(
        pattern in ("*", name) or (pattern.endswith(".*") and f"{name}.".startswith(pattern[:-1]))
        for pattern in ([patterns] if isinstance(patterns, str) else patterns)
    )


class Run:
    """One run of a node, from its start to its stop."""

    def __init__(self, scope, kind, data):
        self.scope, self.brain, self.kind, self.data = scope, scope.brain, kind, data
        self.status = RUNNING
        self.started_at, self.messages_before = self.brain.now, self.brain.delivered

    def start(self):
        pass

    def update(self):
        if self.status == RUNNING:
            self.on_update()
        return self.status

    def deliver(self, message):
        """Hand it a message, unless it has ended or the message started it."""
        if self.status == RUNNING and self.messages_before < self.brain.delivered:
            self.on_message(message)

    def on_update(self):
        pass

    def on_message(self, message):
        pass

    def children(self):
        return []

    def stop(self, reason):
        if self.status == RUNNING:
            self.status = "INTERRUPTED"
            self.on_stop(reason)

    def on_stop(self, reason):
        for child in self.children():
            child.stop(reason)

    def is_locked(self):
        return any(child.is_locked() for child in self.children() if child.status == RUNNING)

    def paths(self):
        """The paths of all active states and behaviors in it."""
        return [path for child in self.children() if child.status == RUNNING for path in child.paths()]
