"""Search, a durable write and start-up beside the Python peers, on the same English facts and vectors."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks import workload
from tests.benchmarks.speed import timing
from tests.benchmarks.speed.peers import DIM, PEERS, text_of

SIZE = 10_000
_CALLS, _STARTS = 300, 7
_FIRST_ANSWER = """
import numpy, pathlib
from tests.benchmarks.speed.peers import PEERS
vector = numpy.ones({dim}, numpy.float32)
print(len(PEERS[{name!r}](pathlib.Path({folder!r}), lambda text: vector).search({query!r}, 8)), flush=True)
"""


def measure(data, parent):
    """The vectors are made beforehand, so that no contestant is timed on embedding."""
    facts = data.in_english(data.facts + data.more_facts(_CALLS))
    queries = data.english_queries[:_CALLS]
    rows = workload.vectors(len(facts), DIM)
    vectors = {
        text: row for fact, row in zip(facts, rows, strict=True) for text in (fact["text"], text_of(fact))
    }
    vectors |= {query: near for (query, _), near in zip(queries, data.blurred(rows), strict=False)}
    with tempfile.TemporaryDirectory(prefix="heedful-peers-", dir=parent) as root:
        folders = {name: Path(root, name) for name in PEERS}

        def opened():
            return {name: peer(folders[name], vectors.__getitem__) for name, peer in PEERS.items()}

        for folder in folders.values():
            folder.mkdir()
        for peer in opened().values():
            peer.load(facts[:-_CALLS])
            peer.close()
        starts = {name: [] for name in PEERS}
        for query, _ in queries[:_STARTS]:
            for name, folder in folders.items():
                script = _FIRST_ANSWER.format(name=name, folder=str(folder), query=query, dim=DIM)
                starts[name].append(timing.until_first_line(script))
        peers = opened()
        searches = {
            name: [partial(it.search, query, 8) for query, _ in queries] for name, it in peers.items()
        }
        more = list(enumerate(facts))[-_CALLS:]
        writes = {name: [partial(it.write, *each) for each in more] for name, it in peers.items()}
        figures = {
            "peer_search": timing.medians(timing.interleaved(searches, warm=True)),
            "peer_write": timing.medians(timing.interleaved(writes, warm=True)),
            "peer_start": {name: statistics.median(times) for name, times in starts.items()},
        }
        for peer in peers.values():
            peer.close()
    return figures
