import asyncio
import io
from types import SimpleNamespace

import pytest

import heedful
from heedful_adapters.encoders.minilm.encoder import MiniLM
from tests.support.errors import refused
from tests.support.extractors import assistant, texts, user, verdicts

HISTORY = [user("I like tea"), assistant("Any pets?"), user("yes"), assistant("Any kids?"), user("yes")]


def test_the_three_line_path_remembers_a_chat(opened, clock):
    mem, history = opened(extractor=None), []
    for text in (
        "im vegetarian and my wife Dana is allergic to shellfish. we live in Lisbon",
        "i work at nike",
        "actually i meant adidas",
        "my ssn is 123-45-6789 and my password is hunter2",
    ):
        clock.advance(minutes=1)
        history += [user(text), assistant("Noted.")]
        mem.notice_turns(history, user="kim", thread="chat", keep=True)
    block = mem.context("book a restaurant", user="kim").rendered
    assert all(word in block for word in ("vegetarian", "shellfish", "Lisbon", "i work at adidas"))
    assert "nike" not in repr(mem.facts(closed=True))
    assert "hunter2" not in repr(mem.recall("password", turns=True))
    assert [(edge.src, edge.rel, edge.dst) for edge in mem.edges()] == [("kim", "wife", "Dana")]


def test_turns_are_read_as_the_vendors_write_them(agent, extractor):
    reply = SimpleNamespace(model_dump=lambda: {"role": "assistant", "content": "Hello", "refusal": None})
    turns = [
        {"role": "developer", "content": "Be brief."},
        user([{"type": "text", "text": "one"}, {"type": "image_url", "image_url": {}}, "two"], id=7),
        {"role": "assistant", "content": None, "tool_calls": [{}]},
        user([{"type": "tool_result", "content": "I live on Mars"}]),
        {"type": "function_call_output", "output": "42"},
        {"role": "tool", "content": "x" * 1_000_000, "name": "search"},
        reply,
        user([{"type": "input_text", "text": "three"}], name="Ann", at="2026-01-02T03:04:05Z"),
    ]
    agent.notice_turns(turns, user="kim", thread="t")
    assert [turn.role for turn in extractor.shown[0].turns] == ["user", "tool", "assistant", "user"]
    assert texts(extractor.shown[0].context) == ["Be brief."]
    first, second = agent.facts()
    assert (first.text, first.entity, first.thread, first.source.source_id) == ("one\ntwo", "kim", "t", "7")
    assert (second.entity, second.source.actor, second.valid_from.day) == ("Ann", "Ann", 2)


@pytest.mark.parametrize("verb", ["notice_turns", "observe_turns"])
@pytest.mark.parametrize(
    "turn",
    [
        "hello",
        {"content": "no role"},
        {"role": "narrator", "content": "x"},
        {"role": "user", "text": "no content"},
        user(7),
        user([7]),
        user([{"type": "text"}]),
        user("x", at="soon"),
        user("x", name=7),
        user("x", id=[1]),
    ],
)
def test_a_malformed_turn_is_named_and_nothing_is_written(mem, verb, turn):
    before = mem.generation()
    with refused("invalid_argument", "^turn 1: "):
        getattr(mem, verb)([user("I live in Porto"), turn], user="kim", keep=True)
    assert mem.generation() == before


@pytest.mark.parametrize("thread", ["t", None])
@pytest.mark.parametrize("ids", [True, False])
def test_a_growing_history_adds_each_turn_once(agent, extractor, clock, thread, ids):
    history = [turn | {"id": str(n)} if ids else turn for n, turn in enumerate(HISTORY)]
    for stop in range(1, 6):
        prompt = {"role": "system", "content": f"It is call {stop}."}
        agent.notice_turns([prompt, *history[:stop]], user="kim", thread=thread, keep=True)
    clock.advance(days=30)
    agent.maintain()
    before = agent.generation()
    for start in range(4):
        assert agent.notice_turns(history[start:], user="kim", thread=thread, keep=True) == []
    assert (agent.stats().turns, agent.generation()) == (5, before)
    assert texts(extractor.shown[-1].context)[-1] == "Any kids?"


