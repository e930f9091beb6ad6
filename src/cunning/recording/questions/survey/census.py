"""Counts what the agents of each edition of an archetype did, in one pass over a recording."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from functools import cached_property
from typing import Any, ClassVar

from .... import model
from ....model.chart import ResolvedTransition
from ....rules.transitions import listens_for, transitions_of
from ...frames import Agent
from ...outline import Outline
from ...recording import Recording
from ..moment import Moment
from ..scoring_passes import Option, ScoringPass
from ..waits import token_text
from .outranking import Outranking
from .tally import Tally

_NEVER = Tally()
_OF_SCORING = {"consideration", "invalid", "veto", "score", "scored", "margin", "choice", "kept"}


class Edition:
    """One version of an archetype, with a tally for each of these keys.

    | Key | Counts |
    |---|---|
    | `entered`, id | Entries of a state or behavior |
    | `ended`, id, status | Ends of a node: `SUCCEEDED`, `FAILED` or `interrupted` |
    | `running`, id | Starts of anything that was still running at the end of its tick |
    | `guard`, id, transition key, part, value | Tests of a guard |
    | `fired`, transition | |
    | `held`, transition, id of the lock | |
    | `outranked`, transition, winner, whether its own guard held | See `Outranking` |
    | `message`, name | Arrivals |
    | `offered`, transition | Arrivals of its message while its state was active |
    | `refused`, token in words | Claims that did not get it |
    | `scored`, id | Scoring passes of a selector |
    | `lost`, id, reason, detail | Scoring passes after which a behavior did not run |
    """

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.name = outline.blueprint.name
        self.agents: dict[Agent, None] = {}
        self.is_partial = False
        """Whether any of its agents has ticks that were not recorded, before its last."""
        self.transitions = [each for vertex in outline.vertices.values() for each in transitions_of(vertex)]
        self.tallies: dict[tuple[Any, ...], Tally] = defaultdict(Tally)
        self._listeners: dict[str, list[ResolvedTransition]] = {}

    def tally(self, *key: Any) -> Tally:
        return self.tallies.get(key, _NEVER)

    def under(self, *start: Any) -> dict[tuple[Any, ...], Tally]:
        """Return the tallies whose keys begin so, by the rest of their keys, the most frequent first."""
        return self._index.get(start, {})

    @cached_property
    def _index(self) -> dict[tuple[Any, ...], dict[tuple[Any, ...], Tally]]:
        """It is first needed after all is counted."""
        index: dict[tuple[Any, ...], dict[tuple[Any, ...], Tally]] = {}
        for key, tally in sorted(self.tallies.items(), key=lambda item: -item[1].count):
            for length in range(1, len(key) + 1):
                index.setdefault(key[:length], {})[key[length:]] = tally
        return index

    def ends(self, node: Any) -> dict[str, Tally]:
        """By status. A reactive parent tests a condition without running it."""
        if isinstance(node, model.Condition):
            tests = self.under("guard", node.id, None, "condition")
            return {"SUCCEEDED" if value else "FAILED": each for (value,), each in tests.items()}
        return {status: each for (status,), each in self.under("ended", node.id).items()}

    def total(self, *start: Any) -> Tally:
        return sum(self.under(*start).values(), Tally())

    def tests(self, transition: ResolvedTransition, part: str, *, value: bool) -> Tally:
        return self.tally("guard", transition.source.definition.id, transition.key, part, value)

    def chances(self, transition: ResolvedTransition) -> int:
        """Count the arrivals or the endings that a transition waits for, or return 0 if that is unknown."""
        written, state = transition.definition, transition.source
        if written.after is not None or bool(written.on) == bool(written.done):
            return 0
        if written.on:
            return self.tally("offered", transition).count
        if state.children or state.definition.do is None:
            return 0
        wanted = ("succeeded", "failed") if written.done is True else (str(written.done),)
        return sum(self.tally("ended", state.definition.do.id, each.upper()).count for each in wanted)

    def visits(self, node: Any) -> Tally:
        """Return when a state, behavior or node was active. Only those of the first two count it exactly."""
        return (
            self.tally("entered", node.id)
            or sum(self.ends(node).values(), Tally())
            or self.tally("running", node.id)
        )

    def listeners(self, name: str) -> list[ResolvedTransition]:
        if name not in self._listeners:
            self._listeners[name] = [each for each in self.transitions if listens_for(each, name)]
        return self._listeners[name]


class Standings(ScoringPass):
    """A scoring pass, with the best total and option of each behavior."""

    def __init__(self, moment: Moment, utility: Any, until: int) -> None:
        super().__init__(moment, utility, until)
        self.best: dict[str, tuple[float, Option]] = {}
        for option in self.options:
            total, other = option.total, self.best.get(option.behavior.id)
            if other is None or (total, len(option.events)) > (other[0], len(other[1].events)):
                self.best[option.behavior.id] = total, option


class Watcher:
    """Is shown each stretch of an agent's frames that has no gap and one edition."""

    kinds: ClassVar[Set[str]] = frozenset()
    """The events that it looks at."""

    def begin(self, edition: Edition) -> None:
        self.edition = edition

    def see(self, moment: Moment) -> None:
        """See a frame that has one of its `kinds` of event, or in which what is running changed."""

    def see_scores(self, scoring: Standings) -> None:
        pass

    def end(self, last: Moment) -> None:
        pass


