"""Finds a wait for a message that nobody sends, and the tokens that are held through it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .... import model
from ....expressions import did_you_mean
from ....model.outline import children_of
from ..moment import Moment
from ..survey.census import Census, Edition
from ..survey.places import at
from ..survey.tally import Tally, times
from ..waits import held_by, token_text, tokens_around
from ..wording import listed, seconds_text
from .cause import Cause, Detector, is_ignored, path_of
from .messages import Messages, Use

SHORTEST_WAIT = 3.0
"""In seconds of game time."""
FEWEST_GIVEN_UP = 3
FEWEST_GIVEN_UP_WITH_A_TOKEN = 2
"""So many waits that were interrupted count as a long one."""


@dataclass
class _Waits:
    """All the waits of one node."""

    each: list[Tally] = field(default_factory=list)
    tokens: dict[str, None] = field(default_factory=dict)
    given_up: int = 0


class EndlessWaits(Detector):
    kinds = frozenset({"start", "stop"})

    def __init__(self) -> None:
        self._all: dict[tuple[Edition, str, str], _Waits] = defaultdict(_Waits)
        self._open: dict[tuple[str, str, float], Moment] = {}
        """The moment from which each node has been waiting, by its id, its message and its start."""
        self._actions: set[str] = set()

    def see(self, moment: Moment) -> None:
        for event in moment.events("start", "stop"):
            (self._actions.add if event["kind"] == "start" else self._actions.discard)(event["node"])
        waiting = {(id, name, moment.running[id]): None for id, name in self._waiting(moment)}
        for key in [key for key in self._open if key not in waiting]:
            self._close(key, moment).given_up += 1
        for key in waiting:
            self._open.setdefault(key, moment)

    def end(self, last: Moment) -> None:
        for key in list(self._open):
            self._close(key, last)

    def _waiting(self, moment: Moment) -> Iterator[tuple[str, str]]:
        for id in moment.running:
            node = moment.outline.nodes.get(id)
            if isinstance(node, model.WaitFor) and _holds_things_up(moment, id):
                yield id, node.name
            elif node is None and id not in self._actions and _holds_things_up(moment, id):
                # A generator yielded it.
                yield from ((id, name) for name in (moment.frame.waits or {}).get(id, {}).get("messages", ()))
            elif isinstance(node, model.State) and node.do and (name := _only_way_out(moment, node)):
                yield id, name

    def _close(self, key: tuple[str, str, float], last: Moment) -> _Waits:
        (id, name, _), first = key, self._open.pop(key)
        waits = self._all[self.edition, id, name]
        waits.each.append(Tally.between(first, last, last.frame.now - first.frame.now))
        waits.tokens |= dict.fromkeys(map(token_text, _held(first, id)))
        return waits

    def causes(self, census: Census) -> Iterator[Cause]:
        messages = Messages(census)
        for (edition, id, name), waits in self._all.items():
            fewest = FEWEST_GIVEN_UP_WITH_A_TOKEN if waits.tokens else FEWEST_GIVEN_UP
            is_long = waits.given_up >= fewest or any(each.size >= SHORTEST_WAIT for each in waits.each)
            lineage = edition.outline.lineage(id.partition(".yield")[0])
            if not is_long or messages.has_arrived(name) or is_ignored("message-gap", *lineage):
                continue
            # A sender that has had no occasion yet is no mistake, unless a token is out of use meanwhile.
            if messages.sender_of(name) is None or (waits.tokens and _refusals(census, waits.tokens)):
                yield _cause(census, messages, Use(name, edition, lineage[-1], lineage[-1]), id, waits)


def _cause(census: Census, messages: Messages, use: Use, id: str, waits: _Waits) -> Cause:
    name, edition = use.name, use.edition
    longest = max(waits.each, key=lambda each: each.size)
    when = sum(waits.each, Tally())
    when.spans |= longest.spans
    length = f"{times(when.count)}, up to " if when.count > 1 else ""
    text = f"{path_of(edition, id)} waited for {name} ({length}{seconds_text(longest.size)})"
    text += ", which never reached any recorded agent"
    explains: list[Hashable] = [("token", token) for token in waits.tokens]
    explains += [(edition, "stuck", node.id) for node in edition.outline.lineage(use.node.id)]
    if waits.tokens:
        text += f"; meanwhile it held {'the tokens' if len(waits.tokens) > 1 else 'the token'} "
        text += listed(waits.tokens)
        if refusals := _refusals(census, waits.tokens):
            text += f", which was refused to a claim {times(refusals)} in this run"
    strays = [each for each in messages.sent if not messages.is_listened_for(each)]
    typo = next((each for each in strays if messages.meant_for(each, [use])), None)
    if sender := messages.sender_of(name):
        text += f"; {sender.node.path or sender.edition.name} can send it{at(sender.node)}"
    elif typo:
        sender = messages.sender_of(typo)
        source = (
            f"{sender.node.path or sender.edition.name} sends{at(sender.node)}" if sender else "the game sent"
        )
        text += f"; nothing listens for {typo}, which {source}{did_you_mean(name, [typo])}"
        explains.append(("message", typo))
    else:
        text += "; no recorded asset sends it, and whether the game or an unrecorded agent can is unknown"
    code = "held-token" if waits.tokens else "endless-wait"
    return Cause(
        code,
        edition,
        id,
        text,
        when,
        part=use.part,
        subject=name,
        explains=explains,
        says_never=True,
        is_typo=bool(typo),
    )


def _refusals(census: Census, tokens: dict[str, None]) -> int:
    return sum(edition.tally("refused", token).count for edition in census.editions for token in tokens)


def _held(moment: Moment, id: str) -> list[Any]:
    """Return the tokens of the claims around a node, and for a state also of those inside."""
    tokens, node = moment.frame.tokens or {}, moment.outline.nodes.get(id)
    inside = [claim for claim in tokens if node and moment.outline.is_inside(claim, node)]
    return [*tokens_around(moment, id), *(token for claim in inside for token in held_by(moment, claim))]


def _only_way_out(moment: Moment, state: Any) -> str | None:
    """Return the one message that a state needs to be left, if it holds a token. Others may well be idle."""
    names = {transition.on for transition in state.transitions}
    if len(names) == 1 and len(on := names.pop()) == 1 and _held(moment, state.id):
        return str(on[0])
    return None


def _holds_things_up(moment: Moment, id: str) -> bool:
    """A wait with a time limit, or beside other work, allows for the message not to come."""
    lineage = moment.outline.lineage(id.partition(".yield")[0])
    for node in lineage:
        if isinstance(node, model.Race | model.Parallel):
            if sum(child.id in moment.running for _, child in children_of(node)) > 1 and _has_other_work(
                moment, node
            ):
                return False
        elif isinstance(node, model.Timeout):
            return False
        elif isinstance(node, model.State):
            ways_out = (each.definition for each in moment.outline.vertices[node.id].own)
            is_timed = any(t.after is not None and not (t.when or t.on or t.done) for t in ways_out)
            if is_timed or (node.states and any(each is node.do for each in lineage)):
                return False
    return True


def _has_other_work(moment: Moment, composite: Any) -> bool:
    """Waiting for any of several messages counts, since one of them is enough."""
    running = (child for _, child in children_of(composite) if child.id in moment.running)
    return isinstance(composite, model.Race) or not all(isinstance(child, model.WaitFor) for child in running)
