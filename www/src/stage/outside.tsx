// Shows the requests that the outside service has received. No rollback can undo them.

import type { Receipt } from "#engine";
import { Icon, type IconName } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import { anchor } from "./anchors.ts";
import type { Moment } from "./moment.ts";
import { moving } from "./motion.ts";
import "./outside.css";

function look({ status, refusal, payload, times }: Receipt): {
  tone: string;
  icon: IconName;
  text: string;
} {
  switch (status) {
    case "sent":
      return {
        tone: times > 1 ? "broken" : "good",
        icon: "mail",
        text: times > 1 ? `Again: ${payload}` : payload,
      };
    case "deduplicated":
      return { tone: "", icon: "key", text: "A repeat, ignored" };
    case "answered":
      return { tone: "", icon: "check", text: payload };
    case "refused":
      return { tone: "refused", icon: "cross", text: refusal ?? "" };
  }
}

export function Outside({ moment }: { moment: Moment }) {
  const { receipts } = moment.world;
  const { billed, number: total = 0 } = receipts.at(-1) ?? {};
  return (
    <section class="band outside">
      <h2 class="label">
        What happened <Term of="outside" />
        {total > receipts.length && ` · ${total} requests`}
        {billed ? ` · billed ${billed}` : ""}
      </h2>
      <ul>
        {receipts.length === 0 && <li class="quiet">Nothing yet</li>}
        {receipts.map((receipt) => {
          const { tone, icon, text } = look(receipt);
          return (
            <li
              key={receipt.number}
              class={`receipt ${tone}`}
              {...moving(`receipt ${receipt.number}`, [anchor.actor(receipt.by)])}
            >
              <Icon name={icon} />
              <b class="clip">{text}</b>
              <span class="by">
                from {receipt.by}
                {receipt.bill > 0 && `, bill ${receipt.bill}`}
                {receipt.key && (
                  <>
                    , with its <Term of="operation key">key</Term>
                  </>
                )}
              </span>
            </li>
          );
        })}
      </ul>
    </section>
  );
}
