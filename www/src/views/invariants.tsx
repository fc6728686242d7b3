import type { Catalogue, Panel, Violation } from "#engine";
import { Icon } from "../parts/icon.tsx";
import { Term } from "../parts/term.tsx";
import "./invariants.css";

export function Invariants(props: {
  all: Catalogue["invariants"];
  violations: Violation[];
  show: Panel[];
}) {
  const broken = new Map(props.violations.map(({ invariant, detail }) => [invariant, detail]));
  // All are checked, but those on money are listed only where it is spent, or if they break.
  const listed = props.all.filter(
    ([name]) => !name.includes("money") || props.show.includes("calls") || broken.has(name),
  );
  return (
    <section class="invariants">
      <h2 class="label">
        <Term of="invariant">Invariants</Term> ·{" "}
        {broken.size ? `${broken.size} broken` : `all ${listed.length} hold`}
      </h2>
      <ul>
        {listed.map(([name, promise]) => (
          <li key={name} class={broken.has(name) ? "broken" : "good"}>
            <Icon name={broken.has(name) ? "cross" : "check"} />
            <span>
              <Term of={name} meaning={`${promise}.`}>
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
