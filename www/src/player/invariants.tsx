import { useState } from "preact/hooks";
import type { Panel, Violation } from "#engine";
import { useSession } from "../session.ts";
import { Icon } from "../ui/icon.tsx";
import { Term } from "../ui/term.tsx";
import "./invariants.css";

const MAX_LISTED = 6;
/** These invariants are listed early when their panel is shown. All are always checked. */
const FEATURED = new Map<Panel, string[]>([
  ["calls", ["budget_holds", "sent_money_held"]],
  ["retries", ["attempts_bounded", "deadline_holds"]],
]);

export function Invariants(props: {
  violations: Violation[];
  show: Panel[];
  goal?: string | undefined;
}) {
  const all = useSession().catalogue.invariants;
  const [expanded, setExpanded] = useState(false);
  const broken = new Map(props.violations.map(({ invariant, detail }) => [invariant, detail]));
  const names = all.map(([name]) => name);
  const featured = props.show.flatMap((panel) => FEATURED.get(panel) ?? []);
  const ranked = [
    ...new Set([
      ...broken.keys(),
      ...(props.goal ? [props.goal] : []),
      ...names.slice(0, 2),
      ...featured,
      ...names,
    ]),
  ];
  return (
    <section class="invariants">
      <div class="invariants-title">
        <h2 class="label">
          <Term of="invariant">Invariants</Term> ·{" "}
          {broken.size ? `${broken.size} broken` : `all ${all.length} hold`}
        </h2>
        <button
          type="button"
          class="link"
          aria-expanded={expanded}
          onClick={() => setExpanded(!expanded)}
        >
          {expanded ? "Show fewer" : "Show all"}
        </button>
      </div>
      <ul>
        {ranked
          .slice(0, expanded ? undefined : Math.max(broken.size, MAX_LISTED - broken.size))
          .map((name) => (
            <li key={name} class={broken.has(name) ? "broken" : "good"}>
              <Icon name={broken.has(name) ? "cross" : "check"} />
              <span>
                <Term of={name} meaning={`${new Map(all).get(name)}.`}>
                  {name.replaceAll("_", " ")}
                </Term>
                {broken.has(name) && `: ${broken.get(name)}`}
              </span>
            </li>
          ))}
      </ul>
    </section>
  );
}
