"""Senses and brains may be restored in either order, and a navigator that comes too early is refused."""

import itertools
import json
from types import SimpleNamespace

import pytest

from cunning import Director, SaveError, loads
from cunning.navigation import Grid, GridNavigator, Perception, Senses

HUNTER = """
inputs: {contacts: list}
blackboard: {foe: null}
root:
  - set: {foe: "=contacts[0]"}
  - move_to: {target: =foe, radius: 0.1}
  - wait: 99
"""


class Hunt:
    def __init__(self):
        self.archetype = loads(HUNTER, functions=Senses.inputs())
        self.things = {
            "ann": SimpleNamespace(id="ann", position=(0.5, 0.5)),
            "elk": SimpleNamespace(id="elk", position=(4.5, 0.5)),
        }
        self.ann, self.elk = self.things.values()
        self.navigator = GridNavigator(Grid([[True] * 60] * 2), speed=1)
        self.perception = Perception(self.navigator)
        self.perception.add_target(self.elk)
        self.ann.senses = self.perception.add(self.ann, sight=6, memory=1)
        self.director = Director(seed=0, navigator=self.navigator)
        self.director.spawn(self.archetype, self.ann)

    def play(self, frames, elk_speed=1.25):
        story = []
        for _ in range(frames):
            self.elk.position = (self.elk.position[0] + elk_speed / 4, 0.5)
            self.perception.update(0.25)
            self.director.tick(0.25)
            self.navigator.update(0.25)
            foe = self.director.brains[0].blackboard["foe"]
            story.append((self.ann.position, foe.position, foe.visible, foe.age))
        return story

    def save(self):
        parts = {"senses": self.perception, "brains": self.director, "moves": self.navigator}
        saved = {name: part.save(encode=lambda thing: thing.id) for name, part in parts.items()}
        return json.loads(json.dumps(saved | {"places": [self.ann.position, self.elk.position]}))

    def load(self, saved, order, senses="kept"):
        self.ann.position, self.elk.position = map(tuple, saved["places"])
        if senses != "kept":
            self.perception = Perception(self.navigator)
        if senses == "missing":
            del self.ann.senses
        for part in order:
            if part == "senses":
                self.perception.restore(saved[part], decode=self.things.get)
                self.ann.senses = self.perception.senses_of(self.ann)
            elif part == "brains":
                options = {"decode": self.things.get, "navigator": self.navigator}
                self.director = Director.restore(self.archetype, saved[part], **options)
            else:
                self.navigator.restore(saved[part], self.director.brains, decode=self.things.get)


ORDERS = list(itertools.permutations(["senses", "brains", "moves"]))
POSSIBLE = [order for order in ORDERS if order.index("brains") < order.index("moves")]


@pytest.mark.parametrize("senses", ["kept", "replaced", "missing"])
@pytest.mark.parametrize("order", POSSIBLE, ids="-".join)
def test_a_chase_goes_on_exactly_whenever_the_senses_are_restored(order, senses, caplog):
    hunt = Hunt()
    hunt.play(4)
    saved, story = hunt.save(), hunt.play(20)
    assert story[-1] == ((6.5, 0.5), (12.0, 0.5), True, 0)
    for game in (hunt, Hunt()):
        game.load(saved, order, senses)
        assert game.play(20) == story
    assert not caplog.text


@pytest.mark.parametrize("senses", ["kept", "replaced", "missing"])
@pytest.mark.parametrize("order", POSSIBLE, ids="-".join)
def test_a_forgotten_contact_knows_nothing_of_what_happened_after_the_save(order, senses):
    hunt = Hunt()
    hunt.play(1)
    hunt.elk.position = (50.5, 0.5)
    hunt.play(6, elk_speed=0)
    saved, story = hunt.save(), hunt.play(3, elk_speed=0)
    hunt.elk.position = (6.5, 0.5)
    assert hunt.play(1, elk_speed=0)[0][1:3] == ((6.5, 0.5), True)
    abandoned = hunt.director
    hunt.load(saved, order, senses)
    assert hunt.play(3, elk_speed=0) == story
    assert abandoned is not hunt.director


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("order", [each for each in ORDERS if each not in POSSIBLE], ids="-".join)
def test_a_navigator_is_refused_before_its_brains(order, is_new):
    hunt = Hunt()
    hunt.play(4)
    with pytest.raises(SaveError, match="restore the brains first"):
        (Hunt() if is_new else hunt).load(hunt.save(), order)


def test_a_navigator_is_refused_with_no_brains_and_once_they_have_ticked():
    hunt = Hunt()
    hunt.play(4)
    hunt.load(saved := hunt.save(), ["senses", "brains"])
    hunt.play(1)
    for brains in ([], hunt.director.brains):
        with pytest.raises(SaveError, match="restore the brains first"):
            hunt.navigator.restore(saved["moves"], brains, decode=hunt.things.get)
