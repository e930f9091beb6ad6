"""Why a node of a tree did not run, and why one failed."""

from typing import Any

from ... import model
from ...decisions.branches import gate
from ...model.definition import term_of
from ...model.outline import children_of, descendants
from ...rules.locks import own_lock
from .answers import Explanation, prefixed, said
from .guards import explain_guard, guard_text, reads_of, value_of
from .moment import Moment
from .wording import name_of, shown

SELECTORS = (model.Selector, model.ReactiveSelector)
_SEQUENCES = (model.Sequence, model.ReactiveSequence)


def why_not_reached(moment: Moment, parent: Any, child: Any) -> Explanation:
    """Explain a child that its parent did not get to."""
    siblings = [node for _, node in children_of(parent) if node is not child]
    running = next((node for node in siblings if node.id in moment.running), None)
    if isinstance(parent, model.If) and (guards := moment.events("guard", node=parent.id)):
        return explain_guard(moment, term_of(parent.when), guards[-1]["reads"], to=not guards[-1]["value"])
    if isinstance(parent, model.Random):
        drawn = running or next((node for node in siblings if moment.events_inside(node)), None)
        return said(f"chance drew {name_of(drawn)}" if drawn else "no child was drawn")
    if isinstance(parent, SELECTORS):
        return _passed_over(moment, parent, child, running)
    if has_failed(moment, parent):
        return why_it_failed(moment, parent)
    if isinstance(parent, _SEQUENCES) and running is not None:
        if comes_before(parent, running, child):
            return said(f"it comes after {name_of(running)}, which is still running")
        return said(f"it has had its turn, and {name_of(running)} is running")
    if isinstance(parent, model.Claim):
        return said(f"it is waiting for the token {_token(parent)}")
    if isinstance(parent, model.State) and child is not parent.do:
        return said(f"it is a step of {name_of(parent)}, run only on entering, leaving or a transition")
    return held_back(moment, parent) or said(f"{name_of(parent)} did not run it on this tick")


def _passed_over(moment: Moment, selector: Any, child: Any, running: Any) -> Explanation:
    if running is None:
        tried = [node for node in selector.do if moment.events_inside(node)]
        if not tried or has_failed(moment, tried[-1]):
            return held_back(moment, selector) or said(f"{name_of(selector)} did not get to it on this tick")
        return said(f"{name_of(tried[-1])} comes first, and it succeeded")
    if not comes_before(selector, running, child):
        stays = f"{name_of(running)} is running, and a selector that is not reactive does not look back"
        return held_back(moment, selector) or said(stays)
    first, term = f"{name_of(running)} comes first, and is running", gate(running)
    reads = reads_of(moment.events_inside(running))
    if term is not None and isinstance(running, model.ReactiveSequence) and value_of(term, reads):
        return prefixed(f"{first}: ", explain_guard(moment, term, reads, to=False))
    return said(first)


def held_back(moment: Moment, node: Any) -> Explanation | None:
    """Say so if a reactive node around this one could not switch branches for a lock."""
    for around in reversed(moment.outline.lineage(node.id)):
        if isinstance(around, model.ReactiveSelector | model.ReactiveSequence):
            for inner in descendants(around):
                if inner.id in moment.running and _is_locked(moment, inner):
                    return said(f"{name_of(inner)} was uninterruptible")
    return None


def _is_locked(moment: Moment, node: Any) -> bool:
    def held(_: object) -> bool:
        return any(each["part"] == "lock" and each["value"] for each in moment.events("guard", node=node.id))

    return hasattr(node, "uninterruptible") and own_lock(node, lambda: node.do.id in moment.running, held)


def comes_before(parent: Any, first: Any, second: Any) -> bool:
    ids = [node.id for _, node in children_of(parent)]
    return ids.index(first.id) < ids.index(second.id)


def has_failed(moment: Moment, node: Any) -> bool:
    endings = moment.events("end", "stop", node=node.id)
    return (bool(endings) and endings[-1]["status"] == "FAILED") or _has_false_gate(moment, node)


def _has_false_gate(moment: Moment, node: Any) -> bool:
    """A reactive parent tests a branch's leading conditions without starting the branch."""
    term = gate(node)
    guards = [event for event in moment.events_inside(node) if event.get("part") == "condition"]
    return term is not None and bool(guards) and value_of(term, reads_of(guards)) is False


def why_it_failed(moment: Moment, node: Any) -> Explanation:
    if (term := gate(node)) is not None and _has_false_gate(moment, node):
        return explain_guard(moment, term, reads_of(moment.events_inside(node)))
    if errors := moment.events("error", node=node.id):
        return said(f"{name_of(node)} raised {errors[-1]['type']}: {errors[-1]['text']}")
    if isinstance(node, model.Invert):
        return said(f"{name_of(node.do)} succeeded, and is inverted")
    if isinstance(node, model.Node) and (
        failed := [n for _, n in children_of(node) if has_failed(moment, n)]
    ):
        return why_it_failed(moment, failed[-1])
    if isinstance(node, model.Cooldown):
        return said(f"its cooldown of {_setting(node.seconds)} s had not run out")
    if isinstance(node, model.Timeout):
        return said(f"it ran out of time, after {_setting(node.seconds)} s")
    if isinstance(node, model.Claim):
        is_lost = any(event["change"] == "lost" for event in moment.events("token", node=node.id))
        return said(f"the token {_token(node)} was {'taken from it' if is_lost else 'not free'}")
    return said(f"{name_of(node)} failed")


def why_it_was_taken(moment: Moment, branch: Any) -> str:
    """Say `, because ...` for a branch whose conditions were tested on this tick."""
    term, reads = gate(branch), reads_of(moment.events_inside(branch))
    return (
        f", because {guard_text(term, reads, value=True)}" if term and reads and value_of(term, reads) else ""
    )


def _token(claim: Any) -> str:
    return claim.token if isinstance(claim.token, str) else _setting(claim.token)


def _setting(value: Any) -> str:
    return f"`{value.source}`" if hasattr(value, "source") else shown(value)
