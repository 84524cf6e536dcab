"""The command as someone types it who has not read the manual."""

import json
import re
from pathlib import Path

import pytest

from heedful_contrib.cli import main
from heedful_contrib.cli.root import command
from tests.support.command import on_terminal

LONG = "keeps a well-thumbed encyclopaedia of Mediterranean seabirds beside an enormous brass telescope"


def test_a_query_needs_no_quotes(cli):
    cli("remember", "lives in Oslo", "--entity", "kim")
    assert "Oslo" in cli("recall", "where", "does", "kim", "live", "-k", 1)


def test_the_store_may_be_named_after_the_verb(cli):
    cli("remember", "likes tea", "--db", "other.db", "--name", "home")
    assert not cli.db.exists()
    assert (
        cli("workspace", "list", "--db", "other.db")
        == cli("workspace", "--db", "other.db", "list")
        == "home\n"
    )
    assert cli.json("workspace", "describe", "work", "--db", "other.db")["name"] == "work"
    assert "stays on the memory" in cli.run("repl", input="stats --db other.db\n").err


def test_verbs_and_choices_are_taken_in_any_case(cli):
    assert cli.json("SET-POLICY", "--mode", "OFF")["mode"] == "off"
    cli("Remember", "Likes TEA", "--entity", "KIM")
    assert '"Likes TEA","KIM"' in cli("export", "--format", "CSV")


def test_help_opens_with_a_few_verbs_and_still_names_them_all(cli, capsys):
    first, _, rest = cli("--help").partition("All verbs")
    assert re.findall(r"^  ([a-z]+)  ", first, re.MULTILINE)[:3] == ["demo", "remember", "recall"]
    assert len((first + rest).splitlines()) <= 45
    assert set(command.list_commands(None)) <= set(rest.split())
    assert main(["help", "all"]) == 0
    described = re.findall(r"^  ([a-z-]+)  +[A-Z]", capsys.readouterr().out, re.MULTILINE)
    assert sorted(described) == sorted(command.list_commands(None))


@pytest.mark.parametrize("columns", [24, 60])
def test_lines_break_between_words(cli, columns):
    cli("remember", LONG, "--entity", "Konstantina Papadopoulou", "--tag", "ornithology")
    with on_terminal("--db", cli.db, "repl", columns=columns) as terminal:
        for verb in "facts", "recall seabirds", "get 0":
            terminal.until("default> ")
            terminal.type(f"{verb}\n")
            shown = re.sub(r"\x1b\[[?0-9;]*[a-z]", "", terminal.until("telescope"))
            assert set(LONG.split()) <= set(shown.split())
            assert all(len(line) <= columns for line in shown.splitlines() if len(line.split()) > 2)


def test_the_repl_completes_with_tab_and_has_its_own_help(cli):
    pytest.importorskip("readline")
    Path("notes.csv").write_text("text\nlikes tea\n")
    with on_terminal("--db", cli.db, "repl") as terminal:
        for typed, shown in [("imp\tno\t --dr\t", "Would add 1 fact"), ("help", "Tab completes")]:
            terminal.until("default> ")
            terminal.type(f"{typed}\n")
            assert "Usage" not in terminal.until(shown)


def test_an_apostrophe_typed_in_the_repl_is_no_quote(cli):
    cli("remember", "the dog is Rex")
    with on_terminal("--db", cli.db, "repl") as terminal:
        terminal.until("default> ")
        terminal.type("recall what's the dog called\n")
        assert "quot" not in terminal.until("Rex")


def test_review_answers_a_question_mark(cli):
    cli("notice", "Met with CardioNova about their Series A.")
    assert "dismiss it, and its subject" not in cli("review", input="q")
    assert "dismiss it, and its subject" in cli("review", input="?q")


def test_a_fresh_install_is_healthy(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert main(["doctor", "--json"]) == main(["recall", "tea"]) == 0
    out, err = capsys.readouterr()
    assert {check["status"] for check in json.loads(out)} == {"ok"}
    assert "check the path" not in out + err
