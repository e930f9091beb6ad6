"""Many agents sense each other, and their brains act on contacts."""

import gc
import json
import logging
import math
import random
import weakref
from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from cunning import Brain, Director, Recorder, SaveError, loads
from cunning.navigation import Grid, GridNavigator, Perception, Senses
from cunning.recording import why_not
from cunning.recording.recording import Recording
from navigation.navigation_scenes import Notebook

DT = 0.1
HALL = ["." * 30] * 4 + ["." * 10 + "#" * 10 + "." * 10] + ["." * 30] * 5


@dataclass(eq=False)
class Unit:
    """It has no `position`, so nothing works by mistaking a contact for a unit."""

    name: str
    at: tuple
    side: str = "red"
    facing: tuple = (1.0, 0.0)


def hall():
    return GridNavigator(
        Grid([[tile == "." for tile in row] for row in HALL]),
        get_position=lambda unit: unit.at,
        set_position=lambda unit, point: setattr(unit, "at", point),
        speed=3,
    )


def foes(unit, other):
    return unit.side != other.side


def names(senses):
    return [contact.thing.name for contact in senses.contacts]


def facts(contact):
    return contact.thing.name, contact.visible, contact.position, round(contact.age, 6)


@pytest.fixture
def perception():
    return Perception(hall(), notices=foes)


def watch(perception, at=(15.5, 1.5), foe_at=(12.5, 1.5), **settings):
    senses, foe = perception.add(Unit("ann", at), **settings), Unit("orc", foe_at, "green")
    perception.add_target(foe)
    perception.update(DT)
    return senses, foe


def test_a_contact_lasts_while_its_thing_is_seen_remembered_and_seen_again(perception):
    senses, orc = watch(perception, memory=1)
    (contact,) = senses.contacts
    assert facts(contact) == ("orc", True, (12.5, 1.5), 0)
    orc.at = (15.5, 6.5)
    for _ in range(9):
        perception.update(DT)
    assert senses.contacts[0] is contact
    assert facts(contact) == ("orc", False, (12.5, 1.5), 0.9)
    for _ in range(3):
        perception.update(DT)
    assert (senses.contacts, senses.awareness, contact.age) == ([], 0, pytest.approx(1.2))
    orc.at = (17.5, 1.5)
    perception.update(DT)
    assert facts(contact) == facts(senses.contacts[0]) == ("orc", True, (17.5, 1.5), 0)


@pytest.mark.parametrize("axes", [2, 3])
def test_each_sees_exactly_those_that_it_would_alone(axes):
    rng, navigator = random.Random(axes), Notebook()
    perception = Perception(navigator, notices=foes)

    def vector(size):
        return tuple(rng.uniform(-size, size) for _ in range(axes))

    units = [SimpleNamespace(id=n, position=vector(15), facing=vector(1), side=n % 3) for n in range(150)]
    for unit in units:
        perception.add(unit, sight=rng.choice([0, 2, 5, 9, math.inf]), cone=rng.choice([90, 360]))
    perception.update(DT)
    for unit in units:
        senses = perception.senses_of(unit)
        expected = [other for other in units if foes(unit, other) and senses.can_see(other)]
        assert [contact.thing for contact in senses.contacts] == expected
        nearest = min(expected, key=lambda other: math.dist(unit.position, other.position), default=None)
        assert senses.seen_target is nearest
    for unit in units[:30]:
        hearers = [u for u in units if foes(u, unit) and math.dist(u.position, unit.position) <= 5]
        assert perception.noise(unit, 0.5) == hearers


def test_sight_is_lost_farther_out_than_it_is_gained(perception):
    senses, orc = watch(perception, at=(0.5, 0.5), foe_at=(20.5, 0.5))
    seen = []
    for gap in (10.5, 9.9, 10.5, 11.1, 10.5):
        orc.at = (0.5 + gap, 0.5)
        perception.update(DT)
        seen.append(senses.sees_target)
    assert seen == [False, True, True, False, False]


