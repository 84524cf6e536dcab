"""Runs the examples in the README and the docs.

The blocks of a page share a namespace and an empty folder. A `text` block straight after a `python` one
is its output. In a `console` block, each `$` line is run by a shell.
"""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUOTES_THE_EXAMPLE_PLUGIN = "adapters.md"  # The plugin's own tests hold the page to its source.
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.filterwarnings("ignore::heedful.HeedfulWarning")
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(read(page)) and page.name != QUOTES_THE_EXAMPLE_PLUGIN],
    ids=lambda page: page.name,
)
def test_examples(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    namespace = {"__name__": "__main__"}
    for language, code, output in BLOCK.findall(read(page)):
        if language == "python":
            exec(compile(code, page.name, "exec", dont_inherit=True), namespace)  # noqa: S102
            printed = capsys.readouterr().out
            assert not output or printed == output
        else:
            script = "\n".join(re.findall(r"^\$ (.*)", code, re.MULTILINE))
            run = subprocess.run(["sh", "-ec", script], capture_output=True, text=True, input="", check=False)
            assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
