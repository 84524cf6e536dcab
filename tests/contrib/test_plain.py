import json

import pytest

from heedful_contrib.plain import plain


def test_every_kind_of_result_becomes_builtins(mem):
    mem.remember("lives in Moscow", entity="kim", key="home", tags=["a"], valid_from="2020-01-01")
    stored = mem.remember("lives in Berlin", entity="kim", key="home")
    outcome = mem.notice("Met with CardioNova about their Series A.")
    results = plain(
        [stored, mem.export(), mem.recall("kim", explain=True), outcome, mem.changes(), mem.stats()]
    )

    assert json.loads(json.dumps(results)) == results
    assert results[0]["id"] == 1 and results[0]["similar"][0]["reason"] == "same_key"
    assert results[1][0]["valid_from"] == "2020-01-01T00:00:00Z" and results[1][0]["tags"] == ["a"]


def test_a_strange_value_is_not_papered_over():
    with pytest.raises(NotImplementedError, match="object"):
        plain(object())
