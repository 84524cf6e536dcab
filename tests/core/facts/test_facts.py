from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest

import heedful
from tests.support.errors import refused


def texts(facts):
    return [fact.text for fact in facts]


def test_notice_approve_remember_revise_recall(tmp_path):
    with heedful.open(tmp_path / "agent.db") as mem:
        mem.notice("Met with CardioNova about their Series A.", actor="ann")
        assert mem.stats().facts == 0
        approved = mem.approve(mem.inbox()[0].id, by="ann")
        old = mem.remember("lives in Moscow", entity="kim", valid_from="2020-01-01").id
        mem.revise(old, "lives in Berlin", valid_from="2026-03-01")

        assert mem.get(approved.id).source.actor == "ann"
        assert mem.recall("where does Kim live?").rendered == (
            "## memory\n- [f2] kim: lives in Berlin (2026-03-01; active)"
        )
        assert texts(mem.recall("where does Kim live?", valid_at="2024-06-01").facts) == ["lives in Moscow"]


@pytest.mark.parametrize("text", ["a\0b", "  padded \r\n", "北京 😀 e\u0301", "\ufeffx", 'q"\\'])
def test_text_comes_back_exactly(tmp_path, text):
    with heedful.open(tmp_path / "db") as mem:
        mem.remember(text, metadata={text: text})
    with heedful.open(tmp_path / "db") as mem:
        assert (mem.get(0).text, mem.get(0).metadata) == (text, {text: text})


@pytest.mark.parametrize(("first", "second"), [("Kim", "KIM"), ("José", "JOSÉ"), ("Jose\u0301", "ＪＯＳÉ")])
def test_an_entity_is_shown_as_first_written(mem, first, second):
    mem.remember_many([{"text": "one", "entity": first}, {"text": "two", "entity": second}])
    assert mem.entities() == [first]
    assert [fact.entity for fact in mem.facts(entity=second)] == [first, first]


def test_accents_of_other_scripts_tell_names_apart(mem):
    mem.remember_many([{"text": "one", "entity": "мой"}, {"text": "two", "entity": "мои"}])
    assert len(mem.entities()) == 2


def test_tags_keep_case_and_order_less_repeats(mem):
    assert mem.tags_of(mem.remember("x", tags=["b", "A", "a", "b"]).id) == ["b", "A", "a"]
    assert mem.tags() == ["A", "a", "b"]


def test_changing_a_returned_fact_changes_nothing_stored(mem):
    mem.get(mem.remember("x", metadata={"a": "b"}).id).metadata["a"] = "c"
    assert mem.get(0).metadata == {"a": "b"}


@pytest.mark.parametrize(
    ("code", "fields"),
    [
        ("invalid_argument", {"text": " \n"}),
        ("invalid_argument", {"text": b"bytes"}),
        ("invalid_argument", {"text": "\ud800"}),
        ("invalid_argument", {"entity": ""}),
        ("invalid_argument", {"tags": "work"}),
        ("invalid_argument", {"tags": [1]}),
        ("invalid_argument", {"metadata": {"a": 1}}),
        ("invalid_argument", {"valid_from": "2021-01-01", "valid_to": "2020-01-01"}),
        ("invalid_argument", {"valid_from": datetime.fromisoformat("2020-01-01T00:00")}),
        ("invalid_argument", {"valid_from": "2020-01-01T10:00"}),
        ("invalid_argument", {"valid_from": 1700000000}),
        ("invalid_argument", {"valid_from": "01/02/2020"}),
        ("invalid_argument", {"valid_from": "0001-01-01T00:00+05:00"}),
        ("invalid_argument", {"vector": [1, float("nan")]}),
        ("invalid_argument", {"vector": "abc"}),
        ("limit_exceeded", {"text": "é" * (16 * 1024 + 1)}),
        ("limit_exceeded", {"metadata": {"a": "x" * 32 * 1024}}),
        ("limit_exceeded", {"tags": [str(number) for number in range(65)]}),
        ("limit_exceeded", {"entity": "x" * 257}),
        ("limit_exceeded", {"vector": np.ones(8193)}),
    ],
)
def test_a_bad_fact_is_refused_and_takes_its_batch_with_it(mem, code, fields):
    before, fact = mem.generation(), {"text": "fine", **fields}
    with refused(code):
        mem.remember(**fact)
    with refused(code, "item 1"):
        mem.remember_many([{"text": "good"}, fact])
    assert mem.generation() == before


