import { BudgetBar } from "../stage/ledger.tsx";
import type { Moment } from "../stage/moment.ts";
import { Icon, type IconName } from "../ui/icon.tsx";
import { TONE_ICONS, toneOf } from "../ui/status.tsx";
import type { PlaybackControls } from "./use-controls.ts";
import "./timeline.css";
import { barsOf, deadlineOf, lanesOf, MONEY_LANE } from "./timeline-layout.ts";

/** In a run with more steps than this, marks would overlap, so only the current step gets one. */
const MAX_MARKS = 120;
/** With more steps than this, marks stand too close for a label between them. */
const MAX_STEPS_LABELLED = 12;
const MAX_TICKS = 40;
/** A bar that continues after the current step extends by this fraction of a step. */
const OVERHANG = 0.45;
const VERB_ICONS: Record<string, IconName> = {
  wait: "clock",
  queue: "again",
  pause: "pause",
  wake: "play",
  send: "mail",
};

export function Timeline({ moment, controls }: { moment: Moment; controls: PlaybackControls }) {
  const { steps } = moment.overview;
  const { names, down } = lanesOf(moment);
  const deadline = deadlineOf(moment);
  const across = (step: number) => `${(100 * step) / Math.max(1, steps.length)}%`;
  const span = (lane: string, from: number, to: number) => ({
    top: down(lane),
    left: across(from),
    width: across(Math.min(to, moment.step + OVERHANG, steps.length * 1.015) - from),
  });
  const [first, last] =
    steps.length > MAX_MARKS ? [Math.max(0, moment.step - 1), moment.step] : [0, steps.length];
  const past = steps.slice(first, moment.finished);
  const tickEvery = Math.ceil(steps.length / MAX_TICKS);
  const stillToRun =
    moment.statementsRun === null
      ? 0
      : 1 - moment.statementsRun / (moment.frame.statements.length + 1);
  return (
    <section class="timeline" aria-label="Timeline" style={{ "--lanes": names.length }}>
      <div class="lane-names" aria-hidden="true">
        {names.map((lane) => (
          <span key={lane} class="clip">
            {lane.replace(/^\w+ /, "")}
          </span>
        ))}
      </div>
      <div class="lanes">
        <div aria-hidden="true">
          {names.map((lane) => (
            <i key={lane} class="lane" style={{ top: down(lane) }} />
          ))}
          <span class="tick">tick 0</span>
          {steps.map(
            ({ tick, line }, index) =>
              tick !== (steps[index - tickEvery]?.tick ?? 0) &&
              (index + 1) % tickEvery === 0 && (
                <span key={line} class="tick" style={{ left: across(index + 1) }}>
                  {tick}
                </span>
              ),
          )}
          {barsOf(past, first).map(({ key, lane, kind, label, from, to }) => (
            <span key={`${key} ${from}`} class={`bar ${kind}`} style={span(lane, from, to)}>
              {(kind === "waiting" || steps.length <= MAX_STEPS_LABELLED) && (
                <span class="clip">{label}</span>
              )}
            </span>
          ))}
          {past.map(
            ({ accounts: [account], line }, index) =>
              account && (
                <span
                  key={line}
                  class="budget-bar"
                  style={span(MONEY_LANE, first + index + 1, first + index + 2)}
                >
                  <BudgetBar of={account} />
                </span>
              ),
          )}
          {deadline && (
            <i
              class="cutoff"
              style={{
                left: `min(${across(Math.min(deadline.step, 2 * steps.length))}, 100% + 1rem)`,
              }}
            >
              <span>deadline {deadline.tick}</span>
            </i>
          )}
          {moment.overview.broken && (
            <i class="cutoff" style={{ left: across(moment.overview.broken[0]) }}>
              <span>broken</span>
            </i>
          )}
          <i class="playhead" style={{ left: across(moment.step - stillToRun) }} />
          {steps.slice(first, last).map((step, index) => (
            <span
              key={step.line}
              class={`mark ${index < past.length ? (step.status || step.crash ? toneOf(step) : "plain") : "ahead"}`}
              style={{ top: down(step.actor), left: across(first + index + 1) }}
            >
              {index < past.length && (
                <Icon name={VERB_ICONS[step.verb] ?? TONE_ICONS[toneOf(step)]} />
              )}
            </span>
          ))}
        </div>
        <input
          type="range"
          aria-label="Position in the run"
          aria-valuetext={`Step ${moment.step} of ${steps.length}`}
          max={steps.length}
          value={moment.step}
          onInput={(event) => controls.seek(event.currentTarget.valueAsNumber)}
        />
      </div>
    </section>
  );
}
