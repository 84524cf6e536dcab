"""One history gives the same bytes on every store, however the state was come by."""

import io
import random
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import cache

import msgspec
import pytest

import heedful
from heedful_conformance.memories import START, Memories
from heedful_conformance.runner import opener
from heedful_conformance.store_scope import Scope
from tests.faults.harness import dump_of

PEOPLE = ["Kim", "KIM", "José", "jose", "Ann", "Борис"]
COMPANIES = ["CardioNova", "NeuroLink", "DataForge", "BioMesh"]
WORDS = ["tea", "runs", "running", "Berlin", "Москве", "北京烤鸭", "ERR_CONN-42", "C++", "budget", "nul\0"]
CHATTER = ["I am allergic to peanuts.", "I moved to Berlin.", "We decided to ship on Friday.", "good morning"]
REFUSALS = ("invalid_argument", "not_found", "conflict", "policy_refused")


def moves(memory, clock, chance):
    """A call for each verb, with how often to make it."""
    pick = chance.choice

    def text():
        return " ".join(chance.choices(WORDS, k=chance.randint(1, 5)))

    def fields():
        return {
            "text": text(),
            "entity": pick([None, *PEOPLE, *COMPANIES]),
            "thread": pick([None, "chat", "mail"]),
            "tags": chance.sample(["home", "work", "Work"], chance.randint(0, 2)),
            "valid_from": pick([None, clock() - timedelta(days=chance.randint(-1, 400))]),
            "vector": pick([None, [chance.gauss() for _ in range(8)]]),
        }

    def activity():
        news = f"Met with {pick(COMPANIES)} and {pick(COMPANIES)} about their Series A."
        return {
            "text": pick([news, pick(CHATTER)]),
            "actor": pick(["Ann", "Kim"]),
            "source_id": pick([None, *"abcdef"]),
            "visibility": pick(["room", "room", "private"]),
        }

    def turns():
        return [{"role": "user", "content": pick(CHATTER), "id": pick("abcdef")} for _ in range(2)]

    def fact():
        stats = memory.stats()
        return chance.randint(0, stats.facts + stats.forgotten)

    def suggestion():
        return pick([each.id for each in memory.inbox("Ann")] or [0])

    return [
        (6, lambda: memory.remember(**fields(), request_id=pick([None, str(chance.random())]))),
        (2, lambda: memory.remember(**fields(), key="city", replace=True)),
        (2, lambda: memory.remember_many([fields() for _ in range(6)])),
        (3, lambda: memory.revise(fact(), text())),
        (2, lambda: memory.correct(fact(), **fields())),
        (1, lambda: memory.end(fact())),
        (
            4,
            lambda: memory.link(
                pick(PEOPLE), "knows", pick(PEOPLE + COMPANIES), provenance=pick([None, fact()])
            ),
        ),
        (4, lambda: memory.unlink(pick(PEOPLE), "knows", pick(PEOPLE))),
        (3, lambda: memory.observe(**activity())),
        (2, lambda: memory.notice_turns(turns(), user="Kim", thread="chat", keep=pick([True, False]))),
        (1, lambda: memory.observe_turns(turns(), user="Ann", thread=pick([None, "chat"]))),
        (2, memory.scan),
        (6, lambda: memory.notice(**activity())),
        (1, lambda: memory.propose(text(), entity=pick(PEOPLE), key="city")),
        (2, lambda: memory.approve(suggestion(), by="Ann")),
        (1, lambda: memory.dismiss(suggestion(), by="Ann")),
        (1, lambda: memory.reopen(chance.randint(0, 5), by="Ann")),
        (0.5, lambda: memory.dismiss_entity(pick(COMPANIES))),
        (1, lambda: memory.undismiss(pick(COMPANIES))),
        (1, lambda: memory.research(suggestion(), by="Ann")),
        (1, lambda: memory.claim_job("host")),
        (0.5, lambda: memory.set_policy(max_suggestions_per_hour=chance.randint(2, 20))),
        (2, lambda: memory.forget(fact(), history=pick([False, True]))),
        (0.5, lambda: memory.forget_entity(pick(PEOPLE + COMPANIES))),
        (0.3, lambda: memory.forget_actor("kim")),
        (0.5, lambda: memory.forget_source(pick("abcdef"))),
        (2, lambda: memory.maintain(pick(["auto", "compact", "full"])) and None),
        (1, memory.checkpoint),
    ]


def live(memory, clock, chance, steps):
    """Return what each step answered."""
    weights, calls = zip(*moves(memory, clock, chance), strict=True)
    results = []
    for call in chance.choices(calls, weights, k=steps):
        clock.turn(seconds=chance.choice([0, 5, 20, 3600, 200_000]))
        try:
            results.append(repr(call()))
        except heedful.HeedfulError as error:
            assert error.code in REFUSALS, error
            results.append(error.code)
    return results


