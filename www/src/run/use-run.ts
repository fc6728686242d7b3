import { useLayoutEffect, useState } from "preact/hooks";
import type { Engine } from "../engine/client.ts";
import { Cursor, type Shown } from "./cursor.ts";

export interface Source {
  script: string;
  seed: number;
  /** Where to start. */
  step: number;
}

export interface Run<S extends Source> {
  source: S;
  shown: Shown;
  cursor: Cursor;
}

/** The previous run stays on screen until `source` has loaded. */
export function useRun<S extends Source>(
  engine: Engine,
  source: S,
): { run: Run<S> | undefined; error: string | undefined } {
  const [run, setRun] = useState<Run<S>>();
  const [error, setError] = useState<string>();
  useLayoutEffect(() => {
    let wanted = true;
    let close = () => {};
    const load = async () => {
      const overview = await engine.ask("load", source.script, source.seed, "real");
      if (!wanted) return;
      const step = Math.min(source.step, overview.steps.length);
      const shown = { overview, step, beat: null, frame: await engine.ask("frame", step) };
      if (!wanted) return;
      const cursor: Cursor = new Cursor(engine, shown, (shown) =>
        setRun({ source, shown, cursor }),
      );
      close = () => cursor.close();
      setRun({ source, shown, cursor });
      setError(undefined);
    };
    load().catch((cause: Error) => wanted && setError(cause.message));
    return () => {
      wanted = false;
      close();
    };
  }, [engine, source]);
  return { run, error };
}
