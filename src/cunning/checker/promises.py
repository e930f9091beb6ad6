"""What a rule asks of the real brain."""

from typing import Any

from ..model import State
from ..model.calls import Call
from ..model.declarations import Rule
from ..recording.questions.wording import listed
from ..scenarios import Expect
from .inquiry import Inquiry
from .rehearsal import Rehearsal
from .survey import everything_in


def title_of(rule: Rule) -> str:
    return f'the rule "{rule.name}"' if rule.name else "this rule"


def has_work(place: Any) -> bool:
    """Tell whether anything is lost if a state is left the instant it is entered."""
    activities = tuple(each.do for each in everything_in(place) if isinstance(each, State))
    return any(isinstance(node, Call) or getattr(node, "_waits", False) for node in everything_in(activities))


def breach(inquiry: Inquiry, rule: Rule, rehearsal: Rehearsal, mark: int) -> str | None:
    """Say what is wrong with where the events since `mark` have led, if anything is."""
    brain = rehearsal.harness.brain
    if rule.never and all(map(brain.is_in, rule.never)):
        return f"{listed(rule.never)} {'are active together' if rule.never[1:] else 'is active'}"
    if rule.reaches is None or brain.is_in(rule.reaches):
        return None
    where = listed(brain.active or ["no state"])
    entered = {event.node for event in rehearsal.since(mark, "enter")}
    passed = [place for place in inquiry.survey.named(rule.reaches) if place.id in entered]
    if not passed:
        moved = "ends up" if rehearsal.since(mark, "enter") else "stays"
        return f"it {moved} in {where} instead of reaching {rule.reaches}"
    working = {getattr(each, "id", None) for place in passed for each in everything_in(place)}
    if any(event.node in working for event in rehearsal.since(mark, "start")) or not all(
        map(has_work, passed)
    ):
        return None
    return f"it passes through {rule.reaches} to {where} before its activity can start"


def report_breach(
    inquiry: Inquiry, rule: Rule, rehearsal: Rehearsal, start: Any, what: str, why: str = ""
) -> bool:
    """Tell whether a new brain bore the breach out."""
    is_combination = rule.never and all(map(rehearsal.harness.brain.is_in, rule.never))
    expected = Expect(not_in=rule.never[-1:]) if is_combination else Expect(in_=[str(rule.reaches)])
    occasion = (
        f"when {rule.on} arrives in {start.path}, "
        if rule.on
        else ""
        if is_combination
        else f"from {start.path}, "
    )
    story = inquiry.story(f"{rule.name or 'the rule holds'}, from {start.path}", rehearsal, expected)
    if story is not None:
        sentence = f"{title_of(rule)} is broken: {occasion}{what}{f'; {why}' if why else ''}"
        inquiry.find("broken-rule", rule, sentence, story=story, node=start.id)
    return story is not None
