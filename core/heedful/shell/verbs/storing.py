"""What every kind of verb stands on."""

from collections.abc import Callable, Sequence

from heedful.facts import embedding, similar
from heedful.facts.drafts import Draft
from heedful.facts.values import Remembered, Similar
from heedful.log.events import Event
from heedful.ports import Vector
from heedful.shell.sync.session import Request, Session
from heedful.state import State

_Decide = Callable[[State, int], list[Event] | int]


class Handle:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._environment = session.environment

    def _store_facts(
        self, drafts: Sequence[Draft], decide: _Decide, request: Request | None
    ) -> tuple[int, bool]:
        """Embed *drafts*, then commit them as *decide* says, unless it gives the id that they already have.

        Return the first id, and whether the embedder failed.
        """
        self._session.require_writable()
        model = self._environment.embedding.model
        vectors, degraded = self._vectors(drafts, request)

        def with_vectors(state: State, now: int) -> tuple[list[Event], tuple[int, bool]]:
            events, first = decide(state, now), len(state.knowledge.facts)
            if isinstance(events, int):
                return [], (events, False)
            by_id = {first + number: vector for number, vector in vectors.items()}
            return events + embedding.attach(state.knowledge, model, by_id), (first, degraded)

        first, degraded = self._session.write(with_vectors, request)
        return first, degraded

    def _store_fact(self, draft: Draft, decide: _Decide, request: Request | None) -> Remembered:
        id, degraded = self._store_facts([draft], decide, request)
        return Remembered(id, self._similar(id), degraded)

    def _similar(self, id: int) -> list[Similar]:
        return self._session.peek(lambda state, _: similar.to_fact(state.knowledge, id))

    def _vectors(self, drafts: Sequence[Draft], request: Request | None) -> tuple[dict[int, Vector], bool]:
        vectors = {number: draft.vector for number, draft in enumerate(drafts) if draft.vector is not None}
        embedder = self._environment.embedding
        if not embedder.enabled or len(vectors) == len(drafts):
            return vectors, False
        if self._session.was_done(request):
            return vectors, False
        wanting = [number for number in range(len(drafts)) if number not in vectors]
        made = embedder.attempt([drafts[number].text for number in wanting], self._required_dim())
        return (vectors, True) if made is None else (vectors | dict(zip(wanting, made, strict=True)), False)

    def _required_dim(self) -> int | None:
        model = self._environment.embedding.model
        return self._session.read(lambda state, _: embedding.required_dim(state.knowledge, model))
