"""The contestants. Their handles share the verbs that are timed, so these say only how they differ."""

from pathlib import Path

import plugmem

import heedful
from tests.support import postgres

OURS, THEIRS = "sqlite", "plugmem"
_SUM = {"recall": {"fusion": "sum"}}  # It does what plugmem does: words, graph and time.


class Heedful:
    def __init__(self, name, folder, server=None):
        self.name, self.folder, self._server = name, Path(folder), server
        self.folder.mkdir(parents=True)
        if name == "postgres":
            self.url = postgres.new_database(server)
        else:
            self.url = f"{name}://{self.folder / 'memory'}"
        self.script = f"import heedful; memory = heedful.open({self.url!r}, config={_SUM!r})"

    def open(self, *, durable=True, dim=None, fusion="sum", **options):
        config = {
            "recall": {"fusion": fusion},
            "database": {"fsync": "each_op" if durable else "on_snapshot"},
        }
        return heedful.open(self.url, config=config, **options)

    def vector(self, row):
        return row

    def index_vectors(self, memory, count):
        """There is nothing to ask for."""

    def stored_bytes(self):
        if self.name != "postgres":
            return _bytes_in(self.folder)
        sizes = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(postgres.sql(self.url, sizes)[0][0])


class Plugmem:
    name = THEIRS

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self._path = str(self.folder / "memory")
        self._durable = self._settings("durable", 'fsync = "each_op"')
        self._hurried = self._settings(
            "hurried",
            f'fsync = "on_snapshot"\nsnapshot_every_ops = {2**30}\nsnapshot_journal_bytes = {2**30}',
        )
        self.script = (
            f"import plugmem; memory = plugmem.Plugmem.open({self._path!r}, config={self._durable!r})"
        )

    def open(self, *, durable=True, dim=None):
        return plugmem.Plugmem.open(self._path, dim=dim, config=self._durable if durable else self._hurried)

    def vector(self, row):
        return row.tolist()  # It reads a list faster than an array.

    def index_vectors(self, memory, count):
        """Each call adds a few thousand to the graph. With few vectors it builds none, and scans."""
        before, indexed = -1, 0
        while before < indexed < count:
            before, indexed = indexed, memory.maintain("optimize-vectors").hnsw_indexed_after

    def stored_bytes(self):
        return _bytes_in(self.folder)

    def _settings(self, name, lines):
        path = self.folder / f"{name}.toml"
        path.write_text(f"[maintenance]\n{lines}\n")
        return str(path)


def new(name, folder, server=None):
    return Plugmem(folder) if name == THEIRS else Heedful(name, folder, server)


def _bytes_in(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
