"""A tree's condition, and a layer's choice of its first state, tested again."""

import dataclasses
from typing import Any

from ....model import Node
from ....model.chart import ResolvedTransition
from ....model.definition import term_of
from ....model.outline import children_of, kind_of
from ...frames import Event
from ...outline import Outline
from ..guards import reads_of
from ..moment import Moment
from ..replay import Replay, ReplayScope, digest, same
from .editions import Difference, Editions, Unknown


@dataclasses.dataclass(frozen=True, slots=True)
class ConditionTest:
    node: str
    moment: Moment
    guard: Event

    def judge(self, editions: Editions) -> Difference | None:
        replay = editions.once(_edited_condition, self.node)
        if isinstance(replay, Unknown):
            raise Unknown(*replay.args)
        reads = editions.known_at(self.moment) | self.guard["reads"] if replay else {}
        if replay is None or bool(replay.run(ReplayScope(reads))) == self.guard["value"]:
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
class InitialChoice:
    node: str
    moment: Moment
    guards: list[Event]

    def judge(self, editions: Editions) -> Difference | None:
        replays = editions.once(_edited_initial, self.node)
        if replays is None:
            return None
        choices = {choice.key: choice for choice in editions.recorded.vertices[self.node].initial}
        tested = {digest(choices[e["transition"]].definition.when): e["value"] for e in self.guards}
        scope = ReplayScope(editions.known_at(self.moment) | reads_of(self.guards))

        def entered(outline: Outline) -> str:
            layer = outline.vertices[self.node]
            for choice in layer.initial:
                when = digest(choice.definition.when)
                if not choice.definition.when or (
                    tested[when] if when in tested else replays[choice].run(scope)
                ):
                    return ", ".join(target.definition.path for target in choice.targets)
            return str(layer.children[0].definition.path) if layer.children else self.node

        before, after = entered(editions.recorded), entered(editions.edited)
        return None if before == after else Difference(before, after)


def _edited_initial(editions: Editions, id: str) -> dict[ResolvedTransition, Replay] | None:
    if same(editions.recorded.nodes[id].initial, editions.counterpart(id).initial):
        return None
    choices = (*editions.recorded.vertices[id].initial, *editions.edited.vertices[id].initial)
    return {choice: Replay.of(term_of(choice.definition.when)) for choice in choices}
