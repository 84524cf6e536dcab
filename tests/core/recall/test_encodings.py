"""When the encoder runs, and what becomes of its results."""

import random
import subprocess
import sys
import threading
from collections import Counter
from itertools import cycle

import pytest

import heedful
from heedful.facts.vectors import quantize
from heedful_adapters.encoders.minilm import encoder
from heedful_adapters.encoders.minilm.encoder import MiniLM
from tests.support.extractors import Verbatim, assistant, user

SAID = "I keep two alpacas in the orchard."
FILLER = "river tennis guitar winter lemon ticket horse purple violin soup ferry comet sock"


@pytest.fixture
def read(monkeypatch):
    """Every text that the encoder is given."""
    texts, real = [], MiniLM.vectors
    monkeypatch.setattr(MiniLM, "vectors", lambda self, given: texts.extend(given) or real(self, given))
    return texts


@pytest.fixture
def path(tmp_path):
    with heedful.open(tmp_path / "m.db", extractor=Verbatim(), reviewer="rules") as memory:
        memory.notice_turns([user(SAID), assistant("How lovely! " * 500)], user="kim", keep=True)
    return tmp_path / "m.db"


def asked(path, read):
    """What a new handle encodes, beside the query."""
    read.clear()
    with heedful.open(path, read_only=True) as memory:
        assert SAID in memory.context("any animals?", user="kim").rendered
    return [text for text in read if text != "any animals?"]


def test_a_turn_is_encoded_once_when_it_is_written_and_a_reply_never(read, path):
    assert (read[:], asked(path, read)) == ([SAID], [])


@pytest.mark.parametrize("way", ["snapshot", "dump", "migrate", "recover"])
def test_encodings_come_along(path, tmp_path, read, way):
    copy = tmp_path / "copy.db"
    with heedful.open(path) as memory:
        memory.checkpoint()
        memory.dump(tmp_path / "dump.jsonl")
    if way == "dump":
        with heedful.open(copy) as memory:
            memory.load(tmp_path / "dump.jsonl")
    elif way != "snapshot":
        getattr(heedful, way)(path, copy)
    assert asked(path if way == "snapshot" else copy, read) == []
    with heedful.open(path if way == "snapshot" else copy) as memory:
        memory.verify()


def test_an_encoding_is_erased_with_its_text(path):
    def stored():
        codes = quantize(MiniLM().vectors([SAID])[0]).codes
        return any(codes in file.read_bytes() for file in path.parent.rglob("*") if file.is_file())

    with heedful.open(path) as memory:
        memory.checkpoint()
        assert stored()
        memory.forget(memory.facts()[0].id)
        memory.maintain()
        assert not stored()
        memory.verify()


@pytest.mark.parametrize("stores", ["maintain", "notice_turns"])
def test_what_a_program_wrote_is_encoded_when_needed_and_stored_later(path, read, stores):
    with heedful.open(path, extractor=Verbatim(), reviewer="rules") as memory:
        read.clear()
        memory.remember("has a llama")
        assert read == []
    assert asked(path, read) == ["has a llama"]
    with heedful.open(path, extractor=Verbatim(), reviewer="rules") as memory:
        memory.context("hello")
        memory.maintain() if stores == "maintain" else memory.notice_turns([user("I like tea")], user="kim")
    assert asked(path, read) == []


def test_a_query_encodes_only_a_few_of_many_facts_until_all_are_asked_for(mem, read):
    mem.remember("has a daughter called Ife")
    mem.remember_many({"text": f"parcel {number}"} for number in range(300))
    mem.maintain()
    assert read == []
    assert "Ife" in mem.context("any kids?").rendered
    assert len(read) < 64
    mem.maintain("encode")
    read.clear()
    mem.context("parcel 7")
    assert read == ["parcel 7"]


def test_no_lock_is_held_while_it_encodes_and_a_fact_may_go_meanwhile(mem, monkeypatch):
    id, real = mem.remember("has a llama").id, MiniLM.vectors

    def forgetting(self, texts):
        if "has a llama" in texts:
            thread = threading.Thread(target=mem.forget, args=[id])
            thread.start()
            thread.join(20)
        return real(self, texts)

    monkeypatch.setattr(MiniLM, "vectors", forgetting)
    assert mem.context("llama").rendered == ""


