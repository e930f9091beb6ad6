"""Follows the nesting of a definition to the decisions that made a choice, or prevented one."""

import itertools
from typing import Any

from ... import model
from ...expressions import did_you_mean
from ...model.calls import Call
from ...model.invitations import JointAction
from ...model.outline import children_of, kind_of
from . import branches, waits
from .advice import Reason, advise
from .answers import Explanation, prefixed, said
from .behaviors import why_behavior, why_not_behavior
from .invitations import GOING_ON, standing
from .moment import Moment
from .positions import position_lines
from .reruns.goal import Goal
from .reruns.trees import NodeGoal, is_branching
from .states import cause_of, why_not_state, why_state
from .wording import listed, name_of, shown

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
            fact = "was eligible" if moment.events("scored", node=id) else "is chosen"
            lines.append(f"{node.path or 'The utility selector'}: no behavior {fact}")
            lines += [f"  {why_not_behavior(moment, behavior).lines[0]}" for behavior in node.behaviors]
        elif isinstance(node, branches.SELECTORS):
            lines += _why_branch(moment, node)
        elif resumed := branches.resumption(moment, node):
            at, step = resumed[0], branches.step_name(node, resumed[1])
            lines.append(f"{id}: resumed at {step} {moment.when(at)}, where it had been cut off")
    root = moment.outline.blueprint.root
    if root.id not in moment.running and isinstance(root, branches.SELECTORS):
        lines += _why_branch(moment, root)
    elif root.id not in moment.running and branches.has_failed(moment, root):
        lines.append(f"The tree failed: {branches.why_it_failed(moment, root).text}")
    return Explanation(
        [*lines, *_event_lines(moment), *position_lines(moment), *_work_lines(moment)]
        or ["Nothing was running"]
    )


def _why_branch(moment: Moment, selector: Any) -> list[str]:
    ended = (node for node in selector.do if moment.ending(node) == "SUCCEEDED")
    taken = next((node for node in selector.do if node.id in moment.running), None) or next(ended, None)
    if taken is None and not branches.has_failed(moment, selector):
        return []
    if taken is None:
        lines = [f"Every branch of {name_of(selector)} failed"]
    else:
        entry = moment.entry(taken.id) or moment
        reason = branches.why_it_was_taken(entry, taken)
        lines = [f"{selector.path or 'The tree'}: took {name_of(taken)} {moment.when(entry)}{reason}"]
    for node in itertools.takewhile(lambda node: node is not taken, selector.do):
        lines.append(f"  {explain_absence(moment, node, is_brief=True).lines[0]}")
    return lines


def _event_lines(moment: Moment) -> list[str]:
    nodes, lines = moment.outline.nodes, []
    for event in moment.events("message", "transition", "held", "stop", "error", "control", "invitation"):
        transition = moment.outline.transition(event)
        arrow = transition and f"{event['node']} -> {transition.targets_in_words}"
        if event["kind"] == "message" and event.get("invitation"):
            lines.append(f"An invitation to {event['name']} arrived from {shown(event['sender'])}")
        elif event["kind"] == "invitation" and event["phase"] != "nobody_asks":
            if event["node"] not in moment.running and (node := nodes.get(event["node"])):
                lines += filter(None, [standing(moment, node, only_endings=True)])
        elif event["kind"] == "message":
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
        lines.append(text if wait.phase and wait.phase not in GOING_ON else text[0].upper() + text[1:])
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
    if isinstance(node, JointAction):
        return [name_of(node), kind_of(node)]
    return [] if name_of(node).startswith("the ") else [name_of(node)]


