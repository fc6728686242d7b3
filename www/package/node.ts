// `spillgate/node`: handlers and producers for a queue in a file. This module only talks to the
// `spillgate` program, which holds every rule of the queue.

export type { Policy, State, TaskDetails } from "#engine";
export type { Amounts, Job } from "../src/handler/job.ts";
export { NotDone, QueueError, type QueueErrorCode, QueueFull } from "./node/errors.ts";
export { type NewTask, Queue, type QueueOptions } from "./node/queue.ts";
export { type Handler, serve } from "./node/serve.ts";
