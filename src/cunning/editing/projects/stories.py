"""Makes a scenario follow a rename or a move in its asset."""

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from ...model.outline import is_on_path
from ...scenarios import ScenarioReport
from ...scenarios.suite import play_files
from ..asset_file import real_path
from ..data import Address, name_in, value_at
from ..document import Document
from ..outline import Outline
from ..pieces import Piece
from ..references import match_instances, message_after, moved, names_after
from .overrides import Refactoring
from .project import Project

_Meaning: TypeAlias = Literal["place", "start", "action", "value", "event", "message"]

_SETTINGS: dict[str, _Meaning] = {"start_in": "start", "stand_ins": "action"}
_SETTINGS_BY_NAME: dict[str, _Meaning] = {"given": "value", "durations": "action"}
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
"""Where a name that meant several parts becomes a name for each."""


class _Name(NamedTuple):
    meaning: _Meaning
    at: Address
    text: str
    is_key: bool = False


def play(project: Project, scenarios: list[Path], *, with_code: bool, only: str = "") -> ScenarioReport:
    """Play stories as they would go if everything were saved."""
    report, load = ScenarioReport(), functools.cache(functools.partial(project.load, with_code=with_code))
    texts = {path: project.any_text(path) for path in scenarios}
    play_files(report, texts, lambda path: load(real_path(path)), only)
    return report


def follow_in_scenario(
    before: Project, after: Project, path: Path, changes: Mapping[Path, Refactoring]
) -> tuple[str, list[str]]:
    """Return the scenario's new text, and notes."""
    asset, data = before.head(path).base, before.own(path)
    assert asset is not None
    renaming = _Renaming(changes[asset], after.whole(asset), after.file(asset).kinds)
    wanted = {
        name: new for name in _names_in(data) if (new := renaming.of(name.meaning, name.text)) != [name.text]
    }
    if not wanted:
        return after.any_text(path), []
    text = after.text(path)
    places = Document(text, str(path)).places
    # What an alias leads to is changed at its anchor, which comes first.
    written = {place: at for at, place in reversed(places.items())}
    unique: dict[Address, tuple[_Name, list[str]]] = {}
    for name, new in wanted.items():
        unique.setdefault(written[places[name.at]], (name, new))
    chosen = {at: new if _is_about_all(name) else new[:1] for at, (name, new) in unique.items()}
    keys = {at for at, (name, _) in unique.items() if name.is_key}

    def progress(at: Address, name: str) -> tuple[int, ...]:
        tried = after.with_texts({path: _rewritten(text, path, chosen | {at: [name]}, keys)})
        stories = play(tried, [path], with_code=False).as_data()["stories"]
        failures = [story["failure"] for story in stories if story["failure"]]
        return (
            len(stories),
            -len(failures),
            *(sum(each[key] or 0 for each in failures) for key in ("tick", "line")),
        )

    notes = []
    for at, (name, new) in unique.items():
        if new[1:] and not _is_about_all(name):
            chosen[at] = [max(new, key=functools.partial(progress, at))]
            notes.append(f'In {before.name(path)}, "{name.text}" meant several parts; check its stories.')
    return _rewritten(text, path, chosen, keys), notes


def _is_about_all(name: _Name) -> bool:
    key = name.at[-2] if isinstance(name.at[-1], int) else name.at[-1]
    return key in _ABOUT_ALL


def _rewritten(text: str, path: Path, names: Mapping[Address, list[str]], keys: set[Address]) -> str:
    document = Document(text, str(path))
    document.rewrite({at: new[0] for at, new in names.items() if at not in keys})
    # From the end and the inside, so that the addresses of those still to change stay right.
    for at in sorted(names, key=lambda at: [(isinstance(step, str), step) for step in at], reverse=True):
        first, *others = names[at]
        if at in keys:
            document.rename_key(at, first)
        elif others and isinstance(at[-1], str):
            document.replace(at, Piece(names[at]))
        else:
            if value_at(document.data, at) != first:
                document.replace(at, Piece(first))
            for offset, other in enumerate(others, 1):
                document.insert((*at[:-1], int(at[-1]) + offset), Piece(other))
    document.confirm()
    return document.text


def _names_in(data: Any) -> Iterator[_Name]:
    yield from _in_settings(data, ())
    for name, story in _entries(data.get("stories")):
        at = ("stories", name)
        if isinstance(story, dict):
            yield from _in_settings(story, at)
            yield from _in_step(story.get("steps"), (*at, "steps"))
        else:
            yield from _in_step(story, at)


def _in_settings(settings: dict[str, Any], at: Address) -> Iterator[_Name]:
    for word, value in settings.items():
        if word in _SETTINGS:
            yield from _values(_SETTINGS[word], value, (*at, word))
        elif word in _SETTINGS_BY_NAME:
            yield from _keys(_SETTINGS_BY_NAME[word], value, (*at, word))


def _in_step(step: Any, at: Address) -> Iterator[_Name]:
    for index, inner in enumerate(step if isinstance(step, list) else ()):
        yield from _in_step(inner, (*at, index))
    for word, value in _entries(step):
        if word == "set":
            yield from _keys("value", value, (*at, word))
        elif word in _STEPS and not isinstance(value, dict):
            yield from _values(next(iter(_STEPS[word].values())), value, (*at, word))
        for key, given in _entries(value) if word in _STEPS else ():
            if key in _STEPS[word]:
                yield from _values(_STEPS[word][key], given, (*at, word, key))
            elif key == "blackboard":
                yield from _keys("value", given, (*at, word, key))


def _values(meaning: _Meaning, value: Any, at: Address) -> Iterator[_Name]:
    for index, item in enumerate(value if isinstance(value, list) else ()):
        yield from _values(meaning, item, (*at, index))
    for kind, name in _entries(value) if meaning == "event" else ():
        yield from _values(_EVENTS.get(kind, "message"), name, (*at, kind))
    if text := name_in(value):
        yield _Name(meaning, at, text)


def _keys(meaning: _Meaning, value: Any, at: Address) -> Iterator[_Name]:
    return (_Name(meaning, (*at, key), key, is_key=True) for key, _ in _entries(value))


def _entries(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


class _Renaming:
    """Tells what the names that a story has for an asset's parts have become."""

    def __init__(self, change: Refactoring, whole: Any, kinds: Mapping[str, object]) -> None:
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
        self._nodes: dict[str, str] = {}
        at = tuple(change.edit["at"]) if change.edit["do"] == "set" else ()
        if (part := self._before.parts.get(at[:-2])) and part.kind == "node":
            self._nodes[str(name_in(value_at(change.whole, at)))] = str(name_in(value_at(whole, at)))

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
