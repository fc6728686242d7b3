"""`spillgate judge LEVEL -- CMD` on real Python processes.

The reference answers meet one fault. With SPILLGATE_TEST_FAULTS=2 they meet two, which takes minutes.
"""

import base64
import json
import os
import pty
import re
import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

import pytest

FAULTS = int(os.environ.get("SPILLGATE_TEST_FAULTS", "1"))

# What the page says of each level's JavaScript: how it rules on the starter and after how many
# runs, and how many runs the answer takes with one fault and with two.
PAGE = json.loads((Path(__file__).parents[2] / "tests/packages/handlers/rulings.json").read_text())

# When one parallel branch raises, Python's `serve` cancels the others that are spending. In the page
# they go on, so a second fault has more places to strike there.
FEWER_RUNS = {("budget", 2): 90, ("agent", 2): 1358}

PRELUDE = """\
import asyncio, json, os, random, sys, threading, time, urllib.error, urllib.request
import spillgate

def post(service, path, body, key=None, timeout=10):
    headers = {"Idempotency-Key": key} if key else {}
    request = urllib.request.Request(os.environ[service] + path, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=timeout) as reply:
        return json.load(reply)

def charge(job, key=None):
    return post("PAYMENTS_URL", "/charges", json.loads(job.payload), key or job.key)

def ask(prompt):
    return post("MODEL_URL", "/complete", {"prompt": prompt}, timeout=4)["text"]
"""

# A client with no library, which knows nothing of lockstep.
PLAIN = """
import socket, types
worker = socket.socket(socket.AF_UNIX)
worker.connect(os.environ["SPILLGATE_SOCKET"])
for line in worker.makefile():
    if (task := json.loads(line))["type"] == "task":
        try:
            ending = {"done": json.dumps(handle(types.SimpleNamespace(**task)))}
        except OSError as error:
            ending = {"threw": str(error)}
        worker.sendall(json.dumps({"type": "end", "ending": ending}).encode() + b"\\n")
"""


def spillgate(site, *words, **options):
    process = site.start("spillgate", *words, **options)
    out, errors = process.communicate()
    return subprocess.CompletedProcess(words, process.returncode, out, errors)


def write(site, source):
    (site.folder / "handler.py").write_text(source)
    return ["--", sys.executable, "handler.py"]


def judge(site, level, source, *flags, **options):
    ran = spillgate(site, "judge", level, "--json", *flags, *write(site, source), **options)
    verdict = json.loads(ran.stdout)
    assert list(verdict) == ["ruling", "detail", "runs", "script"]
    assert ran.returncode == {"right": 0, "error": 2}.get(verdict["ruling"], 3)
    return verdict


def served(source):
    return PRELUDE + textwrap.dedent(source) + "\nspillgate.serve(handle)\n"


def plain(source):
    return PRELUDE + textwrap.dedent(source) + PLAIN


def assert_rules(verdict, ruling, *phrases):
    assert verdict["ruling"] == ruling, verdict["detail"]
    for phrase in phrases:
        assert phrase in verdict["detail"]


def starter(site, level):
    return spillgate(site, "judge", level, "--starter", "python").stdout


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_every_level_is_covered(site):
    listed = re.findall(r"^(\w+) +Handler:", spillgate(site, "judge").stdout, re.MULTILINE)
    assert listed == list(PAGE)


@pytest.mark.parametrize("level", PAGE)
def test_a_starter_fails_as_in_the_page(site, level):
    verdict = judge(site, level, starter(site, level))
    assert_rules(verdict, PAGE[level]["ruling"], PAGE[level]["harm"])
    assert verdict["runs"] == PAGE[level]["starter_runs"]


@pytest.mark.parametrize("level", PAGE)
def test_a_reference_answer_passes_as_in_the_page(site, checkout, level):
    [file] = (checkout / "src/course/levels").glob(f"*-{level}.md")
    [source] = re.findall(r"```python\n(.*?)```", file.read_text(encoding="utf-8"), re.DOTALL)
    verdict = judge(site, level, source, f"--faults={FAULTS}")
    assert_rules(verdict, "right")
    assert verdict["runs"] == FEWER_RUNS.get(
        (level, FAULTS), PAGE[level]["answer_runs"][FAULTS - 1]
    )
    assert "\n" not in verdict["detail"], "this ruling needs no caveat"


def test_urllib_passes_and_no_proxy_is_used(site):
    # A proxy with this scheme makes urllib fail before it connects to anything.
    proxied = {**os.environ, "http_proxy": "none://proxy.invalid", "no_proxy": "", "NO_PROXY": ""}
    source = served("handle = charge")
    verdict = judge(site, "charge_once", source, f"--faults={FAULTS}", env=proxied)
    assert_rules(verdict, "right")
    assert verdict["runs"] == PAGE["charge_once"]["answer_runs"][FAULTS - 1]


