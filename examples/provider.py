"""A stand-in for a model provider, on loopback, with the chat completions of OpenAI's API.

It answers with the prompt in capitals, and bills by the token. It prints the address to put in
OPENAI_BASE_URL, and a GET of that address returns the bill so far.
"""

import argparse
import json
import threading
import time
import zlib
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_PRICE, OUTPUT_PRICE = 3, 15  # micro-dollars a token
MESSAGE_TOKENS = 7  # what frames a message is billed too
MOST_INPUT_TOKENS = 1000

# Each fault meets the request with this number in every 50. A lost or hung request is billed.
FAULTS = {2: "unavailable", 4: "throttled", 12: "lost", 20: "hung", 35: "throttled_ms"}
# The header that asks for a wait, its value, and the wait in seconds.
WAITS = {"throttled": ("Retry-After", "1", 1.0), "throttled_ms": ("retry-after-ms", "300", 0.3)}
ERRORS = {
    "wrong_key": (401, "invalid_api_key"),
    "too_long": (400, "context_length_exceeded"),
    "over_quota": (429, "insufficient_quota"),
    "throttled": (429, "rate_limit_exceeded"),
    "throttled_ms": (429, "rate_limit_exceeded"),
    "unavailable": (503, "overloaded"),
}


class Books:
    """Decides the fate of each request, and keeps the bill."""

    def __init__(self, faults: list[str], quota: float, key: str | None) -> None:
        self._faults = {number: fault for number, fault in FAULTS.items() if fault in faults}
        self._quota, self._key = quota, key
        self._lock = threading.Lock()
        self._totals = Counter[str]()
        self._billed_by_prompt = Counter[str]()
        self._not_before: dict[str, float] = {}

    def enter(self, authorization: str | None, prompt: str, read: int, written: int) -> str:
        cost = read * INPUT_PRICE + written * OUTPUT_PRICE
        with self._lock:
            self._totals["requests"] += 1
            self._totals["too_early"] += time.monotonic() < self._not_before.pop(prompt, 0)
            if self._key is not None and authorization != f"Bearer {self._key}":
                fate = "wrong_key"
            elif read > MOST_INPUT_TOKENS:
                fate = "too_long"
            elif self._totals["billed"] + cost > self._quota:
                fate = "over_quota"
            else:
                fate = self._faults.get(self._totals["requests"] % 50, "answered")
            self._totals[fate] += 1
            if fate in WAITS:
                self._not_before[prompt] = time.monotonic() + WAITS[fate][2]
            if fate not in ERRORS:
                self._totals["billed"] += cost
                self._billed_by_prompt[prompt] += cost
        return fate

    def bill(self) -> dict[str, object]:
        with self._lock:
            return {"billed": 0, **self._totals, "by_prompt": dict(self._billed_by_prompt)}


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # keeps connections alive
    wbufsize = -1  # sends a reply's headers and body together
    disable_nagle_algorithm = True
    books: Books

    def handle(self) -> None:
        with suppress(ConnectionError):  # the client was killed
            super().handle()

    def do_GET(self) -> None:
        self.reply(200, self.books.bill())

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["messages"][-1]["content"]
        read = len(prompt.split()) + MESSAGE_TOKENS
        written = 1 + zlib.crc32(prompt.encode()) % request.get("max_completion_tokens", 4000)
        fate = self.books.enter(self.headers["Authorization"], prompt, read, written)
        if fate == "answered":
            self.reply(200, completion(request["model"], prompt.upper(), read, written))
        elif fate in ERRORS:
            status, code = ERRORS[fate]
            self.reply(status, {"error": {"message": fate, "code": code}}, WAITS.get(fate))
        else:
            if fate == "hung":
                self.rfile.read()  # returns when the client gives up
            self.close_connection = True

    def reply(self, status: int, value: object, wait: tuple[str, str, float] | None = None) -> None:
        body = json.dumps(value).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if wait:
            self.send_header(wait[0], wait[1])
        self.end_headers()
        self.wfile.write(body)


def completion(model: str, text: str, read: int, written: int) -> dict[str, object]:
    message = {"role": "assistant", "content": text}
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return {
        "id": "stand-in",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": usage,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int, nargs="?", default=0, help="default: any free port")
    parser.add_argument("--faults", nargs="+", default=[], choices=list(FAULTS.values()))
    parser.add_argument("--quota", type=int, default=float("inf"), help="in micro-dollars")
    parser.add_argument("--key", help="the only API key to accept; default: any")
    options = parser.parse_args()
    Provider.books = Books(options.faults, options.quota, options.key)
    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", options.port), Provider) as server:
        print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
        with suppress(KeyboardInterrupt):
            server.serve_forever()


if __name__ == "__main__":
    main()
