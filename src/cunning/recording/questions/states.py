"""Why a state was entered, and why it was not."""

from typing import Any

from ...decisions.transitions import triggers
from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.transitions import matches, ranked, rate_of, transitions_of
from .answers import Explanation, led_by, said
from .guards import next_due, stated, turned
from .moment import Event, Moment
from .wording import listed, name_of, shown

_OF_AN_EDGE = ("guard", "held", "transition")


def why_state(moment: Moment, state: Any) -> str:
    """Say how a state that is active came to be."""
    entry = moment if _entering(moment, state.id) else moment.entry(state.id) or moment
    vertex, event = entry.outline.vertices[state.id], _entering(entry, state.id)
    when = "on this tick" if entry.tick == moment.tick else f"at tick {entry.tick}"
    edge = entry.outline.edge(event) if event else None
    if event and edge:
        return f"entered {when} from {_source(edge)}{cause_of(entry, event)}"
    if entry.previous is None and entry.frame.brain_tick > 1:
        return f"already active when its recording begins, at tick {entry.tick}; why is unknown"
    assert vertex.parent is not None
    layer = vertex.parent.definition
    if layer.parallel:
        return f"entered {when}, as a region of {name_of(layer)}"
    for route, guard in _initial_guards(entry, vertex.parent):
        if guard["value"]:
            reason = stated(term_of(route.definition.when), guard["reads"], value=True)
            return f"entered {when}, as the initial state, because {reason}"
    is_remembered = layer.history or layer.histories
    return f"entered {when}, as the {'initial or remembered' if is_remembered else 'initial'} state"


def cause_of(moment: Moment, fired: Event) -> str:
    """Say `, because ...` for a transition that fired."""
    edge, events = moment.outline.edge(fired), moment.frame.events
    if edge is None:
        return ""
    before = events[: next(index for index, event in enumerate(events) if event is fired)]
    reads = {e["part"]: e.get("reads", {}) for e in before if e["kind"] == "guard" and _is_of(e, edge)}
    transition, causes = edge.definition, []
    if name := fired["message"]:
        is_new = not transition.latch or _arrivals(moment, edge)
        causes.append(f"{name} arrived" if is_new else f"{name} was latched")
    if transition.done:
        causes.append(f"{_source(edge)} {'was done' if transition.done is True else transition.done}")
    if transition.after is not None:
        causes.append(f"{shown(reads.get('after', {}).get('elapsed'))} s had passed")
    if transition.when is not None:
        causes.append(stated(term_of(transition.when), reads.get("when", {}), value=True))
    return f", because {listed(causes)}" if causes else ", by a transition that always holds"


def why_not_state(moment: Moment, state: Any) -> Explanation:
    """Explain a state whose layer is active, or was on this tick."""
    outline, name = moment.outline, name_of(state)
    vertex = outline.vertices[state.id]
    chart = outline.charts[state.id]
    fired = [(event, edge) for event in moment.events("transition") if (edge := outline.edge(event))]
    was_active = {*moment.running, *(moment.previous.running if moment.previous else ())}
    was_active.update(event["node"] for event in moment.events(*_OF_AN_EDGE))
    if state.id in was_active or _entering(moment, state.id):
        for event, edge in reversed(fired):
            if edge.definition.to and (vertex.contains(edge.source) or edge.source.contains(vertex)):
                return said(f"{name}: left on this tick for {edge.targets_in_words}{cause_of(moment, event)}")

    ways = [edge for source in chart.vertices for edge in transitions_of(source) if _leads_to(edge, vertex)]
    answer = Explanation()
    for edge in ways:
        if edge.source.definition.id in was_active:
            answer += led_by(f"{name}: ", _why_not_edge(moment, edge))
    initial = _why_not_initial(moment, vertex)
    if not answer.lines and (ways or not initial.lines):
        active = moment.running if chart.machine.id in moment.running else was_active
        leaves = [v.definition.path for v in chart.vertices if not v.children and v.definition.id in active]
        here = listed(leaves or ["here"])
        sources = listed(dict.fromkeys(edge.source.definition.path for edge in ways))
        elsewhere = f"it is reached from {sources}" if ways else "nor from any other state"
        answer = said(f"{name}: no transition leads to it from {here}; {elsewhere}")
    return answer + initial


