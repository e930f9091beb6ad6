"""Generated C, C# and JavaScript, against hand-written C that makes the same callbacks, and XState.

Each implementation is a process, whose game is in `hosts/`. Its arguments are the workload, the numbers of
NPCs and ticks, and a file of their inputs. For a line "TICKS DT" it plays that many ticks from the top of the
file. It answers with the CPU nanoseconds of the ticks alone, less what reading the clock costs, and a
checksum of every NPC's callbacks, in order, with their arguments and stop reasons.
"""

import contextlib
import shutil
import subprocess
import tempfile
from array import array
from collections.abc import Mapping
from pathlib import Path
from random import Random
from statistics import median

import click

from benchmarks import brains, polled, tree, utility
from benchmarks.harness import ASSETS, DT, ChecksumError, Result, script
from cunning import load
from cunning.compiling.emitters import EMITTERS
from cunning.compiling.lowering import lower
from cunning.compiling.remote import ToolError, programs_for
from cunning.compiling.settings import Settings

HOSTS = Path(__file__).parent / "hosts"
WORKLOADS = {"M": polled.WORKLOAD, "U": utility.WORKLOAD, "T": tree.WORKLOAD}
HAND_WRITTEN, C, CSHARP, JAVASCRIPT, XSTATE = "hand-written C", "C", "C#", "JavaScript", "XState"
COLUMNS = 6
"""Numbers in the file for each NPC and tick."""
WARM_UP = 3
"""Rounds before the timing, for the compilers of Mono and Node."""
Command = list[str | Path]


def build(target: str, folder: Path) -> dict[str, Command]:
    """Compile the three assets together, and return the commands of a target's implementations."""
    program, *runtime = programs_for(target)
    cast = [load(ASSETS / f"{stem}.yaml", actions=[brains.work]) for stem in ("polled", "utility", "tree")]
    files = EMITTERS[target](lower([each._blueprint for each in cast], Settings())).files()
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    if target == "c":
        sources = [folder / "ai.c", HOSTS / "by_hand.c", HOSTS / "host.c"]
        subprocess.run([program, "-O2", "-I", folder, *sources, "-o", folder / "host", "-lm"], check=True)
        return {HAND_WRITTEN: [folder / "host", "hand"], C: [folder / "host", "generated"]}
    if target == "csharp":
        host = folder / "host.exe"
        subprocess.run(
            [program, "-optimize", folder / "Ai.cs", HOSTS / "Host.cs", f"-out:{host}"], check=True
        )
        return {CSHARP: [*runtime, host]}
    return {JAVASCRIPT: [program, shutil.copy(HOSTS / "host.mjs", folder), "generated"]}


def install_xstate(folder: Path) -> dict[str, Command]:
    """Return the peer's command. `folder` has the JavaScript build."""
    for name in ("package.json", "with_xstate.mjs"):
        shutil.copy(HOSTS / name, folder)
    npm = shutil.which("npm")
    if npm is None or subprocess.call([npm, "install", "--silent", "--ignore-scripts"], cwd=folder):
        raise ToolError("XState, which npm did not install")
    return {XSTATE: [*programs_for("js"), folder / "host.mjs", "xstate"]}


def take_turn(name: str, host: "subprocess.Popen[str]", ticks: int, dt: float) -> tuple[int, int]:
    assert host.stdout
    print(ticks, dt, file=host.stdin, flush=True)
    if not (answer := host.stdout.readline().split()):
        raise ToolError(f"the program for {name} ended")
    return int(answer[0]), int(answer[1])


def race(
    workload: str, commands: Mapping[str, Command], folder: Path, agents: int, ticks: int, rounds: int
) -> dict[str, Result]:
    """Run the implementations in turns, on the same inputs, and insist that they make the same callbacks."""
    rows = (inputs for frame in script(WORKLOADS[workload], agents, ticks, seed=0) for inputs in frame)
    numbers = array("d", (each for row in rows for each in (*row.values(), *[0] * (COLUMNS - len(row)))))
    (file := folder / "inputs").write_bytes(numbers)
    results, shuffler = {name: Result() for name in commands}, Random(0)
    with contextlib.ExitStack() as stack:
        hosts, pipe = {}, subprocess.PIPE
        for name, command in commands.items():
            whole = [*command, workload, str(agents), str(ticks), file]
            hosts[name] = stack.enter_context(subprocess.Popen(whole, stdin=pipe, stdout=pipe, text=True))
            take_turn(name, hosts[name], 1, 0)  # They differ on whether the initial state counts as entered.
        for number in range(WARM_UP + rounds):
            for name in shuffler.sample(list(hosts), len(hosts)):
                spent, results[name].checksum = take_turn(name, hosts[name], ticks, DT)
                if number >= WARM_UP:
                    results[name].rounds.append(spent / agents / ticks)
            if len({result.checksum for result in results.values()}) > 1:
                checksums = ", ".join(f"{name} {result.checksum:08x}" for name, result in results.items())
                raise ChecksumError(f"{workload}: the checksums differ: {checksums}")
    return results


@click.command()
@click.option(
    "--agents", "sizes", type=click.IntRange(1), multiple=True, default=(100, 1000), show_default=True
)
@click.option("--rounds", type=click.IntRange(1), default=21, show_default=True)
@click.option("--peers/--no-peers", default=True, help="Whether to install XState with npm, and run it.")
def main(sizes: tuple[int, ...], rounds: int, peers: bool) -> None:
    """Race generated code against hand-written C, and JavaScript against XState."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary)
        try:
            commands = build("c", folder)
        except ToolError as error:
            raise click.ClickException(str(error)) from error
        for target in ("csharp", "js"):
            try:
                commands |= build(target, folder)
                commands |= install_xstate(folder) if peers and target == "js" else {}
            except ToolError as error:
                click.echo(f"Not measured: {error}")
        click.echo("CPU nanoseconds for one NPC and tick, and in brackets the ratio to hand-written C.\n")
        click.echo(f"| | NPCs | {' | '.join(commands)} | Checksum |\n|---|--:|{'--:|' * len(commands)}---|")
        for workload in WORKLOADS:
            able = {name: each for name, each in commands.items() if name != XSTATE or workload == "M"}
            for agents in sizes:
                results = race(workload, able, folder, agents, max(100_000 // agents, 100), rounds)
                rival = results[HAND_WRITTEN]
                cells = {
                    name: f"{median(result.rounds):,.1f} ({result.ratio_to(rival):,.2f})"
                    for name, result in results.items()
                }
                if XSTATE in cells:
                    cells[XSTATE] += f", {results[XSTATE].ratio_to(results[JAVASCRIPT]):.0f} x {JAVASCRIPT}"
                figures = " | ".join(cells.get(name, "") for name in commands)
                click.echo(f"| {workload} | {agents:,} | {figures} | {rival.checksum:08x} |")


if __name__ == "__main__":
    main()
