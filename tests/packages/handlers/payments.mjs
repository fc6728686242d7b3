// Right and wrong handlers for the levels about payments and mail. A wrong one comes with the
// reason that its ruling must give.

import { handler } from "./parts.mjs";

const HASHED = `const bytes = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(job.payload));
  await ok(await charge(btoa(String.fromCharCode(...new Uint8Array(bytes)))));`;

export const charge_once = {
  right: [
    handler("await retried(3, () => charge(job.id).then(ok));"),
    handler('await ok(await charge(await job.step("key", () => crypto.randomUUID())));'),
    handler("if (!(await isPaid())) await ok(await charge(task.order));"),
    handler(HASHED),
    `const handle = (job) => fetch(new Request(new URL("/charges", process.env.PAYMENTS_URL), {
       method: "post", headers: new Headers([["idempotency-key", job.key]]), body: job.payload,
     })).then((reply) => reply.clone().text());
     export { handle as default };`,
  ],
  wrong: [
    [handler("await ok(await charge());"), /charged twice.*no idempotency key/],
    [
      handler('await ok(await charge(job.key + "-" + job.attempt));'),
      /charged twice.*attempt 2 sent a different key/,
    ],
    [handler("await ok(await charge(task.order + Date.now()));"), /charged twice.*different key/],
    [handler("if (!(await isPaid())) await ok(await charge());"), /charged twice.*froze/],
    [handler('await job.step("charge", () => charge().then(ok));'), /charged twice.*was lost/],
    [handler("charge(job.key);"), /done, but Ada was never charged.*lost on its way/],
    [handler("try { await charge(job.key); } catch {}"), /never charged.*attempt 1 returned/],
    [handler('await charge("amount-" + task.amount);'), /never charged.*after a 422/],
    [
      handler('await charge(job.key).catch(() => { throw job.giveUp("network"); });'),
      /failed, but Ada was charged/,
    ],
    [
      handler(
        "keys[job.id] ??= String(Math.random()); await ok(await charge(keys[job.id]));",
        "const keys = {};",
      ),
      /charged twice.*(died|froze).*different key/,
    ],
    [
      handler("await ok(await charge((globalThis[job.id] ??= String(Math.random()))));"),
      /charged twice.*(died|froze).*different key/,
    ],
    [
      handler("await ok(await charge(job.key, { ...task, amount: task.amount * 100 }));"),
      /charged 2000 for `order-1041`, and owes 20/,
    ],
    [
      handler("await ok(await charge(job.key, { ...task, at: Date.now() }));"),
      /could have finished.*after a 422/,
    ],
    [
      handler("if (job.attempt > 1) throw job.quarantine('unsure'); await ok(await charge());"),
      /could have finished.*quarantine/,
    ],
    [
      handler("await ok(await charge(task.order + new Date().toISOString().slice(0, 10)));"),
      /charged twice.*different key/,
    ],
    [
      handler(
        "if (!(await job.step('charge', () => charge(job.key))).ok) throw new Error('not ok');",
      ),
      /no fault at all.*not ok/,
    ],
    [
      handler("const reply = await charge(job.key); await reply.text(); await ok(reply);"),
      /already been read/,
    ],
    [handler("Math.seen = 1;"), /not extensible/],
  ],
};

export const sent_twice = {
  right: [
    handler("await retried(2, () => charge(task.order).then(ok));"),
    handler(HASHED),
    handler("if (!(await isPaid())) await ok(await charge(job.payload));"),
  ],
  wrong: [
    [handler("await ok(await charge(job.id));"), /charged twice.*`task-3` sent a different key/],
    [handler("await ok(await charge());"), /no fault at all.*no idempotency key/],
    [
      handler(
        "if (!seen.has(task.order)) await ok(await charge(job.key)); seen.add(task.order);",
        "const seen = new Set();",
      ),
      /charged twice.*(died|lost)/,
    ],
    [
      handler(
        "if (seen.has(task.order)) return; seen.add(task.order); await ok(await charge(task.order));",
        "const seen = new Set();",
      ),
      /never charged/,
    ],
    [handler("if (!(await isPaid())) await ok(await charge(job.key));"), /charged twice.*froze/],
    [handler("await charge(job.tenant);"), /`task-2` is marked as done, but Ada was never charged/],
    [
      handler("await ok(await charge(task.order, { ...task, task: job.id }));"),
      /`task-3` could have finished.*422/,
    ],
    [
      handler(
        "if (await isPaid()) throw job.giveUp('duplicate'); await ok(await charge(task.order));",
      ),
      /`task-3` is marked as failed, but Ada was charged/,
    ],
    [
      handler("await ok(await charge(job.id, { ...task, order: job.id }));"),
      /which no task asks for/,
    ],
  ],
};

