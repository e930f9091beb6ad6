"""Decisions for game characters: state machines, utility AI and behavior trees that nest in one another."""

import importlib
from typing import TYPE_CHECKING

from .expressions import Expr
from .formats import Watcher, load, loads, watch
from .model.curves import CurveKey, Keys, Linear, Logistic, Logit, Normal, Polynomial, Sine, ValueKeys
from .model.declarations import Entry, Input
from .model.definition import BlackboardKey, Node, Rate
from .model.faults import DefinitionError, Fault
from .model.invitations import Accept, Invite
from .model.leaves import Broadcast, Cancel, Condition, Log, Raise, Send, Set, Wait, WaitFor
from .model.machine import History, Machine, State, Transition
from .model.tree import (
    Claim,
    Cooldown,
    If,
    Invert,
    Parallel,
    Race,
    Random,
    ReactiveSelector,
    ReactiveSequence,
    Repeat,
    Retry,
    Selector,
    Sequence,
    Timeout,
)
from .model.utility import Behavior, Consideration, Utility, Within
from .navigation.find_position import FindPosition
from .navigation.move_to import MoveTo
from .navigation.navigator import Navigator
from .recording.recorder import Recorder
from .runtime import (
    FAILED,
    RUNNING,
    SUCCEEDED,
    Action,
    Archetype,
    Brain,
    Context,
    Director,
    Message,
    SaveError,
    Score,
    Status,
    StepLimitError,
    StopReason,
    action,
    field,
)

__all__ = [
    "FAILED",
    "RUNNING",
    "SUCCEEDED",
    "Accept",
    "Action",
    "Archetype",
    "Behavior",
    "BlackboardKey",
    "Brain",
    "Broadcast",
    "Cancel",
    "Claim",
    "Condition",
    "Consideration",
    "Context",
    "Cooldown",
    "CurveKey",
    "DefinitionError",
    "Director",
    "Entry",
    "Expr",
    "Fault",
    "FindPosition",
    "History",
    "If",
    "Input",
    "Invert",
    "Invite",
    "Keys",
    "Linear",
    "Log",
    "Logistic",
    "Logit",
    "Machine",
    "Message",
    "MoveTo",
    "Navigator",
    "Node",
    "Normal",
    "Parallel",
    "Polynomial",
    "Race",
    "Raise",
    "Random",
    "Rate",
    "ReactiveSelector",
    "ReactiveSequence",
    "Recorder",
    "Repeat",
    "Retry",
    "SaveError",
    "Score",
    "Selector",
    "Send",
    "Sequence",
    "Set",
    "Sine",
    "State",
    "Status",
    "StepLimitError",
    "StopReason",
    "Timeout",
    "Transition",
    "Utility",
    "ValueKeys",
    "Wait",
    "WaitFor",
    "Watcher",
    "Within",
    "action",
    "field",
    "load",
    "loads",
    "watch",
]

if TYPE_CHECKING:
    from . import analysis as analysis
    from . import crowd as crowd
    from . import debugger as debugger
    from . import navigation as navigation
    from . import recording as recording
else:
    # Type checkers must not see this, or they would accept any misspelled name.
    def __getattr__(name: str) -> object:
        """Load the parts that need an extra only for a game that asks for them."""
        if name not in ("analysis", "crowd", "debugger"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return importlib.import_module(f"{__name__}.{name}")