def answers(memory):
    past = START + timedelta(days=10)
    questions = [
        {},
        {"query": "who runs in Berlin?", "explain": True},
        {"query": "does Kim like tea or 鸭", "vector": [1, 0, -1, 2, 0, 0, 1, 1], "k": 20},
        {"entities": ["José"], "closed": True, "token_budget": None},
        {"query": "conn budget", "tags": ["work"], "known_at": past},
        {"query": "Москва", "as_of": past, "token_budget": 60},
    ]
    recalled = [memory.recall(**question) for question in questions]
    noticed = memory.inbox(), memory.inbox("Ann"), memory.jobs(), memory.policy(), memory.entities()
    return msgspec.json.encode([recalled, noticed])


def views(memory):
    return answers(memory), memory.outcomes("Ann"), memory.dismissals("Ann"), dump_of(memory)


@contextmanager
def memories_at(url):
    with closing(Scope(opener(url))) as scope, Memories(scope) as memories:
        yield memories


def story(memories, seed, chapters, steps):
    """Live a history. After each chapter, every way to the state must agree with the handle that wrote it."""
    chance, memory, laggard, store = random.Random(seed), memories.open(), memories.open(), memories.store()
    told = []
    for _ in range(chapters):
        results = live(memory, memories.clock, chance, steps)
        seen = views(memory)
        assert views(laggard) == seen, "a handle that lagged behind"
        assert views(memories.open()) == seen, "reopened"
        memory.verify()
        assert store.save_snapshot(memory.name, store.head(memory.name), [b"of no use"])
        assert views(memories.open()) == seen, "replayed"
        memory.checkpoint()
        assert views(memories.open()) == seen, "from a snapshot"
        told.append((results, seen))
        memory, laggard = laggard, memories.open()
    memory.maintain("full")
    assert answers(memory) == answers(memories.open()) == seen[0], "after maintain"
    return told


@cache
def reference():
    """The shared history, as the in-memory store tells it, and its last moment and views."""
    with memories_at("memory://") as memories:
        told = story(memories, seed=10, chapters=2, steps=70)
        return told, memories.clock(), views(memories.open())


@pytest.fixture(params=["memory", "sqlite", "journal", "postgres", "convex"])
def memories(request, tmp_path):
    local = {"memory": "memory://", "sqlite": f"{tmp_path}/agent.db", "journal": f"journal://{tmp_path}"}
    with memories_at(local.get(request.param) or request.getfixturevalue(f"{request.param}_url")) as memories:
        yield memories


def test_the_shared_history_leaves_something_of_every_kind():
    *_, dump = reference()[2]
    kinds = ["stated", "linked", "ended", "unlinked", "forgot", "embedded", "requested"]
    tables = ["heard", "outcome", "proposal", "dismissal", "job", "policy", "seen"]
    assert [word for word in kinds + tables if f':"{word}"'.encode() not in dump] == []


def test_one_history_gives_the_same_answers(memories):
    assert story(memories, seed=10, chapters=2, steps=70) == reference()[0]


@pytest.mark.parametrize("seed", range(2, 8))
def test_other_histories_agree_with_themselves_and_their_dumps(seed):
    with memories_at("memory://") as memories:
        story(memories, seed, chapters=5, steps=30)
        memories.open("b").load(io.BytesIO(dump_of(memories.open())))
        assert views(memories.open("b")) == views(memories.open())


def test_a_dump_and_a_migration_carry_everything(memories):
    """Every store makes the same dump, so loading that one covers every pair."""
    _, memories.clock.now, seen = reference()
    memories.open().load(io.BytesIO(seen[-1]))
    assert views(memories.open()) == seen
    with memories_at("memory://") as elsewhere:
        heedful.migrate(memories.store(), elsewhere.store())
        heedful.migrate(elsewhere.store(), memories.store("b"))
    assert views(memories.open("b")) == seen


def test_an_interrupted_load_shows_nothing(memories):
    _, memories.clock.now, seen = reference()
    store, watcher = memories.store(), memories.open()
    empty, append = views(watcher), store.append

    def append_until_the_line_goes_dead(name, expected, entries):
        if expected.position > 40:
            store.head = store.append = lose_the_connection
        return append(name, expected, entries)

    def lose_the_connection(*_):
        raise heedful.HeedfulError("unavailable", "the connection was lost")

    store.max_batch, store.append = 20, append_until_the_line_goes_dead
    with pytest.raises(heedful.HeedfulError, match="connection was lost"):
        heedful.open(store).load(io.BytesIO(seen[-1]))
    assert memories.store().head(watcher.name).position > 40
    assert views(watcher) == views(memories.open()) == empty
    assert memories.open().load(io.BytesIO(seen[-1]))
    assert views(watcher) == seen
