"""What a crowd cannot do as a brain does is refused when it is built, by node and line."""

import pytest

import cunning
from cunning import Archetype, Behavior, Condition, Consideration, DefinitionError, Utility, Wait
from cunning.crowd import Crowd, bulk_actions

HEAD = """
inputs: {near: float, name: str, foe: object, foes: list, slow: {type: float, every: {ticks: 5}}}
blackboard: {count: 0, maybe: {type: float}, spot: null, coat: {default: red, values: [red, tan]}}
root:
  sequence:
    - bite
"""
DAWDLE = "{wait: '=random(0, 1)'}"


def faults_of(*nodes):
    text = HEAD + "".join(f"    - {node}\n" for node in nodes)
    archetype = cunning.loads(text, actions=bulk_actions("bite"), functions={"luck": lambda ctx: 1})
    with pytest.raises(DefinitionError) as caught:
        Crowd(archetype, 1)
    return caught.value.faults


def machine(states, more=""):
    return f"{{machine: {{{more} states: {{{states}}}}}}}"


def layer(own, inner):
    return machine(f"A: {{do: {own}, states: {{B: {{do: {inner}}}}}}}")


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("{parallel: [bite, bite]}", '#root.1: a crowd cannot run "parallel"'),
        ("{repeat: {do: bite, times: =luck()}}", "Python function"),
        ("{random: {do: [bite], weights: [=luck()]}}", "Python function"),
        ("{wait_for: {name: Hit, into: count}}", '"into"'),
        ("{wait_for: {name: Hit, request: =foe}}", '"request"'),
        ("{if: {when: near, then: [bite, {condition: near}]}}", "as a step"),
        (layer("[bite, {random: [bite, bite]}]", "{repeat: {do: {random: [bite]}}}"), "share random numbers"),
        ("{send: Hit}", '"send"'),
        ("{condition: luck() > 0}", "Python function"),
        ("{condition: foe.health > 0}", "an attribute"),
        ("{condition: foe is none}", '"foe", which is an object'),
        ("{condition: len(foes) > 1}", "len()"),
        ("{condition: name == 'Rex'}", '"values" are declared'),
        ("{condition: maybe > 1}", "may be none"),
        ("{condition: slow > 1}", 'remove its "every"'),
        ("{condition: \"'r' in coat\"}", '"in"'),
        ("{wait: =near if near else none}", "none"),
        ("{set: {spot: 3}}", '"spot"'),
        ("{set: {count: =none}}", 'set "count" to none'),
        ("{set: {coat: \"='red' if near else 'blue'\"}}", "one of its values"),
        ("{bite: {force: '=random(0, foe.size)'}}", "an attribute"),
        ("{utility: {behaviors: {B: {do: bite, for_each: foes}}}}", 'B: a crowd cannot use "for_each"'),
        ("{sequence: {resume: true, do: [bite]}}", 'a crowd cannot use "resume"'),
        ("{utility: {behaviors: {B: {do: bite, considerations: [{value: luck()}]}}}}", "Python function"),
        (machine("A: {}, B: {}", "parallel: true,"), "parallel states"),
        (machine("A: {}", "refire: 99,"), "refire"),
        (machine("A: {states: {B: {}}, histories: {H: {}}}"), "named histories"),
        (machine("A: {transitions: [{on: Hit, when: message.data > 1}]}"), "an attribute"),
        (machine("A: {transitions: [{when: \"is_in('A')\"}]}"), "is_in()"),
        (machine("A: {enter: [{condition: near}]}"), "as a step"),
        (machine("A: {states: {B: {final: true}}, transitions: [{on: '*'}]}"), "done.state"),
        (layer("[bite, {set: {count: 1}}]", "{condition: count}"), 'share "count"'),
        (layer("[bite, {wait: =count}]", "[{wait: 1}, {set: {count: 1}}]"), 'share "count"'),
        (layer(f"[bite, {DAWDLE}]", f"[bite, {DAWDLE}]"), "share random numbers"),
        (f"{{reactive_sequence: [bite, {machine('A: {exit: [bite]}')}]}}", "after an action"),
        ("{reactive_sequence: [bite, {utility: {behaviors: {B: {do: bite, cooldown: =near}}}}]}", "cooldown"),
    ],
)
def test_what_is_not_covered_is_refused_at_its_line(node, words):
    (fault,) = faults_of(node)
    assert (fault.line, words in fault.message) == (7, True), fault


def test_everything_that_is_not_covered_is_listed_at_once():
    assert [fault.line for fault in faults_of("{race: [bite]}", "bite", "{condition: luck()}")] == [7, 9]


def test_functions_in_a_python_definition_are_refused_by_node():
    considerations = [Consideration(0.5, curve=lambda ctx, x: x), Consideration(0.5, normalize=lambda *_: 1)]
    root = [Condition(lambda ctx: True), Utility([Behavior("Nap", Wait(1), considerations=considerations)])]
    with pytest.raises(DefinitionError) as caught:
        Crowd(Archetype("Cat", root))
    assert [fault.message.partition(":")[0] for fault in caught.value.faults] == ["#root.0", "Nap", "Nap"]
