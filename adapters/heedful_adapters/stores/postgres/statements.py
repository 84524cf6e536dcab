"""The SQL on logs, entries and snapshots."""

from heedful.ports import STAMP_BYTES

from .database import LOCK

_PAGE_BYTES = 32 << 20
_LOGS, _ENTRIES, _SNAPSHOTS = (f"{{schema}}.heedful_{table}" for table in ("logs", "entries", "snapshots"))

STAMP = f"""(
    SELECT substring(convert_to(skeleton, 'UTF8') FOR {STAMP_BYTES}) FROM {_ENTRIES}
    WHERE memory = log.memory AND position = log.position
)"""
HEAD = f"SELECT log_id, position, erasures, {STAMP} FROM {_LOGS} log WHERE memory = :memory"
HEADS = f"SELECT memory, log_id, position, erasures FROM {_LOGS} ORDER BY memory"
# The planner must not see the limit: on stale statistics it would sort the whole log for every page.
READ = f"""
    SELECT position, skeleton, payload, vector FROM (
        SELECT *, sum(octet_length(skeleton) + octet_length(payload) + octet_length(vector))
                  OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM {_ENTRIES} WHERE memory = :memory AND position > :after
        ORDER BY position LIMIT (SELECT CAST(:limit AS bigint))
    ) page WHERE coalesce(bytes_before, 0) < {_PAGE_BYTES} ORDER BY position
"""

# One JSON value carries many rows: quick to build, and the same for every driver.
INSERT = f"""
    INSERT INTO {_ENTRIES} (memory, position, skeleton, payload, vector)
    SELECT :memory, CAST(entry ->> 0 AS bigint), entry ->> 1, entry ->> 2, decode(entry ->> 3, 'base64')
    FROM jsonb_array_elements(CAST(:entries AS jsonb)) AS entry
"""
_NEW_HEAD = f"""
    INSERT INTO {_LOGS} (memory, log_id, position) SELECT :memory, :log_id, :last FROM turn
    ON CONFLICT DO NOTHING
"""
_MOVED_HEAD = f"""
    UPDATE {_LOGS} log SET position = :last FROM turn
    WHERE memory = :memory AND log_id = :log_id AND position = :expected
        AND CAST(:stamp AS bytea) IN ('', {STAMP})
"""
# Each takes the lock, moves the head if it is as expected, and only then inserts. It gives no row if not.
CREATE, APPEND = (
    f"""
    WITH turn AS ({LOCK}), moved AS ({move} RETURNING erasures),
        inserted AS ({INSERT} WHERE EXISTS (TABLE moved))
    TABLE moved
    """
    for move in (_NEW_HEAD, _MOVED_HEAD)
)

COUNT_ERASURE = f"""
    UPDATE {_LOGS} SET erasures = erasures + 1 WHERE memory = :memory AND log_id = :log_id RETURNING 1
"""
_AT_POSITIONS = "WHERE memory = :memory AND position = ANY (CAST(:positions AS bigint[]))"
ERASE_PAYLOADS = f"UPDATE {_ENTRIES} SET payload = '', vector = '' {_AT_POSITIONS}"
ERASE_ENTRIES = f"DELETE FROM {_ENTRIES} {_AT_POSITIONS}"

SAVE_PART = f"INSERT INTO {_SNAPSHOTS} VALUES (:memory, :snapshot_id, :part, :data)"
LOAD_PARTS = f"SELECT data FROM {_SNAPSHOTS} WHERE memory = :memory ORDER BY part"
DROP_OTHER_SNAPSHOTS = f"DELETE FROM {_SNAPSHOTS} WHERE memory = :memory AND snapshot_id <> :keep"
DROP_SNAPSHOT = f"DELETE FROM {_SNAPSHOTS} WHERE memory = :memory"
DROP_ENTRIES = f"DELETE FROM {_ENTRIES} WHERE memory = :memory"
DROP_LOG = f"DELETE FROM {_LOGS} WHERE memory = :memory"
