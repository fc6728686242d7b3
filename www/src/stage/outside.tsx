import { Icon } from "../parts/icon.tsx";
import { Term } from "../parts/term.tsx";
import type { Moment } from "../run/moment.ts";
import { anchor } from "./anchors.ts";
import { moving } from "./motion.ts";
import "./outside.css";

const MOST_SHOWN = 3;

export function Outside({ moment }: { moment: Moment }) {
  const { receipts } = moment.world;
  const first = Math.max(0, receipts.length - MOST_SHOWN);
  return (
    <section class="band outside">
      <h2 class="label">
        What happened <Term of="outside" />
        {first > 0 && ` · ${receipts.length} in all`}
      </h2>
      <ul>
        {receipts.length === 0 && <li class="quiet">Nothing yet</li>}
        {receipts.slice(first).map(({ id, payload, by, key }, index) => {
          const place = first + index;
          const repeat = receipts.findIndex((earlier) => earlier.id === id) < place;
          return (
            <li
              key={place}
              class={`receipt ${repeat ? "broken" : ""}`}
              {...moving(`receipt ${place}`, [anchor.actor(by)])}
            >
              <Icon name="mail" />
              <b class="clip">{payload}</b>
              <span class="by">
                {repeat && "again, "}by {by}
                {key && (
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