class Census:
    def __init__(
        self, recording: Recording, agents: Iterable[Agent], watchers: Sequence[Watcher] = ()
    ) -> None:
        self.recording = recording
        self._watchers = watchers
        self._by_definition: dict[int, Edition] = {}
        self._by_description: dict[str, Edition] = {}
        for agent in agents:
            self._follow(agent)
        self.editions = list(dict.fromkeys(edition for _, edition in sorted(self._by_definition.items())))
        """Those that any agent ran, oldest first."""
        self.is_partial = bool(recording.gaps()) or any(edition.is_partial for edition in self.editions)

    def moment(self, agent: Agent, tick: int) -> Moment:
        frame = self.recording.frame(agent.id, tick)
        assert frame is not None
        return Moment(self.recording, agent, frame)

    def which(self, edition: Edition) -> str:
        """Say `edition 1 of 2 of Imp`, or nothing if it is the only one."""
        alike = [other for other in self.editions if other.name == edition.name]
        return f"edition {alike.index(edition) + 1} of {len(alike)} of {edition.name}" if alike[1:] else ""

    def _follow(self, agent: Agent) -> None:
        last: Moment | None = None
        for frame in self.recording.frames(agent.id):
            moment = Moment(self.recording, agent, frame)
            is_after_a_gap = frame.brain_tick - (last.frame.brain_tick if last else 0) > 1
            if last is None or is_after_a_gap or frame.definition != last.frame.definition:
                self._end(last)
                edition, outranking, last = self._edition(frame.definition), Outranking(), None
                edition.agents[agent] = None
                edition.is_partial |= is_after_a_gap
                for watcher in self._watchers:
                    watcher.begin(edition)
            moment.outline, moment.previous = edition.outline, last.frame if last else None
            kinds = _count_guards(edition, moment)
            if has_moved := last is None or frame.running != last.running:
                _count_runs(edition, moment, last.running if last else {})
            if not kinds <= _OF_SCORING:
                _count_events(edition, moment, outranking)
            for scoring in _scoring_passes(moment) if "scored" in kinds else ():
                _count_scores(edition, scoring)
                for watcher in self._watchers:
                    watcher.see_scores(scoring)
            for watcher in self._watchers if kinds or has_moved else ():
                if has_moved or not kinds.isdisjoint(watcher.kinds):
                    watcher.see(moment)
            last = moment
        self._end(last)

    def _end(self, last: Moment | None) -> None:
        if last is not None:
            for watcher in self._watchers:
                watcher.end(last)

    def _edition(self, id: int) -> Edition:
        """A game that loads a file once for each agent has many definitions that are one edition."""
        if id not in self._by_definition:
            ((text,),) = self.recording._rows("SELECT description FROM definitions WHERE id = ?", id)
            if text not in self._by_description:
                self._by_description[text] = Edition(self.recording.outline(id))
            self._by_definition[id] = self._by_description[text]
        return self._by_definition[id]


