// The engine judges an answer in short slices, so that it can do other work and can be stopped.

import { useEffect, useState } from "preact/hooks";
import type { Judgement } from "#engine";
import { useSession } from "../../session.ts";

const STATES_PER_SLICE = 20;

export interface Submission {
  answer: string;
  judgement?: Judgement;
  /** The error says why the answer cannot run at all. */
  error?: string;
}

export function useJudge(exercise: string): [Submission | undefined, (answer: string) => void] {
  const { engine } = useSession();
  const [submitted, setSubmitted] = useState<Submission>();
  const [judged, setJudged] = useState<Submission>();
  useEffect(() => {
    if (!submitted) return;
    let active = true;
    const judge = async () => {
      await engine.ask("startJudging", exercise, submitted.answer);
      while (active) {
        const judgement = await engine.ask("continueJudging", STATES_PER_SLICE);
        if (active) setJudged({ ...submitted, judgement });
        if (judgement.ruling) return;
      }
    };
    setJudged(submitted);
    judge().catch(({ message }: Error) => active && setJudged({ ...submitted, error: message }));
    return () => {
      active = false;
    };
  }, [engine, exercise, submitted]);
  return [judged, (answer) => setSubmitted({ answer })];
}
