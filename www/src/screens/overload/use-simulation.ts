// Runs an experiment in slices, so that it can report its progress and be stopped.

import { useEffect, useState } from "preact/hooks";
import type { LoadReport } from "#engine";
import { useSession } from "../../session.ts";

const EVENTS_PER_SLICE = 1000;

export interface ExperimentSettings {
  name: string;
  values: number[];
  seed: number;
}

export interface Simulation {
  /** The report of the last finished simulation. It stays on screen while the next one runs. */
  report?: LoadReport;
  /** Whether the report is that of the current settings. */
  current: boolean;
  /** Progress goes from 0 to 1 while the simulation runs. */
  progress?: number | undefined;
  error?: string | undefined;
}

export function useSimulation(settings: ExperimentSettings, stopped: boolean): Simulation {
  const { engine } = useSession();
  const [simulation, setSimulation] = useState<
    Omit<Simulation, "current"> & { of?: ExperimentSettings }
  >({});
  useEffect(() => {
    let active = !stopped;
    const update = (change: Partial<Simulation>) =>
      setSimulation((simulation) => ({ ...simulation, ...change }));
    const run = async () => {
      await engine.ask("startLoad", settings.name, settings.values, settings.seed);
      while (active) {
        const { done, total, result } = await engine.ask("continueLoad", EVENTS_PER_SLICE);
        if (!active) return;
        if (result) return setSimulation({ report: result, of: settings });
        update({ progress: done / total });
      }
    };
    update({ error: undefined, progress: active ? 0 : undefined });
    if (active)
      run().catch(
        ({ message }: Error) => active && update({ error: message, progress: undefined }),
      );
    return () => {
      active = false;
    };
  }, [engine, settings, stopped]);
  return { ...simulation, current: simulation.of === settings };
}