def _count_guards(edition: Edition, moment: Moment) -> set[str]:
    """Return the other kinds of event in the frame, besides drawing."""
    kinds = set()
    for event in moment.frame.events:
        if (kind := event["kind"]) == "guard":
            if event["part"] != "due":
                key = kind, event["node"], event.get("transition"), event["part"], event["value"]
                edition.tallies[key].add(moment)
        elif kind != "draw":
            kinds.add(kind)
    return kinds


def _count_runs(edition: Edition, moment: Moment, before: dict[str, float]) -> None:
    for id, _ in moment.running.items() - before.items():
        edition.tallies["running", id].add(moment)
    for id, _ in before.items() - moment.running.items():
        if not moment.events("end", "stop", node=id):
            edition.tallies["ended", id, "interrupted"].add(moment)


def _count_events(edition: Edition, moment: Moment, outranking: Outranking) -> None:
    tallies, outline = edition.tallies, edition.outline
    active = set(moment.active_at_start) if moment.events("message", "transition") else set()
    for index, event in enumerate(moment.frame.events):
        kind, id = event["kind"], event["node"]
        if kind == "enter":
            active.add(id)
            outranking.entered(id)
            tallies["entered", id].add(moment)
        elif kind == "exit":
            active.discard(id)
        elif kind in ("end", "stop"):
            status = event["status"] if event["status"] in ("SUCCEEDED", "FAILED") else "interrupted"
            outranking.ended(outline.parents.get(id), id, status)
            tallies["ended", id, status].add(moment)
        elif kind == "message":
            tallies[kind, event["name"]].add(moment)
            for listener in edition.listeners(event["name"]):
                if listener.source.definition.id in active:
                    tallies["offered", listener].add(moment)
        elif kind == "refused":
            tallies[kind, token_text(event["token"])].add(moment)
        elif kind == "held" and (transition := outline.transition(event)):
            tallies[kind, transition, event["by"]].add(moment)
        elif kind == "transition" and (transition := outline.transition(event)):
            tallies["fired", transition].add(moment)
            for loser, holds in outranking.losers(moment, index, transition, active):
                tallies["outranked", loser, transition, holds].add(moment)


def _scoring_passes(moment: Moment) -> Iterator[Standings]:
    for index, event in enumerate(moment.frame.events):
        if event["kind"] == "scored" and isinstance(
            node := moment.outline.nodes.get(event["node"]), model.Utility
        ):
            yield Standings(moment, node, index)


def _count_scores(edition: Edition, scoring: Standings) -> None:
    moment, winner = scoring.moment, scoring.winner
    edition.tallies["scored", scoring.utility.id].add(moment)
    lead = winner.total if winner else 0.0
    for behavior in scoring.utility.behaviors:
        if winner is None or winner.behavior is not behavior:
            total, option = scoring.best.get(behavior.id, (0.0, None))
            if option is None or option.verdict["kind"] == "consideration":
                loss: tuple[str, Any] = "unscored", None
            elif (verdict := option.verdict)["kind"] != "score":
                loss = verdict["kind"], verdict.get("by", verdict.get("name"))
            elif not total or winner is None:
                loss = "zero", None
            elif scoring.choice and any(each[0] == behavior.id for each in scoring.choice["candidates"]):
                loss = "draw", None
            else:
                stays = "locked" if scoring.scored["locked"] else "kept"
                loss = "outscored" if total <= lead else stays, winner.behavior.id
            edition.tallies["lost", behavior.id, *loss].add(moment, total - lead if total else 0.0)
