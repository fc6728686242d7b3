// One attempt under a real worker. Parallel branches of a handler can outlive it, and the protocol
// allows no message after the end, so this file decides what becomes of them.

import type { Cost } from "#engine";
import type { Job } from "../../src/handler/job.ts";
import {
  ALREADY_ENDED,
  type Ending,
  endingOf,
  type Host,
  type JobAnswer,
  type JobWant,
  jobOf,
  resultOf,
} from "../../src/handler/runtime/job.ts";
import type { Ask, Link, Stop, Task } from "./link.ts";
import { flushPrints, hasUnsentPrints } from "./prints.ts";

/** After a throw, how long the other branches get to finish the steps and spends that they began. */
const BRANCH_MILLISECONDS = 30_000;

export class Attempt implements Host {
  /** Whether the handler's branches may no longer send anything. */
  isOver = false;
  /** Whether the handler has returned or thrown. Its branches may then begin nothing new. */
  #isEnding = false;
  readonly #link: Link;
  readonly #task: Task;
  readonly #limit: number;
  #controller: AbortController | undefined;
  #stopReason: DOMException | undefined;
  /** The number of steps and spends under way. */
  #branches = 0;
  /** The number of spends that wait for the worker's answer. */
  #reserving = 0;
  /** The asks of the spends that were granted and are not billed yet. */
  #unbilled: number[] = [];
  /** The function that rejects each sleep, by its ask. */
  #sleeps: Map<number, (reason: Error) => void> | undefined;
  #onChange: (() => void) | undefined;

  constructor(link: Link, task: Task) {
    this.#link = link;
    this.#task = task;
    this.#limit = performance.now() + (task.ms_left ?? Number.POSITIVE_INFINITY);
  }

  async run(handle: (job: Job) => unknown): Promise<void> {
    let ending: Ending;
    let hasThrown = false;
    try {
      ending = { end: { done: resultOf(await handle(this.#job())) } };
    } catch (thrown) {
      hasThrown = true;
      ending = endingOf(thrown);
      if ("end" in ending && "threw" in ending.end && thrown !== this.#stopReason)
        console.error(thrown);
    }
    this.#isEnding = true;
    if (this.#sleeps?.size) this.#interruptSleeps(new Error(ALREADY_ENDED));
    // The other branches' calls are paid for already, so their bills and results are worth a wait.
    if (hasThrown && this.#branches > 0) await this.#waitForBranches();
    this.isOver = true;
    if (this.#branches > 0) await this.#closeSpends();
    // The worker keeps what was printed with the attempt that ends next.
    if (hasUnsentPrints()) await flushPrints();
    this.#link.send(
      "end" in ending
        ? { type: "end", ending: ending.end }
        : { type: "end_refused", spend: ending.end_refused },
    );
  }

  stop({ reason, timed_out }: Stop): void {
    this.#stopReason = new DOMException(reason, timed_out ? "TimeoutError" : "AbortError");
    this.#controller?.abort(this.#stopReason);
    this.#interruptSleeps(this.#stopReason);
    this.#onChange?.();
  }

  /** It is made on first use, because it costs more than all the rest of a small task. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#stopReason) this.#controller.abort(this.#stopReason);
    return this.#controller.signal;
  }

  millisecondsLeft(): number {
    return this.#limit - performance.now();
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.#stopReason) throw this.#stopReason;
      if (this.#isEnding) throw new Error(ALREADY_ENDED);
      const ask = this.#link.ask({ type: "sleep", ms }, () => {
        this.#sleeps?.delete(ask);
        resolve();
      });
      this.#sleeps ??= new Map();
      this.#sleeps.set(ask, reject);
    });
  }

  async ask(want: JobWant): Promise<JobAnswer> {
    if (this.isOver) throw new Error(ALREADY_ENDED);
    if ("spend" in want) return this.#reserve(want.spend);
    if ("bill" in want) return this.#bill(...want.bill);
    const [step, value] = want.save;
    return this.#send({ type: "save", step, value });
  }

  #job(): Job {
    const job = jobOf(this.#task, Object.entries(this.#task.steps), this);
    const { step, spend } = job;
    job.step = (name, work) => this.#branch(() => step(name, work));
    job.spend = (estimate, work) => this.#branch(() => spend(estimate, work));
    return job;
  }

  async #branch<T>(work: () => Promise<T>): Promise<T> {
    if (this.#isEnding) throw new Error(ALREADY_ENDED);
    this.#branches++;
    try {
      return await work();
    } finally {
      this.#branches--;
      this.#onChange?.();
    }
  }

  #send(message: Ask): Promise<JobAnswer> {
    return new Promise((resolve) => this.#link.ask(message, resolve));
  }

  async #reserve(estimate: Cost): Promise<JobAnswer> {
    this.#reserving++;
    const answer = await this.#send({ type: "spend", estimate });
    this.#reserving--;
    const isGranted = !("message" in answer);
    if (!this.isOver) {
      if (isGranted) this.#unbilled.push(answer.ask);
      return answer;
    }
    // The call will never be made, so it costs nothing.
    const nothing = Object.fromEntries(Object.keys(estimate).map((account) => [account, 0]));
    if (isGranted) this.#bill(answer.ask, nothing);
    this.#onChange?.();
    throw new Error(ALREADY_ENDED);
  }

  #bill(spend: number, cost: Cost | null): Promise<JobAnswer> {
    this.#unbilled = this.#unbilled.filter((other) => other !== spend);
    return this.#send({ type: "bill", spend, cost });
  }

  #interruptSleeps(reason: Error): void {
    for (const [ask, reject] of this.#sleeps ?? []) {
      this.#link.forget(ask);
      reject(reason);
    }
    this.#sleeps = undefined;
  }

  async #waitForBranches(): Promise<void> {
    let isLate = false;
    const timer = setTimeout(() => {
      isLate = true;
      this.#onChange?.();
    }, BRANCH_MILLISECONDS);
    await this.#until(() => this.#branches === 0 || this.#stopReason !== undefined || isLate);
    clearTimeout(timer);
  }

  /** Bills the spends that are left behind. Their costs are unknown, so their estimates stand. */
  async #closeSpends(): Promise<void> {
    for (const spend of this.#unbilled) this.#bill(spend, null);
    await this.#until(() => this.#reserving === 0);
  }

  async #until(holds: () => boolean): Promise<void> {
    while (!holds())
      await new Promise<void>((resolve) => {
        this.#onChange = resolve;
      });
  }
}
