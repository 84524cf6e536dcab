"""The verbs that keep a memory sound, and copy it."""

from collections.abc import Iterator
from typing import get_args

from heedful import checks
from heedful import stats as counting
from heedful.shell import files
from heedful.shell.sync.session import Session
from heedful.shell.upkeep import dump_files
from heedful.shell.upkeep import load as loading
from heedful.shell.upkeep import maintain as maintenance
from heedful.shell.upkeep import verify as verification
from heedful.upkeep import dump as dumps
from heedful.upkeep.values import Maintained, Mode, Progress, Scrubbed, Stats


def stats(session: Session) -> Stats:
    return session.read(counting.count)


def checkpoint(session: Session) -> None:
    session.require_writable()
    session.shared.checkpoint()


def maintain(session: Session, mode: object, progress: Progress | None) -> Maintained:
    checked: Mode = checks.one_of(mode, "mode", get_args(Mode))
    session.require_writable()
    loading.discard_unfinished(session)
    return maintenance.run(session, checked, progress or (lambda *_: None))


def verify(session: Session) -> None:
    session.require_open()
    verification.verify(session)


def scrub(session: Session, budget: int) -> Iterator[Scrubbed]:
    return verification.scrub(session, checks.whole(budget, "budget", 1))


def dump(session: Session, file: dump_files.File) -> None:
    session.require_open()
    files.require_outside(session.store, file)
    dump_files.write_lines(file, dumps.lines(session.copy_state()))


def load(session: Session, file: dump_files.Source) -> bool:
    session.require_writable()
    return loading.install(session, dumps.read(dump_files.read_lines(file), session.environment.indexing))
