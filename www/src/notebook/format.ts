// The formats of a stored edit and of an exported notebook. docs/learn/course.md describes both.

const FORMAT = 1;
const FILE_MARK = "spillgate notebook";

// Both limits exceed what a browser can store, so an exported notebook can always be imported.
const MAX_FILE_MEGABYTES = 20;
const MAX_FILE_EDITS = 50_000;
const LAST_DATE = 8.64e15;

const KINDS = ["progress", "answer", "note"] as const;
export type Kind = (typeof KINDS)[number];

export interface Edit {
  kind: Kind;
  id: string;
  value: string;
  /** The time at which the edit was saved, by the device's clock. */
  at: number;
  /** The sort key. It equals `at`, unless it must be raised to follow the entry's earlier edits. */
  order: number;
}

export class NewerFormat extends Error {}

type Fields = Record<string, unknown>;

const fieldsOf = (json: unknown): Fields => Object(json);

const isTime = (value: unknown): value is number =>
  Number.isInteger(value) && Math.abs(value as number) <= LAST_DATE;

function checkFormat({ format }: Fields): void {
  if (typeof format === "number" && format > FORMAT)
    throw new NewerFormat(
      `It has format ${format}, from a newer Spillgate. This page reads format ${FORMAT}.`,
    );
  if (format !== FORMAT) throw new Error(`Its "format" should be ${FORMAT}.`);
}

function checkEdit({ kind, id, value, at, order }: Fields, name: string): Edit {
  const wrong = (field: string, wanted: string) =>
    new Error(`In ${name}, "${field}" should be ${wanted}.`);
  if (!KINDS.includes(kind as Kind)) throw wrong("kind", "progress, answer or note");
  if (typeof id !== "string" || id === "") throw wrong("id", "a step's address");
  if (typeof value !== "string") throw wrong("value", "text");
  if (!isTime(at)) throw wrong("at", "a time in whole milliseconds");
  if (!isTime(order)) throw wrong("order", "a time in whole milliseconds");
  return { kind: kind as Kind, id, value, at, order };
}

export const toStored = (edit: Edit): string => JSON.stringify({ format: FORMAT, ...edit });

export function fromStored(text: string): Edit {
  const fields = fieldsOf(JSON.parse(text));
  checkFormat(fields);
  return checkEdit(fields, "the edit");
}

/** Writes a notebook file with one edit on each line, so that people and `diff` can read it. */
export function toFile(edits: Edit[]): string {
  const lines = edits.map((edit) => JSON.stringify(edit)).join(",\n");
  return `{"is":"${FILE_MARK}","format":${FORMAT},"edits":[\n${lines}\n]}\n`;
}

/** Reads all the edits of a notebook file, or throws an error that names the first problem. */
export async function fromFile(file: Blob): Promise<Edit[]> {
  if (file.size > MAX_FILE_MEGABYTES * 1e6)
    throw new Error(`It is over the limit of ${MAX_FILE_MEGABYTES} MB.`);
  const fields = fieldsOf(parse(await file.arrayBuffer()));
  if (fields.is !== FILE_MARK) throw new Error("It is JSON, but not an exported notebook.");
  checkFormat(fields);
  const { edits } = fields;
  if (!Array.isArray(edits)) throw new Error('Its "edits" should be a list.');
  if (edits.length > MAX_FILE_EDITS)
    throw new Error(`It is over the limit of ${MAX_FILE_EDITS.toLocaleString("en")} edits.`);
  return edits.map((edit, index) => checkEdit(fieldsOf(edit), `edit ${index + 1}`));
}

function parse(bytes: ArrayBuffer): unknown {
  if (bytes.byteLength === 0) throw new Error("It is empty.");
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (cause) {
    throw new Error(`It is not JSON in UTF-8, or was cut short (${(cause as Error).message}).`);
  }
}
