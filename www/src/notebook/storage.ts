// Stores the notebook's edits in localStorage. Each edit has its own key, which is written once, so
// no tab can overwrite the edit of another tab.

import { type Edit, fromStored, NewerFormat, toStored } from "./format.ts";

const PREFIX = "spillgate:edit:";

/** A key holds an edit, or a value that is skipped for one of these two reasons. */
export type StoredValue = Edit | "damaged" | "newer";

function decode(text: string): StoredValue {
  try {
    return fromStored(text);
  } catch (error) {
    return error instanceof NewerFormat ? "newer" : "damaged";
  }
}

function freshKey(): string {
  // `randomUUID` is not available on a page that is served over plain HTTP.
  const random = crypto.getRandomValues(new BigUint64Array(1))[0] as bigint;
  return PREFIX + random.toString(36);
}

/**
 * Wraps `act` so that a burst of calls runs it once. An import in another tab causes such a burst,
 * with one storage event for each edit.
 */
function coalesced(act: () => void): () => void {
  // This uses a message and not a timer, because browsers delay the timers of a background tab.
  const { port1, port2 } = new MessageChannel();
  let due = false;
  port1.onmessage = () => {
    due = false;
    act();
  };
  return () => {
    if (!due) port2.postMessage(null);
    due = true;
  };
}

export class EditStorage {
  readonly found = new Map<string, StoredValue>();
  denied = false;

  /** `onChange` is called when another tab changes the stored edits. */
  constructor(onChange: () => void) {
    this.readAll();
    const report = coalesced(onChange);
    addEventListener("storage", ({ key }) => {
      if (key === null) this.readAll();
      else if (key.startsWith(PREFIX)) this.read(key);
      report();
    });
    // A page that is restored from the back/forward cache has missed the storage events.
    addEventListener("pageshow", ({ persisted }) => {
      if (!persisted) return;
      this.readAll();
      onChange();
    });
  }

  private readAll(): void {
    this.found.clear();
    try {
      for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) this.read(key);
    } catch {
      this.denied = true;
    }
  }

  private read(key: string): void {
    const text = localStorage.getItem(key);
    if (text === null) this.found.delete(key);
    else this.found.set(key, decode(text));
  }

  /** Stores all of the edits or none of them, and returns whether they were stored. */
  put(edits: Edit[]): boolean {
    if (this.denied) return false;
    const written: string[] = [];
    try {
      for (const edit of edits) {
        const key = freshKey();
        localStorage.setItem(key, toStored(edit));
        this.found.set(key, edit);
        written.push(key);
      }
      return true;
    } catch {
      for (const key of written) this.remove(key);
      return false;
    }
  }

  /** Removes all edits. Keys that this version of the page cannot read are kept. */
  erase(): void {
    for (const [key, found] of this.found) if (typeof found === "object") this.remove(key);
  }

  private remove(key: string): void {
    localStorage.removeItem(key);
    this.found.delete(key);
  }
}
