"""Damaged files give the right answer or `corrupt`, and `recover` keeps what is intact."""

import os
import random
from collections import Counter

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.faults.harness import Child, Place, dump_of, news_of, posix_only, trials
from tests.support.clock import Clock
from tests.support.files import contents

pytestmark = posix_only
ENTRY_BYTES = 300  # No fact's entry below is longer, with all that frames it.
WAL_FRAME_BYTES = 24 + 4096


def fill(memory):
    for number in range(24):
        memory.remember(f"fact {number:02} on tea", entity=f"e{number % 5}", tags=["t"], vector=[1, number])
    memory.forget(memory.remember("zqforgotten and erased").id)
    memory.notice("good morning")
    memory.maintain()
    memory.link("e1", "knows", "e2", provenance=memory.revise(1, "fact revised").id)
    memory.correct(2, "fact corrected")
    memory.end(3)
    memory.notice(news_of("CardioNova"), request_id="r1")
    memory.forget(memory.remember("zqforgotten before the snapshot").id)
    memory.checkpoint()
    secret = memory.approve(memory.notice(news_of("ZqforgottenNova")).suggestion.id).id
    memory.link("zqforgotten", "knows", "e1", provenance=secret)
    memory.forget(secret)
    memory.remember("fact that came last")


def seen(memory):
    return memory.recall("tea e1", vector=[1, 2], closed=True), memory.inbox(), dump_of(memory)


def all_facts(memory):
    return {id: fact for id in range(40) if (fact := memory.get(id))}


def built(place, crashed):
    """The store's files. A writer that crashed leaves its last commits in SQLite's WAL."""

    def build(tell):
        memory = place.open(clock=Clock())
        fill(memory)
        if crashed:
            os._exit(0)
        memory.close()

    Child(build).finish()
    return contents(place.folder)


def outcome(place, truth):
    try:
        with place.open(clock=Clock(), create=False) as memory:
            assert seen(memory) == truth, "a wrong answer"
            memory.verify()
    except heedful.HeedfulError as error:
        return error.code
    return "right answer"


def recovered(place, facts, near):
    """Return how many facts were lost. Only one whose text is *near* the damage may be."""
    before, target = contents(place.folder), InMemoryStore()
    report = heedful.recover(place.url, target).memories["default"]
    assert contents(place.folder) == before, "recover changed its source"
    with heedful.open(target, clock=Clock()) as memory:
        memory.verify()
        assert b"zqforgotten" not in dump_of(memory).lower()
        kept = all_facts(memory)
    lost = facts.keys() - kept.keys()
    assert {id: fact.text for id, fact in kept.items()} == {id: facts[id].text for id in facts.keys() - lost}
    assert len(lost) <= 1 and all(facts[id].text.encode() in near for id in lost)
    assert lost or report.unexplained or kept == facts
    assert lost <= {*report.dropped_facts, max(facts)}  # Nothing may be left to show that the last was there.
    return len(lost)


def test_a_flipped_bit_never_gives_a_wrong_answer(place, mem, report):
    fill(mem)
    truth, facts, chance, figures = seen(mem), all_facts(mem), random.Random(1), Counter()
    for crashed in False, True:
        files = built(place, crashed)
        for _ in range(trials(15, 500)):
            path = chance.choice([path for path, content in files.items() for _ in range(weight(content))])
            at, content = chance.randrange(len(files[path])), bytearray(files[path])
            content[at] ^= 1 << chance.randrange(8)
            # With no snapshot, every answer rests on the log.
            keep_snapshot = path.suffix == ".snapshot" or chance.random() < 0.5
            present = {each: files[each] for each in files if keep_snapshot or each.suffix != ".snapshot"}
            place.restore(present | {path: content})
            heads_a_wal_frame = path.name.endswith("-wal") and (at - 32) % WAL_FRAME_BYTES < 24
            reach = WAL_FRAME_BYTES if heads_a_wal_frame else ENTRY_BYTES
            near = files[path][max(0, at - ENTRY_BYTES) : at + reach]
            figures["facts lost by recover"] += recovered(place, facts, near)
            result = outcome(place, truth)
            assert result == "right answer" or (result == "corrupt" and path.suffix != ".snapshot"), (
                path,
                at,
            )
            figures[result] += 1
        place.restore({})
    assert figures["corrupt"] and figures["right answer"]
    report(figures)


def weight(content):
    """Large files get more flips, but small ones are not passed over."""
    return max(0, len(content).bit_length() - 3)


@pytest.mark.parametrize("snapshot", ["none", "from after the cut"])
def test_a_journal_cut_at_any_byte_opens_to_a_whole_prefix(tmp_path, clock, snapshot, report):
    place, prefixes = Place("journal", tmp_path / "store"), {}
    with place.open(clock=clock) as memory:
        for commit in (
            lambda: memory.remember("lives in Moscow", entity="kim"),
            lambda: memory.remember_many([{"text": "one", "vector": [1, 2]}, {"text": "two"}]),
            lambda: memory.revise(0, "lives in Berlin", request_id="r1"),
            lambda: memory.forget(1),
        ):
            commit()
            prefixes[place.log_file.stat().st_size] = dump_of(memory)
        if snapshot != "none":
            memory.checkpoint()
    files = contents(place.folder)
    cuts = range(min(prefixes), max(prefixes) + 1)
    edges = {cut for end in prefixes for cut in (end - 1, end, end + 1) if cut in cuts}
    cuts = sorted({*cuts[:: trials(61, 1)], *edges})
    for cut in cuts:
        place.restore(files | {place.log_file: files[place.log_file][:cut]})
        with place.open(clock=clock) as memory:
            assert dump_of(memory) == prefixes[max(end for end in prefixes if end <= cut)]
            memory.remember_many([{"text": f"goes on {n}"} for n in range(12)])
            after = dump_of(memory)
        with place.open(clock=clock) as memory:
            assert dump_of(memory) == after
    report({"cuts": len(cuts)})


@pytest.mark.parametrize("lost", ["the forgetting", "the fact too"])
def test_recover_believes_a_snapshot_only_about_the_facts_that_it_knew(tmp_path, clock, lost):
    place, backups = Place("journal", tmp_path / "store"), {}
    with place.open(clock=clock) as memory:
        backups["the fact too"] = place.log_file.read_bytes()
        memory.remember("zqforgotten")
        backups["the forgetting"] = place.log_file.read_bytes()
        memory.forget(0)
        memory.checkpoint()
    place.log_file.write_bytes(backups[lost])
    clock.advance(days=1)
    with place.open(clock=clock) as memory:
        memory.remember("came after the backup was put back")
    heedful.recover(place.url, target := InMemoryStore())
    texts = [fact.text for fact in heedful.open(target, clock=clock).export()]
    assert texts == ["came after the backup was put back"]


def test_recover_finds_nothing_amiss_where_a_vector_was_erased():
    with heedful.open(source := InMemoryStore()) as memory:
        memory.forget(memory.remember("a fact", vector=[1, 2]).id)
        memory.maintain()
    report = heedful.recover(source, InMemoryStore()).memories["default"]
    assert (report.dropped_facts, report.unexplained) == ([], 0)
