"""Finds where a scenario names its assets' parts, and tells what those names have become after an edit."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, NamedTuple, TypeAlias

from ...model.outline import is_on_path
from ...scenarios.cast_steps import EVERYONE
from ...scenarios.story import SOLO
from ..data import Address, name_in
from ..outline import Outline
from ..references import match_instances, message_after, moved, names_after
from .overrides import Refactoring

_Meaning: TypeAlias = Literal["place", "start", "action", "value", "event", "message"]

_SETTINGS: dict[str, _Meaning] = {"start_in": "start", "stand_ins": "action"}
_SETTINGS_BY_NAME: dict[str, _Meaning] = {"given": "value", "agent": "value", "durations": "action"}
_STEPS: dict[str, dict[str, _Meaning]] = {
    "send": {"name": "message"},
    "finish": {"action": "action", "on": "message"},
    "fail": {"action": "action", "on": "message"},
    "expect": {
        **dict.fromkeys(("in", "not_in"), "place"),
        **dict.fromkeys(("running", "not_running"), "action"),
        **dict.fromkeys(("events", "no_events"), "event"),
    },
}
"""The keys of each step that take names. A step that is not a mapping gives the first of them."""
_EVENTS: dict[str, _Meaning] = {"enter": "place", "exit": "place", "start": "action", "stop": "action"}
_ABOUT_ALL = ("not_in", "not_running", "no_events", "stand_ins")


class Name(NamedTuple):
    meaning: _Meaning
    at: Address
    text: str
    is_key: bool = False
    member: str = SOLO
    everyone: Address | None = None
    """Where the `all` of a cast is, if it stands under one."""

    @property
    def is_about_all(self) -> bool:
        """Whether a name that meant several parts becomes a name for each."""
        return (self.at[-2] if isinstance(self.at[-1], int) else self.at[-1]) in _ABOUT_ALL


def names_in(data: Any, cast: list[str]) -> Iterator[Name]:
    def by_member(
        find: Callable[[str, Any, Address], Iterator[Name]], word: str, value: Any, at: Address
    ) -> Iterator[Name]:
        if SOLO in cast:
            yield from find(word, value, at)
        for key, own in () if SOLO in cast else _entries(value):
            everyone = (*at, key) if key == EVERYONE else None
            for member in (each for each in cast if everyone or each == key):
                yield from (
                    name._replace(member=member, everyone=everyone) for name in find(word, own, (*at, key))
                )

    def in_steps(steps: Any, at: Address) -> Iterator[Name]:
        for index, inner in enumerate(steps if isinstance(steps, list) else ()):
            yield from in_steps(inner, (*at, index))
        for word, value in _entries(steps):
            yield from by_member(_in_step, word, value, (*at, word))

    stories = [(("stories", name), story) for name, story in _entries(data.get("stories"))]
    for at, story in [((), data), *stories]:
        yield from in_steps(story if isinstance(story, list) else None, at)
        for word, value in _entries(story):
            is_steps = word == "steps"
            yield from (
                in_steps(value, (*at, word)) if is_steps else by_member(_in_setting, word, value, (*at, word))
            )


def _in_setting(word: str, value: Any, at: Address) -> Iterator[Name]:
    if word in _SETTINGS:
        yield from _values(_SETTINGS[word], value, at)
    elif word in _SETTINGS_BY_NAME:
        yield from _keys(_SETTINGS_BY_NAME[word], value, at)


def _in_step(word: str, value: Any, at: Address) -> Iterator[Name]:
    if word == "set":
        yield from _keys("value", value, at)
    elif word in _STEPS and not isinstance(value, dict):
        yield from _values(next(iter(_STEPS[word].values())), value, at)
    for key, given in _entries(value) if word in _STEPS else ():
        if key in _STEPS[word]:
            yield from _values(_STEPS[word][key], given, (*at, key))
        elif key == "blackboard":
            yield from _keys("value", given, (*at, key))


def _values(meaning: _Meaning, value: Any, at: Address) -> Iterator[Name]:
    for index, item in enumerate(value if isinstance(value, list) else ()):
        yield from _values(meaning, item, (*at, index))
    for kind, name in _entries(value) if meaning == "event" else ():
        yield from _values(_EVENTS.get(kind, "message"), name, (*at, kind))
    if text := name_in(value):
        yield Name(meaning, at, text)


def _keys(meaning: _Meaning, value: Any, at: Address) -> Iterator[Name]:
    return (Name(meaning, (*at, key), key, is_key=True) for key, _ in _entries(value))


def _entries(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


class Renaming:
    """Tells what the names that a story has for an asset's parts have become."""

    def __init__(
        self, change: Refactoring, whole: Any, kinds: Mapping[str, object], nodes: Mapping[str, str]
    ) -> None:
        """`nodes` has the new name of an action that was renamed."""
        self._before, self._after = Outline(change.whole, kinds), Outline(whole, kinds)
        moves: dict[Address, Address] = {}
        for old, new in change.moves if change.edit["do"] != "lift" else ():
            moves = {at: moved(to, {old: new}) for at, to in moves.items()}
            moves.setdefault(old, new)
        self._counterparts = match_instances(self._before.instances, self._after, moves)
        self._paths = {old.path: new.path for old, new in self._counterparts.items() if old.kind != "machine"}
        self._values = {
            str(at[1]): str(to[1]) for at, to in moves.items() if at[:-1] in (("inputs",), ("blackboard",))
        }
        self._nodes = nodes

    def of(self, meaning: _Meaning, text: str) -> list[str]:
        match meaning:
            case "start" if text in self._paths:
                return [self._paths[text]]
            case "place" | "start":
                return names_after(self._before, self._after, self._counterparts, text)
            case "action":
                return self._action(text)
            case "value":
                return [self._values.get(text, text)]
            case "event" if len(words := text.split(maxsplit=1)) == 2:
                names = self.of(_EVENTS.get(words[0], "message"), words[1])
                return [text] if names == words[1:] else [f"{words[0]} {name}" for name in names]
        return [message_after(self._before, self._counterparts, text)]

    def _action(self, text: str) -> list[str]:
        """An action goes by its id, or by its word or name after any stretch of its path."""
        path, mark, position = text.partition("#")
        if mark:
            return [f"{self._paths.get(path, path)}#{self._nodes.get(position, position)}"]
        place, _, word = text.rpartition("/")
        word = self._nodes.get(word, word)
        if not place:
            return [word]
        having = {
            each.path
            for part in self._before.parts.values()
            for each in part.appearances
            if part.name == word
        }
        around = [old for old in having or self._paths if is_on_path(place, old) and old in self._paths]
        if all(is_on_path(place, self._paths[old]) for old in around):
            return [f"{place}/{word}"]
        names = self.of("place", place)
        fitting = [name for name in names if any(is_on_path(name, self._paths[old]) for old in around)]
        # A state that has left its layer is named by itself.
        left = [
            old for old in sorted(around) if not any(is_on_path(name, self._paths[old]) for name in fitting)
        ]
        return [f"{name}/{word}" for name in (*fitting, *(self._paths[old] for old in left))]
