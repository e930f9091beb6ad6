"""Past a limit an asset is refused by name; below the limits, work grows in step with size."""

import sys

import pytest

from cunning import SUCCEEDED, Brain, DefinitionError, StepLimitError, load, loads
from decisions.stage import Npc, faults_of, only_fault


def ninefold(first, reference):
    """Twelve definitions, each nine times the one before: 9**12 copies of the first."""
    lines = [f"  a{n}: &a{n} [{', '.join([reference % (n - 1)] * 9)}]" for n in range(1, 13)]
    return "\n".join(["define:", f"  a0: &a0 {first}", *lines, ""])


@pytest.mark.parametrize("reference", ["*a%d", "{use: a%d}"])
def test_a_bomb_of_nodes_is_refused(reference):
    assert "limit" in only_fault(ninefold("{wait: 1}", reference) + "root: {use: a12}").message


@pytest.mark.parametrize(
    "place",
    [
        "blackboard: {x: *a12}\nroot: {wait: 1}",
        "rules: *a12\nroot: {wait: 1}",
        "name: *a12\nroot: {wait: 1}",
        "include: [*a12]\nroot: {wait: 1}",
        "root: {condition: *a12}",
        "root: {use: *a12}",
        "root: {utility: {pick: *a12, behaviors: {A: {do: {wait: 1}}}}}",
        "root: {utility: {behaviors: {A: {do: {wait: 1}, considerations: [{value: 1, curve: *a12}]}}}}",
        "root: {machine: {every: *a12, states: {A: {transitions: [{to: *a12}]}}}}",
    ],
)
def test_an_alias_bomb_is_refused_wherever_it_stands_and_is_never_spelled_out(place):
    assert sum(len(fault.message) for fault in faults_of(ninefold("1", "*a%d") + place)) < 50_000


@pytest.mark.parametrize(
    ("first", "doubled"),
    [("{log: {text: =x}}", "=x + x"), ("{log: {text: =x}}", "[=x, =x]"), ("=x", "[=x, =x]")],
)
def test_an_argument_that_doubles_with_each_use_is_refused_before_it_is_expanded(first, doubled):
    lines = [f"  a{n}: {{use: {{a{n - 1}: {{x: {doubled}}}}}}}" for n in range(1, 60)]
    text = "\n".join(["define:", f"  a0: {first}", *lines, "root: {use: {a59: {x: 1}}}"])
    assert "limit" in only_fault(text).message
    assert calls_of(lambda: faults_of(text)) < 3 * calls_of(lambda: faults_of(f"{text}\n]"))


def test_a_long_text_counts_for_its_length():
    assert "limit" in only_fault(ninefold(f"{{log: {'a' * 10_000}}}", "*a%d") + "root: *a3").message


def test_a_long_name_is_not_copied_into_the_id_of_every_node_inside():
    text = f"root:\n machine:\n  states:\n   ? {'a' * 3_000}\n   : {{do: {{wait: 1}}}}"
    assert "limit of 2,000 characters" in only_fault(text).message


def test_a_typo_in_a_much_used_definition_ends_the_reading():
    faults = faults_of(ninefold("{wiat: 1}", "{use: a%d}") + "root: {use: a4}")
    assert ('"wiat"' in faults[0].message, faults[1].message) == (True, "stopped after 1 fault")


def test_a_fault_neither_floods_nor_steers_a_terminal():
    message = only_fault(f'root: {{use: "\\e[2J{"a" * 100_000}"}}').message
    assert (message.isprintable(), len(message) < 1_100) == (True, True)


NESTINGS = [("[", "]"), ("{invert: {do: ", "}}"), ("{utility: {behaviors: {A: {do: ", "}}}}")]


@pytest.mark.parametrize(("opening", "closing"), NESTINGS)
def test_deep_nesting_runs_and_deeper_nesting_is_refused(opening, closing):
    assert Npc(f"root: {opening * 45}{{act: a}}{closing * 45}").tick() == "+a a"
    assert "limit" in only_fault(f"root: {opening * 150}{{act: a}}{closing * 150}").message


def test_json_nested_past_the_interpreters_stack_is_refused(tmp_path):
    (tmp_path / "imp.json").write_text("[" * 100_000)
    with pytest.raises(DefinitionError, match="limit"):
        load(tmp_path / "imp.json")


def test_a_file_past_the_size_limit_is_refused_alone_or_with_its_includes(tmp_path):
    assert "2,000,000" in only_fault("#" * 2_000_001).message
    (tmp_path / "big.yaml").write_text("#" * 1_999_999)
    assert "2,000,000" in only_fault("include: big.yaml", root=tmp_path).message


def test_an_endless_chain_of_includes_is_refused(tmp_path):
    for n in range(120):
        (tmp_path / f"{n}.yaml").write_text(f"include: {n + 1}.yaml")
    with pytest.raises(DefinitionError, match="limit of 100 files"):
        load(tmp_path / "0.yaml")


