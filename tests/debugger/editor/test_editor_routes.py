"""The editor's server: from `cunning edit`, and in a running game."""

import contextlib
import subprocess
import sys
import time
from urllib.error import HTTPError

import pytest
from click.testing import CliRunner

import cunning
from cunning import Brain, Director
from cunning.cli import main
from cunning.debugger.editor.answers import Editor
from cunning.debugger.editor.routes import LARGEST_REQUEST, editor_routes
from cunning.debugger.server import Server
from cunning.editing import AssetFile
from support.patience import PATIENCE

GUARD = """\
inputs: {distance: float}
root:
  machine:
    states:
      Idle:
        transitions: [{to: Chase, when: distance < 5}] # close by
      Chase:
        transitions: [{to: Idle, when: distance > 20}]
"""
SIGHT = ["root", "machine", "states", "Idle", "transitions", 0, "when"]


def first_file(client):
    return client.editor("session")["files"][0]["id"]


def change(client, file, at, value):
    """Read, edit and save, as the page does."""
    stored = client.editor("read", file=file)
    edits = [{"do": "set", "at": at, "value": value}]
    text = client.editor("edit", file=file, text=stored["text"], edits=edits)["text"]
    return save(client, file, text, stored)


def save(client, file, text, stored):
    return client.editor("save", changes=[{"file": file, "text": text, "stored": stored}])["revisions"]


def refusal(call, *arguments, **keywords):
    with pytest.raises(HTTPError) as raised:
        call(*arguments, **keywords)
    return raised.value.code, raised.value.text


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "guard.yaml").write_bytes(GUARD.encode())
    return path


@pytest.fixture
def client(path, closing, client_of):
    file = AssetFile(path, path.parent.resolve())
    return client_of(closing(Server(editor_routes(Editor(lambda: [(file, None)])))).url)


def test_an_edit_reaches_the_disk_only_when_it_is_saved(client, path):
    file, edits = first_file(client), [{"do": "rename", "at": ["inputs", "distance"], "name": "gap"}]
    edited = client.editor("edit", file=file, text=GUARD, edits=edits)
    assert (edited["selected"], edited["definition"]["inputs"][0]["name"]) == (["inputs", "gap"], "gap")
    assert path.read_text() == GUARD
    saved = change(client, file, SIGHT, "distance < 7")
    assert saved == [client.editor("read", file=file)["revision"]]
    assert path.read_text() == GUARD.replace("5", "7")


def test_a_save_over_another_programs_change_is_not_made(client, path):
    file = first_file(client)
    stored = client.editor("read", file=file)
    path.write_text("root: theirs")
    assert (save(client, file, "root: mine", stored), path.read_text()) == (None, "root: theirs")
    assert save(client, file, "root: mine", client.editor("read", file=file))


def test_every_route_wants_the_token_and_the_pages_own_origin(client):
    (mount,) = editor_routes(Editor(list))
    token = {"Authorization": f"Bearer {client.token}"}
    assert len(mount.routes) >= len(Editor.REQUESTS)
    for route in mount.routes:
        for headers in ({}, {**token, "Origin": "http://localhost:1"}, {**token, "Host": "other.invalid"}):
            assert refusal(client.fetch, f"/api/editor{route.path}", b"{}", **headers)[0] == 403


def test_a_bad_request_gets_a_sentence_and_changes_nothing(client, path):
    file = first_file(client)
    for route, body, sentence in [
        ("read", {"file": str(path)}, 'needs "file"'),
        ("read", {"file": [file]}, 'needs "file"'),
        ("view", {"file": file, "text": 1}, 'needs "text"'),
        ("edit", {"file": file, "text": GUARD}, 'needs "edits"'),
        ("edit", {"file": file, "text": GUARD, "edits": [{"do": "\ud800"}]}, "There is no edit"),
        ("save", {"changes": [{"file": file, "text": ""}]}, 'needs "stored"'),
    ]:
        code, text = refusal(client.editor, route, **body)
        assert (code, sentence in text) == (400, True)
    for body, sentence in [
        (b"{", "is JSON"),
        (b"[]", "JSON object"),
        (b" " * (LARGEST_REQUEST + 1), "at most"),
    ]:
        assert sentence in refusal(client.fetch, f"/api/editor/view?token={client.token}", body)[1]
    assert path.read_text() == GUARD


def test_the_checkers_findings_come_with_addresses(client):
    file = first_file(client)
    report = client.editor("check", file=file, text=GUARD.replace("< 5", "< 5 and distance > 6"))
    (finding,) = [each for each in report["findings"] if each["code"] == "impossible-guard"]
    assert (finding["line"], finding["node"], finding["address"][:6]) == (6, "Idle", SIGHT[:6])
    assert client.editor("check", file=file, text="root: [") == {
        "faults": [],
        "findings": [],
        "unchecked": [],
    }


