// `Queue` from the installed tarball, over the `spillgate` on the PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { getEventListeners } from "node:events";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const entry = createRequire(join(project, "example.js")).resolve("spillgate/node");
const { NotDone, Queue, QueueError, QueueFull } = await import(pathToFileURL(entry));

const task = (id, payload = "hi") => ({ id, tenant: "t", payload });

function newQueue(...flags) {
  const folder = mkdtempSync(join(project, "case-"));
  const path = join(folder, "q.sqlite");
  run(folder, "spillgate", "init", path, ...flags);
  /** A queue whose program is a shell script. */
  const withProgram = (script) => {
    const program = join(folder, "program");
    writeFileSync(program, `#!/bin/sh\ncd '${folder}'\n${script}\n`, { mode: 0o755 });
    return new Queue(path, { program });
  };
  return { queue: new Queue(path), folder, path, withProgram };
}

test("calls that are made at once each get their own reply", async () => {
  const { queue } = newQueue();
  const ids = Array.from({ length: 2000 }, (_, id) => `task-${id}`);
  const payloadOf = (id) => `😀\u2028\n${id}`;
  const admit = (id) => queue.admit(task(id, payloadOf(id)));
  const replies = await Promise.all(ids.flatMap((id) => [admit(id), admit(id), queue.inspect(id)]));
  assert.deepEqual(
    replies.map((reply) => reply.payload ?? reply),
    ids.flatMap((id) => ["accepted", "replay", payloadOf(id)]),
  );
});

test("a call is sent before the one before it has a reply", { timeout: 20_000 }, async () => {
  const queue = newQueue().withProgram('head -n 2 > lines; exec spillgate "$@" < lines');
  const replies = await Promise.all([queue.admit(task("a")), queue.cancel("a")]);
  assert.deepEqual(replies, ["accepted", "cancelled"]);
});

test("every refusal and error rejects, with its cause", async () => {
  const { queue, folder } = newQueue("--tenant-slots", "1", "--max-payload", "10");
  await queue.admit(task("gone"));
  await queue.cancel("gone");
  await queue.admit(task("a"));
  for (const [call, code, message] of [
    [() => queue.admit(task("b")), "tenant_full", /"b" does not fit: tenant_slots is 1/],
    [() => queue.admit(task("b", "x".repeat(11))), "oversize", /11 bytes, and max_payload is 10/],
    [() => queue.admit(task("b", "x".repeat(1e6))), "invalid_input", /line/],
    [() => queue.admit(task("a", "other")), "conflict", /different payload/],
    [() => queue.admit(task("b", {})), "invalid_input", /payload must be text/],
    [() => queue.admit({ ...task("b"), delay: 5 }), "invalid_input", /unknown field `delay`/],
    [() => queue.admit({ ...task("b"), policy: { delay: NaN } }), "invalid_input", /NaN/],
    [() => queue.inspect("b"), "not_found", /"b" does not exist/],
    [() => queue.wait("b"), "not_found", /"b" does not exist/],
    [() => queue.cancel("b"), "not_found", /"b" does not exist/],
    [() => queue.cancel("gone"), "finished", /already ended as cancelled/],
    [() => new Queue(join(folder, "none")).inspect("a"), "no_queue", /create it with init/],
  ]) {
    await assert.rejects(call, (error) => {
      assert.ok(error instanceof QueueError);
      assert.deepEqual([error.code, error instanceof QueueFull], [code, code === "tenant_full"]);
      assert.match(error.message, message);
      return true;
    });
  }
  assert.equal((await queue.inspect("a")).state, "queued");
});

test("wait gives a result, or says how else the task ended", async () => {
  const { queue, folder, path } = newQueue();
  for (const id of ["good", "bad", "unwanted"]) await queue.admit(task(id, id));
  const { signal } = new AbortController();
  const waits = Promise.allSettled(
    ["good", "bad", "unwanted"].map((id) => queue.wait(id, { signal })),
  );
  await queue.cancel("unwanted");
  const handler = "grep good || { echo no luck >&2; exit 65; }";
  spawnSync("spillgate", ["work", path, "--drain", "--", "sh", "-c", handler], { cwd: folder });
  const [good, { reason: bad }, unwanted] = await waits;
  assert.equal(good.value, "good\n");
  assert.ok(bad instanceof NotDone);
  assert.deepEqual([bad.code, bad.task.attempts, unwanted.reason.code], ["failed", 1, "cancelled"]);
  assert.match(bad.message, /"bad" is failed: no luck/);
  assert.deepEqual(getEventListeners(signal, "abort"), []);
});

test("a signal ends a wait, even for a program that is stuck, and the task goes on", async () => {
  const { queue, withProgram } = newQueue();
  await queue.admit(task("a"));
  const stuck = withProgram("exec cat 3>&1 > lines");
  for (const one of [queue, stuck])
    await assert.rejects(one.wait("a", { signal: AbortSignal.timeout(50) }), {
      name: "TimeoutError",
    });
  await assert.rejects(queue.wait("a", { signal: AbortSignal.abort("mine") }), /mine/);
  assert.equal((await queue.inspect("a")).state, "queued");
  await stuck.close();
});

test("close waits for the calls that were sent, and refuses later ones", async () => {
  const { queue, path } = newQueue();
  const admitted = queue.admit(task("a"));
  const waiting = assert.rejects(queue.wait("a"), { code: "closed" });
  await queue.close();
  assert.equal(await Promise.race([admitted, "still under way"]), "accepted");
  await waiting;
  await assert.rejects(queue.inspect("a"), { code: "closed" });
  await queue.close();
  await new Queue(path).close();
});

test("a missing program says how to install it, and a dead one is started again", async () => {
  const { folder, path, withProgram } = newQueue();
  const noProgram = { code: "no_program", message: /cargo install.*`program`/ };
  await assert.rejects(new Queue(path, { program: join(folder, "none") }).inspect("a"), noProgram);
  await assert.rejects(withProgram("echo hello; exec cat").inspect("a"), noProgram);

  const queue = withProgram(
    'test -e died && exec spillgate "$@"; read line; echo "$line" > died; echo ouch >&2; kill -9 $$',
  );
  await assert.rejects(queue.admit(task("a")), {
    code: "pipe_ended",
    message: /SIGKILL.*may have run.*ouch/s,
  });
  assert.match(readFileSync(join(folder, "died"), "utf8"), /"admit"/);
  assert.equal(await queue.admit(task("a")), "accepted");
});

test("Node stays alive for a call, and not for an idle queue", () => {
  const { folder } = newQueue("--tenant-slots", "1");
  const script = (body) => {
    const head = 'import { Queue } from "spillgate/node"; const queue = new Queue("q.sqlite");';
    writeFileSync(join(folder, "main.mjs"), head + body);
    return spawnSync("node", ["main.mjs"], { cwd: folder, encoding: "utf8", timeout: 20_000 });
  };
  const idle = script(`await queue.admit(${JSON.stringify(task("a"))});
    setTimeout(() => queue.inspect("a").then(({ state }) => console.log(state)));`);
  assert.deepEqual([idle.status, idle.stdout], [0, "queued\n"]);
  const careless = script(`queue.admit(${JSON.stringify(task("b"))});`);
  assert.equal(careless.status, 1);
  assert.match(careless.stderr, /QueueFull/);
});
