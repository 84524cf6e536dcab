"""The workload at one size."""

from functools import cached_property

import numpy as np

from heedful.text import word_table
from tests.benchmarks import workload


class Data:
    def __init__(self, size, calls):
        self.facts = workload.facts(size)
        self.edges = workload.edges(size)
        self.queries = workload.queries(self.facts, calls)
        self._more = 0

    def more_facts(self, count):
        """New facts each time, about the same entities."""
        self._more += 1
        facts = workload.facts(count, seed=self._more)
        return [
            {**fact, "entity": self.facts[number % len(self.facts)]["entity"]}
            for number, fact in enumerate(facts)
        ]

    def in_english(self, facts):
        """The same facts, each made-up word replaced by the English one that is as common."""
        return [{**fact, "text": self._translate(fact["text"])} for fact in facts]

    @cached_property
    def english_queries(self):
        return [(self._translate(query), target) for query, target in self.queries]

    def blurred(self, vectors):
        """For each query, a vector near that of its fact."""
        count, dim = len(self.queries), vectors.shape[1]
        noise = np.random.default_rng(0).standard_normal((count, dim), np.float32) * 0.5 / dim**0.5
        return vectors[[target for _, target in self.queries]] + noise

    def _translate(self, text):
        return " ".join(self._english.get(word, word) for word in text.split())

    @cached_property
    def _english(self):
        words = [
            word
            for word in word_table._table().words
            if len(word) > 2 and word not in workload.FUNCTION_WORDS
        ]
        return dict(zip(map(workload._word, range(workload.VOCABULARY_SIZE)), words, strict=False))

    def link(self, engine, dim=None):
        """Not timed, so not durable."""
        with engine.open(durable=False, dim=dim) as memory:
            for edge in self.edges:
                memory.link(*edge)
            memory.checkpoint()
