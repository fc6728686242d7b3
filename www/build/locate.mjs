import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = [
  ...(process.env.PATH ?? "").split(delimiter),
  "/Applications/Google Chrome.app/Contents/MacOS",
  "/Applications/Chromium.app/Contents/MacOS",
  "/Applications/Firefox.app/Contents/MacOS",
];

/**
 * Returns the path of the first of these programs that is installed.
 * @param {string[]} names
 */
export function locate(...names) {
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
