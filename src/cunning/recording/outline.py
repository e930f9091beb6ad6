"""How the nodes, states and behaviors of a recorded definition are related."""

from typing import Any

from ..model.chart import ResolvedTransition, Vertex
from ..model.outline import children_of, descendants
from ..rules.transitions import domain_of, transitions_of
from ..runtime import Archetype
from .frames import Event


class Outline:
    def __init__(self, archetype: Archetype) -> None:
        self.archetype = archetype
        self.blueprint = archetype._blueprint
        self.nodes: dict[str, Any] = dict(self.blueprint.by_id)
        self.parents = {child.id: node for node in self.nodes.values() for _, child in children_of(node)}
        charts = self.blueprint.charts.values()
        self.vertices: dict[str, Vertex] = {v.definition.id: v for chart in charts for v in chart.vertices}
        self._around: dict[str, set[str]] = {}
        self._within: dict[str, list[Any]] = {}

    def lineage(self, id: str) -> list[Any]:
        """Return the definitions from the root down to one. Nodes that a generator yielded have none."""
        line = [self.nodes[id]] if id in self.nodes else []
        while line and line[0].id in self.parents:
            line.insert(0, self.parents[line[0].id])
        return line

    def is_inside(self, id: str, node: Any) -> bool:
        """Tell whether an id is that of a definition, or of anything in it."""
        if id not in self._around:
            self._around[id] = {around.id for around in self.lineage(id)}
        return node.id in self._around[id]

    def within(self, node: Any) -> list[Any]:
        """Return a definition and everything inside it."""
        if node.id not in self._within:
            self._within[node.id] = list(descendants(node))
        return self._within[node.id]

    def transition(self, event: Event) -> ResolvedTransition | None:
        vertex = self.vertices.get(event["node"])
        transitions = transitions_of(vertex) if vertex else ()
        return next((each for each in transitions if each.key == event.get("transition")), None)

    def domain(self, event: Event) -> Vertex | None:
        """Return the layer whose children a `transition` event changes."""
        transition = self.transition(event) if event["kind"] == "transition" else None
        return domain_of(transition) if transition else None
