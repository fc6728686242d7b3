// The overload experiments.

import assert from "node:assert/strict";
import {
  button,
  downloaded,
  heading,
  journey,
  LAPTOP,
  load,
  PHONE,
  see,
  standingStill,
} from "./support.mjs";

const settled = (page) => page.locator(".view[aria-busy=false]").waitFor();

async function opened(page, link) {
  await load(page, link);
  await button(page, "show it now").click();
  await page.locator(".conclusion:focus").waitFor();
  return page.locator(".conclusion").innerText();
}

for (const viewport of [LAPTOP, PHONE]) {
  journey(
    `every experiment opens drawn, and fits ${viewport.width} px`,
    { viewport },
    async (page) => {
      await load(page);
      await button(page, "Overload").click();
      await page.getByRole("dialog").waitFor();
      const links = await page
        .locator("dialog a")
        .evaluateAll((all) => all.map((link) => [link.hash, link.lastChild.textContent]));
      await page.keyboard.press("Escape");
      assert.ok(links.length >= 5);
      for (const [link, title] of links) {
        await load(page, link);
        await heading(page, title).waitFor();
        await settled(page);
        await see(page, ".withheld .conclusion", "Make your prediction");
        assert.ok((await page.locator(".setting").count()) <= 4, title);
        const drawn = await page
          .locator(".canvas .series-0")
          .evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
        assert.ok(drawn.length >= 6 && drawn.every((path) => !path.includes("NaN")), title);
        const [wide, tall] = await page.evaluate(() => [
          document.documentElement.scrollWidth - document.documentElement.clientWidth,
          document.documentElement.scrollHeight - innerHeight,
        ]);
        assert.deepEqual([wide, viewport === LAPTOP ? tall : 0], [0, 0], title);
        await page.locator(".choice").first().click();
        await page.locator(".prediction:focus .choice.good").waitFor();
        await page.locator(".explanation .term").first().waitFor();
        assert.match(await page.locator(".conclusion").innerText(), /\d/);
      }
    },
  );
}

journey(
  "a control changes the result, and a link gives the same numbers again",
  {},
  async (page) => {
    const usual = await opened(page, "#overload=storm");
    await see(page, ".fault", "Outage");
    await page.getByLabel("Second policy").selectOption("Immediate retries");
    await see(page, ".conclusion", "Both are down");
    await button(page, "Another seed").click();
    await see(page, ".findings-title", "Seed 2");
    const changed = await page.locator(".conclusion").innerText();
    assert.notEqual(changed, usual);
    await button(page, "Share").click();
    const other = await page.context().newPage();
    await other.goto(await page.getByRole("textbox", { name: "The link" }).inputValue());
    await settled(other);
    assert.equal(await other.locator(".conclusion").innerText(), changed);
  },
);

journey(
  "a moment in a chart opens the stage, and the numbers are a table and a CSV file",
  {},
  async (page) => {
    await opened(page, "#overload=storm");
    await page.locator(".pickable").first().click();
    await see(page, ".stages .column-title", /Queued: \d/);
    assert.equal(await page.locator(".stages .stage").count(), 2);
    await button(page, "Numbers").click();
    await page.getByText("Backlog, in tasks").click();
    const last = await page
      .locator("details[open] tbody tr")
      .last()
      .locator("th, td")
      .allInnerTexts();
    const [tick, backlog] = last.map((cell) => cell.replaceAll(",", ""));
    assert.match(
      String(await downloaded(page, "Save as CSV")),
      new RegExp(`"Backlog".*"Immediate retries".*,${tick},${backlog}\n`),
    );
  },
);

journey(
  "a run shows its progress and can be stopped",
  { inWorker: standingStill },
  async (page) => {
    await load(page, "#overload=storm");
    await page.getByRole("progressbar").waitFor();
    await button(page, "Stop").click();
    await page.getByRole("progressbar").waitFor({ state: "detached" });
    await button(page, "Run").click();
    await page.getByRole("progressbar").waitFor();
  },
);

journey(
  "a link with bad settings, a newer version or no such experiment says so",
  {},
  async (page) => {
    for (const [link, cause] of [
      ["#overload=storm&set=0.3.9999999.600", "load must be from 10 to 70"],
      ["#overload=storm&v=2", "newer Spillgate"],
      ["#overload=nothing", "does not exist"],
    ]) {
      await load(page, link);
      await see(page, "[role=alert], .plain-message", cause);
    }
  },
);
