"""The arena as a match function: what `cunning simulate` plays when it is given no other."""

from cunning import Brain
from cunning.analysis import Match, with_assets
from cunning.arena import actions, bot
from cunning.arena.cast import FUNCTIONS
from cunning.arena.game import ATTACK_TOKENS, Game
from cunning.arena.world import STEP


class _StrictGame(Game):
    def note_fault(self, brain: Brain, error: BaseException) -> None:
        """With no screen to show it on, an error ends the match."""
        raise error


@with_assets(
    "assets/imp.yaml", "assets/soldier.yaml", "assets/warden.yaml", actions=actions, functions=FUNCTIONS
)
def arena(match: Match, seconds: float = 60.0, attack_tokens: int = ATTACK_TOKENS) -> dict[str, float]:
    """The bot fights waves of enemies, and comes back each time that it falls."""
    game = _StrictGame(dict(match.archetypes), match.seed, attack_tokens=attack_tokens)
    match.attach(game.director)
    world, damage = game.world, 0.0
    for _ in range(round(seconds / STEP)):
        game.step(bot.controls(world))
        damage += sum(event.amount for event in world.events if event.kind == "player hurt")
    if game.faults:
        raise ValueError("\n".join(game.faults.values()))
    return {
        "survived": world.deaths == 0,
        "deaths": world.deaths,
        "damage taken": damage,
        "kills": world.kills,
        "wave": world.wave,
        "score": world.score,
    }
