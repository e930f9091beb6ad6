"""Where a body's move ends when others stand at its goal. Lengths here are in tiles."""

from math import hypot, sqrt

from cunning.navigation.bodies import Bodies, Body
from cunning.navigation.geometry import Spot
from cunning.navigation.walker import Walker

_PACKING = 0.7  # the share of the ground that a gathering should cover
_CIRCLE_FOR = 4.0  # seconds for which a latecomer looks for a place nearer to the goal


class Gathering:
    """One body's view of those who have arrived before it.

    Stopping at the first touch would make a line of them. So a latecomer first walks around those who stand
    farther out than a round gathering would reach.
    """

    def __init__(self, bodies: Bodies, body: Body, walker: Walker) -> None:
        self._bodies, self._body, self._walker = bodies, body, walker
        self.extent = 0.0
        """How far from the goal it would join them; 0 until it has seen one."""
        self.circled = 0.0
        """Seconds for which it has walked around them; 0 until it is beside one."""

    @property
    def is_circling(self) -> bool:
        return 0 < self.circled < _CIRCLE_FOR

    def holds(self, other: Body, target: Spot) -> bool:
        """Whether a standing body has arrived at the goal, or is in the place where this one would."""
        walker, radius = self._walker, self._body.radius
        if other.arrived_at is not None:
            goal_x, goal_y, reach, x, y = other.arrived_at
            # An archer that has come within range is not at the goal of a swordsman.
            is_same = hypot(goal_x - target[0], goal_y - target[1]) <= radius >= reach - walker.reach
            if is_same and hypot(x - other.x, y - other.y) <= other.radius:
                return True
        return self._covers(other, target) and walker.ground.terrain.is_visible(other.x, other.y, *target)

    def is_worth_touching(self, other: Body, target: Spot) -> bool:
        """Whether to walk up to one that it `holds`, and not around it."""
        is_inside = hypot(other.x - target[0], other.y - target[1]) + self._body.radius < self.extent
        return is_inside or self.circled >= _CIRCLE_FOR or self._covers(other, target)

    def joins(self, other: Body, target: Spot, *, is_held_up: bool) -> bool:
        """Whether touching a standing body ends the move."""
        body = self._body
        if not self.holds(other, target):
            return False
        is_near = hypot(target[0] - body.x, target[1] - body.y) <= self.extent
        is_enough = is_near or is_held_up or self.circled >= _CIRCLE_FOR or self._covers(other, target)
        return is_enough and self._walker.ground.terrain.is_visible(body.x, body.y, other.x, other.y)

    def measure(self, target: Spot, *, is_beside: bool) -> None:
        """Work out how far those who have arrived would reach if they stood all around the goal."""
        if self.extent and not is_beside:
            return
        body = self._body
        far = hypot(body.x - target[0], body.y - target[1])
        area = sum(
            each.radius**2
            for each in self._bodies.index.near(far + 1, *target)
            if each.arrived_at is not None
            and hypot(each.x - target[0], each.y - target[1]) < far
            and self.holds(each, target)
        )
        self.extent = sqrt(area / _PACKING + self._walker.reach**2) + 1.1 * body.radius
        if is_beside and not self.circled:
            self.circled = 0.01

    def _covers(self, other: Body, target: Spot) -> bool:
        walker = self._walker
        x, y = walker.destination if walker.target == target else target
        return hypot(x - other.x, y - other.y) + walker.reach < self._body.radius + other.radius
