"""The code in the README and the docs runs, and their links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from support.patience import PATIENCE

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FILE_NAME = re.compile(r"# (\S+\.(?:yaml|yml))\s*")

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def parse(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def as_script(page):
    """The page as one program, in which each line of code keeps its line number.

    A YAML block that begins with `# name.yaml` becomes a statement that writes that file.
    """
    lines = []
    for block in parse(page):
        if block.type != "fence":
            continue
        lines += [""] * (block.map[0] + 1 - len(lines))
        language = block.info.strip().partition(" ")[0]
        named = FILE_NAME.fullmatch(block.content.partition("\n")[0])
        if language == "python":
            lines += block.content.splitlines()
        elif language == "yaml" and named:
            lines.append(
                f"_file = __import__('pathlib').Path({named[1]!r}); "
                "_file.parent.mkdir(parents=True, exist_ok=True); "
                f"_file.write_text({block.content!r}, encoding='utf-8')"
            )
    return "\n".join(lines) + "\n"


def run(page, folder):
    """Run a page as a reader would: in a new process, in a folder of its own."""
    script = folder / f"{page.stem}_md.py"
    script.write_text(as_script(page), encoding="utf-8")
    command = [sys.executable, "-X", "utf8", script.name]
    return subprocess.run(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=PATIENCE,
        check=False,
    )


def anchors(page):
    """The fragment that GitHub gives each heading."""
    tokens = parse(page)
    titles = [tokens[i + 1].content for i, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    spans = [span for token in parse(page) for span in token.children or ()]
    broken = []
    for link in filter(None, (span.attrGet("href") or span.attrGet("src") for span in spans)):
        url = urlsplit(unquote(link))
        if url.scheme:
            continue
        target = page.parent / url.path if url.path else page
        names_a_heading = url.fragment and target.suffix == ".md"
        if not target.exists() or (names_a_heading and url.fragment not in anchors(target)):
            broken.append(link)
    return broken


@every_page
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path):
    result = run(page, tmp_path)
    assert result.returncode == 0, f"The line numbers are those of {page.name}.\n{result.stderr}"


@every_page
def test_the_relative_links_on_a_page_lead_somewhere(page):
    assert broken_links(page) == []


def test_a_faulty_block_is_reported_at_its_line_after_the_blocks_above_it_ran(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```yaml\n# imp.yaml\nname: Imp\n```\n"
        "```python\nname = open('imp.yaml').read().split()[-1]\n```\n"
        "```python\nraise ValueError(name)\n```\n"
    )
    report = run(page, tmp_path).stderr
    assert "line 9" in report
    assert "ValueError: Imp" in report


def test_a_link_to_a_missing_file_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `do` key\n[a](#the-do-key) [b](page.md#gone) ![c](gone.png) `[d](code)`\n")
    assert broken_links(page) == ["page.md#gone", "gone.png"]
