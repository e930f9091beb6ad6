"""A project's files, and edits that follow across them."""

import errno
import json
from pathlib import Path

import pytest

from cunning.editing import AssetFile, EditError, storing
from cunning.editing.projects import Project, SharingError, edit_project, listing, unsaved
from cunning.editing.projects.creating import new_file
from cunning.editing.projects.stories import play
from support import castle
from support.castle import FILES, STATES

IDLE, FIGHT = [*STATES, "Idle"], [*STATES, "Fight"]
SECONDS = ["define", "Flinch", "parameters", "seconds"]


@pytest.fixture
def folder(tmp_path):
    return castle.write(tmp_path / "castle")


def project_in(folder):
    return Project([AssetFile(folder, folder)])


@pytest.fixture
def change(folder):
    """Make an edit, see that every file loads and every story passes, and give the new texts by name."""

    def make(file, do, /, sharing=None, **edit):
        project = project_in(folder)
        make.result = edit_project(project, folder / file, [{"do": do, **edit}], sharing)
        make.project = project = project.with_texts(make.result.texts)
        report = play(project, project.scenarios(*project.paths()), with_code=False).report
        assert report.passed or not make.checks, str(report)
        assert not any(project.faults(folder / name) for name in castle.ASSETS) or not make.checks
        return {project.name(path): text for path, text in make.result.texts.items()}

    make.checks = True
    return make


def test_only_cunnings_files_are_listed(folder):
    others = {
        "package.json": '{"name": "game", "extends": "x", "scripts": {}}',
        "ci.yaml": "jobs: {inputs: 1}\n",
        ".hidden/old.yaml": "root: idle\n",
        "node_modules/a.yaml": "root: idle\n",
        "broken.yaml": "cunning: 1\nroot: [\n",
        "bat.json": '{"root": "flap"}',
    }
    project = project_in(castle.write(folder, others))
    assert {project.name(path): project.kind(path) for path in project.paths()} == {
        **dict.fromkeys(("archer.yaml", "grunt.yaml", "broken.yaml", "bat.json"), "asset"),
        **dict.fromkeys(("elite.yaml", "boss.yaml"), "variant"),
        "shared/moves.yaml": "shared",
        **{name: "scenario" for name in FILES if name.startswith("stories/")},
    }


