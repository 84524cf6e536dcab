"""Keeping an erased person from coming back with old words, by digests that are stored with those of turns.

What is said after the erasure is new, and is read like anything else.
"""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

from msgspec.structs import replace

from heedful.facts.drafts import Draft
from heedful.log.codec import digest
from heedful.log.records import Latest, Message, SeenRecord, TurnRecord
from heedful.log.tables import Tables
from heedful.notice.intake.context import CONTEXT_TURNS
from heedful.notice.intake.repeats import Marked
from heedful.notice.intake.turns import given_time
from heedful.text.names import name_key, phrase_keys, without_account
from heedful.text.sentences import refers_back, sentences

_ANYONE = "someone was erased"
_SHORTEST = 12  # In characters. Anyone may say a shorter sentence again.


def record(
    names: Iterable[str],
    parts: Iterable[str],
    words: Iterable[str],
    said: Iterable[tuple[str, str]],
    stated: Iterable[tuple[str | None, str]],
    now: int,
) -> SeenRecord:
    """The digests of a person's *names*, of their *parts*, and of what went.

    What was *said* is pairs of speaker and text, and what was *stated* is pairs of entity and text.
    Those names and parts that are also ordinary *words* count only with a capital.
    """
    ordinary = set(map(name_key, words))

    def key(name: str) -> str:
        longest = _longest(name)
        return _key(longest.title() if longest in ordinary else longest)

    known = {key(part): Latest("", now, alone=False) for part in parts}
    for name in map(without_account, names):
        known[key(name)] = known[_speaker(name)] = Latest("", now, alone=True)
    marks = {mark for actor, text in said for mark in _sentences(actor, text)}
    marks |= {_fact(entity, text) for entity, text in stated}
    return SeenRecord((_ANYONE, *sorted(marks)), known)


def is_old(tables: Tables, message: Message) -> bool:
    """Whether the dated *message* concerns an erased person, and is from before their erasure."""
    erased_at = _erasure(tables, message, surely=True) if tables.seen.has(_ANYONE) else None
    return erased_at is not None and (message.at < erased_at or _went(tables, message))


def is_old_fact(tables: Tables, fact: Draft) -> bool:
    """Whether the *fact* was erased, or names an erased person and dates from before their erasure."""
    if not tables.seen.has(_ANYONE):
        return False
    text = f"{fact.entity or ''}: {fact.text}"
    about = Message(text, fact.entity, "import", None, None, "room", 0, None)
    erased_at = _erasure(tables, about, surely=True)
    if erased_at is not None and fact.valid_from is not None:
        return fact.valid_from < erased_at
    return tables.seen.has(_fact(fact.entity, fact.text))


def sift(
    tables: Tables, history: Sequence[TurnRecord], words: Sequence[str], new: Sequence[Marked]
) -> tuple[list[Marked], set[int]]:
    """Those of the *new* turns that may be read, and the numbers of the turns that no one may be shown.

    An old turn takes with it its reply, and what its speaker goes on to say by a pronoun.
    """
    if not new or not tables.seen.has(_ANYONE):
        return list(new), set()
    fresh, hidden = {each.number: each for each in new}, set[int]()
    last: Message | None = None  # The last turn of a user, if that is hidden.
    for number in range(max(0, new[0].number - 2 * CONTEXT_TURNS), new[-1].number + 1):
        turn, marked = history[number], fresh.get(number)
        said, when = turn.message, given_time(turn.message)
        is_unseen = marked is not None and not tables.seen.has(words[number])
        erased_at = _erasure(tables, said, surely=is_unseen)
        since = digest("since", erased_at, words[number])[:16]
        if erased_at is None or (when is not None and when >= erased_at) or tables.seen.has(since):
            is_hidden = False
        else:
            is_hidden = not is_unseen or when is not None or _went(tables, said)
        if last is not None and not is_hidden:
            is_earlier = not is_unseen or (
                _went(tables, said) if when is None else when < (_erasure(tables, last, surely=False) or 0)
            )
            goes_on = is_earlier and said.actor == last.actor and refers_back(said.text)
            is_hidden = turn.role != "user" or goes_on
        if turn.role == "user":
            last = (last if erased_at is None else said) if is_hidden else None
        if is_hidden:
            hidden.add(number)
        elif marked is not None and (at := _erasure(tables, said, surely=False)) is not None:
            fresh[number] = replace(marked, marks=(*marked.marks, digest("since", at, words[number])[:16]))
    return [each for number, each in fresh.items() if number not in hidden], hidden


def _erasure(tables: Tables, message: Message, *, surely: bool) -> int | None:
    """When someone who says the message, or is named in it, was last erased. *surely* leaves out parts."""
    phrases = {
        *phrase_keys(message.text),
        *map(str.title, map(name_key, re.findall(r"\b[^\Wa-z]\w*", message.text))),
    }
    keys = [*map(_key, phrases), _speaker(without_account(message.actor or ""))]
    found = filter(None, map(tables.seen.latest, keys))
    return max((each.at for each in found if each.alone or not surely), default=None)


def _went(tables: Tables, message: Message) -> bool:
    return any(map(tables.seen.has, _sentences(message.actor or "", message.text)))


def _sentences(actor: str, text: str) -> list[str]:
    keys = (name_key(sentence).rstrip(".!") for sentence in sentences(text))
    return [digest("erased", name_key(actor), key)[:16] for key in keys if len(key) >= _SHORTEST]


def _fact(entity: str | None, text: str) -> str:
    return digest("erased fact", name_key(entity or ""), name_key(text))[:16]


def _longest(name: str) -> str:
    return max(sorted(phrase_keys(name)), key=len, default=name)


def _key(phrase: str) -> str:
    """Short enough to be quick for every phrase of a text, and to fit many names."""
    return f"erased {crc32(phrase.encode()):x}"


def _speaker(name: str) -> str:
    return digest("erased speaker", name_key(name))[:16]
