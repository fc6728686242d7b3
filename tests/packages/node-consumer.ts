// Type-checked against the installed tarball. Each expected error proves that a type is not `any`.

import { type Job, NotDone, Queue, QueueError, type State, serve } from "spillgate/node";

serve(async (job): Promise<number> => job.spend({ cents: 5 }, () => job.attempt));
// @ts-expect-error: a wait has a unit
serve((job: Job) => job.sleep(5));

const queue = new Queue("jobs.sqlite", { program: "spillgate" });
const task = { id: "a", tenant: "t", payload: "hi" };
export const isNew = (await queue.admit({ ...task, policy: { deadline: 1 } })) === "accepted";
export const result: string = await queue.wait("a", { signal: AbortSignal.timeout(1) });
export const state: State = (await queue.inspect("a")).state;
export const attempts = (error: unknown) => error instanceof NotDone && error.task.attempts;
// @ts-expect-error: a refusal is never returned
(await queue.admit(task)) === "tenant_full";
// @ts-expect-error: a payload is text
await queue.admit({ ...task, payload: {} });
// @ts-expect-error: no such rule
await queue.admit({ ...task, policy: { dedline: 1 } });
// @ts-expect-error: no such code
export const isFull = (error: unknown) => error instanceof QueueError && error.code === "full";
