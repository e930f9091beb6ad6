"""Why a state was entered, and why it was not."""

from collections.abc import Mapping
from typing import Any

from ...model.chart import ResolvedTransition, Vertex
from ...model.definition import term_of
from ...rules.transitions import listens_for, most_firings, rate_of, transitions_of
from ..frames import Event
from .advice import Blocker, Reason, advise, blocked_by
from .answers import Explanation
from .guards import guard_text, next_due, result_of
from .moment import Moment
from .reruns.machines import StateGoal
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
    return f"entered {when}, as the {_role(vertex)} state"


def _role(state: Vertex) -> str:
    """A history may have chosen it: its layer's own, or a deep one further out."""
    for layer in state.ancestors():
        kinds = [layer.definition.history, *(history.type for history in layer.definition.histories)]
        if any(kinds) if layer is state.parent else "deep" in kinds:
            return "initial or remembered"
    return "initial"


def cause_of(moment: Moment, fired: Event) -> str:
    """Say `, because ...` for a transition that fired."""
    transition, events = moment.outline.transition(fired), moment.frame.events
    if transition is None:
        return ""
    before = events[: next(index for index, event in enumerate(events) if event is fired)]
    reads = {e["part"]: e.get("reads", {}) for e in before if e["kind"] == "guard" and _is_of(e, transition)}
    written, causes = transition.definition, []
    if name := fired["message"]:
        is_new = not written.latch or any(e["kind"] == "message" and e["name"] == name for e in before)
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
    vertex = moment.outline.vertices[state.id]
    reasons = [
        reason.after(f"{name_of(state)}: ") if not reason.text.startswith(" ") else reason
        for reason in _reasons(moment, vertex)
    ]
    return advise(moment, state, reasons, lambda at: [StateGoal(at, vertex)])


def _reasons(moment: Moment, vertex: Vertex) -> list[Reason]:
    outline = moment.outline
    states = outline.blueprint.charts[vertex.machine.id].vertices
    if (fired := moment.cause("exit", vertex)) and (left_by := outline.transition(fired)):
        return [Reason(moment, f"left on this tick for {left_by.targets_in_words}{cause_of(moment, fired)}")]
    leading = (each for source in states for each in transitions_of(source) if _leads_to(each, vertex))
    incoming = [each for each in leading if not vertex.contains(each.source)]
    was_active = {*moment.running, *(event["node"] for event in moment.events("exit"))}
    tried = [each for each in incoming if each.source.definition.id in was_active]
    reasons = []
    for transition in tried:
        previous = _previous_of(moment, transition.source) if transition.returns else None
        if previous is None or previous is vertex:
            reasons += _why_not_transition(moment, transition)
        else:
            back = name_of(previous.definition)
            reasons.append(Reason(moment, f"from {_source(transition)}, `$previous` leads back to {back}"))
    initial = _why_not_initial(moment, vertex)
    if not reasons and (incoming or not initial):
        active = moment.running if vertex.machine.id in moment.running else was_active
        leaves = [v.definition.path for v in states if not v.children and v.definition.id in active]
        sources = listed(dict.fromkeys(transition.source.definition.path for transition in incoming))
        elsewhere = f"it is reached from {sources}" if incoming else "nor from any other state"
        reasons = [
            Reason(moment, f"no transition leads to it from {listed(leaves or ['here'])}; {elsewhere}")
        ]
    return reasons + initial


def _previous_of(moment: Moment, state: Vertex) -> Vertex | None:
    """Return the sibling that a state took over from, if that was recorded."""
    entry = moment.entry(state.definition.id)
    if entry is None or entry.outline is not moment.outline or _positions(moment, "exit", state):
        return None
    for at in _positions(entry, "enter", state)[-1:]:
        for event in reversed(entry.frame.events[:at]):
            other = entry.outline.vertices.get(event["node"]) if event["kind"] in ("enter", "exit") else None
            if other is not None and state.parent in (other, other.parent):
                is_sibling = other.parent is state.parent and other is not state
                return other if is_sibling and event["kind"] == "exit" else None
    return None


