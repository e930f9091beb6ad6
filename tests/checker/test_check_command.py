"""`cunning check` as a designer meets it: its output, exit codes and scenarios, and the pages about it."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from cunning import DefinitionError
from cunning.analysis import check, run_scenarios
from cunning.cli import main
from cunning.formats.loading import load_file
from test_docs import FILE_NAME, PAGES, ROOT, parse

JITTERY = """\
inputs: {distance: float}
root:
  machine:
    states:
      Watch: {transitions: [{to: Chase, when: distance < 10}]}
      Chase: {transitions: [{to: Watch, when: distance > 8}]}
"""
CALM = JITTERY.replace("> 8", "> 12")
# These show a fault, on purpose.
FAULTY_IN_DOCS = {("checking", "sentry.yaml"), ("tutorial", "hasty.yaml"), ("batches", "duelist.yaml")}
FAULTY_IN_DOCS |= {("findings", "imp.yaml")}


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **assets):
        for name, text in assets.items():
            (tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8")
        return CliRunner().invoke(main, ["check", *arguments], catch_exceptions=False)

    return run


def test_the_exit_code_tells_clean_from_findings_from_a_file_that_does_not_load(run):
    assert run("calm.yaml", calm=CALM, jittery=JITTERY, broken="root: [").exit_code == 0
    assert run("calm.yaml", "jittery.yaml").exit_code == 1
    assert run("jittery.yaml", "--ignore", "flip-flop").exit_code == 0
    result = run("broken.yaml", "absent.yaml", "jittery.yaml", "--json")
    assert result.exit_code == 2
    report = json.loads(result.stdout)
    assert [error["file"] for error in report["faults"]] == ["broken.yaml", "absent.yaml"]
    (finding,) = report["findings"]
    assert (finding["code"], finding["file"], finding["line"]) == ("flip-flop", "jittery.yaml", 6)
    assert 8 < finding["inputs"]["distance"] < 10


def test_a_folder_or_a_glob_checks_the_assets_and_passes_over_the_rest(run, tmp_path):
    (tmp_path / "jittery.scenario.yaml").write_text("cunning_scenario: 1\nasset: jittery.yaml")
    (tmp_path / "empty").mkdir()
    result = run(".", jittery=JITTERY, moves="define: {Nap: {wait: 1}}", settings="volume: 3")
    assert (result.exit_code, result.output.splitlines()[-1]) == (1, "1 finding.")
    assert run("jittery.scenario.yaml", "jittery.yaml").output == result.output
    for path, words in ("jittery.scenario.yaml", "cunning test"), ("empty", "no YAML asset"):
        refused = run(path)
        assert refused.exit_code == 2
        assert words in refused.output


def test_what_is_unchecked_is_listed_and_leaves_the_exit_code_alone(run):
    result = run("shy.yaml", "--json", shy=JITTERY.replace("distance > 8", "is_bored()"))
    report = json.loads(result.stdout)
    assert (result.exit_code, report["findings"]) == (0, [])
    assert {(each["code"], each["line"]) for each in report["unchecked"]} == {
        ("impossible-guard", 6),
        ("flip-flop", 6),
    }


def test_a_written_scenario_fails_until_the_fault_is_fixed_and_replaces_no_file(run, tmp_path):
    for _ in range(2):
        run("npc.yaml", "--scenarios", "my tests", npc=JITTERY)
    folder = tmp_path / "my tests"
    assert sorted(file.name for file in folder.iterdir()) == ["npc-2.scenario.yaml", "npc.scenario.yaml"]
    assert not run_scenarios(folder / "npc.scenario.yaml").passed
    (tmp_path / "npc.yaml").write_text(CALM)
    assert run_scenarios(folder / "npc.scenario.yaml").passed


def test_a_file_with_a_bom_crlf_and_other_letters_gives_the_same_finding(run, tmp_path):
    text = "\ufeff" + JITTERY.replace("Watch", "見張り").replace("\n", "\r\n")
    (tmp_path / "страж.yaml").write_bytes(text.encode())
    assert run("страж.yaml").stdout.startswith("страж.yaml:6: flip-flop: 見張り -> Chase -> 見張り")


def test_without_z3_one_line_names_the_extra_and_scenarios_still_work(tmp_path):
    script = (
        "import sys; sys.modules['z3'] = None; from cunning.analysis import run_scenarios, Match;"
        "from cunning.cli import main; main(['check', 'npc.yaml'])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert result.returncode == 2
    (line,) = result.stderr.splitlines()
    assert "[check]" in line


def write_assets(page, folder):
    files = []
    for block in parse(page):
        if block.info == "yaml" and (named := FILE_NAME.fullmatch(block.content.partition("\n")[0])):
            files.append(folder / named[1])
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            files[-1].write_text(block.content, encoding="utf-8")
    return files


@pytest.mark.parametrize("name", ["tutorial", "checking"])
def test_a_page_shows_what_the_command_prints(name, run, tmp_path):
    def without_values(text):
        """Another release of the solver may choose others."""
        return re.sub(r"(?m)^    .*\n", "", text)

    page = ROOT / "docs" / f"{name}.md"
    write_assets(page, tmp_path)
    sessions = [block.content for block in parse(page) if block.content.startswith("$ cunning check")]
    assert sessions
    for command, _, shown in (session.partition("\n") for session in sessions):
        assert without_values(run(*command.split()[3:]).stdout) == without_values(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_assets_on_a_page_are_clean(page, tmp_path):
    for file in write_assets(page, tmp_path):
        try:
            archetype = load_file(file, {}, {}, tmp_path, stand_ins=True)
        except DefinitionError:
            continue  # a file to include, or a scenario
        if (page.stem, file.name) not in FAULTY_IN_DOCS:
            findings = check(archetype).findings
            assert [str(f) for f in findings if (page.stem, Path(f.file).name) not in FAULTY_IN_DOCS] == []


@pytest.mark.parametrize("name", ["imp", "soldier"])
def test_the_designs_own_examples_are_clean(name, run, shared):
    assert run(str(shared / "examples" / f"{name}.yaml")).stdout == "No findings.\n"


def test_with_actions_a_name_that_the_game_lacks_is_a_fault(run, tmp_path):
    code = "from cunning import action\n@action\ndef attack(ctx): pass\ndef is_near(ctx): return True\n"
    (tmp_path / "moves.py").write_text(code)
    assert run("guard.yaml", guard="root: [{condition: is_naer()}, atack]").exit_code == 0
    result = run("guard.yaml", "--actions", "moves.py")
    assert result.exit_code == 2
    assert re.findall(r'did you mean "(\w+)"', result.stderr) == ["is_near", "attack"]


def test_a_message_is_compared_with_what_all_the_checked_files_send(run):
    assert run("guard.yaml", guard="root: {wait_for: Alram}", scout="root: {broadcast: Alarm}").exit_code == 0
    assert 'guard.yaml:1: misspelled-message: nothing that was checked sends "Alram"' in run(".").stdout
    assert run(".", joker="root: {broadcast: Alram}").exit_code == 0
