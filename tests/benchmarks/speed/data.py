"""The workload at one size."""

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

    def link(self, engine, dim=None):
        """Not timed, so not durable."""
        with engine.open(durable=False, dim=dim) as memory:
            for edge in self.edges:
                memory.link(*edge)
            memory.checkpoint()
