"""Turns the values that a run holds into plain JSON data, and back."""

import collections
import contextlib
import math
import numbers
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from ...expressions.arithmetic import is_boolean
from ...expressions.contacts import Clock, Contact, Sighting
from ...expressions.identity import key_of
from ..core.messages import Message
from .contacts import RestoredContacts

Encode: TypeAlias = Callable[[Any], Any]
Decode: TypeAlias = Callable[[Any], Any]

DEEPEST_VALUE = 200
MUTABLE = (dict, list, set, collections.deque)
_TAG = "$"
_COLLECTIONS: dict[str, type] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_MESSAGE_FIELDS = ("name", "data", "sender", "request", "failed", "flags", "delay", "_due", "_sent_in")


class SaveError(ValueError):
    """A save cannot be written, or cannot be read. Nothing has changed."""


@contextlib.contextmanager
def damage_as_error() -> Iterator[None]:
    """Turn whatever a save's damage leads to into a `SaveError`."""
    try:
        yield
    except SaveError:
        raise
    except KeyError as error:
        raise SaveError(f"this save is damaged: it lacks or does not know {error}") from error
    except (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError) as error:
        raise SaveError(f"this save is damaged: {error}") from error


def tagged(kind: str, value: object) -> dict[str, Any]:
    return {_TAG: kind, "value": value}


def looks_like_a_thing(value: object) -> bool:
    """Tell whether a dict has the marks of a game object, where nothing else says that it is one."""
    return type(value) is dict and (value.get("id") is not None or "position" in value)


class Packer:
    """JSON's own values stay as they are. Any other is `{"$": kind, "value": ...}`."""

    def __init__(self, encode: Encode | None) -> None:
        self.encode = encode
        self.things: dict[int, object] = {}
        """By their `id`: the dicts that are game objects, not plain data."""

    def reference_to(self, value: object, place: str) -> Any:
        """Return what stands for something that the game will still have when it loads, or else `None`."""
        return self.pack_game_object(value, place) if id(value) in self.things else None

    def pack(self, value: Any, place: str, depth: int = 0) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, str):
            return value
        if kind is float:
            return value if math.isfinite(value) else tagged("float", repr(value))
        if (reference := self.reference_to(value, place)) is not None:
            return reference
        return self.pack_by_value(value, place, depth)

    def pack_by_value(self, value: Any, place: str, depth: int = 0) -> Any:
        kind = type(value)
        if depth > DEEPEST_VALUE:
            raise SaveError(
                f"cannot save {place[:200]}: it holds itself, or nests deeper than {DEEPEST_VALUE} levels"
            )
        if kind is dict and _TAG not in value and all(type(key) is str for key in value):
            return {key: self.pack(item, f"{place}.{key}", depth + 1) for key, item in value.items()}
        if kind in (list, tuple, set, frozenset, dict, collections.deque, Message):
            return self._pack_collection(value, place, depth + 1)
        if kind is Contact:
            sighting = value._sighting
            things = [
                self.pack_thing(each, f"the contact in {place}") for each in (value._observer, value.thing)
            ]
            facts = [list(sighting.position), sighting.time, sighting.clock.now]
            return tagged("contact", [*things, *self.pack(facts, place)])
        if kind.__module__ == "numpy" and (is_boolean(value) or isinstance(value, numbers.Real)):
            return self.pack(value.item(), place, depth)
        return self.pack_game_object(value, place)

    def pack_thing(self, thing: object, place: str) -> Any:
        """Pack what is known to be the game's own, so that a dict is not copied."""
        if type(thing) is dict:
            self.things[id(thing)] = thing
        return self.pack(thing, place)

    def pack_game_object(self, value: object, place: str) -> Any:
        encoded = self._ask_game(value, place)
        return tagged("game", Packer(None).pack(encoded, f"what encode gave for {place}"))

    def _pack_collection(self, value: Any, place: str, depth: int) -> Any:
        kind = type(value)
        if kind is Message:
            if type(value.sender) is dict:
                self.things[id(value.sender)] = value.sender
            return tagged(
                "message", [self.pack(getattr(value, n), f"{place}.{n}", depth) for n in _MESSAGE_FIELDS]
            )
        items = [
            self.pack(item, f"{place}[{at}]", depth)
            for at, item in enumerate(value.items() if kind is dict else value)
        ]
        if kind in (set, frozenset):
            items.sort(key=repr)
        if kind is list:
            return items
        return tagged(kind.__name__, [items, value.maxlen] if kind is collections.deque else items)

    def _ask_game(self, value: object, place: str) -> Any:
        kind, is_own = type(value).__name__, type(value) in MUTABLE
        fact = (
            f"this {kind} is the game's own and is never copied" if is_own else f"a {kind} is not plain data"
        )
        sentence = f"cannot save {place}: {fact}"
        if self.encode is None:
            raise SaveError(f"{sentence}; pass encode= to give plain data for it, such as an id")
        try:
            encoded = self.encode(value)
        except Exception as error:
            raise SaveError(f"{sentence}, and encode raised {error!r}") from error
        if encoded is None or encoded is value:
            raise SaveError(f"{sentence}, and encode gave nothing for it")
        return encoded