def test_the_watched_foe_changes_only_for_a_much_nearer_one(perception):
    senses, orc = watch(perception, foe_at=(10.5, 1.5))
    perception.add_target(imp := Unit("imp", (0, 0), "green"))
    watched = []
    for gap in (4.9, 5.1, 4.5, 3, 5.1):
        imp.at = (15.5 + gap, 1.5)
        perception.update(DT)
        watched.append(senses.seen_target)
    assert watched == [orc, orc, orc, imp, imp]
    assert senses.last_known_position == imp.at


def test_a_team_shares_what_it_sees_and_hears_with_nobody_else(perception):
    scout, orc = watch(perception, team="red")
    mate = perception.add(Unit("bob", (15.5, 8.5)), team="red", memory=1, hearing=0)
    loner = perception.add(Unit("cy", (14.5, 8.5)), hearing=0)
    turncoat = perception.add(Unit("dee", (29.5, 9.5), "green"), team="red", sight=0, hearing=0)
    perception.update(DT)
    (contact,) = mate.contacts
    orc.at = (13.5, 1.5)
    perception.update(DT)
    assert facts(contact) == ("orc", False, (13.5, 1.5), 0)
    assert (mate.sees_target, mate.awareness, mate.last_known_position) == (False, 1, (13.5, 1.5))
    assert (loner.contacts, loner.awareness, turncoat.contacts, turncoat.awareness) == ([], 0, [], 0)
    orc.at = (0.5, 0.5)
    perception.update(1)
    assert (names(scout), names(mate), mate.awareness) == (["orc"], [], 0)
    perception.noise((16.5, 1.5))
    assert (mate.heard_noise, mate.last_known_position, names(mate)) == (True, (16.5, 1.5), [])


def test_without_notices_an_agent_notices_all_but_its_team():
    perception = Perception(hall())
    teams = {"ann": "red", "bob": "red", "cy": "blue", "dee": None}
    senses = [perception.add(Unit(name, (1.5, 1.5)), team=team) for name, team in teams.items()]
    perception.update(DT)
    assert [sorted(names(each)) for each in senses[1:]] == [
        ["cy", "dee"],
        ["ann", "bob", "dee"],
        ["ann", "bob", "cy"],
    ]


def test_one_that_is_no_longer_noticed_is_still_remembered(perception):
    senses, orc = watch(perception, team="red")
    orc.side = "red"
    perception.update(DT)
    assert facts(senses.contacts[0]) == ("orc", False, (12.5, 1.5), DT)


def test_a_foes_noise_gives_a_contact_and_a_friends_is_ignored(perception):
    senses, orc = watch(perception, foe_at=(15.5, 6.5))
    perception.add_target(friend := Unit("bob", (14.5, 6.5)))
    assert (perception.noise(friend), perception.noise(orc, 0.4), senses.heard_noise) == ([], [], False)
    assert [unit.name for unit in perception.noise(orc)] == ["ann"]
    assert (senses.heard_noise, facts(senses.contacts[0])) == (True, ("orc", False, (15.5, 6.5), 0))


def test_looking_is_spread_evenly_and_what_was_seen_stays_seen_in_between():
    looks = []
    perception = Perception(hall(), notices=lambda unit, _: not looks.append(unit), every=4)
    perception.add_target(Unit("orc", (15.5, 2.5)))
    senses = [perception.add(Unit(str(n), (15.5 + n % 2, 1.5)), sight=2, memory=0) for n in range(8)]
    for _ in range(4):
        looks.clear()
        perception.update(DT)
        assert len(set(looks)) == 2
    for _ in range(4):
        perception.update(DT)
        assert {(each.awareness, len(each.contacts), each.contacts[0].age) for each in senses} == {(1, 8, 0)}


def test_a_removed_thing_is_forgotten_at_once_and_not_kept_alive(perception):
    senses, orc = watch(perception, team="red")
    perception.add(imp := Unit("imp", (10.5, 1.5), "green"), team="green")
    perception.update(DT)
    contact = senses.contacts[0]
    perception.remove(orc)
    perception.remove(orc)
    assert (names(senses), senses.seen_target, contact.visible) == (["imp"], imp, False)
    perception.remove(imp)
    assert (senses.contacts, senses.sees_target) == ([], False)
    gone = [weakref.ref(orc), weakref.ref(imp)]
    del orc, imp, contact
    gc.collect()
    assert [each() for each in gone] == [None, None]


