"""Edits lose no comment and no transition, move a selection whole, and say what else they changed."""

import random

import pytest
from ruamel.yaml import YAML

from cunning.editing import EditError
from support.random_brains import random_asset
from support.random_edits import Edition, at, in_some_style, with_comments

TREE = """\
root:
  # the plan
  timeout: # give up
    seconds: 2 # long enough
    do:
      # first
      - aim # steady
      - fire # once
"""
MACHINE = """\
root:
  machine:
    states:
      Idle: {transitions: [{to: Chase, on: Seen}]}
      Chase: # run
        transitions: [{to: Strike, on: Near}, {to: Idle, on: Lost}]
      Strike: {transitions: [{to: Chase, on: Far}]}
      Flee: {states: {Hide: {}}}
"""
STATES = ["root", "machine", "states"]
IDLE, CHASE, STRIKE, FLEE = ([*STATES, name] for name in ("Idle", "Chase", "Strike", "Flee"))


def data(text):
    return YAML(typ="safe").load(text)


def arrows(edited):
    states = at(data(edited.text), STATES)
    return {name: [each["to"] for each in state.get("transitions", [])] for name, state in states.items()}


def test_unwrapping_keeps_the_childs_comments_in_place_and_the_wrappers_above(edit):
    assert edit(TREE, "unwrap", at=["root"]).text == (
        "# the plan\n# give up\n# long enough\nroot:\n  # first\n  - aim # steady\n  - fire # once\n"
    )


def test_another_kind_keeps_each_comment_where_it_was(edit):
    steps = ["aim", "fire"]
    cooldown = edit(TREE, "set", at=["root"], value={"cooldown": {"seconds": 2, "do": steps}})
    assert cooldown.text == TREE.replace("timeout", "cooldown")
    selector = edit(TREE, "set", at=["root"], value={"selector": steps}).text
    assert "# first\n    - aim # steady\n    - fire # once\n" in selector
    assert selector.count("#") == TREE.count("#")


def test_children_that_another_kind_has_no_place_for_are_named(edit):
    (note,) = edit(TREE, "set", at=["root"], value={"wait": 2}).notes
    assert "no place for" in note
    assert "aim, fire" in note
    assert edit(TREE, "set", at=["root"], value={"race": ["aim", "fire"]}).notes == []


def test_spelling_a_short_form_out_keeps_its_comments(edit):
    text = "root:\n  repeat:\n    - aim # steady\n    - fire # once\n"
    edited = edit(text, "set", at=["root", "repeat"], value={"do": ["aim", "fire"], "times": 2})
    assert "- aim # steady\n" in edited.text
    assert data(edited.text)["root"] == {"repeat": {"do": ["aim", "fire"], "times": 2}}


@pytest.mark.parametrize("body", ["{wait: =n}", "[{wait: =n}]"])
def test_a_definition_keeps_its_parameters_at_its_top(file, edit, body):
    text = f"define:\n  Rest:\n    parameters: {{n: 1}} # seconds\n    invert: {{do: {body}}}\n"
    text += "root: {use: Rest}\n"
    for edited in (
        edit(text, "wrap", at=["define", "Rest"], kind="repeat"),
        edit(text, "unwrap", at=["define", "Rest"]),
    ):
        assert "parameters: {n: 1} # seconds" in edited.text
        assert Edition(file, edited.text).faults == []


@pytest.mark.parametrize("seed", range(10, 18))
def test_on_random_assets_wrapping_unwrapping_and_another_kind_keep_every_comment(file, edit, seed):
    chance = random.Random(seed)
    assets = (random_asset(chance.randrange(10**6), depth=2) for _ in range(1_000))
    text = with_comments(in_some_style(next(a for a in assets if 300 < len(str(a)) < 900), chance), chance)
    before = Edition(file, text)
    nodes = [part for part in before.view["parts"] if part["kind"] == "node"]
    for node in chance.sample(nodes, min(3, len(nodes))):
        address, old = node["address"], at(before.data, node["address"])
        wrapped = edit(text, "wrap", at=address, kind=chance.choice(["sequence", "invert", "if"])).text
        unwrapped = edit(wrapped, "unwrap", at=address).text
        new = chance.choice([{"repeat": {"do": old, "times": 2}}, {"race": [old]}])
        changed = edit(wrapped, "set", at=address, value=new).text
        after = [Edition(file, each) for each in (wrapped, unwrapped, changed)]
        assert [each.comments for each in after] == [before.comments] * 3
        assert (after[1].data, at(after[2].data, address)) == (before.data, new)


