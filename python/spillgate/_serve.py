"""Runs a handler for each task that the worker sends."""

import inspect
import io
import os
import sys
from collections.abc import Awaitable, Callable
from typing import cast, overload

from ._job import AsyncJob, Job
from ._link import Link
from ._serve_sync import serve_sync


@overload
def serve(handle: Callable[[AsyncJob], Awaitable[object]]) -> None: ...
@overload
def serve(handle: Callable[[Job], object]) -> None: ...
def serve(handle: Callable[..., object]) -> None:
    """Call `handle(job)` for each task, and return when the worker stops.

    What `handle` returns is the task's result: text as it is, and any other value as JSON. Run the
    file with `spillgate work DB --serve -- python3 FILE`.
    """
    # This mistake would fail every task, so it stops the worker before the first one.
    try:
        inspect.signature(handle, follow_wrapped=False).bind("job")
    except TypeError as error:
        raise TypeError(f"serve takes a function of one argument, the job: {error}") from None
    # A handler that is killed must not take its last prints with it.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)
    if inspect.iscoroutinefunction(handle) or inspect.iscoroutinefunction(type(handle).__call__):
        # Importing asyncio takes longer than the rest of a start, so only those who need it pay.
        from ._serve_async import serve_async

        serve_async(cast(Callable[[AsyncJob], Awaitable[object]], handle), _connect())
    else:
        serve_sync(handle, _connect())


def _connect() -> Link:
    if (port := os.environ.pop("SPILLGATE_JUDGE_PORT", None)) is None:
        return Link()
    from ._judged import connect

    return connect(int(port))
