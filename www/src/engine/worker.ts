// Runs the engine off the main thread.

import init, { Playground } from "#engine";
import type { Answer, Question } from "./protocol.ts";

let playground: Playground;

async function start(gzippedBase64: string): Promise<void> {
  const text = atob(gzippedBase64);
  const gzipped = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const wasm = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream("gzip"));
  const { memory } = await init({ module_or_path: await new Response(wasm).arrayBuffer() });
  // For anyone with a debugger on the worker, the benchmark included.
  Object.assign(self, { engineMemory: memory });
  playground = new Playground();
}

async function answer({ ticket, method, args }: Question): Promise<Answer> {
  try {
    if (method === "start") return { ticket, value: await start(args[0]) };
    return { ticket, value: Reflect.apply(playground[method], playground, args) };
  } catch (error) {
    const fatal = method === "start" || error instanceof WebAssembly.RuntimeError;
    return { ticket, error: (error as Error).message, fatal };
  }
}

self.onmessage = async ({ data }: MessageEvent<Question>) => postMessage(await answer(data));
