// The producer's side of a queue in a file.

import { resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type * as types from "#engine";
import { toJson } from "../json.ts";
import { errorOf, NotDone, QueueError } from "./errors.ts";
import { Pipe } from "./pipe.ts";

/** `wait` looks at its task after these times, and doubles the time in between. */
const FIRST_POLL_MILLISECONDS = 5;
const LONGEST_POLL_MILLISECONDS = 250;

const UNDER_WAY: types.State[] = ["queued", "inflight", "cancel_requested"];

export interface NewTask {
  /** Your name for the task, unique in the whole queue. */
  id: string;
  /** Whose share of the capacity the task uses. */
  tenant: string;
  payload: string;
  /** Durations are in milliseconds. What is left out takes the queue's value. */
  policy?: types.Policy;
}

export interface QueueOptions {
  /** The path of the `spillgate` program. By default it is found on the PATH. */
  program?: string;
}

/**
 * A queue that `spillgate init` has created. One `Queue` serves any number of calls at once, and it
 * keeps Node alive only while a call is under way. Every refusal and error rejects with a
 * `QueueError`.
 */
export class Queue {
  readonly #path: string;
  readonly #program: string;
  #pipe: Pipe | undefined;
  #isClosed = false;

  constructor(path: string, { program = "spillgate" }: QueueOptions = {}) {
    this.#path = resolve(path);
    this.#program = program;
  }

  /** Resolves once the task is stored. Admitting the same task again is safe, and is a `replay`. */
  async admit(task: NewTask): Promise<"accepted" | "replay"> {
    const reply = await this.#call<types.Admission>({ ...task, op: "admit" });
    if (reply.status === "accepted" || reply.status === "replay") return reply.status;
    throw errorOf(task.id, reply);
  }

  /** Returns the task's state, result and history. */
  async inspect(id: string): Promise<types.TaskDetails> {
    const reply = await this.#call<types.Inspect>({ op: "inspect", id });
    if (reply.status === "not_found") throw errorOf(id, reply);
    const { status: _, ...task } = reply;
    return task;
  }

  /** Cancels a task that waits, or asks the handler of a running task to stop. */
  async cancel(id: string): Promise<"cancelled" | "cancel_requested"> {
    const reply = await this.#call<types.Cancel>({ op: "cancel", id });
    if (reply.status === "cancelled" || reply.status === "cancel_requested") return reply.status;
    throw errorOf(id, reply);
  }

  /** Waits until the task is done, and returns its result. `signal` ends the wait, not the task. */
  async wait(id: string, { signal }: { signal?: AbortSignal } = {}): Promise<string> {
    for (let gap = FIRST_POLL_MILLISECONDS; ; gap = Math.min(gap * 2, LONGEST_POLL_MILLISECONDS)) {
      const task = await unlessAborted(signal, () => this.inspect(id));
      if (task.state === "done") return task.result ?? "";
      if (!UNDER_WAY.includes(task.state)) throw new NotDone(task);
      // After an abort, the next round throws the signal's own reason.
      await pause(gap, undefined, { signal }).catch(() => {});
    }
  }

  /** Waits for the replies to the calls that were sent. Later calls, and any `wait`, reject. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#pipe?.close();
  }

  async #call<Outcome extends types.Reply>(command: types.Command): Promise<Outcome> {
    if (this.#isClosed) throw new QueueError("closed", "the queue is closed");
    const json = lineOf(command);
    if (!this.#pipe || this.#pipe.hasEnded) this.#pipe = new Pipe(this.#program, this.#path);
    const reply = await this.#pipe.call(json);
    if (reply.status === "error") throw new QueueError(reply.code, reply.message);
    return reply as Outcome;
  }
}

function lineOf(command: types.Command): string {
  try {
    return toJson(command);
  } catch (error) {
    throw new QueueError("invalid_input", (error as Error).message);
  }
}

function unlessAborted<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort);
    work()
      .finally(() => signal?.removeEventListener("abort", abort))
      .then(resolve, reject);
  });
}
