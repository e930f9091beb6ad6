"""A brain that only waits is not updated, and does just what it would do if it were."""

import json
import logging
import random
from collections import Counter
from types import SimpleNamespace

import pytest

from cunning import RUNNING, SUCCEEDED, Action, Brain, Director, MoveTo, Wait, action, loads
from cunning.runtime.core.run import Run
from cunning.runtime.core.ticking import Runner
from cunning.runtime.tooling import state_of
from cunning.runtime.trees.composites import OneChildRun
from cunning.runtime.trees.leaves import WaitRun
from support.random_actions import ACTIONS, FUNCTIONS, MESSAGES, Npc, note
from support.random_brains import INPUTS, Author

DT = 1 / 60
SECONDS = (0.05, 0.3, 0.5, 1, 2.5, "=random(0.1, 2)", "=count % 2 + 0.2")


class Listen(Action):
    """Has no update."""

    label: str
    hears: str

    def start(self, ctx):
        ctx.listen(self.hears)

    def on_message(self, ctx, message):
        note(ctx, "hear", self.label, (ctx.now, ctx.dt, ctx.elapsed))
        return ctx.random.random() < 0.7

    def stop(self, ctx, reason):
        note(ctx, "stop", self.label, (ctx.now, reason.name))


@action(restartable=True)
def nap(ctx, label: str):
    for _ in range(2):
        yield Wait(0.4)
        note(ctx, "woke", label, ctx.elapsed)
        yield


def asked(ctx):
    """A guard that shows each poll, and draws a number in it."""
    note(ctx, "asked", "", ctx.now)
    return ctx.random.random() < 0.05


class WaitingAuthor(Author):
    def guard(self):
        return self.random.choice(("asked()", "asked()", "alert", "near > 0.8", "elapsed > 0.7"))

    def leaf(self, label, depth=0):
        if self.maybe(0.12):
            return super().leaf(label)
        wait, name = {"wait": {"seconds": self.random.choice(SECONDS)}}, self.random.choice(MESSAGES)
        listen = {"listen": {"label": label, "hears": name}}
        claim = {"claim": {"token": "hands", "do": wait, **self.some(priority=(0.7, 1, 2, 3))}}
        return self.random.choice((wait, wait, {"wait_for": name}, listen, claim, {"nap": {"label": label}}))

    def utility(self, label, depth):
        rates = ({"ticks": 7}, {"seconds": 0.25}, {"seconds": 0.5}, {"ticks": "=count % 3 + 5"}, "never")
        return {"utility": super().utility(label, depth)["utility"] | self.some(every=(0.8, *rates))}

    def transition(self, label, near, paths):
        transition = super().transition(label, near, paths)
        if transition.keys() & {"on", "after", "done"} or self.maybe(0.25):
            return transition
        return transition | {"after": self.random.choice(SECONDS), **self.some(done=(0.2, True))}


def waiting_archetype(seed, edition=0):
    author = WaitingAuthor(random.Random(seed), True, {"faults": 0.02, "controls": 0.01})
    root = author.random.choice((author.machine, author.utility, author.node))("r", 2 + seed % 2)
    text = json.dumps({"name": "Random", "inputs": INPUTS, "blackboard": {"count": 0}, "root": root})
    return loads(
        text.replace(": 2.5", ": 0.7") if edition else text,
        actions=ACTIONS | {"listen": Listen, "nap": nap},
        functions=FUNCTIONS | {"asked": asked},
    )


class Watcher:
    def __init__(self, story):
        self.note = lambda kind, owner, values: story.append((kind, owner))
        self.read = lambda text, value, is_input: story.append(text)
        self.saw = self.step_ended = lambda *_: None


def story_of(seed, editions, tally):
    """All that can be seen of three brains, in a game that now and then does anything to them."""
    chance, story, npcs = random.Random(seed), [], [Npc() for _ in range(3)]
    options = {"on_error": lambda _, error: story.append(repr(error)), "clock": lambda: 0.0}
    director, edition, watched = Director(seed, **options), editions[0], None
    for npc in npcs:
        director.spawn(edition, npc)
        director.tick(chance.choice((0.0, DT, 0.37)))
    step = chance.choice((DT, 0.05, 0.1, None))

    def save():
        return director.save(encode=lambda npc: [each is npc for each in npcs].index(True), exact=False)

    for _ in range(200):
        brain, draw = chance.choice(director.brains), chance.randrange(300)
        npc = brain.agent
        npc.near, npc.hurt, npc.alert = chance.random(), chance.random(), chance.random() < 0.2
        npc.things = chance.sample((1, 2, 3), 2)
        if draw < 30:
            brain.send(chance.choice(MESSAGES), delay=chance.choice((0, 0, 0.5)))
        elif draw < 40:
            getattr(brain, chance.choice(("replan", "restart", "stop", "pause", *["start", "resume"] * 3)))()
        elif draw < 43:
            brain.cancel(chance.choice(MESSAGES))
        elif draw < 46:
            director.set_rate(brain, chance.choice((1, 1, 3)))
        elif draw < 48:
            director.budget = chance.choice((None, None, 0, 5))
        elif draw < 52:
            story.append(brain.turn() if draw == 48 else brain.tick(chance.choice((0.1, 1, 150.0))))
        elif draw < 54:
            director.reload(edition := chance.choice(editions))
        elif draw < 56:
            director, watched = Director.restore(edition, save(), decode=npcs.__getitem__, **options), None
        elif draw < 58 and watched is None:
            watched = brain, Watcher(story)
            state_of(brain).observe(watched[1], is_added=True)
        elif draw < 80 and watched is not None:
            state_of(watched[0]).observe(watched[1], is_added=False)
            watched = None
        elif draw >= 290:
            story.append(json.dumps(save()))
        director.tick(step or chance.random() / 10)
        for brain in director.brains:
            state = state_of(brain)
            story.append((brain.active, brain.now, state.dt, state.tick_number, list(brain.agent.journal)))
            brain.agent.journal.clear()
            tally["awake" if not state.rest.began_in else "polls" if state.rest.polls else "rests"] += 1
    return story


