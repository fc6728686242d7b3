// The programs of `spillgate run --as javascript`, run against the installed tarball.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { checkout, npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const { executable } = run(checkout, "cargo", "build", "--locked", "--message-format=json")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .find((message) => message.executable);
const play = (...args) => run(checkout, executable, "run", ...args);

/** The statuses of steps that get no reply from the queue. */
const UNANSWERED = /^(crashed|no_claim|sent|deduplicated|answered|refused|missing)$/;

const scripts = [...JSON.parse(play("--list", "--json")), "tests/recipes/every_op.script"];

for (const [number, script] of scripts.entries()) {
  test(`the program for ${script} gets its replies`, async (t) => {
    const file = join(project, `lesson${number}.mjs`);
    writeFileSync(file, play(script, "--as", "javascript"));
    const log = t.mock.method(console, "log", () => {});
    await import(pathToFileURL(file));

    // The replies differ in one field: a queue in memory reports no durability.
    const inMemory = (field, value) => (field === "durability" ? "none" : value);
    const played = spawnSync(executable, ["run", script, "--simulated", "--json"], {
      cwd: checkout,
    });
    const { steps, violation } = JSON.parse(played.stdout, inMemory);
    // One lesson shows on purpose how a worker loses work, which breaks an invariant.
    assert.equal(played.status, script === "done_too_early" ? 1 : 0, JSON.stringify(violation));
    assert.deepEqual(
      log.mock.calls.map((call) => call.arguments[0]),
      steps.map((step) => step.outcome).filter(({ status }) => status && !UNANSWERED.test(status)),
    );
  });
}
