"""Why a behavior was chosen, and why it was not."""

from typing import Any

from ...expressions import Term
from ...model.definition import Rate, term_of
from .answers import Change, Explanation, led_by, said
from .guards import next_due, nothing_found, reads_of, stated, turned
from .moment import Moment
from .replay import Supposing, is_about_a_target
from .scoring_passes import Option, ScoringPass
from .search import Search, offered, the_few
from .wording import counted, for_target, listed, name_of, scores, shown

_MOST_RIVALS = 4


def why_behavior(moment: Moment, behavior: Any) -> list[str]:
    """Say how a behavior came to be chosen, and why it still is."""
    chosen = moment if moment.events("choice", node=behavior.id) else moment.entry(behavior.id) or moment
    its_selector = chosen.outline.parents[behavior.id]
    if not (chosen.events("choice", node=behavior.id) and chosen.events("scored", node=its_selector.id)):
        lines = [f"already chosen at tick {chosen.tick}; why was not recorded, and is unknown"]
    else:
        look = ScoringPass(chosen, its_selector, choosing=behavior.id)
        lines = _how_it_won(look, "on this tick" if chosen is moment else f"at tick {chosen.tick}")
        if chosen is moment:
            return lines + _backed_off(look, behavior)
    utility = moment.outline.parents[behavior.id]
    if not moment.events("scored", node=utility.id):
        return [*lines, f"  {_no_look(moment, utility)}"]
    look = ScoringPass(moment, utility)
    running = look.running
    if running is None:
        return lines
    best = max(look.options, key=lambda option: option.total)
    mine, theirs = scores(running.total, best.total)
    if best.total <= running.total:
        lines.append(f"  still the best on this tick, with {mine}")
    else:
        lines.append(f"  stays with {mine} though {_named(best)} has {theirs}: {_why_it_stays(look)}")
    return lines + _backed_off(look, behavior)


def _how_it_won(look: ScoringPass, when: str) -> list[str]:
    winner, choice = look.winner, look.choice
    assert winner is not None
    assert choice is not None
    rivals = sorted((o for o in look.options if o is not winner and o.total), key=lambda o: -o.total)
    total, *others = scores(winner.total, *(rival.total for rival in rivals[:_MOST_RIVALS]))
    beaten = [f"{_named(rival)} {score}" for rival, score in zip(rivals, others, strict=False)]
    beaten += [counted(len(rivals) - _MOST_RIVALS, "other")] if rivals[_MOST_RIVALS:] else []
    against = f"against {listed(beaten)}" if beaten else "as the only one eligible"
    drawn = f"; drawn at random from the {choice['in_range']} in range" if choice["in_range"] > 1 else ""
    lines = [f"chosen{for_target(winner.target)} {when} with {total}, {against}{drawn}"]
    if winner.behavior.when is not None:
        lines.append(f"  {stated(term_of(winner.behavior.when), reads_of(winner.events), value=True)}")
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
        return _in_a_look(ScoringPass(moment, utility), behavior)
    answer = said(f"{name}: {_no_look(moment, utility)}")
    looked = moment.last_with(lambda earlier: earlier.events("scored", node=utility.id), utility.id)
    if looked is not None:
        last = _in_a_look(ScoringPass(looked, utility), behavior)
        answer += led_by(f"  at the last look, at tick {looked.tick}: ", last)
    return answer


def _no_look(moment: Moment, utility: Any) -> str:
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


def _in_a_look(look: ScoringPass, behavior: Any) -> Explanation:
    answer = _of_the_best_target(look, behavior)
    return answer + said(*_backed_off(look, behavior, but=_best_option(look, behavior)))


def _best_option(look: ScoringPass, behavior: Any) -> Option | None:
    options = (option for option in look.options if option.behavior is behavior)
    return max(options, key=lambda o: (o.total, len(o.events), o.is_resting), default=None)


def _backed_off(look: ScoringPass, behavior: Any, but: Option | None = None) -> list[str]:
    """Such a target is not scored, so it may be the one that the asker expected to win."""
    options = [o for o in look.options if o.behavior is behavior and o.verdict.get("by") == "back_off"]
    lines = [f"  {_named(option)} {_rest(look.moment, option)}" for option in options if option is not but]
    more = [f"  and so had {counted(len(lines) - _MOST_RIVALS, 'other')}"] if lines[_MOST_RIVALS:] else []
    return lines[:_MOST_RIVALS] + more