def test_one_agents_error_does_not_blind_the_others(perception):
    perception.add(Unit("lost", None))
    perception.add(Unit("dizzy", (14.5, 1.5), facing=90), cone=90)
    senses = perception.add(Unit("ann", (15.5, 1.5)))
    perception.add_target(Unit("orc", (12.5, 1.5), "green"))
    with pytest.raises(ExceptionGroup) as caught:
        perception.update(DT)
    assert "not an angle" in str(caught.value.exceptions[1])
    assert names(senses) == ["orc"]


def test_misuse_is_refused(perception):
    senses = perception.add(ann := Unit("ann", (1.5, 1.5)))
    with pytest.raises(ValueError, match="already"):
        perception.add(ann)
    with pytest.raises(RuntimeError, match="belong to a Perception"):
        senses.update(DT)
    with pytest.raises(LookupError, match="no senses"):
        perception.senses_of(Unit("bob", (0, 0)))
    with pytest.raises(ValueError, match="whole number of frames"):
        Perception(hall(), every=0)


def test_senses_that_stand_alone_keep_contacts_too_and_save_them_with_encode():
    ann, orc = Unit("ann", (15.5, 1.5)), Unit("orc", (12.5, 1.5))
    senses, twin = Senses(hall(), ann), Senses(hall(), ann)
    senses.update(DT, [orc, (16.5, 1.5)])
    assert (senses.seen_target, names(senses)) == ((16.5, 1.5), ["orc"])
    senses.update(1)
    twin.restore(json.loads(json.dumps(senses.save(encode=lambda unit: unit.name))), decode={"orc": orc}.get)
    assert facts(twin.contacts[0]) == ("orc", False, (12.5, 1.5), 1)


HUNTER = """
name: Hunter
inputs: {contacts: list}
blackboard: {foe: null}
root:
  utility:
    behaviors:
      Hunt:
        for_each: contacts
        cooldown: 1
        considerations:
          - {name: free, value: is_free(target), role: filter}
          - {name: near, value: distance_to(target), max: 40, curve: {linear: {slope: -1, y_shift: 1}}}
        do:
          claim:
            token: =target
            do:
              - set: {foe: =target, group.foe: =target}
              - move_to: {target: =target, radius: 1}
              - send: {name: Hit, to: =target}
      Rest: {weight: 0.01, do: {wait: 0.3}}
"""


class Battle:
    def __init__(self):
        rng, self.navigator = random.Random(1), hall()
        self.units = {
            str(n): Unit(str(n), (rng.uniform(1, 29), rng.choice([1.5, 7.5])), "ab"[n % 2]) for n in range(8)
        }
        self.perception = Perception(self.navigator, notices=foes, every=3)
        self.archetype = loads(HUNTER, functions=Senses.inputs(self.perception.senses_of))
        self.director = Director(seed=0, navigator=self.navigator)

    def enlist(self):
        for unit in self.units.values():
            self.perception.add(unit, sight=8, memory=1, team="a" if unit.side == "a" else None)
            self.director.spawn(self.archetype, unit)
        return self

    def play(self, frames):
        """The units drift by a rule of their own, so that no navigator's state matters."""
        story = []
        for _ in range(frames):
            for number, unit in enumerate(self.units.values()):
                unit.at = ((unit.at[0] + 0.3 * (number - 3)) % 30, unit.at[1])
            self.perception.update(DT)
            self.director.tick(DT)
            for brain in self.director.brains:
                senses, foe = self.perception.senses_of(brain.agent), brain.blackboard["foe"]
                story += brain.active, foe and facts(foe), list(map(facts, senses.contacts))
                story += senses.awareness, senses.seen_target and senses.seen_target.name
            story.append(facts(self.director.blackboard()["foe"]) if self.director.blackboard() else None)
        return story


