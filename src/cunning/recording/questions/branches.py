"""Why a node of a tree did not run, and why one failed."""

import functools
from typing import Any

from ... import model
from ...decisions.branches import gate
from ...expressions import Term, walk
from ...model.definition import term_of
from ...model.outline import children_of
from ...rules.locks import own_lock
from ..frames import Event
from ..outline import Outline
from .advice import Blocker, Reason, blocked_by
from .guards import guard_text, reads_of
from .invitations import standing
from .moment import Moment
from .positions import position_text
from .waits import held_by, holders_text, token_text, tokens_as_written, wait_text, waits
from .wording import listed, name_of, shown

SELECTORS = (model.Selector, model.ReactiveSelector)
_SEQUENCES = (model.Sequence, model.ReactiveSequence)


def why_not_reached(moment: Moment, parent: Any, child: Any) -> Reason:
    """Explain a child that its parent did not get to."""
    siblings = [node for _, node in children_of(parent) if node is not child]
    running = next((node for node in siblings if node.id in moment.running), None)
    if isinstance(parent, model.If):
        wanted, tests = child is parent.then, moment.events("guard", node=parent.id)
        if tests and tests[-1]["value"] is not wanted:
            return blocked_by(moment, Blocker(parent.id, term_of(parent.when), tests[-1]["reads"], wanted))
    if isinstance(parent, model.Random) and (
        drawn := running or next(filter(moment.events_inside, siblings), None)
    ):
        return Reason(moment, f"chance drew {name_of(drawn)}")
    if (resumed := resumption(moment, parent)) and comes_before(parent, child, resumed[1]):
        at, step = resumed
        skipping = f"{name_of(parent)} resumed at {step_name(parent, step)} {moment.when(at)}"
        return Reason(moment, f"it was done before an interruption, and {skipping}")
    if isinstance(parent, model.Node) and has_failed(moment, parent):
        return why_it_failed(moment, parent)
    if text := standing(moment, parent):
        return Reason(moment, text if standing(moment, parent, only_endings=True) else f"it is {text}")
    if isinstance(parent, _SEQUENCES) and running is not None and comes_before(parent, running, child):
        return Reason(moment, f"it comes after {name_of(running)}, which is still running")
    if wait := next(
        (each for each in waits(moment) if each.node == parent.id and each.holders is not None), None
    ):
        return Reason(moment, f"its claim has been {wait_text(moment, wait)}")
    if isinstance(parent, model.Claim) and parent.id in moment.running and moment.frame.waits is None:
        return Reason(moment, f"it is waiting for the token {_token(moment, parent)}")
    if isinstance(parent, model.State | model.Machine | model.History) and child is not getattr(
        parent, "do", None
    ):
        return Reason(
            moment, f"it is a step of {name_of(parent)}, run only on entering, leaving or a transition"
        )
    if held := held_back(moment, parent):
        return held
    if isinstance(parent, _SEQUENCES) and running is not None:
        return Reason(moment, f"it has had its turn, and {name_of(running)} is running")
    if isinstance(parent, model.Selector) and running is not None:
        return Reason(
            moment, f"{name_of(running)} is running, and a selector that is not reactive does not look back"
        )
    if isinstance(parent, _SEQUENCES) and moment.ending(parent) == "SUCCEEDED":
        return Reason(moment, f"it has had its turn, and {name_of(parent)} has succeeded")
    return what_cut_off(moment, child) or Reason(moment, f"{name_of(parent)} did not get to it on this tick")


def resumption(moment: Moment, node: Any) -> tuple[Moment, Any] | None:
    """Return when, and at which child, a sequence's latest run took up an unfinished job."""
    if not getattr(node, "resume", False):
        return None
    if node.id not in moment.running and moment.previous and not moment.events("continued", node=node.id):
        moment = moment.at(moment.previous)
    start = (moment.entry(node.id) if node.id in moment.running else None) or moment
    events = start.events("continued", node=node.id)
    step = moment.outline.nodes.get(events[-1]["step"]) if events else None
    return step and (start, step)


def step_name(sequence: Any, step: Any) -> str:
    """Several steps of a job may well be "the sequence with move_to"."""
    name, ids = name_of(step), [each.id for each in sequence.do]
    is_vague = name.startswith("the ") or sum(name_of(each) == name for each in sequence.do) > 1
    return f"step {ids.index(step.id) + 1} of {len(ids)} ({name})" if is_vague and step.id in ids else name


