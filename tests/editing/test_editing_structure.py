"""Structural edits, and the references that follow them."""

import pytest

from cunning import Brain
from cunning.editing import EditError, apply_edits

GUARD = """\
cunning: 1
inputs:
  distance: float
blackboard:
  calls: 0
define:
  Shout: {set: {calls: =calls + 1}}
root:
  machine:
    any: [{to: Idle, on: Reset}]
    states:
      # At his post
      Idle:
        transitions: [{to: Chase, when: distance < 5}]

      # After the player
      Chase:
        enter: {use: Shout}
        transitions:
          - {to: Idle, when: distance > 8} # lost him
          - {to: Strike, when: distance < 1}

      Strike:
        do: {condition: is_in("Chase")}
        transitions: [{to: Chase, when: distance > 2}]
rules:
  - {from: Idle, when: distance < 5, reaches: Chase}
"""
MACHINE = ["root", "machine"]
STATES = [*MACHINE, "states"]
IDLE, CHASE, STRIKE = ([*STATES, name] for name in ("Idle", "Chase", "Strike"))


def story(file, text):
    """Where the guard is as the player comes, leaves, comes again, and the level is reset."""
    npc, seen = {}, []
    brain = Brain(file.load(text), npc)
    for distance in (9, 4, 0.5, 3, 9, 4, 6):
        npc["distance"] = distance
        if distance == 6:
            brain.send("Reset")
        brain.tick(0.1)
        seen.append(brain.active[0].rpartition("/")[2])
    return seen


def test_a_guard_is_built_from_an_empty_file_as_a_person_would_write_it(file):
    edits = [
        {"do": "set", "at": STATES, "value": {"Idle": {}}},
        {"do": "add", "to": STATES, "name": "Chase", "value": {}},
        {"do": "add", "to": ["inputs"], "name": "distance", "value": "float"},
        {"do": "connect", "from": IDLE, "to": CHASE, "with": {"when": "distance < 5"}},
        {"do": "add", "to": [*CHASE, "do"], "value": "run"},
        {"do": "add", "to": [*CHASE, "do"], "value": {"wait": 1}},
        {"do": "connect", "from": ["root"], "to": IDLE, "slot": "any", "with": {"on": "Reset"}},
        {"do": "fold", "at": [CHASE], "name": "Combat"},
    ]
    edited = apply_edits(file, "", edits)
    assert edited.selected == (*STATES, "Combat")
    assert edited.text.splitlines() == [
        *("cunning: 1", "", "inputs:", "  distance: float", "", "root:", "  machine:"),
        "    any: [{to: Idle, on: Reset}]",
        "    states:",
        "      Idle:",
        "        transitions: [{to: Combat/Chase, when: distance < 5}]",
        "      Combat:",
        "        states:",
        "          Chase:",
        "            do: [run, {wait: 1}]",
    ]


def test_a_name_that_is_taken_gets_a_number(edit):
    assert edit(GUARD, "add", to=STATES, name="Idle", value={}).selected == (*STATES, "Idle2")
    assert edit(GUARD, "add", to=["blackboard"], name="distance", value=0).selected[-1] == "distance2"


@pytest.mark.parametrize(
    ("at", "name"),
    [
        (CHASE, "Run after"),
        (["inputs", "distance"], "gap"),
        (["blackboard", "calls"], "n"),
        (["define", "Shout"], "Yell"),
    ],
)
def test_every_reference_follows_a_rename(edit, at, name):
    assert edit(GUARD, "rename", at=at, name=name).text == GUARD.replace(at[-1], name)


def test_renaming_a_variable_leaves_what_only_looks_like_it(edit):
    text = """\
inputs: {far: float, foe: object}
define:
  Hide: {parameters: {far: 1}, wait: =far}
root:
  - condition: %s > foe.far and foe.kind != "far" and farther(%s)
  - log: far
  - use: {Hide: {far: =%s}}
"""
    renamed = edit(text % (("far",) * 3), "rename", at=["inputs", "far"], name="gap")
    assert renamed.text == text.replace("far: float", "gap: float") % (("gap",) * 3)
    assert renamed.notes == ['The game must now supply "gap" in place of "far".']


def test_a_name_that_a_rename_would_capture_becomes_a_path(edit):
    text = """\
root:
  machine:
    states:
      Left: {states: {Wait: {}}}
      Right: {states: {Rest: {}}, transitions: [{to: Left, when: is_in("Wait"), on: done.state.Right}]}
"""
    renamed = edit(text, "rename", at=[*STATES, "Right", "states", "Rest"], name="Wait").text
    assert 'is_in("Left/Wait")' in renamed
    assert "on: done.state.Up" in edit(text, "rename", at=[*STATES, "Right"], name="Up").text


