"""What the tests share: a queue in a new folder, and workers that serve a handler on it."""

import json
import subprocess
import sys
import textwrap
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

# A limit for what would otherwise hang. No test comes near it.
PATIENCE = 60


class Site:
    """A folder with the queue `jobs.sqlite`, as the program shows it."""

    def __init__(self, folder, cleanup):
        self.folder = folder
        self.db = folder / "jobs.sqlite"
        self._cleanup = cleanup

    def op(self, name, *flags):
        """Run one op, which must succeed, and return its reply."""
        command = ["spillgate", name, self.db, "--json", *flags]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return json.loads(ran.stdout)

    def init(self, *flags):
        self.op("init", "--durability=process", "--backoff-base=1ms", *flags)

    def admit(self, *ids):
        for id in ids:
            self.op("admit", f"--id={id}", "--tenant=shop", f"--payload={id}")

    def task(self, id):
        return self.op("inspect", f"--id={id}")

    def start(self, *command, **options):
        """Start a process, which is killed after the test if it still runs."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        process = subprocess.Popen(command, cwd=self.folder, **{**pipes, **options})
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def finish(self, process):
        out, errors = process.communicate(timeout=PATIENCE)
        return subprocess.CompletedProcess(process.args, process.returncode, out, errors)

    def python(self, source, **options):
        """Run a Python program to its end."""
        (self.folder / "program.py").write_text(textwrap.dedent(source))
        return self.finish(self.start(sys.executable, "program.py", **options))

    def start_worker(self, source, *flags):
        (self.folder / "handler.py").write_text(source, encoding="utf-8")
        work = ["spillgate", "work", self.db, "--serve", "--drain", *flags]
        return self.start(*work, "--", sys.executable, "handler.py")

    def wait_until(self, condition):
        limit = time.monotonic() + PATIENCE
        while not (value := condition()):
            assert time.monotonic() < limit, "the condition never held"
            time.sleep(0.01)
        return value


@pytest.fixture
def site(tmp_path):
    with ExitStack() as cleanup:
        yield Site(tmp_path, cleanup)


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).parents[2]


@pytest.fixture
def funded(site):
    site.init()
    site.op("fund", "--account=cents", "--limit=100")
    return site
