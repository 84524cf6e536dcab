"""Masking passwords, keys, codes and identity numbers, before a text is stored or sent anywhere.

A secret is known by its shape, by the label in front of it, as an odd word near a cue, by the encoder's
tags, or as the echo of one that was just said.
"""

import re
from collections.abc import Iterator, Sequence

from heedful.language.classifier.prose import lower_case
from heedful.language.secrets import cues, labels, shapes, tagged
from heedful.language.secrets.shapes import Span
from heedful.ports import Encoder

MASK = "[secret]"
_SHORTEST_ECHO = 4


def mask(text: str, turns_before: Sequence[str] = (), encoder: Encoder | None = None) -> str:
    """*text*, with `MASK` in the place of each secret. It may answer the last two *turns_before*."""
    last = [each[-400:] for each in turns_before[-2:]]
    before = "\n".join(last)[-400:]
    was_cued = cues.may_be_in(before)
    is_cued = was_cued or cues.may_be_in(text)
    spans = [*_by_rule(text, before, is_cued), *_echoes(text, before, was_cued)]
    if encoder:
        spans += tagged.find(text, last, encoder, is_cued)
    if not spans:
        return text
    masks = [match.span() for match in re.finditer(re.escape(MASK), text)]
    parts, done = [], 0
    for start, end in sorted(spans + masks):
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def _by_rule(text: str, before: str, is_cued: bool) -> Iterator[Span]:
    yield from shapes.find(text)
    if is_cued:
        yield from labels.find(text, before)
        yield from cues.find(text, before)


def _echoes(text: str, before: str, was_cued: bool) -> Iterator[Span]:
    """The secrets are not made into patterns, since the cache of patterns would keep them."""
    said = (before[start:end] for start, end in _by_rule(before, "", was_cued))
    for secret in {lower_case(each).strip("\"“”'‘`") for each in said}:
        lowered, end = lower_case(text), 0
        while len(secret) >= _SHORTEST_ECHO and (start := lowered.find(secret, end)) >= 0:
            end = start + len(secret)
            if not (lowered[start - 1 : start].isalnum() or lowered[end : end + 1].isalnum()):
                yield start, end
