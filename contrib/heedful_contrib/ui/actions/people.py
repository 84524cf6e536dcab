"""A person's names, their erasure, and their choice to opt out."""

from hashlib import sha256

import heedful
from heedful_contrib import held
from heedful_contrib.ui.actions.done import Done
from heedful_contrib.ui.visit import Visit, blaming


def alias(visit: Visit) -> Done:
    name = visit.text("name")
    with blaming("canonical"):
        visit.memory.alias(name, visit.text("canonical").strip())
    return Done(f"{name} now means {visit.memory.resolve(name)}.")


def unalias(visit: Visit) -> Done:
    visit.memory.unalias(name := visit.text("name"))
    return Done(f"{name} stands alone again.")


def erase(visit: Visit) -> Done:
    name = visit.text("name")
    if visit.text("listed") != fingerprint(visit.memory.held_about(name)):
        raise heedful.HeedfulError("conflict", "the list has changed, so nothing was erased; read it again")
    return Done(f"Erased {held.summary(visit.memory.erase(name))}.")


def opt_out(visit: Visit) -> Done:
    visit.memory.opt_out(visit.text("name"))
    return Done("Nothing that they say will be stored or sent anywhere.")


def opt_in(visit: Visit) -> Done:
    visit.memory.opt_in(visit.text("name"))
    return Done("What they say is noticed again.")


def fingerprint(listed: heedful.Held) -> str:
    """It differs if any item is added or removed, so that no one erases what they were not shown."""
    ids = {kind: [item.id for item in getattr(listed, kind)] for kind in listed.counts if kind != "aliases"}
    return sha256(repr((listed.names, ids)).encode()).hexdigest()[:16]
