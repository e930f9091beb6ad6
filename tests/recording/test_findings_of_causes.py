"""Each kind of mistake is named once in small games, and correct games that look alike stay quiet."""

import pytest
from click.testing import CliRunner

from cunning import Archetype, Director, Recorder, WaitFor, load, loads
from cunning.cli import main
from cunning.recording import findings

INPUTS = "inputs: {x: {type: float, min: 0, max: 100}, y: float, a: bool, b: bool}\n"
START = {"x": 1, "y": 1, "a": True, "b": True}


def codes(found):
    return [each.code for each in found]


@pytest.fixture
def game(tmp_path):
    """Play several agents, each with its own load of an asset. `script` gets the tick and the brains."""

    def play(*assets, ticks=150, script=None, only=None, keep=None):
        director, brains = Director(), []
        for number, asset in enumerate(assets):
            file = tmp_path / f"kind{assets.index(asset)}.yaml"
            file.write_text(INPUTS + asset)
            brains.append(director.spawn(load(file), dict(START), name=f"npc{number}"))
        with Recorder(keep=keep or 1000) as recorder:
            recorder.attach(director, only=only)
            for tick in range(1, ticks + 1):
                if script:
                    script(tick, brains)
                director.tick(0.1)
            recorder.dump(tmp_path / "run.db")
        return findings(tmp_path / "run.db")

    return play


def sending(name, every=20):
    return lambda tick, brains: tick % every or [brain.send(name) for brain in brains]


def setting(**functions):
    return lambda tick, brains: [b.agent.update({k: f(tick) for k, f in functions.items()}) for b in brains]


def choosing(first, second, machine=""):
    back = "{do: {wait: 1}, transitions: [{to: A, done: true}]}"
    start = f"{{do: {{wait: 1}}, transitions: [{{to: B, {first}}}, {{to: C, {second}}}]}}"
    return f"root: {{machine: {{{machine} states: {{A: {start}, B: {back}, C: {back}}}}}}}"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("done: true", "done: true, when: not a"),
        ("done: true", "done: succeeded"),
        ("when: x < 10", "when: x < 2"),
        ("when: a or b", "when: a and x < 2"),
        ("when: x >= 0", "when: a"),
        ("when: y > 0", "when: a"),
        ("after: 1", "after: 1, when: a"),
        ("on: Hit", "on: Hit, when: a"),
        ("on: '*'", "on: Hit"),
    ],
)
def test_an_outranked_transition_is_one_finding_for_all_agents(game, first, second):
    script = sending("Hit") if "Hit" in second else None
    (found,) = game(*[choosing(first, second)] * 3, script=script)
    assert (found.code, found.node, found.line, found.agents) == (
        "outranked",
        "A",
        2,
        ("npc0", "npc1", "npc2"),
    )
    assert found.message.startswith("A -> C never fired")


@pytest.mark.parametrize(
    ("first", "second", "script"),
    [
        ("done: true, when: a", "done: true", None),
        ("done: succeeded", "done: true", None),
        ("when: x < 2", "when: x < 10", None),
        ("on: Hit, when: a", "on: Hit", sending("Hit")),
        ("when: a", "when: b", setting(a=lambda t: t % 20 == 0, b=lambda t: t % 20 == 0)),
        ("when: a", "when: b", setting(a=lambda t: t < 100)),
        ("done: true", "done: true, ignore: {shadowed-transition: for later}", None),
    ],
)
def test_a_fallback_or_a_lower_priority_is_not_outranked(game, first, second, script):
    assert game(choosing(first, second), script=script) == []


def test_an_outer_transition_outranks_an_inner_one(game):
    asset = """root: {machine: {states: {
      Fight: {transitions: [{to: Rest, on: Hit}],
              states: {Guard: {transitions: [{to: Parry, on: Hit}]}, Parry: {}}},
      Rest: {transitions: [{to: Fight, after: 1}]}}}}"""
    (found,) = game(asset, script=sending("Hit"))
    assert "Guard -> Parry never fired: Hit arrived in Guard 7 times" in found.message
    assert (
        game(asset.replace("{states: {\n", "{order: inner_first, states: {\n"), script=sending("Hit")) == []
    )


