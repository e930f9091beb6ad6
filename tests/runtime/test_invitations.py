"""Two NPCs that act together, and each way that either side can end."""

import itertools
import json
from types import SimpleNamespace

import pytest

from cunning import FAILED, RUNNING, SUCCEEDED, Action, Brain, DefinitionError, Director, loads

DT = 0.1
ASK = "invite: {name: Chat, to: =friend, into: partner, do: talk}"
ANSWER = "accept: {name: Chat, into: partner, do: talk}"


class Npc:
    def __init__(self, name, diary):
        self.name, self.diary = name, diary
        self.friend, self.flees, self.ends, self.is_talking = None, False, None, False

    def __repr__(self):
        return self.name


class Talk(Action):
    def start(self, ctx):
        ctx.agent.is_talking = True
        ctx.agent.diary(f"{ctx.agent} starts")

    def update(self, ctx):
        if isinstance(ctx.agent.ends, Exception):
            raise ctx.agent.ends
        return ctx.agent.ends

    def stop(self, ctx, reason):
        ctx.agent.is_talking = False
        ctx.agent.diary(f"{ctx.agent} stops: {reason.value}")


def asset(root, name="Npc"):
    head = (
        f"cunning: 1\nname: {name}\ninputs: {{friend: object, flees: bool}}\nblackboard: {{partner: null}}\n"
    )
    return loads(f"{head}root: {root}", actions={"talk": Talk})


def machine(node, start="Busy", name="Npc", more=""):
    """It runs `node` once, at the start or when it is invited."""
    ways = "{done: succeeded, to: Glad}, {done: failed, to: Sad}, {when: flees, to: Fled, force: true}"
    states = "Idle: {transitions: [{on: Chat, to: Busy}]}"
    states += f", Busy: {{do: {{{node}}}, transitions: [{ways}]{more}}}"
    return asset(
        f"{{machine: {{initial: {start}, states: {{{states}, Glad: {{}}, Sad: {{}}, Fled: {{}}}}}}}}", name
    )


ASKER, LISTENER = machine(ASK, name="Asker"), machine(ANSWER, "Idle", "Listener")
DEAF = asset("{wait: 100}", "Deaf")
VILLAGER = asset(
    """
  utility:
    every: never
    behaviors:
      Answer:
        for_each: invitations("Chat")
        do: [{accept: {name: Chat, sender: =target, do: talk}}, {set: {partner: =target}}]
      Ask: {when: friend != null, weight: 0.5, do: {invite: {name: Chat, to: =friend, do: talk}}}
      Idle: {weight: 0.1, do: {wait: 100}}
""",
    "Villager",
)


class Scene:
    """Each member is an archetype and the name of its friend. `order` is that of spawning and ticking."""

    def __init__(self, order=None, budget=None, **cast):
        self.frame, self.diary, self.errors, self.cast = 0, [], [], cast
        self.options = {"on_error": lambda brain, error: self.errors.append(error), "budget": budget}
        self.director = Director(0, **self.options)
        self.npcs = {name: Npc(name, lambda line: self.diary.append((self.frame, line))) for name in cast}
        for name in order or cast:
            archetype, friend = cast[name]
            self.npcs[name].friend = self.npcs.get(friend)
            self.director.spawn(archetype, self.npcs[name], name)

    def __getattr__(self, name):
        return self.director.brain_of(self.npcs[name])

    def tick(self, count=1, dt=DT):
        for _ in range(count):
            self.frame += 1
            self.director.tick(dt)
        return self

    def save_and_load(self, *archetypes):
        saved = json.loads(json.dumps(self.director.save(encode=lambda npc: npc.name)))
        archetypes = archetypes or {archetype for archetype, _ in self.cast.values()}
        self.director = Director.restore(archetypes, saved, decode=self.npcs.get, **self.options)
        return self

    @property
    def talking(self):
        return {name for name, npc in self.npcs.items() if npc.is_talking}

    @property
    def states(self):
        return {brain.name: "".join(brain.active) for brain in self.director.brains}


@pytest.fixture(params=[("ann", "bob"), ("bob", "ann")], ids=["asker first", "asker last"])
def order(request):
    return request.param


@pytest.fixture
def pair(order):
    return Scene(order, ann=(ASKER, "bob"), bob=(LISTENER, None))


either_side = pytest.mark.parametrize(("one", "other"), [("ann", "bob"), ("bob", "ann")])


