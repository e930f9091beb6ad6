"""A copy of cunning with a new decorator and a new composite, added by the recipe in docs/architecture.md."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import cunning

DEFINITION = '''
@dataclass(frozen=True)
class Delay(Decorator):
    """Starts its child only after `pause` seconds."""

    _waits = True
    _: KW_ONLY
    pause: Amount
    """How long to wait first."""


@dataclass(frozen=True)
class Fallback(Composite):
    """Runs its children in order until one succeeds."""
'''
RUN = """
class DelayRun(OneChildRun[Plan]):
    __slots__ = ("due_at",)
    saved = (Saved("due_at", "due_at", int | float),)

    def prepare(self) -> None:
        self.due_at = self.brain.now + seconds_of(self.plan, "pause", self.scope)

    def proceed(self, *, updates: bool) -> Status:
        return RUNNING if self.brain.now < self.due_at else super().proceed(updates=updates)
"""
LINE = "model.tree.Delay: decorators.DelayRun, model.tree.Fallback: composites.SelectorRun,"

OWL = """\
cunning: 1
name: Owl
inputs: {patience: {}}
root:
  machine:
    states:
      Perch:
        do: {delay: {pause: =patience, do: {wait: 1}}}
        transitions: [{to: Hunt, done: true}]
      Hunt: {do: {wait: 9}, final: true}
"""
_RECORD = """
from cunning import Brain, Recorder, load
brain = Brain(load("owl.yaml"), {"patience": 2}, "Owl")
with Recorder("owl.db") as recorder:
    recorder.attach(brain)
    for _ in range(8):
        brain.tick(0.5)
"""


def install(folder):
    """Put the copy, `owl.yaml` and `owl.db` in a folder. Return the value of PYTHONPATH for the copy."""
    package = folder / "site" / "cunning"
    shutil.copytree(Path(cunning.__file__).parent, package)
    for name, addition in (("model/tree.py", DEFINITION), ("runtime/trees/decorators.py", RUN)):
        with (package / name).open("a", encoding="utf-8") as file:
            file.write(addition)
    table = package / "runtime" / "nodes.py"
    text = table.read_text(encoding="utf-8")
    table.write_text(text.replace("model.Invert:", f"{LINE} model.Invert:"), encoding="utf-8")
    (folder / "owl.yaml").write_text(OWL, encoding="utf-8")
    python(folder, "-c", _RECORD)
    return str(package.parent)


def python(folder, *arguments):
    """Run Python with the copy in a folder, and return what it prints."""
    environment = {**os.environ, "PYTHONPATH": str(folder / "site"), "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, encoding="utf-8")
