"""How a utility selector picks, holds on to and gives up a choice."""

from collections import Counter

import pytest

from cunning import (
    FAILED,
    RUNNING,
    SUCCEEDED,
    Archetype,
    Behavior,
    Brain,
    Consideration,
    Rate,
    Utility,
    Within,
)
from decisions.stage import Act, Npc


def rivals(utility="", eat="", sleep="", *, meal="{act: eat}", a=0.6, b=0.5, seed=1):
    """An NPC that eats by the score `a` and sleeps by the score `b`."""
    return Npc(
        f"""
        inputs: {{a: float, b: float, busy: bool, food: list}}
        root:
          utility: {{
            behaviors: {{
              Eat: {{do: {meal}, considerations: [{{value: a}}], {eat}}},
              Sleep: {{do: {{act: sleep}}, considerations: [{{value: b}}], {sleep}}}}},
            {utility}}}
        """,
        seed=seed,
        a=a,
        b=b,
        busy=True,
        food=["fig", "nut"],
    )


def gambler(pick, weights, seed=1, more=""):
    behaviors = ", ".join(f"{name}: {{weight: {w}, do: {{wait: 0}}, {more}}}" for name, w in weights.items())
    return Npc(f"root: {{utility: {{pick: {pick}, behaviors: {{{behaviors}}}}}}}", seed=seed)


SNACK = "{act: {label: eat, ticks: 2}}"
BITE = "{act: {label: eat, ticks: 1}}"
SWITCH = "-eat(replanning) +sleep sleep"


def test_the_best_behavior_runs_and_a_tie_goes_to_the_first():
    assert rivals(a=0.4, b=0.5).tick() == "+sleep sleep"
    assert rivals(a=0.5, b=0.5).tick() == "+eat eat"


def test_a_better_rival_takes_over_in_the_same_tick_after_the_old_one_has_stopped():
    npc = rivals()
    assert [npc.tick(), npc.tick(), npc.tick(b=0.7)] == ["+eat eat", "eat", SWITCH]
    assert npc.brain.active == ("Sleep",)


def test_a_rival_that_only_draws_level_does_not_take_over_even_if_it_is_written_first():
    npc = rivals(a=0.4)
    npc.tick()
    assert npc.tick(a=0.5) == "sleep"


def test_the_scores_are_the_eligible_candidates_best_first():
    npc = rivals(a=0.25, eat="for_each: food")
    npc.tick()
    assert npc.brain.scores == (("Sleep", None, 0.5), ("Eat", "fig", 0.25), ("Eat", "nut", 0.25))


def test_within_picks_uniformly_among_those_that_close_to_the_best():
    counts = Counter(gambler("{within: 0.1}", {"A": 0.8, "B": 0.7, "C": 0.75, "D": 0.69}).choices(1500))
    assert counts == pytest.approx({"A": 500, "B": 500, "C": 500}, abs=70)


def test_within_never_picks_a_score_of_zero():
    assert set(gambler("{within: 1}", {"A": 0, "B": 0.1}).choices(50)) == {"B"}


def test_weighted_picks_in_proportion_to_the_scores():
    counts = Counter(gambler("weighted", {"A": 6, "B": 0, "C": 3, "D": 1}).choices(2000))
    assert counts == pytest.approx({"A": 1200, "C": 600, "D": 200}, abs=80)


@pytest.mark.parametrize("pick", ["weighted", "{within: 0.1}"])
def test_equal_seeds_pick_alike_and_others_do_not(pick):
    first, again, other = (gambler(pick, {"A": 1, "B": 1}, seed).choices(40) for seed in (1, 1, 2))
    assert first == again != other


def test_weighted_picks_an_infinite_score_over_any_other():
    assert set(gambler("weighted", {"A": 1, "B": "=1 / 0", "C": 1}).choices(20)) == {"B"}


def test_weighted_keeps_its_choice_while_it_is_eligible():
    npc = rivals("pick: weighted", b=0)
    npc.tick()
    assert {npc.tick(a=0.01, b=1) for _ in range(20)} == {"eat"}
    assert npc.tick(a=0) == SWITCH


def test_two_scores_that_cross_back_and_forth_within_the_margin_cause_no_switch():
    npc = rivals("margin: 0.1")
    npc.tick()
    assert {npc.tick(b=b) for b in (0.65, 0.55, 0.69, 0.5, 0.7)} == {"eat"}
    assert npc.tick(b=0.71) == SWITCH


