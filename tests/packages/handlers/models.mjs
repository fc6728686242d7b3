// Right and wrong handlers for the levels about a language model. A wrong one comes with the reason
// that its ruling must give.

import { handler } from "./parts.mjs";

const DRAFT = 'const text = await job.step("draft", () => ask(task.topic));';

export const resume = {
  right: [
    handler(
      `${DRAFT} await publish(await job.step("longer", () => ask("Expand: " + text)), job.key);`,
    ),
    handler(`${DRAFT} await job.step("post", () => publish(text, job.id));`),
    handler(`${DRAFT} await retried(3, () => publish("# Tides\\n" + text, text));`),
    handler(`const [text, key] = await Promise.all([job.step("draft", () => retried(2, () => ask(task.topic))), job.step("key", () => crypto.randomUUID())]);
      await publish(text, key);`),
  ],
  wrong: [
    [handler("await publish(await ask(task.topic), job.key);"), /paid again/],
    [handler(`${DRAFT} await publish(text);`), /published twice.*no idempotency key/],
    [
      handler(`${DRAFT} await publish(text, crypto.randomUUID());`),
      /published twice.*different key/,
    ],
    [
      handler(
        'const fresh = await ask(task.topic); await publish(await job.step("draft", () => fresh), job.key);',
      ),
      /paid again.*was lost/,
    ],
    [
      handler('await job.step("all", async () => publish(await ask(task.topic), job.key));'),
      /paid again/,
    ],
    [
      handler("draft ??= await ask(task.topic); await publish(draft, job.key);", "let draft;"),
      /paid again.*(died|froze)/,
    ],
    [
      handler(
        'await publish(await job.step("draft-" + job.attempt, () => ask(task.topic)), job.key);',
      ),
      /paid again.*attempt 2/,
    ],
    [
      handler(
        'const text = job.step("draft", () => ask(task.topic)); await publish(String(text), job.key);',
      ),
      /no text of the model/,
    ],
    [
      handler('await publish(await job.step("draft", () => ask("cats")), job.key);'),
      /no text of the model about “tide tables”/,
    ],
    [handler(`${DRAFT} await publish(text, job.key).catch(() => {});`), /never published/],
    [
      handler(`${DRAFT} await publish(text + new Date().toISOString(), job.key);`),
      /could have finished.*422/,
    ],
  ],
};

const ONCE = "ask(task.questions[0], job.signal)";

export const deadline = {
  right: [
    handler(`return ${ONCE};`),
    handler(
      `return retried(4, () => { job.signal.throwIfAborted(); return job.spend({}, () => ${ONCE}); });`,
    ),
    handler(
      "return { answer: await ask(task.questions[0], AbortSignal.timeout(500 * job.secondsLeft())) };",
    ),
  ],
  wrong: [
    [handler(`return retried(2, () => ${ONCE});`), /made 7 requests.*went down/],
    [handler(`return job.spend({}, () => retried(3, () => ${ONCE}));`), /made 7 requests/],
    [
      handler(`return retried(4, () => job.spend({}, () => ${ONCE}));`),
      /happened again.*all 6 calls are used up/,
    ],
    [handler("return ask(task.questions[0]);"), /did not end after the signal.*timed out/],
    [handler(`return Promise.any([${ONCE}, ${ONCE}]);`), /made 7 requests/],
    [
      handler("return retried(2, () => ask(task.questions[0], AbortSignal.timeout(8500)));"),
      /after the signal/,
    ],
    [handler(`return ${ONCE}.catch(() => "no answer");`), /result has no text of the model/],
    [
      handler(`return ${ONCE}.catch((error) => { throw job.giveUp(error.message); });`),
      /could have finished, but it was marked as failed/,
    ],
    [
      handler(`return ${ONCE}.catch(() => { throw job.retry({ seconds: 60 }); });`),
      /passed its deadline/,
    ],
    [
      handler(`if (job.attempt > 1) throw job.quarantine("again"); return ${ONCE};`),
      /could have finished.*quarantine/,
    ],
    [handler(`await job.sleep({ seconds: 9 }); return ${ONCE};`), /no fault at all.*TimeoutError/],
  ],
};

const each = (call) =>
  `const answers = []; for (const one of task.questions) { ${call} } return answers;`;

export const cancel = {
  right: [
    handler('return ask(task.questions.join(" "), job.signal);'),
    handler("return Promise.all(task.questions.map((one) => ask(one, job.signal)));"),
    handler(
      each("job.signal.throwIfAborted(); answers.push(await ask(one, AbortSignal.timeout(2000)));"),
    ),
    handler(
      each("answers.push(await job.step(one, () => retried(2, () => ask(one, job.signal))));"),
    ),
  ],
  wrong: [
    [handler(each("answers.push(await ask(one));")), /did not end after the signal/],
    [
      handler(`job.signal.throwIfAborted(); ${each("answers.push(await ask(one));")}`),
      /after the signal/,
    ],
    [
      handler(each("answers.push(await ask(one, job.signal).catch(() => ask(one)));")),
      /after the signal.*timed out/,
    ],
    [
      handler(each("job.signal.throwIfAborted(); await pause(100); answers.push(await ask(one));")),
      /after the signal.*while your code was waiting/,
    ],
    [
      handler(
        `const own = new AbortController(); job.signal.addEventListener("cancel", () => own.abort()); ${each("answers.push(await ask(one, own.signal));")}`,
      ),
      /after the signal/,
    ],
    [
      handler(
        `try { ${each("answers.push(await ask(one, job.signal));")} } finally { await ask("bye").catch(() => {}); }`,
      ),
      /after the signal/,
    ],
    [
      handler(each('answers.push(await ask(one, job.signal).catch(() => ""));')),
      /result has no text/,
    ],
    [
      handler(
        "const answers = []; task.questions.forEach(async (one) => answers.push(await ask(one, job.signal))); return answers;",
      ),
      /no fault at all.*returned/,
    ],
    [
      handler("return Promise.all(task.questions.map((one) => ask(one)));"),
      /was killed.*still waiting/,
    ],
    [
      handler("return ask(task.questions[0], job.signal);"),
      /no text of the model about “What causes the tides\?”/,
    ],
  ],
};

