"""Runs the blocks of docs/use/overnight.md, with the real SDK, against the stand-in provider."""

import csv
import json
import os
import re
import sys
from collections import Counter
from urllib.request import ProxyHandler, build_opener

import pytest

FAULTS = ["unavailable", "throttled", "throttled_ms", "lost", "hung"]


class Night:
    """A reader's folder, with the guide's handler and commands."""

    def __init__(self, site, checkout):
        self.site, self._checkout = site, checkout
        site.db = site.folder / "night.sqlite"
        guide = (checkout / "docs/use/overnight.md").read_text(encoding="utf-8")
        blocks = re.findall(r"^```.*?\n(.*?)^```", guide, re.DOTALL | re.MULTILINE)
        handler, commands, self.morning, self.settle, self.redrive = blocks
        *fill, self.work = commands.splitlines()
        self.fill = "\n".join(fill)
        (site.folder / "ask.py").write_text(handler, encoding="utf-8")

    def start_provider(self, *flags):
        script = self._checkout / "examples/provider.py"
        provider = self.site.start(sys.executable, script, "--key=right", *flags)
        self._url = provider.stdout.readline().strip()

    def bill(self):
        with build_opener(ProxyHandler({})).open(self._url) as reply:
            return Counter(json.load(reply))

    def start(self, script, **variables):
        provider = {"OPENAI_BASE_URL": self._url, "OPENAI_API_KEY": "right", "no_proxy": "*"}
        return self.site.start("sh", "-ec", script, env={**os.environ, **provider, **variables})

    def run(self, script, code=0, **variables):
        ran = self.site.finish(self.start(script, **variables))
        assert ran.returncode == code, ran.stdout + ran.stderr
        return ran.stdout + ran.stderr

    def admit(self, prompts):
        text = "\r\n".join(prompts)
        (self.site.folder / "prompts.txt").write_text(text, encoding="utf-8-sig")
        return self.run(self.fill)

    def tasks(self, *flags):
        return self.site.op("list", "--limit=1000", *flags)["tasks"]

    def calls(self, *flags):
        return self.site.op("calls", "--limit=1000", *flags)["calls"]

    def account(self):
        return self.site.op("balance", "--account=microusd")


@pytest.fixture
def night(site, checkout):
    return Night(site, checkout)


def test_a_night_of_faults_with_a_kill_and_an_edit(night):
    night.start_provider("--faults", *FAULTS)
    prompts = [f'Prompt {number}, "café"' for number in range(200)]
    night.admit(prompts)
    # With almost no backoff, only the provider's headers can make a retry wait.
    night.site.op("configure", "--backoff-base=1ms", "--backoff-cap=1ms", "--lease=5s")

    worker = night.start(f"exec {night.work}")
    night.site.wait_until(lambda: night.bill()["hung"])
    worker.kill()
    worker.wait()
    hung_before = night.bill()["hung"]

    prompts.insert(0, "A line that was inserted")
    assert "1 new task," in night.admit(prompts)
    night.site.op("configure", "--timeout=6s")
    night.run(f"exec {night.work}")
    assert "call-1" in night.run(night.morning)

    with open(night.site.folder / "answers.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sorted((row["payload"], row["result"]) for row in rows) == sorted(
        (prompt, prompt.upper()) for prompt in prompts
    )

    bill, account = night.bill(), night.account()
    assert all(bill[fault] for fault in FAULTS)
    assert bill["hung"] > hung_before, "no hang was left for the timeout to end"
    assert bill["too_early"] == 0
    assert bill["billed"] <= account["spent"] + account["reserved"]
    assert sum(int(row["cost_microusd"]) for row in rows) == account["spent"]

    listed = night.run("spillgate calls night.sqlite --jsonl").splitlines()
    calls = [call for call in map(json.loads, listed) if call["call"] == "call-1"]
    cut_off = night.calls("--unsettled")
    assert 1 <= len(cut_off) <= 8
    # Every request is in the ledger, so the SDK made none of its own.
    assert bill["requests"] <= len(calls)
    free = [call for call in calls if call["spent"] == {"microusd": 0}]
    refused = bill["throttled"] + bill["throttled_ms"]
    assert refused - len(cut_off) <= len(free) <= refused
    assert not any(call["overrun"] for call in calls)

    # The stand-in always charges the same for one prompt. What it billed beyond the known costs must
    # therefore be a whole number of the calls that the ledger has in doubt.
    unexplained = {row["id"]: bill["by_prompt"][row["payload"]] for row in rows}
    answer_cost = {}
    # A task has two answers if the kill came after its bill, but before its result was stored.
    for call in filter(is_answer, calls):
        answer_cost[call["id"]] = call["spent"]["microusd"]
        unexplained[call["id"]] -= call["spent"]["microusd"]
    for call in cut_off + night.calls("--estimated"):
        id = call["id"]
        cost = answer_cost[id] if unexplained[id] > 0 else 0
        unexplained[id] -= cost
        night.run(night.settle, ID=id, GENERATION=str(call["generation"]), COST=str(cost))
    assert set(unexplained.values()) == {0}
    assert (night.account()["spent"], night.account()["reserved"]) == (bill["billed"], 0)


def is_answer(call):
    return call["state"] == "succeeded" and call["spent"]["microusd"] > 0


def test_a_wrong_key_or_an_exhausted_quota_stops_the_worker_and_costs_nothing(night):
    night.start_provider("--quota=30000")
    night.admit(f"Prompt {number}" for number in range(40))

    assert "401" in night.run(f"exec {night.work}", 1, OPENAI_API_KEY="wrong")
    assert len(night.tasks("--state=queued")) == 40

    assert "over_quota" in night.run(f"exec {night.work}", 1)
    bill, left = night.bill(), night.tasks("--state=queued")
    assert 0 < bill["answered"] == 40 - len(left)
    assert {task["attempts"] for task in left} == {0}
    assert (night.account()["spent"], night.account()["reserved"]) == (bill["billed"], 0)


def test_the_budget_holds_and_a_rejected_prompt_fails_alone(night):
    night.start_provider()
    night.admit([*(f"Prompt {number}" for number in range(40)), "word " * 1000])
    night.site.op("fund", "--account=microusd", "--limit=30000")
    night.run(f"exec {night.work}", 3)
    assert 0 < night.bill()["billed"] == night.account()["spent"] <= 30000

    night.run(night.fill)
    night.run(f"exec {night.work}", 4)
    bill, [failed] = night.bill(), night.tasks("--state=failed")
    assert (bill["answered"], bill["too_long"]) == (40, 1)
    assert "too_long" in failed["error"]
    assert night.account()["spent"] == bill["billed"]

    night.run(night.redrive)
    assert [task["id"] for task in night.tasks("--state=queued")] == [failed["id"]]