def compare(seed, tally):
    editions = [waiting_archetype(seed), waiting_archetype(seed, edition=1)]
    resting = story_of(seed, editions, tally)
    for edition in editions:
        edition._warned.clear()  # A warning about a lock reads the lock again.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Runner, "try_to_rest", lambda brain: None)
        assert story_of(seed, editions, Counter()) == resting, seed


def test_random_brains_do_the_same_whether_or_not_they_rest():
    tally = Counter()
    for seed in range(40):
        compare(seed, tally)
    assert tally["rests"] > tally.total() / 5
    assert tally["polls"] > tally.total() / 100


@pytest.fixture
def updates(monkeypatch):
    """The ticks in which a `wait` was updated."""
    seen, update = [], WaitRun.update
    monkeypatch.setattr(WaitRun, "update", lambda run: seen.append(run.brain.tick_number) or update(run))
    return seen


@pytest.mark.parametrize("has_director", [False, True])
@pytest.mark.parametrize(
    "root",
    [
        "{wait: 5}",
        "{parallel: [{wait: 5}, {wait_for: Go}]}",
        "{timeout: {seconds: 9, do: {claim: {token: bed, do: [{wait: 5}]}}}}",
        "{machine: {states: {A: {do: {wait: 5}, transitions: [{to: B, on: Go}, {to: B, after: 9}]}, B: {}}}}",
        "{machine: {states: {A: {do: {wait: 5}, transitions: [{to: B, when: elapsed > 9}]}, B: {}}}}",
        "{utility: {every: {seconds: 2}, behaviors: {A: {do: {wait: 5}}}}}",
        "{utility: {behaviors: {A: {uninterruptible: true, do: {wait: 5}}}}}",
    ],
)
def test_a_wait_is_left_alone_until_the_very_tick_in_which_it_is_due(root, has_director, updates):
    archetype = loads(f"root: {root}")
    host = Director() if has_director else Brain(archetype)
    brain = host.spawn(archetype) if has_director else host
    for _ in range(300):
        host.tick(DT)
    assert len(updates) < 10
    assert updates[-1] == 300
    assert brain.now == pytest.approx(5)


def test_a_message_wakes_the_activities_of_a_machine_that_goes_on_polling():
    archetype = loads("""
        blackboard: {ended: false}
        root:
          machine:
            states:
              A:
                do: [{wait_for: Go}, {wait: 0.5}, {set: {ended: true}}]
                transitions: [{to: B, when: elapsed > 9}]
              B: {}
    """)
    brain = Brain(archetype)
    for _ in range(10):
        brain.tick(DT)
    assert state_of(brain).rest.polls
    brain.send("Go")
    for _ in range(31):
        brain.tick(DT)
    assert brain.blackboard["ended"]


def test_a_run_with_an_update_of_its_own_does_not_inherit_leave_to_rest():
    class Blink(OneChildRun):
        def update(self):
            return RUNNING

    assert Blink.can_rest is Run.can_rest


def test_a_move_rests_unless_a_subclass_has_an_update():
    class Strut(MoveTo):
        def update(self, ctx):
            ctx.agent.append(ctx.now)

    navigator = SimpleNamespace(begin_move=lambda *_: None)
    plain, strutting = (
        Brain(loads(f"root: {{{word}: {{target: [1, 1]}}}}", actions=[Strut]), [], navigator=navigator)
        for word in ("move_to", "strut")
    )
    for _ in range(100):
        plain.tick(DT)
        strutting.tick(DT)
    assert state_of(plain).rest.began_in
    assert len(strutting.agent) == 100


def test_setting_the_clock_of_a_resting_brain_counts_at_once():
    brain = Brain(loads("root: {wait: 5}"))
    for _ in range(10):
        brain.tick(DT)
    brain.now = 5.0
    assert brain.tick(DT) is SUCCEEDED


def test_a_frame_that_ctrl_c_cuts_short_costs_a_resting_brain_no_time():
    def work(ctx):
        if ctx.now == 10:
            raise KeyboardInterrupt
        return RUNNING

    director = Director()
    director.spawn(loads("root: work", actions=[work]))
    sleeper = director.spawn(loads("root: {wait: 99}"))
    for _ in range(9):
        director.tick(1.0)
    with pytest.raises(KeyboardInterrupt):
        director.tick(1.0)
    director.tick(1.0)
    assert sleeper.now == 11


def test_a_debug_log_that_is_turned_on_late_tells_of_a_lock(caplog):
    brain = Brain(loads("root: {utility: {behaviors: {A: {uninterruptible: true, do: {wait: 99}}}}}"))
    for _ in range(10):
        brain.tick(DT)
    caplog.set_level(logging.DEBUG, "cunning")
    for _ in range(130):
        brain.tick(DT)
    assert "does not reconsider" in caplog.text
