"""What an edit would have changed, in small stories."""

import json

import pytest
from click.testing import CliRunner

from cunning import Brain, Recorder, action, loads
from cunning.cli import main
from cunning.formats.loading import load_file
from cunning.recording.questions.what_if import CAVEAT, decisions_of, judge, without_the_game

FIGHTER = """
cunning: 1
name: Fighter
inputs: {health: {type: float, min: 0, max: 100}, near: bool, kits: list}
blackboard: {courage: 0.5}
root:
  utility:
    behaviors:
      Shoot: {weight: 0.5, when: near, do: attack}
      Heal:
        considerations: [{value: health, curve: {linear: {slope: -1, y_shift: 1}}}]
        do: rest
"""
GUARD = """
cunning: 1
name: Guard
inputs: {distance: float, noise: float}
root:
  machine:
    states:
      Idle:
        do: rest
        transitions:
          - {to: Chase, when: distance < 5}
          - {to: Hide, when: distance < 6 and noise > 1}
          - {to: Hide, on: Hit, when: message.data > 10}
      Chase: {do: attack, transitions: [{to: Idle, after: 0.3}]}
      Hide: {do: flee}
"""
TREE = """
cunning: 1
inputs: {health: float}
root: {reactive_selector: [[{condition: health < 20}, flee], attack]}
"""