const all = (call) => `return Promise.all(task.questions.map(async (one) => ${call}));`;

export const budget = {
  right: [
    handler(each("answers.push(await job.step(one, () => paid(one, 4, 400)));")),
    handler(
      `return job.spend({ cents: 15 }, () => { ${all("(await complete(one, 500)).text")} });`,
    ),
    handler(all("retried(2, () => paid(one, 4, 400))")),
  ],
  wrong: [
    [handler(all("(await complete(one, 400)).text")), /queue has counted only 0/],
    [handler(all("paid(one, 4, 500)")), /queue has counted only/],
    [handler(all("paid(one, 5, null)")), /the budget is 16/],
    [
      handler(
        each(
          "const { text, cost } = await complete(one, 400); await job.spend({ cents: cost }, () => {}); answers.push(text);",
        ),
      ),
      /queue has counted only 0/,
    ],
    [
      handler(each("answers.push(await paid(one, 5, 500, () => 0));")),
      /billed 9 cents, and the queue has counted only 5/,
    ],
    [
      handler(
        each(
          "answers.push(await job.spend({ cents: 4 }, async () => (await retried(2, () => complete(one, 400))).text));",
        ),
      ),
      /queue has counted.*was lost/,
    ],
    [
      handler(
        each(
          `answers.push(await retried(2, async () => (await job.spend({ cents: 4 }, (bill) => complete(one, 400).catch(() => bill({ cents: 0 })))).text));`,
        ),
      ),
      /queue has counted.*was lost/,
    ],
    [handler(all("paid(one, 20, 2000)")), /waiting for money.*20 cents are not available/],
    [handler(all("paid(one, job.attempt > 1 ? 16 : 5)")), /waiting for money.*16 cents/],
    [
      handler(
        all("job.spend({ cents: 5 }, async (bill) => bill((await complete(one, 400)).cost))"),
      ),
      /Before that, attempt 1 threw `TypeError: bill takes/,
    ],
    [
      handler(all("paid(one).catch((cause) => { throw new Error('failed', { cause }); })")),
      /which wraps Error: job.spend was refused/,
    ],
    [handler(all("paid(one, 1, 100)")), /result has no text/],
  ],
};

/** Each part of the agent can be swapped for a wrong one. */
function research(parts = {}) {
  const {
    signal = "job.signal",
    key = "job.key",
    cap = 500,
    wait = "throw job.retry({ seconds })",
  } = parts;
  const {
    saved = "job.step(one, () => answer(one))",
    text = 'answers.join(" ")',
    spend = "job.spend({ cents: 5 }, work)",
  } = parts;
  const { gather = `await Promise.all(task.questions.map((one) => ${saved}))`, after = "" } = parts;
  return handler(`
    async function call(url, body, key) {
      for (;;) {
        const reply = await post(url, body, key, ${signal});
        if (reply.status !== 429) return ok(reply);
        const seconds = Number(reply.headers.get("Retry-After"));
        ${wait};
      }
    }
    function answer(prompt) {
      const work = async () => (await call(MODEL_URL + "/complete", { prompt, max_tokens: ${cap} })).text;
      return ${spend};
    }
    const answers = ${gather};
    await call(BLOG_URL + "/posts", { text: ${text} }, ${key})${after};`);
}

const IN_TURN =
  "[await job.step('a', () => answer(task.questions[0])), await job.step('b', () => answer(task.questions[1]))]";

export const agent = {
  right: [
    research({ gather: IN_TURN }),
    research({ gather: IN_TURN, wait: "await job.sleep({ seconds })", key: "job.id" }),
    research({
      gather:
        "await job.step('all', async () => [await answer(task.questions[0]), await answer(task.questions[1])])",
    }),
  ],
  wrong: [
    [research({ saved: "answer(one)" }), /paid again/],
    [research({ key: "null" }), /published twice/],
    [research({ signal: "null" }), /after the signal/],
    [research({ cap: 2000 }), /queue has counted only 10/],
    [research({ spend: "work()" }), /queue has counted only 0/],
    [research({ wait: "await job.sleep({ seconds: 1 })" }), /too soon/],
    [research({ text: "answers[0]" }), /no text of the model about “What causes the tides\?”/],
    [research({ after: ".catch(() => {})" }), /never published/],
    [
      research({
        gather:
          "[]; await Promise.all(task.questions.map(async (one) => answers.push(await job.step(one, () => answer(one)))))",
      }),
      /could have finished.*reverse order.*422/,
    ],
  ],
};
