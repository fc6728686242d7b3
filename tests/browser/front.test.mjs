// The front door: a double charge, its fix, and the ways in.

import assert from "node:assert/strict";
import { audit, button, heading, journey, LAPTOP, load, PHONE, see } from "./support.mjs";

const statement = (page) => page.locator(".statement li").allInnerTexts();

async function stepToTheOutcome(page) {
  while (!(await page.locator(".outcome").count())) {
    const told = await page.locator(".told").elementHandle();
    const before = await told.textContent();
    await button(page, "Step").click();
    await page.waitForFunction(
      ([told, before]) => !told.isConnected || told.textContent !== before,
      [told, before],
    );
  }
}

for (const [attack, why, viewport, colorScheme] of [
  ["Kill the worker", "Worker A died", LAPTOP, "light"],
  ["Lose the reply", "reply was lost", LAPTOP, "dark"],
  ["Freeze the worker", "only slow", PHONE, "light"],
]) {
  journey(
    `"${attack}" charges Ada twice, until the key is on`,
    { viewport, colorScheme },
    async (page) => {
      await load(page);
      await see(page, ".told", "accepts the task order-1041");
      await button(page, attack).click();
      await see(page, ".told", "A claims");
      await stepToTheOutcome(page);
      await see(page, ".outcome", new RegExp(`charged twice.*${why}`));
      assert.match(
        String(await statement(page)),
        /^order-1041\s+\$20,order-1041\s+charged again\s+\$20$/,
      );
      await audit(page, "the double charge");

      await button(page, "Fix it with one line").click();
      await see(page, ".told", "A claims");
      await stepToTheOutcome(page);
      assert.match(
        String(await statement(page)),
        /^order-1041\s+\$20,order-1041\s+repeat ignored\s+\$0$/,
      );
      await audit(page, "the fix");
      assert.ok(
        (await page.evaluate(() => document.documentElement.scrollWidth)) <= viewport.width,
      );
      await page.getByRole("link", { name: "Now write it yourself" }).click();
      await heading(page, "Charge Ada once").waitFor();
    },
  );
}

journey(
  "orders flow by themselves, but not in a hidden tab",
  { reducedMotion: "no-preference" },
  async (page) => {
    await load(page);
    await see(page, ".statement", "order-1041");
    await page.clock.install();
    const setHidden = (hidden) =>
      page.evaluate(async (value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
        for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame);
      }, hidden);
    await setHidden(true);
    await page.evaluate(() => {
      const { postMessage } = Worker.prototype;
      window.asked = 0;
      Worker.prototype.postMessage = function (message) {
        window.asked += Number(message.method === "load");
        postMessage.call(this, message);
      };
    });
    for (let step = 0; step < 20; step++) await page.clock.runFor(2000);
    assert.equal(await page.evaluate(() => window.asked), 0);
    await setHidden(false);
    await see(page, ".statement", "order-1042");
  },
);

journey(
  "the eleven run from the front door, and each entrance opens its step",
  {},
  async (page) => {
    await load(page);
    await page.locator(".eleven li").first().waitFor();
    await button(page, "Run all").click();
    await see(page, ".eleven [role=status]", "11 of 11 match");
    const links = await page
      .locator(".entrance a")
      .evaluateAll((all) => all.map(({ hash }) => hash));
    for (const link of links) {
      await load(page, link);
      await page.locator("main:not(.front, .plain-message) h1").waitFor();
      assert.equal(await page.getByText("names no lesson").count(), 0, link);
      await page.getByRole("link", { name: "Spillgate" }).click();
      await page.locator(".front").waitFor();
    }
  },
);
