"""Answers questions about a recording, by running its guards and scores again."""

import contextlib
import os
from collections.abc import Iterator

from ..recording import Recording
from .answers import Change, Example, Explanation, Finding, said
from .causes import find_all
from .choices import explain_absence, explain_choice, find
from .moment import Moment
from .survey.absence import explain_run

__all__ = ["Change", "Example", "Explanation", "Finding", "findings", "why", "why_not"]

Source = Recording | str | os.PathLike[str]


def why(recording: Source, agent: str | int, tick: int) -> Explanation:
    """Explain what an agent was doing on a tick. An agent or a tick that is not there is a `LookupError`."""
    with opened_recording(recording) as opened:
        moment, preface = _moment(opened, agent, tick)
        return preface + explain_choice(moment)


def why_not(
    recording: Source, agent: str | int | None = None, tick: int | None = None, name: str = ""
) -> Explanation:
    """Explain why a state, behavior, action or named node was not chosen, and what would change that.

    Without a `tick` the answer is about the whole run, and without an `agent` too, about all of them.
    """
    if not name:
        raise LookupError("say which state, behavior, action or node to ask about, by its `name`")
    with opened_recording(recording) as opened:
        if tick is None:
            return explain_run(opened, opened.agents() if agent is None else [opened.agent(agent)], name)
        if agent is None:
            raise LookupError("a question about one tick needs an `agent`")
        moment, answer = _moment(opened, agent, tick)
        answers = (explain_absence(moment, wanted) for wanted in find(moment, name))
        return sum({str(each): each for each in answers}.values(), answer)


def findings(recording: Source, agent: str | int | None = None) -> list[Finding]:
    """List what looks wrong for one agent or for all: one finding for each cause, the likeliest first."""
    with opened_recording(recording) as opened:
        return find_all(opened, None if agent is None else opened.agent(agent))


@contextlib.contextmanager
def opened_recording(recording: Source) -> Iterator[Recording]:
    if isinstance(recording, Recording):
        yield recording
    else:
        with Recording.open(recording) as opened:
            yield opened


def _moment(recording: Recording, name: str | int, tick: int) -> tuple[Moment, Explanation]:
    agent = recording.agent(name)
    frame = recording.frame(agent.id, tick)
    if frame is None or not agent.first_tick <= tick <= recording.last_tick:
        span = f"from tick {agent.first_tick} to {agent.last_tick}"
        raise LookupError(f"{agent.name} was recorded {span}, which leaves out tick {tick}")
    moment = Moment(recording, agent, frame)
    if frame.tick == tick and moment.previous and moment.previous.definition != frame.definition:
        return moment, said("It was reloaded on this tick; this goes by the new edition.")
    if frame.tick == tick:
        return moment, said()
    reason = f"{agent.name} did not think on tick {tick}, or was not being recorded"
    if any(first <= tick <= last for first, last in recording.gaps()):
        reason = f"Tick {tick} is unknown: the recorder fell behind and dropped it"
    elif tick > agent.last_tick:
        reason = f"{agent.name} is not recorded after tick {agent.last_tick}"
    return moment, said(f"{reason}. This is about tick {frame.tick}.")
