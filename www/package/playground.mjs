#!/usr/bin/env node
// The `spillgate-playground` command, which is also what `make play` runs.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { deflateSync } from "node:zlib";
import open from "open";

const PAGE = new URL("../../dist/spillgate.html", import.meta.url);
/** The page and the manual link to each other by their file names. */
const FILES = new Map([
  ["/", PAGE],
  ["/spillgate.html", PAGE],
  ["/manual.html", new URL("manual.html", PAGE)],
]);
const HOST = "127.0.0.1";
/** The default port is fixed, so that bookmarks of lessons keep working. */
const USUAL_PORT = 7373;
const USAGE = `Usage: spillgate-playground [FILE] [--design NAME|FILE] [--port N] [--no-open]

Serves the Spillgate playground and its manual to this machine alone, and opens a browser.

  FILE       a script to play, such as a failure from \`spillgate explore\`, or - for standard
             input. A file that ends in .md opens as a lesson, design, incident or exercise.
  --design   the flawed design to play the script on
  --port N   listen on port N; 0 takes any free port (default: ${USUAL_PORT}, or any if that is taken)
  --no-open  only print the URL`;

/**
 * @param {number} exitCode
 * @param {string} message
 * @returns {never}
 */
function fail(exitCode, message) {
  console.error(`spillgate-playground: ${message}`);
  process.exit(exitCode);
}

function readOptions() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        design: { type: "string" },
        port: { type: "string" },
        "no-open": { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    });
    if (values.port !== undefined && !(/^\d+$/.test(values.port) && Number(values.port) < 65536)) {
      throw new Error(
        `--port must be a whole number from 0 to 65535, not ${JSON.stringify(values.port)}`,
      );
    }
    if (positionals.length > 1) throw new Error(`Unexpected argument '${positionals[1]}'`);
    if (values.design && !positionals[0]) throw new Error("--design needs a script to play");
    return { ...values, file: positionals[0] };
  } catch (error) {
    return fail(2, `${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  }
}

/** @param {string} file */
async function textOf(file) {
  const bytes = file === "-" ? await buffer(process.stdin) : await readFile(file);
  return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
}

/**
 * Returns the part of the page's address that opens a file. docs/learn/course.md has the format.
 *
 * @param {string} file
 * @param {string} design
 */
async function fragmentFor(file, design) {
  /** @param {unknown} value */
  const packed = (value) => `2.${deflateSync(JSON.stringify(value)).toString("base64url")}`;
  const text = await textOf(file);
  if (file.endsWith(".md")) return `#own=${packed(text)}`;
  const own = design.endsWith(".md") && { design: "", file: await textOf(design) };
  return `#run=${packed({ design, script: text, seed: 0, step: 9999, beat: null, show: [], caption: "", ...own })}`;
}

/**
 * @param {number} port
 * @returns {Promise<string>} the page's URL
 */
async function serve(port) {
  const server = createServer(async (request, response) => {
    const file = FILES.get(request.url?.split("?")[0] ?? "");
    if (!file) return void response.writeHead(404).end("Not found");
    try {
      // The page is read for each request, so that a reload shows the latest build.
      const page = await readFile(file);
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(page);
    } catch (error) {
      response.writeHead(500, { "content-type": "text/plain" }).end(String(error));
    }
  });
  await once(server.listen(port, HOST), "listening");
  return `http://${HOST}:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`;
}

const options = readOptions();
if (options.help) {
  console.log(USAGE);
} else {
  const { file, design = "real" } = options;
  const fragment = file
    ? await fragmentFor(file, design).catch((error) => fail(1, `${file}: ${error.message}`))
    : "";
  const serving =
    options.port === undefined
      ? serve(USUAL_PORT).catch(() => serve(0))
      : serve(Number(options.port));
  const url = (await serving.catch((error) => fail(1, error.message))) + fragment;
  console.log(`The playground is at ${url} (Ctrl+C stops it)`);
  if (!options["no-open"]) await open(url).catch(() => console.log("Open that URL in a browser."));
}
