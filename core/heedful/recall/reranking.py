"""Orders the best hits again by the scores of a caller's function."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from heedful.checks import invalid
from heedful.recall.scores import Floats
from heedful.recall.values import Hit

Reranker = Callable[[str, list[str]], ArrayLike]


def passages(hits: Iterable[Hit]) -> list[str]:
    return [hit.text if hit.entity is None else f"{hit.entity}: {hit.text}" for hit in hits]


def reranked(hits: Sequence[Hit], answer: object, weight: float) -> list[Hit]:
    """*hits* by a blend of their own scores and the reranker's *answer*, which has the share *weight*.

    They keep the scores of the places that they move to, so that scores still fall down the list.
    """
    theirs, ours = _checked(answer, len(hits)), np.array([hit.score for hit in hits])
    blend = weight * _standard(theirs) + (1 - weight) * _standard(np.log(ours))
    order = np.argsort(-blend, kind="stable").tolist()
    return [_moved(hits[row], score) for row, score in zip(order, ours.tolist(), strict=True)]


def _moved(hit: Hit, score: float) -> Hit:
    if (explanation := hit.explanation) is not None:
        explanation = replace(explanation, boosts=explanation.boosts | {"reranker": score / hit.score})
    return replace(hit, score=score, explanation=explanation)


def _checked(answer: object, count: int) -> Floats:
    try:
        scores: Floats = np.fromiter(answer, np.float64)  # type: ignore[call-overload]
    except (TypeError, ValueError):
        scores = np.empty(0)
    if len(scores) != count or not np.isfinite(scores).all():
        raise invalid(f"the reranker must return one finite number for each of its {count} texts")
    return scores


def _standard(values: Floats) -> Floats:
    standard: Floats = (values - values.mean()) / (values.std() or 1)
    return standard
