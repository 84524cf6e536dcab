"""The terms by which a fact is indexed and a query is matched."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain, count, pairwise
from zlib import crc32

import numpy as np
import Stemmer  # type: ignore[import-not-found]
from numpy.typing import NDArray

from heedful.ports import Documents
from heedful.text.caches import Memo
from heedful.text.compounds import join, other_spellings, without_prefixes
from heedful.text.folding import (
    HAN,
    HANGUL,
    UNSPACED_ALPHABETS,
    begins_in,
    characters,
    grams,
    is_unspaced,
    split,
)
from heedful.text.languages import (
    IRREGULAR,
    STOP_CHARACTERS,
    STOP_WORDS,
    stemmers_by_script,
    stop_words_among,
)
from heedful.text.names import name_key

Halves = NDArray[np.uint64]  # A row for each sketch, with its low bits and its high ones.

STOP_WEIGHT = 0.1  # Every other term of a query weighs more.
ASKS = "?"  # The term of a fact that has a question mark.
_VERSION = 3  # Raise it whenever `Analyzer.read` gives other terms or bits.
_RESPELLED = 0.6  # The weight of another spelling of a query's words.
_START = 5  # So many letters of a long word stand in for its stem, where the right stemmer is not in use.

_PARTICLES = ("in", "on", "over")
_QUESTION_MARKS = frozenset("?？؟")
_CAPITALIZED = re.compile(r"(?<=[\w,] )[A-Z][A-Za-z]+|\b[A-Z]{2,}\b")
_is_han = partial(begins_in, HAN)
_is_hangul = partial(begins_in, HANGUL)
_is_alphabetic = partial(begins_in, UNSPACED_ALPHABETS)


def words(text: str) -> list[str]:
    """The folded, unstemmed words of *text*, with pairs of characters for scripts that have no spaces."""
    return split(text) if text.isascii() else _unaccented(split(text))


def _unaccented(folded: list[str]) -> list[str]:
    found: list[str] = []
    for word in folded:
        if word.isascii():
            found.append(word)
        elif is_unspaced(word):
            found += grams(characters(word), 2) or [word]
        else:
            found.append(name_key(word))
    return found


def sketch(found: Iterable[str]) -> int:
    """128 bits, with one set for each word."""
    bits = 0
    for word in found:
        bits |= 1 << crc32(word.encode()) % 128
    return bits


def halves(sketches: Iterable[int]) -> Halves:
    return np.frombuffer(b"".join([bits.to_bytes(16, "little") for bits in sketches]), "<u8").reshape(-1, 2)


class Analyzer:
    """Turns facts and queries into terms. Threads may share it.

    A word is stemmed by each of *languages* that is written in its script, or else by that
    script's most common language.
    """

    def __init__(self, languages: Sequence[str] = ()) -> None:
        self._stemmers = stemmers_by_script(list(languages), Stemmer.algorithms())
        self._chunks = Memo(self._read_chunk, 2**18)
        self._stems = Memo(self._stems_of, 4096)
        names = ",".join(name for script in sorted(self._stemmers) for name in self._stemmers[script])
        self.fingerprint = (
            f"words {_VERSION}; {names}; stemmer {Stemmer.version()}; unicode {unicodedata.unidata_version}"
        )

    def document(self, text: str, entity: str | None = None) -> list[str]:
        """The terms to index for a fact, repeats included."""
        terms: list[str] = []
        for chunk in (f"{entity} {text}" if entity else text).split():
            terms += self._chunks[chunk][0]
        return terms

    def read(self, texts: Sequence[str], entities: Sequence[str | None]) -> tuple[Documents, Halves]:
        """The `document` of each of many facts, and the `sketch` of its text's words.

        Each distinct chunk is read once, and numpy does the rest.
        """
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        parts = chain.from_iterable(zip(entities, texts, strict=True))
        said = chain.from_iterable(["", *(part or "").split()] for part in parts)
        chunks = np.fromiter(map(numbers.__getitem__, said), np.intp)
        starts = np.flatnonzero(chunks == 0)  # The empty chunk begins each part.
        read = [self._chunks[chunk] for chunk in numbers]
        distinct = Documents.of([terms for terms, _ in read])
        sizes = distinct.lengths[chunks]
        # Where each chunk's terms stand among those of the distinct chunks.
        places = np.repeat(distinct.lengths.cumsum()[chunks] - sizes.cumsum(), sizes)
        places += np.arange(len(places))
        lengths = np.add.reduceat(sizes, starts[::2])
        sketches = np.bitwise_or.reduceat(halves(bits for _, bits in read).take(chunks, axis=0), starts)
        return Documents(distinct.vocabulary, distinct.numbers[places], lengths), sketches[1::2]

    def query(self, text: str) -> dict[str, float]:
        """The weight of each term of a query. Stop words have `STOP_WEIGHT`."""
        found = split(text)
        stop_words = stop_words_among(set(found))
        if stop_words and not (text.islower() or text.isupper() or text.istitle()):
            stop_words -= set(map(str.lower, _CAPITALIZED.findall(text)))  # "songs by The Who"
        # English needs its stems alone. Any other query also asks for the starts of its words.
        english = stop_words <= STOP_WORDS["english"] if stop_words else len(found) < 4
        english = english and all(map(str.isascii, found))
        weights: dict[str, float] = {}
        for word in dict.fromkeys(found):
            if word in stop_words:
                weights.setdefault(self._stems[word][0], STOP_WEIGHT)
            elif english:
                for stem in (stems := self._stems[word]):
                    weights[stem] = max(1 / len(stems), 0.3)
            else:
                for term, weight in _weigh_run(word) if is_unspaced(word) else self._weigh_word(word):
                    weights[term] = max(weight, weights.get(term, 0))
        for word in _respellings(text, found, stop_words):  # They seldom come again, so are not cached.
            weights.setdefault(self._stems_of(word)[0], STOP_WEIGHT if word in stop_words else _RESPELLED)
        return weights

    def _read_chunk(self, chunk: str) -> tuple[tuple[str, ...], int]:
        terms, found = [] if _QUESTION_MARKS.isdisjoint(chunk) else [ASKS], split(chunk)
        for word in found:
            if is_unspaced(word):
                units = characters(word)
                terms += units + grams(units, 2) + (grams(units, 3) if _is_alphabetic(word) else [])
                continue
            terms += (stems := self._stems[word])
            if not word.isascii() and word not in stems:
                terms.append(word)
            if len(stems[0]) > _START + 1 and not word[0].isdigit():
                terms.append(stems[0][:_START])
        for word in other_spellings(chunk):
            terms.append(self._stems[word][0])
        return tuple(terms), sketch(_unaccented(found))

    def _stems_of(self, word: str) -> list[str]:
        if word.isascii():
            return self._stem(word, "LATIN")
        script = unicodedata.name(word[0], "").partition(" ")[0]
        forms = [word, *without_prefixes(word, script)]
        return list(dict.fromkeys(stem for form in forms for stem in self._stem(form, script)))

    def _stem(self, word: str, script: str) -> list[str]:
        stems: list[str] = []
        for language in self._stemmers.get(script, ()):
            form = word
            if language == "english":
                form = word if word.isascii() else name_key(word)
                form = IRREGULAR.get(form, form)
            # A stemmer has state, so none is shared. Making one costs less than using it.
            stem = word if word[0] == "'" else Stemmer.Stemmer(language, 0).stemWord(form) or word
            stem = stem if stem.isascii() else name_key(stem)
            if stem not in stems:
                stems.append(stem)
        return stems or [word]

    def _weigh_word(self, word: str) -> list[tuple[str, float]]:
        """Its stems, its exact spelling and its start."""
        stems = self._stems[word]
        # A stem one letter longer than a start is indexed whole, so that length is asked for too.
        starts = [] if word[0].isdigit() else [stems[0][:_START], stems[0][: _START + 1]]
        weights = dict.fromkeys(starts, 0.3)
        share = 0.7 if len(weights) > 1 else 1.0
        if not word.isascii() and word not in stems:
            # In a short word, an accent often makes another word.
            weights[word], share = (0.7, 0.3) if stems[0].isascii() and len(word) <= _START else (0.3, 0.7)
        weights.update(dict.fromkeys(stems, max(share / len(stems), 0.3)))
        return list(weights.items())


def _respellings(text: str, found: list[str], stop_words: frozenset[str]) -> list[str]:
    """A query's compounds and neighbouring words, joined, as "log in" is in "login"."""
    chunks = [] if found == text.split() else text.split()  # Plain small words are no compounds.
    spellings = [word for chunk in chunks for word in other_spellings(chunk, with_parts=False)]
    return spellings + [
        join(first, second)
        for first, second in pairwise(found)
        if first not in stop_words
        and (second not in stop_words or second in _PARTICLES)
        and not is_unspaced(first)
    ]


def _weigh_run(run: str) -> list[tuple[str, float]]:
    """The pairs of an unspaced run, and those single characters that may be words."""
    units = characters(run)
    if len(units) == 1:
        return [(run, 1.0)]
    if _is_alphabetic(run):
        return [(gram, 0.3) for gram in grams(units, 2) + grams(units, 3)]
    weights = [(pair, 0.5 if STOP_CHARACTERS.isdisjoint(pair) else 0.2) for pair in grams(units, 2)]
    weights += [(unit, STOP_WEIGHT if unit in STOP_CHARACTERS else 0.4) for unit in units if _is_han(unit)]
    if _is_hangul(run):  # A word of one syllable is followed by its particle.
        weights.append((units[0], 0.2))
    return weights
