import msgspec
import pytest

import heedful
from tests.support.errors import refused

ACME = "Met with Acme about their Series A."
GLOBEX = "Spoke with Globex about pricing."
BOTH = "Met with Acme and Globex about pricing."


def verdict(outcome):
    return outcome.reason or outcome.status


def names(suggestion):
    return [mention.name for mention in suggestion.entities]


def dumped(mem, tmp_path):
    mem.dump(tmp_path / "dump")
    return (tmp_path / "dump").read_text()


def test_events_of_one_source_coalesce_until_it_goes_quiet(mem, clock):
    mem.observe(ACME, actor="ann", source_id="m1")
    clock.advance(seconds=11)
    mem.observe(GLOBEX, actor="ann", source_id="m1")
    clock.advance(seconds=11)
    mem.observe(GLOBEX, actor="ann", source_id="m1")
    assert mem.scan() == []
    clock.advance(seconds=1)
    assert [outcome.text for outcome in mem.scan()] == [GLOBEX]
    assert mem.scan() == []


def test_a_source_that_never_goes_quiet_is_due_after_a_minute(mem, clock):
    for edit in range(6):
        mem.observe(f"{ACME} {edit}", source_id="m1")
        assert mem.scan() == []
        clock.advance(seconds=10)
    assert len(mem.scan()) == 1


def test_only_the_same_source_coalesces(mem):
    for kind, id in ("a:b", "c"), ("a", "b:c"), ("a", None), ("a", None):
        mem.observe(ACME, source_kind=kind, source_id=id)
    assert mem.stats().pending == 4


def test_a_second_delivery_is_ignored_even_after_maintenance(mem):
    mem.approve(mem.notice(ACME, source_id="m1").suggestion.id)
    mem.maintain()
    before = mem.generation()
    mem.observe(ACME, source_id="m1")
    again = mem.notice(ACME, source_id="m1")
    assert (again.status, again.reason, mem.generation()) == ("ignored", "already_delivered", before)


def test_approval_makes_one_fact_that_leads_back(mem):
    id = mem.notice(ACME, actor="ann", source_id="m1", at="2026-01-05", thread="t").suggestion.id
    first = mem.approve(id, by="bob", tags=["deal"])
    mem.maintain()
    assert mem.approve(id, by="bob").id == first.id
    [fact] = mem.facts()
    assert (fact.text, fact.entity, fact.tags, fact.thread) == (ACME, "Acme", ("deal",), "t")
    assert (fact.source.actor, fact.source.source_id, fact.source.approved_by) == ("ann", "m1", "bob")
    assert (str(fact.valid_from.date()), mem.inbox()) == ("2026-01-05", [])
    assert verdict(mem.notice(ACME.upper().replace("ACME", "Acme"))) == "already_known"
    with refused("conflict"):
        mem.dismiss(id)


@pytest.mark.parametrize(
    ("text", "key"), [("lives in Moscow", "home"), ("lives in Moscow", "city"), ("Kim lives in Moscow", None)]
)
def test_a_move_arrives_marked_and_one_approval_revises(mem, clock, text, key):
    mem.remember(text, entity="Kim", key=key)
    mem.remember("likes tea", entity="Kim")
    clock.advance(days=1)
    suggestion = mem.notice("Good morning! I moved to Berlin. How are you?", actor="kim").suggestion
    assert [(hint.id, hint.reason) for hint in suggestion.similar] == [(0, "same_key")]
    mem.approve(suggestion.id, revises=0)
    assert [fact.text for fact in mem.facts(entity="kim")] == ["likes tea", "I moved to Berlin."]


def test_small_talk_is_ignored(mem):
    assert [verdict(mem.notice(text)) for text in ("Thanks!", "ok, see you")] == ["ignored", "ignored"]


def test_news_of_an_open_entity_joins_its_evidence(mem):
    mem.notice(ACME)
    assert verdict(mem.notice("Acme's runway is short.")) == "duplicate_entity"
    assert names(mem.notice(BOTH).suggestion) == ["Globex"]
    acme = next(each for each in mem.inbox() if each.entity == "Acme")
    assert [evidence.text for evidence in acme.evidence] == [ACME, "Acme's runway is short.", BOTH]


