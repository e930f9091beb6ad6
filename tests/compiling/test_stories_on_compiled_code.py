"""`cunning test --on`: stories are played on compiled code, which must keep in step with a brain."""

import json
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

import cunning.arena
from cunning.cli import main
from cunning.compiling.emitters import EMITTERS

STORIES = Path(cunning.arena.__file__).parent / "stories"
HEAD = "cunning_scenario: 1\nasset: npc.yaml\n"
GUARD = """
    inputs: {distance: float}
    blackboard: {hits: 0}
    root:
      machine:
        states:
          Idle:
            do: {patrol: {pace: 1.25}}
            transitions:
              - {to: Fight, when: distance < 5.5}
              - on: Hit
                do: [{set: {hits: =hits + 7.5}}, {send: {name: Ouch, to: =message.sender, data: 9.5}}]
          Fight: {do: attack, transitions: [{to: Idle, after: 2.25}]}
"""
GUARDING = """
    given: {distance: 20}
    stories:
      it fights:
        - send: {name: Hit, sender: {name: bob}}
        - ticks: 2
        - set: {distance: 5}
        - ticks: 1
        - set: {distance: 20}
        - wait: 3
"""


@pytest.fixture
def play(tmp_path, monkeypatch, needs):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def run(asset, scenario, *options, on="js", head=HEAD):
        needs(on)
        Path("npc.yaml").write_text(textwrap.dedent(asset))
        Path("npc.scenario.yaml").write_text(head + textwrap.dedent(scenario))
        return CliRunner().invoke(main, ["test", "--on", on, *options], catch_exceptions=False)

    return run


def plant(monkeypatch, right, wrong):
    def planted(emitter, files=EMITTERS["js"].files):
        return {name: text.replace(right, wrong) for name, text in files(emitter).items()}

    monkeypatch.setattr(EMITTERS["js"], "files", planted)


def passed(result, count):
    assert (result.exit_code, result.output.splitlines()[-1]) == (0, f"{count} passed on js, 0 failed"), (
        result.output
    )


def test_the_arenas_stories_pass(target):
    result = CliRunner().invoke(main, ["test", str(STORIES), "--on", target, "--require-coverage"])
    assert result.exit_code == 0, result.output
    assert f" passed on {target}, 0 failed" in result.output


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "5.5",
            "4.5",
            "tick 3: the brain stops patrol (Idle#do), but the compiled code updates patrol (Idle#do)",
        ),
        (
            "2.249",
            "2.299",
            "tick 138: the brain stops attack (Fight#do), but the compiled code updates attack",
        ),
        (
            "1.25",
            "1.5",
            "starts patrol (Idle#do) with the argument pace = 1.25, but the compiled code has 1.5",
        ),
        ("7.5", "8.5", "tick 1: the brain has hits = 7.5, but the compiled code has 8.5"),
        (
            "9.5",
            "8.5",
            "tick 1: the brain sends bob Ouch with message.data = 9.5, but the compiled code has 8.5",
        ),
    ],
    ids=["guard", "timer", "argument", "blackboard", "message"],
)
def test_a_fault_planted_in_the_code_fails_the_story(play, monkeypatch, right, wrong, message):
    plant(monkeypatch, right, wrong)
    result = play(GUARD, GUARDING)
    assert result.exit_code == 1
    assert message in result.output
    assert "0 passed on js, 1 failed" in result.output


def test_a_program_that_ends_fails_the_story(play, monkeypatch):
    plant(monkeypatch, "7.5", "nothing")
    result = play(GUARD, GUARDING)
    assert result.exit_code == 1
    assert "the compiled program ended" in result.output
    assert "nothing is not defined" in result.output


@pytest.mark.parametrize(
    "work", ["", "this.director._callWriteLog(this, '', '', 0)"], ids=["silent", "calling"]
)
def test_a_program_that_hangs_fails_the_story(play, monkeypatch, work):
    monkeypatch.setattr("cunning.compiling.remote.SECONDS_FOR_A_COMMAND", 0.2)
    plant(monkeypatch, "7.5", f"(() => {{ for (;;) {{ {work} }} }})()")
    result = play(GUARD.replace("do: attack", "do: {log: hi}"), GUARDING)
    assert result.exit_code == 1
    assert "the compiled program hangs: one step took over 0.2 seconds" in result.output


