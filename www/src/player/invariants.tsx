// The invariants are one quiet line, which opens the whole list.

import { useState } from "preact/hooks";
import { useSession } from "../session.ts";
import type { Moment } from "../stage/moment.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Icon } from "../ui/icon.tsx";
import { TextWithCode } from "../ui/prose.tsx";
import "./invariants.css";

/** Sums up a moment. Repeated work comes first, so that no all-clear stands beside it. */
export function standingOf({
  duplicates,
  violations,
  harm,
  isOfHandler,
}: Moment): [tone: "good" | "broken", string] {
  const broken = new Set(violations.map(({ invariant }) => invariant)).size;
  if (duplicates.length > 0) return ["broken", "A service did the work twice"];
  if (harm && broken === 0)
    return ["broken", isOfHandler ? "A promise is broken" : "Something went wrong"];
  if (broken === 0) return ["good", "Every invariant holds"];
  return ["broken", broken === 1 ? "1 invariant is broken" : `${broken} invariants are broken`];
}

function InvariantList({ moment: { violations, duplicates } }: { moment: Moment }) {
  const all = useSession().catalogue.invariants;
  const broken = new Map(violations.map(({ invariant, detail }) => [invariant, detail]));
  const ranked = all.toSorted(([left], [right]) => +broken.has(right) - +broken.has(left));
  return (
    <ul class="invariant-list">
      {duplicates.map(({ headline, cause }) => (
        <li key={headline} class="broken">
          <Icon name="warning" />
          <span>
            <TextWithCode text={`${headline} ${cause} The database cannot see that.`} />
          </span>
        </li>
      ))}
      {ranked.map(([name, promise]) => (
        <li key={name} class={broken.has(name) ? "broken" : "good"}>
          <Icon name={broken.has(name) ? "cross" : "check"} />
          <span>
            {promise}. {broken.has(name) && `Broken: ${broken.get(name)}. `}
            <code class="quiet">{name}</code>
          </span>
        </li>
      ))}
    </ul>
  );
}

export function Invariants({ moment }: { moment: Moment }) {
  const [open, setOpen] = useState(false);
  const [tone, standing] = standingOf(moment);
  return (
    <>
      <button
        type="button"
        class={`invariants ${tone}`}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Icon name={tone === "good" ? "check" : "warning"} />
        {standing}
      </button>
      {open && (
        <Dialog title="Invariants: what must always be true" onClose={() => setOpen(false)}>
          <InvariantList moment={moment} />
        </Dialog>
      )}
    </>
  );
}
