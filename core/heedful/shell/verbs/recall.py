"""The verbs that rank facts. The embedder, the reranker and a caller's counter run with no lock held."""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import attrs
from msgspec.structs import replace
from numpy.typing import ArrayLike

from heedful import checks
from heedful.checks import invalid
from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts import embedding
from heedful.facts.drafts import given_vector
from heedful.facts.encodings import clipped
from heedful.facts.vectors import unit
from heedful.notice.intake.shapes import read_turn
from heedful.recall import joined_words, reranking
from heedful.recall.answer import render
from heedful.recall.question import Question
from heedful.recall.ranking import Ranking, rank
from heedful.recall.search import Search
from heedful.recall.values import Hit, Recall
from heedful.shell.late import Late
from heedful.shell.setup.zones import Zone
from heedful.shell.sync.session import Session
from heedful.shell.verbs.storing import required_dim
from heedful.state import State

if TYPE_CHECKING:
    from heedful.recall.context import composing, gathering
    from heedful.shell.verbs import encoding
else:
    encoding = Late("heedful.shell.verbs.encoding")
    composing, gathering = Late("heedful.recall.context.composing"), Late("heedful.recall.context.gathering")

T = TypeVar("T")
_LONGEST_QUERY = 3000  # In characters.


def recall(session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
    if question.count_tokens is None and session.environment.reranker is None:
        # Under the lock, it makes only the hits that it shows.
        block, degraded = _ranking(session, question, vector, timezone, lambda found: render(found, question))
    else:
        found, degraded = ranked(session, question, vector, timezone)
        block = render(found, question)
    return replace(block, degraded=True) if degraded else block


def ranked(
    session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None
) -> tuple[Ranking, bool]:
    """The best hits, which need no lock, and whether the embedder or the reranker failed."""
    settings = session.environment.settings.recall
    most = max(settings.candidates, settings.rerank_candidates, question.k + 1)
    found, degraded = _ranking(session, question, vector, timezone, lambda found: found.detached(most))
    hits = _reranked(session, question, list(found.hits))
    return replace(found, hits=hits or found.hits), degraded or hits is None


def _ranking(
    session: Session,
    question: Question,
    vector: ArrayLike | None,
    timezone: Zone | None,
    use: Callable[[Ranking], T],
) -> tuple[T, bool]:
    def look(search: Search) -> T:
        if vector is not None and search.asks_nothing:  # The memory has no vectors to compare it with.
            return use(replace(rank(search), hits=(), edges=(), cut=False))
        return use(rank(search))

    settings = session.environment.settings.recall
    by_meaning = question.turns and settings.fusion == "learned" and settings.w_vec > 0
    encodes = by_meaning and session.read(
        lambda state, _: bool(state.knowledge.encodings.stored.held.values.any())
    )
    return _search(session, question, vector, timezone, look, encodes=encodes)


def context(session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
    offered, degraded = offer(session, question, vector, timezone)
    return replace(composing.compose({"": offered}, question), degraded=degraded)


def offer(
    session: Session, question: Question, vector: ArrayLike | None, timezone: Zone | None
) -> tuple["gathering.Offer", bool]:
    """What one memory offers for a block, and whether the embedder or the reranker failed."""
    environment = session.environment
    spare = 0 if environment.reranker is None else environment.settings.recall.rerank_candidates
    offered, degraded = _search(
        session, question, vector, timezone, lambda search: gathering.gather(search, spare), encodes=True
    )
    entries = {entry[0].hit.id: entry for entry in offered.fitting}
    hits = _reranked(session, question, [entry[0].hit for entry in offered.fitting]) if spare else []
    if hits:
        fitting = [(replace(entries[hit.id][0], hit=hit), *entries[hit.id][1:]) for hit in hits]
        offered = attrs.evolve(offered, fitting=fitting)
    return offered, degraded or hits is None


def asked_by(message: object) -> str | None:
    """The query in anything that `notice_turns` takes. A long text has its request at one end."""
    if message is None:
        return None
    is_content = isinstance(message, str | list)
    try:
        text = read_turn({"role": "user", "content": message} if is_content else message)["content"]
    except HeedfulError as error:
        raise invalid(f"query must be text or a message: {error}") from None
    return clipped(checks.text(text, "query", checks.MAX_ACTIVITY_BYTES, blank=True), _LONGEST_QUERY)


def _search(
    session: Session,
    question: Question,
    vector: ArrayLike | None,
    timezone: Zone | None,
    look: Callable[[Search], T],
    *,
    encodes: bool = False,
) -> tuple[T, bool]:
    """What *look* finds under the lock, and whether the embedder failed."""
    embedder, degraded = session.environment.embedding, False
    zone = session.environment.zone(timezone)
    direction = None if vector is None else given_vector(vector)
    if direction is None and embedder.enabled and question.query is not None:
        made = embedder.attempt([question.query], required_dim(session), queries=True)
        direction, degraded = (None, True) if made is None else (made[0], False)

    encoded = (
        session.environment.encoder.vectors([clipped(question.query)])[0]
        if encodes and question.query
        else None
    )

    def read(state: State, now: int) -> T:
        knowledge, probe = state.knowledge, None
        if direction is not None:
            embedding.require_length(knowledge, embedder.model, direction)
            if knowledge.space is not None and knowledge.space.dim == len(direction.codes):
                probe = unit(direction)
        asked, settings = joined_words.with_parts(knowledge, question), session.environment.settings.recall
        return look(
            Search(
                knowledge=knowledge,
                tables=state.tables,
                question=asked,
                vector=probe,
                encoded=encoded,
                settings=settings,
                now=now,
                zone=zone,
            )
        )

    return encoding.read(session, read) if encodes else session.read(read), degraded


def _reranked(session: Session, question: Question, hits: list[Hit]) -> list[Hit] | None:
    """None if the reranker failed."""
    reranker, settings = session.environment.reranker, session.environment.settings.recall
    best = hits[: max(settings.rerank_candidates, question.k)]
    if reranker is None or question.query is None or len(best) < 2 or not settings.w_rerank:
        return hits
    try:
        answer = reranker(question.query, reranking.passages(best))
    except Exception as error:  # A service that is down should not cost the turn its memory.
        message = f"the reranker raised {type(error).__name__}, so the facts keep their own order"
        warnings.warn(message, HeedfulWarning, stacklevel=7)
        return None
    return reranking.reranked(best, answer, settings.w_rerank) + hits[len(best) :]
