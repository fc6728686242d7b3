// Starts the engine in a Web Worker, and lets the page call its methods through promises.

import workerSource from "inline:worker";
import type { Playground } from "#engine";
import type { EngineResponse, Method } from "./protocol.ts";

export interface Engine {
  ask<M extends Method>(
    method: M,
    ...args: Parameters<Playground[M]>
  ): Promise<ReturnType<Playground[M]>>;
}

export async function startEngine(onBroken: (cause: string) => void): Promise<Engine> {
  // Firefox can freeze the tab for good if a worker is the first in its process to read this clock.
  performance.now();
  const source = new Blob([workerSource], { type: "text/javascript" });
  const worker = new Worker(URL.createObjectURL(source));
  const waiting = new Map<number, (response: EngineResponse) => void>();
  let lastRequestId = 0;

  worker.onerror = (event) => onBroken(event.message ?? "The worker did not start.");
  worker.onmessage = ({ data }: MessageEvent<EngineResponse>) => {
    waiting.get(data.requestId)?.(data);
    waiting.delete(data.requestId);
  };

  const ask = <T>(method: Method | "start", ...args: unknown[]) =>
    new Promise<T>((resolve, reject) => {
      const requestId = ++lastRequestId;
      waiting.set(requestId, (response) => {
        if ("value" in response) resolve(response.value as T);
        else if (response.fatal) onBroken(response.error);
        else reject(new Error(response.error));
      });
      worker.postMessage({ requestId, method, args });
    });

  await new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));
  await ask("start", document.getElementById("engine")?.textContent);
  return { ask };
}
