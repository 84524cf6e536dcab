"""An extractor for any endpoint that speaks the OpenAI chat API, with JSON schemas."""

from collections.abc import Mapping

import heedful
from heedful.hooks import ExtractorFactory
from heedful.settings import Settings


@heedful.hookimpl
def heedful_extractors() -> Mapping[str, ExtractorFactory]:
    return {"openai": _create}


def _create(settings: Settings) -> heedful.Extractor:
    try:
        from heedful_adapters.extractors.openai.extractor import OpenAiExtractor
    except ImportError:
        raise heedful.missing_extra("openai", "The openai extractor") from None
    return OpenAiExtractor(settings.extractor)