def test_a_key_in_memory_is_lost_in_a_real_death(site):
    source = """
        KEYS = {}
        def handle(job):
            charge(job, KEYS.setdefault(job.id, os.urandom(8).hex()))
    """
    assert_rules(judge(site, "charge_once", served(source)), "unsafe", "twice", "orker A")


def test_calls_that_change_from_run_to_run_are_reported(site):
    source = """
        def handle(job):
            if not os.path.exists("seen"):
                open("seen", "w").close()
                job.step("first", lambda: 1)
            charge(job)
    """
    verdict = judge(site, "charge_once", served(source), "--faults=1")
    assert_rules(verdict, "right", "some faults were not tried")


WAITS_AFTER_429 = """
    from time import monotonic, sleep
    def handle(job):
        while True:
            try:
                return charge(job)
            except urllib.error.HTTPError as error:
                if error.code == 402:
                    raise job.give_up("declined")
                until = monotonic() + float(error.headers.get("Retry-After", 0)) - {early}
                while monotonic() < until:
                    sleep(until - monotonic())
"""


def test_a_blocking_sleep_counts_to_the_millisecond(site):
    def ruling(early):
        source = served(WAITS_AFTER_429.format(early=early))
        return judge(site, "error_classes", source, "--faults=1")

    assert_rules(ruling(0), "right")
    assert_rules(ruling(0.001), "unsafe", "1 ms too soon")


def test_a_def_handler_must_check_for_a_cancel(site):
    source = """
        def handle(job):
            answers = []
            for prompt in json.loads(job.payload)["questions"]:
                {check}
                answers.append(ask(prompt))
            return answers
    """
    checks = judge(site, "cancel", served(source.format(check="job.check()")), "--faults=1")
    assert_rules(checks, "right")
    assert_rules(judge(site, "cancel", served(source.format(check=""))), "unsafe", "signal")


def test_a_request_with_no_timeout_hangs_until_the_kill(site):
    source = """
        def handle(job):
            [prompt] = json.loads(job.payload)["questions"]
            return post("MODEL_URL", "/complete", {"prompt": prompt}, timeout=None)["text"]
    """
    assert_rules(judge(site, "deadline", served(source)), "unsafe", "was killed")


def test_a_slow_process_gets_the_same_run(site):
    source = """
        import httpx
        async def one(client, prompt):
            await asyncio.to_thread(threading.Event().wait, {pause})
            for _ in range(2):
                threading.Event().wait({pause})
                try:
                    reply = await client.post(os.environ["MODEL_URL"] + "/complete", json={{"prompt": prompt}})
                    return reply.json()["text"]
                except (httpx.TimeoutException, asyncio.CancelledError):
                    await asyncio.sleep(0.02)
        async def handle(job):
            async with httpx.AsyncClient(timeout=0.01) as client:
                return [await one(client, it) for it in json.loads(job.payload)["questions"]]
    """
    fast, slow = (judge(site, "cancel", served(source.format(pause=it))) for it in (0, 0.05))
    assert_rules(fast, "unsafe")
    assert slow == fast


@pytest.mark.parametrize(
    ("source", "phrases"),
    [
        ("import missing_module", ["did not connect", "No module named 'missing_module'"]),
        ("post('MAIL_URL', '/messages', {})", ["while it was loading"]),
        ("def handle(job): print('last words', file=sys.stderr); os._exit(7)", ["7", "last words"]),
        ("async def handle(job): await asyncio.Event().wait()", ["never settles"]),
        ("def handle(job):\n    while True: charge(job)", ["Does a loop never end?"]),
        (
            "def handle(job): post('MAIL_URL', '', {'text': 'x' * 200_000})",
            ["a request of over 131072 bytes"],
        ),
        (
            "async def handle(job): await asyncio.to_thread(charge, job)",
            ["sends a request from another thread"],
        ),
        (
            "async def handle(job): await (await asyncio.create_subprocess_exec('cat', stdin=-1, stdout=-1)).stdout.read()",  # noqa: E501
            ["does not lead to the judge"],
        ),
    ],
)
def test_a_handler_that_cannot_be_judged_is_an_error(site, source, phrases):
    assert_rules(judge(site, "charge_once", served(source)), "error", *phrases)


def test_a_loop_that_never_ends_uses_up_the_patience(site):
    source = served("def handle(job): threading.Event().wait()")
    assert_rules(judge(site, "charge_once", source, "--patience=1s"), "error", "--patience")


def test_a_command_that_cannot_start_is_an_error(site):
    ran = spillgate(site, "judge", "charge_once", "--", "./missing")
    assert ran.returncode == 2
    assert "`./missing` cannot start" in ran.stdout


def test_a_thread_that_runs_on_is_reported(site):
    source = """
        threading.Thread(target=threading.Event().wait).start()
        handle = charge
    """
    verdict = judge(site, "charge_once", served(source), "--faults=0")
    assert_rules(verdict, "right", "other threads")


