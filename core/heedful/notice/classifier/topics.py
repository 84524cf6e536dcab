"""The signals that a word or a phrase is enough for. Patterns read folded text."""

import re

from heedful.notice.classifier.patterns import phrases
from heedful.notice.classifier.prose import URL

_TOPICS = phrases(
    r"""\b(?=\w)(?:
      (?P<finance_signal>
        series [a-h] | (?:pre-?)?seed (?:round|funding|stage) | fund(?:ing|ed|rais(?:e|ing)) | term sheets?
        | (?<!was )rais(?:e[sd]|ing)(?! (?:awareness|my|his|her|your|me|in|by|kids|children|concerns?
            |questions?|(?:an?|the) (?:family|question|concern|point|issue|glass|kids|bar|alarm))\b)
        | raise (?:\$?\d\w*|money|capital|funds|a round) | runway | burn(?! (?:out|down|off|the|my|it)\b)
        | burn(?:s|ed|ing) (?:through|\$?\d\w*) | [am]rr | revenues? | ebitda | margins? | cash(?:flow)?
        | valuations? | investors? | ipo | profit(?:s|able|ability)? | earnings
      ) | (?P<person_or_interaction>
        (?:met|meets?|meetings?|spoke|spoken|speaking|(?:speaks?|talks?|talking|chat(?:ted|ting)?) (?:to|with)
            |talked|calls?|calling|(?<!is )(?<!'s )(?<!are )called|phoned|e-?mail(?:s|ed|ing)?)
            (?! (?:(?:to|with) )?(?:you|it)\b| of\b)
        | intros? | introduc(?:e[sd]?|ing|tions?) | interview(?:s|ed|ing)?
        | (?:caught up|lunch|coffee|synced) with
        | (?:co-?)?founders? | c[eftom]o | vp | officers? | chief executive
        | встре[чт]\w{1,7} | treffen | réunion | reunión | reunião | riunione | συνάντηση
      ) | (?P<research_signal>
        products? | launch(?:e[sd]|ing)? | announc(?:e[sd]?|ing|ements?) | customers?
        | (?<!is a )pilot(?:s|ed|ing)?
        | hospitals? | pricing | compet(?:itors?|es with|ing with) | markets? | acqui(?:re[sd]|ring|sitions?)
        | (?<!good )(?<!great )(?<!big )(?<!bad )(?<!sad )(?<!ful )(?<!ing )(?<!some )news
        | partner(?:ships?|ed|ing) | unveil(?:s|ed) | clinical trials? | roadmap | start-?ups?
      )
    )\b"""
)
_URL = re.compile(rf"\b{URL}")


def find(folded: str) -> dict[str, tuple[int, int]]:
    """The first evidence for each topic in a sentence, and for a web address."""
    found: dict[str, tuple[int, int]] = {}
    if address := _URL.search(folded):
        found["source_url"] = address.start(), address.start() + len(address[0].rstrip(".,;:!?)]'"))
        folded = _URL.sub(lambda address: " " * len(address[0]), folded)
    for cue in _TOPICS.finditer(folded):
        found.setdefault(str(cue.lastgroup), cue.span())
    return found
