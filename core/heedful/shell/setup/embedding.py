"""Calls the embedder and checks what it returns. It may be slow, so callers must hold no lock."""

import warnings
from collections.abc import Sequence
from typing import Any

from heedful.checks import invalid
from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts.embedding import Model
from heedful.facts.vectors import quantize
from heedful.ports import Embedder, Vector
from heedful.settings import Settings


class Embedding:
    def __init__(self, embedder: Embedder | None, settings: Settings) -> None:
        if embedder is not None and not (
            isinstance(getattr(embedder, "model", None), str) and hasattr(embedder, "embed")
        ):
            raise invalid("an embedder needs a `model` name and an `embed(texts)` method")
        self._embedder = embedder
        self._degrades = settings.embedder.on_error == "degrade"
        self.enabled = embedder is not None
        self.model = Model(name=None if embedder is None else embedder.model, dim=settings.engine.dim)

    def embed(self, texts: Sequence[str], dim: int | None) -> list[Vector]:
        """One vector for each text. *dim* is the memory's dimension, or None if it has no vector yet."""
        assert self._embedder is not None
        name = self.model.name
        try:
            rows: Any = self._embedder.embed(texts)
        except HeedfulError:
            raise
        except Exception as error:
            raise HeedfulError("embedder", f"the embedder {name} failed: {error!r}") from error
        try:
            vectors = [quantize(row) for row in rows]
        except (HeedfulError, TypeError) as error:
            raise HeedfulError("embedder", f"the embedder {name} gave a bad vector: {error}") from None
        if len(vectors) != len(texts):
            raise HeedfulError(
                "embedder", f"the embedder {name} gave {len(vectors)} vectors for {len(texts)} texts"
            )
        dim = dim or self.model.dim or len(vectors[0].codes)
        for length in {len(vector.codes) for vector in vectors} - {dim}:
            raise HeedfulError(
                "embedder",
                f"the embedder {name} gave {length} dimensions where the memory needs {dim}; "
                'check the model and [engine].dim, or re-embed with maintain("reembed")',
            )
        return vectors

    def attempt(self, texts: Sequence[str], dim: int | None) -> list[Vector] | None:
        """Like `embed`, but a failure gives a warning and None when `[embedder].on_error` is "degrade"."""
        try:
            return self.embed(texts, dim)
        except HeedfulError as error:
            if not self._degrades or error.code != "embedder":
                raise
            warnings.warn(f"going on without vectors: {error}", HeedfulWarning, stacklevel=4)
            return None
