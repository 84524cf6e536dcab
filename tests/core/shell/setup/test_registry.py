"""How adapters are found."""

import subprocess
import sys

import heedful
from tests.support.errors import refused


def test_importing_loads_no_adapter():
    code = "import sys, heedful; print([m for m in sys.modules if m.startswith(('heedful_', 'sqlite3'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_unknown_scheme_lists_the_known_ones_and_shows_no_password():
    with refused("config", "^(?!.*hunter2).*journal.*sqlite"):
        heedful.open("mysql://me:hunter2@127.0.0.1/db")


def test_a_broken_plugin_troubles_only_those_who_ask_for_it(tmp_path):
    info = tmp_path / "broken-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[heedful]\nbroken = no_such_module\n")
    code = "import heedful; print(heedful.open('memory://').remember('x').id); heedful.open('broken://')"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert run.stdout == "0\n"
    assert "broken failed to load (ModuleNotFoundError" in run.stderr
