"""Turns what a handler returned or raised into the message that ends its attempt."""

import os
import sys
from contextlib import suppress

from ._job import Ending, as_json, end
from ._link import Link, Message


def of_result(result: object) -> Message:
    if isinstance(result, Ending):
        raise TypeError("the handler returned an ending such as job.retry(): raise it instead")
    return end("done", result if isinstance(result, str) else as_json(result))


def _grouped(error: BaseException) -> tuple[BaseException, ...]:
    # Python 3.10 has no such class, but libraries bring their own under the same name.
    is_group = any(kind.__name__ == "BaseExceptionGroup" for kind in type(error).__mro__)
    return getattr(error, "exceptions", ()) if is_group else ()


def of_exception(error: BaseException) -> Message:
    if isinstance(error, Ending):
        return error.message
    # A task group wraps what its tasks raise. It has an ending only if they all raised one.
    if branches := [of_exception(inner) for inner in _grouped(error)]:
        return next((it for it in branches if "threw" in it.get("ending", ())), branches[0])
    if isinstance(error, Exception):
        sys.excepthook(type(error), error, error.__traceback__)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    message = end("threw", text.encode(errors="backslashreplace").decode())
    return {**message, "note": _place_of(error)}


def _place_of(error: BaseException) -> str | None:
    """Name the innermost line of the handler's own file that the error passed through."""
    place, entry = None, error.__traceback__
    while entry:
        if entry.tb_frame.f_globals.get("__name__") == "__main__":
            name = os.path.basename(entry.tb_frame.f_code.co_filename)
            place = f"{name}, line {entry.tb_lineno}"
        entry = entry.tb_next
    return place


def send(link: Link, ending: Message) -> None:
    # The worker keeps what was printed with the attempt that ends next.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):  # The handler may have closed it.
            stream.flush()
    try:
        link.send(ending)
    except UnicodeEncodeError as error:
        link.send(of_exception(error))