def _of_the_best_target(look: ScoringPass, behavior: Any) -> Explanation:
    name, moment = name_of(behavior), look.moment
    options = [option for option in look.options if option.behavior is behavior]
    if look.winner in options:
        return said(f"{name} was chosen, and has ended since")
    option = _best_option(look, behavior)
    if option is None or option.verdict["kind"] == "consideration":
        if errors := moment.events("error", node=behavior.id):
            return said(f"{name} could not be scored: it raised {errors[-1]['type']}: {errors[-1]['text']}")
        source = getattr(behavior.for_each, "source", "for_each")
        return said(f"{name} had no targets: `{source}` was empty")
    name = _named(option) + (f" (the best of {len(options)} targets)" if options[1:] else "")
    if option.is_resting:
        return said(f"{name} {_rest(moment, option)}")
    if option.total and look.lock is not None and not behavior.force:
        return said(f"{name} scored {scores(option.total)[0]}, but {_lock(moment, look.lock)}")
    if option.total and look.choice and any(c[0] == behavior.id for c in look.choice["candidates"]):
        drawn = name_of(moment.outline.nodes[look.choice["node"]])
        fact = f"{name} was in the draw with {scores(option.total)[0]}, and chance picked {drawn}"
        changes, _ = _changes(look, option, ("wins",))
        return Explanation([f"{fact}; {offered(changes, look.terms)}" if changes else fact], changes)
    changes, search = _changes(look, option, ("wins", "is in the draw"))
    too_little = f", though that alone {'may' if search.unknown else 'would'} not make it win"
    if option.failed_its_guard and not changes:
        guard = turned(moment, term_of(behavior.when), reads_of(option.events))
        guard.lines[0] += too_little if guard.changes else ""
        return led_by(f"{name} was vetoed: ", guard)
    remedy = offered(changes, look.terms) if changes else nothing_found(search)
    if option.verdict["kind"] == "veto" and not changes:
        search = Search(moment, look.last_filter(option), look.replays[behavior.id].constants, "passes")
        if changes := _changes_of(search, look, option):
            remedy = offered(changes, look.terms) + too_little
    return Explanation([f"{name} {_verdict(look, option)}; {remedy}", *_considerations(option)], changes)


def _verdict(look: ScoringPass, option: Option) -> str:
    verdict, winner = option.verdict, look.winner
    if option.failed_its_guard:
        return f"was vetoed: {stated(term_of(option.behavior.when), reads_of(option.events), value=False)}"
    if verdict["kind"] == "veto":
        return f"was vetoed by {verdict['by']}"
    if verdict["kind"] == "invalid":
        value, low, high = (shown(verdict[key]) for key in ("raw", "min", "max"))
        return f"was skipped: {verdict['name']} was invalid (value {value}, min {low}, max {high})"
    if not option.total or winner is None:
        return f"scored {scores(option.total)[0]}, so it was not eligible"
    mine, theirs = scores(option.total, winner.total)
    if look.choice is None and option.total > winner.total:
        return f"led {_named(winner)} {mine} to {theirs}, but {_why_it_stays(look)}"
    if option.total == winner.total:
        rule = "the one running stays" if look.choice is None else "the one written first wins"
        return f"tied with {_named(winner)} at {mine}, and {rule}"
    return f"lost {mine} to {theirs} ({_named(winner)})"


def _why_it_stays(look: ScoringPass) -> str:
    if look.lock is not None:
        return _lock(look.moment, look.lock)
    if look.utility.pick == "weighted":
        return "a weighted pick keeps its choice while that is eligible"
    return f"the lead must be over the margin of {shown(look.margin.get('margin', 0))}"


def _rest(moment: Moment, option: Option) -> str:
    behavior, verdict = option.behavior, option.verdict
    left = f"for another {shown(round(float(verdict.get('until', 0)) - moment.frame.now, 2))} s"
    if verdict["by"] == "back_off":
        rest = f"rests {left}" if "until" in verdict else "does not interrupt the work on another target"
        return f"had failed {verdict['failures']} times in a row, so it {rest} (`back_off`)"
    if "until" in verdict:
        return f"was on cooldown {left}"
    return f"was chosen too recently for `no_repeat: {behavior.no_repeat}`"


def _changes(look: ScoringPass, option: Option, effects: tuple[str, ...]) -> tuple[list[Change], Search]:
    """Try what the behavior itself read, and only then what its rivals did."""
    behavior = option.behavior.id
    landmarks = [constant for replay in look.replays.values() for constant in replay.constants]
    landmarks[:0] = [*reads_of(option.events).values(), *look.replays[behavior].constants]
    for effect in effects:

        def outcome(change: Supposing, must_win: bool = effect == "wins") -> bool:
            in_range = set(look.in_range(change, option.behavior)) if look.total_of(option, change) else set()
            return in_range == {behavior} if must_win else behavior in in_range

        search = Search(look.moment, outcome, landmarks, effect)
        for reader in filter(None, (option, look.winner if option.total else None)):
            if changes := _changes_of(search, look, reader):
                return changes, search
    return [], search


def _changes_of(search: Search, look: ScoringPass, reader: Option) -> list[Change]:
    terms = look.replays[reader.behavior.id].reads
    reads = [(name, terms[name], value) for name, value in reads_of(reader.events).items() if name in terms]
    return the_few(search.change(name, term, value, _target(reader, term)) for name, term, value in reads)


def _target(option: Option, term: Term) -> Any:
    return option.target if is_about_a_target(term) else None


def _named(option: Option) -> str:
    return f"{option.behavior.name}{for_target(option.target)}"