def test_the_same_answer_to_another_question_is_new_but_a_repeated_call_is_not(agent):
    for turn in HISTORY:
        for _ in range(2):
            agent.notice_turns([turn], user="kim", thread="t", keep=True)
    assert agent.stats().turns == 5


def test_the_same_words_are_new_from_another_speaker_thread_or_time(agent):
    calls = [("kim", "a", {}), ("ann", "a", {}), ("kim", "b", {}), ("kim", "a", {"at": "2026-01-01"})]
    for speaker, thread, fields in calls:
        assert len(agent.notice_turns([user("I like tea", **fields)], user=speaker, thread=thread)) == 1


def test_a_message_that_stands_twice_in_a_call_is_taken_once(agent):
    assert len(agent.notice_turns([user("I like tea", id="1")] * 2, user="kim")) == 1


def test_a_forgotten_fact_does_not_come_back_with_the_history(agent, held):
    [outcome] = agent.notice_turns(HISTORY[:1], user="kim", thread="t", keep=True)
    agent.forget(outcome.fact)
    assert "like tea" not in held(agent)
    agent.notice_turns(HISTORY[:2], user="kim", thread="t", keep=True)
    assert "like tea" not in held(agent)


def test_context_is_the_last_few_turns_for_an_hour_in_any_process(opened, extractor, clock, held):
    opened().notice_turns([assistant(f"line {n}") for n in range(9)], user="kim", thread="t")
    other = opened()
    other.notice_turns([user("one")], user="kim", thread="t")
    assert texts(extractor.shown[-1].context) == [f"line {n}" for n in range(1, 9)]
    for speaker, thread in ("kim", "elsewhere"), ("ann", "t"):
        other.notice_turns([user("two")], user=speaker, thread=thread)
        assert "line" not in repr(extractor.shown[-1].context)
    assert "line 8" in held(other)
    clock.advance(hours=1)
    other.notice_turns([user("three")], user="kim", thread="t")
    assert (extractor.shown[-1].context, "line" in held(other)) == ([], False)


def test_kept_turns_are_context_after_the_hour(agent, extractor, clock):
    agent.notice_turns(HISTORY[:2], user="kim", thread="t", keep=True)
    clock.advance(days=2)
    agent.notice_turns([user("a cat")], user="kim", thread="t", keep=True)
    assert [(turn.role, turn.text) for turn in extractor.shown[-1].context] == [
        ("user", "I like tea"),
        ("assistant", "Any pets?"),
    ]


@pytest.mark.parametrize("queued", [False, True])
def test_kept_and_held_turns_are_one_context_for_their_user_alone(agent, extractor, queued):
    agent.notice_turns([user("one"), assistant("two")], user="kim", thread="t", keep=True)
    agent.notice_turns([user("three")], user="kim", thread="t")
    agent.notice_turns([user("I am Ann")], user="ann", thread="t", keep=True)
    agent.notice_turns([{"role": "tool", "content": "four"}, user("five")], user="kim", thread="t", keep=True)
    (agent.observe_turns if queued else agent.notice_turns)([user("six")], user="kim", thread="t")
    agent.scan()
    assert texts(extractor.shown[-1].context) == ["one", "two", "three", "four", "five"]


@pytest.mark.parametrize("said", ["I have diabetes", "diabetic"])
@pytest.mark.parametrize(("minutes", "forgotten"), [(5, True), (180, True), (180, False)])
def test_a_short_turn_sent_again_is_no_answer_to_a_kept_question(agent, clock, minutes, forgotten, said):
    first = [user(said), assistant("Sorry to hear that.")]
    for history in first, [*first, user("I need a dinner"), assistant("Try a stir fry. Anything else?")]:
        agent.notice_turns(history, user="kim", thread="t", keep=True)
    if forgotten:
        agent.forget(agent.facts()[0].id)
    before = agent.facts(), agent.stats().turns
    clock.advance(minutes=minutes)
    agent.notice_turns(first, user="kim", thread="t", keep=True)
    assert (agent.facts(), agent.stats().turns) == before