def passed_over(moment: Moment, selector: Any, child: Any) -> Reason | None:
    """Say so if an earlier branch of a selector is running, or has succeeded on this tick."""
    for branch in _children(selector) if isinstance(selector, SELECTORS) else ():
        if branch is child:
            break
        is_running = branch.id in moment.running
        if is_running or moment.ending(branch) == "SUCCEEDED":
            first = f"{name_of(branch)} comes first, and {'is running' if is_running else 'it succeeded'}"
            blocker = _gate(moment, branch, value=True)
            if blocker and (
                isinstance(branch, model.ReactiveSequence) or branch.id not in _running_before(moment)
            ):
                return blocked_by(moment, blocker).after(f"{first}: ")
            return Reason(moment, first)
    return None


def what_cut_off(moment: Moment, node: Any) -> Reason | None:
    """Look outward from a node for what stopped it on this tick."""
    line = moment.outline.lineage(node.id)
    for child, parent in zip(reversed(line), reversed(line[:-1]), strict=False):
        if not isinstance(parent, model.Node):
            if moment.events("exit", node=parent.id):
                return Reason(moment, f"{parent.path} was left")
        elif reason := passed_over(moment, parent, child):
            return reason
        elif text := standing(moment, parent, only_endings=True):
            return Reason(moment, text)
        elif isinstance(parent, model.Parallel | model.Race) and moment.ending(parent):
            ids = {each.id for each in _children(parent) if each is not child}
            ended = [
                e for e in moment.events("end", "stop") if e["node"] in ids and e["status"] != "INTERRUPTED"
            ]
            if ended and ended[-1]["status"] == "FAILED":
                return why_it_failed(moment, moment.outline.nodes[ended[-1]["node"]])
            if ended:
                return Reason(moment, f"{name_of(moment.outline.nodes[ended[-1]['node']])} succeeded first")
        elif has_failed(moment, parent) or any(
            e["change"] == "lost" for e in moment.events("token", node=parent.id)
        ):
            return why_it_failed(moment, parent)
        elif isinstance(parent, model.ReactiveSequence):
            first = next((each for each in _children(parent) if each.id in moment.running), None)
            if first is not None and comes_before(parent, first, child):
                return Reason(moment, f"{name_of(first)} comes before it, and is running again")
    controls = moment.events("control")
    return Reason(moment, f"the brain was {controls[-1]['text']}") if controls else None


def held_back(moment: Moment, node: Any) -> Reason | None:
    """Say so if a reactive node around this one could not switch branches for a lock."""
    for around in reversed(moment.outline.lineage(node.id)):
        if isinstance(around, model.ReactiveSelector | model.ReactiveSequence):
            for inner in moment.outline.within(around):
                if _was_locked(moment, inner):
                    return Reason(moment, f"{name_of(inner)} was uninterruptible")
    return None


def _was_locked(moment: Moment, node: Any) -> bool:
    def held(_: object) -> bool:
        return any(each["part"] == "lock" and each["value"] for each in moment.events("guard", node=node.id))

    def is_unfinished() -> bool:
        return node.id in moment.active_at_start and (
            node.do is None or node.do.id in _running_before(moment)
        )

    return hasattr(node, "uninterruptible") and own_lock(node, is_unfinished, held)


def _running_before(moment: Moment) -> dict[str, float]:
    return moment.previous.running if moment.previous else moment.running


def was_cut_off(moment: Moment, node: Any) -> bool:
    ending = moment.ending(node)
    return ending == "INTERRUPTED" or (ending is None and node.id in _running_before(moment))


def _children(node: Any) -> list[Any]:
    return [child for _, child in children_of(node)]


def comes_before(parent: Any, first: Any, second: Any) -> bool:
    ids = [node.id for _, node in children_of(parent)]
    return ids.index(first.id) < ids.index(second.id)


def has_failed(moment: Moment, node: Any) -> bool:
    """A reactive parent tests a branch's leading conditions without starting the branch."""
    if (ending := moment.ending(node)) or node.id in moment.running:
        return ending == "FAILED"
    was_running = node.id in _running_before(moment) and not isinstance(
        node, model.ReactiveSequence | model.ReactiveSelector
    )
    return not was_running and _gate(moment, node, value=False) is not None


