"""Fixtures for every test folder."""

import os
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's test data, which lies beside the checkout and is read in place."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(f"the outside test data is absent: there is no folder {folder}")
    return folder


@pytest.fixture(scope="session")
def lacking():
    """`lacking(reason)` skips a test for want of a program. In CI that is a failure."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def node(lacking):
    """`node(script, *arguments)` gives what it prints. It is the Node that builds the page."""
    bundle = runpy.run_path(str(Path(__file__).resolve().parents[1] / "web" / "bundle.py"))
    program = shutil.which("node", path=bundle["search_path"]())
    if program is None:
        lacking("there is no Node: python run.py test gets one")
    return lambda *arguments: subprocess.check_output([program, *arguments], encoding="utf-8")
