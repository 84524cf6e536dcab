"""What is forgotten goes on time, and neither the erased nor the opted out come back with old words."""

import io
import time
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

import heedful
from heedful.shell.upkeep import deadlines
from tests.support.extractors import assistant, texts, user
from tests.support.files import bytes_under


def dumped(memory):
    memory.dump(dump := io.BytesIO())
    return dump.getvalue().lower()


def test_a_request_to_forget_hides_the_fact_and_its_quotations(agent, extractor, tmp_path):
    extractor.fields = {"Forget that.": {"ends": "I have zqpox.", "forget": True}}
    for said in "I have zqpox.", "Forget that.":
        agent.notice_turns([user(said), assistant("Noted, zqpox.")], user="kim", thread="t", keep=True)
    assert "zqpox" not in agent.context("Do I have zqpox?", user="kim").rendered
    agent.maintain()
    assert b"zqpox" not in bytes_under(tmp_path)


@pytest.mark.parametrize("then", ["write", "close", "restart"])
def test_a_program_with_no_worker_erases_within_the_hour(tmp_path, clock, extractor, then):
    def start():
        return heedful.open(tmp_path / "db", clock=clock, extractor=extractor)

    mem = start()
    mem.forget(mem.remember("has zqpox").id)
    mem.notice_turns([assistant("Any zqpets?")], user="kim", thread="t")
    clock.advance(minutes=59)
    mem.remember("likes tea")
    assert b"zqpox" in bytes_under(tmp_path) and b"zqpets" in bytes_under(tmp_path)
    if then == "restart":
        mem.close()
        mem = start()
    clock.advance(minutes=2)
    mem.close() if then == "close" else mem.remember("likes jam")
    assert b"zqp" not in bytes_under(tmp_path)
    mem.close()


def test_an_erasure_ends_though_much_time_passes_during_it(tmp_path):
    hours = (datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=hour) for hour in count())
    with heedful.open(tmp_path / "db", clock=hours.__next__) as mem:
        mem.forget(mem.remember("has zqpox").id)
        mem.remember("likes tea")
        assert b"zqpox" not in bytes_under(tmp_path)


def test_an_idle_program_erases_too(tmp_path, monkeypatch):
    monkeypatch.setattr("heedful.state._FORGOTTEN_FOR", 0)
    monkeypatch.setattr(deadlines, "PAUSE", 0.05)
    monkeypatch.setattr(deadlines, "_thread", None)
    with heedful.open(tmp_path / "db") as mem:
        mem.forget(mem.remember("has zqpox").id)
        give_up = time.monotonic() + 30
        while b"zqpox" in bytes_under(tmp_path):
            assert time.monotonic() < give_up
            time.sleep(0.05)


@pytest.mark.parametrize("verb", ["notice_turns", "observe_turns"])
@pytest.mark.parametrize("thread", ["a", "renamed", None])
@pytest.mark.parametrize("dated", [False, True])
def test_an_old_history_brings_no_one_back(agent, extractor, clock, verb, thread, dated):
    when = {"at": clock.now} if dated else {}
    history = [user("My friend Zenobia Quell has zqpox.", **when), assistant("Poor Zenobia.", **when)]
    agent.notice_turns(history, user="kim", thread=thread and "a", keep=True)
    clock.advance(minutes=1)
    agent.erase("Zenobia Quell")
    extractor.shown.clear()
    getattr(agent, verb)([*history, user("She works at Initech.")], user="kim", thread=thread, keep=True)
    assert b"zenobia" not in dumped(agent)
    agent.scan()
    assert "Zenobia" not in repr(extractor.shown) and texts(agent.facts()) == ["She works at Initech."]


def test_a_lone_turn_that_is_sent_again_brings_no_one_back(agent, clock):
    for text in "Zenobia is ill", "I like tea":
        agent.notice_turns([user(text)], user="kim", thread="t")
    agent.erase("Zenobia")
    clock.advance(days=1)
    agent.notice_turns([user("Zenobia is ill")], user="kim", thread="t")
    assert agent.notice("Zenobia is ill", actor="kim").reason == "erased"
    assert agent.observe("Zenobia was there", actor="amy", at="2020-01-01") is None
    assert texts(agent.facts()) == ["I like tea"]


def test_an_erased_person_may_begin_again(agent, extractor):
    history = [user("I have zqpox."), assistant("Sorry.")]
    agent.notice_turns(history, user="kim")
    agent.erase("kim")
    for said in "I have a cat.", "Her name is Mo.":
        history += [user(said), assistant(f"{said} Good.")]
        agent.notice_turns(history, user="kim")
    assert texts(agent.facts()) == ["I have a cat.", "Her name is Mo."]
    assert texts(extractor.shown[-1].context) == ["I have a cat.", "I have a cat. Good."]


@pytest.mark.parametrize(("speaker", "name"), [("U9ZQ", "Erin Vance"), ("Zoë", "Zoe")])
def test_an_opt_out_after_an_erasure_holds_for_the_names_that_went(agent, speaker, name):
    agent.alias("U9ZQ", "Erin Vance")
    agent.notice_turns([user("I live in Oslo.")], user=speaker)
    agent.erase(name)
    agent.opt_out(name)
    assert agent.notice("I keep bees.", actor=speaker).reason == "opted_out"


def test_what_was_said_while_opted_out_stays_unread(agent, extractor):
    agent.opt_out("kim")
    history = [user("I have zqpox."), assistant("Zqpox passes.")]
    agent.notice_turns(history, user="kim", keep=True)
    agent.opt_in("kim")
    agent.observe_turns([*history, user("I like tea.")], user="kim", keep=True)
    assert b"zqpox" not in dumped(agent)
    agent.scan()
    assert texts(agent.facts()) == ["I like tea."] and "zqpox" not in repr(extractor.shown)


@pytest.mark.parametrize("verb", ["notice", "observe", "propose", "notice_turns", "observe_turns"])
def test_what_is_stored_does_not_depend_on_a_masked_value(clock, verb):
    def stored(password):
        text = f"I live in Oslo, and my password is {password}"
        with heedful.open("memory://", clock=clock) as mem:
            if verb.endswith("turns"):
                getattr(mem, verb)([user(text, id="m")], user="kim", thread="t", keep=True, request_id="r")
            else:
                getattr(mem, verb)(text, actor="kim", source_id="m", request_id="r")
            return dumped(mem)

    assert stored("hunter2!x") == stored("Tr0ub4dor&3")


def test_what_went_on_by_a_pronoun_does_not_return_in_another_thread(agent, extractor):
    extractor.fields = {"She lives in Zqtown.": {"entity": "Zenobia Quell"}}
    history = [user("My friend Zenobia Quell has zqpox."), user("She lives in Zqtown.")]
    agent.notice_turns(history, user="kim", thread="a", keep=True)
    agent.erase("Zenobia Quell")
    assert b"zqtown" not in dumped(agent)
    agent.notice_turns(history, user="kim", thread="b", keep=True)
    assert b"zqtown" not in dumped(agent)
