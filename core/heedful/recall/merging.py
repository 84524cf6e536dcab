"""One answer from several memories. They are keyed by name, and an earlier one goes before a later."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

import attrs
from msgspec.structs import replace

from heedful.facts.knowledge import Knowledge
from heedful.ports import Mask
from heedful.recall.context.entries import Entry
from heedful.recall.context.gathering import Offer
from heedful.recall.lines import prefix
from heedful.recall.ranking import Ranking
from heedful.recall.values import Hit
from heedful.text.names import identity_key

Slot = tuple[str | None, str]  # An entity and a key. None stands for both the user and no entity.
Yields = Callable[[str, Hit], bool]  # Whether a hit of this memory gives way to an earlier memory's.
_BEST_FEW, _LEAST_FIT = 3, 0.05


def slot_of(hit: Hit, user: str | None) -> Slot | None:
    return None if hit.key is None else (_subject(hit.entity, user), hit.key)


def filled(knowledge: Knowledge, slots: Collection[Slot], user: str | None, live: Mask) -> set[Slot]:
    """Those of *slots* that one of the *live* facts fills."""
    return {
        (entity, key)
        for entity, key in slots
        for name in ({None, user} if entity is None else {entity})
        if live[knowledge.in_slot(name, key)].any()
    }


def yielding(hits: Mapping[str, Iterable[Hit]], holders: Mapping[Slot, str], user: str | None) -> Yields:
    """A hit yields to the memory that *holds* its key, and to the first that has the very same fact."""
    first: dict[tuple[str | None, str], str] = {}
    for name, found in hits.items():
        for hit in found:
            first.setdefault((_subject(hit.entity, user), hit.text), name)

    def yields(name: str, hit: Hit) -> bool:
        slot = slot_of(hit, user)
        is_copy = first.get((_subject(hit.entity, user), hit.text), name) != name
        return is_copy or (slot is not None and holders.get(slot, name) != name)

    return yields


def hits_in(offer: Offer) -> list[Hit]:
    return [entry[0].hit for entry in (*offer.safety, *offer.profile, *offer.upcoming, *offer.fitting)]


def offers(offered: Mapping[str, Offer], home: str, yields: Yields) -> dict[str, Offer]:
    """The offers as `compose` takes them, with each hit named after its memory."""

    def named(name: str, entries: Iterable[Entry]) -> list[Entry]:
        kept = (entry for entry in entries if not yields(name, entry[0].hit))
        return [tuple(replace(line, hit=replace(line.hit, memory=name)) for line in each) for each in kept]

    return {
        prefix(name, home): attrs.evolve(
            offer,
            safety=named(name, offer.safety),
            profile=named(name, offer.profile),
            upcoming=named(name, offer.upcoming),
            fitting=named(name, offer.fitting),
        )
        for name, offer in offered.items()
    }


def ranking(ranked: Mapping[str, Ranking], home: str, yields: Yields) -> Ranking:
    """A memory's hits keep their order. Its scores are scaled by how much of the query its best hold."""
    first, fits = next(iter(ranked.values())), _fits(ranked)
    hits = []
    for name, found in ranked.items():
        best = max((hit.score for hit in found.hits), default=0)
        scale = fits[name] / best if best else 0
        hits += [
            replace(hit, memory=name, score=hit.score * scale) for hit in found.hits if not yields(name, hit)
        ]
    return replace(
        first,
        hits=sorted(hits, key=lambda hit: -hit.score),
        edges=[edge for found in ranked.values() for edge in found.edges],
        lines=replace(first.lines, home=home),
        spans=lambda hit: ranked[str(hit.memory)].spans(hit),
        cut=any(found.cut for found in ranked.values()),
    )


def _fits(ranked: Mapping[str, Ranking]) -> dict[str, float]:
    """How much of the query each memory's best hits hold. A word that few hits have counts most."""
    held = {
        name: [
            found.sought.terms.keys() & found.sought.analyzer.document(hit.text, hit.entity)
            for hit in found.hits
        ]
        for name, found in ranked.items()
    }
    counts = Counter(term for each in held.values() for terms in each for term in terms)
    weights = {term: count**-0.5 for term, count in counts.items()}
    whole = sum(weights.values()) or 1
    return {
        name: _LEAST_FIT
        + max((sum(weights[term] for term in terms) for terms in each[:_BEST_FEW]), default=0) / whole
        for name, each in held.items()
    }


def _subject(entity: str | None, user: str | None) -> str | None:
    is_user = entity is None or (user is not None and identity_key(entity) == identity_key(user))
    return None if is_user else entity
