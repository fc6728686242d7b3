import type { Readable } from "node:stream";

/**
 * Calls `onValue` with each line of JSON that arrives, and closes the stream at any other line.
 * `node:readline` would not do, because some
 * versions also end a line at U+2028, which JSON text may contain.
 */
export function readJsonLines<T>(
  stream: Readable,
  onValue: (value: T) => void,
  onBadLine: (error: Error) => void,
): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      const line = unfinished + chunk.slice(start, end);
      unfinished = "";
      start = end + 1;
      let value: T;
      try {
        value = JSON.parse(line);
      } catch (error) {
        stream.destroy();
        return onBadLine(error as Error);
      }
      onValue(value);
    }
    unfinished += chunk.slice(start);
  });
}
