// A lesson or the sandbox as a program to copy.

import assert from "node:assert/strict";
import { button, gone, journey, open, see } from "./support.mjs";

const TAKE_HOME = "Get the code: shell, Rust or JavaScript";
const LISTING = ".take-home pre";

journey(
  "a lesson and the sandbox go home as programs",
  { permissions: ["clipboard-read", "clipboard-write"] },
  async (page) => {
    await open(page, "#lesson=fenced_out&step=1");
    await button(page, TAKE_HOME).click();
    await see(page, LISTING, "spillgate claim jobs.sqlite --tick 5");
    await button(page, "JavaScript").click();
    await see(page, LISTING, 'queue.apply({ op: "claim", tick: 5 })');
    await button(page, "Rust").click();
    await see(page, LISTING, "queue.at(5).claim(Terms::default())");
    await button(page, "Copy").click();
    await see(page, ".take-home [role=status]", "Copied");
    const copied = await page.evaluate(() => navigator.clipboard.readText());
    assert.equal(copied, await page.locator(LISTING).textContent());
    await page.keyboard.press("Escape");
    await gone(page, ".take-home");

    await open(page, "#design=real");
    const script = page.getByRole("textbox", { name: "Script" });
    await script.fill('queue durability=process\nshop: admit a "<b>it\'s</b>"\n');
    await page.locator('[aria-valuetext*="of 1"]').waitFor({ state: "attached" });
    await button(page, TAKE_HOME).click();
    await see(page, LISTING, "--payload '<b>it'\\''s</b>'");
    await page.keyboard.press("Escape");

    await script.fill("queue durability=process\nshop: admit a hi\npower_cut\n");
    await page.locator('[aria-valuetext*="of 2"]').waitFor({ state: "attached" });
    await button(page, TAKE_HOME).click();
    await see(page, ".take-home [role=alert]", "line 3: this power cut undoes commits");
  },
);
