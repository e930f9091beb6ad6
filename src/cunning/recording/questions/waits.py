"""What a running node waits for and holds, and who waits for whom."""

from typing import Any, NamedTuple

from ... import model
from ...expressions import text_of
from ...model.calls import Call
from ...model.definition import Checked
from .invitations import invitation_text
from .moment import Moment
from .wording import listed, name_of, seconds_text, shown

_MOST_IN_A_DEADLOCK = 200


class Wait(NamedTuple):
    """A running `wait`, `wait_for`, `claim`, `invite` or `accept`, or an action that listens."""

    node: str
    elapsed: float
    """Seconds since the node began."""
    holding: list[Any]
    """The tokens of the claims around it."""
    seconds: float | None = None
    messages: tuple[str, ...] = ()
    token: Any = None
    holders: list[dict[str, Any]] | None = None
    """Of a claim: each with `agent`, `agent_id` and `node`."""
    name: str = ""
    phase: str = ""
    partner: dict[str, Any] | None = None
    """These three are of an `invite` or an `accept`."""


def waits(moment: Moment) -> list[Wait]:
    """Return the waits at the end of a tick. A recording of format 1 has none."""
    found = []
    for id, wait in (moment.frame.waits or {}).items():
        fields = {**wait, "messages": tuple(wait.get("messages", ()))}
        found.append(Wait(id, moment.frame.now - moment.running[id], tokens_around(moment, id), **fields))
    return found


def tokens_around(moment: Moment, id: str) -> list[Any]:
    return [token for claim in _ids_around(moment, id) for token in held_by(moment, claim)]


def held_by(moment: Moment, claim: str) -> list[Any]:
    tokens = moment.frame.tokens or {}
    if claim not in tokens:
        return []
    return tokens[claim] if getattr(moment.outline.nodes.get(claim), "tokens", None) else [tokens[claim]]


def _ids_around(moment: Moment, id: str) -> list[str]:
    """Outermost first. A node that a generator yielded has an id that goes on from the generator's."""
    written = [node.id for node in moment.outline.lineage(id.partition(".yield")[0]) if node.id != id]
    return written + [other for other in moment.running if ".yield" in other and id.startswith(f"{other}.")]


def deadlock(moment: Moment, wait: Wait) -> list[tuple[str, Wait]]:
    """Return the agents and waits of the deadlock that a claim is in or is stuck behind, its own first.

    The list is empty unless every holder, and every holder that those wait for, waits inside its claim.
    """
    stuck = {(moment.agent.id, wait.node): (moment.agent.name, wait)}
    pending, agents = [wait], {agent.id: agent for agent in moment.recording.agents()} if wait.holders else {}
    for waiter in pending:
        if not waiter.holders or len(stuck) > _MOST_IN_A_DEADLOCK:
            return []
        for holder in waiter.holders:
            agent = agents.get(holder["agent_id"])
            frame = agent and moment.recording.frame(agent.id, moment.tick)
            if agent is None or frame is None:
                return []
            theirs = Moment(moment.recording, agent, frame)
            # An agent that thinks less often has an older frame. So has one that is no longer recorded.
            pace = frame.tick - theirs.previous.tick if theirs.previous else 0
            if moment.tick > frame.tick + pace or (blocker := _blocker(theirs, holder["node"])) is None:
                return []
            if (agent.id, blocker.node) not in stuck:
                stuck[agent.id, blocker.node] = agent.name, blocker
                pending.append(blocker)
    return list(stuck.values())


def _blocker(moment: Moment, claim: str) -> Wait | None:
    """Return a wait for a token that keeps a claim from ending. In a race, another child may end it."""
    for wait in waits(moment):
        ids = _ids_around(moment, wait.node)
        if wait.holders is not None and claim in ids and claim in (moment.frame.tokens or {}):
            between = map(moment.outline.nodes.get, ids[ids.index(claim) :])
            if not any(isinstance(node, model.Race) or getattr(node, "count", None) for node in between):
                return wait
    return None


def token_text(token: Any) -> str:
    return f"`{token}`" if isinstance(token, str) and not token.startswith("<") else shown(token)


def tokens_as_written(claim: Any) -> str:
    written = claim.token if claim.tokens is None else claim.tokens
    return (
        f"`{written.source or text_of(written.term)}`"
        if isinstance(written, Checked)
        else token_text(written)
    )


def holders_text(holders: list[dict[str, Any]]) -> str:
    """Say `held by bob`."""
    names = list(dict.fromkeys(holder["agent"] for holder in holders))
    return f"held by {listed(names)}" if names else "held by nobody, but promised to another or of capacity 0"


def wait_text(moment: Moment, wait: Wait) -> str:
    """Say ``waiting 4.7 s for Landed, holding `attack` ``."""
    node, elapsed = moment.outline.nodes.get(wait.node), seconds_text(wait.elapsed)
    if wait.holders is not None:
        text = f"waiting {elapsed} for the token {token_text(wait.token)} ({holders_text(wait.holders)})"
    elif wait.phase:
        text = invitation_text(wait.name, wait.phase, wait.partner)
    elif wait.seconds is not None:
        text = f"waiting {elapsed} of {seconds_text(float(wait.seconds))}"
    elif isinstance(node, Call):
        text = f"running {name_of(node)} for {elapsed}, listening for {listed(wait.messages, 'or')}"
    else:
        text = f"waiting {elapsed} for {listed(wait.messages, 'or')}"
    return f"{text}, holding {listed(map(token_text, wait.holding))}" if wait.holding else text


def deadlock_text(stuck: list[tuple[str, Wait]]) -> str:
    """Say ``ann waits for `hammer`, held by bob; bob waits for `anvil`, held by ann``."""
    return "; ".join(
        f"{agent} waits for {token_text(wait.token)}, {holders_text(wait.holders or [])}"
        for agent, wait in stuck
    )
