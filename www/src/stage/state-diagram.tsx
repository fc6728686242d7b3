import type { State } from "#engine";
import { Term } from "../ui/term.tsx";
import type { StageProps } from "./moment.ts";
import "./state-diagram.css";

type Node = State | "new";
type Point = readonly [x: number, y: number];

const PLACES: Record<Node, Point> = {
  new: [6, 38],
  queued: [58, 38],
  inflight: [160, 38],
  quarantined: [108, 74],
  cancel_requested: [190, 10],
  cancelled: [300, 10],
  done: [300, 32],
  failed: [300, 54],
  expired: [300, 76],
};

/**
 * These transitions are always drawn, and `bow` bends the arrow. Others appear when a task takes
 * them.
 */
const EDGES: [from: Node, to: Node, bow: number][] = [
  ["new", "queued", 0],
  ["queued", "inflight", 0],
  ["inflight", "inflight", 0],
  ["inflight", "done", 0],
  ["inflight", "quarantined", 0],
  ["quarantined", "queued", 0],
  ["queued", "cancelled", -22],
];

const RETRY_EDGES: typeof EDGES = [
  ["inflight", "queued", -14],
  ["inflight", "failed", 0],
  ["inflight", "expired", 0],
];

const halfWidth = (node: Node) => (node === "new" ? 3 : node.length * 2.9 + 8);

/** Returns the point at which a line from a node's centre to the target leaves the node's box. */
function border(node: Node, [targetX, targetY]: Point): Point {
  const [x, y] = PLACES[node];
  const [dx, dy] = [targetX - x, targetY - y];
  const reach = Math.min((halfWidth(node) + 2) / Math.abs(dx), 12 / Math.abs(dy));
  return [x + dx * reach, y + dy * reach];
}

function path(from: Node, to: Node, bow: number): string {
  const [[fromX, fromY], [toX, toY]] = [PLACES[from], PLACES[to]];
  if (from === to) return `M${fromX + 24} ${fromY + 11}c8 20 -22 20 -16 1`;
  const bend: Point = [(fromX + toX) / 2, (fromY + toY) / 2 + bow];
  return `M${border(from, bend)}Q${bend} ${border(to, bend)}`;
}

export function StateDiagram({ moment, show }: StageProps) {
  const transitions = moment.statementsRun === null ? moment.frame.transitions : [];
  const taken = transitions.map(({ from, to }): [Node, Node] => [from ?? "new", to]);
  const isTaken = (from: Node, to: Node) =>
    taken.some((edge) => edge[0] === from && edge[1] === to);
  const asked = taken.flat().includes("cancel_requested");
  // The arrow to "cancelled" is hidden while "cancel_requested" is shown, because they overlap.
  const usual = [...EDGES, ...(show.includes("retries") ? RETRY_EDGES : [])].filter(
    ([, to]) => !(asked && to === "cancelled"),
  );
  const unusual = taken.filter(
    ([from, to]) => !usual.some((edge) => edge[0] === from && edge[1] === to),
  );
  const edges = [
    ...usual,
    ...unusual.map(([from, to]) => [from, to, to === "queued" ? -14 : 0] as const),
  ];
  const nodes = new Set(edges.flatMap(([from, to]): Node[] => [to, from]));
  const description =
    taken.map(([from, to]) => `${from} to ${to}`).join(", ") || "no change of state";
  return (
    <section class="states">
      <h2 class="label">
        <Term of="states">States</Term>
      </h2>
      <svg viewBox="0 0 336 85" role="img" aria-label={`State diagram: ${description}`}>
        {["arrow", "arrow-lit"].map((id) => (
          <marker
            key={id}
            id={id}
            viewBox="0 0 6 6"
            refX="5"
            refY="3"
            markerWidth="6"
            markerHeight="6"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0 6 3 0 6z" />
          </marker>
        ))}
        {edges.map(([from, to, bow]) => (
          <path
            key={from + to}
            class={isTaken(from, to) ? "edge lit" : "edge"}
            d={path(from, to, bow)}
          />
        ))}
        {[...nodes].map((node) => {
          const [x, y] = PLACES[node];
          if (node === "new") return <circle key={node} cx={x} cy={y} r="3" />;
          return (
            <g key={node} class={taken.some(([, to]) => to === node) ? "lit" : ""}>
              <rect
                x={x - halfWidth(node)}
                y={y - 9}
                width={2 * halfWidth(node)}
                height="18"
                rx="9"
              />
              <text x={x} y={y + 3.8}>
                {node}
              </text>
            </g>
          );
        })}
      </svg>
    </section>
  );
}
