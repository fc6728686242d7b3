// Packs a run into a link as `VERSION.DATA`, where DATA is deflated JSON in base64url. A link holds
// the script and not its results, so any later engine can replay it.

import type { Panel } from "#engine";
import { ownFileIn } from "./own-links.ts";

/** A run as a link stores it. Renaming a field would break the links that people have shared. */
export interface SavedRun {
  design: string;
  script: string;
  seed: number;
  step: number;
  /**
   * The position inside the step, as a statement's name. Links of version 1 hold a number instead.
   */
  beat: string | number | null;
  show: Panel[];
  caption: string;
  /** Whether the same moves on the real design are shown beside the run. */
  compare: boolean;
  /** The text of the user's own course file that `design` refers to. Only a link has it. */
  file?: string;
}

const VERSION = 2;
const MAX_LINK_CHARACTERS = 200_000;
const MAX_UNPACKED_BYTES = 2 << 20;
export const MAX_CAPTION_CHARACTERS = 300;
export const NEWER = "The link was made by a newer Spillgate. Open it in the latest version.";
export const DAMAGED = "The link is damaged. Perhaps only a part of it was copied.";
const TOO_BIG = "The run is too big for a link. Download its script instead.";

export const pack = (run: SavedRun) => packJson({ ...run, file: ownFileIn(run.design)?.text });

export async function packJson(value: unknown): Promise<string> {
  const deflated = new Blob([JSON.stringify(value)])
    .stream()
    .pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  if (base64.length > MAX_LINK_CHARACTERS) throw new Error(TOO_BIG);
  return `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Reads a packed run. If the link is bad, it throws an error whose message the page can show. */
export async function unpack(packed: string): Promise<SavedRun> {
  const [version, run] = await unpackJson(packed);
  if (!isSavedRun(run)) throw new Error(DAMAGED);
  return { ...(version === 1 ? fromVersion1(run) : run), compare: run.compare === true };
}

/** Reads a packed course file, and throws as `unpack` does. */
export async function unpackFile(packed: string): Promise<string> {
  const [, text] = await unpackJson(packed);
  if (typeof text !== "string") throw new Error(DAMAGED);
  return text;
}

export async function unpackJson(packed: string): Promise<[version: number, value: unknown]> {
  const [, version, data = ""] = /^(\d+)\.(.*)$/.exec(packed) ?? [];
  if (Number(version) > VERSION) throw new Error(NEWER);
  if (data.length > MAX_LINK_CHARACTERS) throw new RangeError(TOO_BIG);
  const value: unknown = await inflate(data)
    .then(JSON.parse)
    .catch((cause) => {
      throw cause instanceof RangeError ? cause : new Error(DAMAGED);
    });
  if (!(Number(version) >= 1)) throw new Error(DAMAGED);
  return [Number(version), value];
}

/**
 * Removes the expected attempt numbers from a script of version 1. In that version a defer or a
 * redrive reused an attempt's number, so the numbers do not match the current engine's.
 */
function fromVersion1(run: SavedRun): SavedRun {
  return { ...run, script: run.script.replace(/(-> claimed\b[^#"\n]*?) attempt=\d+/g, "$1") };
}

async function inflate(data: string): Promise<string> {
  const bytes = Uint8Array.from(atob(data.replaceAll("-", "+").replaceAll("_", "/")), (character) =>
    character.charCodeAt(0),
  );
  const reader = new Blob([bytes])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .getReader();
  const chunks: BlobPart[] = [];
  let size = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    size += chunk.value.length;
    if (size > MAX_UNPACKED_BYTES) throw new RangeError(TOO_BIG);
    chunks.push(chunk.value);
  }
  return new Blob(chunks).text();
}

function isSavedRun(value: unknown): value is SavedRun {
  const { design, script, seed, step, beat, show, caption, file = "" } = Object(value);
  const isCount = (number: unknown) =>
    Number.isInteger(number) && (number as number) >= 0 && (number as number) < 2 ** 32;
  return (
    [design, script, caption, file].every((text) => typeof text === "string") &&
    caption.length <= MAX_CAPTION_CHARACTERS &&
    [seed, step].every(isCount) &&
    (beat === null || typeof beat === "string" || isCount(beat)) &&
    Array.isArray(show)
  );
}