@pytest.fixture
def what_if(tmp_path):
    def ask(told, text, *edits):
        for old, new in zip(edits[::2], edits[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / "edited.yaml"
        path.write_text(text, encoding="utf-8")
        edited = without_the_game(load_file(path, {}, {}, None, stand_ins=True))
        return judge(decisions_of(told.recording, told.recording.agents(), 0, 10_000), edited)

    return ask


def told_by(report):
    return [
        (group.kind, group.text, [tick for _, first, last in group.spans for tick in range(first, last + 1)])
        for group in report.groups
    ]


@pytest.fixture
def fight(story):
    return story(FIGHTER, *({"health": h, "near": True, "kits": []} for h in (100, 80, 60, 55, 90, 30)))


@pytest.mark.parametrize(
    "edit",
    [
        ("weight: 0.5", "weight: 0.3"),
        ("y_shift: 1", "y_shift: 1.2"),
        ("max: 100", "max: 130"),
        ("when: near", "when: near and health > 70"),
        ("weight: 0.5", "weight: =courage - 0.2"),
    ],
)
def test_a_weight_curve_range_or_guard_changes_the_choices_that_were_close(fight, what_if, edit):
    report = what_if(fight, FIGHTER, *edit)
    assert told_by(report) == [("different", "Shoot to Heal", [3, 4])]
    assert report.summary == "2 of 6 recorded decisions would have differed."


def test_each_decision_starts_from_what_really_ran_and_not_from_the_last_difference(fight, what_if):
    assert told_by(what_if(fight, FIGHTER, "behaviors:", "margin: 0.3\n    behaviors:")) == [
        ("different", "Heal to Shoot", [6])
    ]


def test_behaviors_may_be_added_and_removed_and_a_new_entry_has_its_default(fight, what_if):
    run = "Run: {when: health < panic, do: flee}\n      Shoot:"
    assert told_by(what_if(fight, FIGHTER, "Shoot:", run, "{courage", "{panic: 58, courage")) == [
        ("different", "Shoot to Run", [4]),
        ("different", "Heal to Run", [6]),
    ]
    removed = what_if(fight, FIGHTER, "Shoot: {weight: 0.5, when: near, do: attack}", "")
    assert [group.text for group in removed.groups] == ["Shoot to Heal", "Shoot to nothing"]


def test_a_value_that_was_not_recorded_is_unknown_only_where_it_could_matter(fight, what_if):
    luck = "Pray: {weight: 0.6, considerations: [{value: luck()}], do: rest}\n      Shoot:"
    report = what_if(fight, FIGHTER, "Shoot:", luck)
    assert told_by(report) == [("unknown", "luck() was not recorded", [1, 2, 3, 4, 5])]
    assert report.summary == "None of 6 recorded decisions would have differed. 5 are unknown."


def test_a_python_curve_is_known_only_where_it_was_called(story, what_if):
    def pain(ctx, x):
        return 1 - x

    text = FIGHTER.replace("{linear: {slope: -1, y_shift: 1}}", "pain")
    told = story(text, {"health": 60, "near": True, "kits": []}, functions=[pain])
    assert told_by(what_if(told, text, "do: rest", "weight: 2\n        do: rest"))[0][1] == "Shoot to Heal"
    for edit in (("max: 100", "max: 200"), ("pain", "ache")):
        assert told_by(what_if(told, text, *edit)) == [("unknown", "a Python curve was not recorded", [1])]


def test_a_weighted_pick_would_have_kept_its_choice(fight, what_if):
    report = what_if(fight, FIGHTER, "behaviors:", "pick: weighted\n    behaviors:")
    assert told_by(report) == [("different", "Heal to Shoot", [6])]


def test_a_wider_draw_is_left_to_chance(story, what_if):
    text = FIGHTER.replace("do: attack", "do: hop")
    told = story(text, *({"health": h, "near": True, "kits": []} for h in (100, 100, 55)))
    report = what_if(told, text, "behaviors:", "pick: {within: 0.1}\n    behaviors:")
    assert told_by(report) == [("chance", "Shoot to Shoot or Heal", [3])]


def test_a_cooldown_is_counted_from_when_the_behavior_really_ended(story, what_if):
    told = story(FIGHTER, *({"health": h, "near": True, "kits": []} for h in (10, 90, 10, 90, 90, 90, 10)))
    report = what_if(told, FIGHTER, "do: rest", "cooldown: 0.25\n        do: rest")
    assert told_by(report) == [("different", "Heal to Shoot", [3])]


def test_another_target_is_another_choice(story, what_if):
    text = FIGHTER.replace("value: health", "value: target.far").replace(
        "do: rest", "for_each: kits\n        do: rest"
    )
    told = story(text, {"health": 1, "near": False, "kits": [{"far": 0.2}, {"far": 0.7}]})
    report = what_if(told, text, "{linear: {slope: -1, y_shift: 1}}", "linear")
    assert told_by(report) == [("different", "Heal to Heal with another target", [1])]


def test_a_draw_that_narrows_to_the_behavior_that_was_drawn_is_no_difference(story, what_if):
    text = FIGHTER.replace("    behaviors:", "    pick: {within: 0.4}\n    behaviors:")
    told = story(text, {"health": 40, "near": True, "kits": []})
    weight = "weight: 9" if told.brain.active == ("Shoot",) else "weight: 0.01"
    assert told_by(what_if(told, text, "weight: 0.5", weight)) == []


def test_a_behavior_that_loses_its_targets_is_not_said_to_have_another(story, what_if):
    text = FIGHTER.replace("do: rest", "for_each: kits\n        do: rest")
    told = story(text, {"health": 1, "near": False, "kits": [{"far": 0.2}]})
    assert told_by(what_if(told, FIGHTER)) == [("different", "Heal to Heal with no target", [1])]


def test_edits_that_one_decision_cannot_show_are_named(fight, what_if):
    edits = (
        "courage: 0.5",
        "courage: 1",
        "behaviors:",
        "every: never\n    behaviors:",
        "do: rest",
        "do: flee",
    )
    report = what_if(fight, FIGHTER, *edits)
    assert report.groups == []
    assert report.not_judged == [
        "the default of courage",
        "`every` of the utility selector",
        "the steps of Heal",
    ]


@pytest.mark.parametrize(("written", "edits"), [("2", []), ("3", ["`speed` of swing in Hit"])])
def test_an_argument_written_without_its_name_is_no_edit_to_a_tool_that_lacks_the_game(
    written, edits, tmp_path
):
    @action
    def swing(ctx, speed: float):
        pass

    orc = "name: Orc\nroot: {utility: {behaviors: {Hit: {do: {swing: 2}}}}}"
    brain = Brain(loads(orc, actions=[swing]))
    with Recorder(tmp_path / "run.db") as recorder:
        recorder.attach(brain)
        brain.tick(0.1)
    (tmp_path / "orc.yaml").write_text(orc.replace("2", written))
    arguments = ["whatif", str(tmp_path / "run.db"), str(tmp_path / "orc.yaml"), "--json"]
    assert json.loads(CliRunner().invoke(main, arguments).stdout)["not_judged"] == edits


@pytest.fixture
def watch(story):
    steps = [{"distance": 9, "noise": 2}, {"send": "Hit", "data": 7}, {"distance": 7}, {"distance": 4}]
    return story(GUARD, *steps, {"distance": 9}, {}, {}, {})


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        (("distance < 5", "distance < 8"), [("staying in Idle to Chase", [3])]),
        (("distance < 5", "distance < 3"), [("Chase to Hide", [4])]),
        (("noise > 1}", "noise > 1, priority: 1}"), [("Chase to Hide", [4])]),
        (("{to: Chase, when", "{to: Hide, when"), [("Chase to Hide", [4])]),
        (("data > 10", "data > 5"), [("staying in Idle to Hide", [2])]),
        (("after: 0.3", "after: 0.2"), [("staying in Chase to Idle", [6])]),
        (("after: 0.3", "after: 0.3, done: true"), [("Idle to staying in Chase", [7])]),
        (("{do: attack,", "{do: attack, uninterruptible: true,"), [("Idle to staying in Chase", [7])]),
        (("    states:", "    every: {ticks: 3}\n    states:"), [("Chase to staying in Idle", [4])]),
        (("distance < 5", "5 > distance"), []),
    ],
)
def test_an_edited_transition_is_tried_in_its_place_among_the_others(watch, what_if, edit, expected):
    assert told_by(what_if(watch, GUARD, *edit)) == [("different", *each) for each in expected]


