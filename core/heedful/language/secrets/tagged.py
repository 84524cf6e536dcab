"""Secrets that the encoder finds, as in "use tiger42lily to open the zip"."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from heedful.language.secrets import cues
from heedful.language.secrets.harmless import is_harmless
from heedful.language.secrets.shapes import Span
from heedful.ports import Encoder
from heedful.text.ordinary import GRAMMAR

_LONGEST = 2000  # In characters. A longer text is pasted, and its secrets have shapes or labels.
_ODD = re.compile(r"\d{4}|[^\W\d_]{3}[!#$%&*_-]?\d|\d[^\W\d_]{3}|\w[!#$%&*]\w|\w{3}-\w{3,20}-\w{3}")


def find(text: str, before: Sequence[str], encoder: Encoder, is_cued: bool) -> Iterator[Span]:
    """Most texts have no cue and no odd word, and are not shown to the encoder."""
    text = text[:_LONGEST]
    if not (is_cued or _ODD.search(text)):
        return
    earlier, reply = ["", "", *before][-2:]
    tags = encoder.tag(text, earlier, reply)  # As the extractor will ask, so that one reading serves both.
    chances, least = tags.chances[:, tags.labels["secret"]].tolist(), encoder.thresholds["secret"]
    words = list(re.finditer(cues.WORD, text))
    starts = [word.start() for word in words]
    for (start, _), chance in zip(tags.words, chances, strict=True):
        if chance > least and (at := bisect_right(starts, start)) and start < words[at - 1].end():
            word = words[at - 1]
            is_odd = not word[0].isalpha() or chance > encoder.thresholds["plain_secret"]
            if is_odd and len(word[0]) > 2 and word[0].lower() not in GRAMMAR and not is_harmless(word):
                yield word.span()
