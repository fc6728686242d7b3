import assert from "node:assert/strict";
import {
  askForAllHints,
  atStep,
  button,
  heading,
  journey,
  lastStep,
  listStops,
  load,
  open,
  PHONE,
  see,
  toEnd,
  UNKNOWN_TERM,
} from "./support.mjs";

const FENCE =
  "id = :id AND generation = :generation AND lease > :now AND state IN ('inflight', 'cancel_requested')";
const guard = (page) => page.getByRole("textbox", { name: "Your SQL condition" });
const link = (page, name) => page.getByRole("link", { name, exact: true });

async function judge(page, answer, ruling) {
  await guard(page).fill(answer);
  await button(page, "Check my answer").click();
  await see(page, ".ruling b", new RegExp(`^${ruling}`));
}

/** Tabs toward `target`, since going past the end would hand the focus to Firefox's own toolbar. */
async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; presses < 150; presses++) {
    const key = await target.evaluate((element) => {
      const place = document.activeElement.compareDocumentPosition(element);
      return place && (place & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab");
    });
    if (!key) return;
    await page.keyboard.press(key);
  }
  assert.fail(`Tab never reaches ${target}`);
}

async function press(page, target) {
  await tabTo(page, target);
  await page.keyboard.press("Enter");
}

journey("a whole chapter can be finished by keyboard alone", {}, async (page) => {
  await open(page);
  await press(page, button(page, "Course"));
  await press(page, page.getByRole("button", { name: "Leases" }));
  await see(page, ".course-map", "This chapter builds on: First steps");
  await press(page, link(page, "The work outlasts its lease"));
  for (const title of [
    "The work outlasts its lease",
    "Heartbeats renew a lease",
    "Only the end frees a slot",
  ]) {
    await heading(page, title).waitFor();
    await page.keyboard.press("End");
    await heading(page, "Why").waitFor();
    await page.keyboard.press("PageDown");
  }

  // Next passes over the chapter's level, which is on the main path.
  await heading(page, "Write the fencing check").waitFor();
  await press(page, button(page, "Course"));
  await press(page, link(page, "Mail that ignores keys"));
  await heading(page, "Mail that ignores keys").waitFor();
  const code = page.getByRole("textbox", { name: "Your handler" });
  await tabTo(page, code);
  const starter = await code.inputValue();
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText(
    starter.replace("{\n", "{\nif (job.attempt > 1) throw job.quarantine();\n"),
  );
  await press(page, button(page, "Try to break it"));
  await link(page, "Next idea").waitFor();
  await press(page, button(page, "Course"));
  await press(page, page.getByRole("button", { name: "Leases" }));
  await press(page, link(page, "Write the fencing check"));

  await tabTo(page, guard(page));
  await page.keyboard.press("Control+a");
  await page.keyboard.type(FENCE);
  await press(page, button(page, "Check my answer"));
  await press(page, link(page, "Next incident"));

  await heading(page, "Long exports run twice").waitFor();
  for (const step of [1, 2, 3]) {
    await page.keyboard.press("ArrowRight");
    await atStep(page, step);
  }
  await press(page, page.locator(".sql li", { hasText: "Renew the lease" }).locator(".suspect"));
  await see(page, ".goal:focus", "You found the bug");
  await press(page, link(page, "Next flawed design"));

  await heading(page, "Trust the lease alone").waitFor();
  await press(page, button(page, "Script"));
  await tabTo(page, page.getByRole("textbox", { name: "Script" }));
  await page.keyboard.press("Control+a");
  await page.keyboard.insertText("shop: admit a x\nA: claim\n@5 B: claim\nA: resolve");
  await see(page, ".goal", "broken at step");
  await press(page, link(page, "Next: design questions"));

  await tabTo(page, page.getByRole("textbox", { name: "question 1" }));
  await page.keyboard.type("The store has to check.");
  assert.equal(await page.getByText("A common mistake").count(), 0);
  for (const shown of [1, 2, 3, 4]) {
    await press(page, button(page, "Show a reference answer").first());
    await page
      .getByText("A common mistake")
      .nth(shown - 1)
      .waitFor();
  }
  await tabTo(page, page.getByRole("radio", { name: "Level 1" }));
  await page.keyboard.press("ArrowDown");

  await page.reload();
  assert.equal(
    await page.getByRole("textbox", { name: "question 1" }).inputValue(),
    "The store has to check.",
  );
  assert.equal(await page.getByRole("radio", { name: "Level 2" }).isChecked(), true);
  await press(page, button(page, "Course"));
  await see(page, ".course-map [aria-pressed=true]", "8/8");
  await page.keyboard.press("Escape");
  await press(page, link(page, "Next chapter"));
  await heading(page, "Crash while admitting").waitFor();
});