def test_a_duplicate_is_found_behind_any_number_of_suggestions(mem):
    mem.set_policy(max_suggestions_per_hour=1000)
    mem.notice(ACME)
    for number in range(60):
        assert verdict(mem.propose(f"statement {number}")) == "noteworthy"
    assert verdict(mem.notice(ACME)) == "duplicate_entity"


def test_the_quota_counts_settled_suggestions_and_passes_with_the_hour(mem, clock):
    mem.set_policy(max_suggestions_per_hour=1)
    mem.dismiss(mem.notice(ACME).suggestion.id)
    mem.maintain()
    assert verdict(mem.notice(GLOBEX)) == "room_quota_exceeded"
    clock.advance(hours=1)
    assert verdict(mem.notice(GLOBEX)) == "noteworthy"


@pytest.mark.parametrize("spelling", ["ACME", "Acme's team", "Acme Inc.", "Acme Ltd"])
def test_a_dismissal_holds_under_any_spelling(mem, spelling):
    mem.dismiss(mem.notice(ACME).suggestion.id, by="ann")
    mem.maintain()
    text = f"Met with {spelling} about pricing."
    assert verdict(mem.notice(text)) == "previously_dismissed"
    assert [(each.name, each.by) for each in mem.dismissals()] == [("Acme", "ann")]
    assert (mem.undismiss("acme inc"), mem.undismiss("acme")) == (True, False)
    assert verdict(mem.notice(text)) == "noteworthy"


def test_dismissing_an_entity_closes_its_suggestion_and_spares_others(mem):
    mem.notice(ACME)
    mem.dismiss_entity("acme")
    assert mem.inbox() == []
    assert names(mem.notice(BOTH).suggestion) == ["Globex"]


def test_reopening_undoes_a_dismissal_until_its_text_is_erased(mem):
    id = mem.notice(ACME).suggestion.id
    mem.dismiss(id)
    mem.reopen(id)
    assert ([each.id for each in mem.inbox()], mem.dismissals()) == ([id], [])
    mem.dismiss(id)
    mem.maintain()
    with refused("not_found", "erased"):
        mem.reopen(id)


def test_a_dismissed_statement_does_not_silence_its_speaker(mem, tmp_path):
    said = "I'm allergic to peanuts."
    mem.dismiss(mem.notice(said, actor="kim").suggestion.id)
    mem.maintain()
    assert "peanuts" not in dumped(mem, tmp_path)
    assert verdict(mem.notice(said, actor="kim")) == "previously_dismissed"
    assert verdict(mem.notice("I'm vegetarian.", actor="kim")) == "noteworthy"
    assert verdict(mem.notice(said, actor="bob")) == "noteworthy"
    assert mem.undismiss(mem.dismissals()[0].name)


def test_off_stores_no_text(mem, tmp_path):
    mem.set_policy(mode="off")
    assert (mem.observe(ACME), verdict(mem.notice(ACME, actor="ann"))) == (None, "policy_off")
    assert "Acme" not in dumped(mem, tmp_path)
    assert [(outcome.reason, outcome.text) for outcome in mem.outcomes()] == [("policy_off", None)]


def test_a_disabled_signal_stops_the_finding(mem):
    mem.set_policy(disabled_signals=["finance_signal"])
    assert [verdict(mem.notice(text)) for text in (ACME, GLOBEX)] == ["signal_disabled", "noteworthy"]


def test_the_watchlist_is_found_in_any_case_or_script(mem):
    mem.set_policy(mode="approved_watchlist_only", watchlist=["Globex", "华为"])
    assert verdict(mem.notice(ACME)) == "not_on_watchlist"
    assert names(mem.notice("met Acme and globex about pricing").suggestion) == ["Globex"]
    assert names(mem.notice("今天见了华为的人").suggestion) == ["华为"]