def test_deleting_a_state_takes_the_transitions_into_it_and_spares_the_next_comment(edit):
    deleted = edit(GUARD, "delete", at=[IDLE])
    assert "    states:\n      # After the player\n      Chase:" in deleted.text
    assert deleted.text.count("Idle") == 1
    assert deleted.notes == [
        "Removed 2 transitions into Idle.",
        'An is_in or a rule still names "Idle".',
        '"Chase" is first now, so its layer starts there.',
    ]
    assert edit(GUARD, "delete", at=[IDLE], keep_incoming=True).text.count("to: Idle") == 2


def test_a_list_that_becomes_empty_stays_if_it_has_a_comment(edit):
    text = GUARD.replace("on: Reset}]", "on: Reset}] # for the level's script")
    assert "any: [] # for the level's script" in edit(text, "delete", at=[[*MACHINE, "any", 0]]).text


def test_a_copied_states_transitions_to_itself_lead_to_the_copy(edit):
    text = (
        "root:\n  machine:\n    states:\n      A: {transitions: [{to: A, after: 1}, {to: B}]}\n      B: {}\n"
    )
    copy = "      A2: {transitions: [{to: A2, after: 1}, {to: B}]}\n"
    assert edit(text, "duplicate", at=[*STATES, "A"]).text == text.replace("      B:", f"{copy}      B:")


@pytest.mark.parametrize("chosen", [[CHASE, STRIKE], [IDLE, CHASE], [STRIKE, IDLE], [IDLE, CHASE, STRIKE]])
def test_folded_states_behave_as_before(file, edit, chosen):
    folded = edit(GUARD, "fold", at=chosen, name="Group").text
    assert story(file, GUARD) == ["Idle", "Chase", "Strike", "Chase", "Idle", "Chase", "Idle"]
    assert story(file, folded) == story(file, GUARD)
    assert folded.count("#") == GUARD.count("#")


def test_folded_states_keep_their_comments_and_blank_lines(edit):
    folded = edit(GUARD, "fold", at=[CHASE, STRIKE], name="Combat").text
    assert "      Combat:\n        states:\n          # After the player\n          Chase:\n" in folded
    assert "distance < 1}\n\n          Strike:\n" in folded
    assert "{to: Combat/Chase, when" in folded


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("on: Reset", "after: 9", "as a whole"),
        ("distance < 1}", "distance < 1, priority: 2}", "Priorities no longer rank"),
        ("{to: Chase, when: distance < 5}", "{to: $previous}", "returns to the start of Combat"),
    ],
)
def test_a_fold_says_what_it_could_not_keep(edit, old, new, words):
    assert edit(GUARD, "fold", at=[CHASE, STRIKE], name="Combat").notes == []
    (note,) = edit(GUARD.replace(old, new), "fold", at=[CHASE, STRIKE], name="Combat").notes
    assert words in note


def test_nesting_and_unnesting_give_the_text_back(edit):
    nested = edit(GUARD, "nest", at=[STRIKE], into=CHASE)
    assert nested.selected == (*CHASE, "states", "Strike")
    assert "        states:\n          Strike:\n            do:" in nested.text
    assert edit(nested.text, "unnest", at=list(nested.selected)).text == GUARD


def test_what_moves_into_an_empty_list_leaves_the_comments_in_that(edit):
    text = "root:\n  - walk # slowly\n  - race: [ # none yet\n    ]\n"
    moved = edit(text, "move", at=["root", 0], to=["root", 1, "race"])
    assert moved.text == "root:\n  - race: # none yet\n      - walk # slowly\n"


@pytest.mark.parametrize("at", [CHASE, [*STRIKE, "do"], [*CHASE, "transitions", 1], ["root"]])
def test_what_is_lifted_into_define_behaves_as_before(file, edit, at):
    lifted = edit(GUARD, "lift", at=at, name="Shared").text
    assert "use: Shared" in lifted
    assert story(file, lifted) == story(file, GUARD)
    assert lifted.count("#") == GUARD.count("#")


def test_lifting_out_of_a_definition_passes_its_parameters_on(file, edit):
    text = "define:\n  Rest:\n    parameters: {time: 1}\n    sequence: [{wait: =time}]\nroot: {use: Rest}\n"
    lifted = edit(text, "lift", at=["define", "Rest", "sequence", 0], name="Nap").text
    assert "sequence: [{use: {Nap: {time: =time}}}]\n  Nap: {wait: =time}" in lifted
    assert file.load(lifted).name == "guard"


