"""Calls the embedder and checks what it returns. It may be slow, so callers must hold no lock."""

import warnings
from collections.abc import Sequence
from typing import Any

from heedful.checks import invalid
from heedful.errors import HeedfulError, HeedfulWarning
from heedful.facts.embedding import Model
from heedful.facts.vectors import quantize
from heedful.ports import Embedder, QueryEmbedder, Vector
from heedful.settings import EmbedderSettings, Settings


def embedder_kind(settings: EmbedderSettings) -> str | None:
    """The plugin that the settings ask for. Half-filled ones are refused, so that none is ignored."""
    if settings.kind is not None:
        return settings.kind
    if settings.url and settings.model:
        return "openai"
    if given := [key for key in ("model", "url", "api_key_env", "options") if getattr(settings, key)]:
        raise HeedfulError(
            "config",
            f"[embedder] has {' and '.join(given)} but names no embedder; "
            'give url and model for an OpenAI-compatible endpoint, or kind = "local" and model',
        )
    return None


class Embedding:
    def __init__(self, embedder: Embedder | None, settings: Settings) -> None:
        if embedder is not None and not (
            isinstance(getattr(embedder, "model", None), str) and hasattr(embedder, "embed")
        ):
            raise invalid("an embedder needs a `model` name and an `embed(texts)` method")
        self._embedder = embedder
        self._embed_queries = embedder.embed_queries if isinstance(embedder, QueryEmbedder) else None
        self._degrades = settings.embedder.on_error == "degrade"
        self.enabled = embedder is not None
        self.model = Model(name=None if embedder is None else embedder.model, dim=settings.engine.dim)

    def embed(self, texts: Sequence[str], dim: int | None, *, queries: bool = False) -> list[Vector]:
        """One vector for each text. *dim* is the memory's dimension, or None if it has no vector yet."""
        assert self._embedder is not None
        name = self.model.name
        embed = self._embed_queries if queries and self._embed_queries else self._embedder.embed
        try:
            rows: Any = embed(texts)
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

    def attempt(self, texts: Sequence[str], dim: int | None, *, queries: bool = False) -> list[Vector] | None:
        """Like `embed`, but a failure gives a warning and None when `[embedder].on_error` is "degrade"."""
        try:
            return self.embed(texts, dim, queries=queries)
        except HeedfulError as error:
            if not self._degrades or error.code != "embedder":
                raise
            warnings.warn(f"going on without vectors: {error}", HeedfulWarning, stacklevel=4)
            return None
