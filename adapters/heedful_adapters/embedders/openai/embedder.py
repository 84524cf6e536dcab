"""Texts into requests that keep to the API's limits, and replies into vectors."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from heedful import HeedfulError
from heedful.settings import Dimension, EmbedderSettings
from heedful_adapters.embedders.openai.endpoint import Endpoint
from heedful_adapters.embedders.options import read_options

# The API counts tokens. A token is at least one byte, so counting bytes is safe with no tokenizer.
MAX_INPUT_BYTES = 8191
MAX_REQUEST_BYTES = 300_000
MAX_INPUTS = 2048


class Options(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    dimensions: Dimension | None = None
    max_input_bytes: Annotated[int, Meta(ge=4, le=MAX_REQUEST_BYTES)] = MAX_INPUT_BYTES
    retries: Annotated[int, Meta(ge=0, le=20)] = 3
    max_wait: Annotated[float, Meta(ge=0, le=3600)] = 30.0


class _Embedding(msgspec.Struct, frozen=True):
    embedding: Annotated[list[Annotated[float, Meta(ge=-1e38, le=1e38)]], Meta(min_length=1)]
    index: int = 0  # Servers built on protobuf leave a zero out.


class _Reply(msgspec.Struct, frozen=True):
    data: list[_Embedding]


class OpenAiEmbedder:
    def __init__(self, settings: EmbedderSettings) -> None:
        if not settings.model:
            raise HeedfulError(
                "config", 'The openai embedder needs [embedder].model, such as "text-embedding-3-small".'
            )
        self._options = read_options(settings, Options)
        self.model = settings.model
        self.dim = self._options.dimensions
        self._batch_size = min(settings.batch_size, MAX_INPUTS)
        self._endpoint = Endpoint(settings, self._options.retries, self._options.max_wait)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        parts = [self._request(batch) for batch in self._batches(texts)]
        return np.concatenate(parts) if parts else np.empty((0, self.dim or 0), np.float32)

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            cut = text.encode(errors="replace")[: self._options.max_input_bytes] or b" "  # "" is refused.
            if len(batch) == self._batch_size or size + len(cut) > MAX_REQUEST_BYTES:
                yield batch
                batch, size = [], 0
            batch.append(cut.decode(errors="ignore"))
            size += len(cut)
        if batch:
            yield batch

    def _request(self, texts: list[str]) -> NDArray[np.float32]:
        body: dict[str, Any] = {"model": self.model, "input": texts, "encoding_format": "float"}
        if self._options.dimensions:
            body["dimensions"] = self._options.dimensions
        try:
            data = msgspec.json.decode(self._endpoint.post(body), type=_Reply).data
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self._malformed(f"something that is not a list of embeddings ({error})") from None

        data.sort(key=lambda item: item.index)
        if [item.index for item in data] != list(range(len(texts))):
            raise self._malformed(f"{len(data)} embeddings that do not pair up with its {len(texts)} inputs")
        dim = self.dim or len(data[0].embedding)
        for item in data:
            if len(item.embedding) != dim:
                raise self._malformed(f"a vector of {len(item.embedding)} dimensions, not {dim}")
        self.dim = dim
        return np.array([item.embedding for item in data], np.float32)

    def _malformed(self, what: str) -> HeedfulError:
        return self._endpoint.failure(f"replied with {what}", "Check [embedder].url and [embedder].model.")
