"""Answers the page's questions from a recording."""

import json

from ..recording import RecordingError, questions
from ..recording.frames import Agent, Frame
from ..recording.questions.survey.absence import explain_run
from ..recording.recording import Recording
from . import api
from .views import api as views
from .views.branches import TREE, BranchHistory
from .views.definition import describe_definition
from .views.frame import describe_frame
from .views.shapes import describe_shape
from .views.timeline import ScoreHistory, describe_timeline

_ACTIVE_AT = """
SELECT id, (
    SELECT value FROM marks WHERE agent = agents.id AND tick <= ? AND kind = 'active'
    ORDER BY tick DESC, rowid DESC LIMIT 1
) FROM agents WHERE last_tick >= ?
"""


class RefusalError(Exception):
    """Something that the page asked for cannot be done. The text is for its user."""


class DoubtError(RefusalError):
    """A command looks like a mistake. The page may give it again, with `anyway`."""


class Source:
    """Each of `QUESTIONS` is a method here, whose arguments come from the query of `/api/` and its name."""

    QUESTIONS: tuple[str, ...] = (
        *("session", "agent", "agents", "definition", "frame", "timeline", "scores", "world"),
        *("why", "why_not", "why_not_in_run", "findings"),
    )

    def __init__(self, recording: Recording, title: str) -> None:
        self._recording = recording
        self.title = title
        self._scores = ScoreHistory(recording)
        self._branches = BranchHistory(recording)

    def session(self) -> api.Session:
        try:
            ticks = self._ticks()
        except RecordingError:
            # This run has been deleted to make room for later ones.
            if not self.open_new_run():
                raise
            ticks = self._ticks()
        file = self._recording.file
        return {
            "title": file.path.name if file else self.title,
            "run": file.run.id if file else "",
            "new_run": newer.name if file and (newer := file.newer()) else None,
            "first_tick": ticks.start,
            "last_tick": ticks.stop - 1,
            "gaps": self._recording.gaps(),
            "live": None,
        }

    def open_new_run(self) -> bool:
        """Answer from the run that `session` offers from now on. Tell whether there was one."""
        if (file := self._recording.file) is None or (newer := file.newer()) is None:
            return False
        recording = Recording.open(newer)
        self._recording, self._scores = recording, ScoreHistory(recording)
        self._branches = BranchHistory(recording)
        return True

    def agent(self, id: int) -> api.Agent | None:
        return next((each for each in self._agents_at(-1) if each["id"] == id), None)

    def agents(
        self, tick: int = -1, search: str = "", offset: int = 0, limit: int = -1, current: int = -1
    ) -> api.AgentList:
        everyone = self._agents_at(tick)
        wanted = search.casefold().split()

        def matches(agent: api.Agent) -> bool:
            text = "\n".join([agent["name"], agent["archetype"], *agent["active"]]).casefold()
            return all(word in text for word in wanted)

        found = list(filter(matches, everyone))
        shown = found[offset : None if limit < 0 else offset + limit]
        at = self._ticks().stop - 1 if tick < 0 else tick
        for agent in shown:
            may_be_a_tree = agent["active"] in ([], [TREE]) and at <= (agent["last_tick"] or -1)
            if may_be_a_tree and (branches := self._branches.paths_at(agent["id"], at)):
                agent["active"], agent["is_present"] = branches, False
        place = next((index for index, each in enumerate(found) if each["id"] == current), None)
        return {"total": len(everyone), "matching": len(found), "agents": shown, "place": place}

    def definition(self, id: int) -> views.Definition:
        if not self._recording._rows("SELECT id FROM definitions WHERE id = ?", id):
            raise RefusalError(f"There is no definition {id}.")
        return describe_definition(id, self._recording.archetype(id)._blueprint)

    def frame(self, agent: int, tick: int) -> views.Frame | None:
        frame = describe_frame(self._recording, agent, tick)
        return frame and _after_the_gap(frame, self._recording.unbroken_since(agent, frame["tick"]))

    def timeline(self, agent: int, first: int, last: int) -> views.Timeline:
        return describe_timeline(self._recording, self._branches, agent, first, last, ticks=self._ticks())

    def scores(self, agent: int, node: str, first: int, last: int) -> views.Scores:
        return self._scores.describe(agent, node, first, last, ticks=self._ticks())

    def world(self, tick: int, agent: int = -1) -> views.World:
        agents: list[views.PlacedAgent] = []
        shapes = [describe_shape(0, event) for event in self._recording.scenery()]
        for each in self._recording.agents():
            if each.first_tick <= tick <= each.last_tick and (frame := self._latest(each.id, tick)):
                if frame.position is not None:
                    agents.append({**_summary(each, frame.active), "position": frame.position})
                if agent in (-1, each.id):
                    shapes += [describe_shape(each.id, e) for e in frame.events if e["kind"] == "draw"]
        return {"agents": agents, "shapes": list(filter(None, shapes))}

    def why(self, agent: int, tick: int) -> api.Explanation:
        return _explanation(questions.why(self._recording, agent, self._recorded(tick)), tick)

    def why_not(self, agent: int, tick: int, name: str) -> api.Explanation:
        return _explanation(questions.why_not(self._recording, agent, self._recorded(tick), name), tick)

    def why_not_in_run(self, name: str, agent: int = -1, archetype: str = "") -> api.Explanation:
        """Ask about one agent, or all of an archetype. In another, the same id is another node."""
        last = self._ticks().stop - 1
        agents = [
            each for each in self._recording.agents() if agent == each.id or archetype == each.archetype
        ]
        return _explanation(explain_run(self._recording, agents, name), last)

    def findings(self, agent: int = -1) -> list[api.Finding]:
        return [
            {
                "code": each.code,
                "agent": each.agent_id,
                "agent_name": each.agent,
                "first_tick": each.first_tick,
                "last_tick": each.last_tick,
                "node": each.node,
                "message": each.message,
                "others": len(each.agents[1:]),
                "file": each.file,
                "line": each.line,
            }
            for each in questions.findings(self._recording, None if agent < 0 else agent)
        ]

    def is_game_running(self) -> bool:
        """Whether a game is running, which then waits while an answer is worked out."""
        return False

    def _latest(self, agent: int, tick: int) -> Frame | None:
        """Most agents think on every tick, and that frame is the quickest to find."""
        return next(self._recording.frames(agent, tick, tick), None) or self._recording.frame(agent, tick)

    def _recorded(self, tick: int) -> int:
        """A live game's last tick may be one on which no watched agent thought."""
        return min(tick, self._recording.last_tick) if tick in self._ticks() else tick

    def _ticks(self) -> range:
        return range(self._recording.first_tick, self._recording.last_tick + 1)

    def _agents_at(self, tick: int) -> list[api.Agent]:
        """A tick below 0 is the last."""
        tick = self._ticks().stop - 1 if tick < 0 else tick
        active = dict(self._recording._rows(_ACTIVE_AT, tick, tick))
        return [_listed(each, json.loads(active.get(each.id) or "[]")) for each in self._recording.agents()]


