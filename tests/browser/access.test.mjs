// The page for everyone: by keyboard, on a phone, without motion, and without WebAssembly.

import assert from "node:assert/strict";
import {
  atStep,
  audit,
  button,
  heading,
  journey,
  LAPTOP,
  load,
  open,
  PHONE,
  see,
  toEnd,
} from "./support.mjs";

journey("a term opens its definition, until Escape or the next step", {}, async (page) => {
  await open(page, "#lesson=fenced_out&step=2");
  const definition = page.getByRole("status");
  await button(page, "lease").first().click();
  assert.match(await definition.innerText(), /right to a task for a limited time/);
  await page.keyboard.press("Escape");
  await definition.waitFor({ state: "hidden" });
  await button(page, "fencing token").first().press("Enter");
  assert.match(await definition.innerText(), /rises with each new owner/);
  await page.keyboard.press("ArrowRight");
  await definition.waitFor({ state: "hidden" });
});

journey("Tab and Enter alone get through a lesson", {}, async (page) => {
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 60; presses++) {
      await page.keyboard.press("Tab");
      if (await page.locator(`${selector}:focus`).count()) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  await open(page, "#lesson=one_email");
  await tabTo(".choice");
  await page.keyboard.press("Enter");
  await heading(page, "Now press Step to find out").waitFor();
  await tabTo(".primary");
  for (const step of [1, 2, 3, 4]) {
    await page.keyboard.press("Enter");
    await atStep(page, step);
  }
  await page.getByRole("link", { name: "Next idea" }).press("Enter");
  await see(page, ".intro", "Part 2 of");
});

journey("on a phone, a step brings the queue into view", { viewport: PHONE }, async (page) => {
  await open(page, "#lesson=full_replay_conflict&step=2");
  await button(page, "Step").click();
  await see(page, ".gate .stopped", "tenant room");
  const [sentence, queue, buttons] = await Promise.all(
    [".narration", ".queue", ".playback-buttons"].map((part) => page.locator(part).boundingBox()),
  );
  const bottom = ({ y, height }) => y + height;
  assert.ok(sentence.y > -1, "the sentence is above the screen");
  assert.ok(bottom(queue) <= buttons.y, "the buttons cover the queue");
  assert.equal(bottom(buttons), PHONE.height);
});

journey(
  "a touch that scrolls the timeline does not seek",
  { viewport: PHONE, hasTouch: true },
  async (page) => {
    await open(page, "#lesson=fenced_out&step=1");
    const column = page.locator(".sequence .column").nth(3);
    for (const type of ["pointerdown", "pointermove", "pointercancel"])
      await column.dispatchEvent(type, { pointerType: "touch", buttons: 1 });
    await button(page, "Step").click();
    await atStep(page, 2);
    await column.tap();
    await atStep(page, 4);
  },
);

for (const [reducedMotion, moves] of [
  ["no-preference", true],
  ["reduce", false],
]) {
  journey(
    `things ${moves ? "move" : "stay still"} when reduced motion is "${reducedMotion}"`,
    { reducedMotion },
    async (page) => {
      await open(page);
      await page.evaluate(() => {
        const { animate } = Element.prototype;
        window.animationsStarted = 0;
        Element.prototype.animate = function (...args) {
          window.animationsStarted++;
          return animate.apply(this, args);
        };
      });
      await button(page, "Step").click();
      await page.locator(".edge.lit").waitFor({ state: "attached" });
      const animations = await page.evaluate(() => window.animationsStarted);
      assert.equal(animations > 0, moves);
    },
  );
}

journey("the theme switches, and back", { colorScheme: "dark" }, async (page) => {
  await open(page);
  const paper = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await paper();
  await button(page, "Switch between light and dark").click();
  assert.notEqual(await paper(), dark);
  await button(page, "Switch between light and dark").click();
  assert.equal(await paper(), dark);
});

const withoutWasm = () => delete self.WebAssembly;

journey("without WebAssembly there is a plain message", { inWorker: withoutWasm }, async (page) => {
  await load(page);
  await heading(page, "Spillgate cannot run in this browser").waitFor();
  await see(page, "main", "needs WebAssembly");
  await audit(page, "the message");
});

