"""Finds the decisions in an agent's frames. Finding them is slow, and need not be repeated for each edit."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....model import Condition
from ...frames import Agent, Frame
from ...outline import Outline
from ...recording import Recording
from ..choice_history import ChoiceHistory
from ..moment import Moment
from ..scoring_passes import ScoringPass
from .conditions import ConditionTest, InitialChoice
from .editions import Decision
from .machines import Machines
from .selectors import BehaviorChoice


class RecordedDecision(NamedTuple):
    """A decision, and whose it was."""

    agent: int
    tick: int
    outline: Outline
    decision: Decision


def decisions_of(
    recording: Recording, agents: Iterable[Agent], first: int, last: int
) -> Iterator[RecordedDecision]:
    for agent in agents:
        previous: Frame | None = None
        machines, choices = Machines(), ChoiceHistory()
        for whole in recording.frames(agent.id, first, last):
            frame = dataclasses.replace(whole, events=[e for e in whole.events if e["kind"] != "draw"])
            moment = Moment(recording, agent, frame)
            if previous is None or frame.brain_tick - previous.brain_tick not in (0, 1):
                previous, machines = None, Machines()
            moment.previous = previous
            for decision in [*machines.see(moment), *_choices_and_tests(moment, choices)]:
                yield RecordedDecision(agent.id, frame.tick, moment.outline, decision)
            previous = frame


def _choices_and_tests(moment: Moment, history: ChoiceHistory) -> Iterator[Decision]:
    nodes = moment.outline.nodes
    for index, past in history.see(moment):
        scoring = ScoringPass(moment, nodes[moment.frame.events[index]["node"]], index)
        scoring.past = past
        yield BehaviorChoice(scoring.utility.id, scoring)
    yield from (InitialChoice(guards[0]["node"], moment, guards) for guards in moment.initial_guards())
    for guard in moment.events("guard"):
        if isinstance(nodes.get(guard["node"]), Condition):
            yield ConditionTest(guard["node"], moment, guard)
