// `serve` and `spillgate-serve` from the installed tarball, under the `spillgate` on the PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkout, npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const newFolder = () => mkdtempSync(join(project, "case-"));
const exec = (cwd, program, ...args) =>
  spawnSync(program, args, { cwd, encoding: "utf8", timeout: 25_000, killSignal: "SIGKILL" });

/**
 * Drains a new queue with `source` as its handler, one task at a time. `tasks` has a payload for
 * each id. Returns the worker's ending, with what `inspect` then says of each task.
 */
function drain(source, tasks, { settings = {}, cents = 100 } = {}) {
  const folder = newFolder();
  const pipe = (commands) => {
    const input = commands.map((command) => `${JSON.stringify(command)}\n`).join("");
    const options = { cwd: folder, encoding: "utf8", input, maxBuffer: 2 ** 26 };
    const { status, stdout } = spawnSync("spillgate", ["pipe", "q.sqlite"], options);
    assert.equal(status, 0, stdout);
    return stdout.trim().split("\n").map(JSON.parse);
  };
  const policy = { backoff_base: 1, backoff_cap: 1, ...settings };
  pipe([
    { op: "init", policy, limits: { max_payload: 2 ** 22 } },
    { op: "fund", account: "cents", limit: cents },
    ...Object.entries(tasks).map(([id, payload]) => ({ op: "admit", id, tenant: "t", payload })),
  ]);
  const prelude = `import { Queue, serve } from "spillgate/node";
    const gate = () => { let open; return Object.assign(new Promise((it) => { open = it; }), { open }); };
    const turn = () => new Promise(setImmediate);\n`;
  writeFileSync(join(folder, "handler.mjs"), prelude + source);
  const command = "work q.sqlite --drain --serve -- sh -c".split(" ");
  const { status, stderr } = exec(folder, "spillgate", ...command, "node handler.mjs 2>> errors");
  assert.notEqual(status, null, `the worker did not stop\n${stderr}`);
  const found = pipe(Object.keys(tasks).map((id) => ({ op: "inspect", id })));
  const errors = readFileSync(join(folder, "errors"), "utf8");
  return {
    status,
    stderr,
    errors,
    folder,
    ...Object.fromEntries(found.map((task) => [task.id, task])),
  };
}

const spendsOf = (task) => task.calls.filter(({ call }) => call !== "launch");
const statesOf = (task) => spendsOf(task).map(({ state, spent }) => [state, spent.cents]);

test("the examples of docs/use/node.md run", () => {
  const folder = newFolder();
  const page = readFileSync(join(checkout, "docs/use/node.md"), "utf8");
  let printed;
  for (const [, language, code] of page.matchAll(/```(\w+) tested-by=\S+\n(.*?)```/gs)) {
    if (language === "js") writeFileSync(join(folder, code.match(/^\/\/ (\S+)/)[1]), code);
    else printed = run(folder, "bash", "-e", "-c", code);
  }
  assert.match(printed, /^THANK YOU$/m);
  const { tasks } = JSON.parse(run(folder, "spillgate", "list", "jobs.sqlite", "--json"));
  assert.deepEqual(
    tasks.map(({ result }) => result),
    ["HELLO, ADA", "3", "THANK YOU"],
  );
});

test("one process gets every task, and text of any length arrives whole", () => {
  const long = '😀"\n\u2028é'.repeat(200_000);
  const { status, a, b, half, none } = drain(
    `let count = 0;
    serve(({ id, tenant, payload, attempt, key, secondsLeft }) => {
      count++;
      if (id === "a") return payload;
      if (id === "half") return "😀".slice(0, 1);
      const socket = process.env.SPILLGATE_SOCKET;
      if (id === "b") return { count, tenant, attempt, key, socket, left: secondsLeft() };
    });`,
    { a: long, half: "x", none: "x", b: "x" },
    { settings: { timeout: 100_000 } },
  );
  assert.equal(status, 0);
  assert.ok(a.result === long, "the long result is whole");
  assert.deepEqual([half.result, none.result], ["\ufffd", "null"]);
  const { left, ...facts } = JSON.parse(b.result);
  assert.deepEqual(facts, { count: 4, tenant: "t", attempt: 1, key: b.operation_key });
  assert.ok(left > 10 && left <= 100, String(left));
});

