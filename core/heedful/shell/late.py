"""Modules that are imported at their first use, so that a new process gives its first answer sooner."""

from importlib import import_module
from typing import Any


class Late:
    """Stands for the module *name*. Unlike `importlib.util.LazyLoader`, threads may share it."""

    def __init__(self, name: str) -> None:
        self.__name = name

    def __getattr__(self, attribute: str) -> Any:
        return getattr(import_module(self.__name), attribute)
