"""Why a behavior was chosen, and why it was not."""

from typing import Any

from ...expressions import Term
from ...model.definition import Rate, term_of
from .answers import Change, Explanation, prefixed, said
from .guards import explain_guard, guard_text, next_due, nothing_found, reads_of
from .moment import Moment
from .replay import Override, is_about_a_target
from .scoring_passes import Option, ScoringPass
from .search import Search, changes_text, first_few
from .wording import counted, for_target, listed, name_of, scores, shown

_MOST_RIVALS = 4


def why_behavior(moment: Moment, behavior: Any) -> list[str]:
    """Say how a behavior came to be chosen, and why it still is."""
    chosen = moment.entry(behavior.id) or moment
    its_selector = chosen.outline.parents[behavior.id]
    events = enumerate(chosen.frame.events)
    choices = [at for at, event in events if (event["kind"], event["node"]) == ("choice", behavior.id)]
    if not (choices and chosen.events("scored", node=its_selector.id)):
        lines = [f"already chosen at tick {chosen.tick}; why was not recorded, and is unknown"]
    else:
        scoring = ScoringPass(chosen, its_selector, choices[-1])
        lines = _how_it_won(scoring, moment.when(chosen))
        if chosen.tick == moment.tick:
            return lines + _backed_off(scoring, behavior)
    utility = moment.outline.parents[behavior.id]
    if not moment.events("scored", node=utility.id):
        return [*lines, f"  {_why_not_scored(moment, utility)}"]
    scoring = ScoringPass(moment, utility)
    running = scoring.running
    if running is None:
        return lines
    best = max(scoring.options, key=lambda option: option.total)
    mine, theirs = scores(running.total, best.total)
    if best.total <= running.total:
        lines.append(f"  still the best on this tick, with {mine}")
    else:
        lines.append(f"  stays with {mine} though {_named(best)} has {theirs}: {_why_it_stays(scoring)}")
    return lines + _backed_off(scoring, behavior)


def _how_it_won(scoring: ScoringPass, when: str) -> list[str]:
    winner, choice = scoring.winner, scoring.choice
    assert winner is not None
    assert choice is not None
    rivals = sorted((o for o in scoring.options if o is not winner and o.total), key=lambda o: -o.total)
    total, *others = scores(winner.total, *(rival.total for rival in rivals[:_MOST_RIVALS]))
    beaten = [f"{_named(rival)} {score}" for rival, score in zip(rivals, others, strict=False)]
    beaten += [counted(len(rivals) - _MOST_RIVALS, "other")] if rivals[_MOST_RIVALS:] else []
    against = f"against {listed(beaten)}" if beaten else "as the only one eligible"
    drawn = f"; drawn at random from the {choice['in_range']} in range" if choice["in_range"] > 1 else ""
    lines = [f"chosen{for_target(winner.target)} {when} with {total}, {against}{drawn}"]
    if winner.behavior.when is not None:
        lines.append(f"  {guard_text(term_of(winner.behavior.when), reads_of(winner.events), value=True)}")
    return lines + _considerations(winner)


def _considerations(option: Option) -> list[str]:
    lines = [
        f"  {e['name']}: {shown(e['raw'])} scores {scores(e['score'])[0]}" for e in option.considerations
    ]
    weight = option.behavior.weight
    if weight != 1 and option.verdict["kind"] == "score":
        lines.append(f"  weight: {getattr(weight, 'source', None) or shown(weight)}")
    return lines


def why_not_behavior(moment: Moment, behavior: Any) -> Explanation:
    """Explain a behavior whose selector is running, or was on this tick."""
    utility, name = moment.outline.parents[behavior.id], name_of(behavior)
    if moment.events("scored", node=utility.id):
        return _in_a_pass(ScoringPass(moment, utility), behavior)
    answer = said(f"{name}: {_why_not_scored(moment, utility)}")
    scored = moment.last_with(lambda earlier: earlier.events("scored", node=utility.id), utility.id)
    if scored is not None:
        last = _in_a_pass(ScoringPass(scored, utility), behavior)
        answer += prefixed(f"  when last scored, at tick {scored.tick}: ", last)
    return answer


