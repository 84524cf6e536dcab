"""Cut and flipped files give the right answer or `corrupt`, and salvage keeps what was not hit."""

import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from heedful import HeedfulError
from heedful.ports import Entry
from heedful_adapters.stores.journal.frames import FRAME_BYTES
from heedful_conformance.store_scope import entries, extend, read_all
from tests.support.files import contents
from tests.support.local_stores import code_of, only_journal, only_sqlite


def flipped(content, bit):
    changed = bytearray(content)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def fill(site):
    """Two logs in three commits, one of them large."""
    logs = {
        "a": [*entries(1, 150), Entry(151, b"long", b"x" * 9000), *entries(152, 2)],
        "b": entries(1, 3, "b"),
    }
    store = site.open()
    extend(store, "a", logs["a"][:-2])
    extend(store, "b", logs["b"])
    extend(store, "a", logs["a"][-2:])
    heads = store.heads()
    site.close()
    return logs, heads


def bits_to_flip(site, content):
    """A seeded sample: some anywhere, and more where the store keeps its own records."""
    spans = [(0, len(content))] * 2 + [(0, 100), (len(content) - 100, len(content))]
    if site.kind == "sqlite":
        spans += [(page, page + 16) for page in range(4096, 5 * 4096, 4096)] + [
            (8192 - 150, 8192),
            (3800, 4096),
        ]
    chance = random.Random(0)
    return [chance.randrange(start * 8, end * 8) for start, end in spans for _ in range(30)]


def test_a_flipped_bit_never_gives_another_head_and_costs_salvage_at_most_one_entry(site):
    logs, heads = fill(site)
    written = {(name, entry) for name, log in logs.items() for entry in log}
    content = site.log_file.read_bytes()
    for bit in bits_to_flip(site, content):
        site.log_file.write_bytes(flipped(content, bit))
        before = contents(site.folder)
        assert len(written - set(site.open(read_only=True).salvage())) <= 1, bit
        try:
            store = site.open(read_only=True)
            assert {name: store.head(name) for name in logs} == heads == store.heads(), bit
            for name, log in logs.items():
                found = read_all(store, name)
                # SQLite leaves the checksum of an entry, and gaps before the last, to the core.
                assert found == log if site.kind == "journal" else found[-1].position == len(log), bit
        except HeedfulError as error:
            in_version = site.kind == "sqlite" and 60 <= bit // 8 < 64
            assert error.code == ("newer_format" if in_version else "corrupt"), bit
        site.close()
        assert contents(site.folder) == before, bit


def test_salvage_reads_past_a_wiped_block(site):
    logs, _ = fill(site)
    content = site.log_file.read_bytes()
    start = content.index(b"payload of entry 100") // 512 * 512
    site.log_file.write_bytes(content[:start] + bytes(512) + content[start + 512 :])
    found = set(site.open(read_only=True).salvage())
    assert {("a", entry) for entry in logs["a"][120:]} | {("b", entry) for entry in logs["b"]} <= found
    assert ("a", logs["a"][99]) not in found


def test_mangled_files_raise_only_our_errors(site):
    fill(site)
    content = site.log_file.read_bytes()
    offsets = st.integers(0, len(content))

    @settings(
        max_examples=100,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.lists(
            st.tuples(offsets, st.integers(0, 40), st.binary(max_size=40) | offsets), min_size=1, max_size=4
        )
    )
    def check(splices):
        mangled = bytearray(content)
        for start, length, patch in splices:
            mangled[start : start + length] = (
                patch if isinstance(patch, bytes) else content[patch : patch + length]
            )
        site.log_file.write_bytes(mangled)
        store = site.open(read_only=True)
        for call in (store.heads, lambda: store.read("a", 70, 500), lambda: list(store.salvage())):
            try:
                call()
            except HeedfulError as error:
                assert error.code in ("corrupt", "newer_format")
        site.close()

    check()


@only_journal
def test_a_journal_cut_at_any_byte_opens_to_a_whole_prefix_and_goes_on(site):
    store = site.open(fsync="on_snapshot")
    sizes = {}
    for first, count in ((1, 2), (3, 1), (4, 3)):
        position = extend(store, "a", entries(first, count)).position
        sizes[site.log_file.stat().st_size] = position
    content = site.log_file.read_bytes()
    for cut in range(min(sizes), len(content)):
        site.log_file.write_bytes(content[:cut])
        whole = entries(1, max(position for size, position in sizes.items() if size <= cut))
        store = site.open(fsync="on_snapshot")
        assert read_all(store, "a") == [entry for _, entry in store.salvage()] == whole
        extend(store, "a", [Entry(len(whole) + 1, b"next")])
        assert read_all(store, "a") == [*whole, Entry(len(whole) + 1, b"next")]


