"""Handlers for Spillgate, a durable job queue in one SQLite file.

This module only talks to the `spillgate` program, which holds every rule of the queue.
"""

from ._job import Amounts, AsyncJob, Bill, Ending, Job, Refused
from ._serve import serve

__all__ = ["Amounts", "AsyncJob", "Bill", "Ending", "Job", "Refused", "serve"]
