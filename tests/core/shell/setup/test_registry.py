"""How adapters are found."""

import subprocess
import sys

import pytest

import heedful
from heedful import hookimpl
from heedful_adapters.stores.memory import InMemoryStore
from tests.support.errors import refused


def offering(store, **options):
    class Plugin:
        calls = 0

        @hookimpl(**options)
        def heedful_stores(self):
            self.calls += 1
            return {"mine": lambda url, options: store}

    return Plugin()


def listening(heard, word, **options):
    class Plugin:
        @hookimpl(**options)
        def heedful_suggested(self, suggestion):
            heard.append(word)
            if word == "fails":
                raise RuntimeError("the listener's own trouble")

    return Plugin()


def notice(*plugins):
    with heedful.open("memory://", plugins=plugins) as mem:
        return mem.notice("I live in Berlin.", actor="kim")


@pytest.mark.parametrize(
    ("early", "late", "winner"), [({}, {}, 1), ({"tryfirst": True}, {}, 0), ({}, {"trylast": True}, 0)]
)
def test_a_name_goes_to_the_plugin_that_pluggy_calls_first(early, late, winner):
    stores = [InMemoryStore(), InMemoryStore()]
    plugins = [offering(stores[0], **early), offering(stores[1], **late)]
    with heedful.open("mine://", plugins=plugins) as mem:
        mem.remember("kept")
        assert stores[winner].head("default") and not stores[1 - winner].head("default")
    assert [plugin.calls for plugin in plugins] == [1, 1]


def test_a_wrapper_sees_and_changes_what_the_others_offer():
    class Alias:
        @hookimpl(wrapper=True)
        def heedful_stores(self):
            answers = yield
            return [*answers, *({"ram": each["memory"]} for each in answers if "memory" in each)]

    with heedful.open("ram://", plugins=[Alias()]) as mem:
        assert mem.remember("kept").id == 0


@pytest.mark.parametrize("wrapper", [False, True])
def test_an_offer_that_fails_is_a_config_error(wrapper):
    def fail():
        raise RuntimeError("no driver")

    class Plain:
        @hookimpl
        def heedful_stores(self):
            fail()

    class Wrapper:
        @hookimpl(wrapper=True)
        def heedful_stores(self):
            yield
            fail()

    with refused("config", "no driver"):
        heedful.open("memory://", plugins=[Wrapper() if wrapper else Plain()])


def test_listeners_run_in_order_inside_a_wrapper_though_one_fails():
    heard = []

    class Around:
        @hookimpl(wrapper=True)
        def heedful_suggested(self):
            heard.append("before")
            yield
            heard.append("after")

    first, last = listening(heard, "first", tryfirst=True), listening(heard, "last", trylast=True)
    with pytest.warns(heedful.HeedfulWarning, match="own trouble"):
        notice(first, Around(), listening(heard, "fails"), last)
    assert heard == ["before", "first", "fails", "last", "after"]


def test_a_failing_wrapper_of_a_listener_only_warns():
    class Around:
        @hookimpl(wrapper=True)
        def heedful_suggested(self):
            yield
            raise RuntimeError("the wrapper's own trouble")

    with pytest.warns(heedful.HeedfulWarning, match="own trouble"):
        assert notice(Around()).suggestion is not None


def test_importing_loads_no_adapter():
    code = "import sys, heedful; print([m for m in sys.modules if m.startswith(('heedful_', 'sqlite3'))])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_an_unknown_scheme_lists_the_known_ones_and_shows_no_password():
    with refused("config", "^(?!.*hunter2).*journal.*sqlite"):
        heedful.open("mysql://me:hunter2@127.0.0.1/db")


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
