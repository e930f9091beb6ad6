"""Stories with several NPCs, and stories in which one sends to a stand-in."""

from types import SimpleNamespace

import pytest

from cunning.editing.asset_file import AssetFile
from cunning.editing.projects import Project, edit_project

BARE = "cunning_scenario: 1\nasset: guard.yaml\n"
WOLF = """
    name: Wolf
    inputs: {prey: list, hurt: bool}
    root:
      machine:
        states:
          Roam:
            do: sniff
            transitions:
              - {to: Bite, when: prey and is_free(prey), do: [{set: {group.hunting: true}}]}
              - {to: Limp, when: hurt, do: [{broadcast: {name: Howl, radius: 10, data: 3}}]}
              - {to: Help, on: Howl, do: [{send: {name: Coming, to: =message.sender}}]}
          Bite: {do: {claim: {token: =prey, do: bite}}, transitions: [{to: Limp, done: true}]}
          Help: {transitions: [{to: Roam, when: "not any_hurt()"}]}
          Limp: {transitions: [{to: Roam, on: Coming, when: message.sender.hurt}]}
"""
PACK = """\
cunning_scenario: 1
cast: {ann: {asset: guard.yaml, group: pack}, bob: {asset: guard.yaml, group: pack}, cy: guard.yaml}
given: {all: {any_hurt: true}}
"""


@pytest.fixture
def wolves(folder):
    folder.asset(WOLF)
    return folder


def test_a_broadcast_reaches_those_in_range_and_they_answer(wolves):
    wolves.passes(
        """
        agent: {bob: {position: [5, 0]}, cy: {position: [50, 0]}}
        steps:
          - set: {ann: {hurt: true}}
          - expect: {ann: {in: Limp, sent: {name: Howl, data: 3}}, bob: Roam}
          - expect: {bob: {in: Help, sent: {name: Coming, to: ann}}, within: 0.02}
          - expect: {cy: Roam, ann: Limp, for: 1}
          - expect: {ann: {events: message Coming}}
        """,
        PACK,
    )


def test_a_member_that_is_named_in_a_value_is_its_live_agent(wolves):
    story = """
        start_in: {ann: Limp}
        given: {bob: {hurt: %s}}
        steps: [{send: {ann: {name: Coming, sender: {name: bob}}}}, {expect: {ann: {events: enter Roam}}}]
    """
    wolves.passes(story % "true", PACK)
    assert wolves.failure(story % "false", PACK)["member"] == "ann"


def test_a_token_is_shared_up_to_its_capacity_and_freed_by_removal(wolves):
    wolves.passes(
        """
        tokens: {"[elk]": 2}
        given: {all: {prey: [{name: elk}]}}
        steps:
          - ticks: 2
          - expect: {holders: {"[elk]": [ann, bob]}, cy: {in: Roam, blackboard: {group.hunting: null}}}
          - expect: {bob: {blackboard: {group.hunting: true}}}
          - remove: ann
          - expect: {holders: {"[elk]": [bob, cy]}, within: 0.1}
          - finish: {bob: bite, cy: bite}
          - expect: {holders: {"[elk]": []}, bob: Limp}
        """,
        PACK,
    )


def test_the_game_broadcasts_to_a_group(wolves):
    story = (
        "- broadcast: {name: Howl, group: pack, sender: hunter}\n- expect: {ann: Help, bob: Help, cy: Roam}"
    )
    wolves.passes(story, PACK)


def test_a_failure_names_its_member_and_says_why_not(wolves):
    report = wolves.play("- set: {all: {prey: [1]}}\n- ticks: 3\n- expect: {ann: Bite, bob: Bite}", PACK)
    (story,) = report.as_data()["stories"]
    assert (story["failure"]["member"], story["failure"]["line"]) == ("bob", 8)
    assert "tick 3: bob: expected to be in Bite, but it is in Roam" in str(report)
    assert "is_free(prey)" in story["failure"]["explanation"][0]
    assert "tick 1: ann: enter Bite" in str(report)


def test_wrong_holders_fail(wolves):
    failure = wolves.failure("- set: {bob: {prey: [1]}}\n- expect: {holders: {'[1]': ann}}", PACK)
    assert failure["message"] == "expected [1] to be held by ann, but it is by bob"


