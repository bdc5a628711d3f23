"""Lets threads that want the same thing at the same time work it out once. Nothing is kept afterwards."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeVar

Value = TypeVar("Value")

_under_way: dict[Hashable, Future[Any]] = {}


def shared(key: Hashable, work: Callable[[], Value]) -> Value:
    ours: Future[Value] = Future()
    first: Future[Value] = _under_way.setdefault(key, ours)
    if first is ours:
        try:
            ours.set_result(work())
        except BaseException as error:
            ours.set_exception(error)
        del _under_way[key]
    return first.result()
