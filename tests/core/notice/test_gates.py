"""The quota, news, dismissals and the other statements of a message."""

import pytest
from msgspec.structs import replace

import heedful
from tests.support.errors import refused
from tests.support.extractors import texts, user, verdicts

MET, QUIT = "Met with CardioNova about their Series A.", "CardioNova's CFO quit."


def test_what_a_reviewer_settles_does_not_count_against_the_quota(agent):
    agent.set_policy(max_suggestions_per_hour=1)
    agent.notice_turns([user(f"I own item {n}") for n in range(12)], user="kim")
    assert (agent.stats().facts, agent.propose("raised a round", entity="Acme").status) == (12, "noteworthy")
    assert texts(agent.inbox()) == ["raised a round"]


def test_what_the_quota_stops_waits_and_is_offered_later(opened, extractor, clock):
    class Listener:
        @heedful.hookimpl
        def heedful_suggested(self, suggestion):
            heard.append(suggestion.text)

    extractor.fields, heard = {"allergy": {"tags": ["always"]}}, []
    mem = opened(reviewer=None, plugins=[Listener()])
    mem.set_policy(max_suggestions_per_hour=1)
    outcomes = mem.notice_turns([user("first"), user("second"), user("allergy")], user="kim")
    assert verdicts(outcomes) == ["noteworthy", "room_quota_exceeded", "room_quota_exceeded"]
    mem.maintain()
    assert texts(mem.inbox()) == heard == ["first"]
    assert (mem.stats().suggestions, mem.stats().waiting) == (1, 2)
    clock.advance(hours=1)
    assert texts(mem.inbox()) == ["first", "allergy"]
    mem.approve(mem.inbox()[1].id)
    assert texts(mem.inbox()) == ["first"]
    clock.advance(hours=1)
    mem.scan(), mem.scan()
    assert (texts(mem.inbox()), heard.count("second")) == (["first", "second"], 1)


@pytest.mark.parametrize(
    "settle", [lambda mem, id: mem.approve(id), lambda mem, id: mem.dismiss(id, scope="statement")]
)
def test_news_that_joined_a_suggestion_comes_back(mem, settle):
    id = mem.notice(MET).suggestion.id
    later = [mem.notice(text) for text in (MET.upper(), QUIT, "CardioNova has a short runway.")]
    assert set(verdicts(later[1:])) == {"duplicate_entity"}
    settle(mem, id)
    mem.maintain()
    [news] = mem.inbox()
    assert (news.text, len(news.evidence)) == (QUIT, 2)
    mem.approve(news.id)
    assert texts(mem.inbox()) == ["CardioNova has a short runway."]
    mem.verify()


def test_dismissing_a_statement_leaves_its_entity_alone(mem):
    [silenced] = mem.dismiss(mem.notice(MET).suggestion.id, scope="statement")
    assert silenced.text == MET
    assert verdicts([mem.notice(MET), mem.notice(QUIT)]) == ["previously_dismissed", "noteworthy"]
    with refused("invalid_argument", "scope"):
        mem.dismiss(1, scope="all")


def test_a_dismissal_spares_a_watchlisted_name_and_a_place(mem):
    mem.set_policy(watchlist=["Globex"])
    silenced = mem.dismiss(mem.notice("Met with CardioNova and Globex in Denver.").suggestion.id)
    assert [each.name for each in silenced] == [each.name for each in mem.dismissals()] == ["CardioNova"]


@pytest.mark.parametrize("known", [False, True])
@pytest.mark.parametrize("text", ["Met with CardioNova in Denver", "Had a call with Sarah from CardioNova"])
def test_a_bystander_does_not_carry_a_name_back_in(mem, text, known):
    for name in ("Denver", "Sarah", "CardioNova") if known else ():
        mem.remember("is known", entity=name)
    id = mem.notice(MET).suggestion.id
    assert mem.notice(text, actor="ann").reason == "duplicate_entity"
    mem.dismiss(id)
    assert (mem.notice(text, actor="ann").reason, mem.inbox()) == ("previously_dismissed", [])


def test_the_gates_follow_aliases_and_tell_accents_apart(mem):
    mem.alias("Cardio", "CardioNova")
    mem.dismiss_entity("Cardio"), mem.dismiss_entity("Hùng")
    said = [MET, "Met with Hùng about pricing.", "Met with Hưng about pricing."]
    assert verdicts(map(mem.notice, said)) == ["previously_dismissed", "previously_dismissed", "noteworthy"]


def test_a_statement_about_a_dismissed_entity_is_stopped(agent, extractor):
    extractor.fields = {"Dana skis": {"entity": "Dana"}}
    agent.dismiss_entity("Dana"), agent.dismiss_entity("kim")
    outcomes = agent.notice_turns([user("Dana skis"), user("I ski")], user="kim")
    assert verdicts(outcomes) == ["previously_dismissed", "noteworthy"]


