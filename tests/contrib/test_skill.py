import inspect
import re
from importlib.metadata import version
from typing import get_args

import heedful
from heedful.errors import ErrorCode
from heedful_contrib.mcp.tools import offered

CALLS = [
    (verb, re.findall(r"\w+", arguments))
    for verb, arguments in re.findall(r"`(\w+)\((.*?)\)`", heedful.skill())
]
TOOLS = {tool.verb: tool for tool in offered(allow_approve=True, review=False, read_only=False)}


def test_it_teaches_every_tool_and_no_other():
    assert {verb for verb, _ in CALLS} == set(TOOLS)


def test_its_calls_fit_both_the_api_and_the_tools():
    for verb, arguments in CALLS:
        inspect.signature(getattr(heedful.Memory, verb)).bind(None, **dict.fromkeys(arguments))
        assert set(arguments) <= set(TOOLS[verb].__struct_fields__)


def test_every_other_name_in_it_exists():
    fields = {field for tool in TOOLS.values() for field in tool.__struct_fields__}
    known = {"heedful", "similar", *TOOLS, *fields, *heedful.Recall.__struct_fields__, *get_args(ErrorCode)}
    assert set(re.findall(r"`([a-z_]+)`", heedful.skill())) <= known


def test_it_names_the_release_that_it_was_written_for():
    assert heedful.skill_version() == version("heedful")
    assert f'version: "{heedful.skill_version()}"' in heedful.skill()
