"""What game code is handed as `ctx`."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar, get_args

from . import trace
from .chance import Chance
from .messages import Message
from .picking import pick_index
from .status import Status

if TYPE_CHECKING:
    # Only type checkers import this, for the default that lets a bare `Context` mean `Context[Any]`.
    from typing_extensions import TypeVar as _TypeVarWithDefault

    from ..model import Combine, Consideration, Node, Pick, Transition
    from .action_run import ActionRun
    from .brain import Brain
    from .run import Run, Scope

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

    __slots__ = ("_run", "_scope", "agent", "brain")

    # It has no `__init__`, which would double the cost of making one.
    _run: "Run[Any]"
    _scope: "Scope[Any]"
    agent: Agent
    """The game's own thing that this brain decides for."""
    brain: "Brain"
    """The brain that is running this."""

    @property
    def world(self) -> Any:
        """Whatever the game gave the brain as `world`."""
        return self.brain.world

    @property
    def navigator(self) -> Any:
        """The brain's navigator, or `None`."""
        return self.brain.navigator

    @property
    def blackboard(self) -> dict[str, Any]:
        """This brain's own settings and notes."""
        return self.brain.blackboard

    @property
    def group(self) -> dict[str, Any]:
        """The blackboard of this brain's group, under a director."""
        return self.brain._need_director("a group's blackboard")._blackboard_of(self.brain)

    @property
    def dt(self) -> float:
        """The seconds of this tick."""
        return self.brain._dt

    @property
    def now(self) -> float:
        """The brain's clock: the sum of its `dt`s."""
        return self.brain.now

    @property
    def elapsed(self) -> float:
        """Seconds since this action started; in a guard, since its state or behavior did."""
        return self.brain.now - self._run.began

    @property
    def target(self) -> Any:
        """The element of `for_each` that is being scored or was chosen, else `None`."""
        return self._scope.target

    @property
    def message(self) -> Message | None:
        """The message that brought this state about or is ending it; in a listening function, its latest."""
        return getattr(self._run, "heard", None) or self._scope.message

    @property
    def transition(self) -> "Transition | None":
        """The transition that brought this state about or is ending it."""
        return self._scope.transition

    @property
    def random(self) -> Chance:
        """The brain's seeded generator."""
        return self.brain._random

    @property
    def is_recorded(self) -> bool:
        """Whether a recorder is attached, for drawing that is costly to work out."""
        return self.brain._observer is not None

    def listen(self, name: str, request: object = None) -> None:
        """Hear the messages of that name until this action stops; with `request`, none with another id."""
        self._action("listen").listen(name, request)

    def unlisten(self, name: str | None = None, request: object = None) -> None:
        """Stop hearing the messages of that name and request or, with neither, all."""
        self._action("unlisten").unlisten(name, request)

    def request(self) -> int:
        """Return an id that this brain has not used before."""
        self.brain._requests += 1
        return self.brain._requests

    def defer(self, cleanup: Callable[[], object]) -> None:
        """Call `cleanup()` when this action stops, however it stops. The last one given goes first."""
        self._action("defer").defer(cleanup)

    def command(self, command: object) -> None:
        """End the turn once this action returns: `brain.turn()` gives `command` back."""
        self._action("command")
        self.brain._command(command)

    def run(self, child: "Node") -> Status:
        """Update one of this action's node arguments, starting it if it is not running."""
        return self._action("run").run_child(child)

    def halt(self, child: "Node") -> None:
        """Cut off one of this action's node arguments, if it is running."""
        self._action("halt").halt_child(child)

    def _score(
        self, considerations: "Sequence[Consideration]", target: object, combine: "Combine" = "compensated"
    ) -> float:
        """Score `target` by considerations that this action has as an argument. 0 means not eligible."""
        return self._action("score").score(considerations, target, combine)

    def _pick(self, scores: Sequence[float], rule: "Pick" = "best") -> int | None:
        """Return the index that a utility selector's `pick` would choose, or `None` if every score is 0."""
        return pick_index(self.brain, scores, self._action("pick").evaluated_pick(rule))[0]

    def is_free(self, token: object) -> bool:
        """Tell whether a token could be claimed now. To its holder it is free."""
        return self.brain._is_free(token, self._scope)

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
        if self.brain._observer is not None:
            name = logging.getLevelName(number).lower()
            trace.event(
                self.brain, "log", self._run.plan.id, level=name, category=category, text=trace.text_of(text)
            )
        if trace.logs_at(number):
            trace.write(self.brain, number, trace.text_of(text), category)

    def draw(self, shape: ShapeName, *where: object, **style: object) -> None:
        """Note a shape in the world, such as `ctx.draw("circle", center, radius)`, for a recording."""
        check_shape(shape)
        if (observer := self.brain._observer) is not None:
            observer.note("draw", self._run.plan.id, {"shape": shape, "where": where, "style": style})

    def _action(self, method: str) -> "ActionRun":
        if self._run is self._scope:
            raise RuntimeError(
                f"ctx.{method} is for actions; guards, inputs and functions have no side effects"
            )
        return self._run  # type: ignore[return-value]


def context_of(run: "Run[Any]", scope: "Scope[Any]") -> Context[Any]:
    context: Context[Any] = Context()
    context._run = run
    context._scope = scope
    context.brain = brain = run.brain
    context.agent = brain.agent
    return context
