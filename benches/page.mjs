// The built page's weight and speed, beside their targets. `--json` prints them for a program.
// Times are taken inside the page, from the input to the changed DOM.

import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";
import { launchOptions } from "../www/build/chromium.mjs";
import { askForAllHints, listLessons, listStops, PAGE } from "../www/build/visit.mjs";

const OPENINGS = 5;
/** Three actors and a dozen steps, in which the search finds nothing and so tries everything. */
const STORY = `shop: admit order-1 $20\nshop: admit order-2 $30\n${["A", "B"]
  .flatMap((worker) =>
    ["claim", "heartbeat", "send keyed", "checkpoint paid yes", "resolve"].map(
      (step) => `${worker}: ${step}`,
    ),
  )
  .join("\n")}`;
const { values: options } = parseArgs({ options: { json: { type: "boolean" } } });

const quantile = (times, share) =>
  times.toSorted((left, right) => left - right)[Math.floor(times.length * share)];
const median = (times) => quantile(times, 0.5);

/** Runs in the page before its own scripts, and notes when the front door first moves. */
function instrument() {
  const appearing = (selector) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        const found = document.querySelector(selector);
        if (!found) return;
        observer.disconnect();
        resolve(found);
      });
      observer.observe(document, { subtree: true, childList: true, attributes: true });
    });
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

  window.timeUntil = async (selector, act) => {
    await painted();
    const [shown, start] = [appearing(selector), performance.now()];
    act();
    await shown;
    return performance.now() - start;
  };
  window.firstMove = appearing(".message")
    .then(painted)
    .then(() => performance.now());
}

/** Runs in the page: every step of a lesson in turn. */
async function timeSteps() {
  const slider = document.querySelector("[type=range]");
  const last = Number(slider.max);
  const timeTo = (step, act) => window.timeUntil(`[aria-valuetext^="Step ${step} of"]`, act);
  const steps = [];
  for (let step = 1; step <= last; step++) {
    steps.push(await timeTo(step, () => document.querySelector(".primary").click()));
  }
  return steps;
}

async function timeRunAll(page) {
  await page.goto(`${PAGE}#scenarios`);
  await page.locator(".scenario:last-child [data-edge]").first().waitFor({ state: "attached" });
  const time = await page.evaluate(() =>
    window.timeUntil(".run-all h2.good", () => document.querySelector(".run-all button").click()),
  );
  await page.goto(`${PAGE}#plan=workshop`);
  await page.locator(".plan").waitFor();
  return time;
}

/**
 * Runs in the page, and times the main thread's work on each frame for a while: from the frame's
 * start, through scripts, style and layout, to the end of its paint.
 */
async function timeFrames(milliseconds) {
  const [times, end] = [[], performance.now() + milliseconds];
  const channel = new MessageChannel();
  while (performance.now() < end) {
    const start = await new Promise(requestAnimationFrame);
    await new Promise((painted) => {
      channel.port1.onmessage = painted;
      channel.port2.postMessage(null);
    });
    times.push(performance.now() - start);
  }
  return times;
}

/** Plays the front door, a lesson at its top speed, and the retry storm. */
async function timeMotion(page) {
  await page.goto(`${PAGE}#home`);
  const frontFrames = await page.evaluate(timeFrames, 4500);
  await page.goto(`${PAGE}#lesson=fenced_out`);
  for (const name of ["Speed 1x", "Speed 2x", "Play"])
    await page.getByRole("button", { name, exact: true }).click();
  const stageFrames = await page.evaluate(timeFrames, 4500);
  await page.goto(`${PAGE}#overload=storm&set=0.3.45.600&tick=2000`);
  await page.getByRole("button", { name: "Play", exact: true }).click();
  return { frontFrames, stageFrames, overloadFrames: await page.evaluate(timeFrames, 5000) };
}

/** Runs in the page: a seek to each of `steps`. */
async function timeSeeks(steps) {
  const slider = document.querySelector("[type=range]");
  const times = [];
  for (const step of steps) {
    const seek = () => {
      slider.value = step;
      slider.dispatchEvent(new Event("input"));
    };
    times.push(await window.timeUntil(`[aria-valuetext^="Step ${step} of"]`, seek));
  }
  return times;
}

