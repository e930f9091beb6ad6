"""Changing values leaves every other byte as it was."""

import json
from dataclasses import replace

import pytest

from cunning.editing import EditError, apply_edits

SLEEPER = """\
# The sleeper
cunning: 1
root:
    sequence:   # in order
    # first rest
    - wait: 1.0   # seconds
    - {log: 'yawn',  name: "x"}

    # then work
    - work
"""
WAIT = ["root", "sequence", 0, "wait"]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("last", [True, False])
def test_one_number_changes_nothing_else(edit, ending, mark, last):
    text = mark + SLEEPER.rstrip().replace("\n", ending) + ending * last
    assert edit(text, "set", at=WAIT, value=2.5).text == text.replace("1.0", "2.5")
    assert edit(text, "set", at=WAIT, value=1).text == text


def test_mixed_line_endings_stay_on_their_lines(edit):
    text = SLEEPER.replace("\n", "\r\n", 3)
    assert edit(text, "set", at=WAIT, value=2.5).text == text.replace("1.0", "2.5")


def test_a_value_keeps_its_point_and_its_quotes(edit):
    assert edit(SLEEPER, "set", at=WAIT, value=3).text == SLEEPER.replace("1.0", "3.0")
    assert (
        "{log: 'it''s',  name" in edit(SLEEPER, "set", at=["root", "sequence", 1, "log"], value="it's").text
    )


def test_setting_a_whole_mapping_touches_only_what_differs(edit):
    value = {"sequence": [{"wait": 1}, {"name": "y", "log": "yawn"}, "work"]}
    assert edit(SLEEPER, "set", at=["root"], value=value).text == SLEEPER.replace('"x"', '"y"')


@pytest.mark.parametrize(
    ("value", "written"),
    [
        ("a < 1", "a < 1"),
        ("max(a, b) > 1", '"max(a, b) > 1"'),
        ('style == "x" and a[0]', """'style == "x" and a[0]'"""),
        ("true", '"true"'),
        ("!a", '"!a"'),
        ("敵", "敵"),
        (".inf", ".inf"),
    ],
)
def test_text_is_quoted_only_where_yaml_would_misread_it(edit, value, written):
    assert (
        edit("root: {log: a}\n", "set", at=["root", "log"], value=value).text == f"root: {{log: {written}}}\n"
    )


def test_an_item_is_removed_with_its_own_comments_and_no_others(edit):
    removed = edit(SLEEPER, "remove", at=["root", "sequence", 0]).text
    assert removed == SLEEPER.replace("    # first rest\n    - wait: 1.0   # seconds\n", "")
    assert edit(SLEEPER, "remove", at=["root", "nothing"]).text == SLEEPER


def test_an_item_is_inserted_above_the_next_ones_comment(edit):
    inserted = edit(SLEEPER, "insert", at=["root", "sequence", 0], value="stretch").text
    assert inserted == SLEEPER.replace("    # first", "    - stretch\n    # first")


def test_new_blocks_are_indented_as_the_file_is(edit):
    added = edit(SLEEPER, "set", at=["inputs", "tired"], value="bool").text
    assert "cunning: 1\n\ninputs:\n    tired: bool\n\nroot:" in added


def test_a_line_in_flow_style_that_grows_too_long_becomes_a_block(edit):
    first, second = "a" * 60, "b" * 60
    added = edit(f"root: [{first}] # both\n", "add", to=["root"], value=second).text
    assert added == f"root: # both\n  - {first}\n  - {second}\n"


def test_no_line_grows_without_end_as_a_designer_works(file):
    nodes = ["root", "repeat", "do", "sequence"]
    edits = [{"do": "set", "at": nodes, "value": []}]
    for index in range(5):
        edits += [
            {"do": "add", "to": nodes, "value": "move_to"},
            {"do": "set", "at": [*nodes, index], "value": {"move_to": {"target": "=a"}}},
            {"do": "set", "at": [*nodes, index, "move_to", "target"], "value": "=last_known_position"},
        ]
    lines = apply_edits(file, "root: {repeat: {}}\n", edits).text.splitlines()
    assert lines[-5:] == ["        - {move_to: {target: =last_known_position}}"] * 5


def test_a_number_never_rearranges_its_line(edit):
    text = f"root: [{'a' * 91}, {{wait: 1}}]\n"
    assert edit(text, "set", at=["root", 1, "wait"], value=1.125).text == text.replace("1", "1.125")


