"""The figures as Markdown tables, each ratio beside its target."""

from tests.benchmarks.speed.engines import OURS, THEIRS

CENTRE, LARGE = 100_000, 1_000_000  # The targets are set at the first size.
GROWTH = 12


def duration(seconds):
    if seconds < 0.001:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def megabytes(count):
    return f"{count / 1e6:.0f} MB"


COMPARED = {
    "text": ("text recall, median", duration, 1.5),
    "text_p99": ("text recall, p99", duration, 1.2),
    "tagged": ("text with a frequent tag", duration, 0.7),
    "entity": ("entity recall, depth 2", duration, None),
    "hybrid": ("text, entity and vector", duration, 1.5),
    "vector_load": ("loading vectors, until recall is that fast", duration, 0.1),
    "load": ("bulk load, durable", duration, 1),
    "remember": ("one durable `remember`, with hints", duration, 2),
    "first_answer": ("a new process to its first answer", duration, 7),
    "resident": ("resident memory", megabytes, 2),
    "disk": ("bytes on disk", megabytes, 1.5),
}
FLOORS = {
    "text_floor": "floor of text recall: the head, the index and 8 facts",
    "tagged_floor": "the same with a frequent tag",
    "commit_floor": "floor of a durable write: a bare SQLite commit",
    "append_floor": "the store's whole append",
}
ALONE = {
    "learned": ("recall by the default ranker", "plugmem with MiniLM", 1),
    "context": ("`context`", "plugmem with MiniLM", 1),
    "after_own": ("recall after our own write", "a quiet recall", 2),
    "after_other": ("recall after another process's write", "a quiet recall", 2),
    "known_at": ("recall with `known_at`", "a plain recall", 2),
    "valid_at": ("recall with `valid_at`", "a plain recall", 2),
    "shell": ("`heedful recall` from the shell", '`python -c "import numpy"`', 3),
    "slowest_write": ("the slowest write, up to an unasked snapshot", "one `checkpoint`", 1),
}


def tables(figures):
    """*figures* holds, by size and row, a cost by contestant or a pair of costs."""
    for size, rows in figures.items():
        yield _beside_plugmem(size, rows)
        yield _against_itself(size, rows)
        if "observe" in rows:
            yield _by_store(size, rows)
        if "peer_search" in rows:
            yield _beside_peers(size, rows)
    if {CENTRE, LARGE} <= figures.keys():
        yield _growth(figures[CENTRE], figures[LARGE])


def _beside_plugmem(size, rows):
    lines = [
        [title, show(rows[row][OURS]), show(rows[row][THEIRS]), *_judged(_ratio(rows[row]), target, size)]
        for row, (title, show, target) in COMPARED.items()
        if row in rows
    ]
    lines += [
        [title, duration(rows[row][OURS]), duration(rows[row][THEIRS]), f"{_ratio(rows[row]):.2f}", ""]
        for row, title in FLOORS.items()
    ]
    found = [f"{rows['found'][name]:.1%}" for name in (OURS, THEIRS)]
    lines.append(["text queries that find their fact", *found, "", ""])
    return _table([f"{size:,} facts", "heedful", "plugmem", "ratio", "target"], lines)


def _against_itself(size, rows):
    lines = []
    for row, (title, other, target) in ALONE.items():
        if row in rows:
            cost, base = rows[row]
            lines.append(
                [title, duration(cost), f"{other}, {duration(base)}", *_judged(cost / base, target, size)]
            )
    return _table([f"{size:,} facts", "cost", "against", "ratio", "target"], lines)


def _by_store(size, rows):
    stores = list(rows["observe"])
    lines = [
        [title, *(show(rows[row][store]) for store in stores)]
        for row, (title, show, _) in COMPARED.items()
        if row in rows
    ]
    for verb in ("observe", "notice", "notice_turns"):
        lines.append(
            [f"messages a second by `{verb}`", *(f"{1 / rows[verb][store]:,.0f}" for store in stores)]
        )
    return _table([f"{size:,} facts", *stores], lines)


def _beside_peers(size, rows):
    columns = [rows[row] for row in ("peer_search", "peer_write", "peer_start")]
    lines = [
        [name, *(f"{duration(costs[name])}, {costs[name] / costs['heedful, sum']:.2f}" for costs in columns)]
        for name in columns[0]
    ]
    return _table([f"{size:,} facts", "search", "durable write", "a new process to its first answer"], lines)


def tradeoff(figures):
    lines = [[name, f"{share:.3f}", duration(seconds)] for name, (share, seconds) in figures.items()]
    return _table(["", "evidence recall@10", "a query"], lines)


def _growth(centre, large):
    lines = [
        [COMPARED[row][0], *_judged(large[row][OURS] / centre[row][OURS], GROWTH, CENTRE)]
        for row in ("load", "resident", "text", "text_p99", "tagged", "entity")
    ]
    return _table([f"{LARGE:,} facts over {CENTRE:,}", "ratio", "target"], lines)


def _ratio(costs):
    return costs[OURS] / costs[THEIRS]


def _judged(ratio, target, size):
    if target is None:
        return f"{ratio:.2f}", ""
    verdict = f"{target:g}: {'met' if ratio <= target else '**missed**'}"
    return f"{ratio:.2f}", verdict if size == CENTRE else f"({target:g})"


def _table(heads, lines):
    return "\n".join("| " + " | ".join(line) + " |" for line in [heads, ["---"] * len(heads), *lines])
