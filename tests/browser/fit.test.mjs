// Every lesson, at every step, fits screens of every size. No name or number is cut or covered.

import assert from "node:assert/strict";
import {
  button,
  heading,
  journey,
  LAPTOP,
  listLessons,
  load,
  open,
  PHONE,
  see,
  UNKNOWN_TERM,
} from "./support.mjs";

const WIDE_FONT = `:root { font-family: "DejaVu Sans", Verdana; --mono: "DejaVu Sans Mono", monospace }`;

/** Runs in the page, and lists the text that a reader cannot read whole. */
function unreadable() {
  const faults = [];
  const isOutside = (inner, outer) => inner.left < outer.left - 1 || inner.right > outer.right + 1;
  const overlap = (one, other) =>
    Math.min(one.right, other.right) - Math.max(one.left, other.left) > 2 &&
    Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top) > 4;
  const tags = [...document.querySelectorAll(".tag:not(.packet), .tag b")];
  const words = document.createTreeWalker(document.getElementById("app"), NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let node = words.nextNode(); node; node = words.nextNode()) {
    const parent = node.parentElement;
    const hidden = parent.closest(".visually-hidden, .packet, .sql, .editor, [popover]");
    if (hidden || !node.data.trim() || !parent.checkVisibility({ visibilityProperty: true }))
      continue;
    range.selectNodeContents(node);
    const box = range.getBoundingClientRect();
    const report = (fault) => faults.push(`"${node.data.trim()}" is ${fault}`);
    let scrolls = false;
    for (let at = parent; at && !scrolls; at = at.parentElement) {
      const { overflowX, clipPath, borderLeftWidth, display } = getComputedStyle(at);
      if (clipPath !== "none") break;
      scrolls = at.matches(".scroller");
      const isFrame = overflowX !== "visible" || borderLeftWidth !== "0px" || at.matches("html");
      const checked = isFrame && !scrolls && display !== "contents";
      if (checked && isOutside(box, at.getBoundingClientRect())) report(`outside .${at.className}`);
    }
    if (!parent.closest(".stage") || getComputedStyle(parent).clipPath !== "none") continue;
    if (parent.closest(".cast h2, .outside h2")) continue;
    const lines = [...range.getClientRects()];
    for (const tag of tags) {
      const covers = lines.some((line) => overlap(line, tag.getBoundingClientRect()));
      if (covers && !parent.closest(".tag")?.contains(tag)) report(`under "${tag.textContent}"`);
    }
  }
  return faults;
}

/** Runs in the page, where a step costs no round trip, and lists what is wrong at any step. */
async function stepThrough(fitsInHeight) {
  const slider = document.querySelector(".timeline input");
  const root = document.documentElement;
  const faults = [];
  for (let step = 0; ; step++) {
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    const { scrollHeight, clientHeight } = document.querySelector(".centre");
    const narration = document.querySelector(".narration p").textContent;
    const wrong = {
      "no narration": narration === "",
      [narration]: document.querySelector(".surprise"),
      "a broken invariant": /invariant.* broken/.test(document.querySelector("main").textContent),
      "sideways scroll": root.scrollWidth > root.clientWidth,
      "page scroll": fitsInHeight && root.scrollHeight > root.clientHeight,
      [`${scrollHeight - clientHeight} px too tall`]: fitsInHeight && scrollHeight > clientHeight,
    };
    const found = [...Object.keys(wrong).filter((fault) => wrong[fault]), ...window.unreadable()];
    faults.push(...found.map((fault) => `step ${step}: ${fault}`));
    if (step === Number(slider.max)) return faults;
    await new Promise((resolve) => {
      new MutationObserver(resolve).observe(slider, { attributeFilter: ["aria-valuetext"] });
      slider.value = step + 1;
      slider.dispatchEvent(new Event("input"));
    });
  }
}

async function prepare(page, link) {
  await open(page, link);
  await page.addStyleTag({ content: WIDE_FONT });
  await page.evaluate(`window.unreadable = ${unreadable}; undefined`);
}

