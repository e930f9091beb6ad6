"""Changes one value inside an asset, found by a dotted address, the way a variant would."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..expressions import did_you_mean
from ..formats.variants import Merger
from ..model import DefinitionError
from ..model.faults import Faults, Place
from ..model.located import LocatedList, LocatedMapping, items, mapping
from .errors import BatchError

Trail = tuple[Any, ...]
"""The keys and indices that lead from the top of a document to a value."""

_SECTIONS = ("root", "blackboard", "inputs", "define")
_NO_KEY = "surely_nothing_is_called_this"
_PLACE = Place("--set")


def trail_to(document: LocatedMapping, address: str) -> Trail:
    """An address begins with a top key, a blackboard entry, a definition, or a state or behavior."""
    starts = _starts(document)
    first, rest = split_off(address, starts)
    if first not in starts:
        raise BatchError(f'there is no blackboard entry, state or behavior "{first}"{_hint(first, starts)}')
    if len(starts[first]) > 1:
        raise BatchError(f'"{first}" could be {" or ".join(starts[first])}; give more of its path')
    (trail,) = starts[first].values()
    while rest:
        options = _keys_of(value_at(document, trail))
        word, rest = split_off(rest, options)
        if word not in options and (rest or not isinstance(value_at(document, trail), dict | None)):
            raise BatchError(f'"{trail[-1]}" has no "{word}"{_hint(word, options)}')
        trail += (options.get(word, word),)
    return trail


def refuse_a_new_name(
    document: LocatedMapping, trail: Trail, value: Any, check: Callable[[LocatedMapping], object]
) -> None:
    """A key that is not written may be a field left at its default. Where any key loads, it is a typo."""
    options = _keys_of(value_at(document, trail[:-1]))
    if trail[-1] in options.values():
        return
    try:
        check(overridden(document, (*trail[:-1], _NO_KEY), value))
    except DefinitionError:
        return
    raise BatchError(f'"{trail[-2]}" has no "{trail[-1]}"{_hint(trail[-1], options)}')


def overridden(holder: Any, trail: Trail, value: Any, word: object = None) -> Any:
    """Return a copy with the value at the trail's end. `word` is the key that `holder` itself is under."""
    key, rest = trail[0], trail[1:]
    if isinstance(holder, LocatedList):
        changed = LocatedList()
        for index, (item, place) in enumerate(items(holder, _PLACE)):
            if index != key:
                changed.put(item, place)
            elif rest:
                changed.put(overridden(item, rest, value), place)
            elif value != {"remove": True}:
                changed.put(_merged(item, value, None), _PLACE)
        return changed
    holder = _as_mapping(holder)
    if not rest:
        return _merged(holder, {key: value}, word)
    copy = holder.without()
    inner = overridden(holder.get(key), rest, value, key)
    copy.put(key, inner, holder.key_places.get(key, _PLACE), holder.value_places.get(key, _PLACE))
    return copy


def split_off(address: str, known: Iterable[str]) -> tuple[str, str]:
    """Split at the first dot, unless a known name with a dot in it comes first."""
    fitting = [name for name in known if f"{address}.".startswith(f"{name}.")]
    first = max(fitting, key=len, default=address.partition(".")[0])
    return first, address[len(first) + 1 :]


def _merged(base: Any, value: Any, word: object) -> Any:
    faults = Faults()
    merged = Merger(faults).merge(base, _located(value), word)
    faults.raise_any()
    return merged


def _starts(document: LocatedMapping) -> dict[str, dict[str, Trail]]:
    """For each name that may begin an address, what it could mean, by full name."""
    starts: dict[str, dict[str, Trail]] = {}
    places = [found for top in ("root", "define") for found in _places(document.get(top), (top,), (), set())]
    for names, trail in places:
        path = "/".join(names)
        meaning = path if trail[0] == "root" else f"define.{trail[1]}'s {path}"
        for skipped in range(len(names)):
            starts.setdefault("/".join(names[skipped:]), {})[meaning] = trail
    starts |= {path: {path: found[path]} for path, found in starts.items() if path in found}
    for key in document.get("define") or ():
        starts.setdefault(str(key), {str(key): ("define", key)})
    starts |= {str(key): {str(key): ("blackboard", key)} for key in document.get("blackboard") or ()}
    return starts | {top: {top: (top,)} for top in _SECTIONS if top in document}


def _places(value: Any, trail: Trail, names: tuple[str, ...], seen: set[int]) -> Iterator[tuple[Any, Trail]]:
    if not isinstance(value, dict | list) or id(value) in seen:
        return
    seen.add(id(value))
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        is_place = trail[-1] in ("states", "behaviors") and isinstance(value, dict)
        if is_place:
            yield (*names, str(key)), (*trail, key)
        yield from _places(inner, (*trail, key), (*names, str(key)) if is_place else names, seen)


def _keys_of(value: Any) -> dict[str, Any]:
    """A list's items go by their indices, and by their names if they have them."""
    if not isinstance(value, list):
        return {str(key): key for key in _as_mapping(value)}
    named = {
        str(item["name"]): i for i, item in enumerate(value) if isinstance(item, dict) and "name" in item
    }
    return named | {str(index): index for index in range(len(value))}


def value_at(value: Any, trail: Trail) -> Any:
    for key in trail:
        value = value[key] if isinstance(value, list) else _as_mapping(value).get(key)
    return value


def _as_mapping(value: Any) -> LocatedMapping:
    """The bare node `shoot` is `{shoot: }`, so it can be given arguments."""
    if isinstance(value, LocatedMapping):
        return value
    return mapping(_PLACE, {value: None} if isinstance(value, str) else {})


def _located(value: Any) -> Any:
    if isinstance(value, dict):
        return mapping(_PLACE, {key: _located(inner) for key, inner in value.items()})
    return LocatedList((_located(inner), _PLACE) for inner in value) if isinstance(value, list) else value


def _hint(word: str, known: Iterable[str]) -> str:
    names = list(known)
    listed = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    return did_you_mean(word, names, f"it has {listed}" if names else "")
