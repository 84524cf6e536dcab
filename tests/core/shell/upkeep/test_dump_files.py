"""Where a dump may be written."""

import pytest

import heedful
from tests.support.errors import refused


@pytest.mark.parametrize("scheme", ["sqlite", "journal"])
def test_a_dump_never_replaces_its_own_store(tmp_path, scheme):
    store = tmp_path / "store"
    with heedful.open(f"{scheme}://{store}") as mem:
        mem.remember("likes tea")
        mem.checkpoint()
        own = [path for path in tmp_path.rglob("*") if path.is_file()]
        (link := tmp_path / "link").symlink_to(own[0])
        to_come = f"{store}-journal" if store.is_file() else store / "other.journal"
        assert len(own) >= 5
        for path in *own, link, to_come:
            with refused("invalid_argument", "the store itself"):
                mem.dump(path)
        for _ in range(2):
            mem.dump(tmp_path / "store.jsonl")
    with heedful.open(f"{scheme}://{store}") as mem:
        assert mem.get(0).text == "likes tea"


def test_a_dump_is_loaded_from_its_lines(mem, tmp_path):
    mem.remember("likes tea")
    mem.dump(tmp_path / "dump")
    with heedful.open("memory://") as copy:
        for wrong in 7, b"bytes", [None]:
            with refused("invalid_argument", "must be"):
                copy.load(wrong)
        assert copy.load((tmp_path / "dump").read_text().splitlines())
        assert copy.get(0).text == "likes tea"
