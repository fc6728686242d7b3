#!/usr/bin/env node
// The `spillgate-serve` command, for a handler that imports nothing, as in the playground.

import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { serve } from "./node/serve.ts";

const USAGE = `Usage: spillgate work DB --serve -- npx --no spillgate-serve FILE

Calls the default export of the JavaScript module FILE for each task.`;

function fail(message: string): never {
  console.error(`spillgate-serve: ${message}`);
  process.exit(2);
}

const [file, ...others] = process.argv.slice(2);
if (file === "--help" || file === "-h") {
  console.log(USAGE);
} else {
  if (file === undefined || others.length > 0) fail(`name one file\n\n${USAGE}`);
  if (!existsSync(file)) fail(`there is no file ${file}`);
  const socket = process.env.SPILLGATE_SOCKET;
  const { default: handle } = await import(pathToFileURL(file).href);
  // A file that calls `serve` itself has taken the socket, and needs nothing more.
  if (process.env.SPILLGATE_SOCKET === socket) {
    if (typeof handle !== "function")
      fail(
        `${file} must export its handler, as in \`export default async function handle(job) {}\``,
      );
    serve(handle);
  }
}