def test_remembering_and_recalling_by_words_never_load_it():
    program = """if True:
        import sys, heedful
        memory = heedful.open("memory://")
        memory.remember("has a cat")
        memory.maintain()
        assert memory.recall("any pets?").facts and "onnxruntime" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_message_is_read_once_for_its_block_its_facts_and_its_vector(monkeypatch):
    runs, real = [], encoder._run
    monkeypatch.setattr(encoder, "_run", lambda graph, inputs: runs.append(graph) or real(graph, inputs))
    with heedful.open("memory://", reviewer="rules") as memory:
        memory.context(said := "I keep three llamas in the meadow.", user="kim")
        memory.notice_turns([user(said), assistant("How lovely!")], user="kim", keep=True)
        assert [fact.text for fact in memory.facts()] == [said]
    assert runs == ["trunk", "vectors", "tagger"]


@pytest.mark.parametrize("encoded", [False, True])
def test_among_many_strangers_only_a_clear_match_is_encoded_and_shown(mem, read, encoded, monkeypatch):
    monkeypatch.setattr("heedful.recall.context.candidates._MANY_STRANGERS", 512)
    chance, shared = random.Random(0), cycle(["project", "office", "school", "wood", "client"])
    mem.remember("is an architect", entity="kim")
    mem.remember("speaks fluent Swahili", entity="ann")
    texts = (" ".join([*chance.sample(FILLER.split(), 8), next(shared)]) for _ in range(520))
    mem.remember_many({"text": text, "entity": f"p{number % 40}"} for number, text in enumerate(texts))
    if encoded:
        mem.maintain("encode")
    read.clear()
    block = mem.context("My main project at the office is a school in wood for a client", user="kim")
    assert ([hit.entity for hit in block.facts], len(read)) == (["kim"], 1 if encoded else 2)
    block = mem.context("I need a translator for a Swahili document, any ideas?", user="kim")
    assert [hit.entity for hit in block.facts if hit.entity != "kim"] == ["ann"]


def test_a_large_load_is_not_encoded_turn_by_turn_nor_searched_for_links(mem, clock, read, monkeypatch):
    monkeypatch.setattr("heedful.recall.statements.LARGE", 512)
    chance, counts = random.Random(0), []
    mem.remember_many({"text": " ".join(chance.sample(FILLER.split(), 8))} for _ in range(700))
    for query in "a purple violin", "a purple violin", "winter soup":
        clock.advance(minutes=1)
        read.clear()
        assert len(mem.context(query, user="kim").facts) > 8
        counts.append(len(read) - 1)
        mem.notice_turns([user(f"What rhymes with {len(counts)}?")], user="kim", keep=True)
    assert counts[1] == 0 < counts[2] <= 12


def test_among_some_hundred_strangers_a_loosely_worded_question_finds_its_fact(mem):
    chance = random.Random(0)
    mem.remember("Expense claims must be filed within 30 days with receipts", entity="Finance")
    texts = (" ".join(chance.sample(FILLER.split(), 8)) for _ in range(520))
    mem.remember_many({"text": text, "entity": f"p{number % 40}"} for number, text in enumerate(texts))
    block = mem.context("How do I get my taxi money back? I paid for the expense myself", user="kim")
    assert "Finance" in [hit.entity for hit in block.facts]


def test_no_turn_of_a_long_batch_is_read_twice(mem, monkeypatch):
    runs, real = [], encoder._run
    monkeypatch.setattr(encoder, "_run", lambda graph, inputs: runs.append(graph) or real(graph, inputs))
    mem.notice_turns([user(f"how far is stop {number} of that line?") for number in range(80)], keep=True)
    assert Counter(runs) == {"trunk": 80, "tagger": 80, "vectors": 80}


def test_one_reading_finds_a_turns_secrets_and_its_facts(mem, monkeypatch):
    mem.notice_turns([user("Plan my week."), assistant("What is on?")], user="kim", thread="t")
    runs, real = [], encoder._run
    monkeypatch.setattr(encoder, "_run", lambda graph, inputs: runs.append(graph) or real(graph, inputs))
    mem.notice_turns([user("How far is the 5000 metres in laps?")], user="kim", thread="t")
    assert runs.count("tagger") == 1
