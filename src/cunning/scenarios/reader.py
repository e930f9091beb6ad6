"""Reads a scenario's file, and finds every fault in it before a story is played."""

import io
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ..expressions import did_you_mean
from ..expressions.suggestions import closest
from ..formats.documents import LARGEST_FILE, check_version, path_in
from ..formats.yaml_text import parse_yaml
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping, entries
from ..model.reading import TOO_DEEP, brief
from ..runtime import Archetype
from .cast_steps import RESERVED
from .story import Cast, Role, Story, cast_of
from .story_reader import StoryReader
from .values import unknown

SCENARIO_FORMAT = 1
VERSION_KEY = "cunning_scenario"
LARGEST_CAST = 64
_OWN_KEYS = (VERSION_KEY, "asset", "cast", "define", "stories")
_EARLY_EXPORT = "# Exported from a recording."
"""Begins the exports that set all that was recorded, whether anything reads it or not."""


def read_scenario(
    path: Path, source: Archetype | Callable[[Path], Archetype], text: str | None = None
) -> tuple[Archetype | Cast, list[Story]]:
    """Return the archetype or the cast, and the stories, or raise a `DefinitionError`.

    `source` loads an asset that the file names, or is the archetype to use in its place. With the file's
    `text`, nothing here looks at the disk, and `source` reports an asset that is missing.
    """
    faults, place = Faults(), Place(str(path), 1, 1)
    data = _bytes_of(path, text, place, faults)
    document = _parsed(data, place, faults)

    def load(name: Any, at: Place) -> Archetype:
        if isinstance(source, Archetype):
            return source
        return source(_asset(path, name, at, faults, must_exist=text is None))

    if "cast" in document:
        tested: Archetype | Cast = _cast(document, load, faults)
    else:
        tested = load(document.get("asset"), document.value_places.get("asset", place))
    # UTF-16, which YAML allows, has a zero beside each letter.
    is_early_export = _EARLY_EXPORT.encode() in data.replace(b"\0", b"")
    try:
        reader = StoryReader(cast_of(tested), faults, is_early_export=is_early_export)
        stories = reader.stories(document, place, _OWN_KEYS)
    except RecursionError:
        raise faults.refusal(place, TOO_DEEP) from None
    faults.raise_any()
    return tested, stories


def _cast(document: LocatedMapping, load: Callable[[Any, Place], Archetype], faults: Faults) -> Cast:
    written, place = document["cast"], document.value_places["cast"]
    if "asset" in document:
        raise faults.refusal(document.key_places["asset"], 'a scenario has an "asset" or a "cast", not both')
    if not isinstance(written, Mapping) or not written:
        raise faults.refusal(place, '"cast" maps a name to an asset, as in "cast: {ann: villager.yaml}"')
    if len(written) > LARGEST_CAST:
        raise faults.refusal(place, f"this cast has more than the limit of {LARGEST_CAST} members")
    cast = {}
    for name, role, key_place, at in entries(written, place):
        if not isinstance(name, str) or not name.strip() or name in RESERVED:
            raise faults.refusal(key_place, f"a member's name is text other than {', '.join(RESERVED)}")
        fields = role if isinstance(role, Mapping) else {"asset": role}
        for key, value, where, _ in entries(fields, at):
            if key not in ("asset", "group"):
                raise faults.refusal(where, unknown("a member of a cast", key, value, ("asset", "group")))
        if not isinstance(group := fields.get("group"), str | None):
            raise faults.refusal(at, f'"group" must be a name, not {brief(group)}')
        cast[name] = Role(load(fields.get("asset"), at), group)
    return cast


def _bytes_of(path: Path, text: str | None, place: Place, faults: Faults) -> bytes:
    try:
        with path.open("rb") if text is None else io.BytesIO(text.encode(errors="replace")) as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise faults.refusal(Place(str(path)), f"cannot be read: {error.strerror}") from None
    if len(data) > LARGEST_FILE:
        raise faults.refusal(place, f"this scenario is larger than the limit of {LARGEST_FILE:,} bytes")
    return data


def _parsed(data: bytes, place: Place, faults: Faults) -> LocatedMapping:
    document = parse_yaml(data, place.file, faults)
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


def _asset(path: Path, name: Any, place: Place, faults: Faults, *, must_exist: bool) -> Path:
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
