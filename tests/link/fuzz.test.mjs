// Seeded mutations of shared links, and of the JSON inside them. `MUTANTS` sets how many.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { deflateSync } from "node:zlib";
import { build } from "esbuild";

const { outputFiles } = await build({
  entryPoints: [fileURLToPath(new URL("../../www/src/share/link.ts", import.meta.url))],
  bundle: true,
  format: "esm",
  write: false,
});
const { pack, unpack } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

const MUTANTS = Number(process.env.MUTANTS ?? 1000);
const FOR_THE_READER = /^The (link is damaged|link was made by a newer|run is too big)/;
const RUN = {
  design: "no_generation",
  script: 'shop: admit email "ようこそ 🦀"\nA: claim\n@5 B: claim',
  seed: 7,
  step: 2,
  beat: null,
  show: ["bytes", "calls"],
  caption: "Who holds it?",
};
const SPLINTERS = [...'.-_=+/% \n\0"\\[]{},:09Aé🦀', "\\ud800", "1e999", "null"];
const VALUES = [null, true, -1, 0.5, 0, 2 ** 32 - 1, 2 ** 32, "", "x".repeat(301), [], [[]], {}];

const linkTo = (json) => `1.${deflateSync(json).toString("base64url")}`;

function chance(seed) {
  let draws = 0;
  return (bound) =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32LE() % bound;
}

function mutate(text, below) {
  const at = below(text.length);
  const insert = ["", SPLINTERS[below(SPLINTERS.length)], text.slice(below(text.length))][below(3)];
  return text.slice(0, at) + insert + text.slice(at + [0, 1, 8, text.length][below(4)]);
}

/** A checksum stops most damage to the link itself, so two thirds go underneath it. */
function mutant(below) {
  const fields = Object.keys(RUN);
  const json = JSON.stringify(RUN);
  const changed = { ...RUN, [fields[below(fields.length)]]: VALUES[below(VALUES.length)] };
  return [
    mutate(linkTo(json), below),
    linkTo(mutate(json, below)),
    linkTo(JSON.stringify(changed)),
  ][below(3)];
}

test("a mutated link is refused in plain words, or is a run that packs again", async (t) => {
  let opened = 0;
  for (let seed = 0; seed < MUTANTS; seed++) {
    const link = mutant(chance(seed));
    const run = await unpack(link).catch(({ message }) => assert.match(message, FOR_THE_READER));
    if (run === undefined) continue;
    opened++;
    const texts = [run.design, run.script, run.caption].map((text) => typeof text);
    assert.deepEqual(texts, ["string", "string", "string"], link);
    for (const count of [run.seed, run.step, typeof run.beat === "string" ? 0 : (run.beat ?? 0)])
      assert.equal(count >>> 0, count, link);
    assert.ok(Array.isArray(run.show), link);
    assert.deepEqual(await unpack(await pack(run)), run, link);
  }
  t.diagnostic(`${MUTANTS} links, of which ${opened} opened`);
  assert.ok(opened > MUTANTS / 20 && opened < MUTANTS / 2);
});

test("a link that unpacks to too much, or nests too deep, is refused", async () => {
  await assert.rejects(unpack(linkTo(" ".repeat(16 << 20))), /too big/);
  await assert.rejects(unpack(linkTo("[".repeat(1 << 20))), /damaged/);
});