@only_journal
def test_no_bit_of_the_last_commit_passes_for_a_torn_tail(site):
    store = site.open()
    extend(store, "a", entries(1, 1))
    start = site.log_file.stat().st_size
    head = extend(store, "a", entries(2, 1))
    content = site.log_file.read_bytes()
    for bit in range(start * 8, len(content) * 8):
        site.log_file.write_bytes(flipped(content, bit))
        assert code_of(site.open().read, "a", 0, 10) == "corrupt"
    assert code_of(site.open().append, "a", head, entries(3, 1)) == "corrupt"


@only_journal
def test_frames_stored_as_a_vector_are_not_taken_for_frames(site):
    store = site.open()
    extend(store, "b", entries(1, 5, "b"))
    extend(store, "a", entries(1, 1))
    extend(store, "a", [Entry(2, b"s", b"", (site.path / "b.journal").read_bytes())])
    site.log_file.write_bytes(site.log_file.read_bytes()[:-FRAME_BYTES])
    assert read_all(store, "a") == entries(1, 1)


@only_journal
def test_the_end_of_a_journal_is_read_without_its_beginning(site):
    head = extend(site.open(), "a", entries(1, 2000))
    site.log_file.write_bytes(flipped(site.log_file.read_bytes(), 8000))
    store = site.open()
    assert store.head("a") == head
    for after in range(100, 2001, 19):
        assert store.read("a", after, 2) == entries(1, 2000)[after : after + 2]
    assert code_of(store.read, "a", 0, 100) == "corrupt"


@only_journal
def test_a_damaged_label_is_corrupt_but_no_bar_to_salvage(site):
    extend(site.open(), "a", entries(1, 2))
    label = site.path / "heedful.layout"
    content = label.read_bytes()
    for bit in range(len(content) * 8):
        label.write_bytes(flipped(content, bit))
        assert code_of(site.open) == "corrupt"
    assert [entry for _, entry in site.open(read_only=True).salvage()] == entries(1, 2)


@only_sqlite
@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.99])
def test_damage_in_the_wal_of_a_crashed_process_is_not_a_shorter_log(site, share):
    site.run("""
store = open_store()
for n in range(1, 9):
    store.append("a", store.head("a"), [Entry(n, b"s")])
store.save_snapshot("a", store.head("a"), [b"state"])
os._exit(0)
""")
    wal = Path(f"{site.path}-wal")
    wal.write_bytes(flipped(wal.read_bytes(), int(wal.stat().st_size * 8 * share)))
    before = contents(site.folder)
    store = site.open(read_only=True)
    assert [entry.position for _, entry in store.salvage()] == list(range(1, 9))
    assert store.load_snapshot("a") == b"state"
    assert contents(site.folder) == before
    assert [code_of(site.open), code_of(site.open)] == ["corrupt", "corrupt"]
    assert wal.read_bytes() == before[wal]


@only_sqlite
def test_salvage_leaves_out_a_commit_that_a_crash_tore_in_the_wal(site):
    site.run("""
store = open_store()
head = store.append("a", None, [Entry(1, b"s")])
os.rename(store.location + "-lock", store.location + "-kept")
store.append("a", head, [Entry(2, b"s")])
os.replace(store.location + "-kept", store.location + "-lock")
os._exit(0)
""")
    wal = Path(f"{site.path}-wal")
    wal.write_bytes(wal.read_bytes()[:-4096] + b"stale..." * 512)
    assert [entry for _, entry in site.open(read_only=True).salvage()] == [Entry(1, b"s")]
    assert read_all(site.open(), "a") == [Entry(1, b"s")]


def test_a_snapshot_with_a_damaged_stamp_is_no_snapshot(site):
    store = site.open()
    store.save_snapshot("a", extend(store, "a", entries(1, 1)), [b"state"])
    (snapshot,) = site.folder.rglob("*.snapshot")
    for content in (flipped(snapshot.read_bytes(), 200), b""):
        snapshot.write_bytes(content)
        assert store.load_snapshot("a") is None
