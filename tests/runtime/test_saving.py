"""A restored brain or director continues exactly as the saved one would."""

import copy
import enum
import math
from collections import namedtuple

import pytest

from cunning import RUNNING, Action, Brain, Director, SaveError, action, field, loads
from fixtures.cast import Npc, asset, hooks, run, through_json


def born(text, *actions, **inputs):
    return Brain(asset(text, *actions), Npc(**inputs), seed=1)


def reopen(brain, *things, into=None):
    """Save a brain through JSON, and restore it for the same agent with a blank diary."""
    encode, decode = hooks(*things) if things else (None, None)
    saved = through_json(brain.save(encode=encode))
    brain.agent.diary.clear()
    return Brain.restore(into or brain.archetype, brain.agent, saved, decode=decode)


def ticks_until(brain, state, dt=1.0):
    for ticks in range(1, 1000):
        brain.tick(dt)
        if brain.is_in(state):
            return ticks
    return None


@pytest.mark.parametrize(
    "nap",
    [
        "{do: {wait: 5}, transitions: [{to: Up, done: true}]}",
        "{transitions: [{to: Up, after: 5}]}",
        "{transitions: [{to: Up, after: '=random(4, 6)'}]}",
        "{do: {timeout: {seconds: 5, do: work}}, transitions: [{to: Up, done: true}]}",
        "{enter: [{send: {name: Ring, delay: 5}}], transitions: [{to: Up, on: Ring}]}",
    ],
)
def test_saved_two_seconds_into_a_five_second_nap_it_wakes_when_it_would_have(nap):
    brain = born(f"root: {{machine: {{states: {{Nap: {nap}, Up: {{}}}}}}}}")
    run(brain, 120, dt=1 / 60)
    assert ticks_until(reopen(brain), "Up", 1 / 60) == ticks_until(brain, "Up", 1 / 60) > 100


def test_a_five_second_wait_saved_after_two_ends_three_after_loading():
    brain = born("root: {wait: 5}")
    run(brain, 2)
    restored = reopen(brain)
    assert [restored.tick(1).name for _ in range(3)] == ["RUNNING", "RUNNING", "SUCCEEDED"]


GUARD = """
name: Guard
blackboard: {loot: null}
root:
  machine:
    states:
      Duty:
        history: deep
        states:
          Stand: {transitions: [{to: Patrol, on: Go}]}
          Patrol:
            enter: [{note: {text: enter}}]
            exit: [{note: {text: exit}}]
            do: {work: {job: patrol, ticks: 4}}
            transitions: [{to: Stand, on: Halt, latch: true, done: true}]
        transitions: [{to: Stunned, on: Hit}]
      Stunned:
        transitions: [{to: $previous, after: 2}]
"""


@pytest.fixture
def guard():
    brain = born(GUARD)
    brain.send("Go")
    run(brain, 2)
    return brain


def test_a_save_is_plain_json_with_a_format_version(guard):
    assert through_json(guard.save()) == guard.save()
    assert guard.save()["cunning_save"] == 1


def test_restoring_resumes_an_action_without_entering_or_starting_again(guard):
    restored = reopen(guard)
    assert (restored.active, restored.now, restored.seed) == (("Duty/Patrol",), 2, 1)
    run(restored, 2)
    assert restored.agent.diary == ["resume patrol", "stop patrol FINISHED"]


def test_a_stunned_guard_remembers_where_it_was(guard):
    guard.send("Hit")
    run(guard)
    assert ticks_until(reopen(guard), "Duty/Patrol") == 2


def test_a_latched_order_is_remembered(guard):
    guard.send("Halt")
    run(guard)
    assert ticks_until(reopen(guard), "Stand") == 2


def test_queued_messages_keep_their_order_and_all_their_fields():
    class Overhear(Action):
        def start(self, ctx):
            ctx.listen("*")

        def on_message(self, ctx, m):
            ctx.agent.write((m.name, m.data, m.sender, m.request, m.failed, m.flags))

    brain, player = born("root: overhear", Overhear), Npc("player")
    run(brain)
    brain.send("Late", delay=2)
    brain.send("Hit", {"at": (1, 2)}, player, 7, True, 3)
    brain.send("Boo")
    run(reopen(brain, player), 2)
    assert brain.agent.diary == [
        ("Hit", {"at": (1, 2)}, player, 7, True, 3),
        ("Boo", None, None, None, False, 0),
        ("Late", None, None, None, False, 0),
    ]


