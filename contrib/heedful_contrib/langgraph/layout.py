"""How an item is kept as a fact.

The item itself is JSON in the fact's metadata. The fact's text holds only the words that a query
searches. Its key identifies the item, and its tags narrow a search to a namespace.
"""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any

from langgraph.store.base import PutOp, SearchItem, get_text_at_path

import heedful

Namespace = tuple[str, ...]

ITEM = "langgraph.v1"
CREATED = "langgraph.created"
UNINDEXED = "(not indexed)"
_MOST_BYTES = 32_000  # What fits in a fact's text, and in its metadata beside CREATED.
_TAGGED_DEPTH = 8
_LONGEST_TAG = 256


def slot(namespace: Namespace, key: str) -> str:
    """The key of the item's fact. It is a digest, since an item's key may be longer than a fact's."""
    return "langgraph:" + sha256(json.dumps([namespace, key]).encode()).hexdigest()[:32]


def tags(namespace: Namespace) -> list[str]:
    """A tag for each prefix of *namespace*.

    Tags are cut short, so two long namespaces may have the same ones: check the namespace of each match.
    """
    depths = range(min(len(namespace), _TAGGED_DEPTH) + 1)
    return [".".join(("langgraph", *namespace[:depth]))[:_LONGEST_TAG] for depth in depths]


def fields(put: PutOp) -> dict[str, Any]:
    """The arguments of `remember`. They are checked here, so that a batch with a bad value writes nothing."""
    where = f"the value of {put.key!r:.60} in {put.namespace!r:.80}"
    if not isinstance(put.value, Mapping):
        raise heedful.HeedfulError("invalid_argument", f"{where} must be a mapping, such as {{'data': ...}}")
    value = dict(put.value)
    try:
        item = json.dumps([put.namespace, put.key, value], ensure_ascii=False, allow_nan=False)
        size = len(item.encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise heedful.HeedfulError("invalid_argument", f"{where} is not JSON: {error}") from None
    if size > _MOST_BYTES:
        raise heedful.HeedfulError(
            "limit_exceeded", f"{where} takes {size:,} bytes, over the limit of {_MOST_BYTES:,}; split it"
        )
    return {
        "text": clipped(_searchable(value, put)) or UNINDEXED,
        "key": slot(put.namespace, put.key),
        "tags": tags(put.namespace),
        "metadata": {ITEM: item},
    }


def clipped(text: str) -> str:
    """As much of *text* as a fact or a query may hold."""
    return text.encode(errors="replace")[:_MOST_BYTES].decode(errors="ignore").strip()


def item(fact: heedful.Fact) -> SearchItem:
    namespace, key, value = json.loads(fact.metadata[ITEM])
    score = fact.score if isinstance(fact, heedful.Hit) else None
    return SearchItem(tuple(namespace), key, value, created(fact), fact.recorded_at, score)


def created(fact: heedful.Fact) -> datetime:
    return datetime.fromisoformat(fact.metadata[CREATED]) if CREATED in fact.metadata else fact.recorded_at


def _searchable(value: dict[str, Any], put: PutOp) -> str:
    if put.index is None:
        return "; ".join(_leaves(value))
    return "; ".join(text for path in put.index or () for text in get_text_at_path(value, path))


def _leaves(value: object, label: str = "") -> Iterator[str]:
    """Each string, number and boolean in *value*, as "field: value"."""
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, f"{name}: ")
    elif isinstance(value, list | tuple):
        for number, inner in enumerate(value):
            yield from _leaves(inner, "" if number else label)
    elif value is not None:
        yield f"{label}{value}"
