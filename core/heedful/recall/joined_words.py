"""Finds "payroll service" for a query that says PayrollService, or "ice cream" for icecream.

The parts of a joined word are asked for only if some fact has them side by side. Otherwise an unknown
identifier would find every fact that shares one of its parts.
"""

import re

import numpy as np
from msgspec.structs import replace

from heedful.facts.knowledge import Knowledge
from heedful.recall.question import Question

_SHORTEST_PART = 2
_FACTS_READ = 16
_MOST_WORDS = 4
_LONGEST_QUERY = 4096
# Looking a word up costs as much as a search. So in a longer query, only camelCase marks a joined word.
_SHORT_QUERY = 3
_HUMP = re.compile("[a-z][A-Z]")


def with_parts(knowledge: Knowledge, question: Question) -> Question:
    """*question*, with the parts of its joined words added to its query."""
    query = question.query or ""
    is_short = query.count(" ") < _SHORT_QUERY
    if len(query) > _LONGEST_QUERY or not (is_short or _HUMP.search(query)):
        return question
    words = [word for word in re.findall(r"\b[A-Za-z]{6,40}\b", query) if is_short or _HUMP.search(word)]
    parts = [found for word in words[:_MOST_WORDS] if (found := _written_apart(knowledge, word.lower()))]
    return replace(question, query=" ".join([query, *parts])) if parts else question


def _written_apart(knowledge: Knowledge, word: str) -> str | None:
    index, analyzer = knowledge.text_index, knowledge.analyzer
    every_fact = np.ones(len(knowledge.facts), np.bool_)
    if len(index.search({analyzer.document(word)[0]: 1.0}, every_fact, 1)[0]):
        return None
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
    terms = {analyzer.document(part)[0]: 1.0 for cut in cuts for part in (word[:cut], word[cut:])}
    for id in index.search(terms, every_fact, _FACTS_READ)[0].tolist():
        text = knowledge.facts.body(id).text if id in knowledge.facts else ""
        if spaced := re.search(rf"(?i)\b{' ?'.join(word)}(?=s?\b)", text):
            return spaced[0].lower()
    return None
