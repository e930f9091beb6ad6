"""An expression that cannot be parsed gets the fix that its author most likely needs."""

import json
import random

import pytest

from cunning import DefinitionError, loads

INPUTS = {"sees_player": "bool", "alert": "bool", "distance": "float", "health": "float", "foe": "object"}


def faults(text):
    try:
        loads(json.dumps({"inputs": INPUTS, "root": {"condition": text}}), functions={"near": lambda *_: 1})
    except DefinitionError as error:
        return [fault.message for fault in error.faults]
    return []


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("sees player", "sees_player"),
        ("not Sees Player", "not sees_player"),
        ("can see player", "sees_player"),
        ("sees_player alert", "sees_player and alert"),
        ("near foe", "near(foe)"),
        ("distance < 2m", "distance < 2"),
        ("distance < 2.5 meters and sees player", "distance < 2.5 and sees_player"),
        ("elapsed > 500ms", "elapsed > 0.5"),
        ("elapsed > 2 min", "elapsed > 120"),
        ("foe.angle < 90\u00b0", "foe.angle < 90"),
        ("health < 20% or alert", "health < 20 or alert"),
        ("2distance > 3", "2 * distance > 3"),
        ("if health is less than 20", "health < 20"),
        ("health \u2265 20", "health >= 20"),
        ("health > 1 and < 5", "health > 1 and health < 5"),
        ("health between 1 and 5", "1 <= health <= 5"),
        ("health < 20 distance > 3", "health < 20 and distance > 3"),
        ("foe's health < 3", "foe.health < 3"),
        ("foe.mood == 'very sad 2m' and sees player", "foe.mood == 'very sad 2m' and sees_player"),
    ],
)
def test_the_fix_is_offered_and_loads(typed, meant):
    (fault,) = faults(typed)
    assert fault.endswith(f'did you mean "{meant}"?')
    assert faults(meant) == []


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("health <", 'something must follow "<"'),
        ("health < = 3", "no space inside"),
        ("alert and", 'something must follow "and"'),
        ("< 20", 'something must come before "<"'),
        ("is_in Chase", 'is_in("Chase")'),
        ("health @@ 3", 'it goes wrong at "@ 3"'),
    ],
)
def test_with_no_sure_fix_the_place_is_named(typed, advice):
    assert advice in faults(typed)[0]


def test_no_jumble_of_words_gets_pythons_own_complaint():
    chance, words = (
        random.Random(1),
        [*INPUTS, "2", "3m", "<", "and", "is", "%", ".", "foe's", "below", "1e3x"],
    )
    for _ in range(300):
        typed = " ".join(chance.choices(words, k=chance.randint(2, 5)))
        assert "invalid syntax" not in str(faults(typed)), typed
