"""The knowledge graph of the MCP reference memory server, and of its forks."""

from collections.abc import Iterator

from .problems import invalid
from .rows import row_of
from .values import EdgeRow, FactRow, Fields, by_letters, local_time, metadata, required


def is_row(fields: Fields) -> bool:
    """Forks leave out `type`, and add rows of their own, such as a marker on the first line."""
    get = by_letters(fields)
    has_lists = isinstance(fields.get("entities"), list) or isinstance(fields.get("observations"), list)
    return fields.get("type") in ("entity", "relation") or has_lists or get("relation_type") is not None


def meaning(place: str, fields: Fields) -> Iterator[FactRow | EdgeRow]:
    get = by_letters(fields)
    if isinstance(fields.get("entities"), list):  # The whole graph, as the tool `read_graph` returns it.
        yield from _graph(place, fields)
    elif fields.get("type") == "relation" or get("relation_type") is not None:
        ends = {
            "from": get("from") or get("from_entity"),
            "relationType": get("relation_type"),
            "to": get("to") or get("to_entity"),
        }
        yield EdgeRow(place, tuple(required(ends, name) for name in ends))
    else:
        yield from _entity(place, fields, get("entity_type"))


def _graph(place: str, fields: Fields) -> Iterator[FactRow | EdgeRow]:
    for part, type in ("entities", "entity"), ("relations", "relation"):
        rows = fields.get(part, [])
        if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
            raise invalid(f"its {part} are not a list of objects")
        for row in rows:
            yield from meaning(place, row_of(place, row.items()).fields | {"type": type})


def _entity(place: str, fields: Fields, kind: object) -> Iterator[FactRow]:
    observations = fields.get("observations", [])
    if not isinstance(observations, list):
        raise invalid("its observations are not a list")
    about = {"entity": required(fields, "name"), "metadata": metadata(None, {"entity_type": kind})}
    items = [item for item in map(_observation, observations) if str(item["text"] or "").strip()]
    for item in items or [{"text": f"type: {kind or 'entity'}"}]:  # An entity exists only through a fact.
        yield FactRow(place, item | about)


def _observation(value: object) -> Fields:
    if not isinstance(value, dict):
        return {"text": value}
    if "text" not in value and "content" not in value:
        raise invalid(f"an observation has the fields {', '.join(value):.200}, but needs text or content")
    said = value.get("timestamp")
    start = local_time(said) if isinstance(said, str) else None
    return {"text": value.get("text", value.get("content")), "valid_from": start}
