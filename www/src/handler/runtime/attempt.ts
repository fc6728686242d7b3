// Runs one attempt in a virtual process, and tells the judge how it ended.

import type { JobFacts } from "#engine";
import type { Job } from "../job.ts";
import {
  type Ending,
  endingOf,
  type Host,
  jobOf,
  MOST_MESSAGE_CHARACTERS,
  resultOf,
} from "./job.ts";
import { lineOf, type Process } from "./process.ts";

export async function runAttempt(process: Process, facts: JobFacts): Promise<void> {
  let [ending, line]: [Ending | undefined, number | null] = [undefined, null];
  process.controller = new AbortController();
  const host: Host = {
    signal: process.controller.signal,
    get isOver() {
      return ending !== undefined;
    },
    millisecondsLeft: () => (facts.limit ?? Number.POSITIVE_INFINITY) - process.now,
    sleep: (timer) => process.await({ timer }, host.signal),
    ask: (want, origin) => process.await(want, null, lineOf(origin)),
  };
  try {
    const value = await (process.handle as (job: Job) => unknown)(jobOf(facts, facts.steps, host));
    // A longer result is over every level's limit too, so the rest of it need not be sent.
    ending = { end: { done: resultOf(value).slice(0, MOST_MESSAGE_CHARACTERS) } };
  } catch (thrown) {
    [ending, line] = [endingOf(thrown), lineOf(thrown)];
  }
  process.ask(ending, undefined, line);
}
