"""The frameworks take seconds to import, so each test imports its own, and only its worker pays."""

import pytest

import heedful


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "true")
    for prefix in "LANGSMITH", "LANGCHAIN":
        monkeypatch.setenv(f"{prefix}_TRACING", "false")
        monkeypatch.setenv(f"{prefix}_TRACING_V2", "false")


@pytest.fixture
def workspace():
    with heedful.Workspace("memory://", reviewer="rules") as workspace:
        yield workspace