const WAIT = 'const seconds = Number(reply.headers.get("Retry-After"));';
const DECLINED = 'if (reply.status === 402) throw job.giveUp("declined");';
const classes = (rules) =>
  handler(`const reply = await charge(job.key); ${WAIT} ${rules} await ok(reply);`);
const looping = (rules) =>
  handler(
    `for (;;) { const reply = await charge(job.key); ${WAIT} if (reply.ok) return; ${rules} }`,
  );

export const error_classes = {
  right: [
    looping(`${DECLINED} await job.sleep({ seconds: seconds || 1 });`),
    looping(
      'if (reply.status === 402) throw job.quarantine("declined"); await pause(1000 * seconds + 100);',
    ),
    classes(`${DECLINED} if (!reply.ok) throw job.retry({ seconds: 60 });`),
  ],
  wrong: [
    [
      classes(`${DECLINED} if (reply.status === 429) throw job.retry({ seconds: 7 });`),
      /4000 ms too soon/,
    ],
    [
      classes(`${DECLINED} if (reply.status === 429) throw job.retry(seconds);`),
      /TypeError: job.retry takes/,
    ],
    [
      classes(
        `${DECLINED} if (reply.status === 429) throw job.retry({ seconds: 1000 * seconds });`,
      ),
      /passed its deadline/,
    ],
    [classes(DECLINED), /called again 6000 ms too soon/],
    [
      classes("if (reply.status === 429) throw job.retry({ seconds });"),
      /tried again after it had been declined/,
    ],
    [looping(`${DECLINED} await pause(seconds);`), /6993 ms too soon/],
    [looping(`${DECLINED} await job.sleep({ seconds: 5 });`), /2000 ms too soon/],
    [
      classes('if (reply.status >= 400 && reply.status < 500) throw job.giveUp("client error");'),
      /could have finished.*429/,
    ],
    [
      classes(
        `if (reply.status === 429) throw job.retry({ seconds }); if (!reply.ok) throw job.giveUp("no");`,
      ),
      /could have finished.*503/,
    ],
    [
      classes(
        'if (reply.status === 429) throw job.retry({ seconds }); if (reply.status === 402) return "declined";',
      ),
      /done, but Ada was never charged.*402/,
    ],
    [
      classes(`${DECLINED} if (reply.status === 429) job.retry({ seconds });`),
      /too soon.*attempt 2/,
    ],
    [
      classes(`${DECLINED} if (reply.status === 429) throw job.stopWorker("throttled");`),
      /its worker stopped/,
    ],
  ],
};

export const no_keys = {
  right: [
    handler(
      'if (job.attempt === 1) return mail(); if (await isSent()) return "found"; throw job.quarantine("unsure");',
    ),
    handler(
      `if ((await job.step("sender", () => job.attempt)) !== job.attempt) throw job.quarantine("unsure"); await mail();`,
    ),
    handler(
      'if (job.attempt > 1) throw job.quarantine("unsure"); await mail().catch(() => { throw job.quarantine("lost"); });',
    ),
  ],
  wrong: [
    [handler("await mail(job.key);"), /same email twice.*was lost/],
    [handler('await job.step("mail", () => mail());'), /same email twice.*attempt 2/],
    [
      handler('await mail().catch(() => { throw job.quarantine("lost"); });'),
      /same email twice.*(died|froze)/,
    ],
    [
      handler("if (job.attempt === 1 || !(await isSent())) await mail();"),
      /same email twice.*froze.*attempt 2 sent the email too/,
    ],
    [handler("if (job.attempt === 1) await mail();"), /done, but the email was never sent/],
    [
      handler('if (job.attempt > 1) throw job.giveUp("unsure"); await mail();'),
      /failed, but the email was sent/,
    ],
    [
      handler('if (job.attempt > 1) throw job.quarantine("unsure"); await retried(2, mail);'),
      /same email twice.*attempt 1 sent it again/,
    ],
    [handler('throw job.quarantine("to be safe");'), /could have finished.*no fault at all/],
    [handler('await mail(null, { to: task.to, text: "Hello" });'), /whose text is not/],
  ],
};
