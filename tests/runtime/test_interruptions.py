"""Every start gets one stop and every token comes back, whatever cuts into a tick."""

import contextlib
import inspect
import logging
import random
import sys
from pathlib import Path

import pytest

import cunning
from cunning import (
    RUNNING,
    Action,
    Archetype,
    Brain,
    Claim,
    Director,
    Machine,
    Parallel,
    Selector,
    State,
    StepLimitError,
    Transition,
    Wait,
)
from support.diary import Act, news, npc, say, tick, trip
from support.invariants import (
    nothing_is_updated_or_listens_after_its_stop,
    starts_and_stops_pair_up_innermost_first,
)
from support.random_brains import InjectedError, Npc, from_python, random_asset, random_frames

SEEDS = [*range(50), 99, 163, 310, 372]
LIBRARY = str(Path(cunning.__file__).parent)
CONTROLS = ("stop", "restart", "replan", "start", "pause", "resume", "reload", "remove")


class Game:
    """Random brains that share a token, and whose callbacks make control calls, raise, and press Ctrl-C."""

    def __init__(self, seed, *, controls=0.0, faults=0.0, presses=0.0):
        self.chance, self.errors, self.odds = random.Random(seed), [], (controls, faults, presses)
        self.frames = random_frames(seed, 25)
        assets = [random_asset(seed, plain=seed % 3 == 0), random_asset(seed + 1000, depth=2)]
        claim = {"token": "hands", "wait": True, "priority": 1, "do": assets[1]["root"]}
        assets[1] |= {"name": "Claimant", "root": {"claim": claim}}
        self.editions = [from_python(asset) for asset in (*assets, *assets)]
        self.director = Director(seed, on_error=self.on_error, on_change=lambda brain, *_: self.meddle(brain))
        self.brains = [self.director.spawn(self.editions[n % 2], Npc(meddle=self.meddle)) for n in range(3)]

    def meddle(self, brain, *, in_guard=False):
        controls, faults, presses = self.odds
        while not in_guard and self.chance.random() < controls:
            self.control(self.chance.choice((brain, brain, *self.brains)))
            controls = 0.6
        if self.chance.random() < faults:
            raise InjectedError
        if self.chance.random() < presses:
            raise KeyboardInterrupt

    def control(self, brain):
        name = self.chance.choice(CONTROLS if self.chance.random() < 0.3 else CONTROLS[:-1])
        if name == "remove":
            self.director.remove(brain)
        elif name == "reload":
            brain.reload(self.chance.choice([e for e in self.editions if e.name == brain.archetype.name]))
        elif brain in self.director.brains:
            getattr(brain, name)()

    def on_error(self, brain, error):
        self.errors.append(error)
        if self.chance.random() < self.odds[0]:
            self.director.remove(brain)
            raise error
        self.meddle(brain)

    @contextlib.contextmanager
    def surviving(self):
        try:
            yield
        except* KeyboardInterrupt:
            pass
        except* Exception as group:
            self.errors.append(group)

    def play(self, around=contextlib.nullcontext):
        for frame in self.frames:
            for brain in self.director.brains:
                vars(brain.agent).update(frame.inputs)
                for name, data, delay in frame.messages:
                    brain.send(name, data, delay=delay)
            with self.surviving(), around():
                if self.chance.random() < self.odds[0]:
                    self.control(self.chance.choice(self.brains))
                self.director.tick(frame.dt)
            assert len(self.director.holders("hands")) <= 1
            assert set(self.director.holders("hands")) <= set(self.director.brains)
        self.odds = (0, 0, 0)
        self.director.save(encode=id, exact=False)
        for brain in self.director.brains:
            with self.surviving():
                self.director.remove(brain)
        return self

    def check(self):
        for brain in self.brains:
            starts_and_stops_pair_up_innermost_first(brain.agent)
            nothing_is_updated_or_listens_after_its_stop(brain.agent)
            assert brain.active == ()
        _, others = ExceptionGroup("", [InjectedError(), *self.errors]).split((InjectedError, StepLimitError))
        if others:
            raise others
        latecomer = self.director.spawn(Archetype("Late", Claim(Wait(1), token="hands")))
        self.director.tick(0.1)
        assert self.director.holders("hands") == self.director.brains == (latecomer,)


@pytest.fixture(autouse=True)
def quiet(caplog):
    caplog.set_level(logging.ERROR, logger="cunning")


@pytest.mark.parametrize(
    "mischief",
    [
        {"presses": 0.05},
        {"controls": 0.05},
        {"controls": 0.03, "faults": 0.05},
        {"controls": 0.03, "faults": 0.03, "presses": 0.03},
    ],
    ids="+".join,
)
def test_whatever_the_games_code_does(mischief):
    for seed in SEEDS:
        with noting(seed):
            Game(seed, **mischief).play().check()


