"""Applies the page's text to the open recording."""

import bisect
from typing import cast

from ....compiling.tracing.replayed import doubt_about
from ....recording import RecordingError
from ....recording.frames import Agent
from ....recording.questions.what_if import CAVEAT, RecordedDecision, agents_of, decisions_of, judge
from ....recording.recording import Recording
from ...api import Session
from ...source import RefusalError, Source
from .api import Group, RecordedAgent, WhatIfResult
from .requests import ArchetypeCache, Body, field

MOST_FRAMES = 25_000
"""Ticks of all agents together. They are kept in memory, and judged again on each edit."""


class WhatIf:
    def __init__(self, archetypes: ArchetypeCache, source: Source | None) -> None:
        self._archetypes = archetypes
        self._source = source
        self._question: object = None
        self._agents: list[Agent] = []
        self._ticks = (0, 0)
        self._decisions: list[RecordedDecision] = []

    def answer(self, body: Body) -> WhatIfResult | None:
        """A running game is read again only for a new `reading`, since that takes time from it."""
        if self._source is None:
            return None
        archetype = self._archetypes.of(body)
        agent, reading = field(body, "agent", 0), field(body, "reading", "")
        try:
            session, recording = self._source.session(), self._source._recording
            if session["live"]:
                everyone = [each for each in recording.agents() if each.archetype == archetype.name]
            else:
                everyone = agents_of(recording, archetype.name)
            question = recording, archetype.name, agent, reading if session["live"] else session["last_tick"]
            if question != self._question:
                self._read(recording, [a for a in everyone if agent in (0, a.id)], session)
                self._question = question
        except (KeyError, IndexError):
            raise
        except (LookupError, RecordingError) as error:
            raise RefusalError(f"{str(error)[:1].upper()}{str(error)[1:]}") from None
        (first, last), report = self._ticks, judge(self._decisions, archetype)
        return {
            "recording": session["title"],
            "is_live": session["live"] is not None,
            "is_partial": any(session["first_tick"] < first > agent.first_tick for agent in self._agents),
            "first_tick": first,
            "last_tick": last,
            "everyone": [_described(agent) for agent in everyone],
            "agents": [_described(agent) for agent in self._agents if agent.last_tick >= first],
            "disagreement": doubt_about(recording),
            "summary": report.summary,
            "caveat": CAVEAT,
            "decisions": report.decisions,
            "different": report.count("different"),
            "groups": [cast(Group, vars(group)) for group in report.groups],
            "not_judged": report.not_judged,
        }

    def _read(self, recording: Recording, agents: list[Agent], session: Session) -> None:
        def is_few_enough(first: int) -> bool:
            return sum(max(0, a.last_tick - max(first, a.first_tick)) for a in agents) <= MOST_FRAMES

        last = max((agent.last_tick for agent in agents), default=0)
        earliest = max(session["first_tick"], min((agent.first_tick for agent in agents), default=0))
        first = earliest + bisect.bisect_left(range(earliest, last), True, key=is_few_enough)
        self._decisions = list(decisions_of(recording, agents, first, last))
        self._agents, self._ticks = agents, (first, last)


def _described(agent: Agent) -> RecordedAgent:
    return {"id": agent.id, "name": agent.name, "first_tick": agent.first_tick, "last_tick": agent.last_tick}
