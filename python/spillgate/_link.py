"""The handler's end of the socket to the worker. docs/use/protocol.md describes the messages."""

import itertools
import json
import os
import socket
import sys
from collections import deque
from typing import Any, NoReturn

Message = dict[str, Any]

_CHUNK_BYTES = 1 << 16


def _explain_how_to_run() -> NoReturn:
    import shlex

    # A worker without `--serve` has started this file for one task, and can be asked to stop.
    if report := os.environ.get("SPILLGATE_REPORT"):
        with open(report, "w") as file:
            json.dump(
                {"stop": "this handler calls `serve`: add --serve before `--`", "cost": 0}, file
            )
        sys.exit(os.EX_TEMPFAIL)
    sys.exit(
        "This handler gets its tasks from a worker. Run it with:\n"
        f"  spillgate work jobs.sqlite --serve -- {shlex.join(sys.orig_argv)}"
    )


class Link:
    def __init__(self) -> None:
        # A program that the handler starts must not take the socket for its own.
        path = os.environ.pop("SPILLGATE_SOCKET", None)
        if path is None:
            _explain_how_to_run()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(None)
        self.socket.connect(path)
        self.is_open = True
        self.asks = itertools.count(1)
        self._unfinished = bytearray()
        self._arrived: deque[Message] = deque()

    def send(self, message: Message) -> None:
        # Text that UTF-8 cannot hold raises here, where the handler's author can see the cause.
        self.socket.sendall(json.dumps(message, ensure_ascii=False).encode() + b"\n")

    def receive(self, *, wait: bool) -> Message | None:
        """Return the next message, or None if the worker has hung up or none has arrived yet."""
        while not self._arrived and self.is_open:
            try:
                chunk = self.socket.recv(_CHUNK_BYTES, 0 if wait else socket.MSG_DONTWAIT)
            except BlockingIOError:
                return None
            except ConnectionResetError:
                chunk = b""
            self.is_open = chunk != b""
            self._unfinished += chunk
            if b"\n" in chunk:
                *lines, self._unfinished = self._unfinished.split(b"\n")
                self._arrived.extend(map(json.loads, lines))
        return self._arrived.popleft() if self._arrived else None