journey(
  "a guard is unsafe, blocking or right, and its failure is on the stage",
  {},
  async (page) => {
    await open(page, "#exercise=reservation");
    await see(page, ".sql li", "(spent + 6 <= budget)");
    await judge(page, "spent + :amount <= budget", "Unsafe");
    await see(page, ".headline", "are reserved or spent, but the budget is");
    await see(page, ".sql .open", "(spent + 5 <= budget)");
    await judge(page, "0", "Safe, but it blocks valid work");
    await see(page, ".ruling", "should get reserved");
    await judge(page, "<img src=x> = 1", "Your answer cannot run");
    await see(page, ".ruling", "syntax error");
    await judge(page, "where :amount <= budget - reserved - spent;", "Right");
    await link(page, "Next incident").waitFor();
    await guard(page).fill("1");
    await see(page, ".ruling b", "Before your edit");

    await page.reload();
    assert.equal(await guard(page).inputValue(), "1");
    await page.getByRole("button", { name: "earlier versions" }).click();
    await page.locator(".versions li", { hasText: "where :amount" }).getByRole("button").click();
    await see(page, ".ruling b", /^Right/);
  },
);

journey("a failing guard can be taken into the sandbox", {}, async (page) => {
  await open(page, "#exercise=capacity");
  await judge(page, "slots > :max_slots -- it's off by one", "Unsafe");
  await see(page, ".headline", "the queue holds");
  await button(page, "Step inside").click();
  await button(page, "Crash here").click();
  await heading(page, "Sandbox").waitFor();
  await button(page, "Find a failure").click();
  await see(page, ".headline", "the queue holds");
});

journey("the table of errors is run against each fault", {}, async (page) => {
  await open(page, "#exercise=error_table");
  await button(page, "Check my answer").click();
  await page.getByRole("button", { name: "Ada pays twice" }).click();
  await see(page, ".outside", "Charge Ada");
  assert.equal(await lastStep(page), 4);
  const row = (name) => page.getByRole("group", { name });
  await row("Throttled").getByRole("combobox").selectOption("requeue");
  await row("Throttled").getByLabel("Wait for Retry-After").check();
  await row("Denied").getByRole("combobox").selectOption("stop");
  await row("Timed out").getByLabel("Send the idempotency key").check();
  await button(page, "Check my answer").click();
  await see(page, ".ruling .broken", "Timed out: the worker calls again after the cancel");
  await row("Timed out").getByLabel("Send a heartbeat first").check();
  await button(page, "Check my answer").click();
  await see(page, ".ruling b", /^Right/);
});

journey("an incident keeps its flaw to itself until it is accused", {}, async (page) => {
  await open(page, "#incident=full_of_nothing");
  await page.getByRole("button", { name: "A reports back" }).click();
  await atStep(page, 3);
  const commit = (which) => page.locator(".sql li", { hasText: "COMMIT" }).nth(which);
  assert.equal(await page.locator(".sql .open", { hasText: "COMMIT" }).count(), 0);
  await commit(1).getByRole("button").click();
  await commit(1).locator(".suspect").click();
  await see(page, ".suspect", "the real queue runs this too");
  await commit(0).getByRole("button").click();
  await commit(0).locator(".suspect").click();
  await see(page, ".goal", "You found the bug");
  await see(page, ".design-sql mark", "BEGIN IMMEDIATE");
});

