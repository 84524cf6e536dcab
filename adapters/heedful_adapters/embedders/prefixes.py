"""The words that models such as e5 and bge expect before a query and before a stored text."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


class PrefixedEmbedder(ABC):
    def __init__(self, model: str, query_prefix: str, passage_prefix: str) -> None:
        # Stored vectors depend on their prefix, so with another one this counts as another model.
        self.model = f"{model}, prefix {passage_prefix!r}" if passage_prefix else model
        self._query_prefix, self._passage_prefix = query_prefix, passage_prefix

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._passage_prefix + text for text in texts])

    def embed_queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed([self._query_prefix + text for text in texts])

    @abstractmethod
    def _embed(self, texts: Sequence[str]) -> NDArray[np.float32]: ...
