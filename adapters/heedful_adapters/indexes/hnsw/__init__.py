"""A vector index on hnswlib, and `auto`, which is that one where hnswlib is installed and else `flat`."""

from collections.abc import Mapping

import heedful
from heedful.hooks import VectorIndexFactory
from heedful.ports import VectorIndex
from heedful.settings import Settings


@heedful.hookimpl
def heedful_vector_indexes() -> Mapping[str, VectorIndexFactory]:
    return {"hnsw": _create, "auto": _create_either}


def _create(settings: Settings, dim: int) -> VectorIndex:
    try:
        from heedful_adapters.indexes.hnsw.index import HnswIndex
    except ImportError:
        raise heedful.missing_extra("hnsw", "The hnsw vector index") from None
    return HnswIndex(dim)


def _create_either(settings: Settings, dim: int) -> VectorIndex:
    try:
        return _create(settings, dim)
    except heedful.HeedfulError:
        from heedful_adapters.indexes.flat.index import FlatIndex

        return FlatIndex(dim)
