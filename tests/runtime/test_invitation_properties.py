"""Villages in which anything may happen at any moment, and nobody is left talking alone."""

import functools
import json
import random

import pytest

from cunning import FAILED, SUCCEEDED, Action, Director, loads
from cunning.runtime.tooling import runs_of

SEEDS = range(30)
DT = 0.1
INVITE = "{invite: {name: Chat, to: =friend, into: partner, timeout: TIMEOUT, do: TALK}}"
ACCEPT = "{accept: {name: Chat, into: partner, do: TALK}}"
ROOTS = {
    "Chooser": """
  utility:
    every: {ticks: 3}
    behaviors:
      Flee: {when: flees, weight: 2, force: true, do: {wait: 0.2}}
      Answer: {for_each: 'invitations("Chat")', uninterruptible: busy, do: ACCEPT}
      Ask: {when: friend != null, weight: 0.5, do: INVITE}
      Idle: {weight: 0.1, do: {wait: 5}}
""",
    "Switcher": """
  machine:
    any: [{to: Flee, when: flees, force: true}]
    states:
      Idle: {transitions: [{to: Answer, on: Chat}, {to: Ask, when: friend != null, after: 0.2}]}
      Ask: {do: INVITE, transitions: [{to: Idle, done: true}, {to: Answer, on: Chat, when: not busy}]}
      Answer: {do: ACCEPT, uninterruptible: busy, transitions: [{to: Idle, done: true}]}
      Flee: {transitions: [{to: Idle, when: not flees}]}
""",
    "Tree": """
  reactive_selector:
    - [{condition: flees}, {wait: 0.1}]
    - timeout: {seconds: 1.5, do: ACCEPT}
    - reactive_sequence: [{condition: friend != null}, INVITE]
    - wait: 0.3
""",
}
EDITS = {
    "none": {},
    "tuned": {"TIMEOUT": "0.3"},
    "new child": {"TALK": "[talk]"},
    "no invite": {"INVITE": "{wait: 0.5}"},
    "no accept": {"ACCEPT": "{wait: 0.1}"},
}


class Npc:
    def __init__(self, name):
        self.name, self.friend, self.ends = name, None, None
        self.flees = self.busy = self.vanishes = False


class Talk(Action):
    def start(self, ctx):
        ctx.world.started(ctx.agent, ctx.blackboard["partner"])

    def update(self, ctx):
        if ctx.agent.vanishes:
            ctx.world.director.remove(ctx.brain)
        if ctx.agent.ends == "raises":
            raise KeyError("lost for words")
        return ctx.agent.ends

    def stop(self, ctx, reason):
        ctx.world.stopped(ctx.agent)


@functools.cache
def edition(name, edit):
    text = ROOTS[name]
    for word, usual in {"INVITE": INVITE, "ACCEPT": ACCEPT, "TALK": "talk", "TIMEOUT": "1"}.items():
        text = text.replace(word, EDITS[edit].get(word, usual))
    head = "inputs: {friend: object, flees: bool, busy: bool}\nblackboard: {partner: null}"
    return loads(f"cunning: 1\nname: {name}\n{head}\nroot:{text}", actions={"talk": Talk})


