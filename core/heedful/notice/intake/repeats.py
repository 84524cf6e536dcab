"""Telling new turns from those that were handed in before, by digests that outlast their text.

The digests are stored, so what goes into them never changes.
"""

from bisect import bisect_left
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from heedful.facts.times import HOUR
from heedful.log.codec import digest
from heedful.log.events import Event
from heedful.log.records import Latest, SeenRecord, TurnRecord
from heedful.log.tables import Tables
from heedful.notice.intake.turns import UNDATED, given_time, undated
from heedful.text.names import without_account

_MARKS_IN_A_RECORD = 4096
_WORTH_MERGING = 32
_LONGEST_ANSWER = 6  # In words. So short a turn means nothing without the question before it.
_MOST_TIMES = 2**20  # That one speaker says the very same in one thread.
_RETRIED_WITHIN = HOUR
_UPGRADE = "all times are read"  # From when, since format 2 read only those under `at`.


class Marked(msgspec.Struct, frozen=True, gc=False):
    """The turn of this *number* in a call. It is new unless all of its *marks* have been seen.

    *words* is its own digest, and *pair* joins that to the digest of the user's turn before it.
    A turn with a time is also known *anywhere*, since an export's thread may be only its file's name.
    """

    number: int
    turn: TurnRecord
    words: str
    marks: tuple[str, ...]
    pair: str | None = None
    anywhere: str | None = None

    def is_new(self, tables: Tables) -> bool:
        seen = tables.seen.marks
        return not (seen.issuperset(self.marks) or self.anywhere in seen)


def words_of(turn: TurnRecord) -> str:
    """A turn is known by its id and words or, with no id, by its time and words."""
    message = turn.message
    id = message.source_id
    when = None if id is not None or message.at == UNDATED else message.at
    return digest(message.thread, turn.role, message.actor, id, when, message.text)[:16]


def speaker_of(turn: TurnRecord) -> str:
    return _mark("speaker", turn.message.thread, turn.message.actor, turn.message.owner is None)


def new_turns(
    tables: Tables, turns: Sequence[TurnRecord], words: Sequence[str], before: TurnRecord | None, now: int
) -> list[Marked]:
    """The *turns* of a call that are to be read. *before* is the thread's last turn, if they follow it."""
    marked = _marked(turns, words, before)
    spoken = [each for each in marked if each.turn.role == "user"]
    again = _said_again(tables, spoken, now)
    new = {each.marks: each for each in reversed(marked) if each.is_new(tables)}  # One may stand twice.
    old = _seen_undated(tables, turns, before, now) if new else set()
    unseen = (each for each in new.values() if each.number not in old)
    return sorted([*unseen, *again], key=lambda each: each.number)


def seen_record(tables: Tables, new: Sequence[Marked], *, alone: bool, now: int) -> SeenRecord:
    """*alone* says that the call had no other turn of a user."""
    marks = dict.fromkeys(mark for each in new for mark in (*each.marks, each.pair, each.anywhere) if mark)
    spoken = [each for each in new if each.turn.role == "user" and is_bare(each.turn)]
    latest = {speaker_of(each.turn): Latest(each.words, now, alone) for each in spoken}
    if tables.seen.latest(_UPGRADE) is None:
        latest[_UPGRADE] = Latest("", _upgraded_at(tables, now), alone=False)
    return SeenRecord(tuple(marks), latest)


def is_bare(turn: TurnRecord) -> bool:
    """Whether it has neither an id nor a time, so that only its place tells it from a repeat."""
    return turn.message.source_id is None and given_time(turn.message) is None


def is_first_said(tables: Tables, turn: TurnRecord) -> bool:
    """Whether its speaker has surely said nothing in its thread. Only bare turns that are read tell that."""
    is_told = turn.role == "user" and is_bare(turn) and not tables.opt_outs.next_id
    return is_told and tables.seen.latest(speaker_of(turn)) is None


def merged(tables: Tables, now: int) -> list[Event]:
    """Join many small records into one, since every sweep must list each record that it keeps."""
    ids: list[int] = []
    marks: list[str] = []
    latest: dict[str, Latest] = {}
    for id, row in tables.seen.in_order():
        if len(row.marks) + len(row.latest) < _MARKS_IN_A_RECORD // 2:
            if len(marks) + len(latest) >= _MARKS_IN_A_RECORD:
                break
            ids.append(id)
            marks += row.marks
            latest |= {key: each for key, each in row.latest.items() if tables.seen.latest(key) == each}
    if len(ids) < _WORTH_MERGING:
        return []
    whole = tables.seen.put_event(ids[-1], SeenRecord(tuple(marks), latest), now)
    return [whole, *(tables.seen.drop_event(id, now) for id in ids[:-1])]