journey(
  "every exercise, incident and question opens, fits a phone and gives all its help",
  { viewport: PHONE },
  async (page) => {
    await open(page);
    const stops = (await listStops(page)).filter(({ link }) =>
      /^#(exercise|incident|questions)=/.test(link),
    );
    assert.equal(stops.length, 21);
    for (const { title, link } of stops) {
      await load(page, link);
      await page.waitForFunction(
        (title) => document.title.toLowerCase().includes(title.toLowerCase()),
        title,
      );
      await see(page, "nav [aria-current=page]", "Course");
      if (link.startsWith("#questions")) {
        for (const _ of [1, 2, 3]) await button(page, "Show a reference answer").first().click();
      } else {
        await heading(page, title).waitFor();
        await askForAllHints(page);
        await page.getByRole("button", { name: /^Show (an answer|the bug)$/ }).click();
        await page.locator(".explanation").waitFor();
      }
      assert.doesNotMatch(await page.locator("main").innerText(), UNKNOWN_TERM, link);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      assert.ok(width <= PHONE.width, `${link} is ${width} px wide`);
    }
    await link(page, "Finish").click();
    await link(page, "Start the course").click();
    await heading(page, "One email is sent").waitFor();
  },
);

journey("the workshop plan fills an hour, and each link opens what it names", {}, async (page) => {
  await open(page);
  const stops = await listStops(page);
  await button(page, "Course").click();
  await page.getByRole("link", { name: "Teach a 60-minute workshop" }).click();
  await heading(page, "A workshop in 60 minutes").waitFor();
  const rows = await page.locator(".plan li").evaluateAll((rows) =>
    rows.map(({ children: [minutes, link] }) => ({
      minutes: minutes.textContent,
      title: link.textContent,
      link: link.hash.replace("&plan=workshop", ""),
    })),
  );
  let clock = 0;
  for (const { minutes, ...stop } of rows) {
    const [from, to] = minutes.split(" to ").map(Number);
    assert.equal(from, clock);
    clock = to;
    assert.deepEqual(
      stops.find(({ link }) => link === stop.link),
      stop,
    );
  }
  assert.equal(clock, 60);
});

journey("from the plan, Next follows the plan, also after a reload", {}, async (page) => {
  await load(page, "#plan=workshop");
  await link(page, "One email is sent").click();
  await atStep(page, 0);
  await toEnd(page);
  await link(page, "Next").click();
  await heading(page, "A retry charges Ada twice").waitFor();
  await toEnd(page);
  await page.waitForURL(/charged_twice&step=7/);
  await page.reload();
  await link(page, "Next in plan").click();
  await heading(page, "Charge Ada once").waitFor();
  await link(page, "The plan").click();
  await link(page, "Reserve the money before the call").click();
  await heading(page, "Reserve the money before the call").waitFor();
  await toEnd(page);
  await link(page, "Next in plan").click();
  await heading(page, "Three branches, one budget").waitFor();
  await link(page, "Next").click();
  await heading(page, "The retry storm").waitFor();
  await link(page, "Back to plan").click();
  await heading(page, "A workshop in 60 minutes").waitFor();
});

journey("the last questions count once each was compared, and lead on", {}, async (page) => {
  await load(page, "#questions=overload");
  for (const place of [0, 1, 2]) {
    await button(page, "Show a reference answer").nth(place).click();
    await button(page, "Hide the reference answer").click();
  }
  await see(page, ".button.primary", "Finish");
  await link(page, "Finish").click();
  await link(page, "The research agent").click();
  await heading(page, "The research agent").waitFor();
});

journey("a link to a step that does not exist says so", {}, async (page) => {
  await load(page, "#exercise=nothing");
  await see(page, "main", "a step that the course does not have");
});

journey(
  "the course can be searched by the trade's words, and by any step's title",
  {},
  async (page) => {
    await open(page);
    const stops = await listStops(page);
    await button(page, "Course").click();
    const results = page.locator(".course-results");
    const find = async (query, title) => {
      await page.getByRole("searchbox").fill(query);
      await results.getByRole("link", { name: title }).first().waitFor();
    };
    for (const { title } of stops.filter(({ link }) => !link.startsWith("#questions")))
      await find(title.toUpperCase(), title);
    await find("dead-letter", "A poison task");
    await find("visibility timeout", "The work outlasts its lease");
    assert.equal(await results.getByRole("link", { name: "Limits count bytes" }).count(), 0);
  },
);
