import type { ComponentChildren } from "preact";
import type { StoredTask } from "#engine";
import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { ActionButtons } from "./action-buttons.tsx";
import { anchor } from "./anchors.ts";
import { tenantColour } from "./gauges.tsx";
import type { Moment, StageProps } from "./moment.ts";
import { moving } from "./motion.ts";
import { isUnlimited } from "./unlimited.ts";
import "./task-card.css";

/** Whether the open transaction has changed the task, so that a crash would undo what is drawn. */
export function isUncommitted(task: StoredTask, { committed, stored }: Moment): boolean {
  return (
    committed !== stored &&
    JSON.stringify(task) !== JSON.stringify(committed.tasks.find(({ id }) => id === task.id))
  );
}

function isClaimed({ state }: StoredTask): boolean {
  return state === "inflight" || state === "cancel_requested";
}

/** Draws the time left on a lease as a ring, with the task's generation in the middle. */
function LeaseRing({ task, moment }: { task: StoredTask; moment: Moment }) {
  const { tick } = moment.world;
  const span = moment.leases.find(
    ({ id, generation }) => id === task.id && generation === task.generation,
  );
  const left =
    isClaimed(task) && task.lease > tick
      ? (task.lease - tick) / (task.lease - (span?.since ?? tick))
      : 0;
  return (
    <svg
      class={`ring ${isClaimed(task) && left === 0 ? "lapsed" : ""}`}
      viewBox="0 0 28 28"
      role="img"
      aria-label={`generation ${task.generation}`}
    >
      <circle cx="14" cy="14" r="11.5" />
      <circle
        class="left"
        cx="14"
        cy="14"
        r="11.5"
        pathLength="1"
        style={{ strokeDashoffset: 1 - left }}
      />
      <text x="14" y="18.3">
        {task.generation}
      </text>
    </svg>
  );
}

function statusText(task: StoredTask, { moment, show }: StageProps): ComponentChildren {
  const { tick } = moment.world;
  if (!task.state) return "no task yet";
  if (isClaimed(task) && task.effect) return "effect stored";
  if (isClaimed(task) && !isUnlimited(task.lease)) {
    return (
      <>
        <Term of="lease" /> {task.lease > tick ? "until" : "ended at"} {task.lease}
      </>
    );
  }
  if (task.reason) return task.reason.replaceAll("_", " ");
  if (task.state === "queued" && task.due && task.due > tick) return `waits until ${task.due}`;
  const facts = [
    show.includes("tenants") && task.tenant,
    show.includes("bytes") && `${task.bytes} B`,
  ];
  return facts.filter(Boolean).join(", ") || (isClaimed(task) ? "running" : "waiting");
}

export function TaskCard(props: StageProps & { task: StoredTask; column: number | undefined }) {
  const { task, moment, show } = props;
  const colour = show.includes("tenants") ? tenantColour(moment.stored, task.tenant) : undefined;
  return (
    <div
      class={`task ${isUncommitted(task, moment) ? "uncommitted" : ""} ${colour ? "owned" : ""}`}
      style={{ gridColumn: props.column, "--owner": colour }}
      title={task.payload}
      {...moving(anchor.task(task.id), [anchor.actor(moment.summary?.actor), anchor.gate])}
    >
      <LeaseRing task={task} moment={moment} />
      <code class="clip">{task.id}</code>
      <span class="clip quiet">
        <span class="visually-hidden">{task.state}, </span>
        {statusText(task, props)}
      </span>
      <ActionButtons moment={moment} kind="task" name={task.id} shown={0} />
    </div>
  );
}

/** Shows a task that a transaction had inserted before a crash rolled it back. */
export function LostCard({ id }: { id: string }) {
  return (
    <div class="task lost">
      <Icon name="crash" />
      <code class="clip">{id}</code>
      <span class="clip">never committed</span>
    </div>
  );
}