def test_a_folder_too_large_to_search_is_said_to_be(change, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ENTRIES", 1)
    change.checks = False
    change("grunt.yaml", "rename", at=IDLE, name="Calm")
    assert "too large to search" in change.result.notes[-1]


def test_a_rename_in_a_file_that_was_opened_alone_says_what_it_cannot_reach(folder):
    project = Project([AssetFile(folder / "shared/moves.yaml", folder / "shared")])
    edit = {"do": "rename", "at": ["blackboard", "hits"], "name": "blows"}
    texts, _, notes = edit_project(project, folder / "shared/moves.yaml", [edit])
    assert (len(texts), notes) == (1, ["Files outside this one's folder do not follow."])


def test_a_rename_changes_that_name_and_nothing_else(change):
    texts = change("grunt.yaml", "rename", at=IDLE, name="Calm")
    touched = ("grunt.yaml", "elite.yaml", "boss.yaml", "stories/grunt.scenario.yaml")
    assert texts == {name: FILES[name].replace("Idle", "Calm") for name in touched}
    assert change("boss.yaml", "rename", at=IDLE, name="Calm") == texts


@pytest.mark.parametrize(
    ("file", "at"),
    [
        ("shared/moves.yaml", ["inputs", "health"]),
        ("archer.yaml", ["blackboard", "hits"]),
        ("boss.yaml", ["define", "Flinch"]),
    ],
)
def test_a_shared_name_is_renamed_everywhere_from_anywhere(change, file, at):
    expected = {name: text.replace(at[1], "other") for name, text in FILES.items() if at[1] in text}
    assert change(file, "rename", at=at, name="other") == expected


def test_files_follow_in_the_form_that_they_were_saved_in(change, folder):
    files = {
        "elite.yaml": "\ufeff" + FILES["elite.yaml"].replace("\n", "\r\n"),
        "more/ünï code.json": json.dumps(
            {"extends": "..\\grunt.yaml", "root": {"machine": {"states": {"Idle": {"do": "nap"}}}}}
        ),
    }
    castle.write(folder, files)
    texts = change("grunt.yaml", "rename", at=IDLE, name="Calm")
    assert texts.items() >= {name: text.replace("Idle", "Calm") for name, text in files.items()}.items()
    texts = change("grunt.yaml", "fold", at=[IDLE], name="Calm")
    states = json.loads(texts["more/ünï code.json"])["root"]["machine"]["states"]
    assert states == {"Calm": {"states": {"Idle": {"do": "nap"}}}}


def test_a_base_in_scxml_is_not_edited_through_its_variant(change, folder):
    castle.write(
        folder, {"door.scxml": '<scxml><state id="Shut"/></scxml>', "gate.yaml": "extends: door.scxml\n"}
    )
    with pytest.raises(EditError, match="SCXML cannot be edited"):
        change("gate.yaml", "rename", at=[*STATES, "Shut"], name="Closed")


def test_a_nodes_name_follows_into_stories(change, folder):
    story = "cunning_scenario: 1\nasset: a.yaml\nstories: {s: [{expect: {running: [bite, 'A#bite']}}]}\n"
    asset = "root: {machine: {states: {A: {do: {move_to: {target: [0, 0], name: bite}}}}}}\n"
    castle.write(folder, {"a.yaml": asset, "a.scenario.yaml": story})
    texts = change("a.yaml", "set", at=[*STATES, "A", "do", "move_to", "name"], value="nip")
    assert texts["a.scenario.yaml"] == story.replace("bite", "nip")
    # Here it is an argument, which happens to be an action's word too.
    asset = "root: {machine: {states: {A: {do: {bite: {name: bite}}}}}}\n"
    castle.write(folder, {"a.yaml": asset, "a.scenario.yaml": story.replace(", 'A#bite'", "")})
    assert list(change("a.yaml", "set", at=[*STATES, "A", "do", "bite", "name"], value="nip")) == ["a.yaml"]


def test_a_transitions_name_follows_into_the_variant_that_tunes_it(change):
    texts = change("grunt.yaml", "set", at=[*IDLE, "transitions", 0, "name"], value="spot")
    assert texts == {name: FILES[name].replace("notice", "spot") for name in ("grunt.yaml", "elite.yaml")}


def test_an_override_moves_with_its_state(change, folder):
    texts = change("grunt.yaml", "fold", at=[[*FIGHT, "states", "Strike"]], name="Close")
    assert "Close:\n            states:\n              Strike: # note 17\n" in texts["elite.yaml"]
    assert "in: Close/Strike, running: Strike/swing" in texts["stories/grunt.scenario.yaml"]
    castle.write(folder, texts)
    texts = change("grunt.yaml", "unnest", at=[*FIGHT, "states", "Close", "states", "Strike"])
    assert texts["elite.yaml"] == FILES["elite.yaml"]


def test_an_override_moves_with_its_transition(change, folder):
    change.checks = False
    change("grunt.yaml", "move", at=[*IDLE, "transitions", 0], to=[*STATES, "Dead", "transitions"])
    states = change.project.whole(folder / "elite.yaml")["root"]["machine"]["states"]
    assert [each["name"] for each in states["Idle"]["transitions"]] == ["doze"]
    assert states["Dead"]["transitions"] == [
        {"name": "notice", "to": "Fight", "when": "distance < 15 and health > 20"}
    ]


def test_an_override_follows_a_state_into_define(change):
    texts = change("grunt.yaml", "lift", at=IDLE, name="Waiting")
    assert "define:\n  # note 15\n  Waiting:\n    transitions:\n" in texts["elite.yaml"]


def test_a_variant_that_lacks_the_first_state_still_starts_where_it_did(change, folder):
    base = "root: {machine: {states: {A: {}, B: {}, C: {}}}}\n"
    castle.write(
        folder,
        {"a.yaml": base, "b.yaml": "extends: a.yaml\nroot: {machine: {states: {A: {remove: true}}}}\n"},
    )
    change("a.yaml", "fold", at=[[*STATES, "A"], [*STATES, "C"]], name="Both")
    assert change.project.whole(folder / "b.yaml")["root"]["machine"]["initial"] == "B"


def test_a_fold_keeps_the_order_of_any(change, folder):
    change("grunt.yaml", "fold", at=[[*STATES, "Nap"], [*STATES, "Dead"]], name="Down")
    die = change.project.whole(folder / "grunt.yaml")["root"]["machine"]["any"][0]
    assert die == {
        "name": "die",
        "to": "Down/Dead",
        "when": 'health <= 0 and not is_in("Dead")',
        "reenter": True,
    }


@pytest.mark.parametrize("latch", [False, True])
def test_only_a_latch_that_is_on_keeps_a_fold_from_keeping_that_order(change, folder, latch):
    machine = {
        "any": [{"to": "A", "on": "Hit", "latch": latch}, {"to": "C", "on": "Hit"}],
        "states": {"A": {}, "B": {}, "C": {}},
    }
    castle.write(folder, {"a.json": json.dumps({"root": {"machine": machine}})})
    change("a.json", "fold", at=[[*STATES, "A"], [*STATES, "B"]], name="Both")
    first = change.project.whole(folder / "a.json")["root"]["machine"]["any"][0]
    assert first.get("reenter", False) is not latch
    assert any("tried after the others" in note for note in change.result.notes) is latch


def test_a_story_shows_which_of_two_states_its_name_meant(change, folder):
    asset = "root: {machine: {any: {to: B, on: X}, states: {A: {states: {Go: {}}}, B: {states: {Go: {}}}}}}"
    steps = "[{expect: Go}, {send: X}, {expect: Go}]"
    castle.write(
        folder,
        {
            "a.yaml": asset,
            "a.scenario.yaml": f"cunning_scenario: 1\nasset: a.yaml\nstories: {{s: {steps}}}\n",
        },
    )
    texts = change("a.yaml", "rename", at=[*STATES, "B", "states", "Go"], name="Run")
    assert "[{expect: Go}, {send: X}, {expect: Run}]" in texts["a.scenario.yaml"]


def test_editing_a_shared_definition_asks_for_whom(change, folder):
    with pytest.raises(SharingError) as asked:
        change("archer.yaml", "set", at=SECONDS, value=0.25)
    assert (asked.value.name, asked.value.file) == ("Flinch", folder / "shared/moves.yaml")
    assert [path.name for path in asked.value.others] == ["grunt.yaml", "elite.yaml", "boss.yaml"]
    for_everyone = {"shared/moves.yaml": FILES["shared/moves.yaml"].replace("0.5", "0.25")}
    assert change("archer.yaml", "set", "everyone", at=SECONDS, value=0.25) == for_everyone
    assert list(change("archer.yaml", "set", "alone", at=SECONDS, value=0.25)) == ["archer.yaml"]
    assert list(change("boss.yaml", "set", at=SECONDS, value=0.25)) == ["boss.yaml"]


def test_so_does_renaming_a_state_that_a_shared_definition_names(change):
    with pytest.raises(SharingError):
        change("grunt.yaml", "rename", at=FIGHT, name="Brawl")
    expected = {name: text.replace("Fight", "Brawl") for name, text in FILES.items() if "Fight" in text}
    assert change("grunt.yaml", "rename", "everyone", at=FIGHT, name="Brawl") == expected
    texts = change("grunt.yaml", "rename", "alone", at=FIGHT, name="Brawl")
    assert texts.keys().isdisjoint({"archer.yaml", "shared/moves.yaml"})
    assert "expect: {gus: Brawl, ava: Fight, bo: Brawl, within: 0.1}" in texts["stories/band.scenario.yaml"]


def test_a_definition_moves_to_a_shared_file_with_its_comments(change, folder):
    castle.write(folder, {"bat.yaml": "define:\n  # Flap.\n  Fly: {wait: 1} # Fast.\nroot: {use: Fly}\n"})
    texts = change("bat.yaml", "share", at=["define", "Fly"], file=folder / "shared/moves.yaml")
    assert texts["bat.yaml"] == "include: shared/moves.yaml\nroot: {use: Fly}\n"
    assert texts["shared/moves.yaml"].endswith("  # Flap.\n  Fly: {wait: 1} # Fast.\n")


def test_what_one_file_cannot_follow_is_done_in_none(change, folder):
    with pytest.raises(EditError, match=r'elite\.yaml cannot follow this.*already a "Enraged"'):
        change("grunt.yaml", "rename", at=IDLE, name="Enraged")
    (folder / "boss.yaml").write_bytes(FILES["boss.yaml"].encode("utf-16"))
    with pytest.raises(EditError, match=r"boss\.yaml cannot follow this.*not UTF-8"):
        change("grunt.yaml", "rename", at=IDLE, name="Calm")
    (folder / "boss.yaml").write_text("extends: elite.yaml\nroot: [\n")
    with pytest.raises(EditError, match=r"boss\.yaml cannot be read"):
        change("grunt.yaml", "rename", at=IDLE, name="Calm")


def changes_to(folder, names):
    files = [AssetFile(folder / name, folder) for name in names]
    return [storing.Change(file, "root: new\n", storing.read(file).revision) for file in files]


def test_a_save_writes_every_file_or_none(folder, monkeypatch):
    changes = changes_to(folder, ("new.yaml", "grunt.yaml", "elite.yaml"))
    (folder / "elite.yaml").write_bytes(b"root: theirs\n")
    assert storing.save(changes) is None
    castle.write(folder)
    assert castle.on_disk(folder) == FILES

    def replace(self, target, really=Path.replace):
        if target.name == "elite.yaml":
            raise PermissionError(errno.EACCES, "It is open in another program")
        return really(self, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        with pytest.raises(EditError, match="Nothing was saved"):
            storing.save(changes)
    assert castle.on_disk(folder) == FILES
    assert storing.save(changes)
    assert castle.on_disk(folder) == FILES | dict.fromkeys(
        ("new.yaml", "grunt.yaml", "elite.yaml"), "root: new\n"
    )


@pytest.mark.parametrize(
    "name", ["", "../out", "/out", "a\\b", ".hidden", "nul", "a:b", "Grunt", "x.scenario.yaml"]
)
def test_a_new_file_needs_a_free_name_inside_the_folder(folder, name):
    with pytest.raises(EditError):
        new_file(project_in(folder), folder, name, "asset", None)


def test_unsaved_texts_are_found_from_any_folder_around_them(folder):
    path, inner = folder / "shared/moves.yaml", project_in(folder / "shared")
    texts = {path: unsaved.Unsaved("define: {}\n", inner.stored(path))}
    unsaved.keep(inner, "page-1", texts, [])
    (found,), problems = unsaved.leftovers(project_in(folder))
    assert (found.page, found.texts, problems) == ("page-1", texts, [])
    unsaved.keep(project_in(folder), "page-1", {}, [path])
    assert castle.on_disk(folder) == FILES


def test_unsaved_texts_of_a_later_format_are_left_alone_and_said(folder):
    castle.write(folder, {".cunning-unsaved/page.json": json.dumps({"cunning_unsaved": 2})})
    found, (problem,) = unsaved.leftovers(project_in(folder))
    assert (found, "upgrade cunning" in problem) == ([], True)