@pytest.mark.parametrize("rules", ["pick: {within: 0.2}, margin: 0.1", "pick: {within: 0.1}, margin: 0.2"])
def test_a_challenger_must_beat_both_the_margin_and_within(rules):
    npc = rivals(rules, b=0)
    npc.tick()
    assert {npc.tick(b=0.79) for _ in range(20)} == {"eat"}
    assert npc.tick(b=0.81) == SWITCH


def test_when_the_running_behaviors_filter_fails_a_rival_below_the_margin_runs():
    npc = rivals("margin: 0.3", eat="when: busy", b=0.05)
    npc.tick()
    assert npc.tick(busy=False) == SWITCH


def test_with_nothing_eligible_the_selector_keeps_running_and_tries_every_tick():
    npc = rivals("every: never", a=0, b=0)
    assert (npc.tick(), npc.status, npc.brain.active) == ("", RUNNING, ())
    assert npc.tick(b=0.1) == "+sleep sleep"


def test_a_choice_that_is_no_longer_eligible_stops_even_with_no_rival():
    npc = rivals(b=0)
    npc.tick()
    assert (npc.tick(a=0), npc.status, npc.brain.active) == ("-eat(replanning)", RUNNING, ())


def test_a_behavior_that_has_ended_stays_active_until_the_next_tick_chooses_again():
    npc = rivals("every: never, margin: 0.5", meal=BITE)
    assert (npc.tick(), npc.status, npc.brain.active) == ("+eat eat -eat(finished)", RUNNING, ("Eat",))
    assert npc.tick(b=0.7) == "+sleep sleep"


@pytest.mark.parametrize("every", ["{ticks: 4}", "{seconds: 1}"])
def test_a_rate_delays_the_reconsideration_but_not_the_first_choice(every):
    npc = rivals(f"every: {every}")
    assert [npc.tick(), npc.tick(a=0), npc.tick(), npc.tick()] == ["+eat eat", "eat", "eat", SWITCH]


def test_a_message_makes_a_selector_reconsider_that_otherwise_never_does():
    npc = rivals("every: never, reconsider_on: [Hurt]")
    npc.tick()
    npc.brain.send("Noise")
    assert npc.tick(b=0.9) == "eat"
    npc.brain.send("Hurt")
    assert npc.tick() == SWITCH


def test_a_message_still_respects_the_margin():
    npc = rivals("every: never, reconsider_on: Hurt, margin: 0.2")
    npc.tick()
    npc.brain.send("Hurt")
    assert npc.tick(b=0.7) == "eat"


def test_a_message_that_meets_a_lock_is_acted_on_when_the_lock_lifts():
    npc = rivals("every: never, reconsider_on: [Hurt]", eat="uninterruptible: busy")
    npc.tick()
    npc.brain.send("Hurt")
    assert [npc.tick(b=0.9), npc.tick(), npc.tick(busy=False)] == ["eat", "eat", SWITCH]


@pytest.mark.parametrize(("fails", "status"), [("false", SUCCEEDED), ("true", FAILED)])
def test_once_finishes_with_the_status_of_its_behavior(fails, status):
    npc = rivals("once: true", meal=f"{{act: {{label: eat, ticks: 1, fails: {fails}}}}}")
    assert (npc.tick(), npc.status) == ("+eat eat -eat(finished)", status)


def test_once_fails_with_nothing_eligible():
    npc = rivals("once: true", a=0, b=0)
    assert (npc.tick(), npc.status) == ("", FAILED)


def test_an_uninterruptible_behavior_whose_first_step_clears_its_own_trigger_runs_to_its_end():
    npc = Npc("""
        blackboard: {hungry: true}
        root:
          utility:
            behaviors:
              Eat:
                when: hungry
                uninterruptible: true
                do: [{set: {hungry: false}}, {act: {label: eat, ticks: 3}}]
              Idle: {weight: 0.1, do: {act: idle}}
        """)
    assert [npc.tick() for _ in range(4)] == ["+eat eat", "eat", "eat -eat(finished)", "+idle idle"]


def test_a_forced_behavior_breaks_a_lock_only_when_it_wins():
    npc = rivals(eat="uninterruptible: true", sleep="force: true")
    assert [npc.tick(), npc.tick(), npc.tick(b=0.9)] == ["+eat eat", "eat", SWITCH]


