// The levels: a learner's own handler, its failures on the stage, and the walls around its code.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import {
  askForAllHints,
  audit,
  button,
  gone,
  heading,
  journey,
  journeyInBoth,
  LAPTOP,
  listStops,
  load,
  open,
  PHONE,
  see,
  UNKNOWN_TERM,
} from "./support.mjs";

const editor = (page) => page.getByRole("textbox", { name: "Your handler" });
const inHandler = (body) => `export default async function handle(job) {\n${body}\n}`;

async function judge(page, code, verdict) {
  if (code) await editor(page).fill(code);
  await button(page, "Try to break it").click();
  await see(page, "[aria-busy=false] .ruling", verdict);
}

async function mended(page) {
  return (await editor(page).inputValue()).replace("crypto.randomUUID()", "job.key");
}

journeyInBoth(
  "a starter is broken, mended and mistyped, in Chromium and Firefox",
  async (...pages) => {
    for (const page of pages) {
      await load(page, "#handler=charge_once");
      await judge(
        page,
        null,
        "Ada was charged twice for order-1041. The reply to your request on line 4 was lost, and attempt 2 sent a different key.",
      );
      await see(page, ".headline", "Ada was charged twice");
      await judge(page, await mended(page), /Right.*all \d+ ways in which up to 2 faults/);
      await judge(page, inHandler("\nconst a = ;"), /Line 3: Your code does not load: SyntaxError/);
      await see(page, ".pce-line[data-mark]", "const a");
    }
  },
);

journey(
  "a failure shows each worker's line, each request, and the output at its step",
  {},
  async (page) => {
    await load(page, "#handler=no_keys");
    const code = (await editor(page).inputValue()).replace(
      "  if (sent.m",
      '  console.log("<b>found</b>", sent);\n  if (sent.m',
    );
    await judge(page, code, /same email twice.*froze/);
    await see(page, ".step-note", /POST mail\/messages.*Thank you, Ada.*200/s);
    await see(page, ".pce-line[data-mark=A]", "await fetch(url, {");
    await page.getByRole("slider").fill("8");
    await see(page, ".step-note", /GET mail\/messages\?to=ada.*<b>found<\/b> {"messages":\[\]}/s);
    await see(page, ".pce-line[data-mark=B]", "const sent");
    await see(page, ".pce-line[data-mark=A]", "await fetch(url, {");
    await gone(page, ".headline");
  },
);

journey(
  "a broken promise that only the judge knows of has no all-clear beside it",
  {},
  async (page) => {
    await load(page, "#handler=error_classes");
    await judge(page, null, "too soon");
    await see(page, ".headline", "too soon");
    await see(page, ".invariants", "A promise is broken");
  },
);

journey(
  "a run has no fault, or those that the learner picks, and wins nothing",
  {},
  async (page) => {
    await load(page, "#handler=charge_once");
    await button(page, "Run with no fault").click();
    await see(page, ".ruling", /One run.*Other runs were not tried/);
    const pick = async (label, nth = 0) => {
      const faults = page.getByRole("combobox");
      await faults.selectOption(
        await faults.locator("option", { hasText: label }).nth(nth).getAttribute("value"),
      );
    };
    await pick("lost on its way");
    await see(page, ".ending", "request lost");
    await pick("died before it could report", -1);
    await see(page, ".ruling", /charged twice.*lost on its way, then worker A died/);
    await pick("Take back");
    await see(page, ".ruling", "One run");
    assert.equal(await page.locator(".activity-check.good").count(), 0);
  },
);

journey("a win shows the answers, and code and progress outlast a reload", {}, async (page) => {
  await load(page, "#handler=charge_once");
  const code = await mended(page);
  await editor(page).fill(code);
  await page.keyboard.press("Control+Enter");
  await see(page, ".reading", /An answer in JavaScript.*An answer in Python.*spillgate.serve/s);
  await button(page, "Try three faults").click();
  await see(page, ".ruling", "up to 3 faults");
  await page.reload();
  assert.equal(await editor(page).inputValue(), code);
  await page.locator(".activity-check.good").waitFor();
  await button(page, "Start again").click();
  await see(page, ".editor", "randomUUID");
});

journey("a link shares code and failure, and its code runs only when asked", {}, async (page) => {
  await load(page, "#handler=charge_once");
  const theirs = `// From a colleague\n${await editor(page).inputValue()}`;
  await judge(page, theirs, "charged twice");
  await page.locator(".headline").waitFor();
  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "The link" }).inputValue();
  await page.keyboard.press("Escape");
  await editor(page).fill("// My own");
  await editor(page).blur();

  const other = await page.context().newPage();
  await other.addInitScript(() => {
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message) {
      window.wasSent ||= Boolean(message?.source);
      postMessage.call(this, message);
    };
  });
  const wasSent = () => other.evaluate(() => window.wasSent === true);
  await other.goto(link);
  await see(other, ".ruling", /According to the link.*line 5 was lost/s);
  await see(other, ".headline", "charged twice");
  assert.deepEqual([await editor(other).inputValue(), await wasSent()], [theirs, false]);
  await judge(other, null, /^Unsafe/);
  assert.equal(await wasSent(), true);
  await other.getByRole("link", { name: "Go to my own code" }).click();
  await see(other, ".editor", "// My own");
  await load(other, "#handler=charge_once&code=2.AAAA");
  await see(other, ".plain-message", "damaged");
});

