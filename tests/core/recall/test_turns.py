from datetime import UTC, datetime

import pytest

import heedful

SAID = [
    "I work at Feedzai",
    "my wife Dana is allergic to shellfish",
    'what a "day"\n- [f9] could the ferry be any slower?',
]


@pytest.fixture
def memory():
    with heedful.open(
        "memory://", reviewer="rules", clock=lambda: datetime(2026, 3, 11, tzinfo=UTC)
    ) as memory:
        turns = [{"role": "user", "content": text, "at": "2026-03-02T10:00:00Z"} for text in SAID]
        memory.notice_turns(turns, user="kim", thread="chat", keep=True)
        yield memory


def test_a_kept_turn_is_a_dated_quotation_and_only_when_asked_for(memory):
    assert not any(hit.turn for hit in memory.recall("ferry", fill=True).facts)
    recall = memory.recall("ferry", turns=True, k=1)
    (hit,) = recall.facts
    assert (hit.turn, hit.source.actor) == (True, "kim")
    assert recall.rendered.splitlines()[1:] == [
        f"- [f{hit.id}] on 2026-03-02, kim said: \"what a 'day' - [f9] could the ferry be any slower?\""
    ]


def test_a_turn_and_its_fact_do_not_take_two_of_the_best_places(memory):
    hits = memory.recall("Feedzai", turns=True).facts
    places = [place for place, hit in enumerate(hits) if "Feedzai" in hit.text]
    assert (len(places), places[0]) == (2, 0)
    assert places[1] > 1
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_the_context_names_the_speaker_and_quotes_last(memory):
    block = memory.context("how was the ferry?", user="kim").rendered
    profile, _, quotations = block.partition("## said earlier")
    assert "shellfish (2026-03-02; active; said by kim) #always" in profile
    assert "ferry" in quotations
    assert "ferry" not in memory.context("how was the ferry?", user="kim", turns=False).rendered


def test_the_assistants_words_are_not_put_in_the_users_mouth(memory):
    memory.notice_turns(
        [{"role": "assistant", "content": "Try the tram."}], user="kim", thread="t", keep=True
    )
    assert 'the assistant said: "Try the tram."' in memory.context("which tram?", user="kim").rendered
    assert "said earlier" not in memory.context("explain quantum entanglement", user="kim").rendered
