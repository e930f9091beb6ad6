"""State machines, as in docs/machines.md and the W3C SCXML algorithm, which works on sets of states."""

from dataclasses import dataclass, field
from functools import partial

from oracle.core import FAILED, RUNNING, SUCCEEDED, Run, matches


class State:
    """A state, a named history, or the machine itself. Names are unique in an asset."""

    def __init__(self, name, data, parent=None):
        self.name, self.get, self.parent = name, data.get, parent
        self.ancestors = [parent, *parent.ancestors] if parent else []  # innermost first
        self.path = f"{parent.path}{name}/" if parent else ""
        self.children = [State(*item, self) for item in data.get("states", {}).items()]
        self.histories = [State(*item, self) for item in data.get("histories", {}).items()]
        self.descendants = [
            s for child in self.histories + self.children for s in (child, *child.descendants)
        ]

    def contains(self, state):
        return state is self or self in state.ancestors


@dataclass(eq=False)
class Transition:
    source: State
    data: dict

    def __post_init__(self):
        self.get = self.data.get


@dataclass
class Stay:
    """One stay in a state."""

    scope: object
    activity: Run | None = None
    has_ended: bool = False  # whether its activity has
    latched: set = field(default_factory=set)
    held: set = field(default_factory=set)  # the transitions that only a lock holds back
    visited: list = field(default_factory=list)  # its children, as they became active


