"""Links to later statements. The real encoder reads, and the extractor's answers are dictated."""

import random
from datetime import timedelta

import pytest

import heedful
from tests.support.extractors import Verbatim, assistant, texts, user

OLD, NEW = "I drive a Honda Jazz.", "I traded it in, and now I drive a Skoda Octavia."
OTHERS = ["My sister plays the cello.", "I grow tomatoes on the balcony."]


@pytest.fixture
def say(clock):
    """Says each text on a day of its own."""

    def say(memory, *said, speaker="kim", keep=True):
        for text in said:
            clock.advance(days=2)
            memory.notice_turns([user(text), assistant("Noted.")], user=speaker, thread=text, keep=keep)

    return say


@pytest.fixture
def extractor():
    return Verbatim()


@pytest.fixture
def memory(clock, extractor):
    with heedful.open("memory://", clock=clock, extractor=extractor, reviewer="rules") as memory:
        yield memory


def links(memory):
    return [(link.fact.text, link.later.text) for link in memory.outdated()]


def id_of(memory, text):
    return next(fact.id for fact in memory.facts() if fact.text == text)


@pytest.mark.parametrize("keep", [True, False])
def test_a_statement_is_never_shown_without_the_one_that_may_outdate_it(memory, say, keep):
    say(memory, OLD, *OTHERS, NEW, keep=keep)
    assert links(memory) == [(OLD, NEW)]
    blocks = [memory.context("Honda Jazz", user="kim", k=1, token_budget=budget) for budget in range(60)]
    assert all(NEW in texts(block.facts) for block in blocks if OLD in texts(block.facts))
    assert texts(blocks[-1].facts) == [OLD, NEW]


def test_what_a_program_wrote_is_linked_too_on_a_read_only_handle(tmp_path):
    with heedful.open(tmp_path / "m.db") as memory:
        for text in OLD, *OTHERS, NEW:
            memory.remember(text, entity="kim")
    with heedful.open(tmp_path / "m.db", read_only=True) as memory:
        old, new = memory.context("Honda Jazz", user="kim", k=1, explain=True).facts
    assert (new.text, new.sources, new.explanation.outdates) == (NEW, ("link",), old.id)


def test_a_link_is_found_among_more_facts_than_are_encoded_at_once(memory):
    memory.remember(OLD, entity="kim")
    memory.remember(NEW, entity="kim")
    memory.remember_many({"text": f"parcel {number} was delivered", "entity": "kim"} for number in range(300))
    assert texts(memory.context("Honda Jazz", user="kim", k=1).facts) == [OLD, NEW]


def test_of_two_lines_that_share_no_word_one_may_outdate_the_other_in_an_unencoded_memory(memory):
    pair = "lives in Lisbon", "has just moved to Porto"
    memory.remember_many({"text": text, "entity": "kim"} for text in pair)
    memory.remember_many({"text": f"parcel {number}", "entity": "depot"} for number in range(300))
    assert pair in links(memory)


def test_a_later_statement_is_found_once_the_turns_have_encoded_all_that_is_newer(memory):
    parcels = [{"text": f"parcel {number}", "entity": "depot"} for number in range(400)]
    pair = [{"text": text, "entity": "kim"} for text in ("lives in Lisbon", "has just moved to Porto")]
    memory.remember_many([*parcels, *pair, *parcels[:32]])
    memory.context("parcel")
    memory.notice_turns([user("I like tea")], user="ann")
    assert texts(memory.context("Lisbon", k=1).facts) == [fact["text"] for fact in pair]


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("before", [0, 520], ids=["many follow", "few follow"])
def test_a_link_is_found_in_a_circle_that_is_too_large_to_score(memory, clock, before, encoded):
    parcels = [{"text": f"parcel {number} was delivered", "entity": "kim"} for number in range(520)]
    for facts in (
        parcels[:before],
        [{"text": OLD, "entity": "kim"}],
        [{"text": NEW, "entity": "kim"}],
        parcels[before:],
    ):
        memory.remember_many(facts)
        clock.advance(days=1)
    memory.maintain("encode" if encoded else "auto")
    assert texts(memory.context("Honda Jazz", user="kim", k=1).facts) == [OLD, NEW]


@pytest.mark.parametrize("days", [0, 1])
def test_a_fact_of_a_large_load_is_outdated_by_what_comes_after_it(memory, clock, days, monkeypatch):
    monkeypatch.setattr("heedful.recall.statements.LARGE", 512)
    memory.remember_many(
        {"text": text, "entity": "kim"} for text in [OLD, *map("parcel {}".format, range(520))]
    )
    assert texts(memory.context("Honda Jazz", user="kim", k=1).facts) == [OLD]
    clock.advance(days=days)
    memory.remember(NEW, entity="kim")
    assert texts(memory.context("Honda Jazz", user="kim", k=1).facts) == [OLD, NEW]


