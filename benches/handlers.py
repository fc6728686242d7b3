"""Python and Node handlers beside their peers, at full durability. `make bench-handlers` runs this.

Name some of the sections, such as `python node`, to run only those.
"""

import asyncio
import json
import os
import re
import resource
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import spillgate

ROOT = Path(__file__).resolve().parent.parent
CONTENDERS = ROOT / "benches/contenders"
TASKS, CONCURRENCY, ROUNDS = 5000, 8, 5
PYTHON = sys.executable

Word = str | int | Path


def run(*words: Word) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@contextmanager
def started(*words: Word) -> Iterator["subprocess.Popen[str]"]:
    command = [str(word) for word in words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def empty_folder() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield
        finally:
            os.chdir(ROOT)


def seconds_for(*words: Word) -> float:
    start = time.perf_counter()
    run(*words)
    return time.perf_counter() - start


def cpu_seconds_for(*words: Word) -> float:
    """The CPU time of a command and of every process that it starts."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    run(*words)
    return used() - before


def medians(contenders: dict[str, Callable[[], float]]) -> dict[str, float]:
    """Let the contenders take turns, each in a folder of its own."""
    results: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, measure in contenders.items():
            with empty_folder():
                results[name].append(measure())
    return {name: statistics.median(values) for name, values in results.items()}


def show(title: str, results: dict[str, float]) -> None:
    print(title)
    first = next(iter(results.values()))
    for name, value in results.items():
        print(f"  {name:44}{value:10.{0 if value > 100 else 2}f} {value / first:6.2f}x")


def create(slots: int, *settings: Word) -> None:
    limits: list[Word] = ["--global-slots", slots, "--tenant-slots", slots]
    run("spillgate", "init", "jobs.sqlite", *limits, *settings)


def fill(tasks: int, *settings: Word) -> None:
    create(tasks, *settings)
    Path("tasks.txt").write_text("".join(f"task {number}\n" for number in range(tasks)))
    run("spillgate", "admit", "jobs.sqlite", "--file", "tasks.txt")


def work(*command: Word) -> list[Word]:
    flags: list[Word] = ["--serve", "--drain", "--concurrency", CONCURRENCY]
    return ["spillgate", "work", "jobs.sqlite", *flags, "--", *command]


def spillgate_rate(*command: Word) -> float:
    fill(TASKS)
    return TASKS / seconds_for(*work(*command))


def huey_rate(kind: str) -> float:
    run(PYTHON, "-c", f"import trivial_huey; trivial_huey.fill({TASKS})")
    options: list[Word] = ["--workers", CONCURRENCY, "--worker-type", kind, "--quiet"]
    start = time.perf_counter()
    with (
        started(PYTHON, "-m", "huey.bin.huey_consumer", "trivial_huey.huey", *options),
        closing(sqlite3.connect("huey.sqlite")) as database,
    ):
        while database.execute("SELECT count(*) FROM kv").fetchone()[0] < TASKS:
            time.sleep(0.02)
        return TASKS / (time.perf_counter() - start)


def python() -> None:
    contenders = {
        "huey, 8 processes": lambda: huey_rate("process"),
        "huey, 8 threads": lambda: huey_rate("thread"),
        "Spillgate, `def`": lambda: spillgate_rate(PYTHON, CONTENDERS / "trivial.py"),
        "Spillgate, `async def`": lambda: spillgate_rate(PYTHON, CONTENDERS / "trivial_async.py"),
    }
    show("Trivial Python tasks a second, start-up included", medians(contenders))


def node() -> None:
    def plainjob_rate() -> float:
        peer = ROOT / "benches/peers/plainjob-worker.mjs"
        run("node", peer, "fill", TASKS)
        return TASKS / seconds_for("node", peer, "work", TASKS)

    serve: list[Word] = ["node", ROOT / "build/package/serve-file.js", CONTENDERS / "trivial.mjs"]
    contenders = {"plainjob's worker": plainjob_rate, "Spillgate": lambda: spillgate_rate(*serve)}
    show("Trivial Node tasks a second, start-up included", medians(contenders))


def sdk() -> None:
    """Start-up is set aside by taking the difference between a short job and a long one."""
    few, many = 200, 2200
    guide = (ROOT / "docs/use/overnight.md").read_text()
    handler = re.findall(r"```python.*?\n(.*?)```", guide, re.DOTALL)[0]

    def bare(name: str) -> Callable[[int], float]:
        return lambda calls: cpu_seconds_for(PYTHON, CONTENDERS / name, calls, CONCURRENCY)

    def overnight(calls: int) -> float:
        with empty_folder():
            fill(calls, "--timeout", "5m", "--idempotent")
            run("spillgate", "fund", "jobs.sqlite", "--account", "microusd", "--limit", 10**9)
            return cpu_seconds_for(*work(PYTHON, "-c", handler))

    def for_each_call(job: Callable[[int], float]) -> Callable[[], float]:
        return lambda: 1000 * (job(many) - job(few)) / (many - few)

    with started(PYTHON, ROOT / "examples/provider.py") as provider:
        assert provider.stdout
        os.environ.update(OPENAI_BASE_URL=provider.stdout.readline().strip(), OPENAI_API_KEY="any")
        jobs = {
            "A bare asyncio loop": for_each_call(bare("bare_sdk.py")),
            "8 bare processes": for_each_call(bare("bare_sdk_processes.py")),
            "The overnight job": for_each_call(overnight),
        }
        show("Milliseconds of CPU for each call with the openai SDK", medians(jobs))


def judge() -> None:
    answer = CONTENDERS / "charge_once.py"
    times = [
        seconds_for("spillgate", "judge", "charge_once", "--", PYTHON, answer) for _ in range(3)
    ]
    print(f"Judging a right urllib answer to charge_once: {statistics.median(times):.1f} s")


def producers() -> None:
    admissions = 2000

    async def all_at_once(queue: spillgate.Queue) -> None:
        ids = (f"b{number}" for number in range(admissions))
        await asyncio.gather(
            *(queue.admit_async(id=id, tenant="bench", payload="task") for id in ids)
        )

    with empty_folder():
        create(3 * admissions)
        with spillgate.Queue("jobs.sqlite") as queue:
            queue.admit(id="first", tenant="bench", payload="task")
            start = time.perf_counter()
            for number in range(admissions):
                queue.admit(id=f"a{number}", tenant="bench", payload="task")
            middle = time.perf_counter()
            asyncio.run(all_at_once(queue))
            times = [middle - start, time.perf_counter() - middle]
    with empty_folder():
        create(3 * admissions)
        times += map(float, run("node", CONTENDERS / "produce.mjs", admissions).split())
    names = [
        f"{language}, {way}" for language in ("Python", "Node") for way in ("in turn", "at once")
    ]
    rates = {name: admissions / seconds for name, seconds in zip(names, times, strict=True)}
    with empty_folder():
        create(100_000)
        Path("tasks.txt").write_text("".join(f"task {number}\n" for number in range(100_000)))
        seconds = seconds_for("spillgate", "admit", "jobs.sqlite", "--file", "tasks.txt")
    show("Admissions a second", {**rates, "`admit --file`, 100,000 lines": 100_000 / seconds})


def megabytes_of_family(root: int) -> float:
    """The resident memory of a process and of its descendants."""
    rows = [
        list(map(int, line.split())) for line in run("ps", "-eo", "pid=,ppid=,rss=").splitlines()
    ]

    def total(pid: int) -> int:
        own = sum(size for other, _, size in rows if other == pid)
        return own + sum(total(child) for child, parent, _ in rows if parent == pid)

    return total(root) / 1024


def memory() -> None:
    tasks, marks = 100_000, (10_000, 50_000, 95_000)
    print("Megabytes of the worker and all its processes, after", *marks, "tasks")
    commands: dict[str, list[Word]] = {
        "Python, `def`": [PYTHON, CONTENDERS / "trivial.py"],
        "Python, `async def`": [PYTHON, CONTENDERS / "trivial_async.py"],
        "Node": ["node", ROOT / "build/package/serve-file.js", CONTENDERS / "trivial.mjs"],
    }
    for name, command in commands.items():
        with empty_folder():
            fill(tasks)
            listed = run("spillgate", "list", "jobs.sqlite", "--jsonl").splitlines()
            with started(*work(*command)) as worker, spillgate.Queue("jobs.sqlite") as queue:
                sizes = []
                for mark in marks:
                    queue.wait(json.loads(listed[mark])["id"])
                    sizes.append(megabytes_of_family(worker.pid))
        print(f"  {name:44}", *(f"{size:6.1f}" for size in sizes))


SECTIONS = {section.__name__: section for section in (python, node, sdk, judge, producers, memory)}

if __name__ == "__main__":
    os.environ.update(PYTHONPATH=str(CONTENDERS), NO_PROXY="127.0.0.1")
    # Node would read these certificates at each start, and no contender here uses TLS.
    os.environ.pop("NODE_EXTRA_CA_CERTS", None)
    for name in sys.argv[1:] or SECTIONS:
        SECTIONS[name]()
