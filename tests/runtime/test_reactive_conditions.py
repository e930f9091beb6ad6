"""A reactive node evaluates just the conditions that running its children one by one would, in that order."""

import json

import pytest

from cunning import Brain, Recorder, loads
from decisions.stage import Act, Npc

INPUTS = {"alarm": "bool", "busy": "bool", "costly": {"type": "bool", "every": {"ticks": 100}}}
KINDS = ("sequence", "reactive_sequence")


class Tidy(Act):
    def stop(self, ctx, reason):
        super().stop(ctx, reason)
        ctx.blackboard["mess"] = not ctx.blackboard["mess"]


def ask(ctx, name):
    ctx.world.append(f"{name}?")
    return ctx.agent[name]


def act(label, **more):
    return {"act": {"label": label, **more}}


def branch(condition, *nodes, kind="reactive_sequence"):
    return {kind: [{"condition": condition}, *nodes]}


def selector(*branches):
    return {"reactive_selector": list(branches)}


def locked(lock):
    return {"machine": {"states": {"Work": {"uninterruptible": lock, "do": act("work")}}}}


@pytest.fixture(params=["plain", "recorded"])
def npc_with(request):
    def make(root, mess=False, **agent):
        asset = json.dumps({"inputs": INPUTS, "blackboard": {"mess": mess}, "root": root})
        agent = {"alarm": False, "busy": True, "costly": False} | agent
        npc = Npc(asset, actions=[Tidy], functions=[ask], **agent)
        if request.param == "recorded":
            Recorder(keep=1).attach(npc.brain)
        return npc

    return make


@pytest.mark.parametrize("busy", ["busy", "busy and not costly"])
@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(("mess", "taken"), [(True, "idle"), (False, "clean")])
def test_lower_conditions_see_what_the_stop_of_a_branch_left(npc_with, busy, is_nested, mess, taken):
    root = selector(branch(busy, {"tidy": {"label": "work"}}), branch("mess", act("clean")), act("idle"))
    npc = npc_with(selector(branch("not alarm", root)) if is_nested else root, mess)
    assert npc.tick() == "+work work"
    assert npc.tick(busy=False) == f"-work(preempted) +{taken} {taken}"


def test_an_input_is_not_sampled_for_a_branch_below_the_running_one(npc_with):
    above = branch("busy", act("work", ticks=3, fails=True), kind="sequence")
    npc = npc_with(selector(above, branch("costly", act("look")), act("idle")))
    assert [npc.tick(), npc.tick(busy=False)] == ["+work work", "work"]
    assert npc.tick(costly=True) == "work -work(finished) +look look"


@pytest.mark.parametrize("is_selector", [False, True])
def test_no_condition_is_evaluated_under_a_lock(npc_with, is_selector):
    work = branch("ask('busy')", locked("not alarm"))
    npc = npc_with(selector(branch("ask('alarm')", act("flee")), work) if is_selector else work)
    assert npc.tick() == "alarm? " * is_selector + "busy? +work work"
    assert npc.tick() == "work"
    after = "alarm? -work(preempted) +flee flee" if is_selector else "busy? work"
    assert npc.tick(alarm=True) == after


def test_a_lock_samples_its_input_whether_or_not_it_holds_anything_back(npc_with):
    npc = npc_with(selector(branch("alarm", act("flee")), locked("costly")), costly=True)
    assert [npc.tick(), npc.tick(), npc.tick(alarm=True, costly=False)] == ["+work work", "work", "work"]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("length", [1, 2])
def test_a_function_is_called_once_for_each_run_of_its_condition(npc_with, kind, length):
    work = branch("ask('busy')", *[{"set": {"mess": True}}, act("work")][-length:], kind=kind)
    npc = npc_with(selector(branch("ask('alarm')", act("flee")), work, branch("ask('costly')", act("look"))))
    assert npc.tick() == "alarm? busy? +work work"
    if kind == "sequence":
        assert npc.tick(busy=False) == "alarm? work"
    else:
        assert npc.tick() == "alarm? busy? work"
        assert npc.tick(busy=False, costly=True) == "alarm? busy? -work(preempted) costly? +look look"


def test_conditions_inside_others_are_evaluated_once_even_if_one_raises(npc_with):
    either = {"selector": [{"condition": "ask('absent')"}, {"invert": {"condition": "ask('alarm')"}}]}
    npc = npc_with(selector({"sequence": [either, {"condition": "ask('busy')"}, act("work")]}))
    with pytest.raises(KeyError, match="absent"):
        npc.tick()
    assert npc.news() == "absent? alarm? busy? +work work"


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("depth", [0, 1, 2])
def test_a_function_in_a_condition_draws_once(kind, depth):
    def outcomes(root):
        asset = json.dumps({"blackboard": {"mess": False}, "root": root})
        brain = Brain(loads(asset, functions={"lucky": lambda ctx: ctx.random.random() < 0.5}), seed=1)
        return [brain.tick(1) for _ in range(40)]

    condition = "lucky()"
    root = branch(condition, {"set": {"mess": True}}, kind=kind)
    for _ in range(depth):
        root = selector(root)
    assert outcomes(root) == outcomes({"condition": condition})
