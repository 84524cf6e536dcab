"""The tests that `run` has pytest collect."""

import os
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import msgspec
import pytest

import heedful_conformance
from heedful.ports import StoreOptions
from heedful_conformance.runner import TARGET_VARIABLE, Target, is_shared, opener
from heedful_conformance.store_files import bytes_at
from heedful_conformance.store_scope import OpenStore, RawBytes


class _AtURL:
    @pytest.fixture
    def target(self) -> Target:
        return msgspec.json.decode(os.environ[TARGET_VARIABLE], type=Target)

    @pytest.fixture
    def open_store(self, target: Target) -> OpenStore:
        return opener(target.url)

    @pytest.fixture
    def shared_url(self, target: Target) -> str | None:
        return target.url if is_shared(target.url) and not target.single_process else None

    @pytest.fixture
    def raw_bytes(self, target: Target) -> RawBytes | None:
        if command := target.search_command:
            return lambda: subprocess.check_output(command, shell=True)
        path = target.search_files or target.location
        return partial(bytes_at, path) if os.path.exists(path) else None

    @pytest.fixture
    def open_spare_store(self, target: Target, tmp_path: Path) -> OpenStore | None:
        """A new store of the same kind, if the URL is a scheme and a path. The user's is never damaged."""
        scheme, separator, path = target.url.rpartition("://")
        if not (os.path.exists(target.location) and Path(path).name == Path(target.location).name):
            return None
        open_spare = opener(f"{scheme}{separator}{tmp_path / Path(path).name}")
        with closing(open_spare(StoreOptions())) as spare:
            return open_spare if tmp_path.resolve() in Path(spare.location).resolve().parents else None


class TestStore(_AtURL, heedful_conformance.StoreSuite):
    pass


class TestBehaviour(_AtURL, heedful_conformance.BehaviourSuite):
    pass
