"""Test suites that an adapter's author subclasses."""

from pkgutil import iter_modules

import pytest

# Before the imports, so that a failed assertion shows its values.
pytest.register_assert_rewrite(*(module.name for module in iter_modules(__path__, f"{__name__}.")))

from heedful_conformance.behaviour import BehaviourSuite
from heedful_conformance.embedder import EmbedderSuite
from heedful_conformance.extractor import ExtractorSuite
from heedful_conformance.index import TextIndexSuite, VectorIndexSuite
from heedful_conformance.runner import run
from heedful_conformance.store import StoreSuite

__all__ = [
    "BehaviourSuite",
    "EmbedderSuite",
    "ExtractorSuite",
    "StoreSuite",
    "TextIndexSuite",
    "VectorIndexSuite",
    "run",
]
