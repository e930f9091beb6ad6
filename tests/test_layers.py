"""The package keeps to its layers."""

import ast
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import cunning

PACKAGE = Path(cunning.__file__).parent
# Each layer imports only those before it.
LAYERS = [
    "expressions",
    "model",
    "rules",
    "decisions",
    "runtime",
    "navigation",
    "formats",
    "recording",
    "scenarios",
    "editing",
    "checker",
    "batches",
    "tuning",
    "analysis",
    "lowering",
    "crowd",
    "compiling",
    "debugger",
    "arena",
    "cli",
]
RUNTIME = ["core", "saves", "brain", "actions", "trees", "machines", "utility", "director"]
PUBLIC_MODULES = [
    "cunning",
    "cunning.analysis",
    "cunning.crowd",
    "cunning.debugger",
    "cunning.navigation",
    "cunning.recording",
]


def imports(layer):
    """Every import from the package in a layer, as (place, module, name), wherever in a file it stands."""
    for file in sorted((PACKAGE / layer).rglob("*.py")):
        path = file.relative_to(PACKAGE.parent)
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                found = [(alias.name, None) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                relative = "." * node.level + (node.module or "")
                module = importlib.util.resolve_name(relative, ".".join(path.parent.parts))
                found = [(module, alias.name) for alias in node.names]
            else:
                continue
            for module, name in found:
                if module == "cunning" and name in LAYERS:
                    yield f"{path}:{node.lineno}", f"cunning.{name}", None
                elif module.partition(".")[0] == "cunning":
                    yield f"{path}:{node.lineno}", module, name


def layer_of(module):
    return ".".join(module.split(".")[:2])


def test_every_folder_has_its_place_among_the_layers():
    folders = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.glob("*/**/*.py")}
    assert folders <= set(LAYERS)
    assert {file.stem for file in PACKAGE.glob("*.py")} == {
        "__init__",
        "__main__",
        "analysis",
        "extras",
        "version",
    }


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it(layer):
    allowed = {f"cunning.{name}" for name in ["extras", "version", *LAYERS[: LAYERS.index(layer) + 1]]}
    if layer == "arena":
        allowed.add("cunning")  # as a game does
    assert [(place, module) for place, module, _ in imports(layer) if layer_of(module) not in allowed] == []


@pytest.mark.parametrize("folder", RUNTIME)
def test_a_folder_of_the_runtime_imports_only_those_before_it(folder):
    allowed = RUNTIME[: RUNTIME.index(folder) + 1]
    inside = [found for found in imports(f"runtime/{folder}") if layer_of(found[1]) == "cunning.runtime"]
    assert [(place, module) for place, module, _ in inside if module.split(".")[2] not in allowed] == []
    assert {path.parent.name for path in PACKAGE.glob("runtime/*/__init__.py")} == set(RUNTIME)


@pytest.mark.parametrize("layer", LAYERS[LAYERS.index("runtime") + 1 :])
def test_tools_use_the_runtime_through_its_public_names_and_tooling(layer):
    used = {(place, module) for place, module, _ in imports(layer) if layer_of(module) == "cunning.runtime"}
    assert {each for each in used if each[1] not in ("cunning.runtime", "cunning.runtime.tooling")} == set()


def test_the_arena_imports_public_names_only():
    def is_public(module, name):
        return module in PUBLIC_MODULES and name in (None, *importlib.import_module(module).__all__)

    outside = [found for found in imports("arena") if layer_of(found[1]) != "cunning.arena"]
    assert [(place, module, name) for place, module, name in outside if not is_public(module, name)] == []


def test_the_arena_touches_no_private_attribute_but_its_own():
    touched = [
        f"{file.name}:{node.lineno}: {ast.unparse(node)}"
        for file in (PACKAGE / "arena").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and ast.unparse(node.value) not in ("self", "cls", "super()")
    ]
    assert touched == []


def test_importing_cunning_loads_only_the_standard_library():
    script = "import sys; before = set(sys.modules); import cunning; print(*set(sys.modules) - before)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {module.partition(".")[0] for module in loaded} - sys.stdlib_module_names == {"cunning"}
