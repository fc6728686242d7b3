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
        # The spends that were asked for, and neither refused nor billed yet.
        self._spends: set[int] = set()
        self._stop_reason: str | None = None
        self._is_over = False

    def _note(self, message: Message | None) -> None:
        if message and message["type"] == "stop":
            self._stop_reason = message["reason"]
        elif message and message["type"] == "answer":
            self._answers[message["ask"]] = message
            if message["refusal"] is not None:
                self._spends.discard(message["ask"])

    def _raise_if_ended(self) -> None:
        if self._is_over:
            raise _cancelled("this attempt has already ended")
        if not self._link.is_open:
            raise _cancelled("the worker has gone")

    def _raise_if_stopped(self) -> None:
        self._raise_if_ended()
        if self._stop_reason is not None:
            raise _cancelled(self._stop_reason)

    def check(self) -> None:
        with self._state:
            self._raise_if_ended()
            while not self._is_reading and (message := self._link.receive(wait=False)):
                self._note(message)
            self._raise_if_stopped()

    def ask(self, message: Message) -> Message:
        # Only a sleep gives way to a stop. Work that was done must still be saved and billed.
        give_way = self._raise_if_stopped if message["type"] == "sleep" else self._raise_if_ended
        with self._state:
            give_way()
            number = self._send(message)
            while number not in self._answers:
                self._read_or_wait()
                give_way()
            return self._answers.pop(number)

    def _send(self, message: Message) -> int:
        number = next(self._link.asks)
        self._link.send({**message, "ask": number})
        if message["type"] == "spend":
            self._spends.add(number)
        elif message["type"] == "bill":
            self._spends.remove(message["spend"])
        return number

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
        """End the asks of any threads that the handler has left behind."""
        with self._state:
            self._is_over = True
            if self._is_reading or self._spends:
                # This answer comes after those to all spends. It also wakes a thread that is
                # reading, which would otherwise take the next task's message.
                self._exchange({"type": "sleep", "ms": 0})
            for spend in list(self._spends):
                self._exchange({"type": "bill", "spend": spend, "cost": None})

    def _exchange(self, message: Message) -> None:
        if self._link.is_open:
            number = self._send(message)
            while self._link.is_open and number not in self._answers:
                self._read_or_wait()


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
            ending = _attempt(handle, message, link)
            if link.is_open:
                _ending.send(link, ending)
