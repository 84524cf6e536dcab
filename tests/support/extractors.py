"""Extractors and reviewers whose answers a test dictates."""

import heedful


def user(text, **fields):
    return {"role": "user", "content": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "content": text, **fields}


def texts(items):
    return [item.text for item in items]


def verdicts(outcomes):
    return [outcome.reason or outcome.status for outcome in outcomes]


class Verbatim:
    """Each user's turn is one statement. *fields* has more for some texts, and cites by text."""

    def __init__(self, fields=None):
        self.fields, self.shown, self.fails = fields or {}, [], lambda text: None

    def extract(self, conversation):
        self.shown.append(conversation)
        known = {fact.text: fact.id for fact in conversation.facts}
        for number, turn in enumerate(conversation.turns):
            if error := self.fails(turn.text):
                raise error
            if turn.role == "user":
                fields = dict(self.fields.get(turn.text, {}))
                for change in fields.keys() & {"revises", "corrects", "ends"}:
                    fields[change] = known.get(fields[change], fields[change])
                known[turn.text] = heedful.Statement(**{"text": turn.text, "turn": number} | fields)
                yield known[turn.text]


class Says:
    """A reviewer with one verdict for everything."""

    def __init__(self, verdict):
        self.verdict, self.shown = verdict, []

    def review(self, suggestion):
        self.shown.append(suggestion)
        return self.verdict(suggestion) if callable(self.verdict) else self.verdict