def test_a_rule_in_the_profile_brings_its_later_statement(memory, extractor, say):
    rule = "Always install packages with npm."
    extractor.fields[rule] = {"tags": ["always"]}
    say(memory, rule, "We have switched from npm to pnpm.")
    later = memory.facts()[1]
    assert memory.context(user="kim").rendered.splitlines()[1:3] == [
        f"- [f{id_of(memory, rule)}] {rule}",
        f"  - [f{later.id}] later, on {later.valid_from.date()}: {later.text}",
    ]


def test_another_persons_statement_and_another_item_of_a_list_outdate_nothing(memory, extractor, say):
    extractor.fields |= {OLD: {"entity": "kim"}, NEW: {"entity": "bob"}}
    say(memory, OLD)
    say(memory, NEW, speaker="bob")
    memory.remember_many({"text": f"ordered pad thai from stall {n}", "entity": "ann"} for n in range(12))
    assert [link for link in links(memory) if link[0] == OLD or link[1].endswith("11")] == []


def test_confirming_ends_the_fact_when_the_later_one_was_said(memory, say):
    say(memory, OLD, NEW, *OTHERS)
    (link,) = memory.outdated()
    memory.confirm_outdated(link.fact.id, request_id="once")
    memory.confirm_outdated(link.fact.id, request_id="once")
    assert (memory.get(link.fact.id).valid_to, memory.outdated()) == (link.later.valid_from, [])
    block = memory.context("Honda Jazz", user="kim").rendered
    assert f'"{OLD}" (ended {link.later.valid_from.date()})' in block
    assert NEW in block


def test_a_rejection_holds_until_something_later_is_said_and_goes_with_its_fact(memory, say):
    say(memory, OLD, NEW)
    old = id_of(memory, OLD)
    memory.reject_outdated(old)
    assert (memory.outdated(old), texts(memory.context("Honda Jazz", user="kim", k=1).facts)) == ([], [OLD])
    say(memory, "I sold the Honda Jazz yesterday.")
    assert texts(link.later for link in memory.outdated(old)) == ["I sold the Honda Jazz yesterday."]
    memory.forget(old)
    memory.maintain()
    assert not memory._session.replica.state.tables.outdatings.rows


@pytest.mark.parametrize("forgotten", [OLD, NEW])
def test_a_link_goes_with_either_end(memory, say, forgotten):
    say(memory, OLD, NEW)
    old = id_of(memory, OLD)
    memory.forget(id_of(memory, forgotten))
    assert memory.outdated() == []
    assert forgotten not in memory.context("what do I drive?", user="kim").rendered
    for verb in memory.confirm_outdated, memory.reject_outdated:
        with pytest.raises(heedful.HeedfulError, match="no later statement") as caught:
            verb(old)
        assert caught.value.code == "not_found"


def test_a_turn_whose_fact_was_revised_brings_the_revision(memory, extractor, say):
    extractor.fields["Scratch the wheels, it is all bikes from here."] = {"revises": OLD}
    say(memory, OLD, "Scratch the wheels, it is all bikes from here.")
    block = memory.context("Honda Jazz", user="kim").rendered
    assert (f'"{OLD}" (ended ' in block, "all bikes" in block) == (True, True)


@pytest.mark.parametrize("seed", range(3))
def test_links_that_were_kept_up_turn_by_turn_are_those_of_a_new_process(tmp_path, clock, extractor, seed):
    chance, found = random.Random(seed), set()
    cars = "Honda Jazz", "Skoda Octavia", "Fiat Panda"
    said = [form.format(car) for car in cars for form in ("I drive a {}.", "Now I drive a {} instead.")]
    with heedful.open(tmp_path / "m.db", clock=clock, extractor=extractor, reviewer="rules") as warm:
        for step, text in enumerate(chance.sample(said + OTHERS, 8) * 2):
            clock.advance(days=2)
            at = clock() - timedelta(days=chance.choice([0, 0, 9]))
            speaker = chance.choice(["kim", "kim", "kimberly"])
            warm.notice_turns([user(f"{text} ({step})", at=at)], user=speaker, thread=str(step), keep=True)
            if step % 4 == 3:
                warm.end(chance.choice(warm.facts()).id)
            if step == 9:
                warm.alias("kimberly", "kim")
            warm.dump(dump := tmp_path / f"{step}.jsonl")
            with heedful.open("memory://", clock=clock) as cold:
                cold.load(dump)
                assert warm.outdated() == cold.outdated()
                assert warm.context("my car", user="kim") == cold.context("my car", user="kim")
            found.update(links(warm))
    assert len(found) > 2
