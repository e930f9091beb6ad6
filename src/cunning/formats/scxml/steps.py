"""SCXML's executable content as native steps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from ...expressions import did_you_mean
from ...model.faults import Faults, Place
from ...model.located import LocatedList, LocatedMapping, Placed, mapping
from .datamodel import DataModel, draws, written
from .elements import Element

_DELAY = re.compile(r"\+?([0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]{1,2})?\s*(ms|s|m|h|d)")
_SECONDS = {"ms": Decimal("0.001"), "s": 1, "m": 60, "h": 3600, "d": 86400}
_OWN_PROCESSOR = ("", "scxml", "http://www.w3.org/TR/scxml/#SCXMLEventProcessor")
_INTERNAL = "#_internal"
MOST_EVENTS_OF_AN_ID = 20


def filled(place: Place, **values: Any) -> LocatedMapping:
    """Return a mapping of those values that are not empty."""
    return mapping(place, {key: value for key, value in values.items() if value})


class StepReader:
    def __init__(self, root: Element, data: DataModel, faults: Faults) -> None:
        self.data = data
        self.faults = faults
        self.cancellable: dict[str, dict[str, None]] = defaultdict(dict)
        """The delayed events of each send id. An event with no delay cannot be canceled."""
        for send in root.descendants("send"):
            if send.get("id"):
                events = self.cancellable[send.get("id")]
                if self.delay(send):
                    events[self.event(send)] = None
                if len(events) > MOST_EVENTS_OF_AN_ID:
                    sentence = f"more than the limit of {MOST_EVENTS_OF_AN_ID} events share this id"
                    raise faults.refusal(send.place, sentence)

    def blocks(self, blocks: Iterable[Element]) -> LocatedList:
        """An error skips the rest of its own block, as it does of a sequence, but not the next block."""
        steps: list[Placed] = []
        for block in blocks:
            inside = self.steps(block.children)
            if any(_may_fail(step) for step, _ in inside[:-1]):
                inside = [(mapping(block.place, {"sequence": LocatedList(inside)}), block.place)]
            steps += inside
        return LocatedList(steps)

    def steps(self, elements: Iterable[Element]) -> list[Placed]:
        return [
            (mapping(element.place, {word: arguments}), element.place)
            for element in elements
            for word, arguments in self.step(element)
        ]

    def step(self, element: Element) -> Iterator[tuple[str, Any]]:
        match element.tag:
            case "raise":
                yield "raise", self.event(element)
            case "send":
                yield self.send(element)
            case "cancel":
                yield from self.cancel(element)
            case "log":
                yield "log", self.log(element)
            case "if":
                yield from (entry for step, _ in self.branches(element) for entry in step.items())
            case "assign":
                if not (element.get("expr") or "".join(element.text).strip()):
                    self.faults.add(element.place, '<assign> needs "expr"')
                key, value = self.data.location(element) or "", self.data.value_in(element)
                yield "set", mapping(element.place, {key: written(value)})

    def fixed(self, element: Element, attribute: str) -> str:
        """Return an attribute, which may also be written as an expression that is only text."""
        computed = f"{attribute}expr"
        if not element.get(computed):
            return element.get(attribute)
        value = self.data.expression(element, computed, label="")
        if element.get(attribute):
            self.faults.add(element.place, f'<{element.tag}> takes "{attribute}" or "{computed}", not both')
        elif not value.is_literal:
            self.faults.add(element.place, f'"{computed}" is not supported, unless it is fixed text')
        return str(value.literal).strip() if isinstance(value.literal, str) else "0s"

    def event(self, element: Element) -> str:
        name = self.fixed(element, "event")
        if len(name.split()) != 1:
            self.faults.add(element.place, f'<{element.tag}> needs the name of one "event"')
        return name

    def delay(self, send: Element) -> float:
        text = self.fixed(send, "delay")
        if found := _DELAY.fullmatch(text.lower()):
            return float(Decimal(found[1] + (found[2] or "")) * _SECONDS[found[3]])  # type: ignore[operator]
        if text not in ("", "0"):
            self.faults.add(send.place, f'a delay is written like "1.5s" or "300ms", not "{text[:40]}"')
        return 0.0

    def send(self, send: Element) -> tuple[str, Any]:
        name, delay, target = self.event(send), self.delay(send), send.get("target")
        if send.get("type") not in _OWN_PROCESSOR:
            self.faults.add(send.place, f'<send> with type="{send.get("type")}" is not supported')
        if target not in ("", _INTERNAL):
            self.faults.add(send.place, f'<send> to target="{target}" is not supported, only to itself')
        if target == _INTERNAL and delay:
            self.faults.add(send.place, f'<send> to "{_INTERNAL}" cannot have a delay')
        if not delay:
            return "raise" if target else "send", name
        return "send", filled(send.place, name=name, delay=delay, request=_literally(send.get("id")))

    def cancel(self, cancel: Element) -> Iterator[tuple[str, Any]]:
        wanted = cancel.get("sendid")
        if wanted not in self.cancellable and "sendidexpr" not in cancel.attributes:
            hint = did_you_mean(wanted, self.cancellable)
            self.faults.add(cancel.place, f'<cancel> names no <send>: none has the id "{wanted}"{hint}')
        for name in self.cancellable.get(wanted, ()):
            yield "cancel", filled(cancel.place, name=name, request=_literally(wanted))

    def log(self, log: Element) -> Any:
        label = log.attributes.get("label", "")
        if not log.get("expr"):
            return _literally(label)
        label = f"{label.rstrip(': ')}: " if label.strip() else ""
        return written(self.data.expression(log, "expr", label=label))

    def branches(self, first: Element) -> list[Placed]:
        """Each `<elseif>` becomes an `if` inside the `else` of the one before."""
        branches: list[tuple[Element, list[Element]]] = [(first, [])]
        for child in first.children:
            if child.tag not in ("elseif", "else"):
                branches[-1][1].append(child)
            elif branches[-1][0].tag == "else":
                self.faults.add(child.place, f"<{child.tag}> cannot come after <else>")
            else:
                branches.append((child, []))
        steps: list[Placed] = []
        for head, body in reversed(branches):
            inside = self.steps(body)
            steps = inside if head.tag == "else" else self.branch(head, inside, otherwise=steps)
        return steps

    def branch(self, head: Element, then: list[Placed], otherwise: list[Placed]) -> list[Placed]:
        if not head.get("cond"):
            self.faults.add(head.place, f'<{head.tag}> needs "cond"')
            return []
        when, place, steps = self.data.guard(head), head.place, []
        if not (then or otherwise):
            return []
        if draws(head):
            steps.append({"set": mapping(place, {self.data.outcome: f"=true if ({when}) else false"})})
            when = self.data.outcome
        steps.append({"if": filled(place, when=when, then=_as_one(then), **{"else": _as_one(otherwise)})})
        return [(mapping(place, step), place) for step in steps]


def _as_one(steps: list[Placed]) -> Any:
    return steps[0][0] if len(steps) == 1 else LocatedList(steps)


def _literally(text: str) -> str:
    return f"={text!r}" if text.startswith("=") else text


def _may_fail(step: dict[str, Any]) -> bool:
    """Only working out a value can go wrong."""
    ((word, arguments),) = step.items()
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    return word == "if" or any(isinstance(value, str) and value.startswith("=") for value in values)
