"""What the checker makes of seats, capacities and kept targets."""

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
