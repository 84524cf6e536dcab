"""The features of each fact in the scope. `weights.py` says what each one means."""

import math
import re
from functools import reduce

import attrs
import numpy as np

from heedful.ports import Mask
from heedful.recall.boosts import ASKS_WHEN
from heedful.recall.learned.meaning import compare
from heedful.recall.learned.query import Query
from heedful.recall.learned.reading import Readings, Texts
from heedful.recall.learned.scope import Scope
from heedful.recall.scores import Floats
from heedful.recall.sources import Found, Search
from heedful.text.folding import split

# What the line before, the second before, the line after and the second after count for.
_WINDOW = (0.8, 0.6, 0.6, 0.4)
_BLEND = (0.7, 0.4, 0.4)
_CLEAR_MATCH = 0.4  # Soft matches are scaled by the best one, but never as if that were weaker than this.
_ASKS_A_NAME = re.compile(
    r"^(?:where|who|which)\b|\b(?:names?|called|city|cities|country|countries|places?|books?|movies?|games?)\b",
    re.IGNORECASE,
)


@attrs.define(kw_only=True)
class Features:
    """*values* holds each feature that applies. The rest says which sources found each fact."""

    values: dict[str, Floats] = attrs.Factory(dict)
    shares_a_word: Mask = attrs.field(init=False)
    named: Mask = attrs.field(init=False)
    coverage: Floats = attrs.field(
        init=False
    )  # The mean cosine of the query's words with the fact's nearest.
    by_meaning: Floats = attrs.field(init=False)  # The share of its match that is not by the same words.


def features_of(search: Search, found: Found, query: Query, scope: Scope) -> Features:
    knowledge = search.knowledge
    texts = knowledge.derived(Readings).of(knowledge.facts, scope.ids)
    features = Features()
    _words(features, search, query, scope, texts)
    _names(features, search, found, query, scope)
    features.values |= _vectors(search, scope, texts) | _dates(found, scope, texts) | _style(query, texts)
    return features


def _words(features: Features, search: Search, query: Query, scope: Scope, texts: Texts) -> None:
    index, values, w = search.knowledge.text_index, features.values, search.settings.w_thread
    window = tuple(w * share for share in _WINDOW)
    bm25 = np.array([index.score(word.terms, scope.ids) for word in query.words], np.float32)
    matched = bm25 > 0
    holders = matched.sum(axis=1)
    # A match scores about its word's idf. A word that matches nothing is as rare as can be.
    rarest = np.log(2 * np.count_nonzero(search.knowledge.facts.kept.values) + 2)
    idf = np.where(holders > 0, bm25.sum(axis=1) / np.maximum(holders, 1), rarest)
    weights = np.array([word.weight for word in query.words])
    total = weights @ idf
    meaning = compare(query.words, weights * idf, texts)
    use = float(bool(search.settings.w_vec))
    best = np.maximum(np.maximum(meaning.stated, meaning.asked) * use, matched)

    nearby = reduce(np.maximum, scope.around(bm25, window), bm25)
    values["words"] = weights @ nearby / total
    values["other words"] = index.score(query.other_terms, scope.ids) / total
    own = weights @ bm25
    values["asks"] = weights @ (bm25 * (meaning.asked > meaning.stated)) / (own.max() + 1e-9)
    values["replies"] = sum(scope.around(values["asks"], (w,)), np.zeros(len(own)))

    weights *= [
        min(1, each / rarest) if word.is_name else word.rarity
        for word, each in zip(query.words, idf, strict=True)
    ]
    lead = (best - np.minimum(best.sum(axis=1, keepdims=True) / (len(own) + 4), 0.9)).clip(0)
    floor = _CLEAR_MATCH * weights.max()
    values["soft"] = _scaled(weights @ lead, floor)
    values["soft nearby"] = _scaled(weights @ reduce(np.maximum, scope.around(lead, window), lead), floor)
    values["soft in thread"] = scope.best_of_thread(values["soft"])
    values["topic"] = _standard(_blended(scope, meaning.whole, w), 0.02) * use

    features.shares_a_word = np.logical_or.reduce(nearby > 0)
    features.coverage = weights @ best / weights.sum()
    inexact = weights @ (best * ~matched * (best > 0.3))
    features.by_meaning = inexact / (inexact + weights @ (nearby > 0) + 1e-9)


def _names(features: Features, search: Search, found: Found, query: Query, scope: Scope) -> None:
    """The graph's closeness. An entity that the query calls by one word of its name is an anchor too."""
    entities, reach = search.knowledge.entities, found.reach
    owners = search.knowledge.facts.entity.values[scope.ids]
    closeness = reach.closeness(scope.ids) if reach else np.zeros(len(owners))
    if search.settings.w_graph and found.lexical:
        words = {word.text for word in query.words if not word.is_name}
        capitalized = {word for word in words if word.title() in query.text[1:]}
        for number in set(search.knowledge.facts.entity.values[found.lexical.ids].tolist()):
            name = entities.name(number) or ""
            if " " in name and (
                (parts := split(name))[:1] and parts[0] in words or capitalized.intersection(parts)
            ):
                closeness[owners == number] = 1
    features.values["graph"] = closeness
    features.named = closeness == 1
    if reach and len(reach.names) > 1:
        features.values["first named"] = np.isin(owners, entities.numbers_of(reach.names[0])) * 1.0


def _vectors(search: Search, scope: Scope, texts: Texts) -> dict[str, Floats]:
    space = search.knowledge.space
    if search.vector is None or space is None or not search.settings.w_vec:
        return {}
    cosines = space.index.score(search.vector, scope.ids)
    held = cosines != 0
    if held.any():  # A fact that has no vector yet is taken as an average one.
        cosines = np.where(held, cosines, cosines[held].mean())
    own = _standard(cosines, 0.01)
    return {"vector": own, "vector nearby": _standard(_blended(scope, own, search.settings.w_thread), 0.01)}


def _dates(found: Found, scope: Scope, texts: Texts) -> dict[str, Floats]:
    if not (period := found.period):
        return {}
    nearness = period.nearness(scope.ids)
    return {
        "near": nearness,
        "within": (nearness == 1) * 1.0,
        "near and dated": nearness * (texts.traits["time"] > 0),
        "on the day": period.on_the_day(scope.ids) * 1.0,
        "held": period.held(scope.ids) * 1.0,
    }


def _style(query: Query, texts: Texts) -> dict[str, Floats]:
    counts = {name: np.log1p(count, dtype=np.float32) for name, count in texts.traits.items()}
    values = {name: counts[name] for name in ("first person", "second person", "past")}
    values["length"] = counts["words"]
    if _ASKS_A_NAME.search(query.text):
        values["names"] = counts["names"]
    if ASKS_WHEN.match(query.text):
        values["when"] = (texts.traits["time"] > 0) * 1.0
    return values


def _scaled(values: Floats, floor: float) -> Floats:
    return values / max(values.max(), floor)


def _standard(values: Floats, slack: float) -> Floats:
    """A quarter of each value's z-score. *slack* keeps small differences small."""
    centred = values - values.mean()
    standard: Floats = centred / (4 * (math.sqrt(centred @ centred / len(values)) + slack))
    return standard


def _blended(scope: Scope, values: Floats, weight: float) -> Floats:
    shares = tuple(weight * share for share in _BLEND)
    lines = sum(scope.around(np.ones_like(values), shares), np.ones_like(values))
    return sum(scope.around(values, shares), values) / np.sqrt(lines)