def _why_not_edge(moment: Moment, edge: ResolvedTransition) -> Explanation:
    events = [e for e in moment.events(*_OF_AN_EDGE) if _is_of(e, edge)]
    # A machine that settles polls out of turn, and may be not due later in the same tick.
    events = [event for event in events if event.get("part") != "due"] or events
    transition, source = edge.definition, _source(edge)
    arrived = _arrivals(moment, edge)
    latched = "; it is latched until it can fire" if transition.latch else ""
    if not events:
        if transition.on and not arrived:
            return said(f"from {source} it waits for {listed(transition.on, 'or')}, {_absence(moment, edge)}")
        news = f"{arrived[-1]['name']} arrived, but" if arrived else f"from {source},"
        return said(f"{news} {_what_went_first(moment, edge)}")
    last = events[-1]
    news = f"from {source}, "
    if transition.on:
        news = f"{arrived[-1]['name']} arrived, but " if arrived else "its message is latched, but "
    if last["kind"] == "held":
        lock = (
            name_of(moment.outline.nodes[last["by"]]) if last["by"] in moment.outline.nodes else "something"
        )
        if not transition.on:
            return said(f"its transition from {source} held, but {lock} was uninterruptible")
        return said(f"{news}{lock} was uninterruptible{latched if arrived else ''}")
    if last["kind"] == "transition":
        return said(f"its transition from {source} fired, and the machine went on elsewhere in the same tick")
    if last["value"]:
        return said(f"its transition from {source} held, but {_what_went_first(moment, edge)}")
    if last["part"] == "due":
        return _not_polled(moment, edge)
    if last["part"] == "done":
        wanted = {True: "finished", "succeeded": "succeeded", "failed": "failed"}[transition.done or True]
        return said(f"{news if transition.on else ''}{source} had not {wanted}")
    if last["part"] == "after" and transition.after is not None:
        timer = turned(moment, triggers(edge)[1 if transition.done else 0], last["reads"])
        due = next((change.text for change in timer.changes if change.name == "elapsed"), None)
        so_far = f"{source} had been active for only {shown(last['reads'].get('elapsed'))} s"
        return said(
            f"{news if transition.on else ''}{so_far}" + (f"; its timer holds at {due}" if due else "")
        )
    guard = turned(moment, term_of(transition.when), last["reads"], rivals=_rivals(moment, edge))
    guard.lines[0] += latched if arrived else ""
    return led_by(news, guard)


def _not_polled(moment: Moment, edge: ResolvedTransition) -> Explanation:
    def was_polled(earlier: Moment) -> bool:
        return any(_is_of(event, edge) and event["part"] != "due" for event in earlier.events("guard"))

    rate = rate_of(edge)
    assert rate is not None
    answer = said(f"not polled on this tick; {next_due(moment, rate)}")
    if polled := moment.last_with(was_polled, edge.source.definition.id):
        answer += led_by(f"  when last polled, at tick {polled.tick}: ", _why_not_edge(polled, edge))
    return answer


def _what_went_first(moment: Moment, edge: ResolvedTransition) -> str:
    for event in moment.events("transition"):
        other = moment.outline.edge(event)
        if other is edge:
            return "it had already fired in this tick"
        if other is not None and (other.source.contains(edge.source) or edge.source.contains(other.source)):
            route = f"{_source(other)} -> {other.targets_in_words}"
            return f"it was outranked by {route}, which fired{cause_of(moment, event)[1:]}"
    if raised := moment.events("error", node=edge.source.definition.id):
        return f"a guard raised {raised[-1]['type']}: {raised[-1]['text']}"
    began = moment.previous is None or edge.source.definition.id not in moment.previous.running
    return f"{_source(edge)} was not yet active" if began else "the machine did not decide on this tick"