@pytest.mark.parametrize("settle", ["approve", "dismiss", "get"])
@pytest.mark.parametrize(("one", "other"), [("is at UTC+3", "is at UTC-3"), ("pays $5", "pays €5")])
def test_a_sign_or_a_currency_makes_another_statement(mem, settle, one, other):
    getattr(mem, settle)(mem.propose(one, entity="ada").suggestion.id)
    assert [mem.propose(text, entity="ada").status for text in (one, other)] == ["suppressed", "noteworthy"]


def test_the_other_statements_of_a_message_reach_the_inbox(mem):
    said = (
        "im vegetarian and my wife Dana is allergic to shellfish. we live in Lisbon. my password is hunter2"
    )
    outcome = mem.notice(said, actor="kim", source_id="m1")
    assert outcome.suggestion in mem.inbox()
    for word in "vegetarian", "shellfish", "Lisbon":
        assert sum(word in text for text in texts(mem.inbox())) == 1
    assert "hunter2" not in repr(mem.inbox())
    mem.forget_source("m1")
    assert mem.inbox() == []


def test_propose_and_approve_take_sources_and_times(mem):
    proposed = mem.propose(
        "away", actor="kim", source_id="m1", visibility="private", thread="t", valid_to="2027-01-01"
    )
    assert (mem.inbox(), proposed.suggestion.valid_to.year) == ([], 2027)
    fact = mem.get(mem.approve(proposed.suggestion.id, by="kim", key="place", valid_from="2025-01-01").id)
    assert (fact.key, fact.thread, fact.source.source_id) == ("place", "t", "m1")
    assert (fact.valid_from.year, fact.valid_to.year) == (2025, 2027)
    with refused("invalid_argument", "before valid_from"):
        mem.approve(mem.propose("back").suggestion.id, valid_to="2001-01-01")


@pytest.mark.parametrize("amend", [lambda finding: replace(finding, key=""), lambda _: None, lambda _: 1 / 0])
def test_a_faulty_classifier_is_passed_over(amend):
    def classifier(text, finding):
        return amend(finding)

    class Plugin:
        @heedful.hookimpl
        def heedful_classifiers(self):
            return {"mine": classifier}

    classifier.signals = ()
    with heedful.open("memory://", plugins=[Plugin()], config={"notice": {"classifiers": ["mine"]}}) as mem:
        with pytest.warns(heedful.HeedfulWarning, match="'mine' failed"):
            assert mem.notice("I live in Porto.", actor="kim").suggestion.key == "home"
        mem.set_policy(mode="off")
        assert mem.notice("I live in Rome.", actor="kim").reason == "policy_off"


def test_a_lease_is_the_same_as_a_whole_number(mem):
    mem.research(mem.notice(MET).suggestion.id)
    assert mem.claim_job(lease=300, request_id="r") == mem.claim_job(lease=300.0, request_id="r")


def test_opening_and_queueing_do_not_read_the_queue(opened, clock):
    first = opened()
    first.observe(MET, source_id="m1")
    first.checkpoint()
    second = opened()
    second.recall("anything"), second.observe(QUIT)
    assert list(second._session.replica.state.tables.pending._rows) == [1]
    second.checkpoint()
    clock.advance(minutes=1)
    assert texts(opened(extractor=None).scan()) == [MET, QUIT]


def test_notice_splits_a_sentence_that_says_two_things(mem):
    mem.notice("I'm vegetarian and my wife Dana is allergic to shellfish.", actor="kim")
    assert sorted(each.entity for each in mem.inbox()) == ["Dana", "kim"]


def test_with_a_reviewer_notice_reads_dates_and_changes(opened, clock):
    mem = opened(extractor=None)
    for text in (
        "I moved to Berlin in 2019.",
        "I work at Feedzai.",
        "I left Feedzai, starting at Talkdesk on Monday",
    ):
        assert mem.notice(text, actor="kim", source_id=text).fact is not None
        assert mem.notice(text, actor="kim", source_id=text).reason == "already_delivered"
    clock.advance(days=8)
    assert mem.facts(key="home")[0].valid_from.year == 2019
    assert ["Talkdesk" in text for text in texts(mem.facts(entity="kim", key="employer"))] == [True]


def test_a_turn_does_not_carry_a_dismissed_name_back_in_unless_it_is_personal(agent):
    agent.dismiss_entity("CardioNova")
    said = ["Met with CardioNova in Denver", "Sarah from CardioNova called", "I work at CardioNova"]
    outcomes = agent.notice_turns(map(user, said), user="kim")
    assert verdicts(outcomes) == ["previously_dismissed", "previously_dismissed", "noteworthy"]
