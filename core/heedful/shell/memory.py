"""`Memory`: every verb, with its signature and its meaning. The bodies are in `verbs`."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING, Any, Self

from msgspec import structs
from numpy.typing import ArrayLike

from heedful import checks
from heedful.changes import Change
from heedful.facts.acting import written_by
from heedful.facts.drafts import draft, drafts
from heedful.facts.times import When, asked, to_datetime
from heedful.facts.values import Edge, Fact, Page, Remembered
from heedful.log.events import EVERYONE, Source
from heedful.log.records import Visibility
from heedful.log.requests import request
from heedful.notice.intake.turns import Call, checked_call, checked_message
from heedful.notice.values import Dismissal, Job, Outcome, Policy, Scope, Suggestion
from heedful.people.values import Erasure, Held
from heedful.ports import MemoryStore
from heedful.recall.question import Question, checked_question
from heedful.recall.values import Outdating, Recall
from heedful.shell.late import Late
from heedful.shell.setup.zones import Zone
from heedful.shell.sync.session import Session
from heedful.shell.telemetry import instrumented
from heedful.shell.upkeep.dump_files import File
from heedful.shell.upkeep.dump_files import Source as Readable
from heedful.shell.verbs import read, recall, write
from heedful.upkeep.values import Maintained, Mode, Progress, Scrubbed, Stats

if TYPE_CHECKING:
    from heedful.notice.inbox.approve import Edit
    from heedful.shell.verbs import deleting, inbox, jobs, notice, outdating, people, policy, upkeep
else:
    deleting, inbox, jobs, notice, outdating, people, policy, upkeep = (
        Late(f"heedful.shell.verbs.{name}")
        for name in ("deleting", "inbox", "jobs", "notice", "outdating", "people", "policy", "upkeep")
    )


@instrumented
class Memory:
    """One named memory: facts, edges, an inbox and a policy. Threads may share it.

    A time is an aware datetime, a date or ISO 8601 text. Every write takes a *request_id*: repeated
    with the same id, the write is not done again, and returns its first result.

    A verb fails with a `HeedfulError`. Beside the codes that it lists, any verb may raise
    `invalid_argument` or `limit_exceeded` for a bad argument, `closed`, or `unavailable`, `corrupt` or
    `newer_format` for the store. Any write may also raise `read_only`, `busy`, `outcome_unknown`,
    and `conflict` for a *request_id* that was used with other arguments.
    """

    def __init__(self, session: Session, user: str | None = None) -> None:
        self._session, self._user = session, user

    def as_user(self, user: str | None) -> "Memory":
        """This same handle, acting for *user*. With None, it is the handle as it is.

        It reads and changes only what is shared or is their own, and what it stores is private to them
        and has them as its source. They are the `user`, `actor`, `viewer` and `by` of a call, whatever
        is given. The verbs for a whole memory, such as `erase` and `dump`, are not limited.
        """
        return Memory(self._session, self._seeing(user))

    def shared_only(self) -> "Memory":
        """This same handle for a caller who acts for no one. It reaches nothing that is private."""
        return Memory(self._session, EVERYONE)

    def _acting(self, given: str | None) -> str | None:
        return self._user or checks.optional_name(given, "user")

    def _seeing(self, given: str | None, what: str = "user") -> str | None:
        return checks.optional_name(given, what) if self._user is None else self._user

    def _call(
        self,
        turns: Iterable[Any],
        user: str | None,
        thread: str | None,
        keep: bool,
        visibility: Visibility | None,
    ) -> Call:
        return checked_call(turns, self._acting(user), thread, keep, visibility, named=not self._user)

    def _told_of(self, call: Call, outcomes: list[Outcome]) -> list[Outcome]:
        """A caller who acts for no one may pass on a user's chat. What comes of it may quote their facts."""
        if self._user != EVERYONE or not any(turn.message.audience for turn in call.turns):
            return outcomes
        return [structs.replace(each, finding=None, suggestion=None, text=None) for each in outcomes]

    def _told(self, outcome: Outcome) -> Outcome:
        """A private suggestion's hints quote its speaker's own facts."""
        if self._user != EVERYONE or outcome.suggestion is None or outcome.suggestion.visibility != "private":
            return outcome
        return structs.replace(
            outcome, suggestion=structs.replace(outcome.suggestion, similar=[], target_text=None)
        )

    def _settling(self, id: int, by: str | None, edit: "Edit | None" = None) -> str | None:
        if self._user is not None:
            inbox.require_shown(self._session, id, self._user, edit)
        return self._user or by

    # Writing facts and edges

    def remember(
        self,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        occurs_at: When | None = None,
        vector: ArrayLike | None = None,
        replace: bool = False,
        private_to: str | None = None,
        public: bool = False,
        request_id: str | None = None,
    ) -> Remembered:
        """Store a fact. Return its id, and the earlier facts that it may repeat or contradict.

        Args:
            text: The statement, which is stored exactly as given.
            entity: Who or what it is about.
            key: The slot of the entity that it fills, such as "employer".
            thread: The conversation that it belongs to. Recall also looks at its neighbours there.
            tags: Labels to filter by.
            metadata: Strings of your own, which come back with the fact.
            valid_from: When it became true. The default is now.
            valid_to: When it stops being true. The default is never.
            occurs_at: When the event that it tells of happened, or will happen.
            vector: Its embedding, in place of the embedder's.
            replace: Revise the fact that holds the entity's *key*, if there is one.
            private_to: The only user who may see it. The default is everyone, or the user of `as_user`.
            public: Share it with everyone, though a user writes it.
            request_id: Makes it safe to repeat the call.

        Raises:
            HeedfulError: `invalid_argument` for blank text, an interval that ends before it begins or
                *replace* without a *key*; `limit_exceeded`; `embedder` if the embedder fails.
        """
        fact = draft(
            text, entity, key, thread, tags, metadata, valid_from, valid_to, vector, occurs_at, private_to
        )
        fact = written_by(fact, self._user, public=public)
        return write.remember(self._session, fact, replace, self._user, request_id)

    def remember_many(
        self, items: Iterable[Mapping[str, Any]], *, request_id: str | None = None
    ) -> list[Remembered]:
        """Store all of *items* in one commit, or none. Each maps the arguments of `remember` to values.

        Raises:
            HeedfulError: As `remember` does, naming the item; `limit_exceeded` if the store cannot
                take so many at once.
        """
        facts = drafts(items)
        if self._user is not None:
            facts = [written_by(fact, self._user, public=False) for fact in facts]
        return write.remember_many(self._session, facts, self._user, request_id)

    def revise(
        self,
        id: int,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        occurs_at: When | None = None,
        vector: ArrayLike | None = None,
        public: bool = False,
        request_id: str | None = None,
    ) -> Remembered:
        """Record that the world changed: the fact *id* ends where the new *text* begins to be true.

        The other arguments are those of `remember`. The entity, key, thread, tags and metadata are
        inherited unless given, and a private fact stays private unless it is made *public*.

        Raises:
            HeedfulError: `not_found` for an unknown or forgotten fact; `conflict` if it already has a
                successor; `invalid_argument` if the new fact begins before it; `embedder`.
        """
        fact = draft(text, entity, key, thread, tags, metadata, valid_from, valid_to, vector, occurs_at)
        return write.revise(
            self._session, id, written_by(fact, self._user, public=public), self._user, request_id
        )

    def correct(
        self,
        id: int,
        text: str,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        occurs_at: When | None = None,
        vector: ArrayLike | None = None,
        public: bool = False,
        by: str | None = None,
        request_id: str | None = None,
    ) -> Remembered:
        """Record that the fact *id* was never true: the new *text*, written *by* someone, takes its interval.

        The other arguments are those of `remember`, and are inherited unless given.

        Raises:
            HeedfulError: `not_found` for an unknown or forgotten fact; `conflict` if it already has a
                successor; `embedder`.
        """
        fact = draft(text, entity, key, thread, tags, metadata, valid_from, valid_to, vector, occurs_at)
        fact = written_by(fact, self._user, public=public)
        return write.correct(self._session, id, fact, self._user or by, self._user, request_id)

    def end(self, id: int, at: When | None = None, *, request_id: str | None = None) -> None:
        """Record that the fact *id* stopped being true, now or *at* that time, and nothing replaces it.

        Raises:
            HeedfulError: `not_found`; `conflict` if it has a successor; `invalid_argument` if *at* is
                before it began.
        """
        write.end(self._session, id, at, self._user, request_id)

    def undo_end(self, id: int, *, request_id: str | None = None) -> bool:
        """Take back the last `end` of the fact *id*. Return whether there was one to take back.

        Raises:
            HeedfulError: `not_found`; `conflict` if it has a successor.
        """
        return write.undo_end(self._session, id, self._user, request_id)

    def outdated(self, id: int | None = None) -> list[Outdating]:
        """The standing facts that a later statement may outdate, the likeliest first.

        `context` never shows such a fact without that statement.

        Args:
            id: The only fact to look at. With none, the newest 1,024 are.
        """
        return outdating.outdated(self._session, id, self._user)

    def confirm_outdated(self, id: int, *, request_id: str | None = None) -> None:
        """End the fact *id* at the time of the later statement that `outdated` gives for it.

        Raises:
            HeedfulError: `not_found` if it has none.
        """
        outdating.settle(self._session, id, self._user, request_id, confirms=True)

    def reject_outdated(self, id: int, *, request_id: str | None = None) -> None:
        """Say that the fact *id* still holds. Only what was said after its link can now outdate it.

        Raises:
            HeedfulError: `not_found` if it has no such statement.
        """
        outdating.settle(self._session, id, self._user, request_id, confirms=False)

    def link(
        self,
        src: str,
        rel: str,
        dst: str,
        *,
        provenance: int | None = None,
        valid_from: When | None = None,
        request_id: str | None = None,
    ) -> int:
        """Link the entity *src* to *dst* by the relation *rel*. Return the edge's id.

        Args:
            provenance: The fact that vouches for the link. Forgetting it forgets the edge too.
            valid_from: When the link began. The default is now.

        Raises:
            HeedfulError: `not_found` if *provenance* is no fact.
        """
        return write.link(
            self._session,
            write.edge(src, rel, dst, self._user),
            provenance,
            valid_from,
            self._user,
            request_id,
        )

    def unlink(self, src: str, rel: str, dst: str, *, request_id: str | None = None) -> bool:
        """End the link *rel* from *src* to *dst* now. Return whether one was open."""
        return write.unlink(self._session, write.edge(src, rel, dst, self._user), self._user, request_id)

    # Forgetting

    def forget(self, id: int, *, history: bool = False, request_id: str | None = None) -> bool:
        """Hide the fact *id* from every query, until the next `maintain` erases it.

        With *history*, its earlier and later versions go too. Return whether it was there.
        """
        return write.forget(self._session, id, history, self._user, request_id)

    def forget_entity(self, name: str, *, request_id: str | None = None) -> int:
        """Forget the facts and edges of the entity *name*, and all activity that names it.

        Return how many facts went. Facts of other entities that name it stay; `erase` takes those too.
        """
        return write.forget_entity(self._session, name, request_id)

    def forget_actor(self, actor: str, *, request_id: str | None = None) -> int:
        """Forget the activity of the person *actor*, and all that came of it. Return how many facts went."""
        return write.forget_actor(self._session, actor, request_id)

    def forget_source(
        self, source_id: str, *, thread: str | None = None, request_id: str | None = None
    ) -> int:
        """Forget the message with this *source_id*, and all that came of it. Return how many facts went.

        A fact that another message also states stays, under a new id. What it replaced is true again.

        Raises:
            HeedfulError: `conflict` if several threads use the id, and no *thread* says which is meant.
        """
        return deleting.forget_source(self._session, source_id, thread, request_id)

    def forget_thread(self, thread: str, *, request_id: str | None = None) -> int:
        """Forget every message and fact of *thread*, as `forget_source` does. Return how many facts went."""
        return deleting.forget_thread(self._session, thread, request_id)

    def take_back(self, id: int, *, corrections: bool = False, request_id: str | None = None) -> bool:
        """Forget the fact *id*, and make what it replaced true again. Return whether it was there.

        With *corrections*, all wordings of the same statement go, so that what came before them returns.
        """
        return deleting.take_back(self._session, id, corrections, self._user, request_id)

    # People

    def alias(self, name: str, canonical: str, *, request_id: str | None = None) -> None:
        """Say that *name* is another name of *canonical*. Facts keep the name that they were written with.

        Raises:
            HeedfulError: `conflict` if *name* is already someone else's alias, or *canonical* is its
                alias; `invalid_argument` if the two are the same name.
        """
        people.alias(self._session, name, canonical, request_id)

    def unalias(self, name: str, *, request_id: str | None = None) -> bool:
        """Undo the `alias` of this *name*. Return whether it was an alias."""
        return people.unalias(self._session, name, request_id)

    def aliases(self, name: str) -> list[str]:
        """The aliases of whoever *name* means, in alphabetical order, less the canonical name."""
        return people.names(self._session, name)[1:]

    def resolve(self, name: str) -> str:
        """The canonical name of whoever *name* means. An unknown name comes back as it is."""
        return people.names(self._session, name)[0]

    def held_about(self, name: str) -> Held:
        """All that the memory holds on the person *name*, under any of their names, each with why.

        Of what others said, only the sentences that concern the person are given.

        Raises:
            HeedfulError: `invalid_argument` if *name* lacks the accents that tell two people apart.
        """
        return people.held_about(self._session, people.subject(name, self._user))

    def erase(
        self,
        name: str,
        *,
        also: Iterable[int | str] | None = None,
        dry_run: bool = False,
        request_id: str | None = None,
    ) -> Erasure:
        """Forget all that `held_about` lists for *name*, and erase it from the store before returning.

        Return what went and what remains beyond reach. *also* are the ids of `doubts` to erase with the
        rest. With *dry_run*, change nothing.

        Raises:
            HeedfulError: As `held_about` does.
        """
        return people.erase(self._session, people.subject(name, self._user, also), dry_run, request_id)

    def was_erased(self, items: Iterable[Mapping[str, Any]]) -> list[bool]:
        """For each item, as `remember_many` takes them, whether storing it would bring back someone erased.

        It would if `erase` took that very fact, or if it names them and is valid from before that.
        """
        return people.was_erased(self._session, drafts(items))

    def opt_out(self, actor: str, *, request_id: str | None = None) -> None:
        """From now on, store nothing that *actor* says, and send it nowhere. The choice outlasts `erase`."""
        people.opt_out(self._session, actor, request_id)

    def opt_in(self, actor: str, *, request_id: str | None = None) -> bool:
        """Undo the `opt_out` of *actor*. Return whether they had opted out."""
        return people.opt_in(self._session, actor, request_id)

    # Reading

    def recall(
        self,
        query: str | None = None,
        *,
        user: str | None = None,
        entities: Iterable[str] | None = None,
        about: Iterable[str] | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        upcoming: bool = False,
        turns: bool = False,
        fill: bool = False,
        k: int = 8,
        token_budget: int | None = 512,
        count_tokens: Callable[[str], int] | None = None,
        graph_depth: int | None = None,
        vector: ArrayLike | None = None,
        explain: bool = False,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
        timezone: Zone | None = None,
    ) -> Recall:
        """Find the facts that best answer *query*, and render them as a block for a prompt.

        Args:
            query: A question or some words.
            user: Who asks. They get only what is shared or is their own. With none, everything counts.
            entities: Names from which to walk the graph, beside those in the query.
            about: Keep only the facts of these entities.
            tags: Keep only the facts that have all of these tags.
            metadata: Keep only the facts whose metadata has all of these keys and values.
            upcoming: Keep only the facts that have yet to begin, or whose event has.
            turns: Rank kept turns of conversations with the facts, and show them as dated quotations.
            fill: Fill *k* with the nearest facts, however weakly they fit.
            k: The most facts to return.
            token_budget: The most tokens in the block, or None for no limit.
            count_tokens: Counts a text's tokens as your model does, in place of our estimate.
            graph_depth: How many edges to follow from an entity.
            vector: The query's embedding, in place of the embedder's.
            explain: Say for each hit where its score came from.
            valid_at: Look at what was true then. The default is now.
            known_at: Use only what had been recorded by then.
            as_of: What was true then, among the facts recorded by then.
            recorded_between: Keep only the facts recorded from the first time until before the second.
            closed: Include facts that are no longer true.
            timezone: Whose days the query and the block mean, in place of the one given to `open`.

        Raises:
            HeedfulError: `invalid_argument` for a vector of the wrong length; `embedder` if the
                embedder fails and is not set to degrade.
        """
        question = checked_question(
            query=query,
            user=self._acting(user),
            shared_only=self._user == EVERYONE,
            entities=entities,
            about=about,
            tags=tags,
            metadata=metadata,
            upcoming=upcoming,
            turns=turns,
            fill=fill,
            k=k,
            token_budget=token_budget,
            count_tokens=count_tokens,
            graph_depth=graph_depth,
            explain=explain,
            times=asked(valid_at, known_at, as_of, recorded_between, closed),
        )
        return self._recall(question, vector, timezone)

    def context(
        self,
        query: str | object | None = None,
        *,
        user: str | None = None,
        token_budget: int | None = 512,
        count_tokens: Callable[[str], int] | None = None,
        k: int = 32,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        turns: bool = True,
        vector: ArrayLike | None = None,
        explain: bool = False,
        valid_at: When | None = None,
        known_at: When | None = None,
        timezone: Zone | None = None,
    ) -> Recall:
        """One block with all that a turn of a conversation needs.

        In order, it has the user's profile, what is coming up soon, and the facts and kept turns that
        best fit *query*. Each comes with any later statement that may outdate it.

        Args:
            query: What the user just said: text, or any message or content that `notice_turns` takes.
                With none, the block is the user's profile.
            user: Whom "I", "my" and "me" mean. The block has nothing of another user's own chats.
            k: The most hits in the part that fits the query. Later statements come on top.
            turns: Whether to quote kept turns.

        The other arguments, and the errors, are those of `recall`.
        """
        question = checked_question(
            query=recall.asked_by(query),
            user=self._acting(user),
            shared_only=self._user == EVERYONE,
            tags=tags,
            metadata=metadata,
            turns=turns,
            ahead=True,
            k=k,
            token_budget=token_budget,
            count_tokens=count_tokens,
            explain=explain,
            times=asked(valid_at, known_at),
        )
        return self._context(question, vector, timezone)

    def _recall(self, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
        return recall.recall(self._session, question, vector, timezone)

    def _context(self, question: Question, vector: ArrayLike | None, timezone: Zone | None) -> Recall:
        return recall.context(self._session, question, vector, timezone)

    def get(self, id: int, *, user: str | None = None) -> Fact | None:
        """The fact with this *id*, or None if it is unknown, forgotten or not for *user* to see."""
        return read.get(self._session, id, self._seeing(user))

    def tags_of(self, id: int) -> list[str]:
        """The tags of the fact *id*, in their order. An unknown fact has none."""
        fact = self.get(id)
        return [] if fact is None else list(fact.tags)

    def sources(self, id: int) -> list[Source]:
        """Every message that states the fact *id*: its own `source`, and then those that said it again."""
        return read.sources(self._session, id, self._user)

    def history(self, id: int, *, user: str | None = None) -> list[Fact]:
        """Every version of the fact *id* that is not forgotten and that *user* may see, oldest first."""
        return read.history(self._session, id, self._seeing(user))

    def facts(
        self,
        *,
        entity: str | None = None,
        key: str | None = None,
        thread: str | None = None,
        tags: Iterable[str] | None = None,
        metadata: Mapping[str, str] | None = None,
        upcoming: bool = False,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
        corrected: bool = False,
        user: str | None = None,
    ) -> list[Fact]:
        """Every fact that has this *entity*, *key* and *thread* and all of these *tags*, in order of id.

        *metadata*, *upcoming*, *user* and the times mean what they do in `recall`. With *corrected*, the
        facts that were corrected are listed too, whatever their times.
        """
        times = asked(valid_at, known_at, as_of, recorded_between, closed)
        return read.facts(
            self._session, entity, key, thread, tags, metadata, upcoming, corrected, times, self._seeing(user)
        )

    def edges(
        self,
        *,
        entity: str | None = None,
        valid_at: When | None = None,
        known_at: When | None = None,
        as_of: When | None = None,
        recorded_between: tuple[When, When] | None = None,
        closed: bool = False,
        user: str | None = None,
    ) -> list[Edge]:
        """Every edge with *entity* at either end, in order of id. The rest is as in `recall`."""
        times = asked(valid_at, known_at, as_of, recorded_between, closed)
        return read.edges(self._session, entity, times, self._seeing(user))

    def entities(self, containing: str = "") -> list[str]:
        """The entities of all facts and edges that are not forgotten, by canonical name and in its order.

        *containing* keeps those with these letters in any of their names, whatever the case or accents.
        """
        return people.entities(self._session, containing, self._user)

    def tags(self) -> list[str]:
        """The tags of all facts that are not forgotten, sorted."""
        return read.tags(self._session, self._user)

    def stats(self) -> Stats:
        """The memory in numbers."""
        return upkeep.stats(self._session)

    def export_page(self, cursor: int | None = None, size: int = 128) -> Page:
        """The next *size* open facts. Begin with no *cursor*, and go on with each page's `next_cursor`."""
        return read.export_page(self._session, cursor, size, self._user)

    def export(self) -> Iterator[Fact]:
        """Every open fact, in order of id. On a pinned handle they are all of one generation."""
        return read.export(self._session, self._user)

    def export_edges(self) -> Iterator[Edge]:
        """Every open edge, in order of id."""
        return read.export_edges(self._session, self._user)

    def changes(self, after: int = 0) -> Iterator[Change]:
        """What has happened since the generation *after*, oldest first.

        Raises:
            HeedfulError: `invalid_argument` if the memory has not reached that generation.
        """
        return read.changes(self._session, after, self._user)

    # Noticing

    def notice_turns(
        self,
        turns: Iterable[Any],
        *,
        user: str | None = None,
        thread: str | None = None,
        keep: bool = False,
        visibility: Visibility | None = None,
        request_id: str | None = None,
    ) -> list[Outcome]:
        """Read the new *turns* of a conversation. Return how each statement in them was settled.

        Turns that were handed in before are skipped, so the whole history may be sent each time. If the
        extractor fails there is a warning, and the turns wait for the next call or `scan`.

        Args:
            turns: Messages in any shape that `read_turn` takes, such as mappings of `role` and `content`
                with an optional `name`, `at` and `id`. Only a user's turns become facts.
            user: Who speaks, where a turn has no `name`.
            thread: The conversation. Its last few turns are context for the next call.
            keep: Also keep the turns themselves, for `recall(turns=True)`. Private ones are not kept.
            visibility: By default, what one person says to the assistant is theirs alone, and what
                several say is shared. "room" and "public" share it. A "private" suggestion is also
                hidden from the memory's owner and from any reviewer.
            request_id: Makes it safe to repeat the call.

        Raises:
            HeedfulError: `invalid_argument` or `limit_exceeded`, naming the turn, and then nothing is
                written; `embedder`. A bad turn that a user's later turn follows is skipped with a warning.
        """
        call = self._call(turns, user, thread, keep, visibility)
        return self._told_of(call, notice.notice_turns(self._session, call, request_id))

    def observe_turns(
        self,
        turns: Iterable[Any],
        *,
        user: str | None = None,
        thread: str | None = None,
        keep: bool = False,
        visibility: Visibility | None = None,
        request_id: str | None = None,
    ) -> int:
        """Queue *turns* for `scan`, and return how many were new. The rest is as in `notice_turns`."""
        call = self._call(turns, user, thread, keep, visibility)
        return notice.observe_turns(self._session, call, request_id)

    def notice(
        self,
        text: str,
        *,
        actor: str | None = None,
        source_kind: str = "message",
        source_id: str | None = None,
        event_kind: str | None = None,
        visibility: Visibility = "room",
        at: When | None = None,
        thread: str | None = None,
        request_id: str | None = None,
    ) -> Outcome:
        """Read one piece of activity now, and suggest what matters in it. Return how it was settled.

        Args:
            text: What was said or written.
            actor: Who said it.
            source_kind: What kind of thing it is, such as "message" or "note".
            source_id: Its id where it came from. The same delivery is taken in only once, and
                `forget_source` finds it by this.
            event_kind: What happened to the source, such as "edited".
            visibility: A "private" suggestion is shown only to its actor.
            at: When it was said. The default is now.
            thread: The conversation that it belongs to.
            request_id: Makes it safe to repeat the call.

        Raises:
            HeedfulError: `invalid_argument` for blank text, or private activity without an actor.
        """
        message = checked_message(
            text, self._user or actor, source_kind, source_id, event_kind, visibility, at, thread
        )
        return self._told(notice.notice(self._session, message, request_id))

    def observe(
        self,
        text: str,
        *,
        actor: str | None = None,
        source_kind: str = "message",
        source_id: str | None = None,
        event_kind: str | None = None,
        visibility: Visibility = "room",
        at: When | None = None,
        thread: str | None = None,
        request_id: str | None = None,
    ) -> int | None:
        """Queue activity for `scan`. The arguments and errors are those of `notice`.

        Return the activity's id, or None if the policy is off and nothing was stored.
        """
        message = checked_message(
            text, self._user or actor, source_kind, source_id, event_kind, visibility, at, thread
        )
        return notice.observe(self._session, message, request_id)

    def scan(self, *, request_id: str | None = None) -> list[Outcome]:
        """Settle the activity and turns that are due. However many workers scan, each is settled once."""
        return notice.scan(self._session, request_id)

    def propose(
        self,
        text: str,
        *,
        actor: str | None = None,
        entity: str | None = None,
        key: str | None = None,
        tags: Iterable[str] | None = None,
        at: When | None = None,
        source_kind: str = "proposal",
        source_id: str | None = None,
        visibility: Visibility = "room",
        thread: str | None = None,
        valid_to: When | None = None,
        occurs_at: When | None = None,
        request_id: str | None = None,
    ) -> Outcome:
        """Suggest this very statement, whatever the classifier makes of it. The gates still apply.

        *entity*, *key*, *tags*, *valid_to* and *occurs_at* are those of the fact that it would become,
        as in `remember`. The other arguments are those of `notice`.
        """
        fact = draft(text, entity, key, tags=tags, valid_to=valid_to, occurs_at=occurs_at)
        message = checked_message(
            text, self._user or actor, source_kind, source_id, None, visibility, at, thread
        )
        if self._user and message.visibility != "public":
            message = message.of_a_chat()
        return self._told(notice.propose(self._session, fact, message, request_id))

    def outcomes(self, viewer: str | None = None, *, limit: int = 100) -> list[Outcome]:
        """The latest *limit* outcomes, newest first. A private one shows only if *viewer* is its actor."""
        return notice.outcomes(self._session, self._seeing(viewer, "viewer"), self._user is None, limit)

    def mask(self, text: str) -> str:
        """*text* with its passwords, keys and other secrets masked, unless the policy turns that off."""
        return notice.mask(self._session, text)

    def policy(self) -> Policy:
        """The policy in force: the stricter of the one in the settings and this memory's own."""
        return policy.current(self._session)

    def set_policy(self, /, *, request_id: str | None = None, **fields: Any) -> Policy:
        """Change *fields* of this memory's own policy, or unset them with None. Return the policy in force.

        Raises:
            HeedfulError: `invalid_argument` for a field that `Policy` lacks, or a bad value.
        """
        return policy.change(self._session, fields, request_id)

    # The inbox

    def inbox(self, viewer: str | None = None, *, over_quota: bool = False) -> list[Suggestion]:
        """The open suggestions, best first. A *viewer* gets the shared ones, and all of their own.

        With *over_quota*, it lists those that the quota holds back instead. They can be settled too.
        """
        viewer = self._seeing(viewer, "viewer")
        return inbox.suggestions(self._session, viewer, self._user is None, over_quota)

    def approve(
        self,
        id: int,
        *,
        by: str | None = None,
        text: str | None = None,
        entity: str | None = None,
        tags: Iterable[str] | None = None,
        revises: int | None = None,
        key: str | None = None,
        valid_from: When | None = None,
        valid_to: When | None = None,
        occurs_at: When | None = None,
        request_id: str | None = None,
    ) -> Remembered:
        """Make the suggestion *id* a fact, with the change that it names. Approving it twice makes one fact.

        Args:
            by: Who approves, which the fact records. Only its actor can approve a private suggestion.
            text: Words to store in place of the suggested ones.
            entity: An entity in place of the suggested one.
            tags: Tags in place of the suggested ones.
            revises: The fact that this one replaces.
            key: A key in place of the suggested one.
            valid_from: When it became true, in place of the suggested time.
            valid_to: When it stops being true, in place of the suggested time.
            occurs_at: When its event happens, in place of the suggested time.
            request_id: Makes it safe to repeat the call.

        Raises:
            HeedfulError: `not_found` for an unknown suggestion or fact; `conflict` if the suggestion
                was dismissed or was approved with other arguments, or *revises* already has a
                successor; `embedder`.
        """
        times = {"valid_from": valid_from, "valid_to": valid_to, "occurs_at": occurs_at}
        edit = inbox.edit(text, revises, entity=entity, key=key, tags=tags, **times)
        return inbox.approve(self._session, id, self._settling(id, by, edit), edit, request_id)

    def dismiss(
        self, id: int, *, by: str | None = None, scope: Scope = "entity", request_id: str | None = None
    ) -> list[Dismissal]:
        """Close the suggestion *id* as *by*. Return what this silences from now on.

        That is the entities that it is about, but no watchlisted name and no place that it only mentions.
        With none of those, or with the *scope* "statement", only its statement is silenced.

        Raises:
            HeedfulError: `not_found`; `conflict` if it was approved.
        """
        return inbox.dismiss(self._session, id, self._settling(id, by), scope, request_id)

    def reopen(self, id: int, *, by: str | None = None, request_id: str | None = None) -> None:
        """Undo, as *by*, the dismissal of the suggestion *id*.

        Raises:
            HeedfulError: `not_found` once `maintain` has erased its text; `conflict` if it was
                approved, or another suggestion is open on the same subject.
        """
        inbox.reopen(self._session, id, self._settling(id, by), request_id)

    def dismiss_entity(self, name: str, *, by: str | None = None, request_id: str | None = None) -> None:
        """Silence the entity *name* under any spelling, as *by*, and close the suggestions about it alone."""
        inbox.dismiss_entity(self._session, name, by, request_id)

    def undismiss(self, name: str, *, by: str | None = None, request_id: str | None = None) -> bool:
        """Lift the dismissal of this *name*, and *by*'s private one. Return whether there was one."""
        return inbox.undismiss(self._session, name, by, request_id)

    def dismissals(self, viewer: str | None = None) -> list[Dismissal]:
        """What is silenced, oldest first. A private dismissal shows only if *viewer* made it."""
        return inbox.dismissals(self._session, self._seeing(viewer, "viewer"))

    # Research jobs

    def research(self, id: int, *, by: str | None = None, request_id: str | None = None) -> Job:
        """Record that *by* wants research on the suggestion *id*. The host runs the job, never the memory.

        Raises:
            HeedfulError: `not_found`; `conflict` if it was dismissed; `policy_refused`.
        """
        return jobs.research(self._session, id, self._settling(id, by), request_id)

    def jobs(self) -> list[Job]:
        """Every job, oldest first."""
        return jobs.listed(self._session, self._user)

    def claim_job(
        self, worker: str | None = None, *, lease: float = 300, request_id: str | None = None
    ) -> Job | None:
        """Give *worker* the oldest job that no one holds, or None. After *lease* seconds it is free again."""
        return jobs.claim(self._session, worker, lease, request_id)

    def finish_job(
        self,
        id: int,
        *,
        worker: str | None = None,
        result: str | None = None,
        failed: bool = False,
        request_id: str | None = None,
    ) -> Job:
        """Close the job *id* as done or *failed*. Its *result* is kept with the job, and is not a fact.

        Raises:
            HeedfulError: `not_found`; `conflict` if it is finished, or held by another than *worker*.
        """
        return jobs.finish(self._session, id, worker, result, failed, request_id)

    # Upkeep

    def checkpoint(self) -> None:
        """Save a snapshot, so that the next open replays nothing."""
        upkeep.checkpoint(self._session)

    def maintain(self, mode: Mode = "auto", *, progress: Progress | None = None) -> Maintained:
        """Erase what was forgotten or is no longer needed, and save a snapshot.

        Args:
            mode: "auto" also embeds the facts that lack a vector, and "compact" does no more than
                erase. "reindex-text" and "optimize-vectors" rebuild an index, "full" does all of
                these, and "reembed" moves the memory to the present embedder's model. "auto" encodes some
                facts for `context`, if the memory is used for that, and "encode" encodes them all.
            progress: Is called, while facts are embedded, with how many are done and of how many.

        Raises:
            HeedfulError: `embedder` if the embedder fails. What was erased stays erased.
        """
        return upkeep.maintain(self._session, mode, progress)

    def verify(self) -> None:
        """Check that the log, the snapshot and the indexes agree.

        Raises:
            HeedfulError: `corrupt`, naming the first fault.
        """
        upkeep.verify(self._session)

    def scrub(self, budget: int = 1024 * 1024) -> Iterator[Scrubbed]:
        """Check the stored bytes against their checksums, *budget* bytes a step.

        Raises:
            HeedfulError: `corrupt`, from the step that meets damage.
        """
        return upkeep.scrub(self._session, budget)

    def dump(self, file: File) -> None:
        """Write all that is not forgotten as JSON Lines, to *file*: a path or an open file.

        Raises:
            HeedfulError: `invalid_argument` if the path is one of the store's own files.
        """
        upkeep.dump(self._session, file)

    def load(self, file: Readable) -> bool:
        """Fill this empty memory from the dump in *file*, whole or not at all.

        Return False if this very dump was loaded before.

        Raises:
            HeedfulError: `conflict` if the memory is not empty; `invalid_argument` if the file is no
                dump; `corrupt` if it is damaged; `newer_format`.
        """
        return upkeep.load(self._session, file)

    # The handle

    @property
    def name(self) -> str:
        """The memory's name in its store."""
        return self._session.name

    @property
    def store(self) -> MemoryStore:
        """The store that holds it, with whichever optional abilities of `heedful.ports` it has."""
        return self._session.store

    @property
    def read_only(self) -> bool:
        """Whether this handle refuses writes."""
        return self._session.read_only

    @property
    def now(self) -> datetime:
        """The time by this memory's clock."""
        return to_datetime(self._session.environment.clock())

    @property
    def timezone(self) -> tzinfo:
        """The users' time zone: the one given to `open` or in the settings, or else the clock's."""
        return self._session.environment.zone()

    @property
    def limited(self) -> bool:
        """Whether this handle came from `as_user` or `shared_only`, and so may not see all users' chats."""
        return self._user is not None

    def path(self) -> str:
        """Where the store is, with no password."""
        self._session.require_open()
        return self._session.store.location

    def config_warnings(self) -> list[str]:
        """A message for each unknown key in the settings."""
        self._session.require_open()
        return list(self._session.environment.warnings)

    def generation(self) -> int:
        """A number that grows with every write."""
        return read.generation(self._session)

    def was_done(self, request_id: str) -> bool:
        """Whether a write with this *request_id* has been stored."""
        return self._session.was_done(request(checks.name(request_id, "request_id")))

    def refresh(self) -> bool:
        """Move a pinned handle to the newest generation. Return whether there was a newer one."""
        return self._session.refresh()

    def close(self) -> None:
        """Release the store. Closing twice is harmless."""
        self._session.close()

    def __enter__(self) -> Self:
        self._session.require_open()
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Memory {self.name!r} in {self._session.store.location}>"
