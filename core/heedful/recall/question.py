"""The arguments of a recall, checked."""

from collections.abc import Callable, Iterable, Mapping

import msgspec

from heedful import checks
from heedful.facts.times import PRESENT, Times
from heedful.log.events import EVERYONE

_MOST_NAMES = 1024


class Question(msgspec.Struct, frozen=True, kw_only=True):
    """With *about* None, facts of any entity answer. A *graph_depth* of None means the one in the settings.

    With *turns*, kept turns answer too. *upcoming* keeps only what has yet to begin, and *ahead* admits
    that beside the rest.
    """

    query: str | None = None
    user: str | None = None
    entities: tuple[str, ...] = ()
    about: tuple[str, ...] | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, str] = {}
    upcoming: bool = False
    ahead: bool = False
    shared_only: bool = False
    turns: bool = False
    fill: bool = False
    k: int
    token_budget: int | None
    count_tokens: Callable[[str], int] | None = None
    graph_depth: int | None = None
    explain: bool = False
    times: Times = PRESENT

    @property
    def audience(self) -> str | None:
        """Whose private facts may answer."""
        return EVERYONE if self.shared_only else self.user


def checked_question(
    *,
    query: str | None,
    user: str | None,
    shared_only: bool,
    entities: Iterable[str] | None = None,
    about: Iterable[str] | None = None,
    tags: Iterable[str] | None,
    metadata: Mapping[str, str] | None,
    upcoming: bool = False,
    ahead: bool = False,
    turns: bool,
    fill: bool = False,
    k: int,
    token_budget: int | None,
    count_tokens: Callable[[str], int] | None,
    graph_depth: int | None = None,
    explain: bool,
    times: Times,
) -> Question:
    """A blank *query* becomes None. The *user* and the *times* have been checked by the caller."""
    if count_tokens is not None and not callable(count_tokens):
        raise checks.invalid("count_tokens must be a function from a text to its number of tokens")
    return Question(
        query=None if query is None else checks.text(query, "query", blank=True).strip() or None,
        user=user,
        entities=() if entities is None else checks.names(entities, "entities", _MOST_NAMES),
        about=None if about is None else checks.names(about, "about", _MOST_NAMES) or None,
        tags=() if tags is None else checks.names(tags, "tags"),
        metadata={} if metadata is None else checks.metadata(metadata),
        upcoming=bool(upcoming),
        ahead=ahead,
        shared_only=shared_only,
        turns=bool(turns),
        fill=bool(fill),
        k=checks.whole(k, "k", 1),
        token_budget=None if token_budget is None else checks.whole(token_budget, "token_budget", 0),
        count_tokens=count_tokens,
        graph_depth=None if graph_depth is None else checks.whole(graph_depth, "graph_depth", 0),
        explain=bool(explain),
        times=times,
    )