def _why_not_transition(moment: Moment, transition: ResolvedTransition) -> list[Reason]:
    events, source = moment.frame.events, _source(transition)
    own = [at for at, e in enumerate(events) if e["kind"] in _ABOUT_A_TRANSITION and _is_of(e, transition)]
    # A machine that settles polls out of turn, and may be not due later in the same tick.
    own = [at for at in own if events[at].get("part") != "due"] or own
    exits = _positions(moment, "exit", transition.source)
    if own and exits and events[own[-1]].get("part") in ("done", "after") and not events[own[-1]]["value"]:
        # Of course it is not done just after it has been entered again. What matters is the stay before.
        own = [at for at in own if at < exits[0]] or own * bool(transition.definition.on)
    if not own:
        return [Reason(moment, _why_untested(moment, transition))]
    last, written = events[own[-1]], transition.definition
    if last["kind"] == "transition":
        return [Reason(moment, f"its transition from {source} fired, and the machine went on elsewhere")]
    if last["kind"] == "guard" and last["value"]:
        return [Reason(moment, f"from {source}, {_what_went_first(moment, transition, own[-1])}")]
    if last.get("part") == "due":
        return _not_polled(moment, transition)
    arrived = [at for at in _arrivals(moment, transition) if at < own[-1]]
    news = (
        f"{events[arrived[-1]]['name']} arrived, but "
        if arrived
        else "its message is latched, but " * bool(written.on)
    )
    is_kept = arrived and not exits and any(_is_of(e, transition) for e in moment.events("latched"))
    latched = "; it is latched until it can fire" if is_kept else ""
    if last["kind"] == "held":
        lock = (
            name_of(moment.outline.nodes[last["by"]]) if last["by"] in moment.outline.nodes else "something"
        )
        start = news or f"its transition from {source} held, but "
        return [Reason(moment, f"{start}{lock} was uninterruptible{latched}")]
    if last["part"] == "done":
        return [Reason(moment, news + _why_not_done(moment, transition, own[-1]) + latched)]
    if last["part"] == "after":
        return [Reason(moment, news + _why_not_yet(moment, transition, last["reads"]) + latched)]
    reason = blocked_by(moment, Blocker(last["node"], term_of(written.when), last["reads"]))
    return [reason._replace(text=reason.text + latched).after(news or f"from {source}, ")]


def _why_untested(moment: Moment, transition: ResolvedTransition) -> str:
    source, id, on = _source(transition), transition.source.definition.id, transition.definition.on
    if not on:
        since = 0 if id in moment.active_at_start else _positions(moment, "enter", transition.source)[0]
        return f"from {source}, {_what_went_first(moment, transition, since)}"
    if not (arrived := _arrivals(moment, transition)):
        return f"from {source} it waits for {listed(on, 'or')}, {_absence(moment, transition)}"
    in_time = [at for at in arrived if moment.was_active(id, at)]
    name = moment.frame.events[(in_time or arrived)[-1]]["name"]
    if not in_time:
        return f"{name} arrived, but {source} was not active then"
    return f"{name} arrived, but {_what_went_first(moment, transition, in_time[-1])}"


def _why_not_done(moment: Moment, transition: ResolvedTransition, at: int) -> str:
    state, done = transition.source.definition, transition.definition.done
    wanted = "finished" if done is True else done
    later = (
        e["status"]
        for e in moment.frame.events[at:]
        if e["kind"] in ("end", "stop") and state.do and e["node"] == state.do.id
    )
    if next(later, "") in (("SUCCEEDED", "FAILED") if done is True else (str(done).upper(),)):
        return (
            f"{name_of(state)} {wanted} only after the machine had decided, so that counts from the next tick"
        )
    return f"{name_of(state)} had not {wanted}"


def _why_not_yet(moment: Moment, transition: ResolvedTransition, reads: Mapping[str, Any]) -> str:
    so_far = f"{_source(transition)} had been active for only {shown(reads.get('elapsed'))} s"
    after = term_of(transition.definition.after)
    due = reads["after"] if "after" in reads else result_of(after, reads)
    return so_far if due is None else f"{so_far}; its timer holds at elapsed >= {shown(due)}"


def _not_polled(moment: Moment, transition: ResolvedTransition) -> list[Reason]:
    def was_polled(earlier: Moment) -> bool:
        return any(_is_of(event, transition) and event["part"] != "due" for event in earlier.events("guard"))

    rate = rate_of(transition)
    assert rate is not None
    reasons = [Reason(moment, f"not polled on this tick; {next_due(moment, rate)}")]
    if polled := moment.last_with(was_polled, transition.source.definition.id):
        reasons.append(
            _why_not_transition(polled, transition)[0].after(f"  when last polled, at tick {polled.tick}: ")
        )
    return reasons


