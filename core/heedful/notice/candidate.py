"""What an activity would propose, before the gates have their say."""

import msgspec

from heedful.checks import MAX_TEXT_BYTES
from heedful.log.records import Activity
from heedful.log.topics import statement_topic
from heedful.notice.finding import Finding


class Candidate(msgspec.Struct, frozen=True):
    """The gates judge it by its entities, unless it stands *by_statement*, of its *subject* if it has one."""

    text: str
    by_statement: bool
    subject: str | None = None
    key: str | None = None
    tags: tuple[str, ...] = ()
    speaker: str | None = None  # Stands in for a subject, but leaves the topic the same whoever says it.

    @property
    def topic(self) -> str:
        return statement_topic(self.subject, self.text)


def candidate_of(activity: Activity, finding: Finding) -> Candidate:
    text = finding.statement.strip() or activity.text.strip()
    text = text.encode()[:MAX_TEXT_BYTES].decode(errors="ignore")
    if "personal_fact" in finding.signals:
        return Candidate(text, True, activity.actor, finding.key if activity.actor else None)
    stands_alone = "decision" in finding.signals or "open_question_or_task" in finding.signals
    return Candidate(text, stands_alone and not finding.entities, speaker=activity.actor)
