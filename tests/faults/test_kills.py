"""kill -9 at random moments loses nothing that was acknowledged, and leaves no half batch."""

import random
import time
from collections import Counter
from itertools import count

from tests.faults.harness import Child, Place, news_of, posix_only, trials
from tests.support.files import bytes_under

pytestmark = posix_only
BATCH = 6
KILLS_A_STORE = 10
ROUTINES = [
    ["write"],
    ["write", "notice", "write", "forget"],
    ["write", "checkpoint", "checkpoint"],
    ["write", "forget", "write", "maintain"],
]


def texts(batch):
    """Some are longer than a page."""
    return [f"mark{batch}x line {line} " + "filler " * 40 * line ** (batch % 3) for line in range(BATCH)]


def work(place, routine, first, tell):
    tell(("begin", "open", None))
    memory = place.open()
    verbs = {
        "write": lambda batch: memory.remember_many(
            [{"text": text, "entity": str(batch), "vector": [1, batch]} for text in texts(batch)]
        ),
        "forget": lambda batch: memory.forget_entity(str(batch)),
        "notice": lambda _: memory.notice(news_of("CardioNova")),
        "checkpoint": lambda _: memory.checkpoint(),
        "maintain": lambda _: memory.maintain("full"),
    }
    batches = count(first)
    for lap in count():
        started = time.monotonic()
        for verb in routine:
            if verb == "write":
                batch = next(batches)
            tell(("begin", verb, batch))
            verbs[verb](batch)
            tell(("done", verb, batch))
        if not lap:
            tell(("lap", time.monotonic() - started, None))


def kill_at_random(child, chance):
    """Let one lap show how long a lap takes. A few die sooner, as they open what the last kill left."""
    messages = [child.hear()]
    if chance.random() < 0.1:
        time.sleep(chance.uniform(0, 0.01))
    else:
        while (message := child.hear())[0] != "lap":
            messages.append(message)
        time.sleep(chance.uniform(0, message[1]))
    return [message for message in messages + child.kill() if message[0] != "lap"]


def batches_in(memory):
    found = {}
    for fact in memory.export():
        found.setdefault(int(fact.entity), []).append(fact.text)
    assert found == {batch: texts(batch) for batch in found}, "half a batch"
    stats = memory.stats()
    assert (stats.vectors, stats.forgotten % BATCH) == (stats.facts, 0)
    return set(found)


def test_kills_lose_no_acknowledged_write_and_leave_no_half_batch(place, report):
    chance, figures = random.Random(1), Counter()
    for number in range(trials(2, 100)):
        survive_kills(Place(place.kind, place.folder / str(number)), chance, figures)
    assert figures["acknowledged"]
    report(figures)


def survive_kills(place, chance, figures):
    with place.open() as memory:
        memory.notice(news_of("CardioNova"))
    held, forgotten = set(), set()
    for kill in range(1, KILLS_A_STORE + 1):
        routine = chance.choice(ROUTINES)
        child = Child(lambda tell, routine=routine, kill=kill: work(place, routine, kill * 10_000, tell))
        messages = kill_at_random(child, chance)
        for _, verb, batch in (message for message in messages if message[0] == "done"):
            figures["acknowledged"] += 1
            if verb == "write":
                held.add(batch)
            elif verb == "forget":
                held.remove(batch)
                forgotten.add(batch)
        phase, verb, batch = messages[-1]
        figures[f"killed in {verb}" if phase == "begin" else "killed between calls"] += 1
        undecided = {batch} if phase == "begin" and verb in ("write", "forget") else set()
        # A reader mends nothing, and so leaves that to the next victim.
        with place.open(read_only=chance.random() < 0.5) as memory:
            found = batches_in(memory)
            assert found - undecided == held - undecided
            assert len(memory.inbox()) == 1
            memory.verify()
        held, forgotten = found, forgotten | (undecided - found)
    with place.open() as memory:
        memory.remember("The next write removes what a killed one left unfinished.")
        memory.maintain()
    stored = bytes_under(place.folder)
    assert {batch for batch in held | forgotten if b"mark%dx" % batch in stored} == held
