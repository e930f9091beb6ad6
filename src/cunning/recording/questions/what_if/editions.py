"""An archetype as it was recorded, beside the same as it has been edited."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from ....formats.loading import BUILT_IN_NODES
from ....model import Behavior, Condition, Machine, Node, State, Utility
from ....model.calls import Call
from ....model.definition import Identified
from ....model.field_reader import UNNAMED
from ....model.outline import arguments_of, children_of, kind_of
from ....model.writer import describe, rebuild
from ....runtime import Archetype
from ...outline import Outline
from ..guards import clock
from ..moment import Moment
from ..replay import NotRecorded, same
from ..wording import name_of

_Result = TypeVar("_Result")

_LAYER = {"any", "every", "initial", "transitions", "uninterruptible", "order"}
_JUDGED: dict[type, set[str]] = {
    Machine: _LAYER,
    State: _LAYER,
    Utility: {"combine", "pick", "margin"},
    Behavior: {"considerations", "weight", "when", "for_each", "combine", "cooldown", "no_repeat", "force"},
    Condition: {"when"},
}


class Difference(NamedTuple):
    before: str
    after: str
    is_certain: bool = True
    """If not, only a draw is different, and it might have come out the same."""


class Decision(Protocol):
    @property
    def node(self) -> str:
        """The id of what made it."""

    def judge(self, editions: "Editions") -> Difference | None:
        """Make it again, or raise `NotRecorded`."""


class Unknown(NotRecorded):
    """A decision that cannot be made again, for a reason other than a missing value."""


class Editions:
    def __init__(self, recorded: Outline, edited: Outline) -> None:
        self.recorded = recorded
        self.edited = edited
        self._kept: dict[Hashable, Any] = {}
        old, new = recorded.blueprint, edited.blueprint
        self._new_entries = {
            name: entry.default
            for name, entry in new.blackboard.items()
            if name not in old.blackboard and name not in old.inputs
        }

    def once(self, make: Callable[..., _Result], *arguments: Hashable) -> _Result:
        """Return `make(self, *arguments)`, which is made only the first time."""
        key = (make, arguments)
        if key not in self._kept:
            self._kept[key] = make(self, *arguments)
        return cast(_Result, self._kept[key])

    def known_at(self, moment: Moment) -> dict[str, Any]:
        """Return what any decision could have read on a tick. A new blackboard entry has its default."""
        frame = moment.frame
        return (
            self._new_entries
            | moment.steady_values
            | clock(frame.offset, frame.brain_tick, frame.now, frame.dt)
        )

    def counterpart(self, id: str) -> Any:
        recorded, edited = self.recorded.nodes[id], self.edited.nodes.get(id)
        if type(edited) is not type(recorded):
            raise Unknown(f"{self.label(id)} is no longer where it was")
        return edited

    def label(self, id: str) -> str:
        node = self.recorded.nodes[id]
        if not isinstance(node, Node):
            return str(node.path)
        return f"{name_of(node)} in {node.path}" if node.path else name_of(node)

    def not_judged(self) -> Iterator[str]:
        """Name the edits that no decision made alone can show."""
        for name, entry in self.edited.blueprint.blackboard.items():
            recorded = self.recorded.blueprint.blackboard.get(name)
            if recorded is not None and repr(recorded.default) != repr(entry.default):
                yield f"the default of {name}"
        for id, recorded in self.recorded.nodes.items():
            edited = self.edited.nodes.get(id)
            if edited is None:
                continue
            if kind_of(edited) != kind_of(recorded) or _steps(edited) != _steps(recorded):
                yield f"the steps of {recorded.path or 'the root'}"
                continue
            old, new = arguments_of(recorded), arguments_of(edited)
            if isinstance(edited, Call) and list(new) == [UNNAMED] and len(old) == 1:
                new = dict.fromkeys(old, new[UNNAMED])
            judged = _JUDGED.get(type(recorded), set())
            if not any(choice.when for choice in old.get("initial", ()) if "initial" in judged):
                judged = judged - {"initial"}
            if old.get("keep_target"):
                # What was kept is recorded, but not what would have been.
                judged = judged | {"keep_target"}
            for word in {**old, **new}:
                values = (old.get(word), new.get(word))
                if word not in judged and not any(map(_is_nodes, values)) and not same(*values):
                    yield f"`{word}` of {self.label(id)}"


def without_the_game(archetype: Archetype) -> Archetype:
    """Return an archetype as a recording would hold it, with the game's code known by name alone."""
    return Archetype._of(rebuild(describe(archetype._blueprint, BUILT_IN_NODES), BUILT_IN_NODES))


def _steps(definition: Any) -> list[str]:
    return [trail for trail, child in children_of(definition) if isinstance(child, Node)]


def _is_nodes(value: object) -> bool:
    return any(isinstance(item, Identified) for item in (value if isinstance(value, tuple) else [value]))