def test_under_a_lock_a_forced_behavior_competes_only_when_the_selector_is_due():
    npc = rivals("every: {ticks: 3}", eat="uninterruptible: true", sleep="force: true")
    assert npc.choices(4) == ["Eat"] * 4
    npc.agent["b"] = 0.9
    assert npc.choices(2) == ["Eat", "Sleep"]


def test_under_a_lock_a_forced_behavior_competes_once_for_each_message():
    npc = rivals("every: never, reconsider_on: Hurt", eat="uninterruptible: true", sleep="force: true")
    npc.tick()
    npc.brain.send("Hurt")
    assert [npc.tick(), npc.tick(b=0.9), npc.tick()] == ["eat"] * 3
    npc.brain.send("Hurt")
    assert npc.tick() == SWITCH


def test_a_pass_in_which_only_forced_behaviors_competed_is_made_up_for_when_the_lock_lifts():
    npc = rivals("every: {ticks: 3}", eat="uninterruptible: busy", sleep="force: true")
    npc.choices(3)
    assert [npc.tick(b=0.9), npc.tick(busy=False)] == ["eat", SWITCH]


LONG_MEAL = """
    inputs: {threat: float}
    root:
      parallel:
        - [{wait: 2.5}, interject, {wait: 99}]
        - utility:
            every: {ticks: 10}
            behaviors:
              Eat: {weight: 0.5, uninterruptible: true, do: {wait: 99}}
              Flee: {force: true, weight: =threat, do: {wait: 99}}
    """


def test_a_long_lock_is_scored_at_its_rate_and_a_rest_misses_no_pass():
    ticks = []
    functions = {"threat": lambda ctx: ticks.append(round(ctx.now * 4)) or 0}
    npc = Npc(LONG_MEAL.replace("interject, ", ""), functions=functions)
    npc.choices(200)
    assert ticks[1:] == list(range(10, 201, 10))


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_pass_that_a_reload_puts_off_is_not_lost_to_forced_behaviors(is_loaded):
    def interject(ctx):
        ctx.brain.reload(ctx.brain.archetype)

    npc = Npc(LONG_MEAL, actions=[interject], threat=0.0)
    npc.choices(9)
    npc.agent["threat"] = 1.0
    assert npc.choices(1) == ["Eat"]
    if is_loaded:
        npc.brain = Brain.restore(npc.brain.archetype, npc.agent, npc.brain.save())
    assert npc.choices(1) == ["Flee"]


def test_replan_stops_even_a_locked_behavior_and_chooses_with_no_margin():
    npc = rivals("margin: 0.5", eat="uninterruptible: true")
    npc.tick()
    npc.brain.replan()
    assert npc.tick() == "-eat(replanning) +eat eat"
    npc.agent["b"] = 0.7
    npc.brain.replan()
    assert npc.tick() == SWITCH


def test_a_cooldown_counts_from_the_end_and_does_not_stop_the_running_choice():
    npc = rivals(eat="cooldown: 1", meal=SNACK)
    assert npc.choices(6) == ["Eat", "Eat", "Sleep", "Sleep", "Sleep", "Eat"]


def test_a_cooldown_begins_when_the_behavior_is_interrupted_too():
    npc = rivals(eat="cooldown: 0.75")
    npc.tick()
    npc.tick(b=0.9)
    npc.agent["b"] = 0.1
    assert npc.choices(3) == ["Sleep", "Sleep", "Eat"]


def test_restart_clears_a_cooldown():
    npc = rivals(eat="cooldown: 99", meal=BITE)
    assert npc.choices(2) == ["Eat", "Sleep"]
    npc.brain.restart()
    assert npc.choices(1) == ["Eat"]


def test_no_repeat_keeps_a_behavior_out_of_the_last_choices():
    assert gambler("best", {"A": 4, "B": 3, "C": 2, "D": 1}, more="no_repeat: 2").choices(6) == [*"ABCABC"]


def test_no_repeat_does_not_stop_the_running_choice():
    assert rivals(eat="no_repeat: 1").choices(3) == ["Eat"] * 3


def test_the_cooldown_and_no_repeat_of_a_behavior_with_targets_are_for_each_target():
    for rule in ("cooldown: 9", "no_repeat: 2"):
        npc = rivals(eat=f"for_each: food, {rule}", meal=BITE)
        assert [npc.tick().split()[0] for _ in range(3)] == ["+eat:fig", "+eat:nut", "+sleep"]


