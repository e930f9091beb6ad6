"""The states of a machine: which are active, and entering and leaving them."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

from ...model.chart import Vertex
from ...model.definition import term_of
from ..llvm.storage import Column, Variable
from ..llvm.values import BOOL, FLOAT, Value
from .leaves import Action, Set
from .node import Node, Peek, Site, subroutine
from .terms import Terms
from .unit import FAILED, RUNNING, STATUS, SUCCEEDED

NOT_STARTED = 3
"""What a state's `progress` is before it is the status of its activity."""


def level_of(state: Vertex) -> int:
    """States of one level are never active together, so they share columns. All leaves have level -1."""
    return state.depth if state.children else -1


def tracks_previous(layer: Vertex) -> bool:
    return any(route.returns for route in (*layer.given, *(r for child in layer.children for r in child.own)))


def by_default(state: Vertex) -> Vertex:
    """Return how far entering a state leads before anything has to be looked at or done."""
    while state.children and not state.definition.history:
        if state.initial and (state.initial[0].definition.when or state.initial[0].definition.do):
            break
        state = state.initial[0].targets[0] if state.initial else state.children[0]
    return state


class Layers(Node):
    """A state is known by its number in the chart, and the active leaf tells all that are active.

    `kept` is how many levels, the machine itself included, a transition neither leaves nor enters.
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
        self.stops_quietly = not any(map(self.has_exit_work, (self.root, *self.states)))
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

    def outcome(self, state: Vertex) -> Value:
        if state in self.activities:
            return self.progress(state).get()
        return self.status(RUNNING if state.children else SUCCEEDED)

    def outcome_of_children(self, layer: Vertex) -> Value:
        status = self.status(RUNNING)
        for final in (child for child in layer.children if child.definition.final):
            outcome = self.outcome(final)
            has_ended = self.leaf.get().equals(final.first) & outcome.is_between(SUCCEEDED, FAILED)
            status = has_ended.select(outcome, status)
        return status

    def active(self, is_wanted: Callable[[Vertex], object], *, inner_first: bool = False) -> Iterator[Vertex]:
        """Yield each wanted state while writing what happens if it is active."""
        return self.toward(self.leaf.get, self.root, functools.cache(is_wanted), inner_first)

    def toward(
        self,
        inmost: Callable[[], Value],
        layer: Vertex,
        is_wanted: Callable[[Vertex], object],
        inner_first: bool,
    ) -> Iterator[Vertex]:
        leading = [c for c in layer.children if any(map(is_wanted, self.states[c.first - 1 : c.last]))]
        for state in self.code.cases(inmost(), [(c, c.first, c.last) for c in leading]) if leading else ():
            if is_wanted(state) and not inner_first:
                yield state
            yield from self.toward(inmost, state, is_wanted, inner_first)
            if is_wanted(state) and inner_first:
                yield state

    def run_steps(self, steps: Any, scope: Vertex) -> None:
        for definition in steps:
            step = self.site.child(definition, "step", began=self.began(scope))
            assert isinstance(step, Action | Set)
            step.step()

    def has_exit_work(self, state: Vertex) -> bool:
        is_loud = state in self.activities and not self.activities[state].stops_quietly
        layer = state.definition
        return bool(is_loud or getattr(layer, "exit", ()) or layer.history or tracks_previous(state))

    @subroutine
    def exit(self, kept: Value) -> None:
        code = self.code
        # A layer remembers how its children stood before any of them has exited.
        for layer in self.active(lambda state: state.definition.history or tracks_previous(state)):
            with code.when(kept <= layer.depth):
                self.leave_a_memory(layer)
        for level in self.cleared_on_entry:
            quiet = [
                node for s, node in self.activities.items() if level_of(s) == level and node.stops_quietly
            ]
            with code.when(self.flag(True) if level < 0 else kept <= level):
                self.unit.running.move([a for node in quiet for a in node.actions], self.unit.stopped)
        for state in self.active(self.has_exit_work, inner_first=True):
            with code.when(kept <= state.depth):
                if state in self.activities and not self.activities[state].stops_quietly:
                    with code.when(self.progress(state).get().equals(RUNNING)):
                        self.activities[state].stop()
                self.run_steps(state.definition.exit, state)

    def leave_a_memory(self, layer: Vertex) -> None:
        if layer.definition.history:
            is_over = self.outcome_of_children(layer).differs(RUNNING)
            self.memory(layer, "history").set(is_over.select(0, self.leaf.get()))
        elif tracks_previous(layer):
            self.memory(layer, "previous").set(0)
            self.memory(layer, "latest").set(0)

    def stop_in_full(self) -> None:
        self.leave_a_memory(self.root)
        self.exit(self.code.constant(self.type, 1))

    @subroutine
    def enter(self, kept: Value, aim: Value) -> None:
        """Enter the states that lead to `aim`, and whatever it enters by default."""
        code, target = self.code, Variable(self.code, self.type, aim)
        for level, state in {level_of(state): state for state in self.states}.items():
            with code.when(self.flag(True) if level < 0 else kept <= level):
                self.began_now(self.began(state))
                self.progress(state).set(NOT_STARTED)
                for column in self.cleared_on_entry[level]:
                    column.set(0)
        tracked = {
            child for layer in (self.root, *self.states) if tracks_previous(layer) for child in layer.children
        }

        def may_be_aimed_at(state: Vertex) -> bool:
            return bool(state.children) and (by_default(state) is state or tracks_previous(state))

        def has_work(state: Vertex) -> bool:
            return bool(state.definition.enter) or state in tracked or may_be_aimed_at(state)

        if may_be_aimed_at(self.root):
            self.choose_inside(self.root, kept, target)
        for state in self.toward(target.get, self.root, functools.cache(has_work), inner_first=False):
            with code.when(kept <= state.depth):
                if state in tracked:
                    self.note_entry(state)
                self.run_steps(state.definition.enter, state)
            if may_be_aimed_at(state):
                self.choose_inside(state, kept, target)
        self.leaf.set(target.get())

    def note_entry(self, state: Vertex) -> None:
        """Entering the same child again keeps the sibling that came before it."""
        assert state.parent is not None
        latest, number = self.memory(state.parent, "latest"), by_default(state).first
        with self.code.when(latest.get().differs(number)):
            self.memory(state.parent, "previous").set(latest.get())
            latest.set(number)

    def choose_inside(self, layer: Vertex, kept: Value, target: Variable) -> None:
        code = self.code
        with code.when(target.get().equals(layer.first)), code.block() as block:
            if layer.definition.history:
                leaf = self.memory(layer, "history").get()
                with code.when(leaf.differs(0) & (kept <= layer.depth)):
                    target.set(leaf)
                    if layer.definition.history == "shallow":
                        for child in code.cases(
                            leaf, [(c, c.first, c.last) for c in layer.children if c.children]
                        ):
                            target.set(by_default(child).first)
                    block.leave()
            for route in layer.initial:
                guard = term_of(route.definition.when or True)
                with code.when(Terms(self.unit, self.began(layer)).truth(guard)):
                    self.run_steps(route.definition.do, layer)
                    target.set(by_default(route.targets[0]).first)
                    block.leave()
            target.set(by_default(layer.children[0]).first)

    def holds_a_lock(self) -> Value:
        return self.is_locked_inside(self.code.constant(self.type, 1))

    @subroutine
    def is_locked_inside(self, kept: Value) -> Value:
        code, is_locked = self.code, Variable(self.code, BOOL)
        inner = {state: node for state, node in self.activities.items() if node.can_lock}
        for state in self.active(lambda state: state.definition.uninterruptible or state in inner):
            with code.when(kept <= state.depth):
                lock = state.definition.uninterruptible
                if lock is True:
                    holds = ~self.outcome(state).is_between(SUCCEEDED, FAILED)
                else:
                    holds = Terms(self.unit, self.began(state)).truth(term_of(lock))
                is_locked.set(is_locked.get() | holds)
                if state in inner:
                    with code.when(self.progress(state).get().equals(RUNNING)):
                        is_locked.set(is_locked.get() | inner[state].is_locked())
        return is_locked.get()

    def paths(self, peek: Peek) -> list[str]:
        leaf, paths = self.states[peek(self.leaf) - 1], list[str]()
        for state in (leaf, *leaf.ancestors()):
            is_working = state in self.activities and peek(self.progress(state)) == RUNNING
            paths = (self.activities[state].paths(peek) if is_working else []) + paths or [
                leaf.definition.path
            ]
        return paths
