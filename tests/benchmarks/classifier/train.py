"""Rebuilds the classifier's weights: python -m tests.benchmarks.classifier.train DATA SCOWL"""

import argparse
import json
import re
from pathlib import Path

import numpy as np

from heedful.notice.classifier import model, prose
from heedful.notice.classifier.lexicon import COLUMNS, Lexicon
from tests.benchmarks.classifier import vocabulary
from tests.benchmarks.classifier.learning import Learner

MARKUP = re.compile(r"RT |@\w+:?|http\S+|#\w+")
ASKING = re.compile(r"\b(please|pl[sz]|(can|could|would|will) (you|u|we)|let me know|let's|need)\b")


def read(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def tagged(row):
    """A message's words, each with 0 or its tag: the kind of name, and whether it begins or continues it."""
    message = prose.read(row["text"])
    tags = np.zeros(len(message.words), int)
    for entity in row["entities"]:
        inside = [
            i
            for i, at in enumerate(message.starts)
            if entity["start"] <= at < entity["end"] and message.words[i]
        ]
        tags[inside] = 1 + len(model.KINDS) + model.KINDS.index(entity["type"])
        tags[inside[:1]] -= len(model.KINDS)
    return message.words, tags


def varied(words, tags, random):
    """Now and then the message in lower case, or with made-up names, as chat has both."""
    draw = random.random()
    if draw < 0.05:
        return [word.lower() for word in words]
    if draw < 0.2:
        return [
            _scrambled(w, random) if tag and w.istitle() else w for w, tag in zip(words, tags, strict=True)
        ]
    return words


def _scrambled(word, random):
    return "".join(random.permutation(list(word))).capitalize()


def train_names(lexicon, vectors, messages, epochs=20):
    outputs = 1 + 2 * len(model.KINDS)
    learner = Learner(
        vectors, range(COLUMNS), width=48, hidden=96, depth=3, outputs=outputs, dropout=0.2, blanking=0.1
    )
    examples = [message for message in map(tagged, messages) if message[0]]
    rounds = [
        [(lexicon.rows(varied(words, tags, learner.random)), tags) for words, tags in examples]
        for _ in range(epochs)
    ]
    learner.fit(rounds, Learner.tag_loss, rate=0.003, decay=0.1)
    return learner.export()


def small_talk(lexicon, tweets):
    """Sentences that ask for nothing. The emails lack them: there, nearly every question is a request."""
    questions, remarks = [], []
    for tweet in (prose.read(MARKUP.sub("", row["text"])) for row in tweets):
        for sentence in tweet.sentences:
            words = tweet.words[sentence.first : sentence.stop]
            if len(words) > 5 and not ASKING.search(sentence.folded):
                (questions if sentence.folded.endswith("?") else remarks).append(words)
    return [(lexicon.rows(words), False) for words in questions[::2] + remarks[::12]]


def train_requests(vectors, examples, epochs=15):
    learner = Learner(
        {0: vectors[0]}, (0, 2), width=40, hidden=192, depth=1, outputs=1, dropout=0.3, blanking=0.1
    )
    learner.fit([examples] * epochs, Learner.sentence_loss, rate=0.003, decay=0.1)
    return learner.export()


def train_phrases(examples, penalty=0.1):
    """Logistic regression on runs of words, by gradient descent with momentum."""
    hashes = [model.phrases(rows) for rows, _ in examples]
    owners = np.repeat(np.arange(len(examples)), [len(each) for each in hashes])
    cells = np.concatenate(hashes)
    scale = np.array([len(rows) for rows, _ in examples]) ** -0.5
    labels = np.array([label for _, label in examples])
    weights, velocity = np.zeros((2, model.PHRASES))
    for _ in range(1000):
        error = 1 / (1 + np.exp(-np.bincount(owners, weights[cells]) * scale)) - labels
        gradient = np.bincount(cells, (error * scale)[owners], model.PHRASES) + penalty * weights
        velocity = 0.97 * velocity - 4 * gradient / len(examples)
        weights += velocity
    return weights


def pack(pieces, capitals, traits, names, requests, phrases):
    """The arrays that `model.unpack` reads. Weights are rounded to a byte each."""
    lists = {"pieces": pieces, "capitals": capitals, "words": traits}
    arrays = {name: np.frombuffer("\n".join(words).encode(), np.uint8) for name, words in lists.items()}
    arrays["traits"] = np.array(list(traits.values()), np.uint8)
    weights = {f"names.{name}": values for name, values in names.items()}
    weights |= {f"requests.{name}": values for name, values in requests.items()}
    for name, values in (weights | {"phrases": phrases}).items():
        scale = np.float32(np.abs(values).max() / 127)
        arrays[name], arrays[f"{name}.scale"] = np.round(values / scale).astype(np.int8), scale
    return arrays


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds wnut17, btc and email_intent, each with train.jsonl")
    parser.add_argument("scowl", type=Path, help="SCOWL's word lists, such as /usr/share/dict/scowl")
    args = parser.parse_args()
    (pieces, piece_vectors), (capitals, capital_vectors) = vocabulary.pieces(), vocabulary.capitals()
    traits = vocabulary.traits(args.scowl)
    lexicon, vectors = Lexicon(pieces, capitals, traits), {0: piece_vectors, 1: capital_vectors}
    messages = read(args.data / "wnut17/train.jsonl") + read(args.data / "btc/train.jsonl")
    emails = read(args.data / "email_intent/train.jsonl")
    examples = [
        (lexicon.rows(words), row["task"]) for row in emails if (words := prose.read(row["text"]).words)
    ]
    trained = (
        train_names(lexicon, vectors, messages),
        train_requests(vectors, examples + small_talk(lexicon, messages)),
        train_phrases(examples),
    )
    target = Path(model.__file__).with_name("weights.npz")
    np.savez_compressed(target, **pack(pieces, capitals, traits, *trained))
    print(f"{target}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
