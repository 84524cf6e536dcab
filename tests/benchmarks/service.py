"""Throughput and latency of `heedful serve`: two processes on one Postgres, and a memory for each user.

With `--against`, another version has two processes and a Postgres of its own. The two take turns, so that
they share the machine's noise, and get the same requests. It needs Linux.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from tests.support import postgres

HOBBIES = ["tennis", "chess", "pottery", "hiking", "sailing", "baking", "jazz", "cycling", "poetry", "judo"]
CITIES = ["Lisbon", "Oslo", "Berlin", "Austin", "Osaka", "Nairobi", "Lima", "Leeds", "Turin", "Perth"]
FACTS = [
    {"text": f"went {hobby} with friends in {city}", "entity": "kim"}
    for hobby in HOBBIES
    for city in CITIES[:5]
]
# Each version writes its own store. One from before the encoder has no `any_user` either.
FILL = """
import json, sys, heedful
from heedful_contrib.keys import Key, Keys

url, facts, encoded = json.load(sys.stdin)
is_recent = hasattr(Key, "any_user")
with heedful.Workspace(url) as workspace:
    workspace.open("first").remember_many(facts)
    if is_recent and encoded:
        workspace.open("first").maintain("encode")
    print(Keys(workspace).create("*", "write", **({"any_user": True} if is_recent else {}))[0])
"""


def next_request(chance):
    """An assistant's mix: most calls read, and about one in three writes."""
    hobby, city = chance.choice(HOBBIES), chance.choice(CITIES)
    said = [{"role": "user", "content": f"I love {hobby}, and my sister lives in {city}."}]
    bodies = {
        "context": {"query": f"any plans for {hobby}?", "user": "kim"},
        "recall": {"query": f"{hobby} in {city}"},
        "turns": {"turns": said, "user": "kim", "thread": "chat"},
        "facts": {"text": f"would like to try {hobby} in {city}", "entity": "kim"},
    }
    [route] = chance.choices(list(bodies), weights=[4, 3, 2, 1])
    return route, json.dumps(bodies[route]).encode()


