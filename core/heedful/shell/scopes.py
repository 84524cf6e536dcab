"""`Scopes`: a handle that reads several memories of a workspace as one."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from typing import Self

from msgspec.structs import replace
from numpy.typing import ArrayLike

from heedful import checks
from heedful.errors import HeedfulError
from heedful.log.events import EVERYONE
from heedful.recall import merging
from heedful.recall.answer import render
from heedful.recall.context.composing import compose
from heedful.recall.merging import Slot, Yields
from heedful.recall.question import Question
from heedful.recall.values import Hit, Recall
from heedful.shell.memory import Memory
from heedful.shell.setup.zones import Zone
from heedful.shell.sync.pool import Pool
from heedful.shell.sync.session import Session
from heedful.shell.verbs import recall
from heedful.state import State

_MOST_MEMORIES = 256
_NOTHING = Recall("", [], [], False)


class Scopes(Memory):
    """Its `context` and `recall` rank across the memories *names*. Every other verb is the first memory's.

    A memory that does not exist reads as empty. Where two have a value for the same key, the earlier wins.
    In a block, the id of a hit from a later memory begins with that memory's name, as in `acme/f12`.
    """

    def __init__(self, pool: Pool, names: Iterable[str], user: str | None = None) -> None:
        given = checks.names(names, "memories", _MOST_MEMORIES)
        if not given:
            raise checks.invalid("memories must name at least one memory")
        self.names = tuple(dict.fromkeys(map(checks.memory_name, given)))
        self._pool, self._user = pool, user

    @cached_property
    def _session(self) -> Session:  # type: ignore[override]
        """Only a verb that needs the first memory makes it."""
        return self._pool.open(self.name, create=True)

    @property
    def name(self) -> str:
        """The first memory's name."""
        return self.names[0]

    def member(self, name: str) -> Memory:
        """A handle on one of the memories, which acts for the same user.

        Raises:
            HeedfulError: `not_found` if it is not among them, or does not exist.
        """
        if name not in self.names:
            raise HeedfulError(
                "not_found", f"{name!r:.70} is not one of the memories {', '.join(self.names)}"
            )
        return Memory(self._pool.open(name, create=False), self._user)

    def as_user(self, user: str | None) -> "Scopes":
        """As `Memory.as_user`, in all of the memories."""
        return Scopes(self._pool, self.names, self._seeing(user))

    def shared_only(self) -> "Scopes":
        """As `Memory.shared_only`, in all of the memories."""
        return Scopes(self._pool, self.names, EVERYONE)

    def close(self) -> None:
        """Closing twice is harmless."""
        if "_session" in vars(self):
            super().close()

    def __enter__(self) -> Self:
        self._pool.require_open()
        return self

    def __repr__(self) -> str:
        return f"<Scopes {', '.join(self.names)} in {self._pool.store.location}>"

    def _context(self, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
        if not (sessions := self._sessions()):
            return _NOTHING
        answers = {name: recall.offer(each, question, vector, timezone) for name, each in sessions.items()}
        offers = {name: offer for name, (offer, _) in answers.items()}
        yields = _yielding(
            sessions, {name: merging.hits_in(offer) for name, offer in offers.items()}, question
        )
        block = compose(merging.offers(offers, self.name, yields), question)
        return replace(block, degraded=any(degraded for _, degraded in answers.values()))

    def _recall(self, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
        if not (sessions := self._sessions()):
            return _NOTHING
        answers = {name: recall.ranked(each, question, vector, timezone) for name, each in sessions.items()}
        ranked = {name: ranking for name, (ranking, _) in answers.items()}
        yields = _yielding(sessions, {name: list(ranking.hits) for name, ranking in ranked.items()}, question)
        block = render(merging.ranking(ranked, self.name, yields), question)
        return replace(block, degraded=any(degraded for _, degraded in answers.values()))

    def _sessions(self) -> dict[str, Session]:
        sessions = {}
        for name in self.names:
            try:
                sessions[name] = self._pool.open(name, create=False, at_once=True)
            except HeedfulError as error:
                if error.code != "not_found":
                    raise
        return sessions


def _yielding(sessions: Mapping[str, Session], hits: Mapping[str, list[Hit]], question: Question) -> Yields:
    """Asks each memory which keys of the later ones' hits it holds, since its own value may be no hit."""
    later = [hit for found in list(hits.values())[1:] for hit in found]
    slots = {slot for hit in later if (slot := merging.slot_of(hit, question.user))}
    holders: dict[Slot, str] = {}
    for name, session in sessions.items():
        if unheld := slots - holders.keys():
            holders |= dict.fromkeys(session.peek(partial(_filled, unheld, question)), name)
    return merging.yielding(hits, holders, question.user)


def _filled(slots: set[Slot], question: Question, state: State, now: int) -> set[Slot]:
    knowledge = state.knowledge
    live = knowledge.facts.audience.limit(knowledge.facts.mask(question.times, now), question.audience)
    return merging.filled(knowledge, slots, question.user, live)