def scoring(consideration, rival=0.5, more=""):
    do = "do: {wait: 99}"
    behaviors = f"A: {{weight: {rival}, {do}}}, B: {{considerations: [{consideration}], {do}}}"
    return f"root: {{utility: {{{more} behaviors: {{{behaviors}}}}}}}"


FALLING = "curve: {linear: {slope: -1, y_shift: 1}}"


@pytest.mark.parametrize(
    ("consideration", "words"),
    [
        ("{value: y}", "`y` was 20 to 29 then, outside its range of 0 to 1, so it scored 1"),
        (f"{{value: y, {FALLING}}}", "so it scored 0"),
        (f"{{value: y, max: 5, {FALLING}}}", "range of 0 to 5"),
        ("{value: y, max: 15}", "in all 300 scores"),
        ("{value: y, max: =x}", "range of 0 to x"),
        ("{value: y, min: 100, max: 110}", "range of 100 to 110"),
    ],
)
def test_a_clamped_consideration_is_named_and_the_starvation_that_it_causes_is_not(
    game, consideration, words
):
    (found,) = game(*[scoring(consideration)] * 2, script=setting(y=lambda tick: 20 + tick % 10))
    assert (found.code, found.node) == ("clamped", "B")
    assert words in found.message


@pytest.mark.parametrize(
    ("consideration", "value"),
    [
        ("{value: y, max: 30}", lambda tick: tick / 3),
        ("{value: y, max: 30}", lambda tick: 30 if tick > 5 else 1),
        (f"{{value: y, max: 3, {FALLING}}}", lambda tick: 0.5 if tick > 145 else 20 + tick),
        (f"{{value: y, max: 30, {FALLING}}}", lambda tick: 100),
        ("{value: y, role: filter}", lambda tick: tick if tick > 5 else 0),
    ],
)
def test_a_range_that_does_its_job_is_not_clamped(game, consideration, value):
    assert game(scoring(consideration), script=setting(y=value)) == []


def test_a_margin_that_blocks_a_clear_leader_is_named_and_its_starvation_is_not(game):
    asset = scoring("{value: y}", 0.3, "margin: 0.7,")
    (found,) = game(asset, asset, script=setting(y=lambda tick: 0.9 if tick > 5 else 0.1))
    assert (found.code, found.first_tick, found.last_tick) == ("margin", 6, 150)
    assert found.message.endswith("at tick 6, B led A 0.9 to 0.3")


@pytest.mark.parametrize(
    ("margin", "value"),
    [
        (0.2, lambda tick: 0.1 if tick < 5 else 0.49),
        (0.4, lambda tick: 0.65 if tick % 10 > 4 else 0.1),
        (0.4, lambda tick: tick / 150),
    ],
)
def test_a_margin_that_steadies_a_choice_is_not_named(game, margin, value):
    assert "margin" not in codes(
        game(scoring("{value: y}", 0.3, f"margin: {margin},"), script=setting(y=value))
    )


HOLDER = "root: {repeat: {do: {claim: {token: attack, wait: true, do: [{wait: 0.5}, {wait_for: Landed}]}}}}"


def test_a_token_held_through_an_endless_wait_is_one_finding_however_many_starve(game):
    (found,) = game(*[HOLDER] * 5, "root: {claim: {token: attack, wait: true, do: {wait: 1}}}")
    assert (found.code, found.agents) == ("held-token", ("npc0",))
    assert "held the token `attack`, which was refused to a claim 5 times" in found.message
    assert "an unrecorded agent can is unknown" in found.message


