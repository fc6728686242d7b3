"""Serves a `def` handler. It reads the socket only inside a `job` call, so it needs no thread."""

import threading
from collections.abc import Awaitable, Callable

from . import _ending
from ._job import Job, end
from ._link import Link, Message

_NOT_ASYNC = "the handler returned an awaitable: define it with `async def`"


class _Conversation:
    """The asks of one attempt. The handler's threads may share it, and take turns to read."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._state = threading.Condition()
        self._is_reading = False
        self._answers: dict[int, Message] = {}
        self.stop_reason: str | None = None
        self._is_over = False

    def _note(self, message: Message | None) -> None:
        if not self._link.is_open:
            self.stop_reason = "the worker has gone"
        elif message and message["type"] == "stop":
            self.stop_reason = message["reason"]
        elif message and message["type"] == "answer":
            self._answers[message["ask"]] = message

    def check(self) -> None:
        with self._state:
            while not (self._is_reading or self._is_over) and (
                message := self._link.receive(wait=False)
            ):
                self._note(message)
        if self.stop_reason is not None:
            raise _cancelled(self.stop_reason)

    def ask(self, message: Message) -> Message:
        with self._state:
            if self._is_over:
                raise RuntimeError("this attempt has already ended")
            number = next(self._link.asks)
            self._link.send({**message, "ask": number})
            while number not in self._answers:
                gives_way = message["type"] == "sleep" or not self._link.is_open
                if self.stop_reason is not None and gives_way:
                    raise _cancelled(self.stop_reason)
                self._read_or_wait()
            return self._answers.pop(number)

    def _read_or_wait(self) -> None:
        if self._is_reading:
            self._state.wait()
            return
        self._is_reading = True
        self._state.release()
        try:
            message = self._link.receive(wait=True)
        finally:
            self._state.acquire()
            self._is_reading = False
            self._state.notify_all()
        self._note(message)

    def close(self) -> None:
        """Wait for a thread that is still reading, which would take the next task's message."""
        with self._state:
            self._is_over = True
            self._state.wait_for(lambda: not self._is_reading)


def _cancelled(reason: str) -> BaseException:
    from asyncio import CancelledError

    return CancelledError(reason)


def _attempt(handle: Callable[[Job], object], task: Message, link: Link) -> Message:
    conversation = _Conversation(link)
    try:
        result = handle(Job(task, conversation.ask, conversation.check))
        if isinstance(result, Awaitable):
            return end("stop_worker", _NOT_ASYNC)
        return _ending.of_result(result)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        return _ending.of_exception(error)
    finally:
        conversation.close()


def serve_sync(handle: Callable[[Job], object], link: Link) -> None:
    while message := link.receive(wait=True):
        if message["type"] == "task":
            _ending.send(link, _attempt(handle, message, link))
