// A place is one state of the diagram. It holds the tasks that are in that state.

import type { State, StoredTask } from "#engine";
import { Term } from "../ui/term.tsx";
import { FINISHED } from "./edge-routes.ts";
import { anchor } from "./geometry.ts";
import type { StageProps } from "./moment.ts";
import { TaskCard, TaskChip, UndoneCard } from "./task-card.tsx";
import "./place.css";

/** With more tasks than this in one place, each shrinks from a card to a chip with its id. */
const MAX_CARDS = 4;
const MAX_CHIPS = 16;

export const stateName = (state: State) =>
  state === "inflight" ? "in flight" : state.replace("_", " ");

/** An intent that has no task row yet waits among the queued tasks. */
const placeOf = ({ state }: StoredTask) => state ?? "queued";

/** A state is on the stage if every task passes through it, or if a task of this run will. */
function isInUse(state: State, { moment, show }: StageProps): boolean {
  if (["queued", "inflight", "done"].includes(state)) return true;
  if (state === "quarantined" && show.includes("quarantine")) return true;
  return moment.overview.steps.some(({ transitions }) =>
    transitions.some(({ edge }) => edge.to === state),
  );
}

export function Place({ state, moment, show }: StageProps & { state: State }) {
  const tasks = moment.stored.tasks.filter((task) => placeOf(task) === state);
  const undone = (moment.rollback?.stored?.tasks ?? []).filter(
    (task) => placeOf(task) === state && !tasks.some(({ id }) => id === task.id),
  );
  const arrived = moment.transitions.filter(({ edge }) => edge.to === state).map(({ id }) => id);
  const isCurrent = ({ id }: StoredTask) => id === moment.summary?.subject || arrived.includes(id);
  const shown = tasks.filter((task, index) => index < MAX_CHIPS || isCurrent(task));
  const finished = FINISHED.includes(state);
  const inFull = (task: StoredTask) =>
    !finished && (tasks.length <= MAX_CARDS || task.id === moment.summary?.subject);
  const empty = tasks.length + undone.length === 0;
  const unused = empty && !isInUse(state, { moment, show });
  return (
    <div
      class={`place ${state} ${empty ? "empty" : ""} ${arrived.length ? "reached" : ""} ${tasks.length ? "" : "vacant"} ${unused ? "unused" : ""}`}
      style={{ gridArea: state }}
      data-anchor={anchor.place(state)}
    >
      <h3>
        <Term of={state}>{stateName(state)}</Term>
        {tasks.length > 1 && <b>{tasks.length}</b>}
      </h3>
      {state === "quarantined" && empty && <small class="quiet">dead-letter queue</small>}
      {!empty && (
        <ul class={tasks.length > 2 ? "crowded" : ""}>
          {shown.map((task) => {
            const Task = inFull(task) ? TaskCard : TaskChip;
            return <Task key={task.id} {...{ task, moment, show }} />;
          })}
          {undone.map(({ id }) => (
            <UndoneCard key={id} id={id} />
          ))}
          {tasks.length > shown.length && (
            <li class="quiet">and {tasks.length - shown.length} more</li>
          )}
        </ul>
      )}
    </div>
  );
}
