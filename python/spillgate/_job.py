"""The `job` that a handler receives. It passes each call on, and the worker decides what it means."""

import json
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar, cast

from ._link import Message

T = TypeVar("T")

Amounts = Mapping[str, int]
"""Whole amounts of money or of any other resource, by account, such as `{"cents": 5}`."""

Bill = Callable[[Amounts], None]
"""The function that takes what a call really cost."""

_MOST_MILLISECONDS = 2**40


class Ending(Exception):
    """What `job.retry`, `job.give_up`, `job.quarantine` and `job.stop_worker` give you to raise."""

    def __init__(self, text: str, message: Message) -> None:
        super().__init__(text)
        self.message = message


class Refused(Ending):
    """The queue refused a `job.step` or a `job.spend`. If you let it through, the attempt ends."""


def end(how: str, detail: object) -> Message:
    return {"type": "end", "ending": {how: detail}}


def _milliseconds(seconds: float) -> int:
    return math.ceil(min(max(float(seconds) * 1000, 0), _MOST_MILLISECONDS))


def _whole(amounts: Amounts, what: str) -> dict[str, int]:
    if not isinstance(amounts, Mapping) or not all(
        type(account) is str and type(amount) is int and 0 <= amount < 2**53
        for account, amount in amounts.items()
    ):
        raise TypeError(f'{what} takes whole amounts, such as {{"cents": 5}}, not {amounts!r}')
    return dict(amounts)


def _granted(answer: Message, *, is_spend: bool = False) -> int:
    """Return the number of a granted ask, or raise its refusal."""
    ask: int = answer["ask"]
    if (refusal := answer["refusal"]) is None:
        return ask
    ending = {"type": "end_refused", "spend": ask} if is_spend else end("threw", refusal)
    raise Refused(refusal, ending)


class _Receipt:
    """Collects the cost of one spend. Without one, the estimate stands."""

    def __init__(self, spend: int) -> None:
        self._spend = spend
        self._cost: dict[str, int] | None = None
        self.is_complete = False

    def bill(self, cost: Amounts) -> None:
        self._cost = _whole(cost, "bill")

    def message(self) -> Message:
        cost = self._cost if self.is_complete else None
        return {"type": "bill", "spend": self._spend, "cost": cost}


class _Attempt:
    """What the jobs of a `def` handler and an `async def` handler have in common."""

    def __init__(self, task: Message, clock: Callable[[], float]) -> None:
        self.id: str = task["id"]
        self.tenant: str = task["tenant"]
        self.payload: str = task["payload"]
        self.attempt: int = task["attempt"]
        """The number of this attempt. It counts every start from 1, and never repeats."""
        self.key: str = task["key"]
        """An idempotency key that is the same in every attempt at this task."""
        self._saved: dict[str, str] = task["steps"]
        self._clock = clock
        self._limit = math.inf if task["ms_left"] is None else clock() + task["ms_left"] / 1000

    def seconds_left(self) -> float:
        """Return the time until the timeout or the deadline. With neither, it is infinite."""
        return max(0.0, self._limit - self._clock())

    def retry(self, reason: object = "", *, seconds: float | None = None) -> Ending:
        """Raise this to have the task tried again, after at least `seconds`."""
        message = end("retry", None if seconds is None else _milliseconds(seconds))
        return Ending(str(reason), {**message, "note": str(reason) or None})

    def give_up(self, reason: object = "") -> Ending:
        """Raise this to fail the task with no retry."""
        return Ending(str(reason), end("give_up", str(reason)))

    def quarantine(self, reason: object = "") -> Ending:
        """Raise this to leave the task to a person."""
        return Ending(str(reason), end("quarantine", str(reason)))

    def stop_worker(self, reason: object = "") -> Ending:
        """Raise this if no task can succeed until someone acts."""
        return Ending(str(reason), end("stop_worker", str(reason)))


def _save(name: str, value: object) -> Message:
    return {"type": "save", "step": str(name), "value": as_json(value)}


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))


class Job(_Attempt):
    """One attempt at one task, for a `def` handler.

    After a cancel or a timeout, `step`, `spend`, `sleep` and `check` raise `asyncio.CancelledError`.
    """

    def __init__(
        self, task: Message, ask: Callable[[Message], Message], check: Callable[[], None]
    ) -> None:
        super().__init__(task, time.monotonic)
        self._ask = ask
        self._check = check

    def check(self) -> None:
        """Raise if the attempt has to stop. Call it between the parts of long work."""
        self._check()

    def sleep(self, seconds: float) -> None:
        """Wait, unless the attempt has to stop first."""
        self.check()
        self._ask({"type": "sleep", "ms": _milliseconds(seconds)})
        self.check()

    def step(self, name: str, work: Callable[[], T]) -> T:
        """Return the JSON value that an earlier attempt saved under `name`, or else save `work`'s."""
        self.check()
        if (text := self._saved.get(str(name))) is None:
            save = _save(name, work())
            _granted(self._ask(save))
            text = save["value"]
        return cast(T, json.loads(text))

    def spend(self, estimate: Amounts, work: Callable[[Bill], T]) -> T:
        """Reserve `estimate`, run `work(bill)`, and settle what it gave to `bill`."""
        self.check()
        answer = self._ask({"type": "spend", "estimate": _whole(estimate, "job.spend")})
        receipt = _Receipt(_granted(answer, is_spend=True))
        try:
            value = work(receipt.bill)
            receipt.is_complete = True
        finally:
            _granted(self._ask(receipt.message()))
        return value


async def _awaited(value: Awaitable[T] | T) -> T:
    return cast(T, await value) if isinstance(value, Awaitable) else value


class AsyncJob(_Attempt):
    """One attempt at one task, for an `async def` handler, whose task is cancelled on a stop."""

    def __init__(
        self,
        task: Message,
        ask: Callable[[Message], Awaitable[Message]],
        clock: Callable[[], float],
    ) -> None:
        super().__init__(task, clock)
        self._ask = ask

    async def sleep(self, seconds: float) -> None:
        """Wait, unless the attempt has to stop first."""
        await self._ask({"type": "sleep", "ms": _milliseconds(seconds)})

    async def step(self, name: str, work: Callable[[], Awaitable[T] | T]) -> T:
        """Return the JSON value that an earlier attempt saved under `name`, or else save `work`'s."""
        if (text := self._saved.get(str(name))) is None:
            save = _save(name, await _awaited(work()))
            _granted(await self._ask(save))
            text = save["value"]
        return cast(T, json.loads(text))

    async def spend(self, estimate: Amounts, work: Callable[[Bill], Awaitable[T] | T]) -> T:
        """Reserve `estimate`, run `work(bill)`, and settle what it gave to `bill`."""
        answer = await self._ask({"type": "spend", "estimate": _whole(estimate, "job.spend")})
        receipt = _Receipt(_granted(answer, is_spend=True))
        try:
            value = await _awaited(work(receipt.bill))
            receipt.is_complete = True
        finally:
            _granted(await self._ask(receipt.message()))
        return value