const SMALL_PHONE = { width: 360, height: 740 };
const TABLET = { width: 768, height: 1024 };
const SMALL_LAPTOP = { width: 1280, height: 720 };
const PROJECTOR = { width: 1920, height: 1080 };

for (const viewport of [SMALL_PHONE, TABLET, SMALL_LAPTOP, LAPTOP, PROJECTOR]) {
  const { width, height } = viewport;
  journey(`every step of every lesson fits ${width}x${height}`, { viewport }, async (page) => {
    await prepare(page, "#lesson=one_email");
    const lessons = await listLessons(page);
    assert.notEqual(lessons.length, 0);
    const faults = [];
    // Backwards, since the first is on view already and its title would not show a new visit.
    for (const { title, link } of lessons.toReversed()) {
      await load(page, link);
      await heading(page, title).waitFor();
      const found = await page.evaluate(stepThrough, width >= SMALL_LAPTOP.width);
      faults.push(...found.map((fault) => `${link}, ${fault}`));
      await heading(page, "Why").waitFor();
      assert.doesNotMatch(await page.locator(".side").textContent(), UNKNOWN_TERM, link);
    }
    // One lesson breaks an invariant on purpose, to show the harm.
    assert.deepEqual(faults, ["#lesson=done_too_early, step 6: a broken invariant"]);
  });
}

for (const viewport of [SMALL_PHONE, TABLET, SMALL_LAPTOP]) {
  journey(
    `the main path and each tab of the Course dialog are whole at ${viewport.width} px`,
    { viewport },
    async (page) => {
      const assertWhole = async (state) =>
        assert.deepEqual({ state, faults: await page.evaluate(unreadable) }, { state, faults: [] });
      await prepare(page, "#lesson=one_email");
      await load(page, "#path");
      await heading(page, "The main path").waitFor();
      await assertWhole("the main path");
      await button(page, "Course").click();
      await page.getByRole("dialog").waitFor();
      const tabs = await page.getByRole("group", { name: "Chapters" }).getByRole("button").all();
      assert.ok(tabs.length > 1);
      for (const tab of tabs) {
        await tab.click();
        await assertWhole(await tab.innerText());
      }
      await page.getByRole("searchbox").fill("the");
      await page.locator(".course-results a").first().waitFor();
      await assertWhole("a search");
    },
  );
}

const CROWDED = `queue global_slots=9 tenant_slots=9
service payment-gateway keys_last=86400 verb=charged
clients checkout-service storefront
operators on-call
${[1, 2, 3, 4, 5, 6, 7].map((n) => `storefront: admit order-2027-104${n} "$1,234.56"`).join("\n")}
worker-eu-1: claim
worker-eu-1: resolve quarantine
worker-eu-2: claim
storefront: cancel order-2027-1042
worker-eu-2: send key=fresh
@1000000 worker-eu-2: send key=fresh`;

for (const viewport of [SMALL_PHONE, PHONE, TABLET, SMALL_LAPTOP]) {
  journey(
    `long names and seven tasks are whole at ${viewport.width} px`,
    { viewport },
    async (page) => {
      await prepare(page, "#design=real");
      await page.getByRole("textbox", { name: "Script" }).fill(CROWDED);
      await see(page, ".headline", "order-2027-1042 was charged twice");
      await page.locator(".edge-name", { hasText: "cancel" }).waitFor();
      assert.equal(await page.locator(".task").count(), 7);
      await see(page, ".place.cancel_requested", "order-2027-1042");
      assert.deepEqual(await page.evaluate(unreadable), []);
    },
  );
}

journey("the check for cut text notices it", {}, async (page) => {
  await prepare(page, "#lesson=one_email&step=1");
  await page.addStyleTag({
    content:
      ".task { max-width: 2rem; overflow: hidden; white-space: nowrap } .task code { flex: none }",
  });
  assert.match(String(await page.evaluate(unreadable)), /"email" is outside/);
});
