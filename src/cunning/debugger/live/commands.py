"""What the page can tell a live game to do."""

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

from ...expressions import did_you_mean
from ...formats.yaml_text import parse_value
from ...model import DefinitionError
from ...runtime import Brain
from ...runtime.tooling import state_of
from ..source import RefusalError
from .breakpoints import KINDS
from .game import Game

MOST_BREAKPOINTS = 100
MOST_VALUES = 10_000
_NAMES = ("pause", "resume", "step", "add_breakpoint", "remove_breakpoint", "send", "set")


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

    def add_breakpoint(self, kind: str, text: str, agent: int | None = None) -> None:
        if kind not in KINDS:
            raise RefusalError(f"The kinds of breakpoint are: {', '.join(KINDS)}.")
        if not text.strip():
            raise RefusalError(f"Say which {kind} to pause on.")
        if len(self._game.breakpoints) >= MOST_BREAKPOINTS:
            raise RefusalError(f"There are already {MOST_BREAKPOINTS} breakpoints; remove one.")
        brains = list(self._game.roster.brains.values()) if agent is None else [self._brain(agent)]
        added = KINDS[kind](next(self._numbers), text.strip(), agent)
        added.prepare(brains)
        self._game.breakpoints[added.id] = added

    def remove_breakpoint(self, id: int) -> None:
        self._game.breakpoints.pop(id, None)

    def send(self, agent: int, name: str, data: str = "") -> None:
        if not name.strip():
            raise RefusalError("A message needs a name.")
        if place := self._game.crowds.place_of(agent):
            place[0].send(place[1], name.strip(), _value_of(data))
        else:
            self._brain(agent).send(name.strip(), _value_of(data))

    def set(self, agent: int, key: str, value: str) -> None:
        brain, parsed = self._brain(agent), _value_of(value)
        if key in brain.archetype.inputs:
            raise RefusalError(f'"{key}" is an input, which is read from the agent, not a blackboard entry.')
        if key not in brain.blackboard:
            known = map(str, brain.blackboard)
            raise RefusalError(f'There is no blackboard entry "{key}"{did_you_mean(key, known) or "."}')
        if (entry := brain.archetype.blackboard.get(key)) and (why := entry._objection(parsed)):
            raise RefusalError(f'"{key}" {why}')
        if place := self._game.crowds.place_of(agent):
            place[0].set(place[1], key, parsed)

        def change() -> None:
            brain.blackboard[key] = parsed
            text = f"the debugger set {key} to {value}"
            state_of(brain).note("control", brain.archetype.root.id, text=text)

        # As a step of its own it is recorded, and so shows in the page even while the game is paused.
        state_of(brain).control(change)

    def _brain(self, agent: int) -> Brain:
        if (brain := self._game.roster.brains.get(agent)) is None:
            raise RefusalError("That agent is no longer in the game.")
        return brain


def _value_of(text: str) -> Any:
    """Read text as an asset's value, into plain lists and dicts."""
    count = itertools.count()

    def plain(value: Any) -> Any:
        if next(count) > MOST_VALUES:
            raise RefusalError(f"This holds more than the limit of {MOST_VALUES:,} values.")
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        return list(map(plain, value)) if isinstance(value, list) else value

    try:
        return plain(parse_value(text, "the value"))
    except DefinitionError as error:
        raise RefusalError(str(error)) from None
