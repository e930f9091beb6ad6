"""Fixtures for every test folder."""

import functools
import os
import runpy
import shutil
import subprocess
from pathlib import Path

import pytest

from cunning.compiling.remote import ToolError, programs_for
from support.patience import PATIENCE

SYSTEM_BROWSERS = ("chromium", "chromium-browser", "google-chrome")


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


@pytest.fixture(scope="session")
def needs(lacking):
    """`needs(target)` gives its programs, or skips the test. In CI that is a failure."""

    def programs(target):
        try:
            return programs_for(target)
        except ToolError as error:
            return lacking(str(error))

    return programs


@pytest.fixture(scope="session")
def browser(lacking):
    """Playwright's own Chromium, or else the system's. In CI, having neither is a failure."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        program = None
        if not Path(playwright.chromium.executable_path).exists():
            program = next(filter(None, map(shutil.which, SYSTEM_BROWSERS)), None)
            if program is None:
                lacking("there is no Chromium: install one, or run python -m playwright install chromium")
        # Chromium's sandbox cannot start as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(
            executable_path=program, chromium_sandbox=bool(program) and not is_root
        )


@pytest.fixture
def open_page(browser):
    """`open_page(url)` gives a Playwright page. An uncaught error or a foreign request fails the test."""
    context, faults = browser.new_context(viewport={"width": 1440, "height": 900}), []
    context.set_default_timeout(PATIENCE * 1000)

    def check_request(origin, request):
        if not request.url.startswith((origin, "blob:", "data:")):
            faults.append(f"the page asked for {request.url}")

    def open_url(url):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack or error.message))
        page.on("request", functools.partial(check_request, url.partition("/?")[0]))
        page.goto(url)
        return page

    yield open_url
    context.close()
    assert faults == []
