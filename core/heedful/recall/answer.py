"""The second half of a recall: render a ranking as a block, within the budget."""

from itertools import islice, takewhile

import numpy as np
from numpy.typing import NDArray

from heedful.facts.knowledge import Knowledge
from heedful.recall.block import Block, edge_line, fact_line
from heedful.recall.question import Question
from heedful.recall.ranking import Ranking, rank
from heedful.recall.values import Recall
from heedful.settings import RecallSettings


def render(ranking: Ranking, question: Question) -> Recall:
    """A fact that does not fit is skipped. Edges follow the facts, up to the first that does not fit."""
    block, moment = Block(budget=question.token_budget, count_tokens=question.count_tokens), ranking.moment
    fitting = (hit for hit in ranking.hits if block.add(fact_line(hit, moment)))
    hits = list(islice(fitting, min(question.k, ranking.matched)))
    edges = list(takewhile(lambda edge: block.add(edge_line(edge, moment)), ranking.edges))
    return Recall(block.text(), hits, edges, ranking.cut or len(hits) + len(edges) < ranking.matched)


def answer(
    knowledge: Knowledge,
    question: Question,
    vector: NDArray[np.float32] | None,
    settings: RecallSettings,
    now: int,
) -> Recall:
    return render(rank(knowledge, question, vector, settings, now), question)
