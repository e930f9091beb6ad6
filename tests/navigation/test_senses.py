"""An NPC sees, hears, remembers and forgets."""

import json
import math

import numpy as np
import pytest

from cunning import Brain, loads
from cunning.navigation import Grid, GridNavigator, Senses
from navigation.navigation_scenes import Notebook, Npc, navigator_over

HALL = (
    "..........",
    "....#.....",
    "..........",
)


def sentry(**settings):
    return Senses(navigator_over(*HALL), Npc((2.5, 1.5)), **settings)


@pytest.mark.parametrize(
    ("point", "seen"),
    [((3.5, 1.5), True), ((3.5, 0.5), True), ((3.0, 0.5), False), ((1.5, 1.5), False), ((5.5, 1.5), False)],
    ids=["ahead", "edge of the cone", "beside", "behind", "hidden"],
)
def test_a_sentry_sees_what_is_in_its_cone_and_not_hidden(point, seen):
    assert sentry(cone=90).can_see(point, facing=(5, 0)) is seen


def test_sight_works_in_three_dimensions_without_a_line_of_sight():
    senses = Senses(Notebook(), Npc((0, 0, 0)), sight=13, cone=60)
    assert senses.can_see((3, 4, 12), facing=(0, 0, 1))
    assert not senses.can_see((3, 4, 12.1), facing=(0, 0, 1))
    assert not senses.can_see((3, 4, 1), facing=(0, 0, 1))


def test_it_watches_the_nearest_visible_target_and_never_itself():
    guard, far, near, hidden = Npc((3.5, 1.5)), Npc((0.5, 0.5)), Npc((1.0, 1.5)), Npc((5.1, 1.5))
    senses = Senses(navigator_over(*HALL), guard)
    senses.update(0.1, [guard, far, near, hidden])
    assert senses.seen_target is near


def test_memory_keeps_the_place_of_the_last_sighting_and_fades_on_time():
    senses, player = sentry(memory=1), Npc((0.5, 0.5))
    assert (senses.awareness, senses.time_since_sensed) == (0, math.inf)
    senses.update(1 / 60, [player])
    player.position = (6.5, 1.5)
    for _ in range(59):
        senses.update(1 / 60, [player])
    assert (senses.sees_target, senses.seen_target, senses.last_known_position) == (False, None, (0.5, 0.5))
    assert senses.awareness == pytest.approx(1 / 60)
    senses.update(1 / 60, [player])
    assert (senses.awareness, senses.last_known_position) == (0, None)
    assert senses.time_since_sensed == pytest.approx(1)


def test_a_loud_noise_carries_farther_and_through_walls():
    senses = sentry(hearing=3)
    assert not senses.hear((7.5, 1.5))
    assert senses.hear((7.5, 1.5), loudness=2)
    assert (senses.heard_noise, senses.awareness, senses.last_known_position) == (True, 1, (7.5, 1.5))


def test_a_noise_does_not_distract_from_what_is_in_plain_sight():
    senses = sentry()
    senses.update(0.1, [Npc((0.5, 0.5))])
    senses.hear((7.5, 1.5))
    assert (senses.heard_noise, senses.last_known_position) == (False, (0.5, 0.5))


def test_the_blind_and_deaf_notice_nothing_even_underfoot():
    senses = sentry(sight=0, hearing=0)
    assert not senses.can_see((2.5, 1.5))
    assert not senses.hear((2.5, 1.5))


def test_memory_survives_a_save_and_a_damaged_save_changes_nothing():
    senses, twin = sentry(memory=4), sentry(memory=4)
    twin.restore(json.loads(json.dumps(senses.save(), allow_nan=False)))
    assert twin.time_since_sensed == math.inf
    senses.hear((7.5, 1.5))
    senses.update(1)
    twin.restore(json.loads(json.dumps(senses.save())))
    for damaged in ({}, None, senses.save() | {"position": ["x", 1]}, senses.save() | {"age": -1}):
        with pytest.raises(ValueError, match=r"Senses\.save"):
            twin.restore(damaged)
    assert (twin.heard_noise, twin.awareness, twin.last_known_position) == (True, 0.75, (7.5, 1.5))


def test_a_cone_needs_a_direction():
    with pytest.raises(ValueError, match="needs facing="):
        sentry(cone=90).update(0.1, [Npc((0.5, 0.5))])


def test_an_asset_reads_the_senses_as_inputs():
    text = """
cunning: 1
name: Sentry
inputs: {heard_noise: bool, awareness: float}
root:
  machine:
    states:
      Watch: {transitions: [{to: Listen, when: heard_noise}]}
      Listen: {transitions: [{to: Watch, when: awareness == 0}]}
"""
    senses = sentry(memory=2)
    brain = Brain(loads(text, functions=Senses.inputs(lambda agent: agent["senses"])), {"senses": senses})
    senses.hear((7.5, 1.5))
    states = []
    for _ in range(4):
        senses.update(0.5)
        brain.tick(0.5)
        states += brain.active
    assert states == ["Listen", "Listen", "Listen", "Watch"]


def test_an_angle_for_facing_is_refused():
    senses = Senses(Notebook(), Npc((0, 0)), cone=90)
    with pytest.raises(TypeError, match="not an angle"):
        senses.can_see((1, 1), facing=45)


def test_a_save_is_json_after_a_numpy_dt():
    senses = Senses(GridNavigator(Grid([[True] * 9]), speed=1), {"position": (0.5, 0.5)})
    senses.hear((1.5, 0.5))
    senses.update(np.float32(0.5))
    assert json.loads(json.dumps(senses.save()))["age"] == 0.5
