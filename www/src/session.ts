// What every view can count on.

import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Catalogue, Experiment } from "#engine";
import type { Engine } from "./engine/client.ts";
import type { SavedRun } from "./share/link.ts";

export interface Session {
  engine: Engine;
  catalogue: Catalogue;
  experiments: Experiment[];
  /** The run on the stage, or the address of an experiment, for Share to pick up. */
  onStage: { current: SavedRun | string | undefined };
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}
