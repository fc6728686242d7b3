"""Serves an `async def` handler. One event loop lasts for all tasks, so clients can be shared."""

import asyncio
from collections.abc import Awaitable, Callable

from . import _ending
from ._job import AsyncJob
from ._link import Link, Message

Handle = Callable[[AsyncJob], Awaitable[object]]


class _Attempt:
    def __init__(self, handle: Handle, task: Message, link: Link) -> None:
        self._link = link
        self._loop = asyncio.get_running_loop()
        self._answers: dict[int, asyncio.Future[Message]] = {}
        # The spends that were asked for and not billed yet, each with the task that asked.
        self._spends: dict[int, asyncio.Task[object] | None] = {}
        self._stop_reason: str | None = None
        self._is_ending = False
        self._is_over = False
        self._work = self._loop.create_task(self._call(handle, task))
        # After `sys.exit`, nobody is left to read the exception, and asyncio would complain.
        self._work.add_done_callback(lambda work: work.cancelled() or work.exception())

    async def _call(self, handle: Handle, task: Message) -> Message:
        return _ending.of_result(await handle(AsyncJob(task, self._ask, self._loop.time)))

    def hear(self, message: Message) -> None:
        if message["type"] == "stop":
            self._stop_reason = message["reason"]
            self._work.cancel(self._stop_reason)
        elif message["type"] == "answer" and (answer := self._answers.pop(message["ask"], None)):
            if message["refusal"] is not None:
                self._spends.pop(message["ask"], None)
            answer.set_result(message)

    def _send(self, message: Message) -> asyncio.Future[Message]:
        number = next(self._link.asks)
        self._link.send({**message, "ask": number})
        if message["type"] == "spend":
            self._spends[number] = asyncio.current_task()
        elif message["type"] == "bill":
            del self._spends[message["spend"]]
        answer = self._answers[number] = self._loop.create_future()
        return answer

    async def _ask(self, message: Message) -> Message:
        if self._is_over or (self._is_ending and message["type"] != "bill"):
            raise asyncio.CancelledError("this attempt has already ended")
        if self._stop_reason is not None and message["type"] == "sleep":
            raise asyncio.CancelledError(self._stop_reason)
        return await asyncio.shield(self._send(message))

    async def finish(self) -> None:
        """Wait for the handler, and send its ending. If the process is exiting, send nothing."""
        await asyncio.wait([self._work])
        try:
            ending = self._work.result()
        except BaseException as error:
            ending = _ending.of_exception(error)
        self._is_ending = True
        await self._close_spends()
        self._is_over = True
        # A branch that still waits for an answer would never get it.
        while self._answers:
            self._answers.popitem()[1].cancel()
        _ending.send(self._link, ending)

    async def _close_spends(self) -> None:
        """End the branches that are still spending, as `gather` leaves them after one has raised."""
        branches = {task for task in self._spends.values() if task and not task.done()}
        for branch in branches:
            branch.cancel()
        if branches:
            await asyncio.wait(branches)
        # A branch that was cancelled while it waited for its reservation could not bill it.
        for spend in list(self._spends):
            if answer := self._answers.get(spend):
                await answer
            if spend in self._spends:
                await self._send({"type": "bill", "spend": spend, "cost": None})


async def _serve(handle: Handle, link: Link) -> None:
    loop = asyncio.get_running_loop()
    attempts: asyncio.Queue[_Attempt] = asyncio.Queue()
    attempt: _Attempt | None = None

    def read() -> None:
        nonlocal attempt
        while message := link.receive(wait=False):
            if message["type"] == "task":
                attempt = _Attempt(handle, message, link)
                attempts.put_nowait(attempt)
            elif attempt:
                attempt.hear(message)
        if not link.is_open:
            loop.remove_reader(link.socket)
            finishing.cancel()

    async def finish_each() -> None:
        while True:
            await (await attempts.get()).finish()

    finishing = loop.create_task(finish_each())
    loop.add_reader(link.socket, read)
    await asyncio.wait([finishing])
    if not finishing.cancelled():
        finishing.result()


def serve_async(handle: Handle, link: Link) -> None:
    asyncio.run(_serve(handle, link))
