"""Why a behavior was chosen, and why it was not."""

from typing import Any

from ...expressions import text_of
from ...model.definition import Rate, term_of
from ...model.invitations import reconsiders_on
from ...rules.locks import breaks_locks
from ..frames import Event
from .advice import Blocker, advise, blocked_by, local_changes
from .answers import Explanation, prefixed, said
from .guards import Reads, guard_text, next_due, reads_of, result_of, values_read
from .moment import Moment
from .replay import Replay
from .reruns.selectors import WinningChanges, readings
from .scoring_passes import Option, ScoringPass
from .search import Search, changes_text, nothing_found
from .wording import counted, for_target, is_clamped, listed, name_of, scores, shown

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
    if not running.total and scoring.lock is not None:
        lines.append(f"  no longer eligible, but {_lock(moment, scoring.lock)}")
    elif best.total <= running.total:
        lines.append(f"  still the best on this tick, with {mine}")
    else:
        lines.append(
            f"  stays with {mine} though {_named(best)} has {theirs}: {_why_it_stays(scoring, best)}"
        )
    return list(dict.fromkeys(lines + _kept(scoring, running))) + _backed_off(scoring, behavior)


def _kept(scoring: ScoringPass, option: Option) -> list[str]:
    is_kept = option.target in scoring.kept(option.behavior.id)
    return [f"  {shown(option.target)} has left {_list_of(option.behavior)}, and is kept"] if is_kept else []


def _dropped(scoring: ScoringPass, behavior: Any) -> list[str]:
    """Say so if a behavior was stopped because its target left the list."""
    id, target = scoring.held
    has_raised = scoring.moment.events("error", node=behavior.id)
    if id != behavior.id or behavior.for_each is None or has_raised or scoring.option(id, target):
        return []
    return [f"  its target {shown(target)} left {_list_of(behavior)}; `keep_target: true` would keep it"]


def _list_of(behavior: Any) -> str:
    source = behavior.for_each.source
    return f"`{source if source and isinstance(source, str) else 'for_each'}`"


def _how_it_won(scoring: ScoringPass, when: str) -> list[str]:
    winner, choice = scoring.winner, scoring.choice
    assert winner is not None
    assert choice is not None
    rivals = sorted((o for o in scoring.options if o is not winner and o.total), key=lambda o: -o.total)
    # One behavior's many targets would crowd out the other behaviors.
    best = {rival.behavior.id: rival for rival in reversed(rivals)}
    named = [rival for rival in rivals if best[rival.behavior.id] is rival][:_MOST_RIVALS]
    total, *others = scores(winner.total, *(rival.total for rival in named))
    beaten = [f"{_named(rival)} {score}" for rival, score in zip(named, others, strict=True)]
    beaten += [counted(len(rivals) - len(named), "other")] if len(rivals) > len(named) else []
    against = f"against {listed(beaten)}" if beaten else "as the only one eligible"
    drawn = f"; drawn at random from the {choice['in_range']} in range" if choice["in_range"] > 1 else ""
    lines = [
        f"chosen{for_target(winner.target)} {when} with {total}, {against}{drawn}",
        *_kept(scoring, winner),
    ]
    if winner.behavior.when is not None:
        lines.append(f"  {guard_text(term_of(winner.behavior.when), reads_of(winner.events), value=True)}")
    return lines + _considerations(winner)


def _considerations(option: Option) -> list[str]:
    pairs = zip(option.behavior.considerations, option.considerations, strict=False)
    lines = [f"  {_consideration(written, event)}" for written, event in pairs]
    weight = option.behavior.weight
    if weight != 1 and option.verdict["kind"] == "score":
        lines.append(f"  weight: {_weight(weight, reads_of(option.events))}")
    return lines


def _weight(written: Any, reads: Reads) -> str:
    if isinstance(written, int | float):
        return shown(written)
    term = term_of(written)
    value = result_of(term, reads)
    return f"`{text_of(term)}`{'' if value is None else f' = {shown(value)}'}{values_read(term, reads)}"


def _consideration(written: Any, event: Event) -> str:
    """Say ``close: `distance` = 9, clamped to 0..4, scores 0``."""
    term = term_of(written.value)
    value = f"`{text_of(term)}` = {shown(event['raw'])}{values_read(term, event['reads'])}"
    if "min" in event and not isinstance(event["raw"], bool):
        bounds = f"{shown(event['min'])} to {shown(event['max'])}"
        value += f", clamped to its range of {bounds}," if is_clamped(event) else f", in a range of {bounds},"
    return f"{written.name + ': ' if written.name else ''}{value} scores {scores(event['score'])[0]}"


def why_not_behavior(moment: Moment, behavior: Any) -> Explanation:
    """Explain a behavior whose selector is running, or was on this tick."""
    utility, name = moment.outline.parents[behavior.id], name_of(behavior)
    if moment.events("scored", node=utility.id):
        return _in_a_pass(ScoringPass(moment, utility), behavior) + _lock_guards(moment, utility)
    why = _why_not_scored(moment, utility, has_force=breaks_locks(behavior))
    answer = said(f"{name}: {why}") + _lock_guards(moment, utility)
    scored = moment.last_with(lambda earlier: earlier.events("scored", node=utility.id), utility.id)
    if scored is not None:
        last = _in_a_pass(ScoringPass(scored, utility), behavior)
        answer += prefixed(f"  when last scored, at tick {scored.tick}: ", last)
    return answer


