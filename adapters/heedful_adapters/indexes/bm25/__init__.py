"""The default text index: BM25 over numpy arrays."""

from collections.abc import Mapping

import heedful
from heedful.hooks import TextIndexFactory
from heedful.ports import TextIndex
from heedful.settings import Settings


@heedful.hookimpl
def heedful_text_indexes() -> Mapping[str, TextIndexFactory]:
    return {"bm25": _create}


def _create(settings: Settings) -> TextIndex:
    from heedful_adapters.indexes.bm25.index import Bm25Index

    return Bm25Index(settings.recall.k1, settings.recall.b)
