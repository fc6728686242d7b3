// Runs the engine off the main thread.

import { Playground } from "#engine";
import type { EngineRequest, EngineResponse } from "./protocol.ts";
import { unpackEngine } from "./unpack.ts";

let playground: Playground;

async function start(xzBase64: string): Promise<void> {
  const text = atob(xzBase64);
  const xz = new Uint8Array(text.length);
  for (let index = 0; index < xz.length; index++) xz[index] = text.charCodeAt(index);
  const { memory } = await unpackEngine(xz);
  // The engine's memory is exposed for debuggers and for the benchmark.
  Object.assign(self, { engineMemory: memory });
  playground = new Playground();
}

async function respond({ requestId, method, args }: EngineRequest): Promise<EngineResponse> {
  try {
    if (method === "start") return { requestId, value: await start(args[0]) };
    return { requestId, value: Reflect.apply(playground[method], playground, args) };
  } catch (error) {
    const fatal = method === "start" || error instanceof WebAssembly.RuntimeError;
    return { requestId, error: (error as Error).message, fatal };
  }
}

self.onmessage = async ({ data }: MessageEvent<EngineRequest>) => postMessage(await respond(data));
