"""A save either continues rightly or is refused."""

import functools
import json

import numpy as np
import pytest

from cunning import (
    RUNNING,
    Action,
    Archetype,
    Brain,
    Director,
    Recorder,
    SaveError,
    Wait,
    action,
    field,
    load,
    loads,
)
from fixtures.cast import Npc, asset, run, through_json


def born(text, *actions, agent=None, **inputs):
    return Brain(asset(text, *actions), Npc(**inputs) if agent is None else agent, seed=1)


def reopen(brain, *, into=None, decode=None, **options):
    saved = through_json(brain.save(**options))
    return Brain.restore(into or brain.archetype, brain.agent, saved, decode=decode)


def by_id(*things):
    return {"encode": lambda thing: thing["id"], "decode": {thing["id"]: thing for thing in things}.get}


def sing(ctx):
    for verse in "abc":
        ctx.agent.write(verse)
        yield


class Lamp(Action):
    def start(self, ctx):
        ctx.agent.write("on")
        ctx.defer(lambda: ctx.agent.write("off"))


class Singer:
    def __call__(self, ctx):
        yield


@pytest.mark.parametrize(
    "code",
    [sing, action(sing), functools.partial(sing), functools.wraps(sing)(lambda ctx: sing(ctx)), Singer()],  # noqa: PLW0108
    ids=["plain", "action", "partial", "decorated", "object"],
)
def test_an_archetype_with_a_generator_is_refused_before_it_has_ever_run(code):
    director = Director()
    brain = director.spawn(loads("root: [{wait: 9}, ritual]", actions={"ritual": code}))
    for host in (brain, director):
        with pytest.raises(SaveError, match=r'"ritual" is a generator.*resume.*restartable'):
            host.save()


def test_a_function_that_turns_out_to_give_a_generator_is_refused_from_then_on():
    brain = Brain(Archetype("Bard", [lambda ctx: sing(ctx), Wait(9)]), Npc())  # noqa: PLW0108
    run(brain, 5)
    with pytest.raises(SaveError, match="is a generator"):
        brain.save()


def test_once_an_action_has_deferred_every_brain_of_its_archetype_is_refused_also_after_a_reload():
    text = "root: [{wait: 1}, {timeout: {seconds: 1, do: lamp}}, sing]"
    first = born(text, Lamp, action(sing, restartable=True))
    second = Brain(first.archetype, Npc())
    assert second.save()["now"] == 0
    run(first, 4)
    second.reload(asset(text, Lamp, sing))
    with pytest.raises(SaveError, match='"lamp" has deferred a clean-up'):
        first.save()
    with pytest.raises(SaveError, match=r'"sing" is a generator; "lamp" has deferred'):
        second.save()


def test_an_action_whose_resume_defers_again_is_saved():
    class Torch(Lamp):
        def resume(self, ctx):
            ctx.defer(lambda: ctx.agent.write("off"))

    brain = born("root: torch", Torch)
    run(brain)
    reopen(brain).stop()
    assert brain.agent.diary == ["on", "off"]


@pytest.mark.parametrize(("code", "exact"), [(action(restartable=True)(sing), True), (sing, False)])
def test_a_generator_that_may_start_over_does(code, exact):
    brain = born("root: [{note: {text: before}}, sing]", code)
    run(brain, 2)
    run(reopen(brain, exact=exact), 2)
    assert brain.agent.diary == ["before", "a", "b", "a", "b"]


def test_a_restartable_class_gets_a_new_start_and_fresh_fields():
    class Torch(Lamp):
        restartable = True
        flame: object = field(default=None, init=False)

        def update(self, ctx):
            ctx.agent.write((self.flame is None, ctx.elapsed))
            self.flame = object()

    brain = born("root: torch", Torch)
    run(brain, 2)
    brain.agent.news()
    restored = reopen(brain)
    run(restored)
    restored.stop()
    assert brain.agent.diary == ["on", (True, 1), "off"]


def test_a_restartable_class_may_end_in_its_new_start():
    class Fetch(Action):
        restartable = True

        def start(self, ctx):
            return False if ctx.agent.is_gone else None

    brain = born("root: {selector: [fetch, {note: {text: gone}}]}", Fetch, is_gone=False)
    run(brain)
    brain.agent.is_gone = True
    run(reopen(reopen(brain)))
    assert brain.agent.diary == ["gone"]


def test_a_save_opens_after_a_generator_was_rewritten_as_a_class():
    class Sing(Action):
        def start(self, ctx):
            ctx.agent.write("anew")

    brain = born("root: sing", sing)
    run(brain)
    run(reopen(brain, into=asset("root: sing", Sing), exact=False))
    assert brain.agent.diary == ["a", "anew"]


