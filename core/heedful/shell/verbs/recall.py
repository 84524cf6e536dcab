"""The verbs that rank facts. The embedder, the reranker and a caller's counter run with no lock held."""

import warnings
from collections.abc import Callable
from typing import TypeVar

import attrs
from msgspec.structs import replace
from numpy.typing import ArrayLike

from heedful.errors import HeedfulWarning
from heedful.facts import embedding
from heedful.facts.drafts import given_vector
from heedful.facts.vectors import unit
from heedful.recall import joined_words, reranking
from heedful.recall.answer import render
from heedful.recall.context import collect, compose
from heedful.recall.question import Question
from heedful.recall.ranking import Ranking, rank
from heedful.recall.sources import Search
from heedful.recall.values import Recall
from heedful.shell.setup.zones import Zone
from heedful.shell.sync.session import Session
from heedful.shell.verbs.storing import required_dim
from heedful.state import State

T = TypeVar("T")


def recall(session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
    environment = session.environment

    def look(search: Search) -> Recall | Ranking:
        if vector is not None and search.asks_nothing:  # The memory has no vectors to compare it with.
            return Recall("", [], [], False)
        if question.count_tokens is None and environment.reranker is None:
            return render(rank(search), question)  # It makes only the hits that it shows.
        settings = search.settings
        return rank(search).detached(max(settings.candidates, settings.rerank_candidates, question.k + 1))

    found, degraded = _search(session, question, vector, timezone, look)
    if isinstance(found, Ranking):
        ranking = _reranked(session, question, found)
        found, degraded = render(ranking or found, question), degraded or ranking is None
    return replace(found, degraded=True) if degraded else found


def context(session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
    parts, degraded = _search(session, question, vector, timezone, collect)
    fitting = _reranked(session, question, parts.fitting)
    recalled = compose(attrs.evolve(parts, fitting=fitting or parts.fitting), question)
    return replace(recalled, degraded=degraded or fitting is None)


def _search(
    session: Session,
    question: Question,
    vector: ArrayLike | None,
    timezone: Zone | None,
    look: Callable[[Search], T],
) -> tuple[T, bool]:
    """What *look* finds under the lock, and whether the embedder failed."""
    embedder, degraded = session.environment.embedding, False
    zone = session.environment.zone(timezone)
    direction = None if vector is None else given_vector(vector)
    if direction is None and embedder.enabled and question.query is not None:
        made = embedder.attempt([question.query], required_dim(session), queries=True)
        direction, degraded = (None, True) if made is None else (made[0], False)

    def read(state: State, now: int) -> T:
        knowledge, probe = state.knowledge, None
        if direction is not None:
            embedding.require_length(knowledge, embedder.model, direction)
            if knowledge.space is not None and knowledge.space.dim == len(direction.codes):
                probe = unit(direction)
        asked, settings = joined_words.with_parts(knowledge, question), session.environment.settings.recall
        return look(
            Search(knowledge=knowledge, question=asked, vector=probe, settings=settings, now=now, zone=zone)
        )

    return session.read(read), degraded


def _reranked(session: Session, question: Question, ranking: Ranking) -> Ranking | None:
    """None if the reranker failed. *ranking* is detached."""
    reranker, settings = session.environment.reranker, session.environment.settings.recall
    hits = list(ranking.hits)
    best = hits[: max(settings.rerank_candidates, question.k)]
    if reranker is None or question.query is None or len(best) < 2 or not settings.w_rerank:
        return ranking
    try:
        answer = reranker(question.query, reranking.passages(best))
    except Exception as error:  # A service that is down should not cost the turn its memory.
        message = f"the reranker raised {type(error).__name__}, so the facts keep their own order"
        warnings.warn(message, HeedfulWarning, stacklevel=5)
        return None
    return attrs.evolve(ranking, hits=reranking.reranked(best, answer, settings.w_rerank) + hits[len(best) :])