@pytest.mark.parametrize("brains_first", [False, True])
@pytest.mark.parametrize("frames", [7, 31])
def test_a_battle_goes_on_exactly_after_a_save(frames, brains_first, caplog):
    battle, twin = Battle().enlist(), Battle()
    battle.play(frames)
    saves = [each.save(encode=lambda unit: unit.name) for each in (battle.perception, battle.director)]
    senses, brains = json.loads(json.dumps(saves, allow_nan=False))
    for name, unit in battle.units.items():
        twin.units[name].at = unit.at
    if brains_first:
        twin.enlist()
    else:
        twin.perception.restore(senses, decode=twin.units.get)
    twin.director = Director.restore(twin.archetype, brains, decode=twin.units.get, navigator=twin.navigator)
    if brains_first:
        twin.perception.restore(senses, decode=twin.units.get)
    assert any(brain.blackboard["foe"] for brain in twin.director.brains)
    assert twin.perception.save(encode=lambda unit: unit.name) == senses
    assert twin.play(60) == battle.play(60)
    assert "contact" not in caplog.text


def test_a_damaged_save_changes_nothing_and_one_who_has_left_is_forgotten():
    battle = Battle().enlist()
    battle.play(7)
    perception, units = battle.perception, battle.units

    def save():
        return perception.save(encode=lambda unit: unit.name)

    saved = save()
    for damage in [
        {"cunning_perception": 2},
        {"now": -1},
        {"things": []},
        {"teams": [[0, [[]]]]},
        {"targets": 3},
    ]:
        with pytest.raises(SaveError):
            perception.restore(saved | damage, decode=units.get)
        assert save() == saved
    with pytest.raises(SaveError, match="encode"):
        perception.save()
    assert "1" in names(perception.senses_of(units["0"]))
    del units["1"]
    perception.restore(saved, decode=units.get)
    assert "1" not in names(perception.senses_of(units["0"]))
    perception.update(DT)


def test_dicts_as_things_are_never_copied_by_a_save(caplog):
    navigator = GridNavigator(Grid([[True] * 9]), speed=1)
    ann, orc = {"id": 0, "position": (0.5, 0.5)}, {"id": 1, "position": (3.5, 0.5)}
    perception = Perception(navigator)
    ann["senses"] = perception.add(ann)
    perception.add_target(orc)
    perception.update(DT)
    archetype = loads(
        "{inputs: {senses: object}, blackboard: {foe: null}, "
        "root: [{set: {foe: '=senses.contacts[0]'}}, {wait: 9}]}"
    )
    brain = Brain(archetype, ann)
    brain.tick(DT)
    saved, senses = (each.save(encode=lambda thing: thing["id"]) for each in (brain, perception))
    perception.restore(senses, decode=[ann, orc].__getitem__)
    foe = Brain.restore(archetype, ann, saved, decode=[ann, orc].__getitem__).blackboard["foe"]
    assert foe is ann["senses"].contacts[0]
    assert foe.thing is orc
    del ann["senses"]
    with caplog.at_level(logging.WARNING):
        Brain.restore(archetype, ann, saved, decode=[ann, orc].__getitem__).tick(DT)
    assert "will never change" in caplog.text


@pytest.mark.parametrize("make", [Unit, lambda name, at, side: SimpleNamespace(name=name, at=at, side=side)])
@pytest.mark.parametrize("token", ["target", "(1, target)"])
def test_two_agents_contacts_of_one_foe_are_one_token(perception, make, token):
    text = f"""
inputs: {{contacts: list}}
root:
  utility:
    behaviors:
      Hunt: {{for_each: contacts, do: {{claim: {{token: "={token}", wait: true, do: {{wait: 9}}}}}}}}
"""
    archetype, director = loads(text, functions=Senses.inputs(perception.senses_of)), Director()
    perception.add_target(orc := make("orc", (12.5, 1.5), "green"))
    for name in ("ann", "bob"):
        perception.add(unit := make(name, (15.5, 1.5), "red"))
        director.spawn(archetype, unit, name)
    perception.update(DT)
    director.tick(DT)
    assert [brain.name for brain in director.holders(orc if token == "target" else (1, orc))] == ["ann"]


