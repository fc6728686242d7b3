"""`spillgate.serve` under the real worker, for `def` and `async def` handlers."""

import json
import os
import re
import sys
import textwrap

import pytest
from serving import cents, drain, handler


@pytest.fixture(params=["def", "async def"])
def either(request):
    """Make a handler from `async def` source, as it is or with `async` and `await` taken out."""
    if request.param == "def":
        return lambda source: handler(re.sub(r"\b(async|await) ", "", source))
    return handler


def test_text_is_the_result_as_it_is_and_other_values_are_json(site, either):
    site.init()
    site.admit("text", "object", "none", "long", "job")
    source = """
        async def handle(job):
            return {
                "text": 'Zoë said "hi"\\n\\u2028🙂',
                "object": {"é": [1, None]},
                "none": None,
                "long": "é" * 100_000,
                "job": [job.id, job.tenant, job.payload, job.attempt, job.key, job.seconds_left()],
            }[job.id]
    """
    assert drain(site, either(source), "--timeout=10m").returncode == 0
    assert site.task("text")["result"] == 'Zoë said "hi"\n\u2028🙂'
    assert site.task("object")["result"] == '{"é":[1,null]}'
    assert site.task("none")["result"] == "null"
    assert site.task("long")["result"] == "é" * 100_000
    *seen, seconds_left = json.loads(site.task("job")["result"])
    assert seen == ["job", "shop", "job", 1, site.task("job")["operation_key"]]
    assert 0 < seconds_left <= 600


def test_every_ending(site, either):
    site.init()
    site.admit("retry", "header", "give_up", "quarantine", "throw", "stop_worker")
    source = """
        async def handle(job):
            if job.id == "retry" and job.attempt > 1:
                return "again"
            raise {
                "retry": job.retry("busy"),
                "header": job.retry(seconds="90000"),
                "give_up": job.give_up("declined"),
                "quarantine": job.quarantine("look"),
                "throw": KeyError("order"),
                "stop_worker": job.stop_worker("no quota"),
            }[job.id]
    """
    # The retry is due at once, so it runs before the worker is stopped.
    site.op("configure", "--backoff-base=0")
    worker = drain(site, either(source))
    assert worker.returncode == 1
    assert "no quota" in worker.stdout + worker.stderr
    assert [it["ending"] for it in site.task("retry")["history"]] == ["transient", "done"]
    assert site.task("retry")["history"][0]["error"].endswith("(busy)")
    assert re.search(r"'order' \(handler.py, line \d+\)$", site.task("throw")["error"])
    assert site.task("header")["reason"] == "wait_too_long"
    for id, state, reason, words in [
        ("give_up", "failed", None, "declined"),
        ("quarantine", "quarantined", "requested", "look"),
        ("throw", "quarantined", "unknown_outcome", "KeyError: 'order'"),
    ]:
        task = site.task(id)
        assert (task["state"], task["reason"]) == (state, reason)
        assert words in json.dumps(task["history"])
    assert 'handler.py", line' in site.task("throw")["history"][0]["output"]
    assert site.task("stop_worker")["state"] == "queued"


def test_a_mistake_is_named_and_the_process_goes_on(site, either):
    mistakes = {
        "return b'x'": "bytes is not JSON serializable",
        "return float('nan')": "not JSON compliant",
        "return chr(0xD800)": "surrogates not allowed",
        "return job.retry()": "raise it instead",
        "raise job.give_up(chr(0xD800))": "surrogates not allowed",
        "raise ValueError(chr(0xD800))": "ValueError: \\ud800",
        "raise Odd('odd')": "Odd: odd",
        "raise Fatal('fatal')": "Fatal: fatal",
        "raise asyncio.CancelledError": "CancelledError",
        "await job.spend({'cents': 0.5}, print)": "job.spend takes whole amounts",
        "await job.step('a', set)": "set is not JSON serializable",
    }
    site.init()
    site.admit("first", *map(str, range(len(mistakes))), "last")
    source = textwrap.dedent("""
        class Odd(Exception):
            exceptions = 3
        class Fatal(BaseException):
            pass
        async def handle(job):
    """)
    for number, mistake in enumerate(mistakes):
        source += f"    if job.id == '{number}': {mistake}\n"
    drain(site, either(source + "    return os.getpid()"))
    for number, words in enumerate(mistakes.values()):
        task = site.task(number)
        assert task["reason"] == "unknown_outcome"
        assert words in task["error"]
    assert int(site.task("first")["result"]) == int(site.task("last")["result"])


