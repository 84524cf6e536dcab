"""Each fast path against a plain version of what it does."""

import random
import re
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import heedful
from heedful.facts import similar, timeline
from heedful.facts.sketches import Sketches
from heedful.facts.times import EARLIEST, LATEST, to_datetime, to_datetimes, to_micros
from heedful.text import dates, folding, names
from heedful.text.dates import phrases
from heedful.text.words import Analyzer, halves, sketch, words

quick = settings(derandomize=True, max_examples=300, deadline=None)
ascii_texts = st.text("abcnst ABC019_'+#-.,?\t\n\x1c\x00", max_size=40)
any_texts = st.text("abs B'’+-\n\x1c\x85\xa0\u200b\u0301\u3000éßİ™ﬁ鸭京서울นี้😀", max_size=20) | st.text(
    max_size=20
)
NEAR_DATES = "last the first of two Sept March may Tues weds sat fall fall中 tmrw ago hours fortnight market"
START = datetime(2026, 1, 1, tzinfo=UTC)


@pytest.fixture
def history():
    """A memory of near repeats that were revised, corrected, ended and forgotten, and its knowledge."""
    draw, ticks = random.Random(0), count()
    vocabulary = [f"w{number}" for number in range(14)]

    def fact():
        return {
            "text": " ".join(draw.choices(vocabulary, k=draw.randint(1, 7))),
            "entity": draw.choice([None, "ann", "ann", "bob", f"e{draw.randrange(9)}"]),
            "key": draw.choice([None, None, "slot"]),
            "thread": draw.choice([None, "talk"]),
            "tags": draw.sample(["a", "b"], draw.randint(0, 2)),
            "metadata": draw.choice([None, {"k": "v"}]),
            "valid_from": draw.choice([None, None, "1960-05-05"]),
        }

    with heedful.open("memory://", clock=lambda: START + timedelta(seconds=next(ticks))) as memory:
        memory.remember_many([fact() for _ in range(80)])
        for id in range(60):
            memory.link("ann", "knows", f"e{id % 9}", provenance=draw.choice([None, id]))
            text = fact()["text"]
            draw.choice([memory.revise, memory.correct, lambda id, _: memory.end(id)])(id, text)
            memory.remember(**fact())
            if id % 7 == 0:
                memory.forget(id)
        yield memory, memory._session.replica.state.knowledge


def moments():
    return [to_micros(START + timedelta(seconds=second), "") for second in range(0, 260, 13)]


def jaccard(one, other):
    return len(one & other) / len(one | other)


@quick
@given(ascii_texts)
def test_ascii_splits_as_any_text_does(text):
    plain = folding._word_pattern(False).findall(text.lower().translate(folding._CHARACTERS))
    assert folding.split(text) == words(text) == plain


@quick
@given(ascii_texts, st.lists(ascii_texts, max_size=4))
def test_names_are_found_in_ascii_as_in_any_text(text, known):
    assert names._ASCII_TOKEN.findall(text) == re.findall(names._TOKEN, text)
    gazetteer = names.Gazetteer([*known, text[:6], "a b"])
    assert gazetteer.find(text) == gazetteer.find(f"{text} —")


@quick
@given(any_texts)
def test_one_reading_gives_the_document_and_the_sketch(text):
    analyzer = Analyzer()
    texts, entities = [text, "", "and one more?", text], ["an entity", None, "", None]
    documents, sketches = analyzer.read(texts, entities)
    assert list(documents) == documents[:] == list(map(analyzer.document, texts, entities))
    assert [low | high << 64 for low, high in sketches.tolist()] == [sketch(words(each)) for each in texts]


@quick
@given(st.lists(st.sampled_from(NEAR_DATES.split()), max_size=4).map(" ".join))
def test_the_hint_of_a_date_hides_none(text):
    assert dates.find(f"on {text}", START) == phrases.periods(f"on {text}", START, None)


def test_a_word_that_only_begins_as_a_month_does_is_no_hint():
    assert not dates.may_be_in("Maybe the market decides about money")


