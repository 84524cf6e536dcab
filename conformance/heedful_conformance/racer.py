"""One of several rivals that write to one memory. It is also a script, so it imports nothing of the kit."""

import json
import os
import threading
from collections.abc import Callable

import heedful

RIVALS = 8
ROUNDS = 3
MOST_WRITES = 5000  # To get this far while a rival is still in its rounds is to starve it.


def compete(memory: heedful.Memory, me: int, done: Callable[[], object], stop: threading.Event) -> list[int]:
    """Play the rounds, then keep the others under pressure. Return the ids of "write 0", "write 1", ..."""
    ids: list[int] = []

    def write() -> None:
        ids.append(memory.remember(f"write {len(ids)}", entity=f"rival {me}").id)

    for round in range(ROUNDS):
        write()
        memory.notice(news_of(f"Cardio{'ABC'[round]}nova"), actor=f"rival {me}")
        memory.notice(news_of(f"Neuro{'ABC'[round]}{'abcdefgh'[me]}tech"), actor=f"rival {me}")
        memory.remember(f"held by {me}", entity="baton", key="holder", replace=True)
        memory.remember("asked for by all", entity="once", request_id=f"round {round}")
        if me % ROUNDS == round and me < ROUNDS:
            memory.forget(memory.remember("soon gone").id)
            memory.maintain()
    done()
    while not stop.is_set() and len(ids) < MOST_WRITES:
        write()
    return ids


def news_of(company: str) -> str:
    return f"Met with {company} about their Series A."


def main() -> None:
    """The first line of input says where to write, the second to start, and its end to stop."""
    url, name, me = json.loads(input())
    stop = threading.Event()

    def listen() -> None:
        os.read(0, 1)
        stop.set()

    with heedful.open(url, name=name, config={}) as memory:
        heedful.classify(news_of("Anyone"))  # Its first call is slow, and would spread the field.
        print("ready", flush=True)
        input()
        threading.Thread(target=listen, daemon=True).start()
        print(json.dumps(compete(memory, me, lambda: print("done", flush=True), stop)))


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        print(getattr(error, "code", type(error).__name__), error, sep=": ", flush=True)
        raise