def test_an_error_of_the_directors_fails_the_story(play):
    asset = "root: {claim: {token: axe, do: {claim: {token: saw, do: chop}}}}"
    story = "tokens: {axe: 2, saw: 2}\nstories: {a: [{ticks: 2}]}"
    result = play(
        asset, story, "--capacity", "tokens=1", head=HEAD.replace("asset: npc.yaml", "cast: {ann: npc.yaml}")
    )
    assert result.exit_code == 1
    assert (
        "reports: too many tokens have a capacity; compile with a higher --capacity tokens=1" in result.output
    )


def test_a_story_that_fails_on_a_brain_says_why_not(play):
    result = play(
        GUARD, "stories: {a: [{set: {distance: 9}}, {expect: {in: Idle}}, {expect: {in: Fight, for: 3}}]}"
    )
    assert result.exit_code == 1
    assert "0 passed on js, 1 failed" in result.output
    assert "The last events" in result.output


def test_what_compiled_code_refuses_is_a_fault(play):
    result = play("root:\n  - rest\n  - set: {group.food: 1}", "stories: {a: [ticks]}")
    assert result.exit_code == 2
    assert result.output.startswith("npc.yaml:3:")
    assert "#root.1: compiled code cannot use a group's blackboard" in result.output


def test_a_story_that_cannot_be_played_is_not_passed(play):
    stories = """
        stories:
          plain: [ticks]
          turns: [turns]
          none: [{set: {distance: null}}, {expect: {not_in: Idle}}]
    """
    result = play(
        "inputs: {distance: float}\nroot: {machine: {states: {A: {}, Idle: {do: {wait: =distance}}}}}",
        stories,
        "--json",
    )
    report = json.loads(result.stdout)
    assert (result.exit_code, report["passed"], report["on"]) == (1, False, "js")
    assert [
        (s["passed"], s["played"], s["failure"] and s["failure"]["message"]) for s in report["stories"]
    ] == [
        (True, True, None),
        (False, False, "compiled code takes no turns"),
        (False, False, 'compiled code cannot hold none as "distance"'),
    ]


