"""The vector index of the base install: a scan, with nothing to build."""

from collections.abc import Mapping

import heedful
from heedful.hooks import VectorIndexFactory
from heedful.ports import VectorIndex
from heedful.settings import Settings


@heedful.hookimpl
def heedful_vector_indexes() -> Mapping[str, VectorIndexFactory]:
    return {"flat": _create}


def _create(settings: Settings, dim: int) -> VectorIndex:
    from heedful_adapters.indexes.flat.index import FlatIndex

    return FlatIndex(dim)
