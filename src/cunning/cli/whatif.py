"""`cunning whatif`: tell which recorded decisions an edited asset would have made differently."""

import json
from collections.abc import Sequence
from pathlib import Path

import click

from ..compiling.tracing.replayed import doubt_about
from ..recording.questions.what_if import CAVEAT, Report, agents_of, decisions_of, judge, without_the_game
from ..recording.questions.wording import listed
from .shared.assets import load_asset, loading_options
from .shared.files import EXISTING_FILE
from .shared.recordings import agent_option, opened, recording_argument
from .shared.terminal import say

_HEADINGS = {"different": "Different", "chance": "Left to chance, with other odds", "unknown": "Unknown"}


@click.command()
@recording_argument
@click.argument("edited", metavar="FILE", type=EXISTING_FILE)
@agent_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, with every tick.")
@loading_options
def whatif(
    file: Path, edited: Path, agent: str | None, as_json: bool, modules: Sequence[str], root: Path | None
) -> None:
    """List the recorded decisions that an edit would change.

    FILE is the edited asset. Each decision is judged alone, on what was recorded at that moment.
    """
    archetype = without_the_game(load_asset(edited, modules, root))
    with opened(file, warns_of_doubt=False) as run:
        doubt = doubt_about(run)
        agents = agents_of(run, archetype.name) if agent is None else [run.agent(agent)]
        report = judge(decisions_of(run, agents, run.first_tick, run.last_tick), archetype)
    if as_json:
        judged = {**report.as_json(), "agents": [each._asdict() for each in agents]}
        say(json.dumps({"disagreement": doubt, **judged}))
    else:
        if doubt:
            say(doubt)
        _tell(report, {each.id: each.name for each in agents})


def _tell(report: Report, names: dict[int, str]) -> None:
    say(report.summary)
    for kind, heading in _HEADINGS.items():
        groups = [group for group in report.groups if group.kind == kind]
        if groups:
            say("")
            say(f"{heading}:")
        for group in groups:
            agent, tick, _ = min(group.spans, key=lambda span: span[1])
            where = "" if group.node == "#root" or group.where in group.text else f", at {group.where}"
            first = f"first: {names[agent]}, tick {tick}"
            say(f"  {group.count:,} of {report.decisions:,}: {group.text}{where} ({first})")
    say("")
    if report.not_judged:
        say(f"Edits that are not judged: {listed(report.not_judged)}.")
    say(CAVEAT)
