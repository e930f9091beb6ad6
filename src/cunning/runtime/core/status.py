"""How a node is doing, and why it stops."""

from enum import Enum


class Status(Enum):
    """The state of a node. Only `SUCCEEDED` is true. `INTERRUPTED` is reported, but never returned."""

    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    INTERRUPTED = "interrupted"

    def __bool__(self) -> bool:
        return self is SUCCEEDED


class StopReason(Enum):
    """Why an action is being stopped."""

    FINISHED = "finished"
    """It ended itself, even by failing."""
    TRANSITION = "transition"
    """Its state was left."""
    REPLANNING = "replanning"
    """Another behavior was chosen, or the brain was told to `replan` or `reload`."""
    PREEMPTED = "preempted"
    """A tree node or a claim cut it off."""
    STOP_AI = "stop_ai"
    """The brain was told to `stop` or `restart`."""
    ERROR = "error"
    """It raised an exception."""


# Looking a member up on its enum is slow, and these are read on every tick.
RUNNING = Status.RUNNING
SUCCEEDED = Status.SUCCEEDED
FAILED = Status.FAILED
INTERRUPTED = Status.INTERRUPTED
FINISHED = StopReason.FINISHED
TRANSITION = StopReason.TRANSITION
REPLANNING = StopReason.REPLANNING
PREEMPTED = StopReason.PREEMPTED
