"""The gates that may stop a candidate."""

from collections.abc import Mapping, Sequence

import attrs
from msgspec.structs import replace

from heedful.checks import MAX_NAME_LENGTH
from heedful.facts.times import FOREVER
from heedful.language.finding import Mention
from heedful.language.sameness import gist, says_the_same
from heedful.language.secrets import MASK
from heedful.log.records import Message, ProposalRecord, Status
from heedful.log.tables import Tables
from heedful.notice.gates.privacy import Viewer
from heedful.notice.reading.candidates import Candidate
from heedful.notice.transaction import Transaction
from heedful.notice.values import Policy
from heedful.text.names import may_be_same, mention_key, phrase_keys

_MOST_ENTITIES = 64
_RANKS = {"person": 1, "place": 2}  # A message is about its companies, else its people, else its places.


@attrs.frozen(kw_only=True)
class Decision:
    """What the gates decided. The message becomes evidence for the open suggestions that it *joins*."""

    status: Status
    reason: str | None = None
    joins: tuple[int, ...] = ()
    proposal: ProposalRecord | None = None
    known: int | None = None  # The fact that already says it.


def judge(tx: Transaction, message: Message, candidate: Candidate) -> Decision:
    policy, finding = tx.policy, candidate.finding
    if candidate.reason is not None:
        is_secret = candidate.reason == "secret"
        return Decision(status="suppressed" if is_secret else "ignored", reason=candidate.reason or None)
    mentions = _distinct(finding.entities)
    named = {key: mention.name for key, mention in mentions.items()}
    if candidate.subject and policy.watchlist:
        named.setdefault(mention_key(candidate.subject), candidate.subject)
    watched, topics = watchlisted(tx.tables, policy, named), list(mentions)
    may_be_news = not (candidate.by_statement and (candidate.is_own or finding.entities))
    if not topics and finding.signals and may_be_news and (topics := _familiar(tx, message)):
        candidate = replace(candidate, by_statement=False)
    if not candidate.by_statement:
        if not (topics and (finding.signals or watched)):
            has_secret = policy.mask_secrets and MASK in message.text
            return _stopped("secret") if has_secret else Decision(status="ignored")
    elif policy.mask_secrets and MASK in candidate.text:
        return _stopped("secret")
    if not set(policy.disabled_signals).isdisjoint(finding.signals):
        return _stopped("signal_disabled")
    if policy.mode == "approved_watchlist_only":
        if not watched:
            return _stopped("not_on_watchlist")
        topics = list(dict.fromkeys(watched))
    if candidate.by_statement:
        return _by_statement(tx, message, candidate, tuple(mentions.values()))
    return _by_entities(tx, message, candidate, mentions, topics, watched)


def _by_statement(
    tx: Transaction, message: Message, candidate: Candidate, entities: tuple[Mention, ...]
) -> Decision:
    owner, topics = Viewer.of(message), candidate.topics
    rivals = open_on(tx, topics[0], owner)
    # After A and then B, a change back to A is news.
    if rivals and not (candidate.follows is not None and candidate.follows > rivals[-1]):
        return _stopped("duplicate_entity", rivals)
    if not candidate.proposed and candidate.subject and candidate.subject != message.actor:
        topics.append(mention_key(candidate.subject))
    is_of_names = not (candidate.proposed or candidate.is_personal)
    if any(is_dismissed(tx.tables, topic, owner) for topic in topics) or (
        is_of_names and _is_silenced(tx.tables, entities, owner)
    ):
        return _stopped("previously_dismissed")
    may_repeat = candidate.follows is not None or candidate.change == "ends"
    known = None if may_repeat else _known(tx, message, candidate, candidate.subject)
    if known is not None and (key := _key_told_sooner(tx, message, candidate, known)):
        candidate, known = replace(candidate, key=key), None
    if known is not None and candidate.target in (None, known):
        return Decision(status="suppressed", reason="already_known", known=known)
    subject = candidate.subject or candidate.speaker
    return Decision(status="noteworthy", proposal=_proposal(candidate, subject, entities, topics[:1]))


def _by_entities(
    tx: Transaction,
    message: Message,
    candidate: Candidate,
    mentions: dict[str, Mention],
    topics: list[str],
    watched: list[str],
) -> Decision:
    """Names that fail a gate drop out. A bystander cannot carry the message through alone."""
    owner, subject = Viewer.of(message), mention_key(candidate.subject or "")
    ranks = {topic: -1 if topic == subject else _rank(mentions.get(topic)) for topic in topics}
    leading = {topic for topic in topics if ranks[topic] == min(ranks.values()) or topic in watched}
    names = {topic: mentions[topic].name if topic in mentions else None for topic in topics}
    rivals = {topic: _rivals(tx, topic, names[topic], owner) for topic in topics}
    joins = sorted({id for ids in rivals.values() for id in ids})
    topics = [topic for topic in topics if not rivals[topic]]
    if leading.isdisjoint(topics):
        return _stopped("duplicate_entity", joins)
    topics = [topic for topic in topics if not is_dismissed(tx.tables, topic, owner, names[topic])]
    if leading.isdisjoint(topics) or is_dismissed(tx.tables, candidate.topics[0], owner):
        return _stopped("previously_dismissed", joins)
    name = mentions[min(topics, key=ranks.__getitem__)].name
    if (known := _known(tx, message, candidate, None)) is not None:
        return Decision(status="suppressed", reason="already_known", joins=tuple(joins), known=known)
    proposal = _proposal(candidate, name, tuple(mentions[topic] for topic in topics), topics)
    return Decision(status="noteworthy", joins=tuple(joins), proposal=proposal)


