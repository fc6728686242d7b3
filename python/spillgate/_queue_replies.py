"""Turns the program's replies into values and exceptions. docs/use/contract.md describes them."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, cast

Reply = dict[str, Any]

Admission = Literal["accepted", "replay"]
Cancellation = Literal["cancelled", "cancel_requested"]
State = Literal[
    "queued",
    "inflight",
    "cancel_requested",
    "quarantined",
    "done",
    "failed",
    "expired",
    "cancelled",
]


@dataclass(frozen=True)
class Task:
    """A task as it was at one moment."""

    id: str
    tenant: str
    payload: str
    state: State
    reason: str | None
    """Why it is in quarantine."""
    attempts: int
    result: str | None
    error: str | None
    cost: dict[str, int]
    reply: Reply = field(repr=False, compare=False)
    """The whole reply to `inspect`, with the history, the calls and the checkpoints."""


class QueueError(Exception):
    """A call did not succeed. `code` is the contract's name for the refusal or the error."""

    def __init__(self, text: str, reply: Reply) -> None:
        super().__init__(text, reply)
        self.reply = reply
        self.code: str = reply.get("code") or reply["status"]

    def __str__(self) -> str:
        return str(self.args[0])


class QueueFull(QueueError):
    """The queue or the tenant has no room now. Nothing was stored."""


class Oversize(QueueError):
    """The payload is over the queue's `max_payload`. Nothing was stored."""


class Conflict(QueueError):
    """The id already names different work. Nothing was changed."""


class InvalidInput(QueueError):
    """A name, a number or a field is bad. Nothing was changed."""


class NotFound(QueueError):
    """No task has this id."""


class AlreadyFinished(QueueError):
    """The task had ended before the cancel."""


class PipeEnded(QueueError):
    """The `spillgate pipe` process ended before it replied, so the command may have committed."""


class NotDone(QueueError):
    """The task failed, expired, was cancelled or is in quarantine. `code` is its state."""

    @property
    def task(self) -> Task:
        return task(self.reply)


_SHORTAGE = "{limit} is {max}, with {used} in use, and it needs {asked}"
_REFUSALS: dict[str, tuple[type[QueueError], str]] = {
    "global_full": (QueueFull, "does not fit in the queue: " + _SHORTAGE),
    "tenant_full": (QueueFull, "does not fit in its tenant's share: " + _SHORTAGE),
    "oversize": (Oversize, "has a payload of {asked} bytes, and {limit} is {max}"),
    "conflict": (Conflict, "already exists, with a different {differs}"),
    "not_found": (NotFound, "does not exist"),
    "finished": (AlreadyFinished, "has already ended as {state}"),
}


def _expect(id: str, reply: Reply, *successes: str) -> str:
    status: str = reply["status"]
    if status in successes:
        return status
    if status in _REFUSALS:
        kind, words = _REFUSALS[status]
        raise kind(f"the task {id!r} {words.format_map(reply)}", reply)
    kind = InvalidInput if reply.get("code") == "invalid_input" else QueueError
    raise kind(reply.get("message", f"the queue replied {status}"), reply)


def admission(id: str, reply: Reply) -> Admission:
    return cast(Admission, _expect(id, reply, "accepted", "replay"))


def cancellation(id: str, reply: Reply) -> Cancellation:
    return cast(Cancellation, _expect(id, reply, "cancelled", "cancel_requested"))


def inspection(id: str, reply: Reply) -> Task:
    _expect(id, reply, "found")
    return task(reply)


def task(reply: Reply) -> Task:
    names = (it.name for it in fields(Task) if it.name != "reply")
    return Task(**{name: reply[name] for name in names}, reply=reply)


def result(id: str, reply: Reply) -> str | None:
    """Return the result of a task that is done, or None while it is under way."""
    found = inspection(id, reply)
    if found.state in ("queued", "inflight", "cancel_requested"):
        return None
    if found.state == "done":
        return found.result or ""
    parts = (f"the task {id!r} is {found.state}", found.reason, found.error)
    raise NotDone(": ".join(filter(None, parts)), {**reply, "code": found.state})
