"""What brains write to the logger `cunning`."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from .messages import Message
    from .state import BrainState


logger = logging.getLogger("cunning")

DEBUG = logging.DEBUG

logs_at = logger.isEnabledFor
"""`BrainState.note` asks this before each `event`, so that only a reader makes it cost anything."""

_SENTENCES = {
    "transition": "{owner} -> {transition.targets_in_words} ({transition.triggers_in_words})",
    "held": "{owner} -> {transition.targets_in_words} is held back by the lock of {by}",
    "locked": "{owner} does not reconsider, because of the lock of {by}",
    "start": "start {action} at {owner}",
    "stop": "stop {action} at {owner}: {status}, {reason}",
    "latched": "{owner} latched the message {message}",
    "message": "message {name}",
    "heard": "{owner} heard {message}",
    "veto": "{owner}: vetoed by {by}",
    "consideration": "{owner}: {name}: raw {raw}, normalized {normalized}, score {score}",
    "invalid": "{owner}: {name} is invalid (value {raw}, min {min}, max {max}), so the behavior is skipped",
    "score": "{owner}: total {total}",
    "choice": "chose {owner} with {total}; {in_range} of {eligible} eligible candidates in range",
    "token": "{owner} {change} the token {token!r}",
    "continued": "{owner} resumed at {step}",
    "kept": "{owner} keeps the target {target!r}, which has left its list",
    "invitation": "{owner}: invitation to {name}: {phase}",
    "control": "{text}",
}


class Observer(Protocol):
    """Whoever records a brain. All of this is called on the game's thread."""

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None: ...

    def read(self, text: str, value: object, is_input: bool) -> None:
        """Take a value that a decision has read. It belongs to the next guard or score."""

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        """Take the value of a guard."""

    def step_ended(self) -> None: ...


class Observers:
    """Several observers as one, for a game that is both recorded and watched live."""

    def __init__(self, each: tuple[Observer, ...]) -> None:
        self.each = each

    def note(self, kind: str, owner: str, values: Mapping[str, Any]) -> None:
        for observer in self.each:
            observer.note(kind, owner, values)

    def read(self, text: str, value: object, is_input: bool) -> None:
        for observer in self.each:
            observer.read(text, value, is_input)

    def saw(self, about: Mapping[str, str], holds: bool) -> None:
        for observer in self.each:
            observer.saw(about, holds)

    def step_ended(self) -> None:
        for observer in self.each:
            observer.step_ended()


def changed(current: Observer | None, observer: Observer, *, is_added: bool) -> Observer | None:
    """Return what observes a brain once one observer has come or gone."""
    before = current.each if isinstance(current, Observers) else () if current is None else (current,)
    after = (*before, observer) if is_added else tuple(each for each in before if each is not observer)
    return Observers(after) if len(after) > 1 else after[0] if after else None


def describe(kind: str, owner: str, values: dict[str, Any]) -> str:
    wording = "locked" if kind == "held" and "transition" not in values else kind
    sentence = _SENTENCES[wording].format(owner=owner, **values)
    if values.get("partner") is not None:
        sentence += f" [partner {values['partner'].name}]"
    return sentence if values.get("target") is None else f"{sentence} [target {values['target']!r}]"


def text_of(value: object) -> str:
    """A faulty `__str__` must not change the run of a game that is logged or recorded."""
    try:
        return str(value)
    except Exception:
        return f"<{type(value).__name__}>"


def event(brain: BrainState, kind: str, owner: str, values: dict[str, Any]) -> None:
    if brain.observer is not None:
        brain.observer.note(kind, owner, values)
    if kind in _SENTENCES and kind != "invalid" and logs_at(DEBUG):
        write(brain, DEBUG, describe(kind, owner, values), kind)


def message(brain: BrainState, owner: str, message: Message, **more: bool) -> None:
    if brain.traces():
        fields = {name: getattr(message, name) for name in ("name", "data", "sender", "request", "failed")}
        if any(run.is_announced_by(message) for run in brain.invitations):
            fields["invitation"] = True
        event(brain, "message", owner, fields | more)


def warn_once(brain: BrainState, key: object, sentence: str) -> None:
    """Warn once for each archetype, since a thousand brains of one kind share their oddities."""
    warned = brain.archetype._warned
    if key not in warned:
        warned.add(key)
        write(brain, logging.WARNING, sentence, "warning")


def write(brain: BrainState, level: int, sentence: str, category: str | None) -> None:
    tick = brain.tick_number
    about = {"agent": brain.name, "tick": tick, "category": category}
    logger.log(level, "%s, tick %d: %s", brain.name, tick, sentence, extra=about)
