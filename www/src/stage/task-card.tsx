// A task, as a card with its lease and limits, or as a chip with only its id.

import type { StoredTask } from "#engine";
import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { ActionButtons } from "./action-buttons.tsx";
import { tenantColour } from "./capacity.tsx";
import { anchor } from "./geometry.ts";
import type { Moment, StageProps } from "./moment.ts";
import { RetryLimits } from "./retry-limits.tsx";
import { isUnlimited } from "./unlimited.ts";
import "./task-card.css";

type Props = StageProps & { task: StoredTask };

const isClaimed = ({ state }: StoredTask) => state === "inflight" || state === "cancel_requested";

function isUncommitted(task: StoredTask, { committed }: Moment): boolean {
  const row = committed.tasks.find(({ seq }) => seq === task.seq);
  return JSON.stringify(row) !== JSON.stringify(task);
}

/** The ring drains as the lease runs out. The number inside it is the task's generation. */
function LeaseRing({ task, moment: { tick, leases } }: Props) {
  const span = leases.find(
    ({ id, generation }) => id === task.id && generation === task.generation,
  );
  const live = isClaimed(task) && task.lease > tick;
  const left = live ? (task.lease - tick) / (task.lease - (span?.since ?? tick)) : 0;
  return (
    <svg
      class={`ring ${isClaimed(task) && !live ? "lapsed" : ""}`}
      viewBox="0 0 28 28"
      role="img"
      aria-label={`fencing token ${task.generation}`}
    >
      <circle cx="14" cy="14" r="11.5" />
      <circle
        class="left"
        cx="14"
        cy="14"
        r="11.5"
        pathLength="1"
        transform="rotate(-90 14 14)"
        style={{ strokeDashoffset: 1 - left }}
      />
      <text x="14" y="18.5">
        {task.generation}
      </text>
    </svg>
  );
}

function Facts({ task, moment: { tick }, show }: Props) {
  const facts = [
    !task.state && "no task row",
    isClaimed(task) && task.effect && "effect stored",
    task.reason && `reason: ${task.reason.replaceAll("_", " ")}`,
    task.state === "queued" && task.due && task.due > tick && `waits until tick\u00a0${task.due}`,
    show.includes("tenants") && task.tenant,
    show.includes("bytes") && `${task.bytes}\u00a0${task.bytes === 1 ? "byte" : "bytes"}`,
  ].filter(Boolean);
  const lapsed = task.lease <= tick;
  return (
    <>
      {isClaimed(task) && !isUnlimited(task.lease) && (
        <p class={lapsed ? "lapsed" : "quiet"}>
          <Term of="lease" /> {lapsed ? "ran out at" : "until"} tick&nbsp;{task.lease}
        </p>
      )}
      {facts.length > 0 && <p class="quiet">{facts.join(", ")}</p>}
    </>
  );
}

function attributes({ task, moment, show }: Props, kind: string) {
  const owned = show.includes("tenants");
  return {
    class: `task ${kind} ${isUncommitted(task, moment) ? "uncommitted" : ""} ${owned ? "owned" : ""}`,
    style: owned ? { "--owner": tenantColour(moment.stored, task.tenant) } : {},
    title: task.payload,
    "data-anchor": anchor.task(task.id),
  };
}

export function TaskCard(props: Props) {
  const { task, moment } = props;
  return (
    <li {...attributes(props, "card")}>
      <div class="task-name">
        {task.generation > 0 && <LeaseRing {...props} />}
        <code>{task.id}</code>
      </div>
      <ActionButtons moment={moment} kind="task" name={task.id} shown={0} />
      <Facts {...props} />
      {task.state && <RetryLimits {...props} />}
    </li>
  );
}

export function TaskChip(props: Props) {
  const { task, moment } = props;
  return (
    <li {...attributes(props, "chip")}>
      <code>{task.id}</code>
      {task.effect && (
        <span class="effect" role="img" aria-label="with its effect stored">
          <Icon name="check" />
        </span>
      )}
      <ActionButtons moment={moment} kind="task" name={task.id} shown={0} />
    </li>
  );
}

/** Marks the place to which a transaction had moved a task before a crash rolled it back. */
export function UndoneCard({ id }: { id: string }) {
  return (
    <li class="task undone broken">
      <code>{id}</code>
      <p>never committed</p>
    </li>
  );
}
