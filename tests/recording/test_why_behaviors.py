"""Why a behavior was chosen, and why it was not."""

import pytest

from cunning import RUNNING, Archetype, Behavior, Brain, Consideration, Director, Recorder, Utility, Wait
from cunning.recording import why, why_not

SOLDIER = """
inputs:
  distance: {type: float, min: 0, max: 60}
  ammo: {type: int, min: 0, max: 6}
  sees: bool
  kits: list
root:
  utility:
    SETTINGS
    behaviors:
      Shoot: {weight: 0.62, when: ammo > 0, do: attack}
      Strike:
        STRIKE
        considerations:
          - {name: visible, value: sees, role: filter}
          - {name: close, value: distance, max: 4, curve: {linear: {slope: -1, y_shift: 1}}}
        do: swing
      Heal:
        for_each: kits
        considerations: [{name: size, value: target.size}]
        do: rest
"""
FIGHT = {"distance": 2.76, "ammo": 3, "sees": True, "kits": []}
CLOSE = {**FIGHT, "distance": 0.4}


def soldier(settings="", strike=""):
    return SOLDIER.replace("SETTINGS", settings).replace("STRIKE", strike)


def test_the_winner_is_shown_against_its_rivals_with_its_considerations(story):
    assert story(soldier(), FIGHT, CLOSE).why().lines == [
        "Strike: chosen on this tick with 0.9, against Shoot 0.62",
        "  visible: `sees` = true scores 1",
        "  close: `distance` = 0.4, in a range of 0 to 4, scores 0.9",
        "Running: swing",
    ]


def test_a_loser_is_told_where_it_wins(story):
    npc = story(soldier(), FIGHT)
    assert npc.why_not("Strike").lines[0] == "Strike lost 0.31 to 0.62 (Shoot); it wins at distance < 1.52"
    assert [npc.replayed(1, distance=d).active for d in (1.519, 1.521)] == [("Strike",), ("Shoot",)]


def test_a_loser_that_cannot_improve_is_told_what_would_weaken_the_winner(story):
    npc = story(soldier(), CLOSE)
    assert npc.why_not("Shoot").lines[0].endswith("it wins with sees = false, or at distance >= 1.52")


def test_a_false_when_is_a_veto(story):
    npc = story(soldier(), {**FIGHT, "ammo": 0})
    assert (
        npc.why_not("Shoot").lines[0]
        == "Shoot was vetoed: `ammo > 0` was false (ammo = 0); it wins at ammo >= 1"
    )


def test_a_filter_is_a_veto_and_what_it_cut_short_is_taken_from_the_inputs(story):
    npc = story(soldier(), {**CLOSE, "sees": False})
    assert (
        npc.why_not("Strike").lines[0] == "Strike was vetoed by the filter visible; it wins with sees = true"
    )


def test_passing_a_filter_may_not_be_enough(story):
    line = story(soldier(), {**FIGHT, "sees": False}).why_not("Strike").lines[0]
    assert line.endswith("it passes with sees = true, though that alone would not make it win")


@pytest.mark.parametrize(("distance", "shown"), [(None, "none"), (float("nan"), "NaN"), (-1.0, "-1")])
def test_an_invalid_consideration_is_named_with_its_value(story, distance, shown):
    npc = story(soldier(), {**FIGHT, "distance": distance})
    answer = npc.why_not("Strike")
    assert answer.lines[0].startswith(f"Strike was skipped: close was invalid (value {shown}, min 0, max 4)")
    assert npc.replayed(1, distance=answer.changes[0].value).active == ("Strike",)


def test_a_cooldown_says_how_long_is_left(story):
    npc = story(soldier(strike="cooldown: 2"), CLOSE, FIGHT, {}, CLOSE)
    assert npc.why_not("Strike").lines == ["Strike was on cooldown for another 1.8 s"]


def test_no_repeat_is_named(story):
    npc = story(soldier(strike="no_repeat: 2"), CLOSE, FIGHT, CLOSE)
    assert "no_repeat" in str(npc.why_not("Strike"))


