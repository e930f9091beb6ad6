"""What game code is handed as `ctx`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar, get_args

from ...expressions.identity import key_of
from ...model import Combine, Consideration, Node, Pick, Transition
from ...rules.picking import draw
from ..core import trace
from ..core.messages import Message
from ..core.rng import Rng
from ..core.run import Run, Scope
from ..core.status import Status
from ..core.tokens import is_free, seat_of

if TYPE_CHECKING:
    from .brain import Brain


if TYPE_CHECKING:
    # Only type checkers import this, for the default that lets a bare `Context` mean `Context[Any]`.
    from typing_extensions import TypeVar as _TypeVarWithDefault

    Agent = _TypeVarWithDefault("Agent", default=Any)
else:
    Agent = TypeVar("Agent")

ShapeName: TypeAlias = Literal["point", "line", "path", "circle", "box", "text"]
_SHAPES = get_args(ShapeName)


def check_shape(shape: str) -> None:
    if shape not in _SHAPES:
        raise ValueError(f"no shape {shape!r}; the shapes are {', '.join(_SHAPES)}")


class Context(Generic[Agent]):
    """The view that an action, a guard or a function has of its brain. `Context[Npc]` types `agent`."""

    __slots__ = ("_run", "_scope", "agent")

    # It has no `__init__`, which would double the cost of making one.
    _run: Run[Any]
    _scope: Scope[Any]
    agent: Agent
    """The game's own thing that this brain decides for."""

    @property
    def brain(self) -> Brain:
        """The brain that is running this."""
        return self._scope.brain.owner  # type: ignore[no-any-return]

    @property
    def world(self) -> Any:
        """Whatever the game gave the brain as `world`."""
        return self._scope.brain.world

    @property
    def navigator(self) -> Any:
        """The brain's navigator, or `None`."""
        return self._scope.brain.navigator

    @property
    def blackboard(self) -> dict[str, Any]:
        """This brain's own settings and notes."""
        return self._scope.brain.blackboard

    @property
    def group(self) -> dict[str, Any]:
        """The blackboard of this brain's group, under a director."""
        return self._scope.brain.membership("a group's blackboard").group_blackboard()

    @property
    def dt(self) -> float:
        """The seconds of this tick."""
        return self._scope.brain.dt

    @property
    def now(self) -> float:
        """The brain's clock: the sum of its `dt`s."""
        return self._scope.brain.now

    @property
    def elapsed(self) -> float:
        """Seconds since this action started; in a guard, since its state or behavior did."""
        return self._scope.brain.now - self._run.began

    @property
    def target(self) -> Any:
        """The element of `for_each` that is being scored or was chosen, else `None`."""
        return self._scope.target

    @property
    def message(self) -> Message | None:
        """The message that brought this state about or is ending it; in a listening function, its latest."""
        return getattr(self._run, "heard", None) or self._scope.message

    @property
    def transition(self) -> Transition | None:
        """The transition that brought this state about or is ending it."""
        return self._scope.transition

    @property
    def random(self) -> Rng:
        """The brain's seeded generator."""
        return self._scope.brain.random()

    @property
    def is_recorded(self) -> bool:
        """Whether a recorder is attached, for drawing that is costly to work out."""
        return self._scope.brain.observer is not None

    def listen(self, name: str, request: object = None) -> None:
        """Hear the messages of that name until this action stops; with `request`, none with another id."""
        self._action("listen").listen(name, request)

    def unlisten(self, name: str | None = None, request: object = None) -> None:
        """Stop hearing the messages of that name and request or, with neither, all."""
        self._action("unlisten").unlisten(name, request)

    def request(self) -> int:
        """Return an id that this brain has not used before."""
        self._scope.brain.requests += 1
        return self._scope.brain.requests

    def defer(self, cleanup: Callable[[], object]) -> None:
        """Call `cleanup()` when this action stops, however it stops. The last one given goes first."""
        self._action("defer").defer(cleanup)

    def command(self, command: object) -> None:
        """End the turn once this action returns: `brain.turn()` gives `command` back."""
        self._action("command")
        self._scope.brain.command(command)

    def run(self, child: Node) -> Status:
        """Update one of this action's node arguments, starting it if it is not running."""
        status: Status = self._action("run").run_child(child)
        return status

    def halt(self, child: Node) -> None:
        """Cut off one of this action's node arguments, if it is running."""
        self._action("halt").halt_child(child)

    def _scoring(
        self, considerations: Sequence[Consideration], combine: Combine
    ) -> AbstractContextManager[Callable[[object], float]]:
        """Give a function that scores a target by considerations that this action has as an argument."""
        return self._action("score").scoring(considerations, combine)  # type: ignore[no-any-return]

    def _pick(self, scores: Sequence[float], rule: Pick = "best") -> int | None:
        """Return the index that a utility selector's `pick` would choose, or `None` if every score is 0."""
        return draw(scores, self._action("pick").evaluated_pick(rule), self._scope.brain.random)

    def _record(self, kind: str, /, **values: Any) -> None:
        self._run.tell_observer(kind, **values)

    def is_free(self, token: object) -> bool:
        """Tell whether a token could be claimed now. To its holder it is free."""
        return is_free(token, self._scope)

    def seat(self, token: object) -> int | None:
        """Return this brain's index among a token's holders, from 0, or `None` if it does not hold it."""
        return seat_of(token, self._scope)

    def nearby(self, radius: float) -> list[Any]:
        """Return the director's other agents within `radius` of this one, nearest first."""
        return self._scope.brain.membership("nearby").nearby(radius)

    def invitations(self, name: str) -> list[Any]:
        """Return the agents that are asking this one, earliest first. One that was accepted stays listed."""
        askers = [run.asker for run in self._scope.brain.invitations if run.name == name and run.is_listed()]
        return list({key_of(asker): asker for asker in askers}.values())

    def log(
        self,
        text: object,
        *,
        level: Literal["debug", "info", "warning", "error"] | int = "info",
        category: str | None = None,
    ) -> None:
        """Write a line to the logger `cunning`, marked with the agent and the tick."""
        number = level if isinstance(level, int) else logging.getLevelNamesMapping().get(level.upper())
        if number is None:
            raise ValueError(f"no level {level!r}; the levels are debug, info, warning and error")
        if self._scope.brain.observer is not None:
            name = logging.getLevelName(number).lower()
            self._scope.brain.note(
                "log", self._run.plan.id, level=name, category=category, text=trace.text_of(text)
            )
        if trace.logs_at(number):
            trace.write(self._scope.brain, number, trace.text_of(text), category)

    def draw(self, shape: ShapeName, *where: object, **style: object) -> None:
        """Note a shape in the world, such as `ctx.draw("circle", center, radius)`, for a recording."""
        check_shape(shape)
        if (observer := self._scope.brain.observer) is not None:
            observer.note("draw", self._run.plan.id, {"shape": shape, "where": where, "style": style})

    def _action(self, method: str) -> Any:
        if self._run is self._scope:
            raise RuntimeError(
                f"ctx.{method} is for actions; guards, inputs and functions have no side effects"
            )
        return self._run
