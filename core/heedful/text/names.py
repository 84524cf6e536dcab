"""When two spellings are one name, and where known names stand in a text."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from heedful.text.folding import UNSPACED

# Stored topics are made with these left out of a name, so a change here would undo dismissals.
LEGAL_FORMS = ("inc", "incorporated", "ltd", "limited", "llc", "corp", "corporation", "gmbh", "plc")

_LATIN_ACCENTS = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_STROKED = str.maketrans("øłđħı’", "oldhi'")
_SUFFIX = re.compile(rf"(?<=\S)(?:'s|(?<=s)'|,? (?:{'|'.join(LEGAL_FORMS)})\.?)$")
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# In a script without spaces, a name may begin or end at any character.
_TOKEN = rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]|[{_MARKS}])+[+#]*"  # Slow to compile, so left until needed.
_ASCII_TOKEN = re.compile(r"\w+[+#]*")
_LONGEST_NAME = 16  # In tokens. It keeps the search linear in the text.


def name_key(name: str) -> str:
    """The same for names that differ only in case, Unicode form, Latin accents or spacing."""
    if not name.isascii():
        name = unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", name).casefold())
        name = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", name).translate(_STROKED))
    return " ".join(name.lower().split())


def mention_key(name: str) -> str:
    """Like `name_key`, and also blind to a possessive and to a company's legal form."""
    return _SUFFIX.sub("", _SUFFIX.sub("", name_key(name)))


def phrase_keys(text: str) -> set[str]:
    """The keys of every run of up to three words, any of which may be a name."""
    tokens = _token(text).findall(name_key(text))
    return {" ".join(tokens[at : at + length]) for at in range(len(tokens)) for length in (1, 2, 3)}


def _token(text: str) -> re.Pattern[str]:
    return _ASCII_TOKEN if text.isascii() else re.compile(_TOKEN)


def _path(name: str) -> tuple[str, ...]:
    if name.isascii() and name.isalnum():
        return (name.lower(),)
    return tuple(map(name_key, _token(name).findall(name)))[:_LONGEST_NAME]


class Gazetteer:
    """Finds known names in a text, whatever their case or script."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._names: dict[tuple[str, ...], set[str]] = {}
        self._prefixes: Counter[tuple[str, ...]] = Counter()
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        path = _path(name)
        self._names.setdefault(path, set()).add(name)
        for length in range(1, len(path)):
            self._prefixes[path[:length]] += 1

    def remove(self, name: str) -> None:
        path = _path(name)
        self._names[path].remove(name)
        if not self._names[path]:
            del self._names[path]
        self._prefixes -= Counter(path[:length] for length in range(1, len(path)))

    def find(self, text: str) -> list[tuple[str, int, int]]:
        """Each name with its start and end, left to right. The longest wins where they overlap."""
        if text.isascii() and not self._may_begin(_ASCII_TOKEN.findall(text.lower())):
            return []
        tokens = list(_token(text).finditer(text))
        keys = [name_key(token[0]) for token in tokens]
        found: list[tuple[str, int, int]] = []
        first = 0
        while first < len(keys):
            names, stop = self._longest(keys, first)
            found += [(name, tokens[first].start(), tokens[stop - 1].end()) for name in sorted(names)]
            first = stop
        return found

    def _may_begin(self, keys: list[str]) -> bool:
        starts = list(zip(keys))
        return not (self._names.keys().isdisjoint(starts) and self._prefixes.keys().isdisjoint(starts))

    def _longest(self, keys: list[str], first: int) -> tuple[set[str], int]:
        best: tuple[set[str], int] = set(), first + 1
        for stop in range(first + 1, len(keys) + 1):
            path = tuple(keys[first:stop])
            if path in self._names:
                best = self._names[path], stop
            if path not in self._prefixes:
                break
        return best