def test_a_node_is_wrapped_with_its_comment(edit):
    wrapped = edit(
        "root:\n  - walk # slowly\n", "wrap", at=["root", 0], kind="timeout", **{"with": {"seconds": 2}}
    )
    assert wrapped.text == "root:\n  - timeout:\n      seconds: 2\n      do: walk # slowly\n"


def test_a_moved_transition_still_reaches_its_state(edit):
    text = edit(GUARD, "fold", at=[CHASE, STRIKE], name="Combat").text
    at = [*STATES, "Combat", "states", "Chase", "transitions", 1]
    assert (
        "{to: Combat/Strike, when: distance < 1}" in edit(text, "move", at=at, to=[*IDLE, "transitions"]).text
    )


def test_moving_a_state_to_the_front_says_that_the_machine_starts_there(edit):
    moved = edit(GUARD, "move", at=CHASE, index=0)
    assert "states:\n      # After the player\n      Chase:" in moved.text
    assert moved.notes == ['"Chase" is first now, so its layer starts there.']


def test_the_weights_of_random_stay_with_their_children(edit):
    text, children = "root: {random: {do: [a, b], weights: [5, 7]}}\n", ["root", "random", "do"]
    assert "[b, a], weights: [7, 5]" in edit(text, "move", at=[*children, 0]).text
    assert "[b], weights: [7]" in edit(text, "delete", at=[[*children, 0]]).text
    assert "[a, a, b], weights: [5, 5, 7]" in edit(text, "duplicate", at=[*children, 0]).text
    assert "[c, a, b], weights: [1, 5, 7]" in edit(text, "add", to=children, value="c", index=0).text
    text = "root:\n  random:\n    do: [a, b]\n    weights:\n      - 5 # often\n      - 1\n"
    assert edit(text, "move", at=[*children, 0]).text.endswith("      - 1\n      - 5 # often\n")


def test_an_initial_choice_goes_before_the_default_which_is_replaced(file):
    start = {"do": "connect", "from": MACHINE, "slot": "initial"}
    edits = [start | {"to": CHASE}, start | {"to": STRIKE, "with": {"when": "calls"}}, start | {"to": IDLE}]
    assert "initial: [{to: Strike, when: calls}, Idle]\n" in apply_edits(file, GUARD, edits).text


def test_retargeting_changes_one_name(edit):
    retargeted = edit(GUARD, "retarget", at=[*CHASE, "transitions", 0], to=STRIKE).text
    assert retargeted == GUARD.replace("{to: Idle, when", "{to: Strike, when")


@pytest.mark.parametrize(
    ("given", "sentence"),
    [
        ({"do": "rename", "at": IDLE, "name": "Chase"}, 'already a "Chase"'),
        ({"do": "rename", "at": IDLE, "name": "A/B"}, 'cannot hold "/"'),
        ({"do": "rename", "at": IDLE, "name": " "}, "cannot be empty"),
        ({"do": "rename", "at": ["inputs", "distance"], "name": "how far"}, "Expressions could not name"),
        ({"do": "rename", "at": ["inputs", "distance"], "name": "calls"}, "already an input or blackboard"),
        ({"do": "nest", "at": [IDLE], "into": IDLE}, "cannot go inside itself"),
        ({"do": "unnest", "at": IDLE}, "at the top of its machine"),
        ({"do": "fold", "at": [], "name": "A"}, "Select some states"),
        ({"do": "lift", "at": IDLE, "name": "Shout"}, "defined already"),
        ({"do": "wrap", "at": IDLE, "kind": "repeat"}, "There is no node"),
        ({"do": "connect", "from": IDLE, "to": CHASE, "slot": "initial"}, "not inside this one"),
    ],
)
def test_what_would_break_the_machine_is_refused(file, given, sentence):
    with pytest.raises(EditError, match=sentence):
        apply_edits(file, GUARD, [given])


def test_a_transition_cannot_lead_into_another_machine(edit):
    text = "root: [{machine: {states: {A: {}}}}, {machine: {states: {B: {}}}}]\n"
    ends = {"from": ["root", 0, "machine", "states", "A"], "to": ["root", 1, "machine", "states", "B"]}
    with pytest.raises(EditError, match="stays inside its own machine"):
        edit(text, "connect", **ends)
