"""A brain does the same whether or not it is watched, and whatever it skips or has cached."""

import contextlib
import logging
import random
from types import SimpleNamespace

import pytest

from cunning import (
    RUNNING,
    Archetype,
    Behavior,
    Brain,
    Consideration,
    Director,
    Expr,
    Linear,
    Machine,
    State,
    Transition,
    Utility,
    action,
)
from cunning.runtime.tooling import program_of
from support.random_brains import Npc, random_archetype, random_frames


@contextlib.contextmanager
def traced():
    logger = logging.getLogger("cunning")
    level, logger.propagate = logger.level, False
    logger.setLevel(logging.DEBUG)
    logger.addHandler(handler := logging.NullHandler())
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = True


def story(archetype, frames, seed):
    errors = []
    brain = Brain(archetype, Npc(), seed=seed, on_error=lambda _, error: errors.append(repr(error)))
    trail = [(frame.play(brain), brain.active) for frame in frames]
    # A copy, since a generator that is still running writes its stop whenever it is collected.
    return trail, list(brain.agent.journal), errors


@pytest.mark.parametrize("mischief", [{}, {"faults": 0.05, "controls": 0.02}], ids=["calm", "wild"])
def test_random_brains_do_the_same_traced_and_untraced(mischief):
    for seed in range(60):
        archetype = random_archetype(seed, plain=True, **mischief)
        frames = random_frames(seed, controls=bool(mischief), jinxes=bool(mischief))
        untraced = story(archetype, frames, seed)
        with traced():
            assert story(archetype, frames, seed) == untraced, seed


def test_steps_are_kept_within_a_bound_and_made_again_when_needed(monkeypatch):
    def play(seed):
        archetype = random_archetype(seed, plain=True)
        plan = program_of(archetype).root
        return story(archetype, random_frames(seed), seed), len(getattr(plan, "steps", ()))

    unbounded = [play(seed) for seed in range(30)]
    monkeypatch.setattr("cunning.runtime.machines.plan.MOST_STEPS_KEPT", 2)
    bounded = [play(seed) for seed in range(30)]
    assert [story for story, _ in bounded] == [story for story, _ in unbounded]
    assert max(kept for _, kept in bounded) == 2 < max(kept for _, kept in unbounded)


def test_a_director_ticks_a_brain_as_it_would_tick_itself():
    for seed in range(20):
        archetype, frames = random_archetype(seed, plain=True, faults=0.03), random_frames(seed)
        director = Director(on_error=lambda *_: None)
        brain, actives = director.spawn(archetype, Npc(), seed=seed, offset=0), []
        by_proxy = SimpleNamespace(agent=brain.agent, send=brain.send, tick=director.tick)
        for frame in frames:
            frame.play(by_proxy)
            actives.append(brain.active)
        trail, journal, _ = story(archetype, frames, seed)
        assert (actives, brain.agent.journal) == ([active for _, active in trail], journal), seed


@action
def idle(ctx):
    if ctx.agent is not None:
        ctx.agent.target = ctx.target
    return RUNNING


def noisy(ctx):
    return ctx.random.random()


def random_selector(chance, *, prunes):
    """A literal `margin` allows pruning, and the same number as an expression does not."""
    behaviors = [
        Behavior(
            f"B{index}",
            do=idle,
            weight=chance.choice((1, 1, 0.5, 2, Expr("bias"))),
            for_each="(0.25, 0.5, 1)" if has_targets else None,
            considerations=[
                Consideration(
                    chance.choice(("a", "b", "1 - a", "target" if has_targets else "a", "random(0.5, 1)"))
                )
                for _ in range(chance.randrange(4))
            ],
        )
        for index, has_targets in enumerate(chance.random() < 0.3 for _ in range(5))
    ]
    margin = chance.choice((0, 0, 0.25))
    root = Utility(
        behaviors,
        combine=chance.choice(("compensated", "product", "mean", "min")),
        pick=chance.choice(("best", "best", {"within": 0.25})),
        margin=margin if prunes else Expr("margin"),
    )
    return Archetype("Npc", root, inputs={"a": float, "b": float}, blackboard={"bias": 1.5, "margin": margin})


def test_skipping_hopeless_candidates_never_changes_the_choice():
    for seed in range(80):
        npc, chance = SimpleNamespace(target=None), random.Random(seed)
        brains = [
            Brain(random_selector(random.Random(seed), prunes=prunes), npc, seed=seed)
            for prunes in (True, False)
        ]
        for _ in range(30):
            # Quarters make ties, and scores exactly a margin apart.
            npc.a, npc.b = (chance.choice((chance.random(), chance.randrange(5) / 4)) for _ in "ab")
            pruned, whole = ((brain.tick(0.1), brain.active, brain.scores, npc.target) for brain in brains)
            assert pruned == whole, seed


def hopeless_second(costly):
    return Archetype(
        "Npc",
        Utility(
            [
                Behavior("Likely", do=idle, considerations=[Consideration("0.9")]),
                Behavior("Hopeless", do=idle, considerations=[Consideration("0.1"), Consideration(costly)]),
            ],
            combine="product",
        ),
    )


def test_a_hopeless_candidate_is_not_scored_to_the_end_unless_somebody_asks():
    asked = []
    brain = Brain(hopeless_second(lambda ctx: asked.append(1) or 0.5))
    brain.tick(0.1)
    brain.tick(0.1)
    assert asked == []
    assert brain.scores == (("Likely", None, 0.9), ("Hopeless", None, 0.05))


@pytest.mark.parametrize("costly", [noisy, lambda ctx: 1 / 0], ids=["draws", "raises"])
def test_what_only_an_observer_scores_leaves_no_trace(costly):
    quiet, watched = (Brain(hopeless_second(costly), seed=1) for _ in range(2))
    quiet.tick(0.1)
    with traced():
        watched.tick(0.1)
    assert watched.scores[0].path == "Likely"
    assert watched.save() == quiet.save()


def test_a_step_that_keeps_its_context_still_sees_its_own_message():
    kept, cleaned = [], []

    @action
    def keep(ctx):
        kept.append(ctx)

    states = [State(name, enter=[keep], transitions=[Transition(to, on="Go")]) for name, to in ("AB", "BA")]
    brain = Brain(Archetype("Npc", Machine(states)))
    for number in (1, 2, 3):
        brain.send("Go", number)
        brain.tick(0.1)
    kept[1].defer(lambda: cleaned.append("at once"))
    assert (kept[0].message, kept[1].message.data, kept[3].message.data) == (None, 1, 3)
    assert cleaned == ["at once"]


def test_an_input_that_considerations_share_is_read_once_and_never_behind_a_failed_filter():
    reads = []

    def threat(ctx):
        reads.append(ctx.now)
        return ctx.agent["level"]

    def behavior(name, weight):
        considerations = [Consideration("threat"), Consideration("threat", curve=Linear(slope=0.5))]
        return Behavior(name, do=idle, weight=weight, when="awake", considerations=considerations)

    root = Utility([behavior("Hide", 1), behavior("Flee", 2)], combine="product")
    archetype = Archetype("Npc", root, inputs={"awake": bool, "threat": float}, functions=[threat])
    npc = type("Npc", (dict,), {})(awake=False, level=0.5)
    brain = Brain(archetype, npc)
    brain.tick(1.0)
    npc["awake"] = True
    brain.tick(1.0)
    brain.tick(1.0)
    assert (reads, brain.active) == ([2.0, 3.0], ("Flee",))
    assert brain.scores == (("Flee", None, 0.25), ("Hide", None, 0.125))
    npc["level"] = None
    brain.tick(1.0)
    assert brain.active == ()
