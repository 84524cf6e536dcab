"""Rebuilds the extractor's weights: python -m contrib.training.extractor.train DATA"""

import argparse
import re
from pathlib import Path

import numpy as np

from contrib.training import phrasebook
from contrib.training.extractor import composing
from contrib.training.extractor.composing import Composer, Line
from contrib.training.learning import Learner, read_rows
from heedful.notice.classifier import model as classifier
from heedful.notice.classifier.network import softmax
from heedful.notice.extractor import model, quotations
from heedful.notice.extractor.model import KEPT, KINDS, NAMES, PLACES, SLOTS

COLUMNS = (0, 2, 4, 5)  # A word's vector, shape, dictionary entry and ending.
SCALE = 16  # It makes each number in a vector of length 1 about 1.
MARKUP = re.compile(r"RT |@\w+:?|http\S+|#\w+")
SPEAKER = re.compile(r"(?i)\b(?:i|im|ive|my|we|our|me|s?he|her|his)\b")
NOTHING = Line("", ("none", "ask", "value", "yes", "paste"), ("none",))


class TwoHeads(Learner):
    """Its scores are two choices side by side. A label marks each answer that is acceptable."""

    def __init__(self, vectors, sizes, **shape):
        super().__init__({0: vectors * SCALE}, COLUMNS, outputs=sum(sizes), **shape)
        self._split = sizes[0]

    def error(self, scores, labels):
        errors = []
        for part in slice(self._split), slice(self._split, None):
            chances = softmax(scores[:, part])
            wanted = chances * labels[:, part] + 1e-30
            errors.append(chances - 0.97 * wanted / wanted.sum(1, keepdims=True) - 0.03 / chances.shape[1])
        return np.hstack(errors).astype(np.float32)

    def export(self):
        weights = dict(self.weights)
        return {"projection": weights.pop("table0") * SCALE} | weights


class Vocabulary:
    """Numbers the words of all examples, so that their vectors are looked up once."""

    def __init__(self):
        self._numbers, self._lexicon = {}, classifier.load().lexicon

    def rows(self, words):
        rows = self._lexicon.rows(words).copy()
        rows[:, 0] = [self._numbers.setdefault(word, len(self._numbers)) for word in words]
        return rows

    def vectors(self):
        return model.directions(list(self._numbers))


def borrowed():
    """The classifier's sentences, whose labels are coarser."""
    found = []
    for label, text in phrasebook.read("remember-train"):
        if label in ("request", "other", "none") and not text.startswith("{Our|"):
            found.append(Line(text.rstrip(".?!"), (*NOTHING.kinds, "suppose", "play"), SLOTS))
        elif label != "none":
            found.append(Line(text.rstrip("."), KEPT, SLOTS))
    return found


def public_negatives(data):
    """Sentences by real people that tell nothing lasting: requests, and remarks with no speaker in them."""
    emails = read_rows(data / "email_intent/train.jsonl")
    tweets = read_rows(data / "wnut17/train.jsonl")
    posts = read_rows(data / "offmychest/dev.jsonl")
    texts = [row["text"] for row in emails if row["task"]] * 2
    texts += [row["text"] for row in posts if not row["personal"] and not SPEAKER.search(row["text"])]
    texts += [MARKUP.sub("", row["text"]) for row in tweets[::3] if not SPEAKER.search(row["text"])]
    read = map(quotations.read, texts)
    return [text.words[each.first : each.stop] for text in read for each in text.sentences]


def first_names(data):
    people = [each for row in read_rows(data / "btc/train.jsonl") for each in row["entities"]]
    names = {each["text"].split()[0] for each in people if each["type"] == "person" and " " in each["text"]}
    return sorted(name for name in names if name.isalpha() and name.istitle() and len(name) > 2)


def label(line):
    return np.array([kind in line.kinds for kind in KINDS] + [slot in line.slots for slot in SLOTS])


def train_tagger(composer, rounds):
    vocabulary, places, names = Vocabulary(), np.eye(len(PLACES), dtype=bool), np.eye(len(NAMES), dtype=bool)
    epochs = [
        [
            (vocabulary.rows(each.words), np.hstack([places[each.tags[:, 0]], names[each.tags[:, 1]]]))
            for each in messages(composer, 10_000)
        ]
        for _ in range(rounds)
    ]
    shape = {"width": 48, "hidden": 64, "depth": 4, "dropout": 0.1, "blanking": 0.1}
    learner = TwoHeads(vocabulary.vectors(), (len(PLACES), len(NAMES)), **shape)
    learner.fit(epochs, Learner.tag_loss, rate=0.003, decay=0.1)
    return learner.export()


def train_judge(composers, negatives, rounds):
    vocabulary, epochs = Vocabulary(), []
    public = [(vocabulary.rows(words), label(NOTHING)) for words in negatives]
    for number in range(rounds):
        written = [message for composer, many in composers for message in messages(composer, many)]
        clauses = [
            (["", *each.words[span.start : span.stop], ""], line)
            for each in written
            for span, line in each.clauses
        ]
        epochs.append(
            [(vocabulary.rows(words), label(line)) for words, line in clauses] + public[number % 3 :: 3]
        )
    shape = {"width": 64, "hidden": 128, "depth": 2, "dropout": 0.2, "blanking": 0.12}
    learner = TwoHeads(vocabulary.vectors(), (len(KINDS), len(SLOTS)), **shape)
    learner.fit(epochs, Learner.sentence_loss, rate=0.003, decay=0.15, batch=64)
    return learner.export()


def messages(composer, many):
    return [message for _ in range(many) if (message := composer.message()).words]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds email_intent, wnut17, btc and offmychest")
    parser.add_argument("--only", choices=("tagger", "judge"), help="keep the other network as it is")
    parser.add_argument("--rounds", type=int, default=12)
    args = parser.parse_args()
    random, names = np.random.default_rng(0), first_names(args.data)
    own = Composer(random, composing.lines(), names)
    networks = {}
    if args.only != "judge":
        networks["tagger"] = train_tagger(own, args.rounds)
    if args.only != "tagger":
        composers = [(own, 7000), (Composer(random, borrowed(), names), 1000)]
        networks["judge"] = train_judge(composers, public_negatives(args.data), args.rounds)
    target = Path(model.__file__).with_name("weights.npz")
    arrays = dict(np.load(target)) if args.only else {}
    for job, weights in networks.items():
        arrays |= {f"{job}.{name}": values.astype(np.float16) for name, values in weights.items()}
    np.savez(target, **arrays)
    print(f"{target}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
