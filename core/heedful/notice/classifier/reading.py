"""Reads a text sentence by sentence, and sums it up as a finding."""

import re
from bisect import bisect_left
from collections.abc import Sequence

import msgspec

from heedful.notice.classifier import earnest, model, personal, prose, tasks, topics, words
from heedful.notice.classifier.names import Names
from heedful.notice.finding import SIGNALS, Finding, Mention, Span, rate

VERSION = "1"
_SHORT_MESSAGE = 400
_GREETED = re.compile(
    rf"\b(?:{'|'.join(sorted(words.GREETINGS))}|thank you|morning|evening|night)[ ,]{{1,3}}$"
)

_Evidence = dict[str, tuple[int, int]]


class _Reading(msgspec.Struct):
    """What one sentence holds. Evidence is counted from the sentence's start."""

    sentence: prose.Sentence
    names: list[Mention]
    evidence: _Evidence
    key: str | None


def examine(text: str, known: Sequence[tuple[str, int, int]]) -> Finding:
    readings = _read(prose.read(text), sorted(known, key=lambda name: name[1]))
    spans: dict[str, Span] = {}
    for reading in readings:
        for signal in reading.evidence.keys() - spans.keys():
            start, end = (reading.sentence.start + at for at in reading.evidence[signal])
            spans[signal] = Span(signal=signal, text=text[start:end], start=start, end=end)
    entities: dict[str, Mention] = {}
    for reading in readings:
        for name in reading.names:
            # The signals are not about someone who is only greeted.
            if not (spans and _is_addressed(name, reading)):
                entities.setdefault(name.key, name)
    signals = tuple(signal for signal in SIGNALS if signal in spans)
    score, action = rate(signals)
    statement, key = _statement(text, readings)
    return Finding(
        entities=tuple(entities.values()),
        signals=signals,
        evidence=tuple(spans[signal] for signal in signals),
        score=score,
        action=action,
        version=VERSION,
        statement=statement,
        key=key,
    )


def _read(text: prose.Prose, known: Sequence[tuple[str, int, int]]) -> list[_Reading]:
    if not text.sentences:
        return []
    trained = model.load()
    rows = trained.lexicon.rows(text.words)
    names = Names(trained, text, rows)
    starts = [start for _, start, _ in known]
    chatty = tasks.is_chatty(text.sentences)
    readings = []
    for sentence, meant in zip(text.sentences, earnest.meant(text.sentences), strict=True):
        evidence, key = _signals(sentence, rows, chatty=chatty) if meant else ({}, None)
        here = known[bisect_left(starts, sentence.start) : bisect_left(starts, sentence.end)]
        topical = bool(evidence.keys() - {"source_url"})
        reading = _Reading(sentence, names.find(sentence, here, topical=topical), evidence, key)
        for name in reading.names if meant else ():
            if name.kind in ("organization", "product") and not _is_addressed(name, reading):
                evidence["organization_candidate"] = name.start - sentence.start, name.end - sentence.start
                break
        readings.append(reading)
    return readings


def _signals(sentence: prose.Sentence, rows: model.Rows, *, chatty: bool) -> tuple[_Evidence, str | None]:
    """The evidence for every signal that needs no name, and the slot of a personal fact."""
    folded, key = sentence.folded, None
    evidence = topics.find(folded)
    topical = bool(evidence.keys() - {"source_url"})
    if fact := personal.fact(folded):
        evidence["personal_fact"], key = fact
    if decision := personal.decision(folded):
        evidence["decision"] = decision
    task = tasks.plain(folded)
    # The model takes "we agreed to ship" for a request, so only rules may find one in what is settled.
    if not task and (folded.endswith("?") or not (fact or decision)):
        task = tasks.likely(folded, rows[sentence.first : sentence.stop], topical=topical, chatty=chatty)
    if task:
        evidence["open_question_or_task"] = task
    return evidence, key


def _is_addressed(name: Mention, reading: _Reading) -> bool:
    """As in "Hi Ann, ..." and "Well done, Ann!"."""
    folded, offset = reading.sentence.folded, reading.sentence.start
    start, end = name.start - offset, name.end - offset
    closes = folded.endswith(", ", 0, start) and folded[end : end + 1] in ("", "!", "?", ".")
    greeted = _GREETED.search(folded, max(0, start - 20), start) and not folded.startswith(" for ", end)
    return bool(greeted) or (closes and len(reading.names) == 1 and not reading.evidence)


def _statement(text: str, readings: Sequence[_Reading]) -> tuple[str, str | None]:
    """The words worth keeping, and the slot that they fill."""
    facts = [reading for reading in readings if "personal_fact" in reading.evidence]
    decisions = [reading for reading in readings if "decision" in reading.evidence]
    if lasting := [fact for fact in facts if fact.key] or facts or decisions:
        return text[lasting[0].sentence.start : lasting[0].sentence.end], lasting[0].key
    if len(text := text.rstrip()) <= _SHORT_MESSAGE:
        return text.lstrip(), None
    # Where not all fit, the sentences with both a name and a signal come first.
    room, kept = prose.LONGEST_SENTENCE + 1, []
    for reading in sorted(readings, key=lambda reading: (not reading.evidence, not reading.names)):
        start, end = reading.sentence.start, reading.sentence.end
        if (reading.evidence or reading.names) and end - start < room:
            kept.append((start, end))
            room -= end - start + 1
    return " ".join(text[start:end] for start, end in sorted(kept)) or text.lstrip()[:_SHORT_MESSAGE], None
