"""A coding agent on OpenAI's Agents SDK, whose own approvals put askfirst's questions.

pip install openai-agents; OPENAI_API_KEY=... python openai_agents.py "tidy up this repository"
"""

import asyncio
import sys
from typing import Any

from agents import Agent, RunContextWrapper, Runner, function_tool
from agents.tool_context import ToolContext

from askfirst import AsyncGate


async def main(task: str) -> None:
    async with AsyncGate("openai-agents") as gate:
        reasons: dict[str | None, str] = {}

        async def needs_approval(_: RunContextWrapper[Any], args: dict[str, Any], call_id: str) -> bool:
            decision = await gate.check("shell", args)
            reasons[call_id] = decision["reason"]
            return decision["verdict"] == "ask"

        @function_tool(needs_approval=needs_approval)
        async def shell(context: ToolContext[Any], command: str) -> str:
            """Runs bash text in the repository."""
            # A yes counts only for the call that the user was shown.
            approved = context.is_tool_approved("shell", context.tool_call_id) is True
            return await gate.shell(command, ask=lambda _: approved)

        agent = Agent(name="coder", tools=[shell])
        await gate.begin_turn(task)
        result = await Runner.run(agent, task)
        while result.interruptions:
            state = result.to_state()
            for call in result.interruptions:
                if input(f"{call.arguments!r}\n{reasons[call.call_id]!r}\nRun it? [y/N] ").strip() == "y":
                    state.approve(call)
                else:
                    state.reject(call)
            result = await Runner.run(agent, state)
        print(result.final_output)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
