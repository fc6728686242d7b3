// plainjob as a peer of `benches/speed`, whose `contenders.rs` has the protocol.

import { createInterface } from "node:readline";
import Database from "better-sqlite3";
import { better, defineQueue } from "plainjob";

const [path, pragmas, bytes, backlog] = process.argv.slice(2);
const database = new Database(path);
// The page size has to come before plainjob's own pragmas, and `synchronous` after them.
database.exec(pragmas);
const logger = { ...console, debug() {} };
const queue = defineQueue({ connection: better(database), logger });
database.exec(pragmas);

const payload = "x".repeat(Number(bytes));
queue.addMany("shop", Array(Number(backlog)).fill(payload));

for await (const line of createInterface({ input: process.stdin })) {
  const start = performance.now();
  // The calls that its own worker makes for each job.
  for (let left = Number(line); left > 0; left--) {
    queue.add("shop", payload);
    const { id } = queue.getAndMarkJobAsProcessing("shop");
    queue.markJobAsDone(queue.getJobById(id).id);
  }
  console.log((performance.now() - start) / 1000);
}
queue.close();