def test_a_subscription_keeps_its_request_and_new_requests_get_new_ids():
    class Ask(Action):
        def start(self, ctx):
            ctx.agent.write(request := ctx.request())
            ctx.listen("Answer", request)

        def on_message(self, ctx, message):
            return True

    brain = born("root: [ask, ask]", Ask)
    run(brain)
    (request,) = brain.agent.diary
    restored = reopen(brain)
    restored.send("Answer", request=request + 100)
    run(restored)
    assert restored.agent.diary == []
    restored.send("Answer", request=request)
    run(restored)
    assert restored.agent.diary[0] != request


@pytest.mark.parametrize(
    "root",
    [
        "{selector: [{cooldown: {seconds: 5, do: {note: {text: roar}}}}, {wait: 0}]}",
        "{utility: {behaviors: {Roar: {cooldown: 5, do: {note: {text: roar}}}}}}",
    ],
)
def test_loading_does_not_reset_a_cooldown(root):
    brain = born(f"root: {root}")
    run(brain, 2)
    restored = reopen(brain)
    run(restored, 2)
    assert restored.agent.diary == []
    run(restored, 3)
    assert restored.agent.diary == ["roar"]


def test_the_dice_fall_the_same_after_loading():
    brain = Brain(asset("root: {note: {text: '=random(0, 1)'}}"), Npc())
    run(brain, 3)
    run(reopen(brain), 3)
    rolls = brain.agent.news()
    run(brain, 3)
    assert brain.agent.diary == rolls


def test_a_save_survives_a_reader_that_holds_every_number_as_a_double():
    def numbers(data):
        if isinstance(data, dict | list):
            return [n for item in (data.values() if isinstance(data, dict) else data) for n in numbers(item)]
        return [data] if isinstance(data, int) else []

    director = Director()
    director.spawn(asset("root: {wait: '=random(5, 6)'}"))
    run(director)
    assert max(numbers(director.save())) < 2**53


def test_a_game_object_as_target_is_the_same_object_after_loading():
    @action
    def point(ctx):
        ctx.agent.write(ctx.target)
        return RUNNING

    near, far = Npc("near", value=0.9), Npc("far", value=0.2)
    heal = "{for_each: kits, considerations: [{value: target.value}], do: {parallel: [work, point]}}"
    brain = born(
        f"{{inputs: {{kits: list}}, root: {{utility: {{behaviors: {{Heal: {heal}}}}}}}}}",
        point,
        kits=[far, near],
    )
    run(brain)
    run(reopen(brain, near, far))
    assert brain.agent.diary == ["resume work", near]


def test_an_actions_arguments_are_not_evaluated_again():
    brain = born("{inputs: {name_of_job: str}, root: {work: {job: =name_of_job}}}", name_of_job="dig")
    run(brain)
    brain.agent.name_of_job = "sleep"
    assert reopen(brain).agent.diary == ["resume dig"]


def test_the_message_that_brought_a_state_about_is_still_readable():
    hurt = "{do: [{wait: 2}, {note: {text: =message.data.damage}}]}"
    brain = born(
        f"root: {{machine: {{states: {{Idle: {{transitions: [{{to: Hurt, on: Hit}}]}}, Hurt: {hurt}}}}}}}"
    )
    brain.send("Hit", {"damage": 12})
    run(brain)
    run(reopen(brain), 3)
    assert brain.agent.diary == [12]


@pytest.mark.parametrize(
    "value",
    [
        (1, (2.0, [3])),
        {1: "a", (2, 3): "b", None: "c"},
        {1, 2},
        math.inf,
        -math.inf,
        2**80,
        {"$": "tuple", "$tuple": [1], "$object": "x", "type": "set"},
        "naïve 🐉",
    ],
    ids=repr,
)
def test_plain_data_comes_back_as_it_was(guard, value):
    guard.blackboard["loot"] = value
    assert repr(reopen(guard).blackboard["loot"]) == repr(value)


