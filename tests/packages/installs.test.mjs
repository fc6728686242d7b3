// The installs that build from source. Those from git see the last commit, not the working tree.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { assertManualExamplesRun, checkout, emptyFolder, npmProjectWith, run } from "./outside.mjs";

// A bare copy, so that nothing but committed files can help an install along.
const repository = emptyFolder();
run(repository, "git", "clone", "--bare", checkout, ".");
const gitUrl = pathToFileURL(repository).href;

function assertCargoInstalls(...source) {
  const root = emptyFolder();
  run(root, "cargo", "install", "--locked", "--debug", "--root", ".", ...source);
  const init = run(root, "bin/spillgate", "init", "queue.sqlite", "--preset", "lesson", "--json");
  assert.equal(JSON.parse(init).status, "created");
  run(root, "bin/spillgate", "scenarios", "--check");
}

test("npm install of a git URL", () => {
  const project = npmProjectWith(`git+${gitUrl}`);
  assertManualExamplesRun(project);
  assert.match(run(project, "node_modules/.bin/spillgate-playground", "--help"), /^Usage/);
  assert.ok(existsSync(join(project, "node_modules/spillgate/dist/spillgate.html")));
  assert.ok(existsSync(join(project, "node_modules/spillgate/dist/manual.html")));
});

test("cargo install of a git URL", () => assertCargoInstalls("--git", gitUrl, "spillgate"));

test("pip install of a git URL", () => {
  const folder = emptyFolder();
  run(folder, "python3", "-m", "venv", ".");
  const quickBuild = "--config-settings=build-args=--profile=dev";
  run(folder, "bin/pip", "install", quickBuild, `git+${gitUrl}`);
  run(folder, "bin/spillgate", "init", "queue.sqlite");
  const admit = `import spillgate
print(spillgate.Queue("queue.sqlite").admit(id="a", tenant="shop", payload="Hello"))`;
  assert.equal(run(folder, "bin/python3", "-c", admit), "accepted\n");
});

test("the crate from cargo package", () => {
  const folder = emptyFolder();
  // Installing it below is the verification.
  run(checkout, "cargo", "package", "--allow-dirty", "--no-verify", "--target-dir", folder);
  run(folder, "sh", "-c", "tar -xzf package/*.crate --strip-components=1");
  assertCargoInstalls("--path", folder);
});
