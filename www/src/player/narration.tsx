// The narration is the sentence above the stage that says what the current step did.

import { ActionButtons } from "../stage/action-buttons.tsx";
import type { Moment } from "../stage/moment.ts";
import { Icon } from "../ui/icon.tsx";
import { TextWithCode } from "../ui/prose.tsx";
import { Term } from "../ui/term.tsx";
import "./narration.css";

function sentence({ statementsRun, statements, frame, summary }: Moment): string | null {
  if (statementsRun === null) return frame.narration;
  const place = `statement ${statementsRun} of ${frame.statements.length}`;
  return `Inside ${summary?.actor}'s \`${summary?.verb}\`, ${place}. ${statements.at(-1)?.purpose}`;
}

export function Narration({ moment, notice }: { moment: Moment; notice?: string | undefined }) {
  const text = sentence(moment);
  const breach = moment.statementsRun === null ? moment.violations[0] : undefined;
  const hint =
    moment.overview.steps.length > 0 ? (
      <>
        Press <b>Step</b> to begin.
      </>
    ) : (
      "Make a move with the buttons below."
    );
  return (
    <div class="narration">
      <p
        aria-live="polite"
        aria-atomic="true"
        class={breach || (text && text.length > 130) ? "long" : ""}
      >
        {text ? (
          <TextWithCode text={text} />
        ) : (
          <span class="quiet">
            {notice ?? "The queue is empty."} {hint}
          </span>
        )}
        {breach && <b class="surprise"> Broken: {breach.detail}.</b>}
        {moment.statementsRun === null && moment.summary?.surprise && (
          <b class="surprise">
            {" "}
            Unexpected: <TextWithCode text={moment.summary.surprise} />
          </b>
        )}
      </p>
      <div class="clock">
        <span class="label">
          <Icon name="clock" />
          <Term of="tick" />
        </span>
        <b>{moment.world.tick}</b>
      </div>
      <ActionButtons moment={moment} kind="clock" shown={2} />
    </div>
  );
}
