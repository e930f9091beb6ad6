"""An NPC that only waits, under a director, against the last release: `python -m benchmarks.waiting`.

Each library runs in a process of its own, and they take turns. Times are CPU time, and a ratio is the median
over the rounds.
"""

from statistics import median

import click

from .frames import RELEASE, libraries, row

FRAMES_PER_TURN = 120
MOVE = "{move_to: {target: [1, 1]}}"
TRANSITIONS = "transitions: [{to: B, on: Alarm}, {to: B, after: 999}]"
CONSIDERATIONS = "considerations: [{value: energy}]"


def selector(do: str, every: str, more: str = "") -> str:
    behaviors = f"A: {{{CONSIDERATIONS}, do: {do}{more}}}, B: {{weight: 0.5, {CONSIDERATIONS}, do: {do}}}"
    return f"{{utility: {{every: {every}, behaviors: {{{behaviors}}}}}}}"


def machine(do: str) -> str:
    return f"{{machine: {{states: {{A: {{do: {do}, {TRANSITIONS}}}, B: {{}}}}}}}}"


ROOTS = {
    "`wait`": "{wait: 999}",
    "`wait_for`": "{wait_for: Alarm}",
    "`move_to`": MOVE,
    "A machine with only `on`": "{machine: {states: {A: {transitions: [{to: B, on: Alarm}]}, B: {}}}}",
    "A machine with `on` and `after`, in a move": machine(MOVE),
    "A selector that scores every second, in a wait": selector("{wait: 999}", "{seconds: 1}"),
    "A selector that scores every half second, in a move": selector(MOVE, "{seconds: 0.5}"),
    "A selector that scores every 10 ticks, in a move": selector(MOVE, "{ticks: 10}"),
    "Machine, selector, sequence and move, nested": machine(selector(f"[{MOVE}]", "{seconds: 0.5}")),
    "A `wait` of two seconds, again and again": "{repeat: {do: {wait: 2}}}",
}


@click.command()
@click.option("--npcs", type=click.IntRange(1), default=200, show_default=True)
@click.option("--rounds", type=click.IntRange(1), default=9, show_default=True)
@click.option("--release", default=RELEASE, show_default=True, help="The commit to compare with.")
def main(npcs: int, rounds: int, release: str) -> None:
    """Print a Markdown table."""
    row("The NPC", "Release, ns a frame", "Now", "Against the release")
    click.echo("|---" + "|---:" * 3 + "|")
    with libraries(release) as (*players, _):
        for title, root in ROOTS.items():
            for player in players:
                player.ask("begin_waiting", root, npcs)
                player.ask("wait", FRAMES_PER_TURN)
            times = [
                [player.ask("wait", FRAMES_PER_TURN) / npcs for player in players] for _ in range(rounds)
            ]
            old, new = map(median, zip(*times, strict=True))
            row(title, f"{old:,.0f}", f"{new:,.0f}", f"{median(new / old for old, new in times):.2f}")


if __name__ == "__main__":
    main()
