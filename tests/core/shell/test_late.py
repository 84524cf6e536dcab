"""What a new process does not import for its first answer."""

import sys

import pytest

import heedful
from tests.support.programs import run

UNWANTED = {
    "asyncio",
    "heedful.notice.gates.rules",
    "heedful.notice.transaction",
    "heedful.people.erasing",
    "heedful.recall.context.gathering",
    "heedful.recall.outdating",
    "heedful.shell.asynchronous",
    "heedful.shell.upkeep.maintain",
    "heedful.shell.upkeep.transfer",
    "heedful.shell.workspace",
    "heedful.text.dates.phrases",
    "heedful_adapters.encoders.minilm.encoder",
    "onnxruntime",
}


def test_remembering_and_recalling_import_no_other_feature(db):
    run(
        sys.executable,
        "-c",
        f"import heedful, sys; m = heedful.open({str(db)!r}); m.remember('tea'); m.recall('tea')\n"
        f"assert not (found := sys.modules.keys() & {UNWANTED}), found",
    )


def test_a_late_name_behaves_like_any_other():
    assert set(heedful.__all__) <= set(dir(heedful))
    assert all(hasattr(heedful, name) for name in heedful.__all__)
    with pytest.raises(AttributeError, match="Workspaec"):
        _ = heedful.Workspaec
