"""Five coroutines, each cancelled while it runs on a real queue. See docs/learn/cancellation.md.

    python3 examples/cancellation.py

It needs Unix, and `spillgate` on the path.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable, Coroutine
from contextlib import closing, suppress
from typing import Any

HOST = "127.0.0.1"
HEARTBEAT_SECONDS = 0.05  # a cancel goes unheard for this long
Reply = dict[str, Any]
Work = Coroutine[None, None, str]


class Queue:
    """Replies come in order, so one request at a time, and never from a task that may be cancelled."""

    def __init__(self, pipe: Process) -> None:
        self.pipe = pipe

    @classmethod
    async def open(cls, path: str) -> "Queue":
        # A reply is one line of any length, and by default asyncio refuses a line over 64 KiB.
        pipe = await asyncio.create_subprocess_exec(
            "spillgate", "pipe", path, stdin=PIPE, stdout=PIPE, stderr=PIPE, limit=sys.maxsize
        )
        return cls(pipe)

    async def close(self) -> None:
        assert self.pipe.stdin
        self.pipe.stdin.close()
        await self.pipe.wait()

    async def __call__(self, op: str, **fields: object) -> Reply:
        assert self.pipe.stdin and self.pipe.stdout
        self.pipe.stdin.write(json.dumps({"op": op, **fields}).encode() + b"\n")
        reply: Reply = json.loads(await self.pipe.stdout.readline())
        if reply["status"] == "error":
            raise RuntimeError(reply["message"])
        return reply


async def supervise(queue: Queue, task: Reply, work: Work) -> None:
    token = {"id": task["id"], "generation": task["generation"]}
    running, told = asyncio.create_task(work), False
    while not running.done():
        await asyncio.wait([running], timeout=HEARTBEAT_SECONDS)
        beat = await queue("heartbeat", **token)  # goes on while the work cleans up
        if beat["status"] != "extended" and not told:  # cancel_requested, or stale
            told = running.cancel()  # once: a second one would cut the clean-up short
    if running.cancelled() or running.exception():
        await queue("fail", **token, **{"class": "unknown"})
    else:
        await queue("resolve", **token, result=running.result())


def send_email(port: int) -> str:
    """Blocks until the service is ready, then has its effect."""
    with socket.create_connection((HOST, port)) as service:
        service.recv(16)
        service.sendall(b"email")
    return "sent"


SEND_EMAIL = [sys.executable, __file__, "send_email"]


async def awaiting(port: int) -> str:
    reader, writer = await asyncio.open_connection(HOST, port)
    with closing(writer):
        await reader.readline()  # CancelledError is raised here
        writer.write(b"email")
    return "sent"


async def blocking(port: int) -> str:
    return send_email(port)  # no await, so no cancel, and no heartbeat either


async def in_thread(port: int) -> str:
    return await asyncio.to_thread(send_email, port)  # only the waiting is cancelled


async def in_process(port: int) -> str:
    child = await asyncio.create_subprocess_exec(*SEND_EMAIL, str(port))
    await child.wait()  # the same
    return "sent"


async def killed(port: int) -> str:
    child = await asyncio.create_subprocess_exec(*SEND_EMAIL, str(port), start_new_session=True)
    try:
        await child.wait()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)  # its children too
        await child.wait()
        raise
    return "sent"


def serve(listener: socket.socket, path: str, ready: threading.Event) -> bool:
    """Cancels the task once its work has connected. Says whether the email came all the same."""
    connection, _ = listener.accept()
    subprocess.run(["spillgate", "cancel", path, "--id", "email"], check=True, capture_output=True)
    ready.wait()
    with connection, suppress(ConnectionError):
        connection.sendall(b"ready\n")
        return connection.makefile("rb").read() == b"email"
    return False


async def cancel_midway(work: Callable[[int], Work], path: str) -> str:
    queue = await Queue.open(path)
    await queue("init")
    await queue("admit", id="email", tenant="me", payload="Hello, Ada")
    # The service holds back until the task is cancelled for good, unless that would wait for ever.
    ready = threading.Event()
    if work is blocking:
        ready.set()
    with socket.create_server((HOST, 0)) as listener:
        emailed = asyncio.get_running_loop().run_in_executor(None, serve, listener, path, ready)
        try:
            await supervise(queue, await queue("claim"), work(listener.getsockname()[1]))
        finally:
            ready.set()
        email = "went out" if await emailed else "stopped"
    task = await queue("inspect", id="email")
    await queue.close()
    return f"{work.__name__:12}{task['state']:11}{task['result'] or '-':8}{email}"


async def main() -> None:
    print("WORK        STATE      RESULT  EMAIL")
    for work in awaiting, blocking, in_thread, in_process, killed:
        with tempfile.TemporaryDirectory() as folder:
            print(await cancel_midway(work, f"{folder}/jobs.sqlite"))


if __name__ == "__main__":
    if sys.argv[1:2] == ["send_email"]:
        send_email(int(sys.argv[2]))
    else:
        asyncio.run(main())
