"""The child process, and what the blocking and the async client share."""

import contextlib
import importlib.metadata
import itertools
import json
import logging
import os
import subprocess
import threading
import uuid
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._types import Answer, Finished, Level, Mode

Message = dict[str, Any]
StrPath = str | os.PathLike[str]

_log = logging.getLogger("askfirst")
_connections: "weakref.WeakSet[Connection]" = weakref.WeakSet()
_GONE: Message = {"error": {"message": "askfirst serve has ended"}}


class GateError(Exception):
    """The gate could not do what was asked. No permit comes of it."""


def _packaged_binary() -> str:
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        for file in importlib.metadata.files("askfirst") or []:
            if file.name == "askfirst":
                return str(file.locate())
    raise GateError("no askfirst binary came with this package; name one with `binary`")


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
        options = [f"--name={name}", "--begin-in=.", *([f"--mode={mode}"] if mode else []), *flags]
        command = [binary or _packaged_binary(), "serve", *options]
        self.session = session or str(uuid.uuid4())
        try:
            # Unbuffered, since a forked child could inherit a buffer's lock while it is held.
            self._child = subprocess.Popen(command, bufsize=0, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        except OSError as error:
            raise GateError(f"askfirst serve cannot be started: {error}") from error
        self._owner = os.getpid()
        _connections.add(self)
        self._ids = itertools.count()
        self._waiting: dict[int, Callable[[Message], object]] = {}
        self._writing = threading.Lock()
        self._has_ended = False
        self._reader = threading.Thread(target=self._read, name="askfirst", daemon=True)
        self._reader.start()

    def call(self, tool: str, args: Mapping[str, object], level: Level | None, cwd: StrPath | None) -> Message:
        return {"tool": tool, "args": dict(args), "level": level, "cwd": cwd, "session": self.session}

    def step(self, step: str | None, paths: Sequence[StrPath]) -> Message:
        return {"id": step, "paths": list(paths), "session": self.session}

    def request(self, method: str, params: Message, deliver: Callable[[Message], object]) -> int:
        """Gives the id, which `cancel` takes."""
        if self._is_inherited():
            raise GateError("this gate belongs to the process that made it; make another after a fork")
        number = next(self._ids)
        line = _line({"id": number, "method": method, "params": params})
        self._waiting[number] = deliver
        self._write(line)
        # Listed before the flag is read, so that the reader either finds the request or has set the flag.
        if self._has_ended:
            deliver(_GONE)
        return number

    def notify(self, method: str, params: Message) -> None:
        self._write(_line({"method": method, "params": params}))

    def answer(self, question: Message, answer: Answer) -> None:
        self._write(_line({"id": question["id"], "result": "once" if answer is True else answer or {"no": ""}}))

    def close(self) -> None:
        if self._is_inherited():
            return
        self.notify("end_session", {"session": self.session})
        assert self._child.stdin
        with self._writing, contextlib.suppress(OSError):
            self._child.stdin.close()
        self._child.wait()
        self._reader.join()

    def drop_pipes(self) -> None:
        """In a forked child, whose copies would keep the server from seeing its client close or die."""
        for pipe in filter(None, [self._child.stdin, self._child.stdout]):
            pipe.close()

    def _is_inherited(self) -> bool:
        return os.getpid() != self._owner

    def _write(self, line: bytes) -> None:
        assert self._child.stdin
        if self._is_inherited():
            return
        # If the child has gone, the reader fails every request.
        with self._writing, contextlib.suppress(OSError, ValueError):
            unsent = memoryview(line)
            while unsent:
                unsent = unsent[self._child.stdin.write(unsent) :]

    def _read(self) -> None:
        assert self._child.stdout
        try:
            with self._child.stdout as pipe:
                begun = bytearray()
                while chunk := pipe.read(1 << 16):
                    begun += chunk
                    if b"\n" in chunk:
                        *lines, begun = begun.split(b"\n")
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


def _after_fork() -> None:
    for connection in _connections:
        connection.drop_pipes()


os.register_at_fork(after_in_child=_after_fork)


def _as_json(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytes):
        with contextlib.suppress(UnicodeDecodeError):
            return value.decode()
    # Not as text, which the gate would judge as if it were the path or the command.
    return {"repr": repr(value)}


_encode = json.JSONEncoder(default=_as_json, ensure_ascii=False).encode


def _line(message: Message) -> bytes:
    try:
        # A lone surrogate or a NaN is sent as it is, and the gate refuses the call.
        return (_encode({"jsonrpc": "2.0", **message}) + "\n").encode(errors="surrogatepass")
    except (TypeError, ValueError, RecursionError) as error:
        raise GateError(f"the call cannot be written as JSON: {error}") from error


def result_of(reply: Message) -> Any:
    if "error" in reply:
        raise GateError(reply["error"]["message"])
    return reply["result"]


def text_of(finished: Finished) -> str:
    """A command's outcome, as a tool result."""
    if finished["warning"]:
        _log.warning(finished["warning"])
    ending = "[stopped]" if finished["stopped"] else f"[exit code {finished['code']}]" if finished["code"] else ""
    return "\n".join(filter(None, [finished["output"].rstrip("\n"), ending, *finished["notes"]]))
