"""Handles in several processes, mixed with kills, forks, restores, failovers, clock jumps and `maintain`."""

import random
import tempfile
from collections import Counter
from multiprocessing.connection import Listener

import pytest

from tests.faults.harness import FULL, posix_only, trials
from tests.faults.mixed.run import Run

pytestmark = posix_only


def run(site, seed, steps):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, Listener(f"{folder}/socket") as listener:
        mixed = Run(site, listener, random.Random(seed))
        try:
            mixed.run(steps)
        except Exception as error:
            error.add_note("\n".join([f"With the seed {seed}, after these calls:", *mixed.last_calls]))
            raise
    return mixed.counts


def test_every_answer_agrees_with_the_model(new_site, report):
    counts = Counter()
    for seed in range(trials(1, 4)):
        counts += run(new_site(), seed, trials(70, 400))
    assert counts["restore"] and counts["kill"] and counts["fork"] and counts["jump_clock"]
    report(counts)


@pytest.mark.skipif(not FULL, reason="each failover takes seconds")
def test_every_answer_agrees_with_the_model_through_failovers(failover, report):
    report(run(failover, 0, 600))
