"""Prepares a process for `spillgate judge`. Nothing here is loaded under a worker.

The process runs in lockstep with the judge, on the judge's clock, so that no ruling depends on how
fast the machine is. docs/use/protocol.md describes the messages.
"""

import sys

from . import _judged_blocking
from ._judged_link import JudgedLink


def connect(port: int) -> JudgedLink:
    link = JudgedLink(port)
    _judged_blocking.replace_sockets(link)
    _judged_blocking.replace_time(link)
    # A handler that has not imported asyncio is spared the time that this takes, in every run.
    if "asyncio" in sys.modules:
        from ._judged_loop import replace_event_loops

        replace_event_loops(link)
    return link
