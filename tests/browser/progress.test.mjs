// What counts as solved, how long it lasts, and how a step is started again.

import assert from "node:assert/strict";
import {
  askForAllHints,
  atStep,
  button,
  gone,
  heading,
  journey,
  load,
  open,
  see,
  toEnd,
} from "./support.mjs";

const DONE = ".activity-label .activity-check";
const FENCE =
  "lease > :now AND id = :id AND generation = :generation AND state IN ('inflight', 'cancel_requested')";

const guard = (page) => page.getByRole("textbox", { name: "Your SQL condition" });

async function assertNotDone(page) {
  await button(page, "Start again").waitFor();
  assert.equal(await page.locator(DONE).count(), 0);
}

/** Waits until the notebook has stored the progress, and then reloads the page. */
async function reloadOnceDone(page) {
  await page.waitForFunction(() => Object.values(localStorage).join().includes('"done"'));
  await page.reload();
  await page.locator(DONE).waitFor();
}

journey("design questions count across a restart, and start again", {}, async (page) => {
  const answer = page.getByRole("textbox", { name: "question 1" });
  const show = button(page, "Show a reference answer").first();
  await load(page, "#questions=overload");
  await answer.fill("The backlog grows.");
  await page.getByRole("radio", { name: "Level 2" }).check();
  for (const _ of [1, 2]) await show.click();
  await page.reload();
  await assertNotDone(page);
  await show.click();
  await reloadOnceDone(page);

  await button(page, "Start again").click();
  await gone(page, DONE);
  await page.getByText("A common mistake").first().waitFor({ state: "detached" });
  assert.equal(await page.getByRole("radio", { name: "Level 2" }).isChecked(), true);
  assert.equal(await answer.inputValue(), "");
  await button(page, "1 earlier version").click();
  await see(page, ".versions", "The backlog grows.");
});

journey("an exercise is solved only by an answer of one's own", {}, async (page) => {
  await open(page, "#exercise=fence");
  const draft = await guard(page).inputValue();
  await askForAllHints(page);
  await button(page, "Show an answer").click();
  await see(page, ".side", "not marked as done");
  await page.reload();
  await button(page, "Check my answer").click();
  await see(page, ".ruling b", /^Right/);
  await assertNotDone(page);

  await button(page, "Start again").click();
  await gone(page, ".ruling");
  assert.equal(await guard(page).inputValue(), draft);
  await guard(page).fill(FENCE);
  await button(page, "Check my answer").click();
  await reloadOnceDone(page);
  await see(page, ".ruling b", /^Right/);
});

journey("an incident is solved only by finding its flaw", {}, async (page) => {
  await open(page, "#incident=full_of_nothing");
  await askForAllHints(page);
  await button(page, "Show the bug").click();
  await page.reload();
  await see(page, ".goal", "The bug");
  await assertNotDone(page);

  await button(page, "Start again").click();
  await page.getByRole("button", { name: "A reports back" }).click();
  await atStep(page, 3);
  const commit = page.locator(".sql li", { hasText: "COMMIT" }).first();
  await commit.getByRole("button").click();
  await commit.locator(".suspect").click();
  await reloadOnceDone(page);
  await see(page, ".goal", "You found the bug");
});

journey("a design is broken only by moves of one's own", {}, async (page) => {
  const script = page.getByRole("textbox", { name: "Script" });
  await open(page, "#design=no_generation");
  await button(page, "Find a failure").click();
  await see(page, ".goal", "broken at step");
  await page.reload();
  await see(page, ".goal", "broken at step");
  await assertNotDone(page);
  await button(page, "Start again").click();
  await askForAllHints(page);
  await button(page, "Show a solution").click();
  await see(page, ".goal", "broken at step");
  await button(page, "Script").click();
  const solution = await script.inputValue();
  await assertNotDone(page);

  await button(page, "Start again").click();
  await see(page, ".goal", "Break this rule");
  await button(page, "Script").click();
  await script.fill(solution);
  await reloadOnceDone(page);
  await load(page, "#design=no_generation");
  await heading(page, "You have broken this design before").waitFor();
});

journey("a guess is fixed once it is revealed, until the lesson starts again", {}, async (page) => {
  await open(page, "#lesson=one_email");
  assert.equal(await button(page, "Start again").count(), 0);
  await button(page, "It is marked as done").click();
  await toEnd(page);
  await page.waitForFunction(() => Object.values(localStorage).join().includes('"seen"'));
  await page.keyboard.press("Home");
  await atStep(page, 0);
  await heading(page, "Not what you predicted").waitFor();
  assert.equal(await page.locator("button.choice").count(), 0);
  await toEnd(page);
  await button(page, "Start again").click();
  await atStep(page, 0);
  await heading(page, "Predict").waitFor();
  await gone(page, DONE);
});

journey("an experiment can be voted on again", {}, async (page) => {
  await load(page, "#overload=storm");
  await page.locator("button.choice").first().click();
  await heading(page, "Why").waitFor();
  await button(page, "Start again").click();
  await heading(page, "Predict").waitFor();
  await heading(page, "Why").waitFor({ state: "detached" });
});

/** Runs in the page, and stands in for a browser that grants only its second request. */
function grantSecondRequest() {
  window.requests = 0;
  Object.defineProperty(navigator, "userAgent", { value: "Safari" });
  navigator.storage.persist = async () => ++window.requests > 1;
  navigator.storage.persisted = async () => window.requests > 1;
}

journey(
  "the page asks for persistent storage at a save, and says if it has none",
  {},
  async (page) => {
    const requests = () => page.evaluate(() => window.requests);
    await page.addInitScript(grantSecondRequest);
    await open(page, "#lesson=one_email");
    assert.equal(await requests(), 0);
    await button(page, "It is marked as done").click();
    assert.equal(await requests(), 1);
    await button(page, "Notes").click();
    await see(page, ".notebook", "has not granted persistent storage");
    await button(page, "Ask for persistent storage").click();
    await see(page, ".notebook", "has agreed to keep them");
  },
);