def test_a_lead_within_the_margin_is_not_enough(story):
    npc = story(soldier("margin: 0.2"), FIGHT, {"distance": 1.0})
    assert npc.why_not("Strike").lines[0] == (
        "Strike led Shoot 0.75 to 0.62, but the lead must be over the margin of 0.2;"
        " it wins at distance < 0.72"
    )
    assert "stays with 0.62 though Strike has 0.75" in str(npc.why())


def test_an_uninterruptible_behavior_is_not_reconsidered(story):
    npc = story(soldier(strike="uninterruptible: true"), CLOSE, FIGHT)
    assert npc.why_not("Shoot").lines[0] == "Shoot: not reconsidered, because Strike was uninterruptible"


def test_a_forced_behavior_waits_for_the_next_pass_and_not_for_the_lock(story):
    asset = soldier("every: {ticks: 3}", strike="uninterruptible: true")
    npc = story(
        asset.replace("Shoot:", "Flee: {force: true, when: distance > 2, do: rest}\n      Shoot:"),
        *[CLOSE] * 4,
        FIGHT,
        {},
    )
    assert npc.why_not("Flee", 5).lines[0] == "Flee: not reconsidered on this tick; next at 6"
    assert npc.why_not("Shoot", 5).lines[0] == "Shoot: not reconsidered, because Strike was uninterruptible"
    assert npc.replayed(6).active == ("Flee",)


def test_between_scoring_passes_the_next_one_is_named_and_the_last_one_explained(story):
    npc = story(soldier("every: {ticks: 5}"), *[FIGHT] * 6, CLOSE, *[{}] * 6)
    first, second, *_ = npc.why_not("Strike", 7).lines
    assert first == "Strike: not reconsidered on this tick; next at 10"
    assert second.startswith("  when last scored, at tick 5: Strike lost 0.31 to 0.62")
    assert [npc.replayed(tick).active for tick in (9, 10)] == [("Shoot",), ("Strike",)]


def test_a_selector_that_never_reconsiders_waits_for_its_behavior_to_end(story):
    npc = story(soldier("every: never"), FIGHT, CLOSE)
    assert npc.why_not("Strike").lines[0] == "Strike: not reconsidered until Shoot ends"


def test_losing_a_draw_is_put_down_to_chance(story):
    npc = story(soldier("pick: {within: 0.5}"), FIGHT)
    (loser,) = {"Shoot", "Strike"} - set(npc.brain.active)
    assert f"chance picked {npc.brain.active[0]}" in str(npc.why_not(loser))
    assert "drawn at random from the 2 in range" in str(npc.why())


def test_a_behavior_with_targets_is_explained_by_its_best(story):
    npc = story(soldier(), {**FIGHT, "kits": [{"size": 0.1}, {"size": 0.5}]})
    answer = npc.why_not("Heal")
    assert answer.lines[0].endswith("2 targets) lost 0.5 to 0.62 (Shoot); it wins at target.size > 0.62")
    assert answer.changes[0].target == {"size": 0.5}
    assert npc.replayed(1, kits=[{"size": answer.changes[0].value}]).active == ("Heal",)


def test_a_behavior_without_targets_says_so(story):
    assert story(soldier(), FIGHT).why_not("Heal").lines == ["Heal had no targets: `kits` was empty"]


def test_when_nothing_is_eligible_every_behavior_gives_its_reason(story):
    lines = story(soldier(), {**FIGHT, "ammo": 0, "sees": False}).why().lines
    assert lines[0].endswith("no behavior was eligible")
    assert [line.split()[0] for line in lines[1:]] == ["Shoot", "Strike", "Heal"]


def test_a_python_curve_is_known_only_where_it_was_called(story):
    def work(ctx):
        return RUNNING

    odd = Consideration("hunger", curve=lambda ctx, x: x * x)
    behaviors = [Behavior("Eat", work, considerations=[odd]), Behavior("Idle", work, weight=0.5)]
    answer = story(Archetype("Cow", Utility(behaviors), inputs={"hunger": float}), {"hunger": 0.5}).why_not(
        "Eat"
    )
    assert answer.lines[0].startswith("Eat lost 0.25 to 0.5 (Idle); what would change that is unknown")


