"""The benchmarks' command line."""

import importlib
import platform
from importlib.metadata import version
from statistics import median

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table

from benchmarks import messages, nested_tree, polled, tree, utility
from benchmarks.harness import CUNNING, HAND_WRITTEN, ChecksumError, Frame, Result, Workload, measure, script
from benchmarks.profiling import instructions

WORKLOADS = {
    "M": polled.WORKLOAD,
    "E": messages.WORKLOAD,
    "U": utility.WORKLOAD,
    "T": tree.WORKLOAD,
    "N": nested_tree.WORKLOAD,
}
# Modules that have a `main()` of their own
PROGRAMS = [
    "scaling",
    "crowds",
    "compiled",
    "soak",
    "paths",
    "sensing",
    "arena",
    "village",
    "frames",
    "waiting",
    "avoidance",
    "recording",
    "checking",
    "batches",
]
COLUMNS = ["ns per tick", "x hand-written", "x cunning", "Bytes per NPC", "Spawn, us"]


def report(workload: Workload, results: dict[str, Result], ticks: int) -> None:
    """Print a workload's results as a Markdown table."""
    table = Table("Implementation", *(Column(title, justify="right") for title in COLUMNS), box=box.MARKDOWN)
    for name, result in results.items():
        table.add_row(
            f"{name} ({version(name.partition(',')[0])})" if name in workload.peers else name,
            f"{median(result.rounds):,.0f}",
            f"{result.ratio_to(results[HAND_WRITTEN]):,.2f}",
            f"{result.ratio_to(results[CUNNING]):,.2f}",
            "not seen" if result.bytes_per_npc is None else f"{result.bytes_per_npc:,.0f}",
            f"{result.spawn_time / 1000:,.1f}",
        )
    agreed = results[CUNNING]
    share = agreed.changes / ticks
    click.echo(
        f"{workload.title}. {share:.0%} of ticks change state; all checksums are {agreed.checksum:08x}."
    )
    Console(width=120).print(table)


def profile(workload: Workload, frames: list[Frame]) -> None:
    """Print where the instructions of a tick go."""
    click.echo(f"{workload.title}. Bytecode instructions for one NPC and tick:")
    for name, build in ((HAND_WRITTEN, workload.hand_written), (CUNNING, workload.cunning)):
        counts = instructions(workload, build(), frames)
        largest = ", ".join(f"{function} {count:.0f}" for function, count in counts.items() if count >= 5)
        click.echo(f"  {name}, {sum(counts.values()):.0f}: {largest}")


@click.command()
@click.argument(
    "names",
    nargs=-1,
    metavar="[NAME]...",
    type=click.Choice([*WORKLOADS, *PROGRAMS, "all"], case_sensitive=False),
)
@click.option(
    "--agents", type=click.IntRange(1), default=100, show_default=True, help="NPCs in M, E, U, T and N."
)
@click.option(
    "--ticks", type=click.IntRange(1), default=300, show_default=True, help="Ticks of M, E, U, T and N."
)
@click.option("--seed", default=0, show_default=True, help="Seed of the inputs of M, E, U, T and N.")
@click.option(
    "--peers/--no-peers",
    default=True,
    help="Whether to run the other libraries, which take most of the time.",
)
@click.option(
    "--profile", "profiles", is_flag=True, help="Count the instructions of M, E, U, T and N instead."
)
def main(names: tuple[str, ...], agents: int, ticks: int, seed: int, peers: bool, profiles: bool) -> None:
    """Run the benchmarks named, by default M, E, U, T and N.

    \b
    M          a polled state machine
    E          a state machine driven by messages
    U          a utility selector
    T          a reactive behavior tree
    N          a reactive behavior tree with nested selectors
    scaling    a tick and a load, by the number of states
    crowds     M, U and T over arrays, against C; what a crowd costs to build
    compiled   M, U and T as C, C# and JavaScript, against C by hand and XState
    soak       memory over a million brain ticks
    paths      path finding
    sensing    sight, noise, broadcasts and nearby, by the number of NPCs
    arena      the cost of the demo's AI in a frame
    village    a frame of the village example, and its save
    frames     a whole frame's AI and the worst frame, against the last release
    waiting    an NPC that only waits, against the last release
    avoidance  bodies in a gate, a door and a plaza, against RVO2
    recording  the cost of recording the demo, and of seeking in a recording
    checking   the time that cunning check takes
    batches    a batch of matches on one worker and on two
    all        all of these

    Times are for one NPC. A ratio is the median over short rounds in which all implementations take turns.
    Bytes are what Python's heap holds beside the game's own object, where hand-written code keeps its state.
    """
    python = f"{platform.python_implementation()} {platform.python_version()}"
    click.echo(f"cunning {version('cunning')} on {python}, {platform.system()} {platform.machine()}\n")
    for name in [*WORKLOADS, *PROGRAMS] if "all" in names else names or WORKLOADS:
        if name in PROGRAMS:
            # Through the context, so that one with options of its own gets their defaults, not our arguments.
            click.get_current_context().invoke(importlib.import_module(f"benchmarks.{name}").main)
            click.echo()
            continue
        workload = WORKLOADS[name]
        if profiles:
            profile(workload, script(workload, agents, ticks, seed))
            continue
        try:
            results = measure(workload, agents=agents, ticks=ticks, seed=seed, peers=peers)
        except ChecksumError as error:
            raise click.ClickException(str(error)) from error
        report(workload, results, agents * ticks)
        if peers and (missing := [peer for peer in workload.peers if peer not in results]):
            click.echo(f"Not installed, so not measured: {'; '.join(missing)}\n")


if __name__ == "__main__":
    main(prog_name="python -m benchmarks")
