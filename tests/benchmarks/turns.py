"""Times `notice_turns` on SQLite, with the reviewer "rules" and the turns kept.

    python -m tests.benchmarks.turns [TURNS]

Half of the turns are the user's. The last two lines are ratios of CPU time for one exchange, which stay
near 1 if a turn costs no more in a longer thread or a larger memory.
"""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median

import heedful

BATCH = 500
SAID = [
    "I adopted a {animal} called {name} last {day}. What should I feed it?",
    "can you rewrite this paragraph so that it sounds less formal?",
    "My colleague {name} runs the {word} project, and we ship on {day}.",
    "thanks, that helps a lot",
    "I moved to {name} in {year}",
    "What is a good name for a {word} library?",
    "my friend {name} is allergic to {word} and I always forget. Give me three dinner ideas",
    "I love playing {word} with {name}",
    "ugh, long day. summarise the {word} report for me",
    "remember that the {word} server is on port {year}",
]
REPLIES = [
    "Here are a few ideas for {word}, from the quickest to the most thorough. Tell me which one you like.",
    "Of course. I have made it shorter and kept the part about {name}. Would you like another version?",
]


def chat(seed: int) -> Iterator[dict[str, str]]:
    rng = random.Random(seed)

    def word() -> str:
        return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(3))

    while True:
        for role, lines in ("user", SAID), ("assistant", REPLIES):
            text = rng.choice(lines).format(
                animal=rng.choice(["cat", "dog", "rabbit"]),
                name=word().title(),
                word=word(),
                day=rng.choice(["Monday", "Thursday", "Saturday"]),
                year=rng.randrange(1990, 2025),
            )
            yield {"role": role, "content": text, "id": f"{rng.getrandbits(64):x}"}


def fill(memory: heedful.Memory, count: int, threads: int = 1) -> None:
    turns = chat(count)
    for number in range(count // BATCH):
        memory.notice_turns(list(islice(turns, BATCH)), user="kim", thread=f"t{number % threads}", keep=True)


def exchange_costs(memories: list[heedful.Memory]) -> list[float]:
    """The median CPU seconds of one call with two turns. The memories take turns, to share any noise."""
    turns, costs = chat(0), [[] for _ in memories]
    for _ in range(300):
        exchange = list(islice(turns, 2))
        for memory, cost in zip(memories, costs, strict=True):
            began = time.thread_time()
            memory.notice_turns(exchange, user="kim", thread="t0", keep=True)
            cost.append(time.thread_time() - began)
    return [median(cost) for cost in costs]


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, long, large = (
            heedful.open(Path(folder, f"{name}.db"), reviewer="rules", config={}) for name in "abc"
        )
        with small, long, large:
            fill(small, count // 10)
            began, cpu = time.perf_counter(), time.process_time()
            fill(long, count)
            seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
            print(f"{count:,} turns in batches of {BATCH}, which made {long.stats().facts:,} facts")
            print(f"{count / seconds:,.0f} turns a second; {count / cpu:,.0f} for a second of CPU time")
            fill(large, count, threads=10)
            base, in_long, in_large = exchange_costs([small, long, large])
            print(f"one exchange in a call of its own: {base * 1000:.1f} ms of CPU time")
            print(f"in a memory ten times as large: {in_large / base:.2f}")
            print(f"and in a thread ten times as long: {in_long / base:.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