def test_in_a_turn_based_game_a_turn_is_a_tick(tmp_path):
    def shoot(ctx):
        ctx.command("shoot")

    def step(ctx):
        ctx.command("step")

    behaviors = [Behavior("Shoot", shoot, when="distance <= 3"), Behavior("Step", step, weight=0.5)]
    orc = Brain(Archetype("Orc", Utility(behaviors), inputs={"distance": int}), {}, name="orc")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(orc)
        for orc.agent["distance"] in (5, 4, 3):
            orc.turn()
    assert str(why_not(tmp_path / "run.db", "orc", 2, "Shoot")).endswith(
        "(distance = 4); it wins at distance <= 3"
    )
    assert str(why(tmp_path / "run.db", "orc", 3)).startswith(
        "Shoot: chosen on this tick with 1, against Step 0.5"
    )


def test_an_npc_that_thinks_less_often_is_explained_by_its_last_thought(tmp_path):
    director = Director()
    behaviors = [Behavior("Graze", Wait(9)), Behavior("Bolt", Wait(9), weight=0.5)]
    director.spawn(Archetype("Cow", Utility(behaviors)), {}, name="cow", every=4)
    director.spawn(Archetype("Dog", Wait(9)), {}, name="dog")
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(director)
        for _ in range(12):
            director.tick(0.1)
    answers = [why_not(tmp_path / "run.db", "cow", tick, "Bolt").lines for tick in range(5, 9)]
    assert sum(lines[0].startswith("cow did not think on tick") for lines in answers) == 3
    assert all(any(line.startswith("Bolt lost 0.5 to 1 (Graze)") for line in lines) for lines in answers)


VILLAGER = """
inputs: {needs: object, places: list, pay: float}
root:
  utility:
    behaviors:
      Ask: {for_each: "places if needs.company > 0.4 else []", do: rest}
      Eat: {for_each: places, when: needs.food > 0.3, do: rest}
      Work: {for_each: places, weight: =pay / 2, considerations: [{value: target.gain}], do: rest}
      Stroll: {weight: 0.1, do: rest}
"""


def test_answers_about_targets_give_the_values_that_matter_and_say_whose_they_are(story):
    needs, places = {"company": 0.2, "food": 0.1}, [{"gain": 0.5}, {"gain": 0.05}, {"gain": 0.04}]
    npc = story(VILLAGER, {"needs": needs, "places": places, "pay": 1.6})
    assert npc.why().lines[0].endswith("against Stroll 0.1, Work for {gain: 0.05} 0.04 and 1 other")
    assert "  weight: `pay / 2` = 0.8 (pay = 1.6)" in npc.why().lines
    assert "was empty (needs.company = 0.2" in npc.why_not("Ask").lines[0]
    vetoed = "(of 3 targets, none eligible) was vetoed: `needs.food > 0.3` was false (needs.food = 0.1);"
    assert vetoed in npc.why_not("Eat").lines[0]
    assert "target.gain < 0.125 for {gain: 0.5}" in str(npc.why_not("Stroll"))


@pytest.mark.parametrize(
    ("weights", "why", "why_not"),
    [
        ((0.5, 0.25, 0.25000001), "0.5, against C 0.25 and B 0.25", "lost 0.25 to 0.5 (A);"),
        ((0.51234, 0.51231, 0.1), "0.51, against B 0.51 and C 0.1", "0.51 to 0.51 (A), by less than 0.0001"),
        ((0.51234, 0.511, 0.123456), "0.512, against B 0.511 and C 0.123", "lost 0.511 to 0.512 (A);"),
        ((0.123456, 0.00000012, 0), "0.12, against B 1e-07", "lost 1e-07 to 0.12 (A);"),
    ],
)
def test_scores_have_few_digits(story, weights, why, why_not):
    behaviors = [f"{name}: {{weight: {w:.8f}, do: rest}}" for name, w in zip("ABC", weights, strict=True)]
    npc = story(f"root: {{utility: {{behaviors: {{{', '.join(behaviors)}}}}}}}", {})
    assert npc.why().lines[0].endswith(f"with {why}")
    assert why_not in npc.why_not("B").lines[0]
