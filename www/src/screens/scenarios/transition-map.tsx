// A small state diagram with the transitions that a run makes, and the steps that make none.

import type { State, StepSummary } from "#engine";
import { edgeKey, routeOf } from "../../stage/edge-routes.ts";
import { anchor, arrowPath, type Box, centre } from "../../stage/geometry.ts";
import { stateName } from "../../stage/place.tsx";
import { Icon } from "../../ui/icon.tsx";
import { TONE_ICONS, toneOf } from "../../ui/status.tsx";
import "./transition-map.css";

const box = (left: number, top: number, width: number, height: number): Box => ({
  left,
  top,
  right: left + width,
  bottom: top + height,
});

const PLACES: [State, Box][] = [
  ["quarantined", box(62, 6, 100, 20)],
  ["cancel_requested", box(232, 6, 110, 20)],
  ["queued", box(62, 62, 100, 34)],
  ["inflight", box(232, 62, 110, 34)],
  ["expired", box(56, 130, 68, 20)],
  ["failed", box(130, 130, 68, 20)],
  ["done", box(204, 130, 68, 20)],
  ["cancelled", box(278, 130, 70, 20)],
];
const BOXES = new Map([
  ...PLACES.map(([state, place]) => [anchor.place(state), place] as const),
  [anchor.gate, box(4, 0, 0, 0)],
]);

/** Returns one of each kind of item, and how many there are of it. */
function tally<T>(items: T[], kindOf: (item: T) => string): [T, number][] {
  const kinds = new Map<string, [T, number]>();
  for (const item of items)
    kinds.set(kindOf(item), [item, (kinds.get(kindOf(item))?.[1] ?? 0) + 1]);
  return [...kinds.values()];
}

const counted = (name: string | null, count: number) => (count > 1 ? `${name} ×${count}` : name);

export function TransitionMap({ steps }: { steps: StepSummary[] }) {
  const edges = steps.flatMap(({ transitions }) => transitions.map(({ edge }) => edge));
  const taken = tally(edges, edgeKey).map(([edge, count]) => ({
    edge,
    name: counted(edge.name, count),
    ...routeOf(edge, edges, BOXES),
  }));
  const unmoving = steps.filter(({ status, transitions }) => status && transitions.length === 0);
  const turnedAway = steps.filter(
    ({ verb, verdict }) => verb === "admit" && verdict === "refusal",
  ).length;
  const description = taken.map(({ edge, name }) => `${name}, to ${edge.to}`).join("; ");
  return (
    <div class="transition-map">
      <svg viewBox="-4 0 358 154" role="img" aria-label={`Transitions: ${description}`}>
        <rect class="room" x="52" y="1" width="300" height="102" rx="9" />
        {PLACES.map(([state, place]) => {
          const [x, y] = centre(place);
          return (
            <g key={state} class={edges.some(({ to }) => to === state) ? "visited" : ""}>
              <rect
                x={place.left}
                y={place.top}
                width={place.right - place.left}
                height={place.bottom - place.top}
                rx="6"
              />
              <text x={x} y={y + 3.5}>
                {stateName(state)}
              </text>
            </g>
          );
        })}
        {turnedAway > 0 && (
          <g class="turned-away">
            <path
              d={arrowPath([
                [4, 66],
                [48, 66],
                [48, 80],
                [4, 80],
              ])}
            />
            <text x="24" y="95">
              {turnedAway} refused
            </text>
          </g>
        )}
        {taken.map(({ edge, points }) => (
          <path key={edgeKey(edge)} data-edge={edgeKey(edge)} d={arrowPath(points)} />
        ))}
        {taken.map(({ edge, name, label: [x, y] }) => (
          <text key={edgeKey(edge)} class="name" x={x} y={y - 4}>
            {name}
          </text>
        ))}
      </svg>
      {unmoving.length > 0 && (
        <p>
          <span class="quiet">No change of state:</span>
          {tally(unmoving, ({ status }) => status ?? "").map(([step, count]) => (
            <span key={step.status} class={`status ${toneOf(step)}`}>
              <Icon name={TONE_ICONS[toneOf(step)]} />
              {counted(step.status, count)}
            </span>
          ))}
        </p>
      )}
    </div>
  );
}