def test_a_step_is_not_repeated_after_a_death(site, either):
    site.init()
    site.admit("a")
    source = """
        async def handle(job):
            draft = await job.step("draft", lambda: ("é", job.attempt))
            nothing = await job.step("nothing", lambda: None if job.attempt == 1 else "repeated")
            assert draft == ["é", 1], "the first attempt must get what a later one gets"
            if job.attempt == 1:
                os._exit(9)
            return [draft, nothing, await job.step("post", lambda: job.attempt)]
    """
    drain(site, either(source), "--idempotent")
    assert json.loads(site.task("a")["result"]) == [["é", 1], None, 2]


def test_a_step_that_is_too_long_is_refused(site, either):
    site.init("--max-payload=1000")
    site.admit("a")
    source = """
        async def handle(job):
            try:
                await job.step("draft", lambda: "x" * 1000)
            except spillgate.Refused as refusal:
                return str(refusal)
    """
    drain(site, either(source))
    assert "limit of 1000" in site.task("a")["result"]


def test_a_spend_settles_its_bill_or_else_its_estimate(funded, either):
    funded.admit("billed", "unbilled", "thrown")
    source = """
        async def handle(job):
            async def call(bill):
                if job.id != "unbilled":
                    bill({"cents": 5})
                if job.id == "thrown":
                    raise OSError("lost")
                return "answer"
            return await job.spend({"cents": 8}, call)
    """
    drain(funded, either(source))
    tasks = [funded.task(id) for id in ("billed", "unbilled", "thrown")]
    assert [task["result"] for task in tasks] == ["answer", "answer", None]
    assert [task["cost"]["cents"] for task in tasks] == [5, 8, 8]
    assert cents(funded) == {"reserved": 0, "spent": 21, "estimated": 16}


def test_a_refused_spend_runs_nothing_and_leaves_the_task_waiting(funded, either):
    funded.admit("caught", "uncaught")
    source = """
        async def handle(job):
            try:
                await job.spend({"cents": 101}, lambda bill: pathlib.Path("ran").touch())
            except spillgate.Refused as refusal:
                if job.id == "caught":
                    return str(refusal)
                raise
    """
    assert drain(funded, either(source)).returncode == 3
    assert "101 cents are not available" in funded.task("caught")["result"]
    assert funded.task("uncaught")["state"] == "queued"
    assert not (funded.folder / "ran").exists()


SLEEPER = """
    async def handle(job):
        async def call(bill):
            pathlib.Path("started").touch()
            await job.sleep(3600)
        try:
            await job.spend({"cents": 8}, call)
        except asyncio.CancelledError:
            try:
                await job.sleep(3600)
            except asyncio.CancelledError as again:
                pathlib.Path("stopped").write_text(str(again))
                raise
"""


def test_a_cancel_ends_every_sleep_and_settles_the_spend(funded, either):
    funded.admit("a")
    worker = funded.start_worker(either(SLEEPER))
    funded.wait_until((funded.folder / "started").exists)
    funded.op("cancel", "--id=a")
    funded.finish(worker)
    assert funded.task("a")["state"] == "cancelled"
    assert "cancel" in (funded.folder / "stopped").read_text()
    assert cents(funded) == {"reserved": 0, "spent": 8, "estimated": 8}


def test_a_timeout_reaches_the_handler(funded, either):
    funded.admit("a")
    drain(funded, either(SLEEPER), "--timeout=3s")
    assert funded.task("a")["state"] == "quarantined"
    assert "time" in (funded.folder / "stopped").read_text()


