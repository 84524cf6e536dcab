import asyncio
import json

NOTES = "/memories/people/dana.md"
SCRIPT = [
    ({"command": "view", "path": "/memories"}, "The files in /memories:"),
    ({"command": "create", "path": NOTES, "file_text": ""}, "Created"),
    ({"command": "insert", "path": NOTES, "insert_line": 0, "insert_text": "lives in Porto\n"}, "Edited"),
    ({"command": "insert", "path": NOTES, "insert_line": 1, "insert_text": "likes figs"}, "Edited"),
    ({"command": "str_replace", "path": NOTES, "old_str": "Porto", "new_str": "Berlin"}, "Edited"),
    ({"command": "view", "path": NOTES, "view_range": [2, 2]}, ":\n     2\tlikes figs"),
    ({"command": "rename", "old_path": "/memories/people", "new_path": "/memories/family"}, "Renamed"),
    ({"command": "view", "path": "/memories/"}, ":\n27B\t/memories/family/dana.md"),
    ({"command": "create", "path": "/memories/todo", "file_text": "call Dana"}, "Created"),
    ({"command": "delete", "path": "/memories/todo"}, "Deleted"),
]
MISTAKES = [
    ({"command": "view", "path": NOTES}, "does not exist"),
    ({"command": "view", "path": "/memories/todo"}, "does not exist"),
    ({"command": "create", "path": "/memories/../notes", "file_text": "x"}, "inside /memories"),
    ({"command": "create", "path": "/memories/family", "file_text": "x"}, "is taken"),
    ({"command": "create", "path": "/memories/big", "file_text": "x" * 40_000}, "32 KiB"),
    (
        {"command": "str_replace", "path": "/memories/family/dana.md", "old_str": "i", "new_str": ""},
        "5 times",
    ),
    (
        {"command": "insert", "path": "/memories/family/dana.md", "insert_line": 3, "insert_text": ""},
        "0 to 2",
    ),
    ({"command": "delete", "path": "/memories"}, "cannot be deleted"),
]


def scripted(commands, results):
    """The Messages API in this process. Its model sends *commands* in turn. *results* gets the replies."""
    import httpx2

    def answer(request):
        body = json.loads(request.content)
        assert body["tools"] == [{"type": "memory_20250818", "name": "memory"}]
        results.extend(body["messages"][-1]["content"] if len(body["messages"]) > 1 else [])
        calls = [
            {"type": "tool_use", "id": f"call{len(results)}", "name": "memory", "input": command}
            for command in commands[len(results) :][:1]
        ]
        reply = {"id": "m", "type": "message", "role": "assistant", "model": "scripted"}
        reply["usage"] = {"input_tokens": 1, "output_tokens": 1}
        reply["stop_reason"] = "tool_use" if calls else "end_turn"
        return httpx2.Response(200, json=reply | {"content": calls or [{"type": "text", "text": "Done."}]})

    return httpx2.MockTransport(answer)


def test_in_the_tool_runners_own_loop(mem):
    import anthropic
    import httpx2

    from heedful_contrib.stacks.anthropic import AsyncHeedfulMemoryTool, HeedfulMemoryTool

    request = {"model": "scripted", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}
    request["thread"] = False  # The scripted server holds no conversation between requests.
    local = {"api_key": "none", "base_url": "http://scripted.invalid"}
    tool, results = HeedfulMemoryTool(mem, user="kim"), []
    transport = scripted([command for command, _ in SCRIPT + MISTAKES], results)
    with anthropic.Anthropic(**local, http_client=httpx2.Client(transport=transport)) as client:
        client.beta.messages.tool_runner(**request, tools=[tool]).until_done()
    for result, step in zip(results, SCRIPT + MISTAKES, strict=True):
        assert step[1] in result["content"] and result.get("is_error", False) == (step in MISTAKES), result

    versions = tool.history("/memories/family/dana.md")
    assert [each.text for each in versions[1:4]] == [
        "lives in Porto\n",
        "lives in Porto\nlikes figs\n",
        "lives in Berlin\nlikes figs\n",
    ]
    assert tool.history(NOTES) == versions and tool.history("/memories/todo")[0].valid_to
    assert "Berlin" in mem.recall("who likes figs?").rendered

    async def listing(user):
        transport = scripted([SCRIPT[0][0]], results := [])
        async with anthropic.AsyncAnthropic(
            **local, http_client=httpx2.AsyncClient(transport=transport)
        ) as client:
            tools = [AsyncHeedfulMemoryTool(mem, user=user)]
            await client.beta.messages.tool_runner(**request, tools=tools).until_done()
        return results[0]["content"]

    assert ["dana.md" in asyncio.run(listing(user)) for user in ("kim", "bob", None)] == [True, False, False]
    tool.clear_all_memory()
    assert not mem.facts(closed=True)