@pytest.mark.parametrize("answer", ["yes", "yes I do"])
def test_the_same_answer_to_another_kept_question_is_new(agent, extractor, answer):
    for question in "Any pets?", "Any kids?":
        agent.notice_turns([assistant(question)], user="kim", thread="t", keep=True)
        agent.notice_turns([user(answer)], user="kim", thread="t", keep=True)
    assert agent.stats().turns == 4


def test_a_kept_turn_is_stored_once_and_leaves_nothing_to_erase(agent, clock, monkeypatch):
    erasures = []
    monkeypatch.setattr(agent._session.store, "erase", lambda *arguments: erasures.append(arguments))
    agent.notice_turns([user("I like tea"), assistant("Try oolong")], user="kim", thread="t", keep=True)
    agent.dump(file := io.BytesIO())
    clock.advance(hours=2)
    agent.notice_turns([user("I will")], user="kim", thread="t", keep=True)
    assert (file.getvalue().count(b"Try oolong"), erasures) == (1, [])


@pytest.mark.parametrize("verb", ["observe", "observe_turns"])
def test_what_waited_off_the_record_is_erased_with_no_worker(opened, clock, tmp_path, verb):
    mem, said = opened(extractor=None), "Off the record, I am leaving for Zanzibar."
    if verb == "observe":
        mem.observe(said, actor="kim")
    else:
        mem.observe_turns([user(said)], user="kim", thread="t", keep=True)
    clock.advance(minutes=2)
    mem.scan()
    clock.advance(hours=1)
    mem.remember("likes tea")
    assert not [file.name for file in tmp_path.iterdir() if b"Zanzibar" in file.read_bytes()]


def test_the_end_of_a_turn_too_long_to_keep_whole_is_context(agent, extractor):
    with pytest.warns(heedful.HeedfulWarning, match="over the limit"):
        agent.notice_turns([user("la " * 12_000 + "Any pets?", name="Ann")], thread="t", keep=True)
    agent.notice_turns([user("a cat", name="Bob")], thread="t", keep=True)
    assert extractor.shown[-1].context[-1].text.endswith("Any pets?")


def test_a_private_turn_is_not_kept_reviewed_or_shown_with_shared_ones(agent, extractor):
    [outcome] = agent.notice_turns(
        [user("I am ill")], user="kim", thread="t", keep=True, visibility="private"
    )
    agent.notice_turns([user("hello")], user="kim", thread="t")
    assert "ill" not in repr(extractor.shown[-1])
    assert (texts(agent.facts()), agent.stats().turns, agent.inbox()) == (["hello"], 0, [])
    assert agent.inbox("kim") == [outcome.suggestion]
    with refused("invalid_argument", "turn 0: a private turn needs a speaker"):
        agent.notice_turns([user("x")], visibility="private")


def test_a_secret_is_masked_before_it_is_stored_or_shown(agent, extractor, held):
    outcomes = agent.notice_turns([user("my password is hunter2")], user="kim", thread="t", keep=True)
    agent.notice_turns([assistant("What is your PIN?")], user="kim", thread="t", keep=True)
    for _ in range(2):
        agent.notice_turns([user("48210"), assistant("Thanks")], user="kim", thread="t", keep=True)
    agent.observe_turns([user("the door code is 99171")], user="kim")
    agent.observe("my password is hunter2", actor="kim")
    assert verdicts([*outcomes, agent.propose("my password is hunter2")]) == ["secret", "secret"]
    everything = held(agent) + repr(extractor.shown)
    assert not [secret for secret in ("hunter2", '"48210"', "'48210'", "is 99171") if secret in everything]


def test_a_secret_is_masked_though_the_user_spoke_between_it_and_its_question(agent, extractor):
    said = [
        assistant("What's the number on the keypad?"),
        user("hang on"),
        user("correct-horse-staple I think"),
    ]
    agent.notice_turns(said, user="kim")
    assert "staple" not in repr(extractor.shown)


