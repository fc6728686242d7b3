// The npm package at the limits of its memory. These tests need about 2 GB.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const entry = createRequire(join(project, "example.js")).resolve("spillgate");
const { open } = await import(pathToFileURL(entry));

const MIB = 2 ** 20;
const large = "x".repeat(16 * MIB);
const limits = { max_payload: 16 * MIB, global_bytes: 2 ** 40, tenant_bytes: 2 ** 40 };
const init = { op: "init", clock: "logical", replay_window: 0, limits };
const admit = (id, payload = large) => ({ op: "admit", id: String(id), tenant: "t", payload });

async function roomyQueue(t) {
  const queue = await open();
  t.after(() => queue.close());
  assert.equal(queue.apply(init).status, "created");
  return queue;
}

/** Applies `command(0)`, `command(1)` and so on until one fails. Returns how many did not. */
function fill(queue, command, cause) {
  for (let count = 0; count < 100; count++) {
    const { status, code, message } = queue.apply(command(count));
    if (status !== "error") continue;
    assert.equal(code, "storage");
    assert.match(message, cause);
    return count;
  }
  assert.fail("the queue never filled");
}

test("queues share a limit, and a full queue can be read, finished and purged", async (t) => {
  const [first, second] = [await roomyQueue(t), await roomyQueue(t)];
  for (let id = 0; id < 10; id++) assert.equal(second.apply(admit(id)).status, "accepted");
  assert.equal(fill(first, admit, /over 1024 MiB/), 53);
  assert.equal(second.apply(admit("more")).code, "storage");
  assert.equal(first.apply(admit(0)).status, "replay");
  assert.equal(first.apply({ op: "snapshot" }).intents, 53);

  const claim = () => {
    const { id, generation } = first.apply({ op: "claim" });
    return { id, generation };
  };
  assert.equal(first.apply({ op: "resolve", ...claim(), result: large }).status, "done");
  await assert.rejects(open(), /over 1024 MiB/);
  const token = claim();
  const checkpoint = (step) => ({ op: "checkpoint", ...claim(), step: `${step}`, value: large });
  assert.equal(fill(first, checkpoint, /over 1280 MiB/), 15);
  assert.equal(first.apply({ op: "resolve", ...token, result: large }).code, "storage");
  assert.equal(first.apply({ op: "resolve", ...token }).status, "done");

  for (const { id, generation } of first.apply({ op: "list", state: "inflight" }).tasks) {
    assert.equal(first.apply({ op: "resolve", id, generation }).status, "done");
  }
  while (first.apply({ op: "purge" }).more);
  assert.equal(first.apply(admit("after the purge")).status, "accepted");
  assert.equal(first.apply({ op: "audit" }).status, "ok");
  first.close();
  assert.equal(second.apply(admit("after the close")).status, "accepted");
});

test("a huge command is refused, whatever its shape", async (t) => {
  const queue = await roomyQueue(t);
  let doubled = {};
  for (let depth = 0; depth < 60; depth++) doubled = { left: doubled, right: doubled };
  let deep = {};
  for (let depth = 0; depth < 100_000; depth++) deep = { deep };
  const manyKeys = Object.fromEntries(Array.from({ length: 100_000 }, (_, key) => [key, 0]));
  for (const [request, cause] of [
    [admit("a", new Array(1_000_000).fill(0)), /payload must be text/],
    [admit("a", large.repeat(3)), /the command is too large/],
    [admit("a", doubled), /the command is too large/],
    [admit("a", deep), /call stack/],
    [{ op: "claim", ...manyKeys }, /it passes 1000 fields/],
  ]) {
    const { code, message } = queue.apply(request);
    assert.equal(code, "invalid_input");
    assert.match(message, cause);
  }
  assert.equal(queue.apply(admit("a", `${large}x`)).status, "oversize");
});

test("a reply that is too long is an error, and the queue goes on", async (t) => {
  const queue = await roomyQueue(t);
  // JSON spends six bytes on each of these characters.
  const text = "\x01".repeat(16 * MIB);
  assert.equal(queue.apply(admit("a", text)).status, "accepted");
  const token = { id: "a", generation: queue.apply({ op: "claim" }).generation };
  assert.equal(queue.apply({ op: "checkpoint", ...token, step: "s", value: text }).status, "saved");
  assert.equal(queue.apply({ op: "resolve", ...token, result: text }).status, "done");
  assert.match(queue.apply({ op: "inspect", id: "a" }).message, /over the limit of 256 MiB/);
  assert.equal(queue.apply({ op: "purge" }).count, 1);
});

test("a host with less memory than the limit gets an error too", () => {
  const program = `
    import { open } from "spillgate";
    const queue = await open();
    queue.apply(${JSON.stringify(init)});
    const admit = { op: "admit", id: "a", tenant: "t", payload: "x".repeat(${16 * MIB}) };
    console.log(queue.apply(admit).code, queue.apply({ op: "stats" }).code);
    queue.close();`;
  writeFileSync(join(project, "small.js"), program);
  // A page of WebAssembly memory is 64 KiB, so this is 32 MiB.
  assert.equal(run(project, "node", "--wasm-max-mem-pages=512", "small.js"), "storage storage\n");
});
