"""Answers the page's questions about a live game, on the server's threads."""

from ..api import Agent, AgentList, AgentSummary, Point, Session
from ..source import Source, listed
from ..views.api import World
from .crowds.registry import IDS_FOR_A_CROWD
from .game import Game

_TICKS_BEHIND = 120
MOST_MEMBERS_LISTED = 200


class LiveSource(Source):
    """The recording holds the watched agents; the roster adds the others, as they are now."""

    def __init__(self, game: Game, title: str) -> None:
        super().__init__(game.recorder._recording(), title)
        self._game = game
        self._readable_to = 0

    def session(self) -> Session:
        report = self._game.report
        self._game.recorder._store.write_batch()
        self._readable_to = report.tick
        return {**super().session(), "last_tick": report.tick, "live": report.live}

    def agents(self, tick: int = -1, search: str = "", offset: int = 0, limit: int = -1) -> AgentList:
        """The members of crowds follow the brains. Only those asked for get a row, and never all."""
        answer = super().agents(tick, search, offset, limit)
        room = min(MOST_MEMBERS_LISTED, MOST_MEMBERS_LISTED if limit < 0 else limit - len(answer["agents"]))
        for listing in self._game.crowds.listings(search.casefold().split()):
            first = max(0, offset - answer["matching"])
            rows = [listing.row(index) for index in listing.members[first : first + room].tolist()]
            room -= len(rows)
            answer["agents"] += rows
            answer["total"] += listing.total
            answer["matching"] += len(listing.members)
        if limit < 0 and not search:
            # This is how the page finds an agent by its id, as when a breakpoint is hit.
            known = {row["id"] for row in answer["agents"]}
            watched = (row for row, _ in self._rows() if row["id"] >= IDS_FOR_A_CROWD)
            answer["agents"] += [_unrecorded(row) for row in watched if row["id"] not in known]
        return answer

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
        agents = {agent.id: listed(agent, []) for agent in self._recording.agents()}
        for row, _ in self._rows():
            agents[row["id"]] = {**agents.get(row["id"], _unrecorded(row)), **row}
        return [agent for id, agent in sorted(agents.items()) if id < IDS_FOR_A_CROWD]

    def _rows(self) -> list[tuple[AgentSummary, Point | None]]:
        return list(self._game.roster.rows.copy().values())


def _unrecorded(row: AgentSummary) -> Agent:
    return {**row, "first_tick": None, "last_tick": None}
