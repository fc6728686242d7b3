// Runs an experiment in slices, so that it can report its progress and be stopped.

import { useEffect, useState } from "preact/hooks";
import type { LoadReport } from "#engine";
import { useSession } from "../../session.ts";

const EVENTS_PER_SLICE = 1000;

export interface Settings {
  name: string;
  values: number[];
  seed: number;
}

export interface Trial {
  /** The last one that finished. It stays drawn while the next runs. */
  report?: LoadReport;
  /** Whether the report is that of the current settings. */
  current: boolean;
  /** From 0 to 1, while it runs. */
  progress?: number | undefined;
  error?: string | undefined;
}

export function useTrial(settings: Settings, stopped: boolean): Trial {
  const { engine } = useSession();
  const [trial, setTrial] = useState<Omit<Trial, "current"> & { of?: Settings }>({});
  useEffect(() => {
    let wanted = !stopped;
    const update = (change: Partial<Trial>) => setTrial((trial) => ({ ...trial, ...change }));
    const run = async () => {
      await engine.ask("startLoad", settings.name, settings.values, settings.seed);
      while (wanted) {
        const { done, total, result } = await engine.ask("continueLoad", EVENTS_PER_SLICE);
        if (!wanted) return;
        if (result) return setTrial({ report: result, of: settings });
        update({ progress: done / total });
      }
    };
    update({ error: undefined, progress: wanted ? 0 : undefined });
    if (wanted)
      run().catch(
        ({ message }: Error) => wanted && update({ error: message, progress: undefined }),
      );
    return () => {
      wanted = false;
    };
  }, [engine, settings, stopped]);
  return { ...trial, current: trial.of === settings };
}
