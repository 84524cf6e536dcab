import pytest

from heedful import HeedfulError


def ids(facts):
    return [fact.id for fact in getattr(facts, "facts", facts)]


def test_metadata_filters_before_any_cut(memory):
    rare = memory.remember("tea, among many other drinks", metadata={"app": "a", "room": "1"}).id
    memory.remember_many({"text": f"tea {n}", "metadata": {"app": "a", "room": "2"}} for n in range(300))
    assert ids(memory.recall("tea", metadata={"app": "a", "room": "1"})) == [rare]
    later = memory.remember("cake", metadata={"room": "1"}).id
    assert ids(memory.facts(metadata={"room": "1"})) == [rare, later]
    memory.forget(rare)
    assert ids(memory.facts(metadata={"room": "1"})) == [later]
    assert memory.facts(metadata={"room": "3"}) == []


@pytest.mark.parametrize("metadata", ["room", {"room": 1}])
def test_bad_metadata_is_refused(memory, metadata):
    for verb in memory.recall, memory.facts, memory.context:
        with pytest.raises(HeedfulError, match="metadata"):
            verb(metadata=metadata)


def test_upcoming_keeps_what_has_yet_to_begin(memory):
    memory.remember("trip to Rome", occurs_at="2025-01-01")
    memory.remember("trip to Oslo", valid_from="2026-09-01")
    memory.remember("trip to Bern", occurs_at="2026-04-01")
    memory.correct(memory.remember("trip to Riga", valid_from="2026-10-01").id, "trip to Kiev")
    assert ids(memory.facts(upcoming=True)) == [1, 2, 4]
    assert ids(memory.recall(upcoming=True)) == [2, 1, 4]
    assert set(ids(memory.recall("trip", upcoming=True))) == {1, 2, 4}
    assert ids(memory.facts(upcoming=True, valid_at="2026-09-15")) == [4]
    assert memory.facts(upcoming=True, known_at="2026-01-01") == []


@pytest.mark.parametrize("copies", [9, 500])
def test_copies_take_one_place(memory, copies):
    memory.remember_many({"text": "Likes green tea." if n % 2 else "likes  green tea"} for n in range(copies))
    other = memory.remember("cannot have tea after six because of insomnia").id
    recall = memory.recall("tea")
    assert (len(recall.facts), other in ids(recall), recall.truncated) == (2, True, False)


def test_the_same_words_of_two_people_or_two_named_days_are_no_copies(memory):
    memory.remember("went for a run", entity="kim", valid_from="2026-03-02")
    memory.remember("went for a run", entity="kim", valid_from="2026-03-04")
    memory.remember("went for a run", entity="bob", valid_from="2026-03-04")
    assert [len(memory.recall(query).facts) for query in ("run", "run last week", "when was the run?")] == [
        2,
        3,
        3,
    ]


def test_a_tags_word_finds_its_fact(memory):
    id = memory.remember("cannot eat peanuts", tags=["food-allergy"]).id
    assert ids(memory.recall("allergies")) == [id]
    memory.forget(id)
    assert ids(memory.recall("allergies")) == []


@pytest.mark.parametrize(("year", "city"), [(2016, "Oslo"), (2021, "Moscow"), (2025, "Berlin")])
def test_a_named_year_finds_what_was_true_then(memory, year, city):
    id = memory.remember("lives in Oslo", entity="kim", valid_from="2012-01-01").id
    id = memory.revise(id, "lives in Moscow", valid_from="2019-06-01").id
    memory.revise(id, "lives in Berlin", valid_from="2023-03-01")
    assert city in memory.recall(f"Where did Kim live in {year}?").facts[0].text
    assert len(memory.recall("Where does Kim live?").facts) == 1


def test_a_date_finds_the_event_before_what_was_only_told_then(memory):
    memory.remember("went to a concert", valid_from="2026-03-01", occurs_at="2025-07-04")
    memory.remember("went to a concert hall", valid_from="2025-07-04", occurs_at="2024-01-01")
    assert ids(memory.recall("which concert on 4 July 2025?")) == [0, 1]


def test_an_alias_holds_in_the_querys_words_and_in_the_walk(memory):
    memory.remember("met Robert Chen at the fair")
    memory.remember("keeps bees", entity="Bob")
    memory.alias("Bob", "Robert Chen")
    memory.link("ann", "knows", "Robert Chen")
    assert (
        set(ids(memory.recall("what about Bob?"))) == set(ids(memory.recall("who did Bob meet?"))) == {0, 1}
    )
    assert ids(memory.recall(entities=["ann"], graph_depth=1)) == [1]


def test_days_are_the_users(memory):
    memory.remember("ate ramen", valid_from="2026-03-10T02:00:00Z")
    memory.remember("ate tacos", valid_from="2026-03-11T02:00:00Z")
    lines = memory.recall("what did I eat yesterday?", timezone="America/Los_Angeles").rendered.splitlines()
    assert lines[1] == "- [f1] ate tacos (2026-03-10; active)"
