"""What the steps of a story do, and what a failure says."""

from pathlib import Path
from types import SimpleNamespace

import pytest

import cunning.arena
from cunning import RUNNING, Action, Archetype, Brain, Machine, State, Transition, action, loads
from cunning.analysis import run_scenarios
from cunning.scenarios import Harness

BARE = "cunning_scenario: 1\nasset: guard.yaml\n"
ARENA = Path(cunning.arena.__file__).parent


def test_a_story_sets_sends_finishes_and_expects(folder):
    folder.passes("""
        - expect: {in: Idle, running: patrol}
        - set: {distance: 3}
        - expect: {in: Fight/Punch, not_in: Idle, not_running: patrol}
        - finish: wind_up
        - send: {name: Hit, data: {damage: 4}}
        - expect: {in: Stagger, blackboard: {hits: 4}}
        - fail: reel
        - expect: {events: [exit Idle, enter Punch, message Hit, stop reel, {enter: Down}]}
    """)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("expect: Fight", "expected to be in Fight, but it is in Idle"),
        ("expect: {not_in: Idle}", "expected not to be in Idle, but it is in Idle"),
        ("expect: {running: fire}", "expected fire to be running, but patrol is running"),
        ("expect: {not_running: patrol}", "expected patrol not to be running, but it is"),
        ("expect: {blackboard: {hits: 1}}", "expected hits to be 1, but it is 0"),
        ("expect: {events: enter Down}", 'expected "enter Down", but it did not happen'),
        ("expect: {no_events: enter Idle}", 'expected no "enter Idle", but it happened on tick 0'),
        (
            "expect: {events: [start patrol, enter Idle]}",
            'expected "enter Idle" after "start patrol", but it came only before',
        ),
        ("expect: {in: Down, within: 1}", "within 1 s, expected to be in Down, but it is in Idle"),
        ("finish: reel", "cannot finish: reel is not running; patrol is running"),
    ],
)
def test_each_expectation_can_fail(folder, step, message):
    failure = folder.failure(f"- {step}")
    assert (failure["line"], failure["message"]) == (6, message)


def test_a_timer_is_due_on_its_very_tick(folder):
    story = "start_in: Stagger\ndt: 1/30\nsteps: [{wait: 1}, {ticks: %d}, {expect: Idle}]"
    folder.passes(story % 30)
    assert folder.failure(story % 29)["tick"] == 59


def test_a_start_that_cannot_be_had_fails(folder):
    failure = folder.failure("start_in: [Idle, Stagger]\nsteps: [ticks]")
    assert failure["message"] == "cannot start in Stagger, because the start leads to Idle"


def test_for_looks_at_every_tick(folder):
    assert folder.failure("start_in: Stagger\nsteps: [{expect: {in: Stagger, for: 5}}]")["tick"] == 120


def test_events_that_were_asked_about_do_not_count_again(folder):
    assert folder.failure("- expect: {events: enter Idle}\n- expect: {events: enter Idle}")["line"] == 7


def test_a_failure_says_why_not(folder):
    explanation = "\n".join(folder.failure("- set: {distance: 6}\n- expect: Fight")["explanation"])
    assert "`distance < 5` was false (distance = 6)" in explanation
    assert "it holds at" in explanation


def test_a_failure_names_an_input_that_was_never_set(folder):
    explanation = folder.failure("- set: {distance: 1}\n- expect: Fire")["explanation"]
    assert "The story never sets armed, so it is false." in explanation


def test_a_failure_names_a_message_that_nothing_listens_for(folder):
    explanation = folder.failure("- send: Shott\n- expect: Down")["explanation"]
    assert 'Nothing in the asset listens for Shott; did you mean "Shot"?' in explanation


def test_the_missing_edge_to_a_hit_reaction_is_explained(folder):
    explanation = "\n".join(folder.failure("- send: Hit\n- expect: Stagger")["explanation"])
    assert explanation.startswith("Stagger: ")
    assert "message Hit (unheard)" in explanation


def test_an_error_in_the_asset_fails_the_story(folder):
    failure = folder.failure("- set: {distance: 1}\n- ticks\n- send: Hit\n- ticks")
    assert failure["line"] == 9
    assert "damage" in failure["message"]


def test_stand_ins_end_after_their_durations(folder):
    folder.passes("""
        given: {distance: 1}
        durations: {wind_up: 0.5}
        steps:
          - expect: {running: wind_up, for: 0.45}
          - expect: {running: punch, within: 0.05}
    """)


def test_a_function_gives_what_the_story_sets(folder):
    folder.asset("""
        inputs: {doors: list}
        root:
          utility:
            behaviors:
              Idle: {weight: 0.1, do: rest}
              Open:
                for_each: doors
                considerations: [{value: "appeal(target)", curve: eager, normalize: own}]
                do: [{set: {chosen: =target.name}}, push]
        blackboard: {chosen: null}
    """)
    folder.passes(
        """
        given: {doors: [{name: red}, {name: blue}], appeal: 0}
        steps:
          - expect: Idle
          - set: {appeal(blue): 0.8}
          - expect: {in: Open, blackboard: {chosen: blue}}
        """,
        BARE,
    )
    assert 'set "appeal"' in folder.failure("given: {doors: [1]}\nsteps: [ticks]", BARE)["message"]


def test_turns_give_commands(folder):
    folder.asset("root: [aim, {wait: 2}, shoot]")
    story = "- finish: {action: aim, command: ready}\n- turns: 1\n- expect: {command: %s}"
    folder.passes(f"{story % 'ready'}\n- wait: 3\n- expect: {{running: shoot}}", BARE)
    assert "the last turn gave" in folder.failure(story % "fire", BARE)["message"]


