"""The trained part: one network that tags words, and one that says what kind of thing a clause is."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import attrs
import numpy as np

from heedful.notice.classifier import model as classifier
from heedful.notice.classifier.network import Chances, Floats, Network, Rows, softmax
from heedful.text import word_table

# A word's place. A clause may leave out its subject ("and work at Acme"), or that and "am" ("and vegan").
PLACES = ("inside", "start", "start_at_verb", "start_after_be", "filler")
# What a word names. In a correction, "new" is the right value and "old" the wrong one.
NAMES = ("nothing", "person", "organization", "place", "new", "old")
# The kinds of clause that are worth remembering. docs/extractor.md has an example of each kind.
KEPT = ("fact", "rule", "past", "plan", "stay", "change", "end")
KINDS = (*KEPT, "none", "ask", "value", "yes", "fix", "undo", "play", "suppose", "paste")
# A "job" is both an employer and an occupation.
SLOTS = ("none", *classifier.KEYS, "job", "allergy", "diet", "car", "manager", "status")


@attrs.frozen(kw_only=True)
class Encoded:
    """Words as the networks read them. The first column of *rows* is an index into *vectors*."""

    rows: Rows
    vectors: Floats


@attrs.frozen(kw_only=True)
class Model:
    tagger: Network
    judge: Network
    tagger_projection: Floats
    judge_projection: Floats

    def tags(self, words: Encoded) -> tuple[list[int], list[int]]:
        """For each word, an index into PLACES and one into NAMES."""
        scores = self.tagger.each_word(words.rows, words.vectors @ self.tagger_projection)
        return scores[:, : len(PLACES)].argmax(1).tolist(), scores[:, len(PLACES) :].argmax(1).tolist()

    def chances(self, words: Encoded, spans: Sequence[range]) -> tuple[Chances, Chances]:
        """For each span of words, the chance of each of KINDS and of each of SLOTS."""
        # The first word of all is a sentence's edge, which the network expects on both sides.
        clauses = [words.rows.take([0, *span, 0], 0) for span in spans]
        scores = self.judge.each_sentence(clauses, words.vectors @ self.judge_projection)
        return softmax(scores[:, : len(KINDS)]), softmax(scores[:, len(KINDS) :])


def encode(words: Sequence[str]) -> Encoded:
    numbers = {word: number for number, word in enumerate(dict.fromkeys(words))}
    rows = classifier.load().lexicon.rows(words).copy()
    rows[:, 0] = [numbers[word] for word in words]
    return Encoded(rows=rows, vectors=directions(list(numbers)))


def directions(words: Sequence[str]) -> Floats:
    """Each word's vector, of length 1, or zeros if the table cannot spell the word."""
    vectors = word_table.vectors([word.lstrip("'’") for word in words])
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None] + 1e-9
    return vectors


@cache
def load() -> Model:
    with files(__package__).joinpath("weights.npz").open("rb") as file, np.load(file) as arrays:
        tagger, judge = (
            {
                name.removeprefix(job): arrays[name].astype(np.float32)
                for name in arrays
                if name.startswith(job)
            }
            for job in ("tagger.", "judge.")
        )
    return Model(
        tagger=Network(tagger),
        judge=Network(judge),
        tagger_projection=tagger["projection"],
        judge_projection=judge["projection"],
    )
