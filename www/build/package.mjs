// Builds the JavaScript API and its types into build/package.

import { execFileSync } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, posix } from "node:path";
import { build } from "esbuild";
import { bundleOptions, inline, packedEngine } from "./bundle.mjs";

/**
 * Returns the declarations that `roots` need. The rest of the file describes the playground and
 * the loader, which are not part of the API and would force DOM types on a Node project.
 *
 * @param {string} source
 * @param {string[]} roots
 */
function declarationsFor(source, roots) {
  const byName = new Map(
    // Blank lines separate the declarations. No declaration contains a blank line.
    source
      .split("\n\n")
      .map((text) => [text.match(/^export (?:interface|type) (\w+)/m)?.[1], text]),
  );
  const needed = new Set(roots);
  for (const name of needed) {
    const code = byName.get(name)?.replace(/\/\*.*?\*\//gs, "");
    for (const word of code?.match(/\w+/g) ?? []) if (byName.has(word)) needed.add(word);
  }
  return [...needed].map((name) => `${byName.get(name)}\n`).join("\n");
}

/**
 * Copies the declarations of a source file into the package, with the imports that they need there.
 *
 * @param {string} source
 * @param {string} name
 */
async function publishTypes(source, name) {
  const root = posix.relative(dirname(name), ".") || ".";
  const types = (await readFile(`build/types/${source}.d.ts`, "utf8"))
    .replaceAll('"#engine"', `"${root}/commands.js"`)
    .replace(/"[./]+src\/handler\/job\.ts"/g, `"${root}/job.js"`)
    .replaceAll('.ts";', '.js";');
  await mkdir(dirname(`build/package/${name}`), { recursive: true });
  await writeFile(`build/package/${name}.d.ts`, types);
}

const { outputFiles } = await build({
  ...bundleOptions,
  entryPoints: ["www/src/handler/runtime/node-worker.ts"],
  platform: "node",
  write: false,
});
// The engine is inside each module, so no bundler has to be told about a .wasm file.
await build({
  ...bundleOptions,
  entryPoints: ["www/package/index.ts", "www/package/judge.ts"],
  outdir: "build/package",
  format: "esm",
  external: ["node:*"],
  plugins: [
    inline("engine", "binary", packedEngine),
    inline("handler", "text", outputFiles[0]?.text ?? ""),
  ],
});
// These have no engine. They are not minified, because they appear in a handler's stack traces.
await build({
  ...bundleOptions,
  entryPoints: ["www/package/node.ts", "www/package/serve-file.ts"],
  outdir: "build/package",
  format: "esm",
  platform: "node",
  minify: false,
});

execFileSync("node_modules/.bin/tsc", ["--project", "www/package"], { stdio: "inherit" });
for (const name of ["index", "judge", "node", "node/errors", "node/queue", "node/serve"])
  await publishTypes(`package/${name}`, name);
await publishTypes("src/handler/job", "job");
const engine = await readFile("build/wasm/spillgate.d.ts", "utf8");
// Only the package has this durability: see www/package/durability.ts.
const commands = declarationsFor(engine, ["Command", "Reply"]).replace(
  "export type Durability =",
  '$& "none" |',
);
await writeFile("build/package/commands.d.ts", commands);
