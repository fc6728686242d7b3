import type * as types from "#engine";
import { MemoryQueue } from "#engine";
import { reportNoDurability, withoutDurability } from "./durability.ts";
import { startEngine } from "./engine.ts";
import { toJson } from "./json.ts";

export type * from "#engine";

/** A request is a command with an optional `tick`, which is its time on the logical clock. */
export type QueueRequest = types.Command & { tick?: number };

/** The outcomes of each op. This file stops compiling when the engine gains an op that is not here. */
export interface Outcomes {
  init: types.Init;
  admit: types.Admission;
  claim: types.Claim;
  resolve: types.Resolved;
  cancel_unstarted: types.CancelUnstarted;
  redrive: types.Redrive;
  redrive_all: types.RedriveAll;
  redrive_failed: types.RedriveAll;
  reconcile: types.Reconciled;
  heartbeat: types.Heartbeat;
  fail: types.RetryDecision;
  defer: types.RetryDecision;
  cancel: types.Cancel;
  checkpoint: types.Checkpoint;
  keep_evidence: types.KeepEvidence;
  fund: types.Fund;
  reserve: types.Reserve;
  dispatch: types.Dispatch;
  release: types.Release;
  settle: types.Settle;
  correct_estimates: types.CorrectEstimates;
  balance: types.Balance;
  inspect: types.Inspect;
  list: types.Report<types.TaskList>;
  calls: types.Report<types.CallList>;
  stats: types.Report<types.Stats>;
  snapshot: types.Report<types.Snapshot>;
  audit: types.Audit;
  purge: types.Purge;
  configure: types.Configure;
}

export type ReplyTo<Op extends QueueRequest["op"]> = Outcomes[Op] | types.Failure;

export interface Queue {
  /** Runs one command as one transaction. It never throws: a failure has the status `error`. */
  apply<Op extends QueueRequest["op"]>(request: QueueRequest & { op: Op }): ReplyTo<Op>;
  /** Frees the queue and all its tasks. Later commands get the error `no_queue`. */
  close(): void;
}

const NO_FILES =
  "open() takes no path or options, because this package keeps its queues in memory. For a " +
  'durable queue in a file, use `Queue` from "spillgate/node", the spillgate program or the Rust ' +
  "library.";

/** Opens a new, empty queue in memory. Its first command must be `init`. */
export function open(): Promise<Queue>;
export async function open(path?: unknown): Promise<Queue> {
  if (path !== undefined) throw new TypeError(NO_FILES);
  await startEngine();
  let queue: MemoryQueue | undefined = new MemoryQueue();
  /** The error that every command gets once `queue` is gone. */
  let whyGone: types.Error = { code: "no_queue", message: "the queue is closed" };

  function apply(request: unknown): types.Reply {
    let json: string;
    try {
      json = toJson(withoutDurability(request));
    } catch (error) {
      const message = error instanceof Error ? error.message : "reading the command threw";
      return { status: "error", code: "invalid_input", message };
    }
    if (!queue) return { status: "error", ...whyGone };
    try {
      const reply = JSON.parse(queue.apply(json));
      reportNoDurability(reply);
      return reply;
    } catch (error) {
      // The engine stopped in the middle of a command, so the queue cannot be used or freed.
      queue = undefined;
      const message = `the queue is lost, probably because the host ran out of memory (${error})`;
      whyGone = { code: "storage", message };
      return { status: "error", ...whyGone };
    }
  }

  return {
    apply: apply as Queue["apply"],
    close() {
      queue?.free();
      queue = undefined;
    },
  };
}
