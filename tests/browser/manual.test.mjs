// The manual as a web page: its links, its look in both themes, and its build.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { MANUAL } from "../../www/build/visit.mjs";
import { audit, heading, journey, LAPTOP } from "./support.mjs";

const shown = (page) =>
  page.locator("article:visible").evaluateAll((all) => all.map(({ id }) => id));

journey("the manual shows one page at a time, and links to the playground", {}, async (page) => {
  await page.goto(MANUAL.href);
  assert.deepEqual(await shown(page), ["contents"]);
  assert.equal(await page.locator("script").count(), 0);
  await page.locator('#contents a[href="#use-overnight"]').click();
  assert.deepEqual(await shown(page), ["use-overnight"]);

  await page.locator('nav a[href="#readme"]').click();
  await page.locator('#readme a[href="#use-guarantees-how-durability-is-tested"]').click();
  assert.deepEqual(await shown(page), ["use-guarantees"]);
  const { y } = await heading(page, "How durability is tested").boundingBox();
  assert.ok(y > 48 && y < LAPTOP.height, `the heading is at ${y}`);

  await page.locator('nav a[href="#learn-workshop"]').click();
  await page.locator('#learn-workshop a[href="spillgate.html#lesson=one_email"]').first().click();
  await page.getByRole("slider").waitFor();
});

for (const [colorScheme, viewport] of [
  ["light", LAPTOP],
  ["dark", { width: 360, height: 740 }],
]) {
  journey(
    `each page of the manual is accessible in ${colorScheme}, and fits ${viewport.width} px`,
    { colorScheme, viewport },
    async (page) => {
      await page.goto(MANUAL.href);
      for (const link of await page.locator("nav a").all()) {
        await link.click();
        const [id] = await shown(page);
        assert.equal(`#${id}`, await link.getAttribute("href"));
        const width = await page.evaluate(() => document.documentElement.scrollWidth);
        assert.ok(width <= viewport.width, `${id} is ${width} px wide`);
        if (["contents", "readme", "use-overnight"].includes(id)) await audit(page, id);
      }
    },
  );
}

test("a link to a missing page or heading fails the manual's build", async (t) => {
  const cwd = await mkdtemp(join(tmpdir(), "spillgate-manual-"));
  t.after(() => rm(cwd, { recursive: true }));
  await mkdir(join(cwd, "docs"));
  await writeFile(join(cwd, "README.md"), "# A\n[a](docs/gone.md) [b](CHANGELOG.md#gone) [c](#a)");
  await writeFile(join(cwd, "CHANGELOG.md"), "# B");
  await writeFile(join(cwd, "docs/README.md"), "# C");
  const script = fileURLToPath(new URL("../../www/build/manual.mjs", import.meta.url));
  const { status, stderr } = spawnSync(process.execPath, [script], { cwd, encoding: "utf8" });
  assert.equal(status, 1);
  assert.deepEqual(stderr.trim().split("\n"), [
    "README.md links to docs/gone.md, which does not exist.",
    "README.md links to CHANGELOG.md#gone, but that page has no such heading.",
  ]);
});
