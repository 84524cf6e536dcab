"""The promises of `Embedder`, a test each."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from heedful.ports import Embedder

TEXTS = ["Kim lives in Berlin and works at a bakery", "tea", "the invoice is due on Friday", "rain tomorrow"]


class EmbedderSuite:
    """Subclass it as `Test…` and write `create`."""

    def create(self) -> Embedder:
        """A new embedder."""
        raise NotImplementedError

    def test_it_names_its_model_and_the_name_stays(self) -> None:
        embedder = self.create()
        name = embedder.model
        embedder.embed(TEXTS)
        assert isinstance(name, str)
        assert name == embedder.model == self.create().model != ""

    def test_dim_is_the_length_of_its_vectors_or_none_until_it_has_made_one(self) -> None:
        embedder = self.create()
        before = embedder.dim
        length = _units(embedder, TEXTS).shape[1]
        assert before in (None, length)
        assert embedder.dim == length

    def test_it_gives_one_vector_for_each_text_in_order(self) -> None:
        embedder = self.create()
        assert _matches(embedder, _units(embedder, TEXTS)) == [0, 1, 2, 3]

    def test_it_takes_however_many_texts(self) -> None:
        embedder = self.create()
        picks = np.random.default_rng(0).integers(0, len(TEXTS), 2100).tolist()
        assert _matches(embedder, _units(embedder, [TEXTS[pick] for pick in picks])) == picks
        assert np.size(embedder.embed([])) == 0

    def test_it_takes_texts_however_long(self) -> None:
        embedder = self.create()
        vectors = _units(embedder, ["word " * 20_000, "鸭" * 30_000, "x" * 100_000, TEXTS[1]])
        assert _matches(embedder, vectors[-1:]) == [1]

    def test_vectors_are_finite_whatever_the_text(self) -> None:
        vectors = _units(self.create(), ["Москва 서울 🦆", "a\0b", 'line\n"quoted"\\', "?!", "\u200b"])
        assert np.isfinite(vectors).all()

    def test_it_is_safe_to_share_between_threads(self) -> None:
        embedder = self.create()
        with ThreadPoolExecutor(8) as pool:
            vectors = np.concatenate(list(pool.map(lambda text: _units(embedder, [text]), TEXTS * 8)))
        assert _matches(embedder, vectors) == [0, 1, 2, 3] * 8


def _units(embedder: Embedder, texts: Sequence[str]) -> NDArray[np.float64]:
    vectors = np.array(embedder.embed(texts), np.float64)
    assert vectors.ndim == 2
    assert len(vectors) == len(texts)
    assert np.isfinite(vectors).all()
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
    return vectors


def _matches(embedder: Embedder, vectors: NDArray[np.float64]) -> list[int]:
    """Which of `TEXTS`, each embedded alone, every vector is. A batch may move a vector slightly."""
    cosines = vectors @ np.concatenate([_units(embedder, [text]) for text in TEXTS]).T
    assert cosines.max(axis=1).min() > 0.99
    return [int(match) for match in cosines.argmax(axis=1)]
