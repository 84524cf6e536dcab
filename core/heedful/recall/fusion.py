"""The two ways to turn the sources' scores into parts of one score."""

from heedful.recall.scores import Floats, ranks
from heedful.recall.sources import Pool, weights
from heedful.settings import RecallSettings


def fuse(pool: Pool, settings: RecallSettings) -> dict[str, Floats]:
    """What each source adds to the score of each candidate."""
    weight = weights(settings)
    if settings.fusion == "sum":
        return {
            name: scores if weight[name] == 1 else weight[name] * scores
            for name, scores in pool.scores.items()
        }
    return {
        name: weight[name] * (scores > 0) / (settings.rrf_k + ranks(pool.ids, scores))
        for name, scores in pool.scores.items()
    }
