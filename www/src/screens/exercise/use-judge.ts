// The engine judges an answer in slices, so that the page stays free and can call it off.

import { useEffect, useState } from "preact/hooks";
import type { Judgement } from "#engine";
import { useSession } from "../../session.ts";

const STATES_PER_SLICE = 20;

export interface Hearing {
  answer: string;
  judgement?: Judgement;
  /** Why the answer cannot run at all. */
  error?: string;
}

export function useJudge(exercise: string): [Hearing | undefined, (answer: string) => void] {
  const { engine } = useSession();
  const [asked, setAsked] = useState<Hearing>();
  const [heard, setHeard] = useState<Hearing>();
  useEffect(() => {
    if (!asked) return;
    let wanted = true;
    const hear = async () => {
      await engine.ask("startJudging", exercise, asked.answer);
      while (wanted) {
        const judgement = await engine.ask("continueJudging", STATES_PER_SLICE);
        if (wanted) setHeard({ ...asked, judgement });
        if (judgement.ruling) return;
      }
    };
    setHeard(asked);
    hear().catch(({ message }: Error) => wanted && setHeard({ ...asked, error: message }));
    return () => {
      wanted = false;
    };
  }, [engine, exercise, asked]);
  return [heard, (answer) => setAsked({ answer })];
}