def test_a_comment_after_the_closing_brace_does_not_join_the_last_item(edit):
    lifted = edit("{\n root: {\n  wait: 1\n }\n} # the end\n", "lift", at=["root"], name="Rest")
    assert lifted.text.endswith("root: {use: Rest}\n# the end\n")


def test_a_key_with_no_value_in_flow_style_keeps_its_space(edit):
    added = edit("define: {A: }\n", "set", at=["define", "B"], value=1).text
    assert added == "define: {A: , B: 1 }\n"
    assert edit("define: {A: , B: 1}\n", "remove", at=["define", "B"]).text == "define: {A: }\n"


def test_a_wrapped_expression_stays_wrapped_when_a_name_in_it_changes(edit):
    text = "inputs: {a: bool}\nroot:\n  condition: >-\n    a or\n    not a\n"
    renamed = edit(text, "rename", at=["inputs", "a"], name="b").text
    assert renamed == "inputs: {b: bool}\nroot:\n  condition: >-\n    b or\n    not b\n"


def test_the_first_edit_of_an_empty_file_gives_it_a_version(edit):
    assert edit("# To do\n", "set", at=["root"], value="idle").text == "# To do\ncunning: 1\n\nroot: idle\n"


def test_json_stays_json(file):
    text = json.dumps({"cunning": 1, "root": {"machine": {"states": {"A": {}, "B": {}}}}}, indent="\t")
    states = ["root", "machine", "states"]
    edits = [
        {"do": "connect", "from": [*states, "A"], "to": [*states, "B"]},
        {"do": "fold", "at": [[*states, "B"]], "name": "7"},
    ]
    edited = apply_edits(replace(file, path=file.path.with_suffix(".json")), text, edits).text
    assert edited.startswith('{\n\t"cunning": 1,\n')
    assert json.loads(edited)["root"]["machine"]["states"] == {
        "A": {"transitions": [{"to": "7/B"}]},
        "7": {"states": {"B": {}}},
    }


SHARING = """\
define:
  A: &slow {timeout: {seconds: 9, do: walk}}
  B: *slow
  C: {<<: *slow, name: c}
"""


def test_an_edit_at_an_anchor_says_that_its_aliases_change(edit):
    edited = edit(SHARING, "set", at=["define", "A", "timeout", "seconds"], value=5)
    assert edited.text == SHARING.replace("9", "5")
    assert edited.notes == ['This also changes every place that says "*slow".']


def test_an_edit_through_an_alias_or_a_merge_key_changes_only_that_place(edit):
    own = "timeout: {seconds: 5, do: walk}"
    aliased = edit(SHARING, "set", at=["define", "B", "timeout", "seconds"], value=5)
    assert aliased.text == SHARING.replace("B: *slow", f"B: {{{own}}}")
    merged = edit(SHARING, "set", at=["define", "C", "timeout", "seconds"], value=5)
    assert merged.text == SHARING.replace("name: c", f"name: c, {own}")


@pytest.mark.parametrize(
    ("text", "given", "sentence"),
    [
        (SHARING, {"do": "remove", "at": ["define", "A"]}, r'The alias "\*slow" needs its anchor'),
        (SHARING, {"do": "remove", "at": ["define", "C", "timeout"]}, "comes from the merge key"),
        ("a: 1\nb: [\n", {"do": "remove", "at": ["a"]}, "Fix line 3 in a text editor"),
        ("- a\n", {"do": "remove", "at": [0]}, "An asset is one mapping"),
        (SLEEPER, {"do": "explode"}, 'There is no edit "explode"'),
        (SLEEPER, {"do": "set", "at": ["root"]}, 'needs "value"'),
        (SLEEPER, {"do": "set", "at": "root", "value": 1}, 'needs "at", which is a list'),
        (SLEEPER, {"do": "set", "at": [None], "value": 1}, "list of keys and indices"),
        (SLEEPER, {"do": "set", "at": [*WAIT, "x"], "value": 1}, 'no place for "x"'),
        (SLEEPER, {"do": "insert", "at": ["root", "sequence", 9], "value": 1}, "has no place 9"),
        (SLEEPER, {"do": "duplicate", "at": ["root", "gone"]}, "nothing to edit at root.gone"),
        (SLEEPER, "set", "An edit is a mapping"),
    ],
)
def test_what_cannot_be_done_is_refused_with_a_sentence(file, text, given, sentence):
    with pytest.raises(EditError, match=sentence):
        apply_edits(file, text, [given])
