"""Handlers whose work runs in parallel, as asyncio tasks or as threads."""

import json
import sys

import pytest
from serving import cents, drain, handler

BRANCHES = """
    ended = []
    async def handle(job):
        if job.id == "next":
            return sorted(ended)
        under_way = asyncio.Event()
        async def call(bill):
            under_way.set()
            await asyncio.Event().wait()
        async def watched(name, work):
            try:
                await work
            finally:
                ended.append(name)
        async def fail():
            await under_way.wait()
            raise job.give_up("declined")
        spend = watched("spend", job.spend({"cents": 8}, call))
        branches = [watched("sleep", job.sleep(3600)), spend, fail()]
"""
needs_groups = pytest.mark.skipif(sys.version_info < (3, 11), reason="TaskGroup came in 3.11")
GROUP = """
        async with asyncio.TaskGroup() as group:
            for branch in branches:
                group.create_task(branch)
"""


@pytest.mark.parametrize(
    "join",
    [
        pytest.param("        await asyncio.gather(*branches)", id="gather"),
        pytest.param(GROUP, id="task group", marks=needs_groups),
    ],
)
def test_a_branch_that_raises_ends_the_others_and_their_spends(funded, join):
    funded.admit("a", "next")
    drain(funded, handler(BRANCHES + join))
    assert funded.task("a")["state"] == "failed"
    assert cents(funded) == {"reserved": 0, "spent": 8, "estimated": 8}
    assert json.loads(funded.task("next")["result"]) == ["sleep", "spend"]


@needs_groups
def test_an_unknown_outcome_in_a_task_group_outweighs_an_ending(site):
    site.init()
    site.admit("a")
    source = """
    async def handle(job):
        async def fail(error):
            raise error
        branches = [fail(job.retry()), fail(OSError("lost"))]
    """
    drain(site, handler(source + GROUP))
    assert site.task("a")["reason"] == "unknown_outcome"
    assert "OSError: lost" in site.task("a")["error"]


def test_a_reservation_that_nobody_waits_for_is_settled(funded):
    funded.admit("a")
    source = """
        async def handle(job):
            branch = asyncio.create_task(job.spend({"cents": 8}, print))
            await asyncio.sleep(0)
            branch.cancel()
            return "done"
    """
    drain(funded, handler(source))
    assert funded.task("a")["result"] == "done"
    assert cents(funded) == {"reserved": 0, "spent": 8, "estimated": 8}


def test_threads_share_a_job(funded):
    funded.admit("a")
    source = """
        from concurrent.futures import ThreadPoolExecutor
        def handle(job):
            together = threading.Barrier(8)
            def branch(number):
                def call(bill):
                    together.wait()
                    job.sleep(0.001 * (8 - number))
                    bill({"cents": number})
                    return number * number
                return job.step(f"square-{number}", lambda: job.spend({"cents": 10}, call))
            with ThreadPoolExecutor(8) as pool:
                return list(pool.map(branch, range(8)))
    """
    drain(funded, handler(source))
    assert json.loads(funded.task("a")["result"]) == [number**2 for number in range(8)]
    assert cents(funded) == {"reserved": 0, "spent": sum(range(8)), "estimated": 0}


def test_threads_that_are_left_behind_hold_up_nothing(funded):
    funded.admit("a", "next")
    source = """
        from concurrent.futures import ThreadPoolExecutor
        pool, left = ThreadPoolExecutor(4), []
        def handle(job):
            if job.id == "next":
                return [type(thread.exception()).__name__ for thread in left]
            under_way = threading.Barrier(4)
            def call(bill):
                under_way.wait()
                job.sleep(3600)
            def check():
                while not time.sleep(0.01):
                    job.check()
            left.extend(pool.submit(job.spend, {"cents": 8}, call) for _ in range(3))
            left.append(pool.submit(check))
            under_way.wait()
            job.sleep(0.05)
            return "done"
    """
    drain(funded, handler(source))
    assert funded.task("a")["result"] == "done"
    assert json.loads(funded.task("next")["result"]) == ["CancelledError"] * 4
    assert cents(funded) == {"reserved": 0, "spent": 24, "estimated": 24}
