"""Reads the stories of a scenario, with their settings."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ..expressions import Names, did_you_mean
from ..model.calls import Call
from ..model.faults import Faults, Place
from ..model.located import LocatedMapping, entries
from ..model.reading import INVALID, Reading
from .cast_steps import CastReader
from .steps import StepReader
from .story import MOST_TICKS, SOLO, ByMember, Cast, Finish, Reseed, Send, Set, Story, most_ticks
from .stubs import is_called
from .unread import unread_by_member
from .values import Read, Values

MOST_STORIES = 2_000
MOST_TICKS_IN_A_FILE = 1_000_000
_MERGED = ("given", "durations", "agent", "tokens")
_HOW_TO_SUPPLY = "pass its module with --actions, or in pytest's cunning_actions"


def _own_settings(values: Values) -> dict[str, Read]:
    """Return the readers of the settings that each member of a cast has for itself."""
    action = values.checked(values.known.action)
    return {
        "given": values.settings,
        "start_in": values.many(values.checked(values.known.start)),
        "durations": values.by_name(values.noted("duration", action), values.seconds),
        "stand_ins": values.many(values.noted("stand_in", action)),
        "agent": values.by_name(values.noted("attribute", values.name), values.plain),
        "offset": values.whole(),
    }


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in (each for layer in layers for each in layer.items() if each[1] is not INVALID):
        fields[key] = fields.get(key, {}) | value if key in _MERGED else value
    return fields


class StoryReader:
    def __init__(self, cast: Cast, faults: Faults, *, is_early_export: bool) -> None:
        self._cast, self._is_early_export = cast, is_early_export
        reading = Reading(faults, Names({}, {}), kinds={})
        self._members = {name: Values(role.archetype, reading) for name, role in cast.items()}
        values = self._values = next(iter(self._members.values()))
        self._ticks = 0
        self._own = {name: _own_settings(each) for name, each in self._members.items()}
        self._settings: dict[str, Read] = {
            "seed": values.whole(),
            "dt": self._dt,
            "real_actions": values.flag,
            "setup": values.checked(self._why_no_setup),
            "now": values.seconds,
            "tick": values.whole(0),
        }
        if SOLO in cast:
            self._steps = StepReader(values).steps
            self._settings |= self._own[SOLO]
        else:
            reader = CastReader(cast, self._members)
            self._steps = reader.steps
            self._settings |= {key: self._by_member(reader, key) for key in _own_settings(values)}
            self._settings["tokens"] = values.by_name(reader.token, values.whole(0))

    def _by_member(self, reader: CastReader, key: str) -> Read:
        return reader.by_member(lambda name: self._own[name][key])

    def stories(self, document: LocatedMapping, place: Place, other_keys: Sequence[str]) -> list[Story]:
        values, faults = self._values, self._values.reading.faults
        values.reading.check_expanded_size(document, place)
        read_elsewhere: dict[str, Read] = dict.fromkeys(other_keys, lambda *_: INVALID)
        defaults = values.keys("a scenario", read_elsewhere | self._settings, document, place)
        written, place = document.get("stories"), document.value_places.get("stories", place)
        if not isinstance(written, Mapping) or not written:
            raise faults.refusal(place, 'a scenario needs "stories", which maps a name to its list of steps')
        if len(written) > MOST_STORIES:
            raise faults.refusal(place, f"this scenario has more than the limit of {MOST_STORIES:,} stories")
        stories: list[Story] = []
        notes = [(self._take_notes(), stories)]
        for name, body, at, _ in entries(written, place):
            stories.append(self._story(name, body, at, defaults))
            notes.append((self._take_notes(), stories[-1:]))
        # A faulty step may have been the reader of something.
        if not faults.count and not self._is_early_export:
            self._check_notes(notes, stories)
        return stories

    def _take_notes(self) -> list[tuple[str, str, Any, Place]]:
        notes = [(name, *note) for name, values in self._members.items() for note in values.notes]
        for values in self._members.values():
            values.notes.clear()
        return notes

    def _check_notes(self, notes: Sequence[tuple[list[Any], list[Story]]], everything: list[Story]) -> None:
        unread = unread_by_member(self._cast, everything)
        for noted, stories in notes:
            for member, kind, name, place in noted:
                if why := getattr(unread[member], kind)(name, stories):
                    self._values.fault(place, why)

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
        story = Story(str(name), place=place, is_early_export=self._is_early_export)
        if SOLO in self._cast:
            story = dataclasses.replace(story, **_merged(defaults, own))
        else:
            story = self._with_members(story, defaults, own)
        self._check_length(story, place)
        self._check_effects(story, place)
        for member, part in (story.members or {SOLO: story}).items() if story.real_actions else ():
            self._check_code(self._members[member], part, place)
        return story

    def _with_members(self, story: Story, *layers: dict[str, Any]) -> Story:
        keys, members = next(iter(self._own.values())), {}
        story = dataclasses.replace(
            story, **_merged(*({k: v for k, v in each.items() if k not in keys} for each in layers))
        )
        by_member = [pair for step in story.steps if isinstance(step, ByMember) for pair in step.steps]
        for member in self._cast:
            written = ((key, pair) for each in layers for key in keys for pair in each.get(key, ()))
            own = _merged(*({key: value} for key, (name, value) in written if name == member))
            steps = [step for name, step in by_member if name == member]
            members[member] = dataclasses.replace(story, steps=steps, **own)
        return dataclasses.replace(story, members=members)

    def _check_effects(self, story: Story, place: Place) -> None:
        last = story.steps[-1] if story.steps else None
        inner = last.steps[0][1] if isinstance(last, ByMember) and last.steps else last
        if last and isinstance(inner, Set | Send | Reseed) and not self._values.reading.faults.count:
            self._values.fault(last.place or place, "nothing reads this step, since the story ends with it")
        if not story.takes_turns:
            for step in (step for part in (story, *story.members.values()) for step in part.steps):
                if isinstance(step, Finish) and step.command is not None:
                    self._values.fault(
                        step.place or place, 'nothing reads a "command" in a story with no "turns"'
                    )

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

    def _check_code(self, values: Values, story: Story, place: Place) -> None:
        """An action that was silently stubbed would let a story pass with the game's code untried."""
        nodes = values.archetype._blueprint.by_id.values()
        calls = [node for node in nodes if isinstance(node, Call) and node.callee.code is None]
        if missing := {c.word for c in calls if not any(is_called(c, name) for name in story.stand_ins)}:
            sentence = f"real_actions needs the code of {', '.join(sorted(missing))}"
            self._values.fault(place, f'{sentence}; {_HOW_TO_SUPPLY}, or list it under "stand_ins"')

    def _why_no_setup(self, name: str) -> str | None:
        functions = self._values.archetype._blueprint.names.functions
        hint = did_you_mean(name, functions, _HOW_TO_SUPPLY)
        return None if name in functions else f'the game has no function "{name}"{hint}'
