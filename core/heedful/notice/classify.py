"""Running the classifiers over an activity, with the names that the memory knows."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import msgspec

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts.knowledge import Knowledge
from heedful.notice import classifier
from heedful.notice.finding import SIGNALS, Classifier, Finding, rate
from heedful.text.names import Gazetteer

Known = Sequence[tuple[str, int, int]]
_listed = lru_cache(maxsize=16)(Gazetteer)


def classify(text: str) -> Finding:
    """The names and signals in *text*. Pure and deterministic."""
    return read(checks.text(text, "the text", checks.MAX_ACTIVITY_BYTES, blank=True), (), {})


def known_names(knowledge: Knowledge, watchlist: tuple[str, ...], text: str) -> Known:
    """The watchlisted and stored names in *text*. Where two overlap, the watchlisted one wins."""
    watched = _listed(watchlist).find(text) if watchlist else []
    taken = {index for _, start, end in watched for index in range(start, end)}
    stored = knowledge.entities.gazetteer.find(text)
    free = [found for found in stored if taken.isdisjoint(range(found[1], found[2]))]
    return sorted(watched + free, key=lambda found: found[1])


def read(text: str, known: Known, classifiers: Mapping[str, Classifier]) -> Finding:
    finding = classifier.classify(text, known)
    for name, amend in classifiers.items():
        try:
            # The round trip through JSON proves that the log can read the finding back.
            finding = msgspec.json.decode(msgspec.json.encode(amend(text, finding)), type=Finding)
        except Exception as error:
            raise HeedfulError("config", f"the classifier {name!r} failed: {error!r}") from error
        score, action = rate(finding.signals)
        finding = msgspec.structs.replace(finding, score=score, action=action)
    return finding


def signals(classifiers: Mapping[str, Classifier]) -> list[str]:
    return [*SIGNALS, *(signal for each in classifiers.values() for signal in each.signals)]
