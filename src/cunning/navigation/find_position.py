"""The action that chooses where to go."""

from collections.abc import Callable, Iterable, Sequence
from math import cos, hypot, inf, pi, sin, sqrt, tau
from typing import Any, ClassVar, Literal

from cunning.expressions.contacts import locatable
from cunning.model import BlackboardKey, Combine, Consideration, Pick
from cunning.navigation.navigator import QUERY_FINISHED, Navigator, Point, navigator_of
from cunning.runtime import FAILED, SUCCEEDED, Action, Context, Message, Status, StopReason, field

Offset = tuple[float, float]
"""A candidate, on the ground from the middle of its shape."""
MAX_CANDIDATES = 10_000


class FindPosition(Action):
    """Choose a reachable position and write it to the blackboard key `into`; fail if none is eligible.

    The candidates are a `shape` that lies `around` a thing (by default the agent), or the game's `points`.
    The `considerations` score each as `target`, `per_tick` of them in a tick.
    """

    waits: ClassVar[bool] = True

    into: BlackboardKey
    """The blackboard entry that gets the position."""
    shape: Literal["disc", "ring", "grid"] = "disc"
    """How the candidates are laid out."""
    radius: float = 5.0
    """How far the shape reaches."""
    min_radius: float = 0.0
    """No candidate is nearer than this."""
    around: object = None
    """The point or thing in the middle; by default the agent."""
    count: int = 24
    """How many candidates a disc or ring has."""
    spacing: float | None = None
    """The distance between the points of a grid; by default a quarter of the radius."""
    points: object = None
    """The game's own candidates, in place of a shape."""
    considerations: Sequence[Consideration] = ()
    """What scores each candidate, named `target`."""
    combine: Combine = "compensated"
    """How each candidate's scores are combined."""
    pick: Pick = "best"
    """Take the `best`, draw `weighted` by score, or draw among those `within` reach of the best."""
    per_tick: int = 32
    """How many candidates to try in one tick."""

    request: int | None = field(default=None, init=False)
    untried: list[Any] = field(default_factory=list, init=False)
    eligible: list[Any] = field(default_factory=list, init=False)
    scores: list[float] = field(default_factory=list, init=False)

    def start(self, ctx: Context) -> Status | None:
        navigator = navigator_of(ctx, "find_position")
        self._check_arguments()
        self.untried = self._generate(ctx, navigator) if self.points is None else self._listed()
        return self._query_or_choose(ctx)

    def resume(self, ctx: Context) -> None:
        # The id stays the same, so an answer that was waiting in the saved queue still counts.
        self._ask(ctx)

    def on_message(self, ctx: Context, message: Message) -> Status | None:
        if message.failed:
            return FAILED
        batch, self.untried = self.untried[: self.per_tick], self.untried[self.per_tick :]
        if not isinstance(message.data, Sequence) or len(message.data) != len(batch):
            raise ValueError(
                f"the data of {QUERY_FINISHED} must list a point or None for each point asked about"
            )
        are_points, is_recorded = self.points is None, ctx.is_recorded
        with ctx._scoring(self.considerations, self.combine) as score_of:
            for candidate, reached in zip(batch, message.data, strict=True):
                target = tuple(reached) if are_points and reached is not None else candidate
                score = 0.0 if reached is None else score_of(target)
                if score > 0:
                    self.eligible.append(target)
                    self.scores.append(score)
                if is_recorded:
                    ctx._record(
                        "candidate", target=target, is_eligible=score > 0, is_reachable=reached is not None
                    )
        ctx.unlisten(QUERY_FINISHED)
        self._cancel(ctx)
        return self._query_or_choose(ctx)

    def stop(self, ctx: Context, reason: StopReason) -> None:
        self._cancel(ctx)

    def _query_or_choose(self, ctx: Context) -> Status | None:
        """Ask about the next batch or, when no other candidate could win, choose."""
        is_settled = (
            self.eligible and not self.considerations and (self.points is None or self.pick == "best")
        )
        if self.untried and not is_settled:
            self.request = ctx.request()
            ctx.listen(QUERY_FINISHED, request=self.request)
            self._ask(ctx)
            return None
        choice = ctx._pick(self.scores, self.pick)
        ctx._record(
            "position", eligible=self.eligible, scores=self.scores, winner=choice, untried=len(self.untried)
        )
        if choice is None:
            return FAILED
        ctx.blackboard[self.into] = self.eligible[choice]
        return SUCCEEDED

    def _ask(self, ctx: Context) -> None:
        if self.request is not None:
            navigator, batch = navigator_of(ctx, "find_position"), self.untried[: self.per_tick]
            points = (
                batch if self.points is None else [navigator.position_of(locatable(each)) for each in batch]
            )
            navigator.begin_query(ctx.brain, self.request, points)

    def _cancel(self, ctx: Context) -> None:
        if (request := self.request) is not None:
            self.request = None
            navigator_of(ctx, "find_position").cancel(ctx.brain, request)

    def _listed(self) -> list[Any]:
        if isinstance(self.points, str) or not isinstance(self.points, Iterable):
            raise TypeError(
                f"the points of find_position must be a list, such as =spots, not {self.points!r}"
            )
        listed = list(self.points)
        _check_count(len(listed))
        return listed

    def _generate(self, ctx: Context, navigator: Navigator) -> list[Point]:
        if self.shape == "ring":
            offsets = _ring(self.radius, self.count, ctx.random.random)
        elif self.shape == "disc":
            offsets = _disc(self.min_radius, self.radius, self.count, ctx.random.random)
        else:
            offsets = _lattice(self.min_radius, self.radius, self.spacing or self.radius / 4 or 1.0)
        ctx.random.shuffle(offsets)  # or ties would send every agent the same way
        center = ctx.agent if self.around is None else locatable(self.around)
        x, y, *rest = map(float, navigator.position_of(center))
        if rest and getattr(navigator, "up_axis", 2) == 1:
            return [(x + dx, y, rest[0] + dz) for dx, dz in offsets]
        return [(x + dx, y + dy, *rest) for dx, dy in offsets]

    def _check_arguments(self) -> None:
        for holds, rule in (
            (self.shape in ("disc", "ring", "grid"), f"shape must be disc, ring or grid, not {self.shape!r}"),
            (0 <= self.radius < inf, f"radius must be 0 or more, not {self.radius}"),
            (
                0 <= self.min_radius <= self.radius,
                f"min_radius must be from 0 to radius, not {self.min_radius}",
            ),
            (self.spacing is None or 0 < self.spacing < inf, f"spacing must be over 0, not {self.spacing}"),
            (self.count >= 1, f"count must be 1 or more, not {self.count}"),
            (self.per_tick >= 1, f"per_tick must be 1 or more, not {self.per_tick}"),
        ):
            if not holds:
                raise ValueError(f"find_position: {rule}")


