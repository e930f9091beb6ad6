"""What the editor's server says about a project."""

import sys
from pathlib import Path
from urllib.error import HTTPError

import pytest

from cunning.analysis import run_scenarios
from cunning.debugger.editor.answers import Editor
from cunning.debugger.editor.routes import editor_routes
from cunning.debugger.server import Server
from cunning.editing import AssetFile
from support import castle
from support.castle import FILES, STATES

SHARED = "shared/moves.yaml"


@pytest.fixture
def folder(tmp_path):
    return castle.write(tmp_path / "castle")


@pytest.fixture
def ask(folder, closing, client_of):
    """`ask(route, name, text, unsaved={name: text})` goes by the files' names."""
    client = client_of(
        closing(Server(editor_routes(Editor(lambda: [(AssetFile(folder, folder), None)])))).url
    )
    prefix = client.editor("session")["first"].partition(":")[0]

    def send(route, name, /, text=None, unsaved=(), **body):
        others = {f"{prefix}:{each}": unsaved[each] for each in unsaved}
        text = FILES.get(name, "") if text is None else text
        return client.editor(route, file=f"{prefix}:{name}", text=text, unsaved=others, **body)

    send.prefix = prefix
    return send


def test_a_shared_file_has_the_faults_of_its_users_and_no_others(ask):
    view = ask("view", SHARED)
    assert (view["faults"], view["used_by"]) == ([], ["archer.yaml", "grunt.yaml", "elite.yaml", "boss.yaml"])
    (fault,) = ask("view", SHARED, FILES[SHARED].replace("to: Fight", "to: Idle"))["faults"]
    assert fault["address"] == ["define", "Stagger", "transitions", 0, "to"]
    assert fault["message"].endswith("(in archer.yaml)")
    report = ask("check", SHARED, FILES[SHARED] + "  Spare: {wait: nonsense}\n")
    assert "Not checked, since no asset uses it: Spare." in report["unchecked"]
    assert ask("view", "lone.yaml", "define: {Pause: {wait: 1}}")["faults"] == []


def test_a_check_tells_what_an_edit_broke_in_other_files(ask):
    faults = ask("check", "grunt.yaml", FILES["grunt.yaml"].replace("Chase", "Hunt"))["faults"]
    assert {fault["file"] for fault in faults} == {"elite.yaml", "stories/grunt.scenario.yaml"}


def test_the_sandbox_follows_every_file_that_its_asset_reads(ask, folder):
    def reach(**body):
        controls = ask("sandbox", "boss.yaml", id="a", **body)["controls"]
        return next(each["value"] for each in controls if each["name"] == "reach")

    assert reach() == 6
    assert reach(unsaved={"elite.yaml": FILES["elite.yaml"].replace("reach: 6", "reach: 7")}) == 7
    castle.write(folder, {"elite.yaml": FILES["elite.yaml"].replace("reach: 6", "reach: 5")})
    assert reach() == 5


def test_what_no_story_reached_is_what_the_command_lists(ask, folder):
    listed = run_scenarios(folder, root=folder).as_data()["coverage"]
    (grunt,) = (each for each in listed if each["archetype"] == "Grunt")
    marks = {mark["message"]: mark["address"] for mark in ask("stories", "grunt.yaml")["unreached"]}
    assert marks.keys() == {f"{part['kind']} {part['name']}" for part in grunt["unreached"]}
    assert marks["state Dead"] == [*STATES, "Dead"]


def test_a_run_in_which_actions_end_by_themselves_is_kept_as_a_story(ask, folder):
    ask("sandbox", "grunt.yaml", id="a", set={"distance": 1}, ticks=50, actions_last=0.3)
    ask("sandbox", "grunt.yaml", id="a", send="Hit", ticks=40)
    change = ask("keep_story", "grunt.yaml", id="a", name="a scuffle")["change"]
    assert change["text"].startswith(FILES["stories/grunt.scenario.yaml"])
    assert all(step in change["text"] for step in ("- finish: swing", "- send: Hit", "- expect: Hurt"))
    castle.write(folder, {"stories/grunt.scenario.yaml": change["text"]})
    assert run_scenarios(folder, root=folder, only="a scuffle").passed
    with pytest.raises(HTTPError) as refused:
        ask(
            "keep_story",
            "grunt.yaml",
            FILES["grunt.yaml"].replace("on: Hit", "on: Slap"),
            id="a",
            name="stale",
        )
    assert "Restart" in refused.value.text


def test_nothing_outside_the_folder_is_opened(ask, folder):
    outside = castle.write(folder.parent, {"secret.yaml": "root: idle\n"}) / "secret.yaml"
    leading_out = {
        "thief.yaml": "extends: ../secret.yaml\ninclude: ../secret.yaml\n",
        "thief.scenario.yaml": "cunning_scenario: 1\ncast: {a: grunt.yaml, b: ../secret.yaml}\nstories: {}\n",
    }
    castle.write(folder, leading_out)
    try:
        (folder / "link.yaml").symlink_to(outside)
        (folder / "up").symlink_to(folder.parent, target_is_directory=True)
    except OSError:
        pytest.skip("this system makes no symbolic links")
    opened = []
    sys.addaudithook(
        lambda event, given: event == "open" and "secret" in str(given[0]) and opened.append(given[0])
    )
    assert "link.yaml" not in [each["name"] for each in ask("session", "grunt.yaml")["files"]]
    assert "outside" in ask("view", "thief.yaml", leading_out["thief.yaml"])["faults"][0]["message"]
    assert "outside" in ask("stories", "grunt.yaml")["faults"][0]
    for name in ("../secret.yaml", "link.yaml", "up/secret.yaml", Path(outside).as_posix()):
        change = {"file": f"{ask.prefix}:{name}", "text": "", "stored": {"revision": None}}
        for route, file in (("read", name), ("save", "grunt.yaml"), ("keep_unsaved", "grunt.yaml")):
            with pytest.raises(HTTPError):
                ask(route, file, changes=[change], page="a")
    assert opened == []