def test_a_state_that_keeps_its_token_until_a_message_comes(game):
    asset = """root: {machine: {states: {B: {}, A: {do: {claim: {token: attack, do: {wait: 99}}},
      transitions: [{to: B, on: Landed}]}}, initial: A}}"""
    assert codes(game(asset)) == ["held-token"]


def test_what_a_stuck_lock_holds_back_is_left_out(game):
    asset = """root: {machine: {states: {B: {}, A: {do: {wait_for: Landed}, uninterruptible: true,
      transitions: [{to: B, on: Hit}, {to: B, when: a}]}}, initial: A}}"""
    assert codes(game(asset, script=sending("Hit"))) == ["endless-wait"]


def test_a_wait_that_a_generator_yields_is_found_too(story):
    def attack(ctx):
        yield WaitFor("Landed")

    (found,) = story(Archetype("Imp", attack), *[{}] * 50).findings()
    assert (found.code, found.file, found.line) == ("endless-wait", None, None)


@pytest.mark.parametrize(
    "root",
    [
        "{repeat: {do: {selector: [{timeout: {seconds: 4, do: {wait_for: Go}}}, {wait: 1}]}}}",
        "{race: [{wait_for: Go}, {wait: 99}]}",
        "{claim: {token: t, per_agent: true, do: {parallel: [{wait_for: Go}, {wait: 99}]}}}",
        "{machine: {states: {A: {do: {wait_for: Go}, transitions: [{to: B, after: 5}]}, B: {}}}}",
        "{machine: {states: {A: {transitions: [{to: B, on: Go}]}, B: {}}}}",
        "[{wait: 14}, {wait_for: Go}]",
    ],
)
def test_a_wait_that_allows_for_silence_is_not_named(game, root):
    assert game(*[f"root: {root}"] * 3) == []