def test_a_node_with_several_children_is_not_unwrapped(edit):
    with pytest.raises(EditError, match="one child"):
        edit(TREE, "unwrap", at=["root", "timeout", "do"])


def test_states_that_are_duplicated_together_lead_to_each_others_copies(edit):
    found = arrows(edit(MACHINE, "duplicate", at=CHASE, also=[STRIKE]))
    assert (found["Chase2"], found["Strike2"]) == (["Strike2", "Idle"], ["Chase2"])
    assert (found["Idle"], found["Chase"], found["Strike"]) == (["Chase"], ["Strike", "Idle"], ["Chase"])


def test_states_that_are_pasted_together_do_too_and_their_new_names_are_said(edit):
    named = [[name, at(data(MACHINE), STATES)[name]] for name in ("Chase", "Strike")]
    edited = edit(MACHINE, "paste", to=STATES, named=named)
    assert (arrows(edited)["Chase2"], arrows(edited)["Strike2"]) == (["Strike2", "Idle"], ["Chase2"])
    assert edited.notes[0] == 'The name "Chase" is taken, so the new one is "Chase2".'


def test_an_entry_that_has_an_inputs_name_is_said_to_get_another(edit):
    edited = edit(f"inputs: {{hp: float}}\n{MACHINE}", "add", to=["blackboard"], name="hp", value=1)
    assert edited.notes == ['The name "hp" is taken, so the new one is "hp2".']


@pytest.mark.parametrize(
    ("index", "order"),
    [(0, "Idle Strike Chase Flee"), (1, "Chase Idle Strike Flee"), (None, "Chase Flee Idle Strike")],
)
def test_several_states_are_reordered_as_one(edit, index, order):
    assert list(arrows(edit(MACHINE, "move", at=IDLE, also=[STRIKE], index=index))) == order.split()


def test_states_from_several_layers_arrive_side_by_side_and_keep_their_transitions(file, edit):
    edited = edit(
        MACHINE, "move", at=CHASE, also=[[*FLEE, "states", "Hide"], STRIKE], to=[*FLEE, "states"], index=0
    )
    assert list(at(data(edited.text), [*FLEE, "states"])) == ["Chase", "Hide", "Strike"]
    assert "Chase: # run" in edited.text
    assert Edition(file, edited.text).faults == []


def test_nodes_from_several_lists_move_with_their_comments_and_weights(edit):
    text = "root:\n  - a # one\n  - random: {weights: [1, 2], do: [b, c]}\n  - d\n"
    text += "  - random: {weights: [3], do: [e]}\n"
    to = ["root", 3, "random"]
    edited = edit(
        text, "move", at=["root", 0], also=[["root", 1, "random", "do", 1], ["root", 2]], to=to, index=0
    )
    assert data(edited.text)["root"] == [
        {"random": {"weights": [1], "do": ["b"]}},
        {"random": {"weights": [1, 2, 1, 3], "do": ["a", "c", "d", "e"]}},
    ]
    assert "- a # one" in edited.text
    assert edited.selected == ("root", 1, "random", "do", 0)


@pytest.mark.parametrize(
    ("do", "arguments", "note"),
    [
        ("delete", {"at": [IDLE]}, '"Chase" is first now, so its layer starts there.'),
        ("add", {"to": STATES, "name": "New", "value": {}, "index": 0}, '"New" is first now'),
        ("move", {"at": STRIKE, "to": [*FLEE, "states"], "index": 0}, '"Strike" is first now'),
        ("nest", {"at": [IDLE], "into": FLEE}, '"Idle" is still the start, which is now inside "Flee".'),
    ],
)
def test_a_start_that_moves_is_said(edit, do, arguments, note):
    assert note in " ".join(edit(MACHINE, do, **arguments).notes)


def test_a_start_that_stays_is_not(edit):
    assert edit(MACHINE, "move", at=STRIKE, index=1).notes == []
    assert edit(MACHINE, "fold", at=[IDLE, CHASE], name="Calm").notes == []
    named = MACHINE.replace("    states:\n", "    initial: Strike\n    states:\n", 1)
    assert edit(named, "move", at=CHASE, index=0).notes == []
    assert '"Idle" is first, so its layer starts there.' in edit(named, "delete", at=[STRIKE]).notes
