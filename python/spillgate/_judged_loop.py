"""The event loop of a judged process. It tells the judge when it is idle, and the judge fires its timers."""

from __future__ import annotations

import asyncio
import select
import selectors
from collections.abc import Callable
from concurrent.futures import Executor
from contextvars import Context
from typing import TYPE_CHECKING, Any, TypeVar

from ._judged_link import JudgedLink, is_main_thread

if TYPE_CHECKING:
    from typing_extensions import TypeVarTuple, Unpack

    _Ts = TypeVarTuple("_Ts")

_T = TypeVar("_T")
_Events = list[tuple[selectors.SelectorKey, int]]


class _Selector(selectors.SelectSelector):
    """Hands each wait of a loop to `wait`, along with the real way to wait."""

    wait: Callable[[float | None, Callable[[float | None], _Events]], _Events]

    def select(self, timeout: float | None = None) -> _Events:
        return self.wait(timeout, super().select)


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, link: JudgedLink) -> None:
        self._link = link
        self._timers: list[tuple[int, asyncio.TimerHandle]] = []
        self._jobs: set[object] = set()
        """The work in other threads that the loop waits for."""
        selector = _Selector()
        selector.wait = self._wait
        super().__init__(selector)
        self._watched = selector.get_map()
        self._own_files = {link.socket.fileno(), *(key.fd for key in self._watched.values())}

    def time(self) -> float:
        return self._link.now / 1000

    def call_at(
        self,
        when: float,
        callback: Callable[[Unpack[_Ts]], object],
        *args: Unpack[_Ts],
        context: Context | None = None,
    ) -> asyncio.TimerHandle:
        if when <= self.time():
            return super().call_at(when, callback, *args, context=context)
        # The loop's own list would fire a timer as soon as the clock passes it. This one must wait
        # for the judge, which answers the requests of a worker that was frozen before its timers.
        handle = asyncio.TimerHandle(when, callback, args, self, context)
        self._timers.append((self._link.after(when - self.time()), handle))
        return handle

    def run_in_executor(
        self, executor: Executor | None, func: Callable[[Unpack[_Ts]], _T], *args: Unpack[_Ts]
    ) -> asyncio.Future[_T]:
        job = super().run_in_executor(executor, func, *args)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)
        return job

    async def shutdown_default_executor(self, *args: Any, **options: Any) -> None:
        self._jobs.add(self)
        try:
            await super().shutdown_default_executor(*args, **options)
        finally:
            self._jobs.discard(self)

    def _wait(self, timeout: float | None, real: Callable[[float | None], _Events]) -> _Events:
        self._let_data_arrive()
        events = [event for event in real(0) if event[0].fd != self._link.socket.fileno()]
        if self._link.inbox and (key := self._watched.get(self._link.socket)):
            events.append((key, selectors.EVENT_READ))
        if events or timeout == 0:
            return events
        if self._jobs:
            return real(None)
        calls = {connection.fileno() for connection in self._link.calls}
        if any(key.fd not in calls | self._own_files for key in self._watched.values()):
            self._link.refuse(
                "waits for a socket or a pipe that does not lead to the judge",
                "Call only the level's services.",
            )
        self._idle()
        return []

    def _let_data_arrive(self) -> None:
        """Wait for what is sure to come soon. Even a loopback connection can take a moment."""
        for connection, call in self._link.calls.items():
            if connection.fileno() >= 0 and (key := self._watched.get(connection)):
                if key.events & selectors.EVENT_WRITE:
                    select.select([], [connection], [])
                elif call.is_answered:
                    select.select([connection], [], [])

    def _idle(self) -> None:
        self._timers = [timer for timer in self._timers if not timer[1].cancelled()]
        self._timers.sort(key=lambda timer: timer[0])
        if self._link.idle(self._timers[0][0] if self._timers else None):
            self.call_soon(self._timers.pop(0)[1]._run)


def replace_event_loops(link: JudgedLink) -> None:
    real = asyncio.new_event_loop

    def new_event_loop() -> asyncio.AbstractEventLoop:
        return _Loop(link) if is_main_thread() else real()

    asyncio.new_event_loop = asyncio.events.new_event_loop = new_event_loop
