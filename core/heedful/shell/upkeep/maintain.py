"""The steps of `maintain`. Each can be interrupted, and anyone can finish it later."""

from collections.abc import Callable

from heedful.errors import HeedfulError
from heedful.facts import embedding
from heedful.facts.encodings import encoded_events
from heedful.facts.knowledge import Knowledge
from heedful.facts.vectors import Space
from heedful.log.events import Erased, Event
from heedful.notice.intake import repeats
from heedful.ports import Vector
from heedful.shell.sync import ram
from heedful.shell.sync.session import Session
from heedful.shell.verbs import encoding
from heedful.state import State
from heedful.text import caches
from heedful.upkeep import sweep
from heedful.upkeep.values import Maintained, Mode, Progress

_CHUNK = 256
_MANY = 10_000
_ENCODED_A_RUN = 1024  # That takes a few seconds.


def run(session: Session, mode: Mode, progress: Progress, *, only_text: bool = False) -> Maintained:
    # Erasure comes first, so that a failing embedder cannot hold it up.
    erased, removed = _erase(session, only_text=only_text)
    embedded = 0
    if mode == "reembed":
        embedded = _reembed(session, progress)
        erased += _erase(session)[0]
    elif mode in ("auto", "full") and session.environment.embedding.enabled:
        embedded = _fill_in(session, progress)
    if mode in ("auto", "encode", "full"):
        _encode(session, progress, everything=mode == "encode")
    if mode in ("reindex-text", "full"):
        session.read(lambda state, _: _reindex_text(state.knowledge))
    if mode in ("optimize-vectors", "full"):
        session.read(lambda state, _: _optimize_vectors(state.knowledge))
    # Erasing text is part of some other call, which should not wait for a snapshot that saves no time.
    if not (only_text and session.shared.is_small):
        session.shared.checkpoint_if_new(indexes_changed=mode in ("reindex-text", "optimize-vectors", "full"))
    if erased or removed:
        caches.clear_all()
    if erased + removed > _MANY:
        ram.give_back()
    return Maintained(erased=erased, removed=removed, embedded=embedded)


def _erase(session: Session, *, only_text: bool = False) -> tuple[int, int]:
    session.shared.erased_at = session.environment.clock()
    session.write(lambda state, now: (sweep.forget_expired(state, now), None))
    while session.write(lambda state, now: (events := repeats.merged(state.tables, now), bool(events))):
        pass
    session.write(lambda state, now: (sweep.sweep(state, now, only_text=only_text), None))
    log_id, (through, erasure) = session.read(
        lambda state, _: (session.replica.mark.log_id, sweep.ordered(state))
    )
    if through and log_id:
        session.store.erase(session.name, log_id, erasure.payloads, erasure.entries)
        session.write(
            lambda state, _: ([Event(Erased(through))] if through in state.ledger.ordered else [], None)
        )
    return len(erasure.payloads), len(erasure.entries)


def _reindex_text(knowledge: Knowledge) -> None:
    index = knowledge.build_text_index()
    index.optimize()
    knowledge.text_index = index


def _optimize_vectors(knowledge: Knowledge) -> None:
    for space in knowledge.spaces:
        space.index.optimize()


def _encode(session: Session, progress: Progress, *, everything: bool) -> None:
    """Store encodings for rows that lack one. Unasked, a memory that is only searched by words is spared."""

    def lacking(state: State, _: int) -> list[int]:
        encodings = state.knowledge.encodings
        return encodings.lacking(None if everything else _ENCODED_A_RUN if encodings.in_use else 0)

    def chunk(ids: list[int]) -> None:
        texts = session.read(lambda state, _: state.knowledge.encodings.texts(ids))
        made = encoding.encode(session, texts.values())

        def store(state: State, _: int) -> tuple[list[Event], None]:
            encodings = state.knowledge.encodings
            still = (each for each in encodings.texts(ids).items() if each[0] not in encodings.stored)
            return list(encoded_events((id, made[text]) for id, text in still if text in made)), None

        session.write(store)

    ids = session.read(lacking)
    for start in range(0, len(ids), _CHUNK):
        chunk(ids[start : start + _CHUNK])
        if everything:
            progress(min(start + _CHUNK, len(ids)), len(ids))


def _fill_in(session: Session, progress: Progress) -> int:
    embedder = session.environment.embedding
    dim = session.read(lambda state, _: embedding.required_dim(state.knowledge, embedder.model))

    def store(knowledge: Knowledge, vectors: dict[int, Vector]) -> list[Event]:
        return embedding.attach(
            knowledge, embedder.model, embedding.still_lacking(knowledge, knowledge.space, vectors)
        )

    return _embed(
        session,
        lambda knowledge: knowledge.space,
        lambda texts: embedder.attempt(texts, dim),
        store,
        progress,
    )


def _reembed(session: Session, progress: Progress) -> int:
    embedder = session.environment.embedding
    name = embedder.model.name
    if name is None:
        raise HeedfulError(
            "config", "re-embedding needs an embedder; set [embedder].kind, or pass one to open"
        )
    dim = len(embedder.embed(["What length are your vectors?"], None)[0].codes)
    number = session.write(lambda state, _: embedding.stage(state.knowledge, name, dim))

    def space(knowledge: Knowledge) -> Space:
        return embedding.staged(knowledge, number)

    def switch(state: State, _: int) -> tuple[list[Event], bool]:
        full = not embedding.lacking(state.knowledge, space(state.knowledge), 1)
        return embedding.switch(space(state.knowledge)) if full else [], full

    done = 0
    while not session.write(switch):
        done += _embed(
            session,
            space,
            lambda texts: embedder.embed(texts, dim),
            lambda knowledge, vectors: embedding.fill(knowledge, space(knowledge), vectors),
            progress,
        )
    return done


def _embed(
    session: Session,
    space: Callable[[Knowledge], Space | None],
    embed: Callable[[list[str]], list[Vector] | None],
    store: Callable[[Knowledge, dict[int, Vector]], list[Event]],
    progress: Progress,
) -> int:
    """Give a vector to each fact that now lacks one in *space*, a commit a chunk."""

    def chunk(ids: list[int]) -> int | None:
        texts = session.read(lambda state, _: embedding.texts(state.knowledge, ids))
        made = embed(list(texts.values())) if texts else []
        if made is None:
            return None
        vectors = dict(zip(texts, made, strict=True))
        session.write(lambda state, _: (store(state.knowledge, vectors), None))
        return len(vectors)

    lacking = session.read(lambda state, _: embedding.lacking(state.knowledge, space(state.knowledge)))
    done = 0
    for start in range(0, len(lacking), _CHUNK):
        count = chunk(lacking[start : start + _CHUNK])
        if count is None:
            break
        done += count
        progress(min(start + _CHUNK, len(lacking)), len(lacking))
    return done
