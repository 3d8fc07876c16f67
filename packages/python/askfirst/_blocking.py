"""The blocking client."""

import functools
import inspect
import os
import queue
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ParamSpec, TypeVar, cast

from ._connection import Connection, Message, StrPath, result_of, text_of
from ._guard import named_arguments, require_done, require_no_generator, require_still_in, with_notice
from ._types import Answer, Authorization, Decision, Diff, Ended, Finished, Level, Mode, Question, Step, Undone

P = ParamSpec("P")
R = TypeVar("R")
Ask = Callable[[Question], Answer]


class Gate:
    """One session of an agent. Threads may share it.

    `ask` is your own dialog, and runs in the thread that made the call. Without one, the terminal asks, and then the
    desk. `flags` are those of `askfirst serve`.
    """

    def __init__(
        self,
        name: str = "python",
        *,
        ask: Ask | None = None,
        cwd: StrPath | None = None,
        session: str | None = None,
        mode: Mode | None = None,
        flags: Sequence[str] = (),
        binary: StrPath | None = None,
    ) -> None:
        self._ask = ask
        self._connection = Connection(name, cwd, session, mode, flags, binary)

    def __enter__(self) -> "Gate":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the session, and stops what still runs."""
        self._connection.close()

    def guard(self, level: Level, *, name: str | None = None) -> Callable[[Callable[P, R]], Callable[P, R | str]]:
        """Decorates a tool of your own. If a call is refused, the refusal is its result."""

        def decorate(function: Callable[P, R]) -> Callable[P, R | str]:
            if inspect.iscoroutinefunction(function):
                raise TypeError("guard an async function with AsyncGate")
            require_no_generator(function)
            tool = name or function.__name__

            @functools.wraps(function)
            def guarded(*args: P.args, **kwargs: P.kwargs) -> R | str:
                named, cwd = named_arguments(function, args, kwargs), os.getcwd()
                outcome = self.authorize(tool, named, level=level, cwd=cwd)
                if outcome["permit"] is None:
                    return str(outcome["refusal"])
                try:
                    require_still_in(cwd)
                    result = function(*args, **kwargs)
                    require_done(result)
                except BaseException:
                    self.finish(outcome["permit"], status=1)
                    raise
                return cast(R, with_notice(result, self.finish(outcome["permit"])))

            return guarded

        return decorate

    def shell(self, command: str, *, timeout: float | None = None, ask: Ask | None = None) -> str:
        """A ready tool: runs bash text, confined and recorded, and gives its output or the refusal."""
        outcome = self.authorize("shell", {"command": command}, ask=ask)
        if outcome["permit"] is None:
            return str(outcome["refusal"])
        return text_of(self.run(outcome["permit"], timeout=timeout))

    def check(
        self, tool: str, args: Mapping[str, object], *, level: Level | None = None, cwd: StrPath | None = None
    ) -> Decision:
        """Says what would happen, with no side effect."""
        return cast(Decision, self._request("check", self._connection.call(tool, args, level, cwd)))

    def authorize(
        self,
        tool: str,
        args: Mapping[str, object],
        *,
        level: Level | None = None,
        cwd: StrPath | None = None,
        ask: Ask | None = None,
    ) -> Authorization:
        """Decides, asks, saves and logs. Hand the permit to `run`, or do the work yourself and then `finish` it."""
        ask = ask or self._ask
        params = {**self._connection.call(tool, args, level, cwd), "ask": ["client"] if ask else None}
        return cast(Authorization, self._request("authorize", params, ask))

    def run(self, permit: int, *, timeout: float | None = None, max_bytes: int | None = None) -> Finished:
        """Runs a permitted shell call in the sandbox. An interrupt stops it."""
        return cast(Finished, self._request("run", {"permit": permit, "timeout": timeout, "max_bytes": max_bytes}))

    def finish(self, permit: int, *, status: int = 0) -> Ended:
        """Closes the step of a call that you ran yourself."""
        return cast(Ended, self._request("finish", {"permit": permit, "status": status}))

    def begin_turn(self, prompt: str) -> str | None:
        """Groups the steps that follow. `diff` and `undo` take the id that it gives."""
        return cast(str | None, self._request("begin_turn", {"session": self._connection.session, "prompt": prompt}))

    def steps(self) -> list[Step]:
        """What calls have changed in this workspace, the latest first."""
        return cast(list[Step], self._request("steps", {}))

    def diff(self, step: str | None = None, *, paths: Sequence[StrPath] = ()) -> Diff:
        """What a step or a turn changed; by default this session's latest step."""
        return cast(Diff, self._request("diff", self._connection.step(step, paths)))

    def undo(
        self, step: str | None = None, *, paths: Sequence[StrPath] = (), dry_run: bool = False, force: bool = False
    ) -> Undone:
        """Takes a step or a turn back, and keeps later edits; by default this session's latest step."""
        return cast(
            Undone, self._request("undo", {**self._connection.step(step, paths), "dry_run": dry_run, "force": force})
        )

    def _request(self, method: str, params: Message, ask: Ask | None = None) -> Any:
        inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()
        request = self._connection.request(method, params, inbox.put)
        try:
            while "method" in (message := inbox.get()):
                answer: Answer = False
                try:
                    answer = ask(message["params"]) if ask else False
                finally:
                    self._connection.answer(message, answer)
        except BaseException:
            self._connection.notify("cancel", {"request": request})
            raise
        return result_of(message)