@action
def dig(ctx, pit: object = None):
    (pit or ctx.target)["depth"] += 1
    return RUNNING


@pytest.mark.parametrize(
    "root",
    [
        "{utility: {behaviors: {Dig: {for_each: pits, do: dig}}}}",
        "{utility: {behaviors: {Dig: {for_each: site.pits, do: dig}}}}",
        "{dig: {pit: '=pits[0]'}}",
        "{dig: {pit: '=site.pits[0]'}}",
        "[{set: {pit: '=pits[0]'}}, {repeat: {do: {timeout: {seconds: 9, do: {dig: {pit: =pit}}}}}}]",
    ],
)
def test_a_dict_of_the_games_is_found_again_through_encode_and_is_refused_without(root):
    pit = {"id": 1, "depth": 0}
    pit["neighbors"] = [{"id": 2, "neighbors": [pit]}]
    text = f"{{inputs: {{pits: list, site: object}}, blackboard: {{pit: null}}, root: {root}}}"
    brain = born(text, dig, pits=[pit] if "site" not in root else [], site=Npc(pits=[pit]))
    run(brain)
    with pytest.raises(SaveError, match=r"this dict is the game's own.*encode="):
        brain.save()
    run(reopen(brain, **by_id(pit)), 3)
    assert pit["depth"] == 4


def test_a_dict_that_only_has_the_id_of_a_thing_stays_plain_data():
    foe = {"id": 1}
    brain = born("{inputs: {foe: object}, blackboard: {notes: null}, root: work}", foe=foe)
    brain.blackboard["notes"] = [foe, {"id": 1, "damage": 3}]
    thing, note = reopen(brain, **by_id(foe)).blackboard["notes"]
    assert (thing is foe, note) == (True, {"id": 1, "damage": 3})


def test_a_sender_that_is_a_dict_is_not_copied():
    brain, foe = born("root: [{wait_for: Hit}, work]"), {"id": 1}
    brain.send("Hit", sender=foe)
    assert brain.save(encode=lambda thing: thing["id"])["queued"][0]["value"][2] == {"$": "game", "value": 1}


def test_targets_from_the_assets_own_defaults_need_no_hooks_and_keep_their_cooldowns():
    visit = "{for_each: posts, cooldown: 9, do: [{note: {text: =target.at}}, {wait: 2}]}"
    posts = "[{at: gate}, {at: well}, {at: barn}]"
    brain = born(f"{{blackboard: {{posts: {posts}}}, root: {{utility: {{behaviors: {{Visit: {visit}}}}}}}}}")
    run(brain, 3)
    run(reopen(brain), 4)
    assert brain.agent.diary == ["gate", "well", "barn"]


@pytest.mark.parametrize("agent", [{"hp": 3}, [1, 2], ("orc", {"hp": 3})], ids=repr)
def test_an_agent_that_the_game_may_change_is_never_copied(agent):
    director = Director()
    director.spawn(loads("root: {wait: 9}"), agent)
    with pytest.raises(SaveError, match=r"the agent of.*never copied"):
        director.save()


def test_agents_that_are_dicts_and_refer_to_each_other_are_found_again():
    hunter = asset(
        "{inputs: {foes: list}, root: {utility: {behaviors: {Go: {for_each: foes, do: dig}}}}}", dig
    )
    ann, bob = ({"id": name, "depth": 0} for name in ("ann", "bob"))
    ann["foes"], bob["foes"] = [bob], [ann]
    director, hooks = Director(), by_id(ann, bob)
    for agent in (ann, bob):
        director.spawn(hunter, agent)
    run(director)
    run(Director.restore(hunter, through_json(director.save(encode=hooks["encode"])), decode=hooks["decode"]))
    assert (ann["depth"], bob["depth"]) == (2, 2)


def test_a_cell_of_an_array_is_saved_by_value_as_a_token():
    director, keeper = (
        Director(),
        loads("{blackboard: {cell: null}, root: {claim: {token: =cell, do: {wait: 9}}}}"),
    )
    brain = director.spawn(keeper, blackboard={"cell": np.array([3, 4])})
    run(director)
    brain.blackboard["cell"] = None
    assert len(Director.restore(keeper, through_json(director.save())).holders([3, 4])) == 1


WOLF = (
    "{name: Wolf, blackboard: {damage: 5, prey: [deer]}, root: [{work: {on: {a: 1}}}, {wait: =damage + 1}]}"
)