class Unpacker:
    def __init__(self, decode: Decode | None) -> None:
        self.decode = decode
        self.agent: object = None
        self.members: dict[int, object] = {}
        self.find: Callable[[str, int, Any], Any] = lambda name, number, copy: copy
        """Finds a part of an input, or of a blackboard default, by its number there and a copy of it."""
        self.places: dict[int, Any] = {}
        """By the `id` of an input's value, which many brains may share: where its parts are."""
        self.archetypes: list[Any] = []
        """A director's. A brain may hold a contact of an agent of another kind."""
        self.contacts = RestoredContacts()
        self.find_contact: Callable[[Contact], Contact] = lambda copy: copy
        self._decoded: dict[str, Any] = {}

    def unpack(self, data: Any) -> Any:
        if isinstance(data, list):
            return [self.unpack(item) for item in data]
        if not isinstance(data, dict):
            return data
        if _TAG not in data:
            return {key: self.unpack(item) for key, item in data.items()}
        kind, value = data[_TAG], self.unpack(data["value"])
        match kind:
            case "float":
                return float(value)
            case "agent":
                return self.agent
            case "dict":
                return dict(value)
            case "deque":
                return collections.deque(*value)
            case "message":
                return _message(value)
            case "game":
                if repr(value) not in self._decoded:
                    self._decoded[repr(value)] = self._ask_game(value)
                return self._decoded[repr(value)]
            case "contact":
                return self.find_contact(_contact(value))
            case "member":
                return self.members[value]
            case "input":
                return self.find(*value)
        return _COLLECTIONS[kind](value)

    def _ask_game(self, value: object) -> Any:
        if self.decode is None:
            raise SaveError(
                f"this save holds game objects, such as {value!r}; pass decode= to find them again"
            )
        try:
            return self.decode(value)
        except Exception as error:
            raise SaveError(f"decode raised {error!r} for {value!r}") from error


def _message(fields: list[Any]) -> Message:
    message = Message("")
    for name, value in zip(_MESSAGE_FIELDS, fields, strict=True):
        setattr(message, name, value)
    expect(message.name, str, "a message's name")
    expect(message._sent_in, int, "a message's tick")
    expect_time(message.delay, "a message's delay")
    expect_time(message._due, "a message's time")
    return message


def _contact(fields: list[Any]) -> Contact:
    observer, thing, position, time, now = formed(
        fields, (object, object, [float], float, float), "a contact"
    )
    expect_time(now - time, "a contact's age")
    sighting = Sighting(thing, key_of(thing), tuple(position), time, Clock(now), is_forgotten=True)
    return Contact(observer, sighting, ())


def expect(value: Any, kind: Any, what: str) -> Any:
    """Return a value from a save, if it has the type that it must."""
    if not isinstance(value, kind):
        raise SaveError(f"this save is damaged: {what} cannot be {value!r:.60}")
    if kind is not object and isinstance(value, int) and abs(value) > sys.float_info.max:
        raise SaveError(f"this save is damaged: {what} is too large a number")
    return value


def formed(value: Any, form: Any, what: str) -> Any:
    """Check a value against a type, a list of one form for any number of items, or a tuple of forms."""
    if not isinstance(form, list | tuple):
        return expect(value, form, what)
    forms = form if isinstance(form, tuple) else form * len(expect(value, list, what))
    return [formed(item, each, what) for item, each in zip(expect(value, list, what), forms, strict=True)]


def expect_time(value: Any, what: str) -> float:
    if not 0 <= expect(value, int | float, what) < math.inf:
        raise SaveError(f"this save is damaged: {what} cannot be {value!r}")
    return float(value)
