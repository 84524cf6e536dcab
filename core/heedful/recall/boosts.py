"""Factors that reorder the candidates, and find none of their own."""

import re

import numpy as np

from heedful.facts.knowledge import Knowledge
from heedful.facts.times import DAY
from heedful.ports import Ids
from heedful.recall.scores import Floats
from heedful.settings import RecallSettings

ASKS_WHEN = re.compile(
    r"(?:since )?when\b|how long\b|(?:in |on )?(?:what|which) (?:year|month|day|date)\b", re.IGNORECASE
)
_TELLS_WHEN = """
    ago yesterday today tonight tomorrow recently last next since week weekend month year
    monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
"""
WORDS_OF_TIME = frozenset(_TELLS_WHEN.split())


def boosts(knowledge: Knowledge, query: str | None, ids: Ids, settings: RecallSettings) -> dict[str, Floats]:
    factors = {}
    if settings.w_recency:
        factors["recency"] = recency(knowledge.facts.valid_from.values[ids], settings)
    if query and settings.w_when and ASKS_WHEN.match(query):
        tells = knowledge.text_index.score(knowledge.analyzer.query(_TELLS_WHEN), ids) > 0
        factors["when"] = 1 + settings.w_when * tells
    return factors


def recency(began: Ids, settings: RecallSettings) -> Floats:
    """Ages count back from the newest candidate, so that an answer does not change with the clock."""
    factors: Floats = np.exp2((began - began[began.argmax()]) / (settings.half_life_days * DAY))
    factors *= settings.w_recency
    factors += 1
    return factors
