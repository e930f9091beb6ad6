"""Which branches of an agent's trees ran when. Only its frames tell, so they are read and remembered."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...decisions.branches import gate
from ...expressions import text_of
from ...formats.diagrams.wording import heading
from ...model import Condition, If, Machine, Node, Parallel, Race, Sequence, Utility
from ...model.blueprint import Blueprint
from ...model.calls import Call
from ...model.outline import children_of, descendants, kind_of
from ...model.tree import Composite
from ...recording.frames import Frame
from ...recording.outline import Outline
from ...recording.recording import Recording
from .api import Branch, BranchLane
from .blocks import Blocks

TREE = "tree"
"""What the list of agents says of a tree whose branch is not known."""


def is_tree(blueprint: Blueprint) -> bool:
    return not isinstance(blueprint.root, Machine | Utility)


class _Run(NamedTuple):
    """A branch on one tick. Its span goes on for as long as this stays the same."""

    lane: str
    title: str
    depth: int
    node: str
    name: str
    place: int
    began: float | None
    """None if it ended within the tick, as one that is made of instant actions does on every tick."""


class BranchHistory:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._blocks = Blocks(self._changes, most=20_000)
        self._trees = functools.cache(lambda definition: _Trees(recording.outline(definition)))

    def lanes(self, agent: int, first: int, last: int, *, ticks: range) -> list[BranchLane]:
        query = "SELECT id FROM definitions WHERE name = (SELECT archetype FROM agents WHERE id = ?)"
        if not any(self._trees(id).are_shown for (id,) in self._recording._rows(query, agent)):
            return []
        lanes: dict[str, BranchLane] = {}
        current: dict[_Run, Branch] = {}
        # An agent that seldom thinks may have no frame in the first block.
        before = self._recording.frame(agent, first)
        for tick, runs in self._blocks.covering(before.tick if before else first, last, agent, ticks=ticks):
            if tick > last:
                break
            for run in current.keys() - runs:
                current.pop(run)["last"] = tick - 1
            for run in runs:
                if run not in current:
                    span = current[run] = {
                        "name": run.name,
                        "path": run.node,
                        "place": run.place,
                        "first": max(tick, first),
                        "last": last,
                    }
                    empty: BranchLane = {"title": run.title, "depth": run.depth, "spans": []}
                    lanes.setdefault(run.lane, empty)["spans"].append(span)
        for lane in lanes.values():
            lane["spans"] = [span for span in lane["spans"] if span["first"] <= span["last"]]
        return [lane for lane in lanes.values() if lane["spans"]]

    def paths_at(self, agent: int, tick: int) -> list[str]:
        """Return what stands for the active paths of a brain that is a tree: the branches that it is in."""
        frame = self._recording.frame(agent, tick)
        if frame is None or not is_tree(self._recording.outline(frame.definition).blueprint):
            return []
        names = {run.depth: run.name for run in self._trees(frame.definition).runs(frame)}
        # A slash in an argument would read as the next level.
        return ["/".join(name.replace("/", "÷") for name in names.values()) or TREE]

    def _changes(self, agent: int, first: int, last: int) -> list[tuple[int, list[_Run]]]:
        changes: list[tuple[int, list[_Run]]] = []
        for frame in self._recording.frames(agent, first, last):
            changes += [(e["last_seen"] + 1, []) for e in frame.events if e["kind"] == "resumed"]
            runs = self._trees(frame.definition).runs(frame)
            if not changes or changes[-1][1] != runs:
                changes.append((frame.tick, runs))
        return changes


class _Trees:
    """The trees of one definition that get lanes: its root, and those in states that make a choice."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._children = {id: [child for _, child in children_of(node)] for id, node in outline.nodes.items()}
        tops = [getattr(part, "do", None) for part in outline.nodes.values() if not isinstance(part, Node)]
        self._tops = [top for top in tops if top and any(map(_chooses, self._tree(top)))]
        if is_tree(outline.blueprint):
            self._tops.insert(0, outline.blueprint.root)
        self._steps = {
            id
            for id, node in outline.nodes.items()
            if isinstance(node, Node)
            and not (self._children[id] or node._waits or isinstance(node, Condition))
        }
        """Leaves such as `set`, which act at once and have no `start`."""
        self.are_shown = bool(self._tops)
        self._name = functools.cache(lambda id: _name(outline.nodes[id]))

    def runs(self, frame: Frame) -> list[_Run]:
        # By id, how late in the tick something was done inside it. What still runs comes last of all.
        order = {
            around.id: at
            for at, event in enumerate(frame.events)
            if event["kind"] == "start" or (event["kind"] == "end" and event["node"] in self._steps)
            for around in self._outline.lineage(event["node"])
        }
        order |= dict.fromkeys(frame.running, len(frame.events))
        runs = []
        for top in self._tops:
            if top.id in order and (not top.path or self._outline.parents[top.id].id in frame.running):
                depth = top.path.count("/") + 1 if top.path else 0
                runs += list(self._below(top, depth, order, frame))
        return runs

    def _below(self, node: Any, depth: int, order: dict[str, int], frame: Frame) -> Iterator[_Run]:
        children = [] if isinstance(node, Machine | Utility) else self._children[node.id]
        ran = [child for child in children if child.id in order]
        side_by_side = isinstance(node, Parallel | Race)
        forks = isinstance(node, If) or len(children) > 1
        if not children and depth == 0 and not isinstance(node, Machine | Utility):
            # The whole tree is one action.
            yield _Run(node.id, "Root", 0, node.id, self._name(node.id), 0, frame.running.get(node.id))
        for child in ran if side_by_side else sorted(ran, key=lambda child: order[child.id])[-1:]:
            if forks:
                lane, title = (
                    (child if side_by_side else node).id,
                    _own_name(node) or (kind_of(node) if depth else "Root"),
                )
                name, began = self._name(child.id), frame.running.get(child.id)
                yield _Run(lane, title, depth, child.id, name, children.index(child), began)
            yield from self._below(child, depth + forks, order, frame)

    def _tree(self, top: Any) -> Iterator[Any]:
        """Leave out the trees of the states and behaviors inside it."""
        return (node for node in descendants(top) if node.path == top.path)


def _chooses(node: Any) -> bool:
    return isinstance(node, Composite | If) and type(node) is not Sequence


def _own_name(node: Any) -> str | None:
    name = getattr(node, "name", None)
    return name if node.id.partition("#")[2] == name else None


def _name(node: Node) -> str:
    """A branch goes by its name, or else by its condition, or else by its first actions."""
    if name := _own_name(node):
        return name
    if next(children_of(node), None) is None:
        return heading(node)
    if (term := gate(node)) is not None:
        return f"if {text_of(term)}"
    actions = list(dict.fromkeys(each.word for each in descendants(node) if isinstance(each, Call)))
    if not actions or isinstance(node, Machine | Utility):
        return kind_of(node)
    return ", ".join(actions[:3]) + (", …" if actions[3:] else "")