def test_a_plain_client_is_judged_where_it_does_one_thing_at_a_time(site):
    right = judge(site, "charge_once", plain("handle = charge"), "--faults=1")
    assert_rules(right, "right", "only if it does one thing at a time")
    assert right["runs"] == PAGE["charge_once"]["answer_runs"][0]
    assert_rules(judge(site, "sent_twice", plain("handle = charge")), "unsafe", "twice")


def test_a_plain_client_may_send_its_body_in_chunks(site):
    source = """
        def handle(job):
            chunks = [job.payload[:9].encode(), job.payload[9:].encode()]
            urllib.request.urlopen(os.environ["PAYMENTS_URL"] + "/charges", iter(chunks))
    """
    assert_rules(judge(site, "charge_once", plain(source), "--faults=0"), "right")


def test_a_real_wait_of_a_plain_client_counts_after_a_429(site):
    source = """
        def handle(job):
            try:
                charge(job)
            except urllib.error.HTTPError as error:
                if job.id == "task-1":
                    time.sleep(float(error.headers.get("Retry-After", 0)))
                raise
    """
    # The first task gets past its 429, and fails in a later run, by trying a declined card again.
    verdict = judge(site, "error_classes", plain(source))
    assert_rules(verdict, "unsafe", "declined", "took a real pause")


@pytest.mark.parametrize(
    ("level", "body", "phrase"),
    [
        ("deadline", "return post('MODEL_URL', '/complete', {'prompt': job.payload}, timeout=None)", "a stop"),
        ("budget", """worker.sendall(b'{"type":"sleep","ask":1,"ms":1}\\n' * 2); time.sleep(99)""", "several"),
        ("budget", "worker.sendall(b'hello\\n')", "broke the protocol: it sent `hello`"),
        ("budget", """worker.sendall(b'{"type":"end_refused","spend":4}\\n')""", "spend 4 is not"),
    ],
)  # fmt: skip
def test_a_plain_client_is_refused_and_not_guessed_at(site, level, body, phrase):
    assert_rules(judge(site, level, plain(f"def handle(job): {body}")), "error", phrase)


LEAVES_A_CHILD = """
    import subprocess
    child = subprocess.Popen(["sleep", "600"])
    with open("pids", "a") as pids:
        print(os.getpid(), child.pid, file=pids)
"""


def test_no_process_outlives_the_judge(site):
    source = served(LEAVES_A_CHILD + "    handle = charge")
    assert_rules(judge(site, "charge_once", source, "--faults=1"), "right")
    pids = (site.folder / "pids").read_text().split()
    assert len(pids) > 2 * PAGE["charge_once"]["answer_runs"][0]
    assert not any(map(is_running, pids))


def test_no_process_outlives_a_judge_that_is_killed(site):
    command = write(site, served(LEAVES_A_CHILD + "    def handle(job): threading.Event().wait()"))
    (site.folder / "pids").touch()
    judging = site.start("spillgate", "judge", "charge_once", *command)
    pids = site.wait_until(lambda: (site.folder / "pids").read_text().split())
    assert all(map(is_running, pids))
    judging.kill()
    site.wait_until(lambda: not any(map(is_running, pids)))


def test_a_terminal_gets_progress_and_the_link_holds_the_run(site):
    command = write(site, starter(site, "charge_once"))
    screen, terminal = pty.openpty()
    ran = spillgate(site, "judge", "charge_once", *command, stderr=terminal)
    assert b"Trying 1 fault: 1 run done" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert "The reply to your request on line 11 was lost" in ran.stdout
    packed = ran.stdout.split("#run=2.")[1].strip()
    run = json.loads(zlib.decompress(base64.urlsafe_b64decode(packed + "==")))
    assert run["script"].splitlines() == [it for it in ran.stdout.splitlines() if it[0] != "#"]


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("charge_once handler.py", "after `--`"),
        ("charge_once --faults 4 -- true", "up to 3 faults"),
        ("charge_once --patience 5 -- true", "needs a unit"),
        ("charge_once --json", "<ANSWER|CMD>"),
        ("fence --starter python", "no level `fence`"),
        ("fence -- python3 handler.py", "takes one answer"),
        ("charge_onse -- python3 handler.py", "`spillgate judge` names them"),
    ],
)
def test_a_wrong_command_line_is_explained(site, words, phrase):
    ran = spillgate(site, "judge", *words.split())
    assert ran.returncode == 2
    assert phrase in ran.stdout + ran.stderr


def test_the_example_of_the_manual(site, checkout):
    page = (checkout / "docs/learn/handlers.md").read_text(encoding="utf-8")
    [block] = re.findall(r"```sh tested-by=python/tests/test_judge.py\n(.*?)```", page, re.DOTALL)
    for line in block.splitlines():
        ran = site.finish(site.start("bash", "-c", line))
        promised = re.search(r"exits with (\d)", line)
        assert ran.returncode == (int(promised[1]) if promised else 0), line + ran.stderr
    assert ran.stdout.startswith("# Right")
