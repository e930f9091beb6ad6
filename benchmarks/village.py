"""What a frame of the village example costs, by part, through a morning with a raid. Nothing is drawn."""

import json
from statistics import fmean, quantiles
from time import process_time

import click

from examples.village.game import STEP, STEPS_AN_HOUR, Game


@click.command()
@click.option("--villagers", type=click.IntRange(1), default=100, show_default=True)
@click.option("--frames", type=click.IntRange(2), default=6 * STEPS_AN_HOUR, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(villagers: int, frames: int, seed: int) -> None:
    """Print a Markdown table of processor time."""
    game = Game(seed, villagers)
    parts = {
        "Rules": game.apply_rules,
        "Senses": lambda: game.perception.update(STEP),
        "Brains": lambda: game.director.tick(STEP),
        "Navigator": lambda: game.navigator.update(STEP),
    }
    times: dict[str, list[float]] = {name: [] for name in parts}
    for _ in range(frames):
        for name, part in parts.items():
            began = process_time()
            part()
            times[name].append((process_time() - began) * 1000)
    times["All"] = [sum(frame) for frame in zip(*times.values(), strict=True)]

    click.echo(f"| {len(game.people)} NPCs | Mean, ms a frame | 99th percentile |\n|---|---:|---:|")
    for name, each in times.items():
        click.echo(f"| {name} | {fmean(each):.2f} | {quantiles(each, n=100, method='inclusive')[98]:.2f} |")

    began = process_time()
    text = json.dumps(game.save())
    saved = process_time()
    Game.restore(json.loads(text))
    saving, loading = (saved - began) * 1000, (process_time() - saved) * 1000
    click.echo(
        f"\nA save has {len(text) / 1000:.0f} kB, takes {saving:.0f} ms, and loads in {loading:.0f} ms."
    )


if __name__ == "__main__":
    main()
