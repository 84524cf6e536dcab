"""The verbs that read and write users' files."""

import csv
import json
import os
import re
from pathlib import Path

import pytest

import heedful
from tests.support.command import Command

LEAD = "Met with CardioNova about their Series A."
TABLE = f"text,actor,at,source_id,thread\n{LEAD},bob,2024-03-01,7,t\nThanks!,,,,\n"
JSON_LINES = f'{{"text": "{LEAD}", "actor": "bob", "at": "2024-03-01", "source_id": 7, "thread": "t"}}\n'


@pytest.mark.parametrize("content", [TABLE, JSON_LINES])
@pytest.mark.parametrize("way", [["chat"], ["--file", "chat"], ["-"], []])
def test_notice_reads_a_file_or_standard_input(cli, content, way):
    Path("chat").write_text(content)
    evidence = cli.json("notice", *way, "--actor", "ann", input=content)[0]["suggestion"]["evidence"][0]
    kept = [evidence[field] for field in ("text", "actor", "at", "source_id", "thread")]
    assert kept == [LEAD, "bob", "2024-03-01T00:00:00Z", "7", "t"]


def test_plain_lines_take_the_options_and_can_be_repeated(cli):
    lines = f"call, text, or write\n\n[10:32] hello\n{LEAD}\n"
    for _ in range(2):
        settled = cli.json("notice", "--actor", "ann", "--request-id", "r", input=lines)
        assert [(each["id"], each["actor"]) for each in settled] == [(0, "ann"), (1, "ann"), (2, "ann")]


def test_a_refused_file_notices_nothing(cli):
    assert "line 4" in cli.refused("invalid_argument", "notice", input=TABLE + "late,,soon,,\n")
    cli.refused("not_found", "notice", "chta.csv")
    assert not cli.db.exists()


def test_the_summary_of_a_full_quota_gives_commands_that_work(cli):
    cli("set-policy", "--max-suggestions-per-hour", 1)
    Path("chat.csv").write_text(TABLE + "Met with Globex Inc about their Series B.,bob,,8,\n")
    summary = cli("notice", "chat.csv")
    assert "3 messages, 1 new suggestion." in summary
    assert "waiting for the hourly quota: 1." in cli.run("inbox").err
    [raising] = re.findall("`(.*?)`", summary.splitlines()[-1])
    cli(*raising.split()[1:])
    assert len(cli.json("inbox")) == 2


AWKWARD = [
    "=1+1",
    "'=1",
    "'quoted'",
    " padded ",
    "\t@x",
    "-",
    "＝1",
    'a;=1,"b"\r\nc',
    "nul\0",
    "text",
    "```",
    "鸭",
]


@pytest.mark.parametrize("file", ["facts.csv", "facts.tsv", "facts.jsonl", "facts.json"])
def test_an_export_imports_back_the_same(cli, file):
    with heedful.open(cli.db) as memory:
        for text in AWKWARD * 2:
            memory.remember(
                text, entity=text, key=text, thread=text, tags=[text, "a,b"], metadata={text: text}
            )
        memory.remember("planned", tags=["[]"], valid_from="2990-01-01", valid_to="2991-01-01")
        memory.remember("flies to Oslo", occurs_at="2030-05-01")
        memory.link("=ann", "hires", "bob")
    copy = Command("copy.db")
    for verb in "export", "export-edges":
        cli(verb, file)
        assert copy.run("import", file).err == ""
        assert cli.json("import", file)["skipped"] == len(cli.json(verb))
        before, after = ([each | {"recorded_at": None} for each in one.json(verb)] for one in (cli, copy))
        assert before == after
    assert os.name != "posix" or Path(file).stat().st_mode & 0o077 == 0


def test_no_cell_of_an_export_is_a_formula(cli):
    for text in AWKWARD:
        cli("remember", "--entity", text, "--tag", text, "--", text)
    rows = list(csv.reader(cli("export", "--format", "csv").splitlines(keepends=True)))
    assert len(rows) == len(AWKWARD) + 1
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@＝"))]


@pytest.mark.parametrize("verb", ["dump", "export"])
def test_output_never_replaces_the_store(cli, verb):
    cli("remember", "x")
    cli.refused("invalid_argument", verb, "memory.db")
    cli.refused("not_found", verb, "nowhere/out")
    assert cli.json("stats")["facts"] == 1


@pytest.mark.parametrize("url", ["{}/store/memory.db", "sqlite:///{}/store/memory.db", "journal://{}/store"])
def test_output_replaces_no_file_of_an_open_store(tmp_path, url):
    cli = Command(url.format(tmp_path))
    with heedful.open(cli.db) as memory:
        memory.remember("x")
        for file in list((tmp_path / "store").iterdir()):
            cli.refused("invalid_argument", "dump", file)
    cli("dump", tmp_path / "store" / "backup.jsonl")


def test_a_json_file_is_one_json_value(cli):
    for text in "ab":
        cli("remember", text)
    for verb in "export", "export-edges":
        cli(verb, "out.json")
        assert json.loads(Path("out.json").read_text()) == cli.json(verb)


def test_neither_a_dry_run_nor_a_refused_import_makes_a_store(cli):
    assert cli("import", "-", "--dry-run", input="text\na\nb\n") == "Would add 2 facts and 0 edges.\n"
    cli.refused("invalid_argument", "import", "-", input="text,valid_from\na,soon\n")
    assert not cli.db.exists()


def test_remember_many_does_not_look_for_repeats(cli):
    assert [cli.json("remember-many", "-", input='[{"text": "a"}]')[0]["id"] for _ in range(2)] == [0, 1]