async function timeLongRun(page) {
  const round = (_, task) =>
    `shop: admit job-${task} Hello\n@${task} A: claim\nA: send\nA: resolve`;
  await page.goto(`${PAGE}#design=real`);
  await page
    .getByRole("textbox", { name: "Script" })
    .fill(Array.from({ length: 250 }, round).join("\n"));
  await page.locator('[aria-valuetext="Step 1000 of 1000"]').waitFor();
  return page.evaluate(
    timeSeeks,
    Array.from({ length: 60 }, (_, turn) => (turn * 379) % 1000),
  );
}

/** On a new page each time, so that it includes warming up. */
async function timeSearch(browser, link, script) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.goto(PAGE + link);
  if (script) await page.getByRole("textbox", { name: "Script" }).fill(script);
  await page.getByRole("button", { name: "Find a failure" }).click();
  const report = page.locator(".search > p", { hasText: /Loaded|no failure/i });
  const { milliseconds, transitions } = await report.evaluate(
    ({ dataset }) => ({ ...dataset }),
    null,
    { timeout: 120_000 },
  );
  const bytes = await page.workers()[0].evaluate(() => self.engineMemory.buffer.byteLength);
  await page.close();
  return { milliseconds: Number(milliseconds), transitions: Number(transitions), bytes };
}

async function timeSearches(browser, page) {
  await page.getByRole("button", { name: "Break it" }).click();
  await page.getByRole("dialog").waitFor();
  const flawed = [];
  for (const link of await page
    .locator("dialog a")
    .evaluateAll((all) => all.map(({ hash }) => hash))) {
    flawed.push((await timeSearch(browser, link)).milliseconds);
  }
  const [real, story] = [
    await timeSearch(browser, "#design=real"),
    await timeSearch(browser, "#design=real", STORY),
  ];
  return { flawed, real, story };
}

const timeClick = (page, result, button) =>
  page.evaluate(
    ([result, button]) => window.timeUntil(result, () => document.querySelector(button).click()),
    [result, button],
  );

/** From the click to the ruling, for the draft of each exercise and for a right answer. */
async function timeRulings(page) {
  const times = [];
  for (const { title, link } of await listStops(page)) {
    if (!link.startsWith("#exercise=")) continue;
    await page.goto(PAGE + link);
    await page.getByRole("heading", { name: title, exact: true }).waitFor();
    times.push(await timeClick(page, ".ruling:is(.broken, .refused)", "[type=submit]"));
    await askForAllHints(page);
    times.push(await timeClick(page, ".ruling.good", ".hints button:last-child"));
  }
  return times;
}

/** From the click to the verdict, for each level's starter and its reference answer. */
async function timeLevels(page) {
  const times = { starters: [], answers: [], judgingFrames: [] };
  for (const { title, link } of await listStops(page)) {
    if (!link.startsWith("#handler=")) continue;
    await page.goto(PAGE + link);
    await page.getByRole("heading", { name: title, exact: true }).waitFor();
    times.starters.push(await timeClick(page, ".ruling.broken", ".workbench .primary"));
    await page.getByRole("button", { name: "The task" }).click();
    await askForAllHints(page);
    const isLast = link.endsWith("agent");
    const cleared = timeClick(page, ".ruling.good", ".hints button:last-child");
    if (isLast) times.judgingFrames = await page.evaluate(timeFrames, 2000);
    if (isLast) times.agent = await cleared;
    else times.answers.push(await cleared);
  }
  return times;
}

/** Runs in the page: 20,000 tasks over both sides. */
async function timeOverload() {
  let [longestFrame, last, running] = [0, 0, true];
  const watch = (now) => {
    if (last) longestFrame = Math.max(longestFrame, now - last);
    last = now;
    if (running) requestAnimationFrame(watch);
  };
  requestAnimationFrame(watch);
  const start = () => location.assign("#overload=bounded&set=150.16.300.69000");
  const overload = await window.timeUntil(".view[aria-busy=false]", start);
  running = false;
  return { overload, longestFrame };
}

/** Each visit has a context of its own, so that nothing is cached or compiled yet. */
async function visit(browser) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.addInitScript(instrument);
  await page.goto(PAGE.href);
  return { page, opening: await page.evaluate(() => window.firstMove) };
}

