"""Reads one member's columns as the save of the brain that would go on as the member does."""

from collections.abc import Iterator
from typing import Any

from ..lowering.decorators import Cooldown, Decorator, Random, Repeat
from ..lowering.form import FLOAT, Column, Flags
from ..lowering.leaves import Timer, WaitFor
from ..lowering.machine import Machine
from ..lowering.node import Node
from ..lowering.reactive import Reactive
from ..lowering.sequences import Sequence
from ..lowering.unit import RUNNING, SUCCEEDED
from ..lowering.utility import Utility
from ..model.chart import Vertex
from ..model.definition import Checked
from ..rules.history import child_toward, tracks_previous
from ..rules.transitions import transitions_of
from ..runtime import RUNNING as STILL_RUNNING
from ..runtime import Brain, Message
from ..runtime.tooling import Packer, Program, Signature, state_of
from .kernel import LIVE
from .nodes import Action
from .population import Population

Record = dict[str, Any]


class MemberColumns:
    """A crowd keeps no column that no decision reads, so such a time is given as the present."""

    def __init__(self, population: Population, index: int) -> None:
        self._population, self._index = population, index
        self._kernel, self._unit = population.program.kernel, population.program.unit
        self._now = self.peek(self._unit.now, population.now)

    def peek(self, column: Column, default: Any = 0) -> Any:
        array = self._population.arrays.get(column)
        return default if array is None else array[self._index].item()

    def has(self, flags: Flags, number: int) -> bool:
        return any(self.peek(flags.words[word]) & mask for word, mask in flags.masks([number]))

    def rng_state(self) -> int | None:
        """Return the state of its generator, if it ever draws."""
        state = self.peek(self._unit.rng, None)
        return None if state is None else state % 2**64

    def as_save_of(self, brain: Brain) -> Record:
        """`brain` has the crowd's definitions, and gives the save its name and blackboard."""
        population, root, rng = self._population, self._kernel.root, self.rng_state()
        ticks = population.ticks + int(self.peek(self._unit.phase, self._index)) - self._index
        program = state_of(brain).program
        is_live = self.peek(self._kernel.life) == LIVE
        return brain.save() | {
            "seed": str(population.seeds[self._index]),
            "random": None if rng is None else str(rng),
            "offset": self._index,
            "now": self._now,
            "dt": population.dt,
            "ticks": ticks,
            "passes": ticks,
            "status": STILL_RUNNING.value if is_live else None,
            "queued": [],
            "memory": [[kind, id, _packed(value)] for kind, id, value in self._memories(root, program)],
            "root_began": self._time(root.site.scope.began),
            "root": self._node(root, program.root) if is_live else None,
        }

    def _time(self, column: Column) -> Any:
        return self.peek(column, self._now)

    def _node(self, node: Node, plan: Any) -> Record:
        if isinstance(node, Machine):
            return self._machine(node, plan)
        if isinstance(node, Utility):
            return self._utility(node, plan)
        began, running = self._now, node.running_in(self.peek) if isinstance(node, Decorator) else []
        state: Record = {}
        if isinstance(node, Action):
            state = {"arguments": dict.fromkeys(plan.expressions), "listens": [], "outcomes": []}
        elif isinstance(node, Timer):
            began, state = self._time(node.slot("began", FLOAT)), {"seconds": self._setting(node, "seconds")}
        elif isinstance(node, WaitFor):
            state = {"request": None}
        elif isinstance(node, Repeat):
            rounds = int(self.peek(node.rounds))
            state = {"times": self._setting(node, "times"), "rounds": rounds, "next_round_in": 0}
        elif isinstance(node, Random):
            state = {"index": self.peek(node.drawn) - 1, "kinds": [p.kind for p in plan.children]}
        elif isinstance(node, Sequence | Reactive):
            if isinstance(node, Sequence):
                number = self.peek(node.index) + 1
            else:
                number = sum(node.lasting) if node.is_child_fixed else self.peek(node.running)
            running = [node.children[number - 1]] if number else []
            state = {"index": max(0, number - 1), "kinds": [p.kind for p in plan.children], "carries_on": 0}
        return _record(plan, began, state, [self._child(child, plan) for child in running])

    def _setting(self, node: Node, field: str) -> Any:
        """Only the value of an expression has a column."""
        written = getattr(node.definition, field)
        return self.peek(node.slot(field, FLOAT)) if isinstance(written, Checked) else written

    def _child(self, node: Node, parent: Any) -> Record:
        return self._node(node, _plan_of(node.definition, parent))

    def _machine(self, machine: Machine, plan: Any) -> Record:
        leaf = machine.states[self.peek(machine.leaf) - 1]
        held = [
            list(transition.as_written._address)
            for transition, number in machine.holdable.items()
            if transition.source.contains(leaf) and self.has(machine.held, number)
        ]
        state = {"is_unsettled": False, "carries_on": 0, "held": held, "raised": []}
        inside = self._state(machine, child_toward(machine.root, leaf), leaf, plan)
        return _record(plan, self._time(machine.began(machine.root)), state, [inside])

    def _state(self, machine: Machine, vertex: Vertex, leaf: Vertex, parent: Any) -> Record:
        plan, children = _plan_of(vertex.definition, parent), []
        state: Record = {"outcome": None, "activity": None, "transition": None, "message": None}
        if vertex in machine.activities:
            progress = self.peek(machine.progress(vertex))
            if progress == RUNNING:
                children.append(self._child(machine.activities[vertex], plan))
            else:
                state |= {"outcome": progress == SUCCEEDED, "activity": plan.activity.fingerprint}
        if vertex is not leaf:
            children.append(self._state(machine, child_toward(vertex, leaf), leaf, plan))
        state["latched"], state["delays"] = {}, {}
        for transition in transitions_of(vertex):
            if transition in machine.latches and self.peek(machine.latches[transition]):
                state["latched"][transition.key] = Message(transition.definition.on[0])
            if transition in machine.drawn and self.peek(machine.drawn[transition]):
                delay = machine.delay_of(transition)
                state["delays"][f"{transition.key}: {transition.triggers_in_words}"] = self.peek(delay)
        return _record(plan, self._time(machine.began(vertex)), state, children)

    def _utility(self, utility: Utility, plan: Any) -> Record:
        choices = []
        if number := self.peek(utility.choice):
            behavior, is_running = _plan_of(utility.behaviors[number], plan), self.peek(utility.running)
            inside = [self._child(utility.children[number - 1], behavior)] if is_running else []
            chosen = {"chosen_target": None, "has_ended": not is_running}
            choices.append(_record(behavior, self._time(utility.chosen_at), chosen, inside))
        rescore_pending = bool(self.peek(utility.rescore_pending))
        state = {"chooses_in": 0, "owes_a_look": rescore_pending, "had_choice": bool(number)}
        return _record(plan, self._time(utility.terms.scope.began), state, choices)

    def _memories(self, node: Node, program: Program) -> Iterator[tuple[str, str, object]]:
        if isinstance(node, Machine):
            for layer in (node.root, *node.states):
                yield from self._memories_of_layer(node, layer)
        elif isinstance(node, Utility):
            numbers = filter(None, map(self.peek, reversed(node.recent)))
            yield "recent", node.definition.id, [[node.behaviors[number].name, None] for number in numbers]
            for number, behavior in node.behaviors.items():
                if behavior.cooldown:
                    yield "cooldowns", behavior.id, [[None, self.peek(node.ready_at(number))]]
        elif isinstance(node, Random):
            numbers = filter(None, map(self.peek, reversed(node.recent)))
            yield "drawn", node.definition.id, [number - 1 for number in numbers]
        elif isinstance(node, Cooldown):
            yield "ready_at", program.cooldown_key(node.definition), self.peek(node.ready_at)
        for child in node.children:
            yield from self._memories(child, program)

    def _memories_of_layer(self, machine: Machine, layer: Vertex) -> Iterator[tuple[str, str, object]]:
        if layer.definition.history and (leaf := self.peek(machine.memory(layer, "history"))):
            yield "history", layer.definition.id, [machine.states[leaf - 1].definition.path]
        if tracks_previous(layer):
            numbers = [self.peek(machine.memory(layer, which)) for which in ("previous", "latest")]
            names = [child_toward(layer, machine.states[n - 1]).definition.name if n else "" for n in numbers]
            yield "previous", layer.definition.id, names


def _plan_of(definition: object, parent: Any) -> Any:
    return next(plan for plan in parent.possible_children() if plan.definition is definition)


def _packed(value: object) -> object:
    return Packer(None).pack(value, "a crowd's member")


def _record(plan: Any, began: float, state: Record, children: list[Record]) -> Record:
    packed = {name: _packed(value) for name, value in state.items()}
    return {**Signature.of(plan)._asdict(), "began": began, "state": packed, "children": children}
