// The words and numbers around one side's picture. They are also its text alternative.

import { formatAmount, formatCents, formatCount } from "../format-amount.ts";
import { Mark } from "../marks.tsx";
import { endPile, type Layout } from "./layout.ts";
import { sizeOf } from "./piles.ts";
import { countOf, type Moment } from "./stations.tsx";

export function StationNames({ film, side, snapshot, layout }: Moment & { layout: Layout }) {
  const arrived = snapshot.counts
    .filter((_, track) => film.tracks[track]?.trip === "arrive")
    .reduce((sum, count) => sum + count, 0);
  const [queued, atEnd] = [sizeOf(snapshot.queue), sizeOf(endPile(film, snapshot))];
  const last: [string, string] = film.service
    ? ["At the service", formatCount(atEnd, "call")]
    : film.budget
      ? ["Bill", formatCents(countOf(film, snapshot, "spent"))]
      : ["Finished", formatAmount(atEnd)];
  const stations: [name: string, value: string, perDot: number][] = [
    ["Arrivals", formatAmount(arrived), 1],
    [
      "Queue",
      side.slots ? `${queued} of ${side.slots}` : formatCount(queued, "task"),
      layout.queue.perDot,
    ],
    ["Workers", `${sizeOf(snapshot.workers)} busy`, layout.workers.perDot],
    [...last, layout.end.perDot],
  ];
  return (
    <dl class="station-names">
      {stations.map(([name, value, perDot]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
          {perDot > 1 && <dd class="dot-scale">1 dot = {perDot}</dd>}
        </div>
      ))}
    </dl>
  );
}

export function Signs({ side, snapshot, stalled }: Moment) {
  return (
    <p class="signs">
      {side.guarded && (
        <span class={snapshot.breaker_open ? "refused" : ""}>
          Circuit breaker {snapshot.breaker_open ? "stops calls" : "allows calls"}
        </span>
      )}
      <span class={stalled ? "broken" : ""}>{stalled ? "Outage" : "Service up"}</span>
    </p>
  );
}

export function Tallies({ film, snapshot }: Moment) {
  return (
    <ul class="tallies">
      {film.tracks.map(({ label, subject }, track) => {
        const count = snapshot.counts[track] ?? 0;
        const money = subject === "spent" || subject === "reserved";
        return (
          label && (
            <li key={label} class={count ? "" : "quiet"}>
              <Mark subject={subject} />
              <b>{money ? formatCents(count) : formatAmount(count)}</b> <span>{label}</span>
            </li>
          )
        );
      })}
    </ul>
  );
}