def test_a_message_reaches_a_contacts_brain_and_a_cooldown_outlasts_the_contact(perception):
    senses, orc = watch(perception, memory=0)
    text = """
inputs: {contacts: list}
root: {utility: {behaviors: {Taunt: {for_each: contacts, cooldown: 2, do: {send: {name: Boo, to: =target}}}}}}
"""
    director = Director()
    director.spawn(loads(text, functions=Senses.inputs(lambda _: senses)))
    counter = "{blackboard: {boos: 0}, root: {repeat: [{wait_for: Boo}, {set: {boos: =boos + 1}}]}}"
    victim = director.spawn(loads(counter), orc)
    assert director.brain_of(senses.contacts[0]) is victim
    boos = []
    for frame in range(30):
        orc.at = (0.5, 9.5) if frame % 2 else (12.5, 1.5)
        perception.update(DT)
        director.tick(DT)
        boos.append(victim.blackboard["boos"])
    assert (boos[15], boos[-1]) == (1, 2)


def test_a_move_follows_a_contact_while_it_is_seen_and_then_goes_to_where_it_was():
    navigator, ann, orc = hall(), Unit("ann", (10.5, 1.5)), Unit("orc", (14.5, 1.5), "green")
    perception = Perception(navigator)
    ann.senses = perception.add(ann, memory=9)
    perception.add_target(orc)
    text = "{inputs: {contacts: list}, root: {move_to: {target: '=contacts[0]'}}}"
    brain = Brain(loads(text, functions=Senses.inputs()), ann, navigator=navigator)
    for frame in range(60):
        orc.at = (14.5 + frame * 0.2, 1.5) if frame <= 15 else (15.5, 8.5)
        perception.update(DT)
        if (status := brain.tick(DT)).name != "RUNNING":
            break
        navigator.update(DT)
    assert (status.name, ann.at) == ("SUCCEEDED", pytest.approx((17.5, 1.5)))


def test_a_recording_has_cones_and_contacts_and_names_a_contact_by_its_thing(perception, tmp_path):
    ann = Unit("ann", (15.5, 1.5), facing=(-2, 0))
    perception.add(ann, cone=90, sight=5)
    perception.add_target(orc := Unit("orc", (12.5, 1.5), "green"))
    archetype = loads(HUNTER, functions=Senses.inputs(perception.senses_of))
    director = Director(navigator=hall())
    director.spawn(archetype, ann, "Ann")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(director)
        for _ in range(2):
            perception.update(DT)
            director.tick(DT)
            orc.at = (15.5, 8.5)
    with Recording.open(tmp_path / "run.db") as recording:
        first, second = (recording.frame(recording.agent("Ann").id, tick) for tick in (1, 2))
    assert first.inputs["contacts"] == ["<Unit orc>"]
    (cone, line, _), (_, memory, _) = (
        [each for each in frame.events if each["kind"] == "draw"][-3:] for frame in (first, second)
    )
    eye, *arc, _ = cone["where"][0]
    assert [math.dist(eye, corner) for corner in arc] == pytest.approx([5] * len(arc))
    assert sorted([arc[0][1], arc[-1][1]]) == pytest.approx([1.5 - 12.5**0.5, 1.5 + 12.5**0.5])
    assert max(x for x, _ in arc) < 12
    assert line["where"] == memory["where"] == [[15.5, 1.5], [12.5, 1.5]]
    assert line["style"] != memory["style"]
    assert "Hunt" in str(why_not(tmp_path / "run.db", "Ann", 2, "Rest"))


def test_updating_leaves_no_cyclic_garbage():
    battle = Battle().enlist()
    battle.play(40)
    gc.collect()
    gc.disable()
    try:
        for frame in range(40):
            battle.units["0"].at = (frame % 30 + 0.5, 1.5)
            battle.perception.update(0.5)
            counts = [len(battle.perception.senses_of(unit).contacts) for unit in battle.units.values()]
        assert any(counts)
        assert gc.collect() == 0
    finally:
        gc.enable()
