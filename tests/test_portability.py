"""The source takes nothing for granted that Windows, or a game frozen with PyInstaller, would lack."""

import ast
import importlib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
POSIX_ONLY = {
    *("fcntl", "grp", "pty", "pwd", "resource", "termios"),
    *("os.fork", "os.getuid", "os.geteuid", "os.killpg", "os.sched_getaffinity", "os.setsid", "os.uname"),
    *(
        "signal.alarm",
        "signal.setitimer",
        "signal.SIGALRM",
        "signal.SIGHUP",
        "signal.SIGKILL",
        "signal.SIGPIPE",
    ),
}


@pytest.fixture(scope="module")
def nodes():
    files = [
        *ROOT.glob("*.py"),
        ROOT / "web" / "bundle.py",
        *ROOT.glob("src/**/*.py"),
        *ROOT.glob("examples/*.py"),
    ]
    return [(file.name, node) for file in files for node in run_on_windows(ast.parse(file.read_bytes()))]


def run_on_windows(node):
    yield node
    is_asked = isinstance(node, ast.If) and ast.unparse(node.test) == "sys.platform == 'win32'"
    for child in node.body if is_asked else ast.iter_child_nodes(node):
        yield from run_on_windows(child)


def names_in(node):
    match node:
        case ast.Import(names):
            return [alias.name for alias in names]
        case ast.ImportFrom(module, names, 0):
            return [module, *(f"{module}.{alias.name}" for alias in names)]
        case ast.Attribute(ast.Name(owner), name):
            return [f"{owner}.{name}"]
    return []


def opens_text(node):
    match node:
        case ast.Call(ast.Attribute(_, "read_text" | "write_text")):
            return True
        case ast.Call(ast.Attribute(_, "open"), []):
            return True
        case ast.Call(ast.Attribute(_, "open"), [ast.Constant(str(mode))]):
            return "b" not in mode
    return False


def test_nothing_is_used_that_only_posix_has(nodes):
    assert [(file, name) for file, node in nodes for name in names_in(node) if name in POSIX_ONLY] == []


def test_no_file_is_read_or_written_in_the_locales_encoding(nodes):
    calls = [(file, node) for file, node in nodes if opens_text(node)]
    assert calls
    assert [(file, c.lineno) for file, c in calls if "encoding" not in {k.arg for k in c.keywords}] == []


@pytest.mark.parametrize("package", ["analysis", "navigation", "recording"])
def test_a_name_that_loads_late_also_has_an_import_statement_for_a_freezer_to_find(package):
    module = importlib.import_module(f"cunning.{package}")
    imports = [
        n for n in ast.walk(ast.parse(Path(module.__file__).read_bytes())) if type(n) is ast.ImportFrom
    ]
    assert set(module.__all__) <= {alias.name for node in imports for alias in node.names}
