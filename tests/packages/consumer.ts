// Type-checked against the installed tarball. Each expected error proves that a type is not `any`.

import { type Failure, type Outcomes, open, type QueueRequest, type Reply } from "spillgate";

const queue = await open();
const created = queue.apply({ op: "init", preset: "lesson", limits: { global_slots: 3 } });
export const inMemory = created.status === "created" && created.settings.durability === "none";
// @ts-expect-error: no queue is in a file
await open("jobs.sqlite");

const claim = queue.apply({ op: "claim", lease: 5, tick: 1 });
if (claim.status === "claimed") {
  queue.apply({ op: "resolve", id: claim.id, generation: claim.generation });
}
// @ts-expect-error: only a claimed task has a payload
claim.payload;
// @ts-expect-error: that is a reply to admit
claim.status === "accepted";
// @ts-expect-error: no tenant
queue.apply({ op: "admit", id: "a", payload: "hi" });
// @ts-expect-error: no such op
queue.apply({ op: "enqueue" });
// @ts-expect-error: no such field
queue.apply({ op: "claim", leese: 5 });

export const anyRequest = (request: QueueRequest): Reply => queue.apply(request);
export const everyReplyHasAnOp = (reply: Reply): Outcomes[keyof Outcomes] | Failure => reply;
