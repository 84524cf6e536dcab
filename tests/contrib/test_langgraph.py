import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.base import GetOp, Item, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

import heedful
from heedful_contrib.langgraph import HeedfulStore

KIM = ("users", "kim")


@pytest.fixture
def store(mem):
    return HeedfulStore(mem)


def keys(items):
    return [item.key for item in items]


class Chat(TypedDict, total=False):
    said: str
    known: list[str]


def listen(state: Chat, runtime: Runtime):
    known = [item.value["text"] for item in runtime.store.search(KIM, query=state["said"])]
    runtime.store.put(KIM, "home", {"text": state["said"]})
    return {"known": known}


async def listen_async(state: Chat, runtime: Runtime):
    known = [item.value["text"] for item in await runtime.store.asearch(KIM, query=state["said"])]
    await runtime.store.aput(KIM, "home", {"text": state["said"]})
    return {"known": known}


@pytest.mark.parametrize("url", ["{}/agent.db", "journal:///{}/journal"])
@pytest.mark.parametrize("node", [listen, listen_async])
def test_a_graph_remembers_from_one_opening_to_the_next(tmp_path, node, url):
    known = []
    for said in "lives in Moscow", "lives in Berlin":
        with heedful.open(url.format(tmp_path)) as memory:
            store = HeedfulStore(memory)
            graph = StateGraph(Chat).add_node("listen", node).add_edge(START, "listen").compile(store=store)
            chat = {"said": said}
            known.append(
                (graph.invoke(chat) if node is listen else asyncio.run(graph.ainvoke(chat)))["known"]
            )
            versions = asyncio.run(store.ahistory(KIM, "home"))
    assert known == [[], ["lives in Moscow"]]
    assert [item.value["text"] for item in versions] == ["lives in Moscow", "lives in Berlin"]


labels = st.sampled_from(["a", "A", "b", "é", "e", " ", "x" * 300, "x" * 301])
namespaces = st.lists(labels, min_size=1, max_size=3).map(tuple)
places = st.tuples(
    st.sampled_from([("a",), ("a", "b"), ("A",)]) | namespaces, st.sampled_from(["", "k", "K"])
)
scalars = (
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
)
anything = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=4
)
parts = st.sampled_from([None, "x", 1, True, [1, {"y": 2}], [], {}, {"y": 2}, {"y": 2, "z": 3}])
numbers = st.integers(0, 3)
values = st.fixed_dictionaries({"n": numbers}, optional={"part": parts, "any": anything})
comparisons = st.dictionaries(
    st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]), numbers, max_size=2
)
filters = st.none() | st.fixed_dictionaries({}, optional={"n": numbers | comparisons, "part": parts})
paths = st.lists(labels | st.just("*"), max_size=2).map(tuple)
conditions = st.builds(MatchCondition, st.sampled_from(["prefix", "suffix"]), paths)
puts = st.builds(lambda place, value: PutOp(*place, value), places, values)
operations = st.one_of(
    puts,
    places.map(lambda place: PutOp(*place, None)),
    places.map(lambda place: GetOp(*place)),
    st.builds(SearchOp, paths, filters, st.just(1000), st.just(0), st.sampled_from([None, "n", "zebra"])),
    st.builds(
        ListNamespacesOp, st.lists(conditions, max_size=2).map(tuple), st.none() | numbers, numbers, numbers
    ),
)


def comparable(result):
    if isinstance(result, Item):
        return result.namespace, result.key, repr(result.value)
    if isinstance(result, list) and all(isinstance(each, Item) for each in result):
        return sorted(map(comparable, result))
    return result


@pytest.mark.parametrize(
    ("opener", "options"),
    [(heedful.open, {}), (heedful.Workspace, {"user_namespaces": [("a", "{user}"), ("{user}", "b")]})],
)
@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.lists(puts, min_size=5, max_size=8), st.lists(st.lists(operations, min_size=2, max_size=6), max_size=5)
)
def test_batches_answer_as_in_memory_store_does(opener, options, first, batches):
    held = {}
    with opener("memory://") as memory:
        for batch in [first, *batches, [SearchOp((), limit=1000), ListNamespacesOp()]]:
            # A fresh one for each question, since it lists namespaces that are empty or were only read.
            expected = []
            for op in batch:
                reference = InMemoryStore()
                reference.batch(held.values())
                expected += reference.batch([op])
            assert list(map(comparable, HeedfulStore(memory, **options).batch(batch))) == list(
                map(comparable, expected)
            )
            held |= {op[:2]: op for op in batch if isinstance(op, PutOp)}
            held = {place: op for place, op in held.items() if op.value is not None}


@pytest.mark.parametrize("namespace", [("users", "a|7"), ("a|7", "memories"), ("memories", "a|7", "food")])
def test_a_workspace_keeps_a_users_items_in_their_memory(namespace):
    other = tuple(label.replace("a|7", "b|8") for label in namespace)
    with heedful.Workspace("memory://") as workspace:
        store = HeedfulStore(workspace)
        store.delete(other, "drink")
        assert (store.get(other, "drink"), store.search(other), workspace.list()) == (None, [], [])
        store.put(namespace, "drink", {"is": "tea"})
        store.put(other, "drink", {"is": "coffee"})
        assert [fact.text for fact in workspace.for_user("a|7").facts()] == ["is: tea"]
        assert [item.value["is"] for item in store.search((), query="coffee")] == ["coffee", "tea"]
        workspace.delete(workspace.for_user("a|7").name)
        assert store.list_namespaces() == [other]