def explain_absence(moment: Moment, wanted: Any, *, is_brief: bool = False) -> Explanation:
    """`is_brief` is for a caller that shows only the first line."""
    name, line = name_of(wanted), moment.outline.lineage(wanted.id)
    if wanted.id in moment.running:
        return prefixed(f"{name} is active. ", _presence(moment, wanted))
    asked, start, reason, last = moment, f"{name}: ", None, wanted
    for parent, child in itertools.pairwise(line):
        if child.id in moment.running and child is not wanted:
            continue
        if isinstance(child, model.State | model.Behavior):
            if child is not wanted and _ran_inside(moment, child, wanted):
                continue
            explain = why_not_state if isinstance(child, model.State) else why_not_behavior
            around = (
                said(f"{name} is inside {child.path}, which is not active") if child is not wanted else said()
            )
            answer = explain(moment, child)
            if moment is not asked:
                answer.lines = [
                    f"When last tried, at tick {moment.tick}:",
                    *(f"  {each}" for each in answer.lines),
                ]
            return around + answer
        last = child
        if not moment.ending(child) and (reason := branches.passed_over(moment, parent, child)):
            break
        if not moment.events_inside(child) and not branches.was_cut_off(moment, child):
            if (earlier := _last_try(moment, parent, child)) is None:
                reason = branches.why_not_reached(moment, parent, child)
                break
            moment, start = earlier, f"{name}: when last tried, at tick {earlier.tick}, "
        has_ended = isinstance(child, model.Machine | model.Utility) and child.id not in moment.running
        if has_ended and child is not wanted and not moment.events_inside(wanted):
            reason = _outcome(moment, child).after(f"{name_of(child)} around it is not running: ")
            break
    reason = (reason or _outcome(moment, wanted)).after(start)
    return advise(asked, wanted, [reason], lambda at: _goals(at, line, line.index(last)), is_brief=is_brief)


def _goals(moment: Moment, line: list[Any], depth: int) -> list[Goal]:
    """In the tree that has the obstacle: the node that was asked for, or else the branch that it is in."""
    first = last = depth
    while first and is_branching(line[first - 1]):
        first -= 1
    while last + 1 < len(line) and is_branching(line[last]):
        last += 1
    branch = next((node for node in line[first + 1 : last] if node.id not in moment.running), line[last])
    goals = [NodeGoal(moment, node) for node in {node.id: node for node in (line[last], branch)}.values()]
    return [goal for goal in goals if goal.was_run]


def _ran_inside(moment: Moment, place: Any, wanted: Any) -> bool:
    """A behavior of a `once` selector may be chosen, run and end within a tick."""
    return isinstance(wanted, model.Node) and bool(moment.events("choice", node=place.id))


def _last_try(moment: Moment, parent: Any, child: Any) -> Moment | None:
    """Find when a parent that is running, or was until this tick, was last at a child that it has left."""
    if (
        parent.id not in moment.running
        and moment.previous
        and moment.previous.definition == moment.frame.definition
    ):
        moment = moment.at(moment.previous)
    running = [node for _, node in children_of(parent) if node.id in moment.running]
    is_ahead = isinstance(parent, model.Sequence | model.Selector) and any(
        branches.comes_before(parent, child, node) for node in running
    )
    is_over = isinstance(parent, model.Parallel) or (
        isinstance(parent, model.State | model.Behavior) and child is parent.do
    )
    if parent.id not in moment.running or not (is_ahead or is_over):
        return None
    return (
        moment
        if moment.events_inside(child)
        else moment.last_with(lambda m: m.events_inside(child), parent.id)
    )


def _outcome(moment: Moment, node: Any) -> Reason:
    if branches.has_failed(moment, node):
        return branches.why_it_failed(moment, node)
    tests = moment.events("guard", node=node.id) if isinstance(node, model.Condition) else []
    if moment.ending(node) == "SUCCEEDED" or tests:
        return Reason(moment, "it was tested, and held" if tests else "it ran, and succeeded")
    cause = branches.what_cut_off(moment, node)
    if branches.was_cut_off(moment, node):
        return cause.after("it was cut off: ") if cause else Reason(moment, "it was cut off")
    held = branches.held_back(moment, node)
    return cause or held or Reason(moment, "it was not running at the end of the tick")


def _presence(moment: Moment, node: Any) -> Explanation:
    if isinstance(node, model.State):
        return said(f"It was {why_state(moment, node)}")
    if isinstance(node, model.Behavior):
        return prefixed("It was ", said(*why_behavior(moment, node)))
    entry = moment.entry(node.id) or moment
    is_seen = entry.previous is not None or entry.frame.brain_tick <= 1
    answer = said(
        f"It began at tick {entry.tick}"
        if is_seen
        else f"It began at or before tick {entry.tick}, where its recording does"
    )
    return answer + said(
        *(f"  {waits.wait_text(moment, w)}" for w in waits.waits(moment) if w.node == node.id)
    )