def _why_not_scored(moment: Moment, utility: Any) -> str:
    if held := moment.events("held", node=utility.id):
        return f"not reconsidered, because {_lock(moment, held[-1])}"
    if utility.id not in moment.running:
        return "its selector ended on this tick"
    messages = f" or on {listed(utility.reconsider_on, 'or')}" if utility.reconsider_on else ""
    if isinstance(utility.every, Rate):
        return f"not reconsidered on this tick; {next_due(moment, utility.every)}{messages}"
    running = next((b.name for b in utility.behaviors if b.id in moment.running), "the running behavior")
    if utility.every == "never":
        return f"not reconsidered until {running} ends{messages}"
    return "not reconsidered on this tick"


def _lock(moment: Moment, held: dict[str, Any]) -> str:
    holder = moment.outline.nodes.get(held["by"])
    return f"{name_of(holder) if holder else 'the running behavior'} was uninterruptible"


def _in_a_pass(scoring: ScoringPass, behavior: Any) -> Explanation:
    answer = _of_the_best_target(scoring, behavior)
    return answer + said(*_backed_off(scoring, behavior, but=_best_option(scoring, behavior)))


def _best_option(scoring: ScoringPass, behavior: Any) -> Option | None:
    options = (option for option in scoring.options if option.behavior is behavior)
    return max(options, key=lambda o: (o.total, len(o.events), o.is_unavailable), default=None)


def _backed_off(scoring: ScoringPass, behavior: Any, but: Option | None = None) -> list[str]:
    """Such a target is not scored, so it may be the one that the asker expected to win."""
    options = [o for o in scoring.options if o.behavior is behavior and o.verdict.get("by") == "back_off"]
    lines = [f"  {_named(o)} {_why_unavailable(scoring.moment, o)}" for o in options if o is not but]
    more = [f"  and so had {counted(len(lines) - _MOST_RIVALS, 'other')}"] if lines[_MOST_RIVALS:] else []
    return lines[:_MOST_RIVALS] + more


def _of_the_best_target(scoring: ScoringPass, behavior: Any) -> Explanation:
    name, moment, terms = name_of(behavior), scoring.moment, scoring.replays.terms
    options = [option for option in scoring.options if option.behavior is behavior]
    if scoring.winner in options:
        return said(f"{name} was chosen, and has ended since")
    option = _best_option(scoring, behavior)
    if option is None or option.verdict["kind"] == "consideration":
        if errors := moment.events("error", node=behavior.id):
            return said(f"{name} could not be scored: it raised {errors[-1]['type']}: {errors[-1]['text']}")
        source = getattr(behavior.for_each, "source", "for_each")
        return said(f"{name} had no targets: `{source}` was empty")
    name = _named(option) + (f" (the best of {len(options)} targets)" if options[1:] else "")
    if option.is_unavailable:
        return said(f"{name} {_why_unavailable(moment, option)}")
    if option.total and scoring.lock is not None and not behavior.force:
        return said(f"{name} scored {scores(option.total)[0]}, but {_lock(moment, scoring.lock)}")
    if option.total and scoring.choice and any(c[0] == behavior.id for c in scoring.choice["candidates"]):
        drawn = name_of(moment.outline.nodes[scoring.choice["node"]])
        fact = f"{name} was in the draw with {scores(option.total)[0]}, and chance picked {drawn}"
        changes, _ = _changes(scoring, option, ("wins",))
        return Explanation([f"{fact}; {changes_text(changes, terms)}" if changes else fact], changes)
    changes, search = _changes(scoring, option, ("wins", "is in the draw"))
    too_little = f", though that alone {'may' if search.unknown else 'would'} not make it win"
    if option.failed_its_guard and not changes:
        guard = explain_guard(moment, term_of(behavior.when), reads_of(option.events))
        guard.lines[0] += too_little if guard.changes else ""
        return prefixed(f"{name} was vetoed: ", guard)
    remedy = changes_text(changes, terms) if changes else nothing_found(search)
    if option.verdict["kind"] == "veto" and not changes:
        hints = scoring.replays.behaviors[behavior.id].constants
        search = Search(moment, scoring.last_filter(option), hints, "passes")
        if changes := _changes_of(search, scoring, option):
            remedy = changes_text(changes, terms) + too_little
    return Explanation([f"{name} {_verdict(scoring, option)}; {remedy}", *_considerations(option)], changes)


