"""Vectors for tests and benchmarks, and the optional packages that work on them."""

import os
from importlib.util import find_spec

import numpy as np
import pytest

from heedful.ports import Vector

MINILM = "Xenova/all-MiniLM-L6-v2"


def needs(module):
    """Skip without an optional package, except in CI, where that is a failure."""
    if find_spec(module) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{module} is not installed")


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def clustered(count, dim, seed=0):
    """Unit vectors in clusters of about 100, within which the cosine is about 0.5."""
    rng = np.random.default_rng(seed)
    centres = rng.standard_normal((count // 100 + 1, dim), np.float32)
    return unit(rng.standard_normal((count, dim), np.float32) + centres[rng.integers(0, len(centres), count)])


def stored(vectors):
    scales = np.abs(vectors).max(axis=1) / 127
    codes = np.rint(vectors / scales[:, None]).astype(np.int8)
    return list(map(Vector, map(bytes, codes), scales.tolist()))


def top_ten_found(index, vectors, queries, mask):
    """The share of exact cosine's top 10 that is in the index's, when it is asked as recall asks."""
    truths = np.argpartition(np.where(mask, -queries @ vectors.T, 2), 10)[:, :10]
    found = [index.search(query, mask, 128)[0][:10] for query in queries]
    return np.mean([np.isin(truth, ids) for truth, ids in zip(truths, found, strict=True)])


def mapped(arrays):
    """Saved arrays as a snapshot gives them back: read-only."""
    return {name: np.frombuffer(values.tobytes(), values.dtype) for name, values in arrays.items()}
