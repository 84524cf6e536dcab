"""The command as `service.py` runs it. It answers each line of its input with the encoder's CPU seconds."""

import os
import sys
import threading
import time
from contextvars import ContextVar

import heedful
from heedful_contrib.cli import main

_spent, _request = [], ContextVar("request")  # Each request runs in a context of its own.


def _watch_the_encoder(*, shared_cache):
    """The benchmark's users all say the same things. Real users do not, so one must not spare another."""
    from heedful_adapters.encoders.minilm import encoder

    run, cached = encoder._run, encoder.MiniLM._cached

    def timed(*arguments):
        began, result = time.thread_time(), run(*arguments)
        _spent.append(time.thread_time() - began)
        return result

    def cached_for_one_request(self, given, make):
        _request.set(_request.get(os.urandom(8)))
        return cached(self, (_request.get(), given), make)

    encoder._run = timed
    encoder.MiniLM._cached = cached if shared_cache else cached_for_one_request


def _answer():
    for _ in sys.stdin:
        print(sum(_spent), flush=True)


if __name__ == "__main__":
    if hasattr(heedful.ports, "Encoder"):  # A checkout from before the encoder has none.
        _watch_the_encoder(shared_cache=sys.argv[1] == "True")
    threading.Thread(target=_answer, daemon=True).start()
    main(sys.argv[2:])
