"""Which requests are offered as tools."""

from msgspec.structs import asdict

import heedful
from heedful_contrib.requests import inbox, read, write
from heedful_contrib.requests.base import Entity, Key, Request, RequestId, Text, Time


class RememberUnderReview(Request, frozen=True):
    __doc__ = inbox.Propose.__doc__

    verb, effect, returns = "remember", "adds", heedful.Outcome

    text: Text
    entity: Entity = None
    key: Key = None
    tags: list[str] | None = None
    valid_from: Time = None
    request_id: RequestId = None

    def run(self, memory: heedful.Memory) -> heedful.Outcome:
        fields = asdict(self)
        return memory.propose(at=fields.pop("valid_from"), **fields)


def offered(allow_approve: bool, review: bool, read_only: bool) -> list[type[Request]]:
    reads: list[type[Request]] = [read.Context, read.Recall, read.Facts, read.History, inbox.Inbox]
    if read_only:
        return reads
    if review:  # `approve` is left out, or the agent could approve its own proposals.
        return [RememberUnderReview, *reads]
    changes = write.Revise, write.Correct, write.End, write.Forget, write.Link, write.Unlink
    tools: list[type[Request]] = [write.Remember, *reads, *changes, inbox.Notice]
    return [*tools, inbox.Approve, inbox.Dismiss] if allow_approve else tools
