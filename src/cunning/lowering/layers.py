"""The states of a machine: which are active, and entering and leaving them."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ..model.chart import Vertex
from ..rules import steps
from ..rules.done import Outcome, done_events, is_done_at_once, outcome_of_children
from ..rules.history import Remembered, previous_after_entering, tracks_previous
from ..rules.transitions import transitions_of
from .form import BOOL, FLOAT, Column, Exit, Value, Variable
from .node import Node, Peek, Scope, Site, own_lock_of, subroutine
from .terms import Terms
from .unit import FAILED, IDLE, RUNNING, STATUS, SUCCEEDED, TRANSITION

_Item = TypeVar("_Item")
_Read = Callable[[], Value]


def level_of(state: Vertex) -> int:
    """States of one level are never active together, so they share columns. All leaves have level -1."""
    return state.depth if state.children else -1


def kept_inside(domain: Vertex) -> int:
    """Return how many levels, the machine itself included, stay active in a step inside a layer."""
    return domain.depth + 1


def last_entered(layer: Vertex, operations: Iterable[steps.Operation]) -> Vertex:
    """Return how far some entries into a layer lead before the first branch or `do`."""
    for operation in operations:
        if not isinstance(operation, steps.Enter):
            break
        layer = operation.state
    return layer


def by_default(state: Vertex) -> Vertex:
    return last_entered(state, steps.entries(steps.Entrance(state)))


def choose_truth(condition: Value, then: Any, otherwise: Any) -> Value:
    return condition.select(then, otherwise, BOOL)


class Layers(Node):
    """A state is known by its number in the chart, and the active leaf tells all that are active.

    Code for every step would grow with leaves times transitions. So each state's operations are written once,
    and a step is two numbers: how many levels are `kept`, and a `target` up to which states are entered.
    """

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.root: Vertex = definition._chart.root
        self.states: list[Vertex] = definition._chart.vertices[1:]
        unit, everywhere = self.unit, (self.root, *self.states)
        self.leaf = self.index_slot("leaf", {state.first: state.definition.path for state in self.states})
        self.type = self.leaf.type
        self.leaf.field.keep()
        self.is_unsettled = self.slot("is unsettled", BOOL) if unit.has_callbacks else None
        """Whether an event or a control call has left something for it to do."""
        self.events = None if self.is_unsettled is None else unit.events_of(self, self.is_unsettled)
        self.cause = unit.kept_message(self, "cause", is_scratch=True)
        """The message of the transition that is firing."""
        self.causes = {
            level: unit.kept_message(self, f"message {level}") for level in map(level_of, self.states)
        }
        self.scopes = {self.root: site.scope.inner(definition, self.began(self.root), events=self.events)}
        for state in self.states:
            self.scopes[state] = self.scope_of(state)
        self.activities = {
            state: self.child(state.definition.do, level_of(state), scope=self.scopes[state])
            for state in self.states
            if state.definition.do is not None
        }
        self.children = list(self.activities.values())
        self.steps = {key: node for state in everywhere for key, node in self.steps_of(state)}
        self.has_actions |= unit.has_callbacks and any(node.has_actions for node in self.steps.values())
        self.stops_quietly = not (unit.has_callbacks or any(any(self.exit_work(each)) for each in everywhere))
        self.can_resume &= not any(map(tracks_previous, everywhere))
        self.can_resume &= not any(state.definition.exit for state in self.states)
        self.can_lock |= any(state.definition.uninterruptible for state in self.states)
        self.cleared_on_entry: dict[int, list[Callable[[], None]]] = {level: [] for level in self.causes}
        unit.note_places(self.leaf, {state.definition.id: (state.first, state.last) for state in self.states})

    def scope_of(self, state: Vertex) -> Scope:
        def holds_a_lock() -> Value:
            return own_lock_of(state.definition, ~self.own_outcome(state).is_done, self.terms_in(state))

        assert state.parent is not None
        own = {"message": self.causes[level_of(state)].get, "holds_a_lock": holds_a_lock}
        return self.scopes[state.parent].inner(state.definition, self.began(state), **own)

    def steps_of(self, state: Vertex) -> Iterator[tuple[tuple[str, int], Node]]:
        """Yield the steps that run in a state's scope, each by its id and the state's number."""
        scope = self.scopes[state]
        firing = dataclasses.replace(scope, message=self.cause.get)
        lists: list[tuple[Any, Scope]] = [
            (getattr(state.definition, w, ()), scope) for w in ("enter", "exit")
        ]
        lists += [(choice.definition.do, scope) for choice in state.initial]
        lists += [(transition.definition.do, firing) for transition in transitions_of(state)]
        for written, within in lists:
            for step in written:
                yield (step.id, state.first), self.child(step, "step", scope=within, is_step=True)

    def began(self, state: Vertex) -> Column:
        return self.slot(f"began {level_of(state)}", FLOAT)

    def progress(self, state: Vertex) -> Column:
        """It is `IDLE` until it is the status of the state's activity."""
        return self.slot(f"progress {level_of(state)}", STATUS)

    def memory(self, layer: Vertex, name: str) -> Column:
        return self.unit.memory(f"{layer.definition.id} {name}", self.type)

    def number(self, number: int) -> Value:
        return self.code.constant(self.type, number)

    def levels(self, count: int) -> Value:
        return self.code.constant(str(self.type), count)

    def terms_in(self, state: Vertex) -> Terms:
        return self.unit.terms(self.scopes[state])

    def show_active(self, innermost: Vertex) -> None:
        """Game code that runs in the middle of a step sees only the states that are active so far."""
        if self.unit.has_callbacks:
            self.leaf.set(innermost.first)

    def announce_done(self, final: Vertex) -> None:
        if self.events is not None and final.definition.final:
            for name in done_events(final, ()):
                self.events.announce(name)

    def own_outcome(self, state: Vertex) -> Outcome:
        """Any but a final state must be known to be active."""
        is_active = self.leaf.get().equals(state.first) if state.definition.final else self.flag(True)
        if state not in self.activities:
            return Outcome(is_active & is_done_at_once(state), self.flag(True))
        progress = self.progress(state).get()
        return Outcome(is_active & progress.is_between(SUCCEEDED, FAILED), progress.equals(SUCCEEDED))

    def status_of_children(self, layer: Vertex) -> Value:
        outcome = outcome_of_children(layer, self.own_outcome, choose_truth)
        is_done, has_succeeded = map(self.flag(False).alike, outcome)
        return is_done.select(has_succeeded.select(SUCCEEDED, FAILED, STATUS), RUNNING)

    def active(
        self, is_wanted: Callable[[Vertex], object], innermost: _Read | None = None
    ) -> Iterator[Vertex]:
        """Yield each wanted state, outermost first, while writing what happens if it is active."""
        return self.along(lambda state: ([state] if is_wanted(state) else [], []), innermost)

    def along(
        self, items_of: Callable[[Vertex], tuple[list[_Item], list[_Item]]], innermost: _Read | None = None
    ) -> Iterator[_Item]:
        """Likewise yield items: some of a state's before those inside it, and some after.

        `innermost` reads the number of a state to take in place of the active leaf.
        """
        items = {state: items_of(state) for state in self.states}
        leading = {each for state in self.states if any(items[state]) for each in (state, *state.ancestors())}

        def nearest(layer: Vertex) -> Iterator[Vertex]:
            """Source code need not test for a layer that has no items. Vectors use it to skip the rest."""
            for child in (each for each in layer.children if each in leading):
                yield from [child] if any(items[child]) or not self.unit.has_callbacks else nearest(child)

        def inside(layer: Vertex) -> Iterator[_Item]:
            wanted = [(each, each.first, each.last) for each in nearest(layer)]
            for state in self.code.cases((innermost or self.leaf.get)(), wanted) if wanted else ():
                before, after = items[state]
                yield from itertools.chain(before, inside(state), after)

        return inside(self.root)

    def run_steps(self, definitions: Any, scope: Vertex) -> None:
        for definition in definitions:
            self.steps[definition.id, scope.first].step()

    def exit_work(self, state: Vertex) -> tuple[list[steps.Operation], list[steps.Operation]]:
        """Return the operations that need code as a state exits: before its child's exit, and after."""
        operations = list(steps.exits(state, state.children[:1]))
        at = operations.index(steps.Exit(state.children[0])) if state.children else 0
        activity = self.activities.get(state)
        needs_code = getattr(state.definition, "exit", ()) or (activity and not activity.stops_quietly)
        return operations[:at], operations[at + bool(state.children) :] if needs_code else []

    @subroutine
    def exit(self, kept: Value, reason: Value) -> None:
        for level, cause in self.causes.items():
            nodes = (node for state, node in self.activities.items() if level_of(state) == level)
            with self.code.when(self.flag(True) if level < 0 else kept <= level):
                self.unit.stop_quietly([node.definition for node in nodes if node.stops_quietly])
                cause.keep(self.cause.get())
        for operation in self.along(self.exit_work):
            self.write_exit(operation, kept, reason)

    def write_exit(self, operation: steps.Operation, kept: Value, reason: Value) -> None:
        match operation:
            case steps.Remember(layer, _, forgets_when_done):
                with self.code.when(kept <= layer.depth):
                    forgets = self.status_of_children(layer).differs(RUNNING) & forgets_when_done
                    self.memory(layer, "history").set(forgets.select(0, self.leaf.get()))
            case steps.ForgetPrevious(layer):
                with self.code.when(kept <= layer.depth):
                    self.memory(layer, "previous").set(0)
                    self.memory(layer, "latest").set(0)
            case steps.Exit(state):
                with self.code.when(kept <= state.depth if state.children else self.flag(True)):
                    if state.children:
                        self.show_active(state)
                    if state in self.activities and not self.activities[state].stops_quietly:
                        with self.code.when(self.progress(state).get().equals(RUNNING)):
                            self.activities[state].stop(reason)
                    self.run_steps(state.definition.exit, state)

    def write_stop(self, reason: Value) -> None:
        self.cause.keep(None)
        with self.code.when(reason.equals(TRANSITION)):
            self.cause.keep(self.site.scope.message())
        for operation in self.exit_work(self.root)[0]:
            self.write_exit(operation, self.levels(0), reason)
        self.exit(self.levels(kept_inside(self.root)), reason)
        self.show_active(self.root)

    @subroutine
    def enter(self, kept: Value, first_target: Value) -> None:
        """Enter the states that lead to a target. If that is a layer, its branch gives the next target."""
        code, target = self.code, Variable(self.code, self.type, first_target, "target")
        for level, state in {level_of(state): state for state in self.states}.items():
            with code.when(self.flag(True) if level < 0 else kept <= level):
                self.began_now(self.began(state))
                self.progress(state).set(IDLE)
                self.causes[level].keep(self.cause.get())
                for clear in self.cleared_on_entry[level]:
                    clear()
        layers = [layer for layer in (self.root, *self.states) if layer.children]
        branching = {layer for layer in layers if by_default(layer) is layer or tracks_previous(layer)}
        noted = {child for layer in layers if tracks_previous(layer) for child in layer.children}
        done = {s for s in self.states if self.events and s.definition.final and is_done_at_once(s)}

        def has_work(state: Vertex) -> bool:
            return bool(state.definition.enter) or state in noted or state in branching or state in done

        for state in itertools.chain([self.root], self.active(has_work, target.get)):
            if state is not self.root:
                with code.when(kept <= state.depth):
                    self.show_active(state)
                    if state in noted:
                        self.note_as_latest(state)
                    self.run_steps(state.definition.enter, state)
                    if state in done:
                        self.announce_done(state)
            if state in branching:
                with code.when(target.get().equals(state.first)), code.block(name="chosen") as block:
                    self.write_entrance(steps.Entrance(state), kept, target, block)
        self.leaf.set(target.get())

    def note_as_latest(self, state: Vertex) -> None:
        assert state.parent is not None
        previous, latest = (self.memory(state.parent, name) for name in ("previous", "latest"))
        child, last = self.number(by_default(state).first), latest.get()

        def after_entering() -> Value:
            # The rule compares in Python, so it is asked for both cases: the same child again, and another.
            same, other = (previous_after_entering(child, previous.get(), each) for each in (child, last))
            return last.equals(child).select(same, other)

        previous.derive(after_entering)
        latest.set(child)

    def write_entrance(self, entrance: steps.Entrance, kept: Value, target: Variable, block: Exit) -> None:
        """Write its operations up to the first state that it enters. Each branch sets the target."""
        code, layer, operations = self.code, entrance.layer, steps.entries(entrance)
        match first := next(operations):
            case steps.Enter(state):
                target.set(last_entered(state, operations).first)
            case steps.Do(choice, scope):
                self.run_steps(choice.definition.do, scope)
                target.set(last_entered(layer, operations).first)
            case steps.Initial(choices):
                for each in choices:
                    written = each.choice and each.choice.definition
                    with code.when(
                        self.terms_in(layer).guard(
                            (written and written.when) or True, layer.definition, written
                        )
                    ):
                        self.write_entrance(each, kept, target, block)
                        block.leave()
            case steps.Resume():
                leaf = self.memory(layer, "history").get()
                # History counts only if the layer was left.
                with code.when(leaf.differs(0) & (kept <= layer.depth)):
                    target.set(leaf)
                    for resumed in code.cases(leaf, self.resumed_elsewhere(first)):
                        target.set(resumed.first)
                    block.leave()
                self.write_entrance(steps.resume(first, Remembered()), kept, target, block)

    def resumed_elsewhere(self, branch: steps.Resume) -> Iterator[tuple[Vertex, int, int]]:
        """Yield each target that history gives, with its range of leaves, unless that is the leaf itself."""
        layer = branch.entrance.layer

        def target_from(leaf: Vertex) -> Vertex:
            entrance = steps.resume(branch, Remembered(leaves=frozenset([(layer, (leaf,))])))
            return last_entered(layer, steps.entries(entrance))

        inside = (state for state in self.states[layer.first : layer.last] if not state.children)
        for target, group in itertools.groupby(inside, target_from):
            if (leaves := list(group)) != [target]:
                yield target, leaves[0].first, leaves[-1].first

    def holds_a_lock(self) -> Value:
        return self.is_locked_inside(self.levels(kept_inside(self.root)))

    @subroutine
    def is_locked_inside(self, kept: Value) -> Value:
        code, is_locked = self.code, Variable(self.code, BOOL, name="is locked")
        inner = {state: node for state, node in self.activities.items() if node.can_lock}
        for state in self.active(lambda state: state.definition.uninterruptible or state in inner):
            with code.when((kept <= state.depth) & ~is_locked.get()):
                own_lock = self.scopes[state].holds_a_lock
                assert own_lock is not None
                is_locked.set(own_lock())
                if state in inner:
                    with code.when(~is_locked.get() & self.progress(state).get().equals(RUNNING)):
                        is_locked.set(inner[state].is_locked())
        return is_locked.get()

    def running_child(self, is_wanted: Callable[[Node], bool]) -> Iterator[Node]:
        return (self.activities[state] for state in self.working(is_wanted))

    def working(self, is_wanted: Callable[[Node], bool]) -> Iterator[Vertex]:
        """Yield each state whose activity is wanted, while writing what happens if that is running."""
        for state in self.active(lambda each: each in self.activities and is_wanted(self.activities[each])):
            with self.code.when(self.progress(state).get().equals(RUNNING), usually=True):
                yield state

    def paths(self, peek: Peek) -> list[str]:
        leaf, paths = self.states[peek(self.leaf) - 1], list[str]()
        for state in (leaf, *leaf.ancestors()):
            is_working = state in self.activities and peek(self.progress(state)) == RUNNING
            inside = self.activities[state].paths(peek) if is_working else []
            paths = inside + paths or [leaf.definition.path]
        return paths
