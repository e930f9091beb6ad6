"""Messages for the mistakes that authors make most, each with its likely fix."""

import re
from collections.abc import Iterable, Mapping

from ..expressions import did_you_mean
from .definition import Field
from .reading import brief

_NOUNS = {"curve_key": "a curve's key", "rate": "every", "entry": "a blackboard entry", "within": "pick"}
_OWNERS = {"states": "machine", "initial": "machine", "any": "machine", "behaviors": "utility"}
_MISPLACED = {
    ("behavior", "transitions"): "transitions belong to states; a behavior is chosen by its score",
    ("machine", "transitions"): 'transitions belong to a state, and those for all its states go under "any"',
    ("transition", "target"): 'write "to"',
    ("transition", "if"): 'write "when"',
    ("transition", "cond"): 'write "when"',
    ("transition", "event"): 'write "on"',
    ("transition", "message"): 'write "on"',
}


def noun_for(kind: str) -> str:
    return _NOUNS.get(kind, kind)


def not_one_node(value: object, keys: list[object]) -> str:
    if home := next((_OWNERS[key] for key in keys if key in _OWNERS), None):
        return f'these are the keys of a {home}; put them under "{home}:"'
    if len(keys) < 2:
        return f"a node is a name, {{name: arguments}} or a list, not {brief(value)}"
    advice = f'indent arguments under "{keys[0]}", or make the nodes a list'
    return f'a node has one key, but this has "{keys[0]}" and "{keys[1]}"; {advice}'


def unknown_node(word: str, kinds: Iterable[str], defined: Mapping[str, object]) -> str:
    sentence = f'no action or built-in node "{word[:80]}"'
    if word in _OWNERS:
        return f'{sentence}; put it under "{_OWNERS[word]}:"'
    if word in defined:
        return f"{sentence}; write {{use: {word}}}"
    if word.startswith("-") or " - " in word:
        return f'{sentence}; a list item is "- name", and the dashes of one list line up'
    if call := re.fullmatch(r"(\w+)\s*(?:\((.*)\)|[ :]\s*([^,]+))", word):
        argument = call[2] or call[3]
        return f"{sentence}; write {f'{{{call[1]}: {argument}}}' if argument else call[1]}"
    if "," in word:
        return f"{sentence}; for several nodes, write [{word[:80]}]"
    return sentence + did_you_mean(word, kinds, "pass it in actions=")


def is_a_typo(word: str, kinds: Mapping[str, object]) -> bool:
    """Tell whether an unknown word is surely a mistyped built-in, so that a tool must not stub it."""
    first = re.split(r"[:(]| [\d=]", word)[0]
    return first.lower() in kinds or bool(re.search(r"^-| - |,", word))


def unknown_key(owner: str, word: object, value: object, fields: Mapping[str, Field], *, is_key: bool) -> str:
    sentence = f'{noun_for(owner)} has no {"key" if is_key else "argument"} "{word}"'
    if value is None and ":" in str(word):
        return f'{sentence}; YAML needs a space after ":"'
    if value is None and not str(word).isidentifier():
        return f"{sentence}; inside {{...}}, YAML splits at commas, so put the value before this in quotes"
    if advice := _MISPLACED.get((owner, str(word))):
        return f"{sentence}; {advice}"
    # Every node may have a name, which is worth listing only where it means more than that.
    known = [key for key, field in fields.items() if key != "name" or field.positional]
    return sentence + did_you_mean(word, fields, f"it takes {', '.join(known) or 'none'}")


def not_a_curve(noun: str, value: object) -> str:
    if isinstance(value, list | tuple):
        return f"a {noun} cannot be a list; for points, write {{keys: [[0, 0], [1, 1]]}}"
    return f"a {noun} is a name, or its name and arguments as in {{linear: {{slope: -1}}}}"


def typo_in_keys(keys: object) -> str | None:
    sentence = "each key is a pair, as in [[0, 0], [1, 1]]"
    for key in keys if isinstance(keys, list) else ():
        if isinstance(key, int | float):
            return sentence
        if isinstance(key, list) and len(key) > 2 and isinstance(key[2], int | float):
            return f"{sentence}; if this has a decimal comma, write a point"
    return None


def typo_in_name(word: str, name: str) -> str | None:
    """Catch the curly quotes and invisible characters of pasted text, which no name of the game has."""
    if name[0] in "\u2018\u201c\u201e" and name[-1] in "\u2019\u201c\u201d":
        return f'"{word}" is in curly quotes, which would be part of the name; use straight ones'
    if stray := {name[0], name[-1]} & set("\u00a0\u200b\u3000\ufeff"):
        return f'"{word}" begins or ends with the invisible character U+{ord(min(stray)):04X}; remove it'
    return None


def typo_in_default(value: object) -> str | None:
    """Catch a bare default that is text, though its author surely meant something else."""
    if not isinstance(value, str):
        return None
    as_text = f'for text, write {{default: "{value[:60]}"}}'
    if re.fullmatch(r"-?\d+(\.\d{3})*,\d+([eE][-+]?\d+)?", value):
        meant = value.replace(".", "").replace(",", ".")
        return f"this seems to have a decimal comma; write {meant} or, {as_text}"
    if not value.isascii() and re.fullmatch(r"[-\u2013\u2212\uff0d]?\d+([.\uff0e]\d+)?", value):
        return f'a number is written with "-" and the digits 0 to 9 or, {as_text}'
    if value in ("float", "int", "bool", "str", "list", "object"):
        return f"a blackboard entry is its default; for a type, write {{type: {value}}} or, {as_text}"
    if value.startswith("="):
        return f"a default is written out, and cannot be an expression; use set or, {as_text}"
    return None
