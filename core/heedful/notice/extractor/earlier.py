"""What one speaker has said before: the facts that were shown, and the statements of this call."""

from collections import defaultdict, deque
from collections.abc import Iterable

import attrs

from heedful.facts.values import Fact
from heedful.notice.extraction import Statement
from heedful.notice.extractor import clauses, people
from heedful.notice.extractor.drafts import Draft
from heedful.notice.extractor.terms import terms
from heedful.text.names import name_key

_MOST = 16  # Of the statements that share a word or a slot, only the newest are compared.
_LONGEST = 300  # A longer fact says too much for one remark to replace it.


@attrs.define(eq=False, kw_only=True)
class Said:
    source: Fact | Statement
    subject: str  # As `subject_of` gives it.
    terms: dict[str, str]
    slot: str | None
    number: int  # A later one has a higher number.
    is_open: bool = True

    @property
    def reference(self) -> int | Statement:
        return self.source.id if isinstance(self.source, Fact) else self.source


def subject_of(draft: Draft) -> str:
    """The key of its subject's name, or their relation, or nothing for the speaker."""
    if not draft.subject:
        return ""
    return name_key(draft.subject.name or draft.subject.relation or "someone")


class Earlier:
    """Most turns change nothing, so nothing is indexed until a turn looks something up."""

    def __init__(self, speaker: str | None, facts: Iterable[Fact]) -> None:
        self._speaker = name_key(speaker or "")
        self._waiting: list[tuple[Fact | Statement, str | None]] = [
            (fact, fact.key) for fact in facts if self._is_theirs(fact)
        ]
        self._by_term: dict[str, deque[Said]] = defaultdict(lambda: deque(maxlen=_MOST))
        self._by_slot: dict[tuple[str, str], deque[Said]] = defaultdict(lambda: deque(maxlen=_MOST))
        self._unread: list[Said] = []  # Facts whose slot the model has yet to tell.
        self._newest: deque[Said] = deque(maxlen=2 * _MOST)
        self._count = 0
        self._turns: deque[str] = deque(maxlen=3)

    def add(self, statement: Statement, slot: str | None) -> None:
        self._waiting.append((statement, slot))

    def end_turn(self, text: str) -> None:
        self._turns.append(text)

    def sharing(self, stems: Iterable[str]) -> list[Said]:
        """Those that have any of *stems*, newest first."""
        self._index()
        return _newest(said for stem in stems for said in self._by_term.get(stem, ()))

    def filling(self, subject: str, slot: str, *, read: bool) -> list[Said]:
        """Those that fill a slot, newest first. With *read*, facts that were stored with no key count too."""
        self._index()
        if read and self._unread:
            for said, parts in zip(
                self._unread, clauses.read([said.source.text for said in self._unread]), strict=True
            ):
                if len(parts) == 1 and parts[0].slot and parts[0].kept_as in ("fact", "change"):
                    self._file(said, said.slot if said.slot and parts[0].slot != "job" else parts[0].slot)
            self._unread = []
        slots = ("employer", "occupation") if slot == "job" else (slot,)
        return _newest(said for each in slots for said in self._by_slot.get((subject, each), ()))

    def newest(self) -> list[Said]:
        self._index()
        return _newest(self._newest)

    def lately(self) -> list[list[Said]]:
        """What came of each of the speaker's last turns, going back. A fact is traced by its words."""
        found = []
        for text in reversed(self._turns):
            spoken = terms(text[:2000]).keys()
            near = self.sharing(spoken)
            found.append(
                [said for said in near if len(spoken & said.terms) > min(len(spoken), len(said.terms)) / 2]
            )
        return found

    def _is_theirs(self, fact: Fact) -> bool:
        """One speaker does not take back what another said, unless it was said of them."""
        actor = fact.source.actor if fact.source else None
        return not actor or self._speaker in (name_key(actor), name_key(fact.entity or ""))

    def _index(self) -> None:
        for source, slot in self._waiting:
            if len(source.text) > _LONGEST:
                continue
            entity = name_key(source.entity or "")
            subject = entity if entity not in ("", self._speaker) else people.relation_of(source.text) or ""
            self._count += 1
            said = Said(
                source=source, subject=subject, terms=terms(source.text), slot=None, number=self._count
            )
            self._newest.append(said)
            for stem in said.terms:
                self._by_term[stem].append(said)
            if slot:
                self._file(said, slot)
            if isinstance(source, Fact) and slot in (None, "employer"):
                self._unread.append(said)
        self._waiting = []

    def _file(self, said: Said, slot: str) -> None:
        said.slot = slot
        for each in ("employer", "occupation") if slot == "job" else (slot,):
            self._by_slot[said.subject, each].append(said)


def _newest(found: Iterable[Said]) -> list[Said]:
    return sorted({said for said in found if said.is_open}, key=lambda said: -said.number)
