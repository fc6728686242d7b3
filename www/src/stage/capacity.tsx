// Draws the unfinished tasks inside the queue's capacity. Each row is a slot, and a task keeps its
// row when its state changes.

import type { State, StoredTask } from "#engine";
import { Term } from "../ui/term.tsx";
import { RetryLimits } from "./retry-limits.tsx";
import "./capacity.css";
import { Gauges } from "./gauges.tsx";
import type { StageProps } from "./moment.ts";
import { LostCard, TaskCard } from "./task-card.tsx";

const MAX_ROWS = 6;
const COLUMNS: Partial<Record<State, number>> = {
  queued: 1,
  inflight: 2,
  cancel_requested: 2,
  quarantined: 3,
};

/** Returns the column of an unfinished task. An intent that has no task row yet is in the first. */
export function columnOf({ state }: StoredTask): number | undefined {
  return state ? COLUMNS[state] : 1;
}

export function Capacity({ moment, show }: StageProps) {
  const slots = moment.settings.limits.global_slots;
  const inside = moment.stored.tasks.filter(columnOf);
  const vanished =
    moment.lost?.tasks.filter(({ id }) => !moment.stored.tasks.some((task) => task.id === id)) ??
    [];
  const quarantine =
    show.includes("quarantine") ||
    moment.states?.quarantined ||
    inside.some(({ state }) => state === "quarantined");
  const held = moment.states ? moment.stored.usage[0] : inside.length;
  const counted = (state: State) =>
    moment.states && `: ${(moment.states[state] ?? 0).toLocaleString("en")}`;
  const rows = Math.min(MAX_ROWS, Math.max(slots, inside.length));
  return (
    <div class="capacity" style={{ "--columns": quarantine ? 3 : 2, "--rows": rows }}>
      <div class="lane-titles">
        <h3 class="column-title">
          <Term of="queued">Queued</Term>
          {counted("queued")}
        </h3>
        <h3 class="column-title">
          <Term of="inflight">In flight</Term>
          {counted("inflight")}
        </h3>
        {quarantine && (
          <h3 class="column-title">
            <Term of="quarantine">Quarantine</Term>
            {counted("quarantined")}
          </h3>
        )}
      </div>
      <div class="boundary">
        <ol>
          {Array.from({ length: rows }, (_, row) => {
            const [task, ghost] = [inside[row], vanished[row - inside.length]];
            return (
              <li key={row} class={`slot ${row >= slots ? "overflow" : ""} ${task ? "taken" : ""}`}>
                {task && (
                  <TaskCard key={task.id} {...{ task, moment, show }} column={columnOf(task)} />
                )}
                {task?.state && <RetryLimits {...{ task, moment, show }} />}
                {ghost && <LostCard id={ghost.id} />}
                {row >= slots && <b class="over">over the limit</b>}
                {!task && !ghost && <span class="free">free slot</span>}
              </li>
            );
          })}
        </ol>
        {held > rows && <p class="more quiet">and {held - rows} more</p>}
        <Gauges moment={moment} show={show} />
      </div>
    </div>
  );
}
