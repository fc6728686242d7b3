// Carries messages between the judge and the worker that runs a handler, in the page and in Node.

import type { HandlerVerdict, Turn } from "#engine";
import type { Batch } from "./runtime/serve.ts";

/** A handler that does not come back to a wait within this time is stopped. */
const PATIENCE_MS = 3000;
/** A realm never frees a module, so the worker is replaced after this many deliveries. */
const DELIVERIES_PER_WORKER = 20_000;
export const MAX_SOURCE_CHARACTERS = 64 << 10;

const NEVER_WAITS = `Your code ran for ${PATIENCE_MS / 1000} seconds without waiting for a request or a timer. It may have a loop that never ends or that fills the memory, or an \`await\` outside the handler.`;

/** A worker that runs handlers. It sends "ready" first, and then one message for each delivery. */
export interface Realm {
  send(batch: Batch): void;
  close(): void;
}

export interface Judging {
  source: string;
  turn(replies: string): Turn | Promise<Turn>;
  giveUp(delivery: number, cause: string): HandlerVerdict | Promise<HandlerVerdict>;
  openRealm(onMessage: (text: string) => void): Realm;
  onProgress?(turn: Turn): void;
  signal?: AbortSignal | undefined;
}

class Inbox {
  private messages: string[] = [];
  private onMessage = () => {};

  add = (text: string) => {
    this.messages.push(text);
    this.onMessage();
  };

  /** Waits for `count` messages. It returns fewer if the next one takes over `patience`. */
  take(count: number, patience: number, signal?: AbortSignal): Promise<string[]> {
    return new Promise((resolve) => {
      let seen = this.messages.length;
      const finish = () => {
        clearInterval(timer);
        signal?.removeEventListener("abort", finish);
        this.onMessage = () => {};
        resolve(this.messages.splice(0));
      };
      // Counting silent ticks, and not time, spares a handler when the whole machine was asleep.
      let silentTicks = 0;
      const timer = setInterval(() => {
        silentTicks = this.messages.length === seen ? silentTicks + 1 : 0;
        seen = this.messages.length;
        if (silentTicks === 10) finish();
      }, patience / 10);
      signal?.addEventListener("abort", finish);
      this.onMessage = () => this.messages.length >= count && finish();
      this.onMessage();
    });
  }
}

/** Runs a judging that the engine has started, until it has a verdict or `signal` stops it. */
export async function drive(judging: Judging): Promise<HandlerVerdict> {
  const { source, signal } = judging;
  let [realm, inbox, delivered, forget]: [Realm | undefined, Inbox, number, boolean] = [
    undefined,
    new Inbox(),
    0,
    false,
  ];
  try {
    for (let replies: string[] = []; ; ) {
      signal?.throwIfAborted();
      const turn = await judging.turn(`[${replies}]`);
      if (turn.verdict) return turn.verdict;
      const { deliveries } = turn;
      replies = [];
      if (turn.is_new_wave) {
        judging.onProgress?.(turn);
        forget = true;
        continue;
      }
      if (source.length > MAX_SOURCE_CHARACTERS)
        return judging.giveUp(
          0,
          `Your code is too long. It can have at most ${MAX_SOURCE_CHARACTERS} characters.`,
        );
      if (!realm || (forget && delivered > DELIVERIES_PER_WORKER)) {
        realm?.close();
        [inbox, delivered] = [new Inbox(), 0];
        realm = judging.openRealm(inbox.add);
        if ((await inbox.take(1, 10 * PATIENCE_MS, signal)).length === 0) {
          signal?.throwIfAborted();
          throw new Error("The worker that runs your code did not start.");
        }
      }
      realm.send({ source, forget, deliveries });
      [forget, delivered] = [false, delivered + deliveries.length];
      replies = await inbox.take(deliveries.length, PATIENCE_MS, signal);
      signal?.throwIfAborted();
      if (replies.length < deliveries.length)
        return await judging.giveUp(replies.length, NEVER_WAITS);
    }
  } finally {
    realm?.close();
  }
}
