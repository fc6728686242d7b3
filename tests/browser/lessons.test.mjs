// The loop of a lesson, and every lesson from its link to its end.

import assert from "node:assert/strict";
import {
  atStep,
  button,
  changingAnswers,
  heading,
  journey,
  lastStep,
  listLessons,
  load,
  open,
  see,
} from "./support.mjs";

journey("the first lesson opens paused", {}, async (page) => {
  await page.clock.install();
  await open(page);
  const lessons = await listLessons(page);
  await page.clock.runFor(10_000);
  assert.equal(await page.locator("h1").innerText(), lessons[0].title);
  await see(page, ".intro", /Part 1 of \d+ · The basics/);
  await see(page, ".narration [aria-live]", "Press Step to begin");
  assert.deepEqual(await page.locator(".primary").allInnerTexts(), ["Step"]);
  assert.equal(await button(page, "Back").isDisabled(), true);
});

for (const [guess, verdict] of [
  ["It stays, marked as lent to A", "You predicted it"],
  ["It is marked as done", "Not what you predicted"],
]) {
  journey(`predict, step, read why and go on: "${verdict}"`, {}, async (page) => {
    await open(page, "#lesson=one_email");
    const lessons = await listLessons(page);
    await button(page, guess).click();
    await heading(page, "Now press Step to find out").waitFor();
    for (let step = 1; step <= (await lastStep(page)); step++) {
      assert.equal(await heading(page, "Why").count(), 0);
      await button(page, "Step").click();
      await atStep(page, step);
    }
    await heading(page, verdict).waitFor();
    await see(page, ".explanation", "A claim only lends the task");
    await heading(page, "What this does not promise").waitFor();
    await see(page, ".outside", "Welcome, Ada!");
    await page.getByRole("link", { name: "Next idea" }).click();
    await heading(page, lessons[1].title).waitFor();
    await heading(page, "Predict").waitFor();
    await page.goBack();
    await heading(page, lessons[0].title).waitFor();
  });
}

const surprising = changingAnswers(({ value }) => {
  if (value?.steps) value.steps[0].surprise = "expected replay";
});

journey(
  "an outcome that the lesson did not expect is shown",
  { inWorker: surprising },
  async (page) => {
    await open(page, "#step=1");
    await see(page, ".surprise", "Unexpected: expected replay");
  },
);

journey("the address keeps the step across a reload", {}, async (page) => {
  await open(page, "#lesson=fenced_out");
  await page.getByRole("button", { name: "Worker A reports first" }).click();
  await page.waitForURL(/step=\d/);
  await page.reload();
  await see(page, ".narration", "stale");
});

journey("a bad link leads somewhere sensible", {}, async (page) => {
  await open(page, "#lesson=<b>nothing</b>%&step=3");
  await see(page, ".narration", "That link names no lesson");
  await see(page, ".intro", "Part 1 of");
  await load(page, "#lesson=fenced_out&step=9999");
  await heading(page, "Why").waitFor();
});
