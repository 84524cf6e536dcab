"""The default classifier: the names and signals in a text."""

import re
from collections.abc import Sequence

from heedful.notice.finding import SIGNALS, Finding, Mention, Span, rate
from heedful.text.names import mention_key

VERSION = "1"
_CUES = {
    "finance_signal": r"series [a-f]|seed round|funding|rais(?:ed|ing)|runway|burn|arr|revenues?|ebitda|margins?|cash",
    "person_or_interaction": r"met|meet(?:ings?)?|spoke|talked|call(?:ed)?|emailed|intro|founders?|c[eft]o|встреча",
    "research_signal": r"products?|launch\w*|announc\w+|customers?|pilot\w*|hospitals?|pricing|competitors?|markets?",
    "open_question_or_task": r"please|need to|follow[ -]up|to-?do|verify|confirm|find out|(?:can|could) you",
    "source_url": r"https?://\S+",
    "personal_fact": r"i(?:'m| am) allergic|i (?:just )?(?:moved to|live in|work at|work for|prefer)",
    "decision": r"we(?:'ve| have)? (?:agreed|decided)",
}
_PATTERNS = {signal: re.compile(rf"\b(?:{cue})\b", re.IGNORECASE) for signal, cue in _CUES.items()}
_ORDINARY = re.compile(
    r"i|a|we|they|he|she|it|you|the|this|that|met|spoke|need|thanks|thank|hi|hey|hello|ok|good|please|can|could"
    r"|series|what|how|will|my|our|talked|called|call|meeting|just|yes|no|встреча"
)


def classify(text: str, known: Sequence[tuple[str, int, int]] = ()) -> Finding:
    """The names and signals in *text*. *known* holds the (name, start, end) of names that the memory has."""
    places: list[tuple[int, int]] = []
    for word in re.finditer(r"(?<![\w'’])\w{2,}", text):
        if word[0][0].isupper() and not _ORDINARY.fullmatch(word[0].lower()):
            joined = places and text[places[-1][1] : word.start()] == " "
            places.append((places.pop()[0] if joined else word.start(), word.end()))
    names = {start: (name, start, end) for name, start, end in known if not _ORDINARY.fullmatch(name.lower())}
    names |= {start: (text[start:end], start, end) for start, end in places if start not in names}
    mentions = {
        mention_key(name): Mention(name=name, key=mention_key(name), kind="organization", start=start, end=end)
        for _, (name, start, end) in sorted(names.items())
    }
    spans = {signal: found.span() for signal, cue in _PATTERNS.items() if (found := cue.search(text))}
    if mentions and "personal_fact" not in spans:
        spans["organization_candidate"] = next((one.start, one.end) for one in mentions.values())
    signals = tuple(signal for signal in SIGNALS if signal in spans)
    score, action = rate(signals)
    return Finding(
        entities=tuple(mentions.values()),
        signals=signals,
        evidence=tuple(
            Span(signal=one, text=text[slice(*spans[one])], start=spans[one][0], end=spans[one][1])
            for one in signals
        ),
        score=score,
        action=action,
        version=VERSION,
        statement=text.strip()[:2000],
        key="home" if re.search(r"\bI (?:just )?(?:moved to|live in)", text) else None,
    )
