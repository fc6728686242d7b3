// The handler's end of the socket to the worker. docs/use/protocol.md describes the messages.

import { connect, type Socket } from "node:net";
import type { Cost, HandlerEnding, JobFacts } from "#engine";
import type { JobAnswer } from "../../src/handler/runtime/job.ts";
import { readJsonLines } from "./lines.ts";

export interface Task extends Omit<JobFacts, "steps" | "limit"> {
  type: "task";
  steps: Record<string, string>;
  ms_left: number | null;
}

export interface Stop {
  type: "stop";
  reason: string;
  timed_out: boolean;
}

type Answer = { type: "answer"; ask: number; refusal: string | null };

export type Ask =
  | { type: "save"; step: string; value: string }
  | { type: "spend"; estimate: Cost }
  | { type: "bill"; spend: number; cost: Cost | null }
  | { type: "sleep"; ms: number };

type End = { type: "end"; ending: HandlerEnding } | { type: "end_refused"; spend: number };

export interface Listener {
  onTask(task: Task): void;
  onStop(stop: Stop): void;
  onClose(error?: Error): void;
}

/** Half of a surrogate pair is not text that the worker can read. */
function wellFormed(_: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

export class Link {
  readonly #socket: Socket;
  readonly #waiting = new Map<number, (answer: JobAnswer) => void>();
  #lastAsk = 0;

  constructor(path: string, listener: Listener) {
    let failure: Error | undefined;
    this.#socket = connect(path)
      .on("error", (error: NodeJS.ErrnoException) => {
        // After a connection is made, an error only means that the worker has hung up.
        if (error.syscall === "connect") failure = error;
      })
      .on("close", () => listener.onClose(failure));
    readJsonLines(
      this.#socket,
      (message: Task | Stop | Answer) => {
        if (message.type === "task") listener.onTask(message);
        else if (message.type === "stop") listener.onStop(message);
        else if (message.type === "answer") this.#answer(message);
      },
      (error) => {
        failure = error;
      },
    );
  }

  /** Sends an ask, and returns its number. */
  ask(message: Ask, onAnswer: (answer: JobAnswer) => void): number {
    const ask = (this.#lastAsk + 1) >>> 0;
    this.#lastAsk = ask;
    this.#waiting.set(ask, onAnswer);
    this.send({ ...message, ask });
    return ask;
  }

  /** Stops waiting for an answer. */
  forget(ask: number): void {
    this.#waiting.delete(ask);
  }

  send(message: End | (Ask & { ask: number })): void {
    this.#socket.write(`${JSON.stringify(message, wellFormed)}\n`);
  }

  #answer({ ask, refusal }: Answer): void {
    const onAnswer = this.#waiting.get(ask);
    this.forget(ask);
    onAnswer?.(refusal === null ? { ask } : { ask, message: refusal });
  }
}