def test_a_wait_is_not_named_if_its_message_is_sent_or_can_be(game):
    assert (
        game(
            HOLDER, HOLDER, script=lambda tick, brains: tick % 50 or brains[tick // 50 % 2 - 1].send("Landed")
        )
        == []
    )
    assert game("root: {wait_for: Alarm}", "root: [{wait: 99}, {broadcast: {name: Alarm}}]") == []


def test_what_was_not_recorded_is_said_to_be_unknown(game):
    assets = "root: {wait_for: Alarm}", "root: [{wait: 99}, {broadcast: {name: Alarm}}]"
    assert game(*assets, only=["npc0"])[0].message.endswith("an unrecorded agent can is unknown")
    assert game(assets[0], ticks=400, keep=10)[0].message.endswith("what happened then is unknown")


def test_a_deadlock_is_one_finding(game):
    def smith(first, second):
        inner = f"{{claim: {{token: {second}, wait: true, do: {{wait: 1}}}}}}"
        return f"root: {{claim: {{token: {first}, wait: true, do: [{{wait: 0.5}}, {inner}]}}}}"

    (found,) = game(smith("anvil", "hammer"), smith("hammer", "anvil"), smith("anvil", "tongs"))
    assert (found.code, found.agents) == ("deadlock", ("npc0", "npc1"))
    assert "npc0 waits for `hammer`, held by npc1" in found.message


def trying(do):
    return "root: {utility: {behaviors: {A: {weight: 0.5, do: {wait: 1}}, B: {cooldown: 1, do: " + do + "}}}}"


@pytest.mark.parametrize(
    ("do", "words"),
    [
        ("[{wait: 1}, {condition: x > 5}]", "`x > 5` was false"),
        ("{timeout: {seconds: 1, do: {wait: 2}}}", "it ran out of time"),
        ("{timeout: {seconds: 1, do: {wait_for: Go}}}", "Go, which never reached any recorded agent"),
    ],
)
def test_a_behavior_that_always_fails_is_named_with_its_reason(game, do, words):
    (found,) = game(trying(do), trying(do))
    assert (found.code, found.node) == ("always-fails", "B")
    assert words in found.message


def test_a_behavior_that_failed_twice_or_once_succeeded_or_ends_by_its_guard_is_not_named(game):
    asset = trying("[{wait: 1}, {condition: x > 5}]")
    assert game(asset, ticks=40) == []
    assert game(asset, script=setting(x=lambda tick: 9 if tick > 120 else 0)) == []
    guarded = trying("{reactive_sequence: [{condition: a}, {wait: 99}]}")
    assert game(guarded, script=setting(a=lambda tick: tick % 20)) == []


def listening(name):
    return f"root: {{machine: {{states: {{A: {{transitions: [{{to: B, on: {name}}}]}}, B: {{}}}}}}}}"


def test_a_misspelled_broadcast_is_one_finding_with_both_places(game):
    (found,) = game("root: [{broadcast: {name: Alram}}, {wait: 99}]", *[listening("Alarm")] * 4)
    assert (found.code, found.file[-10:], len(found.agents)) == ("unheard", "kind0.yaml", 4)
    assert "kind1 listens for Alarm (kind1.yaml:2), which never came" in found.message


def test_a_misspelling_is_found_though_it_reaches_nobody_or_others_spell_it_right(game):
    lonely = "root: [{broadcast: {name: Alram}}, {race: [{wait_for: Alarm}, {wait: 99}]}]"
    assert "Alram was sent in vain" in game(lonely)[0].message
    (found,) = game(listening("Alarm"), listening("Alarn"), script=sending("Alarm"))
    assert found.agents == ("npc1",)
    assert found.message.endswith('did you mean "Alarm"?')


def test_a_wait_for_a_misspelled_message_is_one_finding(game):
    (found,) = game(HOLDER.replace("Landed", "Landd"), script=sending("Landed"))
    assert found.code == "held-token"
    assert 'did you mean "Landed"?' in found.message


@pytest.mark.parametrize(
    ("sent", "awaited"),
    [
        ("Wave1", "Wave2"),
        ("Lock", "Unlock"),
        ("DoorOpened", "DoorClosed"),
        ("TeamA", "TeamB"),
        ("Attack", "AttackEnd"),
    ],
)
def test_names_that_are_meant_to_differ_are_no_misspelling(game, sent, awaited):
    assert game(listening(sent), listening(awaited), script=sending(sent)) == []


def test_flip_flops_of_many_agents_are_one_finding_and_one_agent_can_be_asked(game, tmp_path):
    (found,) = game(*[scoring("{value: y}")] * 3, script=setting(y=lambda tick: tick % 2))
    assert (found.code, len(found.agents)) == ("flip-flop", 3)
    assert [each.agent for each in findings(tmp_path / "run.db", "npc2")] == ["npc2"]
    output = CliRunner().invoke(main, ["why", str(tmp_path / "run.db")]).output
    assert output.startswith(
        f"{found.file}:2: flip-flop: npc0, ticks 2 to 150 (and 2 other agents): switched"
    )


def test_a_mistake_that_a_reload_mended_is_said_to_be_in_the_earlier_edition(game):
    mended = loads(INPUTS + "name: kind0\n" + choosing("done: true, when: not a", "done: true"))
    (found,) = game(
        choosing("done: true", "done: true"), script=lambda t, brains: t != 100 or brains[0].reload(mended)
    )
    assert found.message.endswith("(in edition 1 of 2 of kind0)")


def test_a_broadcast_that_comes_too_late_for_a_transition_is_fine_but_not_too_early_for_a_wait(game):
    sender = "root: [{wait: 1}, {broadcast: {name: Go}}, {wait: 99}]"
    busy = "root: {machine: {states: {A: {transitions: [{to: B, on: Go}, {to: C, when: a}]}, B: {}, C: {}}}}"
    assert game(sender, busy) == []
    assert codes(game(sender, "root: [{wait: 2}, {wait_for: Go}]")) == ["unheard"]