class Mood(enum.StrEnum):
    CALM = "calm"


@pytest.mark.parametrize("value", [Mood.CALM, namedtuple("Cell", "x y")(1, 2)], ids=["enum", "named tuple"])
def test_a_games_own_kind_of_text_or_tuple_keeps_its_type_through_the_hooks(guard, value):
    guard.blackboard["loot"] = value
    saved = through_json(guard.save(encode=lambda thing: "it"))
    assert Brain.restore(guard.archetype, Npc(), saved, decode=lambda _: value).blackboard["loot"] is value


def test_a_save_shares_nothing_with_either_brain(guard):
    guard.blackboard["loot"] = {"coins": [1]}
    saved = guard.save()
    before = copy.deepcopy(saved)
    for brain in (guard, Brain.restore(guard.archetype, Npc(), saved)):
        brain.blackboard["loot"]["coins"].append(2)
        run(brain, 3)
    assert saved == before


def test_a_value_that_cannot_be_saved_is_named_with_its_place(guard):
    guard.blackboard["loot"] = {"weapons": [1, Npc()]}
    with pytest.raises(SaveError, match=r"(?s)(?=.*loot)(?=.*weapons)(?=.*Npc)(?=.*encode)"):
        guard.save()


def test_an_actions_field_that_cannot_be_saved_is_named_with_its_state():
    brain = born(
        "{inputs: {foe: object}, root: {machine: {states: {Chase: {do: {work: {on: =foe}}}}}}}", foe=Npc()
    )
    run(brain)
    with pytest.raises(SaveError, match=r"(?s)(?=.*Chase)(?=.*\bon\b)"):
        brain.save()


def test_what_an_action_keeps_outside_its_fields_is_saved_too():
    class Count(Action):
        def start(self, ctx):
            self.count = 0

        def update(self, ctx):
            self.count += 1
            ctx.agent.write(self.count)

    brain = born("root: count", Count)
    run(brain)
    run(reopen(brain))
    assert brain.agent.diary == [2]


def test_a_list_that_contains_itself_is_refused(guard):
    guard.blackboard["loot"] = bag = []
    bag.append(bag)
    with pytest.raises(SaveError, match="loot"):
        guard.save()


@pytest.mark.parametrize(
    "encode", [lambda thing: thing, lambda thing: thing.no_such_id], ids=["same", "raises"]
)
def test_a_hook_that_fails_is_named_with_the_place(guard, encode):
    guard.blackboard["loot"] = Npc()
    with pytest.raises(SaveError, match="loot"):
        guard.save(encode=encode)


def test_a_thing_that_has_left_the_game_may_be_decoded_as_none(guard):
    guard.blackboard["loot"] = [Npc("sword")]
    saved = guard.save(encode=lambda thing: thing.name)
    assert Brain.restore(guard.archetype, Npc(), saved, decode={}.get).blackboard["loot"] == [None]


def test_a_save_with_game_objects_asks_for_decode(guard):
    guard.blackboard["loot"] = Npc("sword")
    with pytest.raises(SaveError, match="decode"):
        Brain.restore(guard.archetype, Npc(), guard.save(encode=lambda thing: thing.name))


def test_resume_sees_the_restored_fields_and_the_new_world():
    class Walk(Action):
        steps: list = field(default_factory=list, init=False)

        def update(self, ctx):
            self.steps.append((ctx.now, 0))

        def resume(self, ctx):
            ctx.agent.write((self.steps, ctx.world, ctx.navigator, ctx.elapsed))

    brain = born("root: walk", Walk)
    run(brain, 2)
    restored = Brain.restore(
        brain.archetype, Npc(), through_json(brain.save()), world="cave", navigator="map"
    )
    assert restored.agent.diary == [([(1, 0), (2, 0)], "cave", "map", 2)]


