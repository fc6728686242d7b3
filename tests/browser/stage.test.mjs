// What the stage makes of harm, of lost replies, and of the whole state diagram.

import assert from "node:assert/strict";
import { atStep, button, journey, open, see } from "./support.mjs";

async function play(page, script) {
  await open(page, "#design=real");
  await page.getByRole("textbox", { name: "Script" }).fill(script);
}

journey("a double charge is the headline, and no all-clear stands beside it", {}, async (page) => {
  await play(
    page,
    `service bank verb=charged
shop: admit order-1 $20
A: claim
A: send key=fresh
@5 B: claim
B: send key=fresh
B: resolve`,
  );
  await atStep(page, 6);
  await see(page, ".headline", /order-1 was charged twice at bank.*different idempotency keys/);
  assert.equal(await page.locator(".receipt.repeated").count(), 2);
  assert.doesNotMatch(await page.locator("main").innerText(), /invariant holds/i);
  await page.getByRole("slider").fill("4");
  await see(page, ".invariants", "Every invariant holds");
  assert.equal(await page.locator(".headline").count(), 0);
});

journey("a lost reply looks lost, wherever it is shown", {}, async (page) => {
  await play(page, "shop: admit a x\nA: claim\nA: send lose_reply");
  await see(page, ".fallen", "lost");
  await see(page, ".actor.acting", "No reply");
  await see(page, ".receipt", "reply lost");
  await see(page, ".column.current .ending.refused", "reply lost");
  assert.equal(await page.locator(".actor.acting .good, .wire.good").count(), 0);
});

journey("the stage can show every state and every transition of the contract", {}, async (page) => {
  await open(page, "#lesson=one_email");
  await page.locator(".place.done").waitFor();
  assert.equal(await page.locator(".place:visible").count(), 3);
  await button(page, "All transitions").click();
  await page.locator(".edge-name", { hasText: "redrive" }).first().waitFor();
  const edges = await page
    .locator(".edge")
    .evaluateAll((all) => all.map((one) => one.dataset.edge));
  const states = new Set(edges.flatMap((edge) => edge.split(">")).filter((end) => end !== "null"));
  assert.deepEqual([edges.length, states.size], [22, 8]);
  for (const state of states) await page.locator(`.place.${state}`).waitFor();
});
