import type { StepSummary } from "#engine";
import { Icon, type IconName } from "./icon.tsx";
import "./status.css";

export type Tone = "good" | "refused" | "broken";

export const TONE_ICONS: Record<Tone, IconName> = {
  good: "check",
  refused: "cross",
  broken: "crash",
};

/** These statuses mean that the command succeeded, but the task did not. */
const BAD_NEWS_STATUSES = ["retry", "failed", "expired", "quarantined"];

export function toneOf({ crash, verdict, status }: StepSummary): Tone {
  if (crash || verdict === "failure" || verdict === "bad_input") return "broken";
  return verdict === "refusal" || BAD_NEWS_STATUSES.includes(status ?? "") ? "refused" : "good";
}

/** Shows how a step ended. It uses a word and an icon, so that colour is not the only signal. */
export function Status({ of }: { of: StepSummary }) {
  if (!of.status) return null;
  return (
    <span class={`status ${toneOf(of)}`}>
      <Icon name={TONE_ICONS[toneOf(of)]} />
      {of.status}
    </span>
  );
}