def test_a_stored_entity_is_found_in_lower_case(mem):
    mem.remember("makes valves", entity="Initech")
    assert names(mem.notice("met with initech about pricing").suggestion) == ["Initech"]


def test_private_suggestions_are_their_actors_alone(mem):
    mem.set_policy(max_suggestions_per_hour=1)
    private = mem.notice(ACME, actor="ann", visibility="private").suggestion
    assert mem.inbox() == mem.inbox("bob") == mem.outcomes() == []
    for act in mem.approve, mem.dismiss, mem.research:
        with refused("not_found"):
            act(private.id, by="bob")
    mem.dismiss(private.id, by="ann")
    shared = mem.notice("Met with Acme about pricing.", actor="bob").suggestion
    mem.notice("Acme's runway is short.", actor="ann", visibility="private")
    assert [len(each.evidence) for each in mem.inbox() if each.id == shared.id] == [1]
    assert (mem.dismissals(), len(mem.dismissals("ann"))) == ([], 1)
    with refused("invalid_argument", "needs an actor"):
        mem.observe(ACME, visibility="private")


def test_the_stricter_policy_wins_and_defaults_fill_the_rest():
    system = {
        "mode": "ask_before_research",
        "watchlist": ["Acme", "Globex"],
        "disabled_signals": ["decision"],
    }
    with heedful.open("memory://", config={"policy": system}) as mem:
        policy = mem.set_policy(
            mode="suggestions_only",
            watchlist=["ACME", "Initech"],
            disabled_signals=["source_url"],
            max_suggestions_per_hour=99,
        )
        assert policy == heedful.Policy(
            mode="ask_before_research",
            watchlist=("ACME",),
            disabled_signals=("source_url", "decision"),
            max_suggestions_per_hour=99,
        )
        assert mem.set_policy(max_suggestions_per_hour=None).max_suggestions_per_hour == 10


@pytest.mark.parametrize(
    "fields",
    [
        {"mode": "loud"},
        {"disabled_signals": ["x"]},
        {"watchlist": "Acme"},
        {"max_jobs_per_day": -1},
        {"cap": 1},
    ],
)
def test_a_wrong_policy_is_refused(mem, fields):
    with refused("invalid_argument"):
        mem.set_policy(**fields)


def test_a_job_is_leased_to_one_host_at_a_time(mem, clock):
    id = mem.notice(ACME).suggestion.id
    job = mem.research(id, by="ann")
    assert (mem.research(id).id, job.entities) == (job.id, ("Acme",))
    assert (mem.claim_job("one", lease=60).id, mem.claim_job("two")) == (job.id, None)
    clock.advance(seconds=60)
    assert mem.claim_job("two").attempts == 2
    with refused("conflict", "held by 'two'"):
        mem.finish_job(job.id, worker="one")
    assert mem.finish_job(job.id, worker="two", result="sound").status == "done"
    assert (mem.claim_job("one"), mem.stats().facts) == (None, 0)


@pytest.mark.parametrize(
    "fields", [{"allow_external_calls": False}, {"max_jobs_per_day": 0}, {"mode": "ask_before_research"}]
)
def test_the_policy_refuses_research(mem, fields):
    id = mem.notice(ACME).suggestion.id
    mem.set_policy(**fields)
    with refused("policy_refused"):
        mem.research(id)
    assert mem.jobs() == []


def test_research_follows_approval_when_the_mode_asks(mem):
    mem.set_policy(mode="ask_before_research")
    id = mem.notice(ACME).suggestion.id
    mem.approve(id)
    assert mem.research(id).text == ACME


@pytest.mark.parametrize(
    ("verb", "name"), [("forget_actor", "Ann"), ("forget_source", "m1"), ("forget_entity", "acme")]
)
def test_forgetting_reaches_all_that_came_of_an_activity(mem, tmp_path, verb, name):
    id = mem.notice(ACME, actor="ann", source_id="m1").suggestion.id
    mem.research(id, by="bob")
    mem.approve(id, by="bob")
    mem.observe("Acme again", actor="ann", source_id="m1")
    mem.notice(GLOBEX, actor="bob", source_id="m2")
    assert getattr(mem, verb)(name) == 1
    assert "Acme" not in dumped(mem, tmp_path)
    assert [each.text for each in mem.inbox()] == [GLOBEX]
    mem.verify()


