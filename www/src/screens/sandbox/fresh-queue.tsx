// A form that changes the script's `queue` line, and drops its steps.

import type { Settings } from "#engine";
import { Dialog } from "../../ui/dialog.tsx";

const FIELDS = {
  global_slots: "Slots in the queue",
  tenant_slots: "Slots for a tenant",
  global_bytes: "Bytes in the queue",
  tenant_bytes: "Bytes for a tenant",
  max_payload: "Bytes in a payload",
  lease: "Lease, in ticks",
  max_attempts: "Attempts for a task",
  max_calls: "Calls for a task",
  deadline: "Deadline, in ticks",
  timeout: "Attempt timeout, in ticks",
  backoff_base: "First backoff, in ticks",
  backoff_cap: "Longest backoff, in ticks",
};

export function FreshQueue(props: {
  settings: Settings;
  onStart(changes: [name: string, value: string][]): void;
  onClose(): void;
}) {
  const { limits, policy, lease, durability } = props.settings;
  const current: Partial<Record<string, number | boolean | string>> = {
    idempotent: false,
    ...limits,
    ...policy,
    lease,
    durability,
  };
  const start = (event: SubmitEvent) => {
    const form = new FormData(event.currentTarget as HTMLFormElement);
    const given = {
      ...Object.fromEntries(form),
      idempotent: form.has("idempotent"),
      durability: form.has("durability") ? "process" : "full",
    };
    props.onStart(
      Object.entries(given)
        .map(([name, value]): [string, string] => [name, String(value)])
        .filter(([name, value]) => value !== String(current[name] ?? "")),
    );
  };
  return (
    <Dialog title="A fresh queue" onClose={props.onClose}>
      <form method="dialog" class="fresh-queue" onSubmit={start}>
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
          <input type="checkbox" name="idempotent" defaultChecked={policy.idempotent} /> Tasks are
          idempotent
        </label>
        <label>
          <input type="checkbox" name="durability" defaultChecked={durability === "process"} />{" "}
          Commits do not wait for the disk
        </label>
        <button type="submit" class="button primary">
          Start
        </button>
      </form>
    </Dialog>
  );
}
