"""An entity's edges as a small drawing: those that come in on the left, those that go out on the right."""

from difflib import SequenceMatcher

import attrs

import heedful

_MOST_A_SIDE = 8
_ROW = 46


@attrs.frozen
class Spoke:
    name: str
    rel: str
    outgoing: bool
    y: float


@attrs.frozen
class Graph:
    spokes: list[Spoke]
    height: int
    is_whole: bool


def around(name: str, edges: list[heedful.Edge]) -> Graph:
    outgoing = [edge for edge in reversed(edges) if edge.src == name]
    incoming = [edge for edge in reversed(edges) if edge.src != name]
    height = _ROW * min(max(len(outgoing), len(incoming)), _MOST_A_SIDE) + _ROW // 2
    spokes = [
        Spoke(edge.dst if out else edge.src, edge.rel, out, height / 2 + _ROW * (row - (len(side) - 1) / 2))
        for out, side in ((True, outgoing[:_MOST_A_SIDE]), (False, incoming[:_MOST_A_SIDE]))
        for row, edge in enumerate(side)
    ]
    return Graph(spokes, height, len(spokes) == len(edges))


def spelling(name: str, edges: list[heedful.Edge]) -> str:
    """How the memory writes *name*: it is at one end of each of its edges."""
    shared = set.intersection(*({edge.src, edge.dst} for edge in edges)) if edges else {name}
    return max(shared, key=lambda end: SequenceMatcher(None, end.casefold(), name.casefold()).ratio())
