"""Runs archetypes. Each folder imports only those before it:

`core`, `saves`, `brain`, `actions`, `trees`, `machines`, `utility`, `director`.
"""

from dataclasses import field

from . import nodes as nodes
from .actions.action import Action, action
from .brain.brain import Brain
from .brain.context import Context
from .core.archetype import Archetype
from .core.messages import Message
from .core.run import Score
from .core.state import StepLimitError
from .core.status import FAILED, RUNNING, SUCCEEDED, Status, StopReason
from .director.director import Director
from .saves.values import SaveError

__all__ = [
    "FAILED",
    "RUNNING",
    "SUCCEEDED",
    "Action",
    "Archetype",
    "Brain",
    "Context",
    "Director",
    "Message",
    "SaveError",
    "Score",
    "Status",
    "StepLimitError",
    "StopReason",
    "action",
    "field",
]
