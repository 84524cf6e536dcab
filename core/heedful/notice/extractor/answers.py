"""Reads a short answer with its question: "Where do you live?" "Porto" becomes "I live in Porto"."""

import re
from collections.abc import Sequence

from heedful.notice.extractor import clauses
from heedful.notice.extractor.clauses import Clause

_LONGEST_QUESTION = 200
_LONGEST_ANSWER = 8  # Words.
_LAST_QUESTION = re.compile(r"[^.!?\n:]+\?(?=[^?]*$)")
_PURPOSE = re.compile(r"(?i)(?:,? so (?:that )?I\b|, if\b|, and\b|,? (?:that )?I should know).*")
_SWAPS = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself", "i": "you", "any": ""}
_SWAPPED = re.compile(rf"(?i)\b(?:{'|'.join(_SWAPS)})\b")
_SUBJECT = r"(?P<who>I|s?he|they|it|(?:my|her|his|their|the) [\w' ]+?)"
_VERB = r"(?P<verb>do|does|did|are|is|have|has|were|was|will)"
_ASKED = re.compile(
    rf"(?i)(?:(?P<wh>what|which|where|when|who|how(?: many| much| \w+)?)(?P<what> [\w' -]+?)?? )?"
    rf"{_VERB} {_SUBJECT}"
    r"(?P<rest>(?<!\bmy)(?<!\bthe) .*|)"
)
_NAMED = re.compile(r"(?i)(?:what|when|who|where)(?:'s| (is|are)) ((?:my|her|his|their|the) .*)")
_FIRST_PERSON = {"are": "am", "were": "was", "do": "", "did": ""}
_HAS_PREPOSITION = re.compile(r"(?i)(?:in|at|on|near|from|for|with|by|since|to|just|outside)\b")
_FULL = re.compile(r"(?i)(?:i|im|ive|we|my|our|s?hes?|they)\b")
_NO = re.compile(r"(?i)(?:no|nope|nah|not|none|never|nothing)\b")


def question_in(text: str) -> str:
    """The last question of a turn, or nothing. Only the end of a long turn is searched."""
    found = _LAST_QUESTION.search(text[-2 * _LONGEST_QUESTION :]) if "?" in text else None
    return found[0].strip() if found and len(found[0]) <= _LONGEST_QUESTION else ""


def may_answer(said: Sequence[Clause]) -> bool:
    """Whether a turn opens with words that could not stand alone."""
    if not said or (said[0].kind not in ("value", "yes") and said[0].worth < 0.3):
        return False
    return said[0].text.count(" ") < _LONGEST_ANSWER and not _FULL.match(said[0].text)


def with_question(question: str, said: Sequence[Clause]) -> list[Clause]:
    """The turn's clauses, with its opening answer made whole if *question* asks about the speaker's life."""
    [asked] = clauses.read([question])
    personal = [clause for clause in asked if clause.kind == "ask"]
    if not personal:
        return list(said)
    first, *rest = said
    agrees = first.kind == "yes"
    if agrees and rest and (rest[0].kind == "value" or rest[0].worth > 0.5):
        if not may_answer(rest):
            return rest
        (first, *rest), agrees = rest, False
    if _NO.match(first.text) or (first.kind != "value" and not agrees and first.text.count(" ") > 2):
        return list(said)
    end = first.end
    while rest and rest[0].kind == "value" and rest[0].sentence == first.sentence:
        end = rest.pop(0).end
    answer = None if agrees else " ".join(first.message[first.start : end].split())
    text = _statement(personal[0].text, answer)
    if not text or not (whole := clauses.whole(text)):
        return list(said)
    whole.names = first.names | whole.names
    return [whole, *rest]


def _statement(question: str, answer: str | None) -> str | None:
    """The question as the speaker would state it. An *answer* of None is a plain yes."""
    asked = _PURPOSE.sub("", question.replace("’", "'"))
    asked = " ".join(_SWAPPED.sub(lambda word: _SWAPS[word[0].lower()], asked).split())
    if answer and (named := _NAMED.fullmatch(asked)):
        return f"{named[2]} {named[1] or 'is'} {answer}"
    parts = _ASKED.fullmatch(asked)
    if not parts:
        return f"{asked}: {answer or 'yes'}"
    wh, what, rest = (parts["wh"] or "").lower(), (parts["what"] or "").strip(), parts["rest"].strip()
    who, verb = parts["who"], parts["verb"].lower()
    if who == "I":
        verb = _FIRST_PERSON.get(verb, verb)
    if not answer:
        return None if wh or " or " in rest else _joined(who, verb, rest)
    if not wh:
        return _joined(who, verb, f"{rest}:", answer)
    if rest.startswith("do") and rest[2:] in ("", " for a living", " for work"):
        return _joined(who, "work as" if who in ("I", "they") else "works as", answer)
    if wh == "where" and not _HAS_PREPOSITION.match(answer) and not rest.endswith((" to", "from")):
        answer = f"{'at' if rest == 'work' else 'in'} {answer}"
    if wh == "how many" and what.split()[:1] != answer.split()[-1:]:
        answer = f"{answer} {what}"
    elif what and not rest.endswith(("in", "at", "for", "with")):
        answer = f"{answer} ({what})"
    return _joined(who, verb, rest, answer)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