const times = { openings: [], firstRuns: [], laterRuns: [], steps: [], seeks: [], overloads: [] };
const browser = await chromium.launch(launchOptions);
try {
  for (let round = 0; round < OPENINGS; round++) {
    const { page, opening } = await visit(browser);
    times.openings.push(opening);
    times.firstRuns.push(await timeRunAll(page));
    times.laterRuns.push(await timeRunAll(page));
    times.overloads.push(await page.evaluate(timeOverload));
    await page.close();
  }
  const { page } = await visit(browser);
  for (const { title, link } of await listLessons(page)) {
    await page.goto(PAGE + link);
    await page.getByRole("heading", { name: title, exact: true }).waitFor();
    await page.locator('[aria-valuetext^="Step 0 of"]').waitFor();
    const steps = await page.evaluate(timeSteps);
    const farApart = steps.map((_, turn) => (turn % 2 ? steps.length - (turn >> 1) : turn >> 1));
    const seeks = await page.evaluate(timeSeeks, farApart);
    times.steps.push(...steps);
    times.seeks.push(...seeks);
  }
  Object.assign(times, await timeMotion(page));
  Object.assign(times, await timeLevels(page));
  times.rulings = await timeRulings(page);
  times.longSeeks = await timeLongRun(page);
  Object.assign(times, await timeSearches(browser, page));
} finally {
  await browser.close();
}

const figures = [
  ["weight, gzipped", gzipSync(await readFile(PAGE)).length / 1000, 750, "KB"],
  ["opening to the first move", median(times.openings), 500, "ms"],
  ["Run all, first", median(times.firstRuns), 100, "ms"],
  ["Run all, later", median(times.laterRuns), 100, "ms"],
  ["step, median", median(times.steps), 16, "ms"],
  ["step, 95th percentile", quantile(times.steps, 0.95), 16, "ms"],
  ["step, worst", Math.max(...times.steps), 16, "ms"],
  ["seek, median", median(times.seeks), 16, "ms"],
  ["seek, 95th percentile", quantile(times.seeks, 0.95), 16, "ms"],
  ["seek, worst", Math.max(...times.seeks), 16, "ms"],
  ["seek in 1,000 steps, median", median(times.longSeeks), 16, "ms"],
  ["seek in 1,000 steps, worst", Math.max(...times.longSeeks), 16, "ms"],
  ["front door frame, 95th perc.", quantile(times.frontFrames, 0.95), 16, "ms"],
  ["stage frame, 95th percentile", quantile(times.stageFrames, 0.95), 16, "ms"],
  ["overload frame, 95th perc.", quantile(times.overloadFrames, 0.95), 16, "ms"],
  ["a starter's failure, median", median(times.starters), 200, "ms"],
  ["a starter's failure, worst", Math.max(...times.starters), 200, "ms"],
  ["clearing a handler, median", median(times.answers), 1000, "ms"],
  ["clearing a handler, worst", Math.max(...times.answers), 1000, "ms"],
  ["clearing the agent", times.agent, 5000, "ms"],
  ["frame meanwhile, 95th perc.", quantile(times.judgingFrames, 0.95), 16, "ms"],
  ["judging an answer, median", median(times.rulings), 1000, "ms"],
  ["judging an answer, worst", Math.max(...times.rulings), 1000, "ms"],
  ["finding a flaw, median", median(times.flawed), 1000, "ms"],
  ["finding a flaw, worst", Math.max(...times.flawed), 1000, "ms"],
  ["exhausting a story, 12 steps", times.story.milliseconds, 2000, "ms"],
  ["exhausting the real design", times.real.milliseconds / 1000, 10, "s "],
  [
    "a transition of the search",
    (1000 * times.real.milliseconds) / times.real.transitions,
    50,
    "µs",
  ],
  ["the engine's memory by then", times.real.bytes / 1e6, 256, "MB"],
  ["simulating 20,000 tasks", median(times.overloads.map(({ overload }) => overload)), 1000, "ms"],
  [
    "the longest frame meanwhile",
    median(times.overloads.map(({ longestFrame }) => longestFrame)),
    50,
    "ms",
  ],
].map(([name, value, target, unit]) => ({
  name,
  value: Number(value.toFixed(1)),
  target,
  unit,
  met: value <= target,
}));

if (options.json) {
  console.log(JSON.stringify(figures, null, 2));
} else {
  for (const { name, value, target, unit, met } of figures) {
    const measured = `${name.padEnd(30)}${value.toFixed(1).padStart(7)} ${unit}`;
    console.log(
      `${measured}   target ${String(target).padStart(4)} ${unit}   ${met ? "met" : "MISSED"}`,
    );
  }
}
