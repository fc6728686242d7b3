// The notebook: saving, history, two tabs, files, and a browser that will not store.

import assert from "node:assert/strict";
import { audit, button, downloaded, gone, journey, load, open, PHONE, see } from "./support.mjs";

const LESSON = "lesson=one_email";
const MARKUP = "</textarea><img src=x onerror=alert(1)> \u{1F4EC}";

const note = (page) => page.getByRole("textbox", { name: /^Your note/ });
const storage = (page) => page.evaluate(() => ({ ...localStorage }));
const edit = (value, changes) => ({ kind: "note", id: LESSON, value, at: 1, order: 1, ...changes });
const fileOf = (edits, format = 1) =>
  JSON.stringify({ is: "spillgate notebook", format, edits }, null, 2);

async function openNotes(page, id = LESSON) {
  await open(page, `#${id}`);
  await button(page, "Notes").click();
}

async function reload(page) {
  await page.reload();
  await button(page, "Notes").click();
}

async function secondTab(page) {
  const other = await page.context().newPage();
  await openNotes(other);
  return other;
}

async function write(page, text) {
  await note(page).fill(text);
  await note(page).blur();
  await see(page, ".entry-list .written", text);
}

/** Newest first. */
async function earlierVersions(page, count) {
  await page.getByRole("button", { name: `${count} earlier version` }).click();
  await page.locator(".versions ol").waitFor();
  return page.locator(".versions .written").allTextContents();
}

const bringIn = (page, content) =>
  page
    .locator("input[type=file]")
    .setInputFiles({ name: "mine.json", mimeType: "text/plain", buffer: Buffer.from(content) });

const exported = async (page) => String(await downloaded(page, "Export"));

const valuesOf = (file) => JSON.parse(file).edits.map(({ value }) => value);

/** Runs in the page, and leaves about `room` characters free. */
function fillStorage(room) {
  localStorage.room = "x".repeat(room);
  for (let size = 2 ** 22, count = 0; size >= 1; ) {
    try {
      localStorage.setItem(`filler${count++}`, "x".repeat(size));
    } catch {
      size /= 2;
    }
  }
  localStorage.removeItem("room");
}

const asksBeforeClosing = (page) =>
  page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

journey("typing is saved once, after a pause, and a version can be restored", {}, async (page) => {
  await page.clock.install();
  await openNotes(page);
  await page.clock.pauseAt(Date.now() + 600_000);
  await note(page).pressSequentially("A loan");
  await see(page, ".saved-state", "Editing");
  assert.deepEqual(await storage(page), {});
  await page.clock.runFor(2000);
  await page.clock.resume();
  await see(page, ".saved-state", "Saved");
  await write(page, "A loan with an end");
  await write(page, "A loan with an end");
  await reload(page);
  assert.deepEqual(await earlierVersions(page, 1), ["A loan"]);
  await button(page, "Restore").click();
  await button(page, "2 earlier versions").waitFor();
  assert.equal(await note(page).inputValue(), "A loan");
});

journey("a draft outlives a reload, Escape and a move to another step", {}, async (page) => {
  await openNotes(page);
  await note(page).fill("before a reload");
  await reload(page);
  assert.equal(await note(page).inputValue(), "before a reload");
  await note(page).fill("before Escape");
  await page.keyboard.press("Escape");
  await gone(page, "dialog");
  await button(page, "Notes").click();
  await note(page).fill("before the move");
  await load(page, "#lesson=fenced_out");
  await see(page, ".saved-text label", "A frozen worker comes back");
  assert.equal(await note(page).inputValue(), "");
  await page.locator(".entry-list").getByRole("link", { name: "One email is sent" }).click();
  await gone(page, "dialog");
  await button(page, "Notes").click();
  assert.equal(await note(page).inputValue(), "before the move");
  assert.deepEqual(await earlierVersions(page, 2), ["before Escape", "before a reload"]);
});

journey("selecting a note past the dialog's edge leaves it open", {}, async (page) => {
  await openNotes(page);
  await note(page).hover();
  await page.mouse.down();
  await page.mouse.move(5, 400);
  await page.mouse.up();
  await write(page, "still here");
  await page.mouse.click(5, 400);
  await gone(page, "dialog");
});

