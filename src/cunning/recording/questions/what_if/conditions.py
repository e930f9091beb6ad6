"""A tree's condition, and a layer's choice of its first state, tested again."""

import dataclasses
from typing import Any

from ....model import Node
from ....model.chart import ResolvedTransition
from ....model.definition import term_of
from ....model.outline import children_of, kind_of
from ..guards import reads_of
from ..moment import Event, Moment, Outline
from ..replay import Replay, ReplayScope
from .editions import Difference, Editions, Unknown, digest, same


@dataclasses.dataclass(frozen=True, slots=True)
class Testing:
    node: str
    moment: Moment
    guard: Event

    def judge(self, editions: Editions) -> Difference | None:
        replay = editions.once(_edited_condition, self.node)
        if isinstance(replay, Unknown):
            raise Unknown(*replay.args)
        if (
            replay is None
            or bool(replay.run(_scope(editions, self.moment, [self.guard]))) == self.guard["value"]
        ):
            return None
        return Difference("true", "false") if self.guard["value"] else Difference("false", "true")


def _edited_condition(editions: Editions, id: str) -> Replay | Unknown | None:
    recorded, edited = editions.recorded.nodes[id], editions.counterpart(id)
    if same(recorded.when, edited.when):
        return None
    # A node with no name goes by its place, which another may have taken.
    if not recorded.name and _branch(editions.recorded, id) != _branch(editions.edited, id):
        return Unknown(f"the tree around {editions.label(id)} has another shape")
    return Replay.of(term_of(edited.when))


def _branch(outline: Outline, id: str) -> list[Any]:
    around = [
        node for node in outline.lineage(id) if isinstance(node, Node) and node.path == outline.nodes[id].path
    ]
    return [[kind_of(child) for _, child in children_of(node)] for node in around]


@dataclasses.dataclass(frozen=True, slots=True)
class Entering:
    node: str
    moment: Moment
    guards: list[Event]

    def judge(self, editions: Editions) -> Difference | None:
        choices = editions.once(_edited_initial, self.node)
        if choices is None:
            return None
        routes = {route.key: route for route in editions.recorded.vertices[self.node].initial}
        tested = {digest(routes[e["transition"]].definition.when): e["value"] for e in self.guards}
        scope = _scope(editions, self.moment, self.guards)

        def entered(outline: Outline) -> str:
            layer = outline.vertices[self.node]
            for route in layer.initial:
                when = digest(route.definition.when)
                if not route.definition.when or (
                    tested[when] if when in tested else choices[route].run(scope)
                ):
                    return ", ".join(target.definition.path for target in route.targets)
            return str(layer.children[0].definition.path) if layer.children else self.node

        before, after = entered(editions.recorded), entered(editions.edited)
        return None if before == after else Difference(before, after)


def _edited_initial(editions: Editions, id: str) -> dict[ResolvedTransition, Replay] | None:
    if same(editions.recorded.nodes[id].initial, editions.counterpart(id).initial):
        return None
    routes = (*editions.recorded.vertices[id].initial, *editions.edited.vertices[id].initial)
    return {route: Replay.of(term_of(route.definition.when)) for route in routes}


def _scope(editions: Editions, moment: Moment, guards: list[Event]) -> ReplayScope:
    clock = {"now": moment.frame.now, "dt": moment.frame.dt}
    return ReplayScope({**editions.new_entries, **moment.steady_values, **clock, **reads_of(guards)})
