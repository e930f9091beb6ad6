"""An archetype as boxes, frames and arrows, which each diagram language then spells in its own way."""

import itertools
import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from ...model import Behavior, Machine, Node, Utility
from ...model.chart import Chart, ResolvedTransition, Vertex
from ...model.faults import printable
from ...model.machine import PREVIOUS
from ...model.outline import children_of
from .wording import given, heading, setting, triggers, words

LINE_WIDTH = 44

Shape = Literal[
    "state", "final", "history", "start", "note", "head", "composite", "leaf", "layer", "parallel"
]
_DRAWN = ("name", "states", "histories", "transitions", "initial", "any", "final", "parallel", "behaviors")


@dataclass(eq=False)
class Box:
    """Its `id` is made up, so that no name of the user's is ever syntax. With boxes inside it is a frame."""

    id: str
    shape: Shape
    lines: list[str]
    around: "Box | None"
    inside: "list[Box]" = field(default_factory=list)

    def contains(self, other: "Box | None") -> bool:
        return other is not None and (other is self or self.contains(other.around))


class Arrow(NamedTuple):
    source: Box
    target: Box
    lines: list[str]
    is_transition: bool
    """If not, it leads to a node that its source runs."""


def wrapped(*lines: str) -> list[str]:
    return [
        part for line in lines for part in textwrap.wrap(printable(line), LINE_WIDTH, break_on_hyphens=False)
    ]


class Picture:
    """With `heads_frames`, every frame has a head, which takes the arrows that would end at its border."""

    def __init__(self, root: Node, *, heads_frames: bool = False) -> None:
        self._heads_frames = heads_frames
        self._numbers = itertools.count()
        self._heads: dict[Box, Box] = {}
        self.arrows: list[Arrow] = []
        self.page = Box("page", "layer", [], None)
        self._node(root, self.page)

    def _box(self, shape: Shape, lines: list[str], around: Box) -> Box:
        around.inside.append(Box(f"n{next(self._numbers)}", shape, wrapped(*lines), around))
        return around.inside[-1]

    def _head(self, box: Box) -> Box:
        """Return the box inside a frame that stands for it. Any other box stands for itself."""
        if box.shape not in ("layer", "parallel"):
            return box
        if box not in self._heads:
            self._heads[box] = self._box("head", [], box)
            self._heads[box].lines += box.lines
        return self._heads[box]

    def _arrow(self, source: Box, target: Box, label: str, *, is_transition: bool = True) -> None:
        pairs = ((source, target), (target, source))
        ends = [self._head(end) if self._heads_frames or end.contains(other) else end for end, other in pairs]
        self.arrows.append(Arrow(ends[0], ends[1], wrapped(label), is_transition))

    def _node(self, node: Any, around: Box) -> Box:
        if isinstance(node, Machine):
            return self._machine(vars(node)["_chart"], around)
        if isinstance(node, Behavior):
            box = self._box("state", [node.name], around)
            self._describe(node, box, around)
            return box
        children = list(children_of(node))
        lines = [heading(node)]
        if isinstance(node, Utility):
            lines = ["utility", *(setting(w, v) for w, v in given(node).items() if w != "behaviors")]
        box = self._box("composite" if children else "leaf", lines, around)
        for trail, child in children:
            word, _, index = trail.partition(".")
            label = "" if word in ("do", "behaviors") else word
            if index and word != "behaviors" and len(children) > 1:
                label = f"{label} {int(index) + 1}".strip()
            self._arrow(box, self._node(child, around), label, is_transition=False)
        return box

    def _describe(self, definition: Any, box: Box, around: Box) -> None:
        """Write a state's or a behavior's fields in its box, and draw its activity if that has parts."""
        for word, value in given(definition).items():
            if isinstance(value, Node) and any(children_of(value)):
                self._arrow(box, self._node(value, around), word, is_transition=False)
            elif word == "considerations":
                box.lines += wrapped(*map(words, value))
            elif word not in _DRAWN:
                self._head(box).lines += wrapped(setting(word, value))

    def _machine(self, chart: Chart, around: Box) -> Box:
        boxes: dict[Vertex, Box] = {}
        for vertex in chart.vertices:
            outer = around if vertex.parent is None else boxes[vertex.parent]
            boxes[vertex] = self._state(vertex, outer)
        for vertex, box in boxes.items():
            for target in vertex.default:
                steps = vertex.definition.do
                self._arrow(
                    box, boxes[target], f"default / {words(steps, is_bare=True)}" if steps else "default"
                )
            if vertex.children and not vertex.definition.parallel:
                start = self._box("start", [], box)
                self._transitions(start, vertex.initial, boxes)
                if not vertex.initial or vertex.initial[-1].definition.when is not None:
                    self._arrow(start, boxes[vertex.children[0]], "")
            if vertex.given:
                self._transitions(self._box("note", ["any state"], box), vertex.given, boxes)
            self._transitions(box, vertex.own, boxes)
        return boxes[chart.root]

    def _state(self, vertex: Vertex, around: Box) -> Box:
        state = vertex.definition
        if vertex.is_history:
            return self._box("history", ["H*" if state.type == "deep" else "H", state.name], around)
        name = state.name or "machine"
        if state.parallel:
            box = self._box("parallel", [f"{name} (parallel)"], around)
        else:
            box = self._box(
                "layer" if vertex.children else "final" if state.final else "state", [name], around
            )
        if self._heads_frames:
            self._head(box)
        self._describe(state, box, around)
        return box

    def _transitions(
        self, source: Box, transitions: list[ResolvedTransition], boxes: dict[Vertex, Box]
    ) -> None:
        for each in transitions:
            label = triggers(each.definition)
            if each.returns:
                assert source.around is not None
                self._arrow(source, self._box("note", [PREVIOUS], source.around), label)
            elif not each.targets:
                self._head(source).lines += wrapped(label or "always")
            for target in each.targets:
                self._arrow(source, boxes[target], label)
