"""What a memory must hold, in plain Python that shares no code with heedful."""

from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Model:
    """Every text is a word that occurs nowhere else, so a search for it is exact."""

    texts: tuple = ()  # By id.
    owners: tuple = ()  # The entity of each, or None.
    aliases: dict = field(default_factory=dict)  # For each, the canonical name.
    erased_names: tuple = ()
    revised: frozenset = frozenset()
    forgotten: frozenset = frozenset()
    turns: frozenset = frozenset()  # The ids that are kept turns, each of which also made a suggestion.
    waiting: tuple = ()
    settled: tuple = ()
    requests: dict = field(default_factory=dict)  # For each request id, the ids that it made.

    @property
    def live(self):
        gone = self.revised | self.forgotten | self.turns
        return {id: text for id, text in enumerate(self.texts) if id not in gone}

    @property
    def erasable(self):
        return [*(self.texts[id] for id in self.forgotten), *self.settled, *self.erased_names]

    @property
    def people(self):
        """Every name in use."""
        ids = self.live.keys() | self.turns - self.forgotten
        return sorted({self.owners[id] for id in ids} - {None} | self.aliases.keys())

    def contents(self, names):
        """What `actors.contents` must find."""
        meant = [self.aliases.get(name, name) for name in names]
        said = sorted(self.texts[id] for id in self.turns - self.forgotten)
        counts = len(self.texts) - len(self.turns), len(self.forgotten - self.turns), len(said)
        return self.live, meant, said, *counts, len(self.waiting)

    # Each verb returns the next model, and what the call must return.

    def remember(self, text, entity=None):
        return replace(self, texts=(*self.texts, text), owners=(*self.owners, entity)), len(self.texts)

    def remember_many(self, items, request_id):
        if request_id in self.requests:
            return self, self.requests[request_id]
        ids = list(range(len(self.texts), len(self.texts) + len(items)))
        texts = (*self.texts, *(item["text"] for item in items))
        owners = self.owners + (None,) * len(items)
        return replace(self, texts=texts, owners=owners, requests=self.requests | {request_id: ids}), ids

    def revise(self, id, text):
        return replace(self, revised=self.revised | {id}).remember(text, self.owners[id])

    def forget(self, id):
        return replace(self, forgotten=self.forgotten | {id}), id not in self.forgotten

    def alias(self, name, canonical):
        return replace(self, aliases=self.aliases | {name: self.aliases.get(canonical, canonical)}), None

    def erase(self, name):
        canonical = self.aliases.get(name, name)
        names = {canonical, *(alias for alias, meant in self.aliases.items() if meant == canonical)}
        ids = {id for id, owner in enumerate(self.owners) if owner in names} - self.forgotten
        aliases = {alias: meant for alias, meant in self.aliases.items() if alias not in names}
        erased = (*self.erased_names, *names)
        return replace(self, forgotten=self.forgotten | ids, aliases=aliases, erased_names=erased), ids

    def notice_turns(self, turns, user, thread, keep):
        model, new = self, [turn["content"] for turn in turns if turn["content"] not in self.texts]
        for text in new:
            model, id = model.remember(text, user)
            model = replace(model, turns=model.turns | {id})
        return model, len(new)

    def observe(self, text):
        return replace(self, waiting=(*self.waiting, text)), None

    def settle(self):
        return replace(self, waiting=(), settled=self.settled + self.waiting)
