"""What format 1 stored as a digest means the same today."""

import pickle
from pathlib import Path

import pytest

import heedful
from tests.core.log import released
from tests.support.clock import Clock

FOLDER = Path(__file__).with_name("format-1")


@pytest.fixture
def mem():
    with heedful.open("memory://", clock=Clock()) as memory:
        yield memory


@pytest.mark.parametrize("number", range(len(released.CALLS)), ids=[verb for verb, *_ in released.CALLS])
def test_a_request_repeated_after_the_upgrade_writes_nothing(mem, number):
    mem.load(FOLDER / "requests.jsonl")
    generation = mem.generation()
    assert mem.was_done(f"request {number}")
    released.call(mem, number)
    assert mem.generation() == generation


def test_dismissals_go_on_holding(mem):
    mem.load(FOLDER / "dismissals.jsonl")
    outcomes = [mem.propose(text, entity=name) for text in released.STATEMENTS for name in released.SUBJECTS]
    outcomes += [mem.notice(f"Met with {name} about their Series A.") for name in released.NAMES]
    assert {outcome.reason for outcome in outcomes} == {"previously_dismissed"}
    assert mem.propose("PayrollService can reach 10.0.1.5").suggestion


def test_pickled_results_load_as_public_classes():
    results = pickle.loads((FOLDER / "results.pickle").read_bytes())
    values = [each for result in results for each in (result if isinstance(result, list) else [result])]
    kinds = {type(value) for value in values if type(value).__module__.startswith("heedful")}
    assert len(kinds) > 12
    assert all(getattr(heedful, kind.__name__) is kind for kind in kinds)
    [recall] = [value for value in values if isinstance(value, heedful.Recall)]
    assert (recall.facts[0].text, recall.facts[0].occurs_at) == ("uses port 80", None)
    assert recall.facts[0].score > 0