HUNTER = """
    inputs: {prey: list, worth: object}
    root:
      utility:
        margin: 0.2
        behaviors:
          Hunt:
            for_each: prey
            when: target != "cub"
            considerations: [{value: "worth[target]"}]
            do: {act: hunt}
    """


def test_the_same_behavior_restarts_on_a_clearly_better_target_only():
    npc = Npc(HUNTER, prey=["cub", "elk", "hare"], worth={"cub": 1, "elk": 0.3, "hare": 0.5})
    assert npc.tick() == "+hunt:hare hunt:hare"
    assert npc.tick(worth={"elk": 0.6, "hare": 0.5}) == "hunt:hare"
    assert npc.tick(worth={"elk": 0.9, "hare": 0.5}) == "-hunt:hare(replanning) +hunt:elk hunt:elk"


def test_a_target_that_leaves_the_list_is_given_up_whatever_the_margin():
    npc = Npc(HUNTER, prey=["elk", "hare"], worth={"elk": 0.1, "hare": 0.5})
    npc.tick()
    assert npc.tick(prey=["elk"]) == "-hunt:hare(replanning) +hunt:elk hunt:elk"
    assert npc.tick(prey=[]) == "-hunt:elk(replanning)"


def test_a_locked_choice_keeps_a_target_that_has_left_the_list():
    npc = rivals(eat="for_each: food, uninterruptible: busy")
    npc.tick()
    assert npc.tick(food=[]) == "eat:fig"
    assert npc.tick(busy=False) == "-eat:fig(replanning) +sleep sleep"


def test_targets_are_compared_by_value_and_need_not_be_hashable():
    npc = rivals(eat="for_each: food")
    npc.tick(food=[[1], [2]])
    assert npc.tick(food=[[2], [1]]) == "eat:[1]"


@pytest.mark.parametrize("food", [("fig",), {"fig"}, {"fig": 1}.keys(), iter(["fig"])], ids=type)
def test_for_each_takes_whatever_collection_the_game_keeps(food):
    assert rivals(eat="for_each: food").tick(food=food) == "+eat:fig eat:fig"


def test_a_list_that_is_none_has_no_candidates():
    assert rivals(eat="for_each: food").tick(food=None) == "+sleep sleep"


def test_a_weight_a_cooldown_and_an_actions_arguments_can_read_the_target():
    npc = rivals(eat="for_each: food, weight: =len(target), cooldown: =len(target)", meal="{act: =target}")
    assert npc.tick(food=["fig", "melon"]) == "+melon:melon melon:melon"
    assert npc.tick(food=["fig"]) == "-melon:melon(replanning) +fig:fig fig:fig"
    assert npc.tick(4.5, food=["fig", "melon"]) == "fig:fig"
    assert npc.tick(0.5).endswith("+melon:melon melon:melon")


def test_a_selector_inside_a_behavior_scores_with_the_outer_target():
    npc = Npc("""
        root:
          utility:
            behaviors:
              Fight:
                for_each: [7]
                do:
                  utility:
                    behaviors:
                      Stab: {when: target < 5, do: {act: stab}}
                      Throw: {when: target >= 5, do: {act: throw}}
        """)
    assert (npc.tick(), npc.brain.active) == ("+throw:7 throw:7", ("Fight/Throw",))


@pytest.mark.parametrize(
    "rules",
    [{"pick": Within(within=0.2), "every": Rate(ticks=2)}, {"pick": {"within": 0.2}, "every": {"ticks": 2}}],
)
def test_a_selector_written_in_python_runs_as_the_same_one_in_yaml(rules):
    eat = Behavior(
        "Eat",
        Act("eat", ticks=2),
        considerations=[Consideration(lambda ctx: ctx.agent["a"])],
        for_each=lambda ctx: ctx.agent["food"],
        cooldown=1,
    )
    sleep = Behavior("Sleep", Act("sleep"), considerations=[Consideration("b")])
    python = Archetype("Npc", Utility([eat, sleep], **rules), inputs={"b": float})
    twins = (
        Npc(python, a=0.6, b=0.5, food=["fig", "nut"]),
        rivals("pick: {within: 0.2}, every: {ticks: 2}", "for_each: food, cooldown: 1", meal=SNACK),
    )
    first, second = ([npc.tick(b=tick % 7 / 7) for tick in range(60)] for npc in twins)
    assert first == second
    assert all(start in " ".join(first) for start in ("+eat:fig", "+eat:nut", "+sleep"))