@pytest.fixture
def start(client_of, tmp_path):
    """Run `cunning edit` until the test ends. `before` is Python that its process runs first."""
    with contextlib.ExitStack() as stack:

        def run(*arguments, before="pass"):
            program = f"{before}; from cunning.cli import main; main()"
            command = [sys.executable, "-c", program, "edit", *map(str, arguments), "--no-browser"]
            process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True)
            stack.callback(stack.enter_context(process).kill)
            return client_of(process.stdout.readline().split()[-1])

        yield run


def test_a_new_file_is_created_by_its_first_save_and_knows_the_games_actions(start, tmp_path):
    (tmp_path / "my npcs").mkdir()
    (tmp_path / "game.py").write_text("import cunning\n@cunning.action\ndef bark(ctx, times: int = 1): ...\n")
    client, path = start("my npcs/犬.yaml", "--actions", "game.py"), tmp_path / "my npcs" / "犬.yaml"
    assert client.url.endswith("&edit")
    assert client.editor("schema", file=first_file(client))["schema"]["x-form"]["actions"] == ["bark"]
    assert not path.exists()
    change(client, first_file(client), ["root"], "bark")
    assert path.read_bytes() == b"cunning: 1\n\nroot: bark\n"
    (fault,) = client.editor("view", file=first_file(client), text="root: brak")["faults"]
    assert fault["message"].endswith('did you mean "bark"?')


def test_with_a_recording_the_debugger_answers_too_and_without_z3_one_line_says_so(start, path, tmp_path):
    brain = Brain(cunning.load(path), {"distance": 1})
    with cunning.Recorder(tmp_path / "run.db").attach(brain):
        brain.tick(0.1)
    client = start(path, "--recording", "run.db", before="import sys; sys.modules['z3'] = None")
    assert client.editor("session")["recording"] == "run.db"
    assert client.get("agents")["total"] == 1
    (sentence,) = client.editor("check", file=first_file(client), text=GUARD)["unchecked"]
    assert "[check]" in sentence


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (["notes.txt"], "an asset's name ends in"),
        (["nowhere/guard.yaml"], "there is no folder"),
        (["wide.yaml"], "is not UTF-8"),
        (["guard.yaml", "--recording", "guard.yaml"], "recording"),
        (["guard.yaml", "--actions", "gone.py"], "there is no such file"),
        (["guard.yaml", "--root", "inner"], "outside the folder of --root"),
    ],
)
def test_the_command_refuses_what_it_cannot_open(path, monkeypatch, arguments, sentence):
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr(sys, "path", list(sys.path))
    path.with_name("wide.yaml").write_bytes(GUARD.encode("utf-16"))
    path.with_name("inner").mkdir()
    result = CliRunner().invoke(main, ["edit", *arguments, "--no-browser"])
    assert (result.exit_code, sentence in result.output) == (2, True)


@pytest.mark.parametrize("watches", [False, True])
def test_a_running_game_takes_a_save_in(run_game, closing, path, watches):
    director = Director()
    brain = director.spawn(cunning.load(path), {"distance": 10})
    if watches:
        closing(cunning.watch(director, interval=0))
    game = run_game(director, lambda: director.tick(0.1))
    session = game.editor("session")
    assert (session["live"], session["files"][0]["archetypes"]) == (True, ["guard"])
    wait_until(lambda: brain.active == ("Idle",))
    change(game, first_file(game), SIGHT, "distance < 15")
    wait_until(lambda: brain.active == ("Chase",))


def test_a_file_that_a_running_brain_includes_is_edited_as_a_part_of_it(run_game, path):
    path.with_name("senses.yaml").write_text("define:\n  Notice: {to: Chase, when: distance < 5}\n")
    path.write_text("include: senses.yaml\n" + GUARD.replace("to: Chase, when: distance < 5", "use: Notice"))
    brain = Brain(cunning.load(path), {"distance": 10})
    game = run_game(brain, lambda: brain.tick(0.1))
    _, senses = game.editor("session")["files"]
    assert (senses["name"], senses["archetypes"]) == ("senses.yaml", [])
    text = game.editor("read", file=senses["id"])["text"]
    assert game.editor("view", file=senses["id"], text=text)["faults"] == []
    (fault,) = game.editor("view", file=senses["id"], text=text.replace("Chase", "Gone"))["faults"]
    assert fault["address"] == ["define", "Notice", "to"]
    change(game, senses["id"], ["define", "Notice", "when"], "distance < 15")
    wait_until(lambda: brain.active == ("Chase",))
