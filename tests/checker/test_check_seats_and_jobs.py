"""What the checker makes of seats, capacities and kept targets."""

import pytest

from cunning import loads
from cunning.analysis import check


def verdict(root):
    report = check(loads(f"{{inputs: {{places: int}}, root: {root}}}"))
    assert not report.unchecked
    return sorted((finding.code, finding.node) for finding in report.findings)


def seated(guard):
    states = f"{{Sit: {{transitions: [{{to: Deal, when: '{guard}'}}]}}, Deal: {{final: true}}}}"
    return f"{{claim: {{token: table, capacity: =places, do: {{machine: {{states: {states}}}}}}}}}"


def test_a_seat_may_be_any_index_or_none_but_never_negative():
    assert verdict(seated('seat("table") == 2')) == verdict(seated('seat("table") is none')) == []
    assert ("unreachable-state", "Deal") in verdict(seated('seat("table") < 0'))


def test_a_behavior_that_keeps_its_target_may_win_while_its_list_is_empty():
    def codes(keeps):
        haul = f"{{for_each: loose, keep_target: {keeps}, weight: '=1 if loose else 3', do: {{wait: 1}}}}"
        text = f"{{utility: {{behaviors: {{Haul: {haul}, Rest: {{weight: 2, do: {{wait: 1}}}}}}}}}}"
        return [each.code for each in check(loads(f"{{inputs: {{loose: list}}, root: {text}}}")).findings]

    assert (codes("false"), codes("true")) == (["never-wins"], [])


def at_an_object(when, guard, rival=""):
    states = f"{{Sit: {{transitions: [{{to: Eat, when: '{guard}'}}]}}, Eat: {{final: true}}}}"
    claim = f"{{token: =target, capacity: =target.seats, do: {{machine: {{states: {states}}}}}}}"
    use = f"{{for_each: objects, when: '{when}', do: {{claim: {claim}}}}}"
    report = check(
        loads(f"{{inputs: {{objects: list}}, root: {{utility: {{behaviors: {{{rival} Use: {use}}}}}}}}}")
    )
    return [(each.code, each.node) for each in report.findings], [each.message for each in report.unchecked]


@pytest.mark.parametrize("when", ["is_free(target)", "target.seats > 2", "target.owner.health > 0"])
def test_states_are_reached_through_what_is_asked_of_a_target(when):
    assert at_an_object(when, "target.food > 3") == ([], [])


def test_a_rival_over_the_same_list_does_not_spoil_the_target():
    rival = "Mend: {for_each: objects, when: target.wear >= 1, weight: 0.5, do: {wait: 1}},"
    assert at_an_object("target.wear < 1", "target.food > 3", rival) == ([], [])


def test_a_state_that_no_target_can_lead_to_is_still_found():
    findings, _ = at_an_object("true", "target.food > 3 and target.food < 2")
    assert ("unreachable-state", "Use/Eat") in findings


def test_steps_are_found_past_a_guard_that_reads_the_clock():
    text = """
blackboard: {ready_at: 0.0}
root:
  machine:
    any: [{to: Strike, when: now > ready_at}]
    states:
      Sneak: {do: [{wait: 1}, {wait: 1}], transitions: [{to: Steal, done: true}]}
      Steal: {do: {wait: 1}, transitions: [{to: Gone, done: true}]}
      Gone: {final: true}
      Strike: {final: true}
"""
    assert not check(loads(text)).unchecked