def test_facts_at_the_limits_are_taken(mem):
    fact = mem.remember("x" * 32 * 1024, entity="e" * 256, tags=[str(number) for number in range(64)])
    assert len(mem.get(fact.id).tags) == 64


def test_a_batch_names_an_unknown_field(mem):
    with refused("invalid_argument", "'txt' is not a field"):
        mem.remember_many([{"txt": "x"}])
    assert mem.remember_many([]) == []


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        (date(1815, 12, 10), datetime(1815, 12, 10, tzinfo=UTC)),
        ("2020-01-01T03:00:00.000001+03:00", datetime(2020, 1, 1, 0, 0, 0, 1, UTC)),
        (datetime(2020, 1, 1, tzinfo=timezone(-timedelta(hours=5))), datetime(2020, 1, 1, 5, tzinfo=UTC)),
    ],
)
def test_times_come_out_in_utc(mem, given, stored):
    found = mem.get(mem.remember("x", valid_from=given).id).valid_from
    assert (found, found.tzinfo) == (stored, UTC)


def test_a_revision_inherits_what_it_does_not_give(mem, clock):
    mem.remember("old", entity="kim", key="k", thread="t", tags=["a"], metadata={"m": "1"})
    clock.advance(days=1)
    new = mem.get(mem.revise(0, "new", tags=[]).id)
    assert (new.entity, new.key, new.thread, new.tags, new.metadata) == ("kim", "k", "t", (), {"m": "1"})
    assert (new.revises, mem.get(0).valid_to) == (0, clock.now)
    assert texts(mem.history(0)) == texts(mem.history(1)) == ["old", "new"]
    with refused("conflict", "superseded by fact 1"):
        mem.revise(0, "again")
    with refused("not_found"):
        mem.revise(7, "unknown")
    with refused("invalid_argument", "cannot end"):
        mem.revise(1, "too early", valid_from="2000-01-01")


def test_the_three_ways_to_ask_about_the_past(mem, clock):
    mem.remember("lives in Moscow", entity="kim")
    today = clock.advance(days=30)
    mem.revise(0, "lives in Berlin", valid_from=today - timedelta(days=7))
    then = today - timedelta(days=3)
    assert texts(mem.recall("kim", valid_at=then).facts) == ["lives in Berlin"]
    assert [(fact.text, fact.valid_to) for fact in mem.facts(known_at=then)] == [("lives in Moscow", None)]
    assert mem.recall("kim", as_of=then).facts == []
    with refused("invalid_argument"):
        mem.recall("kim", as_of=then, valid_at=then)


def test_a_corrected_fact_shows_only_under_an_earlier_known_at(mem, clock):
    mem.remember("born in Lyon", valid_from="1990-01-01")
    before = clock.advance(hours=1)
    clock.advance(hours=1)
    mem.correct(0, "born in Lille")
    assert texts(mem.facts(valid_at="1995-01-01", closed=True)) == ["born in Lille"]
    assert texts(mem.facts(valid_at="1995-01-01", known_at=before)) == ["born in Lyon"]


def test_a_fact_begins_and_ends_as_the_clock_passes(mem, clock):
    mem.remember("on leave", valid_from=clock.now + timedelta(days=1), valid_to=clock.now + timedelta(days=2))
    assert (mem.facts(), texts(mem.export())) == ([], ["on leave"])
    clock.advance(days=1)
    assert texts(mem.facts()) == ["on leave"]
    clock.advance(days=1)
    assert mem.facts() == list(mem.export()) == []


def test_ending_never_lengthens(mem):
    mem.remember("x", valid_from="2020-01-01")
    mem.end(0, "2021-01-01")
    mem.end(0)
    assert mem.get(0).valid_to == datetime(2021, 1, 1, tzinfo=UTC)