def _what_went_first(moment: Moment, transition: ResolvedTransition, since: int) -> str:
    """Say why a transition did not fire that held, or was not tried, at a position among the events."""
    source, outline, events = transition.source, moment.outline, moment.frame.events
    earlier = (outline.transition(event) for event in events[:since] if event["kind"] == "transition")
    firings = sum(each is not None and each.original is transition.original for each in earlier)
    if firings == most_firings(transition):
        return "it had already fired in this tick, as often as `refire` allows"
    for event in events[since:]:
        if (event["kind"], event["node"]) == ("error", source.definition.id):
            return f"a guard raised {event['type']}: {event['text']}"
        if (
            event["kind"] == "transition"
            and (other := outline.transition(event))
            and other.source.machine is source.machine
        ):
            domain = outline.domain(event)
            if (
                other.source.contains(source)
                or source.contains(other.source)
                or (domain and domain.contains(source))
            ):
                arrow = f"{_source(other)} -> {other.targets_in_words}"
                return f"it was outranked by {arrow}, which fired{cause_of(moment, event)[1:]}"
        if (event["kind"], event["node"]) == ("exit", source.definition.id):
            return "its machine was stopped first"
    if raised := moment.events("error", node=source.definition.id):
        return f"a guard raised {raised[-1]['type']}: {raised[-1]['text']}"
    return "the machine did not try it on this tick"


def _absence(moment: Moment, transition: ResolvedTransition) -> str:
    for tick, kind, event in reversed(moment.recording.marks(moment.agent.id, 0, moment.tick)):
        if kind == "message" and _is_for(event, transition):
            unheard = "" if event["heard_by"] else " and went unheard"
            return f"which did not arrive on this tick; it last came at tick {tick}{unheard}"
    first = moment.recording.frame(moment.agent.id, moment.agent.first_tick)
    is_whole = first is not None and first.brain_tick <= 1 and not moment.unbroken_since
    return "which has not arrived" + ("" if is_whole else " while it was recorded")


def _why_not_initial(moment: Moment, vertex: Vertex) -> list[Reason]:
    layer = vertex.parent
    assert layer is not None
    if not any(_leads_to(choice, vertex) for choice in layer.initial):
        return []
    entry = moment.entry(layer.definition.id) or moment
    if entry.outline is not moment.outline:
        return []
    start = f"when {name_of(layer.definition)} began, at tick {entry.tick}, "
    for choice, guard in _initial_guards(entry, layer):
        is_mine = _leads_to(choice, vertex)
        if is_mine is not guard["value"]:
            blocker = Blocker(guard["node"], term_of(choice.definition.when), guard["reads"], is_mine)
            first = "" if is_mine else f"{name_of(choice.targets[0].definition)} came first: "
            return [blocked_by(entry, blocker).after(start + first)]
    return []


def _initial_guards(moment: Moment, layer: Vertex) -> list[tuple[ResolvedTransition, Event]]:
    """Pair the choices of `initial` with their guards, for the layer's last entry of the tick."""
    *_, guards = [], *(each for each in moment.initial_guards() if each[0]["node"] == layer.definition.id)
    return [(choice, guard) for choice in layer.initial for guard in guards if _is_of(guard, choice)]


def _leads_to(transition: ResolvedTransition, state: Vertex) -> bool:
    if transition.returns:
        return transition.source.parent is state.parent
    return any(map(state.contains, transition.targets))


def _positions(moment: Moment, kind: str, state: Vertex) -> list[int]:
    return [
        at
        for at, e in enumerate(moment.frame.events)
        if (e["kind"], e["node"]) == (kind, state.definition.id)
    ]


def _arrivals(moment: Moment, transition: ResolvedTransition) -> list[int]:
    events = enumerate(moment.frame.events)
    return [at for at, event in events if event["kind"] == "message" and _is_for(event, transition)]


def _is_for(message: Event, transition: ResolvedTransition) -> bool:
    """A raised event stays in its own machine."""
    is_in_reach = not message.get("raised") or message["node"] == transition.source.machine.id
    return is_in_reach and listens_for(transition, message["name"])


def _is_of(event: Event, transition: ResolvedTransition) -> bool:
    return (event["node"], event.get("transition")) == (transition.source.definition.id, transition.key)


def _source(transition: ResolvedTransition) -> str:
    return name_of(transition.source.definition)
