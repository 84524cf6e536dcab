"""Runs the model. Its first three layers are a trunk, whose states every branch reads."""

import hashlib
import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Tags
from heedful_adapters.encoders.minilm import tokens
from heedful_adapters.encoders.minilm.windows import AROUND, WINDOW, Floats, Layout

WIDTH = 384
_GENERATION = 2**24  # In bytes: what some 200 exchanges leave. The cache holds one to two generations.


class MiniLM:
    """A turn is read for `context`, for its stored vector and for its facts, so recent results are cached."""

    def __init__(self) -> None:
        self.cache_clear()

    def vectors(self, texts: Sequence[str]) -> Floats:
        vectors = np.empty((len(texts), WIDTH), np.float32)
        for row, text in enumerate(texts):
            vectors[row] = self._cached(("vector", text), partial(self._vector, text))
        return vectors

    def tag(self, text: str, earlier: str = "", reply: str = "", *, playing: bool = False) -> Tags:
        layout, labels = Layout(text), _about_tagger()["labels"]

        def chances() -> Floats:
            inputs = (layout.inputs(at, self.states, earlier, reply, playing) for at in layout.windows)
            windows = [_run("tagger", each)[1:-1] for each in inputs]
            return np.concatenate([np.empty((0, len(labels)), np.float32), *windows])[layout.firsts]

        found = self._cached((text, earlier[-AROUND:], reply[-AROUND:], playing), chances)
        return Tags(words=layout.words, labels=labels, chances=found)

    @property
    def thresholds(self) -> Mapping[str, float]:
        thresholds: dict[str, float] = _about_tagger()["thresholds"]
        return thresholds

    def cache_clear(self) -> None:
        self._newer: dict[bytes, Floats] = {}
        self._older: dict[bytes, Floats] = {}
        self._bytes = 0

    def states(self, ids: Sequence[int]) -> Floats:
        """The trunk's state for each of at most `WINDOW` tokens, and for the mark at either end."""
        given = [tokens.FIRST, *ids, tokens.LAST]
        return self._cached(given, lambda: _run("trunk", {"ids": np.array(given, np.int64)}))

    def _vector(self, text: str) -> Floats:
        ids = chain.from_iterable(pieces for _, _, pieces in tokens.words(text))
        return _run("vectors", {"states": self.states(list(islice(ids, WINDOW)))})

    def _cached(self, given: object, make: Callable[[], Floats]) -> Floats:
        # Threads and forks need no lock. A race only loses a result, or miscounts one.
        key = hashlib.sha256(repr(given).encode()).digest()
        if (result := self._newer.get(key, self._older.get(key))) is None:
            result = make()
            if self._bytes > _GENERATION:
                self._older, self._newer, self._bytes = self._newer, {}, 0
            self._newer[key] = result
            self._bytes += result.nbytes + 256
        return result


def _run(graph: str, inputs: Mapping[str, NDArray[Any]]) -> Floats:
    result: Floats = _session(graph).run(None, inputs)[0]
    return result


@cache
def _about_tagger() -> Any:
    about = json.loads(Path(__file__).with_name("tagger.json").read_bytes())
    return about | {"labels": {label: column for column, label in enumerate(about["labels"])}}


@cache
def _session(graph: str) -> Any:
    """A graph that runs on its caller's thread. It starts no other, so a forked child can go on using it."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # It would keep a text's states.
    options.log_severity_level = 4  # Failures are raised, so printing them too is noise.
    path = Path(__file__).with_name(f"{graph}.onnx")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
