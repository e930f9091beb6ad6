"""Reads a scenario's file, and finds every fault in it before a story is played."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..expressions import did_you_mean
from ..expressions.suggestions import closest
from ..formats.documents import LARGEST_FILE, check_version, path_in
from ..formats.yaml_text import parse_yaml
from ..model.calls import Call
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping, entries
from ..model.reading import INVALID, TOO_DEEP, brief
from ..runtime import Archetype
from .steps import StepReader
from .story import MOST_TICKS, Story, most_ticks
from .stubs import is_called
from .values import Read, Values

SCENARIO_FORMAT = 1
VERSION_KEY = "cunning_scenario"
MOST_STORIES = 2_000
MOST_TICKS_IN_A_FILE = 1_000_000
_OWN_KEYS = (VERSION_KEY, "asset", "define", "stories")
_MERGED = ("given", "durations", "agent")
_HOW_TO_SUPPLY = "pass its module with --actions, or in pytest's cunning_actions"


def read_scenario(
    path: Path, source: Archetype | Callable[[Path], Archetype], text: str | None = None
) -> tuple[Archetype, list[Story]]:
    """Return the archetype and the stories, or raise a `DefinitionError`.

    `source` loads the asset that the file names, or is the archetype to use in its place. With the file's
    `text`, nothing here looks at the disk, and `source` reports an asset that is missing.
    """
    faults, place = Faults(), Place(str(path), 1, 1)
    document = _parsed(path, text, place, faults)
    if isinstance(source, Archetype):
        archetype = source
    else:
        archetype = source(_asset(path, document, place, faults, must_exist=text is None))
    try:
        stories = _StoryReader(Values(archetype, faults)).stories(document, place)
    except RecursionError:
        raise faults.refusal(place, TOO_DEEP) from None
    faults.raise_any()
    return archetype, stories


def _parsed(path: Path, text: str | None, place: Place, faults: Faults) -> LocatedMapping:
    try:
        with path.open("rb") if text is None else io.BytesIO(text.encode(errors="replace")) as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise faults.refusal(Place(str(path)), f"cannot be read: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise faults.refusal(place, f"this scenario is larger than the limit of {LARGEST_FILE:,} bytes")
    document = parse_yaml(data, str(path), faults)
    form = f'a scenario is a mapping with "{VERSION_KEY}: {SCENARIO_FORMAT}", "asset" and "stories"'
    if not isinstance(document, LocatedMapping):
        raise faults.refusal(place, f"{form}, not {brief(document)}")
    if "root" in document and "stories" not in document:
        raise faults.refusal(place, f"this is an asset; {form}")
    if VERSION_KEY in document:
        check_version(document, VERSION_KEY, SCENARIO_FORMAT, "scenario", faults)
    for key in (VERSION_KEY, "asset", "stories"):
        if key not in document and (typo := closest(key, map(str, document.keys() - {*_OWN_KEYS, "agent"}))):
            at = document.key_places.get(typo, place)
            raise faults.refusal(at, f'a scenario has no key "{typo}"; did you mean "{key}"?')
    if VERSION_KEY not in document:
        faults.add(place, f'a scenario begins with its format version, "{VERSION_KEY}: {SCENARIO_FORMAT}"')
    return document


def _asset(path: Path, document: LocatedMapping, place: Place, faults: Faults, *, must_exist: bool) -> Path:
    name, place = document.get("asset"), document.value_places.get("asset", place)
    if not isinstance(name, str) or not name.strip() or "\0" in name:
        raise faults.refusal(place, 'a scenario names the file that it tests, as in "asset: imp.yaml"')
    asset = path_in(path.parent, name)
    try:
        if not must_exist or asset.is_file():
            return asset
        nearby = sorted(other.name for other in asset.parent.glob("*.*") if other != path)
    except OSError:
        nearby = []
    hint = did_you_mean(asset.name, nearby, "the path begins at this scenario's folder")
    raise faults.refusal(place, f'no file "{name[:200]}"{hint}')


class _StoryReader:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._steps = StepReader(values).steps
        self._ticks = 0
        action = values.checked(values.known.action)
        self._settings: dict[str, Read] = {
            "given": values.settings,
            "start_in": values.many(values.checked(values.known.start)),
            "seed": values.whole(),
            "dt": self._dt,
            "durations": values.by_name(action, values.seconds),
            "real_actions": values.flag,
            "stand_ins": values.many(action),
            "agent": values.by_name(values.name, values.plain),
            "setup": values.checked(self._why_no_setup),
            "offset": values.whole(),
            "now": values.seconds,
            "tick": values.whole(0),
        }

    def stories(self, document: LocatedMapping, place: Place) -> list[Story]:
        values, faults = self._values, self._values.reading.faults
        values.reading.check_expanded_size(document, place)
        read_elsewhere: dict[str, Read] = dict.fromkeys(_OWN_KEYS, lambda *_: INVALID)
        defaults = values.keys("a scenario", read_elsewhere | self._settings, document, place)
        written, place = document.get("stories"), document.value_places.get("stories", place)
        if not isinstance(written, Mapping) or not written:
            raise faults.refusal(place, 'a scenario needs "stories", which maps a name to its list of steps')
        if len(written) > MOST_STORIES:
            raise faults.refusal(place, f"this scenario has more than the limit of {MOST_STORIES:,} stories")
        return [self._story(name, body, at, defaults) for name, body, at, _ in entries(written, place)]

    def _story(self, name: Any, body: Any, place: Place, defaults: dict[str, Any]) -> Story:
        values = self._values
        if not isinstance(body, Mapping):
            own = {"steps": self._steps("steps", body, place)}
        elif body.keys() & {"set", "send", "expect"}:
            own = {"steps": values.fault(place, 'steps are a list, so begin each with "- "')}
        else:
            own = values.keys("a story", {"steps": self._steps, **self._settings}, body, place)
            if "steps" not in body and body.keys() <= self._settings.keys():
                values.fault(place, 'a story needs "steps"')
        fields = defaults | {key: value for key, value in own.items() if value is not INVALID}
        fields |= {key: defaults.get(key, {}) | own.get(key, {}) for key in _MERGED}
        story = Story(str(name), place=place, **fields)
        self._check_length(story, place)
        if story.real_actions:
            self._check_code(story, place)
        return story

    def _check_length(self, story: Story, place: Place) -> None:
        ticks, dt = 0, 1.0 if story.takes_turns else story.dt
        for step in story.steps:
            ticks += most_ticks(step, dt)
            if ticks > MOST_TICKS:
                limit = f"the limit of {MOST_TICKS:,} ticks; a larger dt takes fewer"
                self._values.fault(step.place or place, f"this makes the story longer than {limit}")
                return
        self._ticks += ticks
        if self._ticks > MOST_TICKS_IN_A_FILE:
            sentence = f"together, these stories are longer than the limit of {MOST_TICKS_IN_A_FILE:,} ticks"
            raise self._values.reading.faults.refusal(place, sentence)

    def _dt(self, word: str, value: Any, place: Place) -> Any:
        dt = self._values.seconds(word, value, place)
        return self._values.fault(place, '"dt" must be above 0') if dt == 0 else dt

    def _check_code(self, story: Story, place: Place) -> None:
        """An action that was silently stubbed would let a story pass with the game's code untried."""
        nodes = self._values.archetype._blueprint.by_id.values()
        calls = [node for node in nodes if isinstance(node, Call) and node.callee.code is None]
        if missing := {c.word for c in calls if not any(is_called(c, name) for name in story.stand_ins)}:
            sentence = f"real_actions needs the code of {', '.join(sorted(missing))}"
            self._values.fault(place, f'{sentence}; {_HOW_TO_SUPPLY}, or list it under "stand_ins"')

    def _why_no_setup(self, name: str) -> str | None:
        functions = self._values.archetype._blueprint.names.functions
        hint = did_you_mean(name, functions, _HOW_TO_SUPPLY)
        return None if name in functions else f'the game has no function "{name}"{hint}'
