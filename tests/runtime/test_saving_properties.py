"""Saves, reloads and turns over random brains. Each property takes a seed, so a failure can be replayed."""

import copy
import json
import random

import pytest

import cunning
from cunning import Brain, DefinitionError, Director, SaveError, StepLimitError
from fixtures.cast import through_json
from support.invariants import (
    is_step,
    nothing_is_updated_or_listens_after_its_stop,
    one_child_is_active_in_each_layer,
    starts_and_stops_pair_up_innermost_first,
)
from support.random_actions import ACTIONS, FUNCTIONS
from support.random_brains import InjectedError, Npc, random_archetype, random_asset, random_frames


def load(asset, actions=ACTIONS):
    return cunning.loads(json.dumps(asset), actions=actions, functions=FUNCTIONS)


class Life:
    """One NPC through frames, saves and reloads, in the shape that the invariants read."""

    def __init__(self, archetype, seed):
        self.errors, self.trail, self.changes = [], [], []
        self.options = {
            "on_error": lambda brain, error: self.errors.append(error),
            "on_change": lambda brain, old, new: self.changes.append((old, new)),
        }
        self.brain = Brain(archetype, Npc(), seed=seed, offset=seed % 7, **self.options)
        self.journal = self.brain.agent.journal

    def play(self, frame):
        self.trail.append((frame.play(self.brain), self.brain.active, dict(self.brain.blackboard)))

    def restore(self, archetype):
        self.brain = Brain.restore(
            archetype, self.brain.agent, through_json(self.brain.save()), **self.options
        )

    @property
    def story(self):
        return self.journal, self.trail, self.changes, [str(error) for error in self.errors]

    def check_errors(self):
        for error in self.errors:
            if not isinstance(error, InjectedError | StepLimitError):
                raise error


def mischief(seed):
    return {"faults": 0.05, "controls": 0.03} if seed % 3 == 0 else {}


def frames_of(seed, count=30):
    return random_frames(seed, count, controls=seed % 2 == 0, jinxes=seed % 5 == 0)


@pytest.mark.parametrize("seed", [*range(16), 88, 102, 142])
def test_a_brain_restored_at_every_tick_lives_the_life_of_one_never_saved(seed):
    archetype = random_archetype(seed, savable=True, **mischief(seed))
    unbroken, broken = Life(archetype, seed), Life(archetype, seed)
    for frame in frames_of(seed):
        broken.restore(archetype)
        unbroken.play(frame)
        broken.play(frame)
        assert broken.story == unbroken.story


@pytest.mark.parametrize("seed", [*range(12), 333])
def test_reloading_an_unchanged_definition_at_every_tick_changes_nothing(seed):
    editions = [random_archetype(seed, **mischief(seed)) for _ in range(2)]
    left_alone, reloaded = Life(editions[0], seed), Life(editions[0], seed)
    for index, frame in enumerate(frames_of(seed), 1):
        reloaded.brain.reload(editions[index % 2])
        left_alone.play(frame)
        reloaded.play(frame)
        assert reloaded.story == left_alone.story


def places(data):
    """Every (container, key) in plain data."""
    for key in list(data) if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], dict | list):
            yield from places(data[key])


def edit(asset, chance):
    """Return the asset after one change that a designer might make, and its archetype."""
    while True:
        edited = json.loads(json.dumps(asset))
        holder, key = chance.choice(list(places(edited["root"])))
        value, way = holder[key], chance.randrange(3)
        if way == 0 and key != "label":
            del holder[key]
        elif isinstance(value, bool):
            holder[key] = not value
        elif isinstance(value, int | float):
            holder[key] = value + 1 if isinstance(value, int) else value / 2
        elif isinstance(value, list):
            value.insert(0, value.pop() if value and way == 1 else {"log": {"text": "new"}})
        elif key in ("states", "behaviors"):
            holder[key] = dict(reversed(value.items()))
        elif key == "do":
            holder[key] = chance.choice(([value], {"invert": {"do": value}}, {"wait": 0.3}))
        elif isinstance(value, dict) and "states" in value:
            value["parallel"] = not value.get("parallel")
        else:
            continue
        try:
            return edited, load(edited)
        except DefinitionError:
            continue


def pairs_up(journal):
    """Labels lose their nesting across editions, so only the count of starts and stops is checked."""
    running = []
    for event, label, _ in journal:
        if event == "start":
            running.append(label)
        elif event == "stop":
            assert label in running, f"{label} stops, but is not running"
            running.remove(label)
        elif event in ("update", "hear", "reply"):
            assert label in running, f"{event} {label}, which is not running"
    assert running == []


def editions(seed, **options):
    """Three later editions of a random asset: edits of it or, for odd seeds, wholly different ones."""
    chance, asset = random.Random(seed), random_asset(seed, **options)
    for _ in range(3):
        if seed % 2:
            yield random_archetype(chance.randrange(10**6), **options)
        else:
            asset, archetype = edit(asset, chance)
            yield archetype


