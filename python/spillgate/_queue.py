"""The producer's side of a queue: admit, inspect, cancel and wait."""

from __future__ import annotations

import asyncio
import json
import math
import os
import threading
import time
import weakref
from concurrent import futures
from typing import TYPE_CHECKING, TypedDict

from . import _queue_replies as replies
from ._queue_pipe import Pipe, find_program
from ._queue_replies import Admission, Cancellation, Reply, Task

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.2
# The least time that `wait` gives the program to reply, so that a timeout of 0 still looks once.
_REPLY_SECONDS = 1.0


class Policy(TypedDict, total=False):
    """The rules for one task, with times in seconds. What is left out comes from the queue."""

    delay: float
    deadline: float
    timeout: float
    backoff_base: float
    backoff_cap: float
    max_attempts: int
    max_calls: int
    jitter: bool
    idempotent: bool


_DURATIONS = ("delay", "deadline", "timeout", "backoff_base", "backoff_cap")


def _in_ticks(name: str, value: object) -> object:
    if name not in _DURATIONS or value is None:
        return value
    if not isinstance(value, int | float):
        raise TypeError(f"{name} takes a number of seconds, not {value!r}")
    return round(value * 1000)


def _admit(id: str, tenant: str, payload: str, policy: Policy) -> dict[str, object]:
    ticks = {name: _in_ticks(name, value) for name, value in policy.items()}
    return {"op": "admit", "id": id, "tenant": tenant, "payload": payload, "policy": ticks}


class _Patience:
    """The clock of one `wait`, which looks at the task less and less often."""

    def __init__(self, id: str, timeout: float | None) -> None:
        self.error = TimeoutError(f"the task {id!r} did not end within {timeout} s")
        self._limit = time.monotonic() + (math.inf if timeout is None else timeout)
        self._pause = _FIRST_PAUSE

    def for_reply(self) -> float:
        return min(max(_REPLY_SECONDS, self._limit - time.monotonic()), threading.TIMEOUT_MAX)

    def next_pause(self) -> float:
        if (left := self._limit - time.monotonic()) <= 0:
            raise self.error
        pause, self._pause = self._pause, min(self._pause * 2, _LONGEST_PAUSE)
        return min(pause, left)


class Queue:
    """A queue's file, which `spillgate init` has created.

    Threads, event loops and forked processes can share one object. Every refusal and error of the
    queue raises a `QueueError`. `program` is the path of another `spillgate` to use.
    """

    def __init__(
        self, path: str | os.PathLike[str], *, program: str | os.PathLike[str] | None = None
    ) -> None:
        self._path = os.path.abspath(path)
        self._program = find_program() if program is None else os.fspath(program)
        self._is_closed = False
        # These are kept by process id, because a fork copies no threads and may copy a held lock.
        self._locks: dict[int, threading.Lock] = {}
        self._pipes: dict[int, Pipe] = {}
        weakref.finalize(self, _end_input, self._pipes)

    def admit(self, *, id: str, tenant: str, payload: str, **policy: Unpack[Policy]) -> Admission:
        """Add a task, and return after the commit. The same task again is a `"replay"`."""
        return replies.admission(id, self._send(_admit(id, tenant, payload, policy)).result())

    async def admit_async(
        self, *, id: str, tenant: str, payload: str, **policy: Unpack[Policy]
    ) -> Admission:
        """The awaitable form of `admit`."""
        return replies.admission(id, await self._send_async(_admit(id, tenant, payload, policy)))

    def inspect(self, id: str) -> Task:
        """Return the task as it is now."""
        return replies.inspection(id, self._send({"op": "inspect", "id": id}).result())

    async def inspect_async(self, id: str) -> Task:
        """The awaitable form of `inspect`."""
        return replies.inspection(id, await self._send_async({"op": "inspect", "id": id}))

    def cancel(self, id: str) -> Cancellation:
        """Cancel the task. If a worker holds it, the reply is `"cancel_requested"`."""
        return replies.cancellation(id, self._send({"op": "cancel", "id": id}).result())

    async def cancel_async(self, id: str) -> Cancellation:
        """The awaitable form of `cancel`."""
        return replies.cancellation(id, await self._send_async({"op": "cancel", "id": id}))

    def wait(self, id: str, *, timeout: float | None = None) -> str:
        """Return the task's result once it is done, or raise `NotDone` if it ends another way.

        After `timeout` seconds this raises `TimeoutError`, and the task goes on.
        """
        patience = _Patience(id, timeout)
        while True:
            reply = self._send({"op": "inspect", "id": id})
            try:
                result = replies.result(id, reply.result(patience.for_reply()))
            except futures.TimeoutError:
                raise patience.error from None
            if result is not None:
                return result
            time.sleep(patience.next_pause())

    async def wait_async(self, id: str, *, timeout: float | None = None) -> str:
        """The awaitable form of `wait`."""
        patience = _Patience(id, timeout)
        while True:
            reply = self._send_async({"op": "inspect", "id": id})
            # Before Python 3.12, `asyncio.wait_for` can swallow a cancel.
            try:
                if not (await asyncio.wait([reply], timeout=patience.for_reply()))[0]:
                    raise patience.error
            finally:
                reply.cancel()
            if (result := replies.result(id, reply.result())) is not None:
                return result
            await asyncio.sleep(patience.next_pause())

    def close(self) -> None:
        """Wait for the commands that are under way, and end the program. Later calls raise."""
        with self._lock():
            self._is_closed = True
        if pipe := self._pipes.get(os.getpid()):
            pipe.end_input()
            pipe.join()

    async def close_async(self) -> None:
        """The awaitable form of `close`."""
        await asyncio.to_thread(self.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close_async()

    def _lock(self) -> threading.Lock:
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def _send(self, command: dict[str, object]) -> futures.Future[Reply]:
        """Pass on a command. The first one starts the program, as does the first after its death."""
        line = json.dumps(command).encode() + b"\n"
        with self._lock():
            if self._is_closed:
                raise replies.QueueError("the queue is closed", {"status": "closed"})
            if (pipe := self._pipes.get(os.getpid())) and (reply := pipe.submit(line)):
                return reply
            pipe = self._pipes[os.getpid()] = Pipe(self._program, self._path)
            return pipe.start(line)

    def _send_async(self, command: dict[str, object]) -> asyncio.Future[Reply]:
        return asyncio.wrap_future(self._send(command))


def _end_input(pipes: dict[int, Pipe]) -> None:
    if pipe := pipes.get(os.getpid()):
        pipe.end_input()