def _after_the_gap(frame: views.Frame, since: int) -> views.Frame:
    """What came before a gap may have been undone in it, and what ended in it did so on an unknown tick."""
    if not since:
        return frame
    statuses, query = frame["statuses"].items(), frame["position_query"]
    return {
        **frame,
        "last_transitions": [each for each in frame["last_transitions"] if each["tick"] >= since],
        "guards": {id: each for id, each in frame["guards"].items() if each["tick"] >= since},
        "scoring_passes": {id: each for id, each in frame["scoring_passes"].items() if each["tick"] >= since},
        "statuses": {id: each for id, each in statuses if each["tick"] > since or id in frame["running"]},
        "position_query": query if query and query["tick"] >= since else None,
        "changed": frame["changed"] if frame["tick"] > since else [],
    }


def _explanation(answer: questions.Explanation, tick: int) -> api.Explanation:
    examples = [
        api.Example(line=each.line, agent=each.agent_id, agent_name=each.agent, tick=each.tick)
        for each in answer.examples
    ]
    return {"tick": tick, "lines": answer.lines, "examples": examples}


def _listed(agent: Agent, active: list[str]) -> api.Agent:
    first, last = agent.first_tick, agent.last_tick
    return {**_summary(agent, active), "first_tick": first, "last_tick": last, "is_present": False}


def _summary(agent: Agent, active: list[str]) -> api.AgentSummary:
    return {"id": agent.id, "name": agent.name, "archetype": agent.archetype, "active": active}
