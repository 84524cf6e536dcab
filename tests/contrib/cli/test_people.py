"""The verbs about one person."""

import json

import pytest

from tests.support.command import Command, on_terminal


@pytest.fixture
def run(tmp_path):
    command = Command(tmp_path / "db")
    command("remember", "lives in Oslo", "--entity", "Erin Vance")
    command("remember", "is married to Erin Vance,\nwho has diabetes", "--entity", "Hugo")
    return command


def test_names(run):
    assert run("alias", "Erin", "Erin Vance") == "Erin now means Erin Vance.\n"
    assert (run("resolve", "erin"), run("aliases", "Erin", "Vance")) == ("Erin Vance\n", "Erin\n")
    assert run.json("unalias", "Erin") is True


def test_forgetting_an_entity_says_what_it_left(run):
    said = run("forget-entity", "Erin Vance")
    assert "Left 1 mention of Erin Vance" in said and "erase 'Erin Vance'`" in said


def test_the_report_is_a_file_to_send(run, tmp_path):
    run("held-about", "Erin Vance", "-o", tmp_path / "erin.txt")
    report = (tmp_path / "erin.txt").read_text()
    assert "* is married to Erin Vance,\\nwho has diabetes\n    listed because: names them\n" in report
    run("held-about", "Erin Vance", "--all", "-o", tmp_path / "erin.json")
    assert len(json.loads((tmp_path / "erin.json").read_text())["default"]["facts"]) == 2
    for everywhere in [], ["--all"]:
        run.refused("invalid_argument", "held-about", "Erin Vance", *everywhere, "-o", tmp_path / "db")


def test_erase(run):
    run("--name", "other", "remember", "knows Erin Vance")
    assert "Would erase 2 facts from default." in run("erase", "Erin Vance", "--dry-run")
    assert "Erased 2 facts from default.\nBeyond its reach:" in run("erase", "Erin Vance")
    assert list(run.json("erase", "Erin Vance", "--all")) == ["other"]


def test_a_terminal_sees_the_list_and_is_asked(run):
    with on_terminal("--db", run.db, "erase", "Erin Vance") as terminal:
        assert "lives in Oslo" in terminal.until("for good?")
        terminal.type("n\n")
        assert terminal.process.wait() == 130
    assert len(run.json("facts")) == 2


def test_mending(run):
    run("end", "0")
    assert run.json("undo-end", "f0") is True
    run("correct", "0", "lives in Bergen")
    assert ["corrected" in line for line in run("history", "0").splitlines()] == [False, True, False]
