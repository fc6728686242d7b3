// `spillgate/node`: handlers and producers for a queue in a file. This module only talks to the
// `spillgate` program, which holds every rule of the queue.

export type { Amounts, Job } from "../src/handler/job.ts";
export { type Handler, serve } from "./node/serve.ts";
