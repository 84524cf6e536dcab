"""Timing calls so that a noisy moment falls on all contestants alike."""

import subprocess
import sys
import time

import numpy as np

TURN = 50  # Calls in a row.


def seconds(call):
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def until_first_line(script):
    """Seconds until a new process has printed how many facts it found, which must be some."""
    began = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline())
        return time.perf_counter() - began


def interleaved(calls, *, warm=False, turn=TURN):
    """The seconds of each call in each named list. To *warm* is to leave out the first tenth."""
    times = {name: [] for name in calls}
    count = max(map(len, calls.values()))
    for start in range(0, count, turn):
        for name, each in calls.items():
            times[name] += map(seconds, each[start : start + turn])
    return {name: found[count // 10 if warm else 0 :] for name, found in times.items()}


def medians(times):
    return percentiles(times, 50)


def percentiles(times, rank):
    return {name: float(np.percentile(found, rank)) for name, found in times.items()}