journey("two tabs follow each other, and an edit beside a draft keeps both", {}, async (page) => {
  // A clock that stands still keeps the draft a draft, and gives every edit the same time.
  await page.clock.install();
  await openNotes(page);
  const other = await secondTab(page);
  await page.clock.pauseAt(Date.now() + 600_000);
  await write(other, "first");
  await see(page, ".entry-list", "first");
  assert.equal(await note(page).inputValue(), "first");
  // Without the focus, which the other tab would take away, and so save it.
  await note(page).evaluate((box) => {
    box.value = "a draft";
    box.dispatchEvent(new Event("input"));
  });
  await write(other, "meanwhile");
  await see(page, ".entry-list", "meanwhile");
  assert.equal(await note(page).inputValue(), "a draft");
  await page.clock.resume();
  await see(other, ".entry-list", "a draft");
  assert.deepEqual(await earlierVersions(other, 2), ["meanwhile", "first"]);
});

journey("the last edit wins when the clock has stepped back", {}, async (page) => {
  await openNotes(page);
  await write(page, "today");
  await page.clock.setFixedTime(new Date("2001-01-01"));
  await write(page, "after the step");
  await write(page, "after that");
  await reload(page);
  assert.equal(await note(page).inputValue(), "after that");
  assert.deepEqual(await earlierVersions(page, 2), ["after the step", "today"]);
});

journey("an export comes back whole after an erase, and only once", {}, async (page) => {
  await openNotes(page);
  const other = await secondTab(page);
  await page.bringToFront();
  await write(page, "one");
  await write(page, MARKUP);
  const file = await exported(page);
  assert.deepEqual(valuesOf(file), ["one", MARKUP]);
  await button(page, "Erase").click();
  await button(page, "Keep it").click();
  assert.equal(await note(page).inputValue(), MARKUP);
  await button(page, "Erase").click();
  await button(page, "Erase everything").click();
  await see(other, ".entry-list", "You have none yet");
  assert.deepEqual(await storage(page), {});
  await bringIn(page, `\uFEFF${file.replaceAll("\n", "\r\n\r\n")}`);
  await see(page, ".notebook-actions", "Imported 2 edits");
  const stored = await storage(page);
  await bringIn(page, file);
  await see(page, ".notebook-actions", "already has everything");
  assert.deepEqual(await storage(page), stored);
  assert.equal(await exported(page), file);
});

journey("an import merges with what is here, and its text stays text", {}, async (page) => {
  await openNotes(page);
  await write(page, "mine, and newer");
  const answer = (id) => edit(MARKUP, { kind: "answer", id });
  await bringIn(
    page,
    fileOf([edit(MARKUP), answer("javascript:alert(1)/2"), answer(MARKUP.slice(11))]),
  );
  await see(page, ".notebook-actions", "Imported 3 edits");
  assert.equal(await note(page).inputValue(), "mine, and newer");
  assert.deepEqual(await earlierVersions(page, 1), [MARKUP]);
  await see(page, '.entry-list li:has([href="#javascript:alert(1)"])', MARKUP);
  await see(page, ".entry-list a", "<img src=x");
  assert.equal(await page.locator("img").count(), 0);
});

journey("another tab keeps up with a large import", {}, async (page) => {
  await openNotes(page);
  const other = await secondTab(page);
  const edits = Array.from({ length: 10_000 }, (_, order) => edit(`no. ${order}`, { order }));
  await bringIn(other, fileOf(edits));
  await see(page, ".entry-list", "no. 9999");
  await see(page, ".versions", "9999 earlier versions");
});

