"""The actions and functions that the assets may use."""

from pygame import Vector2

from cunning import Action, Context, action


class Perform(Action):
    """Show an activity for some seconds or, by default, until it is cut off."""

    doing: str
    seconds: float = float("inf")
    toward: object = None

    def start(self, ctx: Context) -> None:
        ctx.agent.doing = self.doing
        if self.toward is not None:
            ctx.agent.facing = tuple(Vector2(self.toward.position) - ctx.agent.position)

    def update(self, ctx: Context) -> bool | None:
        return True if ctx.elapsed >= self.seconds else None

    def stop(self, ctx: Context, reason: object) -> None:
        ctx.agent.doing = ""


@action
def spend(ctx: Context, goods: str) -> bool:
    """Use up one of the store's goods, if any are named."""
    if not in_stock(ctx, goods):
        return False
    if goods:
        ctx.world.stock[goods] -= 1
    return True


@action
def satisfy(ctx: Context, need: str, amount: float) -> None:
    ctx.agent.needs[need] = max(0.0, ctx.agent.needs[need] - amount)


@action
def hold(ctx: Context, goods: str, job: object = None) -> None:
    ctx.agent.load, ctx.agent.job = goods, job


@action
def pick_up(ctx: Context, item: object) -> None:
    ctx.world.loose.remove(item)
    ctx.agent.load, ctx.agent.job = item.kind, item


@action
def put_down(ctx: Context) -> None:
    """Leave the load on the ground."""
    if ctx.agent.load:
        ctx.world.add_item(ctx.agent.load, ctx.agent.position)
    ctx.agent.load, ctx.agent.job = "", None


@action
def deliver(ctx: Context, count: int = 1) -> None:
    ctx.world.stock[ctx.agent.load] += count
    ctx.agent.load, ctx.agent.job = "", None


@action
def stash(ctx: Context) -> None:
    """Add the load, if any, to the raiders' loot."""
    ctx.world.stolen += bool(ctx.agent.load)
    ctx.agent.load = ""


@action
def strike(ctx: Context, foe: object, damage: float) -> None:
    """Hurt a foe who is still within reach."""
    if Vector2(foe.position).distance_to(ctx.agent.position) < 2:
        foe.health = max(0.0, foe.health - damage)


@action
def point_out(ctx: Context, raider: object) -> None:
    """Shout where a raider is, to all who can hear it."""
    ctx.world.perception.noise(raider)


def in_stock(ctx: Context, goods: str) -> bool:
    return not goods or ctx.world.stock[goods] > 0


def supply(ctx: Context, goods: str) -> float:
    """How many there are, in the store or lying about."""
    return ctx.world.stock[goods] + sum(item.kind == goods for item in ctx.world.loose)


def sideways(ctx: Context, point: object, foe: object) -> float:
    """How far a point is to the right of the line from the agent to a foe. To the left it is negative."""
    ahead = Vector2(foe.position) - ctx.agent.position
    return ahead.cross(Vector2(point) - foe.position) / (ahead.length() or 1)
