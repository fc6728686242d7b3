// The judge's verdict under the editor, or its progress.

import type { HandlerRuling } from "#engine";
import { TextWithCode } from "../../ui/prose.tsx";
import type { Failure } from "./shared-code.ts";
import type { Judged } from "./use-judging.ts";

const RULINGS: Record<HandlerRuling, [words: string, tone: string]> = {
  right: ["Right", "good"],
  blocking: ["Safe, but it blocks valid work", "refused"],
  unsafe: ["Unsafe", "broken"],
  error: ["This cannot be judged", "broken"],
};

interface Props {
  judged: Judged | undefined;
  /** The verdict on the stage. It comes from a link until the judge has given one here. */
  verdict: Failure | undefined;
  /** Whether the code has been edited since that verdict. */
  outdated: boolean;
}

export function VerdictView({ judged, verdict, outdated }: Props) {
  const isOneRun = judged && "plan" in judged.trial;
  const busy = judged !== undefined && !judged.verdict && !judged.error;
  const [words, tone] = verdict ? RULINGS[verdict.ruling] : ["The judge could not work", "broken"];
  const passedOneRun = isOneRun && verdict?.ruling === "right";
  const { runs = 0, runs_left = 1, faults = 0 } = judged?.progress ?? {};
  return (
    <div role="status" aria-busy={busy}>
      {busy ? (
        <div class="goal ruling">
          <b>Judging</b>
          {runs.toLocaleString("en")} runs so far, now with {faults}{" "}
          {faults === 1 ? "fault" : "faults"} in each.
          <progress
            aria-label="The runs that are known so far"
            value={runs}
            max={runs + runs_left}
          />
        </div>
      ) : (
        (verdict || judged?.error) && (
          <div class={`goal ruling ${passedOneRun ? "" : tone}`}>
            <b>
              {outdated && "Before your edit: "}
              {!judged && "According to the link: "}
              {passedOneRun ? "One run" : words}
            </b>
            <TextWithCode text={judged?.error ?? verdict?.detail ?? ""} />
          </div>
        )
      )}
    </div>
  );
}