class Village:
    """The game's own dice are the same whether or not it `saves`, and in whatever `order` it spawns."""

    def __init__(self, seed, size=6, *, saves=False, order=sorted, is_harsh=True):
        self.dice, self.saves, self.is_harsh = random.Random(seed), saves, is_harsh
        self.npcs = {name: Npc(name) for name in "abcdef"[:size]}
        self.partners, self.diary, self.frame, self.restarting = {}, [], 0, set()
        self.editions = {name: edition(name, "none") for name in ROOTS}
        self.options = {"world": self, "on_error": self.on_error}
        self.director = Director(0, **self.options)
        kinds = {name: self.dice.choice(list(ROOTS)) for name in self.npcs}
        for name in order(self.npcs):
            self.director.spawn(self.editions[kinds[name]], self.npcs[name], name, offset=0)

    def on_error(self, brain, error):
        assert isinstance(error, KeyError), repr(error)

    def started(self, npc, partner):
        assert npc.name not in self.partners
        self.partners[npc.name] = partner.name
        self.diary.append((self.frame, npc.name, partner.name))

    def stopped(self, npc):
        del self.partners[npc.name]
        self.diary.append((self.frame, npc.name, ""))

    def play(self, frames=150):
        for self.frame in range(1, frames + 1):
            for npc in self.npcs.values():
                self.stir(npc)
            if self.dice.random() < 0.04:
                self.reload()
            if self.dice.random() < 0.15 and self.saves:
                self.save_and_load()
            self.check()
            before, committed = dict(self.partners), self.committed()
            mark = len(self.diary)
            self.director.tick(DT)
            self.restarting = {name for name in self.restarting if self.is_paused(name)}
            self.check()
            for _, name, partner in self.diary[mark:]:
                is_committed = (name, partner) in committed and (partner, name) in committed
                assert not partner or is_committed, (self.frame, name, before)
        return self

    def save_and_load(self):
        saved = json.loads(json.dumps(self.director.save(encode=lambda npc: npc.name)))
        self.director = Director.restore(self.editions, saved, decode=self.npcs.get, **self.options)

    def is_paused(self, name):
        brain = self.director.brain_of(self.npcs[name])
        return brain is not None and brain.paused

    def committed(self):
        waits = [(b.name, run.waits_for() or {}) for b in self.director.brains for run in runs_of(b)]
        return {(name, w["partner"].name) for name, w in waits if w.get("phase") in ("committed", "together")}

    def check(self):
        for name, partner in self.partners.items():
            assert self.partners.get(partner) == name or partner in self.restarting, (self.frame, name)

    def reload(self):
        name, edit = self.dice.choice(list(ROOTS)), self.dice.choice(["none", *EDITS])
        self.editions[name], before = edition(name, edit), set(self.partners)
        self.director.reload(self.editions[name])
        # An edited child begins again in the next tick.
        self.restarting |= before - set(self.partners)

    def stir(self, npc):
        dice, brain = self.dice, self.director.brain_of(npc)
        roll, rate = dice.random(), dice.choice([1, 1, 2, 5])
        if dice.random() < 0.15:
            npc.friend = dice.choice([None, None, *self.npcs.values()])
        npc.flees, npc.busy = dice.random() < 0.02, dice.random() < 0.7
        npc.ends = dice.choice([SUCCEEDED, SUCCEEDED, FAILED, "raises", *[None] * 40])
        npc.vanishes = dice.random() < 0.004 and self.is_harsh
        if brain is None:
            if roll < 0.2:
                self.director.spawn(self.editions["Chooser"], npc, npc.name, offset=0)
        elif roll < 0.005:
            self.director.remove(brain)
        elif roll < 0.04:
            [brain.replan, brain.stop, brain.restart, brain.pause][int(roll * 1000) % 4]()
        elif roll < 0.06 and self.is_harsh:
            self.director.set_rate(brain, rate)
        elif roll < 0.3:
            brain.resume(), brain.start()


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_nobody_talks_alone_and_a_save_changes_nothing(seed):
    plain, saved = Village(seed).play(), Village(seed, saves=True).play()
    assert len(plain.diary) > 20
    assert saved.diary == plain.diary


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_the_order_of_ticking_makes_no_difference_to_two(seed):
    """With more, it breaks the tie between those who ask in one frame."""
    forward, backward = (Village(seed, 2, order=order, is_harsh=False).play() for order in (list, reversed))
    assert forward.diary
    assert sorted(forward.diary) == sorted(backward.diary)


def calm_frames(village, count):
    for _ in range(count):
        if village.dice.random() < 0.3:
            village.save_and_load()
        if village.dice.random() < 0.2:
            name = village.dice.choice(list(ROOTS))
            village.editions[name] = edition(name, village.dice.choice(["none", "tuned"]))
            village.director.reload(village.editions[name])
        village.director.tick(DT)
        village.check()


def calm_village(seed, size):
    village = Village(seed, size, order=lambda names: random.Random(seed).sample(list(names), size))
    calm_frames(village, 3)
    return village


@pytest.mark.parametrize("seed", SEEDS)
def test_two_who_ask_each_other_meet(seed):
    village = calm_village(seed, 2)
    a, b = village.npcs.values()
    a.friend = b
    calm_frames(village, village.dice.choice([0, 0, 1, 2]))
    b.friend = a
    calm_frames(village, 12)
    assert village.partners == {"a": "b", "b": "a"}


@pytest.mark.parametrize("seed", SEEDS)
def test_of_two_who_ask_one_exactly_one_is_accepted(seed):
    village = calm_village(seed, 3)
    a, b, c = village.npcs.values()
    a.friend = b.friend = c
    c.busy = True
    calm_frames(village, 12)
    assert sorted(village.partners) in (["a", "c"], ["b", "c"])
