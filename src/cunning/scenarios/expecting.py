"""Checks an expectation against a harness."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..model.calls import Call
from ..model.leaves import GROUP_PREFIX
from ..runtime.tooling import runs_of
from .events import Event
from .harness import Harness, what_runs
from .story import SOLO, Expect
from .stubs import is_called
from .things import label_of, spelling_of


class Miss(NamedTuple):
    """What did not hold, and the state, behavior or action to ask the recording about."""

    sentence: str
    subject: str | None = None
    tick: int | None = None
    member: str = SOLO
    was_played: bool = True


def first_miss(expect: Expect, harness: Harness, events: Sequence[Event]) -> Miss | None:
    command = harness.command
    for name in expect.in_:
        if not harness.brain.is_in(name):
            return Miss(f"expected to be in {name}, but {_where(harness)}", name)
    for name in expect.not_in:
        if harness.brain.is_in(name):
            return Miss(f"expected not to be in {name}, but {_where(harness)}", name)
    if expect.target is not None and not any(_is_same(each, expect.target) for each in harness.targets):
        found = f"it is {' and '.join(map(_shown, harness.targets))}" if harness.targets else "there is none"
        return Miss(
            f"expected the target {label_of(expect.target)}, but {found}", next(iter(harness.active), None)
        )
    for name in expect.running:
        if not any(is_called(call, name) for call in harness.calls):
            return Miss(f"expected {name} to be running, but {what_runs(harness)}", name)
    for name in expect.not_running:
        if any(is_called(call, name) for call in harness.calls):
            return Miss(f"expected {name} not to be running, but it is", name)
    for key, wanted in expect.blackboard.items():
        if not _is_same(found := _entry(harness, key), wanted):
            return Miss(f"expected {key} to be {_shown(wanted)}, but it is {_shown(found)}")
    if expect.command is not None and not (
        _is_same(command, expect.command) or str(command) == expect.command
    ):
        return Miss(
            f"expected the command {_shown(expect.command)}, but the last turn gave {_shown(command)}"
        )
    return _miss_in_events(expect, harness, events) or _miss_in_sent(expect, events)


def miss_in_holders(expect: Expect, harnesses: Mapping[str, Harness]) -> Miss | None:
    for token, wanted in expect.holders.items():
        found = [name for name, harness in harnesses.items() if spelling_of(token) in _held_by(harness)]
        if differing := [name for name in harnesses if (name in found) != (name in wanted)]:
            should, does = (" and ".join(names) or "nobody" for names in (wanted, found))
            return Miss(f"expected {token} to be held by {should}, but it is by {does}", member=differing[0])
    return None


def _held_by(harness: Harness) -> list[str]:
    return [spelling_of(label_of(token)) for run in runs_of(harness.brain) for token in run.held_tokens()]


def _miss_in_sent(expect: Expect, events: Sequence[Event]) -> Miss | None:
    rest = sent = [event.sent for event in events if event.sent is not None]
    for wanted in expect.sent:
        matching = (all(_is_same(each.get(key), wanted[key]) for key in wanted) for each in rest)
        index = next((index for index, is_match in enumerate(matching) if is_match), None)
        if index is None:
            found = "; ".join(_message(each, wanted) for each in sent[-3:]) or "nothing"
            return Miss(f"expected it to send {_message(wanted, wanted)}, but it sent {found}")
        rest = rest[index + 1 :]
    return None


def _message(fields: Mapping[str, Any], keys: Iterable[str]) -> str:
    others = ", ".join(f"{key} {_shown(fields.get(key))}" for key in keys if key != "name")
    return f"{fields['name']}{others and f' ({others})'}"


def is_like(event: Event, pattern: str, harness: Harness) -> bool:
    kind, _, name = pattern.partition(" ")
    if kind != event.kind:
        return False
    if kind in ("enter", "exit"):
        return f"/{event.name}".endswith(f"/{name}")
    node = harness.archetype._blueprint.by_id.get(event.node)
    return event.name == name or (
        kind in ("start", "stop") and isinstance(node, Call) and is_called(node, name)
    )


def _miss_in_events(expect: Expect, harness: Harness, events: Sequence[Event]) -> Miss | None:
    for pattern in expect.no_events:
        if found := next((event for event in events if is_like(event, pattern, harness)), None):
            sentence = f'expected no "{pattern}", but it happened on tick {found.tick}'
            return Miss(sentence, _subject(pattern), found.tick)
    rest = iter(events)
    for index, pattern in enumerate(expect.events):
        if not any(is_like(event, pattern, harness) for event in rest):
            after = f' after "{expect.events[index - 1]}"' if index else ""
            is_early = any(is_like(event, pattern, harness) for event in events)
            instead = "it came only before" if is_early else "it did not happen"
            return Miss(
                f'expected "{pattern}"{after}, but {instead}', None if is_early else _subject(pattern)
            )
    return None


def _subject(pattern: str) -> str | None:
    kind, _, name = pattern.partition(" ")
    return name if kind in ("enter", "exit", "start", "stop") else None


def _where(harness: Harness) -> str:
    return f"it is in {' and '.join(harness.active) or 'no state'}"


def _entry(harness: Harness, key: str) -> Any:
    if key.startswith(GROUP_PREFIX):
        return harness.group[key.removeprefix(GROUP_PREFIX)]
    return harness.brain.blackboard.get(key)


def _is_same(found: Any, wanted: Any) -> bool:
    """A story writes a tuple as a list, a sum of `dt`s as a round number, and a thing as its name."""
    if isinstance(found, Mapping) and "name" in found and not isinstance(wanted, list | tuple | None):
        if not isinstance(wanted, Mapping):
            return _is_same(found["name"], wanted)
        if "name" in wanted:
            return all(key in found and _is_same(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list | tuple):
        is_alike = isinstance(found, list | tuple) and len(found) == len(wanted)
        return is_alike and all(map(_is_same, found, wanted))
    if isinstance(wanted, Mapping):
        is_alike = isinstance(found, Mapping) and found.keys() == wanted.keys()
        return is_alike and all(_is_same(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, int | float) and isinstance(found, float):
        return math.isclose(found, wanted, rel_tol=1e-9, abs_tol=1e-9) or (
            found != found and wanted != wanted
        )
    return (found == wanted) is True


def _shown(value: object) -> str:
    return f'"{value}"' if isinstance(value, str) else label_of(value)[:200]
