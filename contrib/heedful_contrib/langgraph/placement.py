"""Which memory holds a namespace: the only one, or in a workspace that of the namespace's user."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import attrs

import heedful
from heedful_contrib.langgraph.layout import Namespace

USER = "{user}"
USUAL_NAMESPACES = (("users", USER), ("user", USER), ("memories", USER), (USER,))
SHARED = "langgraph"


@attrs.frozen
class OneMemory:
    memory: heedful.Memory

    def holding(self, namespace: Namespace, *, create: bool = False) -> heedful.Memory | None:
        return self.memory

    def under(self, prefix: Namespace) -> Iterator[heedful.Memory]:
        yield self.memory


def _patterns(given: Sequence[Namespace]) -> tuple[Namespace, ...]:
    if not all(isinstance(each, tuple | list) and each.count(USER) == 1 for each in given):
        raise heedful.HeedfulError(
            "invalid_argument", f'each of user_namespaces must be a tuple with one "{USER}" in it'
        )
    return tuple(map(tuple, given))


@attrs.frozen
class MemoryForEachUser:
    """The first of *patterns* that a namespace begins with names its user. With none, it is in `SHARED`."""

    workspace: heedful.Workspace
    patterns: tuple[Namespace, ...] = attrs.field(converter=_patterns)

    def holding(self, namespace: Namespace, *, create: bool = False) -> heedful.Memory | None:
        for pattern in self.patterns:
            if len(namespace) >= len(pattern) and _agree(pattern, namespace):
                if (user := namespace[pattern.index(USER)]).strip():
                    return _if_there(partial(self.workspace.for_user, user, create))
                break  # A blank label names no user.
        return _if_there(partial(self.workspace.open, SHARED, create))

    def under(self, prefix: Namespace) -> Iterator[heedful.Memory]:
        """The memories that may hold a namespace under *prefix*: all of them, if it stops short of a user."""
        first = next((pattern for pattern in self.patterns if _agree(pattern, prefix)), ())
        if len(prefix) >= len(first):
            yield from filter(None, [self.holding(prefix)])
            return
        for name in self.workspace.list():
            if name == SHARED or name.startswith("user-"):
                yield from filter(None, [_if_there(partial(self.workspace.open, name, False))])


def _agree(pattern: Namespace, namespace: Namespace) -> bool:
    """As far as the shorter of the two goes."""
    return all(wanted in (USER, label) for wanted, label in zip(pattern, namespace, strict=False))


def _if_there(open: Callable[[], heedful.Memory]) -> heedful.Memory | None:
    try:
        return open()
    except heedful.HeedfulError as error:
        if error.code != "not_found":
            raise
        return None