def _lock_guards(moment: Moment, utility: Any) -> Explanation:
    """Say what would end a lock that is an expression."""
    held = moment.events("held", node=utility.id)
    holder = moment.outline.nodes.get(held[-1]["by"]) if held else None
    tests = (
        [e for e in moment.events("guard", node=holder.id) if e["part"] == "lock" and e["value"]]
        if holder
        else []
    )
    if holder is None or not tests:
        return said()
    reason = blocked_by(
        moment, Blocker(holder.id, term_of(holder.uninterruptible), tests[-1]["reads"], wanted=False)
    )
    return advise(moment, holder, [reason.after("  its lock ")], lambda _: [])


def _why_not_scored(moment: Moment, utility: Any, *, has_force: bool = False) -> str:
    if (held := moment.events("held", node=utility.id)) and not has_force:
        return f"not reconsidered, because {_lock(moment, held[-1])}"
    if utility.id not in moment.running:
        return "its selector ended on this tick"
    names = reconsiders_on(utility)
    messages = f" or on {listed(names, 'or')}" if names else ""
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
    backed_off = _backed_off(scoring, behavior, but=_best_option(scoring, behavior))
    return answer + said(*_dropped(scoring, behavior), *backed_off)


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
    name, moment = name_of(behavior), scoring.moment
    options = [option for option in scoring.options if option.behavior is behavior]
    if scoring.winner in options:
        return said(f"{name} was chosen, and has ended since")
    option = _best_option(scoring, behavior)
    if option is None or option.verdict["kind"] == "consideration":
        if errors := moment.events("error", node=behavior.id):
            return said(f"{name} could not be scored: it raised {errors[-1]['type']}: {errors[-1]['text']}")
        values = values_read(term_of(behavior.for_each), scoring.all_reads)
        return said(f"{name} had no targets: {_list_of(behavior)} was empty{values}")
    name, count = _named(option), len(options)
    if count > 1:
        name += f" (the best of {count} targets)" if option.total else f" (of {count} targets, none eligible)"
    wins = WinningChanges(scoring, option)
    if option.is_unavailable:
        fact = f"{name} {_why_unavailable(moment, option)}"
    elif option.total and scoring.lock is not None and not behavior.force:
        fact = f"{name} scored {scores(option.total)[0]}, but {_lock(moment, scoring.lock)}"
    elif wins.was_in_the_draw and scoring.choice:
        drawn = name_of(moment.outline.nodes[scoring.choice["node"]])
        fact = f"{name} was in the draw with {scores(option.total)[0]}, and chance picked {drawn}"
    else:
        fact = f"{name} {_verdict(scoring, option)}"
        return wins.after(fact, _considerations(option), otherwise=_past_the_veto(scoring, option, wins))
    return wins.after(fact, [])


def _past_the_veto(scoring: ScoringPass, option: Option, wins: WinningChanges) -> Explanation:
    """Say what would at least lift a veto, if no change makes the behavior win."""
    if wins.changes or option.verdict["kind"] != "veto":
        return said(nothing_found(wins.search))
    if option.failed_its_guard:
        blocker = Blocker(option.behavior.id, term_of(option.behavior.when), reads_of(option.events))
        search, changes = local_changes(scoring.moment, blocker, "passes")
        terms = Replay.of(blocker.term).reads
    else:
        replay = scoring.replays.behaviors[option.behavior.id]
        search = Search(
            scoring.moment, scoring.last_filter(option), replay.constants, "passes", option.behavior.id
        )
        changes, terms = search.changes(readings(scoring, option)), replay.reads
    if not changes:
        return said(nothing_found(wins.search))
    doubt = "whether that is enough is unknown" if wins.search.unknown else "that alone would not make it win"
    return Explanation([f"{changes_text(changes, terms)}, though {doubt}"], changes)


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
    if option.total and winner is None:
        return f"scored {scores(option.total)[0]}, but the choice was put off"
    if not option.total or winner is None:
        return f"scored {scores(option.total)[0]}, so it was not eligible"
    mine, theirs = scores(option.total, winner.total)
    if scoring.choice is None and option.total > winner.total:
        return f"led {_named(winner)} {mine} to {theirs}, but {_why_it_stays(scoring, option)}"
    if option.total == winner.total:
        rule = "the one running stays" if scoring.choice is None else "the one written first wins"
        return f"tied with {_named(winner)} at {mine}, and {rule}"
    closely = ", by less than 0.0001" if mine == theirs else ""
    return f"lost {mine} to {theirs} ({_named(winner)}){closely}"


def _why_it_stays(scoring: ScoringPass, rival: Option) -> str:
    if scoring.lock is not None and not breaks_locks(rival.behavior):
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


def _named(option: Option) -> str:
    return f"{option.behavior.name}{for_target(option.target)}"