@pytest.mark.parametrize("seed", range(12))
def test_a_brain_stays_valid_whatever_it_is_reloaded_with(seed):
    life, frames = Life(random_archetype(seed, **mischief(seed)), seed), frames_of(seed // 2, 24)
    for index, archetype in enumerate(editions(seed, **mischief(seed))):
        for frame in frames[index * 8 : index * 8 + 4]:
            life.play(frame)
        life.brain.reload(archetype)
        life.trail = [(None, life.brain.active, None)]
        for frame in frames[index * 8 + 4 : index * 8 + 8]:
            life.play(frame)
        life.check_errors()
        one_child_is_active_in_each_layer(life)
    # An exit may answer the stop with a restart.
    while life.brain.save(exact=False)["mode"] != "stopped":
        life.brain.stop()
    life.check_errors()
    pairs_up(life.journal)


@pytest.mark.parametrize("seed", range(12))
def test_a_save_opens_in_any_later_edition(seed):
    life, frames = Life(random_archetype(seed, savable=True), seed), frames_of(seed // 2, 24)
    for index, archetype in enumerate(editions(seed, savable=True)):
        for frame in frames[index * 8 : index * 8 + 4]:
            life.play(frame)
        life.restore(archetype)
        life.trail = [(None, life.brain.active, None)]
        for frame in frames[index * 8 + 4 : index * 8 + 8]:
            life.play(frame)
        life.check_errors()
        one_child_is_active_in_each_layer(life)


JUNK = (None, True, -1, 0, 7, 10**30, 0.5, -1e308, "", "junk", [], [[]], [1, 2], {}, {"junk": 1})


def damage(saved, chance):
    saved = copy.deepcopy(saved)
    spots = list(places(saved))
    (holder, key), (other, other_key) = chance.choice(spots), chance.choice(spots)
    way = chance.randrange(5)
    if way == 0:
        del holder[key]
    elif way == 1:
        holder[key] = copy.deepcopy(other[other_key])
    elif way == 2 and isinstance(holder, list):
        holder.append(copy.deepcopy(holder[key]))
    else:
        holder[key] = copy.deepcopy(chance.choice(JUNK))
    return saved


def is_the_games_own(error):
    """Damage to the game's own data (a blackboard value, an action's field) fails the game's own code."""
    trace = error.__traceback__
    while trace is not None and trace.tb_next is not None:
        trace = trace.tb_next
    return isinstance(error, InjectedError | StepLimitError) or (
        trace is not None and trace.tb_frame.f_globals.get("__name__") == "support.random_actions"
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_save_is_refused_or_gives_a_brain_that_works(seed):
    archetype, frames, chance = random_archetype(seed, savable=True), frames_of(seed, 14), random.Random(seed)
    life = Life(archetype, seed)
    for frame in frames[:8]:
        life.play(frame)
    saved = through_json(life.brain.save())
    for _ in range(25):
        npc, damaged = Npc(), damage(saved, chance)
        try:
            brain = Brain.restore(archetype, npc, damaged, **life.options)
        except SaveError:
            assert npc.journal == []
            continue
        brain.blackboard["count"] = 0
        for frame in frames[8:]:
            frame.play(brain)
        through_json(brain.save())
        brain.stop()
        assert brain.active == ()
        for error in life.errors:
            if not is_the_games_own(error):
                raise error


class Battle:
    """A director whose members share tokens and groups, tick at several rates, and come and go."""

    def __init__(self, archetypes, seed):
        self.archetypes, self.chance = archetypes, random.Random(seed)
        self.npcs, self.errors, self.trail = [], [], []
        self.options = {"on_error": lambda brain, error: self.errors.append(error)}
        self.director = Director(seed=seed, tokens={"hands": 1 + seed % 2}, **self.options)
        for _ in range(4):
            self.spawn()

    def spawn(self):
        self.npcs.append(Npc())
        group, every = self.chance.choice(("red", ("blue", 2), None)), self.chance.choice((1, 1, 2, 3))
        self.director.spawn(self.chance.choice(self.archetypes), self.npcs[-1], group=group, every=every)

    def play(self, frame):
        director, event = self.director, self.chance.randrange(12)
        if event == 0 or not director.brains:
            self.spawn()
        elif event == 1:
            director.remove(self.chance.choice(director.brains))
        elif event == 2:
            director.set_rate(self.chance.choice(director.brains), self.chance.randint(1, 4))
        for npc in self.npcs:
            vars(npc).update(frame.inputs)
        for name, data, delay in frame.messages:
            director.broadcast(name, data, group=self.chance.choice(("red", None)), delay=delay)
        director.tick(frame.dt)
        holders = [brain.name for brain in director.holders("hands")]
        members = [(brain.name, brain.now, brain.active) for brain in director.brains]
        self.trail.append((holders, members, dict(director.blackboard("red"))))

    def save(self):
        numbers = {id(npc): number for number, npc in enumerate(self.npcs)}
        return through_json(self.director.save(encode=lambda npc: numbers[id(npc)]))

    def restore(self, saved):
        self.director = Director.restore(self.archetypes, saved, decode=self.npcs.__getitem__, **self.options)

    @property
    def story(self):
        return [npc.journal for npc in self.npcs], self.trail, [str(error) for error in self.errors]


def rivals(seed):
    """Archetypes that fight over a token around a random brain, and tell their group about it."""
    archetypes = []
    for rank in range(2):
        asset = random_asset(seed * 2 + rank, savable=True, depth=2, **mischief(seed))
        tell = [{"set": {"group.last": "=now"}}, {"broadcast": {"name": "Ping", "group": "red"}}]
        bout = {"timeout": {"seconds": 0.4, "do": [*tell, asset["root"]]}}
        claim = {"claim": {"token": "hands", "priority": rank, "wait": seed % 4 < 2, "do": bout}}
        root = [{"wait": "=random(0, 0.5)"}, claim] if seed % 5 else asset["root"]
        archetypes.append(load(asset | {"name": f"Rank {rank}", "root": root}))
    return archetypes


@pytest.mark.parametrize("seed", range(7))
def test_a_director_restored_at_every_tick_fights_the_battle_of_one_never_saved(seed):
    archetypes = rivals(seed)
    unbroken, broken = Battle(archetypes, seed), Battle(archetypes, seed)
    for frame in random_frames(seed, 25):
        broken.restore(broken.save())
        unbroken.play(frame)
        broken.play(frame)
        assert broken.story == unbroken.story


@pytest.mark.parametrize("seed", range(7))
def test_tokens_are_never_overdrawn_and_all_come_back(seed):
    battle = Battle(rivals(seed), seed)
    for frame in random_frames(seed, 30):
        battle.play(frame)
        assert len(set(battle.director.holders("hands"))) <= 1 + seed % 2
    for brain in battle.director.brains:
        battle.director.remove(brain)
    assert battle.director.holders("hands") == ()
    Life.check_errors(battle)
    for npc in battle.npcs:
        starts_and_stops_pair_up_innermost_first(npc)
        nothing_is_updated_or_listens_after_its_stop(npc)


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_save_of_a_director_is_refused_or_gives_one_that_works(seed):
    battle, frames, chance = Battle(rivals(seed), seed), random_frames(seed, 12), random.Random(seed)
    for frame in frames[:8]:
        battle.play(frame)
    saved = battle.save()
    for _ in range(25):
        try:
            battle.restore(damage(saved, chance))
        except SaveError:
            continue
        if not all(isinstance(brain.agent, Npc) for brain in battle.director.brains):
            continue
        for brain in battle.director.brains:
            brain.blackboard["count"] = 0
        for frame in frames[8:]:
            battle.play(frame)
        battle.save()
        for brain in battle.director.brains:
            battle.director.remove(brain)
        assert battle.director.holders("hands") == ()
        for error in battle.errors:
            if not is_the_games_own(error):
                raise error


class Commanding(ACTIONS["work"]):
    """Gives a command in most of its updates."""

    def update(self, ctx):
        if ctx.random.random() < 0.7:
            command = f"{self.label} {len(ctx.agent.journal)}"
            ctx.agent.journal.append(("command", self.label, command))
            ctx.command(command)
        return super().update(ctx)


def take_turn(life, frame):
    vars(life.brain.agent).update(frame.inputs)
    for name, data, delay in frame.messages:
        life.brain.send(name, data=data, delay=delay * 5)
    life.trail.append((life.brain.turn(), life.brain.active, life.brain.now))
    return life.trail[-1][0]


@pytest.mark.parametrize("seed", range(10))
def test_each_turn_gives_exactly_one_command_in_order_and_saves_do_not_disturb_that(seed):
    archetype = load(random_asset(seed, savable=True, depth=2), ACTIONS | {"work": Commanding})
    life, twin, given = Life(archetype, seed), Life(archetype, seed), []
    for number, frame in enumerate(random_frames(seed, 15), 1):
        command = take_turn(life, frame)
        commands = [detail for event, _, detail in life.journal if event == "command"]
        assert command == next(iter(commands[len(given) :]), None)
        given += [command] if command else []
        assert life.brain.now == number
        twin.restore(archetype)
        take_turn(twin, frame)
        assert twin.story == life.story
        # Only the steps of one transition, which is never left half taken, can get ahead of the turns.
        labels = [label for event, label, _ in life.journal if event == "command"]
        assert sum(not is_step(label) for label in labels[len(given) :]) == 0
    life.brain.stop()
    life.check_errors()
    starts_and_stops_pair_up_innermost_first(life)