def _ring(radius: float, count: int, random: Callable[[], float]) -> list[Offset]:
    """Points spaced evenly on a circle, from a random angle."""
    _check_count(count)
    turn = random()
    return [_polar(radius, turn + place / count) for place in range(count)]


def _disc(inner: float, outer: float, count: int, random: Callable[[], float]) -> list[Offset]:
    """Random points between two circles: one in each band of equal area, so that they do not bunch up."""
    _check_count(count)
    band = (outer * outer - inner * inner) / count
    return [_polar(sqrt(inner * inner + band * (place + random())), random()) for place in range(count)]


def _lattice(inner: float, outer: float, spacing: float) -> list[Offset]:
    """The points of a square lattice between two circles."""
    across = outer / spacing
    _check_count(pi * across * across)
    steps = range(-int(across + 1e-9), int(across + 1e-9) + 1)
    offsets = ((column * spacing, row * spacing) for row in steps for column in steps)
    return [offset for offset in offsets if inner - 1e-9 <= hypot(*offset) <= outer + 1e-9]


def _check_count(count: float) -> None:
    """Refuse a query that would stall the game."""
    if count > MAX_CANDIDATES:
        raise ValueError(f"find_position would try {count:,.0f} candidates; the limit is {MAX_CANDIDATES:,}")


def _polar(radius: float, turns: float) -> Offset:
    return radius * cos(turns * tau), radius * sin(turns * tau)
