// The ledger shows the database's record of budgets, of the calls that use them, and of breakers.

import type { Account, CallRecord, CallState, Check, StoredBreaker } from "#engine";
import { Term } from "../ui/term.tsx";
import { anchor } from "./geometry.ts";
import { endedStep, type Moment } from "./moment.ts";
import "./ledger.css";

const MAX_CALLS = 4;
const TONES: Partial<Record<CallState, string>> = {
  succeeded: "good",
  failed: "refused",
  unknown: "refused",
};

function Budget({ account, pending }: { account: Account; pending: boolean }) {
  const { limit, reserved, spent, available } = account;
  const share = (amount: number) => `${(100 * amount) / Math.max(1, limit, reserved + spent)}%`;
  return (
    <div class={`budget ${pending ? "pending" : ""}`}>
      <span>
        <Term of="budget">Budget</Term>: {limit} {account.account}
      </span>
      <span class="meter" aria-hidden="true">
        <i class="spent" style={{ flexBasis: share(spent) }} />
        <i class="held" style={{ flexBasis: share(reserved) }} />
      </span>
      <p>
        <span>
          <i class="spent" /> <b>{spent}</b> spent
        </span>
        <span>
          <i class="held" /> <b>{reserved}</b> <Term of="reserve">reserved</Term>
        </span>
        <span>
          <b class={available < 0 ? "broken" : ""}>{available}</b> available
        </span>
      </p>
    </div>
  );
}

function CallItem({ call, moment }: { call: CallRecord; moment: Moment }) {
  const committed = moment.committed.calls.find(({ number }) => number === call.number);
  const several = moment.stored.tasks.length > 1;
  const amounts = Object.values(TONES[call.state] ? call.spent : call.reserved);
  const uncommitted = committed?.state === call.state ? "" : "uncommitted";
  return (
    <li class={`call ${TONES[call.state] ?? call.state} ${uncommitted}`}>
      <code>
        {several && `${call.id}/`}
        {call.call}
      </code>{" "}
      <b>
        {call.state}
        {amounts.length > 0 && ` ${amounts.join(", ")}`}
      </b>
    </li>
  );
}

function breakerState(breaker: StoredBreaker | undefined, moment: Moment): string {
  const { settings, tick, stored } = moment;
  if (!breaker?.retry_at) {
    return `closed, ${breaker?.failures ?? 0} of ${settings.breaker.threshold} failures`;
  }
  const probe = stored.calls.find(({ number }) => number === breaker.probe);
  if (probe) return `open, ${probe.id} makes a test call`;
  return breaker.retry_at > tick
    ? `open until tick ${breaker.retry_at}`
    : "open, ready for a test call";
}

export function Ledger({ moment }: { moment: Moment }) {
  const { accounts, calls, breakers } = moment.stored;
  const services = [...new Set(calls.flatMap(({ service }) => service ?? []))];
  const asCheck = (check: Check) => ({
    class: endedStep(moment)?.stopped_by === check ? "check stopped" : "check",
    "data-anchor": anchor.check(check),
  });
  return (
    <div class="ledger">
      <h2 class="zone-title">
        Ledger <small>what the queue has recorded</small>
      </h2>
      {accounts.length > 0 && (
        <div {...asCheck("budget")}>
          {accounts.map((account, index) => (
            <Budget
              key={account.account}
              account={account}
              pending={JSON.stringify(account) !== JSON.stringify(moment.committed.accounts[index])}
            />
          ))}
        </div>
      )}
      {services.length > 0 && (
        <div {...asCheck("breaker")}>
          {services.map((service) => {
            const breaker = breakers.find((breaker) => breaker.service === service);
            return (
              <p key={service}>
                <Term of="circuit breaker">Circuit breaker</Term> for {service}:{" "}
                <b class={breaker?.retry_at ? "refused" : "good"}>
                  {breakerState(breaker, moment)}
                </b>
              </p>
            );
          })}
        </div>
      )}
      <ul>
        <li>
          <Term of="call">Calls</Term>:
          {calls.length > MAX_CALLS && ` ${calls.at(-1)?.number}, most recently`}
          {calls.length === 0 && <span class="quiet"> none yet</span>}
        </li>
        {calls.slice(-MAX_CALLS).map((call) => (
          <CallItem key={call.number} call={call} moment={moment} />
        ))}
      </ul>
    </div>
  );
}