def test_both_start_in_the_frame_after_the_acceptance(pair):
    assert pair.tick(2).talking == set()
    assert sorted(pair.tick().diary) == [(3, "ann starts"), (3, "bob starts")]
    assert pair.ann.blackboard["partner"] is pair.npcs["bob"]
    assert pair.bob.blackboard["partner"] is pair.npcs["ann"]


@either_side
@pytest.mark.parametrize(("ending", "state"), [(SUCCEEDED, "Glad"), (FAILED, "Sad"), (KeyError("x"), "Sad")])
def test_the_other_ends_as_the_first_did(pair, one, other, ending, state):
    pair.tick(20).npcs[one].ends = ending
    assert pair.tick().talking == set()
    assert pair.diary[-1] == (21, f"{other} stops: preempted")
    assert pair.tick(2).states == {one: state, other: state}
    assert len(pair.errors) == isinstance(ending, Exception)


@either_side
@pytest.mark.parametrize("way", ["transition", "stop", "restart", "remove", "reload", "rename"])
def test_the_other_fails_when_one_is_cut_off(pair, one, other, way):
    brain = getattr(pair.tick(5), one)
    if way == "transition":
        brain.agent.flees = True
        pair.tick()
    elif way == "remove":
        pair.director.remove(brain)
    elif way in ("reload", "rename"):
        node = "wait: 9" if way == "reload" else (ASK if one == "ann" else ANSWER).replace("Chat", "Trade")
        brain.reload(machine(node, name=brain.archetype.name))
    else:
        getattr(brain, way)()
    assert pair.talking == set()
    assert pair.tick(2).states[other] == "Sad"


@either_side
def test_replanning_parts_them(order, one, other):
    scene = Scene(order, ann=(VILLAGER, "bob"), bob=(VILLAGER, None)).tick(5)
    assert scene.talking == {"ann", "bob"}
    getattr(scene, one).replan()
    assert scene.talking == set()
    assert scene.tick(6).talking == {"ann", "bob"}


def test_two_children_of_one_length_both_finish(order):
    work = "[{wait: 0.5}, {set: {partner: null}}]"
    ann, bob = machine(ASK.replace("talk", work)), machine(ANSWER.replace("talk", work), "Idle", "Other")
    scene = Scene(order, ann=(ann, "bob"), bob=(bob, None)).tick(10)
    assert scene.states == {"ann": "Glad", "bob": "Glad"}
    assert scene.ann.blackboard == scene.bob.blackboard == {"partner": None}


@pytest.mark.parametrize("has_director", [True, False])
@pytest.mark.parametrize(("asks", "listens"), [(30, 99), (99, 30)])
def test_one_who_only_waits_is_woken_by_the_partner(order, has_director, asks, listens):
    ann = machine(ASK.replace("talk", f"{{wait: {asks}}}"))
    bob = asset(f"[{{wait_for: Chat}}, {{{ANSWER.replace('talk', f'{{wait: {listens}}}')}}}, talk]")
    scene = Scene(order, ann=(ann, "bob"), bob=(bob, None))
    npcs = scene.npcs if has_director else lone_pair(ann, bob)
    brains = {name: getattr(scene, name) if has_director else npcs[name].brain for name in order}
    for frame in range(1, 307):
        for each in [scene.director] if has_director else brains.values():
            each.tick(DT)
        assert frame > 300 or not npcs["bob"].is_talking
    assert brains["ann"].is_in("Glad")
    assert npcs["bob"].is_talking


def test_a_lock_or_a_pause_keeps_nobody_talking_alone(order):
    locked = machine(ANSWER, "Idle", "Locked", more=", uninterruptible: true")
    scene = Scene(order, ann=(ASKER, "bob"), bob=(locked, None)).tick(5)
    scene.bob.pause()
    assert scene.tick(20).talking == {"ann", "bob"}
    scene.npcs["ann"].ends = SUCCEEDED
    assert scene.tick().talking == set()
    scene.bob.resume()
    assert scene.tick(2).states == {"ann": "Glad", "bob": "Glad"}


@pytest.mark.parametrize(("frames", "who"), [(1, "ann"), (2, "ann"), (2, "bob")])
def test_nobody_starts_to_talk_to_one_who_is_paused(pair, frames, who):
    getattr(pair.tick(frames), who).pause()
    pair.tick(20)
    getattr(pair, who).resume()
    assert pair.tick(20).diary == []
    assert pair.states == {"ann": "Sad", "bob": "Sad"}


