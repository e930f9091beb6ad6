"""`cunning why`: ask a recording about a choice, or for what looks wrong."""

from pathlib import Path

import click

from ..compiling.tracing.replayed import disagreement_in, doubt_about
from ..recording import questions
from ..recording.questions.wording import counted
from ..recording.recording import Recording
from .shared.recordings import agent_option, named_or_only, opened, recording_argument
from .shared.terminal import say


@click.command()
@recording_argument
@agent_option
@click.option(
    "--tick", metavar="TICK", type=int, help="The recorder's tick, as `cunning log` and the debugger show it."
)
@click.option("--not", "absent", metavar="NAME", help="A state, behavior or action that was not chosen.")
def why(file: Path, agent: str | None, tick: int | None, absent: str | None) -> None:
    """Explain an agent's choice, or why it did not make another.

    Without --tick, --not is about the whole run. With neither, list what looks wrong.
    """
    with opened(file, warns_of_doubt=False) as recording:
        if (absent, tick) != (None, None) and (doubt := doubt_about(recording)):
            say(doubt)
        if absent is not None:
            who = agent if tick is None else named_or_only(recording, agent)
            _print(questions.why_not(recording, who, tick, absent))
        elif tick is not None:
            _print(questions.why(recording, named_or_only(recording, agent), tick))
        else:
            _list_findings(recording, agent)


def _print(answer: questions.Explanation) -> None:
    for number, line in enumerate(answer.lines):
        ticks = [f"{each.agent} at tick {each.tick}" for each in answer.examples if each.line == number]
        say(f"{line} [see {', '.join(ticks)}]" if ticks else line)


def _list_findings(recording: Recording, agent: str | None) -> None:
    found = [*filter(None, [disagreement_in(recording)]), *questions.findings(recording, agent)]
    for each in found:
        first, last = each.first_tick, each.last_tick
        ticks = f"tick {first}" if first == last else f"ticks {first} to {last}"
        others = f" (and {counted(len(each.agents) - 1, 'other agent')})" if each.agents[1:] else ""
        place = f"{each.file}:{each.line}: " if each.file else ""
        say(f"{place}{each.code}: {each.agent}, {ticks}{others}: {each.message}")
    if not found:
        say("No findings.")
