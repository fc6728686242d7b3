// The messages between the page and its Web Worker. The methods come from the Rust engine.

import type { Playground } from "#engine";

export type Method = Exclude<keyof Playground, "free" | symbol>;

export type EngineRequest =
  | { requestId: number; method: "start"; args: [xzBase64: string] }
  | { requestId: number; method: Method; args: unknown[] };

export type EngineResponse = { requestId: number } & (
  | { value: unknown }
  | {
      error: string;
      /** An error is fatal if the engine crashed, and not if it only refused its input. */
      fatal: boolean;
    }
);
