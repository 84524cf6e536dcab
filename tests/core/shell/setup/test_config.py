"""Settings, from a file, a mapping or the environment."""

import pytest
from msgspec.structs import replace

import heedful
from tests.support.errors import refused


def test_the_default_store_comes_from_the_environment_then_the_settings(tmp_path, monkeypatch):
    config = {"database": {"path": str(tmp_path / "set.db")}}
    with heedful.open(config=config) as mem:
        assert mem.path() == str(tmp_path / "set.db")
    monkeypatch.setenv("HEEDFUL_DB", str(tmp_path / "env.db"))
    with heedful.open(config=config) as mem:
        assert mem.path() == str(tmp_path / "env.db")


def test_settings_come_from_a_file_and_unknown_keys_warn(tmp_path, monkeypatch):
    path = tmp_path / "heedful.toml"
    path.write_text("\ufeff[policy]\r\nmax_jobs_per_day = 2\r\n[recall]\r\nhalf_life = 3\r\n[recal]\r\n")
    monkeypatch.setenv("HEEDFUL_CONFIG", str(path))
    with pytest.warns(heedful.HeedfulWarning):
        mem = heedful.open("memory://")
    with mem:
        assert mem.policy().max_jobs_per_day == 2
        assert [warning.split()[-1] for warning in mem.config_warnings()] == [
            "[recall].half_life_days",
            "[recall]",
        ]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"notice": {"quiet_seconds": 61}}, "notice.quiet_seconds"),
        ({"recall": {"k1": float("nan")}}, "recall.k1"),
        ({"recall": 3}, "recall"),
        ({"policy": {"disabled_signals": ["nope"]}}, "nope"),
        ({"index": {"text": "lucene"}}, "bm25"),
        ("no-such.toml", "no-such.toml"),
    ],
)
def test_a_wrong_setting_is_named(config, cause):
    with refused("config", cause):
        heedful.open("memory://", config=config)


def test_the_dimension_is_fixed_once_set(db):
    heedful.open(db, config={"engine": {"dim": 4}}).close()
    with refused("config", "dim"):
        heedful.open(db, config={"engine": {"dim": 8}})


@pytest.mark.parametrize(
    ("section", "key", "nearest"),
    [("embedder", "modle", "[embedder].model"), ("engine", "fsync", "[database].fsync")],
)
def test_a_mistyped_setting_is_looked_for_in_its_own_section_first(section, key, nearest):
    with pytest.warns(heedful.HeedfulWarning), heedful.open("memory://", config={section: {key: "x"}}) as mem:
        assert mem.config_warnings()[0].endswith(nearest)


def test_settings_take_a_path_object(tmp_path):
    with heedful.open(config={"database": {"path": tmp_path / "a.db"}}) as memory:
        assert memory.path() == str(tmp_path / "a.db")


@pytest.mark.parametrize(
    ("section", "key", "choice"), [("recall", "fusion", "rrf"), ("policy", "mode", "off")]
)
def test_a_wrong_choice_in_the_settings_lists_the_right_ones(section, key, choice):
    with refused("config", f"use one of .*{choice}"):
        heedful.open("memory://", config={section: {key: "x"}})


def test_settings_that_were_read_can_be_changed_and_are_final(tmp_path, monkeypatch):
    (tmp_path / "c.toml").write_text('[recal]\n[embedder]\nkind = "absent"')
    monkeypatch.setenv("HEEDFUL_EMBEDDER_ENABLED", "true")
    config = heedful.read_config(tmp_path / "c.toml")
    assert config.path == str(tmp_path / "c.toml") and "[recal]" in config.warnings[0]
    off = replace(config.settings, embedder=replace(config.settings.embedder, enabled=False))
    heedful.open("memory://", config=off).close()
    with refused("config", "recall.b"):
        heedful.open("memory://", config=replace(off, recall=replace(off.recall, b=7)))


def test_a_choice_is_taken_in_any_case():
    config = {
        "recall": {"fusion": "RRF"},
        "index": {"text": "BM25"},
        "policy": {"mode": "Ask_Before_Research", "disabled_signals": [heedful.SIGNALS[0].upper()]},
    }
    assert heedful.read_config(config).settings.recall.fusion == "rrf"
    with heedful.open("memory://", config=config) as mem:
        assert (mem.policy().mode, mem.policy().disabled_signals) == (
            "ask_before_research",
            heedful.SIGNALS[:1],
        )
        assert mem.notice("I live in Porto.", actor="kim", visibility="ROOM").suggestion.visibility == "room"
        assert mem.set_policy(mode="OFF").mode == "off"
        mem.maintain("Compact")
