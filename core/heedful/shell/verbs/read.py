"""The verbs that read facts and edges."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace
from numpy.typing import ArrayLike

from heedful import checks
from heedful.changes import Change, changes_of
from heedful.facts import embedding, listing
from heedful.facts.drafts import given_vector
from heedful.facts.times import When, asked
from heedful.facts.values import Edge, Fact, Page
from heedful.facts.vectors import unit
from heedful.log import codec
from heedful.ports import Entry
from heedful.recall.answer import answer
from heedful.recall.question import ask
from heedful.recall.values import Recall
from heedful.shell.verbs.storing import Handle
from heedful.state import State
from heedful.stats import Stats, count
from heedful.text.names import name_key

_PAGE = 1024


class Asking(Handle):
    def recall(
        self,
        query: str | None = None,
        *,
        entities: Iterable[str] | None = None,
        about: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        k: int = 8,
        token_budget: int | None = 512,
        count_tokens: Callable[[str], int] | None = None,
        graph_depth: int | None = None,
        vector: ArrayLike | None = None,
        explain: bool = False,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
    ) -> Recall:
        """The *k* best facts, and a block of them that fits *token_budget*.

        *entities* anchor the graph. *about*, *tags* and the times filter before anything is ranked.
        """
        question = ask(
            query,
            entities=entities,
            about=about,
            tags=tags,
            k=k,
            token_budget=token_budget,
            count_tokens=count_tokens,
            graph_depth=graph_depth,
            explain=explain,
            times=asked(valid_at, known_at, as_of, recorded_between, closed),
        )
        embedder, degraded = self._environment.embedding, False
        direction = None if vector is None else given_vector(vector)
        if direction is None and embedder.enabled and question.query is not None:
            made = embedder.attempt([question.query], self._required_dim())
            direction, degraded = (None, True) if made is None else (made[0], False)

        def look(state: State, now: int) -> Recall:
            knowledge, probe = state.knowledge, None
            if direction is not None:
                embedding.require_length(knowledge, embedder.model, direction)
                comparable = knowledge.space is not None and knowledge.space.dim == len(direction.codes)
                probe = unit(direction) if comparable else None
                if probe is None and not (question.query or question.entities):
                    return Recall("", [], [], False)
            return answer(knowledge, question, probe, self._environment.settings.recall, now)

        recalled = self._session.read(look)
        return replace(recalled, degraded=True) if degraded else recalled

    def get(self, id: int) -> Fact | None:
        """The fact, unless it is unknown or forgotten."""
        id = checks.whole(id, "id")
        return self._session.read(
            lambda state, _: state.knowledge.facts.fact(id) if id in state.knowledge.facts else None
        )

    def tags_of(self, id: int) -> list[str]:
        """The fact's tags, in their order."""
        fact = self.get(id)
        return [] if fact is None else list(fact.tags)

    def history(self, id: int) -> list[Fact]:
        """Every version of the fact that is not forgotten, oldest first."""
        id = checks.whole(id, "id")

        def look(state: State, _: int) -> list[Fact]:
            facts = state.knowledge.facts
            return [facts.fact(version) for version in facts.chain(id) if version in facts]

        return self._session.read(look)

    def facts(
        self,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
    ) -> list[Fact]:
        """Every fact that matches, by id."""
        filters = (
            checks.optional_name(entity, "entity"),
            checks.optional_name(key, "key"),
            checks.optional_name(thread, "thread"),
            checks.names(tags, "tags"),
            asked(valid_at, known_at, as_of, recorded_between, closed),
        )
        return self._session.read(lambda state, now: listing.matching(state.knowledge, *filters, now))

    def edges(
        self,
        *,
        entity: str | None = None,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
    ) -> list[Edge]:
        """Every edge that matches, with *entity* at either end, by id."""
        name, times = (
            checks.optional_name(entity, "entity"),
            asked(valid_at, known_at, as_of, recorded_between, closed),
        )
        return self._session.read(lambda state, now: listing.edges(state.knowledge, name, times, now))

    def entities(self) -> list[str]:
        """The entities of all facts and edges that are not forgotten, in alphabetical order."""
        return self._session.read(lambda state, _: sorted(state.knowledge.entities.numbers, key=name_key))

    def tags(self) -> list[str]:
        """The tags of all facts that are not forgotten, sorted."""
        return self._session.read(lambda state, _: sorted(state.knowledge.facts.tags.numbers))

    def stats(self) -> Stats:
        """The memory in numbers."""
        return self._session.read(count)

    def export_page(self, cursor: int | None = None, size: int = 128) -> Page:
        """The next *size* open facts. Begin with no *cursor*, and go on with each page's `next_cursor`."""
        start = 0 if cursor is None else checks.whole(cursor, "cursor", 0)
        size = checks.whole(size, "size", 1)
        return self._session.read(lambda state, now: listing.open_page(state.knowledge, start, size, now))

    def export(self) -> Iterator[Fact]:
        """Every open fact, by id, a page at a time. On a pinned handle they are all of one generation."""

        def stream(page: Page) -> Iterator[Fact]:
            yield from page.facts
            while page.next_cursor is not None:
                page = self.export_page(page.next_cursor, _PAGE)
                yield from page.facts

        return stream(self.export_page(None, _PAGE))

    def export_edges(self) -> Iterator[Edge]:
        """Every open edge, by id."""
        return iter(self._session.read(lambda state, now: listing.open_edges(state.knowledge, now)))

    def changes(self, after: int = 0) -> Iterator[Change]:
        """What has happened since the generation *after*, oldest first."""
        after = checks.whole(after, "after", 0)
        through = self._session.read(lambda state, _: state.ledger.position)
        if after > through and after > self._session.replica.current_head().position:
            raise checks.invalid(
                f"this memory has not reached generation {after}; if it was loaded or migrated, "
                "its generations began anew, so read it again from 0"
            )

        def of(page: Iterable[Entry]) -> list[Change]:
            events = [codec.decode_entry(entry) for entry in page]
            return self._session.read(
                lambda state, _: [each for event in events for each in changes_of(state, event)]
            )

        return (change for page in self._session.replica.pages(after, through, _PAGE) for change in of(page))