@asynccontextmanager
async def connected(address, secret):
    """Yield `post(path, body)`, which returns the status. A library's client would take much of the CPU."""
    place = urlsplit(address)
    reader, writer = await asyncio.open_connection(place.hostname, place.port)

    async def post(path, body):
        headers = f"Host: {place.netloc}\r\nAuthorization: Bearer {secret}\r\nContent-Length: {len(body)}"
        writer.write(f"POST /v1/memories/{path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
        return int(head.split()[1])

    with closing(writer):
        yield post


def usage(pid):
    """The CPU seconds and resident megabytes of a process, with those of its children."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError:  # It has just ended, so its parent has its time.
        return np.zeros(2)
    seconds = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return sum(map(usage, children), np.array([seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6]))


class Version:
    """Two copies of one version of the service, on a Postgres in which each user has the same 50 facts."""

    def __init__(self, stack, options, checkout=None):
        self._options = options
        paths = [str(checkout / part) for part in ("core", "adapters", "contrib")] if checkout else []
        env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
        cluster = stack.enter_context(postgres.server())
        job = json.dumps([cluster.url, FACTS, not options.unencoded])
        self._secret = subprocess.check_output([sys.executable, "-c", FILL], input=job, env=env, text=True)
        postgres.copy_memory(cluster.url, "first", options.users)
        copy = sys.executable, "-m", "tests.benchmarks.service_copy", str(options.shared_cache)
        serve = "--db", cluster.url, "serve", "--port", "0", "--max-open", str(options.max_open)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._processes = []
        for _ in range(2):
            process = subprocess.Popen([*copy, *serve], env=env, **pipes)
            self._processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        self._addresses = [each.stdout.readline().strip() for each in self._processes]
        self._postmaster = (cluster.folder / "data/postmaster.pid").read_text().split()[0]
        self._chances = [random.Random(seed) for seed in range(options.connections)]
        self.start_counting()

    def start_counting(self):
        self.latencies, self.rates, self._before = defaultdict(list), [], self._cpu_seconds()

    def take_turn(self, seconds):
        began, latencies = time.perf_counter(), []

        async def send(number, chance):
            async with connected(self._addresses[number % 2], self._secret.strip()) as post:
                while (sent := time.perf_counter()) < began + seconds:
                    route, body = next_request(chance)
                    assert await post(f"copy-{chance.randint(1, self._options.users)}/{route}", body) == 200
                    latencies.append((route, time.perf_counter() - sent))

        async def send_all():
            await asyncio.gather(*(send(*each) for each in enumerate(self._chances)))

        asyncio.run(send_all())
        self.rates.append(len(latencies) / (time.perf_counter() - began))
        for route, took in latencies:
            self.latencies[route].append(took)

    def wait_until_idle(self):
        """The worker may have a first round to make, and its work must not fall in the other's turn."""
        before = -1.0
        while (used := self._cpu_seconds()[:2].sum()) - before > 0.1:
            before = used
            time.sleep(1.1)

    def figures(self):
        """CPU time counts between turns too, since the worker goes on."""
        count = sum(map(len, self.latencies.values()))
        servers, database, encoder = (self._cpu_seconds() - self._before) / count * 1000
        figures = {
            "requests a second": np.mean(self.rates),
            "CPU time a request, ms": servers + database,
            "of it the two copies'": servers,
            "of it Postgres's": database,
            "CPU time a request less the encoder's, ms": servers + database - encoder,
            "RAM of the two copies, MB": sum(usage(each.pid)[1] for each in self._processes),
        }
        for route, seconds in sorted(self.latencies.items()):
            figures |= {f"`{route}` p{p}, ms": np.percentile(seconds, p) * 1000 for p in (50, 99)}
        return figures

    def _cpu_seconds(self):
        """Those of the two copies, of Postgres, and of the encoder within the copies."""
        for each in self._processes:
            print(file=each.stdin, flush=True)
        encoder = sum(float(each.stdout.readline()) for each in self._processes)
        servers = sum(usage(each.pid)[0] for each in self._processes)
        return np.array([servers, usage(self._postmaster)[0], encoder])


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--against", type=Path, help="a checkout of another version, to run beside this one")
    add("--unencoded", action="store_true", help="leave the facts as `remember_many` does")
    add("--shared-cache", action="store_true", help="let the encoder gain from the users' identical texts")
    add("--users", type=int, default=5000)
    add("--max-open", type=int, default=1024)
    add("--connections", type=int, default=8)
    add("--warm-up", type=float, default=20, help="the seconds for which each is asked beforehand")
    add("--turns", type=int, default=5)
    add("--seconds", type=float, default=4, help="of each turn")
    return parser.parse_args()


def main():
    options = parse()
    with ExitStack() as stack:
        versions = [Version(stack, options)]
        versions += [Version(stack, options, options.against)] if options.against else []
        for version in versions:
            version.wait_until_idle()
        for number in range(1 + options.turns):
            for version in versions:
                version.take_turn(options.seconds if number else options.warm_up)
                version.wait_until_idle()
                if not number:
                    version.start_counting()
        ours, *others = [version.figures() for version in versions]
    print(f"{options}\n{os.cpu_count()} cores, load average {os.getloadavg()[0]:.1f}\n")
    print("| | heedful |" + " the other checkout | ratio |" * len(others))
    print("|---|---|" + "---|---|" * len(others))
    for row, figure in ours.items():
        beside = "".join(f" {other[row]:.1f} | {figure / other[row]:.2f} |" for other in others)
        print(f"| {row} | {figure:.1f} |{beside}")
    for other in versions[1:]:
        print("\nThe ratio in each turn:", *np.divide(versions[0].rates, other.rates).round(2))


if __name__ == "__main__":
    main()
