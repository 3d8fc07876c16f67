"""The objects of the protocol. They may gain keys."""

from typing import Literal, TypedDict

Level = Literal["read", "write", "destructive"]
Mode = Literal["safe", "plan", "cautious", "auto", "skip-approvals", "autopilot", "yolo"]
Verdict = Literal["allow", "ask", "deny"]


class No(TypedDict):
    no: str
    """Words for the model."""


Answer = bool | Literal["once", "session", "always", "disposable", "nobody"] | No
"""`True` is "once". With "nobody", the refusal carries an id for `askfirst approve`."""


class Decision(TypedDict):
    verdict: Verdict
    level: Level
    step: str
    reason: str


class Offer(TypedDict):
    answer: Literal["session", "always", "disposable"]
    stores: list[str]


class Question(TypedDict):
    """Its text is escaped and masked, and so safe to print."""

    tool: str
    level: Level
    directory: str
    text: str
    reasons: list[str]
    stakes: str | None
    offers: list[Offer]
    timeout: float


class Authorization(TypedDict):
    """Either a permit, or a refusal to give the model as the tool's result."""

    permit: int | None
    refusal: str | None
    ticket: str | None
    decision: Decision


class Finished(TypedDict):
    code: int
    stopped: bool
    output: str
    notes: list[str]
    warning: str | None


class Ended(TypedDict):
    step: str | None
    notice: str | None
    warning: str | None


class Changed(TypedDict):
    path: str
    how: Literal["added", "modified", "deleted"]


class Step(TypedDict):
    id: str
    time: str
    label: str
    session: str | None
    changes: list[Changed]


class Hunk(TypedDict):
    header: str
    lines: list[str]


class FileDiff(Changed):
    binary: bool
    withheld: bool
    hunks: list[Hunk]


class Diff(TypedDict):
    checkpoint: Step
    files: list[FileDiff]


class Change(TypedDict):
    action: str
    path: str


class Undone(TypedDict):
    checkpoint: Step
    changes: list[Change]
    missed: list[str]
    conflicts: list[str]
    notes: list[str]
