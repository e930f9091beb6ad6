"""Answers the page's questions from a trace of compiled code, with any disagreement first."""

from ..compiling.tracing.replayed import disagreement_in, doubt_about
from ..recording.recording import Recording
from . import api
from .source import Source


def source_of(recording: Recording, title: str) -> Source:
    return (Source if disagreement_in(recording) is None else _DoubtedSource)(recording, title)


class _DoubtedSource(Source):
    def findings(self, agent: int = -1) -> list[api.Finding]:
        found = disagreement_in(self._recording)
        assert found is not None
        first: api.Finding = {
            "code": found.code,
            "agent": found.agent_id,
            "agent_name": found.agent,
            "first_tick": found.first_tick,
            "last_tick": found.last_tick,
            "node": found.node,
            "message": found.message,
            "others": len(found.agents[1:]),
            "file": None,
            "line": None,
        }
        return [first, *super().findings(agent)]

    def why(self, agent: int, tick: int) -> api.Explanation:
        return self._doubted(super().why(agent, tick))

    def why_not(self, agent: int, tick: int, name: str) -> api.Explanation:
        return self._doubted(super().why_not(agent, tick, name))

    def why_not_in_run(self, name: str, agent: int = -1, archetype: str = "") -> api.Explanation:
        return self._doubted(super().why_not_in_run(name, agent, archetype))

    def _doubted(self, answer: api.Explanation) -> api.Explanation:
        answer["lines"] = [str(doubt_about(self._recording)), *answer["lines"]]
        for example in answer["examples"]:
            example["line"] += 1
        return answer
