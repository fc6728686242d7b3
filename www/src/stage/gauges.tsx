// The gauges show how much of each capacity limit is used, according to the usage table.

import type { Stored } from "#engine";
import { Term } from "../ui/term.tsx";
import { isUnlimited } from "./unlimited.ts";
import "./gauges.css";
import type { StageProps } from "./moment.ts";

const COLOURS = 4;
const MAX_TENANTS = 4;

const formatLimit = (limit: number) => (isUnlimited(limit) ? "unlimited" : limit);

/**
 * Gives tenants colours in order of first appearance, so that each keeps its colour as others come.
 */
export function tenantColour({ tasks }: Stored, tenant: string | null): string {
  const order = [...new Set(tasks.map((task) => task.tenant))];
  return `var(--tenant-${Math.max(0, order.indexOf(tenant)) % COLOURS})`;
}

export function Gauges({ moment, show }: StageProps) {
  const { stored, committed } = moment;
  const { global_slots, global_bytes, tenant_slots, tenant_bytes } = moment.settings.limits;
  const [slots, bytes] = stored.usage;
  const arrival = (tenant: string) => stored.tasks.findIndex((task) => task.tenant === tenant);
  const holders = stored.tenants
    .filter(([, [held]]) => held > 0)
    .sort(([left], [right]) => arrival(left) - arrival(right));
  const pending = slots !== committed.usage[0];
  return (
    <div class="gauges">
      <div class="gauge">
        <span class={pending ? "pending" : ""}>
          <Term of="capacity">Capacity</Term>: <b>{slots}</b> of {formatLimit(global_slots)}{" "}
          <Term of="slot">{global_slots === 1 ? "slot" : "slots"}</Term>
        </span>
        {show.includes("bytes") && (
          <>
            <span class="meter" aria-hidden="true">
              {holders.map(([tenant, [, held]]) => (
                <i
                  key={tenant}
                  style={{
                    width: `${(100 * held) / global_bytes}%`,
                    background: tenantColour(stored, tenant),
                  }}
                />
              ))}
            </span>
            <span class={pending ? "pending" : ""}>
              <b>{bytes}</b> of {global_bytes} <Term of="bytes" />
            </span>
          </>
        )}
      </div>
      {show.includes("tenants") && (
        <div class="gauge tenants">
          <span class="quiet">
            Limit per <Term of="tenant" />: {formatLimit(tenant_slots)}{" "}
            {tenant_slots === 1 ? "slot" : "slots"}
            {show.includes("bytes") && `, ${tenant_bytes} B`}
          </span>
          {holders.slice(0, MAX_TENANTS).map(([tenant, [heldSlots, heldBytes]]) => (
            <span key={tenant} class="clip">
              <i style={{ background: tenantColour(stored, tenant) }} />
              {tenant}{" "}
              <b>
                {heldSlots} {heldSlots === 1 ? "slot" : "slots"}
                {show.includes("bytes") && `, ${heldBytes} B`}
              </b>
            </span>
          ))}
        </div>
      )}
    </div>
  );
}
