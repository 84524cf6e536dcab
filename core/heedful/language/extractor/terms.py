"""The words by which two statements are compared."""

import re
from collections.abc import Mapping

import Stemmer  # type: ignore[import-not-found]

from heedful.language.classifier import lexicon, model
from heedful.text.caches import cached
from heedful.text.dates.vocabulary import MONTH
from heedful.text.languages import IRREGULAR
from heedful.text.ordinary import GRAMMAR

WORD = re.compile(r"\d+(?:[.,:]\d+)*\w*|[^\W\d]+(?:['’]\w+)?\w*")
# These tell that something changed or was taken back, and not what.
_CUES = """
    im ive dont didnt isnt cant thats hes shes its anymore longer new actually really finally completely
    instead again already still ago last next week month year today yesterday recently officially current
    currently quit stop give leave drop end finish cancel switch change move replace sell rid ditch done off
    sorry forget ignore say tell mention thing bit part please remember lie joke kidding jk scratch delete
    erase remove message memory record note earlier good more never ever always btw lol ok okay oh yeah
    asked correcting mean wait oops whoops true stuff info information everything anything save store
    mistake typo correction wrong
"""
# These are in too many statements to show that two are about the same thing.
_LIGHT = "work use play prefer like love take go live get make run want need keep start eat drink time learn"
_SORTS = {
    "ordinal": re.compile(r"\d+(?:st|nd|rd|th)"),
    "number": re.compile(
        r"\d.*|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif|six)ty"
    ),
    "month": re.compile(MONTH),
    "weekday": re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tues?|wed|thurs?|fri"),
}


def _stems(words: list[str]) -> list[str]:
    """A stem is cut short, so that "allergic" meets "allergy", and "smoker" meets "smoke"."""
    # A stemmer has state, so threads cannot share one.
    stems = Stemmer.Stemmer("english", 0).stemWords([IRREGULAR.get(word, word) for word in words])
    return [stem[:6].removesuffix("r") if len(stem) > 5 and stem.isalpha() else stem for stem in stems]


LIGHT = frozenset(_stems(_LIGHT.split()))
_EMPTY = frozenset(_stems(_CUES.split()))


def _terms(text: str) -> Mapping[str, str]:
    """The stem of each word that carries meaning, with the word as it was written."""
    words = [word.replace("’", "'") for word in WORD.findall(text.replace("these days", ""))]
    words = [word.partition("'")[0] for word in words if not word.endswith("'t")]
    words = [word for word in words if word.lower() not in GRAMMAR or word == "May"]
    stems = _stems([word.lower() for word in words])
    return {stem: word for stem, word in zip(stems, words, strict=True) if stem not in _EMPTY}


terms = cached(_terms, 1024)  # Each turn is compared with much the same facts as the last.


def sort_of(word: str) -> str | None:
    """ "number", "ordinal", "month", "weekday" or "name", if the word is such a value."""
    sorts = (sort for sort, pattern in _SORTS.items() if pattern.fullmatch(word.lower()))
    if sort := next(sorts, None):
        return sort
    rank = _commonness(word)
    return "name" if not rank or (not word.islower() and rank != lexicon.BASIC) else None


def is_name(word: str) -> bool:
    """Whether the dictionary has it as a name, or does not have it at all."""
    return not _commonness(word) or bool(_traits(word) & lexicon.PROPER)


def is_first_name(word: str) -> bool:
    """Whether a word in lower case can only be a name, and is not merely misspelt."""
    traits = _traits(word)
    return not _commonness(word) and bool(
        traits & lexicon.PROPER or traits & lexicon.WEB == lexicon.WEB_CAPITAL
    )


def _commonness(word: str) -> int:
    return _traits(word) & lexicon.ENGLISH


def _traits(word: str) -> int:
    return model.load().lexicon.traits(word)