test("each ending reaches the queue", () => {
  const ids = ["retry", "giveUp", "quarantine", "threw", "cycle", "stopWorker"];
  const ran = drain(
    `serve(async (job) => {
      if (job.id === "retry") { if (job.attempt === 1) throw job.retry({ seconds: 0 }); return "again"; }
      if (job.id === "threw") throw new RangeError("out of range");
      if (job.id === "cycle") { const it = {}; it.it = it; return it; }
      if (job.id === "stopWorker" && (await new Queue("q.sqlite").inspect("retry")).state !== "done")
        throw job.retry();
      throw job[job.id]("my reason");
    });`,
    Object.fromEntries(ids.map((id) => [id, "x"])),
  );
  assert.deepEqual(
    ids.map((id) => ran[id].state),
    ["done", "failed", "quarantined", "quarantined", "quarantined", "queued"],
  );
  assert.equal(ran.retry.history[0].ending, "transient");
  assert.match(ran.giveUp.error, /my reason/);
  assert.deepEqual([ran.quarantine.reason, ran.threw.reason], ["requested", "unknown_outcome"]);
  assert.equal(ran.threw.error, "RangeError: out of range");
  assert.match(ran.errors, /RangeError: out of range.*handler\.mjs:\d+/s);
  assert.match(ran.cycle.error, /circular/);
  assert.equal(ran.status, 1);
  assert.match(ran.stderr, /my reason/);
});

test("a step is saved once, a spend is billed, and a refused spend waits for money", () => {
  const { status, a, dear } = drain(
    `serve(async (job) => {
      if (job.id === "dear") {
        if ((await new Queue("q.sqlite").inspect("a")).state !== "done") throw job.retry();
        return job.spend({ cents: 101 }, () => "bought");
      }
      const buy = () => job.spend({ cents: 9 }, (bill) => { bill({ cents: 4 }); return [job.attempt]; });
      const saved = await job.step("__proto__", buy);
      await job.sleep({ seconds: 0.001 });
      if (job.attempt === 1) throw job.retry();
      return saved;
    });`,
    { a: "x", dear: "x" },
  );
  assert.deepEqual([a.result, a.attempts, statesOf(a)], ["[1]", 2, [["succeeded", 4]]]);
  assert.deepEqual([status, dear.state, spendsOf(dear)], [3, "queued", []]);
});

test("a cancel and a timeout fire the signal, even if it is first read afterwards", () => {
  const { cancelled, slow } = drain(
    `serve(async (job) => {
      const early = job.id === "cancelled" && job.signal;
      if (early) await new Queue("q.sqlite").cancel(job.id);
      const error = await job.sleep({ seconds: 600 }).catch((error) => error);
      console.log(error.name, (early || job.signal).reason === error);
      throw error;
    });`,
    { cancelled: "x", slow: "x" },
    { settings: { timeout: 4000 } },
  );
  assert.deepEqual([cancelled.state, slow.state], ["cancelled", "quarantined"]);
  assert.equal(cancelled.history[0].output, "AbortError true\n");
  assert.equal(slow.history[0].output, "TimeoutError true\n");
});

test("after a throw, the other branches finish what they began, and begin nothing new", () => {
  const { a, next } = drain(
    `const late = [];
    serve(async (job) => {
      if (job.id === "next") return late;
      const [began, note] = [gate(), (error) => late.push(error.message)];
      const asleep = job.sleep({ seconds: 600 }).catch(note);
      await Promise.all([
        job.step("paid", () => job.spend({ cents: 9 }, async (bill) => {
          began.open();
          await asleep;
          await job.spend({ cents: 1 }, () => late.push("spent")).catch(note);
          await job.step("new", () => late.push("stepped")).catch(note);
          bill({ cents: 4 });
          return "answer";
        })),
        began.then(() => { throw job.giveUp("no"); }),
      ]);
    });`,
    { a: "x", next: "x" },
  );
  assert.deepEqual([a.state, a.checkpoints], ["failed", { paid: '"answer"' }]);
  assert.deepEqual(statesOf(a), [["succeeded", 4]]);
  assert.deepEqual(JSON.parse(next.result), Array(3).fill("this attempt has already ended"));
});

test("a timeout ends the wait for a branch that hangs, and the handler's ending stands", () => {
  const { a } = drain(
    `serve((job) => {
      const began = gate();
      const hung = job.spend({ cents: 9 }, () => { began.open(); return gate(); });
      return Promise.all([hung, began.then(() => { throw job.quarantine("my reason"); })]);
    });`,
    { a: "x" },
    { settings: { timeout: 3000 } },
  );
  assert.match(a.error, /my reason/);
  assert.equal(spendsOf(a)[0].state, "unknown");
});

