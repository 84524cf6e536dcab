"""Admitting what is handed in: leaving out what may not be read, masking it, and finding what is new."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Protocol

import attrs
from msgspec.structs import replace

from heedful.facts.knowledge import Knowledge
from heedful.language.secrets import mask
from heedful.log.codec import digest
from heedful.log.records import Message, OutcomeRecord, PendingRecord, SeenRecord, TurnRecord
from heedful.log.tables import Tables
from heedful.notice.gates.privacy import is_opted_out, owner_digest, refusal
from heedful.notice.intake import context, deliveries, erased, repeats
from heedful.notice.intake.context import CONTEXT_TURNS, HELD_FOR, Held
from heedful.notice.intake.repeats import Marked
from heedful.notice.intake.turns import Call, conversation_key, dated
from heedful.notice.transaction import Transaction
from heedful.notice.values import Policy
from heedful.ports import Encoder

_SECRET_QUESTION = "What is your password or PIN?"


class Admitted(Protocol):
    """Turns of one conversation that are ready to be read. A message is a conversation of one turn."""

    @property
    def turns(self) -> Sequence[TurnRecord]: ...

    def context(self, tables: Tables, knowledge: Knowledge, now: int) -> list[TurnRecord]:
        """What was said before them."""

    def take(self, tx: Transaction, *, waits: bool) -> dict[int, Held]:
        """Claim those that no one has settled meanwhile, by number. With *waits*, they will be queued."""


@attrs.frozen
class NewMessage:
    """One message, masked and dated. It may come from the queue, where it was *pending*."""

    message: Message
    pending: tuple[int, PendingRecord] | None = None

    @property
    def turns(self) -> list[TurnRecord]:
        return [TurnRecord(self.message, "user", "", alone=True)]

    def context(self, tables: Tables, knowledge: Knowledge, now: int) -> list[TurnRecord]:
        return []

    def take(self, tx: Transaction, *, waits: bool) -> dict[int, Held]:
        message, owner = self.message, owner_digest(self.message.owner)
        if self.pending is not None and tx.pending.get(self.pending[0]) != self.pending[1]:
            return {}
        if (earlier := deliveries.settled_as(tx.tables, message)) is not None:
            repeat = OutcomeRecord(tx.now, "ignored", "already_delivered", None, None, None, owner)
            tx.settled.append((earlier, repeat))
            return {}
        id = self.pending[0] if self.pending else deliveries.pending_like(tx.tables, message)
        if id is None:
            id = tx.new_activity()
        else:
            tx.pending.drop(id)
        if reason := refusal(tx.tables, tx.policy, message) or (
            "erased" if erased.is_old(tx.tables, message) else None
        ):
            tx.outcomes[id] = OutcomeRecord(tx.now, "suppressed", reason, None, None, None, owner)
            tx.settled.append((id, tx.outcomes[id]))
            return {}
        if message.source_id is not None:
            tx.seen[id] = deliveries.seen_record(message, tx.now)
        return {0: (id, TurnRecord(message, "user", conversation_key(id), alone=True))}


@attrs.frozen(kw_only=True)
class NewTurns:
    """The *new* ones among a call's *history*. Its *instructions* are context, and are never stored.

    The turns of the history with the numbers *hidden* are not context either.
    """

    call: Call
    history: Sequence[TurnRecord]
    new: Sequence[Marked]
    instructions: Sequence[TurnRecord]
    hidden: Container[int]
    now: int

    @property
    def turns(self) -> list[TurnRecord]:
        return [self._dated(each.turn) for each in self.new]

    @property
    def edited(self) -> list[Message]:
        """The new turns that may be edits. An id that stands twice in one call names no single message."""
        counts = Counter(turn.message.source_id for turn in self.history)
        messages = (each.turn.message for each in self.new)
        return [each for each in messages if each.source_id is not None and counts[each.source_id] == 1]

    def context(self, tables: Tables, knowledge: Knowledge, now: int) -> list[TurnRecord]:
        """By the call's own history, or else by the memory's."""
        call, earlier = self.call, self._before()
        if not earlier:
            # An assistant's words to another user of the thread are no question to this one.
            earlier = _of_its_thread(tables, knowledge, call, now)
            earlier = [turn for turn in earlier if turn.role == "user" or turn.message.actor == call.user]
        return [*map(self._dated, self.instructions), *earlier]

    def take(self, tx: Transaction, *, waits: bool) -> dict[int, Held]:
        fresh = {
            number: each
            for number, each in enumerate(self.new)
            if each.is_new(tx.tables) and refusal(tx.tables, tx.policy, each.turn.message) is None
        }
        if not fresh:
            return {}
        key = self.call.conversation or conversation_key(tx.tables.next_activity)
        # The worker will not have the caller's history. A thread has its own, less what has been erased.
        for turn in self._before() if waits and self.call.thread is None else ():
            tx.turns[tx.new_activity()] = context.as_context(replace(turn, conversation=key), tx.now)
        taken = {
            number: (tx.new_activity(), replace(self._dated(each.turn), conversation=key))
            for number, each in fresh.items()
        }
        alone = sum(turn.role == "user" for turn in self.history) == 1
        # Its id is that of the last turn, so that no later activity takes the id of one that is not held.
        tx.seen[taken[max(taken)][0]] = repeats.seen_record(
            tx.tables, list(fresh.values()), alone=alone, now=tx.now
        )
        return taken

    def _before(self) -> list[TurnRecord]:
        first = self.new[0].number
        numbers = range(max(0, first - CONTEXT_TURNS), first)
        return [self._dated(self.history[number]) for number in numbers if number not in self.hidden]

    def _dated(self, turn: TurnRecord) -> TurnRecord:
        return replace(turn, message=dated(turn.message, self.now))


def opted_out(tables: Tables, turns: Sequence[TurnRecord]) -> set[int]:
    """The numbers of the turns of whoever has opted out, and of the replies, which may repeat them."""
    out = {actor for actor in {turn.message.actor for turn in turns} if is_opted_out(tables, actor)}
    numbers, answers_out = set(), False
    for number, turn in enumerate(turns if out else ()):
        if turn.role == "user":
            answers_out = turn.message.actor in out
        if turn.message.actor in out or answers_out:
            numbers.add(number)
    return numbers


def pass_over(tx: Transaction, turns: Sequence[Marked]) -> None:
    """Store only the digests of these turns, so that they stay unread if they come again after `opt_in`."""
    record = repeats.seen_record(tx.tables, turns, alone=False, now=tx.now)
    tx.seen[tx.new_activity()] = SeenRecord((*record.marks, *(_unread(each.words) for each in turns)))


def passed_over(tables: Tables, digests: Sequence[str], new: Sequence[Marked]) -> set[int]:
    """The numbers of the turns near the *new* ones that were said during an opt-out."""
    numbers = (
        range(max(0, new[0].number - CONTEXT_TURNS), new[-1].number + 1)
        if new and tables.opt_outs.next_id
        else ()
    )
    return {number for number in numbers if tables.seen.has(_unread(digests[number]))}


def _unread(words: str) -> str:
    return digest("unread", words)[:16]


def preceding(tables: Tables, knowledge: Knowledge, call: Call, forgot_at: int, now: int) -> list[TurnRecord]:
    """The thread's last two turns, if the call goes on from them. A history that is sent again does not.

    *forgot_at* is when the memory last forgot anything.
    """
    is_exchange = sum(turn.role == "user" for turn in call.turns) == 1
    last = _of_its_thread(tables, knowledge, call, now)[-2:] if is_exchange else []
    if not last or any(turn.message.text.endswith(last[-1].message.text) for turn in call.turns):
        return []
    # Words that were seen before are new as the answer to another question. But after a pause, or once
    # something is forgotten, they are likelier sent again, and must not bring that back.
    if last[-1].message.at > max(forgot_at, now - HELD_FOR):
        return last
    is_seen = all(tables.seen.has(repeats.words_of(turn)) for turn in call.turns if turn.role != "system")
    return [] if is_seen else last


def _of_its_thread(tables: Tables, knowledge: Knowledge, call: Call, now: int) -> list[TurnRecord]:
    if call.thread is None or (conversation := call.conversation) is None:
        return []
    kept = context.kept(knowledge.facts, call.thread, call.audience, now)
    return context.last(kept | context.held(tables, conversation, now))


def masked(turns: Sequence[TurnRecord]) -> list[TurnRecord]:
    """By the rules alone."""
    return [_masked(turn, _asked_before(turns, number), None) for number, turn in enumerate(turns)]


def masked_history(
    turns: Sequence[TurnRecord],
    earlier: Sequence[TurnRecord],
    seen: Callable[[list[str]], list[bool]],
    encoder: Encoder,
    *,
    may_be_cut: bool,
) -> tuple[list[TurnRecord], list[str]]:
    """The masked turns, and the digest of each. *seen* tells which digests the memory knows.

    A turn that was seen, as it stands or as the rules mask it, has passed the encoder before. So in a long
    history the encoder reads only the others. With *may_be_cut*, the first may be an old one.
    """
    words, history, said = list(map(repeats.words_of, turns)), list(turns), [*earlier, *turns]

    def mask_each(numbers: Iterable[int], encoder: Encoder | None) -> None:
        for number in numbers:
            history[number] = _masked(turns[number], _asked_before(said, len(earlier) + number), encoder)

    def unseen_once_masked(numbers: list[int], encoder: Encoder | None) -> list[int]:
        mask_each(numbers, encoder)
        for number in numbers:
            words[number] = repeats.words_of(history[number])
        known = seen([words[number] for number in numbers])
        return [number for number, is_seen in zip(numbers, known, strict=True) if not is_seen]

    unknown = [number for number, is_seen in enumerate(seen(words)) if not is_seen]
    is_resent = len(unknown) < len(turns)
    new = unseen_once_masked(unseen_once_masked(unknown, None) if is_resent else unknown, encoder)
    if may_be_cut and not earlier and 0 in new and history[0] is turns[0]:
        # It may be the secret answer of a question that the caller has since cut off.
        answer = _masked(turns[0], [_SECRET_QUESTION], encoder)
        if answer is not turns[0] and seen([repeats.words_of(answer)])[0]:
            history[0], words[0] = answer, repeats.words_of(answer)
    shown = {near for each in new for near in range(max(0, each - CONTEXT_TURNS), each)}
    mask_each(shown.difference(unknown), None)
    return history, words


def _asked_before(turns: Sequence[TurnRecord], number: int) -> list[str]:
    """Only its question tells that "4821" is a PIN, so a turn is masked with the two before it."""
    texts = [turn.message.text for turn in turns[max(0, number - 2) : number]]
    # The encoder looks for the question in the last text, so a user's "hang on" must not stand there alone.
    goes_on = texts and turns[number - 1].role == turns[number].role == "user"
    return ["\n".join(texts)] if goes_on else texts


def _masked(turn: TurnRecord, before: Sequence[str], encoder: Encoder | None) -> TurnRecord:
    text = mask(turn.message.text, before, encoder)
    return turn if text == turn.message.text else replace(turn, message=replace(turn.message, text=text))


def clean(policy: Policy, text: str, encoder: Encoder | None = None) -> str:
    return mask(text, encoder=encoder) if policy.mask_secrets else text
