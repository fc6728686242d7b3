"""examples/fastapi_app.py, served by uvicorn on loopback."""

import socket
import sys

import httpx
import pytest


@pytest.fixture
def client(site, checkout):
    site.init("--tenant-slots=2", "--max-payload=100")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        uvicorn = [sys.executable, "-B", "-m", "uvicorn", f"--fd={listener.fileno()}"]
        app = ["--app-dir", checkout / "examples", "fastapi_app:app"]
        site.start(*uvicorn, *app, pass_fds=[listener.fileno()])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/tasks"
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client


def test_a_full_queue_answers_429_until_a_worker_makes_room(site, client):
    def put(id, text="hello"):
        return client.put(id, json={"text": text})

    assert [put(id).status_code for id in "ab"] == [202, 202]
    full = put("c")
    assert (full.status_code, full.headers["Retry-After"]) == (429, "5")
    assert client.get("c").status_code == 404
    assert put("a").json() == {"status": "replay"}
    assert put("a", "other").status_code == 409
    assert put("d", "x" * 101).status_code == 413
    assert put("d", "").status_code == 422

    site.finish(site.start_worker("import spillgate; spillgate.serve(lambda j: j.payload.upper())"))
    assert client.get("a").json() == {"state": "done", "result": "HELLO"}
    assert put("c").status_code == 202
