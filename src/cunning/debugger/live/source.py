"""Answers the page's questions about a live game, on the server's threads."""

from ...model.listening import patterns_in
from ...rules.transitions import matches
from ..api import Agent, AgentList, AgentSummary, Listeners, Point, Session
from ..source import Source
from ..views.api import World
from . import messages
from .crowds.registry import IDS_FOR_A_CROWD
from .game import Game

_TICKS_BEHIND = 120
MOST_MEMBERS_LISTED = 200


class LiveSource(Source):
    """The recording holds the watched agents; the roster adds the others, as they are now."""

    QUESTIONS = (*Source.QUESTIONS, "listeners")

    def __init__(self, game: Game, title: str) -> None:
        super().__init__(game.recorder._recording(), title)
        self._game = game
        self._readable_to = 0

    def session(self) -> Session:
        report = self._game.report
        self._game.recorder._store.write_batch()
        self._readable_to = report.tick
        return {**super().session(), "last_tick": report.tick, "live": report.live}

    def agent(self, id: int) -> Agent | None:
        for listing in self._game.crowds.listings(()) if id >= IDS_FOR_A_CROWD else ():
            if 0 <= id - listing.first_id < listing.size:
                return listing.row(id - listing.first_id)
        return super().agent(id)

    def agents(
        self, tick: int = -1, search: str = "", offset: int = 0, limit: int = -1, current: int = -1
    ) -> AgentList:
        """The members of crowds follow the brains. Only those asked for get a row, and never all."""
        answer = super().agents(tick, search, offset, limit, current)
        room = min(MOST_MEMBERS_LISTED, MOST_MEMBERS_LISTED if limit < 0 else limit - len(answer["agents"]))
        for listing in self._game.crowds.listings(search.casefold().split()):
            first = max(0, offset - answer["matching"])
            rows = [listing.row(index) for index in listing.members[first : first + room].tolist()]
            room -= len(rows)
            if (place := listing.place_of(current)) is not None:
                answer["place"] = answer["matching"] + place
            answer["agents"] += self._as_of(tick, rows)
            answer["total"] += listing.total
            answer["matching"] += len(listing.members)
        return answer

    def listeners(self, agent: int, name: str = "") -> Listeners:
        if (brain := self._game.roster.brains.get(agent)) is None:
            return {"names": [], "reads": [], "is_heard": False}
        blueprint = brain.archetype._blueprint
        names, fields = patterns_in(blueprint.by_id.values()), messages.fields_read(blueprint, name)
        is_heard = any(matches(pattern, name) for pattern in names)
        return {"names": names, "reads": list(map(messages.in_words, fields)), "is_heard": is_heard}

    def world(self, tick: int, agent: int = -1) -> World:
        world = super().world(tick, agent)
        # While the game runs, the page's idea of the last tick is always a little behind.
        if tick >= self._readable_to - (_TICKS_BEHIND if self.is_game_running() else 0):
            traced = {each["id"] for each in world["agents"]}
            world["agents"] += [
                {**row, "position": at} for row, at in self._rows() if at and row["id"] not in traced
            ]
        return world

    def is_game_running(self) -> bool:
        return not self._game.report.live["paused"]

    def _ticks(self) -> range:
        first = max(self._game.recorder._store.keep_from, self._recording.first_tick)
        return range(min(first, self._readable_to), self._readable_to + 1)

    def _agents_at(self, tick: int) -> list[Agent]:
        agents = {agent["id"]: agent for agent in super()._agents_at(tick)}
        if not 0 <= tick < self._game.report.tick:
            # Those who are still in the game have a row.
            agents = {id: {**agent, "active": []} for id, agent in agents.items()}
        for row, _ in self._rows():
            agents[row["id"]] = self._merged(tick, _unrecorded(row), agents.get(row["id"]))
        return [agent for id, agent in sorted(agents.items()) if id < IDS_FOR_A_CROWD]

    def _as_of(self, tick: int, rows: list[Agent]) -> list[Agent]:
        recorded = {agent["id"]: agent for agent in super()._agents_at(tick)}
        return [self._merged(tick, row, recorded.get(row["id"])) for row in rows]

    def _merged(self, tick: int, now: Agent, recorded: Agent | None) -> Agent:
        """Give an agent's paths on a tick if they were recorded, and else those that it has now."""
        is_past = 0 <= tick < self._game.report.tick
        row: Agent = {**(recorded or now), "name": now["name"]}
        if is_past and recorded and recorded["active"]:
            return row
        return {**row, "active": now["active"], "is_present": is_past and bool(now["active"])}

    def _rows(self) -> list[tuple[AgentSummary, Point | None]]:
        return list(self._game.roster.rows.copy().values())


def _unrecorded(row: AgentSummary) -> Agent:
    return {**row, "first_tick": None, "last_tick": None, "is_present": False}
