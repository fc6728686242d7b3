// Runs the processes of a handler for the judge. This is the only code that shares a realm with the
// learner's own, inside a worker that can be ended at any time.

import type { Delivery, Input } from "#engine";
import { runAttempt } from "./attempt.ts";
import { installGlobals, sealBuiltIns } from "./globals.ts";
import { describe } from "./job.ts";
import { lineOf, Process, SOURCE_NAME } from "./process.ts";

/** The host answers a batch with one message for each delivery: the JSON of its asks. */
export interface Batch {
  source: string;
  /** Whether all earlier processes are over. */
  forget: boolean;
  deliveries: Delivery[];
}

export interface Platform {
  send(asks: string): void;
  /** Resolves in a later task, when every promise that can settle by itself has settled. */
  nextTask(): Promise<unknown>;
  /** Finds the line of a syntax error, which its stack trace does not have. */
  lineOfSyntaxError(error: SyntaxError, source: string): number | null;
}

/** Prepares this realm for handlers, and returns the function that runs a batch. */
export function serve(platform: Platform): (batch: Batch) => Promise<void> {
  const processes = new Map<number, Process>();
  let running = new Process();
  let tracked: Promise<unknown>[] = [];
  installGlobals(
    () => running,
    (work) => tracked.push(work),
  );
  sealBuiltIns();
  const builtIns = new Set(Reflect.ownKeys(globalThis));

  /** Gives the realm to a process. Each has its own global variables. */
  function switchTo(next: Process): void {
    for (const name of Reflect.ownKeys(globalThis).filter((name) => !builtIns.has(name))) {
      running.globals.set(
        name,
        Reflect.getOwnPropertyDescriptor(globalThis, name) as PropertyDescriptor,
      );
      Reflect.deleteProperty(globalThis, name);
    }
    for (const [name, descriptor] of next.globals)
      Reflect.defineProperty(globalThis, name, descriptor);
    next.globals.clear();
    running = next;
  }

  /** Loads the source as a new module, so that nothing is left of an earlier process. */
  async function boot(number: number, source: string): Promise<void> {
    const broken = (cause: string, line: number | null) =>
      running.ask({ broken: cause }, undefined, line);
    // Node could import its own modules, with real time and chance, and would then rule otherwise.
    const imports = source.split("\n").findIndex((line) => /^import[\s{*"']/.test(line));
    if (imports >= 0) return void broken("A handler cannot import anything here.", imports + 1);
    const text = `${source}\n//# sourceURL=${SOURCE_NAME}`;
    try {
      running.handle = (
        await import(`data:text/javascript,${encodeURIComponent(text.toWellFormed())}#${number}`)
      ).default;
      if (typeof running.handle !== "function")
        broken(
          "Your code must export its handler, as in `export default async function handle(job) {}`.",
          null,
        );
    } catch (error) {
      const line =
        lineOf(error) ??
        (error instanceof SyntaxError ? platform.lineOfSyntaxError(error, source) : null);
      broken(`Your code does not load: ${describe(error)}.`, line);
    }
  }

  async function feed({ now, event }: Input, number: number, source: string): Promise<void> {
    running.now = now;
    running.asks = [];
    if ("seed" in event) running.reseed(event.seed);
    try {
      if (event.kind === "boot") await boot(number, source);
      else if (event.kind === "start") runAttempt(running, event.job).catch(() => {});
      else if (event.kind === "signal")
        running.controller.abort(
          new DOMException(event.reason, event.timed_out ? "TimeoutError" : "AbortError"),
        );
      else running.answer(event);
    } catch (error) {
      const cause = `A timer's function threw \`${describe(error)}\`, which would end a real process.`;
      running.asks.push({ id: 0, line: lineOf(error), want: { broken: cause } });
    }
    await platform.nextTask();
    while (tracked.length > 0) {
      const work = tracked;
      tracked = [];
      await Promise.allSettled(work);
      await platform.nextTask();
    }
  }

  return async ({ source, forget, deliveries }) => {
    if (forget) processes.clear();
    for (const { process: number, inputs } of deliveries) {
      const process = processes.get(number) ?? new Process();
      processes.set(number, process);
      switchTo(process);
      for (const input of inputs) await feed(input, number, source);
      // Half of a surrogate pair is not text that the engine can read.
      platform.send(
        JSON.stringify(process.asks, (_, value) =>
          typeof value === "string" ? value.toWellFormed() : value,
        ),
      );
    }
  };
}