def test_wherever_ctrl_c_lands_in_the_library():
    """Python takes a signal as it calls a function, so this presses Ctrl-C at a random call of each tick."""
    for seed in SEEDS:
        game = Game(seed, controls=0.02 * (seed % 2))

        @contextlib.contextmanager
        def pressing(chance=game.chance):
            calls = [chance.randrange(1, chance.choice((30, 150, 600)))]

            def press(frame, *_):
                calls[0] -= is_the_librarys_own(frame)
                if not calls[0]:
                    raise KeyboardInterrupt

            before = sys.gettrace()
            sys.settrace(press)
            try:
                yield
            finally:
                sys.settrace(before)

        with noting(seed):
            game.play(pressing)
            for brain in game.brains:
                # A step that was about to be called is cut off like one that had been.
                brain.agent.journal = [e for e in brain.agent.journal if e[0] not in ("enter", "exit")]
            game.check()


def is_the_librarys_own(frame):
    """Leave out what an action asks of `ctx` before it has written its journal.

    Leave out generators too: one may be running because it is being collected, which swallows the press.
    """
    entry = None
    if frame.f_code.co_flags & inspect.CO_GENERATOR:
        return False
    while frame.f_code.co_filename.startswith((LIBRARY, "<cunning")):
        entry, frame = frame.f_code.co_name, frame.f_back
    return entry is not None and (entry in ("run", "halt") or frame.f_code.co_filename == __file__)


@contextlib.contextmanager
def noting(seed):
    try:
        yield
    except Exception as failure:
        failure.add_note(f"seed {seed}")
        raise


def press(ctx):
    raise KeyboardInterrupt


def test_a_transition_that_ctrl_c_cuts_into_is_finished_first():
    leaving = Transition("B", after=0.2, do=[press, say("between")])
    first = State("A", do=Act("dig"), exit=[press, say("left")], transitions=[leaving])
    brain = npc(Machine([first, State("B", enter=say("came"), do=Act("rest"))]))
    with pytest.raises(KeyboardInterrupt):
        tick(brain, times=2)
    assert news(brain) == ["start dig", "stop dig: TRANSITION", "left", "between", "came"]
    assert (brain.active, tick(brain)) == (("B",), ["start rest"])


def test_an_action_that_ctrl_c_cuts_into_begins_again_and_the_others_go_on():
    presses = [KeyboardInterrupt()]

    class Swing(Act):
        def update(self, ctx):
            if presses:
                raise presses.pop()

    brain = npc(Parallel([Act("walk"), [say("paid"), Selector([Swing("swing"), say("gave up")])]]))
    with pytest.raises(KeyboardInterrupt):
        tick(brain)
    assert news(brain) == ["start walk", "paid", "start swing", "stop swing: ERROR"]
    assert tick(brain) == ["start swing"]


def test_every_clean_up_runs_though_one_exits_the_program():
    def tidy(ctx):
        ctx.defer(lambda: ctx.agent.diary.append("first"))
        ctx.defer(sys.exit)
        return RUNNING

    brain = npc(tidy)
    tick(brain)
    with pytest.raises(SystemExit):
        brain.stop()
    assert (news(brain), brain.tick(0.1).name) == (["first"], "INTERRUPTED")


def test_a_guard_that_always_exits_the_program_cannot_hang_the_brain():
    root = Machine([State("A"), State("B")], initial=[Transition("A", when=lambda ctx: sys.exit()), "B"])
    with pytest.raises(SystemExit):
        Brain(Archetype("Quitter", root)).tick(0.1)


def test_an_on_error_that_removes_its_brain_and_raises_still_removes_it():
    def on_error(brain, error):
        director.remove(brain)
        raise error

    root = Parallel([Claim(Wait(9), token="attack"), Selector([trip("one"), trip("two"), Wait(9)])])
    director = Director(on_error=on_error)
    director.spawn(Archetype("Imp", root))
    with pytest.raises(ExceptionGroup) as caught:
        director.tick(0.1)
    assert [str(error) for error in caught.value.exceptions] == ["one", "two"]
    assert (director.brains, director.holders("attack"), director.save()["members"]) == ((), (), [])


def test_a_removal_is_not_lost_among_endless_restarts():
    class Restless(Action):
        def start(self, ctx):
            for _ in range(150):
                ctx.brain.replan()
            director.remove(ctx.brain)

    director = Director()
    director.spawn(Archetype("Imp", Claim(Restless(), token="attack")))
    with pytest.raises(StepLimitError):
        director.tick(0.1)
    assert (director.holders("attack"), director.save()["members"]) == ((), [])
