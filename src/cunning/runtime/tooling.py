"""All that the recorder, the debugger and the other tools may use of the runtime, beyond its public names.

A tool reads a brain through `state_of`, and its running nodes through `runs_of` and the methods of `Run`
that every node has. It changes a brain only in a job given to the state's `control`. An archetype's
checked definition is its `_blueprint`.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .actions.action import action_table
from .actions.runs import ActionPlan, ActionRun
from .brain.brain import Brain
from .brain.context import Context, ShapeName, check_shape
from .core.archetype import Archetype, Table, function_table
from .core.plan import Plan, Program
from .core.reloading import Signature
from .core.rng import GOLDEN_GAMMA, Rng, checked_seed
from .core.run import RootScope, Run, walk
from .core.spatial import MOST_SCANS, SpatialIndex, cell_size_for, coordinates
from .core.state import STEP_LIMIT
from .core.ticking import (
    BUSY,
    HOOKED,
    MOST_CONTROLS,
    PAUSED,
    ROOTLESS,
    STOPPED,
    Runner,
    checked_dt,
    milliseconds_warning,
    raise_together,
)
from .core.trace import logger
from .director.director import Director
from .director.members import checked_rate
from .machines.compiler import step_source
from .nodes import NODES
from .saves.brains import read_brain, wake
from .saves.contacts import find_senses, ways_to_senses, with_senses_of
from .saves.values import Decode, Encode, Packer, Unpacker, damage_as_error, expect, expect_time, formed

# Besides the functions below.
__all__ = ["GOLDEN_GAMMA", "NODES", "ActionPlan", "ActionRun", "Packer", "Plan", "Program", "Rng", "Run"]
__all__ += ["ShapeName", "Signature", "Table", "action_table", "check_shape", "checked_dt", "checked_seed"]
__all__ += ["function_table", "logger", "milliseconds_warning", "raise_together", "step_source", "walk"]
__all__ += ["PAUSED", "STOPPED", "RootScope", "SpatialIndex"]
__all__ += ["MOST_SCANS", "cell_size_for", "checked_rate", "coordinates"]
__all__ += ["Decode", "Encode", "Unpacker", "damage_as_error", "expect", "expect_time", "formed"]
__all__ += ["find_senses", "ways_to_senses", "with_senses_of"]
__all__ += ["BUSY", "MOST_CONTROLS", "STEP_LIMIT"]

Hook = Callable[[], None]


def program_of(archetype: Archetype) -> Program:
    return archetype._program(None)


def state_of(brain: Brain) -> Runner:
    return brain._state


def runs_of(brain: Brain) -> Iterator[Run[Any]]:
    """Yield the runs of all that is running, outermost first."""
    return walk(brain._state.root)


def run_of(context: Context[Any]) -> Run[Any]:
    return context._run


def director_of(brain: Brain) -> Director | None:
    member = brain._state.member
    return None if member is None else member.director


def is_ticking(director: Director) -> bool:
    return director._is_ticking


def are_newly_restored(brains: Iterable[Brain]) -> bool:
    """Tell whether some have come from a save, and none has ticked since it was made."""
    begun = [brain._state for brain in brains if brain._state.passes or brain._state.root is not None]
    return bool(begun) and all(state.mode & ROOTLESS for state in begun)


def archetypes_of(host: Brain | Director) -> list[Archetype]:
    """Return the latest edition of each archetype that it runs or has been given."""
    return [host.archetype] if isinstance(host, Brain) else [host._latest(each) for each in host._editions]


def add_hook(host: Brain | Director, hook: Hook, *, is_first: bool = False) -> None:
    """Have a function called before each tick or turn, on the game's thread."""
    _change_hooks(host, lambda hooks: (hook, *hooks) if is_first else (*hooks, hook))


def remove_hook(host: Brain | Director, hook: Hook) -> None:
    _change_hooks(host, lambda hooks: tuple(each for each in hooks if each != hook))


def _change_hooks(host: Brain | Director, change: Callable[[tuple[Hook, ...]], tuple[Hook, ...]]) -> None:
    if isinstance(host, Director):
        host._hooks = change(host._hooks)
    else:
        host._state.hooks = change(host._state.hooks)
        host._state.set_mode(HOOKED, is_on=bool(host._state.hooks))


def on_membership(
    director: Director, listener: Callable[[Director, Brain, bool], None], *, is_on: bool
) -> None:
    """Begin or end telling a function of each brain that joins (true) or leaves (false)."""
    director._listeners = (*(each for each in director._listeners if each != listener), *[listener] * is_on)


def load_into(brain: Brain, saved: Any, before_resuming: Hook) -> None:
    """Put a save, which holds none of the game's objects, in place of whatever a brain was running."""
    state = brain._state
    state.end_rest()
    state.drop_root()
    state.memory = None
    read_brain(state, saved, Unpacker(None))
    before_resuming()
    wake(state)
