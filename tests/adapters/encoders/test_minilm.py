"""The encoder that ships in the package."""

import subprocess
import sys

import numpy as np

from heedful_adapters.encoders.minilm import encoder, tokens
from heedful_adapters.encoders.minilm.encoder import MiniLM


def test_texts_of_like_meaning_have_near_vectors():
    home, question, tea = MiniLM().vectors(["I moved to Porto.", "Where do I live?", "Green tea is bitter."])
    assert home @ question > tea @ question + 0.2


def test_any_text_has_a_unit_vector():
    vectors = MiniLM().vectors(["", " ", "\ud800\0", "😀", "x" * 5000, "word " * 5000])
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert MiniLM().vectors([]).shape == (0, 384)


def test_a_vector_depends_on_no_other_text_and_on_no_cache():
    encoder = MiniLM()
    among = encoder.vectors(["A much longer text than the other one.", "I keep bees.", "I keep bees."])
    encoder.cache_clear()
    assert (among[1:] == encoder.vectors(["I keep bees."])).all()


def test_words_are_split_as_bert_splits_them():
    assert list(tokens.words("Héllo,  unaffable [SEP]"))[:4] == [
        (0, 5, [7592]),
        (5, 6, [1010]),
        (8, 17, [14477, 20961, 3468]),
        (18, 19, [1031]),
    ]


def test_remembering_and_recalling_never_load_the_model():
    program = """
import sys, heedful
with heedful.open("memory://") as mem:
    mem.remember("likes tea")
    mem.recall("tea")
print("onnxruntime" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(encoder, "_GENERATION", 50_000)
    model = MiniLM()
    model.vectors([f"parcel {number} has come" for number in range(40)])
    assert 50_000 < sum(each.nbytes for each in (model._older | model._newer).values()) < 130_000
