"""The verbs that read facts and edges."""

from typing import Any

import click
from msgspec.structs import asdict

import heedful

from .. import options, screen, views
from ..app import App, verb


def _budget(text: str) -> int | None:
    return None if text.lower() == "none" else int(click.INT(text))


_token_budget = click.option(
    "--token-budget", type=_budget, default="512", metavar="N|none", show_default=True, help="For the block."
)
_explain = click.option("--explain", is_flag=True, help="Show where each fact's score came from.")
_timezone = click.option(
    "--timezone", metavar="ZONE", help="Whose days the query means, such as Europe/Lisbon."
)
_upcoming = click.option("--upcoming", is_flag=True, help="Only facts that have yet to begin.")


@verb
@options.words("query")
@options.names("--entity", "entities", "Where the walk through the graph begins.")
@options.names("--about", "about", "Only this entity's facts.")
@options.names("--tag", "tags", "Only facts with this tag.")
@options.metadata
@_upcoming
@click.option("--turns", is_flag=True, help="Kept turns too, as dated quotations.")
@click.option("--fill", is_flag=True, help="Fill -k with the nearest facts, however weakly they fit.")
@options.number("-k", "--k", default=8, help="The most facts to give.")
@_token_budget
@click.option("--graph-depth", type=int, metavar="N", help="How many edges the walk may cross.")
@options.vector
@_explain
@_timezone
@options.times
def recall(app: App, **given: Any) -> None:
    """Print the block of facts that best answer a query."""
    _show_block(app, app.reader_or_empty().recall(**given), given["explain"])


@verb
@options.words("query")
@options.name("--user", "Whom the block is for, and whom I, my and me mean.")
@options.names("--tag", "tags", "Only facts with this tag.")
@options.metadata
@click.option("--turns/--no-turns", default=True, help="Whether to quote kept turns.")
@options.number("-k", "--k", default=32, help="The most facts that fit the query.")
@_token_budget
@options.vector
@options.time("--valid-at", "What was true then, by all that is known today.")
@options.time("--known-at", "By what was known then.")
@_explain
@_timezone
def context(app: App, **given: Any) -> None:
    """Print a turn's block: the profile, what is coming up, and what fits."""
    _show_block(app, app.reader_or_empty().context(**given), given["explain"])


@verb
@options.fact_id
def get(app: App, id: int) -> None:
    """Show every field of a fact."""
    fact = _fact(app.reader(), id)
    app.show(fact, lambda _: screen.fields(asdict(fact) | {"source": fact.source and asdict(fact.source)}))


@verb
@options.fact_id
def history(app: App, id: int) -> None:
    """List every version of a fact, oldest first."""
    columns = ("id", "valid_from", "valid_to", "recorded_at")
    chain = app.reader().history(id)
    rows = (
        row | {"note": "corrected" if fact.corrected else None, "text": fact.text}
        for fact, row in zip(chain, views.picked(chain, columns), strict=True)
    )
    app.show(chain, lambda _: screen.table(rows, f"There is no fact {id}."))


@verb
@options.fact_id
def tags_of(app: App, id: int) -> None:
    """List a fact's tags."""
    app.show(app.reader().tags_of(id), screen.lines)


@verb
@options.name("--entity", "Only this entity's facts.")
@options.name("--key", "Only facts in this slot.")
@options.name("--thread", "Only this thread's facts.")
@options.names("--tag", "tags", "Only facts with this tag.")
@options.metadata
@_upcoming
@options.times
@click.option("--corrected", is_flag=True, help="Corrected facts too.")
def facts(app: App, **given: Any) -> None:
    """List the facts that match exactly, unranked."""
    app.show(app.reader_or_empty().facts(**given), views.facts)


@verb
@options.name("--entity", "Only edges with this entity at either end.")
@options.times
def edges(app: App, **given: Any) -> None:
    """List the links between entities."""
    columns = ("id", "src", "rel", "dst", "provenance", "valid_from", "valid_to")
    app.show(
        app.reader_or_empty().edges(**given),
        lambda found: screen.table(views.picked(found, columns), "No edges."),
    )


@verb
@click.option("--containing", default="", metavar="TEXT", help="Only names with these letters in them.")
def entities(app: App, containing: str) -> None:
    """List the entities."""
    app.show(app.reader_or_empty().entities(containing), screen.lines)


@verb
def tags(app: App) -> None:
    """List the tags."""
    app.show(app.reader_or_empty().tags(), screen.lines)


@verb
def stats(app: App) -> None:
    """Show the memory in numbers."""
    app.show(app.reader_or_empty().stats(), views.record)


@verb
def generation(app: App) -> None:
    """Print a number that grows with every write."""
    number = app.reader_or_empty().generation()
    app.show(number, str(number))


@verb
@click.argument("request_id")
def was_done(app: App, request_id: str) -> None:
    """Say whether the write with this request id has landed."""
    done = app.reader_or_empty().was_done(request_id)
    app.show(done, "yes" if done else "no")


@verb
@options.number("--after", default=0, help="The last generation that you have seen.")
def changes(app: App, after: int) -> None:
    """List what has happened since a generation."""
    app.show(
        app.reader_or_empty().changes(after), lambda all: screen.table(map(_changed, all), "No changes.")
    )


@verb
def path(app: App) -> None:
    """Print where the store is, with no password."""
    app.show(app.reader().path(), screen.say)


def _fact(memory: heedful.Memory, id: int) -> heedful.Fact:
    fact = memory.get(id)
    if fact is None:
        raise heedful.HeedfulError("not_found", f"there is no fact {id}; it never existed, or was forgotten")
    return fact


def _show_block(app: App, recalled: heedful.Recall, explain: bool) -> None:
    app.show(recalled, views.block)
    if explain and recalled.facts and not app.json:
        screen.say()
        screen.table(map(_explained, recalled.facts), "")


def _explained(hit: heedful.Hit) -> dict[str, object]:
    assert hit.explanation is not None
    sources = [f"{name} #{part.rank} ({part.share:.0%})" for name, part in hit.explanation.sources.items()]
    return {"id": hit.id, "score": hit.score, "sources": sources, "boosts": hit.explanation.boosts}


def _changed(change: heedful.Change) -> dict[str, object]:
    edge = change.edge
    what = f"{edge.src} —{edge.rel}→ {edge.dst}" if edge else change.fact and change.fact.text
    return {
        "generation": change.generation,
        "at": change.at,
        "kind": change.kind,
        "id": change.id,
        "text": what,
    }
