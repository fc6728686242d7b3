// Shows a task's limits on attempts, calls and time, and how much of each it has used.

import type { StoredTask } from "#engine";
import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import "./retry-limits.css";
import type { StageProps } from "./moment.ts";

const MAX_PIPS = 6;

export function RetryLimits({ task, moment, show }: StageProps & { task: StoredTask }) {
  const { max_attempts, max_calls, idempotent, timeout } = {
    ...moment.settings.policy,
    ...task.policy,
  };
  const { attempts, deadline, admitted_at } = task;
  const saved = moment.stored.checkpoints.filter(([seq]) => seq === task.seq);
  const left =
    deadline === null ? 0 : Math.max(0, deadline - moment.tick) / (deadline - admitted_at);
  // A level's text gives its policy, and its stage has no room to repeat that on every card.
  const showsPolicy = !moment.isOfHandler;
  const facts = [
    max_attempts ? (
      <span key="attempts">
        {max_attempts <= MAX_PIPS &&
          Array.from({ length: max_attempts }, (_, pip) => (
            <i key={pip} class={pip < attempts ? "pip used" : "pip"} />
          ))}
        <Term of="attempt" /> {attempts} of {max_attempts}
      </span>
    ) : (
      show.includes("retries") && (
        <span key="attempts">
          <Term of="attempt" /> {attempts}
        </span>
      )
    ),
    max_calls !== undefined && (
      <span key="calls">
        <Term of="allowance">calls</Term> {task.calls} of {max_calls}
      </span>
    ),
    showsPolicy && timeout && (
      <span key="timeout">
        <Term of="timeout" /> {timeout}&nbsp;{timeout === 1 ? "tick" : "ticks"}
      </span>
    ),
    showsPolicy && idempotent && <Term key="idempotent" of="idempotent" />,
    saved.length > 0 && (
      <span key="saved" class="saved">
        <Icon name="check" />
        <Term of="checkpoint">saved</Term> {saved.map(([, step]) => step).join(", ")}
      </span>
    ),
    showsPolicy && deadline !== null && (
      <span key="deadline" class="deadline">
        <span class="meter" aria-hidden="true">
          <i style={{ width: `${100 * left}%` }} />
        </span>
        <span>
          <Term of="deadline" /> tick&nbsp;{deadline}
        </span>
      </span>
    ),
  ].filter(Boolean);
  return facts.length > 0 ? <div class="retry-limits">{facts}</div> : null;
}
