"""Why a state was entered, and why it was not."""

from typing import Any

from ...decisions.transitions import triggers
from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.transitions import listens_for, ranked, rate_of, transitions_of
from ..frames import Event
from .answers import Explanation, prefixed, said
from .guards import explain_guard, guard_text, next_due
from .moment import Moment
from .wording import listed, name_of, shown

_ABOUT_A_TRANSITION = ("guard", "held", "transition")


def why_state(moment: Moment, state: Any) -> str:
    """Say how a state that is active came to be."""
    entry = moment.entry(state.id) or moment
    if not entry.events("enter", node=state.id):
        begins = "resumes" if entry.tick == entry.unbroken_since or entry.previous else "begins"
        return f"already active when its recording {begins}, at tick {entry.tick}; why is unknown"
    vertex, when = entry.outline.vertices[state.id], moment.when(entry)
    fired = entry.cause("enter", vertex)
    if fired and (transition := entry.outline.transition(fired)) and _leads_to(transition, vertex):
        return f"entered {when} from {_source(transition)}{cause_of(entry, fired)}"
    assert vertex.parent is not None
    layer = vertex.parent.definition
    if layer.parallel:
        return f"entered {when}, as a region of {name_of(layer)}"
    for choice, guard in _initial_guards(entry, vertex.parent):
        if guard["value"] and _leads_to(choice, vertex):
            reason = guard_text(term_of(choice.definition.when), guard["reads"], value=True)
            return f"entered {when}, as the initial state, because {reason}"
    is_remembered = layer.history or layer.histories
    return f"entered {when}, as the {'initial or remembered' if is_remembered else 'initial'} state"


def cause_of(moment: Moment, fired: Event) -> str:
    """Say `, because ...` for a transition that fired."""
    transition, events = moment.outline.transition(fired), moment.frame.events
    if transition is None:
        return ""
    before = events[: next(index for index, event in enumerate(events) if event is fired)]
    reads = {e["part"]: e.get("reads", {}) for e in before if e["kind"] == "guard" and _is_of(e, transition)}
    written, causes = transition.definition, []
    if name := fired["message"]:
        is_new = not written.latch or _arrivals(moment, transition)
        causes.append(f"{name} arrived" if is_new else f"{name} was latched")
    if written.done:
        causes.append(f"{_source(transition)} {'was done' if written.done is True else written.done}")
    if written.after is not None:
        causes.append(f"{shown(reads.get('after', {}).get('elapsed'))} s had passed")
    if written.when is not None:
        causes.append(guard_text(term_of(written.when), reads.get("when", {}), value=True))
    return f", because {listed(causes)}" if causes else ", by a transition that always holds"


def why_not_state(moment: Moment, state: Any) -> Explanation:
    """Explain a state whose layer is active, or was on this tick."""
    outline, name = moment.outline, name_of(state)
    vertex = outline.vertices[state.id]
    states = outline.blueprint.charts[vertex.machine.id].vertices
    if (fired := moment.cause("exit", vertex)) and (left_by := outline.transition(fired)):
        return said(f"{name}: left on this tick for {left_by.targets_in_words}{cause_of(moment, fired)}")
    leading = (each for source in states for each in transitions_of(source) if _leads_to(each, vertex))
    incoming = [each for each in leading if not vertex.contains(each.source)]
    was_active = {*moment.running, *moment.active_at_start}
    was_active.update(event["node"] for event in moment.events(*_ABOUT_A_TRANSITION))
    answer = Explanation()
    for transition in incoming:
        if transition.source.definition.id in was_active:
            answer += prefixed(f"{name}: ", _why_not_transition(moment, transition))
    initial = _why_not_initial(moment, vertex)
    if not answer.lines and (incoming or not initial.lines):
        active = moment.running if vertex.machine.id in moment.running else was_active
        leaves = [v.definition.path for v in states if not v.children and v.definition.id in active]
        here = listed(leaves or ["here"])
        sources = listed(dict.fromkeys(transition.source.definition.path for transition in incoming))
        elsewhere = f"it is reached from {sources}" if incoming else "nor from any other state"
        answer = said(f"{name}: no transition leads to it from {here}; {elsewhere}")
    return answer + initial


def _why_not_transition(moment: Moment, transition: ResolvedTransition) -> Explanation:
    events = [e for e in moment.events(*_ABOUT_A_TRANSITION) if _is_of(e, transition)]
    # A machine that settles polls out of turn, and may be not due later in the same tick.
    events = [event for event in events if event.get("part") != "due"] or events
    written, source = transition.definition, _source(transition)
    arrived = _arrivals(moment, transition)
    latched = "; it is latched until it can fire" if written.latch else ""
    if not events:
        if written.on and not arrived:
            return said(
                f"from {source} it waits for {listed(written.on, 'or')}, {_absence(moment, transition)}"
            )
        news = f"{arrived[-1]['name']} arrived, but" if arrived else f"from {source},"
        return said(f"{news} {_what_went_first(moment, transition)}")
    last = events[-1]
    news = f"from {source}, "
    if written.on:
        news = f"{arrived[-1]['name']} arrived, but " if arrived else "its message is latched, but "
    if last["kind"] == "held":
        lock = (
            name_of(moment.outline.nodes[last["by"]]) if last["by"] in moment.outline.nodes else "something"
        )
        if not written.on:
            return said(f"its transition from {source} held, but {lock} was uninterruptible")
        return said(f"{news}{lock} was uninterruptible{latched if arrived else ''}")
    if last["kind"] == "transition":
        return said(f"its transition from {source} fired, and the machine went on elsewhere in the same tick")
    if last["value"]:
        return said(f"its transition from {source} held, but {_what_went_first(moment, transition)}")
    if last["part"] == "due":
        return _not_polled(moment, transition)
    if last["part"] == "done":
        wanted = {True: "finished", "succeeded": "succeeded", "failed": "failed"}[written.done or True]
        return said(f"{news if written.on else ''}{source} had not {wanted}")
    if last["part"] == "after" and written.after is not None:
        timer = explain_guard(moment, triggers(transition)[1 if written.done else 0], last["reads"])
        due = next((change.text for change in timer.changes if change.name == "elapsed"), None)
        so_far = f"{source} had been active for only {shown(last['reads'].get('elapsed'))} s"
        return said(f"{news if written.on else ''}{so_far}" + (f"; its timer holds at {due}" if due else ""))
    guard = explain_guard(moment, term_of(written.when), last["reads"], rivals=_rivals(moment, transition))
    guard.lines[0] += latched if arrived else ""
    return prefixed(news, guard)


