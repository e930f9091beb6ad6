"""Follows the nesting of a definition to the decisions that made a choice, or prevented one."""

import itertools
from typing import Any

from ... import model
from ...expressions import did_you_mean
from ...model.calls import Call
from ...model.outline import children_of
from . import branches, waits
from .answers import Explanation, prefixed, said
from .behaviors import why_behavior, why_not_behavior
from .moment import Moment
from .states import cause_of, why_not_state, why_state
from .wording import listed, name_of

_MOST_MATCHES = 4


def explain_choice(moment: Moment) -> Explanation:
    nodes, lines = moment.outline.nodes, []
    chosen = [event["node"] for event in moment.events("choice")]
    for id in dict.fromkeys([*moment.running, *chosen]):
        node = nodes.get(id)
        if isinstance(node, model.State):
            lines.append(f"{node.path}: {why_state(moment, node)}")
        elif isinstance(node, model.Behavior):
            first, *rest = why_behavior(moment, node)
            lines += [f"{node.path}: {first}", *rest]
        elif isinstance(node, model.Utility) and not any(
            b.id in (*moment.running, *chosen) for b in node.behaviors
        ):
            lines.append(f"{node.path or 'The utility selector'}: no behavior was eligible")
            lines += [f"  {why_not_behavior(moment, behavior).lines[0]}" for behavior in node.behaviors]
        elif isinstance(node, branches.SELECTORS):
            lines += _why_branch(moment, node)
    root = moment.outline.blueprint.root
    if root.id not in moment.running and isinstance(root, branches.SELECTORS):
        lines += _why_branch(moment, root)
    elif root.id not in moment.running and branches.has_failed(moment, root):
        lines.append(f"The tree failed: {branches.why_it_failed(moment, root).lines[0]}")
    return Explanation([*lines, *_event_lines(moment), *_work_lines(moment)] or ["Nothing was running"])


def _why_branch(moment: Moment, selector: Any) -> list[str]:
    ended = (n for n in selector.do if moment.events_inside(n) and not branches.has_failed(moment, n))
    taken = next((node for node in selector.do if node.id in moment.running), None) or next(ended, None)
    if taken is None:
        lines = [f"Every branch of {name_of(selector)} failed"]
    else:
        entry = moment.entry(taken.id) or moment
        reason = branches.why_it_was_taken(entry, taken)
        lines = [f"{selector.path or 'The tree'}: took {name_of(taken)} {moment.when(entry)}{reason}"]
    for node in itertools.takewhile(lambda node: node is not taken, selector.do):
        lines.append(f"  {explain_absence(moment, node).lines[0]}")
    return lines


def _event_lines(moment: Moment) -> list[str]:
    nodes, lines = moment.outline.nodes, []
    for event in moment.events("message", "transition", "held", "stop", "error", "control"):
        transition = moment.outline.transition(event)
        arrow = transition and f"{event['node']} -> {transition.targets_in_words}"
        if event["kind"] == "message":
            hearers = [name_of(nodes[id]) for id in dict.fromkeys(event["heard_by"]) if id in nodes]
            heard = f"was heard by {listed(hearers)}" if event["heard_by"] else "went unheard"
            lines.append(f"{event['name']} arrived and {heard}")
        elif event["kind"] == "transition" and arrow and moment.running.keys().isdisjoint(event["targets"]):
            lines.append(f"{arrow} fired{cause_of(moment, event)}")
        elif event["kind"] == "held" and arrow:
            lines.append(f"{arrow} was held: {event['by']} was uninterruptible")
        elif event["kind"] == "stop" and event["status"] in ("SUCCEEDED", "FAILED"):
            lines.append(f"{event['action']} {event['status'].lower()}")
        elif event["kind"] == "error":
            lines.append(f"{event['node']} raised {event['type']}: {event['text']}")
        elif event["kind"] == "control":
            lines.append(f"The brain was {event['text']}")
    return list(dict.fromkeys(lines))


def _work_lines(moment: Moment) -> list[str]:
    nodes, lines = moment.outline.nodes, []
    waiting = {wait.node: wait for wait in waits.waits(moment)}
    working = [id for id in moment.running if id not in waiting and _is_at_work(nodes.get(id), moment)]
    if working:
        tokens = dict.fromkeys(waits.token_text(t) for id in working for t in waits.tokens_around(moment, id))
        holding = f", holding {listed(tokens)}" if tokens else ""
        lines.append(f"Running: {listed(name_of(nodes[id]) for id in working)}{holding}")
    for wait in waiting.values():
        text = waits.wait_text(moment, wait)
        lines.append(text[0].upper() + text[1:])
        if stuck := waits.deadlock(moment, wait):
            lines.append(f"  It is a deadlock: {waits.deadlock_text(stuck)}")
    return lines


