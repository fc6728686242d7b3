import type { Catalogue, Violation } from "#engine";
import { Icon } from "../parts/icon.tsx";
import { Term } from "../parts/term.tsx";
import "./invariants.css";

export function Invariants(props: { all: Catalogue["invariants"]; violations: Violation[] }) {
  const broken = new Map(props.violations.map(({ invariant, detail }) => [invariant, detail]));
  return (
    <section class="invariants">
      <h2 class="label">
        <Term of="invariant">Invariants</Term> ·{" "}
        {broken.size ? `${broken.size} broken` : `all ${props.all.length} hold`}
      </h2>
      <ul>
        {props.all.map(([name, promise]) => (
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
