// A double click, a keyboard, a presenter's remote and a phone's small screen.

import assert from "node:assert/strict";
import { atStep, button, heading, journey, load, open, PHONE, see, toEnd } from "./support.mjs";

const PROJECTOR = { width: 1280, height: 720 };

const link = (page, name) => page.getByRole("link", { name, exact: true });

/** Waits until nothing covers or cuts off the middle of `target`, without scrolling to it. */
async function inView(page, target) {
  await page.waitForFunction(
    (element) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    },
    await target.elementHandle(),
  );
}

/** Clicks twice in one place, and lets `between` wait for the effect of the first click. */
async function doubleClick(page, target, between) {
  await target.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    if (clickCount === 1) await between();
  }
}

journey("a double click does one thing", {}, async (page) => {
  await open(page, "#lesson=one_email&step=3");
  await doubleClick(page, button(page, "Step"), () => heading(page, "Why").waitFor());
  assert.equal(await button(page, "Step").isDisabled(), true);
  assert.equal(await button(page, "Play").isDisabled(), true);
  await link(page, "Next idea").click();
  await see(page, ".intro", "Part 2 of");
  await doubleClick(page, button(page, "Play"), () => button(page, "Pause").waitFor());
  assert.equal(await button(page, "Pause").count(), 1);

  await load(page, "#design=no_generation");
  await button(page, "Give me a hint").click();
  await doubleClick(page, button(page, "Another hint"), () =>
    button(page, "Show a solution").waitFor(),
  );
  await button(page, "Notes").click();
  await doubleClick(page, button(page, "Erase"), () => button(page, "Keep it").waitFor());
  assert.equal(await button(page, "Erase everything").count(), 1);
  await see(page, ".goal", "Break this rule");
});

journey("a phone shows the verdict when it appears", { viewport: PHONE }, async (page) => {
  await open(page, "#lesson=one_email");
  await button(page, "It is marked as done").click();
  const verdict = page.locator(".phone-strip b", { hasText: "Not what you predicted" });
  for (let step = 1; !(await verdict.count()); step++) {
    await button(page, "Step").click();
    await atStep(page, step);
  }
  await inView(page, verdict);
  await inView(page, page.locator(".phone-strip .choice.good"));
});

journey(
  "a remote runs the whole plan, beside its advice",
  { viewport: PROJECTOR },
  async (page) => {
    await load(page, "#plan=workshop");
    await heading(page, "A workshop in 60 minutes").waitFor();
    const rows = await page
      .locator(".plan li")
      .evaluateAll((rows) => rows.map((row) => [...row.children].map((part) => part.textContent)));
    const pressUntil = async (key, title) => {
      const shown = () => page.locator("h1").allTextContents();
      while (!(await shown()).includes(title)) {
        const address = new URL(page.url()).hash.split("&")[0];
        await page.keyboard.press(key);
        if ((await page.evaluate(() => location.hash.split("&")[0])) !== address) break;
      }
      await heading(page, title).waitFor();
    };
    for (const [, title, advice] of rows) {
      await pressUntil("PageDown", title);
      await see(page, ".plan-bar", advice);
      await inView(page, link(page, "Next"));
      // The remote must work from wherever the presenter has left the focus.
      const fields = await page.locator("main :is(select, textarea, [type=radio])").all();
      await fields.at(-1)?.focus();
    }
    await pressUntil("PageUp", rows.at(-2)[1]);
    await pressUntil("PageDown", rows.at(-1)[1]);
    await pressUntil("PageDown", "A workshop in 60 minutes");
    const saved = await page.evaluate(() => Object.values(localStorage).map(JSON.parse));
    assert.deepEqual(
      saved.filter(({ kind }) => kind === "answer"),
      [],
    );
  },
);

journey("Race again and Next are in view on a projector", { viewport: PROJECTOR }, async (page) => {
  await open(page, "#lesson=concurrent_global");
  await toEnd(page);
  await inView(page, link(page, "Race again, with seed 2"));
  await inView(page, link(page, "Next lesson"));
  await load(page, "#lesson=fenced_out&plan=workshop");
  await heading(page, "A frozen worker comes back").waitFor();
  await toEnd(page);
  await inView(page, link(page, "Next in plan"));
});

journey("Step is a few keys from a choice, and the focus is never dropped", {}, async (page) => {
  const hasFocus = () => page.locator("#app :focus").waitFor({ state: "attached" });
  await open(page, "#lesson=one_email");
  await see(page, ".steps", "Press → to step");
  await page.locator("button.choice").last().press("Enter");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await atStep(page, 1);

  await page.locator(".steps li button").last().press("Enter");
  await heading(page, "Why").waitFor();
  await hasFocus();
  await button(page, "Start again").press("Enter");
  await heading(page, "Predict").waitFor();
  await hasFocus();
  await page.getByRole("button", { name: "Take over" }).press("Enter");
  await heading(page, "Sandbox").waitFor();
  await hasFocus();
});
