"""How long `cunning check` takes, from the command line, for the Imp and for machines of 200 states."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

import click

import cunning.arena

IMP = Path(cunning.arena.__file__).parent / "assets" / "imp.yaml"
INPUTS = 12


def large_machine(layers: int, width: int, *, parallel: bool = False) -> dict:
    """A sound asset: a ring of layers, each a ring of states with guards, timers, activities and messages."""
    random = Random(0)

    def guard() -> str:
        first, second = random.sample(range(INPUTS), 2)
        return f"x{first} > {random.randint(40, 90)} and x{second} < {random.randint(10, 60)}"

    def leaf(at: int) -> dict:
        ways = [
            {"to": f"S{(at + 1) % width}", "done": "succeeded"},
            {"to": f"S{random.randrange(width)}", "when": guard(), "after": random.randint(1, 4)},
            {"to": f"S{random.randrange(width)}", "on": "Order", "when": guard(), "latch": False},
        ]
        if at + 2 < width:
            ways.append({"to": f"S{at + 2}", "when": guard()})
        return {"do": "work", "uninterruptible": at % 7 == 3, "transitions": ways}

    states = {f"L{n}": {"states": {f"S{at}": leaf(at) for at in range(width)}} for n in range(layers)}
    for n, layer in enumerate(states.values()):
        layer["transitions"] = (
            [] if parallel else [{"to": f"L{(n + 1) % layers}", "when": guard(), "after": 5}]
        )
    machine = {
        "any": [
            {"to": "Dead", "when": "health <= 0", "priority": 2, "force": True},
            {"to": "Hurt", "on": "Hit", "priority": 1, "force": True},
        ],
        "states": {
            "Alive": {"parallel": parallel, "states": states},
            "Hurt": {"do": "flinch", "transitions": [{"to": "Alive", "done": True}]},
            "Dead": {"final": True},
        },
    }
    inputs = {
        name: {"type": "float", "min": 0, "max": 100}
        for name in ("health", *(f"x{n}" for n in range(INPUTS)))
    }
    rules = [] if parallel else [{"from": "Alive", "on": "Hit", "when": "health > 0", "reaches": "Hurt"}]
    return {"cunning": 1, "inputs": inputs, "root": {"machine": machine}, "rules": rules}


def measure(file: Path) -> tuple[float, dict]:
    """Return the seconds that the whole command takes, and what it printed."""
    began = perf_counter()
    command = [sys.executable, "-m", "cunning", "check", "--json", str(file)]
    result = subprocess.run(command, capture_output=True, check=False)
    return perf_counter() - began, json.loads(result.stdout)


@click.command()
@click.option("--rounds", default=3, show_default=True, help="Runs of each asset; the median is shown.")
def main(rounds: int) -> None:
    """Print the time for each asset, Python's start and the imports included."""
    with tempfile.TemporaryDirectory() as folder:
        files = {"The arena's Imp": IMP}
        machines = {
            "200 states in 10 layers": large_machine(10, 20),
            "200 states in one layer": large_machine(1, 200),
            "200 states in 4 parallel regions": large_machine(4, 50, parallel=True),
        }
        for index, (title, asset) in enumerate(machines.items()):
            files[title] = Path(folder) / f"{index}.json"
            files[title].write_text(json.dumps(asset, indent=1), encoding="utf-8")
        click.echo("| `cunning check` of | Seconds | Findings | Unchecked |\n|---|--:|--:|--:|")
        for title, file in files.items():
            times, reports = zip(*(measure(file) for _ in range(rounds)), strict=True)
            counts = " | ".join(str(len(reports[0][key])) for key in ("findings", "unchecked"))
            click.echo(f"| {title} | {median(times):.2f} | {counts} |")


if __name__ == "__main__":
    main()
