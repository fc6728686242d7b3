// A folder outside the checkout, in which a test acts as a user who installs Spillgate.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const checkout = fileURLToPath(new URL("../..", import.meta.url));
export const { version } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8"));
export const tarball = join(checkout, `dist/spillgate-${version}.tgz`);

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

/** Runs each `js` block of the manual. A `console.log` prints what the comment after it says. */
export function assertManualExamplesRun(project) {
  const files = readdirSync(join(checkout, "docs"), { recursive: true });
  const docs = files.filter((file) => file.endsWith(".md"));
  const pages = ["README.md", ...docs.map((file) => join("docs", file))];
  const manual = pages.map((page) => readFileSync(join(checkout, page), "utf8")).join("\n");
  const examples = [...manual.matchAll(/(```|~~~)js\r?\n(.*?)\1/gs)];
  assert.notEqual(examples.length, 0);
  for (const [, , example] of examples) {
    const promised = [...example.matchAll(/console\.log\(.*\); \/\/ (.*)/g)];
    writeFileSync(join(project, "example.js"), example);
    const printed = run(project, "node", "example.js");
    assert.equal(printed, promised.map(([, line]) => `${line}\n`).join(""), example);
  }
}
