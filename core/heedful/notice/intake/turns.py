"""Checking what a caller hands in: one message, or the turns of a conversation."""

from typing import get_args

import attrs
from msgspec.structs import replace

from heedful import checks
from heedful.errors import HeedfulError
from heedful.facts.times import FOREVER, optional_micros
from heedful.log.codec import digest
from heedful.log.events import EVERYONE
from heedful.log.records import Message, TurnRecord, Visibility
from heedful.log.requests import MessageArguments, TurnsArguments
from heedful.notice.intake.shapes import fields_of
from heedful.text.names import identity_key

_LONGEST_CONTEXT = checks.MAX_TEXT_BYTES // 4  # In characters, so that any such text fits a fact.
UNDATED = FOREVER  # `dated` makes it the present, as it does any time that is yet to come.


@attrs.frozen(kw_only=True)
class Call:
    """The arguments of `notice_turns`. *skipped* says what is wrong with each turn that was left out.

    A turn's actor is its speaker or, where that is no person, the user who is spoken to.
    """

    turns: list[TurnRecord]
    user: str | None
    thread: str | None
    keep: bool
    visibility: Visibility
    skipped: list[str]
    audience: str = EVERYONE

    @property
    def conversation(self) -> str | None:
        """A private conversation is apart from the shared one of the same thread, and from anyone else's."""
        if self.thread is None:
            return None
        if self.visibility != "private":
            return conversation_key(self.thread, f"\n{self.audience}" if self.audience else None)
        speakers = {turn.message.actor or "" for turn in self.turns if turn.role == "user"}
        return conversation_key(self.thread, self.user or "\n".join(sorted(speakers)))

    def arguments(self, texts: list[str]) -> TurnsArguments:
        """What a `request_id` stands for, given each turn's masked text."""
        turns = [
            (turn.role, text, turn.message.actor, given_time(turn.message), turn.message.source_id)
            for turn, text in zip(self.turns, texts, strict=True)
        ]
        return TurnsArguments(turns, self.user, self.thread, self.keep, self.visibility)


def conversation_key(thread: str | int, owner: str | None = None) -> str:
    """With no thread, the id of a call's first turn names its conversation."""
    return digest(thread, owner)[:16]


def checked_message(
    text: object,
    actor: object,
    source_kind: object,
    source_id: object,
    event_kind: object,
    visibility: object,
    at: object,
    thread: object,
) -> Message:
    message = Message(
        checks.text(text, "the activity's text", checks.MAX_ACTIVITY_BYTES),
        checks.optional_name(actor, "actor"),
        checks.name(source_kind, "source_kind"),
        checks.optional_name(source_id, "source_id"),
        checks.optional_name(event_kind, "event_kind"),
        checks.one_of(visibility, "visibility", get_args(Visibility)),
        _time(at),
        checks.optional_name(thread, "thread"),
        EVERYONE,
    )
    if message.visibility == "private" and message.actor is None:
        raise checks.invalid("private activity needs an actor, who alone will see it")
    return message


def checked_call(
    turns: object, user: object, thread: object, keep: object, visibility: object, *, named: bool = True
) -> Call:
    """Turns with no text, such as an image or a tool call, are left out.

    A bad turn is refused while it is the user's last. After that it is skipped, or it would stop every later
    call that sends the same history. Without *named*, *user* says every turn, whatever its name.
    """
    name = checks.optional_name(user, "user")
    call = Call(
        turns=[],
        user=name,
        thread=checks.optional_name(thread, "thread"),
        keep=bool(keep),
        visibility=checks.one_of(
            "room" if visibility is None else visibility, "visibility", get_args(Visibility)
        ),
        skipped=[],
        audience=identity_key(name) if name else EVERYONE,  # Until the speakers tell otherwise.
    )
    faults: list[HeedfulError] = []
    for number, item in enumerate(checks.listed(turns, "turns")):
        try:
            turn = _turn(item, call, named)
        except HeedfulError as error:
            faults.append(HeedfulError(error.code, f"turn {number}: {error}"))
            continue
        if turn.message.text and not turn.message.text.isspace():
            call.turns.append(turn)
            if faults and turn.role == "user":
                call.skipped.extend(map(str, faults))
                faults.clear()
    if faults:
        raise faults[0]
    audience = _audience(call) if visibility in (None, "private") else EVERYONE
    if call.visibility == "private" and not audience:  # In a private group, each speaker's words are theirs.
        call.turns[:] = [replace(turn, message=turn.message.of_a_chat()) for turn in call.turns]
    elif audience != call.audience:
        call.turns[:] = [
            replace(each, message=replace(each.message, private_to=audience)) for each in call.turns
        ]
    return attrs.evolve(call, audience=audience)


def _audience(call: Call) -> str:
    """One person's chat with the assistant is theirs. Named speakers who talk to others are a group."""
    names = {turn.message.actor or "" for turn in call.turns if turn.role == "user"}
    speakers = set(map(identity_key, names))
    if len(speakers) > 1:
        return EVERYONE
    if call.user is not None:
        return identity_key(call.user)
    is_chat = call.visibility == "private" or any(turn.role == "assistant" for turn in call.turns)
    return speakers.pop() if speakers and is_chat else EVERYONE


def given_time(message: Message) -> int | None:
    return None if message.at == UNDATED else message.at


def undated(message: Message) -> Message:
    return replace(message, at=UNDATED)


def dated(message: Message, now: int) -> Message:
    """Nothing is said in the future, so such a time is a wrong clock's."""
    return message if message.at <= now else replace(message, at=now)


def message_arguments(message: Message) -> MessageArguments:
    """What a `request_id` stands for."""
    return MessageArguments(
        replace(message, at=0, private_to=message.private_to or None), given_time(message)
    )


def _turn(item: object, call: Call, named: bool) -> TurnRecord:
    role, text, name, at, id = fields_of(item)
    actor, limit = call.user, checks.MAX_ACTIVITY_BYTES
    if role != "user":
        text = text[:_LONGEST_CONTEXT]  # A tool's output may be of any length.
    elif named and name is not None:
        actor = checks.name(name, "name")
    elif actor is None and call.visibility == "private":
        raise checks.invalid("a private turn needs a speaker, who alone will see it; give user=")
    message = Message(
        checks.text(text, "content", limit, blank=True),
        actor,
        "message" if role == "user" else role,
        id and checks.name(id, "id"),
        None,
        call.visibility,
        UNDATED if at is None else _time(at),
        call.thread,
        call.audience,
    )
    return TurnRecord(message, role, "", keep=call.keep)


def _time(given: object) -> int:
    at = optional_micros(given, "at")
    return UNDATED if at is None else at
