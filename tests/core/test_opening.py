import pickle
import shutil
import subprocess
import sys
import threading

import pytest

import heedful
from heedful.shell.sync import shared
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused


@pytest.fixture
def db(tmp_path):
    return tmp_path / "agent.db"


class Watched(InMemoryStore):
    entries_read = 0

    def read(self, name, after, limit):
        page = super().read(name, after, limit)
        self.entries_read += len(page)
        return page


def test_importing_loads_no_adapter():
    code = "import sys, heedful; print([m for m in sys.modules if m.startswith(('heedful_', 'sqlite3'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_default_store_comes_from_the_environment_then_the_settings(tmp_path, monkeypatch):
    config = {"database": {"path": str(tmp_path / "set.db")}}
    with heedful.open(config=config) as mem:
        assert mem.path() == str(tmp_path / "set.db")
    monkeypatch.setenv("HEEDFUL_DB", str(tmp_path / "env.db"))
    with heedful.open(config=config) as mem:
        assert mem.path() == str(tmp_path / "env.db")


def test_an_unknown_scheme_lists_the_known_ones_and_shows_no_password():
    with refused("config", "^(?!.*hunter2).*journal.*sqlite"):
        heedful.open("mysql://me:hunter2@127.0.0.1/db")


@pytest.mark.parametrize("name", ["", "A", "_catalog", "a/b", "a\n", "x" * 65, 7])
def test_a_bad_name_is_refused(name):
    with refused("invalid_name"):
        heedful.open("memory://", name=name)


def test_create_false_makes_nothing(db):
    with refused("not_found"):
        heedful.open(db, create=False)
    assert list(db.parent.iterdir()) == []
    heedful.open(db, name="one").close()
    heedful.open(db, name="one", create=False).close()
    with refused("not_found", "'two'"):
        heedful.open(db, name="two", create=False)


def test_a_closed_handle_refuses_and_leaves_a_given_store_open():
    store = InMemoryStore()
    mem = heedful.open(store)
    mem.remember("kept")
    mem.close()
    mem.close()
    for call in mem.recall, mem.path, mem.export, mem.scrub, mem.maintain, lambda: mem.remember("x"):
        with refused("closed"):
            call()
    assert heedful.open(store).get(0).text == "kept"


def test_a_read_only_handle_follows_and_writes_nothing(db):
    with heedful.open(db) as writer, heedful.open(db, read_only=True) as reader:
        writer.remember("new")
        assert reader.get(0).text == "new"
        for call in reader.checkpoint, reader.maintain, reader.scan, lambda: reader.forget(0):
            with refused("read_only"):
                call()


def test_a_pinned_handle_stays_but_honours_forgetting(db):
    with heedful.open(db) as writer:
        writer.remember_many([{"text": "secret"}, {"text": "plain"}])
        with heedful.open(db, pinned=True) as pinned:
            generation = pinned.generation()
            writer.remember("later")
            writer.forget(0)
            writer.maintain()
            assert ([fact.text for fact in pinned.export()], pinned.generation()) == (["plain"], generation)
            assert (pinned.refresh(), pinned.refresh()) == (True, False)
            assert [fact.text for fact in pinned.export()] == ["plain", "later"]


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


def test_a_broken_plugin_troubles_only_those_who_ask_for_it(tmp_path):
    info = tmp_path / "broken-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[heedful]\nbroken = no_such_module\n")
    code = "import heedful; print(heedful.open('memory://').remember('x').id); heedful.open('broken://')"
    run = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=False
    )
    assert run.stdout == "0\n"
    assert "broken failed to load (ModuleNotFoundError" in run.stderr


def test_errors_and_results_cross_processes(mem):
    error = pickle.loads(pickle.dumps(heedful.HeedfulError("busy", "wait")))
    results = mem.remember_many([{"text": "same"}, {"text": "same"}])
    assert (error.code, str(error), pickle.loads(pickle.dumps(results))) == ("busy", "wait", results)


def test_closing_saves_a_snapshot_once_the_log_is_long():
    store = Watched()
    with heedful.open(store) as mem:
        mem.remember_many({"text": f"fact {n}"} for n in range(1500))
    store.entries_read = 0
    assert heedful.open(store).stats().facts == 1500
    assert store.entries_read == 1


def test_a_text_index_that_had_to_be_rebuilt_is_saved_on_closing(tmp_path):
    config = {"maintenance": {"checkpoint_every": 10}}
    with heedful.open(tmp_path / "db", config=config) as memory:
        memory.remember_many([{"text": "a fact"}] * 20)
    rebuilt = []
    for _ in range(2):
        with heedful.open(tmp_path / "db", config={**config, "index": {"languages": ["de"]}}) as memory:
            rebuilt.append(memory._session.replica.state.knowledge.reindexed)
    assert rebuilt == [True, False]


def test_a_snapshot_is_saved_unasked_while_writes_go_on(monkeypatch):
    saving, written = threading.Event(), threading.Event()

    class SlowToSave(InMemoryStore):
        def save_snapshot(self, *arguments):
            saving.set()
            assert written.wait(30)
            return super().save_snapshot(*arguments)

    monkeypatch.setattr(shared, "_DELAY", 0)
    store = SlowToSave()
    with heedful.open(store) as mem:
        mem.remember_many({"text": f"fact {n}"} for n in range(1500))
        assert saving.wait(30)
        mem.remember("meanwhile")
        written.set()
    assert store.load_snapshot("default") is not None


def test_a_database_put_back_from_a_backup_ignores_a_later_snapshot(db, tmp_path):
    with heedful.open(db) as mem:
        mem.remember("shared past")
    shutil.copy(db, tmp_path / "backup")
    with heedful.open(db) as mem:
        mem.remember("abandoned future")
        mem.checkpoint()
    shutil.copy(tmp_path / "backup", db)
    with heedful.open(db) as mem:
        mem.remember("another future")
    with heedful.open(db) as mem:
        assert [fact.text for fact in mem.facts()] == ["shared past", "another future"]


@pytest.mark.parametrize("lands", [True, False])
def test_a_lost_reply_ends_in_exactly_one_write(lands):
    class Flaky(InMemoryStore):
        silent = False

        def append(self, *arguments):
            if not self.silent:
                return super().append(*arguments)
            self.silent = False
            if lands:
                super().append(*arguments)
            raise heedful.HeedfulError("outcome_unknown", "no reply")

    store = Flaky()
    mem = heedful.open(store)
    store.silent = True
    assert mem.remember("once").id == 0
    assert heedful.open(store).stats().facts == 1


@pytest.mark.parametrize("scheme", ["sqlite", "journal"])
def test_a_dump_never_replaces_its_own_store(tmp_path, scheme):
    store = tmp_path / "store"
    with heedful.open(f"{scheme}://{store}") as mem:
        mem.remember("likes tea")
        with refused("invalid_argument", "the store itself"):
            mem.dump(store if store.is_file() else next(store.iterdir()))
        for _ in range(2):
            mem.dump(tmp_path / "store.jsonl")
    with heedful.open(f"{scheme}://{store}") as mem:
        assert mem.get(0).text == "likes tea"


@pytest.mark.parametrize("opener", [heedful.open, heedful.Workspace])
def test_what_is_closed_cannot_be_entered(opener):
    handle = opener("memory://")
    handle.close()
    with refused("closed"), handle:
        pass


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


def test_a_sqlite_url_with_no_folder_is_in_the_working_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for url in "sqlite:///a.db", f"sqlite://{tmp_path}/a.db", f"sqlite:///{tmp_path}/a.db":
        with heedful.open(url) as memory:
            assert memory.path() == str(tmp_path / "a.db")
