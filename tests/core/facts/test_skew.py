"""A memory recovers from writes by a clock that was far ahead."""

from datetime import UTC, datetime, timedelta

import pytest

import heedful
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused

pytestmark = pytest.mark.filterwarnings("ignore:the clock says")
YEAR = timedelta(days=365)


@pytest.fixture
def store():
    return InMemoryStore()


@pytest.fixture
def sound(store, clock):
    return heedful.open(store, clock=clock)


@pytest.fixture
def fast(store, clock):
    return heedful.open(store, clock=lambda: clock() + YEAR)


def texts(facts):
    return [fact.text for fact in facts]


def test_valid_now_goes_by_the_clock(sound, fast, clock):
    sound.remember("contract", valid_to="2026-12-31")
    sound.remember("promotion", valid_from="2027-01-01")
    fast.remember("from the fast clock")
    sound.remember("offer", valid_to=clock() + timedelta(days=7))
    sound.remember("holiday", valid_from=clock() + timedelta(days=7))
    assert texts(sound.facts()) == ["contract", "from the fast clock", "offer"]
    clock.advance(days=8)
    assert texts(sound.facts()) == ["contract", "from the fast clock", "holiday"]
    assert texts(sound.recall("contract").facts) == ["contract"]


def test_recorded_at_does_not_run_backwards_but_valid_from_is_today(sound, fast, clock):
    fast.remember("early")
    fact = sound.get(sound.remember("later").id)
    sound.link("a", "knows", "b")
    [edge] = sound.edges()
    assert [(row.recorded_at, row.valid_from) for row in (fact, edge)] == [(clock() + YEAR, clock())] * 2
    sound.verify()


def test_what_the_fast_clock_changed_stays_changed(sound, fast):
    sound.remember("Moscow")
    sound.remember("smokes")
    sound.link("kim", "knows", "bob")
    fast.revise(0, "Berlin")
    fast.end(1)
    fast.unlink("kim", "knows", "bob")
    assert (texts(sound.facts()), texts(sound.export()), sound.edges()) == (["Berlin"], ["Berlin"], [])


@pytest.mark.parametrize(
    ("change", "left"),
    [
        (lambda mem: mem.revise(0, "Berlin"), ["Berlin"]),
        (lambda mem: mem.correct(0, "Berlin"), ["Berlin"]),
        (lambda mem: mem.remember("Berlin", key="home", replace=True), ["Berlin"]),
        (lambda mem: mem.end(0), []),
    ],
)
def test_what_the_fast_clock_wrote_can_be_changed(sound, fast, change, left):
    fast.remember("Moscow", key="home")
    change(sound)
    assert texts(sound.facts()) == left
    sound.verify()


def test_hints_are_among_the_facts_valid_by_the_clock(sound, fast):
    sound.remember("Moscow", entity="kim", key="home", valid_to="2026-12-31")
    fast.remember("unrelated")
    assert [hint.id for hint in sound.remember("Berlin", entity="kim", key="home").similar] == [0]


def test_activity_comes_due(sound, fast, clock):
    fast.observe("from the fast clock")
    sound.observe("from the sound clock")
    assert texts(sound.scan()) == ["from the fast clock"]
    clock.advance(minutes=2)
    assert texts(sound.scan()) == ["from the sound clock"]


def test_a_turn_that_the_fast_clock_kept_is_found(sound, fast):
    fast.notice_turns([{"role": "user", "content": "xyzzy"}], user="kim", keep=True)
    assert texts(sound.recall("xyzzy", turns=True).facts) == ["xyzzy"]


def test_text_that_the_fast_clock_held_as_context_is_erased(sound, fast, store):
    fast.notice_turns([{"role": "user", "content": "xyzzy"}], user="kim", thread="chat")
    sound.maintain()
    assert not any(b"xyzzy" in entry.payload for entry in store.read("default", 0, 100))


def test_the_hourly_quota_ends(sound, fast, clock):
    sound.set_policy(max_suggestions_per_hour=1)
    fast.propose("first", entity="a")
    statuses = [sound.propose("second", entity="b").status, sound.propose("third", entity="c").status]
    assert statuses == ["noteworthy", "suppressed"]
    clock.advance(hours=2)
    sound.scan()
    assert sorted(texts(sound.inbox())) == ["first", "second", "third"]


def test_leases_and_the_job_quota_end(sound, fast, clock):
    sound.set_policy(mode="suggestions_only", allow_external_calls=True, max_jobs_per_day=1)
    first, second = (sound.propose(text, entity=text).suggestion.id for text in ("a", "b"))
    fast.research(first)
    fast.claim_job("fast", lease=60)
    assert sound.claim_job("sound", lease=7200).attempts == 2
    clock.advance(hours=1)
    assert sound.claim_job("too early") is None
    clock.advance(hours=1)
    assert sound.claim_job("in time").attempts == 3
    assert sound.research(second).status == "queued"


def test_a_workspace_whose_own_clock_comes_back_goes_on_scanning(clock):
    with heedful.Workspace("memory://", clock=clock) as workspace:
        clock.advance(days=365)
        workspace.open("kim").observe("hello")
        assert workspace.scan() == {}
        clock.advance(days=-365)
        assert list(workspace.scan()) == ["kim"]


def test_a_clock_at_the_end_of_time_ruins_nothing(store, sound):
    last = heedful.open(store, clock=lambda: datetime.max.replace(tzinfo=UTC))
    last.remember("last")
    with refused("invalid_argument", "9999"):
        last.observe("it would be due after the end of time")
    sound.remember("today")
    assert texts(sound.facts()) == ["last", "today"]
    sound.verify()