def _is_at_work(node: Any, moment: Moment) -> bool:
    """Tell whether a running node is an action, or is one that waits and has no child running."""
    if not isinstance(node, model.Node) or isinstance(node, model.Machine | model.Utility):
        return False
    has_child = any(child.id in moment.running for _, child in children_of(node))
    return isinstance(node, Call) or ((node._waits or isinstance(node, model.Claim)) and not has_child)


def find(moment: Moment, name: str) -> list[Any]:
    """Return what a name stands for. Of several, those nearest to what is running."""
    nodes = moment.outline.nodes
    if name in nodes and not isinstance(nodes[name], model.History):
        return [nodes[name]]
    named = [(_names(node), node) for node in nodes.values() if not isinstance(node, model.History)]
    found = [node for names, node in named if name in names]
    if not found:
        known = dict.fromkeys(names[0] for names, _ in named if names)
        hint = did_you_mean(name, known, f"there are: {', '.join(itertools.islice(known, 20))}")
        raise LookupError(f'{moment.agent.archetype} has no state, behavior, action or node "{name}"{hint}')

    def distance(node: Any) -> int:
        places = [n for n in moment.outline.lineage(node.id) if n is node or not isinstance(n, model.Node)]
        return sum(place.id not in moment.running for place in places)

    nearest = min(map(distance, found))
    return [node for node in found if distance(node) == nearest][:_MOST_MATCHES]


def _names(node: Any) -> list[str]:
    if not isinstance(node, model.Node):
        steps = node.path.split("/")
        return ["/".join(steps[start:]) for start in reversed(range(len(steps)))]
    return [] if name_of(node).startswith("the ") else [name_of(node)]


def explain_absence(moment: Moment, wanted: Any) -> Explanation:
    name = name_of(wanted)
    if wanted.id in moment.running:
        return prefixed(f"{name} is active. ", _presence(moment, wanted))
    asked, start = moment, f"{name}: "
    for parent, child in itertools.pairwise(moment.outline.lineage(wanted.id)):
        if child.id in moment.running:
            continue
        if isinstance(child, model.State | model.Behavior):
            if child is not wanted and _ran_inside(moment, child, wanted):
                continue
            explain = why_not_state if isinstance(child, model.State) else why_not_behavior
            around = (
                said(f"{name} is inside {child.path}, which is not active") if child is not wanted else said()
            )
            then = "" if moment is asked else f"At tick {moment.tick}: "
            return around + prefixed(then, explain(moment, child))
        if not moment.events_inside(child):
            earlier = _last_try(moment, parent, child)
            if earlier is None:
                return prefixed(start, branches.why_not_reached(moment, parent, child))
            moment, start = earlier, f"{name}: when last tried, at tick {earlier.tick}, "
    return prefixed(start, _outcome(moment, wanted))


def _ran_inside(moment: Moment, place: Any, wanted: Any) -> bool:
    """A behavior of a `once` selector may be chosen, run and end within a tick."""
    return isinstance(wanted, model.Node) and bool(moment.events("choice", node=place.id))


def _last_try(moment: Moment, parent: Any, child: Any) -> Moment | None:
    """Find when a running parent was last at a child that it has since moved on from."""
    running = [node for _, node in children_of(parent) if node.id in moment.running]
    is_ahead = isinstance(parent, model.Sequence | model.Selector) and any(
        branches.comes_before(parent, child, node) for node in running
    )
    is_over = isinstance(parent, model.Parallel) or (
        isinstance(parent, model.State | model.Behavior) and child is parent.do
    )
    return moment.last_with(lambda m: m.events_inside(child), parent.id) if is_ahead or is_over else None


def _outcome(moment: Moment, node: Any) -> Explanation:
    if branches.has_failed(moment, node):
        return branches.why_it_failed(moment, node)
    endings = moment.events("end", "stop", node=node.id)
    if not endings:
        return branches.held_back(moment, node) or said("it was not running at the end of the tick")
    last = endings[-1]
    if last["status"] == "SUCCEEDED":
        return said("it ran, and succeeded")
    return said(f"it ran, and was stopped ({str(last.get('reason')).lower()})")


def _presence(moment: Moment, node: Any) -> Explanation:
    if isinstance(node, model.State):
        return said(f"It was {why_state(moment, node)}")
    if isinstance(node, model.Behavior):
        return prefixed("It was ", said(*why_behavior(moment, node)))
    return said(f"It began at tick {(moment.entry(node.id) or moment).tick}")