def test_a_proposal_reaches_the_inbox_as_it_is(mem):
    suggestion = mem.propose("port 8080", actor="agent", entity="api", key="port", tags=["ops"]).suggestion
    assert verdict(mem.propose("Port 8080", entity="API")) == "duplicate_entity"
    fact = mem.get(mem.approve(suggestion.id).id)
    assert (fact.text, fact.entity, fact.key, fact.tags) == ("port 8080", "api", "port", ("ops",))
    mem.propose("port 9090", entity="api")
    mem.forget_entity("api")
    assert mem.inbox() == []


def test_repeated_requests_settle_nothing_twice(mem, clock):
    first = mem.notice(ACME, request_id="n")
    mem.observe(GLOBEX)
    clock.advance(seconds=12)
    scanned = mem.scan(request_id="s")
    before = mem.generation()
    assert (mem.notice(ACME, request_id="n"), mem.scan(request_id="s")) == (first, scanned)
    assert mem.generation() == before


def test_plugins_classify_and_listen():
    heard = []

    class Outages:
        signals = ("outage",)

        def __call__(self, text, finding):
            return msgspec.structs.replace(finding, signals=(*finding.signals, "outage"))

    class Plugin:
        @heedful.hookimpl
        def heedful_classifiers(self):
            return {"outages": Outages()}

        @heedful.hookimpl
        def heedful_suggested(self, memory, suggestion):
            heard.append((memory, suggestion.entity))

        @heedful.hookimpl
        def heedful_job_created(self, job):
            raise RuntimeError("the listener's own trouble")

    with heedful.open(
        "memory://", config={"notice": {"classifiers": ["outages"]}}, plugins=[Plugin()]
    ) as mem:
        outcome = mem.notice(ACME, request_id="once")
        mem.notice(ACME, request_id="once")
        assert outcome.finding.score == pytest.approx(heedful.classify(ACME).score + 0.18)
        assert heard == [("default", "Acme")]
        with pytest.warns(heedful.HeedfulWarning, match="own trouble"):
            mem.research(outcome.suggestion.id)
        mem.set_policy(disabled_signals=["outage"])
        assert verdict(mem.notice(GLOBEX)) == "signal_disabled"


def test_forgetting_an_actor_reaches_a_correction(mem):
    mem.correct(mem.approve(mem.notice(ACME, actor="ann").suggestion.id).id, "Met with Acme about a loan.")
    assert (mem.forget_actor("ann"), mem.stats().facts) == (2, 0)


def test_the_largest_activity_survives_a_dump(mem, tmp_path):
    mem.notice(("Met with Acme, Bo, Cy. " * 20_000)[: 256 * 1024])
    mem.dump(tmp_path / "dump")
    with heedful.open("memory://") as copy:
        copy.load(tmp_path / "dump")
        assert copy.inbox() == mem.inbox() != []


def test_what_the_quota_stopped_may_be_delivered_again(mem):
    mem.set_policy(max_suggestions_per_hour=0)
    assert verdict(mem.notice(ACME, source_id="m1")) == "room_quota_exceeded"
    mem.set_policy(max_suggestions_per_hour=1)
    assert verdict(mem.notice(ACME, source_id="m1")) == "noteworthy"


def test_a_decision_keeps_its_speaker_and_is_one_whoever_repeats_it(mem):
    assert mem.notice("We agreed to ship on Friday.", actor="ann").suggestion.entity == "ann"
    assert verdict(mem.notice("We agreed to ship on Friday.", actor="bob")) == "duplicate_entity"