def test_a_missing_compiler_gets_one_line(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    result = CliRunner().invoke(main, ["test", str(STORIES), "--on", "csharp"])
    assert result.exit_code == 2
    (line,) = result.output.splitlines()
    assert "csharp needs mcs" in line


def test_a_full_queue_fails_until_it_is_given_room(play):
    stories = f"given: {{distance: 1}}\nstories: {{a: [{'{send: Hit}, ' * 3} ticks]}}"
    assert "--capacity queue=2" in play(GUARD, stories, "--capacity", "queue=2").output
    passed(play(GUARD, stories), 1)


def test_clocks_seeds_and_functions_are_the_storys(play):
    asset = """
        inputs: {kits: list}
        blackboard: {spot: null, drawn: 0}
        root:
          utility:
            every: {ticks: 7}
            pick: weighted
            behaviors:
              Rest: {weight: 0.2, do: [{set: {drawn: "=random(0, 1) + now"}}, {wait: "=random(0.1, 0.2)"}]}
              Roam:
                weight: 0.3
                when: line_of_sight(spot) or not spot
                do: [{find_position: {into: spot}}, {move_to: {target: =spot}}]
              Grab:
                for_each: kits
                when: is_free(target) and distance_to(target) + path_length(target) < 9 * distance_to((1, 2))
                considerations: [{value: appeal(target) * target.worth}]
                do: {claim: {token: =target, do: {grab: {kit: =target}}}}
    """
    stories = """
        given:
          appeal: 0.9
          kits: [{name: a, position: [3, 0], worth: 1}, {name: b, position: [30, 0], worth: 0.5}]
        durations: {grab: 0.1, find_position: 0.05, move_to: 0.1}
        stories:
          plain: {seed: -5, now: 12.5, tick: 33, offset: 2, steps: [{wait: 1}, {seed: 9}, {wait: 1}]}
          set:
            given:
              distance_to(b): 1
              path_length(b): 1
              is_free(a): false
              line_of_sight: false
              random(0, 1): 0.25
            steps:
              - expect: {target: b, within: 2}
              - set: {is_free(a): true, appeal(b): 0, kits: [{name: a, position: [1, 1], worth: 0.7}]}
              - expect: {target: a, within: 2}
              - wait: 1
    """
    passed(play(asset, stories), 2)


def test_a_cast_shares_tokens_and_messages(play):
    asset = """
        inputs: {hurt: bool}
        root:
          machine:
            states:
              Roam:
                transitions:
                  - to: Hunt
                    when: hurt
                    do: [{broadcast: {name: Howl, radius: 10, group: pack, data: {pain: 2}}}]
                  - to: Hunt
                    on: Howl
                    when: message.data.pain
                    do: [{send: {name: Coming, to: =message.sender, delay: 0.1}}]
              Hunt: {do: {claim: {token: prey, wait: true, do: bite}}}
    """
    stories = """
        cast: {ann: npc.yaml, bob: &wolf {asset: npc.yaml, group: pack}, cy: *wolf, di: *wolf}
        tokens: {prey: 2}
        agent: {di: {position: [40, 0]}}
        stories:
          they hunt:
            - set: {ann: {hurt: true}}
            - expect: {holders: {prey: [ann, bob]}, di: Roam, within: 0.1}
            - finish: {ann: {action: bite, on: Coming}}
            - expect: {holders: {prey: [bob, cy]}, within: 0.2}
            - remove: bob
            - broadcast: {name: Howl, data: {pain: 1}, sender: {name: owl}}
            - expect: {holders: {prey: [cy, di]}, di: {sent: {name: Coming, to: owl}}}
    """
    passed(play(asset, stories, head="cunning_scenario: 1\n"), 1)


GAME = """
from cunning import RUNNING, SUCCEEDED, Action, action

@action
def approach(ctx, pace: float):
    ctx.agent.distance -= pace * ctx.random.random()
    return RUNNING

@action
def shout(ctx):
    ctx.blackboard["shouts"] += 1

@action
def swing(ctx):
    try:
        yield
        ctx.brain.send("Clang", [1, 2, 3, 4], delay=0.05)
        while True:
            yield
    finally:
        ctx.agent.distance = 9

class Listen(Action):
    def start(self, ctx):
        ctx.listen("Clang")

    def on_message(self, ctx, message):
        return SUCCEEDED

def dares(ctx, odds):
    return ctx.random.random() < odds and ctx.elapsed > 0.1

@action
def panic(ctx):
    ctx.brain.restart()
"""


def test_the_games_own_code_runs_once_for_both(play):
    Path("the_game.py").write_text(GAME)
    asset = """
        inputs: {distance: float}
        blackboard: {shouts: 0}
        root:
          machine:
            any: [{to: Panic, on: Boo}]
            states:
              Near: {do: {approach: {pace: 2}}, transitions: [{to: Fight, when: distance < 1 and dares(0.3)}]}
              Fight:
                enter: [shout]
                do: [{race: [swing, listen]}, {wait: "=random(0, 0.1)"}]
                transitions: [{to: Near, done: true, when: distance == 9}]
              Panic: {do: panic}
    """
    stories = """
        real_actions: true
        given: {distance: 9}
        stories:
          fights: [{expect: {blackboard: {shouts: 3}, within: 5}}]
          panics: [{send: Boo}, {ticks: 2}]
    """
    output = play(asset, stories, "--actions", "the_game.py").output
    assert "NOT PLAYED panics\n  tick 1: one of the game's actions stops, restarts" in output
    assert output.endswith("1 passed on js, 0 failed, 1 not played\n")
