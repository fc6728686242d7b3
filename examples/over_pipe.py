"""Asks a flaky provider 20 questions under a budget, by talking to `spillgate pipe`.

    python3 examples/provider.py 8741 &
    python3 examples/over_pipe.py questions.sqlite http://127.0.0.1:8741

Stop it at any point and run it again: it goes on from where it was.
"""

import json
import subprocess
import sys
import time
from typing import Any
from urllib.error import HTTPError
from urllib.request import urlopen

INPUT_PRICE, OUTPUT_PRICE, MAX_TOKENS = 3, 15, 100  # micro-dollars a token
Reply = dict[str, Any]


class Queue:
    def __init__(self, path: str) -> None:
        self.pipe = subprocess.Popen(
            ["spillgate", "pipe", path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def __call__(self, op: str, **fields: object) -> Reply:
        assert self.pipe.stdin and self.pipe.stdout
        print(json.dumps({"op": op, **fields}), file=self.pipe.stdin, flush=True)
        reply: Reply = json.loads(self.pipe.stdout.readline())
        if reply["status"] == "error":
            raise RuntimeError(reply["message"])
        return reply


def attempt(queue: Queue, task: Reply, url: str) -> None:
    token = {"id": task["id"], "generation": task["generation"]}
    call = {**token, "call": "ask"}
    most = len(task["payload"].encode()) * INPUT_PRICE + MAX_TOKENS * OUTPUT_PRICE
    if queue("reserve", **call, cost={"microusd": most})["status"] == "insufficient":
        queue("defer", **token, after=0)
        sys.exit("the budget is empty; the rest stays queued")
    if queue("dispatch", **call)["status"] != "dispatched":
        queue("defer", **token, after=0)
        return
    request = json.dumps({"prompt": task["payload"], "max_tokens": MAX_TOKENS}).encode()
    try:
        answer = json.load(urlopen(url, request, timeout=10))  # well inside the lease of 30 s
    except HTTPError as refusal:
        seconds = int(refusal.headers.get("Retry-After", 0))
        kind = {"class": "transient" if refusal.code in (429, 503) else "permanent"}
        queue("settle", **call, cost={"microusd": 0}, outcome="failed")
        queue("fail", **token, **kind, retry_after=seconds * 1000, error=str(refusal))
        time.sleep(seconds)  # the next task would be turned away too
    except OSError as error:  # it may have been billed
        queue("settle", **call, cost={"microusd": most}, outcome="unknown")
        queue("fail", **token, **{"class": "unknown"}, error=str(error))
    else:
        usage = answer["usage"]
        cost = usage["input_tokens"] * INPUT_PRICE + usage["output_tokens"] * OUTPUT_PRICE
        queue("settle", **call, cost={"microusd": cost}, outcome="succeeded")
        queue("resolve", **token, result=answer["text"])


def main(path: str, url: str) -> None:
    queue = Queue(path)
    queue("init", policy={"idempotent": True})
    queue("fund", account="microusd", limit=100_000)
    for number in range(20):
        queue("admit", id=f"q{number}", tenant="me", payload=f"What is {number} squared?")
    while True:
        reply = queue("claim")
        if reply["status"] == "claimed":
            attempt(queue, reply, url)
        elif reply["next_due"] is None:
            break
        else:
            time.sleep((reply["next_due"] - reply["now"]) / 1000)
    print(json.dumps(queue("balance", account="microusd")))
    queue.pipe.communicate()


if __name__ == "__main__":
    main(*sys.argv[1:])
