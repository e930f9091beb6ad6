"""What is built carries the debugger's page, asks for little, and also works as a plain copy."""

import ast
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from packaging.requirements import Requirement

import cunning
from cunning.version import VERSION

ROOT = Path(__file__).resolve().parents[1]


def build(project, target, folder, **environment):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=project, env={**os.environ, **environment}, check=True)
    return next(folder.iterdir())


def test_an_sdist_carries_the_page_so_that_a_wheel_is_built_from_it_without_node(tmp_path):
    with tarfile.open(build(ROOT, "sdist", tmp_path / "sdist")) as sdist:
        assert [name for name in sdist.getnames() if "node_modules" in name or ".venvs" in name] == []
        sdist.extractall(tmp_path / "source", filter="data")
    (project,) = (tmp_path / "source").iterdir()
    with zipfile.ZipFile(build(project, "wheel", tmp_path / "wheel", PATH="")) as wheel:
        page = {name.rpartition("/")[2] for name in wheel.namelist() if "debugger/static/" in name}
    assert {"index.html", "main.js", "main.css", "licenses.txt"} <= page
    assert not (project / "web" / "node_modules").exists()


def requirements(extra=None):
    project = ProjectMetadata(str(ROOT), PluginManager()).core
    lines = project.optional_dependencies[extra] if extra else project.dependencies
    return {each.name: each for each in map(Requirement, lines)}


@pytest.mark.parametrize("extra", ["demo", "all"])
@pytest.mark.parametrize(
    ("system", "machine", "has_wheel"),
    [
        *(("linux", "x86_64", True), ("linux", "aarch64", True), ("linux", "armv7l", False)),
        *(("darwin", "arm64", True), ("darwin", "x86_64", False), ("win32", "AMD64", True)),
    ],
)
def test_the_demo_asks_for_a_crowds_llvmlite_only_where_it_has_a_wheel(extra, system, machine, has_wheel):
    ours, crowds = requirements(extra), requirements("crowd")
    assert {name: ours[name].specifier for name in crowds} == {n: r.specifier for n, r in crowds.items()}
    there = {"sys_platform": system, "platform_machine": machine, "python_version": "3.12"}
    assert ours["llvmlite"].marker.evaluate(there) == has_wheel


WITHOUT_METADATA = """
import importlib.metadata as metadata, sys
find = metadata.Distribution.discover
metadata.Distribution.discover = lambda **query: (d for d in find(**query) if d.name != "cunning")

import cunning, cunning.cli, cunning.crowd
assert cunning.__file__.startswith(sys.argv[1])
cunning.crowd.Crowd(cunning.loads("root: {wait: 1}"), 10, cache="cache").tick(0.1)
for command in ("--version", "simulate game.py --seeds 2 --workers 1"):
    cunning.cli.main(command.split(), standalone_mode=False)
"""


def test_a_copy_of_the_package_needs_no_metadata(tmp_path):
    shutil.copytree(Path(cunning.__file__).parent, tmp_path / "cunning")
    (tmp_path / "game.py").write_text("def play(match):\n    return {'score': match.seed}\n")
    command = [sys.executable, "-c", WITHOUT_METADATA, str(tmp_path)]
    assert f"version {VERSION}\n" in subprocess.check_output(command, cwd=tmp_path, text=True)


# Where the library of an extra may be imported. All the rest is the core.
EXTRAS_LIE_IN = ("arena/", "crowd/", "debugger/", "checker/", "batches/workers.py", "navigation/", "tuning/")


def run_time_nodes(node):
    yield node
    is_for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if is_for_types else ast.iter_child_nodes(node):
        yield from run_time_nodes(child)


def test_the_core_needs_click_and_ruamel_yaml_alone():
    assert set(requirements()) == {"click", "ruamel-yaml"}
    package, imported = Path(cunning.__file__).parent, set()
    for file in package.rglob("*.py"):
        if not file.relative_to(package).as_posix().startswith(EXTRAS_LIE_IN):
            for node in run_time_nodes(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    imported.update(alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} - sys.stdlib_module_names == {"click", "ruamel"}
