// The tarball that `make dist` wrote, as someone who installs it meets it.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runInNewContext } from "node:vm";
import { chromium } from "playwright-core";
import { launchOptions } from "../../www/build/chromium.mjs";
import {
  assertManualExamplesRun,
  checkout,
  npmProjectWith,
  run,
  tarball,
  version,
} from "./outside.mjs";

const project = npmProjectWith(tarball);
const entry = createRequire(join(project, "example.js")).resolve("spillgate");
const { open } = await import(pathToFileURL(entry));
const command = join(project, "node_modules/.bin/spillgate-playground");
const admit = { op: "admit", id: "a", tenant: "t", payload: "hi" };

async function lessonQueue() {
  const queue = await open();
  assert.equal(queue.apply({ op: "init", preset: "lesson" }).status, "created");
  return queue;
}

test("the manual's examples run in Node", () => assertManualExamplesRun(project));

test("the package and the crate have the same version", () => {
  assert.equal(run(checkout, "cargo", "pkgid").trim().split(/[#@]/).at(-1), version);
});

test("the engine names none of the builder's folders", () => {
  const engine = readFileSync(join(checkout, "build/wasm/spillgate.wasm"));
  for (const folder of [checkout, "/.cargo/", "/.rustup/"]) {
    assert.ok(!engine.includes(folder), folder);
  }
});

test("queues are separate, and a closed one says so", async () => {
  const [first, second] = await Promise.all([lessonQueue(), lessonQueue()]);
  assert.equal(first.apply(admit).status, "accepted");
  first.close();
  first.close();
  assert.deepEqual(first.apply(admit), {
    status: "error",
    code: "no_queue",
    message: "the queue is closed",
  });
  assert.equal(second.apply(admit).status, "accepted");
});

test("a path is refused, with where to get a durable queue", async () => {
  for (const path of ["jobs.sqlite", { path: "jobs.sqlite" }, new URL("file:///jobs.sqlite")]) {
    await assert.rejects(open(path), /in memory.*"spillgate\/node".*Rust library/);
  }
});

test("a queue reports no durability, whichever it is asked for", async () => {
  const queue = await open();
  const { settings } = queue.apply({ op: "init", durability: "process" });
  assert.equal(settings.durability, "none");
  assert.deepEqual(queue.apply({ op: "configure" }).settings, settings);
  for (const again of [{}, { durability: "full" }, settings]) {
    assert.deepEqual(queue.apply({ op: "init", ...again }), { status: "exists", settings });
  }
  assert.equal(queue.apply({ op: "init", durability: "some" }).code, "invalid_input");
});

test("text and plain objects from anywhere arrive intact", async () => {
  const queue = await lessonQueue();
  const payload = '😀"\\\0';
  const foreign = Object.assign(runInNewContext("({})"), admit, { payload });
  assert.equal(queue.apply(foreign).status, "accepted");
  assert.equal(queue.apply(Object.assign(Object.create(null), { op: "claim" })).payload, payload);
});

test("what JSON cannot carry gets an error that names the cause, and changes nothing", async () => {
  const queue = await lessonQueue();
  const cycle = { ...admit };
  cycle.policy = cycle;
  const unreadable = {
    ...admit,
    get policy() {
      throw new Error("no policy today");
    },
  };
  const cases = [
    [undefined, /a command must not be undefined/],
    [null, /a command is a JSON object/],
    [JSON.stringify(admit), /a command is a JSON object/],
    [[admit], /a command is a JSON object/],
    [{ ...admit, tick: Number.NaN }, /tick must not be NaN/],
    [{ ...admit, tick: 2 ** 53 }, /tick must be a whole number/],
    [{ ...admit, tick: 1n }, /tick must not be a bigint/],
    [{ ...admit, policy: { delay: Number.POSITIVE_INFINITY } }, /delay must not be Infinity/],
    [{ ...admit, policy: undefined }, /policy must not be undefined/],
    [{ ...admit, policy: () => {} }, /policy must not be a function/],
    [{ ...admit, policy: Symbol() }, /policy must not be a symbol/],
    [{ ...admit, policy: new Map([["delay", 1]]) }, /policy must not be an instance of Map/],
    [{ ...admit, payload: new Date() }, /payload must not be an instance of Date/],
    [{ ...admit, payload: "😀".slice(0, 1) }, /payload must not be text with half/],
    [{ ...admit, payloda: "hi" }, /unknown field `payloda`/],
    [cycle, /circular/],
    [unreadable, /no policy today/],
  ];
  const before = queue.apply({ op: "snapshot" });
  for (const [request, cause] of cases) {
    const { status, code, message } = queue.apply(request);
    assert.deepEqual([status, code], ["error", "invalid_input"], String(cause));
    assert.match(message, cause);
  }
  assert.deepEqual(queue.apply({ op: "snapshot" }), before);
});

test("the types hold for a strict consumer with neither DOM nor Node types", () => {
  copyFileSync(new URL("consumer.ts", import.meta.url), join(project, "consumer.ts"));
  const tsc = join(checkout, "node_modules/.bin/tsc");
  const flags = "--noEmit --strict --target es2022 --lib es2022 --module nodenext".split(" ");
  assert.equal(run(project, tsc, ...flags, "consumer.ts"), "");
});

test("the module runs in a browser, with no bundler", async (t) => {
  const browser = await chromium.launch(launchOptions);
  t.after(() => browser.close());
  const page = await browser.newPage();
  const reply = await page.evaluate(
    async ([source, request]) => {
      const module = new Blob([source], { type: "text/javascript" });
      const queue = await (await import(URL.createObjectURL(module))).open();
      queue.apply({ op: "init", preset: "lesson" });
      return queue.apply(request);
    },
    [readFileSync(entry, "utf8"), admit],
  );
  assert.deepEqual(reply, { status: "accepted", bytes: 2 });
});

test("the command serves the page and the manual on loopback, and nothing else", {
  timeout: 60_000,
}, async (t) => {
  const server = spawn(command, ["--port", "0", "--no-open"]);
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  const [url, port] = line.match(/http:\/\/127\.0\.0\.1:(\d+)\//);
  const built = readFileSync(join(checkout, "dist/spillgate.html"), "utf8");
  assert.ok((await (await fetch(url)).text()) === built, "it serves the built page");
  for (const name of ["spillgate.html", "manual.html"]) {
    const file = readFileSync(join(checkout, "dist", name), "utf8");
    assert.ok((await (await fetch(url + name)).text()) === file, `it serves ${name}`);
  }
  assert.equal((await fetch(`${url}package.json`)).status, 404);

  const second = spawnSync(command, ["--port", port, "--no-open"], { encoding: "utf8" });
  assert.equal(second.status, 1);
  assert.match(second.stderr, /address already in use/);
});

test("the command opens a script, a course file, or a script on one's own design", async (t) => {
  const browser = await chromium.launch(launchOptions);
  t.after(() => browser.close());
  const design = join(checkout, "src/course/designs/230-no_generation.md");
  const claims = "shop: admit a x\nA: claim\n@5 B: claim\n";
  for (const [args, script, text] of [
    [["-"], `${claims}A: send\nB: send`, "was done twice"],
    [["-", "--design", design], `${claims}A: resolve`, "An invariant is broken"],
    [[design], "", "Written by a user"],
  ]) {
    const server = spawn(command, [...args, "--port", "0", "--no-open"]);
    t.after(() => server.kill());
    server.stdin.end(script);
    const [line] = await once(createInterface(server.stdout), "line");
    const page = await browser.newPage();
    await page.goto(line.match(/http:\S+/)[0]);
    await page.getByText(text).first().waitFor();
  }
});

test("the command explains bad usage", () => {
  for (const [args, cause] of [
    [["--port", "http"], /--port must be a whole number from 0 to 65535, not "http"/],
    [["--port", "65536"], /--port must be a whole number/],
    [["--prot"], /Unknown option '--prot'/],
  ]) {
    const { status, stderr } = spawnSync(command, args, { encoding: "utf8" });
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});