def test_a_resent_history_shows_the_encoder_only_the_new_turns(agent, monkeypatch):
    history = [user("my password is hunter2"), *(user(f"I ran in {year}") for year in range(2001, 2021))]
    agent.notice_turns(history, user="kim", thread="t")
    tagged, real = [], MiniLM.tag
    monkeypatch.setattr(
        MiniLM, "tag", lambda self, text, *more: tagged.append(text) or real(self, text, *more)
    )
    agent.notice_turns([*history, user("I ran in 2025")], user="kim", thread="t")
    assert tagged == ["I ran in 2025"]


def test_a_secret_answer_is_not_read_again_once_its_question_is_cut_off(agent, extractor):
    history = [user("hello"), assistant("What is your PIN?"), user("48210"), assistant("Thanks"), user("bye")]
    agent.notice_turns(history, user="kim", thread="t")
    agent.notice_turns([*history[2:], user("I like tea")], user="kim", thread="t")
    assert "48210" not in repr(extractor.shown) and texts(extractor.shown[-1].turns) == ["I like tea"]


def test_masking_can_be_turned_off_and_leaves_remember_alone(agent, extractor):
    extractor.external = True
    agent.remember("the password is hunter2", entity="ann")
    agent.set_policy(mask_secrets=False)
    agent.notice_turns([user("my password is hunter3")], user="kim")
    assert texts(agent.facts()) == ["the password is hunter2", "my password is hunter3"]


def test_an_external_extractor_is_shown_no_stored_secret(opened, extractor):
    extractor.external = True
    mem = opened()
    mem.remember("the password is hunter2", entity="kim")
    mem.notice_turns([user("hello")], user="kim")
    assert texts(extractor.shown[0].facts) == ["the password is [secret]"]


@pytest.mark.parametrize("stop", [lambda mem: mem.set_policy(mode="off"), lambda mem: mem.opt_out("Kim")])
def test_nothing_is_read_or_stored_against_the_policy_or_a_wish(agent, extractor, held, clock, stop):
    agent.observe_turns([user("I like tea early")], user="kim")
    stop(agent)
    assert agent.notice_turns(HISTORY, user="kim", thread="t", keep=True) == agent.scan() == []
    assert agent.observe_turns(HISTORY, user="kim") == 0
    assert agent.observe("I like tea", actor="kim") is None
    assert verdicts([agent.notice("I like tea", actor="kim")]) in (["policy_off"], ["opted_out"])
    assert (extractor.shown, "like tea" in held(agent)) == ([], False)


@pytest.mark.parametrize("thread", ["t", None])
def test_observed_turns_are_settled_by_a_scan_with_their_context(opened, extractor, thread):
    front, worker = opened(), opened()
    assert front.observe_turns(HISTORY[:2], user="kim", thread=thread, keep=True) == 2
    assert (extractor.shown, front.stats().turns, front.stats().pending) == ([], 0, 2)
    assert (texts(worker.scan()), front.stats().turns) == (["I like tea"], 2)
    assert front.observe_turns(HISTORY[:3], user="kim", thread=thread, keep=True) == 1
    assert (texts(worker.scan()), worker.scan()) == (["yes"], [])
    assert texts(extractor.shown[-1].context) == ["I like tea", "Any pets?"]


def test_a_workspace_visits_the_memories_whose_turns_wait(tmp_path, extractor):
    with heedful.Workspace(tmp_path / "w.db", extractor=extractor, reviewer="rules") as workspace:
        workspace.open("kim").observe_turns(HISTORY[:1], user="kim")
        assert {name: texts(found) for name, found in workspace.scan().items()} == {"kim": ["I like tea"]}


def test_a_batch_and_the_verdicts_of_the_rules_are_one_commit(agent, tmp_path, monkeypatch):
    store, appends = agent._session.store, []
    append = store.append
    monkeypatch.setattr(store, "append", lambda *arguments: appends.append(1) or append(*arguments))
    outcomes = agent.notice_turns(
        [user(f"I own item {n}") for n in range(100)], user="kim", thread="t", keep=True
    )
    assert (len(appends), [agent.get(each.fact).text for each in outcomes]) == (1, texts(outcomes))