def test_pausing_everyone_changes_nothing(pair):
    for _ in range(3):
        for method in (Brain.pause, Brain.resume):
            for brain in pair.director.brains:
                method(brain)
            pair.tick(1 if method is Brain.resume else 30)
    assert pair.talking == {"ann", "bob"}


@either_side
def test_a_slow_rate_delays_neither_the_start_nor_the_end(pair, one, other):
    pair.tick().director.set_rate(getattr(pair, other), 7)
    (first, _), (second, _) = pair.tick(9).diary
    assert first == second
    pair.npcs[one].ends = SUCCEEDED
    assert pair.tick().talking == set()
    assert getattr(pair.tick(), other).now == pytest.approx(pair.director.now)


def test_under_a_budget_the_two_go_first():
    extras = {f"extra{number}": (DEAF, None) for number in range(5)}
    scene = Scene(None, 0, ann=(ASKER, "bob"), **extras, bob=(LISTENER, None)).tick(20, 0.01)
    (first, _), (second, _) = scene.diary
    assert second - first == 1


def test_an_asker_who_leaves_as_it_is_accepted_starts_nothing(pair):
    pair.tick().npcs["ann"].flees = True
    assert pair.tick(5).diary == []
    assert pair.states == {"ann": "Fled", "bob": "Sad"}


@pytest.mark.parametrize(
    ("timeout", "last_frame"), [("", 10), (", timeout: 0.3", 3), (", timeout: =1 + 1", 20)]
)
@pytest.mark.parametrize("is_late", [False, True])
def test_an_answer_counts_only_within_the_timeout(order, timeout, last_frame, is_late):
    asker = machine(ASK.replace(", do", f"{timeout}, do"))
    slow = asset(f"[{{wait: {(last_frame + is_late) * DT}}}, {{{ANSWER}}}]", "Slow")
    scene = Scene(order, ann=(asker, "bob"), bob=(slow, None)).tick(last_frame + 2)
    assert (scene.talking, scene.states["ann"]) == ((set(), "Sad") if is_late else ({"ann", "bob"}, "Busy"))


def test_a_slow_asker_is_not_accepted_after_its_timeout(order):
    scene = Scene(order, ann=(ASKER, "bob"), bob=(asset(f"[{{wait: 1.5}}, {{{ANSWER}}}]"), None)).tick()
    scene.director.set_rate(scene.ann, 50)
    assert scene.tick(60).diary == []


def test_the_default_timeout_allows_for_frames_of_a_second(pair):
    assert pair.tick(3, 1.0).talking == {"ann", "bob"}


def test_accept_fails_if_nobody_asks():
    assert Brain(asset(f"{{{ANSWER}}}"), Npc("bob", print)).tick(DT) is FAILED


@pytest.mark.parametrize("friend", [None, "ann", "bob"])
def test_inviting_nobody_fails_at_once(friend):
    scene = Scene(ann=(ASKER, friend), bob=(DEAF, None))
    scene.director.remove(scene.bob)
    assert scene.tick(2).states == {"ann": "Sad"}
    assert scene.errors == []


def test_the_asker_does_not_wait_for_one_who_was_removed(order):
    scene = Scene(order, ann=(ASKER, "bob"), bob=(DEAF, None)).tick(2)
    scene.director.remove(scene.bob)
    assert scene.tick(2).states == {"ann": "Sad"}


@pytest.mark.parametrize("order", list(itertools.permutations(["ann", "cy", "bob"])))
def test_of_two_who_ask_the_first_is_taken_and_the_other_fails(order):
    eager = asset(f"{{retry: {{do: {{invert: {{do: {{retry: {{do: {{{ANSWER}}}}}}}}}}}}}}}", "Eager")
    scene = Scene(order, ann=(ASKER, "bob"), cy=(ASKER, "bob"), bob=(eager, None)).tick(3)
    first, second = (name for name in order if name != "bob")
    assert scene.talking == {first, "bob"}
    scene.npcs["bob"].ends = SUCCEEDED
    assert scene.tick(20).states == {first: "Glad", second: "Sad", "bob": ""}


def test_sender_picks_the_invitation():
    picky = machine("accept: {name: Chat, sender: =friend, do: talk}", "Idle", "Picky")
    scene = Scene(ann=(ASKER, "bob"), cy=(ASKER, "bob"), bob=(picky, "cy")).tick(5)
    assert scene.talking == {"cy", "bob"}
    assert Scene(ann=(ASKER, "bob"), bob=(picky, None)).tick(5).states["bob"] == "Sad"


