import type { StepSummary } from "#engine";
import { Icon, type IconName } from "../parts/icon.tsx";
import { TONE_ICONS, toneOf } from "../parts/status.tsx";
import type { Moment } from "../run/moment.ts";
import type { Controls } from "../run/use-controls.ts";
import "./timeline.css";

const MOST_LANES = 4;
/** In a longer run, only this many steps around the current one get a mark. */
const MOST_MARKS = 120;
const VERB_ICONS: Record<string, IconName> = {
  wait: "clock",
  queue: "again",
  pause: "pause",
  wake: "play",
  send: "mail",
};

interface Bar {
  key: string;
  actor: string;
  from: number;
  to: number;
  live: boolean;
  generation: number;
}

/** Joins each claim's steps into one bar while it is live, and another while it is only believed. */
function barsOf(steps: StepSummary[], first: number): Bar[] {
  const bars: Bar[] = [];
  steps.forEach(({ leases }, index) => {
    const step = first + index + 1;
    for (const { actor, id, generation, live } of leases) {
      const key = `${id} ${generation} ${live}`;
      const running = bars.findLast((bar) => bar.key === key && bar.to === step);
      if (running) running.to++;
      else bars.push({ key, actor, from: step, to: step + 1, live, generation });
    }
  });
  return bars;
}

export function Timeline({ moment, controls }: { moment: Moment; controls: Controls }) {
  const { steps } = moment.overview;
  const { actors } = moment.world;
  const crowded = actors.length > MOST_LANES;
  const laneOf = new Map(actors.map(({ name, role }) => [name, crowded ? `${role}s` : name]));
  const lanes = [...new Set(laneOf.values())];
  const across = (step: number) => `${(100 * step) / Math.max(1, steps.length)}%`;
  const down = (actor: string | null) => {
    const lane = actor === null ? (lanes.length - 1) / 2 : lanes.indexOf(laneOf.get(actor) ?? "");
    return `${(100 * (lane + 0.5)) / Math.max(1, lanes.length)}%`;
  };
  const first = Math.max(0, moment.step - MOST_MARKS / 2);
  const near = steps.slice(first, first + MOST_MARKS);
  const tickEvery = Math.ceil(steps.length / 40);
  return (
    <section class="timeline" aria-label="Timeline">
      <div class="lane-names" aria-hidden="true">
        {lanes.map((lane) => (
          <span key={lane} class="clip">
            {lane}
          </span>
        ))}
      </div>
      <div class="lanes">
        <div aria-hidden="true">
          {lanes.map((lane, index) => (
            <i
              key={lane}
              class="lane"
              style={{ top: `${(100 * (index + 0.5)) / lanes.length}%` }}
            />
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
          {barsOf(steps.slice(first, moment.finished), first).map(
            ({ key, actor, from, to, live, generation }) => (
              <span
                key={`${key} ${from}`}
                class={live ? "bar" : "bar believed"}
                style={{
                  top: down(actor),
                  left: across(from),
                  width: across(Math.min(to, moment.step + 0.45, steps.length) - from),
                }}
              >
                <span class="clip">{live ? `lease, gen ${generation}` : "believed"}</span>
              </span>
            ),
          )}
          <i
            class="playhead"
            style={{
              left: across(
                moment.step -
                  (moment.beat === null ? 0 : 1 - moment.beat / (moment.frame.beats.length + 1)),
              ),
            }}
          />
          {near.map((step, index) => {
            const past = first + index < moment.finished;
            return (
              <span
                key={step.line}
                class={`mark ${past ? (step.status || step.crash ? toneOf(step) : "plain") : "ahead"}`}
                style={{ top: down(step.actor), left: across(first + index + 1) }}
              >
                {past && <Icon name={VERB_ICONS[step.verb] ?? TONE_ICONS[toneOf(step)]} />}
              </span>
            );
          })}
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