def _marked(turns: Sequence[TurnRecord], words: Sequence[str], before: TurnRecord | None) -> list[Marked]:
    """A turn with no id is the nth with its words in the history.

    The mark does not rest on its neighbours, since callers trim and rewrite their history. Only a
    short answer is also known by its question.
    """
    counts: dict[str, int] = {}
    found, last = [], None

    def nth(mark: str) -> str:
        count = counts[mark] = counts.get(mark, 0) + 1
        return _nth(mark, count)

    for number, (turn, own) in enumerate(zip(turns, words, strict=True)):
        message, pair, anywhere = turn.message, None, None
        marks: tuple[str, ...] = (nth(own) if message.source_id is None else own,)
        if message.at != UNDATED:
            anywhere = nth(_in_any_thread(turn, before))
        elif turn.role == "user" and message.source_id is None:
            if before is not None and _answers(turn, before):
                marks += (_mark(own, _question(before.message.text)),)
            pair, last = last and last[:8] + own[:8], own
        found.append(Marked(number, turn, own, marks, pair, anywhere))
        before = turn
    return found


def _seen_undated(
    tables: Tables, turns: Sequence[TurnRecord], before: TurnRecord | None, now: int
) -> set[int]:
    """The numbers of the turns that format 2 took in without their time, as it did not read a `timestamp`."""
    upgrade = _upgraded_at(tables, now)
    early = {
        number
        for number, turn in enumerate(turns if upgrade else ())
        if turn.message.source_id is None and turn.message.at < upgrade
    }
    if not early:
        return set()
    bare = [replace(turn, message=undated(turn.message)) for turn in turns]
    marked = _marked(bare, list(map(words_of, bare)), before)
    return {number for number in early if not marked[number].is_new(tables)}


def _upgraded_at(tables: Tables, now: int) -> int:
    """When this format first took in a turn, or 0 if the memory had none before."""
    if (upgrade := tables.seen.latest(_UPGRADE)) is not None:
        return upgrade.at
    return now if tables.seen.next_id else 0


def _in_any_thread(turn: TurnRecord, before: TurnRecord | None) -> str:
    """Who said what at what time, and to which question. It holds when a namesake changes their name."""
    message = turn.message
    asked = _question(before.message.text) if before is not None and _answers(turn, before) else None
    speaker = message.actor and without_account(message.actor)
    return _mark("anywhere", turn.role, speaker, message.source_id, message.at, message.text, asked)


def _said_again(tables: Tables, spoken: Sequence[Marked], now: int) -> list[Marked]:
    """The users' turns whose words were seen before, but which come after their speaker's latest."""
    if len(spoken) == 1:
        [only] = spoken
        latest = tables.seen.latest(speaker_of(only.turn))
        if latest is None or not is_bare(only.turn) or only.is_new(tables):
            return []
        is_last, is_late = latest.mark == only.words, now - latest.at > _RETRIED_WITHIN
        # A caller that sends histories may be sending the first or the last of one again.
        counts = (is_late or not is_last) if latest.alone else (is_late and not is_last)
        is_sure = latest.alone and is_late and not is_last
        return [_once_more(tables, only, repeat=not is_sure)] if counts else []
    again: list[Marked] = []
    for each in reversed(spoken):
        latest = tables.seen.latest(speaker_of(each.turn))
        if latest is None or not is_bare(each.turn):
            return []
        if latest.mark == each.words and not each.is_new(tables):
            return again
        if not each.is_new(tables):
            if each.pair is None or tables.seen.has(each.pair):
                return []
            again.append(_once_more(tables, each, repeat=False))
    return []


def _once_more(tables: Tables, marked: Marked, *, repeat: bool) -> Marked:
    counts = range(1, _MOST_TIMES)
    count = 1 + bisect_left(counts, True, key=lambda count: not tables.seen.has(_nth(marked.words, count)))
    return replace(marked, turn=replace(marked.turn, repeat=repeat), marks=(_nth(marked.words, count),))


def _nth(words: str, count: int) -> str:
    return words if count == 1 else digest(words, count)[:16]


def _answers(turn: TurnRecord, before: TurnRecord) -> bool:
    if not _question(before.message.text):
        return False
    return (before.role, before.message.actor) != (turn.role, turn.message.actor) and _is_short(turn)


def _is_short(turn: TurnRecord) -> bool:
    return len(turn.message.text.split(maxsplit=_LONGEST_ANSWER)) <= _LONGEST_ANSWER


def _question(text: str) -> str:
    """The end of a turn that asks something. A held turn has lost its beginning, if it was long."""
    return text[-200:] if "?" in text[-200:] else ""


def _mark(*parts: object) -> str:
    return digest(*parts)[:16]
