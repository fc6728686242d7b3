// A folder outside the checkout, in which a test acts as a user who installs Spillgate.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program that must succeed, and returns its output. */
export function run(cwd, program, ...args) {
  const { status, stdout, stderr, error } = spawnSync(program, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${error ?? stdout + stderr}`);
  return stdout;
}

export function emptyFolder() {
  const folder = mkdtempSync(join(tmpdir(), "spillgate-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  return folder;
}

/** A new npm project that depends on `source`. */
export function npmProjectWith(source) {
  const folder = emptyFolder();
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  run(folder, "npm", "install", "--prefer-offline", source);
  return folder;
}

/** Runs the first example of the manual, as it is printed there. */
export function assertManualExampleRuns(project) {
  const manual = readFileSync(join(project, "node_modules/spillgate/docs/javascript.md"), "utf8");
  writeFileSync(join(project, "example.js"), manual.match(/```js\r?\n(.*?)```/s)[1]);
  assert.equal(run(project, "node", "example.js"), "accepted\nreplay\ndone\n");
}
