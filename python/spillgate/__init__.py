"""Handlers and producers for Spillgate, a durable job queue in one SQLite file.

This module only talks to the `spillgate` program, which holds every rule of the queue.
"""

from typing import TYPE_CHECKING

from ._job import Amounts, AsyncJob, Bill, Ending, Job, Refused
from ._serve import serve

__all__ = [
    "AlreadyFinished",
    "Amounts",
    "AsyncJob",
    "Bill",
    "Conflict",
    "Ending",
    "InvalidInput",
    "Job",
    "NotDone",
    "NotFound",
    "Oversize",
    "PipeEnded",
    "Policy",
    "Queue",
    "QueueError",
    "QueueFull",
    "Refused",
    "Task",
    "serve",
]

if TYPE_CHECKING:
    from ._queue import Policy, Queue
    from ._queue_replies import (
        AlreadyFinished,
        Conflict,
        InvalidInput,
        NotDone,
        NotFound,
        Oversize,
        PipeEnded,
        QueueError,
        QueueFull,
        Task,
    )
else:
    # A handler starts often and has no use for the producer's side, so that loads on first use.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from . import _queue, _queue_replies

        return getattr(_queue if hasattr(_queue, name) else _queue_replies, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
