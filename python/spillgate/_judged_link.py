"""The link of a judged process, which runs only between a probe and its own `idle`."""

import math
import socket
import sys
import threading
from collections import deque
from types import FrameType
from typing import NoReturn
from weakref import WeakKeyDictionary

from ._link import Link, Message


class Call:
    """One connection to the judge's services, which carries one request."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.line: int | None = None
        self.is_sent = False
        self.is_answered = False


def is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def line_of_handler() -> int | None:
    """Return the innermost line of the main file that is running, apart from its call of `serve`."""
    frame: FrameType | None = sys._getframe()
    lines = []
    while frame:
        if frame.f_globals.get("__name__") == "__main__":
            lines.append(frame.f_lineno)
        frame = frame.f_back
    return lines[0] if len(lines) > 1 else None


class JudgedLink(Link):
    def __init__(self, port: int) -> None:
        super().__init__()
        self.port = port
        self.now = 0
        """The judge's time, in milliseconds."""
        self.calls: WeakKeyDictionary[socket.socket, Call] = WeakKeyDictionary()
        self.inbox: deque[Message] = deque()
        """The messages that came before a probe, and that the handler has not read yet."""
        super().send({"type": "lockstep"})
        self._wait_for_probe()

    def send(self, message: Message) -> None:
        self.require_main_thread("makes a `job` call")
        super().send({**message, "line": line_of_handler()})

    def receive(self, *, wait: bool) -> Message | None:
        while wait and not self.inbox:
            self.idle(None)
        return self.inbox.popleft() if self.inbox else None

    def after(self, seconds: float) -> int:
        """Return the judge's time at which a wait of `seconds` ends. Any wait takes some time."""
        return self.now + max(1, math.ceil(round(min(seconds, 2**30) * 1000, 2)))

    def idle(self, timer: int | None) -> bool:
        """Stand still until the judge has done its next thing. Return whether `timer` has fired."""
        requests = [
            {"port": call.port, "line": call.line}
            for connection, call in self.calls.items()
            if call.is_sent and not call.is_answered and connection.fileno() >= 0
        ]
        # The event loop waits for the jobs of its own pool, whose threads have this name.
        threads = sum(not it.name.startswith("asyncio_") for it in threading.enumerate()) > 1
        super().send({"type": "idle", "timer": timer, "requests": requests, "threads": threads})
        return self._wait_for_probe()

    def _wait_for_probe(self) -> bool:
        while message := super().receive(wait=True):
            if message["type"] == "probe":
                self.now = message["now"]
                for call in self.calls.values():
                    call.is_answered |= call.port == message["answered"]
                return bool(message["wake"])
            self.inbox.append(message)
        sys.exit()

    def require_main_thread(self, deed: str) -> None:
        if not is_main_thread():
            self.refuse(f"{deed} from another thread", "Use the main thread, or `async def`.")

    def refuse(self, deed: str, remedy: str) -> NoReturn:
        """Tell the judge that it cannot rule on this handler, and wait to be killed."""
        reason = f"Your handler {deed}, so a ruling would depend on timing. {remedy}"
        super().send({"type": "cannot_judge", "reason": reason})
        while True:
            threading.Event().wait()
