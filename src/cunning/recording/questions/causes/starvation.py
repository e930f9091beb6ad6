"""Finds what was ready for a long time and never got its turn, and claims that wait for each other."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

from .... import model
from ..moment import Moment
from ..survey.census import Census, Edition, Standings
from ..survey.tally import Tally
from ..waits import deadlock, deadlock_text, holders_text, token_text, tokens_as_written, waits
from ..wording import scores
from .cause import Cause, Detector, is_ignored, path_of

SHORTEST_WAIT = 10.0
SHORTEST_DEADLOCK = 1.0
"""In seconds of game time."""
FEWEST_TRIES = 10


@dataclass
class _Wait:
    kind: str
    """`score`, `lock` or `token`."""
    node: str
    edition: Edition
    first: Moment
    last: Moment
    about: Any = None
    """The best score, the last `held` event, or the token and its holders."""
    tries: int = 0
    is_in_line: bool = False
    """Whether it is a claim that runs until it gets its token."""

    @property
    def seconds(self) -> float:
        return self.last.frame.now - self.first.frame.now

    @property
    def is_long(self) -> bool:
        return self.seconds >= SHORTEST_WAIT and (self.is_in_line or self.tries >= FEWEST_TRIES)

    def cause(self, text: str, code: str = "starvation", **more: Any) -> Cause:
        return Cause(
            code, self.edition, self.node, text, Tally.between(self.first, self.last, self.seconds), **more
        )


class Starvation(Detector):
    kinds = frozenset({"held", "token", "refused", "end"})

    def __init__(self) -> None:
        self._waits: dict[tuple[str, str, str], _Wait] = {}
        self._long: list[_Wait] = []

    def see_scores(self, scoring: Standings) -> None:
        for behavior in scoring.utility.behaviors:
            key, (total, _) = (
                ("score", behavior.id, scoring.utility.id),
                scoring.best.get(behavior.id, (0, None)),
            )
            if total and not self.edition.tally("entered", behavior.id):
                wait = self._wait(scoring.moment, key)
                wait.about = max(wait.about or 0, total)
            elif key in self._waits:
                self._close(key)

    def see(self, moment: Moment) -> None:
        held = set()
        for event in moment.events("held", "token", "refused", "end"):
            key = ("token", event["node"], "")
            if event["kind"] == "held" and "transition" in event:
                held.add(key := ("lock", event["node"], event["transition"]))
                if (
                    key in self._waits
                    and moment.previous
                    and self._waits[key].last.tick < moment.previous.tick
                ):
                    self._close(key)
                self._wait(moment, key).about = event
            elif event["kind"] == "token":
                self._close(key, moment)
            elif event["kind"] == "refused":
                self._wait(moment, key).about = event
            elif moment.frame.tokens is None and _is_refused(moment, event["node"]):
                self._wait(moment, key)
        for id in moment.running:
            claim = moment.outline.nodes.get(id)
            if isinstance(claim, model.Claim) and getattr(claim.do, "id", None) not in moment.running:
                self._wait(moment, ("token", id, "")).is_in_line = True
        for key in [key for key, wait in self._waits.items() if _is_over(moment, key, wait, held)]:
            self._close(key, moment)

    def end(self, last: Moment) -> None:
        for key in list(self._waits):
            self._close(key, last)

    def _wait(self, moment: Moment, key: tuple[str, str, str]) -> _Wait:
        if (wait := self._waits.get(key)) is None:
            wait = self._waits[key] = _Wait(*key[:2], self.edition, moment, moment)
        wait.last, wait.tries = moment, wait.tries + 1
        return wait

    def _close(self, key: tuple[str, str, str], now: Moment | None = None) -> None:
        if (wait := self._waits.pop(key, None)) is None:
            return
        if wait.is_in_line and now is not None:
            # Nothing is recorded while a claim waits.
            is_still = wait.node in now.running and not now.events("token", node=wait.node)
            wait.last = now if is_still or now.previous is None else now.at(now.previous)
        if wait.is_long or (wait.is_in_line and wait.seconds >= SHORTEST_DEADLOCK):
            self._long.append(wait)

    def causes(self, census: Census) -> Iterator[Cause]:
        for wait in self._long:
            if wait.kind == "token":
                yield from _for_a_token(census, wait)
            elif wait.kind == "lock":
                yield from _behind_a_lock(wait)
            else:
                yield from _never_chosen(census, wait)


def _never_chosen(census: Census, wait: _Wait) -> Iterator[Cause]:
    edition, behavior = wait.edition, wait.edition.outline.nodes[wait.node]
    was_chosen = any(other.visits(behavior) for other in census.editions if other.name == edition.name)
    if was_chosen or is_ignored("never-wins", behavior):
        return
    text = f"{behavior.path} was eligible for {wait.seconds:.0f} s, and was never chosen"
    follows: list[Hashable] = [(edition, "score", wait.node)]
    rivals = (key for key in edition.under("lost", wait.node) if key[0] in ("outscored", "kept", "locked"))
    if usual := next(rivals, None):
        follows.append((edition, "score" if usual[0] == "outscored" else "stuck", usual[1]))
    yield wait.cause(f"{text}; its best score was {scores(wait.about)[0]}", follows=follows, says_never=True)


def _behind_a_lock(wait: _Wait) -> Iterator[Cause]:
    if transition := wait.edition.outline.transition(wait.about):
        lock = wait.about["by"]
        arrow = f"{wait.node} -> {transition.targets_in_words}"
        text = f"{arrow} was held by the lock of {lock} for {wait.seconds:.0f} s"
        cause = wait.cause(text, detail="lock", follows=[(wait.edition, "stuck", lock)])
        # The lock is the cause, however many transitions it holds back.
        cause.node, cause.part = lock, wait.edition.outline.nodes.get(lock)
        yield cause


def _for_a_token(census: Census, wait: _Wait) -> Iterator[Cause]:
    last, edition = wait.last, wait.edition
    waiting = next((each for each in waits(last) if each.node == wait.node), None)
    if waiting and waiting.holding and (stuck := deadlock(census.moment(last.agent, last.tick), waiting)):
        tokens = [token_text(each.token) for _, each in stuck]
        is_inside = any(h["agent_id"] == last.agent.id for _, each in stuck for h in each.holders or ())
        if is_inside:
            explains: list[Hashable] = [("token", token) for token in tokens]
            explains += [(edition, "stuck", node.id) for node in edition.outline.lineage(wait.node)]
            text = f"{deadlock_text(stuck)}; {last.agent.name} was stuck for {wait.seconds:.0f} s"
            yield wait.cause(text, "deadlock", subject=frozenset(tokens), explains=explains)
            return
    if not wait.is_long:
        return
    claim: Any = edition.outline.nodes.get(wait.node)
    facts = waiting._asdict() if waiting else wait.about
    token = token_text(facts["token"]) if facts else tokens_as_written(claim)
    text = f"{path_of(edition, wait.node)} could not get the token {token} for {wait.seconds:.0f} s"
    if facts and facts["holders"] is not None:
        text += f"; it was last {holders_text(facts['holders'])}"
    follows = [("token", token)]
    yield wait.cause(text, subject=token, follows=follows)


def _is_refused(moment: Moment, id: str) -> bool:
    """Format 1 records no refusals, but only that a claim ended without its token."""
    return isinstance(moment.outline.nodes.get(id), model.Claim) and not moment.events("token", node=id)


def _is_over(moment: Moment, key: tuple[str, str, str], wait: _Wait, held: set[tuple[str, str, str]]) -> bool:
    """A held transition is polled on every tick. A claim or a behavior may be tried only now and then."""
    kind, node, selector = key
    if kind == "lock":
        return key not in held
    if kind == "score":
        return selector not in moment.running and selector != moment.outline.blueprint.root.id
    if wait.is_in_line:
        return node not in moment.running
    places = [around for around in moment.outline.lineage(node) if not isinstance(around, model.Node)]
    return bool(places) and places[0].id not in moment.running
