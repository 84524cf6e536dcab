"""Each of our embedders passes the kit, and the kit fails broken ones."""

import pytest

from heedful.settings import EmbedderSettings
from heedful_adapters.embedders import local, openai
from heedful_conformance import EmbedderSuite
from tests.support.embeddings import bag_of_words, serve
from tests.support.vectors import MINILM, needs


class TestOpenAi(EmbedderSuite):
    @pytest.fixture(autouse=True)
    def server(self):
        needs("httpx")
        with serve() as server:
            self.url = server.url
            yield

    def create(self):
        return openai.heedful_embedders()["openai"](
            EmbedderSettings(url=self.url, model="m", batch_size=5000)
        )


class TestLocal(EmbedderSuite):
    def create(self):
        needs("onnxruntime")
        return local.heedful_embedders()["local"](EmbedderSettings(model=MINILM))


@pytest.mark.parametrize(
    ("mangle", "promise"),
    [
        (sorted, "it_gives_one_vector_for_each_text_in_order"),
        (lambda texts: texts[:2048], "it_takes_however_many_texts"),
        (lambda texts: [text for text in texts if len(text) < 9000], "it_takes_texts_however_long"),
    ],
)
def test_the_kit_catches_a_broken_embedder(mangle, promise):
    class Broken:
        def embed(self, texts):
            return [bag_of_words(text) for text in mangle(texts)]

    suite = EmbedderSuite()
    suite.create = Broken
    with pytest.raises(AssertionError):
        getattr(suite, f"test_{promise}")()
