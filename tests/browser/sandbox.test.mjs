// The sandbox, the challenges and the search.

import assert from "node:assert/strict";
import {
  atStep,
  button,
  downloaded,
  gone,
  heading,
  journey,
  lastStep,
  open,
  PHONE,
  see,
  standingStill,
} from "./support.mjs";

const script = (page) => page.getByRole("textbox", { name: "Script" });

/** Presses an owner's button, or the entry of its menu, and waits for the step that it adds. */
async function act(page, owner, label) {
  const step = Number(await page.getByRole("slider").inputValue());
  const direct = button(page, `${owner}: ${label}`);
  if (await direct.isVisible()) await direct.click();
  else {
    await button(page, `${owner}: more`).click();
    await page
      .locator(".menu:popover-open")
      .getByRole("button", { name: label, exact: true })
      .click();
  }
  await atStep(page, step + 1);
}

journey("buttons write the script, and acting in the past forks", {}, async (page) => {
  await open(page, "#design=real");
  await act(page, "shop", "Admit");
  await act(page, "A", "Claim");
  await act(page, "A", "Freeze");
  await act(page, "clock", "to 5");
  await act(page, "B", "Claim");
  await act(page, "A", "Resolve");
  await see(page, ".narration", "refuses the resolve from worker A as stale");
  assert.match(await script(page).inputValue(), /A: claim\nA: pause\n@5\nB: claim\nA: resolve\n$/);
  await page.getByRole("slider").fill("2");
  await atStep(page, 2);
  await act(page, "shop-1", "Cancel");
  assert.equal(await lastStep(page), 3);
  assert.match(await script(page).inputValue(), /A: claim\nshop: cancel shop-1\n$/);
  await page.waitForURL(/#run=/);
});

journey(
  "a reply can be lost, a process killed at a statement, and the power cut",
  {},
  async (page) => {
    await open(page, "#design=real");
    await button(page, "SQL").click();
    await act(page, "shop", "Admit");
    await button(page, "Lose the reply").click();
    await see(page, ".actor", "No reply");
    await act(page, "A", "Claim");
    await page.getByRole("button", { name: /Lend it out/ }).click();
    await button(page, "Crash here").click();
    await see(page, ".narration", "It had not committed, so SQLite undoes");
    await act(page, "machine", "Cut the power");
    await see(page, ".task", "shop-1");
    assert.match(await script(page).inputValue(), /lose_reply\nA: claim crash=\w+\npower_cut\n$/);
  },
);

journey("a double click on Claim makes no other move", {}, async (page) => {
  await open(page, "#design=real");
  await act(page, "shop", "Admit");
  await button(page, "A: Claim").dblclick({ delay: 80 });
  await see(page, ".place.inflight", "shop-1");
  await act(page, "clock", "to 5");
  assert.doesNotMatch(await script(page).inputValue(), /resolve|send/);
});

journey("a lesson can be taken over at any step", {}, async (page) => {
  await open(page, "#lesson=fenced_out&step=5");
  await page.getByRole("button", { name: /Take over/ }).click();
  await heading(page, "Sandbox").waitFor();
  await atStep(page, 5);
  await act(page, "B", "Resolve");
  await see(page, ".history", "done");
});

journey("a mistake is shown at its line, and the last good run stays usable", {}, async (page) => {
  await open(page, "#design=real");
  await script(page).fill("shop: admit tea hot\nA: claim");
  await atStep(page, 2);
  await script(page).fill("shop: admit tea hot\nA: clam");
  await see(page, "[role=alert]", "Line 2: unknown step clam");
  await button(page, "Back").click();
  await see(page, ".narration", "accepts the task tea");
  assert.match(await script(page).inputValue(), /clam$/);
  await script(page).fill("shop: admit tea hot\nA: claim\nA: resolve");
  await atStep(page, 3);
  await gone(page, "[role=alert]");
});

journey("a fresh queue takes one's own limits", {}, async (page) => {
  await open(page, "#design=real");
  await button(page, "Fresh queue").click();
  // In Firefox, `fill` adds to a number field's text instead of replacing it.
  await page.getByLabel("Slots in the queue").press("ControlOrMeta+a");
  await page.keyboard.type("1");
  await button(page, "Start").click();
  await see(page, ".capacity", "0 of 1 slot");
  await act(page, "shop", "Admit");
  await act(page, "shop", "Admit");
  await see(page, ".actor.acting", "global_full");
});

journey(
  "the console reads the current step and refuses the rest; both files download",
  {},
  async (page) => {
    await open(page, "#design=real");
    await act(page, "shop", "Admit");
    await act(page, "A", "Claim");
    await button(page, "SQL").click();
    await button(page, "Query").click();
    await see(page, ".console td", "inflight");
    await button(page, "Back").click();
    await see(page, ".console td", "queued");
    await page.locator(".console textarea").fill("DROP TABLE tasks");
    await see(page, "[role=alert]", "only reads");
    assert.match(String(await downloaded(page, "Download script")), /^queue\n.*A: claim\n$/s);
    assert.match(String(await downloaded(page, "Download database")), /^SQLite format 3.*shop-1/s);
  },
);

journey(
  "a challenge is won by one's own moves, which the real design survives",
  {},
  async (page) => {
    await open(page, "#design=check_then_insert");
    await see(page, ".design-sql", "COMMIT");
    await act(page, "cafe", "Admit, first half");
    await act(page, "shop", "Admit, first half");
    await act(page, "shop", "Do the second half");
    await see(page, ".goal", "Break this rule");
    await act(page, "cafe", "Do the second half");
    await see(page, ".goal", "broken at step 4");
    await page.locator(".pip.over").waitFor();
    await button(page, "Compare with the real design").click();
    await see(page, "[aria-label='This design'] h2", "1 invariant is broken");
    await see(page, "[aria-label='The real design'] h2", "Every invariant holds");
    await see(page, "[aria-label='The real design'] .capacity", "1 of 1");
    await see(page, "[aria-label='This design'] mark", "COMMIT");
  },
);

journey(
  "every challenge has hints, a solution that wins, and a failure that the search finds",
  {},
  async (page) => {
    await open(page, "#design=real");
    await button(page, "Break it").click();
    await page.getByRole("dialog").waitFor();
    const links = await page
      .locator("dialog a")
      .evaluateAll((all) => all.map((link) => [link.hash, link.lastChild.textContent]));
    await page.keyboard.press("Escape");
    assert.ok(links.length >= 16);
    for (const [link, title] of links) {
      await page.evaluate((hash) => location.assign(hash), link);
      await heading(page, title).waitFor();
      for (const name of ["Give me a hint", "Another hint", "Show a solution"])
        await button(page, name).click();
      await see(page, ".goal", "broken at step");
      await button(page, "Start again").click();
      await see(page, ".goal", "Break this rule");
      await button(page, "Find a failure").click();
      await see(page, ".goal", "broken at step");
      const overflow = await page.evaluate(
        () =>
          document.documentElement.scrollWidth -
          innerWidth +
          document.documentElement.scrollHeight -
          innerHeight,
      );
      assert.equal(overflow, 0, title);
    }
  },
);

journey(
  "a search can be stopped, and a move ends it too",
  { inWorker: standingStill },
  async (page) => {
    await open(page, "#design=real");
    await button(page, "Find a failure").click();
    await see(page, ".search", "Searching");
    await button(page, "Stop").click();
    await see(page, ".search", /search stopped.*Longer runs were not all tried/);
    await button(page, "Find a failure").click();
    await act(page, "shop", "Admit");
    await button(page, "Find a failure").waitFor();
  },
);

journey("with no steps in the script, the search tries the queue alone", {}, async (page) => {
  await open(page, "#design=real");
  await button(page, "Find a failure").click();
  await page.getByText(/has no steps.*no failure in [\d,]+ states/).waitFor({ timeout: 100_000 });
  await button(page, "What was tried").click();
  await see(page, ".reached", "reached: resolve stale");
  assert.equal(await page.getByText("not reached").count(), 0);
});

journey("no button on a phone's stage spills its words", { viewport: PHONE }, async (page) => {
  for (const [link, title] of [
    ["#design=real", "Sandbox"],
    ["#design=check_then_spend", "Check the budget, then spend"],
  ]) {
    await open(page, link);
    await heading(page, title).waitFor();
    const spilling = await page
      .locator(".actor .action-buttons > .button")
      .evaluateAll((buttons) =>
        buttons.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent),
      );
    assert.deepEqual(spilling, []);
  }
});
