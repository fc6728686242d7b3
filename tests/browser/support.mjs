// Opens the built page from file://. A journey fails on any error or request that the page makes.

import assert from "node:assert/strict";
import { mkdtemp, readdir, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { AxeBuilder } from "@axe-core/playwright";
import { chromium, firefox } from "playwright-core";
import { launchOptions as chromiumOptions } from "../../www/build/chromium.mjs";
import { launchOptions as firefoxOptions } from "../../www/build/firefox.mjs";
import { MANUAL, PAGE } from "../../www/build/visit.mjs";

export { askForAllHints, listLessons, listStops } from "../../www/build/visit.mjs";

export const LAPTOP = { width: 1366, height: 768 };
export const PHONE = { width: 390, height: 844 };

/** A term that the glossary lacks keeps its square brackets. */
export const UNKNOWN_TERM = /\[[a-z]/i;

const inFirefox = process.env.JOURNEYS_IN === "firefox";

let running;
const downloadsPath = await mkdtemp(join(tmpdir(), "spillgate-downloads-"));
after(async () => {
  await running?.browser.close();
  await rm(downloadsPath, { recursive: true, force: true });
});

/** Firefox takes its colours and motion from its settings, so a change of either restarts it. */
async function browserFor({ colorScheme, reducedMotion }) {
  const wanted = inFirefox ? `${colorScheme} ${reducedMotion}` : "any";
  if (running?.wanted !== wanted) {
    await running?.browser.close();
    const firefoxUserPrefs = {
      ...firefoxOptions.firefoxUserPrefs,
      "ui.systemUsesDarkTheme": Number(colorScheme === "dark"),
      "ui.prefersReducedMotion": Number(reducedMotion === "reduce"),
    };
    const browser = await (inFirefox
      ? firefox.launch({ ...firefoxOptions, firefoxUserPrefs, downloadsPath })
      : chromium.launch(chromiumOptions));
    running = { wanted, browser };
  }
  return running.browser;
}

/** `options` go to the browser's context, but for `inWorker`, which runs before the engine does. */
export function journey(name, { inWorker, ...options }, walk) {
  test(name, { timeout: 120_000 }, async (t) => {
    const settings = {
      viewport: LAPTOP,
      colorScheme: "light",
      reducedMotion: "reduce",
      offline: true,
      ...options,
    };
    const context = await (await browserFor(settings)).newContext(settings);
    t.after(() => context.close());
    context.setDefaultTimeout(15_000);
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => {
      const url = request.url();
      if (!/^(blob|data):/.test(url) && ![PAGE.href, MANUAL.href].includes(url.split("#")[0]))
        faults.push(`requested ${url}`);
    });
    if (inWorker) await page.addInitScript(prefixWorkers, `(${inWorker})();`);
    try {
      await walk(page);
    } finally {
      assert.deepEqual(faults, []);
    }
  });
}

/** Gives `walk` a page in Chromium and a page in Firefox, whichever the other journeys use. */
export function journeyInBoth(name, walk) {
  test(name, { timeout: 120_000 }, async (t) => {
    const pages = [];
    const faults = [];
    for (const [kind, options] of [
      [chromium, chromiumOptions],
      [firefox, { ...firefoxOptions, downloadsPath }],
    ]) {
      const browser = await kind.launch(options);
      t.after(() => browser.close());
      const page = await browser.newPage({ viewport: LAPTOP, offline: true });
      // Firefox reports each request that the handlers' sandbox blocks as an error of the page.
      page.on(
        "pageerror",
        ({ stack }) => /^Content-Security-Policy/.test(stack) || faults.push(stack),
      );
      pages.push(page);
    }
    await walk(...pages);
    assert.deepEqual(faults, []);
  });
}

function prefixWorkers(prefix) {
  const urlOf = URL.createObjectURL;
  URL.createObjectURL = (source) => urlOf(new Blob([prefix, source], { type: source.type }));
}

/** Within the page, `goto` can miss its own navigation when the page rewrites its address. */
export const load = (page, link = "") =>
  link && page.url().startsWith(PAGE.href)
    ? page.evaluate((link) => location.assign(link), link)
    : page.goto(PAGE + link);

export async function open(page, link = "#lesson=one_email") {
  await load(page, link);
  await page.getByRole("slider").waitFor();
}

export const button = (page, name) => page.getByRole("button", { name, exact: true });

export const heading = (page, name) => page.getByRole("heading", { name, exact: true });

/** Waits until something that matches `selector` has `text` in it. */
export const see = (page, selector, text) =>
  page.locator(selector, { hasText: text }).first().waitFor();

export const gone = (page, selector) => page.locator(selector).waitFor({ state: "detached" });

export const atStep = (page, step) =>
  page.locator(`[aria-valuetext^="Step ${step} of"]`).waitFor({ state: "attached" });

export const lastStep = async (page) => Number(await page.getByRole("slider").getAttribute("max"));

export async function toEnd(page) {
  await page.keyboard.press("End");
  await heading(page, "Why").waitFor();
}

/** Presses a button, and gives the bytes of the file that the browser saves. */
export async function downloaded(page, name) {
  if (page.context().browser().browserType() === chromium) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button(page, name).click(),
    ]);
    return readFile(await download.path());
  }
  // Playwright reports no download from a stock Firefox, which puts the whole file in place at once.
  const earlier = await readdir(downloadsPath);
  await button(page, name).click();
  while (!page.isClosed()) {
    await pause(20);
    const files = await readdir(downloadsPath);
    const file = files.find((each) => !earlier.includes(each) && !each.endsWith(".part"));
    const bytes = file && (await readFile(join(downloadsPath, file)));
    if (bytes?.length) return bytes;
  }
}

/** Makes the worker pass each answer through `change`. For `inWorker`, so it is given as source. */
export const changingAnswers = (change) => `() => {
  const send = postMessage;
  self.postMessage = (answer) => { (${change})(answer); send(answer); };
}`;

/** For `inWorker`: each slice of a search or a simulation does nothing, so it lasts until stopped. */
export const standingStill = () =>
  self.addEventListener("message", ({ data }) => {
    if (data.method.startsWith("continue")) data.args[0] = 0;
  });

// Every address here starts with `#`, so axe takes any link out of view for a skip link without a
// target. Its `bypass` rule stays on, and checks that landmarks lead past the header.
const rules = { "skip-link": { enabled: false } };

export async function audit(page, state) {
  // Legacy mode spares a second page for each audit; only frames would need it.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"], rules })
    .analyze();
  const found = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target }) => `${id}: ${target}`),
  );
  assert.deepEqual({ state, found }, { state, found: [] });
}
