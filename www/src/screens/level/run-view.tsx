// A handler's run on the stage, and what its code did at the current step.

import type { Note } from "#engine";
import type { LineMark } from "../../editor/code-editor.tsx";
import { Invariants } from "../../player/invariants.tsx";
import { NarratedStage } from "../../player/narration.tsx";
import { PlaybackButtons } from "../../player/playback-buttons.tsx";
import { useControls } from "../../player/use-controls.ts";
import type { Run } from "../../player/use-run.ts";
import { useStageInView } from "../../player/use-stage-in-view.ts";
import { isOver, type Moment } from "../../stage/moment.ts";
import { Timeline } from "../../timeline/timeline.tsx";
import type { Failure } from "./shared-code.ts";

/** Marks the line at which each worker stands. A worker between two attempts stands nowhere. */
export function linesOfWorkers({ overview, step, actors }: Moment, notes: Note[]): LineMark[] {
  const marks = new Map<number, string[]>();
  const acting = overview.steps[step - 1]?.actor;
  for (const { name, working } of actors.toSorted(
    (left, right) => +(right.name === acting) - +(left.name === acting),
  )) {
    const isOwn = (index: number) => index < step && overview.steps[index]?.actor === name;
    const last = notes.findLastIndex(
      (_, index) => isOwn(index) && overview.steps[index]?.verb !== "wake",
    );
    const line = notes[last]?.line;
    if (line && (working || name === acting)) marks.set(line, [...(marks.get(line) ?? []), name]);
  }
  return [...marks].map(([line, names]) => ({ line, label: names.join(" ") }));
}

export function StepNote({ note: { exchange, output } }: { note: Note }) {
  if (!exchange && output.length === 0) return null;
  const rows = exchange && [
    ["Request", exchange.request],
    ["Key", exchange.key ?? "none"],
    ["Body", exchange.body || "none"],
    [
      exchange.lost && exchange.reply ? "Lost reply" : "Reply",
      exchange.reply ?? "none, because the request was lost",
    ],
  ];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll this area
    <section class="step-note" aria-label="What your code did at this step" tabIndex={0}>
      <dl>
        {[...(rows ?? []), ...(output.length > 0 ? [["Output", output.join("\n")]] : [])].map(
          ([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
        )}
      </dl>
    </section>
  );
}

export function RunView({ run, verdict: { ruling, headline } }: { run: Run; verdict: Failure }) {
  const controls = useControls(run.cursor, run.moment);
  const theatre = useStageInView(run.moment);
  const isHarmed = ruling !== "right" && isOver(run.moment);
  const moment: Moment = { ...run.moment, harm: isHarmed ? headline : null, isOfHandler: true };
  return (
    <>
      <div class="theatre" ref={theatre}>
        <NarratedStage moment={moment} show={run.saved.show} />
        <Timeline moment={moment} onSeek={controls.seek}>
          <Invariants moment={moment} />
        </Timeline>
      </div>
      <PlaybackButtons moment={moment} controls={controls} />
    </>
  );
}