def test_an_unstarted_a_paused_and_a_stopped_brain_stay_so():
    brain = born("root: work")
    assert reopen(brain).agent.diary == []
    run(brain)
    brain.pause()
    paused = reopen(brain)
    run(paused)
    assert paused.now == 1
    paused.resume()
    run(paused)
    assert paused.now == 2
    paused.stop()
    assert reopen(paused).tick(1).name == "INTERRUPTED"


def test_saving_in_the_middle_of_a_tick_is_refused():
    @action
    def autosave(ctx):
        ctx.brain.save()

    with pytest.raises(SaveError, match="between ticks"):
        run(born("root: autosave", autosave))


def test_a_save_of_an_older_edition_keeps_what_is_unchanged(guard):
    newer = asset(GUARD.replace("{loot: null}", "{loot: null, rank: 2}").replace("after: 2", "after: 3"))
    restored = reopen(guard, into=newer)
    assert (restored.active, restored.blackboard["rank"]) == (("Duty/Patrol",), 2)
    assert restored.agent.diary == ["resume patrol"]


def test_a_balance_patch_reaches_a_saved_npc_unless_it_has_a_setting_of_its_own():
    brain = born("{blackboard: {speed: 3, reach: 1}, root: work}")
    brain.blackboard["reach"] = 7
    restored = reopen(brain, into=asset("{blackboard: {speed: 5, reach: 2}, root: work}"))
    assert dict(restored.blackboard) == {"speed": 5, "reach": 7}


def test_a_medkit_eaten_long_ago_is_not_in_the_save():
    heal = "{for_each: kits, cooldown: 1, do: {work: {ticks: 1}}}"
    brain = born(
        f"{{inputs: {{kits: list}}, root: {{utility: {{behaviors: {{Heal: {heal}}}}}}}}}", kits=[Npc()]
    )
    run(brain)
    brain.agent.kits.clear()
    run(brain, 20)
    assert reopen(brain).now == 21


def test_a_save_in_a_state_that_is_gone_enters_the_initial_one(guard):
    restored = reopen(guard, into=asset(GUARD.replace("Patrol", "March")))
    assert restored.active == ("Duty/Stand",)
    assert restored.agent.diary == []


def test_a_save_in_an_action_that_was_edited_starts_it_anew(guard):
    restored = reopen(guard, into=asset(GUARD.replace("ticks: 4", "ticks: 9")))
    run(restored)
    assert restored.agent.diary == ["start patrol"]


def test_a_save_opens_after_the_game_gave_an_action_another_field():
    class Dig(Action):
        depth: int = field(default=0, init=False)

        def update(self, ctx):
            self.depth += 1

    brain = born("root: dig", Dig)
    run(brain, 2)

    class Dig(Action):
        depth: int = field(default=0, init=False)
        finds: list = field(default_factory=list, init=False)

        def update(self, ctx):
            ctx.agent.write((self.depth, self.finds))

    run(reopen(brain, into=asset("root: dig", Dig)))
    assert brain.agent.diary == [(2, [])]


def test_the_roots_elapsed_goes_on_counting():
    brain = born("root: {reactive_selector: [{condition: elapsed > 3}, work]}")
    run(brain, 3)
    assert reopen(brain).tick(1).name == "SUCCEEDED"


def test_a_save_of_another_archetype_is_refused_by_name(guard):
    with pytest.raises(SaveError, match=r"Guard.*Cook"):
        reopen(guard, into=asset(GUARD.replace("Guard", "Cook")))


def test_a_newer_save_is_refused_with_its_version(guard):
    with pytest.raises(SaveError, match=r"(?s)(?=.*99)(?=.*newer)"):
        Brain.restore(guard.archetype, Npc(), guard.save() | {"cunning_save": 99})


@pytest.mark.parametrize("saved", [None, {}, [], "{}", b"{}", {"cunning_save": 1}, {"cunning_save": "1"}])
def test_what_is_no_save_is_refused(guard, saved):
    with pytest.raises(SaveError):
        Brain.restore(guard.archetype, Npc(), saved)
    with pytest.raises(SaveError):
        Director.restore([guard.archetype], saved)


