"""What a game provides so that its agents can move."""

from collections.abc import Sequence
from typing import Any, Protocol

from cunning.runtime import Brain, Context

Point = tuple[float, ...]

MOVE_FINISHED = "MoveFinished"
REPATH_FAILED = "RepathFailed"
QUERY_FINISHED = "QueryFinished"


class Navigator(Protocol):
    """Moves agents, in the game's own units, in 2D or 3D.

    It answers with `brain.send(name, request=request)`, at once or any number of frames later.
    It may also offer `path_length(agent, thing)`, `line_of_sight(a, b)` and, in 3D, `up_axis`.
    """

    def position_of(self, thing: Any, /) -> Point:
        """Where an agent, a target or a point is."""

    def begin_move(self, brain: Brain, request: int, target: Any, radius: float, /) -> None:
        """Take `brain.agent` to within `radius` of `target`; answer `MoveFinished` or `RepathFailed`."""

    def begin_query(self, brain: Brain, request: int, points: Sequence[Point], /) -> None:
        """Answer `QueryFinished` with a list: each point, or `None` where the agent cannot reach it."""

    def cancel(self, brain: Brain, request: int, /) -> None:
        """Drop a request. It may have been answered already."""


def navigator_of(ctx: Context, action: str) -> Navigator:
    """The brain's navigator, or an error that says how to give it one."""
    navigator: Navigator | None = ctx.navigator
    if navigator is None:
        raise RuntimeError(f"{action} needs a navigator: pass navigator=... to the Brain or the Director")
    return navigator
