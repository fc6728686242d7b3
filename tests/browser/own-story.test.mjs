// A user's own script under the search, and a user's own course files.

import assert from "node:assert/strict";
import {
  atStep,
  audit,
  button,
  downloaded,
  gone,
  heading,
  journey,
  load,
  open,
  see,
  toEnd,
} from "./support.mjs";

const MARKUP = "<img src=x onerror=alert(1)>";
const script = (page) => page.getByRole("textbox", { name: "Script" });
const file = (page) => page.getByRole("textbox", { name: "Your course file" });

const slowJob = (lease, key) => `queue lease=${lease}
service stripe verb=charged
checkout: admit order-1041 $20
web-1: claim
web-1: send ${key}  # The job is slow
@30 web-2: claim
web-2: send ${key}
@45 web-1: resolve
web-2: resolve`;

async function search(page, text, report) {
  await script(page).fill(text);
  await button(page, "Find a failure").click();
  await see(page, ".search", report);
}

async function sharedLink(page) {
  await button(page, "Share").click();
  const field = page.getByRole("textbox", { name: "The link" });
  await page.waitForFunction((input) => /#\w+=./.test(input.value), await field.elementHandle());
  const link = await field.inputValue();
  await page.keyboard.press("Escape");
  return link;
}

async function inAnotherTab(page, link) {
  const other = await page.context().newPage();
  await other.goto(link);
  return other;
}

journey(
  "an incident is reproduced, a longer lease is broken, and a key holds",
  {},
  async (page) => {
    await open(page, "#design=real");
    await search(page, slowJob(30, ""), "fails as it is written");
    await see(page, ".headline", "order-1041 was charged twice at stripe");

    await search(page, slowJob(300, ""), "found a failure");
    await see(page, ".found-failure", "The clock moves to tick 300");
    await see(page, ".headline", "charged twice");
    assert.equal(await script(page).inputValue(), slowJob(300, ""));
    await audit(page, "a failure beside the script");
    assert.match(String(await downloaded(page, "Download it")), /promise once.*@300/s);
    await see(await inAnotherTab(page, await sharedLink(page)), ".headline", "charged twice");
    await button(page, "Back to my script").click();
    await gone(page, ".headline");

    await search(page, slowJob(300, "key=operation"), /no failure in any of [\d,]+ states/);
    await button(page, "What was tried").click();
    await see(page, "dialog", /web-1 runs claim, send, resolve.*a run has up to 2 faults/s);
    await page.keyboard.press("Escape");
    await script(page).fill(slowJob(300, "key=fresh"));
    await page.getByText("No failure").waitFor({ state: "detached" });
  },
);

journey("the script has colours, and each example of its syntax parses", {}, async (page) => {
  await open(page, "#design=real");
  await button(page, "Script syntax").click();
  await audit(page, "the syntax");
  const examples = await page.locator(".syntax dt").allTextContents();
  await page.keyboard.press("Escape");
  const setup = examples.filter((line) => /^(queue|service) /.test(line));
  const steps = examples.filter((line) => !setup.includes(line));
  await script(page).fill([...setup, ...steps].join("\n"));
  await atStep(page, steps.length);
  for (const [kind, text] of [
    ["keyword", "claim"],
    ["speaker", "shop:"],
    ["fault", "lose_reply"],
    ["comment", "# Any words"],
  ])
    await see(page, `.editor .token.${kind}`, text);
});

async function startFrom(page, id) {
  await load(page, "#write");
  const before = await file(page).inputValue();
  await page.getByRole("combobox").selectOption(id);
  await page.waitForFunction(
    ([box, before]) => box.value !== before,
    [await file(page).elementHandle(), before],
  );
  return file(page).inputValue();
}

journey(
  "a lesson is written, mended, opened and shared, and its text stays text",
  {},
  async (page) => {
    const lesson = await startFrom(page, "lesson=one_email");
    assert.equal(String(await downloaded(page, "Download")), lesson);
    const mine = lesson
      .replace(/^# .*/, `# Mine ${MARKUP}`)
      .replace("## Question\n", "## Question\n[a link](x) [constructor] ");
    const line = mine.split("\n").findIndex((each) => each.includes("A: claim")) + 1;
    await file(page).fill(mine.replace("A: claim", "A: clam"));
    await button(page, "Check it, and open it").click();
    await see(page, "[role=alert]", `Line ${line}: unknown step clam`);
    await see(page, ".pce-line[data-mark]", "A: clam");
    await audit(page, "a course file with a mistake");

    const saved = Buffer.from(`\ufeff${mine.replaceAll("\n", "\r\n")}`);
    await page
      .locator("[type=file]")
      .setInputFiles({ name: "mine.md", mimeType: "text/markdown", buffer: saved });
    await heading(page, `Mine ${MARKUP}`).waitFor();
    const other = await inAnotherTab(page, await sharedLink(page));
    await see(other, ".intro", /Written by a user.*\[a link\]\(x\) \[constructor\]/s);
    await toEnd(other);
    await other.waitForURL(/step=4.*own=/);
    await other.reload();
    await heading(other, "Why").waitFor();
    assert.equal(await other.locator("img").count(), 0);
    await button(other, "Edit").click();
    assert.equal(await file(other).inputValue(), mine);
  },
);

journey("a file that is not UTF-8 is refused, and the draft stays", {}, async (page) => {
  const lesson = await startFrom(page, "lesson=one_email");
  const buffer = Buffer.from(`\ufeff${lesson}`, "utf16le");
  await page
    .locator("[type=file]")
    .setInputFiles({ name: "wide.md", mimeType: "text/plain", buffer });
  await see(page, "[role=alert]", "wide.md is not UTF-8");
  assert.equal(await file(page).inputValue(), lesson);
});

journey("an own design, incident and exercise work from a link", {}, async (page) => {
  const share = async (id) => {
    const text = await startFrom(page, id);
    await file(page).fill(text.replace(/^# .*/, "# Mine"));
    await button(page, "Check it, and open it").click();
    await heading(page, "Mine").waitFor();
    const other = await inAnotherTab(page, await sharedLink(page));
    await see(other, ".intro", "Written by a user");
    return other;
  };
  const design = await share("design=no_generation");
  await button(design, "Find a failure").click();
  await see(design, ".goal", "broken at step");
  const embed = await inAnotherTab(page, `${await sharedLink(design)}&embed=1`);
  await see(embed, ".embed", /changed by a user.*An invariant is broken/s);

  const incident = await share("incident=full_of_nothing");
  await incident.getByRole("button", { name: "A reports back" }).click();
  await see(incident, ".narration", "after 2 commits");

  const exercise = await share("exercise=reservation");
  await button(exercise, "Check my answer").click();
  await see(exercise, ".ruling", /Unsafe.*The guard is true, and should be false/s);
});
