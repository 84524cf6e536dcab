import asyncio

from heedful_contrib.tools import tools


def test_in_an_agents_own_loop(workspace):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    from heedful_contrib.stacks.pydantic_ai import HeedfulCapability

    script = [TextPart("I live in Oslo."), ToolCallPart("remember", {"text": "plays chess"})]
    script += [TextPart("No nuts."), TextPart("Hello.")]
    instructions = []

    def model(messages, info):
        instructions.append(info.instructions)
        return ModelResponse([script.pop(0)])

    kim = workspace.for_user("kim")
    agent = Agent(
        FunctionModel(model),
        instructions="Be brief.",
        tools=tools(kim, user="kim"),
        capabilities=[HeedfulCapability(workspace)],
    )
    first = asyncio.run(agent.run("I'm allergic to peanuts.", user_id="kim"))
    asyncio.run(agent.run(["What should I eat?"], user_id="kim", message_history=first.all_messages()))
    asyncio.run(agent.run("What should I eat?", user_id="bob"))

    assert ["peanuts" in each for each in instructions] == [False, True, True, False]
    assert all(each.startswith("Be brief.") for each in instructions)
    allergy, chess = kim.facts(entity="kim")
    assert "peanuts" in allergy.text and chess.text == "plays chess"
    assert allergy.source.actor == "kim" and len(kim.facts()) == 2
