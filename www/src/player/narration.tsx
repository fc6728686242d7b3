// The stage, under the sentence that says what the current step did. Harm is a headline above both.

import type { Panel } from "#engine";
import { ActionButtons } from "../stage/action-buttons.tsx";
import { endedStep, type Moment } from "../stage/moment.ts";
import { Stage } from "../stage/stage.tsx";
import { Icon } from "../ui/icon.tsx";
import { TextWithCode } from "../ui/prose.tsx";
import { Term } from "../ui/term.tsx";
import "./narration.css";

function sentence({ statementsRun, statements, frame, summary }: Moment): string | null {
  if (statementsRun === null) return frame.narration;
  const place = `statement ${statementsRun} of ${frame.statements.length}`;
  return `This is ${place} in ${summary?.actor}'s \`${summary?.verb}\`. ${statements.at(-1)?.purpose}`;
}

/** Work that was done twice, or else a broken invariant. It stays for the rest of the run. */
function Headline({ moment }: { moment: Moment }) {
  const { duplicates, violations, overview } = moment;
  // A judge's sentence explains more than the others do. Any other harm gives way to them.
  const harm =
    moment.isOfHandler || duplicates.length + violations.length === 0 ? moment.harm : null;
  const [[latest, ...others], [breach]] = [duplicates, violations];
  if (!latest && !breach && !harm) return null;
  const details = [
    latest?.cause,
    ...others.map(({ headline }) => headline),
    latest && overview.promises_once && "That breaks `promise once`.",
    breach && `${latest ? "An invariant is broken too: " : ""}${breach.detail}.`,
  ];
  return (
    <div class="headline">
      <Icon name="warning" />
      <strong>
        <TextWithCode text={harm ?? latest?.headline ?? "An invariant is broken:"} />
      </strong>
      <span>
        <TextWithCode text={harm ? "" : details.filter(Boolean).join(" ")} />
      </span>
    </div>
  );
}

interface Props {
  moment: Moment;
  show: Panel[];
  notice?: string | undefined;
  /** Whether to show the step's caption, because no list of steps or script is beside the stage. */
  captioned?: boolean;
}

export function NarratedStage({ moment, show, notice, captioned }: Props) {
  const text = sentence(moment);
  const surprise = endedStep(moment)?.surprise;
  const hint =
    moment.overview.steps.length > 0 ? (
      <>
        Press <b>Step</b> to begin.
      </>
    ) : (
      "Press one of the buttons below to begin."
    );
  return (
    <div class="centre">
      <div class="narration">
        <div class="told" aria-live="polite" aria-atomic="true">
          <Headline moment={moment} />
          <p class={text && text.length > 150 ? "long" : ""}>
            {captioned && moment.summary?.caption && <q>{moment.summary.caption}</q>}
            {text ? (
              <TextWithCode text={text} />
            ) : (
              <span class="quiet">
                {notice ?? "The queue is empty."} {hint}
              </span>
            )}
            {surprise && (
              <b class="surprise">
                {" "}
                Unexpected: <TextWithCode text={surprise} />
              </b>
            )}
          </p>
        </div>
        <div class="clock">
          <span class="label">
            <Icon name="clock" />
            <Term of="tick">{moment.isOfHandler ? "tick = ms" : "tick"}</Term>
          </span>
          <b>{moment.tick}</b>
        </div>
        <ActionButtons moment={moment} kind="clock" shown={2} />
      </div>
      <Stage moment={moment} show={show} />
    </div>
  );
}
