"""The arguments that several verbs share. Each arrives under the API's name, and in the API's form."""

from collections.abc import Callable
from typing import Any

import click

from heedful_contrib.times import DATE_ORDERS, localized

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def words(argument: str, *, required: bool = False) -> Decorator:
    """A text that needs no quotes. Verbs that write do not use it, since a stray word would be stored."""
    return click.argument(
        argument,
        nargs=-1,
        required=required,
        callback=lambda _, __, given: " ".join(given) if given else None,
    )


def name(flag: str, help: str) -> Decorator:
    return click.option(flag, metavar="NAME", help=help)


def names(flag: str, argument: str, help: str) -> Decorator:
    """A repeatable option. Its value is None if it is not given, and an empty list if it is given as ''."""
    return click.option(
        flag,
        argument,
        multiple=True,
        metavar="NAME",
        callback=lambda _, __, given: [each for each in given if each] if given else None,
        help=f"{help} Repeatable.",
    )


def time(flag: str, help: str, **more: Any) -> Decorator:
    return click.option(flag, type=localized, metavar="TIME", help=help, **more)


def number(*declarations: str, default: float, help: str) -> Decorator:
    return click.option(*declarations, default=default, metavar="N", show_default=True, help=help)


def fact_number(text: str) -> int:
    """A block shows fact 3 as [f3], so that is taken too."""
    try:
        return int(text.removeprefix("f"))
    except ValueError:
        raise ValueError(f"{text!r} is not a fact's id, such as 3 or f3.") from None


def login() -> str | None:
    import getpass

    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # A container's user may have no name.
        return None


def _numbers(text: str) -> list[float]:
    return [float(each) for each in text.strip().strip("[]").replace(",", " ").split()]


def _metadata(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str] | None:
    if not all("=" in pair for pair in pairs if pair):
        raise click.BadParameter("write each as KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs if pair) if pairs else None


fact_id = click.argument("id", type=fact_number)
request_id = click.option("--request-id", metavar="ID", help="Repeated with this id, it writes nothing more.")
by = click.option("--by", metavar="NAME", default=login, help="Who decides. By default your login name.")
viewer = click.option(
    "--viewer", metavar="NAME", default=login, help="Whose private items show. By default your login name."
)
date_order = click.option(
    "--date-order", type=click.Choice(DATE_ORDERS), help="How to read 3/4/25, if the file does not show it."
)
vector = click.option("--vector", type=_numbers, metavar="X,Y,...", help="Used in place of the embedder's.")
metadata = click.option(
    "--metadata", multiple=True, metavar="KEY=VALUE", callback=_metadata, help="Repeatable."
)
visibility = click.option(
    "--visibility",
    type=click.Choice(["private", "room", "public"]),
    default="room",
    show_default=True,
    help="A private suggestion shows to its actor alone.",
)
ends = together(click.argument("src"), click.argument("rel"), click.argument("dst"))

fact = together(
    click.argument("text"),
    name("--entity", "Who or what it is about."),
    name("--key", "A slot that holds one value for the entity, such as city."),
    name("--thread", "The conversation or document that it is a line of."),
    names("--tag", "tags", "A tag."),
    metadata,
    time("--valid-from", "When it became true."),
    time("--valid-to", "When it stops being true."),
    time("--occurs-at", "When the event that it tells of happened, or will happen."),
    vector,
    request_id,
)

times = together(
    time("--valid-at", "What was true then, by all that is known today."),
    time("--known-at", "By what was known then."),
    time("--as-of", "Recorded by then, and true then."),
    click.option(
        "--recorded-between", type=localized, nargs=2, metavar="START END", help="Recorded in this window."
    ),
    click.option("--closed", is_flag=True, help="Closed revisions too."),
)

activity = together(
    name("--actor", "Who said it."),
    click.option("--source-kind", metavar="NAME", default="message", show_default=True, help="What it is."),
    click.option("--source-id", metavar="ID", help="Delivered again unchanged under this id, it is ignored."),
    name("--event-kind", "What happened to the source, such as edited."),
    visibility,
    time("--at", "When it was said."),
    name("--thread", "The conversation that it is a line of."),
    request_id,
)
