"""`move_to` asks a navigator for a move and waits for the answer to that request."""

import json

import pytest

from cunning import FAILED, RUNNING, SUCCEEDED, Brain, DefinitionError, MoveTo, loads
from cunning.navigation import Grid, GridNavigator
from navigation.navigation_scenes import DT, Notebook, Npc, brain_doing, navigator_over, play


@pytest.mark.parametrize(
    ("name", "failed", "status"),
    [("MoveFinished", False, SUCCEEDED), ("MoveFinished", True, FAILED), ("RepathFailed", False, FAILED)],
)
def test_the_navigators_answer_ends_the_move(name, failed, status):
    notebook = Notebook()
    brain = brain_doing(MoveTo(target=(5, 5)), Npc((0, 0)), notebook)
    assert brain.tick(DT) is RUNNING
    brain.send(name, request=notebook.moves[0], failed=failed)
    assert brain.tick(DT) is status


def test_an_interrupted_move_is_canceled_and_the_next_ignores_its_late_failure():
    archetype = loads("""
cunning: 1
name: Guard
root:
  machine:
    states:
      Patrol:
        do: {move_to: {target: [5, 5]}}
        transitions: [{to: Flee, on: Alarm}]
      Flee:
        do: {move_to: {target: [0, 9]}}
        transitions: [{to: Cornered, done: failed}, {to: Safe, done: succeeded}]
      Cornered: {}
      Safe: {}
""")
    notebook = Notebook()
    brain = Brain(archetype, Npc((0, 0)), navigator=notebook)
    brain.tick(DT)
    brain.send("Alarm")
    brain.tick(DT)
    patrol, flight = notebook.moves
    assert notebook.canceled == [patrol]
    brain.send("RepathFailed", request=patrol, failed=True)
    play(brain, 0.2)
    assert brain.active == ("Flee",)
    brain.send("MoveFinished", request=flight)
    play(brain, 0.2)
    assert brain.active == ("Safe",)


def test_a_move_to_nowhere_fails_without_asking():
    notebook = Notebook()
    assert brain_doing(MoveTo(target=None), Npc((0, 0)), notebook).tick(DT) is FAILED
    assert notebook.moves == notebook.canceled == []


def test_a_brain_without_a_navigator_is_told_how_to_get_one():
    with pytest.raises(RuntimeError, match="move_to needs a navigator: pass navigator="):
        brain_doing(MoveTo(target=(1, 1)), Npc((0, 0)), None).tick(DT)


def test_a_target_written_without_its_equals_sign_gets_a_hint():
    archetype = loads("{cunning: 1, name: A, inputs: {player: object}, root: {move_to: {target: player}}}")
    with pytest.raises(AttributeError, match='starts with "=": =player'):
        Brain(archetype, Npc((0.5, 0.5)), navigator=navigator_over("..")).tick(DT)


def test_a_move_cannot_be_a_step_of_enter():
    with pytest.raises(DefinitionError, match="move_to"):
        loads("{cunning: 1, name: A, root: {machine: {states: {S: {enter: [{move_to: {target: [1, 1]}}]}}}}}")


@pytest.mark.parametrize("frames", [1, 20, 40])
def test_a_restored_move_arrives_when_the_original_does(frames):
    archetype = loads("{cunning: 1, name: A, inputs: {player: object}, root: {move_to: {target: =player}}}")
    player = Npc((4.5, 0.5))
    brain = Brain(archetype, Npc((0.5, 0.5), player=player), navigator=navigator_over("....."))
    play(brain, frames * DT)  # after 40, the navigator's answer is in the queue
    saved = json.loads(json.dumps(brain.save(encode=lambda thing: "player")))
    twin = Npc(brain.agent.position, player=player)
    restored = Brain.restore(
        archetype, twin, saved, decode=lambda name: player, navigator=navigator_over(".....")
    )
    restored.navigator.update(0)
    (status, trail), (_, original) = play(restored), play(brain)
    assert status is SUCCEEDED
    assert [x for x, _ in trail] == pytest.approx([x for x, _ in original])


def test_a_game_that_never_updates_its_navigator_is_told_so_once(caplog):
    brain = brain_doing(MoveTo(target=(3.5, 0.5)), Npc((0.5, 0.5)), navigator_over("...."))
    for _ in range(round(3 / DT)):
        brain.tick(DT)
    assert caplog.text.count("call navigator.update(dt)") == 1


@pytest.mark.parametrize("is_updated", [True, False])
def test_a_restored_move_warns_only_if_the_new_navigator_stands_still_for_a_second(caplog, is_updated):
    walker, npc = loads("root: {move_to: {target: [39.5, 0.5]}}"), {"position": (0.5, 0.5)}
    old, new = (GridNavigator(Grid([[True] * 40]), speed=2) for _ in range(2))
    brain = Brain(walker, npc, navigator=old)
    for _ in range(59):
        brain.tick(1 / 60)
        old.update(1 / 60)
    brain = Brain.restore(walker, npc, brain.save(), navigator=new)
    for _ in range(70):
        brain.tick(1 / 60)
        if is_updated:
            new.update(1 / 60)
    assert ("has not moved" in caplog.text) is not is_updated