def test_a_pattern_must_name_the_user():
    with heedful.Workspace("memory://") as workspace, pytest.raises(heedful.HeedfulError, match="{user}"):
        HeedfulStore(workspace, user_namespaces=("users", "{user}"))


def test_a_batch_reads_first_and_its_last_put_wins(store):
    batch = [PutOp(KIM, "k", {"n": 1}), GetOp(KIM, "k"), PutOp(KIM, "k", {"n": 2}), SearchOp(KIM)]
    for each in store, InMemoryStore():
        assert each.batch(iter(batch)) == [None, None, None, []]
        assert each.get(KIM, "k").value == {"n": 2}


def test_a_namespace_is_paged_in_the_same_order(store, clock):
    for each in store, InMemoryStore():
        for key in "cabda":
            clock.advance(seconds=1)
            each.put(KIM, key, {})
        assert keys(each.search(KIM, offset=1, limit=2)) == ["a", "b"]


def test_a_revision_keeps_created_at_and_delete_forgets_the_history(store, mem, clock):
    born = clock.now
    for n in range(3):
        store.put(KIM, "k", {"n": n})
        last = clock.now
        clock.advance(days=1)
    item = store.get(KIM, "k")
    assert (item.created_at, item.updated_at) == (born, last)
    assert [each.value["n"] for each in store.history(KIM, "k")] == [0, 1, 2]
    store.delete(KIM, "k")
    assert (store.history(KIM, "k"), store.list_namespaces(), mem.stats().facts) == ([], [], 0)


def test_a_query_ranks_matches_first_and_scores_only_those(store):
    store.put(KIM, "pet", {"text": "has a cat"})
    store.put(KIM, "hidden", {"text": "runs a shop"}, index=False)
    store.put(KIM, "field", {"title": "hobbies", "text": "runs"}, index=["title"])
    store.put(KIM, "sport", {"notes": [{"text": "runs every day"}]})
    store.put(("users", "bob"), "other", {"text": "runs"})
    found = store.search(KIM, query="running")
    assert [(item.key, item.score is not None) for item in found] == [
        ("sport", True),
        ("pet", False),
        ("hidden", False),
        ("field", False),
    ]
    assert keys(store.search(KIM, query="hobby", limit=1)) == ["field"]
    assert not any(item.score for item in store.search(KIM, query="not indexed"))


def test_a_filter_applies_before_the_cut(store):
    store.batch([PutOp(KIM, str(n), {"text": "tea tea"}) for n in range(150)])
    store.put(KIM, "unrelated", {"text": "kayak", "rare": True})
    store.put(KIM, "rare", {"text": "once in a long while has a cup of tea", "rare": True})
    assert keys(store.search(KIM, query="tea", filter={"rare": True}, limit=1)) == ["rare"]


def test_comparisons_skip_what_cannot_be_compared_and_order_text(store):
    for key, value in {"none": {}, "old": {"on": "2020-01-01"}, "new": {"on": "2026-01-01"}}.items():
        store.put(KIM, key, value)
    assert keys(store.search(KIM, filter={"on": {"$gt": "2025"}})) == ["new"]
    with pytest.raises(heedful.HeedfulError, match=r"no operator '\$in'"):
        store.search(KIM, filter={"on": {"$in": []}})


def test_deep_namespaces_and_long_keys_stay_apart(store):
    deep = tuple("abcdefghij")
    for last in "xy":
        store.put((*deep, last), "k" * 1000, {"last": last})
    assert [item.value for item in store.search((*deep, "y"))] == [{"last": "y"}]


def test_other_facts_are_not_items(store, mem):
    mem.remember("uses LangGraph at work", tags=["langgraph"])
    assert (store.search(()), store.search((), query="work"), store.list_namespaces()) == ([], [], [])


def test_the_largest_value_can_be_revised(store):
    for letter in "xy":
        store.put(KIM, "k", {"text": letter * 31_960})
    assert len(store.history(KIM, "k")) == 2


@pytest.mark.parametrize("bad", [{"x": {1}}, {"x": float("nan")}, {"x": "\ud800"}, {"x": "x" * 40_000}, [1]])
def test_a_batch_with_a_bad_value_writes_nothing(store, mem, bad):
    with pytest.raises(heedful.HeedfulError, match="the value of 'bad'"):
        store.batch([PutOp(KIM, "good", {"n": 1}), PutOp(KIM, "bad", bad)])
    assert mem.stats().facts == 0


def test_racing_puts_leave_one_value_and_lose_no_version(tmp_path):
    with heedful.open(tmp_path / "a.db") as one, heedful.open(tmp_path / "a.db") as other:
        stores = HeedfulStore(one), HeedfulStore(other)
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda n: stores[n % 2].put(KIM, "k", {"n": n}), range(24)))
        versions = [item.value for item in stores[0].history(KIM, "k")]
        assert [item.value for item in stores[1].search(KIM)] == versions[-1:]
        assert sorted(value["n"] for value in versions) == list(range(24))


def test_a_message_of_any_length_is_a_query(mem):
    store = HeedfulStore(mem)
    for key in "tea", "pizza":
        store.put(("kim",), key, {"likes": key})
    assert store.search(("kim",), query="pizza " + "é " * 40_000)[0].key == "pizza"