def _verdict(scoring: ScoringPass, option: Option) -> str:
    verdict, winner = option.verdict, scoring.winner
    if option.failed_its_guard:
        guard = term_of(option.behavior.when)
        return f"was vetoed: {guard_text(guard, reads_of(option.events), value=False)}"
    if verdict["kind"] == "veto":
        return f"was vetoed by {verdict['by']}"
    if verdict["kind"] == "invalid":
        value, low, high = (shown(verdict[key]) for key in ("raw", "min", "max"))
        return f"was skipped: {verdict['name']} was invalid (value {value}, min {low}, max {high})"
    if not option.total or winner is None:
        return f"scored {scores(option.total)[0]}, so it was not eligible"
    mine, theirs = scores(option.total, winner.total)
    if scoring.choice is None and option.total > winner.total:
        return f"led {_named(winner)} {mine} to {theirs}, but {_why_it_stays(scoring)}"
    if option.total == winner.total:
        rule = "the one running stays" if scoring.choice is None else "the one written first wins"
        return f"tied with {_named(winner)} at {mine}, and {rule}"
    return f"lost {mine} to {theirs} ({_named(winner)})"


def _why_it_stays(scoring: ScoringPass) -> str:
    if scoring.lock is not None:
        return _lock(scoring.moment, scoring.lock)
    if scoring.utility.pick == "weighted":
        return "a weighted pick keeps its choice while that is eligible"
    return f"the lead must be over the margin of {shown(scoring.margin.get('margin', 0))}"


def _why_unavailable(moment: Moment, option: Option) -> str:
    behavior, verdict = option.behavior, option.verdict
    left = f"for another {shown(round(float(verdict.get('until', 0)) - moment.frame.now, 2))} s"
    if verdict["by"] == "back_off":
        rest = f"rests {left}" if "until" in verdict else "does not interrupt the work on another target"
        return f"had failed {verdict['failures']} times in a row, so it {rest} (`back_off`)"
    if "until" in verdict:
        return f"was on cooldown {left}"
    return f"was chosen too recently for `no_repeat: {behavior.no_repeat}`"


def _changes(scoring: ScoringPass, option: Option, effects: tuple[str, ...]) -> tuple[list[Change], Search]:
    """Try what the behavior itself read, and only then what its rivals did."""
    behavior = option.behavior.id
    hints = [constant for replay in scoring.replays.behaviors.values() for constant in replay.constants]
    hints[:0] = [*reads_of(option.events).values(), *scoring.replays.behaviors[behavior].constants]
    for effect in effects:

        def outcome(change: Override, must_win: bool = effect == "wins") -> bool:
            in_range = scoring.total_of(option, change) > 0 and scoring.drawn_with(change, option.behavior)
            return bool(in_range and (in_range == {behavior} if must_win else behavior in in_range))

        search = Search(scoring.moment, outcome, hints, effect)
        for reader in filter(None, (option, scoring.winner if option.total else None)):
            if changes := _changes_of(search, scoring, reader):
                return changes, search
    return [], search


def _changes_of(search: Search, scoring: ScoringPass, reader: Option) -> list[Change]:
    terms = scoring.replays.behaviors[reader.behavior.id].reads
    reads = [(name, terms[name], value) for name, value in reads_of(reader.events).items() if name in terms]
    return first_few(search.change(name, term, value, _target(reader, term)) for name, term, value in reads)


def _target(option: Option, term: Term) -> Any:
    return option.target if is_about_a_target(term) else None


def _named(option: Option) -> str:
    return f"{option.behavior.name}{for_target(option.target)}"
