"""The client for asyncio."""

import asyncio
import contextlib
import functools
import inspect
import os
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from typing import Any, ParamSpec, Protocol, TypeVar, cast, overload

from ._connection import Connection, Message, StrPath, result_of, text_of
from ._guard import named_arguments, require_done, require_no_generator, require_still_in, with_notice
from ._types import Answer, Authorization, Decision, Diff, Ended, Finished, Level, Mode, Question, Step, Undone

P = ParamSpec("P")
R = TypeVar("R")
Ask = Callable[[Question], Answer | Awaitable[Answer]]


class Decorator(Protocol):
    @overload
    def __call__(self, function: Callable[P, Awaitable[R]], /) -> Callable[P, Coroutine[Any, Any, R | str]]: ...
    @overload
    def __call__(self, function: Callable[P, R], /) -> Callable[P, Coroutine[Any, Any, R | str]]: ...


class AsyncGate:
    """`Gate`, with each method a coroutine. `ask` may be one too, and is cancelled when its question runs out."""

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

    async def __aenter__(self) -> "AsyncGate":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the session, and stops what still runs."""
        await asyncio.to_thread(self._connection.close)

    def guard(self, level: Level, *, name: str | None = None) -> Decorator:
        """Decorates a tool of your own, async or not. If a call is refused, the refusal is its result."""

        def decorate(function: Callable[P, Any]) -> Callable[P, Coroutine[Any, Any, Any]]:
            require_no_generator(function)
            tool = name or function.__name__

            @functools.wraps(function)
            async def guarded(*args: P.args, **kwargs: P.kwargs) -> Any:
                named, cwd = named_arguments(function, args, kwargs), os.getcwd()
                outcome = await self.authorize(tool, named, level=level, cwd=cwd)
                if outcome["permit"] is None:
                    return str(outcome["refusal"])
                try:
                    require_still_in(cwd)
                    given = function(*args, **kwargs)
                    result = await given if inspect.isawaitable(given) else given
                    require_done(result)
                except BaseException:
                    await self.finish(outcome["permit"], status=1)
                    raise
                return with_notice(result, await self.finish(outcome["permit"]))

            return guarded

        return decorate

    async def shell(self, command: str, *, timeout: float | None = None, ask: Ask | None = None) -> str:
        """A ready tool: runs bash text, confined and recorded, and gives its output or the refusal."""
        outcome = await self.authorize("shell", {"command": command}, ask=ask)
        if outcome["permit"] is None:
            return str(outcome["refusal"])
        return text_of(await self.run(outcome["permit"], timeout=timeout))

    async def check(
        self, tool: str, args: Mapping[str, object], *, level: Level | None = None, cwd: StrPath | None = None
    ) -> Decision:
        """Says what would happen, with no side effect."""
        return cast(Decision, await self._request("check", self._connection.call(tool, args, level, cwd)))

    async def authorize(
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
        return cast(Authorization, await self._request("authorize", params, ask))

    async def run(self, permit: int, *, timeout: float | None = None, max_bytes: int | None = None) -> Finished:
        """Runs a permitted shell call in the sandbox. Cancelling the task stops it."""
        return cast(
            Finished, await self._request("run", {"permit": permit, "timeout": timeout, "max_bytes": max_bytes})
        )

    async def finish(self, permit: int, *, status: int = 0) -> Ended:
        """Closes the step of a call that you ran yourself."""
        return cast(Ended, await self._request("finish", {"permit": permit, "status": status}))

    async def begin_turn(self, prompt: str) -> str | None:
        """Groups the steps that follow. `diff` and `undo` take the id that it gives."""
        return cast(
            str | None, await self._request("begin_turn", {"session": self._connection.session, "prompt": prompt})
        )

    async def steps(self) -> list[Step]:
        """What calls have changed in this workspace, the latest first."""
        return cast(list[Step], await self._request("steps", {}))

    async def diff(self, step: str | None = None, *, paths: Sequence[StrPath] = ()) -> Diff:
        """What a step or a turn changed; by default this session's latest step."""
        return cast(Diff, await self._request("diff", self._connection.step(step, paths)))

    async def undo(
        self, step: str | None = None, *, paths: Sequence[StrPath] = (), dry_run: bool = False, force: bool = False
    ) -> Undone:
        """Takes a step or a turn back, and keeps later edits; by default this session's latest step."""
        return cast(
            Undone,
            await self._request("undo", {**self._connection.step(step, paths), "dry_run": dry_run, "force": force}),
        )

    async def _request(self, method: str, params: Message, ask: Ask | None = None) -> Any:
        loop = asyncio.get_running_loop()
        reply: asyncio.Future[Message] = loop.create_future()
        dialogs: list[asyncio.Task[None]] = []

        def receive(message: Message) -> None:
            if "method" in message:
                dialogs.append(loop.create_task(self._put(message, None if reply.done() else ask, reply)))
            elif not reply.done():
                reply.set_result(message)
            elif method == "authorize" and (permit := message.get("result", {}).get("permit")):
                # Its caller was cancelled, and nobody else would close the step.
                self._connection.notify("finish", {"permit": permit})

        def deliver(message: Message) -> None:
            with contextlib.suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(receive, message)

        request = self._connection.request(method, params, deliver)
        try:
            return result_of(await reply)
        except asyncio.CancelledError:
            self._connection.notify("cancel", {"request": request})
            raise
        finally:
            for dialog in dialogs:
                dialog.cancel()

    async def _put(self, question: Message, ask: Ask | None, reply: asyncio.Future[Message]) -> None:
        answer: Answer = False
        try:
            given = ask(question["params"]) if ask else False
            answer = await given if inspect.isawaitable(given) else given
        except Exception as error:
            if not reply.done():
                reply.set_exception(error)
        finally:
            self._connection.answer(question, answer)
