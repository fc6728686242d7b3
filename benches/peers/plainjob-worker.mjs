// plainjob's own worker at full durability, for `benches/handlers.py`: `fill N` or `work N`.

import Database from "better-sqlite3";
import { better, defineQueue, defineWorker } from "plainjob";

const [mode, count] = process.argv.slice(2);
const database = new Database("plainjob.sqlite");
const logger = { ...console, debug() {} };
const queue = defineQueue({ connection: better(database), logger });
database.exec("PRAGMA synchronous = FULL");

let left = Number(count);
if (mode === "fill") {
  const payloads = Array.from({ length: left }, (_, number) => `task ${number}`);
  queue.addMany("shout", payloads);
  queue.close();
} else {
  const onCompleted = () => --left === 0 && process.exit(0);
  await defineWorker("shout", ({ data }) => data.toUpperCase(), {
    queue,
    logger,
    onCompleted,
  }).start();
}
