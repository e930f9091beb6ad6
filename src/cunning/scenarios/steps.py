"""Reads the steps of a story."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from ..model.faults import Place
from ..model.located import entries, items
from ..model.reading import INVALID, Nesting, brief
from ..model.shapes import Value
from .story import SIMPLE_STEPS, Expect, Finish, Send, Step, Ticks
from .values import Read, Values, unknown

_NEEDS_NO_VALUE = ("finish", "fail", "ticks", "turns")
_CHECKS = (
    "in",
    "not_in",
    "target",
    "running",
    "not_running",
    "blackboard",
    "events",
    "no_events",
    "sent",
    "command",
)


class StepReader:
    def __init__(self, values: Values) -> None:
        self._values = values
        known = values.known
        places, actions = (values.many(values.checked(why)) for why in (known.place, known.action))
        ending: dict[str, Read] = {
            "action": values.checked(known.action),
            "on": values.name,
            "ahead": values.literal(Value(dynamic=False, choices=("update", "start"))),
            "command": values.plain,
        }
        message: dict[str, Read] = {
            "name": values.checked(known.message),
            **dict.fromkeys(("data", "sender"), values.plain),
            "failed": values.flag,
            "flags": values.whole(0),
            "delay": values.seconds,
        }
        expectation: dict[str, Read] = {
            **dict.fromkeys(("in", "not_in"), places),
            "target": values.plain,
            **dict.fromkeys(("running", "not_running"), actions),
            "blackboard": values.entries,
            **dict.fromkeys(("events", "no_events"), values.many(values.event)),
            "sent": values.many(self._sent),
            "command": values.plain,
            **dict.fromkeys(("within", "for"), values.seconds),
        }
        self._keyed: dict[str, tuple[Callable[..., Step], dict[str, Read]]] = {
            "send": (Send, message),
            "finish": (Finish, ending),
            "fail": (lambda **fields: Finish(failed=True, **fields), ending),
            "ticks": (Ticks, {"count": values.whole(0), "dt": values.seconds}),
            "expect": (Expect, expectation),
        }
        """Steps that take a mapping, or just the value of its first key."""
        self._simple: dict[str, Read] = {
            "set": values.settings,
            "wait": values.seconds,
            "turns": values.whole(0),
            "seed": values.whole(),
        }

    def steps(self, word: str, value: Any, place: Place) -> Any:
        if not isinstance(value, list) or not value:
            given = "an empty list" if value == [] else brief(value)
            return self._values.fault(place, f'a story needs a list of steps, each after "- ", not {given}')
        return tuple(step for step in self._flattened(value, place, Nesting()) if step is not INVALID)

    def _flattened(self, steps: list[Any], place: Place, setting: Nesting) -> Iterator[Any]:
        """A list inside the list is spliced in, so that an alias can stand for several steps."""
        for value, at in items(steps, place):
            self._values.reading.count_values(at)
            if isinstance(value, list):
                yield from self._flattened(value, at, self._values.reading.deeper(at, setting))
            else:
                yield self._step(value, at)

    def _step(self, written: Any, place: Place) -> Any:
        fault, kinds = self._values.fault, (*self._simple, *self._keyed)
        if isinstance(written, str) and written.partition(" ")[0] in kinds and " " in written:
            return fault(place, 'this step lacks its colon; write "{}: {}"'.format(*written.split(" ", 1)))
        if isinstance(written, str):
            written = {written: None}
        if not isinstance(written, Mapping) or not written:
            return fault(place, f'a step is such as "send: Hit" or "expect: Idle", not {brief(written)}')
        (word, value, place, at), *others = entries(written, place)
        if word not in kinds and word in ("broadcast", "remove"):
            return fault(place, f'"{word}" is for a scenario with a "cast"')
        if word not in kinds:
            return fault(place, unknown("a step", word, value, kinds))
        if others:
            return fault(others[0][2], self._why_one_key(word, others[0][0]))
        return self.step(word, value, place, at)

    def step(self, word: str, value: Any, place: Place, at: Place) -> Any:
        if value is None and word not in _NEEDS_NO_VALUE:
            return self._values.fault(place, f'"{word}" needs a value')
        if word in self._keyed:
            return self._keyed_step(word, value, place, at)
        result = self._simple[word](word, 1 if value is None else value, at)
        return result if result is INVALID else SIMPLE_STEPS[word](result, place=place)

    def _keyed_step(self, word: str, value: Any, place: Place, at: Place) -> Any:
        make, readers = self._keyed[word]
        faults_before = self._values.reading.faults.count
        if isinstance(value, Mapping):
            fields = self._values.keys(word, readers, value, at)
        else:
            fields = {key: readers[key](word, value, at) for key in list(readers)[:1] if value is not None}
        if self._values.reading.faults.count > faults_before:
            return INVALID
        if "name" in readers and "name" not in fields:
            return self._values.fault(place, f'{word} needs "name"')
        if fields.get("ahead") == "start" and "on" in fields:
            return self._values.fault(place, 'nothing reads "on" when an action ends as it starts')
        if word == "expect" and all(fields.get(key) in (None, (), {}) for key in _CHECKS):
            return self._values.fault(place, f"this expects nothing; give one of {', '.join(_CHECKS)}")
        return make(place=place, **{f"{k}_" if k in ("in", "for") else k: v for k, v in fields.items()})

    def _sent(self, word: str, value: Any, place: Place) -> Any:
        values = self._values
        readers = self._keyed["send"][1] | {"name": values.checked(values.known.sent), "to": values.plain}
        del readers["sender"]
        written = value if isinstance(value, Mapping) else {"name": value}
        fields = values.keys(word, readers, written, place)
        return fields if "name" in written else values.fault(place, f'{word} needs "name"')

    def _why_one_key(self, word: str, other: object) -> str:
        readers = self._keyed[word][1] if word in self._keyed else {}
        if other in readers:
            advice = f"write {word}: {{{next(iter(readers))}: ..., {other}: ...}}"
        elif other in self._keyed or other in self._simple:
            advice = 'begin each step with "- "'
        else:
            advice = f'indent what belongs to "{word}" under it'
        return f'a step has one key, but this has "{word}" and "{other}"; {advice}'
