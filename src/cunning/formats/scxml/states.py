"""A chart's states and transitions as a native machine."""

import itertools
import re
from typing import Any

from ...expressions import did_you_mean
from ...model.faults import Faults, Place
from ...model.located import LocatedList, LocatedMapping, Placed, items, mapping
from ...model.machine import PREVIOUS
from .datamodel import DataModel, draws
from .elements import Element, read_elements
from .steps import StepReader, filled

REFIRE = 1_000_000
"""SCXML loops on an eventless transition for as long as it holds, so only a tick's step limit ends that."""

_STATES = ("state", "parallel", "final")
# SCXML has only 1.0, but editors put numbers near it on the same language.
_VERSION = re.compile(r"[01](\.[0-9]+)*")


def parse_scxml(data: bytes, file: str, faults: Faults) -> LocatedMapping:
    """Return the asset that a chart amounts to, or raise a `DefinitionError` with all that is not covered."""
    asset = _ChartReader(read_elements(data, file, faults), faults).asset()
    faults.raise_any()
    return asset


class _ChartReader:
    def __init__(self, root: Element, faults: Faults) -> None:
        self.root = root
        self.faults = faults
        self.by_id: dict[str, Element] = {}
        self.paths: dict[Element | None, tuple[str, ...]] = {root: ()}
        self.name_states()
        self.data = DataModel(root, self.by_id, faults)
        self.steps = StepReader(root, self.data, faults)

    def name_states(self) -> None:
        states = list(self.root.descendants(*_STATES, "history"))
        for state in (state for state in states if state.get("id")):
            name = state.get("id")
            if (first := self.by_id.setdefault(name, state)) is not state:
                self.faults.add(state.place, f'there is already a state "{name}", on line {first.place.line}')
            elif name == PREVIOUS or "/" in name or name.startswith("="):
                self.faults.add(state.place, f'"{name}" cannot be the id of a state')
        spare = (name for number in itertools.count(1) if (name := f"unnamed_{number}") not in self.by_id)
        for state in states:
            self.paths[state] = (*self.paths[state.parent], state.get("id") or next(spare))

    def asset(self) -> LocatedMapping:
        root, place = self.root, self.root.place
        if not _VERSION.fullmatch(version := root.get("version") or "1.0"):
            self.faults.add(place, f'SCXML version="{version}" is not supported; only 0.x and 1.x are')
        if not root.all(*_STATES):
            self.faults.add(place, "this chart has no states")
        blackboard, setting_up = self.data.declarations()
        machine = filled(
            place,
            order="inner_first",
            refire=REFIRE,
            initial=self.initial(root, setting_up),
            any=LocatedList((self.last_resort(t), t.place) for t in root.all("transition")),
            states=self.states(root),
        )
        node = mapping(place, {"machine": machine})
        return filled(place, cunning=1, name=root.get("name"), blackboard=blackboard, root=node)

    def states(self, parent: Element) -> LocatedMapping:
        states = LocatedMapping()
        for state in parent.all(*_STATES):
            states.put(self.paths[state][-1], self.state(state), state.place, state.place)
        return states

    def state(self, state: Element) -> LocatedMapping:
        entering, leaving = state.all("onentry"), state.all("onexit")
        if state.tag == "final" and state.parent is self.root:
            # Such a state ends the chart, which runs its <onexit>; a brain stays in it.
            entering, leaving = entering + leaving, []
        return filled(
            state.place,
            final=state.tag == "final",
            parallel=state.tag == "parallel" and bool(state.all(*_STATES)),
            initial=self.initial(state, []),
            enter=self.steps.blocks(entering),
            exit=self.steps.blocks(leaving),
            transitions=LocatedList((self.transition(t, state), t.place) for t in state.all("transition")),
            histories=self.histories(state),
            states=self.states(state),
        )

    def transition(self, transition: Element, source: Element) -> LocatedMapping:
        if transition.get("type") not in ("", "internal", "external"):
            self.faults.add(transition.place, "a transition's type is internal or external")
        if draws(transition):
            advice = "assign it to a <data> first, or test it with <if>"
            self.faults.add(transition.place, f"Math.random() is not supported in this cond; {advice}")
        patterns = dict.fromkeys(map(_pattern, self.names(transition, "event")))
        return filled(
            transition.place,
            to=self.targets(transition, "target", source),
            on=_one_or_list(list(patterns), transition.place),
            when=transition.get("cond") and self.data.guard(transition),
            internal=transition.get("type") == "internal",
            do=self.steps.blocks([transition]),
        )

    def last_resort(self, transition: Element) -> LocatedMapping:
        """Other interpreters allow a transition on <scxml> itself, and try it after those of the states."""
        given, place = self.transition(transition, self.root), transition.place
        given.pop("internal", None)
        given.put("priority", -1, place, place)
        if "to" in given:
            given.put("reenter", True, place, place)
        return given

    def names(self, element: Element, attribute: str) -> list[str]:
        """Spaces separate the names in a list, so no name can hold one."""
        text = element.get(attribute)
        if "," in text:
            self.faults.add(element.place, f'spaces separate the names in "{attribute}"; remove the commas')
        names = text.replace(",", " ").split()
        if attribute != "event" and names[1:] and text in self.by_id:
            self.faults.add(element.place, f'"{text}" is read as several states; an id cannot hold a space')
            return []
        return names

    def targets(self, element: Element, attribute: str, source: Element) -> str | LocatedList:
        """Ids are unique, so the path from the nearest layer around both ends finds a target."""
        paths = []
        for name in dict.fromkeys(self.names(element, attribute)):
            if name not in self.by_id:
                self.faults.add(element.place, f'no state "{name}"{did_you_mean(name, self.by_id)}')
                continue
            path = self.paths[self.by_id[name]]
            is_default = attribute == "initial" or source is not element.parent
            if is_default and path[:-1][: len(self.paths[source])] != self.paths[source]:
                self.faults.add(element.place, f'"{name}" is not inside "{self.paths[source][-1]}"')
            shared = sum(step == own for step, own in zip(path[:-1], self.paths[source], strict=False))
            paths.append("/".join(path[shared:]))
        return _one_or_list(paths, element.place)

    def initial(self, layer: Element, setting_up: list[Placed]) -> Any:
        written, steps, place = layer.all("initial"), LocatedList(setting_up), layer.place
        to = self.targets(layer, "initial", layer)
        if len(written) + bool(layer.get("initial")) > 1:
            self.faults.add(written[-1].place, "a state has one initial state, given once")
        if written and (transition := self.default(written[0], is_needed=True)):
            to, place = self.targets(transition, "target", layer), transition.place
            inside = self.steps.blocks([transition])
            steps = LocatedList([*setting_up, *items(inside, place)])
        if not steps and (isinstance(to, str) or not to):
            return to
        to = to or next((self.paths[first][-1] for first in layer.all(*_STATES)), "")
        return LocatedList([(filled(place, to=to, do=steps), place)])

    def histories(self, layer: Element) -> LocatedMapping:
        histories = LocatedMapping()
        for history in layer.all("history"):
            body = mapping(history.place, {"type": history.get("type") or "shallow"})
            if transition := self.default(history, is_needed=False):
                to = self.targets(transition, "target", layer)
                default = filled(transition.place, to=to, do=self.steps.blocks([transition]))
                for key in default:
                    body.take(key, default)
            histories.put(self.paths[history][-1], body, history.place, history.place)
        return histories

    def default(self, owner: Element, *, is_needed: bool) -> Element | None:
        """Return the transition of an `<initial>` or a `<history>`."""
        if len(owner.children) > 1 or (is_needed and not owner.children):
            self.faults.add(owner.place, f"<{owner.tag}> holds exactly one <transition>")
        for transition in owner.children:
            if transition.get("event") or transition.get("cond") or not transition.get("target"):
                sentence = f'the transition of <{owner.tag}> has a "target", and no "event" or "cond"'
                self.faults.add(transition.place, sentence)
        return owner.children[0] if owner.children else None


def _one_or_list(names: list[str], place: Place) -> str | LocatedList:
    return names[0] if len(names) == 1 else LocatedList((name, place) for name in names)


def _pattern(descriptor: str) -> str:
    """In SCXML `door`, `door.` and `door.*` all match `door` and whatever begins with `door.`."""
    prefix = descriptor.removesuffix(".*").removesuffix(".")
    return "*" if prefix in ("", "*") else f"{prefix}.*"
