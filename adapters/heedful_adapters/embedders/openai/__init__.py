"""An embedder for any endpoint that speaks the OpenAI embeddings API."""

from collections.abc import Mapping

import heedful
from heedful.hooks import EmbedderFactory
from heedful.ports import Embedder
from heedful.settings import EmbedderSettings


@heedful.hookimpl
def heedful_embedders() -> Mapping[str, EmbedderFactory]:
    return {"openai": _create}


def _create(settings: EmbedderSettings) -> Embedder:
    try:
        from heedful_adapters.embedders.openai.embedder import OpenAiEmbedder
    except ImportError:
        raise heedful.missing_extra("openai", "The openai embedder") from None
    return OpenAiEmbedder(settings)