def test_recorded_at_never_runs_backwards(mem, clock):
    mem.remember("first")
    clock.advance(days=-1)
    with pytest.warns(heedful.HeedfulWarning, match="far behind"):
        mem.remember("second")
    assert mem.get(1).recorded_at == mem.get(0).recorded_at
    assert len(mem.facts()) == 2


def test_similar_hints(mem):
    mem.remember("Moscow", entity="kim", key="city")
    mem.remember("likes strong black coffee", entity="kim")
    mem.remember("likes strong black coffee", entity="bob")
    assert [(hint.id, hint.reason) for hint in mem.remember("Berlin", entity="Kim", key="city").similar] == [
        (0, "same_key")
    ]
    [hint] = mem.remember("likes strong black tea", entity="kim").similar
    assert (hint.id, hint.reason, hint.score) == (1, "lexical_overlap", 0.6)
    assert mem.stats().live_facts == 5


def test_hints_in_a_batch_are_those_of_its_time(mem, clock):
    crowd = [{"text": f"note number{n} of topic{n}", "entity": "kim"} for n in range(50)]
    results = mem.remember_many([*crowd, crowd[3], crowd[3]])
    clock.advance(days=1)
    mem.end(3)
    assert [[hint.id for hint in result.similar] for result in results[49:]] == [[], [3], [3, 50]]


def test_replace_leaves_one_holder(mem, clock):
    for city in "Moscow", "Paris":
        mem.remember(city, entity="kim", key="city")
    clock.advance(days=1)
    new = mem.remember("Berlin", entity="kim", key="city", replace=True)
    assert (texts(mem.facts(key="city")), mem.get(new.id).revises, new.similar) == (["Berlin"], 1, [])
    assert mem.get(mem.remember("Rome", entity="bob", key="city", replace=True).id).revises is None
    with refused("invalid_argument", "needs a key"):
        mem.remember("x", replace=True)


def test_forgetting_hides_the_past_too_and_reopens_nothing(mem, clock):
    mem.remember("old")
    clock.advance(days=1)
    mem.revise(0, "new", entity="only", tags=["only"])
    mem.link("a", "knows", "b", provenance=1)
    then = clock.advance(days=1)
    clock.advance(days=1)
    assert (mem.forget(1), mem.forget(1), mem.forget(99)) == (True, False, False)
    assert mem.facts() == mem.facts(known_at=then) == mem.edges(known_at=then) == []
    assert (mem.get(1), mem.entities(), mem.tags(), texts(mem.history(1))) == (None, [], [], ["old"])
    assert mem.remember("next").id == 2
    assert mem.forget(1, history=True)
    assert mem.get(0) is None


def test_forget_entity_takes_its_facts_and_edges_alone(mem):
    mem.remember_many([{"text": "one", "entity": "Kim"}, {"text": "two", "entity": "Bob"}])
    mem.link("bob", "knows", "kim")
    assert mem.forget_entity("KIM") == 1
    assert (mem.entities(), mem.edges()) == (["Bob"], [])


def test_edges_have_versions(mem, clock):
    mem.remember("proof")
    first, before = mem.link("ann", "hires", "bob"), mem.generation()
    assert (mem.link("Ann", "hires", "BOB"), mem.generation()) == (first, before)
    then = clock.advance(days=1)
    clock.advance(days=1)
    mem.link("ann", "hires", "bob", provenance=0)
    assert [edge.provenance for edge in mem.export_edges()] == [0]
    assert [edge.provenance for edge in mem.edges(valid_at=then)] == [None]
    clock.advance(days=1)
    assert (mem.unlink("ann", "hires", "bob"), mem.unlink("ann", "hires", "bob")) == (True, False)
    assert (mem.edges(), len(mem.edges(closed=True))) == ([], 2)
    with refused("not_found"):
        mem.link("a", "b", "c", provenance=5)


def test_export_pages_cover_the_open_facts_once(mem):
    mem.remember_many({"text": f"fact {n}"} for n in range(7))
    mem.forget(2)
    first = mem.export_page(None, 3)
    last = mem.export_page(first.next_cursor, 3)
    assert [fact.id for fact in first.facts + last.facts] == [0, 1, 3, 4, 5, 6]
    assert last.next_cursor is None


