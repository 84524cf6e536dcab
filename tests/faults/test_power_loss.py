"""Power cuts, simulated by dropping and tearing whatever was written since the last sync."""

import sys
from collections import Counter

import pytest

from tests.faults.harness import trials
from tests.faults.power.run import Run, paused_writer
from tests.support.servers import required

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="hooks the writer's syncs with LD_PRELOAD")


@pytest.fixture
def writer(tmp_path):
    with required(paused_writer(tmp_path)) as process:
        yield process


@pytest.mark.parametrize("fsync", ["each_op", "on_snapshot"])
def test_a_power_cut_loses_nothing_that_was_promised(writer, place, fsync, report):
    counts = Counter()
    for seed in range(trials(1, 10)):
        folder, options = place.folder / str(seed), {"fsync": fsync, "promise": fsync}
        run = Run(writer, place.kind, folder, seed, **options, cut_share=trials(0.2, 0.5))
        for _ in range(trials(2, 4)):
            run.boot()
        counts += run.counts
    assert counts["cuts that tore a file"] and counts["cuts that undid a write"]
    report(counts)


def test_the_simulation_catches_a_store_that_does_not_sync(writer, place):
    with pytest.raises(AssertionError, match="write was lost"):
        Run(writer, place.kind, place.folder, 0, fsync="on_snapshot", promise="each_op", cut_share=1).boot()
