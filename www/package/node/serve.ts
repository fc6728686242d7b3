// Runs a handler for each task that the worker sends.

import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import type { Job } from "../../src/handler/job.ts";
import { ALREADY_ENDED } from "../../src/handler/runtime/job.ts";
import { Attempt } from "./attempt.ts";
import { Link } from "./link.ts";
import { flushPrints } from "./prints.ts";

/** What a handler returns is the task's result: text as it is, and any other value as JSON. */
export type Handler = (job: Job) => unknown;

/** The exit code with which a command hands its task back. */
const TRY_LATER = 75;

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** A worker without `--serve` has started this file for one task, and can be asked to stop. */
function stopWorkerWithoutServe(): void {
  const report = process.env.SPILLGATE_REPORT;
  if (!report) return;
  const stop = "this handler calls `serve`: add --serve before `--`";
  writeFileSync(report, JSON.stringify({ stop, cost: 0 }));
  process.exit(TRY_LATER);
}

/** Node would end the process, and the task that is running may not be the one at fault. */
function reportStrayRejection(reason: unknown): void {
  if (reason instanceof Error && reason.message === ALREADY_ENDED) return;
  console.error("A promise that nothing waits for was rejected:", reason);
}

/**
 * Calls `handle(job)` for each task, and ends the process when the worker stops. Run the file with
 * `spillgate work DB --serve -- node FILE`.
 */
export function serve(handle: Handler): void {
  if (typeof handle !== "function") throw new TypeError("serve takes the handler, a function");
  const path = process.env.SPILLGATE_SOCKET;
  if (path === undefined) {
    stopWorkerWithoutServe();
    const [script = "FILE", ...args] = process.argv.slice(1);
    const runner = basename(script) === "spillgate-serve" ? "npx --no" : "node";
    fail(
      "This handler gets its tasks from a worker. Run it with:\n" +
        `  spillgate work jobs.sqlite --serve -- ${[runner, basename(script), ...args].join(" ")}`,
    );
  }
  // A program that the handler starts must not take the socket for its own.
  delete process.env.SPILLGATE_SOCKET;
  process.on("unhandledRejection", reportStrayRejection);

  let attempt: Attempt | undefined;
  const link: Link = new Link(path, {
    onTask(task) {
      attempt = new Attempt(link, task);
      // If not even the ending can be sent, only an exit tells the worker that the attempt is over.
      attempt.run(handle).catch((error) => fail(`The attempt could not be ended: ${error}`));
    },
    onStop: (stop) => attempt?.stop(stop),
    async onClose(error) {
      if (error) fail(`The worker cannot be reached: ${error.message}`);
      await flushPrints();
      process.exit();
    },
  });
}
