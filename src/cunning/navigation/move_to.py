"""The action that takes an agent somewhere."""

import math
from typing import ClassVar

from cunning.expressions.contacts import Contact, destination
from cunning.expressions.identity import is_same
from cunning.navigation.navigator import MOVE_FINISHED, REPATH_FAILED, navigator_of
from cunning.runtime import FAILED, SUCCEEDED, Action, Context, Message, Status, StopReason, field


class MoveTo(Action):
    """Go to within `radius` of `target`: a point, or a thing, which is followed as it moves.

    Fails when the target is none, when there is no path or the path closes, and when the agent is stuck.
    """

    waits: ClassVar[bool] = True

    target: object
    """A point, a thing to follow, or a contact."""
    radius: float = 0.0
    """How near is near enough."""
    request: int | None = field(default=None, init=False)
    asked_at: float = field(default=0.0, init=False)
    """The `elapsed` at which this game's navigator was asked, which is not 0 after loading."""
    following: object = field(default=None, init=False)
    """For a contact: its thing or its position, whichever the navigator was given."""

    def start(self, ctx: Context) -> Status | None:
        navigator = navigator_of(ctx, "move_to")
        if not self.radius >= 0:
            raise ValueError(f"the radius of move_to must be 0 or more, not {self.radius!r}")
        if self.target is None:
            return FAILED
        self.request = ctx.request()
        ctx.listen(MOVE_FINISHED, request=self.request)
        ctx.listen(REPATH_FAILED, request=self.request)
        self.following = destination(self.target) if type(self.target) is Contact else None
        navigator.begin_move(ctx.brain, self.request, destination(self.target), self.radius)
        return None

    def update(self, ctx: Context) -> None:
        if type(self.target) is Contact and not is_same(self.following, destination(self.target)):
            navigator_of(ctx, "move_to").cancel(ctx.brain, self.request or 0)
            for name in (MOVE_FINISHED, REPATH_FAILED):
                ctx.unlisten(name, self.request)
            MoveTo.start(self, ctx)
        brain = ctx._scope.brain  # and not the properties of `ctx`, which would double the cost of a tick
        if brain.observer is not None:
            route = getattr(brain.navigator, "route", None)
            ctx.draw("path", [ctx.agent, *(route(ctx.brain) if route else [self.target])], color="#5ab0ff")
        if getattr(brain.navigator, "_updates", None) != 0:
            return
        waited = ctx.elapsed - self.asked_at
        if waited - ctx.dt < 1 <= waited:
            ctx.log(
                "move_to has not moved in a second; call navigator.update(dt) every frame", level="warning"
            )

    def _idle_until(self, ctx: Context, update: object) -> float | None:
        if update is not MoveTo.update or type(self.target) is Contact:
            return None
        may_warn = getattr(ctx.navigator, "_updates", None) == 0 and ctx.elapsed - self.asked_at < 2
        return self.asked_at + 1 if may_warn else math.inf

    def resume(self, ctx: Context) -> None:
        # The id stays the same, so an answer that was waiting in the saved queue still counts.
        if self.request is not None:
            self.asked_at = ctx.elapsed
            # The senses that a contact belongs to may not have been restored yet.
            target = destination(self.target) if self.following is None else self.following
            navigator_of(ctx, "move_to").begin_move(ctx.brain, self.request, target, self.radius)

    def on_message(self, ctx: Context, message: Message) -> Status:
        return SUCCEEDED if message.name == MOVE_FINISHED and not message.failed else FAILED

    def stop(self, ctx: Context, reason: StopReason) -> None:
        if self.request is not None:
            navigator_of(ctx, "move_to").cancel(ctx.brain, self.request)
