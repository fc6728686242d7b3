// Edits in localStorage. Each has a key of its own, written once, so no tab can overwrite another's.

import { type Edit, fromStored, NewerFormat, toStored } from "./format.ts";

const PREFIX = "spillgate:edit:";

/** What a key holds: an edit, or why it is skipped. */
export type StoredValue = Edit | "damaged" | "newer";

function decode(text: string): StoredValue {
  try {
    return fromStored(text);
  } catch (error) {
    return error instanceof NewerFormat ? "newer" : "damaged";
  }
}

function freshKey(): string {
  // Not `randomUUID`, which a page served over plain HTTP lacks.
  const random = crypto.getRandomValues(new BigUint64Array(1))[0] as bigint;
  return PREFIX + random.toString(36);
}

/** An import elsewhere arrives as an event for each edit. `act` runs once, after those that wait. */
function coalesced(act: () => void): () => void {
  // A message, since a tab in the background has its timers held back.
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

  /** `onChange` hears of what other tabs do. */
  constructor(onChange: () => void) {
    this.readAll();
    const report = coalesced(onChange);
    addEventListener("storage", ({ key }) => {
      if (key === null) this.readAll();
      else if (key.startsWith(PREFIX)) this.read(key);
      report();
    });
    // A page that comes back from the browser's history has missed those events.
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

  /** Stores all of them or none, and says which. */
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

  /** Leaves the keys that this version cannot read. */
  erase(): void {
    for (const [key, found] of this.found) if (typeof found === "object") this.remove(key);
  }

  private remove(key: string): void {
    localStorage.removeItem(key);
    this.found.delete(key);
  }
}
