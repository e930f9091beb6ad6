"""Reads format 1, which has no `enter` or `exit` events. Nothing else infers them.

They follow from the rules, the recorded guards, and what ran before and after a step. Where a history led
is known only if a later event shows it, and otherwise gets no event.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..model import Behavior, Machine, Node, State
from ..model.chart import Vertex
from ..rules import steps as rules
from ..rules.transitions import Enabled
from .frames import Event, Step
from .outline import Outline

_FROM_ACTIVE_STATES = ("guard", "held", "latched", "transition", "message")


def upgraded(steps: Iterable[Step], outline_of: Callable[[int], Outline]) -> Iterator[Step]:
    """The events of a step are worked out only if they are iterated."""

    def events(before: Step, after: Step) -> Iterator[Event]:
        yield from _Inference(outline_of(after["definition"]), before, after).events()

    before: Step = {}
    for step in steps:
        after = before | step
        yield step | {"events": events(before, after)}
        before = after


class _Inference:
    def __init__(self, outline: Outline, before: Step, after: Step) -> None:
        self.outline, self.running = outline, after["running"]
        # Attaching again gives a step with no events, whatever happened meanwhile.
        is_next = before and after["brain_tick"] - before["brain_tick"] in (0, 1)
        self.is_continuous = bool(is_next and (after["events"] or not before["brain_tick"]))
        older = {id: began for id, began in self.running.items() if began < after["now"]}
        self.active: dict[str, float | None] = dict(before["running"]) if self.is_continuous else older
        """What is known to be running, with its start if that was before this step."""
        self.found: list[Event] = []
        self.later: list[Event] = list(after["events"])

    def events(self) -> list[Event]:
        while self.later:
            self.take(self.later[0])
        for id in list(self.active):
            is_place = isinstance(self.outline.nodes.get(id), State | Behavior)
            if id not in self.running or (is_place and self.has_new_start(id)):
                self.exit(id)
        for id in self.running:
            self.reach(id)
        return self.found

    def has_new_start(self, id: str) -> bool:
        return self.active.get(id) not in (None, self.running.get(id))

    def take(self, event: Event) -> None:
        kind, id, outline = event["kind"], event["node"], self.outline
        transition, domain = outline.transition(event), outline.domain(event)
        is_root_machine = id == outline.blueprint.root.id and id in outline.vertices
        if kind in _FROM_ACTIVE_STATES and id in outline.vertices and (domain or kind != "transition"):
            self.reach(id)
        elif (kind == "scored" and event["running"] is None) or (kind == "end" and not is_root_machine):
            self.exit(id)
        self.found.append(self.later.pop(0))
        if kind == "choice" and isinstance(outline.nodes.get(id), Behavior):
            self.enter(id)
        elif kind == "control" and (event["text"].startswith("stopped") or self.has_new_start(id)):
            self.exit(id)
        elif transition and domain:
            # A history around the source may lead to a sibling, and then less is left than the domain says.
            layers = (target.parent for target in transition.targets if target.is_history)
            may_stay = any(layer and layer.contains(transition.source) for layer in layers)
            for state in [transition.source] if may_stay else domain.children:
                self.exit(state.definition.id)
            self.follow(rules.step((), [Enabled(transition, domain)]).entries)

    def follow(self, operations: Iterable[rules.Operation]) -> None:
        for operation in operations:
            match operation:
                case rules.Enter(state):
                    self.enter(state.definition.id)
                case rules.Initial(choices) if guards := self.initial_guards(choices[0].layer):
                    held = (each for each in choices if each.choice and guards.get(each.choice.key))
                    self.follow(rules.entries(next(held, choices[-1])))
                case rules.Initial((entrance, *_)) | rules.Resume(entrance):
                    for id in self.ids_seen_in(entrance.layer.definition):
                        if self.outline.is_inside(id, entrance.layer.definition):
                            self.reach(id)

    def initial_guards(self, layer: Vertex) -> dict[str, bool]:
        def is_own(event: Event) -> bool:
            is_tried = event.get("part") == "initial" or event["kind"] == "error"
            return bool(is_tried and event["node"] == layer.definition.id)

        groups = (group for is_wanted, group in itertools.groupby(self.later, is_own) if is_wanted)
        return {event.get("transition", ""): event.get("value", False) for event in next(groups, ())}

    def ids_seen_in(self, layer: Any) -> Iterator[str]:
        """Yield the states that show themselves before anything in a layer can have changed."""
        outline = self.outline
        for event in self.later:
            if event["kind"] in _FROM_ACTIVE_STATES and event["node"] in outline.vertices:
                yield event["node"]
            domain = getattr(outline.domain(event), "definition", None)
            overlaps = domain and (outline.is_inside(layer.id, domain) or outline.is_inside(domain.id, layer))
            if overlaps or event["kind"] == "control":
                return
        yield from filter(outline.vertices.__contains__, self.running)

    def reach(self, id: str) -> None:
        """Enter whatever must have been entered for something to be running."""
        for node in () if id in self.active else self.outline.lineage(id):
            if node.id in self.active or not isinstance(node, Machine | State | Behavior):
                continue
            if self.is_continuous and not isinstance(node, Node):
                self.enter(node.id)
                continue
            self.active[node.id] = None
            if self.is_continuous:
                self.follow(rules.entries(rules.Entrance(self.outline.vertices[node.id])))

    def enter(self, id: str) -> None:
        parent = self.outline.parents[id]
        for other in () if getattr(parent, "parallel", False) else list(self.active):
            if self.outline.parents.get(other) is parent and not isinstance(self.outline.nodes[other], Node):
                self.exit(other)
        self.active[id] = None
        self.found.append({"kind": "enter", "node": id})

    def exit(self, id: str) -> None:
        """Leave a definition and all that is in it, innermost first."""
        nodes = self.outline.nodes
        for inside in reversed(list(self.active)) if id in nodes else ():
            if self.outline.is_inside(inside, nodes[id]):
                del self.active[inside]
                self.found += [] if isinstance(nodes[inside], Node) else [{"kind": "exit", "node": inside}]
