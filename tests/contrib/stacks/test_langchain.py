import asyncio

from heedful_contrib.tools import tools


def test_in_an_agents_own_loop(workspace):
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver

    from heedful_contrib.stacks.langchain import HeedfulMiddleware

    instructions = []

    class Model(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

        def _generate(self, messages, *args, **options):
            instructions.append(messages[0].text)
            return super()._generate(messages, *args, **options)

    call = AIMessage("", tool_calls=[{"name": "remember", "args": {"text": "plays chess"}, "id": "1"}])
    kim = workspace.for_user("kim")
    agent = create_agent(
        Model(messages=iter(["I live in Oslo.", call, "No nuts.", "Hello."])),
        tools(kim, user="kim"),
        system_prompt="Be brief.",
        middleware=[HeedfulMiddleware(workspace, user=lambda runtime: runtime.context["user"])],
        checkpointer=InMemorySaver(),
    )

    def run(invoke, text, user):
        return invoke(
            {"messages": [text]}, {"configurable": {"thread_id": f"{user}-1"}}, context={"user": user}
        )

    first = run(agent.invoke, "I'm allergic to peanuts.", "kim")
    state = asyncio.run(run(agent.ainvoke, "I live in Porto. What should I eat?", "kim"))
    run(agent.invoke, "What should I eat?", "bob")

    assert ["peanuts" in each for each in instructions] == [False, True, True, False]
    assert all(each.startswith("Be brief.") for each in instructions)
    assert sum("peanuts" in message.text for message in state["messages"]) == 1
    allergy, chess, home = kim.facts()
    assert allergy.source.source_id == first["messages"][0].id
    assert chess.text == "plays chess" and "Porto" in home.text
