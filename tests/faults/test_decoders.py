"""Mangled entries, snapshots and dumps raise only our errors, even when their checksums are made to fit."""

import io
import json
import pickle
import random
from collections import Counter
from functools import partial
from hashlib import sha256
from zlib import crc32

import msgspec
import pytest
from xxhash import xxh3_64

import heedful
from heedful.log import codec
from heedful_adapters.stores.memory import InMemoryStore
from tests.faults.harness import dump_of, trials
from tests.faults.test_damage import fill, seen
from tests.support.clock import Clock

ODD_VALUES = [None, True, -1, 0, 1, 30, 2**31 - 1, 2**64, 1e308, "", "x", "job", [], [0, 0], ["t", "t"], {}]
RUNS = trials(100, 3000)


@pytest.fixture(scope="module")
def source():
    store = InMemoryStore()
    with heedful.open(store, clock=Clock()) as memory:
        fill(memory)
        memory.research(memory.inbox()[0].id)
        memory.dismiss_entity("Initech")
        memory.observe("waiting", source_id="m1")
        memory.set_policy(watchlist=["CardioNova"])
        memory.checkpoint()
        return store, seen(memory)


def mangled(data, chance):
    at = chance.randrange(len(data) + 1)
    filler = chance.choice([b"", chance.randbytes(4), b"\xff" * 8, b"[" * 5000, data[at // 2 : at]])
    return data[:at] + filler + data[at + chance.choice([0, 1, len(filler), len(data)]) :]


def misshapen(text, chance):
    """The same JSON, but for one value."""

    def change(value):
        if not (value and isinstance(value, dict | list)) or chance.random() < 0.05:
            return chance.choice(ODD_VALUES)
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = change(value[key])
        return value

    return msgspec.json.encode(change(json.loads(text)))


def one_of_each_kind(items, kind, chance):
    wanted = chance.choice(sorted(set(map(kind, items))))
    return chance.choice([number for number, item in enumerate(items) if kind(item) == wanted])


def copy_of(store, entries=None):
    copy = InMemoryStore()
    copy.append("default", None, entries or store.read("default", 0, 1000))
    return copy


def attempt(call):
    try:
        call()
    except heedful.HeedfulError as error:
        return error.code
    return "accepted"


def use(memory):
    memory.verify()
    seen(memory), memory.outcomes(), memory.jobs(), memory.stats(), list(memory.changes())
    memory.forget_entity("e1")
    memory.maintain()


def test_entries(source, report):
    (store, _), chance, figures = source, random.Random(1), Counter()
    for _ in range(RUNS):
        entries = list(store.read("default", 0, 1000))
        number = one_of_each_kind(entries, lambda entry: entry.skeleton[14:28], chance)
        entry, change = entries[number], chance.choice([mangled, misshapen, misshapen])
        if entry.payload and chance.random() < 0.5:
            body = change(entry.payload[12:-1], chance)
            part = {"payload": b'["%08x",%b]' % (crc32(entry.vector, crc32(body, entry.position)), body)}
        else:
            body = change(entry.skeleton[14:-1], chance)
            part = {"skeleton": b'[1,"%08x",%b]' % (crc32(body, entry.position + 1), body)}
        entries[number] = msgspec.structs.replace(entry, **part)
        copy = copy_of(store, entries)
        figures[attempt(lambda copy=copy: use(heedful.open(copy, clock=Clock())))] += 1
    assert figures["corrupt"] and figures["accepted"]
    report(figures)


def with_snapshot(store, snapshot):
    assert store.save_snapshot("default", store.head("default"), [snapshot])
    return heedful.open(store, clock=Clock())


def test_snapshots(source, report):
    (store, truth), chance = source, random.Random(1)
    snapshot = bytes(store.load_snapshot("default"))
    try:
        for _ in range(RUNS // 2):
            assert seen(with_snapshot(store, mangled(snapshot, chance))) == truth
            body = mangled(snapshot[:-8], chance)
            attempt(lambda body=body: with_snapshot(store, body + xxh3_64(body).digest()))
    finally:
        with_snapshot(store, snapshot)
    report({"snapshots": RUNS})


def test_a_snapshot_is_never_unpickled(source, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "sprung").touch, ()

    store, truth = source
    magic, contents = bytes(store.load_snapshot("default")[:16]), b'{"replica.mark":["|O",[1]]}'
    disguised = (magic + len(contents).to_bytes(4, "little") + contents).ljust(64) + pickle.dumps(Trap())
    for snapshot in pickle.dumps(Trap()), disguised + xxh3_64(disguised).digest():
        assert seen(with_snapshot(copy_of(store), snapshot)) == truth
    assert list(tmp_path.iterdir()) == []


def closing_to_fit(closing, lines):
    event = json.loads(closing)["event"]
    event["digest"] = codec.digest(sha256(b"".join(lines)).hexdigest(), event["at"], event["next_ids"])
    return msgspec.json.encode({"event": event})


def test_no_digit_of_a_dumps_closing_line_can_change_unseen(mem):
    mem.remember("likes tea")
    dump = dump_of(mem)
    digits = [at for at in range(dump.rindex(b"\n", 0, -1), len(dump)) if dump[at : at + 1].isdigit()]
    changed = (io.BytesIO(dump[:at] + bytes([dump[at] ^ 1]) + dump[at + 1 :]) for at in digits)
    assert {attempt(partial(heedful.open("memory://").load, file)) for file in changed} == {"corrupt"}


def test_dumps(source, report):
    (_, (*_, dump)), chance, figures = source, random.Random(1), Counter()
    for _ in range(RUNS):
        header, *lines, closing = dump.splitlines(keepends=True)
        forged = chance.random() < 0.7
        if forged:
            number = one_of_each_kind(lines, lambda line: line[:22], chance)
            lines[number] = misshapen(lines[number], chance) + b"\n"
            closing = closing_to_fit(closing, lines)
        data = b"".join([header, *lines, closing]) if forged else mangled(dump, chance)
        memory = heedful.open("memory://", clock=Clock())
        empty = dump_of(memory)
        result = attempt(lambda memory=memory, data=data: memory.load(io.BytesIO(data)))
        figures[result] += 1
        if result != "accepted":
            assert dump_of(memory) == empty
        elif forged:
            use(memory)
        else:
            assert dump_of(memory) == dump
    assert figures["corrupt"] and figures["accepted"]
    report(figures)
