// A form that writes the script's `queue` line.

import type { Settings } from "#engine";
import { Dialog } from "../../ui/dialog.tsx";

const FIELDS = {
  global_slots: "Slots in all",
  tenant_slots: "Slots for a tenant",
  global_bytes: "Bytes in all",
  tenant_bytes: "Bytes for a tenant",
  max_payload: "Bytes in a payload",
  lease: "Lease, in ticks",
  max_attempts: "Attempts",
  max_calls: "Calls for a task",
  deadline: "Deadline, in ticks",
  timeout: "Timeout of an attempt",
  backoff_base: "First backoff",
  backoff_cap: "Longest backoff",
};

export function FreshQueue(props: {
  settings: Settings;
  onStart(line: string): void;
  onClose(): void;
}) {
  const { limits, policy, lease, durability } = props.settings;
  const current: Partial<Record<string, number | boolean>> = { ...limits, ...policy, lease };
  const start = (event: SubmitEvent) => {
    event.preventDefault();
    const given = [...new FormData(event.currentTarget as HTMLFormElement)].filter(
      ([, value]) => value !== "",
    );
    props.onStart(`queue ${given.map(([name, value]) => `${name}=${value}`).join(" ")}`);
    props.onClose();
  };
  return (
    <Dialog title="A fresh queue" onClose={props.onClose}>
      <form class="fresh-queue" onSubmit={start}>
        {Object.entries(FIELDS).map(([name, label]) => (
          <label key={name} class="entry">
            {label}
            <input
              type="number"
              name={name}
              min={1}
              placeholder="no limit"
              required={name in limits || name === "lease" || name.startsWith("backoff")}
              defaultValue={String(current[name] ?? "")}
            />
          </label>
        ))}
        <label>
          <input
            type="checkbox"
            name="idempotent"
            value="true"
            defaultChecked={policy.idempotent}
          />{" "}
          Tasks are idempotent
        </label>
        <label>
          <input
            type="checkbox"
            name="durability"
            value="process"
            defaultChecked={durability === "process"}
          />{" "}
          Commits skip the sync
        </label>
        <button type="submit" class="button primary">
          Start
        </button>
      </form>
    </Dialog>
  );
}
