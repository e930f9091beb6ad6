"""The nodes that a crowd runs, and the two that it runs in a way of its own."""

from typing import TYPE_CHECKING, Any

from .. import model
from ..lowering import leaves, reactive, sequences
from ..lowering.form import BOOL, Value
from ..lowering.node import Event, Node, Site
from ..lowering.nodes import SHARED_NODES
from ..lowering.terms import draws
from ..lowering.unit import RUNNING, SUCCEEDED
from ..lowering.utility import Utility
from ..model.calls import Call
from ..model.definition import Checked
from ..model.outline import descendants

if TYPE_CHECKING:
    from .unit import CrowdUnit


class Action(Node):
    """One of the game's actions: it runs until it is stopped, or the game finishes it."""

    unit: "CrowdUnit"

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.has_actions = True
        self.number = self.unit.action_numbers[definition.id]

    def write_start(self) -> Value:
        for node, child in self.site.above:
            node.make_way(child)
        for argument in self.definition.arguments.values():
            # The value is of no use here, but a brain would have drawn random numbers for it.
            if isinstance(argument, Checked) and draws(argument.term):
                self.terms.write(argument.term)
        self.unit.started.add(self.number)
        (self.unit.stopped if self.site.is_step else self.unit.running).add(self.number)
        return self.status(SUCCEEDED if self.site.is_step else RUNNING)

    def step(self) -> Value:
        return self.start()

    def write_event(self, event: Event) -> Value:
        ends = self.code.compute(BOOL, "is finishing", detail=self.number)
        with self.code.when(ends):
            self.unit.stop_quietly([self.definition])
        return ends.select(event.value, RUNNING)


class ParkingSequence(reactive.ReactiveSequence):
    """A brain keeps the running child if an earlier action succeeds at once, which a crowd learns only later.

    So the child that such an action takes over from is *parked*: it counts as stopped, but comes back as it
    was if the game finishes the action before the next tick.
    """

    unit: "CrowdUnit"

    def __init__(self, definition: Any, site: Site) -> None:
        super().__init__(definition, site)
        self.parked = self.slot("parked", self.type)
        self.parks = [number for number in self.lasting[:-1] if self.numbered[number].has_actions]

    def write_run(self, is_new: Value) -> Value:
        self.parked.set(0)
        return super().write_run(is_new)

    def take_over(self, number: int, running: Value, status: Value) -> None:
        if number in self.parks:
            with self.code.when(status.equals(RUNNING) & (running > number)):
                self.parked.set(running)
                self.unit.running.move(self.unit.actions_in(*self.definition.do[number:]), self.unit.parked)
        super().take_over(number, running, status)

    def taken_up_again(self, event: Event) -> Value:
        if event.is_message or not self.parks:
            return super().taken_up_again(event)
        running = self.parked.get()
        self.parked.set(0)
        for child in self.code.numbered(running, [(n, self.numbered[n]) for n in self.lasting[1:]]):
            self.unit.parked.move(self.unit.actions_in(child.definition), self.unit.running)
        return running


def may_be_parked(site: Site) -> bool:
    """Tell whether an action comes before this place in a reactive sequence around it."""
    return any(
        has_action(earlier)
        for node, child in site.above
        if isinstance(node, ParkingSequence)
        for earlier in node.definition.do[: [each is child for each in node.definition.do].index(True)]
    )


def has_action(definition: Any) -> bool:
    return any(isinstance(each, Call) for each in descendants(definition))


NODES: dict[type, type[Node]] = {
    **SHARED_NODES,
    Call: Action,
    model.Utility: Utility,
    model.Sequence: sequences.Sequence,
    model.ReactiveSequence: ParkingSequence,
    model.WaitFor: leaves.WaitFor,
}
