// The page's offer after a win. Its very handler and commands run, with the installed tarball and
// the `spillgate` on the PATH, against services on loopback.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { promisify } from "node:util";
import { build } from "esbuild";
import {
  askForAllHints,
  audit,
  button,
  downloaded,
  journey,
  load,
  see,
} from "../browser/support.mjs";
import { checkout, npmProjectWith, run, tarball } from "./outside.mjs";

const project = npmProjectWith(tarball);
const OFFER = "Run it for real";
const COST = 3;
const permissions = ["clipboard-read", "clipboard-write"];

const folder = join(checkout, "src/course/levels");
const levels = readdirSync(folder).map((file) => ({
  name: file.match(/-(\w+)/)[1],
  start: readFileSync(join(folder, file), "utf8").match(/## Start\s+```\n(.*?)```/s)[1],
}));

const answer = (prompt) => `An answer to ${prompt}`;
const charges = ["order-1041", "order-1042"].map((order) => `/charges ${order} 20`);
const QUESTIONS = ["Why is the sea salty?", "What causes the tides?", "How deep is the ocean?"];
const asked = (count) => QUESTIONS.slice(0, count).map((prompt) => `/complete ${prompt}`);
const DRAFT = "Write a post about tide tables";

/** What each level's tasks must cause at the services. */
const WORK = {
  charge_once: charges,
  sent_twice: charges,
  error_classes: charges,
  no_keys: [
    "/messages ada@example.com Thank you, Ada",
    "/messages grace@example.com Thank you, Grace",
  ],
  resume: [`/complete ${DRAFT}`, `/posts ${answer(DRAFT)}`],
  deadline: asked(1),
  cancel: asked(3),
  budget: asked(3),
  agent: [...asked(2), `/posts ${QUESTIONS.slice(0, 2).map(answer).join("\n")}`],
};

/** Starts services that honour keys, and lose the first reply to a request that has one. */
async function startServices() {
  const [work, keys] = [[], new Set()];
  const server = createServer(async (request, response) => {
    const { max_tokens: _, ...body } = await json(request);
    const key = request.headers["idempotency-key"];
    if (!keys.has(key)) work.push([request.url, ...Object.values(body)].join(" "));
    if (key && keys.size < keys.add(key).size && keys.size === 1) request.socket.destroy();
    else response.end(JSON.stringify({ text: answer(body.prompt), cost: COST }));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return { work, url: `http://127.0.0.1:${server.address().port}` };
}

async function copied(page, name) {
  await button(page, name).click();
  await see(page, `.copy-buttons:has(:text-is("${name}"))`, "Copied");
  return page.evaluate(() => navigator.clipboard.readText());
}

for (const { name, start } of levels) {
  journey(
    `${name}: the offered handler and commands do the work`,
    { permissions },
    async (page) => {
      await load(page, `#handler=${name}`);
      await askForAllHints(page);
      await button(page, "Show an answer").click();
      // The last level has over a thousand runs to judge.
      await button(page, OFFER).waitFor({ timeout: 90_000 });
      await button(page, OFFER).click();
      const handler = String(await downloaded(page, "Download"));
      assert.equal(await copied(page, "Copy handler"), handler);
      const commands = await copied(page, "Copy commands");
      const words = await page.getByRole("dialog").locator("p").allTextContents();

      const { work, url } = await startServices();
      const variables = words.join().match(/\w+_URL/g);
      const env = { ...process.env, ...Object.fromEntries(variables.map((it) => [it, url])) };
      const cwd = mkdtempSync(join(project, "case-"));
      writeFileSync(join(cwd, words.join().match(/\w+\.mjs/)[0]), handler);
      await promisify(execFile)("sh", ["-e", "-c", commands], { cwd, env });
      assert.deepEqual(work.toSorted(), WORK[name].toSorted());

      const ask = (op) => JSON.parse(run(cwd, "spillgate", op, `${name}.sqlite`, "--json"));
      assert.deepEqual(
        ask("list").tasks.map(({ id, tenant, state }) => [id, tenant, state]),
        [...start.matchAll(/admit (\S+) .* tenant=(\S+)/g)].map(([, id, who]) => [id, who, "done"]),
      );
      const { lease, policy } = ask("configure").settings;
      const real = { lease, ...policy };
      for (const [, rule, value = "true"] of start.split("\n")[0].matchAll(/ (\w+)(?:=(\S+))?/g))
        if (!/payload|bytes|slots/.test(rule)) assert.equal(String(real[rule]), value, rule);
      const calls = work.filter((line) => line.startsWith("/complete")).length;
      assert.deepEqual(
        ask("stats").accounts.map(({ account, limit, spent }) => [account, limit, spent]),
        [...start.matchAll(/fund (\S+) (\d+)/g)].map(([, it, limit]) => [it, +limit, calls * COST]),
      );
    },
  );
}

journey("the offer is for the learner's own code, as it was judged", {}, async (page) => {
  await load(page, "#handler=charge_once");
  const editor = page.getByRole("textbox", { name: "Your handler" });
  const judge = async (verdict) => {
    await button(page, "Try to break it").click();
    await see(page, "[aria-busy=false] .ruling", verdict);
  };
  await judge("Unsafe");
  assert.equal(await button(page, OFFER).count(), 0);

  const mended = (await editor.inputValue()).replace("crypto.randomUUID()", "job.key");
  const own = `// <b>Mine</b>\n${mended}`;
  await editor.fill(own);
  await judge("Right");
  await button(page, OFFER).click();
  await see(page, "dialog pre", "// <b>Mine</b>");
  await see(page, "dialog", "spillgate judge charge_once -- ");
  assert.equal(String(await downloaded(page, "Download")), own);
  await audit(page);
  await button(page, "Close").click();

  await button(page, "Share").click();
  const link = await page.getByRole("textbox", { name: "The link" }).inputValue();
  await button(page, "Close").click();
  await editor.fill(`${own}// An edit`);
  await button(page, OFFER).waitFor({ state: "detached" });

  await page.goto("about:blank");
  await page.goto(link);
  await see(page, ".goal", "This code comes from a link");
  await judge("Right");
  assert.equal(await button(page, OFFER).count(), 0);
});

test("a payload reaches the queue as it is, whatever a shell would make of it", async () => {
  const outfile = join(project, "start-script.mjs");
  const entryPoints = [join(checkout, "www/src/screens/level/start-script.ts")];
  await build({ entryPoints, outfile, bundle: true, format: "esm" });
  const { commandsOf } = await import(outfile);
  const payloads = ['it\'s $HOME `id` \\ "x"\n*', "-x"];
  const admits = payloads.map((text, id) => `shop: admit t${id} ${JSON.stringify(text)}`);
  const commands = commandsOf({ name: "odd", start: ["queue lease=1500", ...admits].join("\n") });
  run(project, "sh", "-e", "-c", commands.replace(/^spillgate work .*/m, ""));
  const ask = (...args) => JSON.parse(run(project, "spillgate", ...args, "odd.sqlite", "--json"));
  for (const [id, text] of payloads.entries()) {
    const { tenant, payload } = ask("inspect", "--id", `t${id}`);
    assert.deepEqual([tenant, payload], ["shop", text]);
  }
  assert.equal(ask("configure").settings.lease, 1500);
});
