"""Reading `[embedder].options`, whose keys each embedder defines."""

from typing import TypeVar

import msgspec

from heedful import HeedfulError
from heedful.settings import EmbedderSettings

Options = TypeVar("Options", bound=msgspec.Struct)


def read_options(settings: EmbedderSettings, kind: type[Options]) -> Options:
    try:
        return msgspec.convert(settings.options, kind)
    except msgspec.ValidationError as error:
        known = ", ".join(kind.__struct_fields__)
        raise HeedfulError("config", f"[embedder].options: {error}. This embedder takes {known}.") from None
