// The ledger panel shows the budgets, the calls that reserve or spend them, and the breakers.

import type { Account, CallRecord, CallState, StoredBreaker } from "#engine";
import { Term } from "../ui/term.tsx";
import type { Moment } from "./moment.ts";
import "./ledger.css";

const MAX_CALLS = 4;
const MAX_ACCOUNTS = 3;
const TONES: Partial<Record<CallState, string>> = {
  succeeded: "good",
  failed: "refused",
  unknown: "refused",
};

export function BudgetBar({ of: { limit, reserved, spent } }: { of: Account }) {
  const share = (amount: number) => `${(100 * amount) / Math.max(1, limit, reserved + spent)}%`;
  return (
    <>
      <i class="spent" style={{ flexBasis: share(spent) }} />
      <i class="held" style={{ flexBasis: share(reserved) }} />
    </>
  );
}

function Budget({ account, pending }: { account: Account; pending: boolean }) {
  return (
    <div class="gauge budget">
      <span class="clip">
        <Term of="budget">Budget</Term>: <b>{account.limit}</b> {account.account}
      </span>
      <span class="meter" aria-hidden="true">
        <BudgetBar of={account} />
      </span>
      <span class={pending ? "pending" : ""}>
        <i class="spent" /> <b>{account.spent}</b> spent <i class="held" />{" "}
        <b>{account.reserved}</b> <Term of="reserve">reserved</Term> <i />{" "}
        <b class={account.available < 0 ? "broken" : ""}>{account.available}</b> available
      </span>
    </div>
  );
}

function CallItem({ call, moment }: { call: CallRecord; moment: Moment }) {
  const committed = moment.committed.calls.find(({ number }) => number === call.number);
  const several = moment.stored.tasks.length > 1;
  const amounts = Object.values(TONES[call.state] ? call.spent : call.reserved);
  return (
    <li
      class={`call ${TONES[call.state] ?? call.state} ${committed?.state === call.state ? "" : "uncommitted"}`}
    >
      <code class="clip">
        {several && `${call.id}/`}
        {call.call}
      </code>
      <b>
        {call.state}
        {amounts.length > 0 && ` ${amounts.join(", ")}`}
      </b>
    </li>
  );
}

function breakerState(
  breaker: StoredBreaker | undefined,
  { settings, world, stored }: Moment,
): string {
  if (!breaker?.retry_at)
    return `closed, ${breaker?.failures ?? 0} of ${settings.breaker.threshold} failures`;
  if (breaker.retry_at > world.tick) return `open until ${breaker.retry_at}`;
  const probe = stored.calls.find(({ number }) => number === breaker.probe);
  return probe ? `open, probing with ${probe.id}` : "open, ready for a probe";
}

export function Ledger({ moment }: { moment: Moment }) {
  const { accounts, calls, breakers } = moment.stored;
  const services = [...new Set(calls.flatMap(({ service }) => service ?? []))];
  return (
    <div class="ledger">
      {accounts.slice(0, MAX_ACCOUNTS).map((account, index) => (
        <Budget
          key={account.account}
          account={account}
          pending={JSON.stringify(account) !== JSON.stringify(moment.committed.accounts[index])}
        />
      ))}
      {services.slice(0, MAX_ACCOUNTS).map((service) => {
        const breaker = breakers.find((breaker) => breaker.service === service);
        return (
          <div key={service}>
            <Term of="breaker">Breaker</Term> of {service}:{" "}
            <b class={breaker?.retry_at ? "refused" : "good"}>{breakerState(breaker, moment)}</b>
          </div>
        );
      })}
      <ul>
        <li>
          <Term of="call">Calls</Term>:
          {calls.length > MAX_CALLS && ` ${calls.at(-1)?.number}, the last:`}
          {calls.length === 0 && <span class="quiet"> none yet</span>}
        </li>
        {calls.slice(-MAX_CALLS).map((call) => (
          <CallItem key={call.number} call={call} moment={moment} />
        ))}
      </ul>
    </div>
  );
}
