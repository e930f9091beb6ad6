"""Whether a simulation has violated one of the asset's rules, and reporting that."""

from typing import Any

from ..model import State
from ..model.calls import Call
from ..model.declarations import Rule
from ..recording.questions.wording import listed
from ..scenarios import Expect
from .analysis import Analysis
from .index import everything_in
from .simulation import Simulation


def title_of(rule: Rule) -> str:
    return f'the rule "{rule.name}"' if rule.name else "this rule"


def has_work(place: Any) -> bool:
    """Tell whether anything is lost if a state is left the instant it is entered."""
    activities = tuple(each.do for each in everything_in(place) if isinstance(each, State))
    return any(isinstance(node, Call) or getattr(node, "_waits", False) for node in everything_in(activities))


def violation(analysis: Analysis, rule: Rule, simulation: Simulation, mark: int) -> str | None:
    """Say what is wrong with where the events since `mark` have led, if anything is."""
    brain = simulation.harness.brain
    if rule.never and all(map(brain.is_in, rule.never)):
        return f"{listed(rule.never)} {'are active together' if rule.never[1:] else 'is active'}"
    if rule.reaches is None or brain.is_in(rule.reaches):
        return None
    where = listed(brain.active or ["no state"])
    entered = simulation.entered_since(mark)
    passed = [place for place in analysis.index.named(rule.reaches) if place.id in entered]
    if not passed:
        moved = "ends up" if entered else "stays"
        return f"it {moved} in {where} instead of reaching {rule.reaches}"
    working = {getattr(each, "id", None) for place in passed for each in everything_in(place)}
    has_started = any(event.node in working for event in simulation.since(mark, "start"))
    if has_started or not all(map(has_work, passed)):
        return None
    return f"it passes through {rule.reaches} to {where} before its activity can start"


def report_violation(
    analysis: Analysis, rule: Rule, simulation: Simulation, start: Any, what: str, why: str = ""
) -> bool:
    """Report a violation if a new brain repeats it, and tell whether one did."""
    is_combination = rule.never and all(map(simulation.harness.brain.is_in, rule.never))
    expected = Expect(not_in=rule.never[-1:]) if is_combination else Expect(in_=[str(rule.reaches)])
    where = "" if is_combination else f"from {start.path}, "
    occasion = f"when {rule.on} arrives in {start.path}, " if rule.on else where
    story = analysis.story(f"{rule.name or 'the rule holds'}, from {start.path}", simulation, expected)
    if story is not None:
        sentence = f"{title_of(rule)} is broken: {occasion}{what}{f'; {why}' if why else ''}"
        analysis.add_finding("broken-rule", rule, sentence, story=story, node=start.id)
    return story is not None