journeyInBoth("a handler reaches no server, no storage and no page", async (...pages) => {
  let requests = 0;
  const server = createServer((_, response) => {
    requests++;
    response
      .writeHead(200, { "access-control-allow-origin": "*", "content-type": "text/javascript" })
      .end("");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  // The real functions are still on the global's prototypes, so the frame's policy must stop them.
  const tries = `
    const real = (name, from = self) => { const proto = Object.getPrototypeOf(from); return proto && (Object.getOwnPropertyDescriptor(proto, name) ?? real(name, proto)); };
    const tries = [
      () => fetch("${url}"),
      () => real("fetch").value.call(self, "${url}"),
      () => real("importScripts").value.call(self, "${url}"),
      () => import("${url}"),
      () => new Promise((resolve, reject) => Object.assign(real("indexedDB").get.call(self).open("x"), { onsuccess: resolve, onerror: reject })),
      () => localStorage.length,
      () => parent.document,
    ];
    const results = await Promise.allSettled(tries.map(async (one) => one()));
    throw new Error(results.filter(({ status }) => status === "rejected").length + " of 7 failed");`;
  try {
    for (const page of pages) {
      await page.context().setOffline(false);
      await load(page, "#handler=charge_once");
      await judge(page, `${tries}\nexport default () => {};`, "7 of 7 failed");
    }
    assert.equal(requests, 0);
  } finally {
    server.close();
  }
});

journey(
  "the page and the code survive a loop, a flood and a promise that never settles",
  {},
  async (page) => {
    await load(page, "#handler=charge_once");
    await editor(page).fill(inHandler("for (;;);"));
    await button(page, "Try to break it").click();
    await see(page, ".ruling", "Judging");
    await editor(page).press("End");
    await page.keyboard.type(" // typed meanwhile");
    await see(page, ".ruling", /Before your edit.*3 seconds without waiting/s);
    assert.match(await editor(page).inputValue(), /typed meanwhile$/);
    await judge(page, inHandler("await new Promise(() => {});"), "never settles");
    await judge(page, inHandler("for (;;) console.log('again');"), /Line 2: .*over 2000/);
    await judge(
      page,
      inHandler("Promise.reject(new Error('stray')); null.length;"),
      /threw TypeError.*on line 2/,
    );
    await editor(page).fill(inHandler("for (;;);"));
    await button(page, "Try to break it").click();
    await button(page, "Stop").click();
    await gone(page, ".ruling");
    await load(page, "#scenarios");
    await page.waitForFunction(() => !document.querySelector("iframe"));
  },
);

journey(
  "every level's starter fails, and an answer that was shown does not count",
  { viewport: PHONE },
  async (page) => {
    await open(page);
    const levels = (await listStops(page)).filter(({ link }) => link.startsWith("#handler="));
    assert.equal(levels.length, 9);
    for (const { title, link } of levels) {
      await load(page, link);
      await heading(page, title).waitFor();
      assert.doesNotMatch(
        await page
          .locator(".story, .promises, .reading > section > p")
          .allInnerTexts()
          .then(String),
        UNKNOWN_TERM,
      );
      await judge(page, null, /^Unsafe/);
      await page.locator(".headline").waitFor();
      assert.ok(
        (await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.width,
        link,
      );
      await button(page, "The task").click();
      await askForAllHints(page);
      await button(page, "Show an answer").click();
      await page.getByText("not marked as done").waitFor({ timeout: 60_000 });
      await page.locator(".explanation.story").waitFor();
      for (const text of await page.locator(".explanation").allInnerTexts())
        assert.doesNotMatch(text, UNKNOWN_TERM, link);
    }
  },
);

for (const [viewport, colorScheme] of [
  [LAPTOP, "light"],
  [LAPTOP, "dark"],
  [PHONE, "dark"],
]) {
  journey(
    `axe finds nothing in a level at ${viewport.width} px, ${colorScheme}`,
    { viewport, colorScheme },
    async (page) => {
      await load(page, "#handler=charge_once");
      await editor(page).waitFor();
      await audit(page, "the story");
      await button(page, "API").click();
      await audit(page, "the API");
      await judge(page, null, "Unsafe");
      await page.locator(".headline").waitFor();
      await audit(page, "a failure");
      await judge(page, await mended(page), "Right");
      await audit(page, "a win");
    },
  );
}