test("branches that outlive their attempt cost the next task nothing", () => {
  const { status, errors, a, next } = drain(
    `const later = gate();
    let [count, hasCalled] = [0, false];
    serve(async (job) => {
      count++;
      if (job.id === "next") {
        later.open();
        await turn();
        await job.step("own", () => 1);
        return { count, hasCalled };
      }
      const began = gate();
      job.spend({ cents: 9 }, async (bill) => { began.open(); await later; bill({ cents: 1 }); });
      job.step("late", () => later);
      later.then(() => { throw new Error("a stray one"); });
      await began;
      job.spend({ cents: 7 }, () => { hasCalled = true; });
      return "first";
    });`,
    { a: "x", next: "x" },
  );
  assert.match(errors, /nothing waits for.*a stray one/);
  assert.doesNotMatch(errors, /already ended/);
  assert.deepEqual([status, a.result, a.checkpoints], [0, "first", {}]);
  assert.deepEqual(
    spendsOf(a).map(({ state }) => state),
    ["unknown", "succeeded"],
  );
  assert.equal(spendsOf(a)[1].spent.cents ?? 0, 0);
  assert.deepEqual(JSON.parse(next.result), { count: 2, hasCalled: false });
  assert.deepEqual([next.attempts, next.checkpoints, spendsOf(next)], [1, { own: "1" }, []]);
});

test("prints stay with their attempt, even if they fill the pipe", () => {
  const { a, b } = drain(
    `serve((job) => {
      if (job.id === "a") console.log("x".repeat(4e6));
      console.log("the end of", job.id);
      throw job.giveUp();
    });`,
    { a: "x", b: "x" },
  );
  assert.match(a.history[0].output, /xthe end of a\n$|x\nthe end of a\n$/);
  assert.ok(b.history[0].output === "the end of b\n", b.history[0].output.slice(0, 80));
});

test("the process exits by itself when the worker stops, whatever else it has open", () => {
  const { folder } = drain(
    `import { writeFileSync } from "node:fs";
    setInterval(() => {}, 1000);
    process.on("exit", (code) => writeFileSync("exit", String(code)));
    serve(() => "");`,
    { a: "x" },
  );
  assert.equal(readFileSync(join(folder, "exit"), "utf8"), "0");
});

test("a handler that is started wrongly says how to start it", () => {
  const folder = newFolder();
  writeFileSync(join(folder, "own.mjs"), 'import { serve } from "spillgate/node"; serve(() => 1);');
  writeFileSync(join(folder, "good.mjs"), "export default () => 1;");
  writeFileSync(join(folder, "bad.mjs"), "export function handle() {}");
  const bin = join(project, "node_modules/.bin/spillgate-serve");
  for (const [command, code, message] of [
    [["node", "own.mjs"], 1, /spillgate work jobs.sqlite --serve -- node own.mjs/],
    [[bin, "good.mjs"], 1, /--serve -- npx --no spillgate-serve good.mjs/],
    [[bin, "bad.mjs"], 2, /bad.mjs must export its handler/],
    [[bin, "gone.mjs"], 2, /there is no file gone.mjs/],
    [[bin], 2, /name one file/],
    [["env", "SPILLGATE_SOCKET=gone", "node", "own.mjs"], 1, /cannot be reached.*ENOENT/],
  ]) {
    const { status, stderr } = exec(folder, ...command);
    assert.match(stderr, message);
    assert.equal(status, code);
  }
});

test("the module has types, and loads no engine", () => {
  copyFileSync(new URL("node-consumer.ts", import.meta.url), join(project, "node-consumer.ts"));
  const flags = "--noEmit --strict --target es2022 --module nodenext".split(" ");
  const tsc = join(checkout, "node_modules/.bin/tsc");
  assert.equal(run(project, tsc, ...flags, "node-consumer.ts"), "");
  const module = readFileSync(
    join(project, "node_modules/spillgate/build/package/node.js"),
    "utf8",
  );
  assert.doesNotMatch(module, /WebAssembly|from "(?!node:)/);
});

test("a worker without --serve is stopped, and spillgate-serve runs a file that calls serve", () => {
  const folder = newFolder();
  writeFileSync(join(folder, "own.mjs"), 'import { serve } from "spillgate/node"; serve(() => 1);');
  const spillgate = (words) => exec(folder, "spillgate", ...words.split(" "));
  const task = () => JSON.parse(spillgate("inspect q.sqlite --id a --json").stdout);
  spillgate("init q.sqlite");
  spillgate("admit q.sqlite --id a --tenant t --payload x");

  const stopped = spillgate("work q.sqlite --drain -- node own.mjs");
  assert.match(stopped.stdout + stopped.stderr, /add --serve/);
  assert.deepEqual([stopped.status, task().state, task().attempts], [1, "queued", 0]);

  const served = spillgate("work q.sqlite --drain --serve -- npx --no spillgate-serve own.mjs");
  assert.deepEqual([served.status, task().result], [0, "1"]);
});
