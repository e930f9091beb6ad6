"""Messages keep their order, and no flood of them lasts."""

from types import SimpleNamespace

import pytest

from cunning import SUCCEEDED, Action, Archetype, Brain, Director, StepLimitError, loads
from cunning.navigation import Grid, GridNavigator
from fixtures.cast import Npc, asset, run, through_json


class Overhear(Action):
    def start(self, ctx):
        ctx.listen("*")

    def on_message(self, ctx, message):
        ctx.agent.write(message.name)


@pytest.mark.parametrize("fps", [7, 30, 50, 60, 144, 240])
@pytest.mark.parametrize("every", [1, 4])
def test_messages_that_fall_due_together_arrive_in_the_order_sent(fps, every):
    director = Director()
    brain = director.spawn(Archetype("Ear", Overhear()), Npc(), every=every)
    for second in range(6):
        brain.send(str(second), delay=6 - second)
        run(director, fps, 1 / fps)
    brain.send("6")
    run(director, every, 1 / fps)
    assert brain.agent.diary == list("0123456")


def test_a_delay_counts_from_the_frame_whoever_is_ticked_first():
    director = Director()
    ears = [director.spawn(Archetype("Ear", Overhear()), Npc())]
    director.spawn(asset("root: [{broadcast: {name: Boom, delay: 2}}, work]"), Npc())
    ears.append(director.spawn(Archetype("Ear", Overhear()), Npc()))
    heard = []
    for _ in range(3):
        run(director)
        heard.append([len(ear.agent.diary) for ear in ears])
    assert heard == [[0, 0], [0, 0], [1, 1]]


def test_a_message_to_a_removed_npc_is_dropped_also_after_a_load():
    director, victim = Director(), SimpleNamespace()
    attacker = asset(
        "{name: A, inputs: {foe: object}, root: [{send: {name: Hit, to: =foe}}, {note: {text: hit}}]}"
    )
    director.remove(director.spawn(loads("root: {wait: 9}"), victim))
    npc = director.spawn(attacker, Npc(foe=victim)).agent
    run(director)
    run(Director.restore(attacker, through_json(director.save(encode=id)), decode=lambda _: npc))
    assert npc.diary == ["hit", "hit"]
    npc.foe = "a slip"
    with pytest.raises(LookupError, match="cannot send to 'a slip'"):
        run(director)


def relay(*pairs, more=""):
    transitions = ", ".join(f"{{on: {on}, do: [{{broadcast: {{name: {to}{more}}}}}]}}" for on, to in pairs)
    return loads(f"root: {{machine: {{states: {{Guard: {{transitions: [{transitions}]}}}}}}}}")


class Shout(Overhear):
    def on_message(self, ctx, message):
        ctx.world.broadcast("Alarm")


@pytest.mark.parametrize(
    ("guard", "count", "cycle"),
    [
        (relay(("Alarm", "Alarm")), 5, "Alarm -> Alarm"),
        (relay(("Alarm", "Alarm")), 40, "Alarm -> Alarm"),
        (relay(("Alarm", "Alarm"), more=", delay: 2"), 5, "Alarm -> Alarm"),
        (relay(("Alarm", "Help"), ("Help", "Alarm")), 5, "(Help -> )?Alarm -> Help"),
        (Archetype("Crier", Shout()), 4, "Alarm -> Alarm"),
    ],
)
def test_an_echo_ends_with_an_error_that_names_it(guard, count, cycle):
    errors = []
    director = Director(on_error=lambda brain, error: errors.append(error))
    director.world = director
    brains = [director.spawn(guard, Npc()) for _ in range(count)]
    brains[0].send("Alarm")
    run(director, 24)
    assert [brain.cancel("Alarm") + brain.cancel("Help") for brain in brains] == [0] * count
    assert len(errors) == 1
    with pytest.raises(StepLimitError, match=f"{cycle}.* are an echo"):
        raise errors[0]


def test_an_echo_ends_among_brains_that_have_no_director():
    text = (
        "{inputs: {pal: object}, root: {machine: {states: {S: {transitions: [{on: Hi, do: [HI, HI, HI]}]}}}}}"
    )
    chatter, errors = loads(text.replace("HI", "{send: {name: Hi, to: =pal}}")), []
    ann, bob = (Brain(chatter, Npc(), on_error=lambda _, error: errors.append(error)) for _ in range(2))
    ann.agent.pal, bob.agent.pal = bob, ann
    ann.send("Hi")
    for _ in range(12):
        run(ann)
        run(bob)
    assert (len(errors), ann.cancel("Hi"), bob.cancel("Hi")) == (1, 0, 0)


def test_a_steady_exchange_and_a_rumor_that_is_passed_on_once_are_no_echo():
    director = Director()
    gossip = "{states: {Calm: {transitions: [{to: Told, on: Alarm, do: [{broadcast: Alarm}]}]}, Told: {}}}"
    villagers = [director.spawn(loads(f"root: {{machine: {gossip}}}")) for _ in range(60)]
    players = [
        director.spawn(relay(("Ball", "Ball"), more=", group: court"), group="court") for _ in range(2)
    ]
    villagers[0].send("Alarm")
    for _ in range(50):
        players[0].send("Ball")
    run(director, 300)
    assert {villager.active for villager in villagers} == {("Told",)}
    assert sum(player.cancel("Ball") for player in players) == 50


def test_a_full_queue_still_takes_the_news_that_a_move_has_arrived():
    navigator, npc = GridNavigator(Grid([[True] * 3]), speed=10), {"position": (0.5, 0.5)}
    brain = Brain(loads("root: {move_to: {target: [2.5, 0.5]}}"), npc, navigator=navigator)
    run(brain)
    for _ in range(10_001):
        brain.send("Noise", delay=99)
    navigator.update(1)
    for _ in range(5):
        brain.send("MoveFinished", request=1)
    assert [m["value"][0] for m in brain.save()["queued"][9_999:]] == ["Noise", "MoveFinished"]
    assert brain.tick(1) is SUCCEEDED


class ShoutLater(Overhear):
    heard = 0

    def on_message(self, ctx, message):
        self.heard += 1

    def update(self, ctx):
        ctx.agent.heard, self.heard = self.heard, 0
        for _ in range(ctx.agent.heard):
            ctx.world.broadcast("Alarm")


@pytest.mark.parametrize("guards", [2, 5])
def test_an_echo_that_is_passed_on_in_updates_ends_too(guards):
    errors = []
    director = Director(on_error=lambda _, error: errors.append(error))
    director.world, archetype = director, Archetype("Guard", ShoutLater())
    brains = [director.spawn(archetype, SimpleNamespace()) for _ in range(guards)]
    brains[0].send("Alarm")
    run(director, 25)
    assert [brain.agent.heard for brain in brains] == [0] * guards
    assert {type(error) for error in errors} == {StepLimitError}
    assert "Alarm -> Alarm" in str(errors[0])
