"""What the page can tell a live game to do."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from ...expressions import did_you_mean
from ...formats.yaml_text import parse_value
from ...model import DefinitionError
from ...model.listening import patterns_in
from ...recording.values import MOST_ITEMS
from ...rules.transitions import matches
from ...runtime import Brain
from ...runtime.tooling import state_of
from ..source import DoubtError, RefusalError
from . import messages
from .breakpoints import KINDS
from .crowds.registry import IDS_FOR_A_CROWD
from .game import Game

MOST_BREAKPOINTS = 100
MOST_VALUES = 10_000
_PLAIN = (type(None), bool, int, float, str, list, tuple, dict)
_NAMES = ("pause", "resume", "step", "add_breakpoint", "remove_breakpoint", "send", "set", "clear_errors")


class Commands:
    """Each command is a method, which `job_for` checks the page's arguments against."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._numbers = itertools.count(1)
        self.pause, self.resume, self.step = game.pause, game.resume, game.step

    def job_for(self, command: object) -> Callable[[], object]:
        """Return what carries a command out, on the game's thread."""
        if not isinstance(command, dict) or command.get("do") not in _NAMES:
            raise RefusalError(f'A command needs "do", with one of: {", ".join(_NAMES)}.')
        method, arguments = getattr(self, command["do"]), {}
        for name, parameter in inspect.signature(method).parameters.items():
            arguments[name] = command.get(name, parameter.default)
            if not isinstance(arguments[name], parameter.annotation):
                raise RefusalError(f'The command "{command["do"]}" has no usable "{name}".')
        return functools.partial(method, **arguments)

    def add_breakpoint(self, kind: str, text: str, agent: int | None = None, anyway: bool = False) -> None:
        if kind not in KINDS:
            raise RefusalError(f"The kinds of breakpoint are: {', '.join(KINDS)}.")
        if not text.strip():
            raise RefusalError(f"Say which {kind} to pause on.")
        if len(self._game.breakpoints) >= MOST_BREAKPOINTS:
            raise RefusalError(f"There are already {MOST_BREAKPOINTS} breakpoints; remove one.")
        brains = list(self._game.roster.brains.values()) if agent is None else [self._brain(agent)]
        added = KINDS[kind](next(self._numbers), text.strip(), agent)
        added.prepare(brains)
        if kind == "message" and not anyway:
            self._doubt_the_name(added.text, brains)
        for brain in brains:
            added.prime(brain)
        self._game.breakpoints[added.id] = added

    def remove_breakpoint(self, id: int) -> None:
        self._game.breakpoints.pop(id, None)

    def send(self, agent: int, name: str, data: str = "", sender: str = "", anyway: bool = False) -> None:
        brain, name, given = self._brain(agent), name.strip(), dict[str, Any]()
        if not name:
            raise RefusalError("A message needs a name.")
        if data.strip():
            given["data"] = _value_of(data)
        if sender.strip():
            given["sender"] = self._agent_named(sender.strip())
        if not anyway:
            self._doubt_the_name(name, [brain])
            fields = messages.fields_read(brain.archetype._blueprint, name)
            if missing := [messages.in_words(each) for each in fields if not messages.is_given(each, given)]:
                raise DoubtError(f"The listeners for {name} read {', '.join(missing)}, which this lacks.")
        if place := self._game.crowds.place_of(agent):
            place[0].send(place[1], name, given.get("data"))
        else:
            brain.send(name, **given)
        self._catch_errors()

    def set(self, agent: int, key: str, value: str, anyway: bool = False) -> None:
        brain, parsed = self._brain(agent), _value_of(value)
        if key in brain.archetype.inputs:
            raise RefusalError(f'"{key}" is an input, which is read from the agent, not a blackboard entry.')
        if key not in brain.blackboard:
            known = map(str, brain.blackboard)
            raise RefusalError(f'There is no blackboard entry "{key}"{did_you_mean(key, known) or "."}')
        if (entry := brain.archetype.blackboard.get(key)) and (why := entry._objection(parsed)):
            raise RefusalError(f'"{key}" {why}')
        if type(old := brain.blackboard[key]) is tuple and isinstance(parsed, list):
            parsed = tuple(parsed)
        if parsed is not None and not anyway:
            _doubt_replacing(key, old)
        if place := self._game.crowds.place_of(agent):
            place[0].set(place[1], key, parsed)
        self._catch_errors()

        def change() -> None:
            brain.blackboard[key] = parsed
            text = f"the debugger set {key} to {value}"
            state_of(brain).note("control", brain.archetype.root.id, text=text)

        # As a step of its own it is recorded, and so shows in the page even while the game is paused.
        state_of(brain).control(change)

    def clear_errors(self) -> None:
        self._game.errors.caught.clear()

    def _catch_errors(self) -> None:
        """A shadow's errors are its member's, and the crowd's to report."""
        brains = self._game.roster.brains.items()
        self._game.errors.turn_on(brain for id, brain in brains if id < IDS_FOR_A_CROWD)

    def _doubt_the_name(self, name: str, brains: Iterable[Brain]) -> None:
        """A name that is like no known one may still be one that an action listens for."""
        blueprints = {brain.archetype._blueprint for brain in brains}
        known = set(patterns_in(each for blueprint in blueprints for each in blueprint.by_id.values()))
        if any(matches(pattern, name) or matches(name, pattern) for pattern in known):
            return
        seen = self._game.messages_seen
        if name not in seen and (hint := did_you_mean(name, sorted(known | seen))):
            raise DoubtError(f'Nothing in the asset listens for "{name}"{hint}')

    def _agent_named(self, name: str) -> object:
        brains = [brain for id, brain in self._game.roster.brains.items() if id < IDS_FOR_A_CROWD]
        found = [brain for brain in brains if str(brain.name) == name]
        if not found:
            hint = did_you_mean(name, (str(brain.name) for brain in brains))
            raise RefusalError(f'There is no agent "{name}"{hint or "."}')
        if found[1:]:
            raise RefusalError(f'{len(found)} agents are named "{name}".')
        return found[0].agent

    def _brain(self, agent: int) -> Brain:
        if (brain := self._game.roster.brains.get(agent)) is None:
            raise RefusalError("That agent is no longer in the game.")
        return brain


def _doubt_replacing(key: str, old: object) -> None:
    """The page edits a picture of a value, which may be less than the value."""
    if isinstance(old, list | tuple | dict) and len(old) > MOST_ITEMS:
        raise DoubtError(f'"{key}" has {len(old):,} items, and the page shows only {MOST_ITEMS} of them.')
    if type(old) not in _PLAIN:
        raise DoubtError(f'"{key}" is of the type {type(old).__name__}, and this would make it plain data.')


def _value_of(text: str) -> Any:
    """Read text as an asset's value, into plain lists and dicts."""
    count = itertools.count()

    def plain(value: Any) -> Any:
        if next(count) > MOST_VALUES:
            raise RefusalError(f"This holds more than the limit of {MOST_VALUES:,} values.")
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, str) and re.fullmatch("<.*>", value):
            raise RefusalError(f"{value} stands for an object of the game's, which cannot be typed in.")
        return list(map(plain, value)) if isinstance(value, list) else value

    try:
        return plain(parse_value(text, "the value"))
    except DefinitionError as error:
        raise RefusalError(str(error)) from None
