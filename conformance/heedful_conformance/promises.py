"""Makes a failed test say which promise broke, and what to do about it."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import pytest

Suite = TypeVar("Suite", bound=type)


def explained(suite: Suite) -> Suite:
    """Each test's name is its promise, and its docstring the advice."""
    for name, test in list(vars(suite).items()):
        if name.startswith("test_"):
            setattr(suite, name, _explaining(test))
    return suite


def _explaining(test: Callable[..., None]) -> Callable[..., None]:
    promise = test.__name__.removeprefix("test_").replace("_", " ")
    advice = " ".join((inspect.getdoc(test) or _SEE_THE_STORE).split())

    @wraps(test)
    def run(*arguments: Any, **fixtures: Any) -> None:
        __tracebackhide__ = True
        try:
            test(*arguments, **fixtures)
        except (Exception, pytest.fail.Exception) as failure:
            failure.add_note(f"\nThe promise that broke: {promise}.\nWhat to do: {advice}")
            raise

    return run


_SEE_THE_STORE = "Mend whatever `StoreSuite` finds first: it names the method at fault."