def test_a_number_too_large_to_calculate_with_is_damage():
    brain = Brain(archetype := loads("root: {wait: 5}"))
    brain.tick(1)
    saved = brain.save()
    saved["root"]["state"]["seconds"] = 10**400
    with pytest.raises(SaveError, match="too large"):
        Brain.restore(archetype, None, saved)


def test_a_save_of_the_other_kind_is_refused_by_name(guard):
    with pytest.raises(SaveError, match="director"):
        Brain.restore(guard.archetype, Npc(), Director().save())
    with pytest.raises(SaveError, match="brain"):
        Director.restore([guard.archetype], guard.save())


IMP = asset("{name: Imp, root: {claim: {token: attack, wait: true, do: {work: {ticks: 3}}}}}")


@pytest.fixture
def pack():
    director, diary = Director(seed=5, tokens={"attack": 2}), []
    for name in "abc":
        director.spawn(IMP, Npc(name, diary), name=name, group="pack")
    director.blackboard("pack")["leader"] = director.brains[0].agent
    run(director)
    diary.clear()
    return director


def test_a_restored_director_has_its_members_tokens_and_groups(pack):
    npcs = [brain.agent for brain in pack.brains]
    encode, decode = hooks(*npcs)
    restored = Director.restore([IMP], through_json(pack.save(encode=encode)), decode=decode)
    assert [restored.brain_of(npc).name for npc in npcs] == ["a", "b", "c"]
    assert [brain.name for brain in restored.holders("attack")] == ["a", "b"]
    assert restored.blackboard("pack") == {"leader": npcs[0]}
    assert restored.broadcast("Howl", group="pack") == 3
    assert restored.spawn(IMP, Npc()).seed == pack.spawn(IMP, Npc()).seed
    run(restored)
    assert npcs[0].diary == ["a: resume work", "b: resume work"]


def test_a_reserved_job_is_still_reserved_after_loading():
    worker = asset("{inputs: {job: object}, root: {claim: {token: =job, do: work}}}")
    director, job, npcs = Director(), Npc("job"), [Npc("a"), Npc("b")]
    for npc in npcs:
        npc.job = job
        director.spawn(worker, npc)
    run(director)
    encode, decode = hooks(job, *npcs)
    restored = Director.restore([worker], through_json(director.save(encode=encode)), decode=decode)
    run(restored)
    assert [brain.agent for brain in restored.holders(job)] == npcs[:1]


def test_agents_that_are_dicts_are_the_games_own_wherever_they_are_named():
    hunter, prey = {"id": 0}, {"id": 1}
    idler, director = asset("{blackboard: {foe: null}, root: {wait: 9}}"), Director()
    director.spawn(idler, hunter, blackboard={"foe": prey})
    director.spawn(idler, prey)
    saved = through_json(director.save(encode=lambda agent: agent["id"]))
    restored = Director.restore(idler, saved, decode=[hunter, prey].__getitem__)
    assert restored.brain_of(hunter).blackboard["foe"] is prey


def test_a_decode_that_builds_objects_is_asked_once_for_each(pack):
    pack.blackboard("pack")["prey"] = pack.brains[1].blackboard["prey"] = Npc("deer")
    restored = Director.restore([IMP], pack.save(encode=lambda npc: npc.name), decode=Npc)
    assert restored.blackboard("pack")["leader"] is restored.brains[0].agent
    assert restored.blackboard("pack")["prey"] is restored.brains[1].blackboard["prey"]


def test_a_missing_archetype_is_named(pack):
    with pytest.raises(SaveError, match="Imp"):
        Director.restore([], pack.save(encode=lambda npc: npc.name), decode=Npc)


def test_a_member_that_cannot_be_decoded_leaves_the_others_untouched(pack):
    first = pack.brains[0].agent
    encode, decode = hooks(first)
    with pytest.raises(SaveError):
        Director.restore([IMP], pack.save(encode=encode), decode=decode)
    assert first.diary == []


def test_a_brain_that_held_a_shared_token_can_be_restored_on_its_own(pack):
    restored = Brain.restore(IMP, Npc(), pack.brains[0].save())
    run(restored, 2)
    assert restored.agent.diary == ["resume work", "stop work FINISHED"]
