"""Whether a clause is worth keeping, by the model's chances and by what stands around it."""

import re
from collections.abc import Sequence

from heedful.notice.classifier import prose
from heedful.notice.extractor.claims import REMINDER, Claim
from heedful.notice.extractor.clauses import Clause

# The least chance: alone, in a sentence that has told something already, and in talk between people.
_ALONE, _GOING_ON, _BETWEEN_PEOPLE = 0.45, 0.2, 0.08
_ADDRESS = re.compile(rf"\W*{prose.URL}")
_FIRST_PERSON = re.compile(r"(?i)\b(?:i|im|ive|my|me|we|our)\b")
_GOES_ON = ("and", ", and", "n", "but", ", but")


def is_worth_it(clause: Clause, claims: Sequence[Claim], *, between_people: bool) -> bool:
    if _ADDRESS.fullmatch(clause.text):
        return False
    is_story = claims or _FIRST_PERSON.search(clause.text)
    if between_people and is_story:  # People tell each other their day, and may be asked about it later.
        return clause.worth + clause.chance("passing") / 2 > _BETWEEN_PEOPLE
    if _is_reminder(clause):
        return True
    # "Two cats" could answer a question. Where it answers none, it is a terse fact.
    chance = clause.worth / (1 - min(clause.chance("value"), 0.7))
    goes_on = claims and claims[-1].clause.sentence == clause.sentence and clause.lead in _GOES_ON
    return chance > (_GOING_ON if goes_on and clause.kind != "passing" else _ALONE)


def _is_reminder(clause: Clause) -> bool:
    """Whether the speaker asks for it to be remembered."""
    text = f"{clause.lead.lstrip(',- ')} {clause.text}".lstrip()
    return (
        bool(REMINDER.match(text)) and " " in clause.text and not clause.message.startswith("?", clause.end)
    )