def _absence(moment: Moment, edge: ResolvedTransition) -> str:
    for tick, kind, event in reversed(moment.recording.marks(moment.agent.id, 0, moment.tick)):
        if kind == "message" and any(matches(on, event["name"]) for on in edge.definition.on):
            unheard = "" if event["heard_by"] else " and went unheard"
            return f"which did not arrive on this tick; it last came at tick {tick}{unheard}"
    return "which has not arrived"


def _rivals(moment: Moment, edge: ResolvedTransition) -> list[tuple[Any, Any]]:
    """Return the guards that were tried ahead of an edge's, which a change must leave false."""
    rivals = {}
    for event in moment.events("guard"):
        other = moment.outline.edge(event)
        if other is None or other is edge or event["part"] != "when" or event["value"]:
            continue
        order = ranked(max(edge.source, other.source, key=lambda vertex: vertex.depth))
        if other in order and edge in order and order.index(other) < order.index(edge):
            rivals[other] = (term_of(other.definition.when), event["reads"])
    return list(rivals.values())


def _why_not_initial(moment: Moment, vertex: Vertex) -> Explanation:
    layer = vertex.parent
    assert layer is not None
    if not any(vertex.contains(target) for route in layer.initial for target in route.targets):
        return Explanation()
    entry = moment.entry(layer.definition.id) or moment
    if entry.outline is not moment.outline:
        return Explanation()
    start = f"{name_of(vertex.definition)}: when {name_of(layer.definition)} began, at tick {entry.tick}, "
    ahead: list[tuple[Any, Any]] = []
    for route, guard in _initial_guards(entry, layer):
        is_mine, when = any(map(vertex.contains, route.targets)), term_of(route.definition.when)
        if is_mine and not guard["value"]:
            return led_by(start, turned(entry, when, guard["reads"], rivals=ahead))
        if guard["value"] and not is_mine:
            first = f"{name_of(route.targets[0].definition)} came first: "
            return led_by(start + first, turned(entry, when, guard["reads"], to=False, rivals=ahead))
        ahead.append((when, guard["reads"]))
    return Explanation()


def _initial_guards(moment: Moment, layer: Vertex) -> list[tuple[Any, Event]]:
    """Pair the guarded choices of `initial` with their events, for the layer's last entry of the tick."""
    routes = [route for route in layer.initial if route.definition.when]
    tried: list[Event] = []
    for event in moment.events("guard", node=layer.definition.id):
        if event["part"] == "initial":
            is_new_entry = len(tried) == len(routes) or (tried and tried[-1]["value"])
            tried = [event] if is_new_entry else [*tried, event]
    return list(zip(routes, tried, strict=False))


def _entering(moment: Moment, state: str) -> Event | None:
    vertex = moment.outline.vertices.get(state)
    for event in reversed(moment.events("transition")):
        edge = moment.outline.edge(event)
        if vertex and edge and (_leads_to(edge, vertex) or vertex in edge.targets):
            return event
    return None


def _leads_to(edge: ResolvedTransition, vertex: Vertex) -> bool:
    if vertex.contains(edge.source):
        return False
    if edge.returns:
        return edge.source.parent is vertex.parent
    return _chart_root(edge.source) is _chart_root(vertex) and any(map(vertex.contains, edge.targets))


def _chart_root(vertex: Vertex) -> Vertex:
    return [vertex, *vertex.ancestors()][-1]


def _arrivals(moment: Moment, edge: ResolvedTransition) -> list[Event]:
    names = edge.definition.on
    return [event for event in moment.events("message") if any(matches(on, event["name"]) for on in names)]


def _is_of(event: Event, edge: ResolvedTransition) -> bool:
    return bool(event["node"] == edge.source.definition.id and event.get("transition") == edge.key)


def _source(edge: ResolvedTransition) -> str:
    return name_of(edge.source.definition)