@pytest.mark.parametrize("archetype", [ASKER, VILLAGER])
def test_two_who_ask_each_other_meet(order, archetype):
    scene = Scene(order, ann=(archetype, "bob"), bob=(archetype, "ann")).tick(30)
    assert sorted(scene.diary) == [(2, "ann starts"), (2, "bob starts")]


@pytest.mark.parametrize("order", list(itertools.permutations(["ann", "cy", "bob"])))
def test_a_third_does_not_come_between_two_who_ask_each_other(order):
    scene = Scene(order, ann=(VILLAGER, "bob"), bob=(VILLAGER, "ann"), cy=(ASKER, "bob")).tick(30)
    assert sorted(scene.diary) == [(2, "ann starts"), (2, "bob starts")]


def test_two_who_ask_each_other_meet_once_a_pause_is_over(order):
    scene = Scene(order, ann=(ASKER, "bob"), bob=(asset(f"[{{wait: 0.3}}, {{{ASK}}}]"), "ann")).tick()
    scene.ann.pause()
    assert scene.tick(5).talking == set()
    scene.ann.resume()
    assert scene.tick(2).talking == {"ann", "bob"}


@pytest.mark.parametrize("frames", [1, 2, 5])
def test_entity_numbers_meet_across_a_save(frames):
    text = "name: {}\nblackboard: {{partner: null}}\nroot: {{retry: {{do: {{{}}}}}}}"
    asker = loads(
        text.format("A", "invite: {name: Chat, to: 1002, timeout: .inf, into: partner, do: {wait: 9}}")
    )
    listener = loads(text.format("B", "accept: {name: Chat, sender: 1001, into: partner, do: {wait: 9}}"))
    director = Director(0)
    for number, archetype in enumerate([asker, listener], 1001):
        director.spawn(archetype, number)
    for frame in range(6):
        if frame == frames:
            director = Director.restore([asker, listener], json.loads(json.dumps(director.save())))
        director.tick(DT)
    assert [brain.blackboard["partner"] for brain in director.brains] == [1002, 1001]


def test_one_who_asks_later_meets_the_one_who_is_waiting(order):
    scene = Scene(order, ann=(ASKER, "bob"), bob=(asset(f"[{{wait: 0.5}}, {{{ASK}}}]"), "ann")).tick(30)
    assert sorted(scene.diary) == [(6, "ann starts"), (6, "bob starts")]


@pytest.mark.parametrize("order", list(itertools.permutations(["ann", "cy", "bob"])))
def test_in_a_ring_two_meet(order):
    scene = Scene(order, ann=(VILLAGER, "bob"), bob=(VILLAGER, "cy"), cy=(VILLAGER, "ann"))
    assert len(scene.tick(3).talking) == 2


def test_a_selector_reconsiders_and_keeps_the_asker_until_the_accept_has_ended(order):
    scene = Scene(order, ann=(ASKER, "bob"), bob=(VILLAGER, None)).tick(30)
    assert scene.talking == {"ann", "bob"}
    assert [score.target for score in scene.bob.scores] == [scene.npcs["ann"], None]
    scene.npcs["ann"].ends = SUCCEEDED
    assert scene.tick().bob.scores[0].path == "Answer"
    assert scene.tick(2).bob.blackboard["partner"] is scene.npcs["ann"]
    assert [score.path for score in scene.bob.scores] == ["Idle"]


@pytest.mark.parametrize(("timeout", "backs_off"), [("0", False), ("=-friend", True)])
def test_a_refusal_does_not_count_toward_the_back_off(timeout, backs_off):
    ask = f"for_each: '[friend]', do: {{invite: {{name: Chat, to: =target, timeout: {timeout}, do: talk}}}}"
    pest = asset(f"{{utility: {{behaviors: {{Ask: {{{ask}}}, Idle: {{weight: 0.1, do: {{wait: 9}}}}}}}}}}")
    scene = Scene(ann=(pest, "bob"), bob=(DEAF, None))
    assert ("Idle" in {scene.tick(1, 0.01).states["ann"] for _ in range(60)}) == backs_off


