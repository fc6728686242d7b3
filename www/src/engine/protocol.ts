// What the page and its worker say to each other. The types come from the Rust engine.

import type { Playground } from "#engine";

export type Method = Exclude<keyof Playground, "free" | symbol>;

export type EngineRequest =
  | { requestId: number; method: "start"; args: [xzBase64: string] }
  | { requestId: number; method: Method; args: unknown[] };

export type EngineResponse = { requestId: number } & (
  | { value: unknown }
  | {
      error: string;
      /** The engine itself broke, as opposed to refusing its input. */
      fatal: boolean;
    }
);
