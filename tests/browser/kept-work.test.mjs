// Typed text, settings and positions outlast buttons, reloads and links.

import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { atStep, button, downloaded, heading, journey, load, open, see } from "./support.mjs";

const TYPED = `# My worst day
queue  order=round_robin jitter lease=3 # Short leases
clients shop
workers A B
operators ops

shop: admit tea hot   -> accepted
shop: admit cake sweet
race
  A: claim
  B: claim
end
`;
const BROKEN = `${TYPED}A: resolv\n`;

const script = (page) => page.getByRole("textbox", { name: "Script" });
const link = (page, name) => page.getByRole("link", { name });

async function seeScript(page, text) {
  await page.waitForFunction(
    (text) => document.querySelector("[aria-label=Script]")?.value === text,
    text,
  );
}

async function typeRun(page) {
  await open(page, "#design=real");
  await script(page).fill(TYPED);
  await atStep(page, 4);
}

async function openShared(page) {
  await page.getByRole("slider").waitFor();
  await button(page, "Share").click();
  const field = page.getByRole("textbox", { name: "The link" });
  await page.waitForFunction((input) => input.value.includes("#run="), await field.elementHandle());
  const other = await page.context().newPage();
  await other.goto(await field.inputValue());
  return other;
}

/** Stops the page's timers, so that typed text is neither played nor written to the address. */
const stopTimers = (page) =>
  page.evaluate(() => {
    window.setTimeout = () => 0;
  });

journey(
  "a script with a mistake outlasts buttons, a download, a reload and a link",
  {},
  async (page) => {
    await typeRun(page);
    await script(page).fill(BROKEN);
    await see(page, "[role=alert]", "Line 13");
    for (const name of ["shop: Admit", "Fresh queue"]) {
      await button(page, name).click();
      await see(page, ".editor:focus-within", "Correct the script");
    }
    assert.equal(String(await downloaded(page, "Download script")), BROKEN);
    await page.reload();
    for (const tab of [page, await openShared(page)]) {
      await see(tab, ".editor [role=alert]", "Line 13");
      assert.equal(await tab.locator("[aria-label=Script]").inputValue(), BROKEN);
    }
  },
);

journey("the last key outlasts a reload, a visit elsewhere and a button", {}, async (page) => {
  await open(page, "#design=real");
  await stopTimers(page);
  await script(page).fill(TYPED);
  await page.reload();
  await seeScript(page, TYPED);
  await stopTimers(page);
  await script(page).fill(BROKEN);
  await load(page, "#lesson=one_email");
  await heading(page, "One email is sent").waitFor();
  await page.evaluate(() => history.back());
  await seeScript(page, BROKEN);
  await script(page).fill("shop: admit tea hot # Just typed");
  await button(page, "A: Claim").click();
  await seeScript(page, "shop: admit tea hot # Just typed\nA: claim\n");
});

journey(
  "a move keeps comments, races and expectations, and a cut can be undone",
  {},
  async (page) => {
    await typeRun(page);
    await button(page, "A: Resolve").click();
    await seeScript(page, `${TYPED}A: resolve\n`);
    await atStep(page, 5);
    await page.getByRole("slider").fill("2");
    await atStep(page, 2);
    await button(page, "B: Claim").click();
    await seeScript(page, `${TYPED.split("race")[0]}B: claim\n`);
    await atStep(page, 3);
    await button(page, "Undo that change").click();
    await seeScript(page, `${TYPED}A: resolve\n`);
  },
);

journey("a fresh queue keeps the other settings and the actors", {}, async (page) => {
  await typeRun(page);
  await button(page, "Fresh queue").click();
  await page.getByLabel("Lease, in ticks").press("ControlOrMeta+a");
  await page.keyboard.type("7");
  await button(page, "Start").click();
  await seeScript(
    page,
    TYPED.split("shop: admit")[0].replace("  order", " order").replace("lease=3", "lease=7"),
  );
});

journey("a design can be picked and left, and the query outlasts its tab", {}, async (page) => {
  await typeRun(page);
  const design = page.getByRole("combobox", { name: "Design" });
  await design.focus();
  await design.selectOption("no_generation");
  await heading(page, "Trust the lease alone").waitFor();
  await page.locator("select:focus").selectOption("real");
  await heading(page, "Sandbox").waitFor();
  await seeScript(page, TYPED);

  if (!(await button(page, "Query").isVisible())) await button(page, "SQL").click();
  await button(page, "Query").click();
  await page.locator(".console textarea").fill("SELECT 6 * 7");
  await button(page, "SQL that ran").click();
  await button(page, "Query").click();
  await see(page, ".console td", "42");
});

for (const place of ["lesson=one_email", "incident=full_of_nothing"]) {
  journey(`${place} keeps its statement across a reload`, {}, async (page) => {
    await open(page, `#${place}&step=1`);
    await page.keyboard.press("Shift+ArrowRight");
    await page.waitForFunction(() => location.hash.includes("beat="));
    await page.reload();
    await see(page, ".narration", "statement 1 of");
    await button(page, "Step").click();
    await see(page, ".narration", "statement 2 of");
  });
}

journey(
  "after a crash there is a way back to the same statement of the lesson",
  {},
  async (page) => {
    await open(page, "#lesson=one_email&step=1&plan=workshop");
    for (const _ of [1, 2, 3]) await page.keyboard.press("Shift+ArrowRight");
    await see(page, ".narration", "statement 3 of");
    await button(page, "Crash here").click();
    await heading(page, "Sandbox").waitFor();
    await page.reload();
    await link(page, "Back to “One email is sent”").click();
    await heading(page, "One email is sent").waitFor();
    await see(page, ".narration", "statement 3 of");
    await link(page, "The plan").waitFor();
  },
);

journey("a comparison keeps both sides in a reload and in a link", {}, async (page) => {
  await open(page, "#design=no_generation");
  await button(page, "Compare with the real design").click();
  await page.waitForFunction(() => location.hash.includes("run="));
  await page.reload();
  await page.getByRole("region", { name: "The real design", exact: true }).waitFor();
  await (await openShared(page))
    .getByRole("region", { name: "The real design", exact: true })
    .waitFor();
});

journey("a link that a chat program changed opens its run, or says why not", {}, async (page) => {
  const run = {
    design: "real",
    script: TYPED,
    seed: 0,
    step: 3,
    beat: null,
    show: [],
    caption: "",
  };
  const packed = `1.${deflateSync(JSON.stringify(run)).toString("base64url")}`;
  for (const changed of [`#run%3D${packed}`, `#run=${packed.replace(/[-_]/g, "\\$&")}).`]) {
    await load(page, "#plan=workshop");
    await heading(page, "A workshop in 60 minutes").waitFor();
    await load(page, changed);
    await seeScript(page, TYPED);
    await atStep(page, 3);
  }
  const race = "lesson=concurrent_global&step=3&seed=7";
  for (const changed of [
    `${race})`,
    `${race}>,`,
    `${race}”`,
    `${race}?utm_source=chat&fbclid=x`,
    race.replaceAll("&", "&amp;"),
    encodeURIComponent(encodeURIComponent(race)),
  ]) {
    await load(page, `#${changed}`);
    await page.waitForFunction((race) => location.hash === `#${race}`, race);
    await load(page, "#plan=workshop");
    await heading(page, "A workshop in 60 minutes").waitFor();
  }
  for (const field of ["step=soon", "step=…", "seed=-1", "seed=7...", "seed=4294967296", "see"]) {
    await load(page, `#lesson=concurrent_global&${field}`);
    await see(page, ".plain-message", `cannot read “${field}`);
  }
});
