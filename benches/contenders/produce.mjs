// Prints the seconds that N admissions take through Node's Queue: in turn, and then all at once.

import { Queue } from "../../build/package/node.js";

const queue = new Queue("jobs.sqlite");
const numbers = Array.from({ length: Number(process.argv[2]) }, (_, number) => number);
const admit = (id) => queue.admit({ id, tenant: "bench", payload: "task" });

await admit("first");
const start = performance.now();
for (const number of numbers) await admit(`a${number}`);
const middle = performance.now();
await Promise.all(numbers.map((number) => admit(`b${number}`)));
console.log((middle - start) / 1000, (performance.now() - middle) / 1000);
