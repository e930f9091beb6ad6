"""What a story sets takes effect, or is a fault."""

import pytest

from cunning import RUNNING

BARE = "cunning_scenario: 1\nasset: guard.yaml\n"
FLANKER = """
    inputs: {foes: list, speed: float}
    blackboard: {mood: 0, note: 0, count: 0}
    root:
      utility:
        behaviors:
          Engage:
            for_each: foes
            when: is_free((target, "front")) and distance_to(target) < 9 and not group.retreat
            do: {claim: {token: '=(target, "front")', do: strike}}
          Grab: {when: mood > fear(count), weight: 2, do: {claim: {token: "=foes[0]", do: grab}}}
          Dance: {when: mood < 0, do: {claim: {token: legs, per_agent: true, do: {twirl: {do: spin}}}}}
          Flank: {weight: 0.5, do: {machine: {states: {Run: {enter: [shout], do: run}}}}}
"""
HEAD = f"{BARE}given: {{fear: 5, foes: [{{name: bandit}}]}}\n"


@pytest.fixture
def flanker(folder):
    folder.asset(FLANKER)
    return folder


@pytest.mark.parametrize(
    "call",
    [
        'is_free((bandit, "front"))',
        "is_free([bandit, front])",
        "is_free( (bandit,front,) )",
        'is_free(["bandit", "front"])',
    ],
)
def test_a_token_may_be_spelled_as_the_asset_does(flanker, call):
    flanker.passes(f"given: {{'{call}': false}}\nsteps: [{{expect: {{in: Flank, for: 0.1}}}}]", HEAD)


def test_a_token_that_is_a_thing_cannot_be_claimed_while_it_is_not_free(flanker):
    flanker.passes(
        """
        given: {mood: 9, is_free(bandit): false}
        steps:
          - expect: {no_events: start grab, for: 0.1}
          - set: {is_free(bandit): true}
          - expect: {running: grab, within: 5}
        """,
        HEAD,
    )


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("given: {speed: 3}", 'nothing reads "speed"'),
        ("given: {note: 3}", 'nothing reads "note"'),
        ("given: {group.retreet: true}", 'did you mean "group.retreat"?'),
        ("given: {'is_free((target, front))': false}", 'nothing is called "target"'),
        ("given: {'is_free([bandit, frnt])': false}", 'did you mean "front"?'),
        ("given: {'is_free([front, bandit])': false}", "the asset asks about [<target>, front]"),
        ("given: {'is_free(bandit, front)': false}", "the asset asks about"),
        ("given: {distance_to(bandid): 3}", 'did you mean "bandit"?'),
        ("given: {'distance_to([3, 1])': 3}", "the asset asks about <target>"),
        ("given: {fear(): 3}", "the asset asks about <count>"),
        ("given: {foes: [{name: orc, postion: [20, 0]}]}", 'did you mean "position"?'),
        ("agent: {height: 2}", 'nothing reads the agent\'s "height"'),
        ("agent: {speed: 2}", 'nothing reads "speed"'),
        ("durations: {shout: 1}", "only a step"),
        ("stand_ins: [run]", 'without "real_actions: true"'),
    ],
)
def test_a_setting_that_nothing_reads_is_a_fault(flanker, setting, words):
    (fault,) = flanker.play(f"{setting}\nsteps: [ticks]", HEAD).faults
    assert fault.line == 6
    assert words in fault.message


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("set: {mood: 1}", "the story ends with it"),
        ("send: Hit", "the story ends with it"),
        ("finish: {action: run, command: go}", 'no "turns"'),
        ("finish: {action: run, ahead: start, on: Hit}", 'nothing reads "on"'),
    ],
)
def test_a_step_that_nothing_reads_is_a_fault(flanker, step, words):
    (fault,) = flanker.play(f"- {step}", HEAD).faults
    assert words in fault.message


def test_a_token_that_is_one_brains_own_cannot_be_closed(folder):
    folder.asset("root: {claim: {token: legs, per_agent: true, do: walk}}")
    (fault,) = folder.play("given: {is_free(legs): false}\nsteps: [ticks]", BARE).faults
    assert 'nothing reads "is_free(legs)"' in fault.message


def test_an_ending_that_no_stub_takes_fails(flanker):
    failure = flanker.failure("- finish: {action: grab, ahead: update}\n- expect: Engage", HEAD)
    assert failure["message"].endswith("grab never started")


@pytest.mark.parametrize(
    "story",
    [
        "given: {note: 3}\nsteps: [{expect: {blackboard: {note: 3}}}]",
        "given: {fear(17): 0, group.retreat: true, distance_to(bandit): 1}\nsteps: [ticks]",
        "agent: {position: [30, 0]}\nsteps: [{expect: Flank}]",
    ],
)
def test_what_could_be_read_is_no_fault(flanker, story):
    flanker.passes(story, HEAD)


def test_the_games_actions_may_read_anything_but_their_duration(folder):
    folder.asset("inputs: {speed: float}\nroot: run")
    story, actions = "real_actions: true\n%s\nsteps: [ticks]", {"run": lambda ctx: RUNNING}
    folder.passes(story % "given: {speed: 1, group.food: 2}", BARE, actions=actions)
    (fault,) = folder.play(story % "durations: {run: 1}", BARE, actions=actions).faults
    assert 'list it under "stand_ins"' in fault.message


def test_an_export_that_set_all_that_was_recorded_still_passes(flanker):
    story = "given: {speed: 3, note: 1, mood: 9, is_free(bandit): false}\nsteps: [{expect: {running: grab}}]"
    flanker.passes(story, f"# Exported from a recording.\n{HEAD}")
