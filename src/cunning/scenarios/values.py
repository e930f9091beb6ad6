"""Reads the values in a scenario, against the archetype that it is about."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ..expressions import Type, did_you_mean
from ..model import Accept, Invite, Node
from ..model.advice import unknown_key
from ..model.definition import Field
from ..model.faults import Place
from ..model.leaves import GROUP_PREFIX, Broadcast, Send
from ..model.located import entries, items
from ..model.reading import INVALID, Nesting, Reading, brief
from ..model.shapes import Raw, Value
from ..model.value_reader import ValueReader
from ..runtime import Archetype
from .harness import objection
from .names import Vocabulary
from .story import EVENT_KINDS

Read: TypeAlias = Callable[[str, Any, Place], Any]
"""Takes a key, its value and the value's place. It gives `INVALID` once it has reported a fault."""

_SENDERS: dict[str, tuple[type[Node], ...]] = {
    "send": (Send,),
    "broadcast": (Broadcast,),
    "invite": (Invite,),
    "meet": (Invite, Accept),
}
_FRACTION = re.compile(r"([0-9]{1,9}) ?/ ?([1-9][0-9]{0,8})")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")


class Values:
    def __init__(self, archetype: Archetype, reading: Reading) -> None:
        self.archetype = archetype
        self.known = Vocabulary(archetype)
        self.reading = reading
        self.notes: list[tuple[str, Any, Place]] = []
        """What was set, with the method of `Unread` that is to check it once all the stories are known."""
        self.fault = self.reading.fault
        self._reader = ValueReader(self.reading)

    def keys(self, owner: str, readers: Mapping[str, Read], value: Any, place: Place) -> dict[str, Any]:
        """Read a mapping. Faulty keys are left out."""
        found = {}
        for word, given, key_place, at in entries(value, place):
            self.reading.count_values(at)
            if word not in readers:
                self.fault(key_place, unknown(owner, word, given, readers))
            elif (result := readers[word](word, given, at)) is not INVALID:
                found[word] = result
        return found

    def plain(self, word: str, value: Any, place: Place) -> Any:
        data = self._reader.plain(value, place, Nesting())
        if isinstance(data, dict | list):
            self.notes.append(("value", data, place))
        return data

    def noted(self, kind: str, read: Read) -> Read:
        def read_and_note(word: str, value: Any, place: Place) -> Any:
            if (name := read(word, value, place)) is not INVALID:
                self.notes.append((kind, name, place))
            return name

        return read_and_note

    def name(self, word: str, value: Any, place: Place) -> Any:
        self.reading.count_values(place)
        return value if isinstance(value, str) and value.strip() else self._reader.name(word, value, place)

    def checked(self, why_not: Callable[[str], str | None]) -> Read:
        def read(word: str, value: Any, place: Place) -> Any:
            name = self.name(word, value, place)
            return self.fault(place, why) if name is not INVALID and (why := why_not(name)) else name

        return read

    def many(self, read: Read) -> Read:
        def read_all(word: str, value: Any, place: Place) -> Any:
            results = tuple(read(word, item, at) for item, at in items(value, place))
            return INVALID if INVALID in results else results

        return read_all

    def literal(self, shape: Value) -> Read:
        def read(word: str, value: Any, place: Place) -> Any:
            if isinstance(value, str) and (hint := _typo_hint(value, shape.type)):
                return self.fault(place, f'"{word}" must be {shape.type.noun}, not {brief(value)}{hint}')
            return self._reader.value(shape, word, value, place, Nesting())

        return read

    def whole(self, least: int | None = None) -> Read:
        return self.literal(Value(Type.INT, dynamic=False, least=least))

    def flag(self, word: str, value: Any, place: Place) -> Any:
        return self.literal(Value(Type.BOOL, dynamic=False))(word, value, place)

    def seconds(self, word: str, value: Any, place: Place) -> Any:
        if isinstance(value, str) and (fraction := _FRACTION.fullmatch(value)):
            return int(fraction[1]) / int(fraction[2])
        seconds = self.literal(Value(Type.FLOAT, dynamic=False, least=0))(word, value, place)
        return self.fault(place, f'"{word}" must be a finite time') if seconds == math.inf else seconds

    def by_name(self, read_name: Read, read_value: Read) -> Read:
        def read(word: str, value: Any, place: Place) -> Any:
            if not isinstance(value, Mapping):
                hint = 'YAML needs a space after ":"' if ":" in brief(value) else "write {name: value}"
                return self.fault(place, f'"{word}" takes names and values, not {brief(value)}; {hint}')
            found = {}
            for key, given, key_place, at in entries(value, place):
                if given is None and ":" in str(key):
                    self.fault(key_place, f'"{key}" has no value; YAML needs a space after ":"')
                elif (name := read_name(word, key, key_place)) is not INVALID:
                    found[name] = read_value(name, given, at)
            return {name: result for name, result in found.items() if result is not INVALID}

        return read

    def settings(self, word: str, value: Any, place: Place) -> Any:
        """Read values for inputs, blackboard entries and functions."""
        read_name = self.checked(lambda name: objection(self.archetype, name, None))
        return self.by_name(self.noted("setting", read_name), self._setting)(word, value, place)

    def entries(self, word: str, value: Any, place: Place) -> Any:
        """Read what blackboard entries should hold, which may be outside their ranges."""
        return self.by_name(self.checked(self._why_no_entry), self._typed)(word, value, place)

    def event(self, word: str, value: Any, place: Place) -> Any:
        if isinstance(value, Mapping) and len(value) == 1:
            ((kind, name),) = value.items()
        elif isinstance(value, str) and len(parts := value.split(maxsplit=1)) == 2:
            kind, name = parts
        else:
            return self.fault(place, f'an event is a kind and a name, as in "enter Idle", not {brief(value)}')
        if kind not in EVENT_KINDS:
            hint = did_you_mean(kind, EVENT_KINDS, f"the kinds are {', '.join(EVENT_KINDS)}")
            return self.fault(place, f'there is no kind of event "{kind}"{hint}')
        check: dict[str, Callable[[str], str | None]] = dict.fromkeys(("enter", "exit"), self.known.place)
        check["message"] = self.known.message
        check |= dict.fromkeys(_SENDERS, lambda name: self.known.sent(name, *_SENDERS[kind]))
        name = self.checked(check.get(kind, self.known.action))(word, name, place)
        return name if name is INVALID else f"{kind} {name}"

    def _setting(self, name: str, value: Any, place: Place) -> Any:
        value = self._typed(name, value, place)
        why = None if value is INVALID else objection(self.archetype, name, value)
        return self.fault(place, why) if why else value

    def _typed(self, name: str, value: Any, place: Place) -> Any:
        declared = self.archetype.inputs.get(name) or self.archetype.blackboard.get(name)
        if declared is not None and declared._known_type is Type.STR and Type.of(value) in _NUMBERS:
            return self.name(name, value, place)
        # Nothing declares what a function gives, so text that looks like a typo is taken for one.
        wanted = [declared._known_type] if declared else [Type.FLOAT, Type.BOOL]
        for kind in wanted if isinstance(value, str) else ():
            if (declared or not value.strip("-").isdigit()) and (hint := _typo_hint(value, kind)):
                return self.fault(place, f'"{name}" must be {kind.noun}, not {brief(value)}{hint}')
        return self.plain(name, value, place)

    def _why_no_entry(self, name: str) -> str | None:
        known = self.archetype.blackboard
        if name in known or name.startswith(GROUP_PREFIX):
            return None
        hint = did_you_mean(name, known, f"it has {', '.join(list(known)[:20]) or 'none'}")
        return f'{self.archetype.name} has no blackboard entry "{name}"{hint}'


_NUMBERS = (Type.INT, Type.FLOAT)


def unknown(owner: str, word: object, value: object, known: Mapping[str, object] | tuple[str, ...]) -> str:
    fields = {key: Field(key, Raw(), required=False, positional=True) for key in known}
    return unknown_key(owner, word, value, fields, is_key=True)


def _typo_hint(text: str, wanted: Type) -> str:
    if wanted in _NUMBERS and _DECIMAL_COMMA.fullmatch(text):
        return f"; this seems to have a decimal comma, so write {text.replace(',', '.')}"
    if wanted in _NUMBERS and re.fullmatch(r"-?[\d.]+ ?[a-z]*", text):
        return "; write the bare number, with no quotes or unit"
    if wanted is Type.BOOL and text.casefold() in ("yes", "no", "on", "off"):
        return "; write true or false"
    return ""
