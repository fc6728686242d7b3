// The main path: its order, and that it explains each term before it leans on it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { atStep, button, heading, journey, lastStep, load, open, see } from "./support.mjs";

const read = (path) => readFile(new URL(`../../${path}`, import.meta.url), "utf8");

const IDEAS = (await read("src/course/main-path.md"))
  .split("\n## ")
  .slice(1)
  .map((idea) => [...idea.matchAll(/^- (.+): (.+)$/gm)].map(([, role, id]) => ({ role, id })));
const STEPS = IDEAS.flat();

/** These entries of the glossary mean what they mean in everyday English, or to any programmer. */
const EVERYDAY =
  "believes budget bytes call cancel cancelled client done failed history operator outside queued size timeout token";
const TERMS = [...(await read("www/src/ui/glossary.ts")).matchAll(/^ {2}"?([a-z _-]+)"?:/gm)]
  .map(([, term]) => term)
  .filter((term) => !EVERYDAY.split(" ").includes(term));

/** Returns the paragraphs that are on show, in reading order, each with the terms that it defines. */
const paragraphsIn = (page, selector) =>
  page.locator(`:is(${selector}) :is(p, li, .choice):visible`).evaluateAll((all) =>
    all.map((paragraph) => ({
      text: paragraph.textContent,
      defines: [...paragraph.querySelectorAll("dfn")].map(({ dataset }) => dataset.term),
    })),
  );

/** Each function does a step as a learner would, and returns all that the learner had to read. */
const DO = {
  async lesson(page) {
    const read = await paragraphsIn(page, ".intro, .prediction, .steps");
    for (let step = 1; step <= (await lastStep(page)); step++) {
      await button(page, "Step").click();
      await atStep(page, step);
      read.push(...(await paragraphsIn(page, ".told")));
    }
    await heading(page, "Why").waitFor();
    return [...read, ...(await paragraphsIn(page, ".explanation, .not-promised"))];
  },
  async overload(page) {
    await page.locator("button.choice").first().click();
    await page.locator(".explanation").waitFor();
    return paragraphsIn(page, ".intro, .prediction, .explanation");
  },
  async handler(page) {
    const [hint, answer] = [
      page.getByRole("button", { name: /hint/i }),
      button(page, "Show an answer"),
    ];
    while (!(await answer.isVisible())) await hint.click();
    const read = await paragraphsIn(page, ".reading");
    await answer.click();
    await page.locator(".explanation.story").waitFor();
    return [...read, ...(await paragraphsIn(page, ".explanation.story"))];
  },
};

/** Lists the uses of a term that come before the paragraph that defines it. */
function unexplained(paragraphs) {
  const known = new Set();
  return paragraphs.flatMap(({ id, text, defines }) => {
    for (const term of defines) known.add(term);
    const isUsed = (term) => new RegExp(`\\b${term}(s|e?d|ing)?\\b`, "i").test(text);
    return TERMS.filter((term) => !known.has(term) && isUsed(term)).map(
      (term) => `${id} uses "${term}" in: ${text}`,
    );
  });
}

journey(
  "Next follows the main path, which explains each term before it uses it",
  {},
  async (page) => {
    await load(page, "#home");
    await page.getByRole("link", { name: "Start the course" }).click();
    const paragraphs = [];
    for (const [index, { id, role }] of STEPS.entries()) {
      await see(page, ".activity-label", `Part ${index + 1} of ${STEPS.length} · ${role}`);
      assert.match(page.url(), new RegExp(`#${id}\\b`));
      const read = await DO[id.split("=")[0]](page);
      assert.ok(read.length > 3, id);
      paragraphs.push(...read.map((paragraph) => ({ id, ...paragraph })));
      await page.getByRole("link", { name: /^(Next|Finish)/ }).click();
    }
    await heading(page, "After the main path").waitFor();
    // An answer that was shown does not count, so the first level is where the learner must go on.
    await page.getByRole("link", { name: "Continue at part 4" }).waitFor();

    assert.deepEqual(unexplained(paragraphs), []);
    assert.notDeepEqual(unexplained(paragraphs.slice(1)), []);
    const defined = paragraphs.flatMap(({ defines }) => defines);
    for (const term of [
      "idempotency key",
      "visibility timeout",
      "dead-letter queue",
      "jitter",
      "backpressure",
    ])
      assert.ok(defined.includes(term), term);
  },
);

journey(
  "each idea after the basics starts with a harm, and ends with a level",
  {},
  async (page) => {
    for (const steps of IDEAS.slice(1)) {
      assert.match(steps[0].role, /^The harm/);
      assert.match(steps.at(-1).id, /^handler=/);
    }
    await open(page, "#lesson=charged_twice&step=99");
    await see(page, ".headline", "charged twice");
    await open(page, "#lesson=both_spend&step=99");
    await see(page, ".headline", "The bill is 16, and the budget is only 10 cents.");
  },
);

journey("a step off the path says so, and its Next stays off the path", {}, async (page) => {
  await open(page, "#lesson=breaker_probes&step=99");
  await see(page, ".activity-label", "Going deeper · Retries and deadlines");
  await page.getByRole("link", { name: "Next exercise" }).click();
  await page.waitForURL(/#exercise=error_table/);
  await page.getByRole("link", { name: "Going deeper" }).click();
  await heading(page, "The main path").waitFor();
});
