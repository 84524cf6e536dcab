"""An embedder that runs an ONNX model in this process."""

from collections.abc import Mapping
from importlib.util import find_spec

import heedful
from heedful.hooks import EmbedderFactory
from heedful.ports import Embedder
from heedful.settings import EmbedderSettings


@heedful.hookimpl
def heedful_embedders() -> Mapping[str, EmbedderFactory]:
    return {"local": _create}


def _create(settings: EmbedderSettings) -> Embedder:
    # The runtime is slow to import, so it is only looked for here, and loaded with the first text.
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
        raise heedful.missing_extra("local", "The local embedder")
    from heedful_adapters.embedders.local.embedder import LocalEmbedder

    return LocalEmbedder(settings)
