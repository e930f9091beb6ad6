"""The states of a machine: which are active, and entering and leaving them."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from ...model.chart import Vertex
from ...model.definition import term_of
from ...rules import steps
from ...rules.done import Outcome, is_done_at_once, outcome_of_children
from ...rules.history import Remembered, previous_after_entering, tracks_previous
from ..llvm.code import Block
from ..llvm.storage import Column, Variable
from ..llvm.values import BOOL, FLOAT, Value
from .leaves import Action, Set
from .node import Node, Peek, Site, own_lock_of, subroutine
from .terms import Terms
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED

_Item = TypeVar("_Item")
_Read = Callable[[], Value]

NOT_STARTED = 3
"""What a state's `progress` is before it is the status of its activity."""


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
        self.leaf = self.index_slot("leaf", len(self.states))
        self.type = self.leaf.type
        self.leaf.is_read = True
        self.activities = {
            state: site.child(state.definition.do, level_of(state), began=self.began(state))
            for state in self.states
            if state.definition.do is not None
        }
        self.children = list(self.activities.values())
        self.stops_quietly = not any(any(self.exit_work(each)) for each in (self.root, *self.states))
        self.can_resume &= not any(map(tracks_previous, (self.root, *self.states)))
        self.can_resume &= not any(state.definition.exit for state in self.states)
        self.can_lock |= any(state.definition.uninterruptible for state in self.states)
        self.cleared_on_entry: dict[int, list[Column]] = {level_of(state): [] for state in self.states}

    def began(self, state: Vertex) -> Column:
        return self.slot(f"began {level_of(state)}", FLOAT)

    def progress(self, state: Vertex) -> Column:
        return self.slot(f"progress {level_of(state)}", STATUS)

    def memory(self, layer: Vertex, name: str) -> Column:
        return self.code.column(f"{layer.definition.id} {name}", self.type)

    def number(self, number: int) -> Value:
        return self.code.constant(self.type, number)

    def terms_in(self, state: Vertex) -> Terms:
        return Terms(self.unit, self.began(state))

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

        def inside(layer: Vertex) -> Iterator[_Item]:
            wanted = [(c, c.first, c.last) for c in layer.children if c in leading]
            for state in self.code.cases((innermost or self.leaf.get)(), wanted) if wanted else ():
                before, after = items[state]
                yield from itertools.chain(before, inside(state), after)

        return inside(self.root)

    def run_steps(self, definitions: Any, scope: Vertex) -> None:
        for definition in definitions:
            step = self.site.child(definition, "step", began=self.began(scope))
            assert isinstance(step, Action | Set)
            step.step()

    def exit_work(self, state: Vertex) -> tuple[list[steps.Operation], list[steps.Operation]]:
        """Return the operations that need code as a state exits: before its child's exit, and after."""
        operations = list(steps.exits(state, state.children[:1]))
        at = operations.index(steps.Exit(state.children[0])) if state.children else 0
        activity = self.activities.get(state)
        needs_code = getattr(state.definition, "exit", ()) or (activity and not activity.stops_quietly)
        return operations[:at], operations[at + bool(state.children) :] if needs_code else []

    @subroutine
    def exit(self, kept: Value) -> None:
        for level in self.cleared_on_entry:
            nodes = (node for state, node in self.activities.items() if level_of(state) == level)
            quiet = [action for node in nodes if node.stops_quietly for action in node.actions]
            with self.code.when(self.flag(True) if level < 0 else kept <= level):
                self.unit.running.move(quiet, self.unit.stopped)
        for operation in self.along(self.exit_work):
            self.write_exit(operation, kept)

    def write_exit(self, operation: steps.Operation, kept: Value) -> None:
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
                with self.code.when(kept <= state.depth):
                    if state in self.activities and not self.activities[state].stops_quietly:
                        with self.code.when(self.progress(state).get().equals(RUNNING)):
                            self.activities[state].stop()
                    self.run_steps(state.definition.exit, state)

    def stop_in_full(self) -> None:
        for operation in self.exit_work(self.root)[0]:
            self.write_exit(operation, self.number(0))
        self.exit(self.number(kept_inside(self.root)))

    @subroutine
    def enter(self, kept: Value, first_target: Value) -> None:
        """Enter the states that lead to a target. If that is a layer, its branch gives the next target."""
        code, target = self.code, Variable(self.code, self.type, first_target)
        for level, state in {level_of(state): state for state in self.states}.items():
            with code.when(self.flag(True) if level < 0 else kept <= level):
                self.began_now(self.began(state))
                self.progress(state).set(NOT_STARTED)
                for column in self.cleared_on_entry[level]:
                    column.set(0)
        layers = [layer for layer in (self.root, *self.states) if layer.children]
        branching = {layer for layer in layers if by_default(layer) is layer or tracks_previous(layer)}
        noted = {child for layer in layers if tracks_previous(layer) for child in layer.children}

        def has_work(state: Vertex) -> bool:
            return bool(state.definition.enter) or state in noted or state in branching

        for state in itertools.chain([self.root], self.active(has_work, target.get)):
            if state is not self.root:
                with code.when(kept <= state.depth):
                    if state in noted:
                        self.note_as_latest(state)
                    self.run_steps(state.definition.enter, state)
            if state in branching:
                with code.when(target.get().equals(state.first)), code.block() as block:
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

    def write_entrance(self, entrance: steps.Entrance, kept: Value, target: Variable, block: Block) -> None:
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
                    guard = each.choice and each.choice.definition.when
                    with code.when(self.terms_in(layer).truth(term_of(guard or True))):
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
        return self.is_locked_inside(self.number(kept_inside(self.root)))

    @subroutine
    def is_locked_inside(self, kept: Value) -> Value:
        code, is_locked = self.code, Variable(self.code, BOOL)
        inner = {state: node for state, node in self.activities.items() if node.can_lock}
        for state in self.active(lambda state: state.definition.uninterruptible or state in inner):
            with code.when(kept <= state.depth):
                is_unfinished, terms = ~self.own_outcome(state).is_done, self.terms_in(state)
                is_locked.set(is_locked.get() | own_lock_of(state.definition, is_unfinished, terms))
                if state in inner:
                    with code.when(self.progress(state).get().equals(RUNNING)):
                        is_locked.set(is_locked.get() | inner[state].is_locked())
        return is_locked.get()

    def paths(self, peek: Peek) -> list[str]:
        leaf, paths = self.states[peek(self.leaf) - 1], list[str]()
        for state in (leaf, *leaf.ancestors()):
            is_working = state in self.activities and peek(self.progress(state)) == RUNNING
            inside = self.activities[state].paths(peek) if is_working else []
            paths = inside + paths or [leaf.definition.path]
        return paths
