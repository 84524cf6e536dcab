"""What each page shows."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import heedful
from heedful_contrib.ui import clocks, graph
from heedful_contrib.ui.visit import Visit

Context = dict[str, Any]
View = Callable[[Visit], Context]

_RECENT_OUTCOMES = 5000
_HITS = 25


def inbox(visit: Visit) -> Context:
    waiting, query, policy = visit.memory.inbox(visit.user), visit.text("q"), visit.memory.policy()
    shown = [each for each in waiting if _contains(f"{each.text} {each.entity or ''}", query)]
    return {
        "page": visit.page(shown, 20),
        "waiting": len(waiting),
        "q": query,
        "policy": policy,
        "pending": visit.memory.stats().pending,
    }


def suppressed(visit: Visit) -> Context:
    outcomes = visit.memory.outcomes(visit.user, limit=_RECENT_OUTCOMES)
    stopped = [(each.reason or each.status, each) for each in outcomes if each.status != "noteworthy"]
    gate = visit.text("gate")
    return {
        "page": visit.page([each for reason, each in stopped if gate in ("", reason)], 30),
        "gates": Counter(reason for reason, _ in stopped).most_common(),
        "gate": gate,
    }


def dismissals(visit: Visit) -> Context:
    return {"page": visit.page(visit.memory.dismissals(visit.user)[::-1], 30)}


def jobs(visit: Visit) -> Context:
    return {"page": visit.page(visit.memory.jobs()[::-1], 30)}


def policy(visit: Visit) -> Context:
    in_force = visit.memory.policy()
    return {"policy": in_force, "signals": dict.fromkeys((*heedful.SIGNALS, *in_force.disabled_signals))}


def search(visit: Visit) -> Context:
    asked: Context = {"valid_at": visit.time("valid_at"), "known_at": visit.time("known_at")}
    asked["closed"] = bool(visit.optional("closed"))
    found = visit.memory.recall(visit.text("q"), k=_HITS, token_budget=None, explain=True, **asked)
    return {"found": found, "q": visit.text("q"), **asked}


def entities(visit: Visit) -> Context:
    names = [name for name in visit.memory.entities() if _contains(name, visit.text("q"))]
    return {"page": visit.page(names, 120), "q": visit.text("q")}


def entity(visit: Visit) -> Context:
    name, valid_at, known_at = visit.text("name"), visit.time("valid_at"), visit.time("known_at")
    history = clocks.history(visit.memory, name, valid_at, known_at)
    edges = visit.memory.edges(entity=name, valid_at=valid_at, known_at=known_at)
    name = next((row.fact.entity for row in history.rows), None) or graph.spelling(name, edges)
    return {
        "name": name,
        "history": history,
        "page": visit.page(history.rows, 40),
        "edges": edges,
        "graph": graph.around(name, edges),
        "valid_at": valid_at,
        "known_at": known_at,
    }


def _contains(text: str, part: str) -> bool:
    return part.strip().casefold() in text.casefold()


VIEWS: dict[str, View] = {
    view.__name__: view for view in (inbox, suppressed, dismissals, jobs, policy, search, entities, entity)
}