HUGE = {
    "long": "now + " * 2000 + "1",
    "wide": "<".join("1" * 2500),
    "deep": "not " * 200 + "now",
    "signs": "-" * 9000 + "1",
    "brackets": "(" * 3000 + "1" + ")" * 3000,
    "digits": "9" * 5000,
}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_expression_is_refused_in_a_short_sentence(name):
    message = only_fault(f"root: {{condition: '{HUGE[name]}'}}").message
    assert len(message) < 200
    assert "sys." not in message


@pytest.mark.parametrize(
    "expression", [" and ".join(["now > 0"] * 500), "abs(" * 95 + "now" + ")" * 95], ids=len
)
def test_a_large_expression_within_the_limits_runs(expression):
    assert Brain(loads(f"root: {{condition: '{expression}'}}")).tick(0.1) is SUCCEEDED


def test_a_file_full_of_faults_gives_a_bounded_list():
    *listed, last = faults_of("root:\n" + "- 1\n" * 1000)
    assert last.message == f"stopped after {len(listed)} faults"


@pytest.mark.parametrize("growth", ["=[x, x]", "=(x,)", "{left: =x, right: =x}", "=text(x, x)"])
def test_a_value_that_grows_out_of_itself_every_tick_is_stopped(growth):
    npc = Npc(f"blackboard: {{x: null}}\nroot:\n  set:\n    x: {growth}")
    with pytest.raises(ValueError, match="limit"):
        npc.choices(120)


@pytest.mark.parametrize("default", ["2", "{default: 2, type: object}"])
def test_a_number_that_is_squared_every_tick_ends_at_infinity(default):
    npc = Npc(f"blackboard: {{x: {default}}}\nroot: {{set: {{x: =x * x}}}}")
    npc.choices(40)
    assert npc.brain.blackboard["x"] == float("inf")


@pytest.mark.parametrize("number", ["9" * 400, "0x" + "f" * 300], ids=["decimal", "hexadecimal"])
def test_a_number_too_large_to_calculate_with_is_read_as_infinity(number):
    assert Brain(loads(f"blackboard: {{x: {number}}}\nroot: {{wait: 1}}")).blackboard["x"] == float("inf")


def test_messages_that_double_every_tick_end_with_an_error():
    npc = Npc("root: {machine: {states: {A: {transitions: [{on: Echo, do: [send: Echo, send: Echo]}]}}}}")
    npc.brain.send("Echo")
    with pytest.raises(StepLimitError, match="Echo -> Echo"):
        npc.choices(15)
    assert npc.brain.cancel("Echo") == 0


BEHAVIORS = "root:\n utility:\n  behaviors:\n"
SHAPES = {
    "steps": ("root:\n", "- condition: now > -{n}\n"),
    "uses": ("define: {A: {condition: now > -x}}\nroot:\n", "- use: {{A: {{x: {n}}}}}\n"),
    "entries": ("root: {wait: 1}\nblackboard:\n", " b{n}: {n}\n"),
    "behaviors": (BEHAVIORS, "   B{n}: {{do: {{wait: 1}}, considerations: [now]}}\n"),
    "considerations": (BEHAVIORS + "   B:\n    do: {wait: 1}\n    considerations:\n", "    - now + {n}\n"),
    "states": ("root:\n machine:\n  states:\n", "   S{n}: {{transitions: [{{to: S0, after: 1}}]}}\n"),
}


def calls_of(work):
    """Work is counted in function calls, which no busy machine can change."""
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(previous)
    return calls


def calls_to_load_and_tick(text):
    return calls_of(lambda: Brain(loads(text)).tick(0.1))


WIDE = {
    "lanes": ("root:\n parallel:\n", " - wait: 1{n}\n"),
    "regions": (
        "root:\n machine:\n  parallel: true\n  states:\n",
        "   R{n}: {{states: {{A: {{transitions: [{{to: B, on: Go}}]}}, B: {{}}}}}}\n",
    ),
}


@pytest.mark.parametrize("shape", WIDE)
def test_ten_times_as_many_running_nodes_are_about_ten_times_the_work_to_tick_and_restore(shape):
    def calls_for(size):
        head, line = WIDE[shape]
        brain = Brain(loads(head + "".join(line.format(n=n) for n in range(size))))
        brain.send("Go")
        ticking, saved = calls_of(lambda: brain.tick(0.1)), brain.save()
        return ticking, calls_of(lambda: Brain.restore(brain.archetype, None, saved))

    assert max(large / small for small, large in zip(calls_for(10), calls_for(100), strict=True)) < 12


@pytest.mark.parametrize("shape", SHAPES)
def test_ten_times_the_size_is_about_ten_times_the_work(shape):
    head, line = SHAPES[shape]
    _, small, large = (
        calls_to_load_and_tick(head + "".join(line.format(n=n) for n in range(size))) for size in (1, 20, 200)
    )
    assert large < 12 * small