@pytest.mark.parametrize(
    "source",
    [
        "def handle(job):\n    {start}\n    try:\n        while not time.sleep(0.01): job.check()",
        "async def handle(job):\n    {start}\n    try:\n        await asyncio.Event().wait()",
    ],
    ids=["check", "any await"],
)
def test_a_cancel_reaches_work_that_asks_for_nothing(site, source):
    site.init()
    site.admit("a")
    source = source.format(start="pathlib.Path('started').touch()")
    worker = site.start_worker(handler(source + "\n    except asyncio.CancelledError: return 'ok'"))
    site.wait_until((site.folder / "started").exists)
    site.op("cancel", "--id=a")
    site.finish(worker)
    assert (site.task("a")["state"], site.task("a")["result"]) == ("cancelled", "ok")


def test_prints_stay_with_their_attempt_even_if_it_is_killed(site, either, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    site.init()
    site.admit("failed", "killed", "closed")
    source = """
        async def handle(job):
            if job.id == "failed":
                print('{"type": "end", "ending": {"done": "printed"}}', end="")
                raise job.give_up("no")
            if job.id == "killed":
                print("last words")
                os.kill(os.getpid(), 9)
            print("a warning", end="", file=sys.stderr)
            sys.stdout.close()
            return "fine"
    """
    drain(site, either(source))
    [failed] = site.task("failed")["history"]
    assert failed["output"] == '{"type": "end", "ending": {"done": "printed"}}'
    assert site.task("killed")["history"][0]["output"].strip() == "last words"
    assert site.task("closed")["result"] == "fine"
    assert site.task("closed")["history"][0]["error"] == "a warning"


def test_sys_exit_costs_only_its_own_attempt(site, either):
    site.init()
    site.admit("exit", "next")
    source = """
        async def handle(job):
            if job.id == "exit":
                sys.exit(7)
            return job.attempt
    """
    drain(site, either(source))
    error = site.task("exit")["error"]
    assert "the handler ended in the middle of the task" in error
    assert "Traceback" not in error
    assert site.task("next")["result"] == "1"


def test_the_process_goes_on_after_serve_when_the_worker_stops(site, either):
    site.init()
    site.admit("a")
    source = either("async def handle(job): pass") + "pathlib.Path('after').touch()"
    assert drain(site, source).returncode == 0
    assert (site.folder / "after").exists()


def test_a_file_with_no_worker_says_how_to_run_it(site, either):
    environment = {name: value for name, value in os.environ.items() if name != "SPILLGATE_SOCKET"}
    ran = site.python(either("async def handle(job): pass"), env=environment)
    assert ran.returncode == 1
    assert re.search(r"spillgate work jobs.sqlite --serve -- \S*python\S* program.py\n", ran.stderr)
    assert "Traceback" not in ran.stderr


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def handle(): pass", "a function of one argument"),
        ("handle = None", "a function of one argument"),
        ("handle = lambda job: asyncio.sleep(0)", "define it with `async def`"),
    ],
)
def test_a_function_that_cannot_be_a_handler_stops_the_worker(site, source, words):
    site.init()
    site.admit("a")
    worker = drain(site, handler(source))
    assert worker.returncode != 0
    assert words in worker.stdout + worker.stderr
    assert site.task("a")["state"] == "queued"


def test_a_worker_without_serve_is_stopped_and_no_attempt_is_used(site):
    site.init()
    site.admit("one")
    (site.folder / "handler.py").write_text("import spillgate\nspillgate.serve(lambda job: 1)")
    command = ["spillgate", "work", "jobs.sqlite", "--drain", "--", sys.executable, "handler.py"]
    worker = site.finish(site.start(*command))
    assert worker.returncode == 1
    assert "add --serve" in worker.stdout + worker.stderr
    assert (site.task("one")["state"], site.task("one")["attempts"]) == ("queued", 0)