def _is_silenced(tables: Tables, entities: Sequence[Mention], owner: Viewer) -> bool:
    """Whether all the names that a statement is about are dismissed, whatever bystanders it has."""
    first = min(map(_rank, entities), default=None)
    leading = [each for each in entities if _rank(each) == first]
    return bool(leading) and all(is_dismissed(tables, each.key, owner, each.name) for each in leading)


def _rivals(tx: Transaction, topic: str, name: str | None, owner: Viewer) -> list[int]:
    def is_other(id: int) -> bool:
        return any(each.key == topic and not _may_be(each.name, name) for each in tx.proposals[id].entities)

    return [id for id in open_on(tx, topic, owner) if not is_other(id)]


def _known(tx: Transaction, message: Message, candidate: Candidate, subject: str | None) -> int | None:
    """A fact of *subject*, or of anyone, that says the same, unless this lasts longer or is another event."""
    knowledge = tx.knowledge
    rows = knowledge.facts.listed.values.nonzero()[0] if subject is None else knowledge.of_entity(subject)
    alike = knowledge.sketches.holding(gist(candidate.text), rows)
    until = FOREVER if candidate.valid_to is None else candidate.valid_to
    for id, fact in tx.facts.lasting(alike[knowledge.facts.listed.values[alike]], subject, until).items():
        if not tx.facts.shows(fact, message.audience):
            continue
        covers = fact.stop == until or fact.stop > max(tx.now, fact.start)
        # An old chat that is read late tells that a key had this value sooner than was known.
        is_sooner = candidate.key is not None and message.at < fact.said[0]
        is_same_event = candidate.occurs_at in (None, fact.payload.occurs_at)
        if covers and is_same_event and not is_sooner and says_the_same(candidate.text, fact.payload.text):
            return id
    return None


def _key_told_sooner(tx: Transaction, message: Message, candidate: Candidate, known: int) -> str | None:
    """The key of the *known* fact, if this was said before it. An extractor may give a repeat no key."""
    fact = tx.facts.version_of(known)
    is_sooner = message.at < fact.said[0] and candidate.valid_to is None and candidate.subject is not None
    return fact.payload.key if is_sooner else None


def _familiar(tx: Transaction, message: Message) -> list[str]:
    """The open or dismissed entities in a text where the classifier saw no name, as in lower case.

    The gates stop every one of these, so a common word that is also a name makes no suggestion.
    """
    owner = Viewer.of(message)
    return sorted(
        topic
        for topic in phrase_keys(message.text)
        if open_on(tx, topic, owner) or is_dismissed(tx.tables, topic, owner)
    )


def open_on(tx: Transaction, topic: str, owner: Viewer) -> list[int]:
    """The open suggestions on a topic, under any alias: the shared ones, or one owner's private ones."""
    ids = {id for each in tx.tables.aliases.names.topics(topic) for id in tx.proposals.find(each)}
    records = {id: record for id in ids if (record := tx.suggestions[id]).standing == "open"}
    return sorted(
        id
        for id, each in records.items()
        if owner.owns(each) and owner.hears(tx.heard[each.activity].message)
    )


def dismissals_of(tables: Tables, topic: str, owner: Viewer, name: str | None = None) -> list[int]:
    """Topics are blind to accents, so the *name* tells Hùng from Hưng."""
    rows = tables.dismissals.rows
    return sorted(
        id
        for each in (tables.aliases.names.topics(topic) if rows else ())
        for id in tables.dismissals.find(each)
        if owner.heeds(rows[id]) and (each != topic or _may_be(rows[id].name, name))
    )


def is_dismissed(tables: Tables, topic: str, owner: Viewer, name: str | None = None) -> bool:
    return bool(dismissals_of(tables, topic, owner, name))


def watchlisted(tables: Tables, policy: Policy, names: Mapping[str, str]) -> list[str]:
    """The topics of those *names* that are on the watchlist."""
    listed = {mention_key(name): name for name in policy.watchlist}
    return [
        topic
        for topic, name in (names.items() if listed else ())
        for each in tables.aliases.names.topics(topic) & listed.keys()
        if each != topic or may_be_same(listed[each], name)
    ]


def _may_be(known: str, name: str | None) -> bool:
    return name is None or may_be_same(known, name)


def _stopped(reason: str, joins: Sequence[int] = ()) -> Decision:
    return Decision(status="suppressed", reason=reason, joins=tuple(joins))


def _rank(mention: Mention | None) -> int:
    return 0 if mention is None else _RANKS.get(mention.kind, 0)


def _proposal(
    candidate: Candidate, subject: str | None, entities: tuple[Mention, ...], topics: Sequence[str]
) -> ProposalRecord:
    return ProposalRecord(
        candidate.text,
        subject,
        candidate.key,
        entities,
        tuple(topics),
        candidate.tags,
        candidate.valid_from,
        candidate.valid_to,
        candidate.occurs_at,
        candidate.change,
        candidate.target,
        candidate.follows,
        candidate.implied,
        candidate.links,
        candidate.kept,
        candidate.kind,
        candidate.retracted,
        candidate.forget,
    )


def _distinct(entities: tuple[Mention, ...]) -> dict[str, Mention]:
    first: dict[str, Mention] = {}
    for mention in entities:
        if len(first) < _MOST_ENTITIES and len(mention.name) <= MAX_NAME_LENGTH:
            first.setdefault(mention.key, mention)
    return first
