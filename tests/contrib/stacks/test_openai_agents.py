import asyncio


def test_in_the_runners_own_loop(workspace):
    from agents import Agent, RunConfig, Runner
    from agents.testing import ScriptedModel, assistant_message, function_call

    from heedful_contrib.stacks.openai_agents import HeedfulFilter, function_tools

    model = ScriptedModel(
        [
            [assistant_message("I live in Oslo.")],
            [function_call("remember", {"text": "plays chess", "about": None}, call_id="1")],
            [assistant_message("No nuts.")],
            [assistant_message("Hello.")],
        ]
    )
    kim = workspace.for_user("kim")
    agent = Agent("waiter", instructions="Be brief.", model=model, tools=function_tools(kim, user="kim"))
    remembering = HeedfulFilter(workspace, user=lambda context: context["user"])
    config = RunConfig(call_model_input_filter=remembering, tracing_disabled=True)

    def run(input, user):
        return asyncio.run(Runner.run(agent, input, context={"user": user}, run_config=config))

    first = run("I'm allergic to peanuts.", "kim")
    order = {"role": "user", "content": [{"type": "input_text", "text": "What should I eat?"}]}
    assert run([*first.to_input_list(), order], "kim").final_output == "No nuts."
    run([order], "bob")

    instructions = [call.system_instructions for call in model.calls]
    assert ["peanuts" in each for each in instructions] == [False, True, True, False]
    assert all(each.startswith("Be brief.") for each in instructions)
    allergy, chess = kim.facts()
    assert "peanuts" in allergy.text and (chess.text, chess.entity) == ("plays chess", "kim")
