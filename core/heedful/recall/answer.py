"""The second half of a recall: render a ranking as a block, within the budget."""

from heedful.recall.block import Block
from heedful.recall.question import Question
from heedful.recall.ranking import Ranking
from heedful.recall.values import Recall


def render(ranking: Ranking, question: Question) -> Recall:
    block = Block(budget=question.token_budget, count_tokens=question.count_tokens, style=ranking.lines)
    block.begin("memory")
    block.add_hits(ranking.hits, question.k)
    block.add_edges(ranking.edges)
    return block.recall(cut=ranking.cut)
