"""A second text index, on whoosh."""

from collections.abc import Mapping

import heedful
from heedful.hooks import TextIndexFactory
from heedful.ports import TextIndex
from heedful.settings import Settings


@heedful.hookimpl
def heedful_text_indexes() -> Mapping[str, TextIndexFactory]:
    return {"whoosh": _create}


def _create(settings: Settings) -> TextIndex:
    try:
        from heedful_adapters.indexes.whoosh.index import WhooshIndex
    except ImportError:
        raise heedful.missing_extra("whoosh", "The whoosh text index") from None
    return WhooshIndex(settings.recall.k1, settings.recall.b)
