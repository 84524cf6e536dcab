"""Chooses the weights of the learned fusion, and prints their cross-validated evidence recall@10.

    python -m contrib.training.ranker DATA

DATA is as for `tests/benchmarks/quality.py`. Each fold leaves out one memory of every set. The loss is the
cross-entropy of the evidence under a softmax of the sums. Copy the result into `recall/learned/weights.py`.
"""

from collections.abc import Iterator, Sequence
from typing import Any
from unittest.mock import patch

import attrs
import numpy as np
from numpy.typing import NDArray

from heedful.recall.learned import score
from heedful.recall.learned.weights import WEIGHTS, WORDS_BESIDE_VECTORS
from tests.benchmarks import quality

Array = NDArray[Any]
NAMES = list(WEIGHTS)
GROUPS = np.array([group for group, *_ in WEIGHTS.values()])
CANDIDATES = 150  # The best under the present weights, and all of the evidence.
RIDGE = 1.0
SHARES = {"realtalk": 0.6}  # Its questions have more evidence each, and noisier.

# The data cannot tell these, or would give them a sign that makes no sense elsewhere.
KEPT = {False: ["held", "words", "soft nearby"], True: ["held"]}


@attrs.frozen(kw_only=True)
class Example:
    """One question: a row of features for each candidate, and each one's share of the evidence."""

    data_set: str
    fold: int
    features: Array
    evidence: Array


def examples(cases: Sequence[quality.Case], embedder: object, present: Array) -> Iterator[Example]:
    """A question that the learned fusion passes on to `sum` gives no example."""
    seen: list[tuple[Array, dict[str, Array]]] = []

    def features_of(*arguments: Any, real: Any = score.features_of) -> Any:
        features = real(*arguments)
        seen.append((arguments[-1].ids, features.values))
        return features

    for case in cases:
        for fold, conversation in enumerate(case.conversations):
            keys = np.array([fact["key"] for fact in conversation["facts"]])
            with (
                patch.object(score, "features_of", features_of),
                quality.loaded(conversation, case.threads, embedder) as memory,
            ):
                for question in conversation["questions"]:
                    seen.clear()
                    memory.recall(question["query"])
                    for ids, values in seen[:1]:
                        rows = np.array([values.get(name, 0 * ids) for name in NAMES], np.float32).T
                        wanted = np.isin(keys[ids], question["evidence"])
                        best = np.argsort(-(rows @ present) - 1000 * wanted)[:CANDIDATES]
                        shares = wanted[best] / len(set(question["evidence"]))
                        yield Example(data_set=case.data_set, fold=fold, features=rows[best], evidence=shares)


def fit(found: Sequence[Example], start: Array, free: Array) -> Array:
    """Newton's method, over the *free* weights."""
    weights = start.copy()
    for _ in range(25):
        gradient, hessian = RIDGE * weights, RIDGE * np.eye(len(weights))
        for example in found:
            rows, wanted = example.features, example.evidence * SHARES.get(example.data_set, 1)
            sums = rows @ weights
            chances = np.exp(sums - sums.max())
            chances /= chances.sum()
            centred = rows - chances @ rows
            gradient -= wanted @ centred
            hessian += wanted.sum() * (centred.T * chances) @ centred
        step = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        weights[free] -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 0.05:
            break
    return weights


def choose(label: str, found: Sequence[Example], start: Array, free: Array) -> Array:
    weights = fit(found, start, free)
    shares: dict[str, list[float]] = {}
    for fold in {example.fold for example in found}:
        fitted = fit([example for example in found if example.fold != fold], weights, free).round(1)
        for example in found:
            if example.fold == fold:
                best = np.argsort(-example.features @ fitted)[: quality.K]
                shares.setdefault(example.data_set, []).append(example.evidence[best].sum())
    print(f"{label}, cross-validated:", *(f"{name} {np.mean(own):.3f}" for name, own in shares.items()))
    return weights.round(1)


def main() -> None:
    cases, embedder = quality.read_arguments(__doc__)
    columns = []
    for threads in False, True:
        label = "threads" if threads else "no threads"
        own = [case for case in cases if case.threads == threads]
        weights = np.array([row[1 + threads] for row in WEIGHTS.values()])
        free, of_vectors = ~np.isin(NAMES, KEPT[threads]), GROUPS == "vectors"
        weights = choose(label, list(examples(own, None, weights)), weights, free & ~of_vectors)
        beside = weights * np.where(GROUPS == "words", WORDS_BESIDE_VECTORS, 1)
        beside = choose(f"{label}, model", list(examples(own, embedder, beside)), beside, free & of_vectors)
        columns.append(np.where(of_vectors, beside, weights) + 0.0)
    embedder.save()
    for name, group, alone, in_threads in zip(NAMES, GROUPS, *columns, strict=True):
        print(f'"{name}": ("{group}", {alone}, {in_threads}),')


if __name__ == "__main__":
    main()
