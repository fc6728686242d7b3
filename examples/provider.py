"""A stand-in for a model provider, on loopback. It bills by the token, and it is flaky.

    python3 examples/provider.py [PORT]

POST {"prompt", "max_tokens"} to the address that it prints, or GET it for the bill so far.
"""

import json
import random
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

INPUT_PRICE, OUTPUT_PRICE = 3, 15  # micro-dollars a token
RETRY_AFTER = 1  # seconds

lock = threading.Lock()
books = {"requests": 0, "billed": 0, "answered": 0, "throttled": 0, "unavailable": 0, "lost": 0}
closed_until = 0.0


def fate_of_next_request() -> str:
    global closed_until
    books["requests"] += 1
    number = books["requests"]
    if number % 100 == 4:
        closed_until = time.monotonic() + RETRY_AFTER
    if time.monotonic() < closed_until:
        return "throttled"
    return {2: "unavailable", 17: "lost"}.get(number % 50, "answered")


class Provider(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with lock:
            self.answer(200, books)

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        prompt = request["prompt"]
        read, written = len(prompt.split()), random.Random(prompt).randint(1, request["max_tokens"])
        with lock:
            fate = fate_of_next_request()
            books[fate] += 1
            if fate in ("answered", "lost"):
                books["billed"] += read * INPUT_PRICE + written * OUTPUT_PRICE
        if fate == "answered":
            usage = {"input_tokens": read, "output_tokens": written}
            self.answer(200, {"text": prompt.upper(), "usage": usage})
        elif fate != "lost":
            self.answer(429 if fate == "throttled" else 503, {"error": fate})

    def answer(self, status: int, reply: object) -> None:
        body = json.dumps(reply).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", str(RETRY_AFTER))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 0), Provider)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
