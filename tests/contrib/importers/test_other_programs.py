"""The files of mem0, of MCP memory servers and of agents that keep notes, as they really come."""

import io
import json
from datetime import UTC, datetime

import pytest

import heedful
from heedful_contrib.importers.importing import import_file
from tests.support.errors import refused

NOTES = """\
---
title: notes
---
# Memory

_What you learn goes here._

<!-- - An example -->

## People
- **Dana**
  - is allergic to
    shellfish
- Bo runs the [wiki](https://wiki.example) <!-- for now -->
  - He likes email, text, calls

### Pets
| name | kind |
|---|---|
| Rex | dog |

## 2024-03-05
Deploy with:
```sh
make ship
```

The `main` branch is *locked*.
"""


def imported(memory, content, **options):
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    return import_file(io.BytesIO(text.encode()), lambda: memory, **options)


@pytest.mark.parametrize("notes", [NOTES, "\ufeff" + NOTES.replace("\n", "\r\n")])
def test_markdown_notes(mem, notes):
    assert imported(mem, notes, entity="kim").format == "markdown"
    assert [(fact.text, fact.tags) for fact in mem.facts(entity="kim")] == [
        ("Dana: is allergic to shellfish", ("People",)),
        ("Bo runs the wiki (https://wiki.example)", ("People",)),
        ("He likes email, text, calls", ("People",)),
        ("name: Rex; kind: dog", ("People", "Pets")),
        ("Deploy with: make ship", ()),
        ("The `main` branch is locked.", ()),
    ]
    assert mem.get(5).valid_from == datetime(2024, 3, 5, tzinfo=UTC)
    assert imported(mem, notes.replace("## People", "## People\n- Al is new"), entity="kim").facts == 1


def test_notes_are_known_by_their_name_and_a_bad_one_by_its_line(mem, tmp_path):
    (tmp_path / "MEMORY.md").write_text("Likes tea.\n\n" + "x" * 40_000)
    with refused("limit_exceeded", "^line 3: "):
        import_file(tmp_path / "MEMORY.md", lambda: mem)


ADA = {"name": "Ada", "entityType": "person", "observations": ["likes figs"]}
KNOWS = {"from": "Ada", "to": "Bo", "relationType": "knows"}


@pytest.mark.filterwarnings("ignore:skipped 1 row")
@pytest.mark.parametrize(
    "rows",
    [
        [ADA, KNOWS],
        [KNOWS, ADA | {"observations": ["", " ", None, "likes figs"]}],
        [{"type": "_aim", "source": "a fork"}, ADA | {"type": "entity"}, KNOWS | {"type": "relation"}],
        [{"entities": [ADA], "relations": [KNOWS]}],
        json.dumps({"entities": [ADA], "relations": [KNOWS]}, indent=2),
        [
            ADA | {"observations": [{"text": "likes figs", "timestamp": "2025-05-11T15:54:05.242Z"}]},
            {"from_entity": "Ada", "to_entity": "Bo", "relation_type": "knows"},
        ],
    ],
    ids=["untyped", "empty observations", "marker", "graph", "indented graph", "other names"],
)
def test_the_forks_of_the_mcp_memory_server(mem, rows):
    assert imported(mem, rows).format == "mcp"
    assert [(fact.entity, fact.text) for fact in mem.facts()] == [("Ada", "likes figs")]
    assert [(edge.src, edge.rel, edge.dst) for edge in mem.edges()] == [("Ada", "knows", "Bo")]


def test_mem0_from_typescript(mem):
    row = {"memory": "Likes figs", "userId": "ada", "runId": "r", "createdAt": "2025-02-01T10:00:00.000Z"}
    imported(mem, [{"results": [row]}])
    fact = mem.get(0)
    assert (fact.entity, fact.metadata, fact.valid_from.month) == ("ada", {"mem0_run_id": "r"}, 2)


@pytest.mark.parametrize(
    "created", [{"created_at": "2020-01-01"}, {"created_at": "2021-01-01T00:00:00Z"}, {}]
)
def test_a_mem0_memory_holds_through_its_expiration_date(mem, created):
    rows = [
        {"memory": "On trial", "expiration_date": "2020-01-31"},
        {"memory": "Stays", "expirationDate": "?"},
    ]
    imported(mem, [row | created for row in rows])
    assert mem.get(0).valid_to == datetime(2020, 2, 1, tzinfo=UTC) and mem.get(1).valid_to is None


@pytest.mark.parametrize(
    ("page", "warning"),
    [
        ({"count": 45}, "20 of 45"),
        ({"count": 20, "next": "page=2"}, "next page"),
        ({}, "top_k"),
        ({"count": 20}, ""),
    ],
)
def test_a_partial_mem0_export_is_pointed_out(mem, recwarn, page, warning):
    assert imported(mem, [page | {"results": [{"memory": str(number)} for number in range(20)]}]).facts == 20
    assert [warning in str(each.message) for each in recwarn] == [True] * bool(warning)


def test_rows_with_no_text_are_skipped_and_counted(mem):
    with pytest.warns(heedful.HeedfulWarning, match="skipped 2 rows with no text, beginning at line 1"):
        assert imported(mem, [{"entity": "ann"}, {"text": "runs"}, {"text": " "}]).facts == 1
    with refused("invalid_argument", "its fields are who, body, but it needs text"):
        imported(mem, [{"who": "ann", "body": "runs"}])


def test_a_tables_dates_in_figures(mem):
    table = "text,valid_from,valid_to\na,03/04/1999,\n"
    with refused("invalid_argument", "^line 2: 03/04/1999 is ambiguous.*--date-order"):
        imported(mem, table)
    imported(mem, table, date_order="mdy")
    imported(mem, table + "b,5 Mar 2024,25.12.24\n")
    assert [str(mem.get(id).valid_from.date()) for id in range(3)] == [
        "1999-03-04",
        "1999-04-03",
        "2024-03-05",
    ]
    assert str(mem.get(2).valid_to.date()) == "2024-12-25"
