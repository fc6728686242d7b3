// `spillgate judge` on real Node processes, beside the page's judge. Python's tests read the same
// table of rulings, so this file checks that the table is what the page says.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { checkout, npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const entry = createRequire(join(project, "example.js")).resolve("spillgate/judge");
const { judge } = await import(pathToFileURL(entry));
const rulings = JSON.parse(readFileSync(new URL("handlers/rulings.json", import.meta.url), "utf8"));
const NEED_LOCKSTEP = ["deadline", "cancel", "budget", "agent"];

function codeOf(level, heading) {
  const folder = join(checkout, "src/course/levels");
  const file = readdirSync(folder).find((name) => name.endsWith(`-${level}.md`));
  const section = readFileSync(join(folder, file), "utf8").split(`## ${heading}\n`)[1];
  return section.match(/```js\n(.*?)```/s)[1];
}

function judgeProcess(level, source) {
  writeFileSync(join(project, "handler.mjs"), source);
  const words = ["judge", level, "--json", "--faults=1", "--", "node", "handler.mjs"];
  return JSON.parse(spawnSync("spillgate", words, { cwd: project, encoding: "utf8" }).stdout);
}

for (const [level, { ruling, harm, starter_runs, answer_runs }] of Object.entries(rulings)) {
  const [starter, answer] = [codeOf(level, "Starter"), codeOf(level, "JavaScript")];
  const assertFailsAsListed = (verdict) => {
    assert.deepEqual([verdict.ruling, verdict.runs], [ruling, starter_runs], verdict.detail);
    assert.ok(verdict.detail.includes(harm), verdict.detail);
  };

  test(`${level}: the table has the page's rulings`, async () => {
    assertFailsAsListed(await judge(level, starter));
    for (const [at, runs] of answer_runs.entries())
      assert.equal((await judge(level, answer, { faults: at + 1 })).runs, runs);
  });

  test(`${level}: a Node process gets the same rulings, or none`, () => {
    const file = run(project, "spillgate", "judge", level, "--starter=javascript");
    const mended = judgeProcess(
      level,
      file.replace(starter, () => answer),
    );
    if (NEED_LOCKSTEP.includes(level)) {
      assert.equal(mended.ruling, "error");
      assert.match(mended.detail, /would depend on timing/);
      return;
    }
    assert.deepEqual([mended.ruling, mended.runs], ["right", answer_runs[0]], mended.detail);
    assertFailsAsListed(judgeProcess(level, file));
  });
}
