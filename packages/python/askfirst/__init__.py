"""A permission gate for an AI agent's tool calls. Every decision is made by the `askfirst serve` that this starts."""

from ._asynchronous import AsyncGate
from ._blocking import Gate
from ._connection import GateError
from ._types import Answer, Authorization, Decision, Diff, Ended, Finished, Level, Mode, Question, Step, Undone

__all__ = [
    "Answer",
    "AsyncGate",
    "Authorization",
    "Decision",
    "Diff",
    "Ended",
    "Finished",
    "Gate",
    "GateError",
    "Level",
    "Mode",
    "Question",
    "Step",
    "Undone",
]
