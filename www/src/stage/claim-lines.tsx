// Draws a line from an actor to each task that it believes it holds, and to a task on which its
// command was just refused.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { anchor, type Box, boxes } from "./anchors.ts";
import { columnOf } from "./capacity.tsx";
import type { Moment } from "./moment.ts";
import "./claim-lines.css";

interface Claim {
  actor: string;
  id: string;
  kind: "held" | "believed" | "rejected";
}

function claimsOf({ world, leases, summary, statementsRun }: Moment): Claim[] {
  const working = world.actors.filter((actor) => actor.working).map(({ name }) => name);
  const claims = leases
    .filter(({ actor }) => working.includes(actor))
    .map(({ actor, id, live }): Claim => ({ actor, id, kind: live ? "held" : "believed" }));
  const { actor, subject, verdict, verb } = summary ?? {};
  // A refused `admit` gets no line, because the gate shows it.
  const refused =
    actor && subject && statementsRun === null && verdict === "refusal" && verb !== "admit";
  const holds = claims.some((claim) => claim.actor === actor && claim.id === subject);
  return refused && !holds ? [...claims, { actor, id: subject, kind: "rejected" }] : claims;
}

/** Half of the gap between two columns of cards. */
const GUTTER = 3;
const CROSS_RADIUS = 9;
/** The distance in pixels from the first card up to the top of the column titles. */
const TITLES = 28;

/** Draws one line. `firstCardTop` is set only when other cards are above this task's card. */
function ClaimLine(props: {
  from: Box;
  to: Box;
  kind: Claim["kind"];
  finished: boolean;
  firstCardTop: number | undefined;
}) {
  const { from, to, kind, finished, firstCardTop } = props;
  const [fromX, fromY] = [from.x + from.width / 2, from.y + from.height];
  const curveTo = (x: number, y: number) => {
    const middle = (fromY + y) / 2;
    return `M${fromX} ${fromY}C${fromX} ${middle} ${x} ${middle} ${x} ${y}`;
  };
  // Each line meets the task on its actor's side, so the lines of two actors stay apart. A line to
  // a finished task ends at the right, so that it does not cross the column's title.
  const lean = Math.max(-0.35, Math.min(0.35, (fromX - to.x - to.width / 2) / 500));
  const refused = kind === "rejected";
  // A line to a lower card runs beside the cards above it, so that it does not cross their text.
  const beside = firstCardTop !== undefined;
  const [toX, toY] = beside
    ? [to.x + to.width + GUTTER, to.y + to.height / 2]
    : [to.x + to.width * (finished ? 0.85 : 0.5 + lean), to.y - (refused ? CROSS_RADIUS : 0)];
  return (
    <g class={kind}>
      <path
        d={
          beside
            ? `${curveTo(toX, Math.max(fromY, firstCardTop - TITLES))}V${toY - GUTTER}q0 ${GUTTER} ${-GUTTER} ${GUTTER}`
            : curveTo(toX, toY)
        }
      />
      {beside && !refused && <circle class="end" cx={toX - GUTTER} cy={toY} r="2" />}
      {refused && (
        <g transform={`translate(${toX} ${toY})`}>
          <circle r={CROSS_RADIUS} />
          <path d="m-3.5-3.5 7 7m0-7-7 7" />
        </g>
      )}
    </g>
  );
}

export function ClaimLines({ moment }: { moment: Moment }) {
  const canvas = useRef<SVGSVGElement>(null);
  const [places, setPlaces] = useState(new Map<string, Box>());
  useLayoutEffect(() => {
    const stage = canvas.current?.parentElement;
    if (!stage) return;
    // An observer reports once at the start too, before the next paint.
    const observer = new ResizeObserver(() => setPlaces(boxes(stage)));
    observer.observe(stage);
    return () => observer.disconnect();
  }, [moment]);
  const [first] = moment.stored.tasks.filter(columnOf);
  const top = first && places.get(anchor.task(first.id))?.y;
  return (
    <svg class="claim-lines" ref={canvas} aria-hidden="true">
      {claimsOf(moment).map(({ actor, id, kind }) => {
        const [from, to] = [places.get(anchor.actor(actor)), places.get(anchor.task(id))];
        const finished = moment.stored.tasks.some((task) => task.id === id && !columnOf(task));
        const firstCardTop = finished || id === first?.id ? undefined : top;
        return (
          from &&
          to && (
            <ClaimLine
              key={`${actor} ${id} ${kind === "rejected"}`}
              {...{ from, to, kind, finished, firstCardTop }}
            />
          )
        );
      })}
    </svg>
  );
}
