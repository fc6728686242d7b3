// What every view can count on.

import { createContext } from "preact";
import { useContext, useLayoutEffect } from "preact/hooks";
import type { Catalogue, Experiment } from "#engine";
import type { Stop } from "./course/activities.ts";
import type { Engine } from "./engine/client.ts";
import type { SavedRun } from "./share/link.ts";

export interface Session {
  engine: Engine;
  catalogue: Catalogue;
  experiments: Experiment[];
  path: Stop[];
  /** The run on the stage, or the address of what is on view, for Share to pick up. */
  onStage: { current: SavedRun | string | undefined };
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext) as Session;
}

export function useShared(shared: SavedRun | string): void {
  const { onStage } = useSession();
  useLayoutEffect(() => {
    onStage.current = shared;
    return () => {
      onStage.current = undefined;
    };
  }, [shared, onStage]);
}

export const SetHere = createContext<(id: string | undefined) => void>(() => {});

/** Tells the header which stop of the course is on view, or that the sandbox is. */
export function useHere(id: string): void {
  const setHere = useContext(SetHere);
  useLayoutEffect(() => {
    setHere(id);
    return () => setHere(undefined);
  }, [id, setHere]);
}
