// The services outside, each with the requests that it has received. No rollback undoes them.

import type { Receipt, Service, ServiceLog } from "#engine";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { anchor } from "./geometry.ts";
import type { Moment } from "./moment.ts";
import "./outside.css";

/** The stage has room for about this many requests, which the services share. */
const MAX_REQUESTS = 4;

const ICONS: [RegExp, IconName][] = [
  [/bank|pay|card|stripe/i, "card"],
  [/mail|sms/i, "mail"],
  [/model|llm/i, "spark"],
  [/search/i, "search"],
];

function verdictOf({ status, times, refusal }: Receipt, { verb }: Service): [string, string] {
  switch (status) {
    case "sent":
      return times > 1 ? ["broken", `${verb ?? "done"} again`] : ["worked", verb ?? "done"];
    case "deduplicated":
      return ["good", "repeat ignored"];
    case "answered":
      return ["worked", "answered"];
    case "refused":
      return ["refused", refusal ?? ""];
  }
}

function Request(props: { receipt: Receipt; service: Service; repeated: boolean }) {
  const { thing, payload, by, tick, key, bill, reply_lost, number, status } = props.receipt;
  const [tone, verdict] = verdictOf(props.receipt, props.service);
  return (
    <li
      class={`receipt ${tone} ${props.repeated && status === "sent" ? "repeated" : ""}`}
      data-anchor={`request ${number}`}
    >
      <p class="what">
        <b>{payload || thing}</b>
        <span class="stamp">{verdict}</span>
      </p>
      <p class="quiet">
        <code>{thing}</code> from {by} at tick&nbsp;{tick}
        {bill > 0 && <b>, billed&nbsp;{bill}</b>}
        {reply_lost && <b class="lost">, reply lost</b>}
      </p>
      {(key !== null || status === "sent") && (
        <p class="key quiet">
          <Icon name="key" />
          {key === null ? (
            "no idempotency key"
          ) : (
            <span>
              idempotency key <code>{key}</code>
            </span>
          )}
        </p>
      )}
    </li>
  );
}

function ServicePanel({ log, moment, room }: { log: ServiceLog; moment: Moment; room: number }) {
  const { service, recent, billed } = log;
  const { name, keys_last } = service;
  const shown = recent.slice(-room);
  const earlier = log.earlier + recent.length - shown.length;
  const repeated = moment.duplicates.filter((duplicate) => duplicate.service === name);
  return (
    <div class={`service ${repeated.length ? "harmed" : ""}`} data-anchor={anchor.service(name)}>
      <h3>
        <Icon name={ICONS.find(([pattern]) => pattern.test(name))?.[1] ?? "globe"} />
        {name}
        {keys_last !== null && (
          <small>
            {keys_last ? `keeps a key for ${keys_last} ticks` : "ignores idempotency keys"}
          </small>
        )}
        {billed > 0 && <span class="bill">billed {billed}</span>}
      </h3>
      {shown.length === 0 && <p class="nothing quiet">No request has arrived.</p>}
      {earlier > 0 && (
        <p class="earlier quiet">
          After {earlier} earlier {earlier === 1 ? "request" : "requests"}:
        </p>
      )}
      <ol>
        {shown.map((receipt) => (
          <Request
            key={receipt.number}
            {...{ receipt, service }}
            repeated={repeated.some(({ thing }) => thing === receipt.thing)}
          />
        ))}
      </ol>
    </div>
  );
}

export function Outside({ moment }: { moment: Moment }) {
  const room = Math.max(2, Math.floor(MAX_REQUESTS / moment.outside.length));
  return (
    <div class="outside">
      <h2 class="zone-title">
        <Term of="outside">Outside</Term> <small>what really happened</small>
      </h2>
      <div class="services">
        {moment.outside.map((log) => (
          <ServicePanel key={log.service.name} {...{ log, moment, room }} />
        ))}
      </div>
    </div>
  );
}