def test_coverage_adds_up_over_the_members_of_each_asset(wolves):
    (wolves.path / "crow.yaml").write_text("root: {machine: {states: {Sit: {}}}}")
    head = PACK.replace("cy: guard", "cy: crow").replace("all:", "bob:")
    report = wolves.play("- set: {ann: {hurt: true}}\n- expect: {bob: Help, within: 1}", head)
    reached = {each["archetype"]: each["states"]["reached"] for each in report.as_data()["coverage"]}
    assert (report.passed, reached) == (True, {"Wolf": 3, "crow": 1})


def test_a_setup_gives_each_member_its_agent(wolves):
    def den():
        return {"agent": {"ann": SimpleNamespace(prey=[], hurt=True, position=(0, 0))}}

    wolves.passes("setup: den\nsteps: [{expect: {bob: Help, within: 0.1}}]", PACK, functions=[den])


def test_a_cast_takes_turns(wolves):
    story = "- finish: {bob: {action: sniff, command: dig}}\n- turns: 1\n- expect: {bob: {command: dig}}"
    wolves.passes(story, PACK)


@pytest.mark.parametrize(
    ("story", "words"),
    [
        ("- expect: Roam", 'with a cast, write "expect: {ann: ...}"'),
        ("- expect: {anne: Roam}", 'did you mean "ann"?'),
        ("- expect: {ann: Raom}", 'did you mean "Roam"?'),
        ("- expect: {ann: {in: Roam, for: 1}}", "beside its names"),
        ("- expect: {all: Roam, ann: Roam}", "two things of ann"),
        ("- expect: {within: 1}", "expects nothing"),
        ("- expect: {holders: {elk: ann}}", 'nothing is called "elk"'),
        ("- set: {hurt: true}", "goes under its name"),
        ("- remove: dan", 'the cast has no "dan"'),
        ("- broadcast: {name: Howl, group: pak}", 'did you mean "pack"?'),
        ("- broadcast: {name: howl}", 'did you mean "Howl"?'),
        ("- broadcast: {name: Howl, radius: 3}", "needs a center"),
        ("- broadcast: {name: Howl, around: [1, 2]}", 'without a "radius"'),
        ("{given: {ann: {prey: [{name: bob, hurt: true}]}}, steps: [ticks]}", "bob is in the cast"),
        ("{agent: {ann: {name: Ann}}, steps: [ticks]}", "is its key"),
        ("{tokens: {legs: 2}, steps: [ticks]}", 'nothing reads the token "legs"'),
    ],
)
def test_a_slip_in_a_cast_is_one_fault_on_its_line(wolves, story, words):
    (fault,) = wolves.play(story, PACK).faults
    assert fault.line == 6
    assert words in fault.message


