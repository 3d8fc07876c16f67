"""The child process, and what the blocking and the async client share."""

import contextlib
import importlib.metadata
import inspect
import itertools
import json
import logging
import os
import subprocess
import threading
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._types import Answer, Ended, Finished, Level, Mode

Message = dict[str, Any]
StrPath = str | os.PathLike[str]

_log = logging.getLogger("askfirst")
_encode = json.JSONEncoder(default=repr, allow_nan=False, ensure_ascii=False).encode
_GONE: Message = {"error": {"message": "askfirst serve has ended"}}


class GateError(Exception):
    """The gate could not do what was asked. No permit comes of it."""


def _packaged_binary() -> str:
    files = importlib.metadata.files("askfirst") or []
    return next(str(file.locate()) for file in files if file.name == "askfirst")


class Connection:
    """Hands each reply and each question to the request that it belongs to, on a thread of its own."""

    def __init__(
        self,
        name: str,
        cwd: StrPath | None,
        session: str | None,
        mode: Mode | None,
        flags: Sequence[str],
        binary: StrPath | None,
    ) -> None:
        command = [binary or _packaged_binary(), "serve", f"--name={name}", *([f"--mode={mode}"] if mode else [])]
        self.session = session or str(uuid.uuid4())
        self._child = subprocess.Popen([*command, *flags], cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._ids = itertools.count()
        self._waiting: dict[int, Callable[[Message], object]] = {}
        self._writing = threading.Lock()
        self._has_ended = False
        self._reader = threading.Thread(target=self._read, name="askfirst", daemon=True)
        self._reader.start()

    def call(self, tool: str, args: Mapping[str, object], level: Level | None, cwd: StrPath | None) -> Message:
        return {"tool": tool, "args": dict(args), "level": level, "cwd": cwd and str(cwd), "session": self.session}

    def request(self, method: str, params: Message, deliver: Callable[[Message], object]) -> None:
        number = next(self._ids)
        line = _line({"id": number, "method": method, "params": params})
        self._waiting[number] = deliver
        self._write(line)
        # Listed before the flag is read, so that the reader either finds the request or has set the flag.
        if self._has_ended:
            deliver(_GONE)

    def notify(self, method: str, params: Message) -> None:
        self._write(_line({"method": method, "params": params}))

    def answer(self, question: Message, answer: Answer) -> None:
        self._write(_line({"id": question["id"], "result": "once" if answer is True else answer or {"no": ""}}))

    def close(self) -> None:
        self.notify("end_session", {"session": self.session})
        assert self._child.stdin
        with self._writing, contextlib.suppress(OSError):
            self._child.stdin.close()
        self._child.wait()
        self._reader.join()

    def _write(self, line: bytes) -> None:
        assert self._child.stdin
        # If the child has gone, the reader fails every request.
        with self._writing, contextlib.suppress(OSError, ValueError):
            self._child.stdin.write(line)
            self._child.stdin.flush()

    def _read(self) -> None:
        assert self._child.stdout
        try:
            with self._child.stdout as lines:
                for line in lines:
                    self._dispatch(json.loads(line))
        finally:
            self._has_ended = True
            for deliver in list(self._waiting.values()):
                deliver(_GONE)

    def _dispatch(self, message: Message) -> None:
        if "method" in message:
            self._waiting[message["params"]["request"]](message)
        elif message["id"] is None:
            _log.error(message["error"]["message"])
        else:
            self._waiting.pop(message["id"])(message)


def _line(message: Message) -> bytes:
    try:
        return (_encode({"jsonrpc": "2.0", **message}) + "\n").encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise GateError(f"the call cannot be written as JSON: {error}") from error


def result_of(reply: Message) -> Any:
    if "error" in reply:
        raise GateError(reply["error"]["message"])
    return reply["result"]


def named_arguments(function: Callable[..., object], args: Sequence[object], kwargs: Message) -> Message:
    bound = inspect.signature(function).bind(*args, **kwargs)
    bound.apply_defaults()
    return dict(bound.arguments)


def step_params(step: str | None, paths: Sequence[StrPath]) -> Message:
    return {"id": step, "paths": [str(path) for path in paths]}


def text_of(finished: Finished) -> str:
    """A command's outcome, as a tool result."""
    if finished["warning"]:
        _log.warning(finished["warning"])
    ending = "[stopped]" if finished["stopped"] else f"[exit code {finished['code']}]" if finished["code"] else ""
    return "\n".join(filter(None, [finished["output"].rstrip("\n"), ending, *finished["notes"]]))


def with_notice(result: Any, ended: Ended) -> Any:
    """What a tool lost is told to the model with a text result, and always to the log."""
    for text in filter(None, [ended["notice"], ended["warning"]]):
        _log.warning(text)
    return f"{result}\n{ended['notice']}" if ended["notice"] and isinstance(result, str) else result
