"""The parts of a block that do not depend on the query: who the user is, and what is coming up."""

from collections.abc import Hashable

import attrs
import numpy as np

from heedful.facts.columns import NONE
from heedful.facts.knowledge import Knowledge
from heedful.facts.table import hashed_name
from heedful.facts.times import DAY
from heedful.ports import Ids, Mask
from heedful.recall import filters, statements, topics
from heedful.recall.context.entries import Entries
from heedful.recall.link_scores import WEAKEST
from heedful.recall.search import Search
from heedful.recall.temporal import newest

ALWAYS = "always"

_SOON = 30 * DAY
_MOST = 64  # Of each kind of line.
_ALLERGY = "allergy allergic anaphylaxis anaphylactic epipen intolerant intolerance coeliac celiac safety"
_ALLERGY += " allergie allergique allergisch alergia alérgico alérgica allergia аллергия 过敏 アレルギー"
_OF_HEALTH = 0.4
# Of the keys that are noticed in conversation, these say who someone is.
_LASTING = ("name", "pronouns", "diet")
_IDENTITY = (*_LASTING, "home", "occupation", "employer", "timezone")
_MOST_KEYED = 512
_FIRST = 3


def of_user(search: Search, mask: Mask) -> Mask:
    """The user's facts and those of no entity. With no user, all the facts of *mask*."""
    facts, user = search.knowledge.facts, search.question.user
    own: Mask = mask & ~facts.turn.values
    if user is not None:
        own = facts.about(own, [user]) | own & (facts.entity.values == NONE)
    return own


def profile(entries: Entries) -> tuple[list[int], list[int]]:
    """The facts on which safety depends, and then the others, each from the most to the least important."""
    search, facts = entries.search, entries.search.knowledge.facts
    own, keys = of_user(search, entries.live), facts.key.values
    always = _concerning(search, facts.tagged(entries.live, [ALWAYS]))
    written = own & (facts.activity.values == NONE)
    safety = search.knowledge.derived(_Safety).of(search.knowledge, always, written)
    keyed = own & (keys != NONE) & (search.question.user is None or facts.entity.values != NONE)
    ids = np.flatnonzero(keyed)
    noticed = ids[~written[ids]][-_MOST_KEYED:].tolist()
    heard = {id: key for id in noticed if (key := facts.keys.name(keys.item(id))) in _IDENTITY}
    # Each block would repeat a fact that is out of date, so one that may change must be beyond doubt.
    doubted = entries.links.later([id for id, key in heard.items() if key not in _LASTING][-_MOST:], WEAKEST)
    identity = [*ids[written[ids]][:_MOST].tolist(), *list(heard)[-_MOST:]]
    rules = newest(always, _MOST).tolist()
    # Neither kind may push all of the other out.
    others = dict.fromkeys([*rules[:_FIRST], *identity[:_FIRST], *rules[_FIRST:], *identity[_FIRST:]])
    return safety, [id for id in others if id not in safety and id not in doubted]


def soon(entries: Entries) -> Ids:
    search = entries.search
    facts, moment = search.knowledge.facts, search.valid_at
    ahead = entries.present & filters.upcoming(facts, search.question.times, search.now)
    ids = filters.soonest(facts, _concerning(search, ahead), moment)
    return ids[filters.begins(facts, ids, moment) <= moment + _SOON]


def _concerning(search: Search, mask: Mask) -> Mask:
    """The user's own, and what they said of others, such as a child's allergy."""
    facts, user = search.knowledge.facts, search.question.user
    if user is None or not mask.any():
        return mask
    own = of_user(search, mask)
    for name in search.knowledge.entities.aliases.of(user):
        own |= mask & (facts.speaker.values == hashed_name(name))
    return own


@attrs.define
class _Safety:
    """A cache, since few turns change which facts these are."""

    _found: dict[Hashable, list[int]] = attrs.Factory(dict)

    def of(self, knowledge: Knowledge, always: Mask, written: Mask) -> list[int]:
        key = tuple(np.packbits(mask).tobytes().rstrip(b"\0") for mask in (always, written))
        if key not in self._found:
            found = _safety(knowledge, always, written)
            self._found = ({} if len(self._found) >= _MOST else self._found) | {key: found}
        return self._found[key]


def _safety(knowledge: Knowledge, always: Mask, written: Mask) -> list[int]:
    """Allergies, which are found by their words however many rules are newer, and then the rest of health.

    An allergy that a program has *written* counts even without its tag.
    """
    terms = dict.fromkeys(knowledge.analyzer.document(_ALLERGY), 1.0)
    searches = (terms, always), (knowledge.analyzer.query("allergic"), written)
    found = (knowledge.text_index.search(*each, _MOST)[0].tolist() for each in searches if each[1].any())
    allergies = [id for ids in found for id in sorted(ids)]
    read = statements.read(knowledge, newest(always, _MOST)[::-1])
    health = (read.topics[:, [topics.names().index(name) for name in topics.SAFETY]] ** 2).sum(axis=1)
    return list(dict.fromkeys([*allergies, *read.ids[health > _OF_HEALTH].tolist()]))