def _gate(moment: Moment, node: Any, *, value: bool) -> Blocker | None:
    """Return a node's leading conditions, if they were tested on this tick and had that value."""
    if (term := _gate_of(moment.outline, node.id)) is None:
        return None
    tests = {event["node"]: event for event in moment.events("guard") if event["part"] == "condition"}
    own = [tests[id] for id in map(_watched, walk(term)) if id in tests]
    if _tested_value(term, tests) is not value:
        return None
    return Blocker(own[0]["node"], term, reads_of(own), not value)


@functools.lru_cache(maxsize=1024)
def _gate_of(outline: Outline, id: str) -> Term | None:
    return gate(outline.nodes[id])


def _watched(term: Any) -> str:
    """Return the id of the condition that a term is, if it is one."""
    return term.operands[1].value["node"] if getattr(term, "operation", "") == "watch" else ""


def _tested_value(term: Any, tests: dict[str, Event]) -> bool | None:
    if id := _watched(term):
        return tests[id]["value"] if id in tests else None
    values = [_tested_value(operand, tests) for operand in term.operands]
    if term.operation == "not":
        return None if values[0] is None else not values[0]
    deciding = term.operation == "or"
    return deciding if deciding in values else None if None in values else not deciding


def why_it_failed(moment: Moment, node: Any) -> Reason:
    is_tested = isinstance(
        node, model.ReactiveSequence | model.ReactiveSelector
    ) or node.id not in _running_before(moment)
    if (is_tested or isinstance(node, model.Condition)) and (blocker := _gate(moment, node, value=False)):
        return blocked_by(moment, blocker)
    failed = [
        child for _, child in children_of(node) if isinstance(child, model.Node) and has_failed(moment, child)
    ]
    if errors := moment.events("error", node=node.id):
        text = f"{name_of(node)} raised {errors[-1]['type']}: {errors[-1]['text']}"
    elif not failed and (ending := standing(moment, node, only_endings=True)):
        text = ending
    elif isinstance(node, model.Invert):
        text = f"{name_of(node.do)} succeeded, and is inverted"
    elif isinstance(node, model.Timeout) and not failed:
        text = f"it ran out of time, after {_setting(node.seconds)} s"
    elif failed and not isinstance(node, model.Machine):
        return why_it_failed(moment, max(failed, key=lambda child: _last_position(moment, child)))
    elif isinstance(node, model.Cooldown):
        text = f"its cooldown of {_setting(node.seconds)} s had not run out"
    elif isinstance(node, model.Claim):
        refusals = moment.events("refused", node=node.id)
        is_lost = moment.frame.waits is not None or moment.events("token", node=node.id)
        fate = (
            holders_text(refusals[-1]["holders"]) if refusals else "taken from it" if is_lost else "not free"
        )
        lost = [token_text(e["token"]) for e in moment.events("token", node=node.id) if e["change"] == "lost"]
        if lost[1:] and not refusals:
            text = f"one of the tokens {listed(lost)} was taken from it"
        else:
            text = f"the token {_token(moment, node)} was {fate}"
    elif (queries := moment.events("position", node=node.id)) and queries[-1]["winner"] is None:
        text = position_text(queries[-1])
    else:
        text = f"{name_of(node)} failed"
    return Reason(moment, text)


def _last_position(moment: Moment, node: Any) -> int:
    """Of several children that failed, the one that was running and failed last settled the matter."""
    events = enumerate(moment.frame.events)
    return max(at for at, event in events if moment.outline.is_inside(event["node"], node))


def why_it_was_taken(moment: Moment, branch: Any) -> str:
    """Say `, because ...` for a branch whose conditions were tested on this tick."""
    blocker = _gate(moment, branch, value=True)
    return (
        f", because {guard_text(blocker.term, blocker.reads, value=True)}"
        if blocker and blocker.reads
        else ""
    )


def _token(moment: Moment, claim: Any) -> str:
    """Give its value, or else the text that it is written as."""
    if events := moment.events("token", "refused", node=claim.id):
        return token_text(events[-1]["token"])
    before = held_by(moment.at(moment.previous), claim.id) if moment.previous else []
    return listed(map(token_text, before), "or") if before else tokens_as_written(claim)


def _setting(value: Any) -> str:
    return f"`{value.source}`" if hasattr(value, "source") else shown(value)
