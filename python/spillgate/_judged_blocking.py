"""Puts a judged process's blocking waits, which are sleeps and reads of sockets, on the judge's clock."""

import select
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

from ._judged_link import Call, JudgedLink, is_main_thread, line_of_handler

# As in the page, the clock starts just before a new year, so a retry changes every part of the date.
_EPOCH_MILLISECONDS = 1_893_456_000_000 - 500

_Method = Callable[..., Any]


def replace_sockets(link: JudgedLink) -> None:
    """Track the connections to the services. Every other socket works as before."""

    def connecting(real: _Method) -> _Method:
        def connect(connection: socket.socket, address: Any) -> Any:
            if not (isinstance(address, tuple) and address[:2] == ("127.0.0.1", link.port)):
                return real(connection, address)
            link.require_main_thread("sends a request")
            try:
                return real(connection, address)
            finally:
                # A socket that does not block raises here, and goes on connecting.
                link.calls[connection] = Call(connection.getsockname()[1])

        return connect

    def sending(real: _Method) -> _Method:
        def send(connection: socket.socket, *arguments: Any) -> Any:
            if (call := link.calls.get(connection)) and not call.is_sent:
                call.is_sent, call.line = True, line_of_handler()
            return real(connection, *arguments)

        return send

    def receiving(real: _Method) -> _Method:
        def receive(connection: socket.socket, *arguments: Any) -> Any:
            timeout = connection.gettimeout()
            if timeout != 0 and (call := link.calls.get(connection)):
                timer = None if timeout is None else link.after(timeout)
                while not call.is_answered:
                    if link.idle(timer):
                        raise TimeoutError("timed out")
                # The reply is on its way, and no real timeout may overtake it.
                select.select([connection], [], [])
            return real(connection, *arguments)

        return receive

    for wrap, names in (
        (connecting, ("connect", "connect_ex")),
        (sending, ("send", "sendall", "sendmsg")),
        (receiving, ("recv", "recv_into")),
    ):
        for name in names:
            setattr(socket.socket, name, wrap(getattr(socket.socket, name)))


def replace_time(link: JudgedLink) -> None:
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        if not (seconds > 0 and is_main_thread()):
            return real_sleep(seconds)
        timer = link.after(seconds)
        while not link.idle(timer):
            pass

    def seconds() -> float:
        return (_EPOCH_MILLISECONDS + link.now) / 1000

    def nanoseconds() -> int:
        return (_EPOCH_MILLISECONDS + link.now) * 1_000_000

    virtual: dict[int, object] = {id(time.sleep): sleep}
    for clock in ("time", "monotonic", "perf_counter"):
        virtual[id(getattr(time, clock))] = seconds
        virtual[id(getattr(time, clock + "_ns"))] = nanoseconds
    # `from time import sleep` has made copies. Those in the standard library time real locks, and stay.
    for name, module in list(sys.modules.items()):
        if module is time or name.partition(".")[0] not in sys.stdlib_module_names:
            names = getattr(module, "__dict__", {})
            for key in [key for key, value in names.items() if id(value) in virtual]:
                setattr(module, key, virtual[id(names[key])])