def test_an_archetype_written_in_python_takes_the_place_of_the_asset(folder):
    states = [State("Idle", transitions=[Transition("Run", when=lambda ctx: ctx.agent.scared)]), State("Run")]
    story = "agent: {scared: true}\nsteps: [{expect: Run}]"
    folder.passes(story, "cunning_scenario: 1\n", archetype=Archetype("Hare", root=Machine(states)))


@action
def patrol(ctx):
    ctx.agent.distance -= 10 * ctx.dt
    return RUNNING


OTHERS = "stand_ins: [wind_up, punch, fire, reel]"


def test_the_games_actions_run_only_where_a_story_asks(folder):
    steps = "steps: [{expect: {in: Fight, within: 2}}]"
    folder.passes(f"real_actions: true\n{OTHERS}\n{steps}", actions=[patrol])
    assert folder.failure(steps, actions=[patrol])["tick"] == 120


def test_real_actions_never_stand_in_unseen(folder):
    (fault,) = folder.play(f"real_actions: true\n{OTHERS}\nsteps: [ticks]").faults
    assert fault.message.startswith("real_actions needs the code of patrol; pass its module with --actions")


def test_a_setup_makes_the_games_own_objects_and_every_action_is_stopped(folder):
    world = []

    class Patrol(Action):
        def stop(self, ctx, reason):
            ctx.world.append(ctx.agent.distance)

    def barracks():
        return {"agent": SimpleNamespace(distance=0, armed=False), "world": world}

    story = f"real_actions: true\nsetup: barracks\n{OTHERS}\nsteps: [{{expect: Idle}}]"
    folder.passes(story, actions=[Patrol], functions=[barracks])
    assert world == [20]
    failure = folder.failure(story, actions=[Patrol], functions={"barracks": lambda: 1 / 0})
    assert failure["message"] == "the setup barracks raised ZeroDivisionError: division by zero"


def test_an_action_that_raises_fails_its_story(folder):
    story = f"real_actions: true\n{OTHERS}\nsteps: [ticks]"
    failure = folder.failure(story, actions={"patrol": lambda ctx: ctx.agent.legs})
    assert "legs" in failure["message"]
    assert "Idle#do" in failure["message"]


def test_coverage_lists_what_no_story_reached(folder):
    report = folder.play("- set: {distance: 1}\n- ticks\n- send: Shot\n- expect: Down")
    assert [(part.kind, part.name, part.line) for part in report.unreached] == [
        ("behavior", "Fight/Fire", 19),
        ("transition", "Fight -> Idle (when distance > 8)", 21),
        ("transition", "Fight -> Stagger (on Hit)", 22),
        ("state", "Stagger", 23),
        ("transition", "Stagger -> Fight (done succeeded)", 25),
        ("transition", "Stagger -> Down (done failed)", 25),
        ("transition", "Stagger -> Idle (after 2)", 25),
    ]


def test_states_that_are_only_passed_through_count_as_reached(folder):
    folder.asset("""
        root:
          - machine: {states: {A: {transitions: [B]}, B: {transitions: [C]}, C: {final: true}}}
          - rest
    """)
    report = folder.play("- ticks\n- expect: {events: [enter A, enter B, enter C, start rest]}", BARE)
    assert (report.passed, report.unreached) == (True, [])


def test_a_final_state_is_entered_once_and_after_the_exit_before_it(folder):
    folder.asset(
        "root: {machine: {states: {A: {exit: [bow], transitions: [B]}, B: {final: true, do: rest}}}}"
    )
    folder.passes("- expect: {events: [start bow, exit A, enter B], no_events: exit B}", BARE)


def test_a_stage_with_no_recorder_tells_of_an_entry_that_starts_no_action():
    behaviors = "{A: {do: {wait: 9}}, B: {when: now > 1, weight: 2, do: {wait: 9}}}"
    harness = Harness(loads(f"root: {{utility: {{behaviors: {behaviors}}}}}"))
    harness.start()
    assert list(map(str, harness.events)) == ["enter A"]
    harness.tick(2)
    assert list(map(str, harness.events)) == ["enter A", "exit A", "enter B"]


def test_parallel_actions_end_one_by_one(folder):
    folder.asset("root: [{parallel: [walk, talk]}, rest]")
    folder.passes("- finish: talk\n- expect: {running: walk}\n- finish\n- expect: {running: rest}", BARE)


def test_what_happened_at_the_start_is_explained_later(folder):
    explanation = folder.failure("- wait: 1\n- expect: {no_events: enter Idle}")["explanation"]
    assert explanation[0].startswith("Idle")


def test_the_arenas_stories_pass_and_reach_everything():
    report = run_scenarios(ARENA / "stories")
    assert report.passed, str(report)
    assert [each["archetype"] for each in report.as_data()["coverage"]] == ["Imp", "Soldier", "Warden"]
    assert report.unreached == []


@pytest.mark.parametrize("seed", range(3))
def test_a_random_delay_is_drawn_as_in_the_game(seed):
    asset = loads("root: {machine: {states: {A: {transitions: [{to: B, after: '=random(0, 5)'}]}, B: {}}}}")
    harness, brain = Harness(asset, seed=seed), Brain(asset, seed=seed)
    for _ in range(50):
        harness.tick(0.1)
        brain.tick(0.1)
        assert harness.active == brain.active
