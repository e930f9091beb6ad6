"""A turn: passes over the brain until an action gives a command, or nothing more can happen."""

from typing import Any

from ..expressions.identity import key_of
from .ledger import FREE, HAD_EFFECT, MOVED_ON, StepLimitError, name_cycle
from .run import walk
from .status import SUCCEEDED
from .ticking import Ticking

MOST_PASSES = 1_000
MOST_IDLE_PASSES = 100
"""Choices drawn at random may differ from pass to pass, and so get this many tries to come to something."""


def take_turn(brain: Ticking) -> Any:
    if not brain._is_ready("turn"):
        return None
    if brain._commands:
        # A second command of the last turn is this turn's, and time passes all the same.
        brain._pass, brain._dt, brain.now = brain._pass + 1, 1.0, brain.now + 1.0
    else:
        _make_passes(brain)
    return brain._commands.pop(0) if brain._commands else None


def _make_passes(brain: Ticking) -> None:
    places: list[str] = []
    idle_standings: list[object] = []
    while len(places) < MOST_PASSES:
        progress = _make_pass(brain, is_first=not places)
        if brain._commands or brain._mode or not progress:
            return
        places.append(", ".join(brain._active()) or brain._program.root.id)
        standing = None if progress & HAD_EFFECT else _standing(brain)
        if standing in idle_standings or len(idle_standings) >= MOST_IDLE_PASSES:
            return
        idle_standings = [] if standing is None else [*idle_standings, standing]
    cycle = name_cycle(tuple(places))
    error = StepLimitError(
        f"no action gave a command in {MOST_PASSES:,} passes of a turn, in the cycle {cycle}; "
        "to let a turn pass, use wait: 1 or give a command"
    )
    brain._control(lambda: brain._report(error, brain._program.root.id), hold=FREE)


def _make_pass(brain: Ticking, *, is_first: bool) -> int:
    """Make one pass, of which only the first advances the clock and the tick number. Return its progress."""
    brain._phase -= not is_first
    brain._progress, was_running = 0, brain._root is not None
    status = brain._make_pass(1.0 if is_first else 0.0, in_turn=True)
    if any(not message.delay for message in brain._inbox):
        return HAD_EFFECT
    if brain._root is not None:
        return brain._progress
    # A root that fails as soon as it starts would only do the same again.
    return brain._progress | MOVED_ON if was_running or status is SUCCEEDED else 0


def _standing(brain: Ticking) -> object:
    """Return what tells one idle pass's result from another's."""
    return [(run.plan.id, _marks(run)) for run in walk(brain._root)], brain._chance and brain._chance._state


def _marks(run: Any) -> object:
    rounds_left = run.times - run.rounds if getattr(run, "times", None) else None
    return (
        rounds_left,
        {key_of(getattr(run, "chosen_target", None))},
        getattr(run, "failures", None),
        getattr(run, "outcome", None),
        bool(run.children()),
    )
