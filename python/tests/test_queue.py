"""`spillgate.Queue` against the real program."""

import asyncio
import gc
import os
import pickle
import shlex
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import spillgate


class Awaiting:
    """Calls the awaitable form of each method of a queue."""

    def __init__(self, queue):
        self._queue = queue

    def __getattr__(self, name):
        method = getattr(self._queue, f"{name}_async")
        return lambda *args, **keywords: asyncio.run(method(*args, **keywords))


@pytest.fixture
def program(site):
    """The real program, behind a script that notes its process id."""
    script = site.folder / "noted"
    real = shlex.quote(shutil.which("spillgate"))
    script.write_text(f'#!/bin/sh\necho $$ > "$0.pid"\nexec {real} "$@"\n')
    script.chmod(0o755)
    return script


def pid_of(program):
    return int(program.with_suffix(".pid").read_text())


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def queue(site, program):
    site.init()
    with spillgate.Queue(site.db, program=program) as queue:
        yield queue


@pytest.fixture(params=["blocking", "awaitable"])
def either(request, queue):
    return queue if request.param == "blocking" else Awaiting(queue)


def work(id):
    return {"id": id, "tenant": "shop", "payload": f"payload of {id}"}


@contextmanager
def write_lock(site):
    """Hold the file's write lock, so that an admit has to wait."""
    with closing(sqlite3.connect(site.db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def test_admit_inspect_and_cancel(site, either):
    text = 'Zoë\n"🙂"\u2028\0' * 10_000
    assert either.admit(id="é", tenant="shop", payload=text) == "accepted"
    assert either.admit(id="é", tenant="shop", payload=text) == "replay"
    task = either.inspect("é")
    assert (task.id, task.tenant, task.payload, task.state) == ("é", "shop", text, "queued")
    assert either.cancel("é") == "cancelled"
    assert site.task("é")["state"] == "cancelled"

    either.admit(**work("held"))
    site.op("claim")
    assert either.cancel("held") == "cancel_requested"


def test_the_times_of_a_policy_are_seconds(site, either):
    either.admit(**work("a"), delay=1.5, deadline=60, max_attempts=2, idempotent=True)
    same = ["--delay=1500ms", "--deadline=1m", "--max-attempts=2", "--idempotent"]
    again = site.op("admit", "--id=a", "--tenant=shop", "--payload=payload of a", *same)
    assert again["status"] == "replay"
    with pytest.raises(TypeError, match="delay takes a number of seconds"):
        either.admit(**work("b"), delay="1h")


def test_every_refusal_raises(site, either):
    def refusal(kind, words, call, *args, **keywords):
        with pytest.raises(kind, match=words) as caught:
            call(*args, **keywords)
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (type(copy), str(copy), copy.code) == (kind, str(caught.value), caught.value.code)
        return caught.value.code

    def admit(id, **changes):
        either.admit(**{**work(id), **changes})

    site.op("configure", "--tenant-slots=1", "--global-slots=2", "--max-payload=100")
    admit("a")
    assert refusal(spillgate.QueueFull, "tenant_slots is 1", admit, "b") == "tenant_full"
    admit("b", tenant="second")
    code = refusal(spillgate.QueueFull, "global_slots is 2", admit, "c", tenant="third")
    assert code == "global_full"
    refusal(spillgate.Conflict, "different payload", admit, "a", payload="other")
    refusal(spillgate.Oversize, "101 bytes, and max_payload is 100", admit, "c", payload="x" * 101)
    refusal(spillgate.InvalidInput, "dealy", admit, "c", dealy=1)
    for payload in ("", {"not": "text"}, "\ud800", "x" * 1_000_000):
        refusal(spillgate.InvalidInput, r"\w", admit, "c", payload=payload)
    for call in (either.inspect, either.cancel, either.wait):
        refusal(spillgate.NotFound, "'c' does not exist", call, "c")
    either.cancel("a")
    refusal(spillgate.AlreadyFinished, "ended as cancelled", either.cancel, "a")


def test_a_missing_file_is_named_and_not_created(site):
    with spillgate.Queue(site.db) as queue, pytest.raises(spillgate.QueueError) as caught:
        queue.admit(**work("a"))
    assert caught.value.code == "no_queue"
    assert str(site.db) in str(caught.value)
    assert not site.db.exists()


def test_wait_gives_the_result_or_says_how_the_task_ended(site, either):
    for id in ("done", "empty", "failed", "quarantined"):
        either.admit(**work(id))
    for timeout in (0, 0.05):
        with pytest.raises(TimeoutError, match="'done' did not end"):
            either.wait("done", timeout=timeout)
    source = """import spillgate
def handle(job):
    if job.id in ("done", "empty"):
        return "answer" if job.id == "done" else ""
    raise job.give_up("declined") if job.id == "failed" else job.quarantine("look")
spillgate.serve(handle)"""
    site.start_worker(source)
    assert either.wait("done") == "answer"
    assert either.wait("done", timeout=0) == "answer"
    assert either.wait("empty", timeout=60) == ""
    for state, words in [("failed", "declined"), ("quarantined", "requested")]:
        with pytest.raises(spillgate.NotDone, match=words) as caught:
            either.wait(state, timeout=60)
        assert caught.value.code == caught.value.task.state == state


def test_wait_times_out_even_if_the_program_does_not_reply(either, program):
    either.admit(**work("a"))
    os.kill(pid_of(program), signal.SIGSTOP)
    try:
        with pytest.raises(TimeoutError):
            either.wait("a", timeout=0)
    finally:
        os.kill(pid_of(program), signal.SIGCONT)
    assert either.cancel("a") == "cancelled"


def test_threads_and_event_loops_each_get_their_own_replies(queue):
    def blocking(name):
        for id in (f"{name}-{number}" for number in range(50)):
            assert queue.admit(**work(id)) == "accepted"
            assert queue.inspect(id).payload == work(id)["payload"]

    async def one(id):
        assert await queue.admit_async(**work(id)) == "accepted"
        assert (await queue.inspect_async(id)).payload == work(id)["payload"]

    async def awaiting(name):
        await asyncio.gather(*(one(f"{name}-{number}") for number in range(200)))

    with ThreadPoolExecutor(6) as pool:
        threads = [pool.submit(blocking, name) for name in "abcd"]
        threads += [pool.submit(asyncio.run, awaiting(name)) for name in "ef"]
    for thread in threads:
        thread.result()


def test_concurrent_admits_share_commits(site, queue):
    async def admit_all():
        with write_lock(site):
            calls = [asyncio.create_task(queue.admit_async(**work(str(n)))) for n in range(300)]
            await asyncio.sleep(0)
        await asyncio.gather(*calls)

    queue.admit(**work("first"))
    asyncio.run(admit_all())
    # Each commit adds at least one page to the WAL, which is not reused before it has 1,000.
    with closing(sqlite3.connect(site.db)) as reader:
        [(page_bytes,)] = reader.execute("PRAGMA page_size")
    assert site.db.with_suffix(".sqlite-wal").stat().st_size // page_bytes < 300


def test_a_busy_program_blocks_no_loop_and_a_cancelled_await_shifts_no_reply(site, queue, program):
    async def main():
        os.kill(pid_of(program), signal.SIGSTOP)
        try:
            # These are far more than the socket holds, so a write on the loop would block it.
            big = [{**work(str(number)), "payload": "x" * 200_000} for number in range(20)]
            admits = [asyncio.create_task(queue.admit_async(**it)) for it in big]
            reads = [asyncio.create_task(queue.inspect_async(id)) for id in "abab"]
            await asyncio.sleep(0.05)
            for call in (*admits[::2], reads[0], reads[3]):
                call.cancel()
            await asyncio.sleep(0)
        finally:
            os.kill(pid_of(program), signal.SIGCONT)
        assert await asyncio.gather(*admits[1::2]) == ["accepted"] * 10
        assert [(await read).id for read in reads[1:3]] == ["b", "a"]

    queue.admit(**work("a"))
    queue.admit(**work("b"))
    asyncio.run(main())
    assert queue.inspect("b").id == "b"


def test_a_dead_program_fails_the_calls_under_way_and_is_replaced(site, queue, program):
    async def main():
        with write_lock(site):
            calls = [asyncio.create_task(queue.admit_async(**work(id))) for id in "bcd"]
            await asyncio.sleep(0)
            os.kill(pid_of(program), signal.SIGKILL)
            return await asyncio.gather(*calls, return_exceptions=True)

    queue.admit(**work("a"))
    errors = asyncio.run(main())
    assert [type(error) for error in errors] == [spillgate.PipeEnded] * 3
    assert "ended with signal 9" in str(errors[0])
    assert queue.admit(**work("b")) == "accepted"


def test_a_program_that_cannot_run_gives_its_own_words(site, program):
    program.write_text("#!/bin/sh\necho 'a library is missing' >&2\nexit 127\n")
    with spillgate.Queue(site.db, program=program) as queue:
        for _ in range(2):
            with pytest.raises(spillgate.PipeEnded, match=r"exit code 127.*\na library is missing"):
                queue.inspect("a")


def test_close_answers_the_calls_under_way_and_ends_the_program(site, queue, program):
    async def main():
        async with queue:
            calls = [asyncio.create_task(queue.admit_async(**work(str(n)))) for n in range(100)]
            await asyncio.sleep(0)
        return await asyncio.gather(*calls)

    assert asyncio.run(main()) == ["accepted"] * 100
    assert not is_running(pid_of(program))
    with pytest.raises(spillgate.QueueError, match="closed"):
        queue.inspect("0")


def test_a_queue_that_is_dropped_ends_its_program(site, program):
    site.init()
    spillgate.Queue(site.db, program=program).admit(**work("a"))
    gc.collect()
    site.wait_until(lambda: not is_running(pid_of(program)))


def test_a_fork_gets_its_own_program_and_holds_up_no_close(site):
    site.init()
    ran = site.python("""
        import os, sys, spillgate
        queue = spillgate.Queue("jobs.sqlite")
        def use(name):
            for id in (f"{name}-{number}" for number in range(50)):
                assert queue.admit(id=id, tenant="shop", payload=id) == "accepted"
                assert queue.inspect(id).payload == id
        use("before")
        os.chdir("/")
        hear, tell = os.pipe()
        if os.fork() == 0:
            os.close(tell)
            use("child")
            os.read(hear, 1)
            use("after the parent closed")
            queue.close()
            sys.exit(0)
        use("parent")
        queue.close()
        os.close(tell)
        assert os.wait()[1] == 0
    """)
    assert ran.returncode == 0, ran.stderr
    assert site.task("after the parent closed-49")["state"] == "queued"


def test_ctrl_c_and_a_default_socket_timeout_do_not_reach_the_program(site, program):
    site.init()
    source = """
        import os, pathlib, signal, socket, time, spillgate
        socket.setdefaulttimeout(0.001)
        queue = spillgate.Queue("jobs.sqlite", program="./noted")
        queue.admit(id="a", tenant="shop", payload="a")
        first = pathlib.Path("noted.pid").read_text()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        os.killpg(0, signal.SIGINT)
        time.sleep(0.05)
        queue.admit(id="b", tenant="shop", payload="b")
        assert pathlib.Path("noted.pid").read_text() == first
    """
    ran = site.python(source, start_new_session=True)
    assert (ran.returncode, ran.stderr) == (0, "")
