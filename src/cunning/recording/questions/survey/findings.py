"""Looks through a whole recording for flip-flopping, starvation and unheard messages."""

from collections.abc import Iterable

from ...frames import Agent
from ...recording import Recording
from ..answers import Finding
from ..moment import Moment
from .flip_flops import FlipFlops
from .starvation import Starvation
from .unheard import Unheard


def find_all(recording: Recording, agents: Iterable[Agent]) -> list[Finding]:
    # What is usual for the others tells a mistake from a design.
    heard: set[str] = set()
    visited: dict[str, set[str]] = {}
    for agent in recording.agents():
        for _, kind, value in recording.marks(agent.id):
            if kind == "message" and value["heard_by"]:
                heard.add(value["name"])
            elif kind == "active":
                visited.setdefault(agent.archetype, set()).update(value)

    last_frames = (recording.frame(agent.id, agent.last_tick) for agent in recording.agents())
    outlines = list(map(recording.outline, dict.fromkeys(frame.definition for frame in last_frames if frame)))
    found: list[Finding] = []
    for agent in agents:
        detectors = (FlipFlops(), Starvation(visited.get(agent.archetype, set())), Unheard(heard, outlines))
        for frame in recording.frames(agent.id):
            moment = Moment(recording, agent, frame)
            for detector in detectors:
                detector.see(moment)
        found += [finding for detector in detectors for finding in detector.findings(agent)]
    return sorted(found, key=lambda finding: (finding.first_tick, finding.agent_id))
