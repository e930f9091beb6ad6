"""The editor's page, on a file in a temporary folder."""

import contextlib
import json
import subprocess
import sys

import pytest

from cunning.debugger.editor.answers import Editor
from cunning.debugger.editor.routes import editor_routes
from cunning.debugger.server import Server
from cunning.editing import AssetFile
from support import castle

_HOLD_REQUESTS = """() => {
  const send = fetch, { promise, resolve } = Promise.withResolvers();
  window.fetch = (...request) => promise.then(() => send(...request));
  window.releaseRequests = resolve;
}"""


def _selector(address):
    key = json.dumps(address, separators=(",", ":"), ensure_ascii=False)
    return f"[data-item={json.dumps(key, ensure_ascii=False)}]:not(g, [data-mark])"


class EditorPage:
    """A Playwright `page` with the editor in it, and the `path` of the file that it edits."""

    def __init__(self, page, path):
        self.page = page
        self.path = path
        self.inspector = page.get_by_role("region", name="Inspector")
        self.canvas = page.get_by_role("region", name="Canvas")
        # A view that glides moves what a test is about to point at.
        page.emulate_media(reduced_motion="reduce")
        self.settle()

    def settle(self):
        """Wait until every edit has come back and is drawn."""
        self.page.wait_for_function(
            "() => document.querySelector('.editor') && !document.querySelector('[aria-busy=true]')"
        )

    @contextlib.contextmanager
    def slow_server(self):
        """No edit comes back until the block ends."""
        self.settle()
        self.page.evaluate(_HOLD_REQUESTS)
        yield
        self.page.evaluate("releaseRequests()")

    def part(self, *address):
        """What stands for the part at an address: its line in the outline, or else what is `drawn`."""
        return self.page.locator(_selector(address)).first

    def select(self, *address):
        self.part(*address).click(position={"x": 30, "y": 9})
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def answer(self, text):
        """Type into the box that asks for a name or a choice, and confirm."""
        self.page.locator(".editor-popover input:focus").wait_for()
        self.page.keyboard.type(text)
        self.press("Enter")

    def type(self, text):
        """Type into the field that has the keyboard, and leave it."""
        field = self.inspector.locator(":focus")
        field.fill(text)
        field.blur()
        self.settle()

    def drawn(self, *address):
        """The box, row or label of a part on the canvas."""
        return self.canvas.locator(_selector(address)).first

    def drag(self, source, target, down=0.5):
        """Drag from the middle of one element to another, to the share `down` of its height."""
        source.hover()
        self.page.mouse.down()
        box = target.bounding_box()
        self.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] * down, steps=3)
        self.page.mouse.up()
        self.settle()

    def show(self, tab):
        """Open one of the tools below the canvas: "Problems", "Sandbox", "Sweep", "What if" or "YAML"."""
        self.page.get_by_role("region", name="Tools").get_by_role("tab", name=tab).click()

    def save(self):
        """Save with the keyboard, and return the file's text."""
        self.press("ControlOrMeta+s")
        self.page.get_by_role("status").filter(has_text="Saved").first.wait_for()
        return self.path.read_text(encoding="utf-8")


@pytest.fixture
def editor_on():
    """`editor_on(page, path)` gives an `EditorPage` for a page that is open already, as in a live game."""
    return EditorPage


@pytest.fixture
def castle_editor(tmp_path, closing, open_page):
    """On the `grunt.yaml` of the project in `support.castle`, with a server in this process."""
    folder = castle.write(tmp_path / "castle")
    file = AssetFile(folder / "grunt.yaml", folder)
    server = closing(Server(editor_routes(Editor(lambda: [(file, None)])), page="editor"))
    return EditorPage(open_page(server.url), file.path)


@pytest.fixture
def open_editor(open_page, tmp_path):
    """`open_editor(text or bytes, *options)` runs `cunning edit` in `tmp_path`, and gives an `EditorPage`."""
    processes = []

    def start(content, *options, name="asset.yaml"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        command = [sys.executable, "-m", "cunning", "edit", str(path), "--no-browser", *map(str, options)]
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, encoding="utf-8")
        processes.append(process)
        url = next(word for line in process.stdout for word in line.split() if word.startswith("http://"))
        return EditorPage(open_page(url), path)

    yield start
    for process in processes:
        process.terminate()
        process.communicate()
