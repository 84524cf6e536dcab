"""An entity's links around it: those that come in on one side, and those that go out on the other."""

from collections.abc import Sequence

import attrs

import heedful


@attrs.frozen
class Graph:
    incoming: list[heedful.Edge]
    outgoing: list[heedful.Edge]


def around(memory: heedful.Memory, name: str, edges: Sequence[heedful.Edge]) -> Graph:
    """*name* is canonical, and an edge may begin at any of its aliases."""
    own = {source for source in {edge.src for edge in edges} if memory.resolve(source) == name}
    return Graph([edge for edge in edges if edge.src not in own], [edge for edge in edges if edge.src in own])
