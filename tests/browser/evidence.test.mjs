// What the page shows comes from the engine: SQL, the gate and races.

import assert from "node:assert/strict";
import { button, changingAnswers, journey, load, open, see, toEnd } from "./support.mjs";

journey("the SQL has its values, and the rows that it changed", {}, async (page) => {
  await open(page, "#lesson=one_email&step=1");
  await button(page, "SQL").click();
  await see(page, ".sql .open", /INSERT INTO intents.*'Welcome, Ada!'.*added to intents/s);
  await button(page, "Step").click();
  await see(page, ".sql .open", /UPDATE tasks.*lease = 5.*'queued'\s*becomes\s*'inflight'/s);
  await see(page, ".sql", /SQLite 3\.\d+\.\d+/);
});

journey("a stale worker's fence finds no row", {}, async (page) => {
  await open(page, "#lesson=fenced_out");
  await button(page, "SQL").click();
  await page.getByRole("button", { name: "A wakes up" }).click();
  await see(page, ".actor.acting", /fencing token\s1.*no longer true/);
  await page.getByRole("button", { name: "Worker A reports first" }).click();
  await see(page, ".sql .open", /generation = 1.*no row/s);
  await page.getByRole("img", { name: "fencing token 2" }).waitFor();
});

journey("a refused reservation opens the guard that decided it", {}, async (page) => {
  await open(page, "#lesson=budget_runs_out&step=11");
  await button(page, "SQL").click();
  await see(page, ".sql .open", /spent \+ reserved \+ 4 <= budget.*no row/s);
});

journey("a repeat that the mail service skips is not drawn as a second email", {}, async (page) => {
  await open(page, "#lesson=fenced_out");
  await toEnd(page);
  await see(page, ".receipt", "repeat ignored");
  assert.equal(await page.locator(".receipt.broken").count(), 0);
});

journey("the gate lights the check that refused, and none after it", {}, async (page) => {
  for (const [link, status, lights] of [
    ["#lesson=full_replay_conflict&step=3", "tenant_full", ["good", "good", "good", "refused"]],
    ["#lesson=global_bytes&step=3", "global_full", ["good", "good", "refused", ""]],
    ["#lesson=full_replay_conflict&step=5", "conflict", ["refused", "", "", ""]],
  ]) {
    await open(page, link);
    await see(page, ".actor.acting", status);
    const checks = page.locator(".gate li");
    assert.deepEqual(
      await checks.evaluateAll((all) => all.map((li) => li.className.replace("stopped ", ""))),
      lights,
    );
  }
});

journey("another seed gives other winners and the same counts", {}, async (page) => {
  const outcome = async () => ({
    winners: await page.locator(".crowd .actor:has(.status.good) b").allInnerTexts(),
    statuses: (await page.locator(".crowd .status").allInnerTexts()).sort(),
  });
  await open(page, "#lesson=concurrent_global");
  await toEnd(page);
  const first = await outcome();
  await page.getByRole("link", { name: "Race again, with seed 2" }).click();
  await page.getByRole("link", { name: "Race again, with seed 3" }).waitFor();
  const second = await outcome();
  assert.equal(first.winners.length, 4);
  assert.notDeepEqual(second.winners, first.winners);
  assert.deepEqual(second.statuses, first.statuses);
});

const refusing = changingAnswers((answer) => {
  if (!answer.value?.steps) return;
  delete answer.value;
  answer.error = "line 1: no such verb";
});

journey("a lesson that the engine refuses says why", { inWorker: refusing }, async (page) => {
  await load(page, "#lesson=one_email");
  await see(page, "main", /could not run.*line 1: no such verb/);
});
