"""Pins all that programs may rely on. After adding to it, run: python -m tests.test_surface

That only appends to surface.txt. A line that no longer holds is a break of a released promise.
"""

import inspect
from importlib import import_module
from pathlib import Path
from typing import get_args

import click
import msgspec

import heedful
from heedful import errors, hooks, ports, settings
from heedful_contrib.cli.root import command
from heedful_contrib.mcp.tools import offered
from heedful_contrib.serve.routes import ROUTES

PINNED = Path(__file__).with_name("surface.txt")
CONTRIB = (
    "mcp ui langgraph serve tools stacks.anthropic stacks.langchain stacks.openai_agents stacks.pydantic_ai"
)
PACKAGES = ["heedful", "heedful_conformance", *(f"heedful_contrib.{name}" for name in CONTRIB.split())]


def parameters(name, function):
    """A line for each, so that a new keyword adds a line and changes none."""
    yield f"{name}()"
    given = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for number, each in enumerate(given):
        place = number if each.kind <= each.POSITIONAL_OR_KEYWORD else each.kind.name.lower()
        yield f"{name}({place}: {each.name}{'' if each.default is each.empty else f'={each.default!r}'})"


def members(name, value):
    yield name
    if inspect.isfunction(value):
        yield from parameters(name, value)
    elif inspect.isclass(value) and issubclass(value, msgspec.Struct):
        yield from (f"{name}.{field}" for field in value.__struct_fields__)
    elif inspect.isclass(value) and not name.endswith(("Suite", "AsyncMemory", "AsyncWorkspace")):
        for member, inner in inspect.getmembers(value):
            ours = str(getattr(inner, "__module__", "")).startswith("heedful")
            if (
                member == "__init__"
                and ours
                and value is not heedful.Memory
                and value is not heedful.Remembered
            ):
                yield from parameters(name, inner)
            elif ".stacks." in name:  # Their other members are the framework's, and follow its versions.
                continue
            elif member[0] != "_" and (ours or isinstance(inner, property) or member in vars(value)):
                yield from members(f"{name}.{member}", inner)


def flags(name, verb):
    yield name
    arguments = [each for each in verb.params if isinstance(each, click.Argument)]
    yield from (f"{name} <{number}: {each.name}>" for number, each in enumerate(arguments))
    options = [each for each in verb.params if isinstance(each, click.Option)]
    yield from (f"{name} {flag}" for each in options for flag in each.opts + each.secondary_opts)
    if isinstance(verb, click.Group):
        context = click.Context(verb)
        for inner in verb.list_commands(context):
            yield from flags(f"{name} {inner}", verb.get_command(context, inner))


def surface():
    for package in map(import_module, PACKAGES):
        for name in set(package.__all__) - set(vars(ports)):
            yield from members(f"{package.__name__}.{name}", getattr(package, name))
    yield from (f"heedful.{name}" for name in heedful.__all__)
    for module in ports, hooks, settings:
        for name, value in vars(module).items():
            if inspect.isclass(value) and value.__module__ == module.__name__:
                yield from members(f"{module.__name__}.{name}", value)
    yield from (f"error {code}" for code in get_args(errors.ErrorCode))
    yield from (f"signal {signal}" for signal in heedful.SIGNALS)
    yield from flags("$ heedful", command)
    for tool in offered(True, False, False):
        yield from (f"mcp {tool.verb}({field})" for field in tool.__struct_fields__)
    for route in ROUTES:
        yield f"http {route.method} {route.path}"
        yield from (
            f"http {route.method} {route.path} ({field})" for field in route.request.__struct_fields__
        )


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines())


def test_nothing_public_has_gone_or_changed():
    assert pinned() - set(surface()) == set()


def test_nothing_became_public_unnoticed():
    assert set(surface()) - pinned() == set()


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | set(surface()))), encoding="utf-8")