def test_two_states_that_lead_to_one_each_fire_once_a_tick(story, what_if):
    text = GUARD.replace("{to: Idle, after: 0.3}", "{to: Chase, when: noise > 5}")
    told = story(text, {"distance": 9, "noise": 2}, {"distance": 1})
    assert told_by(what_if(told, text, "noise > 5", "noise > 1")) == [
        ("different", "staying in Chase to Chase", [2])
    ]


def test_a_state_that_is_gone_is_unknown(watch, what_if):
    assert ("unknown", "Chase is no longer where it was", [4, 5, 6, 7]) in told_by(
        what_if(watch, GUARD, "Chase", "Hunt")
    )


def test_the_choice_of_a_first_state_is_a_decision(story, what_if):
    text = GUARD.replace("    states:", "    initial: [{to: Hide, when: noise > 5}, Idle]\n    states:")
    told = story(text, {"distance": 9, "noise": 2})
    assert told_by(what_if(told, text, "noise > 5", "noise > 1")) == [("different", "Idle to Hide", [1])]


def test_a_trees_condition_is_a_decision_while_it_keeps_its_place(story, what_if):
    told = story(TREE, {"health": 50}, {"health": 30}, {"health": 10})
    report = what_if(told, TREE, "< 20", "< 40")
    assert told_by(report) == [("different", "false to true", [2])]
    assert report.groups[0].where == "the condition `health < 20`"
    moved = what_if(told, TREE, "[[", "[[{condition: health > 90}, patrol], [")
    assert {group.kind for group in moved.groups} == {"unknown"}


def run(*arguments):
    return CliRunner().invoke(main, ["whatif", *map(str, arguments)])


def test_the_command_lists_the_differences_and_says_that_each_is_judged_alone(fight, tmp_path):
    edited = tmp_path / "réglé.yaml"
    edited.write_text(FIGHTER.replace("weight: 0.5", "weight: 0.3"), encoding="utf-8-sig", newline="\r\n")
    assert run(fight.path, edited).output.splitlines() == [
        "2 of 6 recorded decisions would have differed.",
        "",
        "Different:",
        "  2 of 6: Shoot to Heal (first: npc, tick 3)",
        "",
        CAVEAT,
    ]
    answer = json.loads(run(fight.path, edited, "--json", "--agent", "npc").output)
    assert (answer["different"], answer["unknown"], answer["groups"][0]["spans"]) == (2, 0, [[1, 3, 4]])


def test_the_command_refuses_bad_input_with_a_sentence(fight, tmp_path):
    edited = tmp_path / "edited.yaml"
    edited.write_text(FIGHTER)
    refusals = [
        run(edited, edited),
        run(fight.path, edited, "--agent", "nobody"),
        run(fight.path, edited, "--actions", "nowhere"),
    ]
    edited.write_text(FIGHTER.replace("when: near", "when: naer"))
    refusals.append(run(fight.path, edited))
    words = ("not a cunning recording", 'no agent "nobody"', "--actions nowhere", '"naer"')
    assert [(r.exit_code, word in r.output) for r, word in zip(refusals, words, strict=True)] == [
        (2, True)
    ] * 4


HAULER = """
inputs: {loose: list}
root:
  utility:
    behaviors:
      Idle: {weight: 0.1, do: rest}
      Haul: {for_each: loose, keep_target: true, do: {sequence: {resume: true, do: [hop, patrol]}}}
"""
PICKED_UP = ({"loose": ["log"]}, {"loose": []}, {})


def test_dropping_keep_target_differs_wherever_a_target_was_kept(story, what_if):
    report = what_if(story(HAULER, *PICKED_UP), HAULER, "keep_target: true", "keep_target: false")
    assert (told_by(report), report.not_judged) == ([("different", "Haul to Idle", [2, 3])], [])


def test_adding_keep_target_is_unknown_where_a_target_was_dropped(story, what_if):
    careless = HAULER.replace("keep_target: true", "keep_target: false")
    report = what_if(story(careless, *PICKED_UP), HAULER)
    assert told_by(report) == [("unknown", "Haul would keep a target that was not scored", [2])]
    assert report.not_judged == ["`keep_target` of Haul"]


def test_the_summary_does_not_pass_over_an_edit_that_cannot_be_judged(story, what_if):
    report = what_if(story(HAULER, *PICKED_UP), HAULER, "resume: true", "resume: false")
    assert report.not_judged == ["`resume` of the sequence with hop in Haul"]
    assert report.summary.endswith("1 edit cannot be judged, and may make a difference.")