class Machine(Run):
    def start(self):
        if id(self.data) not in self.brain.memory:
            self.brain.memory[id(self.data)] = State("", self.data), {}
        self.top, self.history = self.brain.memory[id(self.data)]
        self.states = [self.top, *self.top.descendants]
        self.named = {state.name: state for state in self.states}
        self.transitions = {state: self.rank(state) for state in self.states}
        self.stays, self.raised = {}, []
        self.enter(self.top, [])
        self.settle()
        self.finish_if_done()

    # Which transition fires

    def rank(self, state):
        shared = [
            data
            for data in (state.parent.get("any", []) if state.parent and not state.get("final") else [])
            if data.get("reenter") or not any(map(state.contains, self.resolve(data)))
        ]
        ranked = sorted(shared + state.get("transitions", []), key=lambda data: -data.get("priority", 0))
        return [Transition(state, data) for data in ranked]

    def active(self):
        return [state for state in self.states if state in self.stays]

    def resolve(self, data):
        """The states that a transition, a history or a choice of `initial` names."""
        paths = [] if data.get("to") == "$previous" else data.get("to", [])
        return [self.named[path.rpartition("/")[2]] for path in paths]

    def effective(self, target):
        if target in target.parent.histories:
            return self.remembered(target.parent, target.get("type")) or self.resolve(target)
        return [target]

    def targets(self, transition):
        source, domain = transition.source, self.domain(transition)
        if transition.get("to") == "$previous":  # With no earlier sibling, the layer's `initial` decides.
            return self.stays[source.parent].visited[-2:-1] or [source.parent]
        targets = []
        for target in self.resolve(transition):
            # A history whose layer exits is read only afterward, when it holds what was just left.
            targets += self.effective(target) if target.parent.contains(domain) else [target]
        return targets

    def domain(self, transition):
        source = transition.source
        targets = [state for target in self.resolve(transition) for state in self.effective(target)] or [
            source
        ]
        for layer in [source] * transition.get("internal", False) + source.ancestors:
            if layer is self.top or (not layer.get("parallel") and set(targets) <= set(layer.descendants)):
                return layer

    def exit_set(self, transition):
        if not transition.get("to"):
            return set()
        return self.stays.keys() & self.domain(transition).descendants

    def is_triggered(self, transition):
        """Whether `when`, `after` and `done` hold."""
        scope, done = self.stays[transition.source].scope, transition.get("done")
        wanted = {True: (SUCCEEDED, FAILED), "succeeded": (SUCCEEDED,), "failed": (FAILED,)}
        return (
            self.brain.now - scope.since >= transition.get("after", 0)
            and (done is None or self.outcome(transition.source) in wanted[done])
            and scope.evaluate(transition.get("when", True))
        )

    def is_held(self, transition):
        return not transition.get("force") and any(map(self.has_lock, self.exit_set(transition)))

    def has_lock(self, state):
        stay, lock = self.stays[state], state.get("uninterruptible")
        is_running = stay.activity is not None and stay.activity.status == RUNNING
        if lock is True:
            lock = is_running or stay.activity is None
        return stay.scope.evaluate(lock) or (is_running and stay.activity.is_locked())

    def polls_true(self, transition, by_rate=False):
        source, stay = transition.source, self.stays[transition.source]
        if "on" in transition.data and transition not in stay.latched:
            return False
        if "on" not in transition.data and self.brain.fired[id(transition.data)] >= self.top.get("refire", 1):
            return False
        is_urgent = transition in stay.held or any(map(transition.get, ("on", "after", "done", "force")))
        if by_rate and not is_urgent and not self.brain.is_due(source.parent.get("every")):
            return False
        if not self.is_triggered(transition):
            stay.held.discard(transition)
            return False
        if self.is_held(transition):
            stay.held.add(transition)
            return False
        return True

    def takes(self, transition, message):
        stay = self.stays[transition.source]
        if not matches(transition.get("on", []), message):
            return False
        if self.is_triggered(transition) and not self.is_held(transition):
            return True
        if transition.get("latch"):
            stay.latched.add(transition)
        return False

    def candidates(self):
        """For each active leaf, its transitions and its ancestors', in the order tried."""
        for leaf in self.active():
            if not leaf.children:
                chain = [leaf, *leaf.ancestors]
                chain = chain if self.top.get("order") == "inner_first" else chain[::-1]
                yield [transition for state in chain for transition in self.transitions[state]]

    def select(self, is_enabled):
        return self.without_conflicts([next(filter(is_enabled, each), None) for each in self.candidates()])

    def without_conflicts(self, transitions):
        kept = []
        for transition in filter(None, transitions):
            if any(other.data is transition.data for other in kept):  # the same one, or a copy by `any`
                continue
            rivals = [other for other in kept if self.exit_set(other) & self.exit_set(transition)]
            if all(other.source in transition.source.ancestors for other in rivals):
                kept = [*(other for other in kept if other not in rivals), transition]
        return kept

    # What firing does

    def fire(self, transitions):
        """Take one step, and return whether there was any to take."""
        scopes = [self.stays[transition.source].scope for transition in transitions]
        entries = [(self.domain(t), self.targets(t)) for t in transitions if t.get("to")]
        for transition in transitions:
            self.brain.count_step()
            self.brain.fired[id(transition.data)] += 1
            self.stays[transition.source].latched.discard(transition)
            self.stays[transition.source].held.discard(transition)
        self.exit({state for t in transitions for state in self.exit_set(t)}, "TRANSITION")
        for transition, scope in zip(transitions, scopes, strict=True):
            scope.run_steps(transition.get("do", []))
        for domain, targets in entries:
            self.enter_children(domain, targets, False)
        return bool(transitions)

    def exit(self, states, reason):
        active = self.active()
        for layer in states:
            self.history[layer] = [state for state in active if layer in state.ancestors]
            # A layer that is done begins afresh, but a named history resumes even that, as in SCXML.
            if not layer.histories and not layer.get("parallel") and self.outcome_of_children(layer):
                self.history[layer] = []
        for state in reversed(active):
            if state in states:
                stay = self.stays[state]
                if stay.activity:
                    stay.activity.stop(reason)
                stay.scope.run_steps(state.get("exit", []))
                del self.stays[state]

    def enter(self, state, targets):
        scope = self.scope.inside(path=self.scope.path + state.path, since=self.brain.now, machine=self)
        self.stays[state] = Stay(scope)
        if state.get("history") or state.histories:
            self.stays[state].visited = self.history.setdefault((state, "visited"), [])
        if state.parent and state not in (visited := self.stays[state.parent].visited)[-1:]:
            visited.append(state)
        scope.run_steps(state.get("enter", []))
        self.announce_done(state)
        if state.children:
            self.enter_children(state, targets)

    def enter_children(self, layer, targets, is_entered=True):
        scope, targets = self.stays[layer].scope, [target for target in targets if layer in target.ancestors]
        if is_entered and not targets and layer.get("history"):
            targets = self.remembered(layer, layer.get("history"))
        for choice in layer.get("initial", []):
            if not targets and scope.evaluate(choice.get("when", True)):
                targets = self.resolve(choice)
                scope.run_steps(choice.get("do", []))
        for history in layer.histories:
            if history in targets and not (targets := self.remembered(layer, history.get("type"))):
                targets = self.resolve(history)
                scope.run_steps(history.get("do", []))
        for child in layer.children:
            if layer.get("parallel") or any(map(child.contains, targets or layer.children[:1])):
                self.enter(child, targets)

    def remembered(self, layer, depth):
        states = self.history.get(layer, [])
        return [
            state for state in states if (not state.children if depth == "deep" else state.parent is layer)
        ]

    def run_to_completion(self):
        while True:
            if not self.fire(self.select(self.polls_true)):
                if not self.raised:
                    break
                self.fire(self.select(partial(self.takes, message=self.raised.pop(0))))

    def settle(self):
        self.run_to_completion()
        self.start_activities()
        if self.raised:
            self.settle()

    def start_activities(self):
        for state in self.active():
            stay = self.stays[state]
            if state.get("do") and stay.activity is None:
                stay.activity = stay.scope.new_run(state.get("do"))
                stay.activity.start()
                self.notice_end(state)

    # Done

    def outcome(self, state):
        """The status with which a state is done, or None."""
        stay = self.stays[state]
        if stay.has_ended:
            return stay.activity.status
        if not state.children:
            return None if state.get("do") else SUCCEEDED
        return self.outcome_of_children(state)

    def outcome_of_children(self, layer):
        if not layer.get("parallel"):
            finals = [child for child in layer.children if child in self.stays and child.get("final")]
            return self.outcome(finals[0]) if finals else None
        outcomes = [self.outcome(s) if s in self.stays else None for s in layer.children]
        return None if None in outcomes else FAILED if FAILED in outcomes else SUCCEEDED

    def announce_done(self, state):
        if state.get("final") and self.outcome(state):
            for layer in state.ancestors[:-1]:
                if layer is not state.parent and not (layer.get("parallel") and self.is_in_final(layer)):
                    break
                self.raise_done(layer)

    def is_in_final(self, layer):
        """SCXML's test, by which a region without children is never done."""
        if layer.get("parallel"):
            return all(map(self.is_in_final, layer.children))
        return layer in self.stays and self.outcome_of_children(layer)

    def raise_done(self, layer):
        """A machine that listens for no such event raises none, and so does not settle for it."""
        if any(
            t.get("on", "").startswith(("*", "done.")) for each in self.transitions.values() for t in each
        ):
            self.raised.append(f"done.state.{layer.name}")

    def notice_end(self, state):
        stay = self.stays[state]
        if stay.activity.status != RUNNING and not stay.has_ended:
            stay.has_ended = True
            self.announce_done(state)

    def result(self):
        """The status with which the whole machine is done, or None."""
        return None if self.raised else self.outcome_of_children(self.top)

    def finish_if_done(self):
        if self.status == RUNNING and self is not self.brain.root and (outcome := self.result()):
            self.exit(set(self.stays), "FINISHED")
            self.status = outcome

    # As a node

    def on_update(self):
        if self.raised or self.fire(self.select(partial(self.polls_true, by_rate=True))):
            self.settle()
        for state in self.active():
            if activity := self.stays[state].activity:
                activity.update()
                self.notice_end(state)
        self.finish_if_done()

    def on_message(self, message):
        has_fired = bool(self.raised)
        while True:
            if has_fired:
                self.run_to_completion()
            takers, polled = [], []
            for each in self.candidates():
                if taker := next((t for t in each if self.takes(t, message)), None):
                    takers.append(taker)
                    polled.append(next(filter(self.polls_true, each[: each.index(taker)]), None))
            has_fired |= self.fire(self.without_conflicts(polled if any(polled) else takers))
            if not any(polled):  # Otherwise the message has yielded, and is offered again.
                break
        if has_fired:
            self.settle()
        for state in self.active():
            if activity := self.stays[state].activity:
                activity.deliver(message)
                self.notice_end(state)
        self.finish_if_done()

    def on_stop(self, reason):
        self.exit(set(self.stays), reason)

    def is_locked(self):
        return any(map(self.has_lock, self.stays))

    def paths(self):
        paths = []
        for state in self.active():
            stay = self.stays[state]
            paths += [stay.scope.path] * (state is not self.top)
            paths += stay.activity.paths() if stay.activity and stay.activity.status == RUNNING else []
        return paths
