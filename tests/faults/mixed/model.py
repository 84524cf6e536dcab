"""What a memory must hold, in plain Python that shares no code with heedful."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Model:
    """Every text is a word that occurs nowhere else, so a search for it is exact."""

    texts: tuple = ()  # By id.
    revised: frozenset = frozenset()
    forgotten: frozenset = frozenset()
    waiting: tuple = ()
    settled: tuple = ()
    requests: dict = field(default_factory=dict)  # For each request id, the ids that it made.

    @property
    def live(self):
        gone = self.revised | self.forgotten
        return {id: text for id, text in enumerate(self.texts) if id not in gone}

    @property
    def erasable(self):
        return [*(self.texts[id] for id in self.forgotten), *self.settled]

    # Each verb returns the next model, and what the call must return.

    def remember(self, text):
        return replace(self, texts=(*self.texts, text)), len(self.texts)

    def remember_many(self, items, request_id):
        if request_id in self.requests:
            return self, self.requests[request_id]
        ids = list(range(len(self.texts), len(self.texts) + len(items)))
        texts = (*self.texts, *(item["text"] for item in items))
        return replace(self, texts=texts, requests=self.requests | {request_id: ids}), ids

    def revise(self, id, text):
        return replace(self, revised=self.revised | {id}).remember(text)

    def forget(self, id):
        return replace(self, forgotten=self.forgotten | {id}), id not in self.forgotten

    def observe(self, text):
        return replace(self, waiting=(*self.waiting, text)), len(self.waiting) + len(self.settled)

    def settle(self):
        return replace(self, waiting=(), settled=self.settled + self.waiting)
