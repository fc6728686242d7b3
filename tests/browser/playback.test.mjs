// Moving through a run: buttons, keys, the timeline, and single statements.

import assert from "node:assert/strict";
import { atStep, button, gone, heading, journey, lastStep, open, see, toEnd } from "./support.mjs";

const FENCED_OUT = "#lesson=fenced_out";

journey("Back restores the stage as it was", {}, async (page) => {
  await open(page, `${FENCED_OUT}&step=4`);
  const picture = () => page.locator(".centre").ariaSnapshot();
  const before = await picture();
  await button(page, "Step").click();
  await atStep(page, 5);
  assert.notEqual(await picture(), before);
  await button(page, "Back").click();
  await atStep(page, 4);
  assert.equal(await picture(), before);
});

journey("Play runs to the end, Pause holds, and Replay starts over", {}, async (page) => {
  await page.clock.install();
  await open(page, "#lesson=one_email");
  await button(page, "Play").click();
  await button(page, "Pause").click();
  await button(page, "Play").waitFor();
  const position = await page.getByRole("slider").inputValue();
  await page.clock.runFor(10_000);
  await button(page, "Speed 1x").click();
  await button(page, "Speed 2x").click();
  assert.equal(await page.getByRole("slider").inputValue(), position);
  await button(page, "Play").click();
  await heading(page, "Why").waitFor();
  await button(page, "Speed 4x").click();
  await button(page, "Replay").click();
  await gone(page, ".explanation");
  await button(page, "Pause").waitFor();
});

journey("dragging along the timeline seeks both ways", {}, async (page) => {
  await open(page, FENCED_OUT);
  const last = await lastStep(page);
  const { x, y, width, height } = await page.getByRole("slider").boundingBox();
  const dragTo = (step) =>
    page.mouse.move(x + 8 + ((width - 16) * step) / last, y + height / 2, { steps: 5 });
  await dragTo(0);
  await page.mouse.down();
  for (const step of [last, 2, 5]) {
    await dragTo(step);
    await atStep(page, step);
  }
  await page.mouse.up();
  await see(page, ".narration", /Worker B claims.*attempt 2/);
});

journey("keys step, and none is lost when they come quickly", {}, async (page) => {
  await open(page, FENCED_OUT);
  for (const [keys, step] of [
    ["ArrowRight ArrowRight ArrowRight", 3],
    ["ArrowLeft", 2],
    ["PageDown PageDown", 4],
    ["PageUp", 3],
    ["End", await lastStep(page)],
    ["Home", 0],
  ]) {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
    await atStep(page, step);
  }
});

journey("a presenter's PageDown goes on to the next lesson", {}, async (page) => {
  await open(page);
  await toEnd(page);
  await page.keyboard.press("PageDown");
  await see(page, ".intro", "Part 2 of");
  await heading(page, "Predict").waitFor();
});

/** Steps by statement until the one that has just run matches `sql`. */
async function runUntil(page, sql) {
  for (let statement = 1; ; statement++) {
    await button(page, "Step").click();
    await see(page, ".narration", `statement ${statement} of`);
    if (sql.test(await page.locator(".sql [aria-current=step] code").innerText())) return;
  }
}

const borderOfTask = (page) =>
  page.locator(".task").evaluate((task) => getComputedStyle(task).borderStyle);

journey("a row is dashed inside its transaction and solid at the commit", {}, async (page) => {
  await open(page, "#lesson=one_email");
  await button(page, "By SQL statement").click();
  await runUntil(page, /^INSERT INTO tasks/);
  await see(page, ".queue", "shop has a transaction open");
  assert.equal(await borderOfTask(page), "dashed");
  await button(page, "COMMIT").click();
  await gone(page, ".locked");
  assert.equal(await borderOfTask(page), "solid");
  await button(page, "Back").click();
  await see(page, ".queue", "has a transaction open");
  assert.equal(await borderOfTask(page), "dashed");
});

journey("an uncommitted row is gone after a crash", {}, async (page) => {
  await open(page, "#lesson=admission_crashes");
  await button(page, "By SQL statement").click();
  await runUntil(page, /^INSERT INTO intents/);
  assert.equal(await borderOfTask(page), "dashed");
  await button(page, "Step").click();
  await see(page, ".sql", "The process dies here");
  await see(page, ".task.undone", "never committed");
  await see(page, ".capacity", "0 of 4 slots in use");
});
