import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { anchor } from "./anchors.ts";
import { columnOf } from "./capacity.tsx";
import type { Moment } from "./moment.ts";
import "./history.css";
import { moving } from "./motion.ts";
import { isUncommitted } from "./task-card.tsx";

const MAX_SHOWN = 10;
/** With more finished tasks than this, each shrinks to one line. */
const MAX_IN_FULL = 4;

export function TaskHistory({ moment }: { moment: Moment }) {
  const finished = moment.stored.tasks.filter((task) => !columnOf(task));
  return (
    <div class="history">
      <h3 class="column-title">
        <Term of="history">History</Term>
        {finished.length > 0 && `: ${finished.length + moment.stored.unlisted}`}
      </h3>
      <ul class={finished.length > MAX_IN_FULL ? "dense" : ""}>
        {finished.slice(-MAX_SHOWN).map((task) => (
          <li
            key={task.id}
            class={`${task.state === "done" ? "good" : ""} ${isUncommitted(task, moment) ? "uncommitted" : ""}`}
            {...moving(anchor.task(task.id))}
          >
            <Icon name={task.state === "done" ? "check" : "cross"} />
            <code class="clip">{task.id}</code>
            <span class="clip">
              {task.state}
              {task.effect && ", 1 effect"}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