@pytest.mark.parametrize("length", [1, 3, 12, 60, 400])
def test_sketches_keep_every_text_that_is_half_alike(length):
    draw = random.Random(length)
    vocabulary = [f"w{number}" for number in range(length * 3 // 2 + 1)]
    texts = [set(draw.sample(vocabulary, draw.randint(length // 2 + 1, length))) for _ in range(100)]
    sketches = Sketches()
    sketches.add(halves(map(sketch, texts)))
    for own in texts:
        alike = {id for id, other in enumerate(texts) if jaccard(own, other) >= 0.5}
        assert alike <= set(sketches.half_alike(own, np.arange(100)).tolist())


def test_sketches_rule_out_strangers_and_the_forgotten():
    sketches = Sketches()
    texts = ["lives in Berlin with two cats", "prefers calls in the morning", "lives in Berlin with cats"]
    sketches.add(halves(sketch(words(text)) for text in texts))
    sketches.remove(2)
    assert sketches.half_alike(set(words("Lives in Berlin with a cat")), np.arange(3)).tolist() == [0]


def test_hints_are_the_same_without_sketches(history, monkeypatch):
    _, knowledge = history
    ids = range(len(knowledge.facts))
    hints = [similar.to_fact(knowledge, id, None, LATEST) for id in ids]
    assert sum(hint.reason == "lexical_overlap" for found in hints for hint in found) > 50
    monkeypatch.setattr(Sketches, "half_alike", lambda self, own, ids: ids)
    assert hints == [similar.to_fact(knowledge, id, None, LATEST) for id in ids]


@pytest.mark.parametrize("languages", [[], ["german"]], ids=["loaded", "made again"])
def test_hints_are_the_same_after_a_snapshot(tmp_path, languages):
    with heedful.open(tmp_path / "db") as memory:
        memory.remember_many({"text": text} for text in ["gone", "likes green tea", "owns a boat"])
        memory.forget(0)
        memory.checkpoint()
    with heedful.open(tmp_path / "db", config={"index": {"languages": languages}}) as memory:
        assert [hint.id for hint in memory.remember("likes black tea").similar] == [1]


def test_indexing_later_gives_what_indexing_at_once_does(history):
    memory, knowledge = history
    for number in range(150):
        id = memory.remember(f"w{number % 14} w{number % 5} new{number}", tags=["a"]).id
        if number % 70 == 1:
            memory.forget(id - 1)
    query, ids = knowledge.analyzer.query("w1 w3 a new0 new149"), np.arange(len(knowledge.facts))
    plain = knowledge.build_text_index().score(query, ids)
    assert plain[-1] > 0
    assert knowledge.text_index.score(query, ids) == pytest.approx(plain)


def test_standing_is_valid_and_known_at_one_moment(history):
    facts = history[1].facts
    for moment in [*moments(), facts.recorded_at.values.item(-1), LATEST]:
        assert facts.standing(moment).tolist() == facts.valid_at(moment, moment).tolist()


def test_a_tags_mask_follows_writes(history):
    memory, knowledge = history
    for number in range(60):
        tag, facts = ["a", f"t{number % 25}"][number % 2], knowledge.facts
        memory.forget(memory.remember("more", tags=[tag] if number % 3 else []).id - 5)
        plain = [id for id in range(len(facts)) if id in facts and tag in facts.body(id).tags]
        assert np.flatnonzero(facts.tagged(facts.kept.values, [tag])).tolist() == plain


def test_edges_fill_the_block_whatever_their_number(mem):
    for number in range(60):
        mem.link("hub", "knows", f"e{number}")
    every = mem.recall(entities=["hub"], token_budget=None)
    assert len(every.edges) == 60
    for budget in range(0, 450, 7):
        some = mem.recall(entities=["hub"], token_budget=budget)
        plain = mem.recall(entities=["hub"], token_budget=budget, count_tokens=lambda t: len(t.encode()) / 4)
        assert some == plain
        assert some.edges == every.edges[: some.rendered.count("\n")]


def test_a_sqlite_head_follows_every_connections_writes(tmp_path):
    draw = random.Random(0)
    with heedful.open(tmp_path / "db") as one, heedful.open(tmp_path / "db") as other:
        stores = [memory._session.store for memory in (one, other)]
        for _ in range(20):
            memory = draw.choice([one, other])
            id = memory.remember("a fact").id
            if draw.random() < 0.3:
                memory.forget(id)
                memory.maintain()
            assert all(store.head("default") == store.heads()["default"] for store in stores * 2)
        stores[0].drop("default")
        assert [store.head("default") for store in stores] == [None, None]


def test_rows_read_together_are_those_read_alone(history):
    for table in history[1].facts, history[1].edges:
        for known in [None, *moments()]:
            ids = np.flatnonzero(table.kept.values)[::-3]
            assert table.take(ids, known) == [table.take([id], known)[0] for id in ids.tolist()]


@quick
@given(st.lists(st.integers(EARLIEST, LATEST)))
def test_times_convert_together_as_alone(micros):
    assert to_datetimes(np.array(micros, np.int64)) == list(map(to_datetime, micros))


def test_skipping_unchanged_rows_gives_what_comparing_all_gives(history, monkeypatch):
    memory, knowledge = history
    facts = knowledge.facts
    monkeypatch.setattr(timeline, "_BLOCK", 8)
    facts._history = timeline._History()
    for later in {"valid_from": "2030-01-01"}, {"valid_to": START + timedelta(hours=1)}, {}:
        memory.remember_many([{"text": "more", **later}] * 9)
        memory.end(memory.remember("brief").id)
        for valid in [EARLIEST, *moments(), to_micros("2031-01-01", "")]:
            for known in None, *moments()[::4]:
                begun = facts.listed.values & (facts.valid_from.values <= valid)
                recorded = facts.recorded_at.values <= (LATEST if known is None else known)
                begun &= recorded & (facts.believed.values | ~recorded[facts.successor.values])
                assert (facts.valid_at(valid, known, closed=True) == begun).all()
                assert (facts.valid_at(valid, known) == begun & (facts.ends(known) > valid)).all()


def test_a_cached_walk_is_the_walk_made_afresh(history):
    memory, knowledge = history
    changes = [
        lambda: memory.link("e1", "knows", "zed"),
        lambda: memory.alias("Annie", "zed"),
        lambda: memory.remember("is new", entity="Annie"),
        lambda: memory.unlink("ann", "knows", "e1"),
        lambda: memory.forget_entity("e2"),
    ]
    for times in {}, {"closed": True}, {"known_at": START + timedelta(seconds=40)}:
        for change in changes:
            memory.recall(entities=["ann"], k=500, token_budget=None, **times)
            change()
            cached = memory.recall(entities=["ann"], k=500, token_budget=None, **times)
            knowledge._caches.clear()
            assert cached == memory.recall(entities=["ann"], k=500, token_budget=None, **times)
            assert cached.edges
