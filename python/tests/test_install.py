"""The wheel that `make wheel` wrote, installed as docs/use/python.md says."""

import json
import os
import re
import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(scope="module")
def scripts(tmp_path_factory, checkout):
    """The `bin` folder of a new virtual environment, which has the wheel and nothing else."""
    folder = tmp_path_factory.mktemp("environment")
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    page = (checkout / "docs/use/python.md").read_text(encoding="utf-8")
    [install] = re.findall(r"tested-by=python/tests/test_install.py\n(.*?)```", page, re.DOTALL)
    # This PATH has no Rust toolchain.
    environment = {"PATH": str(folder / "bin"), "PIP_NO_INDEX": "1"}
    subprocess.run(install, shell=True, cwd=checkout, env=environment, check=True)
    return folder / "bin"


def python(site, scripts, source):
    command = [scripts / "python3", "-c", textwrap.dedent(source)]
    ran = site.finish(site.start(*command, env={"PATH": str(site.folder)}))
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def test_the_program_and_the_package_have_one_version(site, scripts):
    source = "from importlib.metadata import version; print('spillgate', version('spillgate'))"
    program = site.finish(site.start(scripts / "spillgate", "--version"))
    assert program.stdout == python(site, scripts, source)


def test_a_queue_uses_the_wheels_program_and_not_the_one_on_the_path(site, scripts):
    site.init()
    other = site.folder / "spillgate"
    other.write_text("#!/bin/sh\nexit 1\n")
    other.chmod(0o755)
    source = """
        import spillgate
        spillgate.Queue("jobs.sqlite").admit(id="a", tenant="shop", payload="Hello")
    """
    python(site, scripts, source)
    assert site.task("a")["payload"] == "Hello"


def test_a_handler_does_not_load_what_only_producers_need(site, scripts):
    source = """
        import json, sys, spillgate
        before = list(sys.modules)
        from spillgate import *
        print(json.dumps([before, list(sys.modules)]))
    """
    before, after = map(set, json.loads(python(site, scripts, source)))
    slow = {"asyncio", "subprocess", "concurrent.futures", "importlib.metadata", "dataclasses"}
    assert slow <= after - before


def test_a_type_checker_sees_the_types(site, scripts):
    source = """
        import spillgate
        async def handle(job: spillgate.AsyncJob) -> int:
            return await job.step("count", lambda: len(job.payload))
        spillgate.serve(handle)
        queue = spillgate.Queue("jobs.sqlite")
        queue.admit(id="a", tenant="shop", payload="Hello", delay=0.5)
        queue.admit(id="a", tenant="shop", payload="Hello", dealy=0.5)  # wrong
        queue.inspect("a").state == "finished"  # wrong
        spillgate.Qeueu  # wrong
    """
    lines = textwrap.dedent(source).splitlines()
    (site.folder / "user.py").write_text("\n".join(lines))
    mypy = [sys.executable, "-m", "mypy", "--strict", f"--cache-dir={os.devnull}"]
    ran = site.finish(site.start(*mypy, "--python-executable", scripts / "python3", "user.py"))
    found = [int(it.split(":")[1]) for it in ran.stdout.splitlines() if ": error:" in it]
    wrong = [number for number, line in enumerate(lines, 1) if line.endswith("# wrong")]
    assert found == wrong, ran.stdout + ran.stderr
