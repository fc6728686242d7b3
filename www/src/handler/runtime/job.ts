// The `job` that a handler receives, under the judge and under a real worker. It only passes calls
// on: the host decides what they mean.

import type { HandlerEnding, JobFacts, Want } from "#engine";
import type { Job } from "../job.ts";

export const MOST_MESSAGE_CHARACTERS = 2000;
export const ALREADY_ENDED = "this attempt has already ended";

type Wants<Name extends string> = Name extends unknown
  ? Extract<Want, Record<Name, unknown>>
  : never;
export type JobWant = Wants<"save" | "spend" | "bill">;
export type Ending = Wants<"end" | "end_refused">;

export interface JobAnswer {
  ask: number;
  /** Why the ask was refused. It is missing if the ask was granted. */
  message?: string;
}

/** What runs one attempt. */
export interface Host {
  readonly signal: AbortSignal;
  readonly isOver: boolean;
  millisecondsLeft(): number;
  sleep(milliseconds: number): Promise<unknown>;
  /** The stack trace of `origin` shows where the handler asked. */
  ask(want: JobWant, origin: Error): Promise<JobAnswer>;
}

/** The errors that end an attempt in their own way if the handler lets them through. */
const endings = new WeakMap<object, Ending>();

function end(message: string, how: HandlerEnding): Error {
  const error = new Error(message);
  endings.set(error, { end: how });
  return error;
}

export function toMilliseconds(value: unknown, unit = 1): number {
  return Math.min(Math.max(Math.ceil(Number(value) * unit) || 0, 0), 2 ** 40);
}

/** Describes an exception, with the one that it wraps. */
export function describe(thrown: unknown): string {
  const own = (error: unknown) =>
    error instanceof Error ? `${error.name}: ${error.message}` : `${JSON.stringify(error)}`;
  const wrapped = thrown instanceof AggregateError ? thrown.errors[0] : Object(thrown).cause;
  const text = wrapped === undefined ? own(thrown) : `${own(thrown)}, which wraps ${own(wrapped)}`;
  return text.slice(0, MOST_MESSAGE_CHARACTERS);
}

function costOf(amounts: unknown, what: string): Record<string, number> {
  const entries =
    typeof amounts === "object" && amounts !== null ? Object.entries(amounts) : undefined;
  if (entries?.every(([, amount]) => Number.isSafeInteger(amount) && amount >= 0))
    return Object.fromEntries(entries);
  throw new TypeError(`${what} takes whole amounts, such as { cents: 5 }`);
}

const text = (reason: unknown) => String(reason ?? "").slice(0, MOST_MESSAGE_CHARACTERS);

export function jobOf(
  { id, tenant, payload, attempt, key }: Omit<JobFacts, "steps" | "limit">,
  steps: JobFacts["steps"],
  host: Host,
): Job {
  return {
    id,
    tenant,
    payload,
    attempt,
    key,
    get signal() {
      return host.signal;
    },
    secondsLeft: () => Math.max(0, host.millisecondsLeft()) / 1000,
    retry(wait = {}) {
      if (typeof wait !== "object" || Object.keys(wait).some((name) => name !== "seconds"))
        throw new TypeError("job.retry takes { seconds }");
      return end("retry", {
        retry: wait.seconds === undefined ? null : toMilliseconds(wait.seconds, 1000),
      });
    },
    giveUp: (reason) => end(text(reason), { give_up: text(reason) }),
    quarantine: (reason) => end(text(reason), { quarantine: text(reason) }),
    stopWorker: (reason) => end(text(reason), { stop_worker: text(reason) }),

    async sleep({ seconds }) {
      if (seconds === undefined) throw new TypeError("job.sleep takes { seconds }");
      await host.sleep(toMilliseconds(seconds, 1000));
    },

    async step(name, work) {
      const failure = new Error(ALREADY_ENDED);
      let json = steps.find(([saved]) => saved === String(name))?.[1];
      if (json === undefined) {
        json = JSON.stringify(await work()) ?? "null";
        if (host.isOver) throw failure;
        const answer = await host.ask({ save: [String(name), json] }, failure);
        if ("message" in answer) throw Object.assign(failure, { message: answer.message });
      }
      return JSON.parse(json);
    },

    async spend(estimate, work) {
      const failure = new Error(ALREADY_ENDED);
      if (host.isOver) throw failure;
      const answer = await host.ask({ spend: costOf(estimate, "job.spend") }, failure);
      if ("message" in answer) {
        endings.set(failure, { end_refused: answer.ask });
        throw Object.assign(failure, { message: answer.message });
      }
      let [given, bill]: (Record<string, number> | undefined)[] = [];
      try {
        const value = await work((cost) => {
          given = costOf(cost, "bill");
        });
        bill = given;
        return value;
      } finally {
        await host.ask({ bill: [answer.ask, bill ?? null] }, failure);
      }
    },
  };
}

/** The result of a handler that returned `value`. It throws if JSON cannot hold the value. */
export function resultOf(value: unknown): string {
  return typeof value === "string" ? value : (JSON.stringify(value) ?? "null");
}

export function endingOf(thrown: unknown): Ending {
  return endings.get(Object(thrown)) ?? { end: { threw: describe(thrown) } };
}