def test_a_request_is_done_once_even_after_erasure(mem):
    first = mem.remember("secret", request_id="r")
    assert (mem.forget(0, request_id="f"), mem.forget(0, request_id="f")) == (True, True)
    mem.maintain()
    before = mem.generation()
    assert mem.remember("secret", request_id="r").id == first.id
    assert (mem.generation(), mem.stats().facts) == (before, 0)
    assert (mem.was_done("r"), mem.was_done("other")) == (True, False)
    with refused("conflict"):
        mem.remember("other", request_id="r")


def test_changes_follow_on_from_a_generation(mem, clock):
    mem.remember("before")
    seen = mem.generation()
    clock.advance(days=1)
    mem.revise(0, "after")
    mem.link("a", "knows", "b")
    mem.forget(0)
    changes = list(mem.changes(seen))
    assert [(change.kind, change.id) for change in changes] == [
        ("ended", 0),
        ("revised", 1),
        ("linked", 0),
        ("forgot", 0),
    ]
    assert (changes[0].fact, changes[1].fact.text, changes[2].edge.rel) == (None, "after", "knows")
    assert list(mem.changes(changes[-1].generation)) == []


def test_an_acronym_that_opens_a_query_is_no_stop_word(mem):
    id = mem.remember("works in IT").id
    assert [hit.id for hit in mem.recall("IT department").facts] == [id]


def homes(mem, **times):
    return texts(mem.facts(entity="kim", **times))


@pytest.mark.parametrize(
    ("moved", "home_by_year"),
    [
        ("2012-01-01", {2006: "Riga", 2011: "Moscow", 2013: "Berlin", 2016: "Berlin"}),
        ("2018-01-01", {2006: "Riga", 2016: "Moscow", 2019: "Berlin"}),
        ("2008-01-01", {2006: "Riga", 2009: "Berlin", 2011: "Berlin"}),
    ],
)
def test_correcting_when_a_change_came_moves_the_end_of_what_it_replaced(mem, clock, moved, home_by_year):
    mem.remember("Riga", entity="kim", valid_from="2005-01-01")
    mem.revise(0, "Moscow", valid_from="2010-01-01")
    mem.revise(1, "Bonn", valid_from="2015-01-01")
    mem.correct(2, "Berlin")
    before, believed = clock(), mem.facts(closed=True)
    clock.advance(seconds=1)
    mem.correct(3, "Berlin", valid_from=moved)
    for year, home in home_by_year.items():
        assert homes(mem, valid_at=date(year, 1, 1)) == [home]
    assert mem.facts(closed=True, known_at=before) == believed
    mem.verify()


def test_correcting_a_start_leaves_an_earlier_end_alone(mem):
    mem.remember("Moscow", entity="kim", valid_from="2010-01-01", valid_to="2012-01-01")
    mem.revise(0, "Berlin", valid_from="2015-01-01")
    mem.correct(1, "Berlin", valid_from="2016-01-01")
    assert homes(mem, valid_at="2013-01-01") == []


def test_a_fact_whose_successor_is_forgotten_can_be_ended_and_replaced(mem):
    for way in (
        (lambda id: mem.end(id)),
        (lambda _: mem.remember("Oslo", entity="kim", key="k", replace=True)),
    ):
        old = mem.remember("Moscow", entity="kim", key="k", valid_from="2010-01-01").id
        mem.forget(mem.revise(old, "Berlin", valid_from="2999-01-01").id)
        with refused("conflict", "forgotten"):
            mem.revise(old, "Paris")
        way(old)
        assert "Moscow" not in homes(mem)
    assert homes(mem) == ["Oslo"]


def test_a_window_may_be_open_at_either_end(mem, clock):
    mem.remember("first")
    clock.advance(seconds=1)
    mem.remember("second")
    assert texts(mem.facts(recorded_between=(None, clock()))) == ["first"]
    assert texts(mem.facts(recorded_between=(clock(), None))) == ["second"]


def test_changes_refuses_a_generation_that_was_never_reached(mem):
    assert list(mem.changes(mem.generation())) == []
    with refused("invalid_argument", "migrated"):
        mem.changes(mem.generation() + 1)
