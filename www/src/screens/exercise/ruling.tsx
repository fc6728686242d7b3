import type { Exhibit, Ruling } from "#engine";
import { Icon } from "../../ui/icon.tsx";
import { TextWithCode } from "../../ui/prose.tsx";
import type { Submission } from "./use-judge.ts";

const RULINGS: Record<Ruling, [words: string, tone: string]> = {
  right: ["Right", "good"],
  blocking: ["Safe, but it blocks valid work", "refused"],
  unsafe: ["Unsafe", "broken"],
};

interface Props {
  submission: Submission | undefined;
  /** Whether the answer has been edited since it was judged. */
  outdated: boolean;
  shown: Exhibit | undefined;
  onShow(finding: Exhibit): void;
}

export function RulingView({ submission, outdated, shown, onShow }: Props) {
  const { judgement, error } = submission ?? {};
  const { ruling, effort, findings = [] } = judgement ?? {};
  const [words, tone] = ruling
    ? RULINGS[ruling]
    : error
      ? ["Your answer cannot run", "broken"]
      : ["Checking", ""];
  return (
    <div role="status" aria-busy={Boolean(submission) && !ruling && !error}>
      {submission && (
        <div class={`goal ruling ${tone}`}>
          <b>
            {outdated && "Before your edit: "}
            {words}
            {findings.length > 1 && <span class="quiet"> · pick a run to watch</span>}
          </b>
          {error ? (
            <TextWithCode text={error} />
          ) : findings.length > 1 ? (
            findings.map((finding) => (
              <button
                key={finding.detail}
                type="button"
                class={RULINGS[finding.ruling][1]}
                aria-pressed={finding === shown}
                onClick={() => onShow(finding)}
              >
                <Icon name={finding.ruling === "right" ? "check" : "cross"} />
                <span>
                  <TextWithCode text={finding.detail} />
                </span>
              </button>
            ))
          ) : findings[0] ? (
            <TextWithCode
              text={`${findings[0].detail.replace(/\.?$/, ".")} You can step through that run here.`}
            />
          ) : ruling ? (
            `Your answer did the right thing in ${effort}.`
          ) : (
            effort
          )}
        </div>
      )}
    </div>
  );
}