@pytest.mark.parametrize(
    ("cast", "words"),
    [
        ("[guard.yaml]", "maps a name to an asset"),
        ("{all: guard.yaml}", "text other than all"),
        ("{ann: gaurd.yaml}", 'did you mean "guard.yaml"?'),
        ("{ann: {asset: guard.yaml, gruop: a}}", 'did you mean "group"?'),
        ("{ann: guard.yaml}\nasset: guard.yaml", "not both"),
        (str({f"n{n}": "guard.yaml" for n in range(65)}), "limit of 64"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_faulty_cast_is_refused(folder, cast, words):
    (fault,) = folder.play("- ticks", f"cunning_scenario: 1\ncast: {cast}\n").faults
    assert words in fault.message


@pytest.mark.parametrize(("sender", "label"), [("{name: bob}", "bob"), ("bob", "bob"), ("7", "7")])
def test_one_npc_sends_to_a_stand_in(wolves, sender, label):
    story = f"given: {{any_hurt: true}}\nsteps: [{{send: {{name: Howl, sender: {sender}}}}}, {{expect: %s}}]"
    wolves.passes(story % f"{{sent: {{name: Coming, to: {label}}}, events: [exit Roam, send Coming]}}", BARE)
    failure = wolves.failure(story % "{sent: {name: Coming, to: cy}}", BARE)
    assert failure["message"].startswith('expected it to send Coming (to "cy"), but it sent Coming (to ')
    assert "it happened on tick 1" in wolves.failure(story % "{no_events: send Coming}", BARE)["message"]


def test_a_message_that_is_never_sent_cannot_be_expected(wolves):
    faults = wolves.play("- expect: {no_events: send Comming}\n- expect: {sent: Howel}", BARE).faults
    assert [fault.message.rpartition(" ")[2] for fault in faults] == ['"Coming"?', '"Howl"?']


VILLAGER = """
    inputs: {friends: list}
    blackboard: {lonely: false, partner: null}
    root:
      utility:
        every: {seconds: 30}
        behaviors:
          Answer:
            for_each: invitations("Chat")
            do: {accept: {name: Chat, sender: =target, into: partner, do: listen}}
          Ask:
            for_each: friends
            when: lonely
            weight: 0.5
            do: [{invite: {name: Chat, to: =target, do: talk}}, {set: {lonely: false}}]
          Idle: {weight: 0.1, do: rest}
"""
VILLAGE = """\
cunning_scenario: 1
cast: {ann: guard.yaml, bob: guard.yaml}
given: {ann: {friends: [{name: bob}], lonely: true}}
"""
MEETING = """
    - expect: {ann: {running: talk, sent: {name: Chat, to: bob}}, bob: {running: listen}, within: 0.1}
    - expect: {bob: {target: ann, blackboard: {partner: ann}, events: [message Chat, meet Chat]}}
"""


@pytest.mark.parametrize(
    "ending",
    [
        "[{finish: {bob: listen}}, {expect: {all: Idle, within: 0.1}}]",
        "[{remove: ann}, {expect: {bob: {in: Idle, events: stop listen}, within: 0.1}}]",
    ],
)
def test_two_meet_by_invitation_and_part_together(folder, ending):
    folder.asset(VILLAGER)
    folder.passes(f"{MEETING}    - {ending}", VILLAGE)


def test_a_stand_in_never_accepts(folder):
    folder.asset(VILLAGER)
    story = """
        given: {friends: [{name: bob}], lonely: true}
        steps:
          - expect: {sent: {name: Chat, to: bob}, within: 0.1}
          - expect: {no_events: [meet Chat, exit Ask], for: 0.9}
          - expect: {events: [exit Ask, invite Chat], within: 0.2}
    """
    folder.passes(story, BARE)


def test_seats_and_lists_of_tokens(folder):
    folder.asset("root: {claim: {tokens: [bench, saw], capacity: 2, wait: true, do: work}}")
    head = "cunning_scenario: 1\ncast: {ann: guard.yaml, bob: guard.yaml, cy: guard.yaml}\n"
    folder.passes("- ticks\n- expect: {holders: {bench: [ann, bob], saw: [ann, bob]}}", head)
    folder.passes("tokens: {saw: 1}\nsteps: [ticks, {expect: {holders: {bench: ann}}}]", head)
    story = """
        given: {ann: {is_free(saw): false}}
        steps:
          - expect: {holders: {bench: []}, for: 0.1}
          - set: {ann: {is_free(saw): true}}
          - expect: {holders: {bench: [ann, bob]}}
    """
    folder.passes(story, head)


def test_a_cast_follows_a_rename_in_the_editor(wolves):
    (wolves.path / "crow.yaml").write_text("root: {machine: {states: {Roam: {}}}}")
    head = PACK.replace("cy: guard", "cy: crow").replace("all:", "bob:")
    wolves.write("start_in: {ann: Roam}\nsteps: [{expect: {ann: Roam, bob: {in: [Roam]}, cy: Roam}}]", head)
    asset = wolves.path / "guard.yaml"
    rename = {"do": "rename", "at": ["root", "machine", "states", "Roam"], "name": "Prowl"}
    text = edit_project(Project([AssetFile(asset, wolves.path)]), asset, [rename]).texts[wolves.file]
    assert "start_in: {ann: Prowl}" in text
    assert "{ann: Prowl, bob: {in: [Prowl]}, cy: Roam}" in text