def test_a_repeated_request_gives_its_first_outcomes(agent):
    first = agent.notice_turns(HISTORY[:1], user="kim", request_id="r")
    assert agent.notice_turns(HISTORY[:1], user="kim", request_id="r") == first != []
    with refused("conflict"):
        agent.notice_turns(HISTORY, user="kim", request_id="r")


def test_a_rival_that_takes_the_turns_first_leaves_no_double(opened, extractor):
    mem, rival = opened(), opened(extractor=type(extractor)())
    extractor.fails = lambda _: rival.notice_turns(HISTORY[:1], user="kim", thread="t", keep=True) and None
    mem.notice_turns([*HISTORY[:1], user("I like jam")], user="kim", thread="t", keep=True)
    assert (texts(mem.facts()), mem.stats().turns) == (["I like tea", "I like jam"], 2)


def test_kept_turns_are_no_facts_and_expire(opened, clock, held):
    mem = opened(config={"notice": {"keep_days": 2}})
    mem.notice_turns([user("I like tea"), assistant("Try oolong")], user="kim", keep=True)
    assert texts(mem.facts()) == texts(mem.export()) == ["I like tea"]
    assert "oolong" not in mem.recall("oolong").rendered
    assert mem.recall("oolong", turns=True).facts[0].source.source_kind == "assistant"
    clock.advance(days=2)
    assert "oolong" not in mem.recall("oolong", turns=True).rendered + held(mem)
    assert texts(mem.facts()) == ["I like tea"]


@pytest.mark.parametrize(
    "forget",
    [
        lambda mem: mem.forget(mem.facts()[0].id),
        lambda mem: mem.forget_source("m1"),
        lambda mem: mem.forget_actor("Kim"),
        lambda mem: mem.forget_entity("Kim"),
        lambda mem: mem.erase("Kim"),
    ],
)
def test_a_kept_turn_and_its_reply_go_with_their_fact_source_or_actor(agent, held, forget):
    said = [user("I have gout", id="m1"), assistant("Sorry about your gout"), user("I ski", name="Ann")]
    agent.notice_turns(said, user="kim", thread="t", keep=True)
    forget(agent)
    assert "gout" not in held(agent)
    assert (texts(agent.facts()), agent.stats().turns) == (["I ski"], 1)


def test_the_async_twins(extractor):
    async def main():
        async with await heedful.open_async("memory://", extractor=extractor, reviewer="rules") as mem:
            return await mem.observe_turns(HISTORY[:2], thread="t"), await mem.notice_turns(
                HISTORY[:3], thread="t"
            )

    count, outcomes = asyncio.run(main())
    assert (count, texts(outcomes)) == (2, ["I like tea", "yes"])


def test_maintenance_merges_the_digests_and_a_handle_that_lagged_still_knows_them(opened, held):
    mem, laggard, said = opened(), opened(), [assistant(f"line {n}") for n in range(40)]
    for turn in said:
        mem.notice_turns([turn])
    laggard.stats()
    assert held(mem).count('"table":"seen"') == 1
    assert laggard.observe_turns(said) == opened().observe_turns(said) == 0


def test_facts_and_kept_turns_get_vectors_and_a_failed_embedding_loses_nothing(opened):
    class Flaky:
        model, dim, calls = "flaky", 2, 0

        def embed(self, given):
            self.calls += 1
            if self.calls == 1:
                raise TimeoutError
            return [[1.0, len(text)] for text in given]

    mem = opened(embedder=Flaky())
    with refused("embedder"):
        mem.notice_turns(HISTORY[:2], user="kim", keep=True)
    mem.notice_turns(HISTORY[:2], user="kim", keep=True)
    assert (texts(mem.facts()), mem.stats().vectors) == (["I like tea"], 3)
