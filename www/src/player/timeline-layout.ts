// Computes the layout of the timeline. The horizontal axis counts steps, not ticks.

import type { StepSummary } from "#engine";
import type { Moment } from "../stage/moment.ts";

const MAX_LANES = 5;
/** These lane names contain a space, so they cannot clash with an actor's name. */
const WAIT_LANE = "in backoff";
export const MONEY_LANE = "the money";

export interface Lanes {
  names: string[];
  /** Returns the vertical centre of an actor's lane or a named lane. Null centres on all actors. */
  down(who: string | null): string;
}

/** Gives each actor a lane. If there are too many, actors share lanes, and workers share last. */
export function lanesOf({ overview: { steps }, world: { actors } }: Moment): Lanes {
  const extras = [
    ...(steps.some((step) => step.waits_until !== null) ? [WAIT_LANE] : []),
    ...(steps.some((step) => step.accounts.length > 0) ? [MONEY_LANE] : []),
  ];
  const groupings = [
    actors.map(({ name }) => name),
    actors.map(({ name, role }) => (role === "worker" ? name : "the others")),
  ];
  const byRole = actors.map(({ role }) => `${role}s`);
  const fits = (lanes: string[]) =>
    new Set(lanes).size + extras.length <= MAX_LANES && lanes.some((lane) => lane !== "the others");
  const grouping = groupings.find(fits) ?? byRole;
  const people = [...new Set(grouping)];
  const names = [...people, ...extras];
  const down = (who: string | null) => {
    const lane = grouping[actors.findIndex(({ name }) => name === who)] ?? who;
    const index = lane === null ? (people.length - 1) / 2 : names.indexOf(lane);
    return `${(100 * (index + 0.5)) / Math.max(1, names.length)}%`;
  };
  return { names, down };
}

export interface Bar {
  key: string;
  lane: string;
  kind: "lease" | "believed" | "waiting";
  label: string;
  from: number;
  to: number;
}

/** Makes a bar for each range of steps over which a lease, a mistaken belief or a wait lasts. */
export function barsOf(steps: StepSummary[], first: number): Bar[] {
  const bars: Bar[] = [];
  steps.forEach(({ leases, waits_until }, index) => {
    const extend = (bar: Omit<Bar, "from" | "to">) => {
      const step = first + index + 1;
      const running = bars.findLast(({ key, to }) => key === bar.key && to === step);
      if (running) running.to++;
      else bars.push({ ...bar, from: step, to: step + 1 });
    };
    for (const { actor, id, generation, live } of leases) {
      const [kind, label] = live
        ? (["lease", `lease, gen ${generation}`] as const)
        : (["believed", "believed"] as const);
      extend({ key: `${id} ${generation} ${kind}`, lane: actor, kind, label });
    }
    if (waits_until !== null) {
      extend({
        key: `${waits_until}`,
        lane: WAIT_LANE,
        kind: "waiting",
        label: `until ${waits_until}`,
      });
    }
  });
  return bars;
}

/** Returns the latest deadline so far, and the first step that reaches it (or infinity). */
export function deadlineOf({
  overview: { steps },
  finished,
}: Moment): { tick: number; step: number } | undefined {
  const seenAt = steps.slice(0, finished).findLastIndex(({ deadline }) => deadline !== null);
  const tick = steps[seenAt]?.deadline;
  if (!tick) return undefined;
  const reached = steps.findIndex((step, index) => index > seenAt && step.tick >= tick);
  return { tick, step: reached < 0 ? Number.POSITIVE_INFINITY : reached + 0.5 };
}
