// Turns the program's refusals and errors into exceptions. docs/use/contract.md describes them.

import type * as types from "#engine";

export type Refusal = Exclude<
  types.Admission | types.Cancel,
  { status: "accepted" | "replay" | "cancelled" | "cancel_requested" }
>;

export type QueueErrorCode =
  | types.ErrorCode
  | Refusal["status"]
  | "failed"
  | "expired"
  | "cancelled"
  | "quarantined"
  | "no_program"
  | "pipe_ended"
  | "closed";

/** A call did not succeed. `code` is the contract's name for the refusal or the error. */
export class QueueError extends Error {
  override name = "QueueError";

  constructor(
    readonly code: QueueErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** The queue or the tenant has no room now. Nothing was stored. */
export class QueueFull extends QueueError {
  override name = "QueueFull";
}

/** The task failed, expired, was cancelled or is in quarantine. `code` is its state. */
export class NotDone extends QueueError {
  override name = "NotDone";

  constructor(readonly task: types.TaskDetails) {
    const parts = [`${nameOf(task.id)} is ${task.state}`, task.reason, task.error];
    super(task.state as QueueErrorCode, parts.filter(Boolean).join(": "));
  }
}

function nameOf(id: string): string {
  return `the task ${JSON.stringify(id)}`;
}

export function errorOf(id: string, reply: Refusal): QueueError {
  const error = (words: string, Kind = QueueError) =>
    new Kind(reply.status, `${nameOf(id)} ${words}`);
  switch (reply.status) {
    case "global_full":
    case "tenant_full": {
      const { limit, max, used, asked } = reply;
      const shortage = `${limit} is ${max}, with ${used} in use, and it needs ${asked}`;
      return error(`does not fit: ${shortage}`, QueueFull);
    }
    case "oversize":
      return error(`has a payload of ${reply.asked} bytes, and ${reply.limit} is ${reply.max}`);
    case "conflict":
      return error(`already exists, with a different ${reply.differs}`);
    case "finished":
      return error(`has already ended as ${reply.state}`);
    case "not_found":
      return error("does not exist");
  }
}
