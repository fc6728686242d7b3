// Links, embeds and pictures.

import assert from "node:assert/strict";
import { deflateSync } from "node:zlib";
import { atStep, button, downloaded, heading, journey, load, open, see } from "./support.mjs";

const RUN = {
  design: "real",
  script: "A: claim",
  seed: 0,
  step: 1,
  beat: null,
  show: [],
  caption: "",
};
const MARKUP = "<img src=x onerror=alert(1)>";

const link = (changes, version = 1) =>
  `#run=${version}.${deflateSync(JSON.stringify({ ...RUN, ...changes })).toString("base64url")}`;

async function shared(page, label) {
  const field = page.getByRole("textbox", { name: `The ${label}` });
  await page.waitForFunction((input) => input.value.includes("#run="), await field.elementHandle());
  return field.inputValue();
}

journey("a link replays the same race at the same statement in another tab", {}, async (page) => {
  await open(page, "#lesson=concurrent_global&seed=9&step=3");
  await button(page, "SQL").click();
  await page.getByRole("button", { name: /Put its task in line/ }).click();
  await see(page, ".narration", "This is statement");
  const seen = (tab) => tab.locator(".narration p, .task code").allTextContents();
  const here = await seen(page);
  await button(page, "Share").click();
  const other = await page.context().newPage();
  await other.goto(await shared(page, "link"));
  await atStep(other, 3);
  assert.deepEqual(await seen(other), here);
});

journey("a link carries its design and caption, and text in it stays text", {}, async (page) => {
  const script = `shop: admit "${MARKUP}" "${MARKUP}" # ${MARKUP}\nA: claim\nA: send\n@5 B: claim\nA: resolve`;
  await open(
    page,
    link({ design: "no_generation", script, step: 5, caption: MARKUP, show: ["constructor", 7] }),
  );
  await heading(page, "Trust the lease alone").waitFor();
  for (const place of ["blockquote", ".narration", ".receipt", ".history", ".headline"])
    await see(page, place, MARKUP);
  assert.equal(await page.locator("img").count(), 0);
});

journey("a link of version 1 tells the story that it told when it was made", {}, async (page) => {
  const claimed = "shop: admit a x\nA: claim\n";
  await load(page, link({ script: `${claimed}A: resolve crash=6`, step: 3 }));
  await see(page, ".narration", "It had not committed, so SQLite undoes");
  await load(page, link({ script: `${claimed}A: resolve crash=7`, step: 3 }));
  await see(page, ".narration", "SQLite keeps what it had committed");

  await load(page, link({ script: `${claimed}A: resolve`, step: 3, beat: 5 }));
  await see(page, ".sql [aria-current=step]", "The task is over");
  await button(page, "Crash here").click();
  await see(page, ".narration", "after the statement finish_task");

  const deferred = `${claimed}A: defer 0\nA: claim -> claimed id=a attempt=1`;
  await load(page, link({ script: deferred, step: 4 }));
  await see(page, ".narration", "for attempt 2");
  assert.equal(await page.locator(".surprise").count(), 0);
});

journey("a damaged, oversized, newer or unplayable link says so", {}, async (page) => {
  for (const [bad, cause] of [
    [link({}).slice(0, -6), "damaged"],
    [link({}, 3), "newer Spillgate"],
    ["#run=nonsense", "damaged"],
    [`#run=1.${"A".repeat(300_000)}`, "too big"],
    [link({ step: "far" }), "damaged"],
    [link({ script: " ".repeat(50_000_000) }), "too big"],
    [link({ design: "no_such" }), "no design called"],
    ["#design=no_such", "does not exist"],
  ]) {
    await load(page, bad);
    await see(page, ".plain-message", cause);
  }
});

journey("an embed fits its frame, steps, and leaves focus and storage alone", {}, async (page) => {
  await open(page, "#lesson=fenced_out&step=8");
  await button(page, "Share").click();
  const iframe = await shared(page, "iframe");
  await page.keyboard.press("Escape");
  for (const width of [600, 960]) {
    await page.evaluate(
      ([html, width]) => {
        document.body.innerHTML = `<input>${html}`;
        document.querySelector("iframe").width = width;
        document.querySelector("input").focus();
      },
      [iframe, width],
    );
    const frame = page.frameLocator("iframe");
    await see(frame, ".narration", "does not repeat the work");
    assert.equal(await page.evaluate(() => document.activeElement.tagName), "INPUT");
    await button(frame, "Step").click();
    await see(frame, ".narration", "refuses the resolve from worker A as stale");
    const excess = await frame
      .locator(".stage")
      .evaluate((stage) => [
        stage.scrollHeight - stage.clientHeight,
        document.documentElement.scrollWidth - innerWidth,
        localStorage.length + sessionStorage.length,
      ]);
    assert.deepEqual(excess, [0, 0, 0]);
    assert.equal(await frame.locator("header").count(), 0);
    assert.equal(await frame.locator(".sequence .column").count(), 10);
  }
});

journey("a stage that was hidden draws its edges again", {}, async (page) => {
  await open(page, "#lesson=fenced_out&step=8");
  const line = page.locator(".overlay path").first();
  await line.waitFor({ state: "attached" });
  const hiding = await page.addStyleTag({ content: "body { display: none }" });
  await line.waitFor({ state: "detached" });
  await hiding.evaluate((style) => style.remove());
  await line.waitFor({ state: "attached" });
});

/** Saves the picture, and gives its words and the number of its parts that are not plain SVG. */
async function savePicture(page) {
  await button(page, "Share").click();
  return page.evaluate(
    (svg) => {
      const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
      return {
        words: [...parsed.querySelectorAll("text")].map((text) => text.textContent).join(" "),
        foreign: parsed.querySelectorAll("parsererror, img, foreignObject").length,
      };
    },
    String(await downloaded(page, "Save step as SVG")),
  );
}

journey("a picture is valid SVG, with whole names, captions and timeline", {}, async (page) => {
  const script = `shop: admit order-1041 $20 # ${MARKUP}\u0008
shop: admit order-1042 $20
A: claim
A: send
A: resolve # Reported`;
  await open(page, link({ script, step: 4, caption: "Tuesday & after" }));
  const { words, foreign } = await savePicture(page);
  for (const text of ["Tuesday & after", "order-1041", "order-1042", "$20", "<img", "Reported"])
    assert.ok(words.includes(text), `${text} is not in: ${words}`);
  assert.equal(foreign, 0);
});

journey(
  "a comparison's picture and embed name the design and hold both sides",
  {},
  async (page) => {
    const script = "shop: admit a x\nA: claim\n@5 B: claim\nA: resolve";
    const compared = link({ design: "no_generation", script, step: 4, compare: true }, 2);
    const parts = /deliberate flaw.*Trust the lease alone.*This design.*The real design.*stale/s;
    await open(page, compared);
    assert.match((await savePicture(page)).words.replace(/\s+/g, " "), parts);
    await load(page, `${compared}&embed=1`);
    await see(page, ".embed", parts);
  },
);
