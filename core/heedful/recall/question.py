"""The arguments of a recall, checked."""

from collections.abc import Callable, Iterable

import msgspec

from heedful import checks
from heedful.facts.times import Times

_MOST_NAMES = 1024


class Question(msgspec.Struct, frozen=True):
    """A blank *query* is None. With *about* None, facts of any entity answer."""

    query: str | None
    entities: tuple[str, ...]
    about: tuple[str, ...] | None
    tags: tuple[str, ...]
    k: int
    token_budget: int | None
    count_tokens: Callable[[str], int] | None
    graph_depth: int | None
    explain: bool
    times: Times


def ask(
    query: str | None,
    *,
    entities: Iterable[str] | None,
    about: Iterable[str] | None,
    tags: Iterable[str] | None,
    k: int,
    token_budget: int | None,
    count_tokens: Callable[[str], int] | None,
    graph_depth: int | None,
    explain: bool,
    times: Times,
) -> Question:
    """A *graph_depth* of None takes the setting's."""
    if count_tokens is not None and not callable(count_tokens):
        raise checks.invalid("count_tokens must be a function from a text to its number of tokens")
    return Question(
        None if query is None else checks.text(query, "query", blank=True).strip() or None,
        checks.names(entities, "entities", _MOST_NAMES),
        checks.names(about, "about", _MOST_NAMES) or None,
        checks.names(tags, "tags"),
        checks.whole(k, "k", 1),
        None if token_budget is None else checks.whole(token_budget, "token_budget", 0),
        count_tokens,
        None if graph_depth is None else checks.whole(graph_depth, "graph_depth", 0),
        bool(explain),
        times,
    )
