"""When a known name in a text is only a word of grammar, as Will is in "who will pay?"."""

import re

from heedful.text.languages import STOP_WORDS
from heedful.text.names import Gazetteer

GRAMMAR = STOP_WORDS["english"] | {"here", "may", "must", "now", "one", "out", "shall", "up", "us", "yes"}
_OPENS = re.compile(r"(?:^|[.!?:\n])\W*$")
_SUBJECT = re.compile(r" (?:i|you|he|she|it|we|they|the|this|that|there|an?|my|our|your)\b", re.IGNORECASE)


def names_in(text: str, known: Gazetteer) -> list[str]:
    """The *known* names that *text* uses as names."""
    return [name for name, start, end in known.find(text) if not _is_grammar(name, text, start, end)]


def _is_grammar(name: str, text: str, start: int, end: int) -> bool:
    written = text[start:end]
    # An entity called "me" is meant to be found.
    if written.lower() not in GRAMMAR or written.lower() == "me" or written == text:
        return False
    if written.islower() or written == "I":
        return True
    if len(written) > 1 and written.isupper():
        return False
    # A sentence's first capital proves nothing: "It rains" is not about IT, nor "Will you pay?" about Will.
    opens = _OPENS.search(text[max(0, start - 8) : start])
    return bool(opens and (len(written) == 1 or name.isupper() or _SUBJECT.match(text, end)))