@pytest.mark.parametrize("frames", range(6))
def test_a_save_goes_on_as_the_game_would_have(order, frames):
    def story(is_saved):
        scene = Scene(order, ann=(ASKER, "bob"), bob=(VILLAGER, None)).tick(frames)
        (scene.save_and_load() if is_saved else scene).tick(6).npcs["ann"].ends = SUCCEEDED
        (scene.tick().save_and_load() if is_saved else scene.tick()).tick(3)
        return sorted(set(scene.diary)), scene.states, scene.bob.blackboard["partner"].name

    assert story(True) == story(False)


def test_a_load_pays_no_heed_to_the_agents_old_brains(pair):
    for brain in pair.tick().director.brains:
        brain.agent.brain = brain
    assert pair.save_and_load().tick(2).talking == {"ann", "bob"}


def test_a_load_under_an_edition_without_the_node_stops_the_partner(pair):
    pair.tick(5).save_and_load(machine("wait: 9", name="Asker"), LISTENER)
    assert pair.diary[-1] == (5, "bob stops: preempted")
    assert pair.tick(2).states["bob"] == "Sad"


def test_a_reload_that_tunes_the_timeout_keeps_them_together(pair):
    pair.tick(5).director.reload(machine(ASK.replace(", do", ", timeout: 3, do"), name="Asker"))
    assert len(pair.tick(5).diary) == 2
    pair.npcs["bob"].ends = SUCCEEDED
    assert pair.tick(3).states == {"ann": "Glad", "bob": "Glad"}


def lone_pair(ann=ASKER, bob=LISTENER):
    npcs = SimpleNamespace(ann=Npc("ann", [].append), bob=Npc("bob", [].append))
    npcs.ann.friend = npcs.bob
    npcs.ann.brain, npcs.bob.brain = Brain(ann, npcs.ann), Brain(bob, npcs.bob)
    return vars(npcs)


@pytest.mark.parametrize("frames", range(5))
def test_brains_with_no_director_meet_and_are_saved_one_by_one(order, frames):
    npcs = lone_pair(bob=VILLAGER)

    def tick(count):
        for _, name in itertools.product(range(count), order):
            npcs[name].brain.tick(DT)

    tick(frames)
    saves = {name: npc.brain.save(encode=lambda npc: npc.name) for name, npc in npcs.items()}
    for name in order:
        npcs[name].brain = Brain.restore(npcs[name].brain.archetype, npcs[name], saves[name], decode=npcs.get)
    tick(4)
    assert [npc.is_talking for npc in npcs.values()] == [True, True]
    npcs["bob"].ends = SUCCEEDED
    tick(3)
    assert not any(npc.is_talking for npc in npcs.values())
    assert npcs["ann"].brain.is_in("Glad")


def test_in_turns_two_children_of_one_length_both_finish(order):
    work = "[{wait: 2}, {set: {partner: null}}]"
    npcs = lone_pair(machine(ASK.replace("talk", work)), machine(ANSWER.replace("talk", work), "Idle"))
    for _, name in itertools.product(range(8), order):
        npcs[name].brain.turn()
    assert [npc.brain.active for npc in npcs.values()] == [("Glad",), ("Glad",)]
    assert [npc.brain.blackboard for npc in npcs.values()] == [{"partner": None}] * 2


def test_an_error_in_the_partners_stop_is_raised_by_the_director(pair):
    pair.tick(5).bob._state.on_error = None
    pair.npcs["ann"].ends, pair.npcs["bob"].diary = SUCCEEDED, lambda line: 1 / 0
    with pytest.raises(ZeroDivisionError):
        pair.tick()
    assert pair.bob.tick(DT) is RUNNING
    assert pair.tick().states == {"ann": "Glad", "bob": "Glad"}


@pytest.mark.parametrize(
    ("root", "fault"),
    [
        ("{invite: {name: Chat, do: talk}}", '"to"'),
        ("{accept: {do: talk}}", '"name"'),
        ("{accept: {name: Chat, into: partnr, do: talk}}", 'did you mean "partner"'),
        ("{invite: {name: Chat, to: =friend, timeout: -1, do: talk}}", "timeout"),
        ("{machine: {states: {A: {enter: [{accept: {name: Chat, do: talk}}]}}}}", "takes time"),
        ("{condition: len(invitations(3)) > 0}", "cannot take this"),
    ],
)
def test_a_slip_is_a_fault_at_load(root, fault):
    with pytest.raises(DefinitionError, match=fault):
        asset(root)
