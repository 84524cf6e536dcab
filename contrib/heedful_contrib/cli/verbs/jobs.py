"""The verbs for research jobs, which a host runs."""

from typing import Any

import click

from .. import options, screen, views
from ..app import App, verb


@verb
@click.argument("id", type=int)
@options.by
@options.request_id
def research(app: App, **given: Any) -> None:
    """Record a research job on a suggestion, for a host to run."""
    job = app.writer().research(**given)
    app.show(job, f"Job {job.id} is {job.status}.")


@verb
def jobs(app: App) -> None:
    """List the jobs, oldest first."""
    found = app.reader_or_empty().jobs()
    columns = ("id", "status", "suggestion", "by", "worker", "result", "text")
    app.show(found, lambda _: screen.table(views.picked(found, columns), "No jobs."))


@verb
@options.name("--worker", "Who takes it.")
@options.number("--lease", default=300.0, help="Seconds until another host may take it.")
@options.request_id
def claim_job(app: App, **given: Any) -> None:
    """Take the oldest job that no one holds."""
    app.show(
        app.writer().claim_job(**given),
        lambda job: views.record(job) if job else screen.note("No job is waiting."),
    )


@verb
@click.argument("id", type=int)
@options.name("--worker", "Who holds it.")
@click.option("--result", help="Kept with the job. It is no fact.")
@click.option("--failed", is_flag=True, help="The job did not succeed.")
@options.request_id
def finish_job(app: App, **given: Any) -> None:
    """Close a job."""
    job = app.writer().finish_job(**given)
    app.show(job, f"Job {job.id} is {job.status}.")