journey("a wrong file is refused with its cause, and none of it is kept", {}, async (page) => {
  await openNotes(page);
  const good = edit("good");
  for (const [content, cause] of [
    ["", "It is empty"],
    ["A: claim", "not JSON"],
    ["null", "not an exported notebook"],
    [fileOf([good]).slice(0, -5), "cut short"],
    [fileOf([good], 2), "format 2, from a newer Spillgate"],
    [Buffer.from(fileOf([edit("café")]), "latin1"), "in UTF-8"],
    [fileOf([good], "1"), '"format" should be 1'],
    [fileOf({}), '"edits" should be a list'],
    [fileOf([good, null]), 'In edit 2, "kind"'],
    [fileOf([good, edit(7)]), 'In edit 2, "value"'],
    [fileOf([good, edit("", { at: 1e300 })]), 'In edit 2, "at"'],
    [fileOf(Array(50_001).fill(0)), "limit of 50,000 edits"],
  ]) {
    await bringIn(page, content);
    await see(page, ".notebook-actions [role=alert]", cause);
  }
  await page.locator("input[type=file]").evaluate((input) => {
    const chosen = new DataTransfer();
    chosen.items.add(new File([new Uint8Array(20_000_001)], "film.json"));
    input.files = chosen.files;
    input.dispatchEvent(new Event("change"));
  });
  await see(page, ".notebook-actions [role=alert]", /film\.json.*limit of 20 MB/);
  assert.deepEqual(await storage(page), {});
});

journey("damaged and newer keys are reported, and outlast even an erase", {}, async (page) => {
  const unreadable = {
    "spillgate:edit:cut": '{"format":1,"kind":"no',
    "spillgate:edit:null": "null",
    "spillgate:edit:next": JSON.stringify({ format: 2, ...edit("from the future") }),
    "someone else's": "{}",
  };
  await open(page, `#${LESSON}`);
  await page.evaluate((keys) => void Object.assign(localStorage, keys), unreadable);
  await page.reload();
  await see(page, ".storage-warning", "A newer Spillgate");
  await button(page, "Notes").click();
  await see(page, ".notebook", "skipped 2 damaged edits");
  assert.equal(await note(page).inputValue(), "");
  await write(page, "beside them");
  await button(page, "Erase").click();
  await button(page, "Erase everything").click();
  assert.deepEqual(await storage(page), unreadable);
});

journey("with storage denied the page says so, and goes on", { viewport: PHONE }, async (page) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Access is denied", "SecurityError");
      },
    }),
  );
  await open(page, `#${LESSON}`);
  await see(page, ".storage-warning", "will not store");
  await audit(page, "the warning");
  assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= PHONE.width);
  await button(page, "Switch between light and dark").click();
  await button(page, "Notes").click();
  await bringIn(page, fileOf([edit("imported")]));
  await see(page, ".entry-list", "imported");
  await write(page, "in memory");
  await see(page, ".saved-state", "In this tab only");
  await earlierVersions(page, 1);
  await button(page, "Erase").click();
  await audit(page, "the notebook");
  await button(page, "Close").click();
  await gone(page, "dialog");
  assert.equal(await asksBeforeClosing(page), true);
  assert.deepEqual(valuesOf(await exported(page)), ["imported", "in memory"]);
  assert.equal(await asksBeforeClosing(page), false);
  await button(page, "Dismiss").click();
  await gone(page, ".storage-warning");
});

journey("full storage refuses an import whole, and takes a note once it can", {}, async (page) => {
  await openNotes(page);
  await page.evaluate(fillStorage, 1000);
  const keys = () => page.evaluate(() => localStorage.length);
  const before = await keys();
  const long = "long ".repeat(1000);
  await bringIn(page, fileOf([edit("fits"), edit(long)]));
  await see(page, ".notebook-actions [role=alert]", "no room");
  assert.equal(await keys(), before);
  await write(page, long);
  await button(page, "Close").click();
  await see(page, ".storage-warning", "storage is full");
  await page.evaluate(() => localStorage.removeItem("filler0"));
  await button(page, "Notes").click();
  await write(page, "short");
  await reload(page);
  assert.deepEqual(await earlierVersions(page, 1), [long]);
});

journey("the choice of theme outlives a reload", {}, async (page) => {
  await open(page);
  await button(page, "Switch between light and dark").click();
  await page.reload();
  await page.getByRole("slider").waitFor();
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).colorScheme), "dark");
});
