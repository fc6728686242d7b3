"""Turns what a handler returned or raised into the message that ends its attempt."""

import sys

from ._job import Ending, as_json, end
from ._link import Link, Message


def of_result(result: object) -> Message:
    return end("done", result if isinstance(result, str) else as_json(result))


def of_exception(error: BaseException) -> Message:
    if isinstance(error, Ending):
        return error.message
    # A task group wraps what its tasks raise. It has an ending only if they all raised one.
    branches = [of_exception(inner) for inner in getattr(error, "exceptions", ())]
    if branches:
        return next((it for it in branches if "threw" in it.get("ending", ())), branches[0])
    if isinstance(error, Exception):
        sys.excepthook(type(error), error, error.__traceback__)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return end("threw", text.encode(errors="backslashreplace").decode())


def send(link: Link, ending: Message) -> None:
    # The worker keeps what was printed with the attempt that ends next.
    sys.stdout.flush()
    sys.stderr.flush()
    try:
        link.send(ending)
    except UnicodeEncodeError as error:
        link.send(of_exception(error))