@pytest.mark.parametrize("name", ["CardioNova", "Cardio Nova", "Société Générale"])
def test_the_gates_know_an_open_or_dismissed_name_in_lower_case(mem, name):
    news = f"Met with {name.lower()} about their Series A."
    id = mem.notice(f"Met with {name} about their Series A.").suggestion.id
    assert verdict(mem.notice(news)) == "duplicate_entity"
    assert mem.inbox()[0].evidence[1].text == news
    mem.dismiss(id)
    assert verdict(mem.notice(news)) == "previously_dismissed"


def test_a_private_name_is_not_known_to_others_in_lower_case(mem):
    mem.notice("Met with CardioNova about their Series A.", actor="ann", visibility="private")
    assert mem.notice("Met with cardionova about their Series A.", actor="bob").status != "suppressed"


def test_a_suggestion_can_revise_a_fact_that_was_stored_after_it(mem, clock):
    id = mem.notice("I moved to Rome.", actor="kim").suggestion.id
    clock.advance(seconds=5)
    old = mem.remember("lives in Oslo", entity="kim").id
    new = mem.get(mem.approve(id, revises=old).id)
    assert mem.facts() == [new]
    assert new.valid_from == mem.get(old).valid_from


def test_a_retried_notice_and_approval_make_one_fact(mem):
    ids = [mem.approve(mem.notice(ACME, request_id="n").suggestion.id).id for _ in range(2)]
    assert ids == [0, 0]


@pytest.mark.parametrize("field", [{"mode": "off"}, {"allow_external_calls": False}])
def test_no_job_is_handed_out_while_the_policy_forbids_research(mem, field):
    job = mem.research(mem.notice(ACME).suggestion.id)
    mem.set_policy(**field)
    assert mem.claim_job("one") is None
    mem.set_policy(**dict.fromkeys(field))
    assert mem.claim_job("one").id == job.id


def test_a_job_can_be_finished_without_naming_its_worker(mem):
    mem.research(mem.notice(ACME).suggestion.id)
    assert mem.finish_job(mem.claim_job("one").id).status == "done"


def test_evidence_that_repeats_a_forgotten_fact_goes_with_it(mem, tmp_path):
    id = mem.notice(ACME, actor="ann").suggestion.id
    mem.notice(ACME, actor="bob")
    mem.notice(BOTH)
    mem.forget(mem.approve(id).id)
    assert ACME not in dumped(mem, tmp_path) + repr(mem.outcomes())
    assert [suggestion.text for suggestion in mem.inbox()] == [BOTH]


def test_forgetting_an_entity_reaches_what_was_approved_under_its_legal_name(mem):
    mem.approve(mem.notice("Met with Acme Inc. about their Series A.").suggestion.id)
    other = mem.remember("is another firm", entity="Acme Ltd").id
    assert mem.forget_entity("acme") == 1
    assert [fact.id for fact in mem.facts()] == [other]


def test_forgetting_an_entity_spares_its_name_as_a_word_of_grammar(mem):
    spared = [mem.observe(text) for text in ("Globex will announce a pilot.", "Will you call Acme?")]
    for text in "I met Will today.", "Will is in debt.":
        mem.observe(text)
    mem.forget_entity("Will")
    assert mem.stats().pending == len(spared)


def test_a_revision_in_the_same_words_is_forgotten_with_their_source(mem):
    fact = mem.approve(mem.notice("I live in Riga.", actor="kim", source_id="m1").suggestion.id).id
    mem.revise(mem.revise(fact, "I live in Riga.", tags=["home"]).id, "lives in Oslo")
    assert mem.forget_source("m1") == 2
    assert [(fact.text, fact.source) for fact in mem.facts(closed=True)] == [("lives in Oslo", None)]


def test_a_place_is_the_subject_only_when_nothing_else_is_named(mem):
    suggestion = mem.notice("In Boston, Initech raised a Series B.").suggestion
    assert (suggestion.entity, names(suggestion)) == ("Initech", ["Boston", "Initech"])
    assert mem.notice("We are launching a pilot in Berlin.").suggestion.entity == "Berlin"


def test_an_entity_called_a_is_not_found_in_a_funding_round(mem):
    mem.link("a", "knows", "b")
    assert names(mem.notice(ACME).suggestion) == ["Acme"]
