"""Vectors and embedders, through the public API."""

import io
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

import heedful
from heedful import HeedfulError, HeedfulWarning
from tests.support.embeddings import bag_of_words, reply, serve
from tests.support.vectors import MINILM, clustered, needs

NORTH, EAST, UP = np.eye(3).tolist()
DEGRADE = {"embedder": {"on_error": "degrade"}}


class Words:
    """An embedder whose *before* runs at the start of each call."""

    def __init__(self, model="words", dim=32):
        self.model, self.dim, self.calls, self.before = model, dim, [], lambda: None

    def embed(self, texts):
        self.before()
        self.calls.append(list(texts))
        return [bag_of_words(text, self.dim) for text in texts]


def down():
    raise OSError("the model is away")


def found(mem, *args, **kwargs):
    return [fact.id for fact in mem.recall(*args, **kwargs).facts]


def refusal(call, *args, **kwargs):
    with pytest.raises(HeedfulError) as caught:
        call(*args, **kwargs)
    return caught.value


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture(params=["flat", "hnsw"])
def config(request):
    if request.param == "hnsw":
        needs("hnswlib")
    return {"index": {"vector": request.param}}


class TestOwnVectors:
    def test_they_rank_by_direction_live_replayed_and_from_a_snapshot(self, path, config):
        with heedful.open(path, config=config) as mem:
            mem.remember("one", vector=[100, 90, 0])
            mem.remember("no vector")
            mem.remember("two", vector=np.array([0.001, 0, 0]))
            live = mem.recall(vector=NORTH)
            assert [(fact.id, fact.sources) for fact in live.facts] == [
                (2, ("semantic",)),
                (0, ("semantic",)),
            ]
            with heedful.open(path, config=config) as replayed:
                assert replayed.recall(vector=NORTH) == live
            mem.maintain("optimize-vectors")
        with heedful.open(path, config={"index": {"vector": "flat"}}) as mem:
            assert mem.recall(vector=NORTH) == live
            mem.verify()

    @pytest.mark.parametrize("vector", [[1, 0], [1, 0, float("nan")], [], "north", [[1, 0, 0]]])
    def test_a_bad_one_is_refused_with_nothing_written(self, vector):
        with heedful.open("memory://") as mem:
            mem.remember("one", vector=NORTH)
            batch = [{"text": "two", "vector": EAST}, {"text": "three", "vector": vector}]
            assert refusal(mem.remember_many, batch).code == "invalid_argument"
            assert refusal(mem.recall, vector=vector).code == "invalid_argument"
            assert mem.stats().facts == 1

    def test_a_near_one_is_hinted(self):
        with heedful.open("memory://") as mem:
            mem.remember("drinks espresso", entity="kim", vector=NORTH)
            (hint,) = mem.remember("fond of coffee", entity="kim", vector=[1, 0.3, 0]).similar
            assert (hint.id, hint.reason, hint.score) == (0, "vector_cosine", pytest.approx(0.958, abs=0.01))
            assert not mem.remember("owns a kettle", entity="kim", vector=[1, 0, 0.8]).similar

    def test_both_clocks_apply(self, config):
        now = start = datetime(2026, 3, 1, tzinfo=UTC)
        with heedful.open("memory://", config=config, clock=lambda: now) as mem:
            mem.remember("lives in Moscow", valid_from="2020-01-01", vector=NORTH)
            now += timedelta(days=30)
            mem.revise(0, "lives in Berlin", valid_from="2026-02-01", vector=[1, 0.2, 0])
            assert found(mem, vector=NORTH) == [1]
            assert found(mem, vector=NORTH, valid_at="2024-01-01") == [0]
            assert found(mem, vector=NORTH, valid_at=start) == [1]
            assert found(mem, vector=NORTH, known_at=start) == [0]

    def test_a_filter_applies_before_the_cut_among_many(self, config):
        vectors = clustered(5000, 64)
        items = [
            {"text": f"n{n}", "vector": v, "tags": ["rare"] * (n % 100 == 0)} for n, v in enumerate(vectors)
        ]
        with heedful.open("memory://", config={**config, "recall": {"min_cosine": -1}}) as mem:
            mem.remember_many(items)
            assert found(mem, vector=vectors[4321])[0] == 4321
            assert found(mem, vector=vectors[1], tags=["rare"])[0] == 100 * np.argmax(
                vectors[::100] @ vectors[1]
            )

    def test_a_forgotten_one_leaves_answers_and_then_every_file(self, path, config):
        codes = np.array([127, *np.random.default_rng(0).integers(-127, 127, 63)], np.int8)

        def on_disk():
            return any(
                codes.tobytes() in file.read_bytes() for file in path.parent.rglob("*") if file.is_file()
            )

        with heedful.open(path, config=config) as mem, heedful.open(path, config=config) as other:
            mem.remember("secret", vector=codes)
            mem.remember("kept", vector=codes // 2)
            mem.checkpoint()
            assert sorted(found(other, vector=codes)) == [0, 1]
            assert on_disk()
            mem.forget(0)
            assert found(other, vector=codes) == [1]
            mem.maintain()
            other.checkpoint()
        assert not on_disk()

    def test_they_survive_a_dump(self):
        with heedful.open("memory://") as mem, heedful.open("memory://") as copy:
            mem.remember_many([{"text": "one", "vector": NORTH}, {"text": "two", "vector": [1, 1, 0]}])
            mem.dump(file := io.BytesIO())
            copy.load(io.BytesIO(file.getvalue()))
            assert copy.recall(vector=NORTH) == mem.recall(vector=NORTH)
            assert found(copy, vector=NORTH) == [0, 1]


class TestEmbedder:
    def test_a_batch_is_one_call_and_a_given_vector_replaces_it(self):
        with heedful.open("memory://", embedder=(embedder := Words())) as mem:
            mem.remember_many(
                [{"text": "tea"}, {"text": "own", "vector": bag_of_words("x")}, {"text": "rain"}]
            )
            assert found(mem, "unheard", vector=bag_of_words("x"))[0] == 1
            assert [len(call) for call in embedder.calls] == [2]
            assert (mem.stats().vectors, mem.stats().model, mem.stats().dim) == (3, "words", 32)

    def test_revisions_and_approvals_are_embedded(self):
        with heedful.open("memory://", embedder=Words()) as mem:
            mem.revise(mem.remember("tea").id, "coffee")
            mem.correct(1, "cocoa")
            mem.approve(
                mem.notice("Met with CardioNova about their Series A.", actor="ann").suggestion.id, by="ann"
            )
            assert mem.stats().vectors == 4

    def test_a_failure_fails_the_call_with_nothing_written(self):
        with heedful.open("memory://", embedder=(embedder := Words())) as mem:
            mem.remember("tea")
            embedder.before = down
            assert refusal(mem.remember, "coffee").code == refusal(mem.recall, "tea").code == "embedder"
            assert mem.stats().facts == 1

    def test_a_repeated_request_needs_no_embedder(self):
        with heedful.open("memory://", embedder=(embedder := Words())) as mem:
            first = mem.remember("tea", request_id="r")
            embedder.before = down
            assert mem.remember("tea", request_id="r").id == first.id

    def test_degrading_goes_on_says_so_and_maintain_fills_in(self, path):
        with heedful.open(path, embedder=(embedder := Words()), config=DEGRADE) as mem:
            embedder.before = down
            with pytest.warns(HeedfulWarning, match="the model is away"):
                mem.remember("tea")
            with pytest.warns(HeedfulWarning):
                degraded = mem.recall("tea")
            with pytest.warns(HeedfulWarning):
                assert mem.maintain().embedded == 0
            assert (degraded.degraded, len(degraded.facts), mem.stats().vectors) == (True, 1, 0)
            embedder.before = lambda: None
            mem.remember("rain")
            assert mem.maintain().embedded == 1
            assert found(mem, vector=bag_of_words("tea"))[0] == 0

    @pytest.mark.parametrize("dim", [32, 16])
    def test_another_model_is_refused_until_re_embedded(self, path, dim):
        with heedful.open(path, embedder=Words()) as old:
            old.remember_many([{"text": "tea"}, {"text": "rain"}])
            with heedful.open(path, embedder=Words("newer", dim), config=DEGRADE) as new:
                assert "reembed" in str(refusal(new.remember, "coffee"))
                assert new.maintain("reembed").embedded == 2
                assert (new.stats().model, new.stats().dim) == ("newer", dim)
                assert "semantic" in new.recall("rain").facts[0].sources
                new.verify()
            assert refusal(old.recall, "tea").code == "embedder"

    def test_an_interrupted_re_embedding_leaves_the_old_model_and_resumes(self, path):
        newer = Words("newer", 16)
        with heedful.open(path, embedder=Words()) as old, heedful.open(path, embedder=newer) as new:
            old.remember_many([{"text": f"n{n}"} for n in range(600)])
            newer.before = lambda: len(newer.calls) == 2 and down()
            assert refusal(new.maintain, "reembed").code == "embedder"
            assert "semantic" in old.recall("n5").facts[0].sources
            old.remember("meanwhile")
            newer.before = lambda: None
            assert 0 < new.maintain("reembed").embedded < 600
            assert (new.stats().vectors, new.stats().model) == (601, "newer")

    @pytest.mark.parametrize(
        "call",
        [
            lambda mem: mem.remember("tea"),
            lambda mem: mem.revise(0, "tea"),
            lambda mem: mem.recall("tea"),
            lambda mem: mem.maintain("reembed"),
        ],
    )
    def test_no_lock_is_held_while_embedding(self, path, call):
        embedder, written = Words(), []
        with (
            heedful.open(path, embedder=embedder) as mem,
            heedful.open(path) as other,
            ThreadPoolExecutor() as pool,
        ):
            mem.remember("first")
            embedder.before = lambda: written.extend(
                pool.submit(handle.link, "a", "knows", f"b{len(written)}").result(10)
                for handle in (mem, other)
            )
            call(mem)
            assert len(list(mem.export_edges())) == len(written) >= 2


def test_the_openai_embedder_is_chosen_by_settings(path, monkeypatch):
    needs("httpx")
    with serve() as server:
        config = {"embedder": {"kind": "openai", "url": server.url, "model": "m", "on_error": "degrade"}}
        with heedful.open(path, config=config) as mem:
            server.script = [reply(404)]
            with pytest.warns(HeedfulWarning, match="HTTP 404"):
                mem.remember("green tea")
            assert mem.maintain().embedded == 1
            assert "semantic" in mem.recall("tea").facts[0].sources
        monkeypatch.setenv("HEEDFUL_EMBEDDER_ENABLED", "0")
        server.requests.clear()
        with heedful.open(path, config=config) as mem:
            assert (found(mem, "tea"), server.requests) == ([0], [])


def test_minilm_finds_a_fact_that_shares_no_word_with_the_query():
    needs("onnxruntime")
    texts = ["the car needs a mechanic", "Ann is allergic to peanuts", "the invoice is due on Friday"]
    with heedful.open("memory://", config={"embedder": {"kind": "local", "model": MINILM}}) as mem:
        mem.remember_many([{"text": text} for text in texts])
        assert found(mem, "automobile repair") == [0]


def test_whoosh_recalls_what_bm25_does_on_one_store(path):
    needs("whoosh")
    with heedful.open(path) as mem:
        mem.remember_many(
            [{"text": text} for text in ("runs daily", "running in Москве", "secret run", "tea")]
        )
        mem.checkpoint()
        with heedful.open(path, config={"index": {"text": "whoosh"}}) as other:
            other.forget(2)
            other.maintain("full")
            other.verify()
            assert other.recall("run Москва").rendered == mem.recall("run Москва").rendered != ""
