"""One `spillgate pipe` process. It replies in order, so each reply belongs to the oldest command."""

import json
import shutil
import socket
import subprocess
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from queue import SimpleQueue

from ._queue_replies import PipeEnded, Reply


def find_program() -> str:
    """Return the program that came in the same wheel as this module, or else the PATH's."""
    beside = str(Path(__file__).parent.parent)
    for wheel in metadata.distributions(name="spillgate", path=[beside]):
        for file in wheel.files or ():
            if file.name == "spillgate" and (program := Path(file.locate())).is_file():
                return str(program)
    if on_path := shutil.which("spillgate"):
        return on_path
    raise FileNotFoundError("the spillgate program is not beside this module or on the PATH")


class Pipe:
    """One thread writes the commands and another reads the replies, so a caller never blocks."""

    def __init__(self, program: str, database: str) -> None:
        # Unlike a pipe, a socket can end the input while a forked process still holds a copy of it.
        self._socket, theirs = socket.socketpair()
        with theirs:
            # `socket.setdefaulttimeout` must not reach either end.
            self._socket.setblocking(True)
            theirs.setblocking(True)
            # In a session of its own, it outlives Ctrl-C, and serves a server that is shutting down.
            self._process = subprocess.Popen(
                [program, "pipe", database],
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                start_new_session=True,
            )
        self._unsent: SimpleQueue[tuple[bytes, Future[Reply]] | None] = SimpleQueue()
        self._unanswered: deque[Future[Reply]] = deque()
        self._ending = threading.Lock()
        self._has_ended = False
        self._writer = threading.Thread(target=self._write, name="spillgate writer", daemon=True)
        self._reader = threading.Thread(target=self._read, name="spillgate reader", daemon=True)

    def start(self, line: bytes) -> Future[Reply]:
        """Send the first command. It gets the error if the process has ended at once."""
        reply = self._enqueue(line)
        self._writer.start()
        self._reader.start()
        return reply

    def submit(self, line: bytes) -> Future[Reply] | None:
        """Return the future reply, or None if the process has ended and nothing was sent."""
        with self._ending:
            return None if self._has_ended else self._enqueue(line)

    def _enqueue(self, line: bytes) -> Future[Reply]:
        reply: Future[Reply] = Future()
        self._unsent.put((line, reply))
        return reply

    def end_input(self) -> None:
        """Let the process exit once it has answered every command. A finalizer may call this."""
        self._unsent.put(None)

    def join(self) -> None:
        self._reader.join()

    def _write(self) -> None:
        """Send all the waiting commands at once, so that they can share a commit."""
        is_last = False
        while not is_last:
            commands = [self._unsent.get()]
            while not self._unsent.empty():
                commands.append(self._unsent.get())
            is_last = None in commands
            lines = []
            for line, reply in filter(None, commands):
                # From here on the future cannot be cancelled, so it keeps its place in the order.
                if reply.set_running_or_notify_cancel():
                    self._unanswered.append(reply)
                    lines.append(line)
            with suppress(OSError):  # If the process has died, the reader says so.
                self._socket.sendall(b"".join(lines))
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def _read(self) -> None:
        try:
            with suppress(OSError), self._socket.makefile("rb") as lines:
                for line in lines:
                    reply = json.loads(line)
                    self._unanswered.popleft().set_result(reply)
        except (ValueError, IndexError):
            # The line was cut short or is not a reply, so no later one can be trusted.
            self._process.kill()
        with self._ending:
            self._has_ended = True
            self.end_input()
        errors = self._process.communicate()[1].decode(errors="replace").strip()
        self._writer.join()
        self._socket.close()
        code = self._process.returncode
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        text = f"`spillgate pipe` ended with {how} before it replied, so the command may have run"
        text = f"{text}\n{errors}".strip()
        while self._unanswered:
            error = PipeEnded(text, {"status": "error", "code": "pipe_ended", "message": text})
            self._unanswered.popleft().set_exception(error)