for (const viewport of [LAPTOP, PHONE]) {
  for (const colorScheme of ["light", "dark"]) {
    journey(
      `axe finds nothing at ${viewport.width} px, ${colorScheme}`,
      { viewport, colorScheme },
      async (page) => {
        await open(page, "#lesson=fenced_out&step=6");
        await button(page, "SQL").click();
        await button(page, "lease").first().click();
        await audit(page, "mid-lesson, with a definition open");
        await load(page, "#lesson=admission_crashes&step=1");
        await button(page, "Step inside").click();
        await see(page, ".narration", "statement 1 of");
        await audit(page, "inside a transaction");
        await load(page, "#lesson=concurrent_tenant");
        await see(page, ".crowd", "c12");
        await toEnd(page);
        await audit(page, "at the end of a race");
        await load(page, "#design=no_generation");
        await button(page, "A: Claim").click();
        await button(page, "A: more").click();
        await audit(page, "a challenge, with a menu open");
        await page.keyboard.press("Escape");
        await button(page, "Find a failure").click();
        await see(page, ".goal", "Broken");
        await button(page, "Compare with the real design").click();
        await see(page, ".comparison", "Every invariant holds");
        await audit(page, "side by side");
        await load(page, "#overload=storm");
        await page.locator(".view[aria-busy=false]").waitFor();
        await audit(page, "an experiment before the vote");
        await load(page, "#overload=storm&v=1&set=0.3.45.600&seed=1&tick=2000");
        await see(page, ".signs", "Circuit breaker stops calls");
        await audit(page, "an experiment's pictures");
        await button(page, "All charts").click();
        await see(page, ".chart", "Calls to the service");
        await audit(page, "charts");
        for (const exercise of ["fence", "error_table"]) {
          await load(page, `#exercise=${exercise}`);
          await page.locator(exercise === "fence" ? ".guard" : ".fault-table").waitFor();
          await button(page, "Check my answer").click();
          await see(page, ".ruling", "Unsafe");
          await audit(page, `the exercise ${exercise}`);
        }
        await load(page, "#incident=over_budget");
        await button(page, "1 The operator sets a 10-cent budget").click();
        await button(page, "This is the bug").first().click();
        await audit(page, "an incident");
        await load(page, "#questions=leases");
        await button(page, "Show a reference answer").first().click();
        await audit(page, "design questions");
        await load(page, "#scenarios");
        await button(page, "Run all").click();
        await heading(page, "11 of 11 match").waitFor();
        await audit(page, "the eleven scenarios");
        await load(page, "#plan=workshop");
        await heading(page, "A workshop in 60 minutes").waitFor();
        await audit(page, "the plan");
        await load(page, "#path");
        await heading(page, "The main path").waitFor();
        await audit(page, "the main path");
        await button(page, "Course").click();
        await page.getByRole("button", { name: "Leases" }).click();
        await audit(page, "a chapter in the Course dialog");
        await page.getByRole("searchbox").fill("lease");
        await page.locator(".course-results a").first().waitFor();
        await audit(page, "a search of the course");
        await button(page, "Close").click();
        await load(page, "#design=real");
        await button(page, "SQL").click();
        await button(page, "Query").click();
        await page.getByRole("textbox", { name: "Script" }).fill("A: clam");
        await see(page, "[role=alert]", "Line 1");
        await audit(page, "the sandbox, with a mistake and the console");
        await page
          .getByRole("textbox", { name: "Script" })
          .fill("shop: admit a x\nA: claim\nA: send\nA: send");
        await see(page, ".headline", "twice");
        await audit(page, "work that was done twice");
        await page.getByRole("textbox", { name: "Script" }).fill("A: claim");
        await atStep(page, 1);
        for (const name of [
          "Course",
          "Break it",
          "Fresh queue",
          "Share",
          "Every invariant holds",
        ]) {
          await button(page, name).click();
          await page.getByRole("dialog").waitFor();
          await audit(page, name);
          await button(page, "Close").click();
        }
      },
    );
  }
}