@pytest.mark.parametrize(
    "other",
    [
        asset(WOLF.replace("damage: 5", "damage: 50")),
        asset(WOLF.replace("deer", "hare")),
        asset(WOLF.replace("a: 1", "a: 2")),
        asset(WOLF.replace("+ 1", "+ 2")),
        loads(WOLF, actions={"work": lambda ctx, on: None}),
    ],
)
def test_archetypes_that_share_a_name_are_never_swapped(other):
    wolf, director = asset(WOLF), Director()
    director.spawn(wolf)
    with pytest.raises(SaveError, match="two different archetypes"):
        Director.restore([wolf, other], director.save())
    director.spawn(other)
    with pytest.raises(SaveError, match="two different archetypes"):
        director.save()
    with pytest.raises(ValueError, match="replacing="):
        director.reload(asset(WOLF))


def test_an_asset_that_was_loaded_twice_is_one_archetype():
    director = Director()
    wolves = [director.spawn(asset(WOLF)).archetype for _ in range(2)]
    assert len(Director.restore(wolves, director.save()).brains) == 2


def test_a_reload_tells_namesakes_apart_by_their_files(tmp_path):
    director = Director()
    for place, damage in (("forest", 5), ("cave", 50)):
        (tmp_path / f"{place}.yaml").write_text(
            f"name: Wolf\nblackboard: {{damage: {damage}}}\nroot: {{wait: 9}}"
        )
        director.spawn(load(tmp_path / f"{place}.yaml"))
    (tmp_path / "cave.yaml").write_text("name: Wolf\nblackboard: {damage: 60}\nroot: {wait: 9}")
    director.reload(load(tmp_path / "cave.yaml"))
    assert [brain.blackboard["damage"] for brain in director.brains] == [5, 60]


AMMO = "{blackboard: {ammo: {type: int, default: 5}, path: [1]}, root: {wait: 9}}"


@pytest.mark.parametrize(
    ("key", "value"), [("ammo", 2.5), ("ammo", 5.0), ("ammo", True), ("ammo", "lots"), ("path", [1.0])]
)
def test_nothing_changes_a_value_that_the_game_wrote(key, value):
    brain, patched = born(AMMO), asset(AMMO.replace("5", "6").replace("[1]", "[2]"))
    run(brain)
    brain.blackboard[key] = value
    restored = [reopen(brain), reopen(brain, into=patched)]
    with Recorder(keep=1) as recorder:
        recorder.attach(brain)
    brain.reload(patched)
    assert [json.dumps(each.blackboard[key]) for each in (*restored, brain)] == [json.dumps(value)] * 3


def test_a_setting_that_equals_the_default_is_still_the_npcs_own():
    patched = asset(AMMO.replace("5", "6"))
    brain = Brain(asset(AMMO), Npc(), blackboard={"ammo": 5})
    brains = [reopen(brain, into=patched), reopen(brain), brain]
    for each in brains:
        each.reload(patched)
    assert [each.blackboard["ammo"] for each in brains] == [5, 5, 5]


@pytest.mark.parametrize("entry", ["last", "group.last"])
def test_a_dict_that_was_a_target_is_still_the_games_own_once_it_is_one_no_more(entry):
    fight = f"{{for_each: foes, do: [{{set: {{{entry}: =target}}}}, {{wait: 9}}]}}"
    head = "name: A, inputs: {foes: list}, blackboard: {last: null}"
    archetype = loads(f"{{{head}, root: {{utility: {{behaviors: {{Fight: {fight}}}}}}}}}")
    foe, director = {"id": 2}, Director()
    npc = {"id": 1, "foes": [foe]}
    director.spawn(archetype, npc)
    director.tick(1)
    npc["foes"] = []
    director.tick(1)
    saved = through_json(director.save(encode=lambda thing: thing["id"]))
    restored = Director.restore(archetype, saved, decode={1: npc, 2: foe}.get)
    assert (restored.brains[0].blackboard["last"] or restored.blackboard()["last"]) is foe


def test_one_members_save_points_at_another_members_dict():
    archetype, director = loads("{name: A, blackboard: {pal: null}, root: {wait: 9}}"), Director()
    npc, pal = {"id": 1}, {"id": 2}
    brain = director.spawn(archetype, npc, blackboard={"pal": pal})
    director.spawn(archetype, pal)
    saved = brain.save(encode=lambda thing: thing["id"])
    assert Brain.restore(archetype, npc, saved, decode={2: pal}.get).blackboard["pal"] is pal
