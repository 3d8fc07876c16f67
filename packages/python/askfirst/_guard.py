"""What the blocking and the async `guard` share."""

import inspect
import logging
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ._connection import GateError
from ._types import Ended

_log = logging.getLogger("askfirst")


def require_no_generator(function: Callable[..., object]) -> None:
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise TypeError("a generator cannot be guarded, since its body runs after the call has ended")


def require_done(result: object) -> None:
    """Rejects a result whose work is still to come, since no step would record it."""
    if inspect.iscoroutine(result) or inspect.isgenerator(result):
        result.close()
    if inspect.isawaitable(result) or inspect.isgenerator(result) or inspect.isasyncgen(result):
        raise TypeError("a guarded tool must not return a generator or an awaitable; AsyncGate awaits one for you")


def require_still_in(directory: str) -> None:
    if os.getcwd() != directory:
        raise GateError("the working directory changed while the call waited")


def named_arguments(
    function: Callable[..., object], args: Sequence[object], kwargs: Mapping[str, object]
) -> dict[str, object]:
    signature = inspect.signature(function)
    bound = signature.bind(*args, **kwargs)
    bound.apply_defaults()
    named: dict[str, object] = {}
    for place, (name, value) in enumerate(bound.arguments.items()):
        if signature.parameters[name].kind is inspect.Parameter.VAR_KEYWORD:
            if named.keys() & value.keys():
                raise TypeError("a keyword has the name of a positional argument, and only one could be judged")
            named.update(value)
        elif place > 0 or name not in ("self", "cls"):
            named[name] = value
    return named


def with_notice(result: Any, ended: Ended) -> Any:
    """What a tool lost is told to the model with a text result, and always to the log."""
    for text in filter(None, [ended["notice"], ended["warning"]]):
        _log.warning(text)
    return f"{result}\n{ended['notice']}" if ended["notice"] and isinstance(result, str) else result