def _not_polled(moment: Moment, transition: ResolvedTransition) -> Explanation:
    def was_polled(earlier: Moment) -> bool:
        return any(_is_of(event, transition) and event["part"] != "due" for event in earlier.events("guard"))

    rate = rate_of(transition)
    assert rate is not None
    answer = said(f"not polled on this tick; {next_due(moment, rate)}")
    if polled := moment.last_with(was_polled, transition.source.definition.id):
        earlier = _why_not_transition(polled, transition)
        answer += prefixed(f"  when last polled, at tick {polled.tick}: ", earlier)
    return answer


def _what_went_first(moment: Moment, transition: ResolvedTransition) -> str:
    source = transition.source
    for event in moment.events("transition"):
        other = moment.outline.transition(event)
        if other is transition:
            return "it had already fired in this tick"
        if other and (other.source.contains(source) or source.contains(other.source)):
            arrow = f"{_source(other)} -> {other.targets_in_words}"
            return f"it was outranked by {arrow}, which fired{cause_of(moment, event)[1:]}"
    if raised := moment.events("error", node=source.definition.id):
        return f"a guard raised {raised[-1]['type']}: {raised[-1]['text']}"
    began = moment.events("enter", node=source.definition.id)
    return f"{_source(transition)} was not yet active" if began else "the machine did not decide on this tick"


def _absence(moment: Moment, transition: ResolvedTransition) -> str:
    for tick, kind, event in reversed(moment.recording.marks(moment.agent.id, 0, moment.tick)):
        if kind == "message" and listens_for(transition, event["name"]):
            unheard = "" if event["heard_by"] else " and went unheard"
            return f"which did not arrive on this tick; it last came at tick {tick}{unheard}"
    return "which has not arrived"


def _rivals(moment: Moment, transition: ResolvedTransition) -> list[tuple[Any, Any]]:
    """Return the guards that were tried ahead of a transition's, which a change must leave false."""
    rivals = {}
    for event in moment.events("guard"):
        other = moment.outline.transition(event)
        if other is None or other is transition or event["part"] != "when" or event["value"]:
            continue
        order = ranked(max(transition.source, other.source, key=lambda vertex: vertex.depth))
        if other in order and transition in order and order.index(other) < order.index(transition):
            rivals[other] = (term_of(other.definition.when), event["reads"])
    return list(rivals.values())


def _why_not_initial(moment: Moment, vertex: Vertex) -> Explanation:
    layer = vertex.parent
    assert layer is not None
    if not any(_leads_to(choice, vertex) for choice in layer.initial):
        return Explanation()
    entry = moment.entry(layer.definition.id) or moment
    if entry.outline is not moment.outline:
        return Explanation()
    start = f"{name_of(vertex.definition)}: when {name_of(layer.definition)} began, at tick {entry.tick}, "
    ahead: list[tuple[Any, Any]] = []
    for choice, guard in _initial_guards(entry, layer):
        is_mine, when = _leads_to(choice, vertex), term_of(choice.definition.when)
        if is_mine and not guard["value"]:
            return prefixed(start, explain_guard(entry, when, guard["reads"], rivals=ahead))
        if guard["value"] and not is_mine:
            first = f"{name_of(choice.targets[0].definition)} came first: "
            return prefixed(start + first, explain_guard(entry, when, guard["reads"], to=False, rivals=ahead))
        ahead.append((when, guard["reads"]))
    return Explanation()


def _initial_guards(moment: Moment, layer: Vertex) -> list[tuple[ResolvedTransition, Event]]:
    """Pair the choices of `initial` with their guards, for the layer's last entry of the tick."""
    *_, guards = [], *(each for each in moment.initial_guards() if each[0]["node"] == layer.definition.id)
    return [(choice, guard) for choice in layer.initial for guard in guards if _is_of(guard, choice)]


def _leads_to(transition: ResolvedTransition, state: Vertex) -> bool:
    if transition.returns:
        return transition.source.parent is state.parent
    return any(map(state.contains, transition.targets))


def _arrivals(moment: Moment, transition: ResolvedTransition) -> list[Event]:
    return [event for event in moment.events("message") if listens_for(transition, event["name"])]


def _is_of(event: Event, transition: ResolvedTransition) -> bool:
    return (event["node"], event.get("transition")) == (transition.source.definition.id, transition.key)


def _source(transition: ResolvedTransition) -> str:
    return name_of(transition.source.definition)
