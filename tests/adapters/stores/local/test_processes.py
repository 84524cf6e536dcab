"""Several processes on one store."""

import sqlite3
from collections import Counter
from contextlib import closing

from heedful.ports import Entry
from heedful_conformance.store_scope import entries, extend, race, read_all
from tests.support.files import bytes_under
from tests.support.local_stores import code_of, only_sqlite


def test_eight_busy_processes_create_one_store_and_none_starves(site):
    script = """
input("ready\\n")
store = open_store()
input("open\\n")
position = 0
while position < 400:
    with store.write_lock("a"):
        head = store.head("a")
        entry = Entry(head.position + 1 if head else 1, b"%d" % os.getpid())
        position = store.append("a", head, [entry]).position
"""
    writers = [site.start(script) for _ in range(8)]
    for word in ("ready\n", "open\n"):
        assert [writer.stdout.readline() for writer in writers] == [word] * 8
        for writer in writers:
            print(file=writer.stdin, flush=True)
    assert [writer.wait() for writer in writers] == [0] * 8
    log = read_all(site.open(), "a")
    assert [entry.position for entry in log] == list(range(1, 408))
    turns = Counter(entry.skeleton for entry in log)
    assert len(turns) == 8 and min(turns.values()) >= 3, turns


def test_the_lock_dies_with_its_holder(site):
    holder = site.start("with open_store().write_lock('a'): input('held\\n')")
    holder.stdout.readline()
    assert code_of(site.open(timeout=0.05).append, "a", None, entries(1, 1)) == "busy"
    holder.kill()
    assert extend(site.open(), "a", entries(1, 1)).position == 1


def test_saving_a_snapshot_does_not_hold_writers_up(site):
    store, other = site.open(), site.open(timeout=1)

    def chunks():
        yield b"begun"
        race(lambda: extend(other, "a", entries(2, 1)))

    assert store.save_snapshot("a", extend(store, "a", entries(1, 1)), chunks())
    assert store.head("a").position == 2


def test_erasure_reaches_the_draft_of_a_killed_process_while_another_is_attached(site):
    store = site.open()
    head = extend(store, "a", [Entry(1, b"s", b"secret"), *entries(2, 1)])
    attached = site.start("store = open_store(); input('%d\\n' % len(store.read('a', 0, 9)))")
    assert attached.stdout.readline() == "2\n"
    site.run("""
def chunks():
    yield b"secret" * 10_000
    os._exit(0)
store = open_store()
store.save_snapshot("a", store.head("a"), chunks())
""")
    assert bytes_under(site.folder).count(b"secret") > 5000
    store.erase("a", head.log_id, [1], [])
    assert bytes_under(site.folder).count(b"secret") == 0


def test_erasure_leaves_nothing_of_rows_that_moved_between_pages(site):
    store = site.open(fsync="on_snapshot")
    for n in range(1, 301):
        for name in "abc":
            head = extend(
                store, name, [Entry(n, b"s", (b"gone" if name == "c" and n % 3 else b"kept") * (n % 90))]
            )
    store.erase("c", head.log_id, range(1, 300, 3), range(2, 300, 3))
    assert bytes_under(site.folder).count(b"gone") == 0


@only_sqlite
def test_erasure_is_busy_while_a_reader_pins_the_old_pages_and_can_be_repeated(site):
    store = site.open(timeout=0.05)
    head = extend(store, "a", [Entry(1, b"s", b"secret"), *entries(2, 1)])
    with closing(sqlite3.connect(site.path)) as reader:
        reader.executescript("BEGIN; SELECT count(*) FROM entries")
        assert code_of(store.erase, "a", head.log_id, [1], []) == "busy"
        assert code_of(store.drop, "a") == "busy"
    store.drop("a")
    assert bytes_under(site.folder).count(b"secret") == 0
