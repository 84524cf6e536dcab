import pytest

from tests.faults.harness import FULL, Place


@pytest.fixture(params=["sqlite", "journal"])
def place(request, tmp_path):
    return Place(request.param, tmp_path / "store")


@pytest.fixture
def report(request, capsys):
    """Print a test's figures, in the full run."""

    def report(figures):
        if FULL:
            with capsys.disabled():
                print(f"\n{request.node.name}: {dict(sorted(figures.items()))}")

    return report
